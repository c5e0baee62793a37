//! A second run into the same `--out`.

use crate::support::{LAB, Workdir, edited, in_project};

const QUICK: &str = "--through 1 --cases 1 --out marks";

fn class_of_three() -> Workdir {
    let dir = Workdir::new();
    for id in ["s1", "s2", "s3"] {
        dir.write(
            &format!("all/{id}/lab.py"),
            edited(LAB, &[("{1,64}", "{1,128}"), ("value", id)]),
        );
    }
    dir.write("late/s2/lab.py", LAB).write("late/S1/lab.py", LAB);
    dir.samekey(&format!("grade-class all {QUICK}")).exits(0);
    dir
}

fn marks(dir: &Workdir) -> Vec<String> {
    dir.read("marks/canvas.csv").lines().skip(1).map(|row| row.replace(",,,", " ")).collect()
}

#[test]
fn a_run_updates_its_own_students_and_keeps_the_rest() {
    let dir = class_of_three();
    let results =
        || serde_json::from_str::<serde_json::Value>(&dir.read("marks/results.json")).unwrap();
    let before = results();
    dir.samekey(&format!("grade-class late {QUICK} --seed 7")).exits(0);
    assert_eq!(marks(&dir), ["S1 10", "s1 5", "s2 10", "s3 5"]);
    assert_eq!(results()["submissions"][3], before["submissions"][2]);
    let last_line =
        |name| dir.read(&format!("marks/feedback/{name}.txt")).lines().last().unwrap().to_owned();
    assert_eq!(
        ["s1", "S1-2", "s2"].map(last_line),
        ["Score: 5 / 10", "Score: 10 / 10", "Score: 10 / 10"]
    );
    assert_eq!(dir.read("marks/report.html").matches("<details>").count(), 4);
}

#[test]
fn a_rerun_grades_only_what_changed_and_says_whose_mark_moved() {
    let dir = class_of_three();
    let told =
        |options: &str| dir.samekey(&format!("grade-class all {QUICK} {options}")).exits(0).err;
    let before = dir.read("marks/results.json");
    assert!(
        told("")
            .starts_with("Graded 0 submissions, and kept the marks of 3 unchanged.\nThe reports")
    );
    assert_eq!(dir.read("marks/results.json"), before);
    dir.write("all/s2/lab.py", LAB);
    assert!(told("").starts_with(
        "Graded 1 submission, and kept the marks of 2 unchanged.\ns2 moved from 5 to 10.\n"
    ));
    for options in ["--regrade-all", "--seed 2", "--seed 2 --no-sandbox"] {
        assert!(told(options).starts_with("Graded 3 submissions.\nThe reports"), "{options}");
    }
}

#[test]
fn marks_under_another_rubric_are_replaced_whole_or_not_at_all() {
    let dir = class_of_three();
    dir.write("r.toml", "version = 2\npoints.valid_key = 20");
    dir.samekey(&format!("grade-class late {QUICK} --rubric r.toml"))
        .cannot_run("2 marks made under another rubric");
    assert_eq!(marks(&dir), ["s1 5", "s2 5", "s3 5"]);
    dir.samekey(&format!("grade-class all {QUICK} --rubric r.toml")).exits(0);
    assert_eq!(marks(&dir), ["s1 10", "s2 10", "s3 10"]);
}

#[test]
fn a_mark_outlives_a_failure_of_the_grader_and_damaged_results_are_left_alone() {
    let dir = class_of_three();
    let mut without_python = dir.binary(&format!("grade-class all {QUICK} --regrade-all"));
    crate::support::Ran::of(without_python.env("PATH", ""), b"").exits(2);
    assert_eq!(marks(&dir), ["s1 5", "s2 5", "s3 5"]);
    dir.write("torn/s1.zip", "PK").samekey(&format!("grade-class torn {QUICK}")).exits(0);
    assert_eq!(marks(&dir)[0], "s1 5");
    for damaged in ["{", ""] {
        dir.write("marks/results.json", damaged)
            .samekey(&format!("grade-class late {QUICK}"))
            .cannot_run("cannot read the earlier marks");
        assert_eq!(marks(&dir).len(), 3);
    }
}

#[test]
fn the_first_release_s_results_are_kept_and_marked_as_earlier() {
    let dir = Workdir::new();
    dir.write(
        "marks/results.json",
        std::fs::read(in_project("tests/released/json-1/grade-class.json")).unwrap(),
    );
    let ran =
        dir.write("late/b/lab.py", LAB).samekey(&format!("grade-class late {QUICK}")).exits(0);
    assert!(ran.err.contains("1 earlier mark may be of another rubric"), "{}", ran.err);
    let rows: Vec<_> = dir
        .read("marks/gradebook.csv")
        .lines()
        .map(|row| (row[..2].to_owned(), row.contains("earlier samekey")))
        .collect();
    assert_eq!(rows[1..], [("ad".to_owned(), true), ("b,".to_owned(), false)]);
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_keeps_those_that_finished_and_leaves_no_copies_behind() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let dir = class_of_three();
    dir.write("r.toml", "version = 2\nlimits = { seconds = 600, total_seconds = 600 }");
    dir.samekey(&format!("grade-class all {QUICK} --rubric r.toml")).exits(0);
    let hangs = "def valid_key(value):\n    open('is-hanging', 'w')\n    while True:\n        pass";
    dir.write("all/s1/lab.py", LAB).write("all/s2/lab.py", hangs).write("tmp/.keep", "");
    let mut command = dir.binary(&format!("grade-class all {QUICK} --jobs 1 --rubric r.toml"));
    let mut run = command.env("TMPDIR", dir.path("tmp")).stderr(Stdio::null()).spawn().unwrap();
    let temporary = || std::fs::read_dir(dir.path("tmp")).unwrap().flatten();
    while !temporary().any(|folder| folder.path().join("is-hanging").exists()) {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    dir.samekey(&format!("grade-class late {QUICK}")).cannot_run("another run is writing");
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", run.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(run.wait().unwrap().signal(), Some(2));
    assert_eq!(marks(&dir), ["s1 10", "s2 5", "s3 5"]);
    assert!(dir.read("marks/report.html").contains("The run has not finished"));
    assert_eq!(
        (temporary().count(), std::fs::read_dir(dir.path("marks/feedback")).unwrap().count()),
        (1, 3)
    );
}

#[test]
fn one_student_s_folder_is_not_taken_for_a_class() {
    let dir = class_of_three();
    dir.write("one/s3/mine.py", LAB).write("one/s3/helpers.py", "");
    dir.write("new/s4/mine.py", LAB).write("new/s4/notes.txt", "");
    for class in ["one", "new"] {
        dir.samekey(&format!("grade-class {class} {QUICK}")).exits(0);
    }
    assert_eq!(marks(&dir), ["s1 5", "s2 5", "s3 10", "s4 10"]);
}
