//! A case as it is saved: in a file, or as the `witness` of a JSON report.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::case::{self, Case};
use crate::law::{self, Law, model};

const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Witness {
    version: u32,
    law: String,
    ops: Case,
}

impl Witness {
    pub fn new(law: &Law, case: &Case) -> Witness {
        Witness { version: VERSION, law: law.name.to_owned(), ops: case.clone() }
    }

    pub fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a witness is JSON") + "\n"
    }

    pub fn read(json: &str) -> Result<(&'static Law, Case)> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let Versioned { version } = case::from_json(json.as_bytes()).context("not a witness")?;
        if version != VERSION {
            bail!(
                "this is a witness of version {version}, and this samekey reads version {VERSION}"
            );
        }
        let Witness { law, ops, .. } = case::from_json(json.as_bytes()).context("not a witness")?;
        let Some(law) = law::all().find(|known| known.name == law) else {
            bail!("no law is named {law:?}");
        };
        if !ops.ops.iter().any(|op| op.step().is_some()) {
            bail!("the witness calls none of the eight functions, so it can show nothing");
        }
        let is_foreign = |step: u8| law::Lesson::of(step) != law::Lesson::of(law.step);
        if ops.ops.iter().filter_map(crate::case::Op::step).any(is_foreign) {
            bail!("the witness calls a function of the other lesson than its law's");
        }
        if model::expect(&ops).is_none() {
            bail!(
                "the contract does not judge this case: it refers to a call or record that is not \
                 there, or holds an input that is never judged"
            );
        }
        Ok((law, ops))
    }
}
