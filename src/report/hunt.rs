//! The result of a hunt.

use super::matrix::{Cell, KillMatrix, MutantRow, Verdict};
use super::terminal::{self, BAD, BOLD, DIM, GOOD, NOTE, WIDTH, paint};
use super::{junit, plural};
use crate::engine::counterexample::where_they_part;
use crate::engine::evidence::Evidence;
use crate::jobs::hunt::{Checked, Hunt, Row, Status};

impl Hunt {
    pub fn text(&self) -> String {
        let Checked { laws, cases } = self.reference;
        let mut out =
            format!("The reference holds all {laws} laws on {cases} cases (seed {}).\n", self.seed);
        for rows in self.mutants.chunk_by(|left, right| left.set == right.set) {
            let set = rows[0].set.to_owned();
            let header = format!(
                "  {:<24}step  {:<25} cases  expected / observed",
                set + " mutant",
                "killed by"
            );
            out += &format!("\n{}\n", paint(BOLD, header));
            out.extend(rows.iter().map(row));
        }
        if self.matrix {
            out += &self.grid();
        }
        let (total, survivors) = (self.mutants.len(), self.survivors());
        let verdict = format!("{} of {} killed", total - survivors, plural(total, "mutant"));
        out + &match survivors {
            0 => format!(
                "\n{} `samekey show ID --reveal` has the detail.\n",
                paint(GOOD, verdict + ".")
            ),
            _ => format!("\n{}\n", paint(BAD, format!("{verdict}; {survivors} survived."))),
        }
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
            status: if row.status == Status::Killed { "killed" } else { "survived" },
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
                total - self.survivors(),
                plural(total, "mutant"),
                self.seed
            ),
            remarks: Vec::new(),
            killers: self.laws.iter().map(|law| (*law).to_owned()).collect(),
            rows: self.mutants.iter().map(row_of).collect(),
        }
    }

    pub fn junit(&self) -> String {
        let reference = junit::Entry {
            suite: "samekey.reference".to_owned(),
            name: "holds every law".to_owned(),
            failure: None,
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

fn row(row: &Row) -> String {
    let (id, step) = (paint(BOLD, format!("{:<26}", row.id)), row.step);
    let (Some(evidence), Some(cases)) = (&row.evidence, row.cases_to_kill) else {
        return format!("{} {id}{step}   {}\n", paint(BAD, "✗"), paint(BAD, "SURVIVED"));
    };
    let [expected, observed] =
        where_they_part([&evidence.expected, &evidence.observed], WIDTH - 68);
    let contrast = format!("{} / {}", paint(GOOD, expected), paint(NOTE, observed));
    format!("{} {id}{step}   {:<26}{cases:>5}  {contrast}\n", paint(GOOD, "✓"), evidence.law)
        + &terminal::script(4, "", &evidence.input)
}
