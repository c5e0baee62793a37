//! Tests for `cargo test`.

use super::writer::{Action, Arguments, Assertion, Dialect, StoreCheck};
use crate::labs::common::python::pieces;
use crate::labs::requests::case::{Op, Reply, Scope, Through};
use crate::labs::requests::model::Expectation;
use crate::value::Place;
use crate::value::data::Data;

pub struct Rust {
    /// The test's first lines, which bring the types and the subject into scope. A snippet has none.
    opening: Vec<String>,
    /// What comes before a function's name in a call.
    receiver: &'static str,
}

impl Rust {
    /// A test of the implementation of `Lab` that `expression` gives.
    pub fn of_lab(expression: &str) -> Rust {
        let opening = vec!["use samekey::lab::*;".to_owned(), format!("let lab = {expression};")];
        Rust { opening, receiver: "lab." }
    }

    /// A test of a starter's functions, for a file in its `tests` folder.
    pub fn of_starter() -> Rust {
        Rust { opening: vec!["use labkit::*;".to_owned()], receiver: "lab::" }
    }

    /// The statements alone, for a student to read.
    pub fn snippet() -> Rust {
        Rust { opening: Vec::new(), receiver: "" }
    }

    /// An owned value, from a literal or from a variable.
    fn owned(&self, expression: &str) -> String {
        if expression.starts_with("Value::") {
            expression.to_owned()
        } else {
            format!("{expression}.clone()")
        }
    }

    fn scope_part(&self, data: &Data) -> String {
        data.as_str().map_or_else(|| self.literal(data), text)
    }

    fn request(&self, scope: &Scope, body: &str) -> String {
        let [tenant, path, key] =
            [&scope.tenant, &scope.path, &scope.key].map(|part| self.scope_part(part));
        format!("Request::new({tenant}, {:?}, {path}, {key}, {})", scope.method, self.owned(body))
    }
}

/// An expression that is a `&str` or a `String`.
fn text(text: &str) -> String {
    match pieces(text)[..] {
        [(whole, 1)] => format!("{whole:?}"),
        [(piece, times)] => format!("{piece:?}.repeat({times})"),
        ref pieces => {
            let pieces = pieces.iter().map(|(piece, times)| format!("{piece:?}.repeat({times})"));
            format!("[{}].concat()", pieces.collect::<Vec<_>>().join(", "))
        }
    }
}

fn borrowed(name: &str) -> String {
    let expression = text(name);
    if expression.ends_with('"') { expression } else { format!("{expression}.as_str()") }
}

fn spelled(place: Place) -> String {
    match place {
        Place::Index(index) => index.to_string(),
        Place::Name(name) => borrowed(name),
    }
}

