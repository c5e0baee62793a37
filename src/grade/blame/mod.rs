//! Whose fault a deviation is. Later steps call earlier ones, and a student pays for a fault once.
//!
//! Nothing is patched into a submission. The earlier function is called directly on the same input,
//! and a deviation is excused only if that call is wrong in a way that accounts for it.

mod direct;
mod execute;

use std::rc::Rc;

use crate::case::{Case, Data, Op, Part, Scope};
use crate::law::model::{Moment, Reason};
use crate::law::review::{Deviation, Review};
use crate::law::spelling;
use crate::subject::Subject;
use direct::{Direct, Script};

#[derive(Clone)]
pub enum Blame {
    Own,
    Inherited {
        step: u8,
        /// The direct calls, which show that step's fault.
        case: Rc<Case>,
        /// This step was seen to do the right thing with the wrong value that it got.
        is_checked: bool,
    },
}

/// The steps whose faults can reach `step`.
pub fn upstream(step: u8) -> &'static [u8] {
    match step {
        3 => &[2],
        4 => &[1],
        5 | 7 => &[6],
        8 => &[1, 2, 3, 4, 5, 6, 7],
        10 => &[9],
        _ => &[],
    }
}

/// One blame for each flaw in `review`, which is of a case made for `step`.
pub fn blames(step: u8, case: &Case, review: &Review, subject: &mut dyn Subject) -> Vec<Blame> {
    let each = |blame: &mut dyn FnMut(Deviation) -> Option<Blame>| {
        review.deviations().map(|seen| blame(seen).unwrap_or(Blame::Own)).collect()
    };
    match step {
        3 => {
            let canonical = on_bodies(2, case, review, subject, false);
            each(&mut |seen| from_canonical(&canonical, seen))
        }
        4 => {
            let keys = on_scopes(1, review, subject);
            each(&mut |seen| from_keys(&keys, seen))
        }
        5 | 7 => {
            let records = on_records(review, subject);
            each(&mut |seen| records.wrong_before(seen).next().map(|_| records.blame(false)))
        }
        8 => {
            let helpers = execute::Helpers::call(case, review, subject);
            each(&mut |seen| helpers.blame(seen, subject))
        }
        10 => {
            let keys = on_rows(review, subject);
            let is_misled = |seen: Deviation| {
                keys.wrong_before(seen).any(|call| call.observed.returned().is_some())
            };
            each(&mut |seen| (keys.fails_alike(seen) || is_misled(seen)).then(|| keys.blame(false)))
        }
        _ => each(&mut |_| None),
    }
}

/// The calls that an op makes: itself, or a crowd's members.
fn members(op: &Op) -> Vec<Op> {
    match *op {
        Op::Crowd { store, through, count } => {
            (0..count).map(|index| through.member(store, index)).collect()
        }
        _ => vec![op.clone()],
    }
}

/// `canonical` or `fingerprint` of each body, on objects that are reused and edited as the case's are.
fn on_bodies(
    step: u8,
    case: &Case,
    review: &Review,
    subject: &mut dyn Subject,
    looks_after: bool,
) -> Direct {
    let call =
        |body: Data| if step == 2 { Op::Canonical { body } } else { Op::Fingerprint { body } };
    Direct::run(step, review, subject, |script: &mut Script, moment: &Moment| {
        match case.ops[script.origin] {
            Op::Again { call } => script
                .holder(call, Part::Body)
                .into_iter()
                .for_each(|call| script.push_holding(Part::Body, Op::Again { call })),
            ref op => members(op)
                .iter()
                .filter_map(Op::body)
                .for_each(|body| script.push_holding(Part::Body, call(body.clone()))),
        }
        script.follow(&moment.op);
        let own = script.origin;
        if looks_after {
            script.follow(&Op::Look { call: own, part: Part::Body });
        }
        if matches!(*moment.op, Op::Execute { edits_body: true, .. }) && moment.runs == 1 {
            script.follow(&Op::Edit { call: own, part: Part::Body });
        }
    })
}

