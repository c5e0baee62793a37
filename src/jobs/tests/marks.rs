use serde_json::{Value, json};

use crate::course::rubric::Rubric;
use crate::engine::evidence::Evidence;
use crate::engine::failure::{Raised, RaisedKind};
use crate::engine::finding::Finding;
use crate::engine::grading::results::{Results, StepResult};
use crate::engine::grading::second_look::merged;
use crate::engine::hunt::breaks;
use crate::engine::law::Step;
use crate::engine::marks::{self, LawStatus, StepGrade};
use crate::engine::materials::Language;
use crate::engine::points::Points;
use crate::engine::runtimes::Runtimes;
use crate::engine::sandbox::Policy;
use crate::engine::submission::Submission;
use crate::jobs::grade::{Grade, Grader, Status};
use crate::jobs::grade_tests::SuiteGrader;
use crate::labs::common::calls::{Observation, Outcome};
use crate::labs::requests::case::{Case, Op};
use crate::labs::tests::support::{REQUESTS, Tampered, law_named};
use crate::value::data::Data;

fn evidence() -> Evidence {
    let raise = |_: &Op, seen: &mut Observation| {
        let (name, at) = ("KeyError".to_owned(), Some("./lab.py:3".to_owned()));
        seen.outcome =
            Outcome::Raised(Raised { kind: RaisedKind::Other, name, message: String::new(), at });
    };
    let case = Case::from([Op::ValidKey { value: Data::text("word") }]);
    let found =
        breaks(law_named("key-plain"), &case, &mut Tampered((REQUESTS.subject)(None), raise));
    Evidence::of(found.unwrap(), REQUESTS.write_test)
}

/// For each law: `+` held, `x` broken, a digit for the step that hid it, `t` out of time, `-` untried. Steps that are
/// not listed hold throughout.
fn results(listed: &[(u8, &str)]) -> Vec<StepResult> {
    let result = |step: &Step<Case>| {
        let mut result = StepResult::new(step, false);
        let signs = listed
            .iter()
            .find(|(number, _)| *number == result.number)
            .map_or("", |(_, signs)| signs);
        for (law, sign) in result.laws.iter_mut().zip(signs.chars().chain(std::iter::repeat('+'))) {
            law.is_checked = sign == '+';
            law.is_out_of_time = sign == 't';
            law.evidence = (sign == 'x').then(evidence);
            law.hidden_by = sign.to_digit(10).map(|step| step as u8);
        }
        result
    };
    REQUESTS.steps.iter().map(result).collect()
}

fn marked(listed: &[(u8, &str)], rubric: &str) -> Vec<StepGrade> {
    let rubric = Rubric::read(rubric, None).unwrap();
    rubric.scheme().mark(&results(listed), Language::Python)
}

/// Grades step 7.
fn graded(signs: &str, rubric: &str) -> StepGrade {
    marked(&[(7, signs)], rubric).swap_remove(6)
}

#[test]
fn a_blocked_step_names_the_step_to_mend() {
    let blockers = |listed| {
        marked(listed, "").iter().map(|step| step.blocked_by.unwrap_or(0)).collect::<Vec<_>>()
    };
    assert_eq!(blockers(&[(2, "x"), (3, "2"), (8, "3")]), [0, 0, 2, 0, 0, 0, 0, 2]);
    // The second law of step 8 is essential, and the third is not.
    assert_eq!(blockers(&[(5, "x"), (8, "+5")])[7], 5);
    assert_eq!(blockers(&[(5, "+x"), (8, "+5")])[7], 0);
    assert_eq!(blockers(&[(5, "x"), (8, "++5")])[7], 0);
}

#[test]
fn notes_come_from_the_worker_within_limits_and_from_missing_or_slow_steps() {
    let mut steps = results(&[]);
    (steps[0].is_missing, steps[1].was_too_slow) = (true, true);
    let notes = marks::notes(&Results { steps, notes: vec!["é".repeat(300); 11] });
    assert_eq!(notes[..10], vec!["é".repeat(200); 10]);
    let own = [
        "There is no function named valid_key.",
        "canonical is so slow that some of its cases were left out.",
    ];
    assert_eq!(notes[10..], own);
}

