//! The profiles' laws, and the scripts that try each.

use proptest::collection::vec;
use proptest::prelude::*;

use super::script::Call;
use crate::engine::strategy::{Sampling, pick};
use crate::jobs::probe::service::Service;
use crate::jobs::probe::settings::Profile;
use crate::labs::layer::advice::{self, Advice};
use crate::labs::layer::bodies::reorderings;
use crate::value::data::Data;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Law {
    ResendReplays,
    OrderIgnored,
    ChangedBodyRefused,
    TenantsApart,
    OperationsApart,
    FailureForgotten,
    RaceRunsOnce,
}

pub const LAWS: [(Law, &str); 7] = [
    (Law::ResendReplays, "resend-replays"),
    (Law::OrderIgnored, "order-ignored"),
    (Law::ChangedBodyRefused, "changed-body-refused"),
    (Law::TenantsApart, "tenants-apart"),
    (Law::OperationsApart, "operations-apart"),
    (Law::FailureForgotten, "failure-forgotten"),
    (Law::RaceRunsOnce, "race-runs-once"),
];

/// The user's body, and the others that were made from it.
pub struct Bodies {
    pub sample: Data,
    pub reordered: Vec<Data>,
    pub changed: Vec<Data>,
}

impl Law {
    pub fn name(self) -> &'static str {
        LAWS[self as usize].1
    }

    pub fn sentence(self, profile: Profile) -> &'static str {
        match (self, profile) {
            (Law::ResendReplays, _) => {
                "A resend gets the first response, and the handler does not run."
            }
            (Law::OrderIgnored, _) => "Member order and white space do not make another request.",
            (Law::ChangedBodyRefused, _) => "The same key with another body is refused.",
            (Law::TenantsApart, _) => {
                "Two tenants can use one key, and each gets its own response."
            }
            (Law::OperationsApart, Profile::Stripe) => {
                "A key that was used on one operation is refused on another."
            }
            (Law::OperationsApart, _) => {
                "Two operations can use one key, and each gets its own response."
            }
            (Law::FailureForgotten, Profile::Lab) => {
                "After the handler fails, a retry runs it again."
            }
            (Law::FailureForgotten, _) => "After the handler fails, a retry gets that error again.",
            (Law::RaceRunsOnce, _) => "First requests that overlap run the handler once.",
        }
    }

    pub fn advice(self, profile: Profile) -> Advice {
        match (self, profile) {
            (Law::OrderIgnored, _) => Advice {
                harm: "A client that builds its body again for a retry is refused, or charged twice.",
                fix: "Fingerprint the body as a value, with its members sorted.",
            },
            (Law::ChangedBodyRefused, _) => advice::of("bodies-apart"),
            (Law::FailureForgotten, Profile::Lab) => Advice {
                harm: "After one error, the customer cannot pay under that key.",
                fix: "Store nothing for an action that failed.",
            },
            (Law::FailureForgotten, _) => Advice {
                fix: "Store the error with the key, and send it again.",
                ..advice::of("failure-runs-once")
            },
            _ => advice::of(self.name()),
        }
    }

    /// Why it cannot be tried at all.
    pub fn obstacle(self, service: &Service) -> Option<&'static str> {
        match (self, service.profile) {
            (Law::OrderIgnored, Profile::Ietf | Profile::Stripe)
            | (Law::OperationsApart, Profile::Ietf) => {
                Some("this profile leaves it to the server; --profile lab checks it")
            }
            (Law::TenantsApart, _) if service.tenants.len() < 2 => Some("give --tenant twice"),
            (Law::OperationsApart, _) if service.operations.len() < 2 => {
                Some("give another operation with --also")
            }
            (Law::FailureForgotten, _) if service.fail_header.is_none() => {
                Some("give --fail-header")
            }
            _ => None,
        }
    }

    /// The plainest script for each body, tenant or operation, and then drawn ones.
    pub fn scripts(self, service: &Service, bodies: &Bodies, sampling: Sampling) -> Vec<Vec<Call>> {
        let first = Call::of(&bodies.sample);
        let others: Vec<Call> = match self {
            Law::ResendReplays => vec![first.clone()],
            Law::OrderIgnored => bodies
                .reordered
                .iter()
                .map(Call::of)
                .chain([Call { is_spaced: true, ..first.clone() }])
                .collect(),
            Law::ChangedBodyRefused => bodies.changed.iter().map(Call::of).collect(),
            Law::TenantsApart => {
                (1..service.tenants.len()).map(|tenant| Call { tenant, ..first.clone() }).collect()
            }
            Law::OperationsApart => (1..service.operations.len())
                .map(|operation| Call { operation, ..first.clone() })
                .collect(),
            Law::FailureForgotten => return failures(&first, sampling),
            Law::RaceRunsOnce => {
                return (0..sampling.cases as usize)
                    .map(|round| {
                        vec![Call { copies: 2 + 2 * (round % 3), ..first.clone() }, first.clone()]
                    })
                    .collect();
            }
        };
        if others.is_empty() {
            return Vec::new();
        }
        let plainest =
            others.iter().map(|other| vec![first.clone(), other.clone()]).collect::<Vec<_>>();
        let moves = matches!(self, Law::TenantsApart | Law::OperationsApart);
        let mut changed = vec![None; 1];
        changed.extend(bodies.changed.first().filter(|_| moves).cloned().map(Some));
        let longer = (pick(others), pick(changed), vec(any::<bool>(), 1..=3)).prop_map(
            move |(other, body, turns)| {
                let other = Call { body: body.unwrap_or(other.body.clone()), ..other };
                let later = turns
                    .into_iter()
                    .map(|is_other| if is_other { other.clone() } else { first.clone() });
                [first.clone()]
                    .into_iter()
                    .chain(later)
                    .chain([other.clone(), first.clone()])
                    .collect()
            },
        );
        // A body of one member has no order, unless the service lets another be added.
        let mut padded = bodies
            .changed
            .iter()
            .filter(|_| self == Law::OrderIgnored && bodies.reordered.is_empty());
        let padded = padded
            .find_map(|body| Some(vec![Call::of(body), Call::of(reorderings(body, 1).first()?)]));
        plainest
            .into_iter()
            .chain(padded)
            .chain(sampling.draw(longer.boxed(), self.name()))
            .collect()
    }
}

fn failures(first: &Call, sampling: Sampling) -> Vec<Vec<Call>> {
    let script = |failures| {
        [vec![Call { fails: true, ..first.clone() }; failures], vec![first.clone(); 2]].concat()
    };
    (1..=sampling.cases.min(3) as usize).map(script).collect()
}
