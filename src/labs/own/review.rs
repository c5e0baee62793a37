//! What an author is told of a lab: why it cannot be trusted, if it cannot, and what it leaves unjudged.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::call::{Call, Form};
use super::compare::is_small;
use super::corpus::{Corpus, Unjudged};
use super::folder::REFERENCE;
use super::interface::Signature;
use super::killers::traces;
use super::literal::show;
use super::mutants::Mutant;
use super::observation::{Doubt, Observation};
use super::oracle::{Oracle, is_alike};
use super::reading::{Lines, Reading};
use super::script::Script;
use super::value::Value;
use super::wording::one_line;
use crate::engine::case::Case;
use crate::engine::comparison::Comparison;
use crate::engine::counts::plural;
use crate::engine::lab::Review;

/// Nearly every input is discarded if fewer calls than this are judged, and under this share of those drawn.
const FEW_JUDGED: (usize, f64) = (25, 0.05);
/// Nearly every outcome is the same if fewer calls than this have another, and under this share.
const FEW_OUTCOMES: (usize, f64) = (8, 0.02);

pub struct Reviewer<'a> {
    pub oracle: &'static Oracle,
    pub reading: &'a Reading,
    pub review: Review,
}

/// The statements that no script runs.
pub fn unreached(reading: &Reading, corpora: &[Corpus]) -> Vec<Lines> {
    let run = BTreeSet::from_iter(
        corpora.iter().flat_map(|corpus| &corpus.cases).flat_map(|(_, lines)| lines),
    );
    let met =
        BTreeSet::from_iter(corpora.iter().flat_map(|corpus| corpus.lines_of(Doubt::Accident)));
    let is_run = |(first, last): &Lines| {
        (*first..=*last).any(|line| run.contains(&line) || met.contains(&line))
    };
    reading.to_reach.iter().copied().filter(|lines| !is_run(lines)).collect()
}

