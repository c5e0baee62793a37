use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::case::{Case, Data, Observation, Op, Outcome, RaisedKind};
use crate::grade::blame::{Blame, blames, upstream};
use crate::law::review::Review;
use crate::law::{self, Lesson};
use crate::mutations::{self, Mutant};
use crate::subject::Subject;
use crate::testing::{Tampered, raised, reference, send, small_cases, snapshot};

/// How many of the flaws in `step`'s cases are laid to each step, and whether `step` was seen to do
/// right with what it got.
fn culprits(step: u8, subject: &mut dyn Subject) -> BTreeMap<(u8, bool), usize> {
    let mut counts = BTreeMap::new();
    for case in law::step(step).laws.iter().flat_map(|law| small_cases(law, 3)) {
        let review = Review::of(&case, |case| subject.observe(case)).unwrap();
        if review.flaws.is_empty() {
            continue;
        }
        for blame in blames(step, &case, &review, subject) {
            let culprit = match blame {
                Blame::Own => (step, false),
                Blame::Inherited { step, is_checked, .. } => (step, is_checked),
            };
            *counts.entry(culprit).or_default() += 1;
        }
    }
    counts
}

fn later_steps(earlier: u8) -> impl Iterator<Item = u8> {
    let steps = Lesson::of(earlier).steps().iter().map(|step| step.number);
    steps.filter(move |step| upstream(*step).contains(&earlier))
}

fn line(name: &str, step: u8, counts: &BTreeMap<(u8, bool), usize>) -> String {
    let parts = counts.iter().map(|((culprit, is_checked), count)| {
        format!("{count} to {culprit}{}", if *is_checked { " checked" } else { "" })
    });
    let parts: Vec<_> = parts.collect();
    if parts.is_empty() {
        String::new()
    } else {
        format!("{name:30} in {step}: {}\n", parts.join(", "))
    }
}

#[test]
fn no_later_step_pays_for_a_mutant_s_fault() {
    let mutants: Vec<&'static Mutant> = mutations::all().collect();
    let lines = mutants.into_par_iter().flat_map_iter(|mutant| {
        [mutant.step()].into_iter().chain(later_steps(mutant.step())).map(|step| {
            let counts = culprits(step, &mut *mutant.subject());
            // A step in between passes the blame on in its turn.
            let is_fair = counts.keys().all(|(culprit, _)| {
                *culprit == mutant.step()
                    || (*culprit < step && upstream(*culprit).contains(&mutant.step()))
            });
            (is_fair, line(mutant.id, step, &counts))
        })
    });
    let (fair, unfair): (Vec<_>, Vec<_>) = lines.partition(|(is_fair, _)| *is_fair);
    assert_eq!(unfair, []);
    snapshot!("blame", fair.into_iter().map(|(_, line)| line).collect::<String>());
}

fn outcomes() -> [(&'static str, Outcome); 5] {
    [
        ("None", Outcome::Returned(Data::Null)),
        ("text", Outcome::Returned(Data::text("new"))),
        ("refuses", raised(RaisedKind::Refusal)),
        ("raises", raised(RaisedKind::Other)),
        ("dies", Outcome::Died("a crash".to_owned())),
    ]
}

/// Each of these steps has this outcome, whatever it is asked.
fn stuck(steps: [u8; 2], outcomes: [&Outcome; 2]) -> impl Subject {
    Tampered(reference(steps[0]), move |op: &Op, seen: &mut Observation| {
        if let Some(place) = steps.iter().position(|step| op.step() == Some(*step)) {
            *seen = outcomes[place].clone().into();
        }
    })
}

#[test]
fn a_step_whose_helpers_are_right_has_nobody_to_blame() {
    for step in 1..=10 {
        for (name, outcome) in outcomes() {
            let counts = culprits(step, &mut stuck([step; 2], [&outcome; 2]));
            assert!(
                counts.keys().all(|(culprit, _)| *culprit == step),
                "{}",
                line(name, step, &counts)
            );
        }
    }
}

/// A helper that gives `None` does not explain a caller that dies, and so on.
#[test]
fn a_wrong_helper_excuses_only_what_it_accounts_for() {
    let pairs: Vec<_> = (1..=9)
        .flat_map(|earlier| later_steps(earlier).map(move |later| [earlier, later]))
        .collect();
    let lines = pairs.into_par_iter().map(|steps @ [earlier, later]| {
        let rows = outcomes().map(|(helper, first)| {
            let cells = outcomes().map(|(_, second)| {
                let counts = culprits(later, &mut stuck(steps, [&first, &second]));
                let own = counts.get(&(later, false)).copied().unwrap_or(0);
                format!("{:>9}", format!("{}/{}", counts.values().sum::<usize>() - own, own))
            });
            format!("  {helper:8}{}\n", cells.concat())
        });
        let heads = outcomes().map(|(name, _)| format!("{name:>9}")).concat();
        format!("{:10}{heads}\n{}", format!("{earlier} \\ {later}"), rows.concat())
    });
    let legend =
        "Flaws excused/own, by what the helper (rows) and its caller (columns) always do.\n";
    snapshot!("blame-excused-and-own", legend.to_owned() + &lines.collect::<String>());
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
        let subject = &mut Tampered(reference(8), tamper);
        let review = Review::of(&case, |case| subject.observe(case)).unwrap();
        let blames = blames(8, &case, &review, subject);
        assert_eq!(blames.len(), 1);
        matches!(blames[0], Blame::Inherited { step: 4, .. })
    };
    assert!(is_excused(Data::text("wrong"), "wrong"));
    assert!(!is_excused(Data::text("wrong"), "another"));
    // Nobody can say how what is not text is spelled as a key.
    assert!(is_excused(Data::Null, "another"));
}
