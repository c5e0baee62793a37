//! A mark depends on the submission alone, or it is held.

use crate::roster::{grade, gradebook, half_right};
use crate::support::{LAB, Ran, Workdir, in_project, lab_and};

const ROSTER: &str =
    "Student,ID,Section,Idempotency lab (7)\nPoints Possible,,,10\nOne,101,,\nTwo,102,,3\n";
const HANGS: &str = "def valid_key(value):\n    while True:\n        pass";

fn durable() -> String {
    std::fs::read_to_string(in_project("src/labs/durable/python/durable.py")).unwrap()
}

fn class_with(first: &str) -> Workdir {
    let dir = Workdir::new();
    dir.write("class/one_101_1_lab.py", first)
        .write("class/two_102_2_lab.py", LAB)
        .write("r.csv", ROSTER);
    dir.write("brief.toml", "limits = { seconds = 600, total_seconds = 2 }");
    dir
}

fn uploaded(dir: &Workdir) -> Vec<String> {
    dir.read("marks/canvas.csv").lines().skip(1).map(String::from).collect()
}

/// The adjustment that settles the first held mark in the gradebook.
fn settling(dir: &Workdir, id: u32) -> String {
    let gradebook = dir.read("marks/gradebook.csv");
    let word = gradebook.split(' ').find(|word| word.starts_with("settle-")).unwrap();
    format!("{id},{word}\n")
}

#[test]
fn a_held_mark_leads_the_reports_is_not_uploaded_and_is_graded_again_until_it_is_settled() {
    let dir = class_with(HANGS);
    let run = |more: &str| {
        grade(&dir, &format!("class --roster r.csv --rubric brief.toml --out marks {more}"))
    };
    let notice = "Held, because the time for grading ran out: one_101.";
    assert!(run("").exits(0).out.starts_with(notice));
    assert!(dir.read("marks/report.html").contains(notice));
    assert!(dir.read("marks/feedback/one_101.txt").contains("This mark is not final"));
    assert_eq!(gradebook(&dir, "status score"), ["held|", "graded|10"]);

    // Points that are given for something else do not release it.
    dir.write("a.csv", "id,points\n101,2\n");
    assert!(
        run("--adjust a.csv")
            .exits(0)
            .err
            .starts_with("Graded 1 submission, and kept the marks of 1")
    );
    assert_eq!(uploaded(&dir), ["Two,102,,10"]);
    run("--fail-under 0").exits(2);

    // Nor is it forgotten in a run on other students.
    dir.write("late/two_102_2_lab.py", LAB);
    let late = grade(&dir, "late --rubric brief.toml --out marks --fail-under 0");
    assert!(late.exits(2).out.starts_with(notice));

    dir.write("a.csv", format!("id,points\n101,2\n{}", settling(&dir, 101)));
    let settled = run("--adjust a.csv").exits(0);
    assert!(settled.err.starts_with("Graded 0") && !settled.out.contains("Held"));
    assert_eq!(uploaded(&dir), ["One,101,,2", "Two,102,,10"]);
    assert!(!dir.read("marks/feedback/one_101.txt").contains("not final"));
}

#[test]
fn settling_a_mark_does_not_release_a_later_one() {
    let dir = class_with(&durable());
    let command = "grade-class class --through 1 --cases 1 --roster r.csv --out marks";
    dir.samekey(command).exits(0);
    dir.write("a.csv", format!("id,points\n{}", settling(&dir, 101)));
    dir.samekey(&format!("{command} --adjust a.csv")).exits(0);
    assert_eq!(uploaded(&dir), ["One,101,,0", "Two,102,,10"]);

    dir.write("class/one_101_1_lab.py", LAB);
    let failed = Ran::of(dir.binary(command).env("PATH", ""), b"").exits(2);
    assert!(failed.out.lines().any(|line| line.starts_with("two_102") && line.contains("10 / 10")));
    assert_eq!(uploaded(&dir), ["Two,102,,10"]);
}

#[test]
fn a_mark_that_is_held_under_a_new_rubric_replaces_the_old_one_and_can_be_settled() {
    let dir = class_with(HANGS);
    dir.write("quick.toml", "limits.seconds = 0.2");
    grade(&dir, "class --roster r.csv --rubric quick.toml --out marks").exits(0);
    grade(&dir, "class --rubric brief.toml --out marks").exits(0);
    assert_eq!(gradebook(&dir, "status"), ["held", "graded"]);
    dir.write("a.csv", format!("id,points\n{}", settling(&dir, 101)));
    grade(&dir, "class --rubric brief.toml --adjust a.csv --out marks").exits(0);
    assert_eq!(uploaded(&dir), ["One,101,,0", "Two,102,,10"]);
}

