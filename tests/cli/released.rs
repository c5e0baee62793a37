//! What an earlier release stored still opens whole. Files in `tests/released` are never edited.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use samekey::{ExecuteError, Records};
use serde_json::{Value, json};

use crate::load::counts;
use crate::service::Service;
use crate::support::{PYTHON, Ran, Workdir, by_id, edited, in_project, losses};

fn stored(path: &str) -> String {
    fs::read_to_string(in_project("tests/released").join(path)).unwrap()
}

fn stored_json(path: &str) -> Value {
    serde_json::from_str(&stored(path)).unwrap()
}

/// The names in a stored folder, sorted.
fn listed(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(in_project("tests/released").join(folder)).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    assert!(!names.is_empty(), "{folder}");
    names.sort();
    names
}

/// A working folder with a copy of each stored folder, under its own name.
fn dir_with(folders: &[&str]) -> Workdir {
    fn copy(dir: &Workdir, path: &str) {
        if in_project("tests/released").join(path).is_dir() {
            listed(path).iter().for_each(|name| copy(dir, &format!("{path}/{name}")));
        } else {
            dir.write(path, stored(path));
        }
    }
    let dir = Workdir::new();
    folders.iter().for_each(|folder| copy(&dir, folder));
    dir
}

fn stem(file: &str) -> &str {
    Path::new(file).file_stem().unwrap().to_str().unwrap()
}

/// The correct answer to a lab, with the functions in `rubric-1/LAB/NAME.py` in place of its own.
fn answer(lab: &str, name: &str) -> String {
    let right = stored(if lab == "loader" { "rubric-1/load_events.py" } else { "rubric-1/lab.py" });
    format!("{right}\n\n{}", stored(&format!("rubric-1/{lab}/{name}.py")))
}

fn column(rows: &Value, member: &str) -> Vec<String> {
    let text = |cell: &Value| cell.as_str().map_or_else(|| cell.to_string(), str::to_owned);
    rows.as_array().unwrap().iter().map(|row| text(&row[member])).collect()
}

/// Every member's path with its type, and with its value too where programs branch on that.
fn members(path: &str, value: &Value, found: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    };
    found.insert(format!("{path}: {kind}"));
    if value.is_u64() {
        found.insert(format!("{path}: whole"));
    }
    if [".schema", ".version", ".status", ".set"].iter().any(|name| path.ends_with(name)) {
        found.insert(format!("{path} = {value}"));
    }
    match value {
        // Which ops a search finds may change. `witness-1` holds their form.
        Value::Array(items) if !path.ends_with(".ops") => {
            items.iter().for_each(|item| members(&format!("{path}[]"), item, found));
        }
        Value::Object(object) => {
            object.iter().for_each(|(name, item)| members(&format!("{path}.{name}"), item, found));
        }
        _ => {}
    }
}

#[track_caller]
fn has_every_member_of(sample: &str, runs: &[Ran]) {
    let sample = stored_json(&format!("json-1/{sample}.json"));
    let [mut then, mut now] = [BTreeSet::new(), BTreeSet::new()];
    members("", &sample, &mut then);
    runs.iter().for_each(|ran| members("", &ran.json(), &mut now));
    let lost: Vec<_> = then.difference(&now).collect();
    assert!(lost.is_empty(), "lost: {lost:#?}");
}

#[test]
fn targets_of_version_1_know_their_rows_and_take_more() {
    let dir = Workdir::new();
    for file in fs::read_dir(in_project("tests/released/load-1")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), dir.path("").join(file.file_name())).unwrap();
    }
    let database = rusqlite::Connection::open(dir.path("t.db")).unwrap();
    database.execute_batch(&dir.read("t.sql")).unwrap();
    dir.write("more.csv", "id,at\n3,2025-03-04\n");
    let before = ["t.csv", "t.jsonl"].map(|name| (name, dir.read(name)));
    for target in ["t.csv", "t.jsonl", "t.db"] {
        let options = format!("--key id,at --time at --number n --keep last --into {target}");
        assert_eq!(counts(&dir, &format!("e.csv more.csv {options}")), [3, 1, 0, 2, 0, 3]);
    }
    assert!(before.iter().all(|(name, text)| dir.read(name).starts_with(text)));
}

