//! Sets what a service did beside what its profile expects.

use std::collections::BTreeMap;

use super::laws::Law;
use super::script::Call;
use crate::jobs::probe::client::Reply;
use crate::jobs::probe::settings::Profile;
use crate::labs::layer::bodies::{self, Path};

/// What came of one line of a script.
#[derive(Clone)]
pub struct Observed {
    pub replies: Vec<Reply>,
    /// How many times the handler ran meanwhile, if that can be seen.
    pub runs: Option<i64>,
}

pub struct Judge {
    pub profile: Profile,
    pub ignored: Vec<Path>,
    /// Whether two runs of the handler always give different responses.
    pub responses_differ: bool,
    /// Whether a plain resend is replayed. If not, a failed replay is not blamed on what came before it.
    pub resends_replay: bool,
}

pub enum Verdict {
    Held,
    /// A request under a fresh key went wrong, so the script proves nothing.
    Inconclusive,
    Broken(Deviation),
}

#[derive(Clone)]
pub struct Deviation {
    pub law: Law,
    pub index: usize,
    pub expected: String,
    /// The line whose response it should have repeated, or should not have.
    pub beside: Option<usize>,
    /// Only equal responses show the fault, and two separate counters at the same value would give those too.
    pub could_be_chance: bool,
}

impl Judge {
    pub fn is_same(&self, left: &Reply, right: &Reply) -> bool {
        let meaning = |reply: &Reply| bodies::meaning(&reply.body, &self.ignored);
        left.status == right.status
            && (left.body == right.body || bodies::is_same(&meaning(left), &meaning(right)))
    }

    pub fn verdict(&self, script: &[Call], trace: &[Observed]) -> Verdict {
        // For each tenant and operation, the line whose outcome is stored.
        let mut stored: BTreeMap<(usize, usize), usize> = BTreeMap::new();
        for (index, (call, seen)) in script.iter().zip(trace).enumerate() {
            let broken = |law, expected: &str, beside, could_be_chance| {
                Verdict::Broken(Deviation {
                    law,
                    index,
                    expected: expected.to_owned(),
                    beside,
                    could_be_chance,
                })
            };
            let (reply, did_not_run, context) =
                (outcome(seen), seen.runs.unwrap_or(0) == 0, context(&script[..index], call));
            let is_elsewhere = stored
                .keys()
                .any(|(tenant, operation)| *tenant == call.tenant && *operation != call.operation);
            match stored.get(&(call.tenant, call.operation)).copied() {
                None if is_elsewhere && self.profile == Profile::Stripe => {
                    if !(is_refusal(reply, None) && did_not_run) {
                        return broken(Law::OperationsApart, "a 4xx, and no run", None, false);
                    }
                }
                None if call.copies > 1 => {
                    let in_flight = (self.profile != Profile::Lab).then_some(409);
                    let is_sound = |other: &Reply| {
                        if other.is_success() {
                            !self.resends_replay || self.is_same(other, reply)
                        } else {
                            other.status == 0 || is_refusal(other, in_flight)
                        }
                    };
                    if !(reply.is_success()
                        && seen.replies.iter().all(is_sound)
                        && seen.runs.unwrap_or(1) == 1)
                    {
                        let refusal = if in_flight.is_some() { "a 409" } else { "a 4xx" };
                        return broken(
                            Law::RaceRunsOnce,
                            &format!("one run; each gets its response, or {refusal}"),
                            None,
                            false,
                        );
                    }
                    stored.insert((call.tenant, call.operation), index);
                }
                None if call.fails && reply.is_success() => return Verdict::Inconclusive,
                None if call.fails && self.profile == Profile::Lab => {}
                None => {
                    let has_run = call.fails || (reply.is_success() && seen.runs.unwrap_or(1) == 1);
                    let twin = stored.values().find(|other| {
                        self.responses_differ && self.is_same(outcome(&trace[**other]), reply)
                    });
                    match (context, has_run, twin) {
                        (_, true, None) => {
                            _ = stored.insert((call.tenant, call.operation), index);
                        }
                        (None, ..) => return Verdict::Inconclusive,
                        (Some(law), ..) => {
                            return broken(
                                law,
                                "a run of its own, and a response of its own",
                                stored.values().next().copied(),
                                has_run,
                            );
                        }
                    }
                }
                Some(first) if !bodies::is_same(&script[first].body, &call.body) => {
                    let status = [None, Some(422), Some(400)][self.profile as usize];
                    if !(is_refusal(reply, status) && did_not_run) {
                        let expected = format!(
                            "a {}, and no run",
                            status.map_or("4xx".to_owned(), |status| status.to_string())
                        );
                        return broken(Law::ChangedBodyRefused, &expected, Some(first), false);
                    }
                }
                Some(first) => {
                    let earlier = outcome(&trace[first]);
                    // What a failing handler sent need not be what the service stored of it.
                    let is_replay = if script[first].fails {
                        reply.status == earlier.status
                            || (earlier.status == 0 && !reply.is_success())
                    } else {
                        self.is_same(earlier, reply)
                    };
                    if !(is_replay && did_not_run) {
                        let law =
                            match context.filter(|_| self.resends_replay || script[first].fails) {
                                _ if (&script[first].body, script[first].is_spaced)
                                    != (&call.body, call.is_spaced)
                                    && (self.resends_replay || !reply.is_success()) =>
                                {
                                    Law::OrderIgnored
                                }
                                law => law.unwrap_or(Law::ResendReplays),
                            };
                        return broken(
                            law,
                            &format!("the response to request {}, and no run", first + 1),
                            Some(first),
                            false,
                        );
                    }
                }
            }
        }
        Verdict::Held
    }
}

/// Of racing requests, the one that succeeded.
pub fn outcome(seen: &Observed) -> &Reply {
    seen.replies.iter().find(|reply| reply.is_success()).unwrap_or(&seen.replies[0])
}

fn is_refusal(reply: &Reply, status: Option<u16>) -> bool {
    status.map_or((400..500).contains(&reply.status), |status| reply.status == status)
}

/// The law to blame for `call`, going by what is special about the requests before it.
fn context(earlier: &[Call], call: &Call) -> Option<Law> {
    earlier.iter().find_map(|other| {
        let differences = [
            (other.tenant != call.tenant, Law::TenantsApart),
            (other.operation != call.operation, Law::OperationsApart),
            (other.fails, Law::FailureForgotten),
            (other.copies > 1, Law::RaceRunsOnce),
            (!bodies::is_same(&other.body, &call.body), Law::ChangedBodyRefused),
        ];
        differences.into_iter().find_map(|(differs, law)| differs.then_some(law))
    })
}
