//! Which earlier step is to blame for a deviation in a later one.

mod direct;
mod execute;
mod scripts;

use super::case::{Case, Op, Scope};
use super::compare::{Comparison, DeviationRef};
use super::json_diff::Difference;
use super::model::Reason;
use crate::engine::blame::{BlameRules, Blames, Setup};
use crate::engine::case::Subject;
use crate::labs::common::spelling;
use crate::value::data::Data;
use direct::{Blame, Direct};
use scripts::{on_bodies, on_records, on_scopes};

pub static RULES: BlameRules<Case> = BlameRules {
    helpers: &|step| match step {
        3 => &[2],
        4 => &[1],
        5 | 7 => &[6],
        8 => &[1, 2, 3, 4, 5, 6, 7],
        _ => &[],
    },
    blames,
    hides_laws: |seen| {
        seen.comparison.is_cut_short
            || seen.observed().returned().is_none()
            || seen.differs_in(Difference::Structure)
    },
    is_partial: false,
    setup: Some(Setup { step: 6, used_by: &[5, 7], bypass: with_records_put }),
};

fn blames(step: u8, comparison: &Comparison, subject: &mut dyn Subject<Case>) -> Blames<Case> {
    let each = |blame: &mut dyn FnMut(DeviationRef) -> Option<Blame>| {
        comparison.iter().map(blame).collect()
    };
    match step {
        3 => {
            let canonical = on_bodies(2, comparison, subject, false);
            each(&mut |seen| from_canonical(&canonical, seen))
        }
        4 => {
            let keys = on_scopes(1, comparison, subject);
            each(&mut |seen| from_keys(&keys, seen))
        }
        5 | 7 => {
            let records = on_records(comparison, subject);
            each(&mut |seen| records.wrong_before(seen).next().map(|_| records.blame(false)))
        }
        8 => {
            let helpers = execute::Helpers::call(comparison, subject);
            each(&mut |seen| helpers.blame(seen, subject))
        }
        _ => each(&mut |_| None),
    }
}

/// The same case with its records stored by the worker, for a subject whose `remember` cannot.
fn with_records_put(case: &Case) -> Case {
    let put = |op: Op| match op {
        Op::Remember { store, key, digest, response } => Op::Put { store, key, digest, response },
        other => other,
    };
    case.ops.iter().cloned().map(put).collect()
}

fn from_canonical(canonical: &Direct, seen: DeviationRef) -> Option<Blame> {
    let is_wrong = |call: &&direct::Call| {
        call.is_as_wrong_as(seen) || (!call.deviations.is_empty() && call.observed.text().is_some())
    };
    if canonical.fails_alike(seen) {
        return Some(canonical.blame(false));
    }
    let call = canonical.at(seen.deviation.index).iter().find(is_wrong)?;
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

fn from_keys(keys: &Direct, seen: DeviationRef) -> Option<Blame> {
    let (Op::ScopedKey { scope }, calls @ [tenant, key]) =
        (seen.op(), keys.at(seen.deviation.index))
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
        // If `valid_key` returns something other than text, that alone can make `scoped_key` fail.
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
