//! One line of a script, and the ways to take lines out of one.

use serde::{Deserialize, Serialize};

use super::value::Value;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    pub form: Form,
    pub name: String,
    /// The index of the call that gave the object which this one is made on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub arguments: Vec<Value>,
    /// The names of the last arguments.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub keywords: Vec<String>,
    /// The place of a list or dict for which the caller uses again the one that it passed in the call before, after
    /// putting the new items in it. It makes a new one instead if the answer has changed or kept anything.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reuses: Option<usize>,
    /// How far the clock moves first, in ticks.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub wait: u32,
}

/// A tick is an eighth of a second, or of a day on a clock of dates. Floats hold those exactly.
pub const TICKS: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    /// Of a function, or of a method that needs no object.
    Call,
    New,
    Method,
    Operator,
    Get,
    Set,
    /// Its argument becomes state that later calls share, under its name.
    State,
    /// Its name is a statement of a docstring's example.
    Example,
    /// Looks in the step that it names for the forbidden names that are its arguments.
    Names,
}

fn is_zero(wait: &u32) -> bool {
    *wait == 0
}

impl Call {
    pub fn new(form: Form, name: &str, arguments: Vec<Value>) -> Call {
        Call {
            form,
            name: name.to_owned(),
            on: None,
            arguments,
            keywords: Vec::new(),
            reuses: None,
            wait: 0,
        }
    }

    /// Its arguments, and every value inside them.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.arguments.iter().flat_map(Value::parts)
    }

    /// The indices of the calls whose results it uses.
    pub fn needs(&self) -> impl Iterator<Item = usize> {
        let earlier =
            |value: &Value| if let Value::Earlier(index) = value { Some(*index) } else { None };
        self.on.into_iter().chain(self.values().filter_map(earlier))
    }

    pub fn renumbered(&self, new_index: impl Fn(usize) -> usize) -> Call {
        let mut call = Call { on: self.on.map(&new_index), ..self.clone() };
        for argument in &mut call.arguments {
            argument.edit_parts(&mut |value| {
                if let Value::Earlier(index) = value {
                    *index = new_index(*index);
                }
            });
        }
        call
    }
}

/// The calls but for the dropped ones, and those that need them. The others are made at the same times.
pub fn without(calls: &[Call], is_dropped: impl Fn(usize) -> bool) -> Vec<Call> {
    let (mut kept, mut places, mut wait) = (Vec::new(), Vec::<Option<usize>>::new(), 0_u32);
    for (index, call) in calls.iter().enumerate() {
        wait = wait.saturating_add(call.wait);
        let place = |needed: usize| places.get(needed).copied().flatten();
        let stays = !is_dropped(index) && call.needs().all(|needed| place(needed).is_some());
        if stays {
            kept.push(Call { wait, ..call.renumbered(|needed| place(needed).unwrap_or_default()) });
            wait = 0;
        }
        places.push(stays.then(|| kept.len() - 1));
    }
    kept
}

/// The groups of calls that use none of one another's results.
pub fn independent_parts(calls: &[Call]) -> Vec<Vec<Call>> {
    let mut groups = Vec::from_iter(0..calls.len());
    for (index, call) in calls.iter().enumerate() {
        for needed in call
            .needs()
            .chain(call.reuses.and(index.checked_sub(1)))
            .filter(|needed| *needed < index)
        {
            let (old, new) = (groups[index].max(groups[needed]), groups[index].min(groups[needed]));
            groups.iter_mut().filter(|group| **group == old).for_each(|group| *group = new);
        }
    }
    let firsts = (0..calls.len()).filter(|index| groups[*index] == *index);
    firsts.map(|group| without(calls, |index| groups[index] != group)).collect()
}
