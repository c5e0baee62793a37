//! The grade of a student's tests.

use anstyle::Style;

use super::matrix::{Cell, KillMatrix, MutantRow, Verdict};
use super::terminal::{self, BAD, BOLD, CODE, DIM, GOOD, NOTE, block, field, paint, prose};
use super::{junit, plural, some_of};
use crate::engine::sandbox::note_on;
use crate::jobs::edit::Edit;
use crate::jobs::grade_tests::marks::{Hint, MutantGrade, MutantStatus, Remark, TestsGrade};

/// Hints beyond these would bury the rest.
const MOST_HINTS: usize = 8;

impl TestsGrade {
    pub fn summary(&self) -> String {
        match &self.cause {
            Some(cause) => format!("No mutant was killed: {cause}."),
            None => format!(
                "{} killed {} of {}.",
                plural(self.tests.len(), "test"),
                self.killed(),
                plural(self.mutants.len(), "mutant")
            ),
        }
    }

    fn remarks(&self) -> impl Iterator<Item = String> {
        let aside = self.set_aside.iter().map(|remark| {
            format!("{} is set aside: {}", remark.test, remark.reason.replace('\n', " "))
        });
        let notes = self
            .notes
            .iter()
            .map(|remark| format!("{} counts, but {}.", remark.test, remark.reason));
        let predictions = self.predictions.iter().map(|prediction| {
            format!(
                "The prediction for {} {}.",
                prediction.mutant,
                if prediction.held { "held" } else { "did not hold" }
            )
        });
        let is_idle = self.cause.is_none()
            && self.mutants.iter().all(|mutant| mutant.status == MutantStatus::Survived);
        let idle = is_idle.then(|| {
            format!(
                "No test has failed on a mutant yet. A test can do so only if it calls the functions in `{}`.",
                self.lab.materials().module
            )
        });
        let late = self.out_of_time.then(|| {
            "The time for grading ran out, so only the kills seen by then count.".to_owned()
        });
        late.into_iter()
            .chain(self.own_failures())
            .chain(aside)
            .chain(idle)
            .chain(self.near_misses())
            .chain(notes)
            .chain(predictions)
    }

    fn own_failures(&self) -> impl Iterator<Item = String> {
        let (shown, more) =
            self.fail_on_own_answer.split_at(self.fail_on_own_answer.len().min(MOST_HINTS));
        let line = |Remark { test, reason }: &Remark| {
            let test = test.rsplit("::").next().unwrap_or(test);
            format!("{test} fails on your own answer: {}", reason.replace('\n', " "))
                .trim_end_matches([':', ' '])
                .to_owned()
        };
        let more = some_of(more.iter().map(|remark| &remark.test));
        shown
            .iter()
            .map(line)
            .chain(more.map(|tests| format!("These fail on your own answer too: {tests}.")))
    }

    /// Where the mutants have no rows to say it, and without naming them.
    fn near_misses(&self) -> impl Iterator<Item = String> {
        let statuses = [MutantStatus::Hung, MutantStatus::Crashed, MutantStatus::Flaky];
        statuses.into_iter().filter(|_| self.hint < Hint::Name).filter_map(|status| {
            let mutants: Vec<_> =
                self.survivors().filter(|mutant| mutant.status == status).collect();
            let (test, _) =
                mutants.first()?.inconclusive.iter().find(|(_, own)| **own == status)?;
            let what = match status {
                MutantStatus::Hung => "hung",
                MutantStatus::Crashed => "crashed the runner, or did not load,",
                _ => "failed only sometimes",
            };
            Some(format!(
                "Tests {what} on {}, which is no kill; see {test}.",
                plural(mutants.len(), "mutant")
            ))
        })
    }

    pub fn text(&self) -> String {
        let style = if self.score == self.max_score { GOOD } else { BAD };
        let guards = String::from_iter(
            note_on(&self.guards_off).map(|guards| field(0, "note: ", NOTE, &guards)),
        );
        format!(
            "{}{guards}\n{}\n",
            self.detail(),
            paint(style.bold(), format!("Score: {} / {}", self.score, self.max_score))
        )
    }

