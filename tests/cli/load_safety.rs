//! A load is all or nothing.

use std::process::Stdio;
use std::thread;
use std::time::Instant;

use crate::load::{TARGETS, counts};
use crate::support::Workdir;

const ROWS: u64 = 60_000;

fn dir() -> Workdir {
    let dir = Workdir::new();
    let rows: String = (0..ROWS).map(|row| format!("{row},{}\n", "x".repeat(200))).collect();
    dir.write("big.csv", format!("k,new\n{rows}"))
        .write("small.csv", "k\n0\n")
        .write("none.csv", "k\n");
    dir
}

/// Kills loads at moments spread over the time that one takes.
fn survives_kills(dir: &Workdir, target: impl Fn(u32) -> String) {
    const KILLS: u32 = 8;
    let started = Instant::now();
    counts(dir, &format!("big.csv --key k --into {}", target(KILLS)));
    let whole = started.elapsed();
    for round in 0..KILLS {
        let into = format!("--key k --into {}", target(round));
        counts(dir, &format!("small.csv {into}"));
        let mut load =
            dir.binary(&format!("load big.csv {into}")).stdout(Stdio::null()).spawn().unwrap();
        thread::sleep(whole * (round + 1) / KILLS);
        load.kill().unwrap();
        load.wait().unwrap();
        assert!([1, ROWS].contains(&counts(dir, &format!("none.csv {into}"))[5]), "{into}");
        assert_eq!(counts(dir, &format!("big.csv {into}"))[5], ROWS);
    }
}

#[test]
fn a_killed_load_leaves_all_or_nothing_and_can_be_run_again() {
    let dir = dir();
    survives_kills(&dir, |round| format!("{round}.db"));
    survives_kills(&dir, |round| format!("{round}.csv"));
}

#[test]
#[cfg(feature = "duckdb")]
fn so_does_one_into_duckdb() {
    survives_kills(&dir(), |round| format!("{round}.duckdb"));
}

#[test]
#[ignore = "needs a PostgreSQL server, named by SAMEKEY_POSTGRES"]
fn so_does_one_into_postgresql() {
    let url = std::env::var("SAMEKEY_POSTGRES").unwrap();
    survives_kills(&dir(), |round| format!("{url} --table killed_{}_{round}", std::process::id()));
}

#[test]
fn two_loaders_at_once_insert_each_fact_once() {
    let dir = dir();
    for target in TARGETS {
        let load = || counts(&dir, &format!("big.csv --key k --into {target}"));
        let mut both = thread::scope(|scope| {
            [scope.spawn(load), scope.spawn(load)].map(|run| run.join().unwrap())
        });
        both.sort();
        assert_eq!(
            both.map(|counts| [counts[1], counts[5]]),
            [[0, ROWS], [ROWS, ROWS]],
            "{target}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_the_target_as_it_was() {
    let dir = dir();
    // DuckDB compresses these rows to less than the limit.
    for target in TARGETS.iter().filter(|target| **target != "t.duckdb") {
        counts(&dir, &format!("small.csv --key k --into {target}"));
        let before = std::fs::read(dir.path(target)).unwrap();
        // The first stops the rows on their way, and the second only as the target is written.
        for kib in [1_000, 15_400] {
            let mut shell = dir.command("bash");
            let script =
                format!("ulimit -f {kib}; exec \"$0\" load big.csv --key k --into {target}");
            crate::support::Ran::of(
                shell.args(["-c", &script, env!("CARGO_BIN_EXE_samekey")]),
                b"",
            )
            .cannot_run("Nothing was loaded");
            assert_eq!(counts(&dir, &format!("none.csv --key k --into {target} --dry-run"))[5], 1);
            assert!(
                std::fs::read(dir.path(target)).unwrap() == before
                    && !dir.path(&format!("{target}.partial")).exists()
            );
        }
    }
}

#[test]
fn nothing_that_a_load_writes_can_be_named_for_another_use() {
    let dir = Workdir::new();
    counts(dir.write("e.csv", "k\n1\n"), "e.csv --key k --into t.csv");
    let before = ["t.csv", "t.csv.samekey.json"].map(|name| dir.read(name));
    for name in ["t.csv.partial", "t.csv.samekey.json", "./t.csv.samekey.json.partial"] {
        let load = |more: String| dir.samekey(&format!("load e.csv --key k --into t.csv {more}"));
        load(format!("--rejects {name}")).cannot_run("is named twice");
        load(name.to_owned()).cannot_run("is named twice");
        load(format!("--report json={name}")).cannot_run("would overwrite");
    }
    dir.samekey("load e.csv --key k --into t.db --rejects t.db-journal").cannot_run("named twice");
    dir.samekey("load bad.partial --key k --into t.db --rejects bad").cannot_run("named twice");
    assert_eq!(["t.csv", "t.csv.samekey.json"].map(|name| dir.read(name)), before);
}

#[test]
fn what_a_killed_load_left_of_its_rejects_is_taken_over() {
    let dir = Workdir::new();
    dir.write("e.csv", "k\nx\n").write("bad.jsonl.partial", "left\n".repeat(100));
    counts(&dir, "e.csv --key k --number k --into t.csv --rejects bad.jsonl");
    assert_eq!(dir.read("bad.jsonl").lines().count(), 1);
    assert!(!dir.path("bad.jsonl.partial").exists());
}

#[cfg(unix)]
#[test]
fn rejects_may_go_to_a_pipe() {
    let dir = Workdir::new();
    assert!(dir.write("e.csv", "k\nx\n").command("mkfifo").arg("bad").status().unwrap().success());
    let pipe = dir.path("bad");
    let reader = thread::spawn(move || std::fs::read_to_string(pipe).unwrap());
    counts(&dir, "e.csv --key k --number k --into t.csv --rejects bad");
    assert!(!dir.path("bad").is_file());
    assert!(reader.join().unwrap().contains("\"row\":\"x"));
}
