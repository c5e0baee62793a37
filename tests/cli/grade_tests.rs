use serde_json::{Value, json};

use crate::support::{LAB, RUST_LAB, Workdir, by_id, edited, samekey, snapshot};

const LONG_KEY: &str = "def test_key_length_128():\n    try:\n        lab.valid_key('a' * 65)\n    except ValueError:\n        return\n    assert False\n";

fn graded(tests: &str, options: &str) -> Value {
    let dir = Workdir::new();
    dir.write("test_lab.py", format!("import lab\n{tests}"))
        .write("r.toml", "[limits]\nseconds = 0.4");
    dir.samekey(&format!("grade-tests test_lab.py --rubric r.toml --format json {options}"))
        .exits(1)
        .json()
}

fn killed(grade: &Value) -> Vec<&str> {
    let mutants = grade["mutants"].as_array().unwrap().iter();
    mutants
        .filter(|mutant| mutant["status"] == "killed")
        .map(|mutant| mutant["id"].as_str().unwrap())
        .collect()
}

fn hints(grade: &Value) -> impl Iterator<Item = &str> {
    grade["mutants"].as_array().unwrap().iter().filter_map(|mutant| mutant["hint"]["test"].as_str())
}

#[test]
fn pasting_the_hints_kills_every_survivor() {
    let dir = Workdir::new();
    dir.samekey("new . --lang python").exits(0);
    let grade = |status| {
        dir.samekey("grade-tests . --set worksheet --set field --format json").exits(status).json()
    };
    let before = grade(1);
    assert_eq!(
        before["predictions"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|prediction| prediction["held"] == false)
            .count(),
        8
    );
    dir.write("test_more.py", hints(&before).collect::<Vec<_>>().join("\n"));
    let after = grade(0);
    assert_eq!((&after["score"], &after["set_aside"]), (&json!(65), &json!([])));
    assert!(
        after["predictions"]
            .as_array()
            .unwrap()
            .iter()
            .any(|prediction| prediction["held"] == true)
    );
}

#[test]
fn the_rubric_chooses_how_much_is_told_of_a_survivor() {
    let dir = Workdir::new();
    dir.write("test_lab.py", format!("import lab\n{LONG_KEY}"));
    let told = |hint: &str| {
        let out = dir.samekey(&format!("grade-tests . --through 2 --hint {hint}")).exits(1).out;
        out.lines().filter(|line| !line.contains("guards")).collect::<Vec<_>>().join("\n")
    };
    snapshot!(
        "grade-tests",
        ["count", "step", "name", "fragment", "test"].map(told).join("\n\n----\n\n")
    );
}

#[test]
fn only_a_test_that_always_passes_on_the_reference_can_kill() {
    let tests = format!(
        "import inspect, os, random, sys\n{LONG_KEY}\
        def test_wrong():\n    assert lab.valid_key('a') == 'b'\n\
        def test_source():\n    assert '{{1,64}}' in inspect.getsource(lab) + open(lab.__file__).read()\n\
        def test_pipe():\n    assert sys.stdin.read() == ''\n\
        def test_chance():\n    assert random.random() < 0.5\n\
        def test_counter():\n    assert not os.path.exists('ran')\n    open('ran', 'w')\n"
    );
    let grade = graded(&tests, "");
    assert_eq!(killed(&grade), ["key-length-128"]);
    assert_eq!(
        grade["tests"],
        json!([
            "test_lab.py::test_key_length_128",
            "test_lab.py::test_pipe",
            "test_lab.py::test_counter"
        ])
    );
    assert_eq!(
        grade["set_aside"][2],
        json!({"test": "test_lab.py::test_wrong", "reason": "it fails on a correct answer: test_lab.py:10: AssertionError"})
    );
}

#[test]
fn a_hang_or_a_crash_is_no_kill_and_costs_the_other_tests_nothing() {
    let tests = format!(
        "import os\n\
        def test_hangs():\n    while len(lab.fingerprint({{}})) > 64:\n        pass\n\
        def test_crashes():\n    if lab.classify({{'fingerprint': 'a'}}, 'b') == 'replay':\n        os._exit(1)\n\
        def test_always_crashes():\n    os._exit(0)\n{LONG_KEY}"
    );
    let grade = graded(&tests, "");
    assert_eq!(killed(&grade), ["key-length-128"]);
    assert_eq!(
        [&grade["mutants"][2]["status"], &grade["mutants"][4]["status"]],
        ["hung", "crashed"]
    );
    assert!(grade["set_aside"][0]["reason"].as_str().unwrap().contains("crashes the runner"));
}

