use crate::support::{LAB, Workdir, by_id, edited, lab_and, zipped};

const QUICK: &str = "--through 1 --cases 8";

fn wrong() -> String {
    edited(LAB, &[("{1,64}", "{1,128}")])
}

fn scores(dir: &Workdir, class: &str) -> Vec<String> {
    let _ = std::fs::remove_dir_all(dir.path("out"));
    let grades = by_id(
        &dir.samekey(&format!("grade-class {class} {QUICK} --format json --out out")).exits(0),
    );
    grades
        .iter()
        .map(|(id, grade)| format!("{id} {} {}", grade["status"].as_str().unwrap(), grade["score"]))
        .collect()
}

#[test]
fn a_canvas_export_gives_a_row_each_and_canvas_s_import_form() {
    let notebook = serde_json::json!({"cells": [
        {"cell_type": "code", "source": ["%pip install nothing\n", "1 / 0"]},
        {"cell_type": "code", "source": LAB},
    ]});
    let inner = zipped(&[
        ("__MACOSX/w/._lab.py", b"def valid_key("),
        ("w/deep/solution.py", LAB.as_bytes()),
    ]);
    let export = zipped(&[
        ("zoë_LATE_11_901_lab-1.py", wrong().as_bytes()),
        ("zoë_LATE_11_902_ANSWERS.md", b"## Why?\nBecause."),
        ("b_12_903_work.zip", &inner),
        ("c_13_904_lab.ipynb", notebook.to_string().as_bytes()),
        ("d_14_905_essay.pdf", b"%PDF"),
        ("e_15_906_a.zip", &zipped(&[("../lab.py", LAB.as_bytes())])),
        ("f_16_907_a.zip", &zipped(&[("lab.py", &vec![b'#'; 65 << 20])])),
        ("LATE_anon_x7Qa_908_lab.py", LAB.as_bytes()),
    ]);
    let dir = Workdir::new();
    dir.write("class.zip", export);
    let expected = [
        "anon_x7Qa graded 10",
        "b_12 graded 10",
        "c_13 graded 10",
        "d_14 no-answer 0",
        "e_15 refused 0",
        "f_16 refused 0",
        "zoë_11 graded 5",
    ];
    assert_eq!(scores(&dir, "class.zip"), expected);
    let canvas = dir.read("out/canvas.csv");
    assert!(
        canvas.starts_with("Student,ID,Section,Idempotency lab\n")
            && canvas.ends_with("d,14,,0\nzoë,11,,5\n"),
        "{canvas}"
    );
    assert!(dir.read("out/feedback/zoë_11.txt").contains("key-too-long"));
    assert!(
        dir.read("out/gradebook.csv").contains("Because.")
            && dir.read("out/report.html").contains("Because.")
    );
}

#[test]
fn moodle_gradescope_and_plain_layouts_are_told_apart() {
    let dir = Workdir::new();
    dir.write("moodle/Student One_31_assignsubmission_file_/lab.py", LAB);
    dir.write("moodle/Student Two_32_assignsubmission_file/x/y.py", wrong());
    assert_eq!(scores(&dir, "moodle"), ["Student One_31 graded 10", "Student Two_32 graded 5"]);
    assert!(dir.read("out/gradebook.csv").contains(",Student One,Participant 31,"));

    dir.write("gradescope/assignment_1_export/submission_7/lab.py", LAB);
    dir.write(
        "gradescope/assignment_1_export/submission_metadata.yml",
        "---\nsubmission_7:\n  :submitters:\n  - :name: Student Three\n",
    );
    assert_eq!(scores(&dir, "gradescope"), ["submission_7 graded 10"]);
    assert!(dir.read("out/gradebook.csv").contains("submission_7,Student Three,7,"));
    assert!(!dir.path("out/canvas.csv").exists());

    dir.write("plain/wrapper/a.py", LAB)
        .write("plain/wrapper/b/lab.py", wrong())
        .write("plain/wrapper/c/.DS_Store", "");
    assert_eq!(scores(&dir, "plain"), ["a graded 10", "b graded 5", "c no-answer 0"]);
    assert_eq!(
        scores(dir.write("one/a/lab.py", LAB).write("one/a/ANSWERS.md", ""), "one"),
        ["a graded 10"]
    );
}

