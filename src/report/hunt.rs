//! The result of a hunt.

use super::matrix::{Cell, KillMatrix, MutantRow, Verdict};
use super::terminal::{self, BAD, BOLD, DIM, GOOD, NOTE, WIDTH, field, paint};
use super::{junit, plural};
use crate::engine::counterexample::where_they_part;
use crate::engine::evidence::Evidence;
use crate::jobs::hunt::{Checked, Hunt, Row, Status};

const NO_DIFFERENCE: &str = "no difference found";

impl Hunt {
    /// With `lists_all`, it has a row for each automatic mutant that was killed.
    pub fn text(&self, lists_all: bool) -> String {
        let Checked { laws, cases } = self.reference;
        let folder = self.mutants.first().and_then(|row| row.lab.materials().folder);
        let mut out = match folder {
            Some(folder) => format!(
                "Version {} of the lab has {laws} laws and {cases} cases.\n",
                folder.version
            ),
            None => format!(
                "The reference holds all {laws} laws on {cases} cases (seed {}).\n",
                self.seed
            ),
        };
        let longest = |text: fn(&Row) -> Option<&str>| {
            self.mutants
                .iter()
                .filter_map(text)
                .map(|it| it.chars().count() + 1)
                .fold(26, usize::max)
        };
        let widths = [longest(|row| Some(row.id)), longest(|row| Some(row.evidence.as_ref()?.law))];
        for rows in self.mutants.chunk_by(|left, right| left.set == right.set) {
            let title = if folder.is_some() && !rows[0].is_automatic {
                "mutation".to_owned()
            } else {
                format!("{} mutant", rows[0].set)
            };
            let [id, law] = [widths[0] - 2, widths[1] - 1];
            let header =
                format!("  {title:<id$}step  {:<law$} cases  expected / observed", "killed by");
            out += &format!("\n{}\n", paint(BOLD, header));
            // There may be hundreds, and an author has to read only those that are alive.
            let is_folded =
                |own: &&Row| !lists_all && own.is_automatic && own.status == Status::Killed;
            out.extend(rows.iter().filter(|own| !is_folded(own)).map(|own| row(own, widths)));
            if let folded @ 1.. = rows.iter().filter(is_folded).count() {
                out += &format!(
                    "{} {folded} killed. `--set automatic` lists them.\n",
                    paint(GOOD, "✓")
                );
            }
        }
        if self.matrix {
            out += &self.grid();
        }
        let verdict = format!(
            "{} of {} killed",
            self.count(Status::Killed),
            plural(self.mutants.len(), "mutant")
        );
        let verdict = match self.count(Status::NoDifference) {
            0 => verdict,
            count => format!("{verdict}; no difference found in {count}"),
        };
        let option = if folder.is_some() { " --lab DIR" } else { "" };
        out += &match self.count(Status::Survived) {
            0 => format!(
                "\n{} `samekey show ID --reveal{option}` has the detail.\n",
                paint(GOOD, verdict + ".")
            ),
            survivors => format!("\n{}\n", paint(BAD, format!("{verdict}; {survivors} survived."))),
        };
        let notes = self.review.notes.iter().map(|note| field(0, "note: ", NOTE, note));
        let remarks = String::from_iter(
            notes.chain(self.problems().map(|problem| field(0, "problem: ", BAD, problem))),
        );
        if remarks.is_empty() { out } else { format!("{out}\n{remarks}") }
    }

    fn problems(&self) -> impl Iterator<Item = &String> {
        self.review.refusals.iter().chain(&self.review.problems)
    }

    /// A mark for each law that each mutant breaks, the laws of a step in their declared order.
    fn grid(&self) -> String {
        let mut out = String::new();
        for rows in self.mutants.chunk_by(|left, right| left.lab.name() == right.lab.name()) {
            let steps = rows[0].lab.steps();
            let heading: String =
                steps.iter().map(|step| format!("{:<1$}", step.number, step.laws.len())).collect();
            out += &format!(
                "\n{}\n",
                paint(BOLD, format!("{:<26}{}", "laws broken, by step", heading.trim_end()))
            );
            for row in rows {
                let mark = |law: &&str| {
                    if row.killed_by.contains(law) { paint(BAD, "x") } else { paint(DIM, ".") }
                };
                out += &format!(
                    "{:<26}{}\n",
                    row.id,
                    steps.iter().flat_map(|step| &step.laws).map(mark).collect::<String>()
                );
            }
        }
        out
    }

    pub fn matrix(&self) -> KillMatrix {
        let row_of = |row: &Row| MutantRow {
            id: row.id.to_owned(),
            summary: row.summary.to_owned(),
            status: ["killed", "survived", NO_DIFFERENCE][row.status as usize],
            verdict: if row.status == Status::Killed { Verdict::Killed } else { Verdict::Survived },
            cells: self
                .laws
                .iter()
                .map(|law| if row.killed_by.contains(law) { Cell::Kill } else { Cell::Blank })
                .collect(),
            edit: row.edit.clone(),
            evidence: row.evidence.clone(),
            test: None,
        };
        let (Checked { laws, cases }, total) = (&self.reference, self.mutants.len());
        KillMatrix {
            title: "Which laws kill each mutant?".to_owned(),
            summary: format!(
                "{} of {} killed. The reference holds all {laws} laws on {cases} cases (seed {}).",
                self.count(Status::Killed),
                plural(total, "mutant"),
                self.seed
            ),
            remarks: self.problems().chain(&self.review.notes).cloned().collect(),
            killers: self.laws.iter().map(|law| (*law).to_owned()).collect(),
            rows: self.mutants.iter().map(row_of).collect(),
        }
    }

    pub fn junit(&self) -> String {
        let reference = junit::Entry {
            suite: "samekey.reference".to_owned(),
            name: "holds every law".to_owned(),
            failure: self.problems().next().cloned(),
            detail: format!(
                "{} laws, {} cases, seed {}",
                self.reference.laws, self.reference.cases, self.seed
            ),
        };
        let mutants = self.mutants.iter().map(|row| junit::Entry {
            suite: format!("samekey.{}", row.set),
            name: row.id.to_owned(),
            failure: (row.status == Status::Survived).then(|| "survived".to_owned()),
            detail: row
                .evidence
                .as_ref()
                .map_or_else(|| format!("No law noticed: {}", row.summary), Evidence::plain),
        });
        junit::xml("samekey hunt", [reference].into_iter().chain(mutants))
    }
}

/// The widths are those of the columns for the mutant and for the law.
fn row(row: &Row, [id_width, law_width]: [usize; 2]) -> String {
    let (id, step) = (paint(BOLD, format!("{:<id_width$}", row.id)), row.step);
    if let Some(diff) = &row.diff {
        return format!("{} {id}{step}   {}\n", paint(NOTE, "?"), paint(NOTE, NO_DIFFERENCE))
            + &terminal::block(4, DIM, diff);
    }
    let (Some(evidence), Some(cases)) = (&row.evidence, row.cases_to_kill) else {
        return format!("{} {id}{step}   {}\n", paint(BAD, "✗"), paint(BAD, "SURVIVED"));
    };
    let [expected, observed] =
        where_they_part([&evidence.expected, &evidence.observed], WIDTH - 68);
    let contrast = format!("{} / {}", paint(GOOD, expected), paint(NOTE, observed));
    format!(
        "{} {id}{step}   {:<law_width$}{cases:>5}  {contrast}\n",
        paint(GOOD, "✓"),
        evidence.law
    ) + &terminal::script(4, "", &evidence.input)
}
