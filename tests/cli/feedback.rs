//! What a student is told.

use crate::support::{LAB, PYTHON, Ran, Workdir, edited};

#[test]
fn each_level_tells_more_and_a_hint_does_not_give_the_input() {
    let dir = Workdir::new();
    dir.write("lab.py", edited(LAB, &[("{1,64}", "{1,128}")]));
    let told = ["score", "law", "hint", "witness"].map(|show| {
        let out =
            dir.samekey(&format!("grade lab.py --through 1 --cases 1 --show {show}")).exits(1).out;
        let tests = dir
            .samekey(&format!("grade lab.py --through 1 --cases 1 --show {show} --format tests"))
            .out;
        [
            out.contains("fill your storage"),
            out.contains("upper limit"),
            out.contains("* 65"),
            tests.contains("* 65"),
        ]
        .map(u8::from)
    });
    assert_eq!(told, [[0, 0, 0, 0], [1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 1]]);
}

#[test]
fn an_example_runs_below_the_answer_and_the_report_has_none_of_our_jargon() {
    let source = edited(LAB, &[("copy.deepcopy(", "copy.copy("), ("action())", "action(body))")]);
    let dir = Workdir::new();
    let text = dir
        .write("lab.py", &source)
        .samekey("grade lab.py --cases 2 --report json=a.json")
        .exits(1)
        .out;
    let words: Vec<_> = text.split(|next: char| !next.is_alphanumeric()).collect();
    assert!(
        ["R", "edit", "law", "reference", "locals"].iter().all(|word| !words.contains(word)),
        "{text}"
    );

    let grade: serde_json::Value = serde_json::from_str(&dir.read("a.json")).unwrap();
    let finding = &grade["steps"][6]["findings"][0];
    dir.write("shown.py", source + finding["snippet"].as_str().unwrap());
    let printed = Ran::of(dir.command(PYTHON).arg("shown.py"), b"").exits(0).out;
    assert_eq!(printed.trim().replace('\'', "\""), finding["observed"].as_str().unwrap());
}

#[test]
fn gradescope_shows_nothing_outside_the_entries_that_are_hidden() {
    let dir = Workdir::new();
    dir.write("a/one.py", edited(LAB, &[("value", "one")]))
        .write("a/two.py", edited(LAB, &[("{1,64}", "{1,128}")]));
    let results = |visibility: &str| {
        dir.write(
            "r.toml",
            format!("through = 1\ncases = 1\nfeedback.visibility = '{visibility}'"),
        );
        dir.samekey("grade a --rubric r.toml --format gradescope").json()
    };
    assert!(results("visible")["output"].to_string().contains("one.py (10)"));
    let hidden = results("hidden");
    assert_eq!(
        (&hidden["output"], &hidden["tests"][1]["visibility"]),
        (&"".into(), &"hidden".into())
    );
    assert!(hidden["tests"][1]["output"].to_string().contains("one.py (10)"));
}

#[test]
fn grading_tests_names_the_survivors_and_does_not_solve_them_unasked() {
    let dir = Workdir::new();
    dir.samekey("new . --lang python").exits(0);
    let told = |options: &str| {
        let out = dir.samekey(&format!("grade-tests . --through 2 {options}")).exits(1).out;
        ["unsorted-keys", "sort_keys=True", "* 65"].map(|part| out.contains(part))
    };
    assert_eq!([told(""), told("--hint test")], [[true, false, false], [true; 3]]);
}

#[test]
fn a_slip_that_no_rule_is_about_gets_a_hint_of_its_own() {
    let dir = Workdir::new();
    for (body, hint) in [
        ("return value if value else ValueError()", "Write `raise`, and not `return`"),
        ("return valeu", "Python does not know that name"),
    ] {
        dir.write("lab.py", format!("def valid_key(value):\n    {body}\n"));
        let feedback = dir.samekey("grade lab.py --through 1").exits(1).out;
        assert!(feedback.contains(hint), "{feedback}");
    }
}
