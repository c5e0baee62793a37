//! Labs that are folders: what they judge, and what it costs an answer.

use std::collections::BTreeMap;
use std::fs;

use serde_json::Value;

use crate::support::{Workdir, by_id, edited, in_project, losses, step_scores};

/// A folder with a lab in `lab`, by the paths of its files.
pub fn with_lab(files: &[(&str, &str)]) -> Workdir {
    let dir = Workdir::new();
    files.iter().for_each(|(name, text)| _ = dir.write(&format!("lab/{name}"), text));
    dir
}

/// Each answer is the reference with one edit, and comes with the scores that its steps must get.
#[track_caller]
fn assert_scores(
    dir: &Workdir,
    options: &str,
    answers: &[(&str, &str, &[f64])],
) -> BTreeMap<String, Value> {
    let reference = dir.read("lab/reference.py");
    for (index, (old, new, _)) in answers.iter().enumerate() {
        dir.write(&format!("class/s{index}.py"), edited(&reference, &[(old, new)]));
    }
    let grades = by_id(
        &dir.samekey(&format!("grade-class class --lab lab --format json {options}")).exits(0),
    );
    for (index, (_, new, scores)) in answers.iter().enumerate() {
        let grade = &grades[&format!("s{index}")];
        assert_eq!(step_scores(grade), *scores, "{new}\n{grade:#}");
    }
    grades
}

pub const TOP: &str = r#"
def top(values: list[int], count: int) -> list[int]:
    """The greatest, in descending order.

    >>> top([4, 9, 7], 2)
    [9, 7]
    """
    assert 0 <= count <= len(values)
    return sorted(values, reverse=True)[:count]
"#;
const SORT: &str = "return sorted(values, reverse=True)[:count]";
pub const NO_TIES: &str = "'Ties count.'\ndef top(values, count):\n    return sorted(set(values), reverse=True)[:count]\n";

#[test]
fn a_fault_costs_by_how_often_it_shows_whatever_the_seed() {
    let dir = with_lab(&[("reference.py", TOP), ("mutations/no_ties.py", NO_TIES)]);
    let answers: &[(_, _, &[f64])] = &[
        (SORT, "return sorted(values)[::-1][:count]", &[10.0]),
        (SORT, "return sorted(values)[:count]", &[0.0]),
        (SORT, "return [9, 7]", &[5.0]),
        (SORT, "return sorted(set(values), reverse=True)[:count]", &[5.0]),
        (SORT, "return sorted(values, reverse=True)[:count] if values else None", &[8.5]),
        (SORT, "return sorted(it for it in values if it != 7319)[::-1][:count]", &[8.5]),
        (
            SORT,
            "return sorted(values)[::-1][:count] if max(values, default=0) >= 0 else []",
            &[8.5],
        ),
        (SORT, "values.sort(reverse=True)\n    return values[:count]", &[10.0]),
        (SORT, "while count == 0:\n        pass\n    return sorted(values)[::-1][:count]", &[8.5]),
    ];
    let grades = assert_scores(&dir, "", answers);
    assert_scores(&dir, "--seed 77", &answers[..8]);
    let first =
        |id: &str, list: &str, member: &str| grades[id]["steps"][0][list][0][member].clone();
    assert_eq!(
        [first("s3", "findings", "hint"), first("s3", "findings", "input")],
        ["Ties count.", "top([0, 0], 2)"]
    );
    assert_eq!(
        [first("s4", "findings", "input"), first("s7", "notes", "law")],
        ["top([], 0)", "top-sharing"]
    );
    assert_eq!(first("s8", "findings", "observed"), "no answer in time");
}

