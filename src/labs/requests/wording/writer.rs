//! Writes a counterexample as a test. This file decides what the test does, and a dialect how it is spelled.

use std::collections::HashMap;

use crate::engine::counterexample::Counterexample;
use crate::labs::common::python::differs_by_type;
use crate::labs::requests::case::{Case, Op, Part, Reply, Through};
use crate::labs::requests::compare::{DeviationKind, record_under};
use crate::labs::requests::model::{Expectation, Expected, Reason};
use crate::value::Place;
use crate::value::data::{Data, EDITED_NAME};

/// The expressions that a call is made of.
#[derive(Default)]
pub struct Arguments {
    pub records: String,
    pub body: String,
    pub response: String,
    pub action: String,
}

/// What an action does, in order.
pub struct Action<'a> {
    /// Tells this action's names from those of others.
    pub suffix: String,
    pub counts_runs: bool,
    /// The statements that make the action's edits.
    pub edits: Vec<String>,
    pub reply: &'a Reply,
    pub response: &'a str,
}

/// What must come of an expression.
pub enum Assertion<'a> {
    /// No error. The result is given this name, if it has one.
    Success(Option<&'a str>),
    /// `by_type` is set if only the types tell this value from the one observed.
    Value {
        data: &'a Data,
        by_type: bool,
        /// A digest may be in upper case.
        in_any_case: bool,
    },
    Refusal {
        of_any_type: bool,
    },
    ActionError {
        name: &'a str,
        suffix: &'a str,
    },
}

/// Something about a store.
pub enum StoreCheck<'a> {
    Count(usize),
    Keys(Vec<&'a String>),
    Digest(&'a str, &'a str),
    Response { key: &'a str, data: &'a Data, by_type: bool },
    Fields(&'a str),
}

pub trait Dialect {
    /// A cycle is written as null, to be closed by [`Dialect::assign`].
    fn literal(&self, data: &Data) -> String;
    fn bind(&self, name: &str, expression: &str) -> String;
    fn new_store(&self, name: &str) -> String;
    fn index(&self, container: &str, place: Place) -> String;
    fn assign(&self, container: &str, place: Place, value: &str) -> String;
    fn append_zero(&self, list: &str) -> String;
    /// Statements that set the action up, and the expression that passes it.
    fn action(&self, action: &Action) -> (Vec<String>, String);
    fn call(&self, expectation: &Expectation, arguments: &Arguments) -> String;
    fn crowd(
        &self,
        through: Through,
        records: &str,
        count: usize,
        counts_runs: bool,
    ) -> Vec<String>;
    fn assertion(&self, op: &Op, expression: &str, assertion: Assertion) -> Vec<String>;
    fn check_store(&self, records: &str, check: StoreCheck) -> String;
    fn assert_runs(&self, count: u32) -> String;
    fn wrap(&self, name: &str, sentence: &str, statements: Vec<String>) -> String;
}

/// A test called `name` that the reference passes, and the subject of `found` fails.
pub fn test(dialect: &dyn Dialect, name: &str, found: &Counterexample<Case>) -> String {
    test_of(dialect, name, found, &found.expected())
}

/// The same, demanding what `expectations` expect.
pub fn test_of(
    dialect: &dyn Dialect,
    name: &str,
    found: &Counterexample<Case>,
    expectations: &[Expectation],
) -> String {
    let mut writer =
        Writer { dialect, found, lines: Vec::new(), stores: Vec::new(), held: HashMap::new() };
    for (index, expectation) in expectations.iter().enumerate() {
        writer.write(index, expectation);
    }
    dialect.wrap(&name.replace('-', "_"), found.law.sentence, writer.lines)
}

struct Writer<'a> {
    dialect: &'a dyn Dialect,
    found: &'a Counterexample<Case>,
    lines: Vec<String>,
    stores: Vec<usize>,
    /// The variable, and present value, of each part of a call that has one.
    held: HashMap<(usize, Part), (String, Data)>,
}

