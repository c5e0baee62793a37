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
        ("unfinished", edited(RUST_LAB, &[("    write(body, 0)", "    todo!()")]), "2"),
        ("typo", edited(RUST_LAB, &[("key.len() <= 64", "key.size() <= 64")]), "1"),
        ("unclosed", edited(RUST_LAB, &[("hex::encode(Sha256", "hex::encode((Sha256")]), "3"),
        (
            "behind",
            edited(
                RUST_LAB,
                &[
                    ("Some(_) => State::Conflict", "Some(_) => State::Replay"),
                    ("return Err(Error::Conflict(scope).into())", "{}"),
                ],
            ),
            "5 8",
        ),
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
            edited(
                RUST_LAB,
                &[("Ok(replay(&records[&scope]))", "samekey::lab::replay(&records[&scope])")],
            ),
            "8",
        ),
    ];
    let files =
        answers.iter().map(|(name, source, _)| (format!("{name}/src/lib.rs"), source.clone()));
    let ignored =
        ["right/build.rs", "right/Cargo.toml"].map(|name| (name.to_owned(), "nonsense".to_owned()));
    let grades = graded(files.chain(ignored), "--cases 4");
    for (name, _, lost) in answers {
        assert_eq!(losses(&grades[name]), lost, "{name}: {}", grades[name]["cause"]);
    }
    assert!(
        grades["typo"]["notes"][0]
            .as_str()
            .unwrap()
            .starts_with("src/lib.rs:9 does not compile, so valid_key")
    );
    assert!(grades["overflows"].to_string().contains("calls itself without end"));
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

#[test]
#[ignore = "builds the Rust scaffold, from the package registry"]
fn rust_tests_beside_the_answer_are_found_and_both_build_under_the_first_landlock() {
    let test = "#[test]\nfn long() { assert!(lab::valid_key(&labkit::Value::from(\"a\".repeat(65))).is_err()); }";
    let dir = Workdir::new();
    dir.write("a/lib.rs", RUST_LAB).write("a/worksheet.rs", test);
    dir.write("r.toml", "version = 2\nthrough = 1\ncases = 1\ntests.points = 5");
    let grade = Ran::of(
        dir.binary("grade a --rubric r.toml --format json").env("SAMEKEY_LANDLOCK_ABI", "1"),
        b"",
    );
    assert_eq!(grade.exits(0).json()["score"], 15);
}
