use crate::support::{Workdir, samekey, snapshot};

/// As released. Every later release must read it.
const VERSION_1: &str = r#"{"version":1,"law":"replay-copies","ops":[
    {"op":"remember","store":0,"key":"a","digest":"a","response":[{"dict":[["b",{"float":"1.0"}]]}]},
    {"op":"replay","store":0,"key":"a"},
    {"op":"edit","call":1,"part":"result"},
    {"op":"replay","store":0,"key":"a"}]}"#;

#[test]
fn a_witness_holds_on_the_reference_and_breaks_its_mutant() {
    let dir = Workdir::new();
    dir.write("w.json", VERSION_1);
    let held = dir.samekey("replay w.json").exits(0).out;
    snapshot!(
        "replay",
        held + &dir.samekey("replay w.json --mutant replayed-shallow").exits(1).out
    );
}

#[test]
fn every_saved_witness_kills_its_own_mutant_again() {
    let dir = Workdir::new();
    dir.samekey("hunt --cases 48 --save-witnesses saved").exits(0);
    let all = dir.samekey("replay saved --format json").exits(0).json();
    assert_eq!(all["witnesses"].as_array().unwrap().len(), samekey("show").out.lines().count() - 1);
    for id in samekey::harness::mutant_ids() {
        dir.samekey(&format!("replay saved/{id}.json --mutant {id}")).exits(1);
    }
}

#[test]
fn a_file_that_could_show_nothing_is_refused() {
    let refusals = [
        (VERSION_1.replace("\"version\":1", "\"version\":2"), "version 2"),
        (VERSION_1.replace("replay-copies", "no-such-law"), "no law is named"),
        (VERSION_1.replace("\"call\":1", "\"call\":9"), "does not judge"),
        (VERSION_1.replace("{\"float\":\"1.0\"}", "{\"cycle\":5}"), "does not judge"),
        (VERSION_1.replace("\"op\":\"edit\"", "\"op\" \"edit\""), "line 4 column 11"),
        (r#"{"version":1,"law":"key-plain","ops":[]}"#.to_owned(), "can show nothing"),
        ("[".repeat(100_000), "nested more than"),
    ];
    let dir = Workdir::new();
    for (text, cause) in refusals {
        dir.write("w.json", text).samekey("replay w.json").cannot_run(cause);
    }
    dir.write("empty/notes.txt", "").samekey("replay empty").cannot_run("no .json file");
}

#[test]
fn a_folder_of_two_labs_replays_the_witnesses_that_fit_and_counts_the_rest() {
    let dir = Workdir::new();
    dir.samekey("hunt --mutant unsorted-keys --set loader --cases 48 --save-witnesses w").exits(0);
    let ran = dir.samekey("replay w --mutant unsorted-keys --report json=r.json").exits(1);
    assert!(ran.out.contains("Skipped 12 files of the loader lab"), "{}", ran.out);
    let report: serde_json::Value = serde_json::from_str(&dir.read("r.json")).unwrap();
    let counts = ["witnesses", "skipped"].map(|list| report[list].as_array().unwrap().len());
    assert_eq!(counts, [1, 12]);

    std::fs::remove_file(dir.path("w/unsorted-keys.json")).unwrap();
    dir.samekey("replay w --mutant unsorted-keys").cannot_run("--save-witnesses");
}