impl Dialect for Rust {
    fn literal(&self, data: &Data) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        match data {
            Data::Null | Data::Cycle(_) => "Value::Null".to_owned(),
            Data::Bool(truth) => format!("Value::from({truth})"),
            Data::Int(digits) if digits.parse::<i32>().is_ok() => format!("Value::from({digits})"),
            Data::Int(digits) => format!("Value::Int(Integer::parse({digits:?}).unwrap())"),
            Data::Float(number) => {
                let spelled = number
                    .to_string()
                    .replace("NaN", "f64::NAN")
                    .replace("Infinity", "f64::INFINITY");
                format!("Value::from({spelled})")
            }
            Data::Str(content) => format!("Value::from({})", text(content)),
            Data::List(items) => format!(
                "Value::list([{}])",
                joined(items.iter().map(|item| self.literal(item)).collect())
            ),
            Data::Dict(members) => {
                let member = |(name, value): &(String, Data)| {
                    format!("({}, {})", borrowed(name), self.literal(value))
                };
                format!("Value::dict([{}])", joined(members.iter().map(member).collect()))
            }
            Data::Twice(item) => format!("Value::list(vec![{}; 2])", self.literal(item)),
            Data::Other(kind) => format!("Value::Other({kind:?}.into())"),
        }
    }

    fn bind(&self, name: &str, expression: &str) -> String {
        format!("let {name} = {expression};")
    }

    fn new_store(&self, name: &str) -> String {
        format!("let {name} = &mut Records::new();")
    }

    fn index(&self, container: &str, place: Place) -> String {
        format!("{container}.at({})", spelled(place))
    }

    fn assign(&self, container: &str, place: Place, value: &str) -> String {
        format!("{container}.set({}, {});", spelled(place), self.owned(value))
    }

    fn append_zero(&self, list: &str) -> String {
        format!("{list}.push(Value::from(0));")
    }

    fn action(&self, action: &Action) -> (Vec<String>, String) {
        let Action { suffix, counts_runs, edits, response, .. } = action;
        let ending = match action.reply {
            Reply::Returns(_) => format!("Ok({})", self.owned(response)),
            Reply::Raises(name) => format!("Err(ActionError({name:?}.into()))"),
        };
        if !counts_runs && edits.is_empty() {
            return (Vec::new(), format!("&mut || {ending}"));
        }
        let mut lines = Vec::from_iter(counts_runs.then(|| "let mut runs = 0;".to_owned()));
        lines.push(format!("let mut action{suffix} = || {{"));
        let body = counts_runs
            .then(|| "runs += 1;".to_owned())
            .into_iter()
            .chain(edits.clone())
            .chain([ending]);
        lines.extend(body.map(|line| format!("    {line}")).chain(["};".to_owned()]));
        (lines, format!("&mut action{suffix}"))
    }

    fn call(
        &self,
        expectation: &Expectation,
        Arguments { records, body, response, action }: &Arguments,
    ) -> String {
        let call = match &expectation.op {
            Op::ValidKey { value } => format!("valid_key(&{})", self.literal(value)),
            Op::Canonical { .. } => format!("canonical(&{body})"),
            Op::Fingerprint { .. } => format!("fingerprint(&{body})"),
            Op::ScopedKey { scope } => {
                let [tenant, path, key] =
                    [&scope.tenant, &scope.path, &scope.key].map(|part| self.literal(part));
                format!("scoped_key(&{tenant}, {:?}, &{path}, &{key})", scope.method)
            }
            Op::Classify { key, digest, .. } => {
                format!("classify({records}.get({}), {})", borrowed(key), borrowed(digest))
            }
            Op::Remember { key, digest, .. } => {
                format!("remember({records}, {}, {}, &{response})", borrowed(key), borrowed(digest))
            }
            Op::Put { key, digest, .. } => {
                let record = format!(
                    "Record {{ fingerprint: {}.into(), response: {} }}",
                    text(digest),
                    self.owned(response)
                );
                return format!("{records}.insert({}.into(), {record})", text(key));
            }
            Op::Replay { key, .. } => format!("replay(&{records}[{}])", borrowed(key)),
            Op::Execute { scope, .. } => {
                format!("execute({records}, &{}, {action})", self.request(scope, body))
            }
            other => unreachable!("{other:?} is no call"),
        };
        format!("{}{call}", self.receiver)
    }

    fn crowd(
        &self,
        through: Through,
        records: &str,
        count: usize,
        counts_runs: bool,
    ) -> Vec<String> {
        let action = if counts_runs { "{ runs += 1; Ok(n.into()) }" } else { "Ok(n.into())" };
        let call = match through {
            Through::Remember => format!("remember({records}, &key, \"a\", &n.into())"),
            Through::Execute => {
                format!(
                    "execute({records}, &Request::new(\"a\", \"POST\", \"/\", key, Value::dict([])), &mut || {action})"
                )
            }
        };
        let each = [
            format!("for n in 0..{count} {{"),
            "    let key = format!(\"crowd-{n}\");".to_owned(),
            format!("    {}{call}.unwrap();", self.receiver),
            "}".to_owned(),
        ];
        counts_runs.then(|| "let mut runs = 0;".to_owned()).into_iter().chain(each).collect()
    }

    fn assertion(&self, op: &Op, expression: &str, assertion: Assertion) -> Vec<String> {
        let can_fail = op.step().is_some_and(|step| step != 5 && step != 7);
        let value = if can_fail { format!("{expression}.unwrap()") } else { expression.to_owned() };
        vec![match assertion {
            Assertion::Success(None) => format!("{value};"),
            Assertion::Success(Some(name)) => self.bind(name, &value),
            Assertion::Value { data, in_any_case, .. } => {
                let value = if in_any_case { value + ".to_lowercase()" } else { value };
                let expected = match (op.step(), data) {
                    (Some(5), Data::Str(state)) => {
                        format!("State::{}{}", state[..1].to_uppercase(), &state[1..])
                    }
                    (Some(..5), Data::Str(expected)) => text(expected),
                    _ => self.literal(data),
                };
                format!("assert_eq!({value}, {expected});")
            }
            Assertion::Refusal { .. } if op.step() == Some(8) => {
                format!("assert!(matches!({expression}, Err(ExecuteError::Refused(_))));")
            }
            Assertion::Refusal { .. } => format!("assert!({expression}.is_err());"),
            Assertion::ActionError { name, .. } => {
                format!(
                    "assert_eq!({expression}, Err(ExecuteError::Action(ActionError({name:?}.into()))));"
                )
            }
        }]
    }

    fn check_store(&self, records: &str, check: StoreCheck) -> String {
        match check {
            StoreCheck::Count(count) => format!("assert_eq!({records}.len(), {count});"),
            StoreCheck::Keys(keys) => {
                format!("assert_eq!(Vec::from_iter({records}.keys()), {keys:?});")
            }
            StoreCheck::Digest(key, digest) => {
                format!("assert_eq!({records}[{}].fingerprint, {});", borrowed(key), text(digest))
            }
            StoreCheck::Response { key, data, .. } => {
                format!(
                    "assert_eq!({records}[{}].response, {});",
                    borrowed(key),
                    self.literal(data)
                )
            }
            StoreCheck::Fields(_) => unreachable!("a Rust record has its two fields"),
        }
    }

    fn assert_runs(&self, count: u32) -> String {
        format!("assert_eq!(runs, {count});")
    }

    fn wrap(&self, name: &str, sentence: &str, statements: Vec<String>) -> String {
        if self.opening.is_empty() {
            return statements.join("\n");
        }
        let body: String =
            self.opening.iter().chain(&statements).map(|line| format!("    {line}\n")).collect();
        format!("/// {sentence}\n#[test]\nfn {name}() {{\n{body}}}\n")
    }
}