#[test]
fn witnesses_of_version_1_from_a_hunt_hold_on_the_reference_and_kill_their_mutants() {
    let dir = dir_with(&["witness-1"]);
    for file in listed("witness-1/hunt") {
        let replay = format!("replay witness-1/hunt/{file} --format json");
        let witness = stored_json(&format!("witness-1/hunt/{file}"));
        // The report's own copy shows that nothing was dropped in reading.
        assert_eq!(dir.samekey(&replay).exits(0).json()["witnesses"][0]["witness"], witness);
        let killed = dir.samekey(&format!("{replay} --mutant {}", stem(&file))).exits(1).json();
        assert_eq!(killed["witnesses"][0]["law"], witness["law"], "{file}");
    }
}

#[test]
fn witnesses_of_version_1_of_a_layer_hold_on_the_reference_and_kill_their_mutants() {
    let dir = dir_with(&["witness-1/layer"]);
    dir.samekey("replay witness-1/layer").exits(0);
    for file in listed("witness-1/layer") {
        dir.samekey(&format!("replay witness-1/layer/{file} --mutant {}", stem(&file))).exits(1);
    }
}

#[test]
fn witnesses_of_version_1_from_a_grade_hold_on_the_reference_and_fail_their_answers() {
    let dir = dir_with(&["witness-1"]);
    for lab in ["requests", "loader"] {
        dir.samekey(&format!("replay witness-1/{lab}")).exits(0);
        for file in listed(&format!("witness-1/{lab}")) {
            dir.write("answer.py", answer(lab, stem(&file)));
            dir.samekey(&format!("replay witness-1/{lab}/{file} --submission answer.py")).exits(1);
        }
    }
}

#[test]
fn every_op_and_value_of_version_1_is_read_whole_and_sent_as_protocol_1_has_it() {
    let dir = dir_with(&["witness-1", "protocol-1"]);
    for lab in ["requests", "loader"] {
        let file = format!("witness-1/every-op-{lab}.json");
        let replay = format!("replay {file} --format json");
        let read = dir.samekey(&replay).exits(0).json();
        assert_eq!(read["witnesses"][0]["witness"], stored_json(&file));
        dir.write("answer.py", answer(lab, "right"));
        dir.samekey(&format!("{replay} --submission answer.py")).exits(0);
        through_worker(&dir, &replay, "answer.py").exits(0);
    }
    dir.samekey("replay witness-1/deep.json").exits(0);
    dir.samekey("replay witness-1/deep.json --mutant default-separators").exits(1);
}

#[test]
fn a_witness_may_name_any_law_of_the_first_release() {
    let dir = Workdir::new();
    let laws = stored("witness-1/laws.txt");
    let row = json!({"dict": [["user_id", "1"], ["event_type", "a"], ["event_ts", "2025-03-04 10:51:00"]]});
    for (lab, law) in laws.lines().map(|line| line.split_once(' ').unwrap()) {
        let op = match lab {
            "loader" => json!({"op": "fact_key", "row": row}),
            _ => json!({"op": "valid_key", "value": "a"}),
        };
        dir.write(
            &format!("w/{law}.json"),
            json!({"version": 1, "law": law, "ops": [op]}).to_string(),
        );
    }
    let replayed = dir.samekey("replay w --format json").exits(0).json();
    assert_eq!(column(&replayed["witnesses"], "status"), vec!["held"; laws.lines().count()]);
}

