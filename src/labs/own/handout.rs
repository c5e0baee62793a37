//! What students are handed: a stub for each step, a description, and cases to practise on with no reference.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::interface::Interface;
use super::plan::StepPlan;
use super::reading::Reading;
use crate::engine::counts::any_of;
use crate::engine::embedded::Files;
use crate::files::read_text;
use crate::value::data::from_json;

pub const PRACTICE: &str = "samekey-practice.json";
const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Practice {
    version: u32,
    pub lab: String,
    pub lab_version: String,
    pub interface: Interface,
    pub steps: Vec<StepPlan>,
}

impl Practice {
    pub fn new(
        lab: &str,
        lab_version: &str,
        interface: Interface,
        steps: Vec<StepPlan>,
    ) -> Practice {
        Practice {
            version: VERSION,
            lab: lab.to_owned(),
            lab_version: lab_version.to_owned(),
            interface,
            steps,
        }
    }

    /// The practice cases in this folder, or beside this file.
    pub fn find(path: &Path) -> Option<PathBuf> {
        let folder = if path.is_dir() { path } else { path.parent()? };
        Some(folder.join(PRACTICE)).filter(|file| file.is_file())
    }

    pub fn read(file: &Path) -> Result<Practice> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = || format!("{} is damaged; take a new copy from the handout", file.display());
        let json = read_text(file)?;
        let Versioned { version } = from_json(json.as_bytes()).with_context(damaged)?;
        ensure!(
            version == VERSION,
            "{} is of version {version}, and this samekey reads version {VERSION}",
            file.display()
        );
        let practice: Practice = from_json(json.as_bytes()).with_context(damaged)?;
        ensure!(practice.is_whole(), damaged());
        Ok(practice)
    }

    fn is_whole(&self) -> bool {
        let (outlines, count) = (&self.interface.steps, self.steps.len());
        let is_word = |name: &str| {
            !name.is_empty() && name.chars().all(|next| next.is_alphanumeric() || next == '_')
        };
        let has_cases = |plan: &StepPlan| {
            let mistakes =
                plan.mistakes.iter().flat_map(|mistake| &mistake.cases).map(|(case, _)| case);
            let mut all = [&plan.examples, &plan.usual, &plan.witnesses, &plan.others]
                .into_iter()
                .flatten()
                .chain(mistakes);
            !plan.usual.is_empty()
                && all.all(|case| {
                    case.calls.len() == case.answer.len() && self.interface.admits(&case.calls)
                })
        };
        (1..=usize::from(u8::MAX)).contains(&count)
            && outlines.len() == count
            && outlines.iter().all(|step| {
                is_word(&step.name)
                    && step.helpers.iter().all(|it| (1..=count).contains(&usize::from(*it)))
            })
            && self.steps.iter().all(has_cases)
    }
}

pub fn files(title: &str, reading: &Reading, practice: &Practice) -> Files {
    let json = serde_json::to_string(practice).expect("practice cases are JSON") + "\n";
    [
        ("README.md", description(title, reading, practice)),
        ("lab.py", reading.stubs.clone()),
        (PRACTICE, json),
    ]
    .map(|(name, text)| (name.to_owned(), text))
    .into()
}

fn description(
    title: &str,
    reading: &Reading,
    Practice { interface, steps, .. }: &Practice,
) -> String {
    let quoted = |texts: &[String]| Vec::from_iter(texts.iter().map(|text| format!("`{text}`")));
    let mut text =
        format!("# {title}\n\n{}", reading.introduction.split(">>>").next().unwrap_or_default())
            .trim_end()
            .to_owned();
    text += "\n\nWrite each step in `lab.py`, where its description and examples are. You may add helpers of your own.\n\n";
    for (number, (outline, plan)) in (1..).zip(interface.steps.iter().zip(steps)) {
        text += format!("{number}. **`{}`** {}", outline.name, outline.promise).trim_end();
        if !plan.conditions.is_empty() {
            text += &format!(
                "\n   - It is given only inputs for which this holds: {}.",
                quoted(&plan.conditions).join("; ")
            );
        }
        if !plan.forbidden.is_empty() {
            text += &format!("\n   - It may not use {}.", any_of(&quoted(&plan.forbidden)));
        }
        text += "\n";
    }
    text + "\nTo try your work on the practice cases, install samekey as your instructor says, and run this here:\n\n```sh\nsamekey grade .\n```\n\n\
            Your mark comes from other cases, so test your work yourself too. Your tests can `import lab`. Hand in `lab.py`.\n"
}
