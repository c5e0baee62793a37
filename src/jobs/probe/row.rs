//! What came of one law.

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::sent::{Sent, as_curl};
use super::service::Service;
use crate::engine::timeline::Timeline;
use crate::engine::witness::Witness;
use crate::labs::layer::case::{Event, Key, Manner, USUAL_KEY_LENGTH};
use crate::labs::layer::expectation;
use crate::labs::layer::laws::LayerLaw;
use crate::labs::layer::model::Fault;
use crate::labs::layer::outcome::{Finding, Outcome};
use crate::labs::layer::profile::Profile;
use crate::labs::layer::setup::{Need, Setup};
use crate::labs::layer::{advice, wording};

#[derive(Serialize)]
pub struct Row {
    pub law: &'static str,
    pub sentence: &'static str,
    pub status: Status,
    pub reason: Option<String>,
    pub witness: Option<Value>,
    #[serde(flatten)]
    pub shown: Option<Shown>,
}

#[derive(Serialize)]
pub struct Shown {
    /// Empty if the finding needs more than requests, such as a held effect.
    pub curl: Vec<String>,
    pub expected: String,
    pub observed: String,
    /// The earlier response that it is to be compared with.
    pub earlier: Option<String>,
    #[serde(serialize_with = "as_lines")]
    pub timeline: Timeline,
    pub harm: &'static str,
    pub fix: &'static str,
}

fn as_lines<S: Serializer>(timeline: &Timeline, out: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Line<'a> {
        who: &'a str,
        what: &'a str,
    }
    out.collect_seq(timeline.lines().map(|(who, what)| Line { who, what }))
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    NotChecked,
    Held,
    Broken,
    Skipped,
}

impl Row {
    pub fn new(
        law: LayerLaw,
        outcome: Outcome,
        profile: Profile,
        setup: &Setup,
        service: &Service,
    ) -> Row {
        let sentence = profile.sentence(law);
        let row = |status, reason| Row {
            law: law.name,
            sentence,
            status,
            reason,
            witness: None,
            shown: None,
        };
        let finding = match outcome {
            Outcome::Held(remark) => return row(Status::Held, remark),
            Outcome::Skipped => return row(Status::Skipped, None),
            Outcome::NotChecked(reason) => {
                return row(
                    Status::NotChecked,
                    reason.words(option).lines().next().map(String::from),
                );
            }
            Outcome::Broken(finding) => *finding,
        };
        let request = |event: &Event| {
            let (fails, copies) =
                (matches!(event.manner(), Some(Manner::Fails(_))), event.requests());
            Some(Sent {
                fails,
                copies,
                ..Sent::of(event.request()?, &setup.bodies.sample, profile)
            })
        };
        let found = &finding.found;
        let requests: Vec<_> = found.case.0.iter().filter_map(request).collect();
        let ([expected, observed], advice) = (found.contrast(), advice::of(found));
        let beside =
            if let Fault::Unexpected(it) = &found.deviation.kind { it.beside } else { None };
        let earlier = beside.and_then(|index| expectation::outcome(&found.trace[index], index));
        let shown = Shown {
            curl: if found.case.0.iter().all(curl_can_send) {
                as_curl(&requests, service)
            } else {
                Vec::new()
            },
            expected,
            observed,
            earlier: earlier.map(|reply| wording::response(reply.status, &reply.body)),
            timeline: wording::timeline(&found.case, &found.trace, setup),
            harm: advice.harm,
            fix: advice.fix,
        };
        let mut witness = json!(Witness::new(law.name, &found.case));
        if found.deviation.kind == Fault::SecondBooking {
            witness["needs-count"] = json!(true);
        }
        witness["profile"] = json!(profile);
        witness["requests"] =
            json!(Vec::from_iter(requests.iter().map(|sent| sent.recorded(service))));
        Row {
            witness: Some(witness),
            shown: Some(shown),
            ..row(Status::Broken, caveat(&finding).map(String::from))
        }
    }
}

fn curl_can_send(event: &Event) -> bool {
    let Event::Send(request, Manner::Plain | Manner::Copies(_) | Manner::Fails(_)) = event else {
        return false;
    };
    request.key == Key::Same && request.key_length == USUAL_KEY_LENGTH
}

fn caveat(Finding { found, repeats }: &Finding) -> Option<&'static str> {
    Some(match &found.deviation.kind {
        _ if !repeats => "This was seen once, and not confirmed by a second try.",
        Fault::NoEffect => {
            "If the service makes the effect later than --timeout, raise that. If the wrong call was taken for the charge, name the right one with --charge. If the service asks the provider whether it has charged, note that every GET here is answered with 200."
        }
        Fault::SecondEffect if found.case.0 == [Event::plain(found.case.request(0).clone())] => {
            "One request made the same call twice. If that call is no charge, name the one that is with --charge."
        }
        Fault::NotReplayed { first, now: Some(now) }
            if now.status / 100 == 2 && first.body != now.body =>
        {
            "If a member may differ in a replay, name it with --ignore."
        }
        _ => return None,
    })
}

fn option(need: Need) -> &'static str {
    match need {
        Need::Provider => "--effects",
        Need::Counter => "--effects (or --count, or --runs-url)",
        Need::Effects => "--effects (or --count)",
        Need::Restart => "--start",
        Need::SecondInstance => "--instance",
        Need::Lease => "--lease",
        Need::Failure => "--fail-header",
        Need::Credentials => "--tenant",
        Need::SecondTenant => "--tenant twice",
        Need::SecondOperation => "another operation with --also",
    }
}
