use crate::support::{LAB, PYTHON, Ran, Workdir, edited, lab_and, losses, snapshot};

fn dir_with(source: &str) -> Workdir {
    let dir = Workdir::new();
    dir.write("lab.py", source);
    dir
}

fn unsorted() -> String {
    edited(LAB, &[("sort_keys=True", "sort_keys=False")])
}

#[test]
fn a_lost_mark_is_explained_in_every_format_and_its_test_fails_on_the_answer() {
    let dir = dir_with(&edited(&unsorted(), &[("not isinstance(value, str) or ", "")]));
    let reports = "--report json=a.json --report junit=a.xml --report gradescope=g.json";
    let ran = dir.samekey(&format!("grade lab.py --through 3 {reports}")).exits(1);
    // Python's own wording, and the guards that a system has, vary.
    let steady = |line: &&str| !line.contains("TypeError") && !line.contains("guards");
    snapshot!("grade", ran.out.lines().filter(steady).collect::<Vec<_>>().join("\n"));
    assert_eq!(dir.read("a.xml").matches("<failure").count(), 2);
    let [grade, results] = ["a.json", "g.json"]
        .map(|file| serde_json::from_str::<serde_json::Value>(&dir.read(file)).unwrap());
    assert_eq!((&grade["score"], &grade["schema"]), (&results["score"], &1.into()));
    assert_eq!(results["tests"][2]["status"], "passed");

    dir.write("test_it.py", grade["steps"][1]["findings"][0]["test"].as_str().unwrap());
    let unittest = || Ran::of(dir.command(PYTHON).args(["-m", "unittest"]), b"");
    unittest().exits(1);
    dir.write("lab.py", LAB);
    unittest().exits(0);
}

#[test]
fn the_starter_scores_nothing_and_overwrites_nothing() {
    let dir = Workdir::new();
    dir.samekey("new lab --lang python").exits(0);
    let grade = dir.samekey("grade lab --format json").exits(1).json();
    assert_eq!(
        (&grade["status"], &grade["score"], &grade["max_score"]),
        (&"graded".into(), &0.into(), &80.into())
    );
    dir.write("other/ANSWERS.md", "mine")
        .samekey("new other --lang python")
        .cannot_run("exists already");
    assert_eq!(dir.read("other/ANSWERS.md"), "mine");
    assert!(!dir.path("other/lab.py").exists());
}

#[test]
fn a_leniency_is_a_note_unless_it_is_counted_and_then_costs_one_step() {
    let dir = dir_with(&edited(
        LAB,
        &[
            ("hexdigest()", "hexdigest().upper()"),
            ("raise ValueError(\"bad path\")", "raise TypeError"),
        ],
    ));
    let grade = |options: &str| {
        dir.samekey(&format!("grade lab.py --cases 16 --format json {options}")).json()
    };
    let lenient = grade("");
    assert_eq!(
        (losses(&lenient).as_str(), &lenient["steps"][2]["notes"][0]["law"]),
        ("", &"fingerprint-lower-case".into())
    );
    assert_eq!(losses(&grade("--strict")), "3 4");
    dir.write("r.toml", "[leniencies]\nupper-case-hex = 'count'\nany-exception = 'ignore'");
    let ruled = grade("--rubric r.toml");
    assert_eq!(
        (losses(&ruled).as_str(), &ruled["steps"][3]["notes"]),
        ("3", &serde_json::json!([]))
    );
}

#[test]
fn a_rubric_sets_the_weights_and_what_students_see() {
    let dir = dir_with(&unsorted());
    let rubric = |show| {
        format!(
            "\u{feff}seed = 987654\r\nthrough = 2\r\n[points]\r\nvalid_key = 2.5\r\n[feedback]\r\nshow = '{show}'"
        )
    };
    let text = |show| {
        dir.write("r.toml", rubric(show)).samekey("grade lab.py --rubric r.toml").exits(1).out
    };
    let (score, law) = (text("score"), text("law"));
    assert!(
        score.contains("/ 12.5")
            && !score.contains("canonical-sorted")
            && !score.contains("987654")
    );
    assert!(law.contains("canonical-sorted") && !law.contains("expected"));
    dir.samekey("grade lab.py --rubric r.toml --fail-under 60").exits(0);
}

#[test]
fn a_mistaken_rubric_or_path_is_refused() {
    let dir = dir_with(LAB);
    for (rubric, cause) in [
        ("sed = 1", "unknown field `sed`"),
        ("[points]\ncanonicl = 1", "unknown key `canonicl`"),
        ("[points]\ncanonical = nan", "from 0 to"),
        ("[leniencies]\nhex = 'note'", "upper-case-hex"),
        ("version = 3\nnew = 1", "version 3"),
        ("version = 2\nlaws.key-to-long.weight = 2", "the nearest is `key-too-long`"),
        ("version = 2\nlaws.key-plain.weight = 2", "simplest law"),
        ("version = 2\nlaws.key-ascii.kind = 'core'", "non-ascii-keys = \"count\""),
        ("version = 2\nmust_pass = { laws = [], cap_percent = 101 }", "from 0 to 100"),
        ("cases = 0", "cases must be"),
        ("through = 1\n[points]\nvalid_key = 0", "no points"),
    ] {
        dir.write("r.toml", rubric).samekey("grade lab.py --rubric r.toml").cannot_run(cause);
    }
    dir.samekey("grade nothing.py").cannot_run("cannot read nothing.py");
    dir.samekey("grade lab.py --python no-such-python").cannot_run("--python");
    dir.samekey("grade lab.py --report json=./lab.py").cannot_run("would overwrite");
    assert_eq!(dir.read("lab.py"), LAB);
}

#[test]
fn a_witness_of_a_cache_replays_in_a_new_process() {
    let cached = "_cache = {}\n_digest = fingerprint\ndef fingerprint(body):\n    return _cache.setdefault(len(canonical(body)), _digest(body))";
    let dir = dir_with(&lab_and(cached));
    dir.samekey("grade lab.py --through 3 --save-witnesses w").exits(1);
    assert!(dir.samekey("replay w --submission lab.py").exits(1).out.contains("\n0 of "));
    dir.write("lab.py", LAB).samekey("replay w --submission lab.py").exits(0);
}

#[test]
fn a_file_is_graded_with_the_modules_that_it_imports_however_it_was_saved() {
    let dir = dir_with("from steps import *\n");
    let utf16: Vec<u8> = format!("\u{feff}{}", LAB.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    dir.write("steps.py", utf16).samekey("grade lab.py --through 1").exits(0);
}