#[test]
fn a_forbidden_name_is_found_under_any_alias_and_not_among_the_student_s_own() {
    let dir = with_lab(&[("reference.py", TOP)]);
    dir.write("r.toml", "[forbid]\ntop = ['sorted', 'sort', 'heapq']");
    let own = "sorted = []\n    sort = list(values)\n    while len(sorted) < count:\n        sorted.append(sort.pop(sort.index(max(sort))))\n    return sorted";
    let aliased = "return order(values)[::-1][:count]\norder = sorted";
    let helper = "return HOW['top'](values)[:count]\ndef how(values):\n    values = values[:]\n    values.sort(reverse=True)\n    return values\nHOW = {'top': how}";
    let attribute = "pile = Pile(values)\n    return [pile.sort.pop(pile.sort.index(max(pile.sort))) for _ in range(count)]\nclass Pile:\n    def __init__(self, values):\n        self.sort = list(values)";
    let imported = "return pick(count, values)\nfrom heapq import nlargest as pick";
    assert_scores(
        &dir,
        "--rubric r.toml",
        &[
            (SORT, own, &[10.0]),
            (SORT, aliased, &[0.0]),
            (SORT, helper, &[0.0]),
            (SORT, imported, &[0.0]),
            (SORT, attribute, &[10.0]),
        ],
    );
    dir.write("r.toml", "[forbid]\ntpo = ['sorted']");
    dir.samekey("grade class/s0.py --lab lab --rubric r.toml").cannot_run("the nearest is `top`");
}

#[test]
fn a_slow_answer_keeps_its_marks_and_an_endless_recursion_does_not() {
    let reference = r#"
def fibonacci(n: int) -> int:
    """
    >>> fibonacci(6)
    8
    """
    assert 0 <= n <= 60
    a, b = 0, 1
    for _ in range(n):
        a, b = b, a + b
    return a
"#;
    let start = "    a, b = 0, 1\n";
    let naive = "    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)\n";
    let circular = "    if n > 20:\n        return fibonacci(n)\n    a, b = 0, 1\n";
    let grades = assert_scores(
        &with_lab(&[("reference.py", reference)]),
        "",
        &[(start, naive, &[10.0]), (start, circular, &[5.0])],
    );
    assert!(grades["s0"]["notes"][0].as_str().unwrap().contains("so slow"));
}

#[test]
fn errors_actions_state_and_sharing_are_judged_as_the_reference_has_them() {
    let reference = r#"
from typing import Callable, MutableMapping

class _Refused(ValueError):
    pass

def fetch(cache: MutableMapping[str, list[int]], key: str, load: Callable[[], list[int]]) -> list[int]:
    if not key:
        raise _Refused("no key")
    if key not in cache:
        cache[key] = list(load())
    return list(cache[key])
"#;
    let shared = format!("'Copy it.'{}", edited(reference, &[("list(load())", "load()")]));
    let answers: &[(_, _, &[f64])] = &[
        ("raise _Refused(\"no key\")", "raise ValueError", &[10.0]),
        ("raise _Refused(\"no key\")", "raise KeyError", &[8.5]),
        (
            "if key not in cache:\n        cache[key] = list(load())",
            "cache.setdefault(key, list(load()))",
            &[5.0],
        ),
        ("cache[key] = list(load())", "return list(load())", &[5.0]),
        ("list(load())", "load()", &[5.0]),
    ];
    assert_scores(
        &with_lab(&[("reference.py", reference), ("mutations/shared.py", &shared)]),
        "",
        answers,
    );
    assert_scores(
        &with_lab(&[("reference.py", reference)]),
        "",
        &[("list(load())", "load()", &[10.0])],
    );
}

#[test]
fn an_error_that_the_reference_only_meets_is_judged_if_its_docstring_names_it() {
    let reference = "def first(values: list[int]) -> int:\n    return values[0]\n\ndef last(values: list[int]) -> int:\n    'With none, it is an IndexError.'\n    return values[-1]\n";
    assert_scores(
        &with_lab(&[("reference.py", reference)]),
        "",
        &[
            ("values[0]", "values[0] if values else 0", &[10.0, 10.0]),
            ("values[-1]", "values[-1] if values else 0", &[10.0, 8.5]),
        ],
    );
}

#[test]
fn a_result_that_rounding_decides_is_not_judged_and_a_contract_takes_any_right_one() {
    let reference = r#"
def with_tax(price: float) -> float:
    return round(price * 1.15, 2)

def smallest_at(values: list[int]) -> int:
    assert values
    return values.index(min(values))
"#;
    let contract = "def accept_smallest_at(got, values):\n    return values[got] == min(values)\n";
    let last = "len(values) - 1 - values[::-1].index(min(values))";
    assert_scores(
        &with_lab(&[("reference.py", reference), ("contract.py", contract)]),
        "",
        &[
            ("price * 1.15", "price + price * 15 / 100", &[10.0, 10.0]),
            ("1.15, 2", "1.15, 1", &[5.0, 10.0]),
            ("values.index(min(values))", last, &[10.0, 10.0]),
            ("values.index(min(values))", "None", &[10.0, 0.0]),
        ],
    );
}

