//! Blame for step 8, which may call any of the other seven.

use std::cell::OnceCell;
use std::mem::discriminant;

use super::direct::{Blame, Call, Direct, DirectScript};
use super::scripts::{members, on_bodies, on_scopes};
use crate::engine::case::{Deviation, Subject};
use crate::labs::common::calls::Outcome;
use crate::labs::requests::case::{Case, Op, Part, Through};
use crate::labs::requests::compare::{self, Comparison, DeviationKind, DeviationRef};
use crate::labs::requests::model::{self, Expectation, Expected, Names};
use crate::value::data::Data;

pub struct Helpers {
    /// Steps 1 to 4, in order.
    pure: [Direct; 4],
    /// The deviations that remain if the subject's own scopes and digests are taken to be right. `None`
    /// if the contract would not judge that.
    relative: Option<Vec<Deviation<DeviationKind>>>,
    /// What a correct `execute` would ask of steps 5 to 7.
    storing: Direct,
    /// The same of step 6 alone, and with step 5. A sweep may ask hundreds of times.
    apart: [OnceCell<Direct>; 2],
}

impl Helpers {
    pub fn call(comparison: &Comparison, subject: &mut dyn Subject<Case>) -> Helpers {
        let pure = [
            on_scopes(1, comparison, subject),
            on_bodies(2, comparison, subject, true),
            on_bodies(3, comparison, subject, true),
            on_scopes(4, comparison, subject),
        ];
        // Objects of any other type may or may not equal each other, and cannot be seen from here.
        let is_opaque = |call: &Call| matches!(call.observed.returned(), Some(Data::Other(kind)) if kind != "bytes" && kind != "tuple" && !call.is_look);
        let relative =
            model::expect_under(comparison.case, own_names(comparison, &pure[3], &pure[2]))
                .filter(|_| !pure[2..].iter().flat_map(Direct::calls).any(is_opaque))
                .map(|expectations| compare::deviations(&expectations, &comparison.trace).found);
        let storing = storing(7, &[5, 7], comparison, subject);
        Helpers { pure, relative, storing, apart: Default::default() }
    }

    pub fn blame(&self, seen: DeviationRef, subject: &mut dyn Subject<Case>) -> Option<Blame> {
        let direct =
            self.pure.iter().find(|direct| direct.fails_alike(seen) || spoils(direct, seen));
        direct
            .map(|direct| direct.blame(false))
            .or_else(|| self.by_names(seen))
            .or_else(|| self.by_storing(seen, subject))
    }

    fn by_names(&self, seen: DeviationRef) -> Option<Blame> {
        let [_, _, digests, scopes] = &self.pure;
        let is_wrong = |direct: &&Direct| direct.wrong_before(seen).next().is_some();
        let culprit = [scopes, digests].into_iter().find(is_wrong)?;
        let is_same = |deviation: &Deviation<DeviationKind>| {
            deviation.index == seen.deviation.index
                && discriminant(&deviation.kind) == discriminant(&seen.deviation.kind)
        };
        match seen.deviation.kind {
            // A wrong digest may differ from call to call, so it is blamed without being compared.
            DeviationKind::Digest(_) if is_wrong(&digests) => Some(digests.blame(true)),
            DeviationKind::RecordKeys
                if scopes.wrong_before(seen).any(|call| call.observed.text().is_none()) =>
            {
                Some(scopes.blame(true))
            }
            _ => match &self.relative {
                Some(deviations) => (!deviations.iter().any(is_same))
                    .then(|| culprit.blame(matches!(seen.op(), Op::Read { .. }))),
                None => Some(culprit.blame(false)),
            },
        }
    }

    fn by_storing(&self, seen: DeviationRef, subject: &mut dyn Subject<Case>) -> Option<Blame> {
        let accounts = |call: &Call| predicts(call, seen);
        self.storing.wrong_before(seen).any(accounts).then_some(())?;
        let mut apart =
            [(6, &[][..]), (5, &[5])].into_iter().zip(&self.apart).map(|((step, calls), known)| {
                known.get_or_init(|| storing(step, calls, seen.comparison, subject))
            });
        let culprit = apart.find(|direct| direct.wrong_before(seen).next().is_some());
        Some(culprit.unwrap_or(&self.storing).blame(false))
    }
}

