use std::collections::BTreeMap;

use rayon::prelude::*;

use super::support::{
    LOADER, REQUESTS, Tampered, TestCase, TestOp, crashed, raised, sampling, send, small_cases,
    snapshot,
};
use crate::engine::blame::Inherited;
use crate::engine::case::Subject;
use crate::engine::comparison::Comparison;
use crate::engine::failure::RaisedKind;
use crate::engine::hunt::kill;
use crate::engine::lab::Lab;
use crate::engine::mutant::MutantSet;
use crate::labs::common::calls::{Observation, Outcome};
use crate::labs::requests::case::{Case, Op};
use crate::value::data::Data;

/// How many deviations are laid to each step, and whether the later step was seen to do right with
/// what it got.
type Culprits = BTreeMap<(u8, bool), usize>;

fn culprits_in<C: TestCase, R>(
    lab: &Lab<C, R>,
    step: u8,
    cases: Vec<C>,
    subject: &mut dyn Subject<C>,
) -> Culprits {
    let mut counts = Culprits::new();
    for case in cases {
        let comparison = Comparison::run(&case, subject).unwrap();
        if !comparison.deviations.is_empty() {
            for blame in (lab.blame.blames)(step, &comparison, subject) {
                let culprit = blame.map_or((step, false), |blame| (blame.step, blame.is_checked));
                *counts.entry(culprit).or_default() += 1;
            }
        }
    }
    counts
}

fn culprits<C: TestCase, R>(lab: &Lab<C, R>, step: u8, subject: &mut dyn Subject<C>) -> Culprits {
    let cases = lab.steps[usize::from(step) - 1].laws.iter().flat_map(|law| small_cases(law, 3));
    culprits_in(lab, step, cases.collect(), subject)
}

fn later_steps<C: TestCase, R>(lab: &Lab<C, R>, earlier: u8) -> Vec<u8> {
    let steps = lab.steps.iter().map(|step| step.number);
    steps.filter(|step| (lab.blame.helpers)(*step).contains(&earlier)).collect()
}

fn blames_for_mutants<C: TestCase, R: Sync>(lab: &Lab<C, R>) -> String {
    let mutants: Vec<_> = lab.mutants.iter().flat_map(MutantSet::mutants).collect();
    let lines = mutants.into_par_iter().map(|mutant| {
        let (own, subject) = ((lab.step_of)(&mutant.rust), &mut *(lab.subject)(Some(&mutant.rust)));
        let mut lines = String::new();
        for step in [own].into_iter().chain(later_steps(lab, own)) {
            let parts =
                culprits(lab, step, subject).into_iter().map(|((culprit, is_checked), count)| {
                    // A step in between passes the blame on in its turn.
                    let is_between = culprit < step && (lab.blame.helpers)(culprit).contains(&own);
                    assert!(
                        culprit == own || is_between,
                        "{} in {step}: {culprit} pays",
                        mutant.id
                    );
                    format!(
                        "{count} to {}{}",
                        C::Op::STEPS_BEFORE + culprit,
                        if is_checked { " checked" } else { "" }
                    )
                });
            let parts = parts.collect::<Vec<_>>().join(", ");
            if !parts.is_empty() {
                lines += &format!("{:30} in {}: {parts}\n", mutant.id, C::Op::STEPS_BEFORE + step);
            }
        }
        lines
    });
    lines.collect()
}

#[test]
fn no_later_step_pays_for_a_mutant_s_fault() {
    snapshot!("blame", blames_for_mutants(&REQUESTS) + &blames_for_mutants(&LOADER));
}

/// The few cases above do not expose every mutant, and its own counterexample does.
#[test]
fn every_mutant_s_own_step_pays_for_its_counterexample() {
    fn check<C: TestCase, R: Sync>(lab: &Lab<C, R>) -> usize {
        let mutants: Vec<_> = lab.mutants.iter().flat_map(MutantSet::mutants).collect();
        let checked = mutants.into_par_iter().map(|mutant| {
            let (own, subject) =
                ((lab.step_of)(&mutant.rust), &mut *(lab.subject)(Some(&mutant.rust)));
            let case = kill(lab.steps, own, sampling(1, 48), subject).found.unwrap().case;
            let culprits = culprits_in(lab, own, vec![case], subject);
            assert_eq!(Vec::from_iter(culprits.into_keys()), [(own, false)], "{}", mutant.id);
        });
        checked.count()
    }
    assert_eq!(check(&REQUESTS) + check(&LOADER), 75);
}

