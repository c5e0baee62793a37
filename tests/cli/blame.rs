use std::fs;

use crate::support::{
    LAB, assert_losses, edited, graded, graded_under, in_project, lab_and, losses, stub,
};

const QUICK: &str = "version = 2\ncases = 4";

#[test]
fn a_fault_in_a_private_helper_costs_the_steps_that_it_is_written_into() {
    let helped =
        edited(LAB, &[(r#"re.fullmatch(r"[A-Za-z0-9_-]{1,64}", value)"#, "_looks_right(value)")]);
    let shallow = edited(LAB, &[("copy.deepcopy(", "_clone(")]);
    assert_losses(
        QUICK,
        &[
            (
                "helper.py",
                helped
                    + "def _looks_right(text):\n    return re.match(r'^[A-Za-z0-9_-]{1,64}$', text)\n",
                "1",
            ),
            ("shared.py", shallow + "def _clone(value):\n    return copy.copy(value)\n", "6 7"),
        ],
    );
}

#[test]
fn an_earlier_fault_does_not_hide_a_later_one() {
    let (sha512, spaced) = (("sha256(", "sha512("), (r#"key], separators=(",", ":"))"#, "key])"));
    let rerun = (
        "    return replay(records[scope])",
        "    if state == 'replay':\n        action()\n    return replay(records[scope])",
    );
    assert_losses(
        QUICK,
        &[
            ("digest-and-rerun.py", edited(LAB, &[sha512, rerun]), "3 8"),
            ("scope-and-rerun.py", edited(LAB, &[spaced, rerun]), "4 8"),
            (
                "order-and-digest.py",
                edited(LAB, &[("sort_keys=True", "sort_keys=False"), sha512]),
                "2 3",
            ),
            (
                "length-and-path.py",
                edited(LAB, &[("{1,64}", "{1,128}"), ("upper(), path,", "upper(), path.lower(),")]),
                "1 4",
            ),
            ("both-copies.py", edited(LAB, &[("copy.deepcopy(", "(")]), "6 7"),
        ],
    );
}

#[test]
fn state_that_the_module_keeps_costs_its_own_step() {
    let seen = "_seen = set()\n_store = remember\ndef remember(records, key, digest, response):\n    if key in _seen:\n        raise ValueError\n    _seen.add(key)\n    _store(records, key, digest, response)";
    let tired = "_calls = []\n_check = valid_key\ndef valid_key(value):\n    _calls.append(0)\n    return _check(value).upper() if len(_calls) > 700 else _check(value)";
    assert_losses(
        "version = 2\ncases = 24",
        &[("seen.py", lab_and(seen), "6"), ("tired.py", lab_and(tired), "1")],
    );
}

#[test]
#[ignore = "grades a hundred answers, which takes a minute or two"]
fn every_wrong_answer_loses_marks_in_its_own_step_alone_and_no_right_one_loses_any() {
    let folder = |name: &str| {
        let files = fs::read_dir(in_project("tests/answers").join(name))
            .unwrap()
            .map(|entry| entry.unwrap().path());
        files.map(|file| {
            (
                file.file_name().unwrap().to_str().unwrap().to_owned(),
                fs::read_to_string(file).unwrap(),
            )
        })
    };
    let wrong = folder("wrong").map(|(name, snippet)| (name, lab_and(&snippet)));
    let right = folder("right").map(|(name, source)| (format!("ok_{name}"), source));
    let grades = graded(wrong.chain(right), "--cases 16");
    assert!(grades.len() >= 92);
    let is_unfair = |(id, grade): &(&String, &serde_json::Value)| {
        losses(grade) != if id.starts_with("ok_") { "" } else { &id[1..2] }
    };
    let unfair: Vec<_> =
        grades.iter().filter(is_unfair).map(|(id, grade)| (id, losses(grade))).collect();
    assert_eq!(unfair, []);
}

#[test]
fn a_stub_that_execute_never_calls_earns_execute_nothing_that_it_has_not_shown() {
    let pass = |function: &str| format!("def {function}(*arguments):\n    pass\n");
    let stubs =
        ["valid_key", "canonical", "fingerprint", "scoped_key", "classify", "remember", "replay"]
            .map(pass)
            .concat();
    let inlined = edited(
        LAB,
        &[(
            "remember(records, scope, digest, action())",
            "records[scope] = {'fingerprint': digest, 'response': action()}",
        )],
    );
    let answers = [
        ("no-store.py", lab_and(&(stubs + "def execute(*arguments):\n    return arguments[-1]()"))),
        ("aliases.py", inlined + &pass("remember")),
        ("no-hexdigest.py", edited(LAB, &[(".hexdigest()", "")])),
    ];
    let grades = graded_under("cases = 24", answers, "");
    assert_eq!(losses(&grades["no-store"]), "1 2 3 4 5 6 7 8");
    assert!(grades["no-store"]["score"].as_f64().unwrap() < 1.0);
    assert_eq!([losses(&grades["aliases"]), losses(&grades["no-hexdigest"])], ["6 8", "3"]);
}

#[test]
fn a_slow_answer_loses_nothing_and_is_told() {
    let slow = edited(
        LAB,
        &[("    if key in records:", "    copy.deepcopy(records)\n    if key in records:")],
    );
    let grade = &graded([("slow.py", slow)], "--cases 4 --through 6")["slow"];
    assert_eq!(
        (losses(grade).as_str(), grade["notes"].to_string().contains("remember is so slow")),
        ("", true)
    );
}

#[test]
fn a_step_behind_a_fault_is_judged_with_a_correct_function_in_its_place() {
    let no_conflict = (
        "    if state == \"conflict\":\n        raise ValueError(\"same key, different request\")\n",
        "",
    );
    let always_replay = (
        r#"return "replay" if record["fingerprint"] == digest else "conflict""#,
        r#"return "replay""#,
    );
    let own_names = edited(
        LAB,
        &[(
            "remember(records, scope, digest, action())",
            "remember(records, scope, out=action(), fp=digest)",
        )],
    ) + "def remember(db, k, fp, out):\n    raise NotImplementedError";
    let grades = assert_losses(
        QUICK,
        &[
            (
                "stubs.py",
                lab_and(&["valid_key", "canonical", "remember"].map(stub).concat()),
                "1 2 6",
            ),
            ("missing.py", lab_and("del replay"), "7"),
            (
                "list.py",
                edited(
                    LAB,
                    &[(
                        r#"json.dumps([tenant, method.upper(), path, key], separators=(",", ":"))"#,
                        "[tenant, method.upper(), path, key]",
                    )],
                ),
                "4",
            ),
            ("names.py", own_names, "6"),
            ("behind.py", edited(LAB, &[always_replay, no_conflict]), "5 8"),
        ],
    );
    let hidden = &grades["behind"]["steps"][7]["findings"][0];
    assert_eq!(
        (&hidden["law"], &hidden["replaced"]),
        (&"execute-conflict".into(), &serde_json::json!(["classify"]))
    );
}

#[test]
fn the_second_look_spares_functions_that_work_only_with_each_other() {
    let private_word = [
        (r#""replay" if"#, r#""seen" if"#),
        (
            "    return replay(records[scope])",
            "    assert state in ('new', 'seen')\n    return replay(records[scope])",
        ),
    ];
    assert_losses(
        QUICK,
        &[(
            "word.py",
            edited(LAB, &[&private_word[..], &[("sha256(", "sha512(")]].concat()),
            "3 5",
        )],
    );
}
