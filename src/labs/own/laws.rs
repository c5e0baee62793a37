//! Makes a step's laws from its plan.

use super::call::{Call, Form};
use super::compare::{Aspect, SHARING};
use super::observation::Observation;
use super::oracle::{Oracle, is_alike};
use super::plan::{Case, Mistake, StepPlan};
use super::script::Script;
use super::value::Value;
use crate::engine::comparison::DeviationRef;
use crate::engine::counts::any_of;
use crate::engine::law::{Law, Listed, Step};
use crate::engine::materials::{Advice, advice};

/// An answer that is wrong on this share of the ordinary scripts is wrong on many.
const MANY: f64 = 0.25;
/// An answer has made a mutation's mistake if it does as that does on this share of its cases.
const ALIKE: f64 = 0.66;
/// With no examples to go by, a step earns nothing if it is wrong on this share of the ordinary scripts.
const NEARLY_ALL: f64 = 0.9;

/// Ends the name of the simplest law of a step that has no examples.
pub const WORKS: &str = "-works";

struct Maker<'a> {
    oracle: &'static Oracle,
    number: u8,
    name: &'static str,
    plan: &'a StepPlan,
    laws: Vec<Law<Script>>,
    advice: &'a mut Vec<Advice>,
}

/// Also adds the `advice` for its laws.
pub fn step(
    oracle: &'static Oracle,
    number: u8,
    plan: &StepPlan,
    advice: &mut Vec<Advice>,
) -> Step<Script> {
    let outline = oracle.interface.step(number);
    let mut maker = Maker { oracle, number, name: &outline.name, plan, laws: Vec::new(), advice };
    maker.simplest();
    maker.forbidden();
    plan.mistakes.iter().for_each(|mistake| maker.mistake(mistake));
    maker.usual();
    maker.details();
    maker.sharing();
    Step {
        number,
        function: &outline.name,
        promise: &outline.promise,
        why: "",
        laws: maker.laws.leak(),
    }
}

