//! Takes the search to a live HTTP service: draws scripts from the user's body, runs them under
//! fresh keys, and shrinks what breaks a law to the fewest requests.

mod bodies;
pub mod client;
pub mod judge;
pub mod laws;
pub mod script;
pub mod service;
pub mod settings;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, ensure};

use crate::engine::search::{self, search};
use crate::engine::shrink::shrink;
use crate::engine::strategy::Sampling;
use crate::value::data::Data;
use client::{Client, OutOfBudget};
use judge::{Deviation, Judge, Observed, Verdict, outcome};
use laws::{Bodies, LAWS, Law};
use script::Call;
use settings::Settings;

pub const CASES: u32 = 8;
/// For each case that a law draws, so many changed bodies are tried, and so many reordered ones.
const CHANGES_A_CASE: usize = 8;
const REORDERINGS_A_CASE: usize = 1;
/// A race can be lost many times before it is won.
const RACE_ATTEMPTS: usize = 4;

pub enum LawOutcome {
    /// With a remark on what was left out.
    Held(Option<String>),
    Broken(Finding),
    NotChecked(String),
}

#[derive(Clone)]
pub struct Finding {
    /// Ends with the request that went wrong.
    pub script: Vec<Call>,
    pub trace: Vec<Observed>,
    pub deviation: Deviation,
    pub repeats: bool,
}

pub struct Probe<'a> {
    client: &'a Client<'a>,
    judge: Judge,
    /// For each operation, whether the service's counter sees its runs.
    is_counted: Vec<bool>,
    last_count: Option<i64>,
    /// Whether the service accepts a request under a fresh key.
    accepts: HashMap<Call, bool>,
    findings: BTreeMap<Law, Finding>,
    /// What cut the probe short.
    pub stop: Option<anyhow::Error>,
}

