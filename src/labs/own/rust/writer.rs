//! Writes a script as a Rust test. The first way to write it that compiles is the one that is given.

use std::collections::BTreeSet;

use super::api::{Api, Callable};
use super::arguments::{Literals, escaped};
use super::driver::changed;
use super::types::Ty;
use super::views::TAKE;
use crate::engine::counterexample::Counterexample;
use crate::labs::own::call::Call;
use crate::labs::own::compare::Aspect;
use crate::labs::own::naming::snake_case;
use crate::labs::own::script::Script;
use crate::labs::own::value::Value;

#[derive(Clone)]
pub struct Test {
    /// Besides `#[test]`.
    pub attributes: Vec<String>,
    pub lines: Vec<String>,
}

impl Test {
    pub fn must_panic(&self) -> bool {
        self.attributes.iter().any(|it| it == SHOULD_PANIC)
    }

    pub fn function(&self, name: &str) -> String {
        format!(
            "fn {name}() {{\n{}}}\n",
            String::from_iter(self.lines.iter().map(|line| format!("    {line}\n")))
        )
    }

    pub fn text(&self, name: &str) -> String {
        format!(
            "#[test]\n{}{}",
            String::from_iter(self.attributes.iter().map(|it| format!("{it}\n"))),
            self.function(name)
        )
    }
}

const SHOULD_PANIC: &str = "#[should_panic]";

pub struct Writer<'a> {
    api: &'a Api,
    calls: &'a [Call],
    callables: Vec<&'a Callable>,
}

