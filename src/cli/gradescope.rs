//! `samekey gradescope`.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use super::grading::Marking;
use super::options::Lang;
use super::running::RunningReference;
use super::{Verdict, output};
use crate::course::gradescope;
use crate::course::lateness::LatePolicy;
use crate::files::write_file;
use crate::report::terminal::inert;

#[derive(Args)]
pub struct Arguments {
    /// The zip to write
    #[arg(value_name = "OUT.zip")]
    out: PathBuf,
    /// The wheel, archive or program for x86-64 Linux [default: this program]
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// The language that students answer in; `rust` takes Python answers too
    #[arg(long, value_enum, default_value = "python")]
    lang: Lang,
    #[command(flatten)]
    marking: Marking,
    #[command(flatten)]
    reference: RunningReference,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let rubric = arguments.marking.rubric(&arguments.reference.running(), None)?;
    // Otherwise the autograder's setup would be the first to say so.
    rubric.lab().starter(arguments.lang.into())?;
    if rubric.late.as_ref().is_some_and(LatePolicy::has_penalty) {
        output::warn(
            "the autograder ignores [late]. Set the penalty in Gradescope, or apply it to the export with grade-class.",
        );
    }
    let private = arguments.marking.private_mutants(rubric.tests.points > 0.0)?;
    let path = arguments.binary.clone().map_or_else(env::current_exe, Ok)?;
    let binary = gradescope::read_binary(&path)?;
    gradescope::check_binary(&binary).with_context(|| {
        format!("{} could not run on Gradescope; give --binary the wheel or the archive for x86-64 Linux", path.display())
    })?;
    write_file(&arguments.out, gradescope::zip(&binary, rubric, &private, arguments.lang.into())?)?;
    output::print(&format!(
        "Upload {} as the autograder.\n",
        inert(&arguments.out.display().to_string())
    ))?;
    Ok(Verdict::AllHeld)
}
