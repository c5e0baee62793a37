use crate::support::Workdir;

#[test]
fn a_binary_that_could_not_run_there_is_refused() {
    let dir = Workdir::new();
    let mut arm = [&b"\x7fELF\x02\x01\x01"[..], &[0; 57]].concat();
    arm[18] = 183;
    dir.write("arm", arm).samekey("gradescope a.zip --binary arm").cannot_run("AARCH64");
    dir.write("samekey.exe", "MZ")
        .samekey("gradescope a.zip --binary samekey.exe")
        .cannot_run("not a Linux program");
    let wheel = |name| crate::support::zipped(&[(name, &std::fs::read(dir.path("arm")).unwrap())]);
    dir.write("arm.whl", wheel("samekey-1.data/scripts/samekey"))
        .write("windows.zip", wheel("samekey.exe"));
    dir.samekey("gradescope a.zip --binary arm.whl").cannot_run("AARCH64");
    dir.samekey("gradescope a.zip --binary windows.zip").cannot_run("holds no samekey for Linux");
    assert!(!dir.path("a.zip").exists());
}

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
#[ignore = "needs a binary that asks for no glibc after 2.35"]
fn the_autograder_runs_in_a_mock_of_the_layout_within_its_memory() {
    use crate::support::{LAB, Ran, edited, lab_and};

    let dir = Workdir::new();
    dir.write(
        "r.toml",
        "seed = 424242\n[points]\nexecute = 30\n[feedback]\nvisibility = 'after_due_date'",
    );
    dir.samekey("gradescope a.zip --rubric r.toml").exits(0);
    zip::ZipArchive::new(std::fs::File::open(dir.path("a.zip")).unwrap())
        .unwrap()
        .extract(dir.path("source"))
        .unwrap();
    let run = |script: &str| {
        let mut shell = dir.command("bash");
        shell.args(["-c", "ulimit -d 750000; exec $0", script]).env("AUTOGRADER", dir.path(""));
        Ran::of(&mut shell, b"").exits(0)
    };
    let results = |answer: &str| {
        dir.write("submission/work/lab.py", answer);
        run("source/run_autograder");
        assert!(!dir.read("results/results.json").contains("424242"));
        serde_json::from_str::<serde_json::Value>(&dir.read("results/results.json")).unwrap()
    };
    run("source/setup.sh");
    let right = results(LAB);
    assert_eq!(
        (&right["score"], &right["tests"][7]["visibility"]),
        (&100.into(), &"after_due_date".into())
    );
    assert_eq!(results(&edited(LAB, &[("sha256(", "sha512(")]))["score"], 90);
    let hog = results(&lab_and(
        "def execute(*arguments):\n    return [bytearray(1 << 20) for _ in range(500)] and None",
    ));
    assert!(
        hog["score"] == 70 && hog["tests"][7]["output"].as_str().unwrap().contains("memory limit")
    );
    dir.write("source/samekey", "#!/bin/sh\nexit 2");
    assert!(results(LAB)["output"].as_str().unwrap().contains("not your mark"));
}