impl<'a> Probe<'a> {
    pub fn new(client: &'a Client<'a>, settings: &Settings) -> Probe<'a> {
        let ignored = settings.ignore.iter().map(|text| bodies::path(text)).collect();
        let judge = Judge {
            profile: client.service.profile,
            ignored,
            responses_differ: true,
            resends_replay: true,
        };
        let is_counted = vec![true; client.service.operations.len()];
        Probe {
            client,
            judge,
            is_counted,
            last_count: None,
            accepts: HashMap::new(),
            findings: BTreeMap::new(),
            stop: None,
        }
    }

    pub fn run(
        &mut self,
        sample: Data,
        vary: &[String],
        sampling: Sampling,
    ) -> Result<Vec<(Law, LawOutcome)>> {
        let (changed, all_changes) =
            bodies::changes(&sample, vary, CHANGES_A_CASE * sampling.cases as usize)?;
        let (members, changed): (Vec<String>, Vec<Data>) = changed.into_iter().unzip();
        let bodies = Bodies {
            reordered: bodies::reorderings(&sample, REORDERINGS_A_CASE * sampling.cases as usize),
            changed,
            sample,
        };
        self.check_setup(&Call::of(&bodies.sample))?;
        let mut outcomes = Vec::new();
        for (law, _) in LAWS {
            let tried = match law.obstacle(self.client.service) {
                Some(obstacle) => Some(LawOutcome::NotChecked(obstacle.to_owned())),
                None if self.stop.is_some() => None,
                None => self
                    .try_law(law, &bodies, sampling)
                    .map_err(|error| self.stop = Some(error))
                    .ok(),
            };
            let result = match tried {
                Some(LawOutcome::Held(_)) if law == Law::ChangedBodyRefused => {
                    LawOutcome::Held(self.untried(&members, &bodies.changed, all_changes))
                }
                Some(result) => result,
                None => LawOutcome::NotChecked(
                    self.stop.iter().map(|error| format!("{error:#}")).collect(),
                ),
            };
            self.judge.resends_replay = !self.findings.contains_key(&Law::ResendReplays);
            outcomes.push((law, result));
        }
        Ok(outcomes
            .into_iter()
            .map(|(law, result)| {
                (law, self.findings.remove(&law).map_or(result, LawOutcome::Broken))
            })
            .collect())
    }

    /// What the changed bodies left out.
    fn untried(&self, members: &[String], changed: &[Data], all_changes: usize) -> Option<String> {
        let accepted = members
            .iter()
            .zip(changed)
            .filter(|(_, body)| self.accepts.get(&Call::of(body)) == Some(&true));
        let accepted: BTreeSet<_> = accepted.map(|(member, _)| member).collect();
        let is_covered = |member: &&String| {
            member.is_empty()
                || accepted
                    .iter()
                    .any(|known| known == member || known.starts_with(&format!("{member}.")))
        };
        let rejected: Vec<_> = BTreeSet::from_iter(members)
            .into_iter()
            .filter(|member| !is_covered(member))
            .map(String::as_str)
            .collect();
        let remarks = [
            (!rejected.is_empty()).then(|| {
                format!("Not checked, since no other value was valid: {}.", rejected.join(", "))
            }),
            (changed.len() < all_changes).then(|| {
                format!(
                    "{} of {all_changes} changes were tried; --vary or --cases reaches others.",
                    changed.len()
                )
            }),
        ];
        remarks.into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
    }

    /// Sees that every request which the laws build on works by itself.
    fn check_setup(&mut self, plain: &Call) -> Result<()> {
        let service = self.client.service;
        let tenants = (1..service.tenants.len()).map(|tenant| Call { tenant, ..plain.clone() });
        let operations =
            (1..service.operations.len()).map(|operation| Call { operation, ..plain.clone() });
        let mut first_replies = Vec::new();
        for call in [plain.clone(), plain.clone()].into_iter().chain(tenants).chain(operations) {
            let seen = self.observe(std::slice::from_ref(&call))?.remove(0);
            let (operation, reply) = (&service.operations[call.operation], outcome(&seen));
            let (what, how) =
                (format!("{} {}", operation.method, operation.url), self.client.describe(reply));
            ensure!(
                !(300..400).contains(&reply.status),
                "{what} redirects, and the probe follows no redirect: {how}"
            );
            let whose = if service.tenants.is_empty() {
                String::new()
            } else {
                format!(" from tenant {}", call.tenant + 1)
            };
            ensure!(
                reply.is_success(),
                "{what} rejects the sample body{whose} under a fresh key: {how}"
            );
            self.is_counted[call.operation] = seen.runs == Some(1);
            if let Some(runs) =
                seen.runs.filter(|runs| *runs != 1 && (call.operation == 0 || *runs != 0))
            {
                anyhow::bail!(
                    "one request{whose} moved --runs-url by {runs}; it must count each run once, and nothing else may be calling the service"
                );
            }
            first_replies.push(reply.clone());
            self.accepts.insert(call, true);
        }
        self.judge.responses_differ = !self.judge.is_same(&first_replies[0], &first_replies[1]);
        if service.fail_header.is_some() {
            let seen = self.observe(&[Call { fails: true, ..plain.clone() }])?.remove(0);
            let is_turned_away = outcome(&seen).status / 100 == 4 && seen.runs == Some(0);
            ensure!(
                !(outcome(&seen).is_success() || is_turned_away),
                "--fail-header does not make the handler fail: {}",
                self.client.describe(outcome(&seen))
            );
        }
        Ok(())
    }

    fn try_law(&mut self, law: Law, bodies: &Bodies, sampling: Sampling) -> Result<LawOutcome> {
        let (mut has_held, client) = (false, self.client);
        let scripts = if self.findings.contains_key(&law) {
            Vec::new()
        } else {
            law.scripts(client.service, bodies, sampling)
        };
        let searched =
            search(scripts, &client.budget, |script| match self.try_script(law, &script) {
                Err(error) => search::Verdict::Stop(Err(error)),
                Ok(held) => {
                    has_held |= held;
                    self.findings.contains_key(&law).then_some(Ok(())).into()
                }
            });
        searched.found.transpose()?;
        ensure!(!searched.is_out_of_budget, OutOfBudget);
        let counted = |operation: &bool| *operation;
        let is_counted = if law == Law::OperationsApart {
            self.is_counted.iter().all(counted)
        } else {
            self.is_counted[0]
        };
        let is_refusal = law == Law::ChangedBodyRefused
            || (law == Law::OperationsApart && self.judge.profile == settings::Profile::Stripe);
        Ok(match law {
            Law::ChangedBodyRefused if !has_held => LawOutcome::NotChecked("the service accepts none of the changed bodies; name a member that can change with --vary".to_owned()),
            _ if !has_held => LawOutcome::NotChecked("another fault came first, or the service rejects these requests under a fresh key too".to_owned()),
            _ if is_counted || is_refusal || (law == Law::FailureForgotten && self.judge.profile != settings::Profile::Lab) => LawOutcome::Held(None),
            Law::ResendReplays | Law::RaceRunsOnce => LawOutcome::NotChecked("the responses agree, but a silent rerun shows only with --runs-url".to_owned()),
            Law::TenantsApart | Law::OperationsApart if !self.judge.resends_replay => LawOutcome::NotChecked("even a replay differs from its first response, so only --runs-url can tell one".to_owned()),
            _ if self.judge.responses_differ => LawOutcome::Held(None),
            _ => LawOutcome::NotChecked("two runs give the same response, so only --runs-url can tell them apart".to_owned()),
        })
    }

    /// Gives whether `law` was seen to hold.
    fn try_script(&mut self, law: Law, script: &[Call]) -> Result<bool> {
        if !self.is_valid(script)? {
            return Ok(false);
        }
        let trace = self.observe(script)?;
        match self.judge.verdict(script, &trace) {
            Verdict::Held => Ok(true),
            Verdict::Inconclusive => Ok(false),
            Verdict::Broken(deviation) if self.findings.contains_key(&deviation.law) => {
                Ok(law != Law::OrderIgnored && deviation.index + 1 == script.len())
            }
            Verdict::Broken(deviation) => {
                self.shrink_and_record(finding(script, trace, deviation)).map(|()| false)
            }
        }
    }

    /// A request that the service rejects under a fresh key proves nothing under a used one.
    fn is_valid(&mut self, script: &[Call]) -> Result<bool> {
        for call in script.iter().map(|call| Call { fails: false, copies: 1, ..call.clone() }) {
            if !self.accepts.contains_key(&call) {
                let is_accepted = self.client.send(&call, &fresh_key(), true)?[0].is_success();
                self.last_count = None;
                self.accepts.insert(call.clone(), is_accepted);
            }
            if !self.accepts[&call] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn observe(&mut self, script: &[Call]) -> Result<Vec<Observed>> {
        let key = fresh_key();
        let each = script.iter().map(|call| {
            let before = self
                .last_count
                .take()
                .map_or_else(|| self.client.runs(), |count| Ok(Some(count)))?;
            let replies = self.client.send(call, &key, false)?;
            self.last_count = self.client.runs()?;
            let runs = self.last_count.zip(before).map(|(after, before)| after - before);
            Ok(Observed { replies, runs: runs.filter(|_| self.is_counted[call.operation]) })
        });
        each.collect()
    }

    /// Records the finding at once, so that it stands if the budget runs out while it is shrunk.
    fn shrink_and_record(&mut self, first: Finding) -> Result<()> {
        let law = first.deviation.law;
        // This also puts any two counters out of step.
        let fresh =
            self.observe(&[Call { fails: false, copies: 1, ..first.script[0].clone() }])?.remove(0);
        ensure!(
            outcome(&fresh).is_success(),
            "the service has begun to reject requests under fresh keys: {}",
            self.client.describe(outcome(&fresh))
        );
        if !first.deviation.could_be_chance {
            self.findings.insert(law, Finding { repeats: false, ..first.clone() });
        }
        if !self.reproduce(law, &first.script)? {
            return Ok(());
        }
        let (script, client, mut failure) = (self.findings[&law].script.clone(), self.client, None);
        shrink(script, &client.budget, &mut |script| {
            failure.is_none()
                && self.reproduce(law, script).map_err(|error| failure = Some(error)) == Ok(true)
        });
        failure.map_or(Ok(()), Err)
    }

    /// Records the finding if `script` breaks `law` again, and gives whether it did.
    fn reproduce(&mut self, law: Law, script: &[Call]) -> Result<bool> {
        for _ in 0..if law == Law::RaceRunsOnce { RACE_ATTEMPTS } else { 1 } {
            let trace = self.observe(script)?;
            match self.judge.verdict(script, &trace) {
                Verdict::Broken(deviation) if deviation.law == law => {
                    self.findings.insert(law, finding(script, trace, deviation));
                    return Ok(true);
                }
                _ => {}
            }
        }
        Ok(false)
    }
}

fn finding(script: &[Call], mut trace: Vec<Observed>, deviation: Deviation) -> Finding {
    trace.truncate(deviation.index + 1);
    Finding { script: script[..=deviation.index].to_vec(), trace, deviation, repeats: true }
}

/// A version 4 UUID, which suits every profile. It is not drawn from the seed, so that the service
/// needs no reset between probes.
fn fresh_key() -> String {
    uuid::Uuid::new_v4().to_string()
}