impl Reviewer<'_> {
    fn spelled(&self, calls: &[Call]) -> String {
        format!("`{:.300}`", one_line(&self.oracle.interface, calls))
    }

    pub fn reference(&mut self, corpora: &[Corpus]) {
        self.review.refusals.extend(self.reading.problems.iter().cloned());
        self.review.notes.extend(self.reading.notes.iter().cloned());
        if let Some(line) =
            self.reading.prints_at.or(corpora.iter().find_map(|corpus| corpus.prints_at))
        {
            self.review.refusals.push(format!(
                "{REFERENCE}:{line}: the reference prints, and what is printed is never judged. Return the text, or delete the line."
            ));
        }
        for corpus in corpora {
            self.unjudged(corpus);
            let own = self.oracle.interface.signatures.iter().filter(|it| it.step == corpus.step());
            let discards = own.filter(|signature| self.discards(corpus, signature)).count();
            if discards == 0 {
                self.outcomes(corpus);
            }
        }
        for (line, _) in unreached(self.reading, corpora).into_iter().take(10) {
            self.review.problems.push(format!(
                "{REFERENCE}:{line}: no input reached this line. Add a `>>>` example that does, or a `draw_` function in contract.py. \
                 If none can, delete it, or end it with `# pragma: no cover`."
            ));
        }
    }

    fn unjudged(&mut self, corpus: &Corpus) {
        let line = self.reading.steps[usize::from(corpus.step()) - 1].lines.0;
        for ((doubt, place), Unjudged { count, smallest, error }) in &corpus.unjudged {
            let place =
                if place.is_empty() { format!("{REFERENCE}:{line}") } else { place.clone() };
            let (input, error) = (self.spelled(smallest), error.as_deref().unwrap_or("an error"));
            match doubt {
                Doubt::Accident => self.review.notes.push(format!(
                    "{place}: {input} meets {error} by accident, so such inputs are not judged. \
                     To require an error, `raise` it. To rule them out, `assert` against them."
                )),
                Doubt::Endless if is_small(&self.oracle.interface, smallest) => self.review.problems.push(format!(
                    "{place}: the reference does not finish on {input}. Correct it, or `assert` against such inputs."
                )),
                Doubt::Ragged => self.review.notes.push(format!(
                    "{place}: on {input}, `zip` drops items, so such inputs are not judged. \
                     To require that, show it in an example. To rule them out, `assert` that the lengths are equal."
                )),
                Doubt::Rounding => self.review.notes.push(format!(
                    "{place}: on {}, such as {input}, the outcome depends on how floats are rounded, so those are not judged.",
                    plural(*count, "input")
                )),
                _ => {}
            }
        }
    }

    /// Whether nearly every call of it is discarded.
    fn discards(&mut self, corpus: &Corpus, signature: &Signature) -> bool {
        let [drawn, judged] = corpus.counts.get(&signature.name).copied().unwrap_or_default();
        if judged > 0 && (judged >= FEW_JUDGED.0 || judged as f64 >= FEW_JUDGED.1 * drawn as f64) {
            return false;
        }
        let of_own = corpus
            .unjudged
            .iter()
            .filter(|(_, it)| it.smallest.last().is_some_and(|call| call.name == signature.name));
        let commonest = of_own.max_by_key(|(_, it)| it.count);
        let place =
            commonest.map(|((_, place), _)| place.clone()).filter(|place| !place.is_empty());
        let (place, name) =
            (place.unwrap_or_else(|| format!("{REFERENCE}:{}", signature.line)), &signature.name);
        let problem = match commonest {
            // Whatever keeps it from being called is told of by itself.
            None if drawn == 0 && signature.receiver().is_some() => return true,
            Some((
                (Doubt::Accident | Doubt::Senseless, _),
                Unjudged { smallest, error: Some(error), .. },
            )) if judged == 0 => {
                format!(
                    "{place}: every call of {name} fails, as {} does with {error}. Run that yourself, and correct it.",
                    self.spelled(smallest)
                )
            }
            _ => format!(
                "{place}: nearly every input of {name} is discarded: {judged} of {drawn} were judged. In contract.py, write \
                 `def draw_{}(random):` to return a tuple of valid arguments.",
                name.replace('.', "_")
            ),
        };
        if corpus.cases.is_empty() { &mut self.review.refusals } else { &mut self.review.problems }
            .push(problem);
        true
    }

    fn outcomes(&mut self, corpus: &Corpus) {
        let (interface, mut counts) =
            (&self.oracle.interface, HashMap::<String, (usize, &Observation)>::new());
        let (name, line) = (
            &interface.step(corpus.step()).name,
            self.reading.steps[usize::from(corpus.step()) - 1].lines.0,
        );
        let (mut opaque, mut changed) = (None, None);
        for (call, seen) in corpus
            .scripts()
            .flat_map(|it| it.calls.iter().zip(it.answer().into_iter().flat_map(|it| it.iter())))
        {
            let Some(signature) = interface.signature(call).filter(|_| call.form != Form::New)
            else {
                continue;
            };
            let parameter = seen
                .changed
                .first()
                .and_then(|(place, _)| signature.parameters_of(call)?.get(*place).copied());
            changed = changed.or(parameter
                .filter(|_| !signature.returns_nothing)
                .map(|it| (signature, &it.name)));
            let other = seen
                .returned
                .iter()
                .flat_map(Value::parts)
                .find(|part| matches!(part, Value::Other(_)));
            opaque = opaque.or(other
                .filter(|_| signature.gives.is_none() && !signature.returns_nothing)
                .map(|it| (signature, it)));
            counts
                .entry(serde_json::to_string(seen).expect("an observation is JSON"))
                .or_insert((0, seen))
                .0 += 1;
        }
        self.review.notes.extend(changed.map(|(Signature { name, line, .. }, parameter)| {
            format!(
                "{REFERENCE}:{line}: {name} changes `{parameter}` and also returns a result, so the change is not judged. \
                 To require it, annotate `{parameter}` as MutableSequence, MutableMapping or MutableSet."
            )
        }));
        let all: usize = counts.values().map(|(count, _)| count).sum();
        let is_nearly_all = |(count, _): &&(usize, _)| {
            all - count < FEW_OUTCOMES.0 && ((all - count) as f64) < FEW_OUTCOMES.1 * all as f64
        };
        if let Some((Signature { name, line, .. }, value)) = opaque {
            self.review.refusals.push(format!(
                "{REFERENCE}:{line}: {name} returns {}, which cannot be compared. Return plain data or a dataclass, \
                 or annotate the result, as in `-> Callable[[int], int]`.",
                show(value).trim_matches(['<', '>'])
            ));
        } else if let Some((_, seen)) =
            counts.values().find(is_nearly_all).filter(|_| all >= FEW_JUDGED.0)
        {
            let outcome = seen
                .raised
                .as_ref()
                .map_or_else(|| seen.returned.iter().map(show).collect(), |it| it.name.clone());
            self.review.problems.push(format!(
                "{REFERENCE}:{line}: nearly every outcome of {name} is {outcome:.80}, so a wrong answer could pass. Add `>>>` examples \
                 with other outcomes, or write `def draw_{name}(random):` in contract.py to return a tuple of arguments."
            ));
        }
    }

    /// Runs the cases again in another process and order, where the reference must do the same.
    pub fn repeats(&mut self, scripts: &[Script]) -> Result<()> {
        let (mut session, mut rest) =
            (self.oracle.new_session()?.reordered(), Vec::from_iter(scripts.iter().rev()));
        while !rest.is_empty() {
            let traces = traces(&rest, &mut session)?;
            for (script, trace) in rest.drain(..traces.len()).zip(traces) {
                let (Some(answer), false) =
                    (script.answer(), trace.iter().any(Observation::is_exhausted))
                else {
                    continue;
                };
                let Some(index) =
                    Comparison::of(script, trace.clone()).and_then(|it| it.first_wrong())
                else {
                    continue;
                };
                let line = self.reading.steps[usize::from(script.step) - 1].lines.0;
                let [one, other] = [&answer[index], &trace[index]]
                    .map(|seen| super::wording::outcome(&script.calls[index], seen));
                let both = if is_alike(&answer[index], &trace[index]) || one == other {
                    String::new()
                } else {
                    format!(": {one:.80} and {other:.80}")
                };
                self.review.refusals.push(format!(
                    "{REFERENCE}:{line}: the reference gives two results for {}{both}. It must not depend on chance, the time, \
                     earlier calls or a set's order. If several results are right, write an `accept_` function in contract.py.",
                    self.spelled(&script.up_to(index).calls)
                ));
                return Ok(());
            }
        }
        Ok(())
    }

    /// The contract must take the reference's own results.
    pub fn accepts(&mut self, scripts: &[Script]) {
        let calls = scripts
            .iter()
            .flat_map(|it| it.calls.iter().zip(it.answer().into_iter().flat_map(|it| it.iter())));
        let mut own = calls.filter(|(call, _)| {
            self.oracle.interface.signature(call).is_some_and(|it| it.has_accept)
        });
        let refused = own.find(|(call, seen)| {
            seen.returned.as_ref().is_some_and(|result| !self.oracle.accepts(call, result))
        });
        if let Some((call, seen)) = refused {
            self.review.refusals.push(format!(
                "contract.py: {} refuses {:.200}, which the reference gives for {}. It must return True for every right result, and raise no error.",
                self.reading.settings.accepts[&call.name],
                super::wording::outcome(call, seen),
                self.spelled(&[Call { on: None, ..call.clone() }])
            ));
        }
    }

    pub fn mutants(&mut self, mutants: &[Mutant]) {
        let mut sharing = BTreeSet::new();
        for mutant in mutants.iter().filter(|mutant| !mutant.is_killed()) {
            let name = &self.oracle.interface.step(mutant.step()).name;
            match &mutant.file {
                Some(file) if mutant.killers.hangs => self.review.problems.push(format!(
                    "{file}: this mutation does not finish, but only on inputs that are larger than the examples, where a right \
                     answer may be as slow. Add a `>>>` example of {name} that is large enough to show it."
                )),
                Some(file) => self.review.problems.push(format!(
                    "{file}: no input tells this mutation from the reference. If it is wrong, add a `>>>` example on which it is, \
                     or write `def draw_{name}(random):` in contract.py. If it is right, move it to alternatives/."
                )),
                None if mutant.killers.shares && sharing.insert(name) => self.review.notes.push(format!(
                    "An answer to {name} that changes an argument, or shares a list or dict with its caller, gets only a note. \
                     To make that a fault, add a mutation that differs in nothing else."
                )),
                None => {}
            }
        }
    }
}
