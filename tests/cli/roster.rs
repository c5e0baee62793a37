//! From each platform's export and roster to the file that it imports.

use std::collections::BTreeMap;

use crate::support::{LAB, Ran, Workdir, edited, zipped};

const CANVAS: &str =
    "Student,ID,SIS User ID,SIS Login ID,Section,Idempotency lab (4711),Current Score
,,,,,Manual Posting,
    Points Possible,,,,,10.00,(read only)
\"One, Student\",101,0071,one@example.edu,A,,
\"Two, Student\",102,0072,two@example.edu,A,EX,
\"Three, Student\",103,0073,three@example.edu,B,4.00,
\"Student, Test\",199,,ffff,A,,
";

const MOODLE: &str = "\u{feff}Identifier,\"Full name\",Status,Group,Grade,\"Maximum grade\",\"Last modified (submission)\",\"Last modified (grade)\",\"Feedback comments\"
\"Participant 31\",\"Student One\",\"Submitted for grading - 1 day 2 hours late\",\"Team A\",,\"20,00\",-,-,
\"Participant 32\",\"Student Two\",\"Submitted for grading\",\"Team A\",,\"20,00\",-,-,\"See me.\"
\"Participant 7\",\"Student Three\",\"No submission\",\"Team B\",,\"20,00\",-,-,
";

const GRADESCOPE: &str = "---
submission_7:
  :submitters:
  - :name: Student One
    :sid: '0071'
    :email: one@example.edu
  - :name: \"Student Thr\\xE9e\"
    :sid:
    :email: THREE@example.edu
  :created_at: 2026-03-02 12:30:00.938335000 Z
  :history:
  - :submitters:
    - :name: Nobody
    :created_at: 2026-03-09 07:30:05.262325000 Z
";

pub fn half_right() -> String {
    edited(LAB, &[("{1,64}", "{1,128}")])
}

pub fn grade(dir: &Workdir, arguments: &str) -> Ran {
    dir.samekey(&format!("grade-class --through 1 --cases 1 {arguments}"))
}

/// These columns of each row of the gradebook in `marks`.
pub fn gradebook(dir: &Workdir, columns: &str) -> Vec<String> {
    let rows = csv::Reader::from_path(dir.path("marks/gradebook.csv")).unwrap().into_deserialize();
    let line = |row: BTreeMap<String, String>| {
        Vec::from_iter(columns.split(' ').map(|name| &*row[name])).join("|")
    };
    rows.map(|row| line(row.unwrap())).collect()
}

fn canvas_class() -> Workdir {
    let dir = Workdir::new();
    let files = [
        ("onestudent_LATE_101_901_lab.py", LAB),
        ("team_3_102_902_lab.py", LAB),
        ("stranger_555_903_lab.py", LAB),
    ];
    dir.write("class.zip", zipped(&files.map(|(name, text)| (name, text.as_bytes()))))
        .write("roster.csv", CANVAS);
    dir
}

#[test]
fn canvas_gets_a_mark_for_its_own_assignment_and_no_row_for_the_rest() {
    let dir = canvas_class();
    let told = grade(&dir, "class.zip --roster roster.csv --out marks").exits(0).err;
    assert!(told.contains("stranger_555 (stranger) matches nobody"), "{told}");
    assert_eq!(
        gradebook(&dir, "platform_id status score late student_id"),
        ["103|missing|||0073", "101|graded|10|late|0071", "555|graded|10||", "102|graded|10||0072"]
    );
    assert_eq!(
        dir.read("marks/canvas.csv"),
        "Student,ID,Section,Idempotency lab (4711)\n\"One, Student\",101,A,10\nstranger,555,,10\n"
    );
}

#[test]
fn a_canvas_group_s_mark_goes_to_every_member_once_the_groups_are_known() {
    let dir = canvas_class();
    let told = grade(&dir, "class.zip --roster roster.csv --out marks").exits(0).err;
    assert!(told.contains("may be a group's: team_3. "), "{told}");

    let groups =
        "name,canvas_user_id,group_name\na,101,Team 4\nb,102,Team_3\nc,103,Team_3\nd,199,Team 4\n";
    let told =
        grade(dir.write("g.csv", groups), "class.zip --groups g.csv --out marks").exits(0).err;
    assert!(
        !told.contains("a group's") && told.contains("team_3/three@example.edu (4 to 10)"),
        "{told}"
    );
    grade(&dir, "class.zip --out marks").exits(0);
    assert_eq!(gradebook(&dir, "platform_id score"), ["101|10", "555|10", "103|10", "102|10"]);

    grade(&dir, "class.zip --groups g.csv").cannot_run("needs Canvas's gradebook");
    for (groups, cause) in [
        (CANVAS, "must have the columns"),
        (&groups.replace("103", "101"), "line 4: 101 is in two groups"),
        (&groups.replace(",1", ",9"), "puts nobody on the roster in a group"),
    ] {
        grade(dir.write("g.csv", groups), "class.zip --groups g.csv --out marks").cannot_run(cause);
    }
}