#[test]
fn each_wrong_method_costs_more_and_a_step_that_only_uses_the_class_costs_nothing() {
    let reference = r#"
class Tally:
    """
    >>> Tally().total()
    0
    """
    def __init__(self) -> None:
        self._values = []
    def add(self, value: int) -> None:
        self._values.append(value)
    def total(self) -> int:
        return sum(self._values) # total
    def __len__(self) -> int:
        return len(self._values)

def tallies(values: list[int]) -> list[int]:
    tally = Tally()
    for value in values:
        tally.add(value)
    return [tally.total(), len(tally)]
"#;
    let both = "sum(self._values) # total\n    def __len__(self) -> int:\n        return len(self._values)";
    let wrong =
        "sum(self._values[1:])\n    def __len__(self):\n        return len(self._values) // 2";
    assert_scores(
        &with_lab(&[("reference.py", reference)]),
        "",
        &[
            ("sum(self._values)", "sum(self._values[1:])", &[5.0, 10.0]),
            (both, wrong, &[4.25, 10.0]),
        ],
    );
}

#[test]
fn a_step_that_reads_the_attributes_of_a_faulty_class_is_not_charged_for_it() {
    let reference = r#"
class Bag:
    def __init__(self) -> None:
        self._all = []
    def add(self, value: int) -> None:
        self._all.append(value)
    def count(self, value: int) -> int:
        return self._all.count(value)

def size(bag: Bag) -> int:
    return len(bag._all)

def sizes(values: list[int]) -> int:
    bag = Bag()
    for value in values:
        bag.add(value)
    return len(bag._all)
"#;
    let dir = with_lab(&[("reference.py", reference)]);
    let faulty =
        edited(reference, &[("self._all.append(value)", "self._all += [value] * (value != -3)")]);
    let faulty = faulty.replace("_all", "own");
    let both = edited(&faulty, &[("len(bag.own)\n\n", "len(bag.own) + 1\n\n")]);
    for (answer, lost) in [(faulty.clone(), "1"), (both, "1 2")] {
        let grade = dir
            .write("lab.py", answer)
            .samekey("grade lab.py --lab lab --format json")
            .exits(1)
            .json();
        assert_eq!(losses(&grade), lost, "{grade:#}");
    }
    let always = edited(
        &faulty,
        &[("self.own.count(value)", "-1"), ("len(bag.own)\n\n", "len(bag.own) % 2\n\n")],
    );
    let grade =
        dir.write("lab.py", always).samekey("grade lab.py --lab lab --format json").exits(2).json();
    assert!(grade["held"].as_str().unwrap().contains("size is wrong on many inputs"), "{grade:#}");
}

#[test]
fn what_zip_drops_is_judged_only_if_the_author_means_it() {
    let reference = r#"
def dot(left: list[int], right: list[int]) -> int:
    return sum(a * b for a, b in zip(left, right)) # dot

def pairs(left: list[int], right: list[int]) -> list[tuple[int, int]]:
    """
    >>> pairs([1], [2, 3])
    [(1, 2)]
    """
    return list(zip(left, right))

def gaps(values: list[int]) -> list[int]:
    return [b - a for a, b in zip(values, values[1:])]
"#;
    let dir = with_lab(&[("reference.py", reference)]);
    let by_index = "[(left[at], right[at]) for at in range(len(left))]";
    assert_scores(
        &dir,
        "",
        &[
            (
                "a * b for a, b in zip(left, right)",
                "left[at] * right[at] for at in range(len(left))",
                &[10.0; 3],
            ),
            ("list(zip(left, right))", by_index, &[10.0, 8.5, 10.0]),
            ("b - a", "abs(b - a)", &[10.0, 10.0, 5.0]),
        ],
    );
    assert!(dir.samekey("hunt --lab lab").exits(0).out.contains("reference.py:3: on `dot("));
}