/// Grades each stored answer to the lab. The points that faults cost have changed since the marks
/// beside the rubric were stored, but not the maximum or what a right answer earns.
fn is_marked_as_version_2(lab: &str, rubric: &str) -> Ran {
    let dir = dir_with(&["rubric-1"]);
    for file in listed(&format!("rubric-1/{lab}")) {
        dir.write(&format!("class/{}/lab.py", stem(&file)), answer(lab, stem(&file)));
    }
    if lab == "requests" {
        dir.write("class/right/test_lab.py", stored("rubric-1/test_lab.py"));
    }
    let keys = stored(&format!("rubric-1/{rubric}.toml")).replace("version = 1\n", "");
    dir.write("2.toml", format!("version = 2\n{keys}"));
    let grade = |file: &str| {
        dir.samekey(&format!("grade-class class --rubric {file} --out marks --format json"))
            .exits(0)
    };
    let ran = grade(&format!("rubric-1/{rubric}.toml"));
    let right = &by_id(&ran)["right"];
    let steps = column(&right["steps"], "score").join(" ");
    let line = format!("right: {} of {}; steps {steps};", right["score"], right["max_score"]);
    assert!(stored(&format!("rubric-1/{rubric}.marks")).contains(&line), "{line}");
    assert!(grade("2.toml").err.contains("Graded 0 submissions"));
    ran
}

#[test]
fn a_rubric_of_version_1_is_read_whole_and_marked_by_the_one_set_of_rules() {
    assert_eq!(is_marked_as_version_2("requests", "requests-1").json()["title"], "Week 3");
    assert_eq!(is_marked_as_version_2("loader", "loader-1").json()["title"], "Week 4");
}

#[test]
fn so_is_a_rubric_with_no_version() {
    let grades = by_id(&is_marked_as_version_2("requests", "requests-no-version"));
    assert_eq!([&grades["unfinished"], &grades["lenient"]].map(losses), ["3", "6"]);
    is_marked_as_version_2("loader", "loader-no-version");
}

#[test]
fn a_rubric_of_version_1_still_decides_what_students_see() {
    let dir = dir_with(&["rubric-1"]);
    dir.write("lab.py", answer("requests", "bytes-decoded"));
    let grade = |rubric: &str| {
        let options = "--through 1 --report gradescope=results.json --report json=grade.json";
        let shown = dir.samekey(&format!("grade lab.py --rubric {rubric} {options}")).exits(1).out;
        let [results, grade] = ["results.json", "grade.json"]
            .map(|name| serde_json::from_str::<Value>(&dir.read(name)).unwrap());
        let fault = &grade["steps"][0]["findings"][0];
        let is_shown = ["law", "input"].map(|part| shown.contains(fault[part].as_str().unwrap()));
        (is_shown, results["tests"][0]["visibility"].clone())
    };
    assert_eq!(grade("rubric-1/requests-1.toml"), ([true, false], json!("after_due_date")));
    for (show, is_shown, visibility) in [
        ("score", false, "hidden"),
        ("witness", true, "visible"),
        ("witness", true, "after_published"),
    ] {
        dir.write("r.toml", format!("[feedback]\nshow = {show:?}\nvisibility = {visibility:?}"));
        assert_eq!(grade("r.toml"), ([is_shown; 2], json!(visibility)));
    }
}

#[test]
fn an_accept_list_of_version_1_quiets_what_it_quieted() {
    let dir = Workdir::new();
    dir.samekey("new lab --lang rust").exits(0);
    dir.write("lab/src/lib.rs", stored("accept-1/answer.rs"));
    dir.write("lab/samekey-accept.toml", stored("accept-1/samekey-accept.toml"));
    // Written last, since a run that is older than the code is refused.
    for file in ["diff/1.diff", "diff/2.diff", "diff/3.diff", "outcomes.json"] {
        dir.write(&format!("run/{file}"), stored(&format!("accept-1/run/{file}")));
    }
    let ran = dir.samekey("audit lab --from run --cases 2 --format json").exits(1);
    let mutants = &ran.json()["mutants"];
    assert_eq!(column(mutants, "status"), ["gap", "accepted", "accepted"]);
    assert_eq!(
        column(mutants, "reason")[1..],
        ["Depth grows by one.", "Nesting past 100 levels is never judged."]
    );
    has_every_member_of("audit", &[ran]);
}

