//! What the laws made of a Rust layer.

use std::fmt::{self, Write as _};
use std::io::Write as _;

use crate::engine::audit_log;
use crate::engine::counterexample::Counterexample;
use crate::engine::law::Law;
use crate::engine::witness::Witness;
use crate::labs::layer::case::Script;
use crate::labs::layer::check::Checker;
use crate::labs::layer::endpoint::Stop;
use crate::labs::layer::outcome::{Outcome, Reason};
use crate::labs::layer::setup::{Need, Setup};
use crate::labs::layer::{advice, wording};

type Row = (&'static Law<Script>, Outcome);

/// What came of each law. It prints each finding as a timeline, with a test that repeats it.
#[must_use]
pub struct Report {
    laws: Vec<Row>,
    setup: Setup,
    stop: Option<Stop>,
}

impl Report {
    pub(super) fn new(laws: Result<Vec<Row>, Stop>, checker: Checker) -> Report {
        let stop = laws.as_ref().err().or(checker.stopped()).cloned();
        Report { laws: laws.unwrap_or_default(), stop, setup: checker.bench.setup }
    }

    /// The names of the laws that were broken.
    pub fn broken(&self) -> impl Iterator<Item = &'static str> {
        self.findings(None).map(|found| found.law.name)
    }

    /// The names of the laws that could not be tried. Skipped ones are not among them.
    pub fn unchecked(&self) -> impl Iterator<Item = &'static str> {
        self.reasons(None).map(|(law, _)| law)
    }

    /// Prints the laws that were not checked.
    ///
    /// # Panics
    /// With the report, if a law was broken or the layer could not be judged.
    #[track_caller]
    pub fn assert_held(&self) {
        self.assert_kept(None, "layer()");
    }

    /// Ends a test that `layer_laws!` made. `layer` is the text of the macro's expression.
    #[doc(hidden)]
    #[track_caller]
    pub fn conclude(&self, promise: u8, layer: &str) {
        let promise = Some(promise);
        if audit_log::is_on_mutant() && (!self.fails(None) || self.broken().next().is_some()) {
            let first = self.findings(promise).next();
            return audit_log::tell(
                first.map(|found| (found, test(found, audit_log::TEST_NAME, layer))),
            );
        }
        self.assert_kept(promise, layer);
    }

    #[track_caller]
    fn assert_kept(&self, promise: Option<u8>, layer: &str) {
        let text = self.text(promise, layer);
        assert!(!self.fails(promise), "{text}");
        // The test runner would hide what `eprintln!` writes, and this must not look like a whole pass.
        _ = std::io::stderr().write_all(text.as_bytes());
    }

    fn of(&self, promise: Option<u8>) -> impl Iterator<Item = &Row> {
        self.laws.iter().filter(move |(law, _)| promise.is_none_or(|step| step == law.step))
    }

    fn findings(&self, promise: Option<u8>) -> impl Iterator<Item = &Counterexample<Script>> {
        self.of(promise).filter_map(|(_, outcome)| match outcome {
            Outcome::Broken(finding) => Some(&finding.found),
            _ => None,
        })
    }

    fn reasons(&self, promise: Option<u8>) -> impl Iterator<Item = (&'static str, &Reason)> {
        self.of(promise).filter_map(|(law, outcome)| match outcome {
            Outcome::NotChecked(reason) => Some((law.name, reason)),
            _ => None,
        })
    }

    fn fails(&self, promise: Option<u8>) -> bool {
        self.stop.is_some()
            || self.findings(promise).next().is_some()
            || self.reasons(promise).any(|(_, reason)| *reason == Reason::Unrepeated)
    }

    fn text(&self, promise: Option<u8>, layer: &str) -> String {
        let mut out = String::from_iter(
            self.stop.iter().map(|cause| format!("The layer could not be judged: {cause}.\n")),
        );
        for (law, reason) in
            self.reasons(promise).filter(|(_, reason)| !matches!(reason, Reason::Stopped(_)))
        {
            _ = writeln!(out, "not checked: {law}: {}", reason.words(method));
        }
        for found in self.findings(promise) {
            let (law, [expected, observed]) = (found.law, found.contrast());
            let advice::Advice { harm, fix } = advice::of(found);
            _ = writeln!(out, "\nbroken: {}: {}\n{harm}\n", law.name, law.sentence);
            for (who, what) in wording::timeline(&found.case, &found.trace, &self.setup).lines() {
                _ = writeln!(out, "  {who:10}{what}");
            }
            _ = writeln!(
                out,
                "\n  expected  {expected}\n  observed  {observed}\n  usual fix {fix}\n"
            );
            out += &test(found, law.name, layer);
        }
        out
    }
}

/// A layer in this process has all the rest.
fn method(need: Need) -> &'static str {
    match need {
        Need::Restart => "Layer::reopen",
        Need::SecondInstance => "Layer::second_instance",
        _ => "Layer::lease",
    }
}

fn test(found: &Counterexample<Script>, name: &str, layer: &str) -> String {
    let json = serde_json::to_string(&Witness::new(found.law.name, &found.case))
        .expect("a witness is JSON");
    let witness = if json.contains("\"#") { format!("{json:?}") } else { format!("r#\"{json}\"#") };
    let name = name.replace('-', "_");
    format!(
        "#[test]\nfn {name}() {{\n    let witness = {witness};\n    {layer}.replay(witness).assert_held();\n}}\n"
    )
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text(None, "layer()"))
    }
}

impl fmt::Debug for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