fn statuses(grade: &StepGrade) -> Value {
    json!([grade.score, grade.laws.iter().map(|law| law.status).collect::<Vec<_>>()])
}

#[test]
fn a_law_costs_nothing_unless_this_step_s_own_fault_broke_or_hid_it() {
    let (held, broken, excused, unreached) = ("held", "broken", "excused", "not-reached");
    let table = [
        ("++++++", json!([10, [held, held, held, held, held]])),
        ("+x++++", json!([5, [held, broken, held, held, held]])),
        ("+x76++", json!([4.25, [held, broken, unreached, excused, held]])),
        // With no law broken, what hid the third was no fault.
        ("+-7+++", json!([10, [held, excused, excused, held, held]])),
        ("x+++++", json!([0, [broken, unreached, unreached, unreached, unreached]])),
        ("6+++++", json!([0, [unreached, unreached, unreached, unreached, unreached]])),
    ];
    for (signs, expected) in table {
        assert_eq!(statuses(&graded(signs, "")), expected, "{signs}");
    }
    assert_eq!([graded("6++++", "").blocked_by, graded("x++++", "").blocked_by], [Some(6), None]);
    let names = graded("+x76+", "")
        .laws_that_are(LawStatus::Excused)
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
    assert_eq!(ruled, [("10".to_owned(), 0, 0), ("10".to_owned(), 1, 0), ("8.5".to_owned(), 0, 1)]);
}

#[test]
fn a_grade_is_the_sum_of_its_steps() {
    let grade = Grade::of(vec![graded("+xx++", ""), graded("+x+++", "points.replay = 30")]);
    assert_eq!([grade.score, grade.max_score], [19.25, 40.0].map(Points::from));
    assert_eq!((grade.percent(), grade.findings().count()), (48.125, 3));
}

#[test]
fn what_was_not_graded_is_out_of_all_the_points_and_is_a_mark_only_if_the_student_is_the_cause() {
    let rubric = Rubric::read("through = 2\ntests.points = 5", None).unwrap();
    let policy =
        Policy { is_enforced: false, readable: Vec::new(), memory_mib: 64, is_toolchain: false };
    let runtimes = Runtimes::new(&REQUESTS, policy, None, None);
    let (suites, _) =
        SuiteGrader::new(&runtimes, rubric.suite_settings(false), &Submission::default()).unwrap();
    let grader = Grader::new(runtimes, rubric.settings(false), rubric.scheme(), Some(suites));
    let table = [
        (Status::Graded, true),
        (Status::LoadFailed, true),
        (Status::BuildFailed, true),
        (Status::NoAnswer, true),
        (Status::Refused, false),
        (Status::Error, false),
    ];
    for (status, is_a_mark) in table {
        let grade = json!(grader.ungraded(status, "why".to_owned()));
        let told = ["status", "cause", "score", "max_score"].map(|name| &grade[name]);
        assert_eq!(json!(told), json!([status.name(), "why", 0, 25]));
        assert_eq!(status.is_a_mark(), is_a_mark);
    }
}

#[test]
fn a_fault_says_where_it_was_raised_and_has_a_test_in_the_student_s_language() {
    let [python, rust, other] = [Language::Python, Language::Rust, Language::Other]
        .map(|language| Finding::of(&evidence(), "plain", language));
    assert_eq!(python.at.unwrap(), "lab.py:3");
    assert!(
        python.test.unwrap().contains("def test_plain") && rust.test.unwrap().contains("#[test]")
    );
    assert_eq!(other.test, None);
}

