//! Labs that are folders, from the author's side: the hunt, mistakes, the handout, and keeping the reference private.

use std::fs;

use crate::own_lab::{NO_TIES, TOP, with_lab};
use crate::support::{PYTHON, Ran, by_id, edited, in_project, step_scores};

type Files<'a> = &'a [(&'a str, &'a str)];

fn one_line(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

#[test]
fn a_mistake_is_named_with_its_file_and_line() {
    let plain = "def double(n: int) -> int:\n    return 2 * n\n";
    let mistakes: [(Files, i32, &str); 17] = [
        (
            &[(
                "reference.py",
                "def f(values: list[int]) -> list[int]:\n    return list(set(values))",
            )],
            1,
            "a set's order",
        ),
        (
            &[(
                "reference.py",
                "import abc\nclass A(abc.ABC):\n    @abc.abstractmethod\n    def f(self):\n        return 1",
            )],
            2,
            "reference.py:2: `A` is abstract",
        ),
        (&[("reference.py", plain), ("mutation/m.py", plain)], 2, "name it mutations"),
        (
            &[("reference.py", "import io\ndef f(file: io.StringIO) -> int:\n    return 1")],
            2,
            "reference.py:2: the parameter `file` of f needs a type",
        ),
        (
            &[("reference.py", "def f(n):\n    return n")],
            2,
            "reference.py:1: the parameter `n` of f has no type",
        ),
        (&[("reference.py", "x = 1\ndef f(:\n")], 2, "reference.py:2: SyntaxError"),
        (&[("reference.py", "x = 1\nwhile x:\n    x = 1")], 2, "was still running after 3 seconds"),
        (
            &[("reference.py", "def f(n: int) -> int:\n    return n\ng = lambda n: n")],
            2,
            "reference.py:3: `g` would be handed out",
        ),
        (
            &[("reference.py", plain), ("mutations/m.py", "x = 1")],
            2,
            "mutations/m.py:1: it redefines no step",
        ),
        (
            &[("reference.py", "def f(n: int) -> int:\n    print(n)\n    return n")],
            1,
            "reference.py:2: the reference prints",
        ),
        (
            &[(
                "reference.py",
                "def f(n: int) -> int:\n    '''\n    >>> f(1)\n    2\n    '''\n    return n",
            )],
            1,
            "reference.py:3: the example `f(1)` shows 2, but the reference gives 1",
        ),
        (
            &[(
                "reference.py",
                "def f(n: int) -> int:\n    assert n * n == 7919 ** 2\n    return n // 2 + 7919 // n if n * n == 2 else n",
            )],
            1,
            "reference.py:2: nearly every input of f is discarded",
        ),
        (
            &[(
                "reference.py",
                "def f(words: list[str]) -> list[str]:\n    return list(set(words))",
            )],
            1,
            "the reference gives two results",
        ),
        (
            &[(
                "reference.py",
                "def f(n: int) -> int:\n    if n * n == 2:\n        return 0\n    return n",
            )],
            1,
            "reference.py:3: no input reached this line",
        ),
        (
            &[("reference.py", "def f(n: int) -> bool:\n    return n * n == 2")],
            1,
            "nearly every outcome of f is False",
        ),
        (
            &[("reference.py", plain), ("mutations/m.py", "def double(n):\n    return n + n")],
            1,
            "mutations/m.py: no input tells this mutation",
        ),
        (
            &[
                ("reference.py", plain),
                ("alternatives/a.py", "def double(n):\n    return abs(2 * n)"),
            ],
            1,
            "alternatives/a.py would lose marks: `double(-1)` should give -2, and gives 2",
        ),
    ];
    for (files, status, message) in mistakes {
        let ran = with_lab(files).samekey("hunt --lab lab --cases 12").exits(status);
        assert!(
            one_line(&(ran.out.clone() + &ran.err)).contains(message),
            "{message}\n{}{}",
            ran.out,
            ran.err
        );
    }
    let dir = with_lab(mistakes[16].0);
    dir.samekey("grade lab/reference.py --lab lab").cannot_run("would lose marks");
}

#[test]
fn the_hunt_s_witnesses_can_be_shown_replayed_and_run_as_tests() {
    let spare = edited(TOP, &[("[:count]", "[0:count] if count >= 0 else []"), ("\n", "  \r\n")]);
    let dir = with_lab(&[("reference.py", &spare), ("mutations/no_ties.py", NO_TIES)]);
    let hunt = dir.samekey("hunt --lab lab --save-witnesses w --format json").exits(0).json();
    let alive = hunt["mutants"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["status"] == "no-difference")
        .unwrap();
    assert!(alive["diff"].as_str().unwrap().contains("+     return sorted"), "{alive}");
    dir.samekey("replay w --lab lab").exits(0);
    dir.samekey("replay w/no_ties.json --lab lab --mutant no_ties").exits(1);
    dir.samekey("replay w").cannot_run("give that as --lab");
    dir.write(
        "t/test_it.py",
        dir.samekey("show no_ties --lab lab --only python-test").exits(0).out,
    );
    let broken = dir.samekey("show no_ties --lab lab --only python-lab").exits(0).out;
    for (source, status) in [(&spare, 0), (&broken, 1)] {
        dir.write("t/lab.py", source);
        Ran::of(dir.command(PYTHON).args(["-m", "unittest"]).current_dir(dir.path("t")), b"")
            .exits(status);
    }
    assert_eq!(dir.samekey("grade-tests t --lab lab --format json").exits(0).json()["score"], 1);
}

#[test]
fn a_class_s_marks_know_their_lab() {
    let dir = with_lab(&[("reference.py", TOP)]);
    dir.write("class/a.py", edited(TOP, &[("values", "numbers")]));
    dir.write("lab/r.toml", "lab = 'lab'");
    dir.samekey("grade-class class --rubric lab/r.toml").cannot_run("no lab named lab/lab");
    dir.samekey("grade-class class --out marks").cannot_run("name the right lab with --lab");
    let graded = || {
        by_id(&dir.samekey("grade-class class --lab lab --out marks --format json").exits(0))
            .remove("a")
            .unwrap()
    };
    let first = graded();
    dir.write("lab/reference.py", edited(TOP, &[("[:count]", "[:min(count, 3)]")]));
    let second = graded();
    assert_ne!(first["lab"]["version"], second["lab"]["version"]);
    assert!(first["score"] == 10 && second["score"] != 10, "{second}");
}

const SECRET: &str = r#"
import bisect
LIMIT = 3
def first(n: int) -> int:
    """
    >>> first(1)
    2
    """
    zebra = bisect.bisect([], n) + 2 * n  # zebra
    assert zebra == 2 * n
    return zebra

def second(n: int) -> int:
    return first(n) + LIMIT
"#;
/// Gives the names in the code of each function that this process has of the reference.
const SPY: &str = "import gc, types\ndef spy():\n    codes = [it.__code__ for it in gc.get_objects() if isinstance(it, types.FunctionType)]\n    \
    return ' '.join(name for it in codes if it.co_name == 'first' for name in it.co_varnames)\n";

#[test]
fn nothing_that_a_student_receives_holds_the_reference() {
    let dir = with_lab(&[("reference.py", SECRET)]);
    dir.write("r.toml", "lab = 'lab'\n[tests]\npoints = 5\nhint = 'test'");
    dir.samekey("new handout --rubric r.toml").exits(0);
    let answer = "def first(n):\n    return 0\ndef second(n):\n    if n < 0 and 'ze' in spy():\n        raise ValueError(spy())\n    return first(n) + 3\n";
    let tests = "import lab\ndef test_fails():\n    assert False, spy()\ndef test_passes():\n    assert lab.first(1) == 2\n\
        def named():\n    assert False\nglobals()['test_' + spy().replace(' ', '_')] = named\n";
    dir.write("class/a/lab.py", format!("{SPY}{answer}"))
        .write("class/a/test_lab.py", format!("{SPY}{tests}"));
    dir.samekey("grade-class class --rubric r.toml --out marks").exits(0);
    let feedback = dir.read("marks/feedback/a.txt");
    assert!(
        feedback.contains("something else") && feedback.contains("generated test 1"),
        "{feedback}"
    );
    let handout = fs::read_dir(dir.path("handout"))
        .unwrap()
        .map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    for text in handout.chain([feedback]) {
        assert!(!text.contains("zebra") && !text.contains("bisect"), "{text}");
    }
    assert!(dir.read("handout/lab.py").contains("LIMIT = 3"));
}

#[test]
fn released_practice_cases_and_witnesses_still_open() {
    let dir = with_lab(&[("reference.py", TOP), ("mutations/no_ties.py", NO_TIES)]);
    for file in ["samekey-practice.json", "no_ties.json"] {
        dir.write(file, fs::read(in_project("tests/released/lab-1").join(file)).unwrap());
    }
    for (source, score) in [(TOP, 10.0), (NO_TIES, 5.0)] {
        let grade = dir.write("answer.py", source).samekey("grade answer.py --format json").json();
        assert_eq!((step_scores(&grade), &grade["lab"]["practice"]), (vec![score], &true.into()));
    }
    dir.samekey("replay no_ties.json --lab lab --submission answer.py").exits(1);
    dir.write(
        "samekey-practice.json",
        edited(&dir.read("samekey-practice.json"), &[("\"version\":1", "\"version\":2")]),
    );
    dir.samekey("grade answer.py").cannot_run("this samekey reads version 1");
}