#[test]
fn a_suite_with_nothing_to_run_says_why() {
    assert_eq!(graded("", "")["cause"], "there are no tests");
    let broken = graded("def test_(:", "");
    assert_eq!((&broken["cause"], &broken["score"]), (&json!("the tests do not load"), &json!(0)));
    assert!(
        broken["set_aside"][0]["reason"].as_str().unwrap().contains("test_lab.py:2: SyntaxError")
    );
}

#[test]
fn a_test_that_rejects_a_right_answer_gets_a_note() {
    let grade =
        graded("def test_hex():\n    assert lab.fingerprint({}).startswith('44136fa3')", "");
    assert_eq!(killed(&grade), ["sha512-fingerprint"]);
    assert_eq!(grade["notes"].as_array().unwrap().len(), 1);
    assert!(grade["notes"][0]["reason"].as_str().unwrap().contains("upper case"));
}

#[test]
fn one_rubric_weighs_the_answer_and_its_tests_with_private_mutants() {
    let dir = Workdir::new();
    dir.write("r.toml", "through = 1\n[tests]\npoints = 6\nhint = 'test'");
    dir.write("private/ours.py", edited(LAB, &[("{1,64}", "{2,64}")]));
    dir.write("class/a/lab.py", LAB)
        .write("class/a/test_lab.py", format!("import lab\n{LONG_KEY}"))
        .write("class/b.py", LAB);
    let grades = by_id(
        &dir.samekey("grade-class class --rubric r.toml --mutants private --format json --out out")
            .exits(0),
    );
    assert_eq!(
        [&grades["a"]["score"], &grades["b"]["score"], &grades["a"]["max_score"]],
        [13, 10, 16]
    );
    assert!(dir.read("out/feedback/a.txt").contains("lab.valid_key(\"a\")"));
    assert!(dir.read("out/gradebook.csv").contains("graded,13,16,10,3,"));
    dir.write("private/torn.py", "def (")
        .samekey("grade-tests class/a --mutants private")
        .cannot_run("torn.py does not load");
}

#[test]
fn a_test_s_name_stays_text_in_every_format() {
    let dir = Workdir::new();
    dir.write(
        "test_lab.py",
        format!("import lab\n{LONG_KEY}globals()['test<b>|@x'] = test_key_length_128"),
    );
    dir.samekey("grade-tests . --through 1 --report html=a.html --report markdown=a.md").exits(0);
    assert!(
        dir.read("a.html").contains("test&lt;b&gt;|@x")
            && dir.read("a.md").contains(r"test\<b\>\|\@x")
    );
}

#[test]
fn the_hunt_writes_the_same_three_formats() {
    snapshot!(
        "hunt-markdown",
        samekey("hunt --set worksheet --cases 16 --format markdown").exits(0).out
    );
    let report = samekey("hunt --mutant unsorted-keys --cases 16 --format stryker").exits(0).json();
    let (file, page) = (
        &report["files"]["lab.py"],
        samekey("hunt --mutant unsorted-keys --cases 16 --format html").exits(0).out,
    );
    let line = file["mutants"][0]["location"]["start"]["line"].as_u64().unwrap() as usize;
    assert!(
        file["source"].as_str().unwrap().lines().nth(line - 1).unwrap().contains("sort_keys=True")
    );
    assert!(
        page.contains("sort_keys=False")
            && page.contains("fingerprint-exact")
            && !page.contains("src=")
    );
}

