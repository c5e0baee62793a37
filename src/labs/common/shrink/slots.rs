//! The values in a case, each with the role that it plays.

use std::mem;

use crate::engine::shrink::Shrink;
use crate::value::data::Data;

/// Slots of one role are simplified together.
pub struct Role {
    pub name: &'static str,
    /// What to try first in such a slot.
    pub simplest: fn() -> Vec<Data>,
    /// If there are any, the slot takes one of these texts or stays as it is. The simplest is first.
    pub choices: &'static [&'static str],
    /// The names of its members mean something.
    pub keeps_names: bool,
    /// For a value inside the slot that has just one simpler form, that form.
    pub only_form: fn(&Data) -> Option<Data>,
}

pub type Visitor<'a> = &'a mut dyn FnMut(&'static Role, &mut Data);

pub trait Slots: Shrink {
    fn visit(&mut self, see: Visitor);
}

impl Role {
    pub const fn new(name: &'static str, simplest: fn() -> Vec<Data>) -> Role {
        Role { name, simplest, choices: &[], keeps_names: false, only_form: |_| None }
    }
}

impl PartialEq for Role {
    fn eq(&self, other: &Role) -> bool {
        self.name == other.name
    }
}

pub fn slots(case: &impl Slots) -> Vec<(&'static Role, Data)> {
    let mut found = Vec::new();
    case.clone().visit(&mut |role, data| found.push((role, mem::replace(data, Data::Null))));
    found
}
