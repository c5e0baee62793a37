//! Step 8.

use crate::engine::mutant::Fragment;
use crate::labs::requests::interface::{
    Action, Error, ExecuteError, Lab, Record, Records, Request, State,
};
use crate::labs::requests::reference::steps;
use crate::labs::requests::variant::Executed;
use crate::labs::requests::variant::Mutant;
use crate::labs::requests::variant::Replacement::Execute;
use crate::value::Value;

const PYTHON_SCOPE: &str = "scope = scoped_key(tenant, method, path, key)";
const PYTHON_STATE: &str = "state = classify(records.get(scope), digest)";
const PYTHON_REFUSE: &str = r#"raise ValueError("same key, different request")"#;
const PYTHON_RUN: &str = "remember(records, scope, digest, action())";

pub const MUTANTS: &[Mutant] = &[
    Mutant {
        id: "bare-key",
        summary: "The record lies under the key alone.",
        python: Fragment {
            right: PYTHON_SCOPE,
            broken: "scoped_key(tenant, method, path, key)\n    scope = key",
        },
        rust: Execute(|lab, records, request, action| {
            let (_, digest) = names(lab, request)?;
            settle(lab, records, &lab.valid_key(&request.key)?, &digest, action)
        }),
    },
    Mutant {
        id: "tenant-left-out",
        summary: "All tenants share one scope.",
        python: Fragment {
            right: PYTHON_SCOPE,
            broken: r#"scope = scoped_key(valid_key(tenant) and "all", method, path, key)"#,
        },
        rust: Execute(|lab, records, request, action| {
            lab.valid_key(&request.tenant)?;
            steps::execute(
                lab,
                records,
                &Request { tenant: "all".into(), ..request.clone() },
                action,
            )
        }),
    },
    Mutant {
        id: "operation-left-out",
        summary: "All methods and paths share one scope.",
        python: Fragment {
            right: PYTHON_SCOPE,
            broken: "scoped_key(tenant, method, path, key)\n    scope = scoped_key(tenant, \"POST\", \"/\", key)",
        },
        rust: Execute(|lab, records, request, action| {
            names(lab, request)?;
            let anywhere =
                Request { method: "POST".to_owned(), path: "/".into(), ..request.clone() };
            steps::execute(lab, records, &anywhere, action)
        }),
    },
    Mutant {
        id: "missing-key-shared",
        summary: "Requests with no key all get one default key.",
        python: Fragment {
            right: PYTHON_SCOPE,
            broken: r#"scope = scoped_key(tenant, method, path, "none" if key is None else key)"#,
        },
        rust: Execute(|lab, records, request, action| {
            let key = if request.key == Value::Null { "none".into() } else { request.key.clone() };
            steps::execute(lab, records, &Request { key, ..request.clone() }, action)
        }),
    },
    Mutant {
        id: "fingerprint-in-scope",
        summary: "The fingerprint is part of the record's key, so nothing ever conflicts.",
        python: Fragment {
            right: "digest = fingerprint(body)",
            broken: "digest = fingerprint(body)\n    scope += digest",
        },
        rust: Execute(|lab, records, request, action| {
            let (scope, digest) = names(lab, request)?;
            settle(lab, records, &(scope + &digest), &digest, action)
        }),
    },
    Mutant {
        id: "action-twice",
        summary: "A new request runs the action twice.",
        python: Fragment {
            right: PYTHON_RUN,
            broken: "action()\n        remember(records, scope, digest, action())",
        },
        rust: Execute(|lab, records, request, action| {
            steps::execute(lab, records, request, || action().and_then(|_| action()))
        }),
    },
    Mutant {
        id: "action-before-conflict",
        summary: "The action runs before a conflict is noticed.",
        python: Fragment {
            right: PYTHON_REFUSE,
            broken: "action()\n        raise ValueError(\"same key, different request\")",
        },
        rust: Execute(|lab, records, request, action| {
            if state(lab, records, request)? == State::Conflict {
                action().map_err(ExecuteError::Action)?;
            }
            steps::execute(lab, records, request, action)
        }),
    },
    Mutant {
        id: "silent-rerun",
        summary: "A resend runs the action again, and still gets the stored response.",
        python: Fragment {
            right: PYTHON_RUN,
            broken: "remember(records, scope, digest, action())\n    else:\n        action()",
        },
        rust: Execute(|lab, records, request, action| {
            if state(lab, records, request)? == State::Replay {
                action().map_err(ExecuteError::Action)?;
            }
            steps::execute(lab, records, request, action)
        }),
    },
    Mutant {
        id: "first-result-shared",
        summary: "The first caller gets the record's own response.",
        python: Fragment {
            right: PYTHON_RUN,
            broken: "remember(records, scope, digest, action())\n        return records[scope][\"response\"]",
        },
        rust: Execute(|lab, records, request, action| {
            let ((scope, digest), was) = (names(lab, request)?, state(lab, records, request)?);
            let copy = settle(lab, records, &scope, &digest, action)?;
            Ok(if was == State::New { records[&scope].response.clone() } else { copy })
        }),
    },
    Mutant {
        id: "placeholder-left",
        summary: "A placeholder is stored before the action runs, and stays if it fails.",
        python: Fragment {
            right: PYTHON_RUN,
            broken: "remember(records, scope, digest, None)\n        records[scope][\"response\"] = copy.deepcopy(action())",
        },
        rust: Execute(|lab, records, request, action| {
            let (scope, digest) = names(lab, request)?;
            if !records.contains_key(&scope) {
                lab.remember(records, &scope, &digest, &Value::Null)?;
                let response = action().map_err(ExecuteError::Action)?.deep_copy();
                records.insert(scope.clone(), Record { fingerprint: digest.clone(), response });
            }
            settle(lab, records, &scope, &digest, action)
        }),
    },
    Mutant {
        id: "lock-never-released",
        summary: "A failed action leaves its scope locked.",
        python: Fragment {
            right: PYTHON_RUN,
            broken: r#"locked = vars(execute).setdefault("locked", set())
        if scope in locked:
            raise ValueError("in flight")
        locked.add(scope)
        remember(records, scope, digest, action())
        locked.remove(scope)"#,
        },
        rust: Execute(|lab, records, request, action| {
            let (scope, digest) = names(lab, request)?;
            if !records.contains_key(&scope) {
                if !lab.scopes.borrow_mut().insert(scope.clone()) {
                    return Err(Error::Conflict(scope).into());
                }
                lab.remember(records, &scope, &digest, &action().map_err(ExecuteError::Action)?)?;
                lab.scopes.borrow_mut().remove(&scope);
            }
            settle(lab, records, &scope, &digest, action)
        }),
    },
    Mutant {
        id: "error-wrapped",
        summary: "The action's error is turned into a refusal.",
        python: Fragment {
            right: PYTHON_RUN,
            broken: r#"try:
            remember(records, scope, digest, action())
        except Exception as error:
            raise ValueError("the action failed") from error"#,
        },
        rust: Execute(|lab, records, request, action| {
            steps::execute(lab, records, request, action).map_err(|error| match error {
                ExecuteError::Action(error) => Error::NotJson(error.0).into(),
                refusal => refusal,
            })
        }),
    },
    Mutant {
        id: "falsy-forgotten",
        summary: "A response that is null, false, zero or empty is not remembered.",
        python: Fragment {
            right: PYTHON_RUN,
            broken: r#"response = action()
        if not response:
            return copy.deepcopy(response)
        remember(records, scope, digest, response)"#,
        },
        rust: Execute(|lab, records, request, action| {
            let (scope, digest) = names(lab, request)?;
            let response = settle(lab, records, &scope, &digest, action)?;
            let falsy = [
                Value::Null,
                false.into(),
                0.into(),
                0.0.into(),
                (-0.0).into(),
                "".into(),
                Value::list([]),
                Value::dict([]),
            ];
            if falsy.contains(&response) {
                records.remove(&scope);
            }
            Ok(response)
        }),
    },
    Mutant {
        id: "conflict-deletes",
        summary: "A conflict removes the record.",
        python: Fragment {
            right: PYTHON_REFUSE,
            broken: "del records[scope]\n        raise ValueError(\"same key, different request\")",
        },
        rust: Execute(|lab, records, request, action| {
            steps::execute(lab, records, request, action).inspect_err(|error| {
                if let ExecuteError::Refused(Error::Conflict(scope)) = error {
                    records.remove(scope);
                }
            })
        }),
    },
    Mutant {
        id: "warm-cache-unchecked",
        summary: "A scope that was replayed once is replayed again without a look at the fingerprint.",
        python: Fragment {
            right: PYTHON_STATE,
            broken: r#"warm = vars(execute).setdefault("warm", set())
    state = "replay" if scope in warm and scope in records else classify(records.get(scope), digest)
    if state == "replay":
        warm.add(scope)"#,
        },
        rust: Execute(|lab, records, request, action| {
            let (scope, digest) = names(lab, request)?;
            if let Some(record) =
                records.get(&scope).filter(|_| lab.scopes.borrow().contains(&scope))
            {
                return Ok(lab.replay(record));
            }
            if lab.classify(records.get(&scope), &digest) == State::Replay {
                lab.scopes.borrow_mut().insert(scope.clone());
            }
            settle(lab, records, &scope, &digest, action)
        }),
    },
    Mutant {
        id: "late-fingerprint",
        summary: "The stored fingerprint is taken after the action, which may have edited the body.",
        python: Fragment {
            right: PYTHON_RUN,
            broken: "response = action()\n        remember(records, scope, fingerprint(body), response)",
        },
        rust: Execute(|lab, records, request, action| {
            let (scope, digest) = names(lab, request)?;
            if records.contains_key(&scope) {
                return settle(lab, records, &scope, &digest, action);
            }
            let response = action().map_err(ExecuteError::Action)?;
            lab.remember(records, &scope, &lab.fingerprint(&request.body)?, &response)?;
            Ok(lab.replay(&records[&scope]))
        }),
    },
];

/// The first half of the reference's `execute`: the scope and the digest.
fn names(lab: &dyn Lab, request: &Request) -> Result<(String, String), Error> {
    let scope = lab.scoped_key(&request.tenant, &request.method, &request.path, &request.key)?;
    Ok((scope, lab.fingerprint(&request.body)?))
}

fn state(lab: &dyn Lab, records: &Records, request: &Request) -> Result<State, Error> {
    names(lab, request).map(|(scope, digest)| lab.classify(records.get(&scope), &digest))
}

/// The second half.
fn settle(
    lab: &dyn Lab,
    records: &mut Records,
    scope: &str,
    digest: &str,
    action: Action,
) -> Executed {
    match lab.classify(records.get(scope), digest) {
        State::Conflict => return Err(Error::Conflict(scope.to_owned()).into()),
        State::New => {
            lab.remember(records, scope, digest, &action().map_err(ExecuteError::Action)?)?
        }
        State::Replay => {}
    }
    Ok(lab.replay(&records[scope]))
}