/// Step 7's laws are its simplest, a core one, two details, a leniency and another core one.
#[test]
fn a_core_law_halves_what_is_left_and_a_detail_takes_15_percent() {
    let table = [
        ("++++++", "", json!([10, [0, 0, 0, 0, 0]])),
        ("++x+++", "", json!([8.5, [0, 0, 1.5, 0, 0]])),
        ("++xx++", "", json!([7.22, [0, 0, 1.5, 1.28, 0]])),
        ("+xx++x", "", json!([2.12, [0, 5, 0.38, 0, 2.5]])),
        ("x+++++", "", json!([0, [10, 0, 0, 0, 0]])),
        ("t+++++", "", json!([0, [10, 0, 0, 0, 0]])),
        // Hidden by the step's own fault, by an earlier one, and by the clock.
        ("+x+++7", "", json!([4.25, [0, 5, 0, 0, 0.75]])),
        ("+++++6", "", json!([10, [0, 0, 0, 0, 0]])),
        ("+++++t", "", json!([5, [0, 0, 0, 0, 5]])),
        ("+x++++", "laws.replay-copies.weight = 0", json!([10, [0, 0, 0, 0, 0]])),
        (
            "++x+++",
            "laws.replay-results-apart = { kind = 'core', weight = 3 }",
            json!([1.25, [0, 0, 8.75, 0, 0]]),
        ),
    ];
    for (signs, rubric, expected) in table {
        let grade = graded(signs, rubric);
        assert_eq!(
            json!([grade.score, Vec::from_iter(grade.laws.iter().map(|law| law.cost))]),
            expected,
            "{signs}"
        );
    }
}

#[test]
fn a_counterexample_that_breaks_two_laws_is_charged_once() {
    let mut steps = results(&[(7, "+x+x")]);
    steps[6].laws[3].also_breaks = vec!["replay-copies"];
    let grade = Rubric::default().scheme().mark(&steps, Language::Python).swap_remove(6);
    let findings = grade.findings.iter().map(|finding| json!([finding.cost, finding.charged_to]));
    assert_eq!(
        json!([grade.score, Vec::from_iter(findings)]),
        json!([5, [[5, null], [0, "replay-copies"]]])
    );
}

#[test]
fn a_fault_is_never_said_to_be_charged_to_a_law_that_cost_nothing() {
    let mut steps = results(&[(7, "+x+x+x")]);
    steps[6].laws[3].also_breaks = vec!["replay-copies"];
    steps[6].laws[5].also_breaks = vec![steps[6].laws[3].name];
    let rubric = format!("version = 2\nlaws.{}.weight = 0", steps[6].laws[5].name);
    let scheme = Rubric::read(&rubric, None).unwrap().scheme();
    let grade = scheme.mark(&steps, Language::Python).swap_remove(6);
    let findings = grade.findings.iter().map(|finding| json!([finding.cost, finding.charged_to]));
    assert_eq!(
        json!(Vec::from_iter(findings)),
        json!([[5, null], [0, "replay-copies"], [0, null]])
    );
}

#[test]
fn the_second_look_takes_away_only_what_the_first_could_not_see() {
    let table = [
        // The first look, the second, and the result.
        ("6-----", "++++++", "++++++"),
        ("6-----", "+x++++", "+x++++"),
        ("x-----", "+x++++", "+x++++"),
        ("+x++++", "++++++", "++++++"),
        ("++6+++", "+xx+++", "++x+++"),
        ("++6+++", "x-----", "++6+++"),
        ("+x6+++", "+77x++", "+x7+++"),
        ("++6+++", "++t+tt", "++t+++"),
    ];
    let step = |signs| results(&[(7, signs)]).swap_remove(6);
    let told = |step: StepResult| {
        Vec::from_iter(
            step.laws
                .iter()
                .map(|law| (law.is_broken(), law.is_checked, law.hidden_by, law.is_out_of_time)),
        )
    };
    for (first, second, expected) in table {
        assert_eq!(
            told(merged(&step(first), step(second))),
            told(step(expected)),
            "{first} {second}"
        );
    }
}
