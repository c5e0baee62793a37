//! Sends one request by itself, under a new key.

use std::time::{Duration, Instant};

use super::case::{Request, Script};
use super::endpoint::Stop;
use super::observation::{Counter, Happening, Reply, Seen};
use super::runner::Runner;
use super::setup::Setup;
use super::wording::response;
use crate::engine::case::Subject;

pub struct Tried {
    pub reply: Reply,
    pub seen: Seen,
    has_effect: bool,
    /// It breaks a law by itself. It is kept, so that the laws come to report that.
    pub is_faulty: bool,
    pub took: Duration,
}

impl Tried {
    pub fn has_run(&self) -> bool {
        let is_counted = self.seen.terms.counter != Counter::Nothing;
        self.is_faulty || (self.reply.is_success() && (self.has_effect || !is_counted))
    }
}

pub fn alone(runner: &mut Runner, request: &Request) -> Result<Tried, Stop> {
    let began = Instant::now();
    let seen = runner.observe(&Script::of(request.clone())).remove(0);
    runner.stopped().cloned().map_or(Ok(()), Err)?;
    let reply = seen.replies().next().expect("the runner stops at none").1.clone();
    let has_effect = seen.effects(runner.terms.counter) > 0;
    let is_faulty = reply.is_panic || seen.has(|it| matches!(it, Happening::KeyReused(_)));
    Ok(Tried { reply, seen, has_effect, is_faulty, took: began.elapsed() })
}

pub fn must_succeed(runner: &mut Runner, request: &Request, setup: &Setup) -> Result<Tried, Stop> {
    let tried = alone(runner, request)?;
    let Reply { status, body, .. } = &tried.reply;
    let tenant = request.tenant.filter(|_| setup.tenants > 1);
    let mut whose = tenant.map_or(String::new(), |tenant| format!(" from tenant {}", tenant + 1));
    whose.extend((request.instance > 0).then(|| format!(" at instance {}", request.instance + 1)));
    let problem = match status {
        _ if tried.is_faulty => return Ok(tried),
        200..300 => return Ok(tried),
        300..=399 => "redirects, and the probe follows no redirect".to_owned(),
        401 => format!("refused the credentials{whose}"),
        429 => "limits the rate of requests".to_owned(),
        _ => format!("rejects the sample body{whose} under a fresh key"),
    };
    Err(Stop::Failed(format!("{} {problem}: {}", setup.operations[0], response(*status, body))))
}

/// Stops the runner if the sample no longer succeeds, as when a test account runs out of money.
pub fn check_health(runner: &mut Runner, setup: &Setup) {
    must_succeed(runner, &Request::default(), setup).map_or_else(|cause| runner.stop(cause), drop);
}
