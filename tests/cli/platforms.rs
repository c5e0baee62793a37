//! Files as Canvas, Moodle and browsers really write them.

use serde_json::json;

use crate::roster::{grade, gradebook, half_right};
use crate::support::{LAB, Workdir, edited, graded, zipped};

const KEY_TEST: &str = r#"re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value)"#;
const HELPER: &str =
    "import re\ndef fits(value):\n    return re.fullmatch('[A-Za-z0-9_-]{1,64}', value)";

fn with_helper(module: &str) -> String {
    format!("{}\nfrom {module} import fits", edited(LAB, &[(KEY_TEST, "fits(value)")]))
}

#[test]
fn marks_are_scaled_to_canvas_s_maximum_however_it_is_written() {
    let dir = Workdir::new();
    dir.write("class/one_101_1_lab.py", half_right());
    let run = |header: &str, maximum: &str, options: &str| {
        dir.write(
            "r.csv",
            format!(
                "Student;ID;Section;{header}\nPoints Possible;;;{maximum}\nOne;101;;\nTwo;102;;7\n"
            ),
        );
        grade(&dir, &format!("class --roster r.csv --format canvas {options}"))
    };
    let (usual, file) = ("Idempotency lab (7)", |mark| {
        format!("Student,ID,Section,Idempotency lab (7)\nOne,101,,{mark}\n")
    });
    for maximum in ["1000", "1,000.00", "1.000,00", "1\u{202f}000,00", "1'000.00", "1,000"] {
        assert_eq!(run(usual, maximum, "").exits(0).out, file(500), "{maximum}");
    }
    assert_eq!(
        run("Idempotency\u{a0}lab（７）", "20,00", "").exits(0).out.replace('\u{a0}', " "),
        file(10)
    );
    assert_eq!(run(usual, "100.00", "--scale=false").exits(0).out, file(5));
    for maximum in ["", "0.00", "1,0,0"] {
        run(usual, maximum, "").cannot_run("--scale=false");
    }
}

#[test]
fn the_commonest_due_date_in_a_worksheet_is_no_override() {
    let dir = Workdir::new();
    let mut sheet =
        "Identifier,Full name,Status,Due date,Grade,Maximum grade,Last modified (submission)\n"
            .to_owned();
    for (number, day) in [(1, 9), (2, 9), (3, 16)] {
        dir.write(&format!("class/P{number}_{number}_assignsubmission_file/lab.py"), LAB);
        let [due, submitted] = [
            format!("Monday, {day} March 2026, 11:59 PM"),
            "Thursday, 5 March 2026, 10:00 AM".into(),
        ];
        sheet += &format!(
            "Participant {number},P{number},Submitted for grading,{due:?},,10.00,{submitted:?}\n"
        );
    }
    // With no-break spaces, as it comes from a web page.
    dir.write("r.toml", "[late]\ndue\u{a0}=\u{a0}2026-03-02T23:59:00Z\npercent_per_day = 10")
        .write("w.csv", sheet);
    grade(&dir, "class --roster w.csv --rubric r.toml --out marks").exits(0);
    assert_eq!(gradebook(&dir, "score"), ["7", "7", "10"]);

    // Where one of the dates is the rubric's, the others are overrides, however many have them.
    let sheet = dir.read("w.csv").replace("16 March", "2 March");
    dir.write("w.csv", sheet);
    grade(&dir, "class --roster w.csv --rubric r.toml --out marks").exits(0);
    assert_eq!(gradebook(&dir, "score"), ["10", "10", "7"]);
}

#[test]
fn a_brazilian_worksheet_is_filled_in_and_a_regrade_says_which_box_to_tick() {
    let dir = Workdir::new();
    dir.write("class/Ana_1_assignsubmission_file/lab.py", half_right());
    let told = |entered: &str| {
        dir.write("w.csv", format!("Identificador;Nome completo;Nota;Nota máxima\nParticipante 1;Ana;{entered};25,00\nParticipante 2;Rui;9,00;25,00\n"));
        grade(&dir, "class --roster w.csv --out marks").exits(0).err.contains("tick the box")
    };
    assert_eq!(["", "3,00"].map(told), [false, true]);
    assert_eq!(
        Vec::from_iter(dir.read("marks/moodle.csv").lines().skip(1)),
        [r#"Participante 1,Ana,"12,5","25,00""#]
    );
}

#[test]
fn what_canvas_would_do_to_a_late_or_a_group_s_mark_is_told() {
    let dir = Workdir::new();
    dir.write("class/pair_LATE_101_1_lab.py", LAB).write("late.toml", "late.percent_per_day = 10");
    dir.write("r.csv", "Student,ID,Section\nOne,101,\nTwo,102,\n")
        .write("a.csv", "id,points\n102,-1");
    dir.write("g.csv", "canvas_user_id,group_name\n101,Pair\n102,Pair\n");
    let told = |options: &str| {
        let told =
            grade(&dir, &format!("class --roster r.csv --groups g.csv {options}")).exits(0).err;
        ["late policy in Canvas", "each student individually"].map(|words| told.contains(words))
    };
    assert_eq!(
        ["", "--rubric late.toml", "--adjust a.csv"].map(told),
        [[false, false], [true, false], [false, true]]
    );
}

#[test]
fn an_answer_is_found_and_imports_its_helper_whatever_was_done_to_their_names() {
    let notebook = json!({"cells": [{"cell_type": "code", "source": LAB}]}).to_string();
    let uuid = "3f2b8c1e-9d4a-4e6b-a1c7-5b0e2d9f7a3c";
    let files = [
        (format!("ninth_1_1_lab-{uuid}.py"), with_helper("helpers")),
        (format!("ninth_1_2_helpers-{uuid}.py"), HELPER.to_owned()),
        ("saved_2_3_lab.py.txt".into(), with_helper("helpers")),
        ("saved_2_4_helpers-2.py.txt".into(), HELPER.to_owned()),
        ("added_3_5_lab.ipynb.json".into(), notebook.clone()),
        ("replaced_4_6_lab.json".into(), notebook.clone()),
        ("exported_5_7_lab.py".into(), notebook),
        ("text_6_8_lab.txt".into(), LAB.to_owned()),
        ("notes_7_9_lab.txt".into(), half_right()),
        ("notes_7_10_latest.py".into(), LAB.to_owned()),
    ];
    let grades = graded(files, "--through 1 --cases 1");
    assert_eq!(Vec::from_iter(grades.values().map(|grade| grade["score"].clone())), [10; 7]);

    let source = with_helper("src.helpers");
    let project = zipped(&[
        ("mine/src/lab.py", source.as_bytes()),
        ("mine/src/helpers.py", HELPER.as_bytes()),
    ]);
    Workdir::new().write("s/handin.zip", project).samekey("grade s --through 1 --cases 1").exits(0);
}

#[test]
fn a_data_file_opens_whether_the_number_in_its_name_is_canvas_s_or_the_student_s() {
    let reading = |name: &str| format!("open({name:?}).close()\n{LAB}");
    let files = [
        ("a_1_1_lab.py", reading("events-2024.csv")),
        ("a_1_2_events-2024.csv", String::new()),
        ("b_2_3_lab.py", reading("events.csv")),
        ("b_2_4_events-1.csv", String::new()),
    ];
    let grades = graded(files, "--through 1 --cases 1");
    assert_eq!(json!([grades["a_1"]["notes"], grades["b_2"]["notes"]]), json!([[], []]));
}