#[test]
fn points_that_stood_in_for_work_are_pointed_out_when_the_work_comes() {
    let dir = canvas_class();
    dir.write("a.csv", "id,points,reason\n103,6,By email\n");
    grade(&dir, "class.zip --roster roster.csv --adjust a.csv --out marks").exits(0);
    dir.write("late/threestudent_103_999_lab.py", LAB);
    let told = grade(&dir, "late --out marks").exits(0).err;
    for part in [
        "threestudent_103 moved from 6 to 16.",
        "threestudent_103 had 6 from --adjust alone",
        "more than Canvas's maximum: threestudent_103 (16).",
    ] {
        assert!(told.contains(part), "{told}");
    }
}

#[test]
fn a_moodle_draft_is_remarked_on_and_what_a_teacher_added_to_a_comment_stays() {
    let dir = Workdir::new();
    let comment = "<p>Well done. Score: 2 / 10. (Marked by samekey.) See me.</p>";
    let sheet = MOODLE
        .replace("See me.", comment)
        .replace("\"Submitted for grading\"", "Draft (not submitted)");
    dir.write("class/Team A_7_assignsubmission_file/lab.py", edited(LAB, &[("value", "ours")]))
        .write("sheet.csv", sheet);
    grade(&dir, "class --roster sheet.csv --out marks").exits(0);
    assert!(dir.read("marks/moodle.csv").contains(&comment.replace('2', "10")));
    assert_eq!(gradebook(&dir, "remark"), ["", "", "Moodle has it as a draft, not as submitted."]);
}