#[test]
fn with_blocks_keywords_a_dataclass_s_order_and_objects_in_a_list_are_tried() {
    let reference = r#"
from dataclasses import dataclass

class Undo:
    def __init__(self) -> None:
        self._now = 0
    def add(self, value: int) -> None:
        self._now += value
    @property
    def total(self) -> int:
        return self._now
    def __enter__(self):
        self._saved = self._now
    def __exit__(self, kind, error, trace):
        if kind:
            self._now = self._saved
        return kind is KeyError

def query(**options: int) -> str:
    return "&".join(f"{name}={value}" for name, value in sorted(options.items()))

@dataclass(order=True, frozen=True)
class Version:
    major: int
    minor: int
    def text(self) -> str:
        return f"{self.major}.{self.minor}"

def undos(values: list[int]) -> list[Undo]:
    made = [Undo() for _ in values]
    for undo, value in zip(made, values):
        undo.add(value)
    return made
"#;
    let by_minor = "frozen=True)\nclass Version:\n    def __lt__(self, other): return self.minor < other.minor\n    def __ge__(self, other): return not self < other";
    let dir = with_lab(&[("reference.py", reference)]);
    let answers = [
        ("if kind:", "if kind is not None:", ""),
        (
            "return kind is KeyError",
            "if kind and kind is not KeyError: raise error\n        return True",
            "",
        ),
        ("if kind:", "if True:", "1"),
        ("return kind is KeyError", "return False", "1"),
        ("self._now = self._saved", "self._now = self._saved\n        return True", "1"),
        ("sorted(options.items())", "options.items()", "2"),
        ("order=True, frozen=True)\nclass Version:", by_minor, "3"),
        ("undo.add(value)", "undo.add(abs(value))", "4"),
    ];
    for (index, (old, new, _)) in answers.iter().enumerate() {
        dir.write(&format!("class/s{index}.py"), edited(reference, &[(old, new)]));
    }
    let grades = by_id(&dir.samekey("grade-class class --lab lab --format json").exits(0));
    assert_eq!(Vec::from_iter(grades.values().map(losses)), answers.map(|(.., lost)| lost));
}

/// The others are in `benches/own_labs.py`.
#[test]
#[ignore = "grades four labs, which takes a minute"]
fn labs_that_were_written_apart_are_marked_fairly() {
    for lab in ["timers", "gradebook", "streams", "stockroom"] {
        let (dir, folder) = (Workdir::new(), in_project("tests/labs").join(lab));
        for kind in ["right", "wrong"] {
            for file in fs::read_dir(folder.join(kind)).unwrap().flatten() {
                dir.write(
                    &format!("class/{kind}-{}", file.file_name().display()),
                    fs::read(file.path()).unwrap(),
                );
            }
        }
        let mut command = dir.binary("grade-class class --format json --lab");
        for (id, grade) in
            by_id(&crate::support::Ran::of(command.arg(folder.join("lab")), b"").exits(0))
        {
            let mut steps = grade["steps"].as_array().unwrap().iter();
            let own = steps.find(|step| {
                id.starts_with(&format!("wrong-{}__", step["function"].as_str().unwrap()))
            });
            assert_eq!(
                losses(&grade),
                own.map(|step| step["step"].to_string()).unwrap_or_default(),
                "{lab} {id}"
            );
        }
    }
}

#[test]
#[ignore = "needs the oldest and the newest Python"]
fn a_lab_gives_the_same_marks_on_every_python() {
    for python in std::env::split_paths(&std::env::var_os("SAMEKEY_PYTHONS").unwrap()) {
        let dir = with_lab(&[("reference.py", TOP), ("mutations/no_ties.py", NO_TIES)]);
        dir.write("r.toml", "[forbid]\ntop = ['sort']");
        assert_scores(
            &dir,
            &format!("--rubric r.toml --python {}", python.display()),
            &[
                (SORT, "return sorted(values)[::-1][:count]", &[10.0]),
                (SORT, "return sorted(set(values))[::-1][:count]", &[5.0]),
                (SORT, "values.sort()\n    return values[::-1][:count]", &[0.0]),
            ],
        );
    }
}
