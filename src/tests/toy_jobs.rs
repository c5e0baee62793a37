//! The toy lab is hunted, shrunk, replayed, graded and reported by the code that serves the others.

use std::path::Path;
use std::time::Duration;

use super::toy::{LAB, Toy};
use crate::course::rubric::Feedback;
use crate::engine::deadline::Deadline;
use crate::engine::failure::Death;
use crate::engine::grading::Settings;
use crate::engine::lab::AnyLab;
use crate::engine::marks::MarkScheme;
use crate::engine::points::Points;
use crate::engine::runtimes::Runtimes;
use crate::engine::sandbox::Policy;
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::engine::worker::command::OwnCommand;
use crate::engine::worker::protocol::Request;
use crate::engine::worker::{Launch, Process, StartError, Worker};
use crate::jobs::grade::{Grade, Grader};
use crate::jobs::grade_tests::marks::Hint;
use crate::jobs::grade_tests::{SuiteGrader, SuiteSettings};
use crate::jobs::hunt::hunt;
use crate::jobs::replay::{self, Saved};
use crate::labs::tests::support::snapshot;
use crate::report::terminal::uncoloured;
use crate::report::{self, html};

fn runtimes(command: Option<&str>) -> Runtimes {
    let policy =
        Policy { is_enforced: false, readable: Vec::new(), memory_mib: 256, is_toolchain: false };
    let command = command.map(|line| OwnCommand::parse(line, &policy).unwrap());
    Runtimes::new(&LAB, policy, None, command)
}

fn submission(file: &str, source: &str) -> Submission {
    let mut submission = Submission::default();
    submission.files.insert(file.to_owned(), source.into());
    submission
}

fn grade(source: &str, command: Option<&str>) -> anyhow::Result<Grade> {
    let scheme = MarkScheme { points: vec![Points::from(10.0); 2], ..MarkScheme::default() };
    let grader = Grader::new(runtimes(command), Settings::default(), scheme, None);
    grader.grade(&submission("bank.py", source), Path::new(""), None)
}

#[test]
fn its_mutants_are_killed_by_the_smallest_case_and_the_witnesses_replay() {
    let hunt = hunt(&[&LAB], &LAB.mutants(), Sampling::default(), true).unwrap();
    snapshot!("toy-hunt", uncoloured(&hunt.text(false)));
    assert!(html::matrix::page(&hunt.matrix()).contains("deposit-together"));

    let saved = hunt.mutants.iter().map(|row| row.evidence.as_ref().unwrap().witness.json());
    let saved: Vec<_> = saved.map(|json| Saved::read(&[&LAB], "saved", &json).unwrap()).collect();
    assert_eq!(replay::on_reference(&saved).broken(), 0);
    for mutant in LAB.mutants() {
        let answer = submission("bank.py", &mutant.python_source());
        assert_eq!(replay::on_mutant(&saved, mutant).unwrap().broken(), 1);
        assert_eq!(
            replay::on_answer(&saved, Some(&answer), &[runtimes(None)]).unwrap().broken(),
            1
        );
    }
}

#[test]
fn a_python_answer_loses_marks_in_the_step_that_is_wrong() {
    let right = LAB.materials.python_reference;
    let [capped, blind] = [0, 1].map(|index| LAB.mutants()[index].python_source());
    let grades = [right, &capped, &blind, &right.replace("left + right", "0")]
        .map(|source| grade(source, None).unwrap());
    let scores = grades
        .each_ref()
        .map(|grade| Vec::from_iter(grade.steps.iter().map(|step| step.score.to_string())));
    assert_eq!(scores, [["10", "10"], ["8.5", "10"], ["10", "5"], ["0", "10"]]);
    let feedback = grades[2..]
        .iter()
        .map(|grade| uncoloured(&report::grade::text(grade, Feedback::default())));
    snapshot!("toy-grade", feedback.collect::<String>());
}

#[test]
fn a_late_batch_ends_after_one_case_and_a_late_worker_is_out_of_time() {
    let (runtimes, own) = (runtimes(None), submission("bank.py", LAB.materials.python_reference));
    let answer = &own.answers(&LAB, false).chosen[0];
    let prepared = runtimes.prepare(&own, answer, &Deadline::default()).unwrap().ok().unwrap();
    let (timeout, requests) =
        (Duration::from_secs(60), [1, 2, 3].map(|right| Request::new(Toy::Add(0, right))));
    let mut worker = Worker::start(&prepared.launch, timeout).ok().unwrap();
    assert_eq!(worker.run_batch(&requests, timeout, timeout).len(), 3);
    let late =
        Launch { deadline: Deadline::after(Some(Duration::ZERO)), ..prepared.launch.clone() };
    assert!(matches!(Worker::start(&late, timeout), Err(StartError::Died(Death::OutOfTime))));
}

#[test]
fn a_suite_is_graded_by_the_mutants_that_it_kills() {
    let settings = SuiteSettings {
        points: None,
        sets: vec!["toy"],
        hint: Hint::Step,
        answers: Settings::default(),
    };
    let runtimes = runtimes(None);
    let (grader, _) = SuiteGrader::new(&runtimes, settings, &Submission::default()).unwrap();
    let suite = submission(
        "test_bank.py",
        "import bank\ndef test_large():\n    assert bank.add(60, 60) == 120\n",
    );
    let detail = uncoloured(
        &grader
            .grade(&runtimes, &suite, None, Path::new(""), &Deadline::default())
            .unwrap()
            .detail(),
    );
    assert_eq!(detail, "Step 2, deposit: 1 mutant not killed.\n\n1 test killed 1 of 2 mutants.\n");
}

#[test]
fn a_worker_that_does_not_list_the_lab_is_refused_and_gives_no_mark() {
    for hello in [r#"{"protocol": 1}"#, r#"{"protocol": 1, "labs": ["requests"]}"#] {
        let command = format!("python3 -c 'import sys; print(sys.argv[1])' '{hello}'");
        let error =
            grade(LAB.materials.python_reference, Some(&command)).err().unwrap().to_string();
        assert!(
            error.ends_with(r#"does not list "toy" among the `labs` that it serves"#),
            "{error}"
        );
    }
}
