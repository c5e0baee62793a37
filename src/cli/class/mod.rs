//! The commands that mark a whole class, and what they share: the course's files, and the reports.

mod folder;
pub mod grade;
pub mod merge;
mod moves;
mod progress;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use super::options::Gate;
use super::output::{Output, warn};
use super::{Verdict, input};
use crate::course::adjustments;
use crate::course::class::{Class, Course, Graded, Row};
use crate::course::matching::may_be_a_canvas_group;
use crate::course::roster::Roster;
use crate::course::upload::Platform;
use crate::report::class::imports::Imports;
use crate::report::{self, html, some_of};

/// Under these names a folder of marks keeps the last of each of these options that it was given.
const KEPT: [&str; 4] = ["kept/roster.csv", "kept/groups.csv", "kept/adjust.csv", "kept/scale.txt"];

#[derive(Args)]
pub struct Reporting {
    /// Who is enrolled: a Canvas gradebook, a Moodle grading worksheet or a Gradescope roster
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// Who works together in Canvas: the CSV file that it exports for a group set
    #[arg(long, value_name = "FILE")]
    groups: Option<PathBuf>,
    /// Points to add or take off: a CSV file of id,points,reason
    #[arg(long, value_name = "FILE")]
    adjust: Option<PathBuf>,
    /// Convert the marks in canvas.csv or moodle.csv to the roster's maximum for the assignment
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    scale: Option<bool>,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    output: Output<Format>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Text,
    Json,
    Csv,
    Canvas,
    Moodle,
    Html,
}

/// The course, with the text of each of [`KEPT`].
pub struct CourseFiles {
    course: Course,
    texts: [Option<String>; 4],
    scales: bool,
}

impl Reporting {
    fn prepare<'a>(&'a self, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
        let inputs = inputs.into_iter().chain(&self.roster).chain(&self.groups).chain(&self.adjust);
        self.output.prepare(inputs.map(PathBuf::as_path))
    }

    /// A file that is not named is taken from those `folders` that have kept one, which must agree.
    fn read<'a>(
        &self,
        mut course: Course,
        folders: &[&Path],
        everyone: impl IntoIterator<Item = &'a Graded>,
    ) -> Result<CourseFiles> {
        let read = |path: &Path| anyhow::Ok((input::name(path), input::read_text(path)?));
        let kept = |name: &str| {
            let files =
                folders.iter().map(|folder| folder.join(name)).filter(|file| file.is_file());
            let mut files = files.map(|file| read(&file)).collect::<Result<Vec<_>>>()?;
            files.dedup_by(|(_, later), (_, earlier)| later == earlier);
            if let [(first, _), (second, _), ..] = &files[..] {
                anyhow::bail!(
                    "{first} and {second} differ; give the one that counts on the command line"
                );
            }
            Ok(files.pop())
        };
        let [roster, groups, adjust] =
            [(&self.roster, KEPT[0]), (&self.groups, KEPT[1]), (&self.adjust, KEPT[2])].map(
                |(named, name)| {
                    named.as_ref().map_or_else(|| kept(name), |path| read(path).map(Some))
                },
            );
        let (roster, groups, adjust) = (roster?, groups?, adjust?);
        if let Some((name, text)) = &roster {
            course.roster = Some(Roster::read(text).with_context(|| name.clone())?);
        }
        if let Some((name, text)) = &groups {
            let roster = course.roster.as_mut().filter(|it| it.platform == Platform::Canvas);
            let roster = roster.context("--groups needs Canvas's gradebook as --roster")?;
            roster.add_groups(text).with_context(|| name.clone())?;
        }
        if let Some((name, text)) = &adjust {
            course.adjustments = adjustments::read(text).with_context(|| name.clone())?;
            course.check_adjustments(everyone).with_context(|| name.clone())?;
        }
        let scale = self
            .scale
            .map_or_else(|| kept(KEPT[3]), |scale| Ok(Some((String::new(), scale.to_string()))))?;
        let scales = scale.as_ref().is_some_and(|(_, text)| text.trim() == "true");
        let maximum = course.roster.as_ref().and_then(|it| it.mark_column(&course.title)?.maximum);
        ensure!(
            !scales || maximum.is_some(),
            "--scale needs a roster that gives the maximum for {:?}",
            course.title
        );
        let texts = [roster, groups, adjust, scale].map(|file| file.map(|(_, text)| text));
        Ok(CourseFiles { course, texts, scales })
    }

    fn emit(&self, class: &Class, files: &CourseFiles) -> Result<Verdict> {
        let imports = files.imports(class);
        let [canvas, moodle] = [
            (
                Format::Canvas,
                imports.canvas(),
                "these submissions have no Canvas ids; give Canvas's gradebook as --roster",
            ),
            (Format::Moodle, imports.moodle(), "give Moodle's grading worksheet as --roster"),
        ]
        .map(|(format, text, advice)| match self.output.wants(|wanted| wanted == format) {
            true => text.context(advice),
            false => Ok(String::new()),
        });
        let (canvas, moodle) = (canvas?, moodle?);
        self.output.emit(|format| match format {
            Format::Text => class.text(),
            Format::Json => report::json(class),
            Format::Csv => class.gradebook(),
            Format::Canvas => canvas.clone(),
            Format::Moodle => moodle.clone(),
            Format::Html => html::class::page(class),
        })?;
        let lowest = class.submissions.iter().map(|row| row.grade.percent()).fold(100.0, f64::min);
        Ok(self.gate.fail_under.map_or(Verdict::AllHeld, |_| self.gate.verdict(lowest)))
    }
}

