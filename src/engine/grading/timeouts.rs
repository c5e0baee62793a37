//! How long a case may take. An answer that is known to hang is given less, or each hang would cost the whole timeout.

use std::time::Duration;

/// No mark is lost on either of these alone.
const SHORT: Duration = Duration::from_millis(200);
const HASTY: Duration = Duration::from_millis(100);
/// Once a hang is confirmed, the timeout is divided by this.
const AFTER_A_HANG: u32 = 4;

/// Why a case is being run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    /// To decide a mark.
    Whole,
    /// In a quick lab's batch, where a timeout only calls for a closer look.
    Hasty,
    /// To find a smaller case on which the answer hangs.
    Short,
}

/// Where a hang has come again in a new process.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hang {
    Nowhere,
    InEarlierStep,
    InThisStep,
}

/// `whole` is the course's timeout. In a quick lab, a step that has hung has lost its marks for that already.
pub fn timeout(whole: Duration, pace: Pace, hang: Hang, is_quick: bool) -> Duration {
    let most = match (pace, hang) {
        (Pace::Short, Hang::InThisStep) if is_quick => HASTY / 4,
        (Pace::Short, Hang::Nowhere) => SHORT,
        (Pace::Short, _) => SHORT / 2,
        (Pace::Hasty, _) => HASTY,
        (Pace::Whole, Hang::InThisStep) if is_quick => HASTY,
        (Pace::Whole, _) => Duration::MAX,
    };
    most.min(if hang == Hang::Nowhere { whole } else { whole / AFTER_A_HANG })
}
