use serde_json::{Value, json};

use crate::support::{Ran, Workdir, in_project, snapshot};

pub const EVENTS: &str = "--key user_id,event_type,event_ts --time event_ts";
pub const TARGETS: &[&str] = &[
    "t.db",
    "t.csv",
    "t.tsv",
    "t.jsonl",
    #[cfg(feature = "duckdb")]
    "t.duckdb",
];

/// Read, inserted, updated, duplicates, rejected and total.
#[track_caller]
pub fn counts(dir: &Workdir, arguments: &str) -> [u64; 6] {
    let summary = dir.samekey(&format!("load {arguments} --format json")).exits(0).json();
    ["read", "inserted", "updated", "duplicates", "rejected", "total"]
        .map(|name| summary[name].as_u64().unwrap())
}

pub fn query(dir: &Workdir, select: &str) -> Vec<String> {
    let connection = rusqlite::Connection::open(dir.path("t.db")).unwrap();
    connection
        .prepare(select)
        .unwrap()
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

fn with_example(name: &str) -> Workdir {
    let dir = Workdir::new();
    dir.write("e.csv", std::fs::read(in_project("examples/events").join(name)).unwrap());
    dir
}

#[test]
fn the_lesson_s_three_events_are_two_facts_however_often_they_are_loaded() {
    let dir = with_example("lesson.csv");
    let runs =
        [(); 2].map(|()| dir.samekey(&format!("load e.csv {EVENTS} --into t.csv")).exits(0).out);
    snapshot!(
        "load",
        format!("{}\n{}\n{}", runs.join("\n"), dir.read("t.csv"), dir.read("t.csv.samekey.json"))
    );
}

#[test]
fn the_synthetic_file_has_2976_facts_both_times_in_every_target() {
    let dir = with_example("synthetic.csv");
    for target in TARGETS {
        let load = |more: &str| counts(&dir, &format!("e.csv {EVENTS} --into {target} {more}"));
        assert_eq!(load("--dry-run"), [3_146, 2_976, 0, 170, 0, 2_976]);
        assert!(!dir.path(target).exists());
        assert_eq!(
            [load(""), load("")],
            [[3_146, 2_976, 0, 170, 0, 2_976], [3_146, 0, 0, 3_146, 0, 2_976]]
        );
        let later = [
            load("--keep last --dry-run"),
            load("--keep max:event_id"),
            load("--keep last"),
            load("--keep min:ingested_at"),
        ];
        assert_eq!(later.map(|counts| counts[2]), [170, 170, 0, 170], "{target}");
    }
}

#[test]
fn a_file_keeps_each_fact_where_it_first_stood_and_gains_new_columns() {
    let dir = Workdir::new();
    dir.write("a.csv", "k,v\nb,\"x,\"\"y\"\"\nz\"\na,1\n")
        .write("b.jsonl", "{\"w\": [1.50, {}], \"K\": \"a\"}\n{\"k\": \"c\", \"v\": null}\n");
    for target in ["t.csv", "t.jsonl"] {
        ["a.csv", "b.jsonl"].iter().for_each(|source| {
            _ = counts(&dir, &format!("{source} --key k --keep last --into {target}"))
        });
    }
    let keyless = |file| {
        ["a", "b", "c"].iter().fold(dir.read(file), |text, k| {
            text.replace(&samekey::fingerprint(&json!({"k": k})).unwrap(), "#")
        })
    };
    assert_eq!(
        keyless("t.csv"),
        "fact_key,k,v,w\n#,b,\"x,\"\"y\"\"\nz\",\n#,a,,\"[1.50, {}]\"\n#,c,,\n"
    );
    let rows: Vec<Value> =
        keyless("t.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        rows[1..],
        [
            json!({"fact_key": "#", "k": "a", "w": [1.5, {}]}),
            json!({"fact_key": "#", "k": "c", "v": null})
        ]
    );
}

#[test]
fn a_number_is_one_fact_in_csv_and_json_and_is_stored_as_a_number_without_rounding() {
    let dir = Workdir::new();
    dir.write("a.csv", "n,v\n03,007\n2.50,\n18446744073709551617,\n,\t-\n")
        .write("b.jsonl", "{\"n\": 3.0}\n{\"n\": 18446744073709551616}\n");
    assert_eq!(
        counts(&dir, "a.csv b.jsonl --key n --number n --exact --into t.db"),
        [6, 5, 0, 1, 0, 5]
    );
    let stored = query(&dir, "SELECT quote(n) || quote(v) FROM facts ORDER BY n");
    assert_eq!(
        stored,
        ["NULL'\t-'", "2.5''", "3'007'", "'18446744073709551616'NULL", "'18446744073709551617'''"]
    );
    assert_eq!(counts(&dir, "a.csv --key n --number n --into t.db --keep last --exact")[2], 0);
    assert_eq!(counts(&dir, "a.csv b.jsonl --key n --exact --into other.db")[5], 6);
}

#[test]
fn a_load_with_another_recipe_is_refused_before_it_can_double_the_rows() {
    let dir = Workdir::new();
    dir.write("e.csv", "k,at\n1,01/02/2025\n");
    for target in TARGETS {
        let load = |recipe: &str| dir.samekey(&format!("load e.csv --into {target} {recipe}"));
        let own = "--key k,at --time at --time-format %d/%m/%Y";
        load(own).exits(0);
        load("--key at,k --time AT --time-format %d/%m/%Y --time-format %Y/%m/%d --timezone UTC")
            .exits(0);
        for other in [
            "--key k",
            "--key k,at",
            &format!("{own} --number k"),
            &format!("{own} --timezone Asia/Tokyo"),
            &own.replace("k,at", "K,at"),
        ] {
            load(other).cannot_run("its keys were made with `--key at,k --time at`");
        }
        load("--key k,at --time at --time-format %_m/%_d/%Y").cannot_run("as another time");
    }
    dir.write("t.csv.samekey.json", r#"{"version": 2}"#)
        .samekey("load e.csv --key k --into t.csv")
        .cannot_run("version 2");
    dir.write("mine.csv", "precious")
        .samekey("load e.csv --key k --into mine.csv")
        .cannot_run("does not say how its keys were made");
    dir.samekey("load e.csv --key k --into ./e.csv").cannot_run("named twice");
    dir.samekey("load e.csv --key k --into t.db --table samekey_recipes")
        .cannot_run("cannot be named");
}

#[test]
fn names_are_never_sql_and_standard_input_is_a_source() {
    let dir = Workdir::new();
    let load = || {
        Ran::of(
            dir.binary("load - --key k --into t.db").args(["--table", "a\"; DROP TABLE b; --"]),
            b"k,\"v\"\"); --\"\n1,2\n",
        )
    };
    assert!(
        load().exits(0).out.contains("inserted            1")
            && load().exits(0).out.contains("inserted            0")
    );
    assert_eq!(query(&dir, "SELECT \"v\"\"); --\" FROM \"a\"\"; DROP TABLE b; --\""), ["2"]);
}

#[test]
#[ignore = "needs a PostgreSQL server with TLS and a password, as .ci/postgres starts one"]
fn postgresql_takes_two_loaders_at_once_over_tls_with_the_usual_variables() {
    let variable = |name| std::env::var(name).unwrap();
    let (dir, url) =
        (with_example("synthetic.csv"), variable("SAMEKEY_POSTGRES").replace(":samekey@", "@"));
    let table = dir.path("").file_name().unwrap().to_str().unwrap().to_owned();
    let load = |more: &str, password: &str| {
        let mut command = dir.binary(&format!(
            "load e.csv {EVENTS} --table {table} --format json --into {url}{more}"
        ));
        Ran::of(command.env("PGPASSWORD", password), b"")
    };
    let verified = format!(
        "?sslmode=verify-full&sslrootcert={} --number event_id",
        variable("SAMEKEY_POSTGRES_FOLDER") + "/root.crt"
    );
    let inserted = std::thread::scope(|scope| {
        [(); 2]
            .map(|()| scope.spawn(|| load(&verified, "samekey").exits(0).json()))
            .map(|run| run.join().unwrap())
    });
    assert_eq!(
        inserted.iter().map(|summary| summary["inserted"].as_u64().unwrap()).sum::<u64>(),
        2_976
    );
    assert_eq!(
        load("?sslmode=require --keep max:event_id", "samekey").exits(0).json()["updated"],
        170
    );
    load("?sslmode=verify-full", "samekey").cannot_run("certificate");
    load("", "wrong").cannot_run("password authentication failed");
    load(" --number user_id", "samekey").cannot_run("its keys were made with");
    let mut client =
        postgres::Client::connect(&variable("SAMEKEY_POSTGRES"), postgres::NoTls).unwrap();
    let row = client
        .query_one(&format!("SELECT count(*), max(event_id)::text FROM \"{table}\""), &[])
        .unwrap();
    assert_eq!((row.get::<_, i64>(0), row.get::<_, &str>(1)), (2_976, "3146"));
}

#[test]
fn no_value_is_lost_to_a_name_a_type_or_an_earlier_load_s_options() {
    let dir = Workdir::new();
    counts(dir.write("a.csv", "k,,column_2,at\n1,a,b,02/03/2025\n"), "a.csv --key k --into t.db");
    assert_eq!(query(&dir, "SELECT column_2_ || column_2 FROM facts"), ["ab"]);
    let later = "b.csv --key k --into t.db --keep max:at --time at --time-format %d/%m/%Y";
    assert_eq!(counts(dir.write("b.csv", "k,at\n1,01/04/2025\n"), later)[2], 1);
    counts(
        dir.write("c.jsonl", "{\"k\":1,\"v\":\"1\"}\n{\"k\":1,\"v\":1}"),
        "c.jsonl --key k --into t.jsonl --keep last",
    );
    assert!(dir.read("t.jsonl").ends_with("\"v\":1}\n"));

    dir.write("d.csv", "at\n13/04/2025\n").write("iso.csv", "at\n2025-03-04\n");
    let load = |options: &str| dir.samekey(&format!("load --key at --time at {options}"));
    (0..2).for_each(|_| {
        _ = load("d.csv --into both.db --time-format %d/%m/%Y --time-format %m/%d/%Y").exits(0)
    });
    load("d.csv --into both.db --time-format %d/%m/%Y").cannot_run("as another time");
    load("iso.csv --into iso.db").exits(0);
    load("iso.csv --into iso.db --time-format %Y-%d-%m").cannot_run("as another time");
}

#[test]
fn a_later_load_s_options_leave_stored_rows_as_they_are() {
    let dir = Workdir::new();
    counts(dir.write("a.csv", "k,v\n1, \n"), "a.csv --key k --into t.jsonl");
    let before = dir.read("t.jsonl");
    counts(dir.write("b.csv", "k,v\n2, \n"), "b.csv --key k --into t.jsonl --number v");
    assert!(dir.read("t.jsonl").strip_prefix(&before).unwrap().ends_with("\"v\":null}\n"));
}

/// Loads each pair of spellings at once, twice, and one by one. `held` tells what a target holds.
fn the_last_spelling_stays(
    dir: &Workdir,
    target: impl Fn(&str) -> String,
    held: impl Fn(&str) -> Vec<String>,
) {
    let values = [
        "1",
        "1.0",
        "1.00",
        "1e0",
        "\"1\"",
        "true",
        "\"true\"",
        "null",
        "\"\"",
        "0.1000000000000000000001",
    ];
    let pairs = || values.iter().flat_map(|first| values.iter().map(move |last| [first, last]));
    for (side, name) in ["first.jsonl", "last.jsonl"].into_iter().enumerate() {
        let lines =
            pairs().enumerate().map(|(k, pair)| format!("{{\"k\":{k},\"v\":{}}}\n", pair[side]));
        dir.write(name, lines.collect::<String>());
    }
    // A column that came from CSV is text in SQLite.
    dir.write("text.csv", "k,v\nx,\n").write("typed.jsonl", "{\"k\":\"x\",\"v\":\"\"}");
    for start in ["text.csv", "typed.jsonl"] {
        let name = |way: &str| format!("{}_{way}", &start[..4]);
        let load = |files: &str, way: &str| {
            counts(
                dir,
                &format!("{start} {files} --key k --keep last --into {}", target(&name(way))),
            )
        };
        load("last.jsonl", "alone");
        load("first.jsonl last.jsonl", "together");
        assert_eq!(held(&name("together")), held(&name("alone")), "{start}");
        assert_eq!(load("first.jsonl last.jsonl", "together")[2], 0, "{start}");
        load("first.jsonl", "apart");
        load("last.jsonl", "apart");
        assert_eq!(held(&name("apart")), held(&name("alone")), "{start}");
    }
}

#[test]
fn a_copy_that_differs_only_in_a_value_s_spelling_or_type_still_wins() {
    let dir = Workdir::new();
    for kind in ["csv", "jsonl"] {
        let file = |name: &str| format!("{name}.{kind}");
        the_last_spelling_stays(&dir, file, |name| vec![dir.read(&file(name))]);
    }
    let held = |name: &str| query(&dir, &format!("SELECT quote(v) FROM {name} ORDER BY fact_key"));
    the_last_spelling_stays(&dir, |name| format!("t.db --table {name}"), held);
}

#[test]
#[ignore = "needs a PostgreSQL server, named by SAMEKEY_POSTGRES"]
fn and_so_it_does_in_postgresql() {
    let url = std::env::var("SAMEKEY_POSTGRES").unwrap();
    let table = |name: &str| format!("{name}_{}", std::process::id());
    let held = |name: &str| {
        let mut client = postgres::Client::connect(&url, postgres::NoTls).unwrap();
        let select = format!("SELECT quote_nullable(v) FROM {} ORDER BY fact_key", table(name));
        client.query(&select, &[]).unwrap().iter().map(|row| row.get(0)).collect()
    };
    the_last_spelling_stays(&Workdir::new(), |name| format!("{url} --table {}", table(name)), held);
}