#[test]
#[ignore = "needs pytest, jsonschema, and the report schema named by SAMEKEY_STRYKER_SCHEMA"]
fn a_pytest_suite_runs_with_its_fixtures_and_its_report_fits_the_published_schema() {
    let dir = Workdir::new();
    dir.write(
        "tests/conftest.py",
        "import pytest\n@pytest.fixture\ndef long_key():\n    return 'a' * 65",
    );
    dir.write(
        "tests/test_lab.py",
        "import pytest\nfrom lab import *\ndef test_long(long_key):\n    with pytest.raises(ValueError):\n        valid_key(long_key)\n\
        @pytest.mark.parametrize('path', ['/a', '/A', 1])\ndef test_path(path):\n    assert path in scoped_key('a', 'GET', path, 'k')",
    );
    let grade = dir.samekey("grade-tests . --format json --report stryker=s.json").exits(1).json();
    assert_eq!(killed(&grade), ["key-length-128", "lowercased-path"]);
    assert_eq!(grade["mutants"][3]["killed_by"], json!(["tests/test_lab.py::test_path[1]"]));
    assert_eq!(grade["set_aside"][0]["test"], "tests/test_lab.py::test_path[2]");

    let python = |arguments: &[&str]| {
        crate::support::Ran::of(dir.command(crate::support::PYTHON).args(arguments), b"").exits(0)
    };
    python(&[
        "-m",
        "jsonschema",
        "--instance",
        "s.json",
        &std::env::var("SAMEKEY_STRYKER_SCHEMA").unwrap(),
    ]);
    python(&["-m", "venv", "--without-pip", ".bare"]);
    dir.samekey("grade-tests . --python .bare/bin/python").cannot_run("-m pip install pytest");
}

#[test]
#[ignore = "builds the Rust scaffold, from the package registry"]
fn a_rust_suite_is_graded_and_its_hints_kill_every_survivor() {
    let dir = Workdir::new();
    dir.samekey("new . --lang rust").exits(0);
    let unit = "#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test]\n    fn long() {\n        assert!(valid_key(&\"a\".repeat(65).into()).is_err());\n        assert_eq!(quote(\"\").len() + Sha256::digest(\"\").len(), 34);\n    }\n}";
    dir.write("src/lib.rs", format!("{RUST_LAB}{unit}"));
    dir.write(
        "tests/odd.rs",
        "#[test]\nfn aborts() { std::process::abort() }\n#[test]\nfn fails() { panic!(\"no\") }",
    );
    dir.write("tests/common/mod.rs", "pub fn replay(times: u8) -> u8 { times }");
    dir.write(
        "tests/helped.rs",
        "mod common;\n#[test]\nfn helped() { assert_eq!(common::replay(1), 1) }",
    );
    dir.write("tests/torn.rs", "#[test]\nfn torn() { nothing() }");
    let grade = |status| {
        dir.samekey("grade-tests . --set worksheet --set field --format json").exits(status).json()
    };
    let before = grade(1);
    assert_eq!(killed(&before)[0], "key-length-128");
    assert_eq!(before["set_aside"].as_array().unwrap().len(), 3, "{}", before["set_aside"]);
    let modules =
        hints(&before).enumerate().map(|(index, test)| format!("mod m{index} {{\n{test}}}\n"));
    dir.write("tests/more.rs", modules.collect::<String>());
    assert_eq!(grade(0)["score"], 63);
}

#[test]
fn a_suite_meets_the_mutants_however_it_imports_the_lab_and_whatever_crashes_first() {
    let dir = Workdir::new();
    let crashes: String =
        (0..6).map(|number| format!("def test_{number}():\n    os._exit(1)\n")).collect();
    dir.write("src/lab.py", LAB).write("tests/helpers.py", "");
    dir.write("tests/test_a.py", format!("import os, unittest\nfrom src import lab\nfrom . import helpers\n{crashes}{LONG_KEY}unittest.main()"));
    dir.samekey("grade-tests . --through 1").exits(0);
}

#[test]
fn a_private_mutant_is_not_killed_for_its_parameter_names() {
    let dir = Workdir::new();
    dir.write("private/ours.py", edited(LAB, &[("value", "text"), ("{1,64}", "{2,64}")]));
    dir.write("test_lab.py", "import lab\ndef test_it():\n    lab.valid_key(value='abc')");
    let grade = dir
        .samekey("grade-tests test_lab.py --through 1 --mutants private --format json")
        .exits(1)
        .json();
    assert_eq!(grade["score"], 0);
    assert!(grade["notes"][0]["reason"].as_str().unwrap().contains("parameters"));
}
