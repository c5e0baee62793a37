//! A line that fails as the answer loads costs only the functions that need it.

use serde_json::json;

use crate::support::{LAB, assert_losses, edited, graded_under, lab_and, losses};

const QUICK: &str = "version = 2\nthrough = 2\ncases = 1";

fn notebook(cells: &[&str]) -> String {
    let cells = cells.iter().map(|cell| json!({"cell_type": "code", "source": cell}));
    json!({"cells": Vec::from_iter(cells)}).to_string()
}

#[test]
fn a_stray_line_costs_nothing_and_the_note_names_it() {
    let lines = [
        ("raises", "print(valid_key('not a key'))", "ValueError: bad key"),
        ("exits", "import unittest; unittest.main()", "SystemExit"),
        ("asks", "name = input()", "EOFError"),
        ("spins", "while True: pass", "did not finish"),
        ("dies", "__import__('os')._exit(3)", "stopped the program"),
        ("imports", "import no_such_package as np, math", "ModuleNotFoundError"),
        ("prose", "TODO: ask about step 3", "not valid Python"),
    ];
    let files = lines.map(|(name, line, _)| (format!("{name}.py"), format!("{line}\n{LAB}")));
    let files = files.map(|(name, source)| {
        (name, edited(&source, &[("from __future__ import annotations\n", "")]))
    });
    let grades = graded_under(
        QUICK,
        files.clone().into_iter().skip(1).chain([("raises.py".to_owned(), lab_and(lines[0].1))]),
        "",
    );
    for (name, _, cause) in lines {
        let (line, note) = (
            if name == "raises" { LAB.lines().count() + 2 } else { 1 },
            grades[name]["notes"][0].to_string(),
        );
        assert_eq!(losses(&grades[name]), "", "{name}");
        assert!(note.contains(&format!("{name}.py:{line} ")) && note.contains(cause), "{note}");
    }
}

#[test]
fn a_broken_function_or_import_costs_only_its_own_step() {
    let edit = |old, new| edited(LAB, &[(old, new)]);
    assert_losses(
        QUICK,
        &[
            ("colon.py", edit("def valid_key(value: Any) -> str:", "def valid_key(value)"), "1"),
            ("bracket.py", edit(r#"ValueError("bad key")"#, r#"ValueError("bad key""#), "1"),
            (
                "quote.py",
                edit(
                    "    if not isinstance(value, str)",
                    "    \"\"\"Checks.\n    if not isinstance(value, str)",
                ),
                "1",
            ),
            ("indent.py", edit("    return value", "  return value"), "1"),
            ("empty.py", lab_and("def execute():\n    # to do"), ""),
            ("import.py", edit("import re\n", ""), "1"),
            ("together.py", edit("import json\n", "import nothing_here, json\n"), ""),
            (
                "annotated.py",
                edited(
                    LAB,
                    &[
                        ("from __future__ import annotations\n", ""),
                        ("from typing import Any\n", ""),
                    ],
                ),
                "",
            ),
            ("sleeps.py", lab_and("import time\ntime.sleep(60)"), ""),
            ("module/lab.py", "from steps import *".to_owned(), ""),
            ("module/steps.py", lab_and("1 / 0"), ""),
        ],
    );
}

#[test]
fn a_notebook_may_hold_what_ipython_takes() {
    let magics = "files = !ls\nif files:\n    !echo hello\n%matplotlib inline\nlen?\ndisplay(files)\n%time x = 7 \\\n% 4\n";
    let waits = "import asyncio\nawait asyncio.sleep(0)";
    let body = edited(LAB, &[("from __future__ import annotations\n", "")]);
    let grades = assert_losses(
        QUICK,
        &[
            (
                "magics.ipynb",
                notebook(&["%%bash\nls -l | wc", &format!("{magics}{body}"), waits]),
                "",
            ),
            ("future.ipynb", notebook(&[&format!("%%time\n{LAB}")]), ""),
            ("spins.ipynb", notebook(&["while True:\n    pass", LAB]), ""),
            ("wrong.ipynb", notebook(&["", &edited(LAB, &[("{1,64}", "{1,128}")])]), "1"),
        ],
    );
    assert_eq!([&grades["magics"]["notes"], &grades["future"]["notes"]], [&json!([]); 2]);
    assert_eq!(
        grades["spins"]["notes"],
        json!(["spins.ipynb, cell 1:1 did not finish, so it was left out."])
    );
    assert_eq!(grades["wrong"]["steps"][0]["findings"][0]["defined_at"], "wrong.ipynb, cell 2:13");
}

#[test]
fn a_file_of_which_nothing_loads_says_why() {
    let grades =
        graded_under(QUICK, [("a.py", "def valid_key(value:\n    return value".to_owned())], "");
    assert_eq!(grades["a"]["status"], "load-failed");
    assert!(grades["a"]["cause"].as_str().unwrap().starts_with("a.py:1: SyntaxError"));
}