/// `valid_key` of each scope's tenant and key, or `scoped_key` of the whole.
fn on_scopes(step: u8, review: &Review, subject: &mut dyn Subject) -> Direct {
    Direct::run(step, review, subject, |script, moment| {
        for op in members(&moment.op) {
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
fn on_records(review: &Review, subject: &mut dyn Subject) -> Direct {
    Direct::run(6, review, subject, |script, moment| {
        match &*moment.op {
            op @ (Op::Remember { .. } | Op::Put { .. } | Op::Crowd { .. }) => {
                script.push_holding(Part::Response, op.clone())
            }
            op => script.follow(op),
        }
        if review.flaws.iter().any(|flaw| flaw.index == script.origin) {
            script.push(Op::Read { store: moment.op.store().unwrap_or(0) });
        }
    })
}

/// Whether each row that is loaded has the key of each one before it, and of itself.
fn on_rows(review: &Review, subject: &mut dyn Subject) -> Direct {
    let mut earlier: Vec<Data> = Vec::new();
    Direct::run(9, review, subject, |script, moment| {
        for row in moment.op.body().iter().flat_map(|rows| rows.children()) {
            earlier.push(row.clone());
            earlier.iter().for_each(|other| {
                script.push(Op::SameFact { rows: Data::List(vec![other.clone(), row.clone()]) })
            });
        }
    })
}

fn from_canonical(canonical: &Direct, seen: Deviation) -> Option<Blame> {
    let is_wrong = |call: &&direct::Call| {
        call.is_as_wrong_as(seen) || (!call.flaws.is_empty() && call.observed.text().is_some())
    };
    if canonical.fails_alike(seen) {
        return Some(canonical.blame(false));
    }
    let call = canonical.at(seen.flaw.index).iter().find(is_wrong)?;
    match (call.observed.returned()?, seen.observed().text()) {
        _ if call.is_look || (call.must_refuse && seen.observed().returned().is_some()) => {
            Some(canonical.blame(false))
        }
        (Data::Str(text), digest) => {
            spelling::digest(text).eq_ignore_ascii_case(digest?).then(|| canonical.blame(true))
        }
        _ => Some(canonical.blame(false)),
    }
}

fn from_keys(keys: &Direct, seen: Deviation) -> Option<Blame> {
    let (Op::ScopedKey { scope }, calls @ [tenant, key]) = (seen.op(), keys.at(seen.flaw.index))
    else {
        return None;
    };
    let lets_through = matches!(seen.refusal(), Some(Reason::Tenant | Reason::Key))
        && calls.iter().all(|call| call.observed.returned().is_some());
    if keys.fails_alike(seen) || lets_through {
        return Some(keys.blame(false));
    }
    calls.iter().find(|call| call.is_as_wrong_as(seen)).filter(|_| seen.refusal().is_none())?;
    let Some(observed) = seen.observed().text().map(spelling::ascii_only) else {
        // What stands for a key may be false, or no JSON.
        let is_no_text = |call: &direct::Call| {
            call.observed.returned().is_some_and(|own| own.as_str().is_none())
        };
        return (seen.observed().returned().is_none() && calls.iter().any(is_no_text))
            .then(|| keys.blame(false));
    };
    let Scope { method, path, .. } = scope;
    let spelled = |tenant: &Data, key: &Data| {
        let parts =
            vec![tenant.clone(), Data::Str(method.to_ascii_uppercase()), path.clone(), key.clone()];
        spelling::canonical(&Data::List(parts)).map(|text| spelling::ascii_only(&text))
    };
    let (tenants, own_keys) =
        ([tenant.observed.returned()?, &scope.tenant], [key.observed.returned()?, &scope.key]);
    let mut choices =
        tenants.into_iter().flat_map(|tenant| own_keys.map(|key| spelled(tenant, key)));
    choices.any(|text| text.as_ref() == Some(&observed)).then(|| keys.blame(true))
}
