//! The wrong answers that a suite is asked to notice.

use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};

use crate::engine::evidence::Evidence;
use crate::engine::finding::Finding;
use crate::engine::grading::Checker;
use crate::engine::grading::results::StepResult;
use crate::engine::lab::AnyLab;
use crate::engine::materials::Language;
use crate::engine::mutant::edited;
use crate::engine::runtimes::Runtimes;
use crate::engine::strategy::Sampling;
use crate::engine::submission::Submission;
use crate::engine::submission::tree::has_extension;
use crate::engine::worker::suite::Variant;

pub struct SuiteMutant {
    pub variant: Variant,
    /// `None` for an instructor's own.
    pub set: Option<&'static str>,
    pub step: Option<u8>,
    pub summary: String,
    pub has_rust_form: bool,
    evidence: OnceLock<Option<Evidence>>,
}

impl SuiteMutant {
    pub fn new(
        id: &str,
        python: String,
        set: Option<&'static str>,
        step: Option<u8>,
        summary: &str,
    ) -> SuiteMutant {
        let (variant, summary) = (Variant { id: id.to_owned(), python }, summary.to_owned());
        SuiteMutant { variant, set, step, summary, has_rust_form: false, evidence: OnceLock::new() }
    }

    /// The smallest input that shows it, as a test in `language`.
    pub fn hint(
        &self,
        runtimes: &Runtimes,
        checker: &dyn Checker,
        language: Language,
    ) -> Option<Finding> {
        let search = || match self.has_rust_form {
            true => Some(runtimes.lab.kill(&self.variant.id, Sampling::default())?.evidence),
            false => Some(
                first_fault(&runtimes.check_source(checker, &self.variant.python).ok()?.ok()?)?.1,
            ),
        };
        let name = self.variant.id.replace(|next: char| !next.is_ascii_alphanumeric(), "_");
        let finding = Finding::of(self.evidence.get_or_init(search).as_ref()?, &name, language);
        Some(Finding { at: None, ..finding })
    }
}

/// The lab's own mutants in these sets.
pub fn of_sets(lab: &'static dyn AnyLab, sets: &[&str]) -> Vec<SuiteMutant> {
    let materials = lab.materials();
    let both =
        lab.mutants().into_iter().filter(|mutant| mutant.suits_tests).map(|mutant| SuiteMutant {
            has_rust_form: true,
            ..SuiteMutant::new(
                mutant.id,
                mutant.python_source(),
                Some(mutant.set),
                Some(mutant.step),
                // What was changed is a part of the reference.
                if mutant.is_automatic {
                    "A small change to a right answer."
                } else {
                    mutant.summary
                },
            )
        });
    let python_only = materials.python_mutants.iter().map(|mutant| {
        let source = edited(materials.python_reference, &[mutant.python]);
        SuiteMutant::new(mutant.id, source, Some(mutant.set), Some(mutant.step), mutant.summary)
    });
    both.chain(python_only)
        .filter(|mutant| mutant.set.is_some_and(|set| sets.contains(&set)))
        .collect()
}

/// Adds an instructor's own broken answers. Gives a warning for each that no law finds wrong.
pub fn add_private(
    mutants: &mut Vec<SuiteMutant>,
    private: &Submission,
    runtimes: &Runtimes,
    checker: &dyn Checker,
) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for file in private.files.keys().filter(|file| has_extension(file, "py")) {
        let (id, source) = (&file[..file.len() - 3], private.text(file));
        ensure!(
            mutants.iter().all(|known| known.variant.id != id),
            "{file} has the name of one of samekey's own mutants"
        );
        let steps = match runtimes
            .check_source(checker, &source)
            .with_context(|| format!("the private mutant {file}"))?
        {
            Ok(steps) => steps,
            Err(cause) => bail!("the private mutant {file} does not load: {cause}"),
        };
        if let Some(StepResult { function, .. }) = steps.iter().find(|step| step.is_missing) {
            bail!(
                "the private mutant {file}: it has no `{function}`, so any test that calls that would kill it"
            );
        }
        let (step, evidence) = first_fault(&steps).unzip();
        if step.is_none() {
            warnings.push(format!(
                "no law finds {file} wrong; if it is right, no fair test can kill it"
            ));
        }
        let mutant =
            SuiteMutant::new(id, source, None, step, "One of your instructor's broken answers.");
        mutants.push(SuiteMutant { evidence: evidence.into(), ..mutant });
    }
    Ok(warnings)
}

/// The first broken law that no leniency covers, and its step.
fn first_fault(steps: &[StepResult]) -> Option<(u8, Evidence)> {
    steps.iter().find_map(|step| {
        let mut laws =
            step.laws.iter().filter(|law| law.leniency.is_none_or(|own| !own.covers_python));
        Some((step.number, laws.find_map(|law| law.evidence.clone())?))
    })
}