/// Whether an `execute` that relied on this wrong call would go wrong as `seen` did.
fn predicts(call: &Call, seen: DeviationRef) -> bool {
    let (observed, is_outcome) = (seen.observed(), seen.deviation.kind == DeviationKind::Outcome);
    let own = match &call.observed.outcome {
        Outcome::Died(_) => return call.failure_explains(seen),
        _ if call.origin != seen.deviation.index => return false,
        Outcome::Raised(_) => return call.failure_explains(seen),
        Outcome::Returned(own) => own,
    };
    match (call.step, own.as_str()) {
        (Some(5), Some("new")) => observed.runs > 0,
        (Some(5), Some("replay")) => observed.runs == 0,
        (Some(5), Some("conflict")) => observed.returned().is_none(),
        // What `execute` does with any other result is unknown, so that result may explain anything.
        (Some(5 | 6), _) => true,
        _ if matches!(seen.op(), Op::Read { .. }) => call
            .deviations
            .iter()
            .any(|deviation| discriminant(&deviation.kind) == discriminant(&seen.deviation.kind)),
        _ => {
            is_outcome
                && observed.returned().is_some_and(|given| {
                    given.means_the_same(own) || (given.is_container() && own.is_container())
                })
        }
    }
}

/// Whether a helper lets through what `seen`'s op must refuse, or changes a body that it uses.
fn spoils(direct: &Direct, seen: DeviationRef) -> bool {
    let uses_old_body = matches!(seen.op(), Op::Look { part: Part::Body, .. });
    direct.wrong_before(seen).any(|call| match call.is_look {
        true => uses_old_body,
        false => {
            call.origin == seen.deviation.index
                && call.must_refuse
                && call.observed.returned().is_some()
        }
    })
}

/// For each request in turn, the scope and digest that the subject itself gives it.
fn own_names(comparison: &Comparison, scopes: &Direct, digests: &Direct) -> Vec<Option<Names>> {
    let is_name = |call: &&Call| {
        !call.is_look
            && !matches!(call.observed.returned(), Some(Data::Null) if call.deviations.is_empty())
    };
    let requests = comparison.expected.iter().flat_map(|expectation| members(&expectation.op));
    let right = requests.filter_map(|op| match op {
        Op::Execute { scope, body, .. } => Some(model::names(&scope, &body).ok()),
        _ => None,
    });
    let own = scopes.calls().iter().zip(digests.calls().iter().filter(is_name));
    let name = |call: &Call, right: Option<&String>| match call.observed.returned()? {
        _ if call.deviations.iter().all(|deviation| deviation.leniency.is_some()) => right.cloned(),
        Data::Str(text) => Some(text.clone()),
        Data::Other(_) => right.cloned(),
        other => Some(format!("{other:?}")),
    };
    let names = right.zip(own).map(|(right, (scope, digest))| {
        let (right_scope, right_digest) = right.unzip();
        name(scope, right_scope.as_ref()).zip(name(digest, right_digest.as_ref()))
    });
    names.collect()
}

/// Runs the case's requests as direct calls of `remember`, and of whichever of steps 5 and 7 are in `calls`.
fn storing(
    step: u8,
    calls: &[u8],
    comparison: &Comparison,
    subject: &mut dyn Subject<Case>,
) -> Direct {
    Direct::run(
        step,
        comparison,
        subject,
        |script: &mut DirectScript, expectation: &Expectation| {
            match &expectation.op {
                Op::Execute { store, scope, body, .. } => {
                    let Ok((key, digest)) = model::names(scope, body) else { return };
                    let store = *store;
                    if calls.contains(&5) {
                        script.push(Op::Classify {
                            store,
                            key: key.clone(),
                            digest: digest.clone(),
                        });
                    }
                    let Expected::Returns(response) = expectation.outcome.clone() else { return };
                    if expectation.runs == 1 {
                        script.push_holding(
                            Part::Response,
                            Op::Remember { store, key: key.clone(), digest, response },
                        );
                    }
                    if calls.contains(&7) {
                        script.push_holding(Part::Result, Op::Replay { store, key });
                    }
                }
                &Op::Crowd { store, count, .. } => {
                    script.push(Op::Crowd { store, through: Through::Remember, count })
                }
                op @ (Op::Read { .. } | Op::Clear { .. }) => script.push(op.clone()),
                op => script.follow(op),
            }
            if calls.is_empty()
                && comparison.deviations.iter().any(|deviation| deviation.index == script.origin)
            {
                script.push(Op::Read { store: expectation.op.store().unwrap_or(0) });
            }
        },
    )
}