impl<'a> Writer<'a> {
    pub fn new(api: &'a Api, calls: &'a [Call]) -> Writer<'a> {
        let callable = |call: &Call| {
            api.callables
                .iter()
                .find(|it| it.name == call.name)
                .expect("a script's calls are the crate's")
        };
        Writer { api, calls, callables: calls.iter().map(callable).collect() }
    }

    /// The script in one line.
    pub fn one_line(&self) -> String {
        let (lines, last) = self.code();
        [lines, vec![last]].concat().join(" ")
    }

    /// The ways to write one test for all that was `found` on this script, the best first.
    pub fn tests(&self, found: &[&Counterexample<Script>]) -> Vec<Test> {
        let ((setup, last), index) = (self.code(), self.calls.len() - 1);
        let (wanted, callable) = (&found[0].expected().answer[index], self.callables[index]);
        let mut attributes = Vec::from_iter(BTreeSet::from_iter(
            self.callables.iter().flat_map(|it| it.conditions.clone()),
        ));
        if let Some(panic) = &wanted.raised {
            attributes
                .extend((!panic.bases.is_empty()).then(|| "#[cfg(debug_assertions)]".to_owned()));
            attributes.push(SHOULD_PANIC.to_owned());
            return vec![Test {
                attributes,
                lines: [setup, vec![discarded(callable, &last)]].concat(),
            }];
        }
        let is_short =
            |value: &Value| !matches!(value, Value::Shown(text) if text.matches(',').count() > 90);
        let ends = found.iter().all(|it| it.trace[index].returned.as_ref().is_some_and(is_short))
            && wanted.returned.iter().all(is_short);
        let view = self
            .api
            .view(callable, &receiver(&last))
            .map(|view| if ends { view.replace(TAKE, "") } else { view });
        let mut checks = vec![match (view, &wanted.returned) {
            (Some(view), Some(Value::Shown(text))) if text != "()" => {
                self.assertions(&view, &callable.result, text)
            }
            (Some(view), Some(Value::Varying(()))) => {
                vec![format!("assert!(!{view}.is_empty());"), format!("assert!({view}.is_some());")]
            }
            _ => vec![discarded(callable, &last)],
        }];
        for (place, value) in wanted.changed.iter().filter(|(place, _)| {
            found.iter().any(|it| it.deviation.kind == Aspect::Argument(*place))
        }) {
            let (Value::Shown(text), Some(holder)) =
                (value, changed(&callable.parameters[*place].1))
            else {
                continue;
            };
            checks.push(self.assertions(
                &self.api.inner_view(&holder.clone().shared(), &self.holder(index, *place)),
                &holder,
                text,
            ));
        }
        // Each check's choices are tried with the plainest of the others.
        let plainest = Vec::from_iter(checks.iter().filter_map(|choices| choices.last().cloned()));
        let mut ways = Vec::from_iter(
            (checks.len() > 1).then(|| checks.iter().map(|choices| choices[0].clone()).collect()),
        );
        for (at, choices) in
            checks.iter().enumerate().rev().filter(|(at, choices)| choices.len() > 1 || *at == 0)
        {
            ways.extend(choices.iter().map(|choice| {
                [&plainest[..at], std::slice::from_ref(choice), &plainest[at + 1..]].concat()
            }));
        }
        ways.into_iter()
            .map(|checks| Test {
                attributes: attributes.clone(),
                lines: [setup.clone(), checks].concat(),
            })
            .collect()
    }

    /// The statements before the last call, and that call.
    fn code(&self) -> (Vec<String>, String) {
        let mut lines = Vec::new();
        for (index, callable) in
            self.callables.iter().enumerate().filter(|(index, _)| !self.is_inlined(*index))
        {
            for (place, (_, ty)) in callable.parameters.iter().enumerate() {
                let literal = |ty| {
                    Literals { is_exact: true, object: &|at| self.object(at) }
                        .of(&ty, &self.calls[index].arguments[place])
                };
                lines.extend(
                    changed(ty).map(|ty| {
                        format!("let mut {} = {};", self.holder(index, place), literal(ty))
                    }),
                );
            }
            let code = self.call(index);
            lines.push(match self.api.given(callable).filter(|_| self.uses(index).count() > 0) {
                _ if index + 1 == self.calls.len() => code,
                Some(_) => {
                    let is_changed = self.uses(index).any(|(_, is_mutable)| is_mutable);
                    format!(
                        "let {}{} = {};",
                        if is_changed { "mut " } else { "" },
                        self.object(index),
                        self.made(index)
                    )
                }
                None => discarded(callable, &code),
            });
        }
        let last = lines.pop().unwrap_or_default();
        (lines, last)
    }

    /// The code for the object that this call gives.
    fn made(&self, index: usize) -> String {
        let (callable, code) = (self.callables[index], self.call(index));
        match (self.api.given(callable).map(|given| given.wrapper), callable.result.parts().1) {
            (None | Some(""), _) => code,
            (_, [_, error @ Ty::Own(..)]) if !self.api.implements(error, "Debug") => {
                code + ".ok().unwrap()"
            }
            _ => code + ".unwrap()",
        }
    }

    fn call(&self, index: usize) -> String {
        let (call, callable) = (&self.calls[index], self.callables[index]);
        let literals = Literals { is_exact: callable.is_generic, object: &|at| self.object(at) };
        let argument =
            |(place, ((_, ty), value)): (usize, (&(String, Ty), &Value))| match changed(ty) {
                Some(_) => format!("&mut {}", self.holder(index, place)),
                None => literals.of(ty, value),
            };
        let arguments = Vec::from_iter(
            callable.parameters.iter().zip(&call.arguments).enumerate().map(argument),
        );
        callable.written(&call.on.map(|on| self.object(on)).unwrap_or_default(), &arguments)
    }

    /// The index of each call that uses the object, and whether it may change it.
    fn uses(&self, object: usize) -> impl Iterator<Item = (usize, bool)> {
        self.calls.iter().zip(&self.callables).enumerate().flat_map(move |(index, (call, callable))| {
            let holds = move |value: &Value| value.parts().into_iter().filter(|it| **it == Value::Earlier(object)).count();
            let given = callable.parameters.iter().zip(&call.arguments).flat_map(move |((_, ty), value)| std::iter::repeat_n(ty, holds(value)));
            let all = given.chain(callable.receiver.iter().filter(move |_| call.on == Some(object)));
            all.map(move |ty| (index, ty.all().iter().any(|it| matches!(it, Ty::Ref(true, inner) if matches!(**inner, Ty::Own(..))))))
        })
    }

    /// Whether its code stands where its object is used.
    fn is_inlined(&self, index: usize) -> bool {
        let (own, uses) = (self.callables[index], Vec::from_iter(self.uses(index)));
        let is_kept = |user: usize| {
            self.api
                .given(self.callables[user])
                .is_some_and(|it| self.api.class(it.class).is_some_and(|it| it.borrows))
        };
        let is_consumed = |user: usize| {
            user == index + 1
                && self.calls[user].on == Some(index)
                && matches!(self.callables[user].receiver, Some(Ty::Own(..)))
        };
        let is_chained = matches!(uses[..], [(user, _)] if is_consumed(user))
            && own.template.ends_with(')')
            && own.parameters.iter().all(|(_, ty)| changed(ty).is_none());
        is_chained
            || own.is_literal
                && matches!(uses[..], [(user, false)] if own.parameters.is_empty() || !(own.template.contains('{') || is_kept(user)))
    }

    fn object(&self, index: usize) -> String {
        if self.is_inlined(index) {
            return self.made(index);
        }
        let stem = |at: usize| {
            let class = snake_case(&self.api.given(self.callables[at])?.class.class());
            let word = class.rsplit('_').next()?.to_owned();
            let is_keyword = syn::parse_str::<syn::Ident>(&word).is_err();
            (self.uses(at).count() > 0 && !self.is_inlined(at)).then(|| {
                if is_keyword {
                    if class == word { format!("own_{word}") } else { class }
                } else {
                    word
                }
            })
        };
        let earlier = (0..index).filter(|at| stem(*at) == stem(index)).count();
        stem(index).unwrap_or_default()
            + &if earlier == 0 { String::new() } else { (earlier + 1).to_string() }
    }

    /// The variable that is lent to a call, so that it can be looked at afterwards.
    fn holder(&self, index: usize, place: usize) -> String {
        let name = self.callables[index].parameters[place].0.trim_start_matches('_');
        let is_taken = name.is_empty()
            || (0..index).any(|at| self.uses(at).count() > 0 && self.object(at) == name);
        if is_taken { format!("{name}_argument") } else { name.to_owned() }
    }

    /// The ways to assert that `Debug` shows this `text` for the `view` of a value of this type. The last always compiles.
    fn assertions(&self, view: &str, ty: &Ty, text: &str) -> Vec<String> {
        let bare = syn::parse_str::<syn::ExprParen>(view).ok().filter(|_| !view.starts_with("(&"));
        let (view, mut ways) = (bare.map_or(view, |_| &view[1..view.len() - 1]), Vec::new());
        let (mut view_so_far, mut rest) = (view.to_owned(), text);
        let field = view
            .strip_prefix("(&")
            .and_then(|it| it.strip_suffix(')'))
            .filter(|it| !it.contains(['(', ')']));
        field.into_iter().for_each(|field| field.clone_into(&mut view_so_far));
        loop {
            let (own, expected) = (&view_so_far, self.expression(ty, rest));
            match rest {
                "true" => ways.push(format!("assert!({own});")),
                "false" if let Some(result) = own.strip_suffix(".is_ok()") => {
                    ways.push(format!("assert!({result}.is_err());"))
                }
                "false" if let Some(option) = own.strip_suffix(".is_some()") => {
                    ways.push(format!("assert!({option}.is_none());"))
                }
                "false" => ways.push(format!("assert!(!{});", receiver(own))),
                "None" if let Some(result) = own.strip_suffix(".ok()") => {
                    ways.push(format!("assert!({result}.is_err());"))
                }
                "None" if let Some(result) = own.strip_suffix(".as_ref().err()") => {
                    ways.push(format!("assert!({result}.is_ok());"))
                }
                "Some(())" if let Some(result) = own.strip_suffix(".ok()") => {
                    ways.push(format!("assert!({result}.is_ok());"))
                }
                "None" => ways.push(format!("assert!({own}.is_none());")),
                "[]" | "{}" => ways.push(format!("assert!({own}.is_empty());")),
                _ if let Some(expected) = expected => {
                    ways.extend([
                        format!("assert_eq!({own}, {expected});"),
                        format!("assert_eq!(*{own}, {expected});"),
                    ]);
                    ways.extend(
                        (!rest.contains('.') && expected.contains("::"))
                            .then(|| format!("assert!(matches!({own}, {expected}));")),
                    );
                }
                _ => {}
            }
            let wrappers =
                [("Some(", ".unwrap()"), ("Ok(", ".unwrap()"), ("Err(", ".unwrap_err()")];
            let Some((inner, method)) = wrappers.iter().find_map(|(start, method)| {
                Some((rest.strip_prefix(start)?.strip_suffix(')')?, method))
            }) else {
                break;
            };
            view_so_far = match own.strip_suffix(".as_ref().err()") {
                Some(result) => format!("{result}.err(){method}"),
                None => format!("{}{method}", own.strip_suffix(".ok()").unwrap_or(own)),
            };
            rest = inner;
        }
        let shown = if text.contains(['"', '\\']) && !text.contains("\"#") {
            format!("r#\"{text}\"#")
        } else {
            format!("{text:?}")
        };
        ways.push(format!("assert_eq!(format!(\"{{:?}}\", {view}), {shown});"));
        ways
    }

    /// What `Debug` shows is nearly Rust. The crate's own names get their paths, and lists of bytes become text.
    fn expression(&self, ty: &Ty, text: &str) -> Option<String> {
        syn::parse_str::<syn::Expr>(text).ok()?;
        let numbers = text
            .strip_prefix('[')
            .and_then(|it| it.strip_suffix(']'))
            .filter(|_| ty.to_string().contains("u8"));
        let bytes = numbers.and_then(|it| {
            it.split(", ").map(|byte| byte.parse::<u8>().ok()).collect::<Option<Vec<_>>>()
        });
        if let Some(bytes) = bytes.filter(|bytes| bytes.iter().any(u8::is_ascii_graphic)) {
            return Some(format!("&b\"{}\"[..]", escaped(&bytes)));
        }
        let results = self.api.callables.iter().filter(|it| it.is_literal).map(|it| &it.result);
        let classes = Vec::from_iter(ty.all().into_iter().chain(results));
        let path_of = |word: &str| {
            let own = classes.iter().find_map(|ty| match ty {
                Ty::Own(_, path, _) if self.api.class(ty)?.variants.iter().any(|it| it == word) => {
                    Some(format!("{path}::{word}"))
                }
                Ty::Own(name, path, _) if name.last()? == word => Some(path.clone()),
                _ => None,
            });
            own.or(["Less", "Equal", "Greater"]
                .contains(&word)
                .then(|| format!("std::cmp::Ordering::{word}")))
        };
        let (mut code, mut word, mut is_quoted, mut is_escaped) =
            (String::new(), String::new(), false, false);
        for next in text.chars().chain([' ']) {
            if !is_quoted && (next.is_alphanumeric() || next == '_') {
                word.push(next);
                continue;
            }
            let word = std::mem::take(&mut word);
            let is_free = word.starts_with(char::is_lowercase)
                && next != ':'
                && next != '\''
                && !["true", "false"].contains(&&*word);
            // In a pattern, such a name would match anything.
            (!is_free && word != "NaN").then_some(())?;
            code += &path_of(&word)
                .filter(|_| !["Some", "None", "Ok", "Err"].contains(&&*word))
                .unwrap_or(word);
            code.push(next);
            (is_quoted, is_escaped) =
                (is_quoted != (next == '"' && !is_escaped), next == '\\' && !is_escaped);
        }
        Some(code.trim_end().to_owned())
    }
}

/// In brackets, if a method that is called on it would bind to a part of it.
fn receiver(code: &str) -> String {
    let is_loose = matches!(
        syn::parse_str(code),
        Ok(syn::Expr::Binary(_) | syn::Expr::Unary(_) | syn::Expr::Reference(_))
    );
    if is_loose { format!("({code})") } else { code.to_owned() }
}

/// A statement that makes the call, with no warning of an unused result.
fn discarded(callable: &Callable, code: &str) -> String {
    if let Ty::Iterator(_) = callable.result {
        return format!("{code}{TAKE}.for_each(drop);");
    }
    let is_action = callable.result == Ty::UNIT
        || (matches!(callable.receiver, Some(Ty::Ref(true, _)))
            && callable.result.parts().0 != "Result");
    if is_action { format!("{code};") } else { format!("let _ = {code};") }
}
