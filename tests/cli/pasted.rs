//! The tests that `show` prints really do fail on their mutant, and pass on the reference.

use samekey::harness::mutant_ids;

use crate::support::{PYTHON, Ran, Workdir, in_project, samekey};

fn shown(id: &str, what: &str) -> String {
    samekey(&format!("show {id} --only {what} --cases 48")).exits(0).out
}

#[test]
fn each_python_test_tells_the_mutants_python_form_from_the_right_answer() {
    let dir = Workdir::new();
    for id in mutant_ids() {
        dir.write(&format!("{id}/lab.py"), shown(id, "python-lab"));
        dir.write(&format!("{id}/test.py"), shown(id, "python-test"));
    }
    let mut python = dir.command(PYTHON);
    python.args(["tests/python/run_pasted.py", "src/labs/requests/python/lab.py"].map(in_project));
    assert_eq!(Ran::of(&mut python, b"").exits(0).out.lines().count(), mutant_ids().count());
}

#[test]
#[ignore = "builds a second crate, which needs the package registry"]
fn each_rust_test_tells_the_mutant_from_the_reference() {
    let on_mutants: String = mutant_ids().map(|id| shown(id, "rust-test")).collect();
    let swap = |tests: String, id| {
        tests.replace(&format!("samekey::harness::mutant({id:?}).unwrap()"), "Reference")
    };
    let on_reference = mutant_ids().fold(on_mutants.clone(), swap);
    let manifest = format!(
        "[package]\nname = 'pasted'\nedition = '2024'\n[dependencies.samekey]\npath = {:?}\n\
         default-features = false\nfeatures = ['mutants-worksheet', 'mutants-field']\n",
        in_project("")
    );
    let dir = Workdir::new();
    dir.write("Cargo.toml", manifest);
    dir.write(
        "src/lib.rs",
        format!("mod broken {{\n{on_mutants}}}\nmod right {{\n{on_reference}}}\n"),
    );
    let mut cargo = dir.command(env!("CARGO"));
    cargo.args(["test", "--lib", "--target-dir", concat!(env!("CARGO_TARGET_TMPDIR"), "/pasted")]);
    let ran = Ran::of(&mut cargo, b"").exits(101);
    assert!(!ran.err.contains("(lib test) generated"), "{}", ran.err);
    for name in mutant_ids().map(|id| id.replace('-', "_")) {
        assert!(
            ran.out.contains(&format!("test broken::{name} ... FAILED")),
            "{name}\n{}",
            ran.err
        );
        assert!(ran.out.contains(&format!("test right::{name} ... ok")), "{name}");
    }
}
