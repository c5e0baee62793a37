//! A suite's marks, from a runner that plays a script.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use serde_json::json;

use crate::engine::worker::suite::{Outcome, Pass, SuiteRunner, Tested, Variant};
use crate::jobs::grade_tests::marks::{MutantGrade, MutantStatus, TestsGrade};
use crate::jobs::grade_tests::mutants::SuiteMutant;
use crate::jobs::grade_tests::runs::{Pool, SuiteRuns};
use crate::labs::LABS;

/// Every test passes on the reference. On any other answer, it does what its name ends with.
struct Scripted<'a> {
    tests: &'a [&'a str],
    coin: &'a AtomicBool,
}

impl SuiteRunner for Scripted<'_> {
    fn pass(&mut self, variant: &Variant, _: &[String]) -> Result<Pass> {
        let results = self.tests.iter().map(|test| {
            let outcome = match test.rsplit('_').next().unwrap() {
                _ if variant.id.is_empty() => Outcome::Passed,
                "particular" => Outcome::Failed,
                _ if variant.id == "restyled" => Outcome::Passed,
                "fails" => Outcome::Failed,
                "hangs" => Outcome::Hung,
                "crashes" => Outcome::Crashed,
                "skips" => Outcome::Skipped,
                "flickers" if self.coin.fetch_not(Ordering::Relaxed) => Outcome::Failed,
                _ => Outcome::Passed,
            };
            Tested { test: test.to_string(), outcome, why: format!("{outcome:?}") }
        });
        let tests = self.tests.iter().map(|test| test.to_string()).collect();
        Ok(Pass { tests: Some(tests), results: results.collect(), ..Pass::default() })
    }
}

fn graded(set: Option<&'static str>, tests: &[&str]) -> MutantGrade {
    let mutant = SuiteMutant::new("the-one", String::new(), set, Some(1), "");
    let (others, coin) =
        ([Variant { id: "restyled".to_owned(), python: String::new() }], AtomicBool::new(true));
    let reference = Variant { id: String::new(), python: String::new() };
    let runner = || Scripted { tests, coin: &coin };
    let runs = Pool::with(1, &reference, &|_| (), runner, |pool| {
        SuiteRuns::collect(pool, &[&mutant.variant], &others)
    })
    .unwrap();
    MutantGrade::of(&mutant, 0, Some(&runs), &[&runs.others[0]])
}

#[test]
fn only_a_failure_that_repeats_is_a_kill() {
    let table: [(&[&str], _); 6] = [
        (&["passes", "skips"], json!(["survived", [], {}, null])),
        (&["flickers"], json!(["flaky", [], {"flickers": "flaky"}, null])),
        (
            &["flickers", "crashes"],
            json!(["crashed", [], {"flickers": "flaky", "crashes": "crashed"}, "Crashed"]),
        ),
        (
            &["hangs", "crashes"],
            json!(["hung", [], {"hangs": "hung", "crashes": "crashed"}, "Hung"]),
        ),
        (&["hangs", "fails"], json!(["killed", ["fails"], {"hangs": "hung"}, "Hung"])),
        (&["particular"], json!(["killed", ["particular"], {}, null])),
    ];
    for (tests, expected) in table {
        let grade = graded(Some("field"), tests);
        assert_eq!(json!(grade.status), grade.status.name());
        assert_eq!(
            json!([grade.status, grade.killed_by, grade.inconclusive, grade.cause]),
            expected
        );
    }
}

#[test]
fn a_test_that_rejects_a_restyled_answer_kills_no_private_mutant() {
    assert!(graded(None, &["particular"]).status == MutantStatus::Survived);
    assert_eq!(graded(None, &["particular", "fails"]).killed_by, ["fails"]);
}

#[test]
fn a_prediction_is_a_test_named_after_a_worksheet_mutant() {
    let predicted = |set, tests: &[&str]| {
        let names: Vec<_> = tests.iter().map(|test| test.to_string()).collect();
        graded(Some(set), tests)
            .prediction("worksheet", &names)
            .map(|prediction| (prediction.test, prediction.held))
    };
    let [first, second, kills] = ["the_one_a", "the_one_b", "the_one_fails"];
    assert_eq!(predicted("worksheet", &["fails", first, second]), Some((first.to_owned(), false)));
    assert_eq!(predicted("worksheet", &[first, kills, second]), Some((kills.to_owned(), true)));
    assert_eq!(predicted("worksheet", &["the_one.py::fails"]), None);
    assert_eq!(predicted("field", &[kills]), None);
}

#[test]
fn a_suite_s_kills_are_counted() {
    let tests = TestsGrade {
        mutants: ["fails", "hangs", "passes", "fails"].map(|test| graded(None, &[test])).into(),
        ..TestsGrade::empty(LABS[0])
    };
    assert_eq!(tests.killed(), 2);
}
