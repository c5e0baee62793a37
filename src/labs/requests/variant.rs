//! Puts one replaced step in the reference's place, where the steps that call it feel the change.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::interface::{Action, Error, ExecuteError, Lab, Record, Records, Request, State};
use super::reference::steps;
use crate::engine::mutant;
use crate::value::Value;

pub type Mutant = mutant::Mutant<Replacement>;
type Text = Result<String, Error>;
pub type Executed = Result<Value, ExecuteError>;

/// A step's replacement, with the signature that it has in `steps`.
pub enum Replacement {
    ValidKey(fn(&Value) -> Text),
    Canonical(fn(&Value) -> Text),
    Fingerprint(fn(&dyn Lab, &Value) -> Text),
    ScopedKey(fn(&dyn Lab, &Value, &str, &Value, &Value) -> Text),
    Classify(fn(Option<&Record>, &str) -> State),
    Remember(fn(&mut Records, &str, &str, &Value) -> Result<(), Error>),
    Replay(fn(&Record) -> Value),
    Execute(fn(&Variant, &mut Records, &Request, Action) -> Executed),
}

impl Replacement {
    pub fn step(&self) -> u8 {
        match self {
            Replacement::ValidKey(_) => 1,
            Replacement::Canonical(_) => 2,
            Replacement::Fingerprint(_) => 3,
            Replacement::ScopedKey(_) => 4,
            Replacement::Classify(_) => 5,
            Replacement::Remember(_) => 6,
            Replacement::Replay(_) => 7,
            Replacement::Execute(_) => 8,
        }
    }
}

pub struct Variant {
    replacement: &'static Replacement,
    /// What a Python module would keep in a global: a cache, or a table of locks.
    pub scopes: RefCell<BTreeSet<String>>,
}

impl Variant {
    pub fn new(replacement: &'static Replacement) -> Variant {
        Variant { replacement, scopes: RefCell::default() }
    }
}

impl Lab for Variant {
    fn valid_key(&self, value: &Value) -> Text {
        let Replacement::ValidKey(replaced) = self.replacement else {
            return steps::valid_key(value);
        };
        replaced(value)
    }

    fn canonical(&self, body: &Value) -> Text {
        let Replacement::Canonical(replaced) = self.replacement else {
            return steps::canonical(body);
        };
        replaced(body)
    }

    fn fingerprint(&self, body: &Value) -> Text {
        let Replacement::Fingerprint(replaced) = self.replacement else {
            return steps::fingerprint(self, body);
        };
        replaced(self, body)
    }

    fn scoped_key(&self, tenant: &Value, method: &str, path: &Value, key: &Value) -> Text {
        let Replacement::ScopedKey(replaced) = self.replacement else {
            return steps::scoped_key(self, tenant, method, path, key);
        };
        replaced(self, tenant, method, path, key)
    }

    fn classify(&self, record: Option<&Record>, digest: &str) -> State {
        let Replacement::Classify(replaced) = self.replacement else {
            return steps::classify(record, digest);
        };
        replaced(record, digest)
    }

    fn remember(
        &self,
        records: &mut Records,
        key: &str,
        digest: &str,
        response: &Value,
    ) -> Result<(), Error> {
        let Replacement::Remember(replaced) = self.replacement else {
            return steps::remember(records, key, digest, response);
        };
        replaced(records, key, digest, response)
    }

    fn replay(&self, record: &Record) -> Value {
        let Replacement::Replay(replaced) = self.replacement else { return steps::replay(record) };
        replaced(record)
    }

    fn execute(&self, records: &mut Records, request: &Request, action: Action) -> Executed {
        let Replacement::Execute(replaced) = self.replacement else {
            return steps::execute(self, records, request, action);
        };
        replaced(self, records, request, action)
    }
}
