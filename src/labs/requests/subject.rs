//! Runs a case on a Rust implementation of [`Lab`].

use std::collections::{BTreeMap, HashSet};

use super::case::{Case, Op, Part, Reply};
use super::interface::{ActionError, Error, ExecuteError, Lab, Record, Records, Request, State};
use crate::engine::failure::{Raised, RaisedKind};
use crate::engine::unwind::catch_quietly;
use crate::labs::common::calls::{Observation, Outcome};
use crate::value::Value;
use crate::value::data::{EDITED_NAME, build, data_of};

/// One observation for each op of `case`. A panic is observed, not passed on.
pub fn observations<'a>(lab: &'a dyn Lab, case: &'a Case) -> impl Iterator<Item = Observation> {
    let mut run = Run { lab, case, stores: BTreeMap::new(), held: Vec::new(), runs: 0 };
    case.ops.iter().map(move |op| run.observe(op))
}

struct Run<'a> {
    lab: &'a dyn Lab,
    case: &'a Case,
    stores: BTreeMap<usize, Records>,
    /// For each op so far, the very objects that it took and gave, indexed by [`Part`].
    held: Vec<[Option<Value>; 3]>,
    runs: u32,
}

impl Run<'_> {
    fn observe(&mut self, op: &Op) -> Observation {
        let (op, repeated) = match op {
            Op::Again { call } => (&self.case.ops[*call], Some(*call)),
            _ => (op, None),
        };
        let [body, response] =
            [(Part::Body, op.body()), (Part::Response, op.response())].map(|(part, data)| {
                repeated
                    .filter(|_| op.reused() == part)
                    .map_or_else(|| data.map(build), |call| self.part(call, part))
            });
        self.runs = 0;
        let (outcome, result) =
            match catch_quietly(|| self.perform(op, &body, &response)).map_err(Raised::from) {
                Ok(Ok(value)) => (Outcome::Returned(data_of(&value)), Some(value)),
                Ok(Err(raised)) | Err(raised) => (Outcome::Raised(raised), None),
            };
        self.held.push([body, response, result]);
        Observation { outcome, runs: self.runs }
    }

    fn perform(
        &mut self,
        op: &Op,
        body: &Option<Value>,
        response: &Option<Value>,
    ) -> Result<Value, Raised> {
        let lab = self.lab;
        let [body, response] = [body, response].map(|held| held.as_ref().unwrap_or(&Value::Null));
        Ok(match op {
            Op::ValidKey { value } => lab.valid_key(&build(value))?.into(),
            Op::Canonical { .. } => lab.canonical(body)?.into(),
            Op::Fingerprint { .. } => lab.fingerprint(body)?.into(),
            Op::ScopedKey { scope } => {
                let [tenant, path, key] = [&scope.tenant, &scope.path, &scope.key].map(build);
                lab.scoped_key(&tenant, &scope.method, &path, &key)?.into()
            }
            Op::Classify { store, key, digest } => {
                match lab.classify(self.store(*store).get(key), digest) {
                    State::New => "new".into(),
                    State::Replay => "replay".into(),
                    State::Conflict => "conflict".into(),
                }
            }
            Op::Remember { store, key, digest, .. } => {
                lab.remember(self.store(*store), key, digest, response)?;
                Value::Null
            }
            Op::Replay { store, key } => lab.replay(&self.store(*store)[key]),
            Op::Execute { store, scope, action, edits_body, .. } => {
                let [tenant, path, key] = [&scope.tenant, &scope.path, &scope.key].map(build);
                let request = Request::new(tenant, &scope.method, path, key, body.clone());
                let mut act = || {
                    self.runs += 1;
                    if *edits_body {
                        edit(body);
                    }
                    match action {
                        Reply::Returns(_) => Ok(response.clone()),
                        Reply::Raises(name) => Err(ActionError(name.clone())),
                    }
                };
                let records = self.stores.entry(*store).or_default();
                lab.execute(records, &request, &mut act)
                    .map_err(|error| passed_on(error, action))?
            }
            Op::Crowd { store, through, count } => {
                for index in 0..*count {
                    let op = through.member(*store, index);
                    self.perform(&op, &op.body().map(build), &op.response().map(build))?;
                }
                Value::from(self.store(*store).len() as i128)
            }
            Op::Put { store, key, digest, .. } => {
                let record = Record { fingerprint: digest.clone(), response: response.clone() };
                self.store(*store).insert(key.clone(), record);
                Value::Null
            }
            Op::Clear { store } => {
                self.store(*store).clear();
                Value::Null
            }
            Op::Edit { call, part } => {
                self.part(*call, *part).iter().for_each(edit);
                Value::Null
            }
            Op::Look { call, part } => self.part(*call, *part).unwrap_or(Value::Null),
            Op::Read { store } => Value::dict(self.store(*store).iter().map(|(key, record)| {
                let fingerprint = ("fingerprint", record.fingerprint.as_str().into());
                (key.as_str(), Value::dict([fingerprint, ("response", record.response.clone())]))
            })),

            Op::Again { .. } => unreachable!("`again` names a call"),
        })
    }

    fn store(&mut self, store: usize) -> &mut Records {
        self.stores.entry(store).or_default()
    }

    fn part(&self, call: usize, part: Part) -> Option<Value> {
        self.held[call][part as usize].clone()
    }
}

impl From<Error> for Raised {
    fn from(error: Error) -> Raised {
        let (name, message) = ("ValueError".to_owned(), error.to_string());
        Raised { kind: RaisedKind::Refusal, name, message, at: None }
    }
}

fn passed_on(error: ExecuteError, action: &Reply) -> Raised {
    match error {
        ExecuteError::Refused(error) => error.into(),
        ExecuteError::Action(ActionError(name)) => {
            let is_own = matches!(action, Reply::Raises(raised) if *raised == name);
            let kind = if is_own { RaisedKind::Action } else { RaisedKind::Other };
            Raised { kind, name, message: String::new(), at: None }
        }
    }
}

fn edit(value: &Value) {
    let (mut pending, mut edited) = (vec![value.clone()], HashSet::new());
    while let Some(value) = pending.pop() {
        match &value {
            Value::List(list) if edited.insert(value.id()) => {
                pending.extend(list.items());
                list.push(0.into());
            }
            Value::Dict(dict) if edited.insert(value.id()) => {
                pending.extend(dict.members().into_iter().map(|(_, member)| member));
                dict.insert(EDITED_NAME, 0.into());
            }
            _ => {}
        }
    }
}
