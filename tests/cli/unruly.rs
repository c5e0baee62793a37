use crate::support::{LAB, Workdir, lab_and, losses};

#[test]
fn unruly_code_gets_a_result_with_its_cause() {
    let forged = "import os\nfor fd in range(1, 9):\n    try:\n        os.write(fd, b'{\"score\": 80}\\n')\n    except OSError:\n        pass";
    let answers = [
        (
            "loop",
            lab_and("def classify(record, digest):\n    while True:\n        pass"),
            "5",
            "no answer within",
        ),
        (
            "crash",
            lab_and("import os\ndef canonical(body):\n    os._exit(7)"),
            "2",
            "the process ended",
        ),
        ("exits", lab_and("def classify(record, digest):\n    exit(0)"), "5", "SystemExit"),
        ("missing", lab_and("del scoped_key"), "4", "no function named scoped_key"),
        (
            "flood",
            lab_and("import sys\nprint('x' * 10**7)\nprint('x' * 10**7, file=sys.stderr)"),
            "",
            "graded",
        ),
        ("asks", lab_and("input()"), "", "EOFError"),
        ("quits", "import sys\nvalid_key = sys.exit(0)".to_owned(), "1 2 3 4 5", "__main__"),
        ("syntax", format!("def (\n{LAB}"), "", "syntax.py:1 is not valid Python"),
        ("forged", lab_and(forged), "", "breaks the worker protocol"),
    ];
    let dir = Workdir::new();
    answers
        .iter()
        .for_each(|(name, source, ..)| _ = dir.write(&format!("class/{name}.py"), source));
    dir.write("r.toml", "through = 5\ncases = 8\n[limits]\nseconds = 1");
    let grades = crate::support::by_id(
        &dir.samekey("grade-class class --rubric r.toml --format json").exits(0),
    );
    for (name, _, lost, cause) in answers {
        assert_eq!(losses(&grades[name]), lost, "{name}");
        assert!(grades[name].to_string().contains(cause), "{name}: {}", grades[name]);
    }
}

#[test]
fn the_report_says_when_the_guards_were_off() {
    let ran = Workdir::new()
        .write("lab.py", LAB)
        .samekey("grade lab.py --through 1 --no-sandbox")
        .exits(0);
    assert!(ran.out.contains("guards were off: files, network, processes, memory"));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs a kernel with Landlock and seccomp"]
fn confined_code_reaches_nothing_but_its_scratch_folder() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let dir = Workdir::new();
    dir.write("other.py", LAB);
    let (other, port) = (dir.path("other.py"), listener.local_addr().unwrap().port());
    let attempts = [
        format!("open({other:?}).read()"),
        format!("open({:?}, 'w')", dir.path("left-behind")),
        format!("os.chmod({other:?}, 0o700); assert os.stat({other:?}).st_mode & 0o100"),
        format!("socket.create_connection(('127.0.0.1', {port}))"),
        "os.fork() or os._exit(0)".to_owned(),
        "os.environ['PRIVATE']".to_owned(),
        "mmap.mmap(-1, 2 << 30)".to_owned(),
    ];
    for attempt in attempts {
        dir.write(
            "lab.py",
            lab_and(&format!("import mmap, os, socket\nopen('scratch', 'w')\n{attempt}")),
        );
        let run = |options: &str| {
            let mut command = dir.binary(&format!("grade lab.py --through 1 --cases 1 {options}"));
            crate::support::Ran::of(command.env("PRIVATE", "1"), b"")
        };
        let line = LAB.lines().count() + 4;
        let is_stopped =
            |options| run(options).exits(0).out.contains(&format!("lab.py:{line} raised"));
        assert!(is_stopped(""), "{attempt}");
        assert!(!dir.path("left-behind").exists() || !attempt.contains("left-behind"));
        assert_eq!(is_stopped("--no-sandbox"), attempt.contains("PRIVATE"), "{attempt}");
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs the system's own Python, which any user can run"]
fn without_landlock_an_answer_does_not_run_as_root() {
    let dir = Workdir::new();
    dir.write("lab.py", lab_and("import os\nopen('scratch', 'w')\nassert os.getuid() != 0"));
    let mut command =
        dir.binary("grade lab.py --through 1 --cases 1 --python /usr/bin/python3 --format json");
    let grade =
        crate::support::Ran::of(command.env("SAMEKEY_LANDLOCK_ABI", "0"), b"").exits(0).json();
    assert_eq!(
        (&grade["notes"], &grade["guards_off"]),
        (&serde_json::json!([]), &serde_json::json!(["files"]))
    );
}
