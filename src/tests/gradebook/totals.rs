use super::grade;
use crate::engine::marks::{LawGrade, LawStatus, MarkScheme};
use crate::engine::points::Points;
use crate::jobs::checks::CheckGrade;
use crate::jobs::grade::{Grade, Status};
use crate::jobs::grade_tests::marks::{MutantGrade, TestsGrade};
use crate::labs::LABS;

/// Out of 4 points.
fn tests(score: f64, out_of_time: bool) -> Option<TestsGrade> {
    let mutant = r#"{"id": "a", "set": "worksheet", "status": "killed", "killed_by": [], "inconclusive": {}}"#;
    let mutants = vec![serde_json::from_str::<MutantGrade>(mutant).unwrap()];
    let (score, max_score) = (score.into(), 4.0.into());
    Some(TestsGrade { score, max_score, out_of_time, mutants, ..TestsGrade::empty(LABS[0]) })
}

/// It earns 1 of 2 points.
fn checks(is_unmarked: bool, cause: Option<&str>) -> Vec<CheckGrade> {
    let (name, cause) = ("style".to_owned(), cause.map(String::from));
    let (score, max_score) = (1.0.into(), 2.0.into());
    vec![CheckGrade { name, score, max_score, passed: 1, failed: Vec::new(), cause, is_unmarked }]
}

fn with_law(status: LawStatus, out_of_time: bool) -> Grade {
    let mut grade = grade(5.0);
    let cost = Points::default();
    grade.steps[0].laws.push(LawGrade { law: "key-plain", status, kind: None, cost, out_of_time });
    grade
}

#[test]
fn the_steps_the_tests_and_the_checks_add_up_and_a_cap_only_lowers_that() {
    let total = |status, law, cap_percent| {
        let scheme = MarkScheme { must_pass: vec![law], cap_percent, ..MarkScheme::default() };
        let (tests, checks) = (tests(3.0, false), checks(false, None));
        let grade =
            Grade { tests, checks, ..with_law(status, false) }.totalled(4.0.into(), &scheme);
        format!("{} of {}, {:?}", grade.score, grade.max_score, grade.cap.map(|cap| cap.laws))
    };
    assert_eq!(total(LawStatus::Held, "key-plain", 25.0), "9 of 16, None");
    assert_eq!(total(LawStatus::Excused, "key-plain", 25.0), "9 of 16, None");
    assert_eq!(total(LawStatus::Broken, "key-plain", 25.0), r#"4 of 16, Some(["key-plain"])"#);
    assert_eq!(total(LawStatus::Broken, "key-plain", 75.0), r#"9 of 16, Some(["key-plain"])"#);
    assert_eq!(total(LawStatus::Held, "key-length", 25.0), r#"4 of 16, Some(["key-length"])"#);
    assert_eq!([9.99, 10.0, 11.0].map(|score| grade(score).is_perfect()), [false, true, true]);
}

#[test]
fn a_grade_is_held_if_any_part_has_no_sure_score() {
    let (sure, late) = (|| grade(5.0), "the time for grading ran out");
    let cause = Some("no Python\nInstall it.".to_owned());
    let table = [
        (with_law(LawStatus::NotReached, false), ""),
        (with_law(LawStatus::NotReached, true), late),
        (Grade { status: Status::Error, cause, ..sure() }, "no Python"),
        (Grade { tests: tests(3.0, false), ..sure() }, ""),
        (Grade { tests: tests(3.0, true), ..sure() }, late),
        (Grade { tests: tests(4.0, true), ..sure() }, ""),
        (
            Grade { tests: Some(TestsGrade::empty(LABS[0])), ..sure() },
            "the grader could not run the tests",
        ),
        (Grade { checks: checks(false, Some("it failed")), ..sure() }, ""),
        (
            Grade { checks: checks(true, Some("no pytest")), ..sure() },
            "the check style could not be run: no pytest",
        ),
        (Grade { held: Some("first".to_owned()), tests: tests(3.0, true), ..sure() }, "first"),
    ];
    for (grade, cause) in table {
        let grade = grade.totalled(4.0.into(), &MarkScheme::default());
        assert_eq!((grade.is_final(), &*grade.held.unwrap_or_default()), (cause.is_empty(), cause));
    }
    assert!(!Grade { status: Status::Refused, ..sure() }.is_final());
}

#[test]
fn a_grade_names_its_answer_only_if_one_was_graded() {
    let (file, language) =
        (Some("a.py".to_owned()), Some(crate::engine::materials::Language::Python));
    assert_eq!(Grade { file, language, ..grade(1.0) }.answer().unwrap().file, "a.py");
    assert!(grade(1.0).answer().is_none());
}
