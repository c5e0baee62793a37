//! The result of a hunt.

use serde::Serialize;

use super::board::{Board, Card, Cell, Edit, Verdict};
use super::terminal::{self, BAD, BOLD, DIM, GOOD, NOTE, WIDTH, paint};
use super::{Evidence, junit, plural};
use crate::hunt::witness::Witness;
use crate::law::{self, Lesson};
use crate::mutations::Set;
use crate::script::where_they_part;

#[derive(Serialize)]
pub struct Hunt {
    pub seed: u64,
    pub cases_per_law: u32,
    pub reference: Checked,
    /// Whether `killed_by` lists every law that a mutant breaks, or only the first.
    pub matrix: bool,
    pub mutants: Vec<Row>,
}

/// What the reference passed.
#[derive(Serialize)]
pub struct Checked {
    pub laws: usize,
    pub cases: usize,
}

#[derive(Serialize)]
pub struct Row {
    pub id: &'static str,
    pub set: Set,
    pub step: u8,
    pub summary: &'static str,
    pub status: Status,
    pub killed_by: Vec<&'static str>,
    pub cases_to_kill: Option<usize>,
    #[serde(flatten, serialize_with = "or_null_witness")]
    pub evidence: Option<Evidence>,
    #[serde(skip)]
    pub edit: Edit,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Killed,
    Survived,
}

fn or_null_witness<S: serde::Serializer>(
    evidence: &Option<Evidence>,
    out: S,
) -> Result<S::Ok, S::Error> {
    match evidence {
        Some(evidence) => evidence.serialize(out),
        None => out.collect_map([("witness", None::<Witness>)]),
    }
}

impl Hunt {
    pub fn survivors(&self) -> usize {
        self.mutants.iter().filter(|row| row.status == Status::Survived).count()
    }

    pub fn percent(&self) -> f64 {
        (100 * (self.mutants.len() - self.survivors())) as f64 / self.mutants.len() as f64
    }

    pub fn text(&self) -> String {
        let Checked { laws, cases } = self.reference;
        let mut out =
            format!("The reference holds all {laws} laws on {cases} cases (seed {}).\n", self.seed);
        for rows in self.mutants.chunk_by(|left, right| left.set == right.set) {
            let set = rows[0].set.name().to_owned();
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
        let lesson =
            |row: &Row| if row.set == Set::Loader { Lesson::Loader } else { Lesson::Requests };
        let mut out = String::new();
        for rows in self.mutants.chunk_by(|left, right| lesson(left) == lesson(right)) {
            let cells = |cell: &dyn Fn(&law::Law) -> String| -> String {
                lesson(&rows[0]).laws().map(cell).collect()
            };
            let heading = cells(&|law| {
                if law.takes_referrals() {
                    " ".to_owned()
                } else {
                    law::place(law.step).to_string()
                }
            });
            out += &format!(
                "\n{}\n",
                paint(BOLD, format!("{:<26}{}", "laws broken, by step", heading.trim_end()))
            );
            for row in rows {
                let mark = |law: &law::Law| {
                    if row.killed_by.contains(&law.name) {
                        paint(BAD, "x")
                    } else {
                        paint(DIM, ".")
                    }
                };
                out += &format!("{:<26}{}\n", row.id, cells(&mark));
            }
        }
        out
    }

    pub fn board(&self) -> Board {
        let card = |row: &Row| Card {
            id: row.id.to_owned(),
            summary: row.summary.to_owned(),
            status: if row.status == Status::Killed { "killed" } else { "survived" },
            verdict: if row.status == Status::Killed { Verdict::Killed } else { Verdict::Survived },
            cells: law::all()
                .map(|law| if row.killed_by.contains(&law.name) { Cell::Kill } else { Cell::Blank })
                .collect(),
            edit: row.edit.clone(),
            evidence: row.evidence.clone(),
            test: None,
        };
        let (Checked { laws, cases }, total) = (&self.reference, self.mutants.len());
        Board {
            title: "Which laws kill each mutant?".to_owned(),
            summary: format!(
                "{} of {} killed. The reference holds all {laws} laws on {cases} cases (seed {}).",
                total - self.survivors(),
                plural(total, "mutant"),
                self.seed
            ),
            remarks: Vec::new(),
            killers: law::all().map(|law| law.name.to_owned()).collect(),
            cards: self.mutants.iter().map(card).collect(),
            language: "python",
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
            suite: format!("samekey.{}", row.set.name()),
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
