use std::fs;

use serde_json::json;

use crate::support::{RUST_LAB, Ran, Workdir, edited, in_project};

fn starter(answer: &str) -> Workdir {
    let dir = Workdir::new();
    dir.samekey("new lab --lang rust").exits(0);
    fs::remove_file(dir.path("lab/tests/lab.rs")).unwrap();
    dir.write("lab/tests/weak.rs", include_str!("../../examples/audit/weak_tests.rs"))
        .write("lab/src/lib.rs", answer);
    dir
}

pub fn with_status(audit: &serde_json::Value, status: &str) -> Vec<String> {
    let rows = audit["mutants"].as_array().unwrap().iter().filter(|row| row["status"] == status);
    rows.map(|row| row["name"].as_str().unwrap().split_once(": ").unwrap().1.to_owned()).collect()
}

#[test]
fn results_that_say_nothing_of_this_code_are_refused_each_with_its_cause() {
    let dir = starter(RUST_LAB);
    let refused = |outcomes: &str, cause| {
        dir.write("out/outcomes.json", format!(r#"{{"end_time": "", "outcomes": [{outcomes}]}}"#));
        dir.samekey("audit lab --from out").cannot_run(cause);
    };
    refused("", "tested no mutants");
    refused(r#"{"scenario": "Baseline", "summary": "Failure"}"#, "the baseline failed");
    dir.write("out/d.diff", "--- a\n+++ b\n@@ -1,1 +1,1 @@\n-another line\n+changed\n");
    let place = r#"{"line": 1, "column": 1}"#;
    let mutant = format!(
        r#"{{"name": "n", "file": "src/lib.rs", "genre": "FnValue", "span": {{"start": {place}, "end": {place}}}}}"#
    );
    refused(
        &format!(
            r#"{{"scenario": {{"Mutant": {mutant}}}, "summary": "MissedMutant", "diff_path": "d.diff"}}"#
        ),
        "made from another src/lib.rs",
    );
    let outcomes = fs::File::options().write(true).open(dir.path("out/outcomes.json")).unwrap();
    outcomes.set_modified(std::time::SystemTime::UNIX_EPOCH).unwrap();
    dir.samekey("audit lab --from out").cannot_run("has changed since");
    Ran::of(dir.binary("audit lab").env("PATH", ""), b"")
        .cannot_run("cargo install --locked cargo-mutants");
    dir.samekey("audit out").cannot_run("is no crate");
    dir.write("lab/samekey-accept.toml", "[[accept]]\nmutant = 'a'\nreason = ''")
        .samekey("audit lab")
        .cannot_run("without a reason");
}

#[test]
fn timeouts_unviable_mutants_and_those_that_cannot_run_are_listed_as_what_they_are() {
    let dir = starter(RUST_LAB);
    let first = RUST_LAB.lines().next().unwrap();
    dir.write("out/d.diff", format!("--- a\n+++ b\n@@ -1,1 +1,1 @@\n-{first}\n+not Rust\n"));
    let audit = |summaries: &[&str], options: &str| {
        let place = json!({"line": 1, "column": 1});
        let outcomes = summaries.iter().map(|summary| {
            let (name, span) =
                (format!("src/lib.rs:1:1: {summary}"), json!({"start": place, "end": place}));
            let mutant =
                json!({"name": name, "file": "src/lib.rs", "genre": "FnValue", "span": span});
            json!({"scenario": {"Mutant": mutant}, "summary": summary, "diff_path": "d.diff"})
        });
        let outcomes = json!({"end_time": "", "outcomes": outcomes.collect::<Vec<_>>()});
        dir.write("out/outcomes.json", outcomes.to_string());
        dir.samekey(&format!("audit lab --from out --cases 1 {options}"))
    };
    let all = ["CaughtMutant", "Timeout", "Unviable", "MissedMutant"];
    let report = audit(&all, "--format json").exits(1).json();
    let listed = ["caught", "timeout", "unviable", "could-not-run"]
        .map(|status| with_status(&report, status).concat());
    assert_eq!(listed, all);
    audit(&["Unviable"], "").cannot_run("none of the mutants builds");
}

#[test]
#[ignore = "needs cargo-mutants, and takes a minute"]
fn with_the_suggested_tests_cargo_mutants_misses_none_of_the_gaps() {
    let unreached = (
        "    if depth > MAX_DEPTH {",
        "    if depth == 5_000 {\n        return Ok((depth * 2).to_string());\n    }\n    if depth > MAX_DEPTH {",
    );
    let dir = starter(&edited(RUST_LAB, &[unreached]));
    // The manual's audit has the other functions.
    let audit = "audit lab --format json --report tests=gaps.rs -- --jobs 2 --re write";
    let before = dir.samekey(audit).exits(1).json();
    assert!(!dir.path("lab/Cargo.lock").exists() && !dir.path("lab/mutants.out").exists());
    assert!(with_status(&before, "gap").len() >= 2, "{before:#}");
    assert_eq!(with_status(&before, "could-not-run"), [""; 0]);
    assert_eq!(
        with_status(&before, "never-reached"),
        ["replace * with + in write", "replace * with / in write"]
    );
    assert_eq!(
        with_status(&before, "no-difference"),
        ["replace > with == in write", "replace > with >= in write"]
    );

    dir.write("lab/tests/gaps.rs", dir.read("gaps.rs"));
    Ran::of(
        dir.command("cargo")
            .args(["mutants", "--dir", "lab", "--jobs", "2", "--re", "write"])
            .env_remove("CARGO_TARGET_DIR"),
        b"",
    )
    .exits(2);
    assert_eq!(dir.read("lab/mutants.out/missed.txt").lines().count(), 4);
    let equivalents =
        [with_status(&before, "never-reached"), with_status(&before, "no-difference")].concat();
    let entries = equivalents
        .iter()
        .map(|name| format!("[[accept]]\nmutant = {name:?}\nreason = 'no case goes that deep'\n"));
    dir.write("lab/samekey-accept.toml", entries.collect::<String>());
    assert!(
        dir.samekey("audit lab --from lab/mutants.out --cases 32")
            .exits(0)
            .out
            .contains("4 accepted")
    );
}

#[test]
#[ignore = "needs cargo-mutants and nextest, and builds samekey again"]
fn the_laws_in_a_crate_expose_what_its_other_tests_miss_and_the_test_can_be_pasted() {
    let dir = Workdir::new();
    // A relative path, which `cargo mutants` alone would lose.
    let relative = dir.path("checks").components().skip(1).map(|_| "../").collect::<String>()
        + in_project("").to_str().unwrap();
    let samekey =
        format!("{{ path = {relative:?}, default-features = false, features = ['harness'] }}");
    let manifest =
        "[package]\nname = 'own'\nedition = '2024'\n[workspace]\n[profile.dev]\ndebug = false";
    // The laws are in a sister crate, and nextest would hide what they print.
    dir.write("Cargo.toml", manifest.replace("[workspace]", "[workspace]\nmembers = ['checks']"));
    let sister =
        "[package]\nname = 'checks'\nedition = '2024'\n[dev-dependencies]\nown.path = '..'";
    dir.write("checks/Cargo.toml", format!("{sister}\nsamekey = {samekey}"))
        .write("checks/src/lib.rs", "");
    dir.write("src/lib.rs", "pub fn scope(parts: [&str; 5]) -> String { parts.join(\" \") }\npub fn log() { println!() }\npub fn fee() -> u8 { 1 }");
    let laws = r#"
        use samekey::layer::{Layer, Outcome};
        use std::{collections::HashMap, sync::Mutex};
        fn layer() -> Layer<Mutex<HashMap<String, Outcome>>> {
            Layer::new(Mutex::<HashMap<_, _>>::default, |records, it, action| {
                let scope = own::scope([&it.tenant, &it.method, &it.path, &it.key, &it.json().to_string()]);
                let run = || action.run().map_or_else(Outcome::error, Outcome::done);
                records.lock().unwrap().entry(scope).or_insert_with(run).clone()
            })
        }
    "#;
    dir.write("checks/tests/laws.rs", format!("{laws}\nsamekey::layer_laws!(layer());"));
    let audit = dir
        .samekey("audit --format json --report tests=gaps.txt -- --test-tool nextest")
        .exits(1)
        .json();
    assert_eq!(with_status(&audit, "caught-by-laws").len(), 2, "{audit:#}");
    assert_eq!(with_status(&audit, "no-difference"), ["replace log with ()"]);
    assert_eq!(with_status(&audit, "gap"), ["replace fee -> u8 with 0"]);

    dir.write("checks/src/lib.rs", "#[test] fn always_fails() { panic!() }");
    dir.samekey("audit").cannot_run("the baseline failed");

    dir.write("checks/src/lib.rs", "");
    dir.write("checks/tests/laws.rs", format!("{laws}\n{}", dir.read("gaps.txt")));
    Ran::of(
        dir.command("cargo")
            .args(["mutants", "--in-place", "--test-workspace=true", "--re", "scope"])
            .env_remove("CARGO_TARGET_DIR"),
        b"",
    )
    .exits(0);
    assert_eq!(dir.read("mutants.out/caught.txt").lines().count(), 2);
}

#[test]
#[ignore = "needs cargo-mutants"]
fn a_diff_with_no_mutants_passes_and_a_build_that_never_ends_does_not_stop_the_audit() {
    let dir = Workdir::new();
    dir.write("Cargo.toml", "[package]\nname = 'own'\nedition = '2024'\n[workspace]");
    let endless = "#![allow(long_running_const_eval)]\nconst fn count() -> u8 { let mut n = 0; while n < 3 { n += 1; } n }\npub const THREE: u8 = count();";
    dir.write("src/lib.rs", endless).write("README.md", "new\n");
    dir.write("pr.diff", "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-old\n+new\n");
    assert!(
        dir.samekey("audit -- --in-diff pr.diff").exits(0).out.contains("The diff changes no code")
    );
    dir.samekey("audit -- --re misspelt").cannot_run("tested no mutants");
    let audit = dir.samekey("audit --format json -- --re with.\\*=").exits(1).json();
    assert_eq!(with_status(&audit, "could-not-run"), ["replace += with *= in count"]);
}