#[test]
fn probe_settings_of_version_1_are_all_obeyed() {
    let bodies = Arc::new(Mutex::new(Vec::<Value>::new()));
    let (seen, records) = (bodies.clone(), Mutex::new(Records::new()));
    let service = Service::start(move |call, run| {
        let (mut records, mut seen) = (records.lock().unwrap(), seen.lock().unwrap());
        let body: Value = serde_json::from_str(&call.body).unwrap();
        seen.push(body.clone());
        let action = || Some(json!(run())).filter(|_| !call.fails).ok_or(());
        let (tenant, key) = (&call.key, &call.tenant);
        match samekey::execute(&mut records, tenant, "PUT", &call.path, key, &body, action) {
            Ok(id) => (201, json!({"id": id, "served": seen.len()}).to_string()),
            Err(ExecuteError::Refused(_)) => (400, "refused".to_owned()),
            Err(ExecuteError::Action(())) => (500, "failed".to_owned()),
        }
    });
    let dir = dir_with(&["probe-1"]);
    let settings =
        edited(&stored("probe-1/probe.toml"), &[("http://127.0.0.1:8000", &service.url)]);
    let probe = |edits: &[(&str, &str)]| {
        dir.write("probe-1/probe.toml", edited(&settings, edits));
        let mut command = dir.binary("probe --config probe-1/probe.toml --cases 2 --format json --require resend-replays --skip old-key-runs-once");
        Ran::of(command.env("FIRST_TENANT", "secretone"), b"")
    };

    // Stripe refuses a key on another operation and replays an error, and this service does neither.
    let ran = probe(&[]).exits(1);
    let laws = &ran.json()["laws"];
    assert_eq!(crate::probe::letters_in(&ran.json()), "h-hhBBh");
    let law = laws.as_array().unwrap().iter().find(|law| law["law"] == "operations-apart").unwrap();
    assert_eq!(column(&law["witness"]["requests"], "method"), ["PUT", "POST"]);
    assert!(law["curl"].to_string().contains("X-Api-Version"));
    assert!(bodies.lock().unwrap().iter().all(|body| body["note"] == "fixed"));
    has_every_member_of("probe", &[ran]);

    probe(&[("version = 1\n", ""), ("stripe", "lab")]).exits(0);
    for (old, new, cause) in [
        ("max-requests = 900", "max-requests = 1", "--max-requests"),
        ("max-response = 4096", "max-response = 4", "--max-response"),
        ("timeout = 20.5", "timeout = 0", "--timeout"),
        ("authority.pem", "absent.pem", "absent.pem"),
    ] {
        let ran = probe(&[(old, new)]).exits(2);
        assert!(ran.err.contains(cause), "{}", ran.err);
    }
}

fn through_worker(dir: &Workdir, arguments: &str, worker_arguments: &str) -> Ran {
    let worker = format!("{PYTHON} protocol-1/worker.py {worker_arguments}");
    Ran::of(dir.binary(arguments).args(["--command", &worker]), b"")
}

#[test]
fn a_worker_of_protocol_1_grades_both_labs() {
    let dir = dir_with(&["protocol-1"]);
    for (lab, name, mode, lost) in [
        ("requests", "right", "", ""),
        ("requests", "right", "narrow", ""),
        ("requests", "exception-rebuilt", "plain", "8"),
        ("loader", "right", "plain", ""),
        ("loader", "no-min-or-max", "", "2"),
    ] {
        dir.write("answer.py", answer(lab, name));
        let grade = format!("grade answer.py --lab {lab} --cases 16 --format json");
        let ran = through_worker(&dir, &grade, &format!("{{}} {mode}"));
        let grade = ran.exits((!lost.is_empty()).into()).json();
        assert_eq!(losses(&grade), lost, "{lab} {name} {mode}");
        assert_eq!(grade["notes"].to_string().contains("from the worker"), mode != "plain");
    }
}