#[test]
fn of_two_possible_answers_the_best_counts_and_the_report_says_so() {
    let dir = Workdir::new();
    dir.write("class/a/lab_1.py", wrong())
        .write("class/a/lab_final.py", edited(LAB, &[("value", "mine")]))
        .write("class/a/test_lab.py", "from lab import *");
    assert_eq!(scores(&dir, "class"), ["a graded 10"]);
    assert!(dir.read("out/gradebook.csv").contains("lab_1.py (5), lab_final.py (10)."));
}

#[test]
fn a_student_s_text_stays_text() {
    let dir = Workdir::new();
    dir.write(
        "class/=1+1/lab.py",
        lab_and("def valid_key(value):\n    raise KeyError('<script>\\x1b[2J')"),
    );
    dir.write("class/=1+1/ANSWERS.md", "@SUM(1)<script>\u{1b}[2J");
    let mut command = dir.binary(&format!("grade-class class {QUICK} --out out"));
    let text = crate::support::Ran::of(command.env("CLICOLOR_FORCE", "1"), b"").exits(0).out;
    let (page, book) = (dir.read("out/report.html"), dir.read("out/gradebook.csv"));
    assert!(page.contains("&lt;script&gt;") && page.matches("<script").count() == 1);
    assert!(book.contains("\n'=1+1,'=1+1,") && book.contains(",'@SUM(1)"));
    assert!(![text, page, book, dir.read("out/feedback/=1+1.txt")].concat().contains("\u{1b}[2J"));
}

#[test]
fn a_class_that_cannot_be_read_is_refused() {
    let dir = Workdir::new();
    dir.write("escapes.zip", zipped(&[("../a.py", b"")]))
        .samekey("grade-class escapes.zip")
        .cannot_run("outside");
    dir.write("torn.zip", "PK").samekey("grade-class torn.zip").cannot_run("cannot read torn.zip");
    dir.write("empty/.keep", "").samekey("grade-class empty").cannot_run("no submission");
    dir.write("class/a.py", LAB)
        .samekey("grade-class class --out class/out")
        .cannot_run("inside the class");
}

#[test]
fn students_are_never_merged_by_a_layout_that_only_looks_familiar() {
    let dir = Workdir::new();
    for (number, name) in (1..).zip(["a", "b", "c"]) {
        dir.write(&format!("dated/lab_2025_100{number}_{name}.py"), LAB)
            .write(&format!("wrapped/all/{name}.py"), LAB);
        dir.write(&format!("sections/x/{name}/lab.py"), LAB)
            .write(&format!("sections/y/{name}/lab.py"), LAB);
    }
    dir.write("wrapped/README.txt", "");
    assert_eq!(["sections", "wrapped", "dated"].map(|class| scores(&dir, class).len()), [6, 3, 3]);
    assert_eq!(std::fs::read_dir(dir.path("out/feedback")).unwrap().count(), 3);
}

#[test]
fn drafts_data_packages_and_a_damaged_zip_do_not_hide_an_answer() {
    let dir = Workdir::new();
    (0..8).for_each(|draft| {
        _ = dir.write(&format!("class/a/v{draft}.py"), format!("{}#{draft}", wrong()))
    });
    dir.write("class/a/lab.py", "open('data.json')\nfrom pkg.core import *")
        .write("class/a/data.json", "");
    dir.write("class/a/pkg/core.py", LAB).write("class/a/old.zip", "").write("class/b.zip", "");
    assert_eq!(scores(&dir, "class"), ["a graded 10", "b refused 0"]);
}

#[test]
fn copies_and_tests_that_do_not_load_are_listed_for_the_instructor_alone() {
    let dir = Workdir::new();
    let own = edited(LAB, &[("{1,64}", "{1,65}")]);
    dir.write("class/copy.py", format!("# Mine.\n{}", LAB.replace("    ", "\t")))
        .write("class/first.py", &own)
        .write(
            "class/second.py",
            own.replace("\n\n\n", "\n# Next.\n").replace("(value, ", "(value,"),
        )
        .write("class/other/lab.py", own.replace("65", "66"))
        .write("class/other/test_a.py", "import lab, nowhere\ndef test_it(): pass")
        .write("r.toml", "through = 1\ncases = 1\ntests.points = 1");
    let told = dir.samekey("grade-class class --rubric r.toml --out marks").exits(0).out;
    let lists = "Tests that do not load: other.\nA copy of the reference: copy.\nThe same but for comments and spacing: first, second.\n";
    assert!(told.contains(lists), "{told}");
    let page = dir.read("marks/report.html");
    assert!(page.contains("It has the same code as second.") && page.contains("nowhere"));
    assert!(!dir.read("marks/feedback/first.txt").contains("second"));
}
