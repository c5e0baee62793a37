//! `samekey hunt`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum};
use rayon::prelude::*;

use super::Verdict;
use super::options::{DrawOptions, Gate};
use super::output::{Output, write_file};
use crate::contract::{Lab, Reference};
use crate::hunt::kill::{breach, kill};
use crate::hunt::{self, Draw};
use crate::law::{self, Lesson};
use crate::mutations::loader::lesson;
use crate::mutations::{self, Mutant, Set};
use crate::report::board::{Edit, markdown, stryker};
use crate::report::hunt::{Checked, Hunt, Row, Status};
use crate::report::{self, Evidence, html};
use crate::subject::InProcess;
use crate::subject::loader::Loading;

#[derive(Args)]
pub struct Arguments {
    /// Hunt this set of mutants; may be repeated [default: all]
    #[arg(long, value_enum)]
    set: Vec<Set>,
    /// Hunt this mutant; may be repeated
    #[arg(long, value_name = "ID")]
    mutant: Vec<String>,
    /// Run every law on every mutant, as the html format always does
    #[arg(long)]
    matrix: bool,
    /// Save each witness there as ID.json
    #[arg(long, value_name = "DIR")]
    save_witnesses: Option<PathBuf>,
    #[command(flatten)]
    draw: DrawOptions,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    output: Output<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Junit,
    Html,
    Stryker,
    Markdown,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    arguments.output.prepare([])?;
    let mutants = chosen(arguments)?;
    let matrix =
        arguments.matrix || arguments.output.wants(|format| matches!(format, Format::Html));
    let hunt = hunt(|| Reference, &mutants, arguments.draw.or(Draw::default()), matrix)?;
    for row in &hunt.mutants {
        if let (Some(folder), Some(evidence)) = (&arguments.save_witnesses, &row.evidence) {
            write_file(&folder.join(format!("{}.json", row.id)), evidence.witness.json())?;
        }
    }
    arguments.output.emit(|format| match format {
        Format::Text => hunt.text(),
        Format::Json => report::json(&hunt),
        Format::Junit => hunt.junit(),
        Format::Html => html::board::page(&hunt.board()),
        Format::Stryker => stryker::report(&hunt.board()),
        Format::Markdown => markdown::summary(&hunt.board()),
    })?;
    Ok(arguments.gate.verdict(hunt.percent()))
}

fn chosen(Arguments { set: sets, mutant: ids, .. }: &Arguments) -> Result<Vec<&'static Mutant>> {
    ids.iter().try_for_each(|id| mutations::find(id).map(drop))?;
    for set in sets {
        ensure!(
            set.mutants().next().is_some(),
            "the hunt is void: this build has no mutant of the set {set:?}"
        );
    }
    let is_chosen = |mutant: &&Mutant| {
        (sets.is_empty() && ids.is_empty())
            || sets.contains(&mutant.set())
            || ids.iter().any(|id| id == mutant.id)
    };
    Ok(mutations::all().filter(is_chosen).collect())
}

fn hunt<L: Lab>(
    reference: fn() -> L,
    mutants: &[&'static Mutant],
    draw: Draw,
    matrix: bool,
) -> Result<Hunt> {
    ensure!(
        !mutants.is_empty(),
        "the hunt is void: this build has no mutants; build with `--features mutants-worksheet`"
    );
    let (reference, mutants) = rayon::join(
        || check(reference, mutants, draw),
        || mutants.par_iter().with_max_len(1).map(|mutant| row(mutant, draw, matrix)).collect(),
    );
    Ok(Hunt { seed: draw.seed, cases_per_law: draw.cases, reference: reference?, matrix, mutants })
}

/// Against the laws of each lesson that the mutants are of.
fn check<L: Lab>(reference: fn() -> L, mutants: &[&Mutant], draw: Draw) -> Result<Checked> {
    let laws: Vec<_> = law::all()
        .filter(|law| {
            mutants.iter().any(|mutant| Lesson::of(mutant.step()) == Lesson::of(law.step))
        })
        .collect();
    let check = |law: &&'static law::Law| match Lesson::of(law.step) {
        Lesson::Requests => hunt::check(law, draw.of(law), &mut InProcess(reference)),
        Lesson::Loader => hunt::check(law, draw.of(law), &mut Loading(lesson::Lesson::default)),
    };
    let checks: Vec<_> = laws.par_iter().with_max_len(1).map(check).collect();
    if let Some(finding) = checks.iter().find_map(|(_, finding)| finding.as_ref()) {
        bail!("the hunt is void: the reference breaks {}", Evidence::of(finding).plain());
    }
    Ok(Checked { laws: laws.len(), cases: checks.iter().map(|(cases, _)| cases).sum() })
}

