//! `samekey merge-class`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Args;

use super::Reporting;
use super::folder::{MarksFolder, read_class};
use crate::cli::Verdict;
use crate::course::class::{Class, Course};

#[derive(Args)]
pub struct Arguments {
    /// The --out folder of each `grade-class --shard`
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// Keep every report, and a feedback file for each student, in this folder; earlier students stay
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    reporting: Reporting,
}

pub fn run(Arguments { shards, out, reporting }: &Arguments) -> Result<Verdict> {
    reporting.prepare([])?;
    let read = |path: &PathBuf| {
        read_class(path)?.with_context(|| format!("{} holds no marks", path.display()))
    };
    let classes: Vec<Class> = shards.iter().map(read).collect::<Result<_>>()?;
    check_whole(shards, &classes)?;
    let Class { title, late_policy, .. } = &classes[0];
    let course =
        Course { title: title.clone(), late_policy: late_policy.clone(), ..Course::default() };
    let graded: BTreeMap<_, _> = classes.into_iter().flat_map(Class::into_graded).collect();
    let first = graded.values().next().context("the shards hold no submission")?;
    let stamp = first.rubric.clone().unwrap_or_default();
    if let Some(other) = graded.values().find(|other| other.rubric != first.rubric) {
        let [first, other] = [first, other].map(|graded| &graded.origin.upload.id);
        anyhow::bail!(
            "{first} and {other} were graded under different rubrics; give every shard the same options"
        );
    }

    let mut folder = MarksFolder::open(out, &stamp)?;
    folder.begin(&graded.keys().collect())?;
    let folders = Vec::from_iter([out].into_iter().chain(shards).map(PathBuf::as_path));
    let kept = folder.graded.iter().filter(|(id, _)| !graded.contains_key(*id));
    let files = reporting.read(course, &folders, kept.chain(&graded).map(|(_, graded)| graded))?;
    graded.into_values().for_each(|graded| folder.update(graded));
    let class = folder.finish(&files, false)?;
    files.warn_about(&class);
    reporting.emit(&class, &files)
}

/// A shard that was left out or cut short would make its students look as if they had handed nothing in.
fn check_whole(paths: &[PathBuf], classes: &[Class]) -> Result<()> {
    let mut found = BTreeMap::new();
    for (path, class) in paths.iter().zip(classes) {
        let name = path.display();
        let shard = class.shard.with_context(|| format!("{name} was not graded with --shard"))?;
        ensure!(!class.is_unfinished, "the run into {name} did not finish; run it again");
        ensure!(
            classes[0].shard.is_some_and(|first| first.of == shard.of),
            "{name} is shard {shard}, and {} is one of another number",
            paths[0].display()
        );
        if let Some(other) = found.insert(shard.number, path) {
            anyhow::bail!("{} and {name} are both shard {shard}", other.display());
        }
    }
    let of = classes[0].shard.map_or(0, |shard| shard.of);
    let absent = (1..=of).filter(|number| !found.contains_key(number));
    let absent = Vec::from_iter(absent.take(20).map(|number| format!("{number}/{of}")));
    ensure!(absent.is_empty(), "these shards are missing: {}", absent.join(", "));
    Ok(())
}
