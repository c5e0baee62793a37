//! For each earlier step, the direct calls that stand in for a later step's case.

use super::direct::{Direct, DirectScript};
use crate::engine::case::Subject;
use crate::labs::requests::case::{Case, Op, Part};
use crate::labs::requests::compare::Comparison;
use crate::labs::requests::model::Expectation;
use crate::value::data::Data;

/// The calls that an op makes: itself, or a crowd's members.
pub fn members(op: &Op) -> Vec<Op> {
    match *op {
        Op::Crowd { store, through, count } => {
            (0..count).map(|index| through.member(store, index)).collect()
        }
        _ => vec![op.clone()],
    }
}

/// `canonical` or `fingerprint` of each body, on objects that are reused and edited as the case's are.
pub fn on_bodies(
    step: u8,
    comparison: &Comparison,
    subject: &mut dyn Subject<Case>,
    looks_after: bool,
) -> Direct {
    let call =
        |body: Data| if step == 2 { Op::Canonical { body } } else { Op::Fingerprint { body } };
    Direct::run(
        step,
        comparison,
        subject,
        |script: &mut DirectScript, expectation: &Expectation| {
            match comparison.case.ops[script.origin] {
                Op::Again { call } => script
                    .holder(call, Part::Body)
                    .into_iter()
                    .for_each(|call| script.push_holding(Part::Body, Op::Again { call })),
                ref op => members(op)
                    .iter()
                    .filter_map(Op::body)
                    .for_each(|body| script.push_holding(Part::Body, call(body.clone()))),
            }
            script.follow(&expectation.op);
            let own = script.origin;
            if looks_after {
                script.follow(&Op::Look { call: own, part: Part::Body });
            }
            if matches!(expectation.op, Op::Execute { edits_body: true, .. })
                && expectation.runs == 1
            {
                script.follow(&Op::Edit { call: own, part: Part::Body });
            }
        },
    )
}

/// `valid_key` of each scope's tenant and key, or `scoped_key` of the whole.
pub fn on_scopes(step: u8, comparison: &Comparison, subject: &mut dyn Subject<Case>) -> Direct {
    Direct::run(step, comparison, subject, |script, expectation| {
        for op in members(&expectation.op) {
            let (Op::ScopedKey { scope } | Op::Execute { scope, .. }) = op else { continue };
            match step {
                1 => [scope.tenant, scope.key]
                    .into_iter()
                    .for_each(|value| script.push(Op::ValidKey { value })),
                _ => script.push(Op::ScopedKey { scope }),
            }
        }
    })
}

/// The case's `remember` calls alone, with the store read wherever the case goes wrong.
pub fn on_records(comparison: &Comparison, subject: &mut dyn Subject<Case>) -> Direct {
    Direct::run(6, comparison, subject, |script, expectation| {
        match &expectation.op {
            op @ (Op::Remember { .. } | Op::Put { .. } | Op::Crowd { .. }) => {
                script.push_holding(Part::Response, op.clone())
            }
            op => script.follow(op),
        }
        if comparison.deviations.iter().any(|deviation| deviation.index == script.origin) {
            script.push(Op::Read { store: expectation.op.store().unwrap_or(0) });
        }
    })
}
