//! The answers that a strict profile expects.

use super::case::{Event, Manner, Request, Script};
use super::observation::{Counter, Happening, Reply, Seen, Terms};
use super::profile::Profile;

/// A reply that is not the one that the profile asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Unexpected {
    pub law: &'static str,
    pub step: u8,
    pub index: usize,
    pub expected: String,
    /// The event whose reply it should have repeated, or should not have.
    pub beside: Option<usize>,
    /// The reply is as it should be, and only a count is not.
    pub rests_on_runs: bool,
}

/// What a profile asks of one event.
struct Expectation {
    law: &'static str,
    words: String,
    beside: Option<usize>,
    is_reply_right: bool,
    runs: i64,
}

/// A profile speaks only of requests one after another, of copies, and of a handler that fails.
pub fn first_unexpected(script: &Script, trace: &[Seen]) -> Option<Unexpected> {
    let Terms { profile, counter, .. } = trace[0].terms;
    profile.is_strict().then_some(())?;
    // The events whose outcomes the layer should have stored.
    let mut stored: Vec<usize> = Vec::new();
    for (index, (event, seen)) in script.0.iter().zip(trace).enumerate() {
        let Event::Send(request, manner @ (Manner::Plain | Manner::Copies(_) | Manner::Fails(_))) =
            event
        else {
            return None;
        };
        let (reply, fails) = (outcome(seen, index)?, matches!(manner, Manner::Fails(_)));
        let shares_key = |it: &&usize| script.request(**it).shares_tenant_and_key(request);
        let own = stored
            .iter()
            .filter(shares_key)
            .find(|it| script.request(**it).operation == request.operation);
        let is_used_elsewhere = stored.iter().any(|it| shares_key(&it));
        let expectation = match own.copied() {
            Some(first) => Some(of_known_key(script, trace, first, index)?),
            None if is_used_elsewhere && profile == Profile::Stripe => {
                Some(refusal("operations-apart", reply, None, None))
            }
            None if is_used_elsewhere && profile == Profile::Ietf => return None,
            None if request.tenant.is_none() || (fails && reply.is_success()) => return None,
            None => {
                stored.extend((!fails || profile != Profile::Lab).then_some(index));
                if fails { None } else { of_new_key(script, trace, index) }
            }
        };
        let Some(Expectation { law, words, beside, is_reply_right, runs }) = expectation else {
            (fails || reply.is_success()).then_some(())?;
            continue;
        };
        let calls = seen.happenings.iter().filter(|it| it.is_call()).count() as i64;
        // A provider can show a run that should not be, but a run need not call it exactly once.
        let counted = seen.runs().or((runs == 0 && counter == Counter::Provider).then_some(calls));
        let are_runs_right = counter == Counter::Nothing || counted.is_none_or(|it| it == runs);
        if !(is_reply_right && are_runs_right) {
            let step = Some(step_of(law)).filter(|step| profile.has_named(law, *step))?;
            return Some(Unexpected {
                law,
                step,
                index,
                expected: words,
                beside,
                rests_on_runs: is_reply_right,
            });
        }
    }
    None
}

/// The promise that a profile's law stands under. The laws are built on this judge, so it cannot ask them.
fn step_of(law: &str) -> u8 {
    match law {
        "race-runs-once" => 1,
        "changed-body-refused" | "operations-apart" | "tenants-apart" => 2,
        "resend-replays" | "order-ignored" => 3,
        "failure-forgotten" => 4,
        _ => unreachable!("a profile expects nothing of {law}"),
    }
}

/// Of the replies to an event, the one that succeeded, or else the first.
pub fn outcome(seen: &Seen, index: usize) -> Option<&Reply> {
    (!seen.has(|it| matches!(it, Happening::Unplayed | Happening::Waiting))).then_some(())?;
    let replies = seen.replies().filter(|(to, _)| *to == index).map(|(_, reply)| reply);
    replies.min_by_key(|reply| !reply.is_success())
}

/// `None` if nothing came before that a failure could be blamed on.
fn of_new_key(script: &Script, trace: &[Seen], index: usize) -> Option<Expectation> {
    let (reply, is_lab) = (outcome(&trace[index], index)?, trace[0].terms.profile == Profile::Lab);
    if let Some(Manner::Copies(_)) = script.0[index].manner().filter(|_| index == 0) {
        let is_right = |other: &Reply| match other.status {
            200..300 => is_equal(other, reply),
            status => status == 0 || status == 409 || (is_lab && status / 100 == 4),
        };
        let refusal = if is_lab { "a 4xx" } else { "a 409" };
        return Some(Expectation {
            law: "race-runs-once",
            words: format!("one run; each gets its response, or {refusal}"),
            beside: None,
            is_reply_right: reply.is_success() && trace[0].replies().all(|(_, it)| is_right(it)),
            runs: 1,
        });
    }
    Some(Expectation {
        law: context(script, index)?,
        words: "a run of its own, and a response of its own".to_owned(),
        beside: Some(0),
        is_reply_right: reply.is_success(),
        runs: 1,
    })
}

/// The layer should hold the outcome of event `first` under this event's key.
fn of_known_key(
    script: &Script,
    trace: &[Seen],
    first: usize,
    index: usize,
) -> Option<Expectation> {
    let (earlier, reply) = (outcome(&trace[first], first)?, outcome(&trace[index], index)?);
    let (request, known) = (script.request(index), script.request(first));
    let has_failed = matches!(script.0[first].manner(), Some(Manner::Fails(_)));
    if !request.is_same(known) {
        let status = match trace[0].terms.profile {
            Profile::Ietf => Some(422),
            Profile::Stripe => Some(400),
            _ => None,
        };
        let law = if has_failed { "failure-forgotten" } else { "changed-body-refused" };
        return Some(refusal(law, reply, status, Some(first)));
    }
    let is_reply_right = match has_failed {
        // What a failing handler sent need not be what the service stored of it.
        true => reply.status == earlier.status || (earlier.status == 0 && !reply.is_success()),
        false => is_equal(earlier, reply),
    };
    let law = match request.is_resend_of(known) {
        true => context(script, index).unwrap_or("resend-replays"),
        false => "order-ignored",
    };
    let words = format!("the response to request {}, and no run", first + 1);
    Some(Expectation { law, words, beside: Some(first), is_reply_right, runs: 0 })
}

fn refusal(
    law: &'static str,
    reply: &Reply,
    status: Option<u16>,
    beside: Option<usize>,
) -> Expectation {
    let words = status.map_or("4xx".to_owned(), |status| status.to_string());
    let is_reply_right = status.map_or(reply.status / 100 == 4, |status| reply.status == status);
    Expectation { law, words: format!("a {words}, and no run"), beside, is_reply_right, runs: 0 }
}

fn is_equal(one: &Reply, other: &Reply) -> bool {
    one.status == other.status && one.repeats(other)
}

/// The law to blame for an event, going by what is special about the requests before it.
fn context(script: &Script, index: usize) -> Option<&'static str> {
    let own: &Request = script.request(index);
    script.0[..index].iter().find_map(|event| {
        let (other, manner) = (event.request()?, event.manner()?);
        let differences = [
            (other.tenant != own.tenant && other.tenant.is_some(), "tenants-apart"),
            (other.operation != own.operation, "operations-apart"),
            (matches!(manner, Manner::Fails(_)), "failure-forgotten"),
            (matches!(manner, Manner::Copies(_)), "race-runs-once"),
            (other.body.change() != own.body.change(), "changed-body-refused"),
        ];
        differences.into_iter().find_map(|(differs, law)| differs.then_some(law))
    })
}
