//! The audit of Python code, and the points for a student's tests of their own.

use serde_json::Value;

use crate::audit::with_status;
use crate::support::{LAB, PYTHON, Ran, Workdir};

fn unittest_file(imports: &str, checks: &str) -> String {
    format!(
        "import unittest\n{imports}\nclass Test(unittest.TestCase):\n    def test_it(self):\n        {checks}\n"
    )
}

fn rows_in<'a>(audit: &'a Value, function: &str) -> Vec<&'a Value> {
    let rows = audit["mutants"].as_array().unwrap().iter();
    rows.filter(|row| row["name"].as_str().unwrap().ends_with(&format!(" in {function}"))).collect()
}

#[test]
fn the_written_tests_pass_and_close_every_gap_in_a_package() {
    let dir = Workdir::new();
    let queue = r#"
import copy
LIMIT = 2

class Full(Exception):
    pass

class Queue:
    def __init__(self):
        self._items = []
    def put(self, item):
        if len(self._items) >= LIMIT:
            raise Full("no room")
        self._items.append(item)
    def drain(self):
        while self._items:
            yield self._items.pop(0)

def store(table, key, value, notify):
    table[key] = copy.deepcopy(value)
    notify()
"#;
    dir.write("src/shop/__init__.py", "from ._queue import Full, Queue, store")
        .write("pyproject.toml", "");
    dir.write("src/shop/_queue.py", format!("\u{feff}{}", queue.replace('\n', "\r\n")));
    let own =
        unittest_file("import shop", "shop.Queue().put(1); shop.store({}, 'k', [1], lambda: None)");
    dir.write("tests/test_gaps.py", &own);
    let before =
        dir.samekey("audit src/shop --write --format json --report markdown=r.md").exits(1).json();
    assert_eq!(
        before["mutants"].as_array().unwrap().len(),
        with_status(&before, "gap").len() + with_status(&before, "caught").len(),
        "{before:#}"
    );
    assert!(
        dir.read("r.md").lines().find(|line| line.starts_with("###")).unwrap().ends_with(": gap")
    );
    let written = dir.read("tests/test_gaps_2.py");
    assert!(
        written.contains("from shop import Full, Queue, store\n")
            && written.contains("assertIsNot("),
        "{written}"
    );
    assert_eq!(dir.read("tests/test_gaps.py"), own);
    Ran::of(
        dir.command(PYTHON).args(["-m", "unittest", "discover", "tests"]).env("PYTHONPATH", "src"),
        b"",
    )
    .exits(0);
    dir.samekey("audit").exits(0);
}

#[test]
fn what_varies_or_has_effects_gets_no_test_that_pins_it() {
    let dir = Workdir::new();
    let code = r#"
import datetime, os, socket, time

def wipe(path: str) -> int:
    if os.path.exists(path):
        os.remove(path)
    return 7

def day() -> int:
    return int(time.time()) // 86400

def year() -> int:
    return datetime.date.today().year + 1

def names(words: set[str]) -> list[str]:
    return list(words)[:5]

def port(own: socket.socket) -> int:
    return own.getsockname()[1]
"#;
    dir.write("odd.py", code)
        .write("test_odd.py", unittest_file("import odd", "self.assertTrue(odd)"));
    let audit = dir.samekey("audit odd.py --write --format json").exits(1).json();
    for (function, words) in [("wipe", "touches files"), ("port", "the parameter `own` of port")] {
        let rows = rows_in(&audit, function);
        assert!(
            !rows.is_empty()
                && rows.iter().all(|row| row["reason"].as_str().unwrap().contains(words)),
            "{rows:#?}"
        );
    }
    let tests = dir.read("test_gaps.py");
    assert!(
        !tests.contains("assertEqual(day()")
            && !tests.contains("assertEqual(year()")
            && !tests.contains("wipe"),
        "{tests}"
    );
    for seed in ["2", "3", "4"] {
        Ran::of(dir.command(PYTHON).args(["-m", "unittest"]).env("PYTHONHASHSEED", seed), b"")
            .exits(0);
    }
}

#[test]
fn a_test_that_needs_an_earlier_one_catches_no_mutant_by_failing_alone() {
    let dir = Workdir::new();
    let second = "SEEN.append(1)\n    def test_then(self):\n        a.f(SEEN[0])";
    dir.write("a.py", "def f(n):\n    return n + 1")
        .write("test_a.py", unittest_file("import a\nSEEN = []", second));
    let audit = dir.samekey("audit --format json").exits(1).json();
    assert_eq!(with_status(&audit, "caught"), [""; 0]);
}

