//! Says what the reference does on a script. It asks the reference once, or else looks in a handout's record.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use anyhow::{Context, Result};

use super::call::Call;
use super::equal::same;
use super::interface::Interface;
use super::observation::{Doubt, Observation};
use super::session::{Run, Session};
use super::size::size_of;
use super::value::Value;

/// Past this, the answers to scripts that came up in shrinking are forgotten.
const MOST_KNOWN: usize = 20_000;
/// In values and characters. A larger script seldom comes up twice.
const LARGEST_KNOWN: usize = 60;

/// What the reference did in each call of a script.
pub type Answer = Arc<[Observation]>;

pub struct Oracle {
    pub interface: Interface,
    /// Whether all that a test could see is judged, as in an audit: messages, changed arguments and any hang.
    pub is_exact: bool,
    /// The steps in which sharing is a fault. It is set once the mutations have been tried.
    pub sharing_counts_in: OnceLock<BTreeSet<u8>>,
    /// Those that nobody is using. The first is only copied. A handout has none.
    sessions: Mutex<Vec<Session>>,
    known: Mutex<HashMap<Arc<[Call]>, Option<Answer>>>,
    /// Why the reference could not be asked, if that has happened.
    trouble: OnceLock<String>,
}

impl Oracle {
    pub fn new(interface: Interface, session: Option<Session>) -> Oracle {
        let (sharing_counts_in, known, trouble) = Default::default();
        Oracle {
            interface,
            is_exact: false,
            sharing_counts_in,
            sessions: Mutex::new(Vec::from_iter(session)),
            known,
            trouble,
        }
    }

    pub fn counts_sharing(&self, step: u8) -> bool {
        self.sharing_counts_in.get().is_some_and(|steps| steps.contains(&step))
    }

    pub fn has_reference(&self) -> bool {
        !locked(&self.sessions).is_empty()
    }

    pub fn trouble(&self) -> Option<&String> {
        self.trouble.get()
    }

    /// A session that nobody else uses.
    pub fn new_session(&self) -> Result<Session> {
        locked(&self.sessions).first().map(Session::another).context("a handout has no reference")
    }

    /// Ends the reference's processes.
    pub fn close(&self) {
        locked(&self.sessions).clear();
    }

    /// `None` if the script is not judged.
    pub fn answer(&self, calls: &Arc<[Call]>) -> Option<Answer> {
        if let Some(known) = locked(&self.known).get(calls) {
            return known.clone();
        }
        self.interface.admits(calls).then_some(())?;
        let answer = self.answers(&[calls]).pop()?;
        let mut known = locked(&self.known);
        if known.len() >= MOST_KNOWN {
            known.clear();
        }
        if size_of(calls).length <= LARGEST_KNOWN {
            known.insert(calls.clone(), answer.clone());
        }
        answer
    }

    /// Asks about scripts that the lab admits, and keeps nothing. None is judged after one that stalls the reference.
    pub fn answers(&self, scripts: &[&[Call]]) -> Vec<Option<Answer>> {
        let runs = (!scripts.is_empty())
            .then(|| self.ask(|session| session.run(scripts)))
            .flatten()
            .unwrap_or_default();
        let answer = |run: Result<Run, _>| {
            run.ok().filter(|run| doubts(run).is_empty()).map(|run| Answer::from(run.trace))
        };
        runs.into_iter().map(answer).collect()
    }

    /// Whether the contract takes this result for a right one. A handout cannot tell, and so takes any.
    pub fn accepts(&self, call: &Call, result: &Value) -> bool {
        self.ask(|session| session.accepts(call, result)).unwrap_or(true)
    }

    /// Scripts of the calls that the reference makes of steps other than `step`, as it runs these.
    pub fn inner_calls(&self, step: u8, calls: &[Call]) -> Vec<Vec<Call>> {
        self.ask(|session| session.inner_calls(step, calls)).unwrap_or_default()
    }

    fn ask<T>(&self, question: impl FnOnce(&mut Session) -> Result<T>) -> Option<T> {
        let mut sessions = locked(&self.sessions);
        let mut session =
            if sessions.len() > 1 { sessions.pop()? } else { sessions.first()?.another() };
        drop(sessions);
        let reply = question(&mut session);
        locked(&self.sessions).push(session);
        reply.map_err(|error| self.trouble.set(format!("{error:#}"))).ok()
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().expect("no holder panics")
}

/// Each call that is not judged: its index, why not, and the place in the reference.
pub fn doubts(run: &Run) -> Vec<(usize, Doubt, &str)> {
    let doubt = |(index, seen): (usize, &'_ Observation)| {
        let is_steady = || {
            run.rounded
                .iter()
                .all(|trace| trace.get(index).is_some_and(|other| is_alike(seen, other)))
        };
        seen.doubt.is_some().then_some(index).or_else(|| (!is_steady()).then_some(index))
    };
    let described = |index: usize| match run.trace[index].doubt.as_deref() {
        Some((doubt, place)) => (index, *doubt, place.as_str()),
        None => (index, Doubt::Rounding, ""),
    };
    run.trace.iter().enumerate().filter_map(doubt).map(described).collect()
}

/// Whether no call raised an error.
pub fn is_served(answer: &[Observation]) -> bool {
    answer.iter().all(|seen| seen.raised.is_none())
}

/// Whether two runs of one call had the same outcome and effects, but for rounding.
pub fn is_alike(left: &Observation, right: &Observation) -> bool {
    let values = |seen: &Observation| {
        let changed = seen.changed.iter().chain(&seen.state).map(|(_, value)| value);
        let all = seen.returned.iter().chain(changed).chain(seen.stub_calls.iter().map(|it| &it.2));
        Value::List(all.cloned().collect())
    };
    let error = |seen: &Observation| seen.raised.as_ref().map(|raised| raised.name.clone());
    left == right
        || (error(left) == error(right)
            && left.died.is_some() == right.died.is_some()
            && same(&values(left), &values(right)))
}
