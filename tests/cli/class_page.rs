//! The class page, in a real browser.

use crate::roster::{grade, half_right};
use crate::support::{LAB, PYTHON, Ran, Workdir, in_project, lab_and};

#[test]
#[ignore = "needs Chromium, and playwright for Python"]
fn three_thousand_students_are_sorted_and_filtered_and_their_text_stays_text() {
    let dir = Workdir::new();
    let markup = "</script><img src=x onerror=document.title=1>";
    dir.write("class/submission_1/lab.py", LAB.replace("value", "own"))
        .write("class/submission_2/lab.py", half_right());
    dir.write(
        "class/submission_3/lab.py",
        lab_and(&format!("def valid_key(value):\n    raise KeyError({markup:?})"))
            .replace("value", "key"),
    );
    dir.write("class/submission_4/lab.zip", "torn");
    let team = |number: usize, size: usize| {
        let member = |index| format!("  - :name: Student {}\n", 3 * index + number);
        format!(
            "submission_{number}:\n  :submitters:\n{}",
            String::from_iter((0..size).map(member))
        )
    };
    let last = format!("submission_4:\n  :submitters:\n  - :name: {markup}\n");
    dir.write(
        "class/submission_metadata.yml",
        [team(1, 1_000), team(2, 1_000), team(3, 999), last].concat(),
    );
    grade(&dir, "class --report html=report.html").exits(0);
    let mut browser = dir.command(PYTHON);
    Ran::of(
        browser
            .arg(in_project("tests/python/class_page.py"))
            .arg(dir.path("report.html"))
            .arg(markup),
        b"",
    )
    .exits(0);
}