#[test]
fn new_tests_import_as_the_old_ones_do_and_get_along_with_them() {
    let dir = Workdir::new();
    let code = "import functools, os, sqlite3\nSEEN = []\nDB = sqlite3.connect('own.db')\n\ndef add(n: int) -> int:\n    SEEN.append(n)\n    return len(SEEN) * 2\n\n\
        @functools.lru_cache\ndef test_fee(n: int) -> int:\n    return 7 if n == 0 else n\n\ndef wipe() -> int:\n    DB.execute('drop table if exists t')\n    return 1\n\n\
        def user() -> str:\n    return os.environ.get('USER', 'nobody')\n";
    let imports = "import os, sys\nsys.path.insert(0, os.path.join(os.path.dirname(__file__), '..'))\nfrom app import calc";
    let checks = "calc.test_fee(3); self.assertLess(calc.add(1), 4)\n    def test_warm(self):\n        self.assertEqual(calc.test_fee(3), 3)";
    dir.write("app/calc.py", code).write("tests/test_own.py", unittest_file(imports, checks));
    let audit = dir.samekey("audit --write --format json").exits(1).json();
    assert!(
        with_status(&audit, "caught").iter().any(|name| name.ends_with("with `7` in test_fee")),
        "{audit:#}"
    );
    let tests = dir.read("tests/test_gaps.py");
    assert!(
        tests.contains("from app.calc import test_fee as ")
            && ["add(", "wipe(", "user("].iter().all(|call| !tests.contains(call)),
        "{tests}"
    );
    Ran::of(
        dir.command(PYTHON).args(["-m", "unittest", "discover"]).current_dir(dir.path("tests")),
        b"",
    )
    .exits(0);
}

#[test]
fn a_project_that_cannot_be_audited_is_refused_with_the_cause() {
    let dir = Workdir::new();
    dir.write("p/.git", "").write("p/a.py", "def f(n):\n    return n + 1");
    dir.samekey("audit p").cannot_run("has no tests to audit");
    dir.samekey("audit nowhere").cannot_run("cannot find nowhere");
    let refused = |imports, checks, cause| {
        dir.write("p/test_a.py", unittest_file(imports, checks))
            .samekey("audit p")
            .cannot_run(cause)
    };
    refused(
        "import a",
        "self.assertEqual(a.f(1), 3)",
        "test_a.py::Test::test_it: AssertionError: 2 != 3",
    );
    refused("import b", "pass", "test_a.py: ModuleNotFoundError");
    refused("import os", "os._exit(0)", "the tests end their process");
    dir.samekey("audit p -- --re f").cannot_run("only for a Rust crate");
    dir.write("p/b.py", "def (");
    refused("import a", "pass", "b.py:1 is not valid Python");
    dir.write("p/b.py", "x = 1\0");
    refused("import a", "pass", "null bytes");
}

#[test]
fn a_student_earns_the_share_of_their_own_mutants_that_their_tests_catch() {
    let dir = Workdir::new();
    dir.write("r.toml", "through = 1\n[tests]\nown_points = 10");
    dir.write("s/lab.py", &LAB[..LAB.find("def canonical").unwrap()]);
    let part = || dir.samekey("grade s --rubric r.toml --format json").json()["checks"][0].clone();
    assert_eq!(part()["score"], 0.0);
    dir.write(
        "s/test_lab.py",
        unittest_file("import lab", "self.assertEqual(lab.valid_key('a'), 'a')"),
    );
    let some = part();
    assert!((1.0..9.0).contains(&some["score"].as_f64().unwrap()), "{some:#}");
    assert!(dir.samekey("grade s --rubric r.toml").out.contains("own mutants: your tests caught"));
    dir.samekey("audit s/lab.py --write").exits(1);
    assert_eq!(part()["score"], 10.0);
}

#[test]
#[ignore = "needs pytest, and the oldest and the newest Python"]
fn fixtures_and_parameters_are_run_and_every_python_gives_the_same_gaps() {
    let code = "class Till:\n    RATE = 2\n    def fee(self, cents, *, rush=False):\n        return cents * self.RATE + (5 if rush else 0)\n";
    let dir = Workdir::new();
    dir.write("a/till.py", code).write(
        "a/conftest.py",
        "import pytest, till\n@pytest.fixture\ndef own():\n    return till.Till()",
    );
    dir.write("a/test_till.py", "import pytest\n@pytest.mark.parametrize('cents', [1, 3])\ndef test_fee(own, cents, tmp_path):\n    assert own.fee(cents) == 2 * cents");
    let old = std::env::var("SAMEKEY_OLD_PYTEST").unwrap();
    let gaps = with_status(
        &dir.samekey(&format!("audit a --format json --python {old}")).exits(1).json(),
        "gap",
    );
    assert_eq!(gaps.len(), 4, "{gaps:?}");
    dir.samekey("audit a --write").exits(1);
    Ran::of(dir.command(PYTHON).args(["-m", "pytest", "a"]), b"").exits(0);
    dir.samekey("audit a").exits(0);
    dir.write("b/till.py", code).write(
        "b/test_till.py",
        unittest_file(
            "import till",
            "self.assertEqual([till.Till().fee(1), till.Till().fee(3)], [2, 6])",
        ),
    );
    for python in std::env::split_paths(&std::env::var_os("SAMEKEY_PYTHONS").unwrap()) {
        let audit = dir
            .samekey(&format!("audit b --format json --python {}", python.display()))
            .exits(1)
            .json();
        assert_eq!(with_status(&audit, "gap"), gaps);
    }
}
