//! `samekey show`.

use anstyle::Style;
use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use super::options::DrawOptions;
use super::{Verdict, output};
use crate::hunt::kill::kill;
use crate::hunt::{Draw, Finding};
use crate::law;
use crate::mutations::{self, Mutant, Set};
use crate::report::Evidence;
use crate::report::terminal::{self, BAD, BOLD, GOOD, block, field, paint};
use crate::script::{self, Python, Rust};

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
    #[command(flatten)]
    draw: DrawOptions,
}

#[derive(Clone, Copy, ValueEnum)]
enum Only {
    /// The whole broken answer, as lab.py or the loader's load_events.py
    PythonLab,
    PythonTest,
    RustTest,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let Some(id) = &arguments.id else {
        return output::print(&list()).map(|()| Verdict::AllHeld);
    };
    let mutant = mutations::find(id)?;
    let finding = || {
        let kill = kill(mutant.step(), arguments.draw.or(Draw::default()), &mut *mutant.subject());
        kill.map(|kill| kill.finding)
            .with_context(|| format!("{id} survived, so it has no witness; raise --cases"))
    };
    output::print(&match arguments.only {
        Some(Only::PythonLab) => mutant.python_source(),
        Some(Only::PythonTest) => script::test(&Python, id, &finding()?),
        Some(Only::RustTest) => rust_test(mutant, &finding()?)
            .context("a mutant of the loader has only a Python test")?,
        None if arguments.reveal => puzzle(mutant) + &solution(mutant, &finding()?),
        None => puzzle(mutant) + "\nWhich input shows it? `--reveal` tells.\n",
    })?;
    Ok(Verdict::AllHeld)
}

fn list() -> String {
    let line = |mutant: &Mutant| {
        let set = mutant.set().name();
        format!(
            "{:<26}{set:<11}{}  {}\n",
            mutant.id,
            law::place(mutant.step()),
            law::step(mutant.step()).function
        )
    };
    paint(BOLD, format!("{:<26}{:<11}step", "mutant", "set"))
        + "\n"
        + &mutations::all().map(line).collect::<String>()
}

fn puzzle(mutant: &Mutant) -> String {
    let step = law::step(mutant.step());
    format!("{}  step {}, {}\n\n", paint(BOLD, mutant.id), law::place(step.number), step.function)
        + &field(0, "promise   ", Style::new(), step.promise)
        + &field(0, "why       ", Style::new(), step.why)
        + &format!("\n{}\n", paint(BOLD, "Broken"))
        + &block(0, BAD, &mutant.python_lines(mutant.python.broken))
}

fn solution(mutant: &Mutant, finding: &Finding) -> String {
    let evidence = Evidence::of(finding);
    let section = |title: &str, style, code: &str| {
        format!("\n{}\n{}", paint(BOLD, title), block(0, style, code))
    };
    section("Right", GOOD, &mutant.python_lines(mutant.python.right))
        + "\n"
        + &field(0, "fault     ", Style::new(), mutant.summary)
        + &field(0, "law       ", Style::new(), &format!("{}: {}", evidence.law, evidence.sentence))
        + &terminal::evidence(0, &evidence)
        + &section("As a Python test", Style::new(), &script::test(&Python, mutant.id, finding))
        + &String::from_iter(
            rust_test(mutant, finding).map(|test| section("As a Rust test", Style::new(), &test)),
        )
}

fn rust_test(mutant: &Mutant, finding: &Finding) -> Option<String> {
    let lab = format!("samekey::harness::mutant({:?}).unwrap()", mutant.id);
    (mutant.set() != Set::Loader).then(|| script::test(&Rust::of_lab(&lab), mutant.id, finding))
}
