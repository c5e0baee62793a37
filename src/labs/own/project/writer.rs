//! Writes a script as a test, for pytest or for unittest as the project's own tests are.

use std::collections::BTreeMap;

use crate::engine::counterexample::Counterexample;
use crate::labs::common::python::string;
use crate::labs::own::compare::{Aspect, left_in};
use crate::labs::own::equal::same;
use crate::labs::own::literal::show;
use crate::labs::own::script::Script;
use crate::labs::own::value::{RecordKind, Value};
use crate::labs::own::wording::{Code, argument_name, library_imports, stub_calls, words_in};

pub struct Writer<'a> {
    pub is_for_pytest: bool,
    /// By the name that a script uses, the module and the name that a test imports.
    pub homes: &'a BTreeMap<String, [String; 2]>,
    /// The folders that a test must put on `sys.path`, from its own.
    pub paths: Vec<String>,
}

pub struct Test {
    pub name: String,
    pub lines: Vec<String>,
}

impl Writer<'_> {
    /// One test for all that was `found` on a script. With `is_whole` it compares whole values, and otherwise the parts that differ.
    pub fn lines(&self, found: &[&Counterexample<Script>], is_whole: bool) -> Vec<String> {
        let expected = found[0].expected();
        let (interface, calls, index) =
            (&expected.oracle.interface, &expected.calls[..], expected.calls.len() - 1);
        let (call, wanted) = (&calls[index], &expected.answer[index]);
        let name = |place: usize| argument_name(interface, calls, index, place);
        let (mut named, mut checks, mut of_result) = (Vec::new(), Vec::new(), Vec::new());
        for Counterexample { deviation, trace, .. } in found {
            let got = &trace[index];
            match deviation.kind {
                Aspect::Argument(place) => {
                    named.push(place);
                    checks.push(self.pinned(&name(place), left_in(call, wanted, place), Some(left_in(call, got, place)), is_whole));
                }
                Aspect::StubCalls => checks.extend(stub_calls(&expected).iter().map(|(stub, made)| match made.children().iter().all(|it| it.length() == Some(0)) {
                    true => self.equal(&format!("{stub}.call_count"), &made.children().len().to_string()),
                    false => self.pinned(&format!("[[*call.args, *call.kwargs.values()] for call in {stub}.call_args_list]"), made, None, true),
                })),
                Aspect::Aliases => {
                    let extra = got.aliases.iter().find(|it| !wanted.aliases.contains(it));
                    let Some(pair) = extra.or(wanted.aliases.iter().find(|it| !got.aliases.contains(it))) else { continue };
                    let [left, right] = pair.clone().map(|path| {
                        let (root, rest) = path[1..].split_at(path.find('[').unwrap_or(path.len()) - 1);
                        named.extend(root.parse::<usize>());
                        root.parse().map_or(root.to_owned(), name) + rest
                    });
                    checks.push(self.identical(&left, &right, extra.is_none()));
                }
                _ => of_result.push(got.returned.as_ref()),
            }
        }
        let Code { mut lines, last, is_expression } =
            Code::of(interface, calls, &named, &expected.answer);
        // An iterator can be looked at only once.
        let is_endless = of_result
            .iter()
            .chain([&wanted.returned.as_ref()])
            .any(|it| matches!(it, Some(Value::Items(_, true))));
        let (last, result) = match &wanted.returned {
            Some(Value::Items(items, _)) if is_endless => {
                (format!("list(islice({last}, 100))"), Some(Value::List(items.clone())))
            }
            Some(Value::Items(items, _)) => {
                (format!("list({last})"), Some(Value::List(items.clone())))
            }
            other => (last, other.clone()),
        };
        let has_result = is_expression
            && interface.signature(call).is_some_and(|it| {
                !it.returns_nothing && it.name != it.gives.clone().unwrap_or_default()
            });
        let pins = |code: &str| {
            let each = result
                .iter()
                .filter(|_| has_result)
                .flat_map(|result| of_result.iter().map(move |got| (result, *got)));
            distinct(each.map(|(result, got)| self.pinned(code, result, got, is_whole)).collect())
        };
        match &wanted.raised {
            Some(raised) => {
                lines.extend([self.raises(&raised.name, &raised.message), format!("    {last}")])
            }
            None if pins("result").len() > 1
                || checks.iter().any(|it| words_in(it).contains(&"result")) =>
            {
                lines.extend([vec![format!("result = {last}")], pins("result")].concat())
            }
            None if pins("result").is_empty() => lines.push(last),
            None => lines.extend(pins(&if is_loose(&last) { format!("({last})") } else { last })),
        }
        [lines, distinct(checks)].concat()
    }

    /// An assertion that holds for `wanted`, and fails for what a mutant `got`.
    fn pinned(&self, code: &str, wanted: &Value, got: Option<&Value>, is_whole: bool) -> String {
        let is_opaque = |part: &&Value| match part {
            Value::Float(number) => number.get().is_nan(),
            _ => matches!(
                part,
                Value::Other(_)
                    | Value::Varying(())
                    | Value::Items(..)
                    | Value::Record(_, RecordKind::Object, _)
            ),
        };
        let differs = |(own, twin): (&Value, Option<&Value>)| {
            !matches!(own, Value::Varying(())) && twin.is_none_or(|twin| !same(own, twin))
        };
        let twins = got.map(Value::children).unwrap_or_default();
        let at = wanted
            .children()
            .into_iter()
            .enumerate()
            .position(|(at, own)| differs((own, twins.get(at).copied())));
        let inner = |code: String, at: usize| {
            self.pinned(&code, wanted.children()[at], twins.get(at).copied(), is_whole)
        };
        match (wanted, at) {
            (Value::None | Value::Bool(_), _) => self.identical(code, &show(wanted), true),
            (Value::Float(number), _) if number.get().is_nan() => {
                self.equal(&format!("str({code})"), "\"nan\"")
            }
            (Value::Float(number), _) if show(wanted).len() > 12 && number.get().abs() > 1e-3 => {
                match self.is_for_pytest {
                    true => format!("assert {code} == pytest.approx({}, rel=1e-9)", show(wanted)),
                    false => {
                        format!("self.assertAlmostEqual({code} / {}, 1, places=9)", show(wanted))
                    }
                }
            }
            (Value::Items(items, has_more), _) => {
                let code = if *has_more || matches!(got, Some(Value::Items(_, true))) {
                    format!("list(islice({code}, 100))")
                } else {
                    format!("list({code})")
                };
                let got = got.map(|it| Value::List(it.children().into_iter().cloned().collect()));
                self.pinned(&code, &Value::List(items.clone()), got.as_ref(), is_whole)
            }
            _ if !wanted.parts().iter().any(is_opaque) && is_whole => {
                self.equal(code, &show(wanted))
            }
            (Value::Record(_, _, fields), Some(at)) => match fields[at].0.strip_suffix("()") {
                Some(function) => inner(format!("{function}({code})"), at),
                None => inner(format!("{code}.{}", fields[at].0), at),
            },
            _ if let Some(length) = wanted.length()
                && got.and_then(Value::length) != Some(length) =>
            {
                self.equal(&format!("len({code})"), &length.to_string())
            }
            (Value::List(_) | Value::Tuple(_), Some(at)) => inner(format!("{code}[{at}]"), at),
            (Value::Dict(pairs), Some(at)) => {
                inner(format!("{code}[{}]", show(&pairs[at / 2].0)), at | 1)
            }
            _ if !wanted.parts().iter().any(is_opaque) => self.equal(code, &show(wanted)),
            _ => self.identical(code, "None", false),
        }
    }

    fn equal(&self, code: &str, literal: &str) -> String {
        if self.is_for_pytest {
            format!("assert {code} == {literal}")
        } else {
            format!("self.assertEqual({code}, {literal})")
        }
    }

    fn identical(&self, left: &str, right: &str, is_so: bool) -> String {
        match self.is_for_pytest {
            true => format!("assert {left} is {}{right}", if is_so { "" } else { "not " }),
            false => format!("self.assertIs{}({left}, {right})", if is_so { "" } else { "Not" }),
        }
    }

    fn raises(&self, class: &str, message: &str) -> String {
        let escaped = message.chars().flat_map(|next| {
            r"\.+*?()|[]{}^$".contains(next).then_some('\\').into_iter().chain([next])
        });
        let pattern = format!("^{}$", String::from_iter(escaped));
        let is_raw = pattern.contains('\\')
            && pattern.chars().all(|next| matches!(next, ' '..='~') && next != '"');
        let pattern = if is_raw { format!("r\"{pattern}\"") } else { string(&pattern) };
        match (self.is_for_pytest, message.is_empty()) {
            (true, true) => format!("with pytest.raises({class}):"),
            (true, false) => format!("with pytest.raises({class}, match={pattern}):"),
            (false, true) => format!("with self.assertRaises({class}):"),
            (false, false) => format!("with self.assertRaisesRegex({class}, {pattern}):"),
        }
    }

    /// A module that has these tests, and imports what they need.
    pub fn file(&self, tests: &[&Test]) -> String {
        let code = String::from_iter(
            tests.iter().flat_map(|test| &test.lines).map(|line| format!("{line}\n")),
        );
        let (words, mut own) = (words_in(&code), BTreeMap::<_, Vec<_>>::new());
        for (name, [module, real]) in
            self.homes.iter().filter(|(name, _)| words.contains(&name.as_str()))
        {
            own.entry(module).or_default().push(if name == real {
                name.clone()
            } else {
                format!("{real} as {name}")
            });
        }
        let runner =
            |name: &str, is_used: bool| Vec::from_iter(is_used.then(|| format!("import {name}")));
        let groups = [
            [
                runner("os", !self.paths.is_empty()),
                runner("sys", !self.paths.is_empty()),
                runner("unittest", !self.is_for_pytest),
                library_imports(&words),
            ]
            .concat(),
            runner("pytest", words.contains(&"pytest")),
            self.paths
                .iter()
                .map(|path| {
                    format!(
                        "sys.path.insert(0, os.path.join(os.path.dirname(__file__), {}))",
                        string(path)
                    )
                })
                .collect(),
            own.iter()
                .map(|(module, names)| format!("from {module} import {}", names.join(", ")))
                .collect(),
        ];
        let imports =
            Vec::from_iter(groups.iter().filter(|it| !it.is_empty()).map(|it| it.join("\n")))
                .join("\n\n");
        let (class, indent, this, gap) = if self.is_for_pytest {
            ("", "", "", "\n\n")
        } else {
            ("class TestGaps(unittest.TestCase):\n", "    ", "self", "\n")
        };
        let function = |Test { name, lines }: &&Test| {
            format!(
                "{indent}def test_{name}({this}):\n{}",
                String::from_iter(lines.iter().map(|line| format!("{indent}    {line}\n")))
            )
        };
        format!("{imports}\n\n\n{class}{}", Vec::from_iter(tests.iter().map(function)).join(gap))
    }
}

fn distinct(lines: Vec<String>) -> Vec<String> {
    lines
        .iter()
        .enumerate()
        .filter(|(at, line)| !lines[..*at].contains(line))
        .map(|(_, line)| line.clone())
        .collect()
}

/// Whether it has an operator outside any brackets, as `a < b` and `-a` have.
fn is_loose(code: &str) -> bool {
    let start = code.split(['(', '[']).next().unwrap_or_default();
    !start.chars().all(|next| next.is_alphanumeric() || "_.".contains(next))
        || code.contains(") in ")
        || start.is_empty()
}
