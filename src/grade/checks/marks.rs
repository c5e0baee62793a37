use serde_json::{Value, json};

use crate::case::{Case, Data, Observation, Op, Outcome, Raised, RaisedKind};
use crate::grade::examine::Exam;
use crate::grade::marks::{Fault, Grade, Standing, Status, StepGrade};
use crate::grade::points::Points;
use crate::grade::rubric::Rubric;
use crate::hunt::Finding;
use crate::law;
use crate::submission::Language;
use crate::testing::{Tampered, law_named, reference};

fn finding() -> Finding {
    let raise = |_: &Op, seen: &mut Observation| {
        let (name, at) = ("KeyError".to_owned(), Some("./lab.py:3".to_owned()));
        seen.outcome =
            Outcome::Raised(Raised { kind: RaisedKind::Other, name, message: String::new(), at });
    };
    let case = Case::from([Op::ValidKey { value: Data::text("word") }]);
    Finding::of(law_named("key-plain"), &case, &mut Tampered(reference(1), raise)).unwrap()
}

/// Grades step 7. For each law: `+` held, `x` broken, a digit for the step that hid it, `-` untried.
fn graded(tallies: &str, rubric: &str) -> StepGrade {
    let mut exam = Exam::blank(law::step(7));
    for (tally, sign) in exam.laws.iter_mut().zip(tallies.chars()) {
        tally.is_checked = sign == '+';
        tally.finding = (sign == 'x').then(finding);
        tally.hidden_by = sign.to_digit(10).map(|step| step as u8);
    }
    StepGrade::of(&exam, &Rubric::read(rubric, None).unwrap(), Language::Python)
}

fn standings(grade: &StepGrade) -> Value {
    json!([grade.score, grade.laws.iter().map(|law| law.status).collect::<Vec<_>>()])
}

#[test]
fn a_law_earns_its_share_unless_this_step_s_own_fault_broke_or_hid_it() {
    let (held, broken, excused, unreached) = ("held", "broken", "excused", "not-reached");
    let table = [
        ("+++++", json!([10, [held, held, held, held]])),
        ("+x+++", json!([7.5, [held, broken, held, held]])),
        ("+x76+", json!([5, [held, broken, unreached, excused]])),
        // With no law broken, what hid the third was no fault.
        ("+-7++", json!([10, [held, excused, excused, held]])),
        ("x++++", json!([0, [broken, unreached, unreached, unreached]])),
        ("6++++", json!([0, [unreached, unreached, unreached, unreached]])),
    ];
    for (tallies, expected) in table {
        assert_eq!(standings(&graded(tallies, "")), expected, "{tallies}");
    }
    assert_eq!([graded("6++++", "").blocked_by, graded("x++++", "").blocked_by], [Some(6), None]);
    let names = graded("+x76+", "")
        .laws_that_are(Standing::Excused)
        .iter()
        .map(|law| law.law)
        .collect::<Vec<_>>();
    assert_eq!(names, ["replay-any-response"]);
}

#[test]
fn a_leniency_is_ignored_noted_or_counted_as_the_rubric_rules() {
    let ruled = ["ignore", "note", "count"].map(|ruling| {
        let grade = graded("++++x", &format!("leniencies.extra-fields = '{ruling}'"));
        (grade.score.to_string(), grade.notes.len(), grade.findings.len())
    });
    assert_eq!(ruled, [("10".to_owned(), 0, 0), ("10".to_owned(), 1, 0), ("8".to_owned(), 0, 1)]);
}

#[test]
fn a_grade_is_the_sum_of_its_steps() {
    let grade = Grade::of(vec![graded("+xx++", ""), graded("+x+++", "points.replay = 30")]);
    assert_eq!([grade.score, grade.max_score], [27.5, 40.0].map(Points::from));
    assert_eq!((grade.percent(), grade.findings().count()), (68.75, 3));
}

#[test]
fn what_was_not_graded_is_out_of_all_the_points_and_is_a_mark_only_if_the_student_is_the_cause() {
    let rubric = Rubric::read("through = 2\ntests.points = 5", None).unwrap();
    let table = [
        (Status::Graded, true),
        (Status::LoadFailed, true),
        (Status::BuildFailed, true),
        (Status::NoAnswer, true),
        (Status::Refused, false),
        (Status::Error, false),
    ];
    for (status, is_a_mark) in table {
        let grade = json!(Grade::ungraded(&rubric, status, "why".to_owned()));
        let told = ["status", "cause", "score", "max_score"].map(|name| &grade[name]);
        assert_eq!(json!(told), json!([status.name(), "why", 0, 25]));
        assert_eq!(status.is_a_mark(), is_a_mark);
    }
}

#[test]
fn a_fault_says_where_it_was_raised_and_has_a_test_in_the_student_s_language() {
    let [python, rust, other] = [Language::Python, Language::Rust, Language::Other]
        .map(|language| Fault::of(&finding(), "plain", true, language));
    assert_eq!(python.at.unwrap(), "lab.py:3");
    assert!(
        python.test.unwrap().contains("def test_plain") && rust.test.unwrap().contains("#[test]")
    );
    assert_eq!(other.test, None);
}
