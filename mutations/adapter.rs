//! Puts one broken step in the reference's place, where the steps that call it feel the change.

use std::cell::RefCell;
use std::collections::BTreeSet;

use crate::contract::{Action, Error, ExecuteError, Lab, Record, Records, Request, State, steps};
use crate::value::Value;

type Text = Result<String, Error>;
pub type Executed = Result<Value, ExecuteError>;

/// A step's replacement, with the signature that it has in `steps`.
pub enum Fault {
    ValidKey(fn(&Value) -> Text),
    Canonical(fn(&Value) -> Text),
    Fingerprint(fn(&dyn Lab, &Value) -> Text),
    ScopedKey(fn(&dyn Lab, &Value, &str, &Value, &Value) -> Text),
    Classify(fn(Option<&Record>, &str) -> State),
    Remember(fn(&mut Records, &str, &str, &Value) -> Result<(), Error>),
    Replay(fn(&Record) -> Value),
    Execute(fn(&Broken, &mut Records, &Request, Action) -> Executed),
    #[cfg(feature = "harness")]
    Loader(super::loader::lesson::Fault),
}

impl Fault {
    pub fn step(&self) -> u8 {
        match self {
            Fault::ValidKey(_) => 1,
            Fault::Canonical(_) => 2,
            Fault::Fingerprint(_) => 3,
            Fault::ScopedKey(_) => 4,
            Fault::Classify(_) => 5,
            Fault::Remember(_) => 6,
            Fault::Replay(_) => 7,
            Fault::Execute(_) => 8,
            #[cfg(feature = "harness")]
            Fault::Loader(fault) => {
                9 + u8::from(matches!(fault, super::loader::lesson::Fault::Load(_)))
            }
        }
    }
}

pub struct Broken {
    fault: &'static Fault,
    /// What a Python module would keep in a global: a cache, or a table of locks.
    pub(super) scopes: RefCell<BTreeSet<String>>,
}

impl Broken {
    pub fn new(fault: &'static Fault) -> Broken {
        Broken { fault, scopes: RefCell::default() }
    }
}

impl Lab for Broken {
    fn valid_key(&self, value: &Value) -> Text {
        let Fault::ValidKey(broken) = self.fault else { return steps::valid_key(value) };
        broken(value)
    }

    fn canonical(&self, body: &Value) -> Text {
        let Fault::Canonical(broken) = self.fault else { return steps::canonical(body) };
        broken(body)
    }

    fn fingerprint(&self, body: &Value) -> Text {
        let Fault::Fingerprint(broken) = self.fault else { return steps::fingerprint(self, body) };
        broken(self, body)
    }

    fn scoped_key(&self, tenant: &Value, method: &str, path: &Value, key: &Value) -> Text {
        let Fault::ScopedKey(broken) = self.fault else {
            return steps::scoped_key(self, tenant, method, path, key);
        };
        broken(self, tenant, method, path, key)
    }

    fn classify(&self, record: Option<&Record>, digest: &str) -> State {
        let Fault::Classify(broken) = self.fault else { return steps::classify(record, digest) };
        broken(record, digest)
    }

    fn remember(
        &self,
        records: &mut Records,
        key: &str,
        digest: &str,
        response: &Value,
    ) -> Result<(), Error> {
        let Fault::Remember(broken) = self.fault else {
            return steps::remember(records, key, digest, response);
        };
        broken(records, key, digest, response)
    }

    fn replay(&self, record: &Record) -> Value {
        let Fault::Replay(broken) = self.fault else { return steps::replay(record) };
        broken(record)
    }

    fn execute(&self, records: &mut Records, request: &Request, action: Action) -> Executed {
        let Fault::Execute(broken) = self.fault else {
            return steps::execute(self, records, request, action);
        };
        broken(self, records, request, action)
    }
}
