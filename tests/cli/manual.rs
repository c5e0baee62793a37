//! The manual is true: its commands run and print what it shows, and what it points to exists.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::support::{LAB, PYTHON, Ran, Workdir, edited, in_project, ports, zipped};

/// These build or install something, which the scripts in `.ci` do.
const LEFT_TO_CI: [&str; 4] = ["cargo install", "cargo test", "pip install", "DUCKDB_LIB_DIR="];

/// A reader at a shell, in a folder that has the repository's examples.
struct Reader {
    dir: Workdir,
    folder: PathBuf,
    /// The example service's. Its provider has the next.
    port: u16,
}

impl Reader {
    fn new() -> Reader {
        let (dir, port) = (Workdir::new(), ports());
        let examples = walkdir::WalkDir::new(in_project("examples")).into_iter();
        let examples = examples.filter_entry(|entry| entry.file_name() != "axum").flatten();
        for file in examples.filter(|entry| entry.file_type().is_file()) {
            let name = Path::new("clone").join(file.path().strip_prefix(in_project("")).unwrap());
            dir.write(name.to_str().unwrap(), fs::read(file.path()).unwrap());
        }
        let moved = [port, port + 1, ports()];
        for settings in ["payments", "shop"].map(|name| format!("clone/examples/{name}/probe.toml"))
        {
            let text = dir.read(&settings);
            let own = |found: &regex_lite::Captures| {
                moved[found[1].parse::<usize>().unwrap()].to_string()
            };
            dir.write(
                &settings,
                &*regex_lite::Regex::new(r"800(\d)").unwrap().replace_all(&text, own),
            );
        }
        Reader { folder: dir.path("clone"), dir, port }
    }

    /// Follows a page from one heading up to another. Either may be empty, for the page's start or end.
    fn follow(&mut self, page: &str, [from, to]: [&str; 2]) {
        let text = fs::read_to_string(in_project(page)).unwrap();
        let text = &text[text.find(from).unwrap()..];
        let text = if to.is_empty() { text } else { &text[..text.find(to).unwrap()] };
        let mut commands = 0;
        for (kind, block) in
            text.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'))
        {
            match kind.split_once(" file=") {
                Some(("diff", file)) => {
                    let [old, new] = ["-", "+"].map(|mark| {
                        Vec::from_iter(block.lines().filter_map(|line| line.strip_prefix(mark)))
                            .join("\n")
                    });
                    let source = fs::read_to_string(self.folder.join(file)).unwrap();
                    fs::write(self.folder.join(file), edited(&source, &[(&old, &new)])).unwrap();
                }
                Some((_, file)) => {
                    _ = self.dir.write(self.folder.join(file).to_str().unwrap(), block)
                }
                None if kind == "sh" => {
                    commands += block.lines().map(|line| self.run(line, "")).count()
                }
                None if kind == "console" => {
                    for exchange in format!("\n{block}").split("\n$ ").skip(1) {
                        let (command, shown) = exchange.split_once('\n').unwrap_or((exchange, ""));
                        self.run(command, shown);
                        commands += 1;
                    }
                }
                None => {}
            }
        }
        assert!(commands > 0, "{page} shows no command from {from:?} on");
    }

    /// The lines that are `shown` must be printed, in that order. A page may leave others out.
    fn run(&mut self, command: &str, shown: &str) {
        if let Some(folder) = command.strip_prefix("cd ") {
            return self.folder.push(folder);
        }
        if LEFT_TO_CI.iter().any(|start| command.starts_with(start)) {
            return;
        }
        let own = Path::new(env!("CARGO_BIN_EXE_samekey")).with_file_name("");
        let path = env::join_paths(
            [own].into_iter().chain(env::split_paths(&env::var_os("PATH").unwrap())),
        );
        let script =
            command.replace("cargo run --release --", "samekey").replace("python3", PYTHON);
        let mut shell = self.dir.command("bash");
        shell
            .args(["-c", &format!("exec 2>&1; {script}")])
            .current_dir(&self.folder)
            .env("PATH", path.unwrap());
        shell
            .env("PORT", self.port.to_string())
            .env("PROVIDER", format!("http://127.0.0.1:{}/", self.port + 1));
        let ran = Ran::of(&mut shell, b"");
        let finds_faults = ["samekey", "unittest"].iter().any(|program| script.contains(program));
        assert!(
            ran.status == Some(0) || (finds_faults && ran.status == Some(1)),
            "{command}\n{}",
            ran.out
        );
        // A probe's ids and counts of requests vary.
        let varies = regex_lite::Regex::new(if command.contains("probe") {
            r"\d{2,} requests|\d{4,}"
        } else {
            "$"
        });
        let plain =
            |line: &str| varies.as_ref().unwrap().replace_all(line.trim_end(), "").into_owned();
        let mut printed = ran.out.lines().map(plain);
        for line in shown.lines().map(plain).filter(|line| !line.is_empty()) {
            assert!(
                printed.any(|printed| printed == line),
                "`{command}` did not print {line:?}:\n{}",
                ran.out
            );
        }
    }

