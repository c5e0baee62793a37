//! The laws of the profiles `lab`, `ietf` and `stripe`. Each asks for one design's own answers, and
//! judges by responses and by runs of the handler.

mod finding;
mod judge;
mod laws;
mod script;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::client::{Client, Delivery, Reply};
use super::row::{Row, Status};
use super::settings::{self, Settings};
use crate::engine::shrink::shrink;
use crate::engine::strategy::Sampling;
use crate::labs::layer::bodies::{self, Nearness};
use crate::labs::layer::endpoint::{Barrier, Stop};
use crate::labs::layer::runner::fresh_key;
use crate::value::data::Data;
use finding::Finding;
use judge::{Judge, Observed, Verdict, outcome};
use laws::{Bodies, LAWS, Law};
use script::Call;

/// How long `--runs-url` must stand still before a finding that rests on it is believed.
const WATCH_TIME: Duration = Duration::from_millis(300);
/// For each case that a law draws, so many changed bodies are tried, and so many reordered ones.
const CHANGES_A_CASE: usize = 8;
const REORDERINGS_A_CASE: usize = 1;
/// A race may not show its fault every time, so it is tried this many times.
const RACE_ATTEMPTS: usize = 4;

/// A saved race is played so many times.
const REPLAYED_RACES: usize = 40;

enum LawOutcome {
    /// With a remark on what was left out.
    Held(Option<String>),
    NotChecked(String),
}

pub fn names() -> impl Iterator<Item = &'static str> {
    LAWS.into_iter().map(|(_, name)| name)
}

pub struct Prober<'a> {
    client: &'a Client,
    settings: &'a Settings,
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

