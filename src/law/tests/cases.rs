use std::collections::HashSet;

use crate::case::Case;
use crate::law::{Lesson, STEPS, all, model, place, spelling};
use crate::testing::snapshot;

/// A case that is not judged is not run, so one bad entry could silence a whole sweep.
#[test]
fn every_case_that_is_drawn_is_judged_and_so_is_its_control() {
    for law in all() {
        let cases: Vec<Case> = law.cases(2, 64).collect();
        assert!(!cases.is_empty(), "{}", law.name);
        for case in cases {
            assert!(model::expect(&case).is_some(), "{}: {case:?}", law.name);
            let control = law.control.map(|control| control(&case));
            assert!(
                control.is_none_or(|control| model::expect(&control).is_some()),
                "{}",
                law.name
            );
        }
    }
}

#[test]
fn names_are_unique_and_laws_lie_in_their_own_step() {
    assert_eq!(all().map(|law| law.name).collect::<HashSet<_>>().len(), all().count());
    assert!(STEPS.iter().all(|step| step.laws.iter().all(|law| law.step == step.number)));
}

#[test]
fn each_lesson_counts_its_steps_from_one() {
    let places = |lesson: Lesson| {
        assert!(lesson.steps().iter().all(|step| Lesson::of(step.number) == lesson));
        lesson.steps().iter().map(|step| place(step.number)).collect::<Vec<_>>()
    };
    assert_eq!(places(Lesson::Requests), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(places(Lesson::Loader), [1, 2]);
}

/// A course fixes its seed, so other cases can mean other marks. That must never come by accident.
#[test]
fn a_seed_draws_the_recorded_cases() {
    let lines = all().map(|law| {
        let cases: Vec<Case> = law.cases(1, 48).collect();
        let controls = law.control.map(|control| cases.iter().map(control).collect::<Vec<_>>());
        let ops: usize = cases.iter().map(|case| case.ops.len()).sum();
        let digest = spelling::digest(&serde_json::to_string(&(&cases, controls)).unwrap());
        let essential = if law.is_essential { " essential" } else { "" };
        format!("{:26} {:2} cases {ops:5} ops {digest:.8}{essential}\n", law.name, cases.len())
    });
    snapshot!("law-cases", lines.collect::<String>());
}