#[test]
fn a_mark_that_was_stored_with_laws_untried_and_no_hold_is_held() {
    let dir = class_with(HANGS);
    grade(&dir, "class --roster r.csv --rubric brief.toml --out marks").exits(0);
    let mut stored: serde_json::Value =
        serde_json::from_str(&dir.read("marks/results.json")).unwrap();
    stored["submissions"][0].as_object_mut().unwrap().remove("held").unwrap();
    dir.write("marks/results.json", stored.to_string()).write("late/two_102_2_lab.py", LAB);
    grade(&dir, "late --rubric brief.toml --out marks").exits(0);
    assert_eq!(uploaded(&dir), ["Two,102,,10"]);
}

#[test]
fn a_failure_on_a_later_submission_with_another_id_holds_the_person_s_mark() {
    let dir = class_with(&half_right());
    let options = "--through 1 --cases 1 --roster r.csv --out marks";
    dir.samekey(&format!("grade-class class {options}")).exits(0);
    dir.write("late/101.py", LAB);
    Ran::of(dir.binary(&format!("grade-class late {options}")).env("PATH", ""), b"").exits(2);
    assert_eq!(uploaded(&dir), ["Two,102,,10"]);
}

#[test]
fn an_answer_to_an_earlier_lab_in_the_same_folder_holds_nothing() {
    let dir = Workdir::new();
    dir.write("own/lab.py", LAB).write("own/durable.py", durable() + "def lookup(*_): pass");
    dir.samekey("grade own --lab durable --through 1 --cases 1").exits(1);
}

#[test]
fn new_work_that_cannot_be_graded_holds_the_earlier_mark_and_does_not_lose_it() {
    let dir = class_with(&half_right());
    let command = "grade-class class --through 1 --cases 1 --roster r.csv --out marks";
    dir.samekey(command).exits(0);
    dir.write("class/one_101_1_lab.py", LAB);
    Ran::of(dir.binary(command).env("PATH", ""), b"").exits(2);
    assert_eq!(uploaded(&dir), ["Two,102,,10"]);
    assert!(dir.read("marks/feedback/one_101.txt").ends_with("Score: 5 / 10\n"));
    dir.samekey(command).exits(0);
    assert_eq!(uploaded(&dir), ["One,101,,10", "Two,102,,10"]);
}

#[test]
fn an_answer_to_another_lab_is_held_and_one_that_is_only_wrong_is_not() {
    let dir = class_with(&durable());
    dir.write(
        "class/two_102_2_lab.py",
        "def execute(): pass\ndef claim(): pass\ndef replay(): pass",
    );
    assert!(
        grade(&dir, "class --roster r.csv --out marks")
            .exits(0)
            .out
            .contains("needs --lab durable")
    );
    assert_eq!(uploaded(&dir), ["Two,102,,0"]);

    dir.write("hidden.toml", "feedback.visibility = 'hidden'");
    let alone = dir
        .samekey("grade class/one_101_1_lab.py --rubric hidden.toml --format gradescope")
        .exits(2);
    assert_eq!(alone.json()["output"], "This mark is not final. Tell your instructor.");
}

#[test]
fn no_answer_can_import_a_correct_one() {
    let dir = Workdir::new();
    for source in
        ["from samekey_correct import *", "from __main__ import correct\nlookup = correct.lookup"]
    {
        dir.write("durable.py", source);
        assert_eq!(
            dir.samekey("grade durable.py --lab durable --through 1 --format json").json()["score"],
            0
        );
    }
}

#[cfg(unix)]
#[test]
fn a_stored_mark_is_not_trusted_once_the_python_or_the_program_has_changed() {
    let dir = class_with(LAB);
    Ran::of(dir.command("python3").args(["-m", "venv", "--without-pip", "own"]), b"").exits(0);
    let options = "grade-class class --through 1 --cases 1 --out marks --python own/bin/python";
    let graded = |mut command: std::process::Command| {
        Ran::of(&mut command, b"").exits(0).err[..8].to_owned()
    };
    assert_eq!([(); 2].map(|()| graded(dir.binary(options))), ["Graded 2", "Graded 0"]);

    let library = std::fs::read_dir(dir.path("own/lib")).unwrap().next().unwrap().unwrap().path();
    std::fs::create_dir(library.join("site-packages/helper-1.0.dist-info")).unwrap();
    assert_eq!(graded(dir.binary(options)), "Graded 2");

    let mut rebuilt = dir.command("sh");
    let script = format!("cp \"$0\" rebuilt && echo >>rebuilt && ./rebuilt {options}");
    rebuilt.args(["-c", &script, env!("CARGO_BIN_EXE_samekey")]);
    assert_eq!(graded(rebuilt), "Graded 2");
}

