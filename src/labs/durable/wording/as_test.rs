//! A counterexample as code that uses the starter's kit. Its test accepts every correct answer.

use super::{arguments, python, result};
use crate::engine::counterexample::Counterexample;
use crate::engine::evidence::TestStyle;
use crate::labs::common::python::{string, test_file};
use crate::labs::durable::case::{Call, Case, Failure, Function, Scenario};
use crate::labs::durable::model::{self, Answer, Expected};
use crate::labs::durable::simulation::{Row, Tables, Until};
use crate::labs::durable::types::Value;

pub fn write(found: &Counterexample<Case>, style: TestStyle, name: &str) -> Option<String> {
    let (scenario, fault) = (&found.case.0[found.deviation.index], found.deviation.kind.fault());
    let culprit = found.trace[found.deviation.index].log.get(fault.at).map_or(0, |(call, _)| *call);
    let writer = Writer {
        scenario,
        is_rust: !matches!(style, TestStyle::Python | TestStyle::PythonSnippet),
    };
    let (name, sentence) = (name.replace('-', "_"), found.law.sentence);
    let indented = |indent: usize, lines: &[String]| {
        String::from_iter(lines.iter().map(|line| format!("{:indent$}{line}\n", "")))
    };
    let (rows, outcome) = (writer.rows(&scenario.rows), writer.outcome());
    let body = |module| [writer.play(module), writer.checks(&fault.expected, culprit)].concat();
    Some(match style {
        TestStyle::Python => {
            let block = body("durable.").into_iter().map(|line| format!("    {line}"));
            let statements =
                [format!("with Simulation({rows}) as world:")].into_iter().chain(block);
            let imports = "import durable\nfrom durable_kit import Simulation";
            test_file(imports, &name, sentence, &Vec::from_iter(statements))
        }
        TestStyle::PythonSnippet => format!(
            "from durable_kit import Simulation\nwith Simulation({rows}) as world:\n{}    print{outcome}\n",
            indented(4, &writer.play(""))
        ),
        TestStyle::RustSnippet => format!(
            "let world = Simulation::new(&{rows});\n{}dbg!{outcome};\n",
            indented(0, &writer.play(""))
        ),
        TestStyle::RustStarter | TestStyle::RustMutant => format!(
            "/// {sentence}\n#[test]\nfn {name}() {{\n    use labkit::*;\n    let world = Simulation::new(&{rows});\n{}}}\n",
            indented(4, &body("lab::"))
        ),
    })
}

struct Writer<'a> {
    scenario: &'a Scenario,
    is_rust: bool,
}

fn variable(call: usize) -> char {
    char::from(b'a' + call as u8)
}

fn rust_text(text: &str) -> String {
    format!("{text:?}")
}

fn rust_value(value: &Value) -> String {
    // Some of JSON's escapes are not valid in Rust, so text with a backslash is parsed when the test runs.
    let text = value.to_string();
    if text.contains('\\') {
        format!("{text:?}.parse::<Value>().unwrap()")
    } else {
        format!("json!({text})")
    }
}

