//! What is particular to DuckDB. The other loader tests have it among their targets.

use crate::support::Workdir;

#[cfg(not(feature = "duckdb"))]
#[test]
fn without_the_feature_the_error_says_how_to_get_it() {
    Workdir::new()
        .write("a.csv", "k\n1\n")
        .samekey("load a.csv --key k --into t.duckdb")
        .cannot_run("--features duckdb");
}

#[cfg(feature = "duckdb")]
#[test]
fn a_file_that_another_process_holds_is_refused_and_then_loaded() {
    let dir = Workdir::new();
    let load = |more: &str| {
        dir.samekey(&format!(
            "load a.csv --key k --number n --into t.duckdb --table t.events {more}"
        ))
    };
    dir.write("a.csv", "k,n\n1,1.50\n1,2\n2,\n");
    let held = duckdb::Connection::open(dir.path("t.duckdb")).unwrap();
    ["", "--dry-run"].iter().for_each(|more| load(more).cannot_run("another process has it open"));
    drop(held);
    load("").exits(0);
    let query =
        "SELECT string_agg(k || ':' || coalesce(n, 'null'), ' ' ORDER BY k) FROM t.t.events";
    let stored =
        duckdb::Connection::open(dir.path("t.duckdb"))
            .unwrap()
            .query_row(query, [], |row| row.get(0));
    assert_eq!(stored, Ok("1:1.5 2:null".to_owned()));
}
