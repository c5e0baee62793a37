//! Counterexamples in Python.

use super::writer::{Action, Arguments, Assertion, Dialect, StoreCheck};
use crate::labs::common::python::{assert_equal, literal, string, test_file};
use crate::labs::requests::case::{Op, Reply, Scope, Through};
use crate::labs::requests::model::{Expectation, Expected};
use crate::value::Place;
use crate::value::data::Data;

#[derive(PartialEq, Eq)]
pub enum Python {
    /// For `unittest`, which pytest runs too. It imports the answer as `lab`.
    Test,
    /// Lines to put below the answer. They print what a test would assert.
    Snippet,
}

impl Python {
    fn module(&self) -> &'static str {
        if *self == Python::Test { "lab." } else { "" }
    }

    fn equal(&self, expression: &str, expected: &Data, by_type: bool) -> String {
        match self {
            Python::Test => assert_equal(expression, expected, by_type),
            Python::Snippet => format!("print({expression})"),
        }
    }

    fn scope(&self, scope: &Scope) -> String {
        [
            self.literal(&scope.tenant),
            string(&scope.method),
            self.literal(&scope.path),
            self.literal(&scope.key),
        ]
        .join(", ")
    }
}

impl Dialect for Python {
    fn literal(&self, data: &Data) -> String {
        literal(data, "None")
    }

    fn bind(&self, name: &str, expression: &str) -> String {
        format!("{name} = {expression}")
    }

    fn new_store(&self, name: &str) -> String {
        self.bind(name, "{}")
    }

    fn index(&self, container: &str, place: Place) -> String {
        match place {
            Place::Index(index) => format!("{container}[{index}]"),
            Place::Name(name) => format!("{container}[{}]", string(name)),
        }
    }

    fn assign(&self, container: &str, place: Place, value: &str) -> String {
        self.bind(&self.index(container, place), value)
    }

    fn append_zero(&self, list: &str) -> String {
        format!("{list}.append(0)")
    }

    fn action(&self, action: &Action) -> (Vec<String>, String) {
        let Action { suffix, counts_runs, edits, response, .. } = action;
        let mut lines = Vec::from_iter(counts_runs.then(|| "runs = []".to_owned()));
        let ending = match action.reply {
            Reply::Returns(_) if !counts_runs && edits.is_empty() => {
                return (lines, format!("lambda: {response}"));
            }
            Reply::Returns(_) => format!("return {response}"),
            Reply::Raises(name) => {
                lines.push(format!("error{suffix} = {name}()"));
                format!("raise error{suffix}")
            }
        };
        lines.push(format!("def action{suffix}():"));
        let body = counts_runs
            .then(|| "runs.append(1)".to_owned())
            .into_iter()
            .chain(edits.clone())
            .chain([ending]);
        lines.extend(body.map(|line| format!("    {line}")));
        (lines, format!("action{suffix}"))
    }

    fn call(
        &self,
        expectation: &Expectation,
        Arguments { records, body, response, action }: &Arguments,
    ) -> String {
        let lab = self.module();
        match &expectation.op {
            Op::ValidKey { value } => format!("{lab}valid_key({})", self.literal(value)),
            Op::Canonical { .. } => format!("{lab}canonical({body})"),
            Op::Fingerprint { .. } => format!("{lab}fingerprint({body})"),
            Op::ScopedKey { scope } => format!("{lab}scoped_key({})", self.scope(scope)),
            Op::Classify { key, digest, .. } => {
                // Equal literals are one object, which would hide an `is` in the place of `==`.
                let is_match = expectation.outcome == Expected::Returns(Data::text("replay"));
                let digest = if is_match && *self == Python::Test {
                    format!("\"\".join(list({}))", string(digest))
                } else {
                    string(digest)
                };
                format!("{lab}classify({records}.get({}), {digest})", string(key))
            }
            Op::Remember { key, digest, .. } => {
                format!("{lab}remember({records}, {}, {}, {response})", string(key), string(digest))
            }
            Op::Put { key, digest, .. } => {
                let record =
                    format!("{{\"fingerprint\": {}, \"response\": {response}}}", string(digest));
                self.assign(records, Place::Name(key), &record)
            }
            Op::Replay { key, .. } => format!("{lab}replay({records}[{}])", string(key)),
            Op::Execute { scope, .. } => {
                format!("{lab}execute({records}, {}, {body}, {action})", self.scope(scope))
            }

            other => unreachable!("{other:?} is no call"),
        }
    }