fn outcomes() -> [(&'static str, Outcome); 5] {
    [
        ("None", Outcome::Returned(Data::Null)),
        ("text", Outcome::Returned(Data::text("new"))),
        ("refuses", raised(RaisedKind::Refusal)),
        ("raises", raised(RaisedKind::Other)),
        ("dies", crashed()),
    ]
}

/// Each of these steps has this outcome, whatever it is asked.
fn stuck<C: TestCase, R>(
    lab: &Lab<C, R>,
    steps: [u8; 2],
    outcomes: [&Outcome; 2],
) -> impl Subject<C> {
    Tampered((lab.subject)(None), move |op: &C::Op, seen: &mut Observation| {
        if let Some(place) = steps.iter().position(|step| op.step_called() == Some(*step)) {
            *seen = outcomes[place].clone().into();
        }
    })
}

#[test]
fn a_step_whose_helpers_are_right_has_nobody_to_blame() {
    fn check<C: TestCase, R>(lab: &Lab<C, R>) {
        for step in lab.steps.iter().map(|step| step.number) {
            for (name, outcome) in outcomes() {
                let counts = culprits(lab, step, &mut stuck(lab, [step; 2], [&outcome; 2]));
                assert_eq!(Vec::from_iter(counts.into_keys()), [(step, false)], "{name}");
            }
        }
    }
    check(&REQUESTS);
    check(&LOADER);
}

/// A helper that gives `None` does not explain a caller that dies, and so on.
#[test]
fn a_wrong_helper_excuses_only_what_it_accounts_for() {
    fn tables<C: TestCase, R: Sync>(lab: &Lab<C, R>) -> String {
        let pairs = lab.steps.iter().flat_map(|step| {
            later_steps(lab, step.number).into_iter().map(|later| [step.number, later])
        });
        let tables = pairs.collect::<Vec<_>>().into_par_iter().map(|steps @ [_, later]| {
            let rows = outcomes().map(|(helper, first)| {
                let cells = outcomes().map(|(_, second)| {
                    let counts = culprits(lab, later, &mut stuck(lab, steps, [&first, &second]));
                    let own = counts.get(&(later, false)).copied().unwrap_or(0);
                    format!("{:>9}", format!("{}/{}", counts.values().sum::<usize>() - own, own))
                });
                format!("  {helper:8}{}\n", cells.concat())
            });
            let heads = outcomes().map(|(name, _)| format!("{name:>9}")).concat();
            let [earlier, later] = steps.map(|step| C::Op::STEPS_BEFORE + step);
            format!("{:10}{heads}\n{}", format!("{earlier} \\ {later}"), rows.concat())
        });
        tables.collect()
    }
    let legend =
        "Flaws excused/own, by what the helper (rows) and its caller (columns) always do.\n";
    snapshot!("blame-excused-and-own", legend.to_owned() + &tables(&REQUESTS) + &tables(&LOADER));
}

#[test]
fn a_wrong_scoped_key_excuses_a_record_under_that_key_and_no_other() {
    let case = Case::from([send("a", "{}", "0"), Op::Read { store: 0 }]);
    let is_excused = |given: Data, filed_under: &str| {
        let tamper = |op: &Op, seen: &mut Observation| match (op, &mut seen.outcome) {
            (Op::Read { .. }, Outcome::Returned(Data::Dict(records))) => {
                records.iter_mut().for_each(|(key, _)| *key = filed_under.to_owned());
            }
            _ if op.step() == Some(4) => seen.outcome = Outcome::Returned(given.clone()),
            _ => {}
        };
        let subject = &mut Tampered((REQUESTS.subject)(None), tamper);
        let comparison = Comparison::run(&case, subject).unwrap();
        let blames = (REQUESTS.blame.blames)(8, &comparison, subject);
        assert_eq!(blames.len(), 1);
        matches!(blames[0], Some(Inherited { step: 4, .. }))
    };
    assert!(is_excused(Data::text("wrong"), "wrong"));
    assert!(!is_excused(Data::text("wrong"), "another"));
    // Nobody can say how what is not text is spelled as a key.
    assert!(is_excused(Data::Null, "another"));
}