impl Writer<'_> {
    fn write(&mut self, index: usize, expectation: &Expectation) {
        let is_last = index == self.found.deviation.index;
        let counts_runs = is_last && self.found.trace[index].runs != expectation.runs;
        let records = expectation.op.store().map(|store| self.store(store)).unwrap_or_default();
        match (&expectation.op, &expectation.outcome) {
            (Op::Edit { call, part }, _) => {
                let edits = self.edit(*call, *part);
                self.lines.extend(edits);
            }
            (Op::Clear { .. }, _) => {
                let cleared = self.dialect.assertion(
                    &expectation.op,
                    &format!("{records}.clear()"),
                    Assertion::Success(None),
                );
                self.lines.extend(cleared);
            }
            (Op::Look { .. } | Op::Read { .. }, _) if !is_last => {}
            (Op::Look { call, part }, _) => {
                let name = self.held.get(&self.holder(*call, *part)).map(|(name, _)| name.clone());
                self.assertion(index, expectation, &name.unwrap_or_default());
            }
            (Op::Read { .. }, Expected::Records(store)) => {
                let check = match &self.found.deviation.kind {
                    DeviationKind::RecordKeys => StoreCheck::Keys(store.keys().collect()),
                    DeviationKind::Digest(key) => StoreCheck::Digest(key, &store[key].digest),
                    DeviationKind::Fields(key) => StoreCheck::Fields(key),
                    DeviationKind::Response(key) => {
                        let Some(Data::Dict(seen)) = self.found.trace[index].returned() else {
                            unreachable!("a record's response was compared")
                        };
                        let seen =
                            record_under(seen, key).and_then(|record| record.get("response"));
                        let data = &store[key].response;
                        StoreCheck::Response { key, data, by_type: differs_by_type(data, seen) }
                    }
                    _ => StoreCheck::Count(store.len()),
                };
                self.lines.push(self.dialect.check_store(&records, check));
            }
            (Op::Crowd { through, count, .. }, Expected::Returns(Data::Int(size))) => {
                self.lines.extend(self.dialect.crowd(*through, &records, *count, counts_runs));
                let size = StoreCheck::Count(size.parse().expect("the model counted"));
                self.lines.extend(is_last.then(|| self.dialect.check_store(&records, size)));
            }
            _ => {
                let arguments = self.arguments(index, expectation, records, counts_runs);
                self.assertion(index, expectation, &self.dialect.call(expectation, &arguments));
            }
        }
        self.lines.extend(counts_runs.then(|| self.dialect.assert_runs(expectation.runs)));
    }

    fn arguments(
        &mut self,
        index: usize,
        expectation: &Expectation,
        records: String,
        counts_runs: bool,
    ) -> Arguments {
        let op = &expectation.op;
        let edits_body = matches!(op, Op::Execute { edits_body: true, .. });
        let (origin, _) = self.holder(index, Part::Body);
        let body = op.body().map(|body| self.argument(origin, Part::Body, body, edits_body));
        let response = op.response().map(|response| {
            self.argument(self.holder(index, Part::Response).0, Part::Response, response, false)
        });
        let mut arguments = Arguments {
            records,
            body: body.unwrap_or_default(),
            response: response.unwrap_or_default(),
            ..Arguments::default()
        };
        if let Op::Execute { action: reply, .. } = op {
            let before = self.held.clone();
            let edits = if edits_body { self.edit(origin, Part::Body) } else { Vec::new() };
            if expectation.runs == 0 {
                self.held = before;
            }
            let action = Action {
                suffix: suffix(index),
                counts_runs,
                edits,
                reply,
                response: &arguments.response,
            };
            let (statements, expression) = self.dialect.action(&action);
            self.lines.extend(statements);
            arguments.action = expression;
        }
        arguments
    }

    /// Where an object is held: an `again` passes that of the op that it repeats.
    fn holder(&self, index: usize, part: Part) -> (usize, Part) {
        match self.found.case.ops[index] {
            Op::Again { call } if part == self.found.case.ops[call].reused() => (call, part),
            _ => (index, part),
        }
    }

    fn is_needed_later(&self, index: usize, wanted: Part) -> bool {
        self.found.case.ops.iter().any(|op| match *op {
            Op::Again { call } => (call, self.found.case.ops[call].reused()) == (index, wanted),
            Op::Edit { call, part } | Op::Look { call, part } => {
                self.holder(call, part) == (index, wanted)
            }
            _ => false,
        })
    }

    /// An expression for `data`: a variable if it is used again or has cycles, else a literal.
    fn argument(&mut self, index: usize, part: Part, data: &Data, is_needed: bool) -> String {
        if let Some((name, _)) = self.held.get(&(index, part)) {
            return name.clone();
        }
        let has_cycle = data.any(&|inner| matches!(inner, Data::Cycle(_)));
        if !(is_needed || has_cycle || self.is_needed_later(index, part)) {
            return self.dialect.literal(data);
        }
        let name = self.hold(index, part, data);
        self.lines.push(self.dialect.bind(&name, &self.dialect.literal(data)));
        self.close_cycles(data, &mut vec![name.clone()]);
        name
    }

    fn hold(&mut self, index: usize, part: Part, data: &Data) -> String {
        let earlier = self.held.keys().filter(|(_, other)| *other == part).count();
        let name = format!("{}{}", ["body", "response", "result"][part as usize], suffix(earlier));
        self.held.insert((index, part), (name.clone(), data.clone()));
        name
    }

    fn close_cycles(&mut self, data: &Data, above: &mut Vec<String>) {
        let here = above[above.len() - 1].clone();
        for (place, child) in places(data) {
            if let Data::Cycle(levels) = child {
                self.lines.push(self.dialect.assign(
                    &here,
                    place,
                    &above[above.len() - 1 - levels],
                ));
            }
            above.push(self.dialect.index(&here, place));
            self.close_cycles(child, above);
            above.pop();
        }
    }

    fn edit(&mut self, call: usize, part: Part) -> Vec<String> {
        let Some((name, data)) = self.held.get_mut(&self.holder(call, part)) else {
            return Vec::new();
        };
        let mut statements = Vec::new();
        edit_each(self.dialect, name, data, &mut statements);
        *data = data.edited();
        statements
    }

    fn assertion(&mut self, index: usize, expectation: &Expectation, expression: &str) {
        let is_last = index == self.found.deviation.index;
        let (suffix, name);
        let assertion = match (&expectation.outcome, &expectation.op) {
            (Expected::Refusal(reason), _) => {
                let is_lenient = matches!(reason, Reason::Path | Reason::NotDict);
                Assertion::Refusal {
                    of_any_type: is_lenient
                        && !(is_last && self.found.deviation.leniency.is_some()),
                }
            }
            (Expected::ActionError, Op::Execute { action: Reply::Raises(name), .. }) => {
                suffix = self::suffix(index);
                Assertion::ActionError { name, suffix: &suffix }
            }
            (Expected::Returns(data), _) if is_last => Assertion::Value {
                data,
                by_type: differs_by_type(data, self.found.trace[index].returned()),
                in_any_case: expectation.op.step() == Some(3)
                    && self.found.deviation.leniency.is_none(),
            },
            (Expected::Returns(data), _) if self.is_needed_later(index, Part::Result) => {
                name = self.hold(index, Part::Result, data);
                Assertion::Success(Some(&name))
            }
            _ => Assertion::Success(None),
        };
        self.lines.extend(self.dialect.assertion(&expectation.op, expression, assertion));
    }

    fn store(&mut self, store: usize) -> String {
        let known = self.stores.iter().position(|known| *known == store);
        let name = format!("records{}", suffix(known.unwrap_or(self.stores.len())));
        if known.is_none() {
            self.stores.push(store);
            self.lines.push(self.dialect.new_store(&name));
        }
        name
    }
}

fn suffix(earlier: usize) -> String {
    if earlier == 0 { String::new() } else { (earlier + 1).to_string() }
}

/// The distinct children of `data`, each with the place that reaches it.
fn places(data: &Data) -> Vec<(Place<'_>, &Data)> {
    match data {
        Data::List(items) => {
            items.iter().enumerate().map(|(index, item)| (Place::Index(index), item)).collect()
        }
        Data::Dict(members) => {
            members.iter().map(|(name, value)| (Place::Name(name), value)).collect()
        }
        Data::Twice(item) => vec![(Place::Index(0), item)],
        _ => Vec::new(),
    }
}

fn edit_each(dialect: &dyn Dialect, expression: &str, data: &Data, out: &mut Vec<String>) {
    for (place, child) in places(data).into_iter().filter(|(_, child)| child.is_container()) {
        edit_each(dialect, &dialect.index(expression, place), child, out);
    }
    let zero = dialect.literal(&Data::int(0));
    match data {
        Data::Dict(_) => out.push(dialect.assign(expression, Place::Name(EDITED_NAME), &zero)),
        Data::List(_) | Data::Twice(_) => out.push(dialect.append_zero(expression)),
        _ => {}
    }
}
