//! Which law a wrong answer is laid to. One that no law claims would cost nothing.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::support::{
    LOADER, REQUESTS, TestCase, crashed, raised, sampling, small_cases, snapshot,
};
use crate::engine::comparison::Comparison;
use crate::engine::failure::RaisedKind;
use crate::engine::hunt::{breach, breaks};
use crate::engine::lab::Lab;
use crate::engine::law::laws_of;
use crate::engine::mutant::MutantSet;
use crate::labs::common::calls::{Observation, Outcome};
use crate::value::data::Data;

fn spoiled(right: &Observation) -> Vec<Observation> {
    let mut values = vec![Data::Null, Data::int(77), Data::text("wrong")];
    match right.returned() {
        Some(Data::Str(text)) => values.push(Data::Str(format!(" {text}"))),
        Some(Data::Bool(truth)) => values.push(Data::Bool(!truth)),
        Some(Data::List(items)) => values.push(Data::List(vec![Data::text("?"); items.len()])),
        _ => {}
    }
    let outcomes = values.into_iter().map(Outcome::Returned).chain([
        raised(RaisedKind::Refusal),
        raised(RaisedKind::Other),
        crashed(),
    ]);
    let mut all: Vec<_> = outcomes.map(|outcome| Observation { outcome, ..*right }).collect();
    all.push(Observation { runs: right.runs + 1, ..right.clone() });
    all
}

/// The laws that claim each way to spoil one observation of the reference's.
fn claims<C: TestCase, R: Sync>(lab: &Lab<C, R>) -> String {
    let laws: Vec<_> = laws_of(lab.steps).collect();
    let lines = laws.into_par_iter().map(|drawn_for| {
        let mut claims = BTreeMap::<_, usize>::new();
        for case in small_cases(drawn_for, 4) {
            let right = Comparison::run(&case, &mut *(lab.subject)(None)).unwrap();
            assert_eq!(right.deviations, [], "{}", drawn_for.name);
            let each = right.trace.iter().enumerate().take(8);
            for (index, wrong) in each.flat_map(|(index, seen)| {
                spoiled(seen).into_iter().map(move |wrong| (index, wrong))
            }) {
                let mut trace = right.trace.clone();
                trace[index] = wrong;
                for seen in Comparison::of(&case, trace).unwrap().iter() {
                    let step =
                        &lab.steps[usize::from(seen.deviation.step.unwrap_or(drawn_for.step)) - 1];
                    let claimants = step.laws.iter().filter(|law| law.claims(seen));
                    let count =
                        claimants.map(|law| *claims.entry(law.name).or_default() += 1).count();
                    assert!(count > 0, "{}: {:?} of {case:?}", drawn_for.name, seen.observed());
                }
            }
        }
        assert!(!claims.is_empty(), "{}", drawn_for.name);
        let claims: Vec<_> = claims.iter().map(|(law, count)| format!("{law} {count}")).collect();
        format!("{}\n    {}\n", drawn_for.name, claims.join(", "))
    });
    lines.collect()
}

#[test]
fn some_law_of_its_step_claims_every_wrong_answer() {
    snapshot!("law-claims", claims(&REQUESTS) + &claims(&LOADER));
}

fn breaches<C: TestCase, R: Sync>(lab: &Lab<C, R>) -> String {
    let mutants: Vec<_> = lab.mutants.iter().flat_map(MutantSet::mutants).collect();
    let lines = mutants.into_par_iter().map(|mutant| {
        let subject = &mut *(lab.subject)(Some(&mutant.rust));
        let laws =
            lab.steps[usize::from((lab.step_of)(&mutant.rust)) - 1].laws.iter().filter(|law| {
                law.cases(sampling(1, 24))
                    .any(|case| breaks(law, &case.thinned(), subject).is_some())
            });
        let names: Vec<_> = laws.map(|law| law.name).collect();
        assert!(!names.is_empty(), "{}", mutant.id);
        format!("{:26} {}\n", mutant.id, names.join(" "))
    });
    lines.collect()
}

/// These are the marks that each mistake costs.
#[test]
fn a_mutant_breaks_the_laws_that_are_about_its_mistake() {
    snapshot!("law-breaches", breaches(&REQUESTS) + &breaches(&LOADER));
}

#[test]
fn an_alternative_answer_breaks_no_law_but_its_leniency() {
    let in_rust =
        REQUESTS.alternatives.iter().filter_map(|answer| Some((answer.id, answer.rust.as_ref()?)));
    let broken = in_rust.map(|(id, replacement)| {
        let subject = &mut *(REQUESTS.subject)(Some(replacement));
        let laws = REQUESTS.steps[usize::from(replacement.step()) - 1].laws.iter();
        let broken = laws.filter(|law| breach(law, sampling(1, 8), subject).is_some());
        (id, broken.map(|law| law.leniency.map(|leniency| leniency.name)).collect::<Vec<_>>())
    });
    let own =
        ["non-ascii-keys", "raw-path-characters", "upper-case-hex"].map(|id| (id, vec![Some(id)]));
    assert_eq!(broken.collect::<Vec<_>>(), [&own[..], &[("other-wording", Vec::new())]].concat());
}