#[cfg(target_os = "linux")]
#[test]
fn a_class_is_not_graded_without_its_guards_unless_that_is_asked_for() {
    let dir = class_with(LAB);
    let run = |options: &str| {
        let mut command = dir.binary(&format!("grade-class class --through 1 --cases 1 {options}"));
        Ran::of(command.env("SAMEKEY_LANDLOCK_ABI", "0"), b"")
    };
    run("").cannot_run("pass --no-sandbox");
    grade(&dir, "class --allow-read class").cannot_run("pass --no-sandbox");
    run("--no-sandbox").exits(0);
}

#[cfg(target_os = "linux")]
#[test]
fn an_answer_is_charged_for_its_own_waiting_and_not_for_a_pause() {
    let dir = Workdir::new();
    dir.write("r.toml", "through = 1\ncases = 1\nlimits.seconds = 0.5");
    dir.write(
        "sleeps.py",
        "import time\ndef valid_key(value):\n    while True:\n        time.sleep(0.001)",
    );
    assert!(
        dir.samekey("grade sleeps.py --rubric r.toml").exits(1).out.contains("no answer within")
    );

    // The first call waits for the pause to end, and that lasts longer than both limits.
    let waits = "import os\ncheck = valid_key\ndef valid_key(value):\n    if not os.path.exists('go'):\n        open('ready', 'w')\n        while not os.path.exists('go'): pass\n    return check(value)";
    dir.write("r.toml", "through = 1\ncases = 1\nlimits = { seconds = 3, total_seconds = 4 }");
    dir.write("waits.py", lab_and(waits)).write("tmp/.keep", "");
    let script = r#""$0" grade waits.py --rubric r.toml & own=$!
        until ready=$(ls tmp/.tmp*/ready 2>/dev/null); do kill -0 $own || exit 3; sleep 0.01; done
        family() { echo "$1"; for child in $(cat /proc/$1/task/*/children); do family "$child"; done; }
        all=$(family $own)
        kill -STOP $all; sleep 5; touch "$(dirname "$ready")/go"; kill -CONT $all; wait $own"#;
    let mut shell = dir.command("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_samekey")]).env("TMPDIR", dir.path("tmp"));
    assert!(!Ran::of(&mut shell, b"").exits(0).out.contains("note"));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the right to mount a small disk"]
fn marks_that_are_lost_on_a_full_disk_are_held() {
    let dir = class_with(&half_right());
    let script = r#"mkdir tmp && mount -t tmpfs -o size=4m small tmp &&
        TMPDIR=$PWD/tmp "$0" grade-class class --through 1 --cases 1 --roster r.csv --out marks"#;
    let mut shell = dir.command("unshare");
    shell.args(["--map-root-user", "--mount", "sh", "-c", script, env!("CARGO_BIN_EXE_samekey")]);
    assert!(
        Ran::of(&mut shell, b"")
            .exits(0)
            .out
            .starts_with("Held, because the grader's disk was nearly full")
    );
    assert_eq!(uploaded(&dir), ["Two,102,,10"]);
}

#[test]
#[ignore = "builds the Rust scaffold, from the package registry"]
fn a_cache_of_builds_may_be_moved_and_a_damaged_one_holds_the_mark() {
    let dir = Workdir::new();
    dir.write("lib.rs", crate::support::RUST_LAB);
    let grade = |cache| {
        let mut command = dir.binary("grade lib.rs --through 1 --cases 1 --format json");
        crate::support::Ran::of(command.env("SAMEKEY_CACHE", dir.path(cache)), b"")
    };
    grade("first").exits(0);
    std::fs::rename(dir.path("first"), dir.path("second")).unwrap();
    grade("second").exits(0);
    let files = walkdir::WalkDir::new(dir.path("second")).into_iter().flatten();
    for file in files.filter(|file| file.file_name().to_string_lossy().starts_with("libsha2")) {
        std::fs::write(file.path(), "").unwrap();
    }
    let ran = grade("second").exits(2);
    assert!((ran.out + &ran.err).contains("cannot build even an empty program"));
}