impl Maker<'_> {
    fn scripts<'c>(&self, cases: impl IntoIterator<Item = &'c Case>) -> Vec<Script> {
        cases.into_iter().map(|case| case.script(self.oracle, self.number)).collect()
    }

    /// `ending` follows the step's name in the law's.
    fn add(
        &mut self,
        ending: &str,
        [sentence, hint]: [&str; 2],
        listed: Listed<Script>,
        kind: fn(Law<Script>) -> Law<Script>,
    ) {
        let [name, sentence, hint]: [&'static str; 3] =
            [format!("{}{ending}", self.name), sentence.to_owned(), hint.to_owned()]
                .map(|text| &*text.leak());
        self.advice.push(advice(name, "", hint));
        self.laws.push(kind(Law::listed(self.number, name, sentence, listed)));
    }

    fn simplest(&mut self) {
        if self.plan.examples.is_empty() {
            let words = [
                "It must give a right result for some ordinary input.",
                "Read its description again, and try it by hand.",
            ];
            let listed =
                Listed { quorum: Some(NEARLY_ALL), ..Listed::of(self.scripts(&self.plan.usual)) };
            return self.add(WORKS, words, listed, Law::core);
        }
        let examples =
            Vec::from_iter(self.scripts(&self.plan.examples).into_iter().map(Script::fixed));
        let words = [
            "It must give the results that the examples in its description show.",
            "Run this example yourself, and follow it line by line.",
        ];
        self.add(
            "-examples",
            words,
            Listed { required: examples.len(), ..Listed::of(examples) },
            Law::core,
        );
    }

    fn forbidden(&mut self) {
        if self.plan.forbidden.is_empty() {
            return;
        }
        let call = Call::new(
            Form::Names,
            self.name,
            self.plan.forbidden.iter().map(Value::text).collect(),
        );
        let none_found = Observation { returned: Some(Value::None), ..Observation::default() };
        let script =
            Script::new(self.oracle, self.number, [call]).answered([none_found].into()).fixed();
        let sentence = format!("It must be written without {}.", any_of(&self.plan.forbidden));
        let listed = Listed::of(vec![script]).about(|seen| last_call(seen).form == Form::Names);
        self.add(
            "-allowed",
            [&sentence, "The exercise is to write this part yourself."],
            listed,
            Law::forfeits,
        );
    }

    fn mistake(&mut self, mistake: &Mistake) {
        let scripts =
            self.scripts(mistake.cases.iter().map(|(case, _)| case)).into_iter().map(Script::fixed);
        let cases = mistake.cases.clone();
        let is_the_mistake = move |seen: DeviationRef<Script>| {
            let (calls, own) =
                (&seen.comparison.case.calls[..=seen.deviation.index], seen.observed());
            cases.iter().filter(|(case, _)| *case.calls == *calls).any(|(_, mutation)| {
                match (mutation, seen.deviation.kind) {
                    (None, _) => own.is_exhausted(),
                    (Some(mutation), Aspect::Shares(fact)) => mutation.shares.contains(&fact),
                    (Some(mutation), _) => is_alike(mutation, own),
                }
            })
        };
        let listed =
            Listed { quorum: Some(ALIKE), ..Listed::of(scripts.collect()).about(is_the_mistake) };
        self.add(
            &format!("-mutation-{}", mistake.id),
            ["It must avoid a mistake that is common in this exercise.", &mistake.hint],
            listed,
            Law::core,
        );
    }

    fn usual(&mut self) {
        let listed = Listed { quorum: Some(MANY), ..Listed::of(self.scripts(&self.plan.usual)) };
        let words = [
            "It must do what its description says on ordinary inputs.",
            "It is wrong on many inputs. Work this one out by hand, and find the first line where your code does something else.",
        ];
        self.add("-usual", words, listed, |law| law.core().last_resort());
    }

    /// One for each member of a class, and one for all that is left.
    fn details(&mut self) {
        let own = self.oracle.interface.signatures.iter().filter(|it| it.step == self.number);
        let mut members =
            Vec::from_iter(own.filter_map(|it| Some((&it.name, it.name.strip_prefix(self.name)?))));
        let (witnesses, others) = (&self.plan.witnesses, &self.plan.others);
        let ends_in =
            |case: &Case, name: &str| case.calls.last().is_some_and(|call| call.name == name);
        members.retain(|(name, ending)| {
            ending.starts_with('.')
                && witnesses.iter().chain(others).any(|case| ends_in(case, name))
        });
        let hint = "Check the special cases: empty, zero, negative, equal, and exactly on a limit.";
        let listed = |maker: &Self, is_own: &dyn Fn(&Case) -> bool| {
            let required = witnesses.iter().filter(|case| is_own(case)).count().max(1);
            Listed {
                required,
                ..Listed::of(
                    maker.scripts(witnesses.iter().chain(others).filter(|case| is_own(case))),
                )
            }
        };
        for &(name, ending) in &members {
            let sentence = format!(
                "`{}` must do what its description says, whatever calls came before.",
                ending[1..].trim_end_matches('=')
            );
            let listed = listed(self, &|case| ends_in(case, name))
                .about(move |seen| last_call(seen).name == *name);
            self.add(ending, [&sentence, "The last call is where it shows. An earlier one may have left the object wrong."], listed, |law| law);
        }
        let mut rest = listed(self, &|case| members.iter().all(|(name, _)| !ends_in(case, name)));
        if rest.cases.is_empty() {
            rest.cases = self.scripts(others.first());
        }
        let is_left = move |seen: DeviationRef<Script>| {
            last_call(seen).form != Form::Names
                && members.iter().all(|(name, _)| last_call(seen).name != **name)
        };
        self.add(
            "-edges",
            ["It must do what its description says on unusual inputs too.", hint],
            rest.about(is_left),
            |law| law,
        );
    }

    /// Its faults show in the other laws' cases.
    fn sharing(&mut self) {
        if !self.plan.counts_sharing {
            let sentence = "It should leave its arguments as they were, and share no list or dict with its caller.";
            let listed = Listed::of(self.scripts(self.plan.usual.first()));
            self.add("-sharing", [sentence, "Work on a copy, or give one back."], listed, |law| {
                law.lenient(SHARING)
            });
        }
    }
}

/// The one that went wrong.
fn last_call<'a>(seen: DeviationRef<'a, Script>) -> &'a Call {
    &seen.comparison.case.calls[seen.deviation.index]
}