#[test]
fn a_roster_as_a_spreadsheet_saves_it_gives_the_same_gradebook() {
    let dir = canvas_class();
    let rows = |roster: Vec<u8>| {
        grade(dir.write("roster.csv", roster), "class.zip --roster roster.csv --out marks")
            .exits(0);
        gradebook(&dir, "id name status score")
    };
    let split_by =
        |delimiter| CANVAS.replace(", ", "\0").replace(',', delimiter).replace('\0', ", ");
    let utf16 =
        format!("\u{feff}{}", split_by("\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let clean = rows(CANVAS.into());
    for saved in [
        format!("sep=;\r\n{};;;;\r\n", split_by(";").replace('\n', "\r\n")).into(),
        CANVAS.replace(",101,", ",101.0,").into(),
        format!("Autumn term\n\n{CANVAS}").into(),
        utf16,
    ] {
        assert_eq!(rows(saved), clean);
    }
    for (roster, cause) in [
        ("a,b\n1,2\n".to_owned(), "none of the headers"),
        (CANVAS.replace("102", "101"), "lines 4 and 5 both have the id 101"),
        (CANVAS.replace("102", "1.02E+11"), "has rounded the id"),
        (MOODLE.replace("Maximum grade", "Scale"), "graded on a scale"),
    ] {
        grade(dir.write("bad.csv", roster), "class.zip --roster bad.csv").cannot_run(cause);
    }
}

#[test]
fn a_moodle_team_s_mark_goes_to_its_members_and_not_to_whoever_has_its_number() {
    let dir = Workdir::new();
    dir.write("class/Team A_7_assignsubmission_file/lab.py", half_right())
        .write("sheet.csv", MOODLE);
    dir.write("r.toml", "version = 2\nlate.percent_per_day = 10")
        .write("a.csv", "id,points,reason\n31,0.25,<b>\\\n");
    let options = "class --roster sheet.csv --rubric r.toml --adjust a.csv --out marks";
    let told = grade(&dir, &format!("{options} --scale=false")).exits(0).err;
    assert!(told.contains("maximum for this assignment is 20"), "{told}");
    assert_eq!(
        gradebook(&dir, "platform_id status score late penalty"),
        [
            "Participant 7|missing|||",
            "Participant 31|graded|3.25|1 d 2 h late|2",
            "Participant 32|graded|5||"
        ]
    );
    grade(&dir, &format!("{options} --scale")).exits(0);
    let sheet = dir.read("marks/moodle.csv");
    let ends =
        Vec::from_iter(sheet.lines().skip(1).map(|line| line.split_once("Team ").unwrap().1));
    assert_eq!(
        ends,
        [
            "A,\"6,5\",\"20,00\",-,-,\"Score: 3.25 / 10. Handed in 1 d 2 h late, which costs 2 points. Adjusted by +0.25: &lt;b&gt;&#92;. (Marked by samekey.)\"",
            "A,10,\"20,00\",-,-,See me.",
        ]
    );
    let zip = std::fs::File::open(dir.path("marks/moodle-feedback.zip")).unwrap();
    let mut zip = zip::ZipArchive::new(zip).unwrap();
    let shared = std::io::read_to_string(
        zip.by_name("Team A_7_assignsubmission_file_/feedback.txt").unwrap(),
    )
    .unwrap();
    assert!(
        shared.ends_with("Score: 5 / 10\n")
            && zip.len() == 1
            && !dir.path("marks/canvas.csv").exists()
    );

    grade(&dir, options).exits(0);
    assert_eq!(dir.read("marks/moodle.csv"), sheet);

    dir.write("sheet.csv", MOODLE.replace("Team B", "Team.A"));
    assert_eq!(
        grade(&dir, "class --roster sheet.csv --format csv")
            .exits(0)
            .out
            .matches(",missing,")
            .count(),
        1
    );
    dir.write("sheet.csv", MOODLE.replace("Team A", "Team C"));
    let unknown_team = grade(&dir, "class --roster sheet.csv --format csv").exits(0).out;
    assert_eq!(unknown_team.matches(",missing,").count(), 3);
}

#[test]
fn every_member_of_a_gradescope_group_gets_the_mark_and_canvas_gets_only_its_own_ids() {
    let dir = Workdir::new();
    dir.write("class/submission_7/lab.py", LAB).write("class/submission_metadata.yml", GRADESCOPE);
    dir.write(
        "r.toml",
        "version = 2\n[late]\ndue = 2026-03-02T13:00:00+01:00\npercent_per_day = 25",
    );
    grade(&dir, "class --rubric r.toml --out marks").exits(0);
    assert_eq!(
        gradebook(&dir, "name student_id email score late"),
        [
            "Student Thrée||THREE@example.edu|7.5|30 min late",
            "Student One|0071|one@example.edu|7.5|30 min late"
        ]
    );
    assert!(!dir.path("marks/canvas.csv").exists());
    grade(&dir, "class --format canvas").cannot_run("no Canvas ids");

    dir.write("a.csv", "id;points;reason\none@example.edu;excuse-late;ill\n")
        .write("roster.csv", CANVAS);
    grade(&dir, "class --rubric r.toml --out marks --roster roster.csv --adjust a.csv").exits(0);
    let canvas = dir.read("marks/canvas.csv");
    assert!(
        canvas.ends_with("(4711)\n\"One, Student\",101,A,10\n\"Three, Student\",103,B,7.5\n"),
        "{canvas}"
    );

    // A later submission has another number, and takes the earlier one's place.
    dir.write("later/submission_9/lab.py", half_right());
    dir.write("later/submission_metadata.yml", GRADESCOPE.replace("submission_7", "submission_9"));
    let told = grade(&dir, "later --rubric r.toml --out marks").exits(0).err;
    assert!(told.contains("submission_9/one@example.edu moved from 10 to 5."), "{told}");
    let canvas = dir.read("marks/canvas.csv");
    assert!(
        canvas.ends_with("(4711)\n\"One, Student\",101,A,5\n\"Three, Student\",103,B,2.5\n"),
        "{canvas}"
    );
    // One that cannot be opened does not, and the first counts again if it is in the next export.
    dir.write("torn/submission_11/lab.zip", "PK");
    dir.write("torn/submission_metadata.yml", GRADESCOPE.replace("submission_7", "submission_11"));
    grade(&dir, "torn --rubric r.toml --out marks").exits(0);
    assert_eq!(dir.read("marks/canvas.csv"), canvas);
    let printed = grade(&dir, "class --rubric r.toml --out marks --format canvas").exits(0).out;
    assert!(
        printed == dir.read("marks/canvas.csv") && printed.ends_with("103,B,7.5\n"),
        "{printed}"
    );
    grade(&dir, "class --out marks").cannot_run("this run has no --rubric");
    grade(dir.write("r.toml", "version = 2"), "class --rubric r.toml --out marks").exits(0);
    assert!(dir.read("marks/canvas.csv").ends_with("103,B,10\n"));
}

#[test]
fn work_that_came_after_the_worksheet_called_it_overdue_is_late() {
    let dir = Workdir::new();
    dir.write("class/Team B_8_assignsubmission_file/lab.py", LAB)
        .write("r.toml", "version = 2\nlate.percent_per_day = 10");
    dir.write(
        "sheet.csv",
        MOODLE.replace("No submission", "No submission - Assignment is overdue by: 3 days"),
    );
    let told = grade(&dir, "class --roster sheet.csv --rubric r.toml --out marks").exits(0).err;
    assert!(told.contains("a fresh worksheet"), "{told}");
    assert_eq!(gradebook(&dir, "score late")[2], "9|late");
}

#[test]
fn a_due_time_has_its_grace_its_days_and_its_limit() {
    let dir = Workdir::new();
    let times = ["02 12:00:00", "02 12:10:00", "02 12:10:01", "03 12:10:01", "09 00:00:00"];
    let mut metadata = String::new();
    for (number, time) in times.iter().enumerate() {
        dir.write(&format!("class/submission_{number}/lab.py"), LAB);
        metadata += &format!("submission_{number}:\n  :created_at: 2026-03-{time}.000000000 Z\n");
    }
    let late =
        "due = '2026-03-02T12:00Z'\ngrace_minutes = 10\npercent_per_day = 10\nmost_percent = 50";
    dir.write("class/submission_metadata.yml", metadata)
        .write("r.toml", format!("version = 2\n[late]\n{late}"));
    grade(&dir, "class --rubric r.toml --out marks").exits(0);
    assert_eq!(gradebook(&dir, "score"), ["10", "10", "9", "8", "5"]);
    grade(dir.write("r.toml", "late.due = 2026-03-02T12:00:00"), "class --rubric r.toml")
        .cannot_run("its offset from UTC");
}

#[test]
fn adjustments_outlive_a_regrade_and_one_for_nobody_stops_the_run() {
    let dir = canvas_class();
    dir.write(
        "a.csv",
        "id,points,reason\n101,2.5,Written answers\n71,-1,=1+1\n103,6,By email\n102,-99,\n",
    );
    grade(&dir, "class.zip --roster roster.csv --adjust a.csv --out marks").exits(0);
    assert_eq!(gradebook(&dir, "score adjustment"), ["6|6", "11.5|1.5", "10|", "0|-99"]);
    assert!(
        dir.read("marks/feedback/onestudent_101.txt")
            .contains("Adjusted by +2.5: Written answers.")
    );

    let told = grade(dir.write("late/onestudent_101_999_lab.py", half_right()), "late --out marks")
        .exits(0)
        .err;
    assert!(told.contains("onestudent_101 moved from 11.5 to 6.5."), "{told}");
    for (table, cause) in [
        (
            "id,points,reason\n1011,1,x",
            "line 2: nobody has the id \"1011\"; the nearest is \"101\"",
        ),
        ("id,points,reason\n101,2,5,x", "line 2 has more cells"),
        ("id,points,reason\n101,two,x", "line 2: expected points"),
        ("101,2,x", "must begin with the header"),
    ] {
        grade(dir.write("a.csv", table), "class.zip --adjust a.csv --out marks").cannot_run(cause);
    }
    assert_eq!(gradebook(&dir, "score"), ["6", "6.5", "10", "0"]);
}

#[test]
fn shards_merge_into_the_marks_of_one_run_and_only_all_of_them_do() {
    let dir = canvas_class();
    grade(&dir, "class.zip --roster roster.csv --out whole").exits(0);
    for number in 1..=4 {
        grade(&dir, &format!("class.zip --roster roster.csv --shard {number}/4 --out {number}"))
            .exits(0);
        assert!(!dir.read(&format!("{number}/gradebook.csv")).contains("missing"));
    }
    dir.samekey("merge-class 1 2 4 --out marks").cannot_run("these shards are missing: 3/4");
    dir.samekey("merge-class 1 2 3 4 2 --out marks").cannot_run("are both shard 2/4");
    dir.samekey("merge-class 1 whole --out marks").cannot_run("was not graded with --shard");
    grade(&dir, "class.zip --shard 1/4 --out whole").cannot_run("holds a whole class");
    dir.samekey("merge-class 1 2 3 4 --out marks").exits(0);
    for file in
        ["results.json", "gradebook.csv", "canvas.csv", "report.html", "feedback/team_3.txt"]
    {
        assert_eq!(
            dir.read(&format!("marks/{file}")),
            dir.read(&format!("whole/{file}")),
            "{file}"
        );
    }
    dir.write("1/kept/roster.csv", CANVAS.replace("Three", "Four"));
    dir.samekey("merge-class 1 2 3 4 --out marks").cannot_run("differ; give the one that counts");
}

#[test]
fn a_notebook_s_markdown_is_passed_on_as_written_answers() {
    let cell = |kind, source| serde_json::json!({"cell_type": kind, "source": source});
    let cells = [
        cell("markdown", "### Code"),
        cell("code", LAB),
        cell("markdown", "### Why?"),
        cell("markdown", "Because."),
    ];
    let dir = Workdir::new();
    dir.write("class/a.ipynb", serde_json::json!({"cells": cells}).to_string());
    let written =
        grade(&dir, "class --format json").exits(0).json()["submissions"][0]["written_answers"]
            .clone();
    assert_eq!(written, serde_json::json!([{"question": "Why?", "answer": "Because."}]));
}
