//! Joins the marks of a class's shards.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::read_class;
use crate::course::class::{Class, Course, Graded};

pub struct Merged {
    pub course: Course,
    /// Of the rubric that all were graded under.
    pub digest: String,
    pub graded: BTreeMap<String, Graded>,
}

impl Merged {
    pub fn of(shards: &[PathBuf]) -> Result<Merged> {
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
        let digest = first.rubric.clone().unwrap_or_default();
        if let Some(other) = graded.values().find(|other| other.rubric != first.rubric) {
            let [first, other] = [first, other].map(|graded| &graded.origin.upload.id);
            anyhow::bail!(
                "{first} and {other} were graded under different rubrics; give every shard the same options"
            );
        }
        Ok(Merged { course, digest, graded })
    }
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
