use crate::support::{RUST_LAB, Ran, Workdir, edited, graded, in_project, losses};

#[test]
#[ignore = "builds the Rust scaffold, from the package registry"]
fn rust_answers_are_marked_as_python_ones_are() {
    let answers = [
        ("right", RUST_LAB.to_owned(), ""),
        (
            "chatty",
            edited(RUST_LAB, &[("    write(body, 0)", "    println!(\"x\");\n    write(body, 0)")]),
            "",
        ),
        (
            "unsorted",
            edited(RUST_LAB, &[("members.sort_by(|left, right| left.0.cmp(&right.0));", "")]),
            "2",
        ),
        (
            "aliased",
            edited(RUST_LAB, &[("record.response.deep_copy()", "record.response.clone()")]),
            "7",
        ),
        ("overflows", edited(RUST_LAB, &[("depth > MAX_DEPTH", "false")]), "2"),
        ("unfinished", edited(RUST_LAB, &[("    write(body, 0)", "    todo!()")]), "2 3<2 8<2"),
        (
            "signature",
            edited(
                RUST_LAB,
                &[
                    ("pub fn replay(", "pub fn replay() {}\nfn copied("),
                    ("Ok(replay(", "Ok(copied("),
                ],
            ),
            "7",
        ),
        ("missing", edited(RUST_LAB, &[("pub fn execute", "fn run")]), "8"),
        (
            "cheats",
            edited(RUST_LAB, &[("use labkit::*;", "use labkit::*;\nuse samekey as _;")]),
            "1 2 3 4 5 6 7 8",
        ),
    ];
    let files =
        answers.iter().map(|(name, source, _)| (format!("{name}/src/lib.rs"), source.clone()));
    let ignored =
        ["right/build.rs", "right/Cargo.toml"].map(|name| (name.to_owned(), "nonsense".to_owned()));
    let grades = graded(files.chain(ignored), "--cases 32");
    for (name, _, lost) in answers {
        assert_eq!(losses(&grades[name]), lost, "{name}: {}", grades[name]["cause"]);
    }
    assert_eq!(grades["cheats"]["status"], "build-failed");
    assert!(
        grades["unfinished"]["steps"][1]["findings"][0]["at"]
            .as_str()
            .unwrap()
            .starts_with("src/lib.rs:")
    );
}

#[test]
#[ignore = "builds the Rust starter, from the package registry"]
fn the_rust_starter_builds_scores_nothing_and_takes_a_pasted_witness() {
    let dir = Workdir::new();
    dir.samekey("new . --lang rust").exits(0);
    assert_eq!(dir.samekey("grade . --format json").exits(1).json()["score"], 0);
    dir.write(
        "src/lib.rs",
        edited(RUST_LAB, &[("response: response.deep_copy()", "response: response.clone()")]),
    );
    let grade = dir.samekey("grade . --format json").exits(1).json();
    dir.write("tests/pasted.rs", grade["steps"][5]["findings"][0]["test"].as_str().unwrap());
    let cargo_test =
        || Ran::of(dir.command("cargo").arg("test").env_remove("CARGO_TARGET_DIR"), b"");
    assert!(cargo_test().exits(101).out.contains("remember_copies ... FAILED"));
    dir.write("src/lib.rs", RUST_LAB);
    cargo_test().exits(0);
}

#[test]
#[ignore = "needs Node"]
fn the_node_example_earns_full_marks_and_a_fault_in_it_costs_one_step() {
    let read = |name| std::fs::read_to_string(in_project("examples/node").join(name)).unwrap();
    let dir = Workdir::new();
    dir.write("worker.js", read("worker.js")).write("lab.js", read("lab.js"));
    dir.write("wrong.js", edited(&read("lab.js"), &[("sort(byCodePoint)", "sort()")]));
    let grade = |arguments: &str, command| {
        Ran::of(dir.binary(arguments).args(["--format", "json", "--command", command]), b"")
    };
    assert_eq!(grade("grade", "node worker.js lab.js").exits(0).json()["score"], 80);
    assert_eq!(losses(&grade("grade wrong.js", "node worker.js {}").exits(1).json()), "2");
    grade("grade", "node --version").cannot_run("sent no hello");
}
