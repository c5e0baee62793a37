//! The laws of each step, one file a step.

mod key;
mod load;

use super::case::Case;
use crate::engine::law::law;

type Step = crate::engine::law::Step<Case>;
type Cases = crate::engine::strategy::Cases<Case>;

pub static STEPS: [Step; 2] = [key::STEP, load::STEP];
