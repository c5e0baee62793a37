use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{Ran, Workdir, samekey, snapshot};

fn column(report: &Value, member: &str) -> Vec<Value> {
    report["mutants"].as_array().unwrap().iter().map(|mutant| mutant[member].clone()).collect()
}

#[test]
fn the_default_hunt_kills_every_mutant_within_100_columns() {
    let text = samekey("hunt").exits(0).out;
    assert!(text.lines().all(|line| line.chars().count() <= 100));
    snapshot!("hunt", text);
}

#[test]
fn one_run_writes_several_formats_and_the_witnesses() {
    let dir = Workdir::new();
    let reports = "--report junit=out/hunt.xml --report text=hunt.txt --save-witnesses saved";
    let ran =
        dir.samekey(&format!("hunt --set worksheet --cases 16 --format json {reports}")).exits(0);
    snapshot!("hunt-worksheet-json", &ran.out);
    snapshot!("hunt-worksheet-junit", dir.read("out/hunt.xml"));
    assert!(
        dir.read("hunt.txt").contains("8 of 8 mutants killed")
            && !dir.read("hunt.txt").contains('\x1b')
    );
    let saved: Value = serde_json::from_str(&dir.read("saved/unsorted-keys.json")).unwrap();
    assert_eq!(saved, ran.json()["mutants"][1]["witness"]);
}

#[test]
fn the_worksheets_witnesses_are_the_same_on_every_seed() {
    let witnesses = |seed: u64| {
        column(
            &samekey(&format!("hunt --set worksheet --cases 16 --format json --seed {seed}"))
                .exits(0)
                .json(),
            "witness",
        )
    };
    let first = witnesses(0);
    [2, 3, 4, u64::MAX]
        .into_iter()
        .for_each(|seed| assert_eq!(witnesses(seed), first, "seed {seed}"));
}

#[test]
fn a_report_depends_on_its_seed_alone() {
    let dir = Workdir::new();
    let arguments = "hunt --mutant bare-key --mutant nan-allowed --cases 32 --format json --seed";
    let random = dir.samekey(&format!("{arguments} random")).exits(0);
    let seed = random.err.trim().strip_prefix("seed ").unwrap();
    let mut again = dir.binary(&format!("{arguments} {seed}"));
    again.envs([
        ("RAYON_NUM_THREADS", "1"),
        ("PROPTEST_CASES", "1"),
        ("PROPTEST_RNG_SEED", "9"),
        ("SAMEKEY_MUTANT", "bare-key"),
    ]);
    assert_eq!(Ran::of(&mut again, b"").out, random.out);
}

#[test]
fn the_matrix_shows_a_fault_reaching_the_steps_that_call_it() {
    let report =
        samekey("hunt --mutant unsorted-keys --matrix --cases 32 --format json").exits(0).json();
    let laws = report["mutants"][0]["killed_by"].as_array().unwrap();
    for law in ["canonical-sorted", "fingerprint-exact", "execute-replays"] {
        assert!(laws.contains(&json!(law)), "{law}");
    }
    assert!(!laws.contains(&json!("canonical-compact")));
}

#[test]
fn too_few_cases_leave_a_survivor_and_exit_1() {
    let report = samekey("hunt --set field --cases 1 --seed 4 --format json").exits(1).json();
    assert!(column(&report, "status").contains(&json!("survived")));
}

#[test]
fn bad_arguments_are_refused_with_the_way_out() {
    samekey("hunt --mutant unsorted-key").cannot_run("the nearest is `unsorted-keys`");
    samekey("show Stored_By_Ref").cannot_run("the nearest is `stored-by-reference`");
    samekey("hunt --cases 0").cannot_run("--cases");
    samekey("hunt --report out.json").cannot_run("FORMAT is one of text, json, junit");
    samekey("hunt --report json=a --report junit=./a").cannot_run("would overwrite ./a");
}

#[test]
fn a_closed_pipe_is_not_an_error() {
    let dir = Workdir::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = dir
        .binary("hunt --set worksheet --cases 8")
        .stdout(writer)
        .stderr(Stdio::piped())
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn show_keeps_the_answer_back_until_it_is_asked_for() {
    let puzzle = samekey("show stored-by-reference").exits(0).out;
    assert!(puzzle.contains(r#""response": response}"#) && !puzzle.contains("deepcopy"));
    snapshot!("show-reveal", samekey("show action-on-replay --reveal").exits(0).out);
    let listing = samekey("show").exits(0).out;
    assert_eq!(
        listing
            .lines()
            .filter(|row| [" loader ", " layer ", " durable "].iter().all(|set| !row.contains(set)))
            .count(),
        1 + samekey::harness::mutant_ids().count()
    );
}