impl CourseFiles {
    fn imports<'a>(&'a self, class: &'a Class) -> Imports<'a> {
        Imports { class, course: &self.course, scales: self.scales }
    }

    /// Tells of anything that would make an upload wrong.
    fn warn_about(&self, class: &Class) {
        let rows = || class.submissions.iter();
        for row in rows().filter(|row| row.standing.unmatched) {
            warn(&format!("{} ({}) matches nobody on the roster.", row.id, row.name));
        }
        for (row, other) in rows().filter_map(|row| Some((row, row.standing.replaced_by.as_ref()?)))
        {
            warn(&format!(
                "{} handed in both {} and {other}, and {other} counts.",
                row.name, row.id
            ));
        }
        let is_shared = |row: &&Row| {
            let both = self.course.person(row).zip(row.upload());
            both.is_some_and(|(person, upload)| may_be_a_canvas_group(person, upload))
        };
        if let Some(ids) = some_of(rows().filter(is_shared).map(|row| &row.id)) {
            warn(&format!(
                "these are not named after the student who gets the mark, and may be a group's: {ids}. To mark every member, give Canvas's CSV file of the group set as --groups."
            ));
        }
        // A shard's lateness is settled when it is merged.
        let policy =
            class.late_policy.as_ref().filter(|it| it.has_penalty() && class.shard.is_none());
        let is_untimed = |row: &&Row| {
            let is_told = self.course.person(row).is_some_and(|person| person.timing.is_known);
            policy.zip(row.upload()).is_some_and(|(policy, upload)| {
                let is_timed = upload.submitted_at.is_some() && policy.has_due_time();
                let is_known = is_told || is_timed || upload.platform == Some(Platform::Canvas);
                !is_known && !row.standing.unmatched
            })
        };
        if let Some(ids) = some_of(rows().filter(is_untimed).map(|row| &row.id)) {
            warn(&format!(
                "these may have the wrong penalty, because their lateness is not known: {ids}. A Gradescope export needs late.due in the rubric, and a Moodle export needs a fresh worksheet, in English, as --roster."
            ));
        }
        self.imports(class).warnings().iter().for_each(|warning| warn(warning));
    }
}
