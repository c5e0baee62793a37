//! The loader as a course exercise.

use crate::support::{PYTHON, Ran, Workdir, edited, graded, losses, samekey};

const ANSWER: &str = include_str!("../../src/labs/loader/python/load_events.py");

#[test]
fn the_starter_scores_nothing_and_a_right_answer_counts_2976_both_times() {
    let dir = Workdir::new();
    dir.samekey("new . --lang python --lab loader").exits(0);
    let grade = dir.samekey("grade . --lab loader --format json").exits(1).json();
    assert_eq!([&grade["score"], &grade["max_score"]], [0, 20]);
    dir.write(
        "load_events.py",
        edited(
            &dir.read("load_events.py"),
            &[("if __name__", "from answer import *\nif __name__")],
        ),
    )
    .write("answer.py", ANSWER);
    let printed = Ran::of(dir.command(PYTHON).arg("load_events.py"), b"").exits(0).out;
    assert!(
        printed.contains("added 2976, and the table holds 2976")
            && printed.contains("added 0, and the table holds 2976")
    );
    dir.samekey("grade . --lab loader").exits(0);
}

#[test]
fn each_mutant_costs_its_own_step_and_its_pasted_test_and_witness_show_it() {
    let dir = Workdir::new();
    let hunt = dir.samekey("hunt --set loader --format json --save-witnesses w").exits(0).json();
    dir.samekey("replay w").exits(0);
    let mutants = hunt["mutants"]
        .as_array()
        .unwrap()
        .iter()
        .map(|mutant| (mutant["id"].as_str().unwrap(), mutant["step"].to_string()));
    let shown =
        |id: &str, what: &str| samekey(&format!("show {id} --only python-{what}")).exits(0).out;
    let unfinished = (
        "unfinished.py".to_owned(),
        format!("{ANSWER}def key(record):\n    raise NotImplementedError"),
    );
    let local = ("local.py".to_owned(), edited(ANSWER, &[(" if time.tzinfo else time", "")]));
    let grades = graded(
        mutants
            .clone()
            .map(|(id, _)| (format!("{id}.py"), shown(id, "lab")))
            .chain([unfinished, local]),
        "--lab loader",
    );
    assert!(!cfg!(unix) || losses(&grades["local"]).starts_with('1'));
    assert_eq!(losses(&grades["unfinished"]), "1");
    for (id, step) in mutants {
        assert_eq!(losses(&grades[id]), step, "{id}");
        dir.write("test_it.py", shown(id, "test"));
        for (answer, status) in [(shown(id, "lab"), 1), (ANSWER.to_owned(), 0)] {
            Ran::of(
                dir.write("load_events.py", answer).command(PYTHON).args(["-m", "unittest"]),
                b"",
            )
            .exits(status);
        }
        dir.samekey(&format!("replay w/{id}.json --mutant {id}")).exits(1);
    }
}

#[test]
fn load_may_take_only_the_rows_and_keep_what_it_has_seen_in_the_module() {
    let own = "seen = set()\ndef load(rows):\n    before = len(seen)\n    seen.update(map(key, rows))\n    return len(seen) - before\n";
    let forgetful = own.replace("    before", "    seen.clear()\n    before");
    let grades = graded(
        [
            ("right.py", format!("{ANSWER}{own}")),
            (
                "wrapped.py",
                format!("{ANSWER}load = (lambda own: lambda *given: own(*given))(load)"),
            ),
            ("forgets.py", format!("{ANSWER}{forgetful}")),
        ],
        "--lab loader --cases 16",
    );
    assert_eq!(["right", "wrapped", "forgets"].map(|id| losses(&grades[id])), ["", "", "2"]);
    assert_eq!(grades["right"]["steps"][1]["laws"][4]["status"], "excused");
    assert!(
        grades["forgets"]["steps"][1]["findings"][0]["snippet"]
            .as_str()
            .unwrap()
            .starts_with("load([{")
    );
}
