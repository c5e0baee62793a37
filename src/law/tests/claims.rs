//! Which law a wrong answer is laid to. One that no law claims would cost nothing.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::case::{Case, Data, Observation, Outcome, RaisedKind};
use crate::hunt::{Draw, Finding, kill};
use crate::law::review::Review;
use crate::law::{self, Law};
use crate::mutations::{self, lenient};
use crate::subject::InProcess;
use crate::testing::{raised, reference, small_cases, snapshot, thinned};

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
        Outcome::Died("a crash".to_owned()),
    ]);
    let mut all: Vec<_> = outcomes.map(|outcome| Observation { outcome, ..*right }).collect();
    all.push(Observation { runs: right.runs + 1, ..right.clone() });
    all
}

/// Shows `see` a review of each way to spoil one op of the reference's trace.
fn each_spoiling(law: &Law, case: &Case, mut see: impl FnMut(&Review)) {
    let right = Review::of(case, |case| reference(law.step).observe(case)).unwrap();
    assert_eq!(right.flaws, [], "{}", law.name);
    for (index, observed) in right.trace.iter().enumerate().take(8) {
        for wrong in spoiled(observed) {
            let mut trace = right.trace.clone();
            trace[index] = wrong;
            see(&Review::new(right.moments.clone(), trace));
        }
    }
}

#[test]
fn some_law_of_its_step_claims_every_wrong_answer() {
    let laws: Vec<_> = law::all().collect();
    let lines = laws.into_par_iter().map(|drawn_for| {
        let mut claims = BTreeMap::<_, usize>::new();
        for case in small_cases(drawn_for, 4) {
            each_spoiling(drawn_for, &case, |review| {
                for seen in review.deviations() {
                    let step = law::step(seen.op().step().unwrap_or(drawn_for.step));
                    let claimants = step.laws.iter().filter(|law| law.claims(seen));
                    let count =
                        claimants.map(|law| *claims.entry(law.name).or_default() += 1).count();
                    assert!(count > 0, "{}: {:?} of {case:?}", drawn_for.name, seen.observed());
                }
            });
        }
        let claims: Vec<_> = claims.iter().map(|(law, count)| format!("{law} {count}")).collect();
        format!("{}\n    {}\n", drawn_for.name, claims.join(", "))
    });
    snapshot!("law-claims", lines.collect::<String>());
}

/// These are the marks that each mistake costs.
#[test]
fn a_mutant_breaks_the_laws_that_are_about_its_mistake() {
    let mutants: Vec<_> = mutations::all().collect();
    let lines = mutants.into_par_iter().map(|mutant| {
        let subject = &mut *mutant.subject();
        let laws = law::step(mutant.step()).laws.iter().filter(|law| {
            law.cases(1, 24).any(|case| Finding::of(law, &thinned(case), subject).is_some())
        });
        let names: Vec<_> = laws.map(|law| law.name).collect();
        assert!(!names.is_empty(), "{}", mutant.id);
        format!("{:26} {}\n", mutant.id, names.join(" "))
    });
    snapshot!("law-breaches", lines.collect::<String>());
}

#[test]
fn a_lenient_answer_breaks_no_law_but_its_leniency() {
    for answer in &lenient::ANSWERS {
        let Some(fault) = &answer.rust else { continue };
        let subject = &mut InProcess(|| mutations::Broken::new(fault));
        let draw = Draw { seed: 1, cases: 8 };
        let laws = law::step(fault.step()).laws.iter();
        let broken = laws.filter(|law| kill::breach(law, draw, subject).is_some());
        let leniencies: Vec<_> = broken.map(|law| serde_json::json!(law.leniency)).collect();
        let expected = [answer.id].into_iter().filter(|id| !id.starts_with("other-"));
        assert_eq!(leniencies, expected.collect::<Vec<_>>(), "{}", answer.id);
    }
}
