//! The payment provider that a layer's action calls. It counts effects, and can refuse or hold them.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use super::observation::Happening;

/// An outage ends at either of these limits, so that a layer which retries until it succeeds can finish.
const MOST_REFUSALS: usize = 5;
const LONGEST_OUTAGE: Duration = Duration::from_secs(2);

pub struct Provider {
    /// Every id starts with it.
    prefix: String,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// The runner adds the replies, so that one list has the order of everything.
    log: Vec<Happening>,
    effects: usize,
    /// The id of the effect for each idempotency key that the provider was sent.
    ids: HashMap<String, String>,
    /// When the outage ends, and how many more calls it refuses.
    outage: Option<(Instant, usize)>,
    is_holding: bool,
    releases: usize,
    kills: usize,
    scripts: usize,
}

pub enum Answer {
    Id(String),
    Refused,
    /// The caller was killed while its call was held.
    Lost,
}

impl Provider {
    pub fn new(prefix: &str) -> Provider {
        Provider { prefix: prefix.to_owned(), state: Mutex::default(), changed: Condvar::new() }
    }

    /// Blocks for as long as the call is held. A killed caller is blocked until the script ends.
    pub fn call(&self, key: Option<&str>) -> Answer {
        let mut state = self.lock();
        self.changed.notify_all();
        if let Some((_, left)) =
            state.outage.as_mut().filter(|(end, left)| *left > 0 && Instant::now() < *end)
        {
            *left -= 1;
            state.log.push(Happening::Refusal);
            return Answer::Refused;
        }
        let id = match key.and_then(|key| state.ids.get(key)).cloned() {
            Some(id) => {
                state.log.push(Happening::Repeat(id.clone()));
                id
            }
            None => {
                state.effects += 1;
                let id = format!("{}{:05}", self.prefix, state.effects);
                state.ids.extend(key.map(|key| (key.to_owned(), id.clone())));
                state.log.push(Happening::Effect(id.clone()));
                id
            }
        };
        let State { is_holding, releases, kills, scripts, .. } = *state;
        let is_held = |now: &mut State| {
            is_holding && now.scripts == scripts && (now.releases == releases || now.kills != kills)
        };
        let state = self.changed.wait_while(state, is_held).expect("no holder panics");
        if state.kills == kills { Answer::Id(id) } else { Answer::Lost }
    }

    pub fn forget_keys(&self) {
        self.lock().ids.clear();
    }

    pub fn hold(&self) {
        self.lock().is_holding = true;
    }

    pub fn release(&self) {
        self.change(|state| (state.is_holding, state.releases) = (false, state.releases + 1));
    }

    /// Stops holding new calls, and never answers those that are held.
    pub fn lose_held_calls(&self) {
        self.change(|state| (state.is_holding, state.kills) = (false, state.kills + 1));
    }

    pub fn set_outage(&self, is_on: bool) {
        self.lock().outage = is_on.then(|| (Instant::now() + LONGEST_OUTAGE, MOST_REFUSALS));
    }

    /// Lets go of every call, and empties the log.
    pub fn end_script(&self) {
        self.change(|state| {
            (state.is_holding, state.outage, state.scripts) = (false, None, state.scripts + 1);
            state.log.clear();
        });
    }

    pub fn log<T>(&self, with: impl FnOnce(&mut Vec<Happening>) -> T) -> T {
        self.change(|state| with(&mut state.log))
    }

    /// Gives whether the log came to be as wanted within that time.
    pub fn wait_until(
        &self,
        most: Duration,
        mut is_done: impl FnMut(&[Happening]) -> bool,
    ) -> bool {
        let waited =
            self.changed.wait_timeout_while(self.lock(), most, |state| !is_done(&state.log));
        !waited.expect("no holder panics").1.timed_out()
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.lock());
        self.changed.notify_all();
        result
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no holder panics")
    }
}
