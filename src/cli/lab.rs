//! Opens the lab that a command is given: a built-in one by its name, or else a folder.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::interrupt;
use super::output::warn;
use super::running::Running;
use crate::course::rubric::{Limits, Rubric};
use crate::engine::lab::{AnyLab, Review};
use crate::engine::materials::FromFolder;
use crate::labs::own::{self, Choices};
use crate::labs::{self, LABS};

pub fn help(default: &str) -> String {
    let built_in =
        labs::graded().map(|lab| format!("\n{}: {}", lab.name(), lab.materials().summary));
    format!(
        "A folder that holds a reference.py, or a built-in lab [default: {default}]{}",
        String::from_iter(built_in)
    )
}

/// A path is taken from the folder `base`.
pub fn open(
    name: &Path,
    base: &Path,
    rubric: &Rubric,
    running: &Running,
) -> Result<&'static dyn AnyLab> {
    if let Some(lab) = name.to_str().and_then(labs::built_in) {
        return Ok(lab);
    }
    let path = base.join(name);
    let path = if path.is_file() && path.ends_with(FromFolder::REFERENCE) {
        path.with_file_name(".")
    } else {
        path
    };
    if !path.is_dir() {
        let is_here =
            name != base && base.join(FromFolder::REFERENCE).is_file() && base.ends_with(name);
        ensure!(
            !is_here,
            "there is no lab named {}, since a rubric's `lab` starts from its own folder; write lab = \".\"",
            path.display()
        );
        let names = Vec::from_iter(labs::graded().map(|lab| lab.name())).join(", ");
        bail!(
            "there is no lab named {}: it is not a folder, and not one of {names}",
            path.display()
        );
    }
    ensure!(
        running.command.is_none(),
        "a lab that is a folder takes answers in Python, so leave out --command"
    );
    interrupt::listen()?;
    let effort = f64::from(rubric.cases) / f64::from(Rubric::default().cases);
    let title = Some(rubric.title.clone()).filter(|title| *title != Rubric::default().title);
    let choices = Choices { forbid: rubric.forbid.clone(), effort, title };
    own::open(
        &path,
        choices,
        running.python.as_deref(),
        &running.sandbox.policy(Limits::default())?,
    )
}

/// The one that is named, or else all that are built in.
pub fn all_or(
    name: Option<&PathBuf>,
    rubric: &Rubric,
    running: &Running,
) -> Result<Vec<&'static dyn AnyLab>> {
    name.map_or(Ok(LABS.to_vec()), |name| Ok(vec![open(name, Path::new(""), rubric, running)?]))
}

/// Refuses a lab whose marks could be unfair.
pub fn ensure_fit(lab: &'static dyn AnyLab) -> Result<()> {
    let Review { refusals, problems, .. } = lab.review();
    ensure!(refusals.is_empty(), "the lab {} cannot be used:\n{}", lab.name(), refusals.join("\n"));
    problems.iter().for_each(|problem| warn(problem));
    Ok(())
}
