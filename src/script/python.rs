//! Tests for `unittest`, which pytest runs too. They import the answer as `lab`.

use super::literal::{literal, string};
use super::test::{Action, Arguments, Demand, Dialect, Probe};
use crate::case::{Data, Op, Reply, Scope, Through};
use crate::law::model::{Expected, Moment};
use crate::law::{Law, Lesson};
use crate::value::Place;

pub struct Python;

impl Python {
    fn scope(&self, scope: &Scope) -> String {
        [
            self.literal(&scope.tenant),
            string(&scope.method),
            self.literal(&scope.path),
            self.literal(&scope.key),
        ]
        .join(", ")
    }

    fn equal(&self, expression: &str, data: &Data, by_type: bool) -> String {
        let expected = self.literal(data);
        match by_type {
            true => format!(
                "self.assertEqual(pprint.pformat({expression}), pprint.pformat({expected}))"
            ),
            false => format!("self.assertEqual({expression}, {expected})"),
        }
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
        moment: &Moment,
        Arguments { records, body, response, action }: &Arguments,
    ) -> String {
        match &*moment.op {
            Op::ValidKey { value } => format!("lab.valid_key({})", self.literal(value)),
            Op::Canonical { .. } => format!("lab.canonical({body})"),
            Op::Fingerprint { .. } => format!("lab.fingerprint({body})"),
            Op::ScopedKey { scope } => format!("lab.scoped_key({})", self.scope(scope)),
            Op::Classify { key, digest, .. } => {
                // Equal literals are one object, which would hide an `is` in the place of `==`.
                let is_match = moment.expected == Expected::Returns(Data::text("replay"));
                let digest = if is_match {
                    format!("\"\".join(list({}))", string(digest))
                } else {
                    string(digest)
                };
                format!("lab.classify({records}.get({}), {digest})", string(key))
            }
            Op::Remember { key, digest, .. } => {
                format!("lab.remember({records}, {}, {}, {response})", string(key), string(digest))
            }
            Op::Put { key, digest, .. } => {
                let record =
                    format!("{{\"fingerprint\": {}, \"response\": {response}}}", string(digest));
                self.assign(records, Place::Name(key), &record)
            }
            Op::Replay { key, .. } => format!("lab.replay({records}[{}])", string(key)),
            Op::Execute { scope, .. } => {
                format!("lab.execute({records}, {}, {body}, {action})", self.scope(scope))
            }
            Op::FactKey { .. } => format!("lab.key({body})"),
            Op::SameFact { rows } => rows
                .children()
                .into_iter()
                .map(|row| format!("lab.key({})", self.literal(row)))
                .collect::<Vec<_>>()
                .join(" == "),
            Op::Load { keep, .. } if keep == "first" => format!("lab.load({records}, {body})"),
            Op::Load { keep, .. } => format!("lab.load({records}, {body}, {})", string(keep)),
            Op::Kept { .. } => format!("sorted(row[\"event_id\"] for row in {records})"),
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
        let response = if counts_runs { "runs.append(1) or n" } else { "n" };
        let call = match through {
            Through::Remember => format!("lab.remember({records}, f\"crowd-{{n}}\", \"a\", n)"),
            Through::Execute => {
                format!(
                    "lab.execute({records}, \"a\", \"POST\", \"/\", f\"crowd-{{n}}\", {{}}, lambda: {response})"
                )
            }
        };
        let counter = counts_runs.then(|| "runs = []".to_owned());
        counter
            .into_iter()
            .chain([format!("for n in range({count}):"), format!("    {call}")])
            .collect()
    }

    fn demand(&self, _: &Op, expression: &str, demand: Demand) -> Vec<String> {
        let raising = |what: &str| {
            vec![format!("with self.assertRaises{what}:"), format!("    {expression}")]
        };
        match demand {
            Demand::Success(None) => vec![expression.to_owned()],
            Demand::Success(Some(name)) => vec![self.bind(name, expression)],
            Demand::Value { data, in_any_case: true, .. } => {
                vec![self.equal(&format!("{expression}.lower()"), data, false)]
            }
            Demand::Value { data, by_type, .. } => vec![self.equal(expression, data, by_type)],
            Demand::Refusal { of_any_type: true } => raising("(Exception)"),
            Demand::Refusal { of_any_type: false } => raising("(ValueError)"),
            Demand::ActionError { name, suffix } => {
                let same = format!("self.assertIs(caught.exception, error{suffix})");
                [raising(&format!("({name}) as caught")), vec![same]].concat()
            }
        }
    }

    fn probe(&self, records: &str, probe: Probe) -> String {
        let field =
            |key, name| self.index(&self.index(records, Place::Name(key)), Place::Name(name));
        match probe {
            Probe::Count(count) => format!("self.assertEqual(len({records}), {count})"),
            Probe::Keys(keys) => {
                let keys = Data::List(keys.into_iter().map(Data::text).collect());
                format!("self.assertCountEqual({records}, {})", self.literal(&keys))
            }
            Probe::Digest(key, digest) => {
                self.equal(&field(key, "fingerprint"), &Data::text(digest), false)
            }
            Probe::Response { key, data, by_type } => {
                self.equal(&field(key, "response"), data, by_type)
            }
            Probe::Fields(key) => {
                format!("self.assertEqual(len({}), 2)", self.index(records, Place::Name(key)))
            }
        }
    }

    fn demand_runs(&self, count: u32) -> String {
        format!("self.assertEqual(len(runs), {count})")
    }

    fn wrap(&self, name: &str, law: &Law, statements: Vec<String>) -> String {
        let body: String = statements.iter().map(|line| format!("        {line}\n")).collect();
        let is_used = |module: &&str| *module == "unittest" || body.contains(&format!("{module}."));
        let modules = ["datetime", "decimal", "pprint", "unittest"].into_iter().filter(is_used);
        let imports: String = modules.map(|module| format!("import {module}\n")).collect();
        let module =
            if Lesson::of(law.step) == Lesson::Loader { "load_events as lab" } else { "lab" };
        let class: String = name
            .split('_')
            .filter(|word| !word.is_empty())
            .map(|word| word[..1].to_uppercase() + &word[1..])
            .collect();
        format!(
            "{imports}\nimport {module}\n\n\nclass Test{class}(unittest.TestCase):\n    def test_{name}(self):\n        # {}\n{body}",
            law.sentence
        )
    }
}
