//! Plays scenarios on an answer in this process.

use std::collections::HashMap;

use serde_json::json;

use super::case::{Call, Case, Function, History, Scenario, Turn, WORKERS};
use super::simulation::{Action, ActionError, Event, Simulation, Until, Worker, note};
use super::types::{Connection, Error, Executed, State, Value};
use super::variant::{CORRECT, Steps};
use crate::engine::failure::Raised;
use crate::engine::unwind::catch_quietly;

/// A turn, and whether its call had ended after it.
type Played = (Turn, bool);

pub struct InProcess {
    steps: Steps,
    /// The steps are samekey's own, and leave nothing on a connection or a thread.
    is_trusted: bool,
    simulation: Option<Simulation>,
}

impl InProcess {
    pub fn new(steps: Steps, is_trusted: bool) -> InProcess {
        InProcess { steps, is_trusted, simulation: None }
    }

    pub fn histories(&mut self, case: &Case) -> impl Iterator<Item = History> {
        let mut played = HashMap::<_, Vec<Vec<Played>>>::new();
        case.0.iter().map(move |scenario| {
            let earlier = played.entry((&scenario.rows, &scenario.calls)).or_default();
            if earlier.iter().any(|turns| would_repeat(turns, &scenario.turns)) {
                return History { is_repeat: true, ..History::default() };
            }
            let (history, turns) = self.play(scenario);
            earlier.push(turns);
            history
        })
    }

    fn play(&mut self, scenario: &Scenario) -> (History, Vec<Played>) {
        let earlier =
            self.simulation.take().filter(|simulation| simulation.reset(&scenario.rows).is_ok());
        let simulation = self
            .simulation
            .insert(earlier.unwrap_or_else(|| Simulation::with(&scenario.rows, self.is_trusted)));
        let (mut workers, mut latest) = (Vec::<Worker<()>>::new(), [None::<usize>; WORKERS]);
        for (index, call) in scenario.calls.iter().enumerate() {
            let (steps, own) = (if call.is_correct { CORRECT } else { self.steps }, call.clone());
            let work = move |db: &Connection| note(ending(&steps, db, &own));
            workers.push(match latest[call.worker].replace(index) {
                Some(earlier) => workers[earlier].then(work),
                None => simulation.start(work),
            });
        }
        let mut turns = Vec::new();
        for turn in &scenario.turns {
            workers[turn.call].run(turn.until);
            turns.push((*turn, workers[turn.call].is_over()));
            if turn.dies {
                workers[turn.call].kill();
            }
        }
        simulation.finish();

        (
            History { log: simulation.log(), tables: simulation.tables(), ..History::default() },
            turns,
        )
    }
}

/// Whether `turns` would only repeat what was `played`: more steps change nothing once a call has ended.
fn would_repeat(played: &[Played], turns: &[Turn]) -> bool {
    let is_alike = |((old, has_ended), new): (&Played, &Turn)| match (old.until, new.until) {
        (Until::Steps(few), Until::Steps(more)) if *has_ended && few <= more => {
            Turn { until: new.until, ..*old } == *new
        }
        _ => old == new,
    };
    played.len() == turns.len() && played.iter().zip(turns).all(is_alike)
}

fn ending(steps: &Steps, db: &Connection, call: &Call) -> Event {
    let raised = |kind: &str, name: &str, message| Event::Raised {
        kind: kind.into(),
        name: name.into(),
        message,
        at: None,
    };
    match catch_quietly(|| perform(steps, db, call)).map_err(Raised::from) {
        Ok(Ok(value)) => Event::Returned(value.to_string()),
        Ok(Err(Error::Action(ActionError))) => raised("action", "ActionError", String::new()),
        Ok(Err(Error::Database(error))) => raised("other", "rusqlite::Error", error.to_string()),
        Err(Raised { name, message, at, .. }) => {
            Event::Raised { kind: "other".into(), name, message, at }
        }
    }
}

/// The result is in the contract's terms, which are Python's.
fn perform(steps: &Steps, db: &Connection, call: &Call) -> Result<Value, Error<ActionError>> {
    let (request @ [scope, digest, owner], now) =
        ([&*call.scope, &call.digest, &call.owner], call.now);
    let action = Action::new(owner, call.failure.is_none().then(|| call.response()));
    let state = |state: State| state.answer().map_or(json!(["new", null]), pair);
    Ok(match call.function {
        Function::Lookup => state((steps.lookup)(db, scope, digest, now)?),
        Function::Claim => state((steps.claim)(steps, db, request, now)?),
        Function::Complete => (steps.complete)(db, scope, owner, &call.response(), now)?.into(),
        Function::Release => (steps.release)(db, scope, owner)?.into(),
        Function::Purge => (steps.purge)(db, now)?.into(),
        Function::Execute => pair((steps.execute)(
            steps,
            db,
            request,
            &mut || action.run(db),
            &action.clock(now, call.later),
        )?),
        Function::ExecuteAtomic => {
            pair((steps.execute_atomic)(steps, db, request, &mut |db| action.write(db), now)?)
        }
    })
}

fn pair(executed: Executed) -> Value {
    match executed {
        Executed::New(response) => json!(["new", response]),
        Executed::Conflict => json!(["conflict", null]),
        Executed::Busy => json!(["busy", null]),
        Executed::Replay(response) => json!(["replay", response]),
        Executed::Lost => json!(["lost", null]),
    }
}
