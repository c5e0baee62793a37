//! What a fault costs.

use serde_json::json;

use crate::support::{LAB, Workdir, edited, graded, graded_under, lab_and, samekey, step_scores};

#[test]
fn a_fault_in_what_a_step_is_for_costs_at_least_half_and_a_detail_little() {
    let scores = |through: usize, edits: &[(&str, &str)]| {
        let files = edits
            .iter()
            .enumerate()
            .map(|(index, edit)| (format!("{index}.py"), edited(LAB, &[*edit])));
        let grades = graded(files, &format!("--cases 2 --through {through}"));
        Vec::from_iter(grades.values().map(|grade| step_scores(grade)[through - 1]))
    };
    let [pattern, matched] = ["[A-Za-z0-9_-]", r#"fullmatch(r"[A-Za-z0-9_-]{1,64}""#];
    let keys = [
        ("{1,64}", "{1,128}"),
        (pattern, "."),
        (matched, r#"match(r"[A-Za-z0-9_-]{1,64}$""#),
        (pattern, "[A-Za-z0-9_^-]"),
    ];
    assert_eq!(scores(1, &keys), [5.0, 5.0, 8.5, 8.5]);
    let hashed = "canonical(body).encode";
    let bodies = [
        (
            hashed,
            "canonical({k: v for k, v in body.items() if k != 'amount'} if type(body) is dict else body).encode",
        ),
        (r#""utf-8""#, r#""ascii", "replace""#),
    ];
    assert_eq!(scores(3, &bodies), [4.25, 8.5]);
    assert_eq!(scores(4, &[("[tenant,", "['any',"), ("method.upper()", "method")]), [4.25, 8.5]);
}

#[test]
fn code_that_understands_nothing_earns_little() {
    let no_store = "def execute(*arguments):\n    return arguments[-1]()\n";
    let one_liners = "def valid_key(value): return value\n\
        def canonical(body): return str(body)\n\
        def fingerprint(body): return str(hash(str(body)))\n\
        def scoped_key(tenant, method, path, key): return key\n\
        def classify(record, digest): return 'new' if record is None else 'replay'\n\
        def remember(records, key, digest, response): records[key] = {'fingerprint': digest, 'response': response}\n\
        def replay(record): return record['response']\n";
    let grades = graded(
        [("a.py", lab_and(no_store)), ("b.py", format!("{one_liners}{no_store}"))],
        "--cases 2",
    );
    assert!(step_scores(&grades["a"])[7] <= 1.0, "{:?}", step_scores(&grades["a"]));
    assert!(grades["b"]["score"].as_f64().unwrap() <= 20.0, "{:?}", step_scores(&grades["b"]));
}

#[test]
fn every_seed_tries_the_edges() {
    let dir = Workdir::new();
    dir.write("lab.py", edited(LAB, &[("[A-Za-z0-9_-]", "[A-Za-z0-9_^-]")]));
    for seed in 0..6 {
        let grade =
            dir.samekey(&format!("grade lab.py --through 1 --cases 1 --seed {seed} --format json"));
        assert_eq!(grade.json()["score"], 8.5);
    }
}

#[test]
fn a_rubric_prices_laws_and_caps_the_total() {
    let answers = || {
        [
            ("long.py", edited(LAB, &[("{1,64}", "{1,128}")])),
            ("caret.py", edited(LAB, &[("9_-]", "9_^-]")])),
        ]
    };
    let scores = |more: &str| {
        let grades =
            graded_under(&format!("version = 2\nthrough = 2\ncases = 1\n{more}"), answers(), "");
        json!([grades["long"]["score"], grades["caret"]["score"], grades["long"]["cap"]])
    };
    assert_eq!(
        scores(
            "[laws]\nkey-too-long.kind = 'detail'\nkey-alphabet = { kind = 'core', weight = 2 }"
        ),
        json!([18.5, 12.5, null])
    );
    assert_eq!(
        scores("[must_pass]\nlaws = ['key-too-long', 'execute-replays']\ncap_percent = 40"),
        json!([8, 18.5, {"laws": ["key-too-long"], "score": 8}])
    );
}

#[test]
#[ignore = "grades the worksheet's mutants"]
fn each_worksheet_fault_costs_at_least_half_its_step() {
    let listing = samekey("show").out;
    let rows = listing.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    let mutants: Vec<_> = rows
        .filter(|row| row[1] == "worksheet")
        .map(|row| (row[0], row[2].parse::<usize>().unwrap()))
        .collect();
    assert_eq!(mutants.len(), 8);
    let source = |id: &str| samekey(&format!("show {id} --only python-lab")).out;
    let grades =
        graded(mutants.iter().map(|(id, _)| (format!("{id}.py"), source(id))), "--cases 2");
    for (id, step) in mutants {
        let scores = step_scores(&grades[id]);
        assert!(
            scores[step - 1] <= 5.0 && scores.iter().sum::<f64>() == 70.0 + scores[step - 1],
            "{id}: {scores:?}"
        );
    }
}

#[test]
fn a_replay_that_shares_its_record_pays_once() {
    let shares = edited(LAB, &[(r#"copy.deepcopy(record["response"])"#, r#"record["response"]"#)]);
    let grade = &graded([("a.py", shares)], "--through 7 --cases 4")["a"];
    assert_eq!(step_scores(grade), [10.0, 10.0, 10.0, 10.0, 10.0, 10.0, 5.0]);
}
