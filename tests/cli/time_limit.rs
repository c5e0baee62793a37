//! Answers and tests that hang.

use crate::support::{LAB, Workdir, edited, graded_under, lab_and, losses, step_scores};

#[test]
fn a_hang_breaks_the_laws_of_its_input_and_costs_only_its_own_step() {
    let hangs = edited(
        LAB,
        &[(
            "def valid_key(value: Any) -> str:\n",
            "def valid_key(value):\n    while isinstance(value, str) and '-' in value:\n        pass\n",
        )],
    );
    let rubric =
        "version = 2\nthrough = 4\ncases = 2\nlimits = { seconds = 0.5, total_seconds = 200 }";
    let grade = &graded_under(rubric, [("a.py", hangs)], "")["a"];
    assert_eq!(losses(grade), "1");
    assert!(step_scores(grade)[0] <= 2.5);
}

#[test]
fn an_answer_that_runs_out_of_time_keeps_what_was_seen_to_hold() {
    let rubric =
        "version = 2\nthrough = 3\ncases = 1\nlimits = { seconds = 600, total_seconds = 8 }";
    let hangs = lab_and("def canonical(body):\n    while True:\n        pass");
    let grade = &graded_under(rubric, [("a.py", hangs)], "")["a"];
    assert_eq!(step_scores(grade), [10.0, 0.0, 0.0]);
    assert!(grade["held"] == "the time for grading ran out");
    assert_eq!(
        (&grade["steps"][1]["findings"], &grade["steps"][1]["laws"][0]["out_of_time"]),
        (&serde_json::json!([]), &true.into())
    );
}

#[test]
fn tests_that_run_out_of_time_leave_the_answer_s_marks() {
    let dir = Workdir::new();
    dir.write("r.toml", "version = 2\nthrough = 1\ncases = 1\nlimits = { seconds = 600, total_seconds = 8 }\ntests.points = 5");
    dir.write("a/lab.py", LAB)
        .write("a/test_lab.py", "import lab\ndef test_it():\n    while True:\n        pass");
    let grade =
        dir.samekey("grade a --rubric r.toml --format json --interim so-far.json").exits(2).json();
    assert_eq!(
        (&grade["score"], &grade["max_score"], &grade["tests"]["out_of_time"]),
        (&10.into(), &15.into(), &true.into())
    );
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&dir.read("so-far.json")).unwrap()["score"],
        10
    );
}

#[test]
fn a_step_behind_a_fault_gets_its_second_look_before_a_later_step_uses_up_the_time() {
    let rubric =
        "version = 2\nthrough = 4\ncases = 1\nlimits = { seconds = 600, total_seconds = 15 }";
    let source = edited(LAB, &[("ensure_ascii=False", "ensure_ascii=True")])
        + "def scoped_key(*parts):\n    while True:\n        pass";
    assert_eq!(losses(&graded_under(rubric, [("a.py", source)], "")["a"]), "2 4");
}

#[test]
fn a_crash_that_needs_earlier_calls_is_a_fault() {
    let tires = "calls, check = [], valid_key\ndef valid_key(value):\n    calls.append(0)\n    len(calls) < 600 or __import__('os')._exit(1)\n    return check(value)";
    let grades =
        graded_under("version = 2\nthrough = 1\ncases = 8", [("a.py", lab_and(tires))], "");
    assert_eq!(losses(&grades["a"]), "1");
}