impl Writer<'_> {
    fn statement(&self, text: String) -> String {
        if self.is_rust { text + ";" } else { text }
    }

    fn rows(&self, rows: &[Row]) -> String {
        let row = |Row { scope, fingerprint, owner, response, expires_at }: &Row| match self.is_rust
        {
            true => format!(
                "Row::new({scope:?}, {fingerprint:?}, {owner:?}, {response:?}, {expires_at})"
            ),
            false => {
                let [scope, fingerprint, owner] =
                    [scope, fingerprint, owner].map(|text| string(text));
                let response = response.as_deref().map_or("None".to_owned(), string);
                format!("({scope}, {fingerprint}, {owner}, {response}, {expires_at})")
            }
        };
        format!("[{}]", Vec::from_iter(rows.iter().map(row)).join(", "))
    }

    fn play(&self, module: &str) -> Vec<String> {
        let Scenario { calls, turns, .. } = self.scenario;
        let mut lines = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let earlier = calls[..index].iter().rposition(|other| other.worker == call.worker);
            let start = earlier
                .map_or("world.start".to_owned(), |earlier| format!("{}.then", variable(earlier)));
            lines.extend(if self.is_rust {
                rust_call(call, variable(index), &start, module)
            } else {
                python_call(call, variable(index), &start, module)
            });
        }
        for turn in turns {
            let (worker, method) = (
                variable(turn.call),
                match turn.until {
                    Until::End => "finish()".to_owned(),
                    Until::Action => "until_action()".to_owned(),
                    Until::Steps(steps) => format!("step({steps})"),
                },
            );
            lines.push(self.statement(format!("{worker}.{method}")));
            lines.extend(turn.dies.then(|| self.statement(format!("{worker}.kill()"))));
        }
        lines.push(self.statement("world.finish()".to_owned()));
        lines
    }

    fn survivors(&self) -> impl Iterator<Item = usize> {
        let turns = &self.scenario.turns;
        (0..self.scenario.calls.len())
            .filter(|call| !turns.iter().any(|turn| turn.call == *call && turn.dies))
    }

    fn has_effects(&self) -> bool {
        self.scenario.calls.iter().any(|call| call.function == Function::ExecuteAtomic)
    }

    fn tuple(
        &self,
        results: impl Iterator<Item = String>,
        rows: String,
        effects: String,
    ) -> String {
        let parts: Vec<_> =
            results.chain([rows]).chain(self.has_effects().then_some(effects)).collect();
        format!("({})", parts.join(", "))
    }

    fn outcome(&self) -> String {
        let (result, rows, effects) = match self.is_rust {
            true => ("result().ok()", "world.tables().rows", "world.tables().effects.len()"),
            false => ("result", "world.rows()", "len(world.effects())"),
        };
        self.tuple(
            self.survivors().map(|call| format!("{}.{result}", variable(call))),
            rows.into(),
            effects.into(),
        )
    }

    fn ending(&self, (answers, tables): &(Vec<Answer>, Tables)) -> String {
        let answer = |(call, answer): (usize, &Answer)| match (self.is_rust, answer) {
            (true, Some(text)) => {
                format!("Some({})", rust_answer(self.scenario.calls[call].function, text))
            }
            (true, None) => "None".to_owned(),
            (false, Some(text)) => result(text),
            (false, None) => format!("action_{}.error", variable(call)),
        };
        let rows = format!("{}{}", if self.is_rust { "vec!" } else { "" }, self.rows(&tables.rows));
        self.tuple(
            self.survivors().zip(answers).map(answer),
            rows,
            tables.effects.len().to_string(),
        )
    }

    fn checks(&self, expected: &Expected, culprit: usize) -> Vec<String> {
        let (action, outcome) = (format!("action_{}", variable(culprit)), self.outcome());
        let endings = model::endings(self.scenario);
        let endings = endings.iter().map(|ending| format!("    {},", self.ending(ending)));
        let (first, last) = match (self.is_rust, expected) {
            (true, Expected::Runs(most)) => (format!("assert!({action}.runs() <= {most});"), None),
            (false, Expected::Runs(most)) => {
                (format!("self.assertLessEqual({action}.runs, {most})"), None)
            }
            (true, Expected::Claim) => (format!("assert!(!{action}.saw_transaction());"), None),
            (false, Expected::Claim) => {
                (format!("self.assertFalse({action}.saw_transaction)"), None)
            }
            (true, _) => (
                "let allowed = [".to_owned(),
                Some(format!(
                    "];\nlet outcome = {outcome};\nassert!(allowed.contains(&outcome), \"{{outcome:?}}\");"
                )),
            ),
            (false, _) => {
                ("allowed = [".to_owned(), Some(format!("]\nself.assertIn({outcome}, allowed)")))
            }
        };
        let rest =
            last.iter().flat_map(|last| endings.clone().chain(last.lines().map(String::from)));
        [first].into_iter().chain(rest).collect()
    }
}

fn python_call(call: &Call, own: char, start: &str, module: &str) -> Vec<String> {
    let (response, action) = (python(&call.response()), format!("action_{own}"));
    let gives = match call.failure {
        None => response.clone(),
        Some(Failure::Plain) => "error=RuntimeError()".to_owned(),
        Some(Failure::Locked) => {
            "error=sqlite3.OperationalError(\"database is locked\")".to_owned()
        }
        Some(Failure::Integrity) => "error=sqlite3.IntegrityError()".to_owned(),
    };
    let method = if call.function == Function::Execute { "run" } else { "write" };
    let clock = format!("{action}.clock({}, {})", call.now, call.later);
    let arguments = arguments(call, string, &response, &format!("{action}.{method}"), &clock);
    let made = call
        .function
        .has_action()
        .then(|| format!("{action} = world.action({}, {gives})", string(&call.owner)));
    let started =
        format!("{own} = {start}(lambda db: {module}{}(db, {arguments}))", call.function.name());
    made.into_iter().chain([started]).collect()
}

fn rust_call(call: &Call, own: char, start: &str, module: &str) -> Vec<String> {
    let response = rust_value(&call.response());
    let gives =
        if call.failure.is_some() { "None".to_owned() } else { format!("Some({response})") };
    let action = if call.function == Function::Execute {
        "&mut || action.run(db)"
    } else {
        "&mut |db| action.write(db)"
    };
    let clock = format!("&action.clock({}, {})", call.now, call.later);
    let arguments = arguments(call, rust_text, &format!("&{response}"), action, &clock);
    let made = [
        format!("let action_{own} = Action::new({:?}, {gives});", call.owner),
        format!("let action = action_{own}.clone();"),
    ];
    let started = format!(
        "let {own} = {start}(move |db| {module}{}(db, {arguments}));",
        call.function.name()
    );
    made.into_iter().filter(|_| call.function.has_action()).chain([started]).collect()
}

fn rust_answer(function: Function, text: &str) -> String {
    let Ok((state, response)) = serde_json::from_str::<(String, Value)>(text) else {
        return text.to_owned();
    };
    let (kind, name) = (
        if function.has_action() { "Executed" } else { "State" },
        state[..1].to_uppercase() + &state[1..],
    );
    match state == "replay" || (state == "new" && function.has_action()) {
        true => format!("{kind}::{name}({})", rust_value(&response)),
        false => format!("{kind}::{name}"),
    }
}
