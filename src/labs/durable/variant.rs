//! The seven steps as values, so that one can be replaced.

use rusqlite::Result;

use super::reference::{self, Complete, Lookup, Release};
use super::simulation::ActionError;
use super::types::{Connection, Error, Executed, State, Value};

pub type Outcome = Result<Executed, Error<ActionError>>;
pub type Outside<'a> = &'a mut dyn FnMut() -> Result<Value, ActionError>;
pub type Inside<'a> = &'a mut dyn FnMut(&Connection) -> Result<Value, ActionError>;
pub type Clock<'a> = &'a dyn Fn() -> i64;

/// A scope, a digest and an owner.
pub type Request<'a> = [&'a str; 3];

/// A step that builds on others is handed them.
#[derive(Clone, Copy)]
pub struct Steps {
    pub lookup: Lookup,
    pub claim: fn(&Steps, &Connection, Request, i64) -> Result<State>,
    pub complete: Complete,
    pub release: Release,
    pub purge: fn(&Connection, i64) -> Result<usize>,
    pub execute: fn(&Steps, &Connection, Request, Outside, Clock) -> Outcome,
    pub execute_atomic: fn(&Steps, &Connection, Request, Inside, i64) -> Outcome,
}

pub const CORRECT: Steps = Steps {
    lookup: reference::lookup,
    claim: |steps, db, request, now| reference::claim_by(steps.lookup, db, request, now),
    complete: reference::complete,
    release: reference::release,
    purge: reference::purge,
    execute: |steps, db, request @ [scope, _, owner], action, clock| {
        let state = (steps.claim)(steps, db, request, clock())?;
        reference::execute_by(
            steps.complete,
            steps.release,
            state,
            db,
            [scope, owner],
            action,
            clock,
        )
    },
    execute_atomic: |steps, db, request, action, now| {
        reference::execute_atomic_by(steps.lookup, db, request, action, now)
    },
};

pub struct Replacement {
    pub step: u8,
    pub steps: Steps,
}
