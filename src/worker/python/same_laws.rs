//! Shows that a mutant's Python form and its Rust form are the same fault.

use std::time::Duration;

use rayon::prelude::*;

use super::Python;
use crate::hunt::Draw;
use crate::hunt::kill::breach;
use crate::law::review::Leniency;
use crate::law::{self, Lesson};
use crate::mutations::{self, Fragment, lenient};
use crate::sandbox::Policy;
use crate::subject::{InProcess, Subject};
use crate::worker::Worker;

fn broken_laws(lesson: Lesson, subject: &mut dyn Subject) -> Vec<&'static law::Law> {
    lesson
        .laws()
        .filter(|law| breach(law, Draw { seed: 1, cases: 16 }, subject).is_some())
        .collect()
}

fn broken_in_python(python: &Python, lesson: Lesson, source: String) -> Vec<&'static law::Law> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("lab.py"), source).unwrap();
    let launch = python.launch("worker.py", folder.path(), &["lab.py"]);
    broken_laws(lesson, &mut Worker::start(&launch, Duration::from_secs(20)).ok().unwrap())
}

fn python() -> Python {
    Python::find(
        None,
        &Policy {
            is_enforced: false,
            readable: Vec::new(),
            memory_mib: 1_024,
            is_toolchain: false,
        },
    )
    .unwrap()
}

fn names(laws: Vec<&'static law::Law>) -> Vec<&'static str> {
    laws.into_iter().map(|law| law.name).collect()
}

#[test]
#[ignore = "runs every law on every mutant twice, which takes a minute"]
fn both_forms_of_each_mutant_break_the_same_laws() {
    let (python, mutants) = (python(), Vec::from_iter(mutations::all()));
    let forms = mutants.par_iter().map(|mutant| {
        let lesson = Lesson::of(mutant.step());
        let rust = broken_laws(lesson, &mut *mutant.subject());
        (mutant.id, names(rust), names(broken_in_python(&python, lesson, mutant.python_source())))
    });
    let unlike: Vec<_> =
        forms.filter(|(_, rust, python)| rust != python || rust.is_empty()).collect();
    assert!(unlike.is_empty(), "{unlike:#?}");
}

#[test]
fn a_lenient_answer_breaks_no_law_but_those_of_its_own_leniency() {
    let python = python();
    lenient::ANSWERS.par_iter().for_each(|answer| {
        let own: Option<Leniency> = serde_json::from_value(answer.id.into()).ok();
        let rust = answer.rust.as_ref().map(|fault| {
            broken_laws(Lesson::Requests, &mut InProcess(|| mutations::Broken::new(fault)))
        });
        for broken in rust.into_iter().chain([broken_in_python(
            &python,
            Lesson::Requests,
            Fragment::source(answer.python),
        )]) {
            assert!(
                broken.iter().all(|law| law.leniency == own) && broken.is_empty() == own.is_none(),
                "{}: {:?}",
                answer.id,
                names(broken)
            );
        }
    });
}
