//! Draws the calls of a script: afresh, or by varying one that the reference has judged.

use super::Draw;
use crate::engine::shrink::hash_of;
use crate::labs::own::call::{Call, Form};
use crate::labs::own::interface::{Parameter, Signature};
use crate::labs::own::value::Value;

const MOST_CALLS: usize = 40;

impl<'a> Draw<'a> {
    pub(super) fn script(mut self) -> Vec<Call> {
        let sources = self.sources;
        let is_directed = !sources.favourites.is_empty() && self.chance(50);
        let group = if is_directed {
            self.pick(&sources.favourites)
        } else {
            Some(self.below(sources.parents.len()))
        };
        let group = group.and_then(|index| sources.parents.get(index));
        match if is_directed { 0 } else { self.below(100) } {
            0..40 if let Some(parent) = group.and_then(|group| self.pick(group)) => {
                let results = parent.answer().into_iter().flat_map(|answer| answer.iter());
                results
                    .filter_map(|seen| seen.returned.as_ref())
                    .for_each(|result| self.remember(result));
                self.vary(&parent.calls);
            }
            40..50 if let Some(seed) = self.pick(&sources.seeds) => self.vary(&seed),
            _ => self.afresh(),
        }
        if self.chance(50) {
            self.look_at_the_end();
        }
        self.calls
    }

    /// Calls an object's members that take nothing and give something, since a fault may show in any of them.
    fn look_at_the_end(&mut self) {
        let Some((index, class)) = self.some_object().filter(|_| self.calls.len() < MOST_CALLS)
        else {
            return;
        };
        let members =
            self.sources.interface.signatures.iter().filter(|it| it.receiver() == Some(class));
        let mut lookers =
            Vec::from_iter(members.filter(|it| it.parameters.is_empty() && !it.returns_nothing));
        for _ in 0..lookers.len().min(4) {
            let at = self.below(lookers.len());
            self.add(lookers.swap_remove(at), Some(index));
        }
    }

