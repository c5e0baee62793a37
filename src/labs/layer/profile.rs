//! Profiles. `lab`, `ietf` and `stripe` each expect one design's own answers, beyond the four promises.

use serde::{Deserialize, Serialize};

use crate::engine::case::Case;
use crate::engine::law::Law;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// Only what every sound design agrees on
    #[default]
    Any,
    /// A consumer of events, whose 2xx only acknowledges
    Webhook,
    /// Also the lab's contract
    Lab,
    /// Also the IETF draft of the Idempotency-Key header
    Ietf,
    /// Also Stripe's v1 API
    Stripe,
}

impl Profile {
    pub fn is_strict(self) -> bool {
        !matches!(self, Profile::Any | Profile::Webhook)
    }

    /// Whether that law is one of this profile's.
    pub fn has<C: Case>(self, law: &Law<C>) -> bool {
        self.has_named(law.name, law.step)
    }

    pub fn has_named(self, name: &str, step: u8) -> bool {
        match name {
            "order-ignored" => self == Profile::Lab,
            "changed-body-refused" | "failure-forgotten" => self.is_strict(),
            _ => self != Profile::Webhook || step != 3,
        }
    }

    pub fn sentence<C: Case>(self, law: &Law<C>) -> &'static str {
        match (law.name, self) {
            ("resend-replays", _) if self.is_strict() => {
                "A resend gets the first response, and the handler does not run."
            }
            ("bodies-apart" | "bodies-apart-in-flight", Profile::Webhook) => {
                "A changed body is acknowledged only if its event has had an effect."
            }
            ("operations-apart", Profile::Lab) => {
                "Two operations can use one key, and each gets its own response."
            }
            ("operations-apart", Profile::Stripe) => {
                "A key that was used on one operation is refused on another."
            }
            ("failure-forgotten", Profile::Ietf | Profile::Stripe) => {
                "After the handler fails, a retry gets that error again."
            }
            _ => law.sentence,
        }
    }
}
