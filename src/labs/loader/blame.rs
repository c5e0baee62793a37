//! Whether `key` is to blame for a load that went wrong.

use std::rc::Rc;

use super::case::{Case, Op};
use super::compare::DeviationRef;
use crate::engine::blame::{BlameRules, Inherited};
use crate::engine::case::Subject;
use crate::engine::comparison::Comparison;
use crate::value::data::Data;

pub static RULES: BlameRules<Case> = BlameRules {
    helpers: &|step| if step == 2 { &[1] } else { &[] },
    blames: |step, comparison, subject| {
        comparison.iter().map(|seen| (step == 2).then(|| from_key(seen, subject))?).collect()
    },
    hides_laws: |seen| seen.comparison.is_cut_short || seen.observed().returned().is_none(),
    setup: None,
    is_partial: false,
};

/// Asks whether each row that was loaded has the key of each one before it, and of itself.
fn from_key(seen: DeviationRef, subject: &mut dyn Subject<Case>) -> Option<Inherited<Case>> {
    let (mut earlier, mut ops, mut last_batch) = (Vec::new(), Vec::new(), 0);
    for op in seen.ops() {
        last_batch = ops.len();
        let Op::Load { rows, .. } = op else { continue };
        for row in rows.children() {
            earlier.push(row);
            let pair = |other: &&Data| Op::SameFact {
                rows: Data::List(vec![(*other).clone(), row.clone()]),
            };
            ops.extend(earlier.iter().map(pair));
        }
    }
    let case = Some(Case { ops }).filter(|case| !case.ops.is_empty())?;
    let accounts = |direct: DeviationRef| {
        let key = direct.observed();
        let is_met = direct.deviation.index >= last_batch || key.has_died();
        key.returned().is_some() || (is_met && key.outcome.explains(&seen.observed().outcome))
    };
    let is_to_blame = Comparison::run(&case, subject)?.iter().any(accounts);
    is_to_blame.then(|| Inherited { step: 1, case: Rc::new(case), is_checked: false })
}
