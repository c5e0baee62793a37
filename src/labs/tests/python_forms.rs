//! Shows that a mutant's Python form and its Rust form are the same fault.

use std::time::Duration;

use rayon::prelude::*;

use super::support::{LOADER, REQUESTS, sampling};
use crate::engine::case::{Case, Subject};
use crate::engine::hunt::breach;
use crate::engine::lab::Lab;
use crate::engine::law::{Law, laws_of};
use crate::engine::mutant::{Fragment, MutantSet, edited};
use crate::engine::sandbox::Policy;
use crate::engine::worker::Worker;
use crate::engine::worker::python::Python;

fn broken_laws<C: Case, R>(lab: &Lab<C, R>, subject: &mut dyn Subject<C>) -> Vec<&'static Law<C>> {
    laws_of(lab.steps).filter(|law| breach(law, sampling(1, 16), subject).is_some()).collect()
}

fn broken_in_python<C: Case, R>(
    lab: &'static Lab<C, R>,
    edits: &[Fragment],
) -> Vec<&'static Law<C>> {
    let policy =
        Policy { is_enforced: false, readable: Vec::new(), memory_mib: 1_024, is_toolchain: false };
    let (python, folder) =
        (Python::find(&lab.materials, None, &policy).unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("answer.py"), edited(lab.materials.python_reference, edits))
        .unwrap();
    let launch = python.launch("worker.py", folder.path(), &["answer.py"]);
    broken_laws(lab, &mut Worker::start(&launch, Duration::from_secs(20)).unwrap())
}

fn names<C: Case>(laws: Vec<&'static Law<C>>) -> Vec<&'static str> {
    laws.into_iter().map(|law| law.name).collect()
}

#[test]
#[ignore = "runs every law on every mutant twice, which takes a minute"]
fn both_forms_of_each_mutant_break_the_same_laws() {
    fn check<C: Case, R: Sync>(lab: &'static Lab<C, R>) -> usize {
        let mutants = Vec::from_iter(lab.mutants.iter().flat_map(MutantSet::mutants));
        mutants.par_iter().for_each(|mutant| {
            let rust = names(broken_laws(lab, &mut *(lab.subject)(Some(&mutant.rust))));
            assert!(!rust.is_empty(), "{}", mutant.id);
            assert_eq!(rust, names(broken_in_python(lab, &[mutant.python])), "{}", mutant.id);
        });
        mutants.len()
    }
    assert_eq!(check(&REQUESTS) + check(&LOADER), 75);
}

#[test]
fn an_alternative_answer_breaks_no_law_but_those_of_its_own_leniency() {
    assert_eq!(REQUESTS.alternatives.len(), 7);
    REQUESTS.alternatives.par_iter().for_each(|answer| {
        let own = REQUESTS.materials.leniencies.iter().copied().find(|own| own.name == answer.id);
        let rust = answer
            .rust
            .as_ref()
            .map(|rust| broken_laws(&REQUESTS, &mut *(REQUESTS.subject)(Some(rust))));
        for broken in rust.into_iter().chain([broken_in_python(&REQUESTS, answer.python)]) {
            assert!(
                broken.iter().all(|law| law.leniency == own) && broken.is_empty() == own.is_none(),
                "{}: {:?}",
                answer.id,
                names(broken)
            );
        }
    });
}