    fn crowd(
        &self,
        through: Through,
        records: &str,
        count: usize,
        counts_runs: bool,
    ) -> Vec<String> {
        let lab = self.module();
        let response = if counts_runs { "runs.append(1) or n" } else { "n" };
        let call = match through {
            Through::Remember => format!("{lab}remember({records}, f\"crowd-{{n}}\", \"a\", n)"),
            Through::Execute => {
                format!(
                    "{lab}execute({records}, \"a\", \"POST\", \"/\", f\"crowd-{{n}}\", {{}}, lambda: {response})"
                )
            }
        };
        let counter = counts_runs.then(|| "runs = []".to_owned());
        counter
            .into_iter()
            .chain([format!("for n in range({count}):"), format!("    {call}")])
            .collect()
    }

    fn assertion(&self, _: &Op, expression: &str, assertion: Assertion) -> Vec<String> {
        let raising = |what: &str| {
            vec![format!("with self.assertRaises{what}:"), format!("    {expression}")]
        };
        match assertion {
            Assertion::Success(None) => vec![expression.to_owned()],
            Assertion::Success(Some(name)) => vec![self.bind(name, expression)],
            Assertion::Refusal { .. } | Assertion::ActionError { .. }
                if *self == Python::Snippet =>
            {
                vec![format!("{expression}  # should raise an error")]
            }
            Assertion::Value { data, in_any_case: true, .. } if *self == Python::Test => {
                vec![self.equal(&format!("{expression}.lower()"), data, false)]
            }
            Assertion::Value { data, by_type, .. } => vec![self.equal(expression, data, by_type)],
            Assertion::Refusal { of_any_type: true } => raising("(Exception)"),
            Assertion::Refusal { of_any_type: false } => raising("(ValueError)"),
            Assertion::ActionError { name, suffix } => {
                let same = format!("self.assertIs(caught.exception, error{suffix})");
                [raising(&format!("({name}) as caught")), vec![same]].concat()
            }
        }
    }

    fn check_store(&self, records: &str, check: StoreCheck) -> String {
        let field =
            |key, name| self.index(&self.index(records, Place::Name(key)), Place::Name(name));
        match check {
            StoreCheck::Count(count) => {
                self.equal(&format!("len({records})"), &Data::int(count), false)
            }
            StoreCheck::Keys(_) if *self == Python::Snippet => format!("print(list({records}))"),
            StoreCheck::Keys(keys) => {
                let keys = Data::List(keys.into_iter().map(Data::text).collect());
                format!("self.assertCountEqual({records}, {})", self.literal(&keys))
            }
            StoreCheck::Digest(key, digest) => {
                self.equal(&field(key, "fingerprint"), &Data::text(digest), false)
            }
            StoreCheck::Response { key, data, by_type } => {
                self.equal(&field(key, "response"), data, by_type)
            }
            StoreCheck::Fields(key) => self.equal(
                &format!("len({})", self.index(records, Place::Name(key))),
                &Data::int(2),
                false,
            ),
        }
    }

    fn assert_runs(&self, count: u32) -> String {
        self.equal("len(runs)", &Data::int(count), false)
    }

    fn wrap(&self, name: &str, sentence: &str, statements: Vec<String>) -> String {
        match self {
            Python::Test => test_file("import lab", name, sentence, &statements),
            Python::Snippet => statements.join("\n"),
        }
    }
}