    /// Downloads a class from Canvas. With `is_later`, the sixth student has handed in too.
    fn download_class(&self, is_later: bool) {
        let with = |old, new| edited(LAB, &[(old, new)]);
        let stored = || with("copy.deepcopy(response)", "response");
        // Only the fourth and the fifth have the same code.
        let named = |source: &str, name| source.replace("value", name);
        let mut files = vec![
            ("student1_101_1_lab.py", named(LAB, "given")),
            ("student2_LATE_102_2_lab.py", named(LAB, "word")),
            ("student3_103_3_lab.py", with("sort_keys=True", "sort_keys=False")),
            ("student4_104_4_lab.py", stored()),
            ("student5_105_5_lab.py", stored()),
            ("student7_107_7_lab.py", "print('to do')".to_owned()),
            ("student8_108_8_lab.py", named(LAB, "offered")),
        ];
        files.extend(is_later.then(|| ("student6_LATE_106_6_lab.py", named(&stored(), "word"))));
        let files = Vec::from_iter(files.iter().map(|(name, source)| (*name, source.as_bytes())));
        let people =
            String::from_iter((1..=7).map(|number| format!("Student {number},10{number},,\n")));
        self.dir.write("clone/submissions.zip", zipped(&files));
        self.dir.write(
            "clone/roster.csv",
            format!("Student,ID,Section,Lab 3 (77)\nPoints Possible,,,80\n{people}"),
        );
    }
}

#[test]
fn the_student_s_page_can_be_followed() {
    Reader::new().follow("docs/students.md", ["", ""]);
}

#[test]
fn the_author_s_page_can_be_followed() {
    Reader::new().follow("docs/your-lab.md", ["", ""]);
}

#[test]
fn the_examples_on_the_reference_pages_are_real() {
    for page in ["contract", "hunt", "load", "sandbox"] {
        Reader::new().follow(&format!("docs/{page}.md"), ["", ""]);
    }
    let reader = &mut Reader::new();
    reader.run("samekey new lab --lang python", "");
    reader.run("cd lab", "");
    reader.follow("docs/tests.md", ["", ""]);
}

#[test]
#[ignore = "hunts every mutant, grades a class and probes a service, which takes minutes"]
fn the_readme_can_be_followed() {
    let reader = &mut Reader::new();
    reader.download_class(false);
    reader.follow("README.md", ["", ""]);
}

#[test]
#[ignore = "grades a class twice, which takes half a minute"]
fn the_instructor_s_page_can_be_followed() {
    let (reader, later) = (&mut Reader::new(), "## A late student");
    reader.download_class(false);
    reader.follow("docs/instructors.md", ["", later]);
    reader.download_class(true);
    reader.follow("docs/instructors.md", [later, ""]);
}

#[test]
#[ignore = "needs sqlite3 and the packages in examples/shop/requirements.txt"]
fn the_probe_s_page_can_be_followed() {
    Reader::new().follow("docs/probe.md", ["", "## Probe your own service"]);
}

#[test]
#[ignore = "needs Node, pytest and cargo-mutants"]
fn the_pages_on_workers_races_and_audits_can_be_followed() {
    Reader::new().follow("docs/protocol.md", ["", ""]);
    Reader::new().follow("docs/durable.md", ["", ""]);
    Reader::new().follow("docs/audit.md", ["", ""]);
}

#[test]
fn every_link_and_source_path_in_the_manual_leads_somewhere() {
    let docs = fs::read_dir(in_project("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|page| page.extension().is_some_and(|kind| kind == "md"));
    let link = regex_lite::Regex::new(r"\]\(([^)#]*)#?([^)]*)\)").unwrap();
    let source = regex_lite::Regex::new(
        r"`(?:python3 )?((?:src|benches|tests/\w+|\.ci|examples)/[a-z0-9_./-]*)[` ]",
    )
    .unwrap();
    let anchors = |page: &Path| {
        let is_kept = |next: &char| next.is_alphanumeric() || " -".contains(*next);
        let anchor = |line: &str| {
            String::from_iter(line.chars().filter(is_kept)).trim().to_lowercase().replace(' ', "-")
        };
        BTreeSet::from_iter(
            fs::read_to_string(page)
                .unwrap()
                .lines()
                .filter(|line| line.starts_with('#'))
                .map(anchor),
        )
    };
    let mut broken = Vec::new();
    for page in pages.chain(["README.md", "CHANGELOG.md", "mutations/README.md"].map(in_project)) {
        let text = fs::read_to_string(&page).unwrap();
        for (whole, [file, anchor]) in link.captures_iter(&text).map(|found| found.extract()) {
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || anchors(&target).contains(anchor)) {
                broken.push(format!("{}: {whole}", page.display()));
            }
        }
        let paths = source.captures_iter(&text).map(|found| found[1].to_owned());
        broken.extend(paths.filter(|path| !in_project(path).exists()));
    }
    assert_eq!(broken, [""; 0]);
}
