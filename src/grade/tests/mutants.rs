//! The wrong answers that a suite is asked to notice.

use std::sync::OnceLock;

use anyhow::{Context, Result, bail, ensure};

use crate::grade::Grader;
use crate::grade::marks::{Fault, Grade, Status};
use crate::grade::rubric::Rubric;
use crate::hunt::kill::kill;
use crate::hunt::{Draw, Finding};
use crate::law::Lesson;
use crate::mutations::{self, Fragment, Mutant, Set, python_only};
use crate::submission::tree::has_extension;
use crate::submission::{Language, Submission};
use crate::worker::suite::Variant;

pub struct Target {
    pub variant: Variant,
    /// `None` for an instructor's own.
    pub set: Option<Set>,
    pub step: Option<u8>,
    pub summary: String,
    /// Set if it has a Rust form.
    pub mutant: Option<&'static Mutant>,
    finding: OnceLock<Option<Finding>>,
}

impl Target {
    pub fn new(
        id: &str,
        python: String,
        set: Option<Set>,
        step: Option<u8>,
        summary: &str,
    ) -> Target {
        let variant = Variant { id: id.to_owned(), python };
        Target {
            variant,
            set,
            step,
            summary: summary.to_owned(),
            mutant: None,
            finding: OnceLock::new(),
        }
    }

    /// The smallest input that shows it, as a test in `language`.
    pub fn fault(&self, grader: &Grader, language: Language) -> Option<Fault> {
        let search = || match self.mutant {
            Some(mutant) => {
                Some(kill(mutant.step(), Draw::default(), &mut *mutant.subject())?.finding)
            }
            None => first_finding(&grader.grade_source(&self.variant.python).ok()?),
        };
        let name = self.variant.id.replace(|next: char| !next.is_ascii_alphanumeric(), "_");
        let fault = Fault::of(self.finding.get_or_init(search).as_ref()?, &name, true, language);
        Some(Fault { at: None, ..fault })
    }
}

fn first_finding(grade: &Grade) -> Option<Finding> {
    grade.findings().next().map(|fault| (*fault.finding).clone())
}

impl Grader {
    /// Chooses the rubric's sets, and the `private` answers. Gives a warning for each of those that
    /// no law finds wrong.
    pub fn choose_mutants(&mut self, private: &Submission) -> Result<Vec<String>> {
        let sets = &self.rubric.tests.sets;
        ensure!(
            self.rubric.lab == Lesson::Requests && !sets.contains(&Set::Loader),
            "only tests of the request lab can be graded"
        );
        let both =
            mutations::all().filter(|mutant| sets.contains(&mutant.set())).map(|mutant| Target {
                mutant: Some(mutant),
                ..Target::new(
                    mutant.id,
                    mutant.python_source(),
                    Some(mutant.set()),
                    Some(mutant.step()),
                    mutant.summary,
                )
            });
        let python_only =
            python_only::MUTANTS.iter().filter(|_| sets.contains(&Set::Field)).map(|mutant| {
                Target::new(
                    mutant.id,
                    Fragment::source(&[mutant.python]),
                    Some(Set::Field),
                    Some(mutant.step),
                    mutant.summary,
                )
            });
        let (mut targets, mut warnings): (Vec<_>, Vec<_>) =
            (both.chain(python_only).collect(), Vec::new());
        for file in private.files.keys().filter(|file| has_extension(file, "py")) {
            let (id, source) = (&file[..file.len() - 3], private.text(file));
            ensure!(
                targets.iter().all(|known| known.variant.id != id),
                "{file} has the name of one of samekey's own mutants"
            );
            let grade =
                self.grade_source(&source).with_context(|| format!("the private mutant {file}"))?;
            if grade.status != Status::Graded {
                bail!(
                    "the private mutant {file} does not load: {}",
                    grade.cause.unwrap_or_default()
                );
            }
            let step =
                grade.steps.iter().find(|step| !step.findings.is_empty()).map(|step| step.step);
            warnings.extend(step.is_none().then(|| {
                format!("no law finds {file} wrong; if it is right, no fair test can kill it")
            }));
            let target =
                Target::new(id, source, None, step, "One of your instructor's broken answers.");
            targets.push(Target { finding: OnceLock::from(first_finding(&grade)), ..target });
        }
        targets.retain(|target| target.step.is_none_or(|step| step <= self.rubric.through));
        ensure!(!targets.is_empty(), "there are no mutants to run the tests on");
        self.mutants = targets;
        Ok(warnings)
    }

    /// By the usual rubric, whatever this grader's own.
    fn grade_source(&self, python: &str) -> Result<Grade> {
        let mut submission = Submission::default();
        submission.files.insert("lab.py".to_owned(), python.into());
        let unpacked = submission.unpack()?;
        let launch = self.workshop.python()?.launch("worker.py", &unpacked.files(), &["lab.py"]);
        let grader = Grader::new(Rubric::default(), self.workshop.clone(), true);
        let missing =
            grader.bench(&launch).map(|bench| bench.worker.greeting.missing).unwrap_or_default();
        let mut functions = Lesson::Requests.steps().iter().map(|step| step.function);
        if let Some(function) =
            functions.find(|function| missing.iter().any(|name| name == function))
        {
            bail!("it has no `{function}`, so any test that calls that would kill it");
        }
        grader.examine(&launch, Language::Python, &unpacked.files())
    }
}
