//! `samekey show`.

use std::path::PathBuf;

use anstyle::Style;
use anyhow::{Context, Result, bail};
use clap::{Args, ValueEnum};

use super::options::SamplingOptions;
use super::running::RunningReference;
use super::{Verdict, lab, output};
use crate::engine::evidence::{Evidence, TestStyle};
use crate::engine::lab::{AnyLab, MutantInfo, all_mutants, find_mutant};
use crate::engine::strategy::Sampling;
use crate::report::terminal::{self, BAD, BOLD, GOOD, block, field, paint};

#[derive(Args)]
pub struct Arguments {
    /// The mutant to show [default: list them all]
    id: Option<String>,
    /// Add the right code, the witness, and tests that fail on the mutant
    #[arg(long, requires = "id")]
    reveal: bool,
    /// Print that one thing alone, to be saved as a file
    #[arg(long, value_enum, value_name = "WHAT", requires = "id", conflicts_with = "reveal")]
    only: Option<Only>,
    #[arg(long, help = lab::help("all that are built in"))]
    lab: Option<PathBuf>,
    #[command(flatten)]
    sampling: SamplingOptions,
    #[command(flatten)]
    reference: RunningReference,
}

#[derive(Clone, Copy, ValueEnum)]
enum Only {
    /// The whole broken answer, as lab.py or the loader's load_events.py
    PythonLab,
    PythonTest,
    RustTest,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let labs = &lab::all_or(
        arguments.lab.as_ref(),
        &arguments.sampling.usual_rubric(),
        &arguments.reference.running(),
    )?;
    let Some(id) = &arguments.id else {
        return output::print(&list(labs)).map(|()| Verdict::AllHeld);
    };
    let mutant = &find_mutant(labs, id)?;
    let evidence = || {
        let kill = mutant.lab.kill(id, arguments.sampling.or(Sampling::default()));
        kill.map(|kill| kill.evidence)
            .with_context(|| format!("{id} survived, so it has no witness; raise --cases"))
    };
    let test = |style| {
        let test = evidence()?.test(style, id);
        test.with_context(|| {
            format!("a mutant of the {} lab has no test in that language", mutant.lab.name())
        })
    };
    output::print(&match arguments.only {
        Some(Only::PythonLab) if !mutant.lab.materials().is_graded() => {
            bail!("{id} has no Python form")
        }
        Some(Only::PythonLab) => mutant.python_source(),
        Some(Only::PythonTest) => test(TestStyle::Python)?,
        Some(Only::RustTest) => test(TestStyle::RustMutant)?,
        None if arguments.reveal => puzzle(mutant) + &solution(mutant, &evidence()?),
        None => puzzle(mutant) + "\nWhich input shows it? `--reveal` tells.\n",
    })?;
    Ok(Verdict::AllHeld)
}

fn list(labs: &[&'static dyn AnyLab]) -> String {
    let line = |mutant: &MutantInfo| {
        format!("{:<26}{:<11}{}  {}\n", mutant.id, mutant.set, mutant.step, mutant.step().function)
    };
    paint(BOLD, format!("{:<26}{:<11}step", "mutant", "set"))
        + "\n"
        + &all_mutants(labs).iter().map(line).collect::<String>()
}

fn puzzle(mutant: &MutantInfo) -> String {
    let step = mutant.step();
    format!("{}  step {}, {}\n\n", paint(BOLD, mutant.id), step.number, step.function)
        + &field(0, "promise   ", Style::new(), step.promise)
        + &String::from_iter(
            (!step.why.is_empty()).then(|| field(0, "why       ", Style::new(), step.why)),
        )
        + &format!("\n{}\n", paint(BOLD, "Broken"))
        + &block(0, BAD, &mutant.python_lines(mutant.python.broken))
}

fn solution(mutant: &MutantInfo, evidence: &Evidence) -> String {
    let section = |title: &str, style, code: &str| {
        format!("\n{}\n{}", paint(BOLD, title), block(0, style, code))
    };
    let test = |title, style| {
        String::from_iter(
            evidence.test(style, mutant.id).map(|test| section(title, Style::new(), &test)),
        )
    };
    section("Right", GOOD, &mutant.python_lines(mutant.python.right))
        + "\n"
        + &field(0, "fault     ", Style::new(), mutant.summary)
        + &field(0, "law       ", Style::new(), &format!("{}: {}", evidence.law, evidence.sentence))
        + &terminal::evidence(0, evidence)
        + &test("As a Python test", TestStyle::Python)
        + &test("As a Rust test", TestStyle::RustMutant)
}
