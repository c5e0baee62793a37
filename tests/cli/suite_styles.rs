//! Suites as students really write them, and failures that are not kills.

use serde_json::{Value, json};

use crate::support::{LAB, PYTHON, Ran, Workdir, edited};

/// Fails on the mutant of step 2.
const CHECK: &str = "assert lab.canonical({'b': 0, 'a': 0})[2] == 'a'";

fn graded(files: &[(&str, &str)]) -> Value {
    let dir = Workdir::new();
    for (name, text) in files {
        dir.write(name, format!("import lab, os, unittest\n{}\n", text.replace("CHECK", CHECK)));
    }
    dir.samekey("grade-tests . --through 2 --format json").exits(1).json()
}

#[track_caller]
fn assert_kills(files: &[(&str, &str)]) {
    let grade = graded(files);
    assert_eq!(grade["mutants"][1]["status"], "killed", "{files:?}: {grade}");
}

#[test]
fn the_standard_library_runs_these() {
    assert_kills(&[(
        "test_a.py",
        "class TestMixin:\n  def test_it(self): CHECK\nclass T(TestMixin, unittest.TestCase): pass",
    )]);
    assert_kills(&[(
        "test_a.py",
        "class T(unittest.TestCase):\n  def test_it(self): pass\n  @classmethod\n  def tearDownClass(cls): CHECK",
    )]);
    assert_kills(&[
        ("test/__init__.py", ""),
        ("test/util.py", ""),
        ("test/test_a.py", "import test.util\ndef test_it(): CHECK"),
    ]);
    assert_kills(&[
        ("tests/data", ""),
        ("tests/test_a.py", "def test_it():\n  open('data'), open('tests/data')\n  CHECK"),
    ]);
}

#[test]
#[ignore = "needs pytest"]
fn pytest_runs_these_though_they_never_name_it() {
    assert_kills(&[("test_a.py", "def testIt(tmp_path: object): CHECK")]);
    assert_kills(&[(
        "test_a.py",
        "class Base: pass\nclass TestIt(Base):\n  def test_it(self): CHECK",
    )]);
    assert_kills(&[(
        "test_a.py",
        "def setUpModule():\n  global ready\n  ready = 1\ndef test_it():\n  assert ready\n  CHECK",
    )]);
    assert_kills(&[("conftest.py", ""), ("test_a[1].py", "def test_it(): CHECK")]);
    assert_kills(&[
        ("a/conftest.py", "import nothing"),
        ("a/test_b.py", ""),
        ("test_a.py", "def test_it(): CHECK"),
    ]);
}

#[test]
fn a_test_that_was_expected_to_fail_and_passes_is_set_aside() {
    let suite =
        "class T(unittest.TestCase):\n  @unittest.expectedFailure\n  def test_it(self): CHECK";
    assert_eq!(graded(&[("test_a.py", suite)])["tests"], json!([]));
}

#[test]
fn a_test_that_fails_for_want_of_one_that_crashed_kills_nothing() {
    let suite = "done = []\n\
        def test_first(): done.append(1)\n\
        def test_crashes():\n  try: CHECK\n  except AssertionError: os._exit(1)\n  done.append(2)\n\
        def test_needs_first(): assert 1 in done\n\
        def test_needs_crasher(): assert 2 in done\n";
    assert_eq!(graded(&[("test_a.py", suite)])["mutants"][1]["status"], "crashed");
    let honest = format!("{suite}def test_honest():\n  assert 1 in done\n  CHECK");
    let grade = graded(&[("test_a.py", &honest)]);
    assert_eq!(grade["mutants"][1]["killed_by"], json!(["test_a.py::test_honest"]));
}

#[test]
fn a_crash_is_reported_even_where_the_mutants_are_not_named() {
    let dir = Workdir::new();
    dir.write("test_a.py", format!("import lab\ndef test_it(): {CHECK}\ntest_it()"));
    let told = dir.samekey("grade-tests . --through 2 --hint count").exits(1).out;
    assert!(told.contains("or did not load, on 1 mutant") && !told.contains("unsorted"), "{told}");
}

#[test]
fn a_private_mutant_is_not_killed_for_what_it_merely_lacks() {
    let dir = Workdir::new();
    let edits = [
        ("import re\n", "from re import fullmatch\n"),
        ("re.fullmatch", "fullmatch"),
        ("{1,64}", "{2,64}"),
    ];
    dir.write("private/ours.py", edited(LAB, &edits).replacen("\"\"\"", "#", 1));
    dir.write("a/test_a.py", "import lab\nfrom lab import *\ndef test_re(): assert re\ndef test_doc(): assert lab.__doc__");
    let command = "grade-tests a --through 1 --mutants private --format json";
    let grade = dir.samekey(command).exits(1).json();
    assert_eq!((&grade["score"], grade["tests"].as_array().unwrap().len()), (&json!(0), 2));
    dir.write("private/part.py", "def valid_key(value): return value");
    dir.samekey(command).cannot_run("part.py: it has no `canonical`");
}

