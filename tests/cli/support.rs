use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU16, Ordering};

use tempfile::TempDir;

pub const PYTHON: &str = if cfg!(windows) { "python" } else { "python3" };

/// Compares with a file in the top-level `snapshots/`.
macro_rules! snapshot {
    ($name:expr, $text:expr) => {
        insta::with_settings!({
            snapshot_path => "../../snapshots", prepend_module_to_snapshot => false, omit_expression => true
        }, { insta::assert_snapshot!($name, $text) })
    };
}
pub(crate) use snapshot;

pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Ran {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // A command that refuses its input need not read it all.
        let _ = child.stdin.take().unwrap().write_all(input);
        let output = child.wait_with_output().unwrap();
        let [out, err] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Ran { status: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Ran {
        assert_eq!(self.status, Some(status), "{}\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn cannot_run(self, cause: &str) {
        let ran = self.exits(2);
        assert!(ran.err.contains(cause), "{}", ran.err);
        assert_eq!(ran.out, "");
    }

    pub fn json(&self) -> serde_json::Value {
        // A witness of a fault at depth is nested deeper than the default allows.
        let mut reader = serde_json::Deserializer::from_str(&self.out);
        reader.disable_recursion_limit();
        serde::Deserialize::deserialize(&mut reader).unwrap()
    }
}

/// An empty folder to run commands in.
pub struct Workdir(TempDir);

impl Workdir {
    pub fn new() -> Workdir {
        Workdir(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Workdir {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE")
            .env("PYTHONDONTWRITEBYTECODE", "1");
        command
    }

    /// `arguments` are split at spaces.
    pub fn binary(&self, arguments: &str) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_samekey"));
        command.args(arguments.split_whitespace());
        command
    }

    pub fn samekey(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.binary(arguments), b"")
    }
}

pub fn samekey(arguments: &str) -> Ran {
    Workdir::new().samekey(arguments)
}

pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The correct Python answer.
pub const LAB: &str = include_str!("../../src/labs/requests/python/lab.py");
pub const RUST_LAB: &str = include_str!("../../examples/audit/answer.rs");

#[track_caller]
pub fn edited(source: &str, edits: &[(&str, &str)]) -> String {
    edits.iter().fold(source.to_owned(), |source, (old, new)| {
        assert!(source.contains(old), "{old}");
        source.replace(old, new)
    })
}

/// The correct answer, with `more` after it.
pub fn lab_and(more: &str) -> String {
    format!("{LAB}\n{more}\n")
}

/// The steps that lost marks, as in "2 3<2" for step 2, and step 3 blocked by it.
pub fn losses(grade: &serde_json::Value) -> String {
    let steps = grade["steps"].as_array().unwrap().iter();
    let lost =
        steps.filter(|step| step["score"] != step["max_score"]).map(
            |step| match step["blocked_by"].as_u64() {
                Some(blocker) => format!("{}<{blocker}", step["step"]),
                None => step["step"].to_string(),
            },
        );
    lost.collect::<Vec<_>>().join(" ")
}

/// Grades the files as a class, and gives each grade by its id.
pub fn graded<N: AsRef<str>>(
    files: impl IntoIterator<Item = (N, String)>,
    options: &str,
) -> BTreeMap<String, serde_json::Value> {
    graded_under("version = 2", files, options)
}

pub fn graded_under<N: AsRef<str>>(
    rubric: &str,
    files: impl IntoIterator<Item = (N, String)>,
    options: &str,
) -> BTreeMap<String, serde_json::Value> {
    let dir = Workdir::new();
    dir.write("r.toml", rubric);
    files
        .into_iter()
        .for_each(|(name, source)| _ = dir.write(&format!("class/{}", name.as_ref()), source));
    by_id(
        &dir.samekey(&format!("grade-class class --rubric r.toml --format json {options}"))
            .exits(0),
    )
}

pub fn by_id(class: &Ran) -> BTreeMap<String, serde_json::Value> {
    let rows = class.json()["submissions"].as_array().unwrap().clone();
    rows.into_iter().map(|row| (row["id"].as_str().unwrap().to_owned(), row)).collect()
}

pub fn zipped(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A function that raises, as the starter's do.
pub fn stub(function: &str) -> String {
    format!("def {function}(*arguments):\n    raise NotImplementedError\n")
}

pub fn step_scores(grade: &serde_json::Value) -> Vec<f64> {
    grade["steps"].as_array().unwrap().iter().map(|step| step["score"].as_f64().unwrap()).collect()
}

/// Each answer has a file name, a source, and the steps in which it must lose marks.
#[track_caller]
pub fn assert_losses(
    rubric: &str,
    answers: &[(&str, String, &str)],
) -> BTreeMap<String, serde_json::Value> {
    let grades =
        graded_under(rubric, answers.iter().map(|(name, source, _)| (*name, source.clone())), "");
    let id = |name: &str| name.split(['.', '/']).next().unwrap().to_owned();
    let observed: Vec<_> =
        answers.iter().map(|(name, ..)| (*name, losses(&grades[&id(name)]))).collect();
    let expected: Vec<_> =
        answers.iter().map(|(name, _, lost)| (*name, (*lost).to_owned())).collect();
    assert_eq!(observed, expected);
    grades
}

/// Two free ports in a row. They lie below those that the system hands out, so they stay free.
#[cfg_attr(not(unix), allow(dead_code, reason = "only Unix starts services"))]
pub fn ports() -> u16 {
    static NEXT: AtomicU16 = AtomicU16::new(0);
    let start = 10_000 + (std::process::id() % 100) as u16 * 200;
    let is_free = |port| TcpListener::bind(("127.0.0.1", port)).is_ok();
    let mut candidates = std::iter::repeat_with(|| start + NEXT.fetch_add(2, Ordering::SeqCst));
    candidates.find(|port| is_free(*port) && is_free(port + 1)).unwrap()
}