    /// The step's function, or the ways to make one of its objects.
    fn openings(&self) -> Vec<&'a Signature> {
        let all = self.sources.interface.signatures.iter();
        all.filter(|it| it.step == self.sources.step && it.receiver().is_none()).collect()
    }

    fn afresh(&mut self) {
        let openings = self.openings();
        let opening =
            if self.chance(60) { openings.first().copied() } else { self.pick(&openings) };
        self.add(opening.expect("a step can be called"), None);
        let count = match self.below(10) {
            _ if !self.has_state() => usize::from(self.chance(3)),
            _ if self.objects().is_empty() => self.below(5),
            0..3 => 1 + self.below(3),
            3..9 => 3 + self.below(8),
            _ => 8 + self.below(16),
        };
        self.extend(count);
    }

    fn has_state(&self) -> bool {
        self.calls.iter().any(|call| call.form == Form::State) || !self.objects().is_empty()
    }

    /// The index of each call that gave an object, with its class.
    fn objects(&self) -> Vec<(usize, &'a str)> {
        let class = |(index, call)| Some((index, self.sources.interface.class_given(call)?));
        self.calls.iter().enumerate().filter_map(class).collect()
    }

    /// Most often it is the newest, or the step's own.
    fn some_object(&mut self) -> Option<(usize, &'a str)> {
        let (objects, sources) = (self.objects(), self.sources);
        let is_own = |(index, _): &&(usize, _)| {
            sources
                .interface
                .signature(&self.calls[*index])
                .is_some_and(|it| it.step == sources.step)
        };
        let own = objects
            .iter()
            .find(is_own)
            .and_then(|own| objects.iter().rfind(|it| it.1 == own.1))
            .copied();
        match self.below(10) {
            0..4 => objects.last().copied(),
            4..7 if own.is_some() => own,
            _ => self.pick(&objects),
        }
    }

    fn extend(&mut self, count: usize) {
        for _ in 0..count {
            if self.calls.len() >= MOST_CALLS {
                return;
            }
            let (object, openings) = (self.some_object(), self.openings());
            let is_of_class = openings[0].form == Form::New;
            let opens = object.is_none() || self.chance(if is_of_class { 2 } else { 15 });
            let is_repeated = self.chance(if opens { 75 } else { 12 });
            let again = |call: &&Call| call.form != Form::State && call.on.is_none() == opens;
            let again = Vec::from_iter(self.calls.iter().filter(again).cloned());
            match (self.pick(&again).filter(|_| is_repeated), object.filter(|_| !opens)) {
                (Some(call), _) => self.repeat(call),
                (_, Some((index, class))) => self.add_member(index, class),
                _ => self.pick(&openings).into_iter().for_each(|opening| self.add(opening, None)),
            }
        }
    }

    /// Each script favours some members, so that one of them is called often enough to reach a limit.
    fn add_member(&mut self, object: usize, class: &str) {
        let members =
            self.sources.interface.signatures.iter().filter(|it| it.receiver() == Some(class));
        let weight = |member: &Signature| {
            let own = [1, 2, 2, 8][(hash_of(&(self.style.salt, &member.name)) % 4) as usize];
            if member.parameters.is_empty() { own } else { 2 * own }
        };
        let tickets =
            Vec::from_iter(members.flat_map(|member| std::iter::repeat_n(member, weight(member))));
        if let Some(member) = self.pick(&tickets) {
            self.add(member, Some(object));
        }
    }

    /// An object of this class: an earlier one, or a new one that has been used a little.
    pub(super) fn object(&mut self, class: &str) -> Value {
        let known = Vec::from_iter(self.objects().into_iter().filter(|(_, own)| *own == class));
        if let Some((index, _)) = self.pick(&known).filter(|_| self.depth > 3 || self.chance(25)) {
            return Value::Earlier(index);
        }
        let (sources, start) = (self.sources, self.calls.len());
        let gives = |calls: &&Vec<Call>| {
            calls.last().and_then(|call| sources.interface.class_given(call)) == Some(class)
        };
        if let recipes @ [_, ..] = &Vec::from_iter(sources.recipes.iter().filter(gives))[..]
            && self.chance(50)
            && let Some(recipe) = self.pick(recipes)
        {
            self.calls.extend(recipe.iter().map(|call| call.renumbered(|index| start + index)));
            return Value::Earlier(self.calls.len() - 1);
        }
        let Some(maker) = self.maker(class).filter(|_| self.depth < 8) else { return Value::None };
        let outer = (std::mem::take(&mut self.examples), self.habit);
        self.depth += 1;
        let on = maker.receiver().map(|class| self.object(class));
        self.add(
            maker,
            on.and_then(|it| if let Value::Earlier(index) = it { Some(index) } else { None }),
        );
        let mut index = self.calls.len() - 1;
        for _ in 0..if self.depth < 4 { self.one_of([0, 0, 1, 2, 4]) } else { 0 } {
            self.add_member(index, class);
            // A builder's method gives the builder that is to be used from then on.
            index = self
                .objects()
                .pop()
                .filter(|(_, own)| *own == class)
                .map_or(index, |(newest, _)| newest);
        }
        self.depth -= 1;
        (self.examples, self.habit) = outer;
        Value::Earlier(index)
    }

    /// The class's constructor or, if it has none, any call that gives one. Deep down, that is one which needs few objects.
    fn maker(&mut self, class: &str) -> Option<&'a Signature> {
        let all = self
            .sources
            .interface
            .signatures
            .iter()
            .filter(|it| it.gives.as_deref() == Some(class));
        let mut makers = Vec::from_iter(all.filter(|it| it.receiver() != Some(class)));
        if let Some(constructor) = makers.iter().find(|it| it.form == Form::New) {
            return Some(constructor);
        }
        let needs = |maker: &Signature| {
            usize::from(maker.receiver().is_some())
                + maker.parameters.iter().filter(|it| it.kind.holds_objects()).count()
        };
        let least = makers.iter().map(|it| needs(it)).min()?;
        if self.depth > 3 || self.chance(70) {
            makers.retain(|it| needs(it) == least);
        }
        self.pick(&makers)
    }

    fn add(&mut self, signature: &'a Signature, on: Option<usize>) {
        let mut call = Call { on, ..Call::new(signature.form, &signature.name, Vec::new()) };
        let drawn = self.pick(&signature.drawn).filter(|_| self.chance(60)).unwrap_or_default();
        let mut has_gap = false;
        for (place, parameter) in signature.parameters.iter().enumerate() {
            let is_left_out = parameter.is_optional && drawn.len() <= place && self.chance(40);
            if is_left_out || (has_gap && !parameter.is_keyword) {
                has_gap |= !parameter.is_keyword;
                continue;
            }
            for _ in 0..if parameter.is_repeated { self.below(4) } else { 1 } {
                let argument = self.argument(signature, parameter, drawn.get(place));
                call.arguments.push(argument);
            }
            call.keywords.extend(parameter.is_keyword.then(|| parameter.name.clone()));
        }
        self.push(call);
    }

    fn push(&mut self, mut call: Call) {
        let has_clock = self
            .calls
            .iter()
            .chain([&call])
            .flat_map(Call::values)
            .any(|it| matches!(it, Value::Clock(_)));
        call.wait = if has_clock { self.wait() } else { 0 };
        self.calls.push(call);
    }

    fn attend_to(&mut self, parameter: &'a Parameter) {
        self.examples = parameter.examples.iter().flat_map(Value::parts).take(200).collect();
        self.habit = if self.style.is_uniform {
            self.style.salt
        } else {
            hash_of(&(self.style.salt, &parameter.name))
        };
    }

    /// `given` is used if it fits.
    fn argument(
        &mut self,
        signature: &Signature,
        parameter: &'a Parameter,
        given: Option<&Value>,
    ) -> Value {
        self.attend_to(parameter);
        let (interface, earlier) =
            (self.sources.interface, self.earlier_arguments(signature, parameter));
        let value =
            match (given.and_then(|value| self.fitted(&parameter.kind, value)), earlier.last()) {
                (_, Some(state)) if parameter.is_shared && self.chance(95) => return state.clone(),
                (Some(value), _) => value,
                (_, Some(_)) if let Some(later) = self.rising(parameter, &earlier) => later,
                // Keys and names come again, or no call would meet what another has stored.
                (_, Some(_)) if self.below(100) < [20, 50, 80][self.habit("again", 3)] => self
                    .pick(&earlier)
                    .filter(|it| interface.fits(&parameter.kind, it, &self.calls))
                    .unwrap_or_else(|| self.value(&parameter.kind)),
                _ if parameter.is_shared && self.chance(50) => self.emptied(&parameter.kind),
                _ => self.value(&parameter.kind),
            };
        self.remember(&value);
        if !parameter.is_shared {
            return value;
        }
        self.calls.push(Call::new(Form::State, &parameter.name, vec![value]));
        Value::Earlier(self.calls.len() - 1)
    }

    /// What parameters of this name have been given so far.
    fn earlier_arguments(&self, signature: &Signature, parameter: &Parameter) -> Vec<Value> {
        let of_call = |call: &Call| {
            let own =
                self.sources.interface.signature(call).filter(|it| it.step == signature.step)?;
            let place = own
                .parameters_of(call)?
                .iter()
                .position(|it| it.name == parameter.name && it.kind == parameter.kind)?;
            Some(call.arguments[place].clone())
        };
        self.calls.iter().filter_map(of_call).collect()
    }

    /// The same call again, or with an argument changed.
    fn repeat(&mut self, mut call: Call) {
        for _ in 0..self.one_of([0, 0, 1, 1, 1, 2]) {
            self.change_argument(&mut call);
        }
        self.push(call);
    }

    fn change_argument(&mut self, call: &mut Call) {
        let Some(signature) = self.sources.interface.signature(call) else { return };
        let left_out = signature
            .parameters
            .iter()
            .filter(|it| it.is_keyword && !call.keywords.contains(&it.name));
        if let left_out @ [_, ..] = &Vec::from_iter(left_out)[..]
            && self.chance(35)
            && let Some(parameter) = self.pick(left_out)
        {
            let argument = self.argument(signature, parameter, None);
            call.arguments.push(argument);
            return call.keywords.push(parameter.name.clone());
        }
        let place = self.below(call.arguments.len());
        let Some(&parameter) = signature.parameters_of(call).unwrap_or_default().get(place) else {
            return;
        };
        self.attend_to(parameter);
        if !parameter.is_shared {
            let old = &call.arguments[place];
            call.arguments[place] = if self.chance(70) {
                self.nudged(&parameter.kind, old)
            } else {
                self.value(&parameter.kind)
            };
            self.remember(&call.arguments[place]);
        }
    }

    /// Makes these calls again, with a change or two. An argument that does not fit its type is drawn afresh.
    fn vary(&mut self, calls: &[Call]) {
        let has_state = calls.iter().any(|call| call.on.is_some() || call.form == Form::State);
        let grows = has_state && self.chance(60);
        let kept = if grows && self.chance(50) { 1 + self.below(calls.len()) } else { calls.len() };
        let changed = (!grows || self.chance(20)).then(|| self.below(kept));
        calls[..kept]
            .iter()
            .flat_map(|call| &call.arguments)
            .for_each(|value| self.remember(value));
        let mut places = Vec::new();
        for (index, call) in calls[..kept].iter().enumerate() {
            let mut call = call.renumbered(|needed| places.get(needed).copied().unwrap_or(0));
            if let Some(signature) = self.sources.interface.signature(&call) {
                for (place, parameter) in
                    signature.parameters_of(&call).into_iter().flatten().enumerate()
                {
                    if !self.sources.interface.takes(parameter, &call.arguments[place], &self.calls)
                    {
                        call.arguments[place] =
                            self.argument(signature, parameter, Some(&call.arguments[place]));
                    }
                }
            }
            for _ in 0..if changed == Some(index) { self.one_of([1, 1, 1, 2, 3]) } else { 0 } {
                self.change_argument(&mut call);
            }
            places.push(self.calls.len());
            self.calls.push(call);
        }
        if self.chance(10) {
            self.merge_two_values();
        }
        let more = if grows || (!has_state && self.has_state()) { 1 + self.below(6) } else { 0 };
        self.extend(more);
    }

    /// Puts one of the script's values wherever another of its kind was, which makes ties and repeats.
    fn merge_two_values(&mut self) {
        let is_leaf =
            |value: &&Value| matches!(value, Value::Int(_) | Value::Float(_) | Value::Str(_));
        let leaves =
            Vec::from_iter(self.calls.iter().flat_map(Call::values).filter(is_leaf).cloned());
        let (Some(old), Some(new)) = (self.pick(&leaves), self.pick(&leaves)) else { return };
        let mut calls = self.calls.clone();
        calls
            .iter_mut()
            .flat_map(|call| &mut call.arguments)
            .for_each(|value| value.replace(&old, &new));
        if self.sources.interface.admits(&calls) {
            self.calls = calls;
        }
    }
}
