//! The instructor's own checks.

use crate::roster::{grade, gradebook};
use crate::support::{LAB, Workdir, lab_and};

pub const RUBRIC: &str = "version = 2\nlimits.seconds = 0.4\n[[checks]]\nfile = 'own/test_extra.py'\nname = 'extra'\npoints = 6\n";
pub const CHECKS: &str = "import unittest
import lab
from wanted import KEY

class Extra(unittest.TestCase):
    def test_key(self):
        self.assertEqual(lab.valid_key(KEY), KEY)

    def test_fingerprint(self):
        self.assertEqual(len(lab.fingerprint({})), 64)

    @unittest.skip('not this year')
    def test_later(self):
        self.fail()
";

pub fn course() -> Workdir {
    let dir = Workdir::new();
    dir.write("course/r.toml", RUBRIC).write("course/own/test_extra.py", CHECKS);
    dir.write("course/own/wanted.py", "KEY = 'secret'").write("course/own/lab.py", LAB);
    dir
}

#[test]
fn each_test_earns_its_share_whatever_the_others_and_the_student_s_files_do() {
    let dir = course();
    let fingerprint = |body: &str| lab_and(&format!("def fingerprint(body):\n    {body}"));
    dir.write("class/right/lab.py", lab_and("import no_such_module"))
        .write("class/right/wanted.py", "KEY = '!'");
    dir.write("class/short.py", fingerprint("return 'a'"))
        .write("class/spins.py", fingerprint("while True: pass"));
    dir.write("class/skips.py", fingerprint("raise __import__('unittest').SkipTest"))
        .write("class/none.txt", "");
    let marks = |options: &str| {
        let told = grade(&dir, &format!("class --rubric course/r.toml --out marks {options}"))
            .exits(0)
            .err;
        (told, dir.read("marks/feedback/short.txt"))
    };
    assert!(marks("").1.contains("test_fingerprint: AssertionError: 1 != 64"));
    assert_eq!(
        gradebook(&dir, "id extra score max_score"),
        ["none|0|0|16", "right|6|16|16", "short|3|13|16", "skips|3|13|16", "spins|3|13|16"]
    );
    let (told, feedback) = marks("--show law");
    assert!(
        told.contains("Graded 0 submissions") && feedback.contains("test_fingerprint\n"),
        "{told}{feedback}"
    );
    dir.write("course/own/wanted.py", "KEY = '!'");
    let (told, _) = marks("");
    assert!(
        told.contains("test_key fails on the reference")
            && told.contains("right moved from 16 to 13"),
        "{told}"
    );
}

#[test]
fn a_check_that_cannot_run_stops_the_run_before_any_mark() {
    let dir = course();
    dir.write("class/a.py", LAB);
    for (source, cause) in [
        ("def test(:", "SyntaxError"),
        ("import lab", "it has no tests"),
        ("import absent", "ModuleNotFoundError"),
    ] {
        grade(dir.write("course/own/test_extra.py", source), "class --rubric course/r.toml")
            .cannot_run(cause);
    }
    grade(dir.write("r.toml", RUBRIC), "class --rubric r.toml")
        .cannot_run("cannot read own/test_extra.py");
    grade(dir.write("r.toml", RUBRIC.replace("'extra'", "'replay'")), "class --rubric r.toml")
        .cannot_run("two parts of the mark");
}

#[test]
#[ignore = "needs pytest"]
fn a_pytest_file_may_ask_for_a_function_of_the_course_s_own() {
    let dir = course();
    let checks = "import pytest\nfrom lab import double\n\n@pytest.mark.parametrize('n', [0, 1, 2])\ndef test(n):\n    assert double(n) == 2 * n\n";
    dir.write("course/own/test_extra.py", checks).write("class/a.py", LAB);
    dir.write("class/b.py", lab_and("def double(n):\n    return n * n"));
    grade(&dir, "class --rubric course/r.toml --out marks").exits(0);
    assert_eq!(gradebook(&dir, "id extra"), ["a|0", "b|4"]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_check_is_confined_as_the_answer_is() {
    let dir = course();
    let reads =
        format!("def test():\n    open({:?})", dir.write("private.txt", "").path("private.txt"));
    dir.write("course/own/test_extra.py", reads).write("class/a.py", LAB);
    for (options, earned) in [("", "0"), ("--no-sandbox", "6")] {
        let ran =
            grade(&dir, &format!("class --rubric course/r.toml --out marks {options}")).exits(0);
        let is_unguarded = options.is_empty() && ran.out.contains("guards were off: files");
        assert_eq!(gradebook(&dir, "extra"), [if is_unguarded { "6" } else { earned }]);
    }
}