#[test]
#[ignore = "needs pytest, and a Python with pytest 6.2.5 named by SAMEKEY_OLD_PYTEST"]
fn pytest_s_own_fixtures_work_in_the_sandbox_on_its_oldest_version_and_its_newest() {
    let dir = Workdir::new();
    dir.write(
        "conftest.py",
        "def pytest_addoption(parser):\n  parser.addoption('--size', default=3)",
    );
    let tests = "import lab, shutil\n\
        def test_copy(tmp_path):\n  shutil.copy(__file__, tmp_path), shutil.copy2(__file__, tmp_path / 'b')\n  CHECK\n\
        def test_cache(cache):\n  assert cache.get('a/b', 0) == 0\n  cache.set('a/b', 1)\n  CHECK\n\
        def test_property(record_property):\n  record_property('a', 1)\n  CHECK\n\
        def test_option(request):\n  assert request.config.getoption('--size') == 3\n  CHECK";
    dir.write("test_a.py", tests.replace("CHECK", CHECK));
    for python in [PYTHON.to_owned(), std::env::var("SAMEKEY_OLD_PYTEST").unwrap()] {
        let grade = dir
            .samekey(&format!("grade-tests . --through 2 --format json --python {python}"))
            .exits(1)
            .json();
        assert_eq!(
            grade["mutants"][1]["killed_by"].as_array().unwrap().len(),
            4,
            "{python}: {grade}"
        );
    }
}

#[test]
fn without_pytest_the_answer_is_marked_and_the_mark_is_held() {
    let dir = Workdir::new();
    Ran::of(dir.command(PYTHON).args(["-m", "venv", "--without-pip", "bare"]), b"").exits(0);
    dir.write("a/lab.py", LAB).write("a/test_a.py", "import lab, pytest\ndef test_it(): pass");
    dir.write("r.toml", "through = 1\ncases = 1\ntests.points = 5");
    let python = if cfg!(windows) { "bare/Scripts/python.exe" } else { "bare/bin/python" };
    let grade = dir
        .samekey(&format!("grade a --rubric r.toml --python {python} --format json"))
        .exits(2)
        .json();
    assert_eq!([&grade["score"], &grade["max_score"]], [10, 15]);
    assert!(grade["held"].as_str().unwrap().contains("pip install pytest"));
}

#[test]
fn tests_may_use_the_answer_s_own_file_name_constants_and_helpers() {
    let own = "\nLONGEST = 64\ndef refuses(key):\n    try:\n        valid_key(key)\n    except ValueError:\n        return True\nwhile True: pass";
    for (answer, import) in
        [("lab.py", "lab"), ("lab3_kim.py", "lab3_kim"), ("src/mine.py", "src.mine")]
    {
        let dir = Workdir::new();
        let test = format!(
            "from {import} import LONGEST, refuses\ndef test_long():\n    assert refuses('a' * (LONGEST + 1))"
        );
        dir.write(answer, format!("{LAB}{own}")).write("test_mine.py", test);
        dir.samekey("grade-tests . --through 1").exits(0);
    }
}

fn assert_tests_count_in_a_notebook_or_an_answer(more: &str, options: &str) {
    let test = format!(
        "{more}\ndef test_long():\n    try:\n        valid_key('a' * 65)\n    except ValueError:\n        return\n    assert False, 'taken'\n"
    );
    let wrong = edited(LAB, &[("{1,64}", "{1,99}")]);
    let cell = |source: &str| json!({"cell_type": "code", "source": source});
    let notebook =
        json!({"cells": [cell("!pip list"), cell(&wrong), cell(&test), cell("test_long()")]});
    for (file, text) in [("hw.ipynb", notebook.to_string()), ("lab.py", format!("{wrong}\n{test}"))]
    {
        let dir = Workdir::new();
        let command = format!("grade-tests . --through 1 --format json {options}");
        let grade = dir.write(file, text).samekey(&command).exits(0).json();
        let name = format!("{file}::test_long");
        assert_eq!(grade["mutants"][0]["killed_by"], json!([name]));
        assert_eq!(grade["fail_on_own_answer"][0]["test"], name, "{grade}");
    }
}

#[test]
fn tests_count_in_a_notebook_or_an_answer() {
    assert_tests_count_in_a_notebook_or_an_answer("", "");
}

#[test]
#[ignore = "needs pytest, and a Python with pytest 6.2.5 named by SAMEKEY_OLD_PYTEST"]
fn pytest_s_tests_count_in_a_notebook_or_an_answer() {
    for python in [PYTHON.to_owned(), std::env::var("SAMEKEY_OLD_PYTEST").unwrap()] {
        assert_tests_count_in_a_notebook_or_an_answer(
            "import pytest",
            &format!("--python {python}"),
        );
    }
}

#[test]
fn the_feedback_says_which_tests_fail_on_the_student_s_own_answer() {
    let dir = Workdir::new();
    dir.write("r.toml", "through = 2\ncases = 1\ntests.points = 4");
    dir.write(
        "a/test_a.py",
        format!("import lab\ndef test_sorted(): {CHECK}\ndef test_key(): lab.valid_key('a')"),
    );
    let told = |answer: String| {
        let told = dir.write("a/lab.py", answer).samekey("grade a --rubric r.toml").exits(1).out;
        ["test_sorted fails on your own answer", "test_key fails", "2 / 4"]
            .map(|it| told.contains(it))
    };
    assert_eq!(told(edited(LAB, &[("sort_keys=True", "sort_keys=False")])), [true, false, true]);
    assert_eq!(told(LAB.to_owned()), [false, false, true]);
}

