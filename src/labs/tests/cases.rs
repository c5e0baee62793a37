use std::collections::HashSet;

use super::support::{LOADER, REQUESTS, TestCase, sampling, snapshot};
use crate::engine::case::Case;
use crate::engine::lab::all_mutants;
use crate::engine::law::{Step, laws_of};
use crate::labs::LABS;
use crate::labs::common::spelling;

/// A case that is not judged is not run, so one bad entry could silence a whole sweep.
#[test]
fn every_case_that_is_drawn_is_judged_and_so_is_its_control() {
    fn check<C: Case>(steps: &[Step<C>]) {
        for law in laws_of(steps) {
            let cases: Vec<C> = law.cases(sampling(2, 64)).collect();
            assert!(!cases.is_empty(), "{}", law.name);
            for case in cases {
                assert!(case.expected().is_some(), "{}: {case:?}", law.name);
                let control = law.control.map(|control| control(&case));
                assert!(control.is_none_or(|control| control.expected().is_some()), "{}", law.name);
            }
        }
    }
    check(REQUESTS.steps);
    check(LOADER.steps);
    check(&crate::labs::layer::laws::STEPS);
    check(&crate::labs::durable::laws::STEPS);
}

#[test]
fn no_name_stands_twice_in_the_registry() {
    let kinds: [Vec<&str>; 4] = [
        LABS.iter().map(|lab| lab.name()).collect(),
        LABS.iter().flat_map(|lab| lab.laws()).collect(),
        LABS.iter().flat_map(|lab| lab.sets()).map(|(name, _)| name).collect(),
        all_mutants(LABS).iter().map(|mutant| mutant.id).collect(),
    ];
    for names in kinds {
        assert!(names.len() > 1);
        assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len(), "{names:?}");
    }
}

#[test]
fn steps_count_from_one_and_laws_lie_in_their_own_step() {
    fn numbers<C: Case>(steps: &[Step<C>]) -> Vec<u8> {
        let of_step = |step: &Step<C>| {
            assert_eq!(
                HashSet::from_iter(step.laws.iter().map(|law| law.step)),
                HashSet::from([step.number])
            );
            step.number
        };
        steps.iter().map(of_step).collect()
    }
    assert_eq!(numbers(REQUESTS.steps), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert_eq!(numbers(LOADER.steps), [1, 2]);
}

/// A course fixes its seed, so other cases can mean other marks. That must never come by accident.
#[test]
fn a_seed_draws_the_recorded_cases() {
    fn lines<C: TestCase>(steps: &[Step<C>]) -> String {
        let lines = laws_of(steps).map(|law| {
            let cases: Vec<C> = law.cases(sampling(1, 48)).collect();
            let controls = law.control.map(|control| cases.iter().map(control).collect::<Vec<_>>());
            let ops: usize = cases.iter().map(|case| case.ops().len()).sum();
            let digest = spelling::digest(&serde_json::to_string(&(&cases, controls)).unwrap());
            let essential = if law.is_essential { " essential" } else { "" };
            format!("{:26} {:2} cases {ops:5} ops {digest:.8}{essential}\n", law.name, cases.len())
        });
        lines.collect()
    }
    snapshot!("law-cases", lines(REQUESTS.steps) + &lines(LOADER.steps));
}

#[test]
fn every_law_has_advice() {
    for lab in crate::labs::graded() {
        assert_eq!(
            Vec::from_iter(lab.materials().advice.iter().map(|advice| advice.law)),
            lab.laws()
        );
    }
}