fn row(mutant: &'static Mutant, draw: Draw, matrix: bool) -> Row {
    let (subject, (file, right)) = (&mut *mutant.subject(), mutant.python_file());
    let kill = kill(mutant.step(), draw, subject);
    let killer = kill.as_ref().map(|kill| kill.finding.law);
    let kills = |law: &&'static law::Law| {
        Some(*law) == killer || (matrix && breach(law, draw, subject).is_some())
    };
    Row {
        id: mutant.id,
        set: mutant.set(),
        step: law::place(mutant.step()),
        summary: mutant.summary,
        edit: Edit::between(file, right, &mutant.python_source()),
        status: if kill.is_some() { Status::Killed } else { Status::Survived },
        killed_by: Lesson::of(mutant.step()).laws().filter(kills).map(|law| law.name).collect(),
        cases_to_kill: kill.as_ref().map(|kill| kill.cases),
        evidence: kill.map(|kill| Evidence::of(&kill.finding)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cli::exit_status;
    use crate::contract::steps;
    use crate::mutations::{Fault, Fragment};
    use crate::report::terminal::uncoloured;

    const DRAW: Draw = Draw { seed: 1, cases: 8 };

    fn verdict(hunt: &Hunt) -> Verdict {
        Gate { fail_under: None }.verdict(hunt.percent())
    }

    static EQUIVALENT: Mutant = Mutant {
        id: "copied-twice",
        summary: "The response is copied twice, which no caller can tell.",
        python: Fragment { right: "", broken: "" },
        rust: Fault::Replay(|record| steps::replay(record).deep_copy()),
    };

    static OBVIOUS: Mutant = Mutant { rust: Fault::Replay(|_| "wrong".into()), ..EQUIVALENT };

    #[test]
    fn a_mutant_that_cannot_be_killed_survives_and_exits_1() {
        let hunt = hunt(|| Reference, &[&EQUIVALENT, &OBVIOUS], DRAW, false).unwrap();
        assert_eq!(exit_status(&Ok(verdict(&hunt))), 1);
        assert!(uncoloured(&hunt.text()).contains("1 of 2 mutants killed; 1 survived."));
        assert_eq!(hunt.junit().matches("<failure message=\"survived\">").count(), 1);
        let json: serde_json::Value = serde_json::from_str(&report::json(&hunt)).unwrap();
        let survivor = json["mutants"][0].as_object().unwrap();
        assert_eq!(survivor["status"], "survived");
        assert_eq!(survivor["killed_by"], serde_json::json!([]));
        assert!(survivor["witness"].is_null() && survivor["cases_to_kill"].is_null());
    }

    #[test]
    fn a_faulty_reference_voids_the_hunt_and_exits_2() {
        let result = hunt(|| OBVIOUS.lab(), &[&OBVIOUS], DRAW, false).map(|hunt| verdict(&hunt));
        assert_eq!(exit_status(&result), 2);
        assert!(result.unwrap_err().to_string().contains("the reference breaks replay-returns"));
    }

    #[test]
    fn a_hunt_with_no_mutants_is_void() {
        let result = hunt(|| Reference, &[], DRAW, false).map(|hunt| verdict(&hunt));
        assert!(result.unwrap_err().to_string().contains("no mutants"));
    }
}