#[test]
#[ignore = "builds Rust tests"]
fn so_it_does_in_rust() {
    let dir = Workdir::new();
    dir.samekey("new lab --lang rust").exits(0);
    let test =
        "#[test]\nfn plain() { assert!(lab::valid_key(&labkit::Value::from(\"a\")).is_ok()); }";
    dir.write("lab/tests/own.rs", test);
    let failing = || {
        let grade = dir.samekey("grade-tests lab --through 1 --format json").json();
        grade["fail_on_own_answer"].to_string().contains("plain")
    };
    assert!(failing());
    dir.write("lab/src/lib.rs", crate::support::RUST_LAB);
    assert!(!failing());
}

#[test]
fn tests_import_and_open_files_from_the_top_of_a_project_however_it_is_wrapped() {
    for import in ["src.own.core", "own.core"] {
        let test = format!("import {import} as lab\ndef test_it():\n  open('data/a')\n  {CHECK}");
        let dir = Workdir::new();
        dir.write("a/main/src/own/core.py", LAB)
            .write("a/main/data/a", "")
            .write("a/main/tests/test_a.py", test);
        let grade = dir.samekey("grade-tests . --through 2 --format json").exits(1).json();
        assert_eq!(json!([grade["score"], grade["fail_on_own_answer"]]), json!([1, []]), "{grade}");
    }
}

#[test]
fn tests_get_whatever_the_answer_s_file_prepares_for_them() {
    let test = |first: &str, key: &str, error: &str| {
        format!(
            "{first}\ndef test_long():\n  for key in {key}:\n    __import__('unittest').TestCase().assertRaises({error}, valid_key, key)\n"
        )
    };
    let filled = "BAD = []\nfor size in [65]:\n  BAD.append('a' * size)\nwhile True: pass";
    let own_error = "class BadKey(ValueError): pass\nBAD = set()\nBAD.add('a' * 65)\ndef test_equal(a, b): pass";
    let notebook = |cells: &[&str]| {
        let cell = |source| json!({"cell_type": "code", "source": source});
        json!({"cells": Vec::from_iter(cells.iter().map(cell))}).to_string()
    };
    let plain = |first| test(first, "['a' * 65]", "ValueError");
    let demos = "for BAD in ['a']: seen = BAD\nfor n in range(10**6): seen = canonical({})\nfor test in [test_long]: BAD += [test()]";
    let table = [
        vec![(
            "a.ipynb",
            notebook(&[
                "pip install lab",
                &test("from lab import *\nBAD = ['a' * 65]", "BAD", "ValueError"),
                demos,
            ]),
        )],
        vec![("lab.py", format!("{LAB}{}", test(filled, "BAD", "ValueError")))],
        vec![
            ("lab.py", LAB.replace("raise ValueError", "raise BadKey") + own_error),
            ("test_a.py", test("from lab import *", "BAD", "BadKey")),
        ],
        vec![(
            "lab.py",
            format!("{LAB}{}", plain("if __name__ != 'submission':\n  from lab import valid_key")),
        )],
        vec![(
            "a.ipynb",
            notebook(&[
                &format!("%%writefile mine.py\n{LAB}"),
                &plain("import mine\nvalid = mine.valid_key").replace("valid_key, ", "valid, "),
            ]),
        )],
        vec![
            ("lab.py", LAB.to_owned()),
            (
                "tests.ipynb",
                notebook(&[&test(
                    "import lab\ndef valid_key(size): lab.valid_key('a' * size)",
                    "[65]",
                    "ValueError",
                )]),
            ),
        ],
    ];
    for files in table {
        let dir = Workdir::new();
        files.iter().for_each(|(name, text)| _ = dir.write(name, text));
        let grade = dir.samekey("grade-tests . --through 1 --format json").exits(0).json();
        assert_eq!(
            json!([grade["set_aside"], grade["fail_on_own_answer"]]),
            json!([[], []]),
            "{files:?}"
        );
    }
    let dir = Workdir::new();
    dir.write("lab.py", format!("{LAB}def test_a(): pass\ndef test_b(): = 1"));
    let grade = dir.samekey("grade-tests . --through 1 --format json").exits(1).json();
    assert!(grade["load_error"].as_str().unwrap().contains("SyntaxError"), "{grade}");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_beside_an_answer_may_take_a_fixture_a_mock_or_parameters() {
    for (first, parameter) in [
        ("", "capsys"),
        ("from unittest import mock\n@mock.patch('builtins.print')", "printed"),
        ("import pytest, nowhere\n@pytest.mark.parametrize('n', [1])", "n"),
    ] {
        assert_kills(&[(
            "lab.py",
            &format!(
                "{}{first}\ndef test_it({parameter}): CHECK",
                LAB.replace("from __future__", "#")
            ),
        )]);
    }
}
