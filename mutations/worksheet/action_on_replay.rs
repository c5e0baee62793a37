//! Step 8, with `matches!(state, State::New | State::Replay)` in the place of `state == State::New`.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::{Error, ExecuteError, Lab, Records, Request, State};
use crate::labs::requests::variant::{Mutant, Replacement};
use crate::value::Value;

pub const MUTANT: Mutant = Mutant {
    id: "action-on-replay",
    summary: "A resend runs the action again.",
    python: Fragment {
        right: r#"if state == "new":"#,
        broken: r#"if state in ("new", "replay"):"#,
    },
    rust: Replacement::Execute(|lab, records, request, action| {
        execute(lab, records, request, action)
    }),
};

fn execute<E>(
    lab: &dyn Lab,
    records: &mut Records,
    request: &Request,
    action: impl FnOnce() -> Result<Value, E>,
) -> Result<Value, ExecuteError<E>> {
    let scope = lab.scoped_key(&request.tenant, &request.method, &request.path, &request.key)?;
    let digest = lab.fingerprint(&request.body)?;
    let state = lab.classify(records.get(&scope), &digest);
    if state == State::Conflict {
        return Err(Error::Conflict(scope).into());
    }
    if matches!(state, State::New | State::Replay) {
        let response = action().map_err(ExecuteError::Action)?;
        lab.remember(records, &scope, &digest, &response)?;
    }
    Ok(lab.replay(&records[&scope]))
}
