//! What the targets under `fuzz/` run: each of our parsers, with what must hold of its result.

use std::sync::LazyLock;

use serde::de::IgnoredAny;

use crate::engine::attribution::Candidates;
use crate::engine::comparison::Comparison;
use crate::engine::evidence::{Evidence, TestStyle};
use crate::engine::lab::MutantInfo;
use crate::engine::law::{Law, laws_of};
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::engine::worker::protocol::{self, Hello, LoadMessage};
use crate::facts::{Clock, Recipe};
use crate::jobs::replay::{self, Saved};
use crate::labs::common::calls::Observation;
use crate::labs::requests::case::Case;
use crate::labs::requests::json_diff;
use crate::labs::requests::lab::LAB;
use crate::labs::{LABS, loader};
use crate::load::Load;
use crate::value::Value;
use crate::value::json::Dumps;

/// What is read is JSON, and is read back as it was written.
pub fn json(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    json_diff::differences(r#"{"a":[1,2.5,"b"],"c":{}}"#, text);
    let Ok(value) = text.parse::<Value>() else { return };
    assert!(serde_json::from_str::<IgnoredAny>(text).is_ok());
    for ensure_ascii in [false, true] {
        let written =
            Dumps { sort_keys: true, ensure_ascii }.text(&value).expect("it came from JSON");
        assert_eq!(written.parse::<Value>().expect("we wrote it"), value);
    }
}

/// Whatever a worker says of a case can be judged, blamed and put into words. The first byte picks
/// the case.
pub fn replies(bytes: &[u8]) {
    static CASES: LazyLock<Vec<(&Law<Case>, Case)>> = LazyLock::new(|| {
        let shortest = |law: &'static Law<Case>| {
            let cases = law.cases(Sampling { seed: 1, cases: 8 });
            Some((law, cases.min_by_key(|case| format!("{case:?}").len())?))
        };
        laws_of(LAB.steps)
            .filter(|law| !law.name.ends_with("never-forgets"))
            .filter_map(shortest)
            .collect()
    });
    let Some((choice, line)) = bytes.split_first() else { return };
    let _ = (protocol::parse::<Hello>(line), protocol::parse::<LoadMessage>(line));
    let Ok(said) = protocol::parse::<Vec<Observation>>(line) else { return };
    let (law, case) = &CASES[usize::from(*choice) % CASES.len()];
    let subject = &mut *(LAB.subject)(None);
    let mut trace = subject.observe(case);
    trace.iter_mut().rev().zip(said).for_each(|(right, said)| *right = said);
    let comparison = Comparison::of(case, trace).expect("a drawn case is judged");
    assert_eq!(
        (LAB.blame.blames)(law.step, &comparison, subject).len(),
        comparison.deviations.len()
    );
    let owner =
        Candidates { first: Some(law), steps: LAB.steps }.owner(&comparison, |_, _| true, None);
    assert_eq!(owner.is_some(), !comparison.deviations.is_empty(), "no law claims it");
    owner.into_iter().for_each(|found| write_tests(&Evidence::of(found, LAB.write_test)));
}

/// A witness that is accepted holds on the reference, and can be replayed on a mutant.
pub fn witness(bytes: &[u8]) {
    let read = str::from_utf8(bytes).ok().and_then(|text| Saved::read(LABS, "", text).ok());
    let Some(saved) = read.map(|saved| [saved]) else { return };
    assert_eq!(replay::on_reference(&saved).broken(), 0);
    let mutants: Vec<MutantInfo> = saved[0].lab.mutants();
    let replays = replay::on_mutant(&saved, mutants[bytes.len() % mutants.len()]);
    write_tests(&replays.expect("it is of that lab").witnesses[0].evidence);
}

fn write_tests(evidence: &Evidence) {
    assert!(
        evidence.test(TestStyle::Python, "fuzz").is_none_or(|test| test.contains("def test_fuzz"))
    );
}

/// A notebook is found to be the answer if one of its code cells defines a step.
pub fn notebook(bytes: &[u8]) {
    let mut submission = Submission::default();
    submission.files.insert("work.ipynb".to_owned(), bytes.to_vec());
    let is_found = !submission.answers(&LAB, false).chosen.is_empty();
    let Ok(notebook) = serde_json::from_slice::<serde_json::Value>(bytes) else { return };
    let defines_step = |cell: &serde_json::Value| {
        let lines = cell["source"].as_array().into_iter().flatten().chain([&cell["source"]]);
        let source: String = lines.filter_map(serde_json::Value::as_str).collect();
        cell["cell_type"] == "code"
            && source.split(['\n', '\r']).any(|line| line.starts_with("def replay("))
    };
    assert!(is_found || !notebook["cells"].as_array().into_iter().flatten().any(defines_step));
}

/// Any file that loads into a CSV file adds nothing when it is loaded again.
pub fn delimited(bytes: &[u8]) {
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let [source, target, rejects] =
        ["rows.txt", "facts.csv", "bad.jsonl"].map(|name| folder.path().join(name));
    std::fs::write(&source, bytes).expect("the folder can be written to");
    let load = Load::new(Recipe::new(["a"])).rejects(rejects, u64::MAX);
    let Ok(first) = load.run([&source], &target) else { return };
    let second = load.run([&source], &target).expect("it loaded before");
    assert_eq!((second.read, second.inserted, second.total), (first.read, 0, first.inserted));
}

/// A time's normal form is its own, and is the loader lab's. A second line is a format.
pub fn times(bytes: &[u8]) {
    let Ok(text) = str::from_utf8(bytes) else { return };
    let (text, format) =
        text.split_once('\n').map_or((text, None), |(text, format)| (text, Some(format)));
    let plain = Clock { formats: Vec::new(), zone: None };
    let clock = Clock { formats: Vec::from_iter(format.map(String::from)), zone: None };
    let normal = clock.normalise(text).ok();
    if let Some(normal) = &normal {
        assert_eq!(plain.normalise(normal).as_ref(), Ok(normal));
    }
    if let Some(expected) = loader::model::instant(text).filter(|_| format.is_none()) {
        assert_eq!(normal.as_deref(), Some(expected.as_str()));
    }
}