#[test]
fn a_worker_of_protocol_1_tells_of_an_answer_that_is_partial_or_does_not_load() {
    let dir = dir_with(&["protocol-1"]);
    let grade = |source: String| {
        dir.write("answer.py", source);
        let grade = "grade --through 2 --cases 4 --format json";
        through_worker(&dir, grade, "answer.py").exits(1).json()
    };
    assert_eq!(losses(&grade(answer("requests", "right") + "del canonical")), "2");
    let failed = grade("raise KeyError('at import')".to_owned());
    assert_eq!(failed["status"], "load-failed");
    assert!(failed["cause"].as_str().unwrap().contains("at import"));
}

/// The JSON of `audit` and `probe` is checked where they are run, above.
#[test]
fn json_of_schema_1_has_only_gained_members() {
    let dir = dir_with(&["rubric-1", "witness-1", "protocol-1"]);
    dir.write(
        "lab/lab.py",
        answer("requests", "lenient") + &stored("rubric-1/requests/unfinished.py"),
    )
    .write("lab/test_lab.py", stored("rubric-1/test_lab.py"))
    .write("lab/ANSWERS.md", stored("json-1/ANSWERS.md"))
    .write("class/ada_101_7_lab.py", answer("requests", "bytes-decoded"))
    .write("class/ada_101_8_test_lab.py", stored("rubric-1/test_lab.py"))
    .write("broken.py", "raise KeyError")
    .write("e.csv", "id,n\n1,a\n1,b\n");
    for (sample, status, command) in [
        ("hunt", 0, "hunt --mutant unsorted-keys --mutant key-lowercased --matrix --cases 16"),
        ("replay", 1, "replay witness-1/requests --submission lab/lab.py"),
        ("grade-load-failed", 1, "grade broken.py"),
        ("grade-class", 0, "grade-class class --rubric rubric-1/requests-1.toml --through 1"),
        ("grade-tests", 1, "grade-tests lab --through 3"),
        ("load", 0, "load e.csv --key id --into t.csv"),
    ] {
        has_every_member_of(
            sample,
            &[dir.samekey(&format!("{command} --format json")).exits(status)],
        );
    }
    // Only a worker with no second look has a step that is blocked.
    let grade = "grade lab --cases 4 --format json";
    has_every_member_of("grade", &[dir.samekey(grade), through_worker(&dir, grade, "{}")]);
}

#[test]
fn a_folder_of_marks_from_before_rosters_takes_one_and_keeps_its_feedback() {
    let dir = dir_with(&["marks-1"]);
    dir.write("late/second_102_902_lab.py", answer("requests", "right"));
    dir.write("roster.csv", "Student,ID,Section\nFirst,101,\nSecond,102,\n")
        .write("a.csv", "id,points\n101,1");
    let options = "--through 1 --cases 1 --roster roster.csv --adjust a.csv --out marks-1";
    assert!(!dir.samekey(&format!("grade-class late {options}")).exits(0).err.contains("warning"));
    assert!(dir.read("marks-1/canvas.csv").ends_with("First,101,,6\nSecond,102,,10\n"));
    let earlier = stored("marks-1/feedback/first_101.txt");
    assert_eq!(
        dir.read("marks-1/feedback/first_101.txt"),
        earlier + "\nAdjusted by +1.\n\nScore: 6 / 10\n"
    );
}

#[test]
fn a_trimmed_target_of_version_2_opens_by_its_checksum() {
    let dir = dir_with(&["load-2"]);
    assert_eq!(counts(&dir, "load-2/e.csv --key k --trim --into load-2/t.csv"), [2, 0, 0, 2, 0, 2]);
    let [old, new] = [stored("load-2/t.csv.samekey.json"), dir.read("load-2/t.csv.samekey.json")];
    assert_eq!(new, edited(&old, &[(r#""contents""#, r#""spellings":[2],"zones":{},"contents""#)]));
}