    /// As much as the rubric lets a student see.
    pub fn detail(&self) -> String {
        if let Some(feedback) = &self.feedback {
            return feedback.clone();
        }
        let mut sections = Vec::new();
        if self.hint >= Hint::Name && self.cause.is_none() {
            sections.push(self.mutants.iter().map(row).collect());
        }
        if self.hint >= Hint::Fragment && self.cause.is_none() {
            sections.extend(self.survivors().take(MOST_HINTS).map(|mutant| {
                let is_public = !self.lab.materials().is_private();
                hint(mutant, &String::from_iter(is_public.then(|| self.edit(mutant).diff())))
            }));
            let unhinted = self.survivors().skip(MOST_HINTS).count();
            sections.extend((unhinted > 0).then(|| {
                prose(
                    0,
                    DIM,
                    &format!("Kill these, and the hints for {unhinted} more will follow."),
                )
            }));
        }
        sections.push(self.by_step().iter().map(|line| prose(0, BAD, line)).collect());
        sections.push(
            self.remarks()
                .map(|remark| {
                    prose(0, if remark.ends_with(" held.") { GOOD } else { NOTE }, &remark)
                })
                .collect(),
        );
        sections.push(prose(0, BOLD, &self.summary()));
        sections.retain(|section: &String| !section.is_empty());
        sections.join("\n")
    }

    fn edit(&self, mutant: &MutantGrade) -> Edit {
        let materials = self.lab.materials();
        Edit::between(&materials.python_file(), materials.python_reference, &mutant.source)
    }

    fn by_step(&self) -> Vec<String> {
        let lines = self
            .lab
            .steps()
            .into_iter()
            .filter(|_| self.hint == Hint::Step && self.cause.is_none())
            .filter_map(|step| {
                let count =
                    self.survivors().filter(|mutant| mutant.step == Some(step.number)).count();
                (count > 0).then(|| {
                    format!(
                        "Step {}, {}: {} not killed.",
                        step.number,
                        step.function,
                        plural(count, "mutant")
                    )
                })
            });
        lines.collect()
    }

    pub fn junit_entry(&self, suite: &str) -> junit::Entry {
        let failure = (self.score < self.max_score).then(|| self.summary());
        junit::Entry {
            suite: suite.to_owned(),
            name: "the tests kill every mutant".to_owned(),
            failure,
            detail: terminal::uncoloured(&self.detail()),
        }
    }

    pub fn matrix(&self) -> KillMatrix {
        let row_of = |mutant: &MutantGrade| {
            let cell = |test: &String| match (
                mutant.killed_by.contains(test),
                mutant.inconclusive.contains_key(test),
            ) {
                (true, _) => Cell::Kill,
                (_, true) => Cell::Doubt,
                _ => Cell::Blank,
            };
            MutantRow {
                id: mutant.id.clone(),
                summary: mutant.summary.clone(),
                status: mutant.status.name(),
                verdict: if mutant.status == MutantStatus::Killed {
                    Verdict::Killed
                } else {
                    Verdict::Survived
                },
                cells: self.tests.iter().map(cell).collect(),
                edit: self.edit(mutant),
                evidence: mutant.hint.as_ref().map(|finding| finding.evidence.clone()),
                test: mutant.hint.as_ref().and_then(|finding| finding.test.clone()),
            }
        };
        KillMatrix {
            title: "Which faults do these tests miss?".to_owned(),
            summary: self.summary(),
            remarks: self
                .by_step()
                .into_iter()
                .chain(self.remarks())
                .chain(note_on(&self.guards_off))
                .collect(),
            killers: self.tests.clone(),
            // A row shows the mutant's code.
            rows: self.mutants.iter().filter(|_| self.hint >= Hint::Fragment).map(row_of).collect(),
        }
    }
}

fn row(mutant: &MutantGrade) -> String {
    let step = mutant.step.map_or_else(String::new, |step| step.to_string());
    let (mark, status) = match (
        &mutant.killed_by[..],
        mutant.inconclusive.iter().find(|(_, status)| **status == mutant.status),
    ) {
        ([first, rest @ ..], _) => {
            let more =
                if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
            (
                paint(GOOD, "✓"),
                paint(
                    DIM,
                    format!("killed by {}{more}", first.rsplit("::").next().unwrap_or(first)),
                ),
            )
        }
        (_, Some((test, status))) => {
            (paint(BAD, "✗"), paint(BAD, format!("{} in {test}, which is no kill", status.name())))
        }
        _ => (paint(BAD, "✗"), paint(BAD, "survived")),
    };
    format!("{mark} {}{step:>2}  {status}\n", paint(BOLD, format!("{:<26}", mutant.id)))
}

fn hint(mutant: &MutantGrade, diff: &str) -> String {
    let test = mutant.hint.iter().filter_map(|finding| finding.test.as_ref());
    prose(0, BOLD, &format!("{}: {}", mutant.id, mutant.summary))
        + &String::from_iter(mutant.cause.iter().map(|cause| field(2, "stopped by ", NOTE, cause)))
        + &terminal::clipped(block(4, Style::new(), diff))
        + &test
            .map(|test| prose(2, DIM, "This test would kill it:") + &block(4, CODE, test))
            .collect::<String>()
}