impl<'a> Prober<'a> {
    pub fn new(client: &'a Client, settings: &'a Settings) -> Prober<'a> {
        let ignored = settings.ignore.iter().map(|text| bodies::path(text)).collect();
        let judge = Judge {
            profile: client.service.profile,
            ignored,
            responses_differ: true,
            resends_replay: true,
        };
        let is_counted = vec![true; client.service.operations.len()];
        Prober {
            client,
            settings,
            judge,
            is_counted,
            last_count: None,
            accepts: HashMap::new(),
            findings: BTreeMap::new(),
            stop: None,
        }
    }

    pub fn check(&mut self, sample: Data, sampling: Sampling) -> Result<Vec<Row>> {
        let (service, most) = (&self.client.service, CHANGES_A_CASE * sampling.cases as usize);
        let (mut changed, all) =
            bodies::changes(&sample, self.settings.variation(), most, Nearness::Any)
                .map_err(|problem| anyhow!(problem))?;
        let (untried, text) = (bodies::untried(changed.len(), all), service.write(&sample));
        // A form has no types, so some changes leave it as it was.
        changed.retain(|(_, body)| ![&text[..], ""].contains(&&service.write(body)[..]));
        let (members, changed): (Vec<String>, Vec<Data>) = changed.into_iter().unzip();
        let bodies = Bodies {
            reordered: bodies::reorderings(&sample, REORDERINGS_A_CASE * sampling.cases as usize),
            changed,
            sample,
        };
        self.check_setup(&Call::of(&bodies.sample))?;
        let mut outcomes = Vec::new();
        for (law, _) in LAWS {
            let tried = match law.obstacle(service) {
                _ if self.is_skipped(law) => None,
                Some(obstacle) => Some(LawOutcome::NotChecked(obstacle.to_owned())),
                None if self.stop.is_some() => None,
                None => self
                    .try_law(law, &bodies, sampling)
                    .map_err(|error| self.stop = Some(error))
                    .ok(),
            };
            let result = match tried {
                Some(LawOutcome::Held(_)) if law == Law::ChangedBodyRefused => {
                    LawOutcome::Held(bodies::joined([
                        self.unchanged(&members, &bodies.changed),
                        untried.clone(),
                    ]))
                }
                Some(result) => result,
                None => LawOutcome::NotChecked(
                    self.stop.iter().map(|error| format!("{error:#}")).collect(),
                ),
            };
            self.judge.resends_replay = !self.findings.contains_key(&Law::ResendReplays);
            outcomes.push((law, result));
        }
        Ok(outcomes.into_iter().map(|(law, result)| self.row(law, result)).collect())
    }

    /// Plays a saved witness of the law with that name.
    pub fn replay(&mut self, name: &str, json: &str) -> Result<Row> {
        let (law, _) = LAWS
            .into_iter()
            .find(|(_, own)| *own == name)
            .with_context(|| format!("{name} is no law of the probe"))?;
        ensure!(
            self.judge.profile != settings::Profile::Any,
            "this witness was found under another --profile; give the same one"
        );
        let script = finding::script_of(json, &self.client.service)?;
        self.check_setup(&Call::of(&script[0].body))?;
        let attempts = if law == Law::RaceRunsOnce { REPLAYED_RACES } else { 1 };
        let mut has_held = false;
        for _ in 0..attempts {
            ensure!(!self.client.budget.is_spent(), Stop::OutOfBudget);
            has_held |= self.try_script(law, &script)?;
            if !self.findings.is_empty() {
                break;
            }
        }
        let law = self.findings.keys().next().copied().unwrap_or(law);
        Ok(self.row(law, self.outcome(law, has_held)))
    }

    fn is_skipped(&self, law: Law) -> bool {
        self.settings.skip.iter().any(|name| name == law.name())
    }

    fn row(&mut self, law: Law, result: LawOutcome) -> Row {
        let row =
            |status, reason| Row::new(law.name(), law.sentence(self.judge.profile), status, reason);
        match (self.findings.remove(&law), result) {
            _ if self.is_skipped(law) => row(Status::Skipped, None),
            (Some(finding), _) => finding.shown_in(row(Status::Broken, None), self.client),
            (None, LawOutcome::Held(remark)) => row(Status::Held, remark),
            (None, LawOutcome::NotChecked(reason)) => row(Status::NotChecked, Some(reason)),
        }
    }

    /// A remark on the members of which the service accepted no change.
    fn unchanged(&self, members: &[String], changed: &[Data]) -> Option<String> {
        let accepted = members
            .iter()
            .zip(changed)
            .filter(|(_, body)| self.accepts.get(&Call::of(body)) == Some(&true));
        let accepted: Vec<_> = accepted.map(|(member, _)| member).collect();
        bodies::unchanged(&BTreeSet::from_iter(members.iter().cloned()), &accepted)
    }

    /// Sees that every request which the laws build on works by itself.
    fn check_setup(&mut self, plain: &Call) -> Result<()> {
        let service = &self.client.service;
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
            match seen.runs {
                Some(0) if call.operation == 0 => bail!(Stop::NothingCounted),
                None | Some(0 | 1) => {}
                Some(runs) => bail!(
                    "could not tell: one request{whose} moved --runs-url by {runs}; it must count each run once, and nothing else may be calling the service"
                ),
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
        let mut has_held = false;
        for script in law.scripts(&self.client.service, bodies, sampling) {
            if self.findings.contains_key(&law) {
                break;
            }
            ensure!(!self.client.budget.is_spent(), Stop::OutOfBudget);
            has_held |= self.try_script(law, &script)?;
        }
        Ok(self.outcome(law, has_held))
    }

    /// Whether a law that was not broken counts as held, or as not checked.
    fn outcome(&self, law: Law, has_held: bool) -> LawOutcome {
        let counted = |operation: &bool| *operation;
        let is_counted = if law == Law::OperationsApart {
            self.is_counted.iter().all(counted)
        } else {
            self.is_counted[0]
        };
        let is_refusal = law == Law::ChangedBodyRefused
            || (law == Law::OperationsApart && self.judge.profile == settings::Profile::Stripe);
        match law {
            Law::ChangedBodyRefused if !has_held => LawOutcome::NotChecked("the service accepts none of the changed bodies; name a member that can change with --vary".to_owned()),
            _ if !has_held => LawOutcome::NotChecked("another fault came first, or the service rejects these requests under a fresh key too".to_owned()),
            _ if is_counted || is_refusal || (law == Law::FailureForgotten && self.judge.profile != settings::Profile::Lab) => LawOutcome::Held(None),
            Law::ResendReplays | Law::RaceRunsOnce => LawOutcome::NotChecked("the responses agree, but a silent rerun shows only with --runs-url".to_owned()),
            Law::TenantsApart | Law::OperationsApart if !self.judge.resends_replay => LawOutcome::NotChecked("even a replay differs from its first response, so only --runs-url can tell one".to_owned()),
            _ if self.judge.responses_differ => LawOutcome::Held(None),
            _ => LawOutcome::NotChecked("two runs give the same response, so only --runs-url can tell them apart".to_owned()),
        }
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
            Verdict::Broken(deviation)
                if self.findings.contains_key(&deviation.law) || self.is_skipped(deviation.law) =>
            {
                Ok(law != Law::OrderIgnored && deviation.index + 1 == script.len())
            }
            Verdict::Broken(deviation) => {
                self.shrink_and_record(Finding::new(script, trace, deviation)).map(|()| false)
            }
        }
    }

    /// A request that the service rejects under a fresh key proves nothing under a used one.
    fn is_valid(&mut self, script: &[Call]) -> Result<bool> {
        for call in script.iter().map(|call| Call { fails: false, copies: 1, ..call.clone() }) {
            if !self.accepts.contains_key(&call) {
                let is_accepted = self.send(&call, &fresh_key(), true)?[0].is_success();
                self.last_count = None;
                self.accepts.insert(call.clone(), is_accepted);
            }
            if !self.accepts[&call] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn send(&self, call: &Call, key: &str, may_drop: bool) -> Result<Vec<Reply>> {
        self.client.spend(call.copies)?;
        let (client, barrier) = (self.client, Barrier::of(call.copies));
        let may_drop = may_drop || call.fails || call.copies > 1;
        let delivery = Delivery { barrier: barrier.as_deref(), may_drop, ..Delivery::default() };
        let send = || client.send(&call.sent(&client.service), key, &delivery);
        thread::scope(|scope| {
            let copies: Vec<_> = (0..call.copies).map(|_| scope.spawn(send)).collect();
            copies.into_iter().map(|copy| copy.join().expect("sending does not panic")).collect()
        })
    }

    fn observe(&mut self, script: &[Call]) -> Result<Vec<Observed>> {
        let key = fresh_key();
        let each = script.iter().map(|call| {
            let before = self
                .last_count
                .take()
                .map_or_else(|| self.client.runs(), |count| Ok(Some(count)))?;
            let replies = self.send(call, &key, false)?;
            self.last_count = self.client.runs()?;
            let runs = self.last_count.zip(before).map(|(after, before)| after - before);
            Ok(Observed { replies, runs: runs.filter(|_| self.is_counted[call.operation]) })
        });
        each.collect()
    }

    /// Records the finding at once, so that it stands if the budget runs out while it is shrunk.
    fn shrink_and_record(&mut self, first: Finding) -> Result<()> {
        let law = first.deviation.law;
        // Checks that the service still works. The extra run also advances one tenant's or operation's
        // counter, so that two responses which matched by chance will not match again.
        let fresh =
            self.observe(&[Call { fails: false, copies: 1, ..first.script[0].clone() }])?.remove(0);
        ensure!(
            outcome(&fresh).is_success(),
            "the service has begun to reject requests under fresh keys: {}",
            self.client.describe(outcome(&fresh))
        );
        let uncounted: Vec<_> =
            first.trace.iter().map(|seen| Observed { runs: None, ..seen.clone() }).collect();
        let rests_on_runs =
            !matches!(self.judge.verdict(&first.script, &uncounted), Verdict::Broken(_));
        if rests_on_runs {
            self.rule_out_other_traffic(law, &first.script)?;
        } else if !first.deviation.could_be_chance {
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

    /// Checks that an extra run was ours: the count must stand still while we are idle, and the fault recur.
    fn rule_out_other_traffic(&mut self, law: Law, script: &[Call]) -> Result<()> {
        let before = self.client.runs()?;
        thread::sleep(WATCH_TIME);
        self.last_count = self.client.runs()?;
        ensure!(self.last_count == before, Stop::OtherTraffic);
        for _ in 0..if law == Law::RaceRunsOnce { REPLAYED_RACES / RACE_ATTEMPTS } else { 1 } {
            if self.reproduce(law, script)? {
                return Ok(());
            }
        }
        bail!(Stop::Failed(format!(
            "could not tell whether {} holds: --runs-url counted a run too many once, and not again; see that nothing else calls the service",
            law.name()
        )))
    }

    /// Records the finding if `script` breaks `law` again, and gives whether it did.
    fn reproduce(&mut self, law: Law, script: &[Call]) -> Result<bool> {
        for _ in 0..if law == Law::RaceRunsOnce { RACE_ATTEMPTS } else { 1 } {
            let trace = self.observe(script)?;
            match self.judge.verdict(script, &trace) {
                Verdict::Broken(deviation) if deviation.law == law => {
                    self.findings.insert(law, Finding::new(script, trace, deviation));
                    return Ok(true);
                }
                _ => {}
            }
        }
        Ok(false)
    }
}
