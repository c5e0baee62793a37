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
use std::hash::{BuildHasher, RandomState};

use anyhow::{Result, ensure};

use crate::case::Data;
use crate::hunt::Draw;
use client::Client;
use judge::{Deviation, Judge, Observed, Verdict, outcome};
use laws::{Bodies, LAWS, Law};
use script::Send;
use settings::Settings;

pub const CASES: u32 = 8;
/// For each case that a law draws, so many changed bodies are tried, and so many reordered ones.
const CHANGES_A_CASE: usize = 8;
const REORDERINGS_A_CASE: usize = 1;
/// A race can be lost many times before it is won.
const RACE_ATTEMPTS: usize = 4;

pub enum Standing {
    /// With a remark on what was left out.
    Held(Option<String>),
    Broken(Finding),
    NotChecked(String),
}

#[derive(Clone)]
pub struct Finding {
    /// Ends with the request that went wrong.
    pub script: Vec<Send>,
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
    accepts: HashMap<Send, bool>,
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
        draw: Draw,
    ) -> Result<Vec<(Law, Standing)>> {
        let (changed, all_changes) =
            bodies::changes(&sample, vary, CHANGES_A_CASE * draw.cases as usize)?;
        let (members, changed): (Vec<String>, Vec<Data>) = changed.into_iter().unzip();
        let bodies = Bodies {
            reordered: bodies::reorderings(&sample, REORDERINGS_A_CASE * draw.cases as usize),
            changed,
            sample,
        };
        self.get_acquainted(&Send::of(&bodies.sample))?;
        let mut standings = Vec::new();
        for (law, _) in LAWS {
            let tried = match law.obstacle(self.client.service) {
                Some(obstacle) => Some(Standing::NotChecked(obstacle.to_owned())),
                None if self.stop.is_some() => None,
                None => {
                    self.try_law(law, &bodies, draw).map_err(|error| self.stop = Some(error)).ok()
                }
            };
            let standing = match tried {
                Some(Standing::Held(_)) if law == Law::ChangedBodyRefused => {
                    Standing::Held(self.untried(&members, &bodies.changed, all_changes))
                }
                Some(standing) => standing,
                None => Standing::NotChecked(
                    self.stop.iter().map(|error| format!("{error:#}")).collect(),
                ),
            };
            self.judge.resends_replay = !self.findings.contains_key(&Law::ResendReplays);
            standings.push((law, standing));
        }
        Ok(standings
            .into_iter()
            .map(|(law, standing)| {
                (law, self.findings.remove(&law).map_or(standing, Standing::Broken))
            })
            .collect())
    }

    /// What the changed bodies left out.
    fn untried(&self, members: &[String], changed: &[Data], all_changes: usize) -> Option<String> {
        let accepted = members
            .iter()
            .zip(changed)
            .filter(|(_, body)| self.accepts.get(&Send::of(body)) == Some(&true));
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
    fn get_acquainted(&mut self, plain: &Send) -> Result<()> {
        let service = self.client.service;
        let tenants = (1..service.tenants.len()).map(|tenant| Send { tenant, ..plain.clone() });
        let operations =
            (1..service.operations.len()).map(|operation| Send { operation, ..plain.clone() });
        let mut first_replies = Vec::new();
        for send in [plain.clone(), plain.clone()].into_iter().chain(tenants).chain(operations) {
            let seen = self.observe(std::slice::from_ref(&send))?.remove(0);
            let (operation, reply) = (&service.operations[send.operation], outcome(&seen));
            let (what, how) =
                (format!("{} {}", operation.method, operation.url), self.client.describe(reply));
            ensure!(
                !(300..400).contains(&reply.status),
                "{what} redirects, and the probe follows no redirect: {how}"
            );
            let whose = if service.tenants.is_empty() {
                String::new()
            } else {
                format!(" from tenant {}", send.tenant + 1)
            };
            ensure!(
                reply.is_success(),
                "{what} rejects the sample body{whose} under a fresh key: {how}"
            );
            self.is_counted[send.operation] = seen.runs == Some(1);
            if let Some(runs) =
                seen.runs.filter(|runs| *runs != 1 && (send.operation == 0 || *runs != 0))
            {
                anyhow::bail!(
                    "one request{whose} moved --runs-url by {runs}; it must count each run once, and nothing else may be calling the service"
                );
            }
            first_replies.push(reply.clone());
            self.accepts.insert(send, true);
        }
        self.judge.responses_differ = !self.judge.is_same(&first_replies[0], &first_replies[1]);
        if service.fail_header.is_some() {
            let seen = self.observe(&[Send { fails: true, ..plain.clone() }])?.remove(0);
            let is_turned_away = outcome(&seen).status / 100 == 4 && seen.runs == Some(0);
            ensure!(
                !(outcome(&seen).is_success() || is_turned_away),
                "--fail-header does not make the handler fail: {}",
                self.client.describe(outcome(&seen))
            );
        }
        Ok(())
    }

    fn try_law(&mut self, law: Law, bodies: &Bodies, draw: Draw) -> Result<Standing> {
        let mut has_held = false;
        for script in law.scripts(self.client.service, bodies, draw) {
            if self.findings.contains_key(&law) {
                break;
            }
            if !self.is_valid(&script)? {
                continue;
            }
            let trace = self.observe(&script)?;
            match self.judge.verdict(&script, &trace) {
                Verdict::Held => has_held = true,
                Verdict::Void => {}
                Verdict::Broken(deviation) if self.findings.contains_key(&deviation.law) => {
                    has_held |= law != Law::OrderIgnored && deviation.index + 1 == script.len()
                }
                Verdict::Broken(deviation) => self.prove(finding(&script, trace, deviation))?,
            }
        }
        let counted = |operation: &bool| *operation;
        let is_counted = if law == Law::OperationsApart {
            self.is_counted.iter().all(counted)
        } else {
            self.is_counted[0]
        };
        let is_refusal = law == Law::ChangedBodyRefused
            || (law == Law::OperationsApart && self.judge.profile == settings::Profile::Stripe);
        Ok(match law {
            Law::ChangedBodyRefused if !has_held => Standing::NotChecked("the service accepts none of the changed bodies; name a member that can change with --vary".to_owned()),
            _ if !has_held => Standing::NotChecked("another fault came first, or the service rejects these requests under a fresh key too".to_owned()),
            _ if is_counted || is_refusal || (law == Law::FailureForgotten && self.judge.profile != settings::Profile::Lab) => Standing::Held(None),
            Law::ResendReplays | Law::RaceRunsOnce => Standing::NotChecked("the responses agree, but a silent rerun shows only with --runs-url".to_owned()),
            Law::TenantsApart | Law::OperationsApart if !self.judge.resends_replay => Standing::NotChecked("even a replay differs from its first response, so only --runs-url can tell one".to_owned()),
            _ if self.judge.responses_differ => Standing::Held(None),
            _ => Standing::NotChecked("two runs give the same response, so only --runs-url can tell them apart".to_owned()),
        })
    }

    /// A request that the service rejects under a fresh key proves nothing under a used one.
    fn is_valid(&mut self, script: &[Send]) -> Result<bool> {
        for send in script.iter().map(|send| Send { fails: false, copies: 1, ..send.clone() }) {
            if !self.accepts.contains_key(&send) {
                let is_accepted = self.client.send(&send, &fresh_key(), true)?[0].is_success();
                self.last_count = None;
                self.accepts.insert(send.clone(), is_accepted);
            }
            if !self.accepts[&send] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn observe(&mut self, script: &[Send]) -> Result<Vec<Observed>> {
        let key = fresh_key();
        let each = script.iter().map(|send| {
            let before = self
                .last_count
                .take()
                .map_or_else(|| self.client.runs(), |count| Ok(Some(count)))?;
            let replies = self.client.send(send, &key, false)?;
            self.last_count = self.client.runs()?;
            let runs = self.last_count.zip(before).map(|(after, before)| after - before);
            Ok(Observed { replies, runs: runs.filter(|_| self.is_counted[send.operation]) })
        });
        each.collect()
    }

    /// Records the finding at once, so that it stands if the budget runs out while it is shrunk.
    fn prove(&mut self, first: Finding) -> Result<()> {
        let (law, mut best) = (first.deviation.law, first);
        // This also puts any two counters out of step.
        let fresh =
            self.observe(&[Send { fails: false, copies: 1, ..best.script[0].clone() }])?.remove(0);
        ensure!(
            outcome(&fresh).is_success(),
            "the service has begun to reject requests under fresh keys: {}",
            self.client.describe(outcome(&fresh))
        );
        if !best.deviation.could_be_chance {
            self.findings.insert(law, Finding { repeats: false, ..best.clone() });
        }
        let mut candidates = vec![best.script.clone()];
        while let Some(candidate) = candidates.pop() {
            if let Some(found) = self.reproduce(law, &candidate)? {
                best = found;
                self.findings.insert(law, best.clone());
                candidates = smaller(&best.script);
            }
        }
        Ok(())
    }

    fn reproduce(&mut self, law: Law, script: &[Send]) -> Result<Option<Finding>> {
        for _ in 0..if law == Law::RaceRunsOnce { RACE_ATTEMPTS } else { 1 } {
            let trace = self.observe(script)?;
            match self.judge.verdict(script, &trace) {
                Verdict::Broken(deviation) if deviation.law == law => {
                    return Ok(Some(finding(script, trace, deviation)));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}

fn finding(script: &[Send], mut trace: Vec<Observed>, deviation: Deviation) -> Finding {
    trace.truncate(deviation.index + 1);
    Finding { script: script[..=deviation.index].to_vec(), trace, deviation, repeats: true }
}

/// The script without each one of its requests, and with a smaller race.
fn smaller(script: &[Send]) -> Vec<Vec<Send>> {
    let shorter = (0..script.len()).map(|index| [&script[..index], &script[index + 1..]].concat());
    let calmer =
        script.iter().map(|send| Send { copies: send.copies.min(2), ..send.clone() }).collect();
    shorter
        .filter(|shorter| shorter.iter().map(|send| send.copies).sum::<usize>() > 1)
        .chain([calmer])
        .filter(|other| other != script)
        .collect()
}

/// A version 4 UUID, which suits every profile. It is not drawn from the seed, so that the service
/// needs no reset between probes.
fn fresh_key() -> String {
    let digits = [(); 2]
        .map(|()| format!("{:016x}", RandomState::new().hash_one(std::time::SystemTime::now())))
        .concat();
    format!(
        "{}-{}-4{}-8{}-{}",
        &digits[..8],
        &digits[8..12],
        &digits[13..16],
        &digits[17..20],
        &digits[20..]
    )
}
