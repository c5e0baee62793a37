//! The files that an instructor gives beside the submissions. A folder of marks keeps the last of each.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::adjustments;
use super::class::{Course, Graded};
use super::roster::Roster;
use super::upload::Platform;
use crate::files;

const KEPT_SCALE: &str = "kept/scale.txt";

/// What the command line gives.
pub struct Given<'a> {
    pub roster: Option<&'a Path>,
    pub groups: Option<&'a Path>,
    pub adjust: Option<&'a Path>,
    pub scale: Option<bool>,
}

pub struct CourseFiles {
    pub course: Course,
    /// Whether marks are converted to the platform's own maximum.
    pub scales: bool,
    /// The name under which a folder of marks keeps each file, and its text.
    pub kept: Vec<(&'static str, String)>,
}

/// A file's name, for messages, and its text.
type Named = (String, String);

impl CourseFiles {
    /// What is not `given` is taken from those `folders` that have kept it. `everyone` has each
    /// submission of the class, graded or not.
    pub fn read(
        mut course: Course,
        given: &Given,
        folders: &[&Path],
        everyone: &[&Graded],
    ) -> Result<CourseFiles> {
        let mut kept = Vec::new();
        let mut find = |given: Option<&Path>, name: &'static str| {
            let file = given.map_or_else(|| kept_in(folders, name), |path| read(path).map(Some))?;
            kept.extend(file.iter().map(|(_, text)| (name, text.clone())));
            anyhow::Ok(file)
        };
        if let Some((name, text)) = find(given.roster, "kept/roster.csv")? {
            course.roster = Some(Roster::read(&text).context(name)?);
        }
        if let Some((name, text)) = find(given.groups, "kept/groups.csv")? {
            let roster = course.roster.as_mut().filter(|it| it.platform == Platform::Canvas);
            let roster = roster.context("--groups needs Canvas's gradebook as --roster")?;
            roster.add_groups(&text).context(name)?;
        }
        if let Some((name, text)) = find(given.adjust, "kept/adjust.csv")? {
            course.adjustments = adjustments::read(&text).context(name.clone())?;
            course.check_adjustments(everyone.iter().copied()).context(name)?;
        }
        let scale = match given.scale {
            None => kept_in(folders, KEPT_SCALE)?.map(|(_, text)| text.trim() == "true"),
            given => given,
        };
        kept.extend(scale.map(|scale| (KEPT_SCALE, scale.to_string())));
        let column = course.roster.as_ref().and_then(|it| it.mark_column(&course.title));
        let has_maximum = column.as_ref().is_some_and(|column| column.maximum.is_some());
        ensure!(
            has_maximum || given.scale != Some(true),
            "--scale needs a roster that gives the maximum for {:?}",
            course.title
        );
        ensure!(
            has_maximum || column.is_none() || scale == Some(false),
            "the roster gives no maximum above 0 for {:?}, so the marks cannot be scaled to it. \
             Set one and export the roster again, or pass --scale=false to write the marks as they are",
            course.title
        );
        let scales = has_maximum && scale != Some(false);
        Ok(CourseFiles { course, scales, kept })
    }
}

fn read(path: &Path) -> Result<Named> {
    Ok((files::name(path), files::read_text(path)?))
}

/// The folders that have the file must agree.
fn kept_in(folders: &[&Path], name: &str) -> Result<Option<Named>> {
    let paths = folders.iter().map(|folder| folder.join(name)).filter(|file| file.is_file());
    let mut found = paths.map(|path| read(&path)).collect::<Result<Vec<_>>>()?;
    found.dedup_by(|(_, later), (_, earlier)| later == earlier);
    if let [(first, _), (second, _), ..] = &found[..] {
        bail!("{first} and {second} differ; give the one that counts on the command line");
    }
    Ok(found.pop())
}
