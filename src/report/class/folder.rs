//! The reports in a folder of marks, and the warnings that go with them.

use anyhow::Result;

use super::imports::Imports;
use crate::course::class::{Class, Row};
use crate::course::files::CourseFiles;
use crate::course::matching::may_be_a_canvas_group;
use crate::course::store::{FEEDBACK, GRADEBOOK, Report};
use crate::course::upload::Platform;
use crate::report::some_of;

/// All but the class's page.
pub fn reports(class: &Class, files: &CourseFiles) -> Result<Vec<Report>> {
    let feedback = class.submissions.iter().filter_map(|row| {
        Some((format!("{FEEDBACK}/{}", row.feedback.as_ref()?), Some(row.feedback_text().into())))
    });
    // A shard has nothing to upload.
    let imports = Some(Imports::of(class, files)).filter(|_| class.shard.is_none());
    let others = [
        (GRADEBOOK, Some(class.gradebook().into())),
        ("canvas.csv", imports.as_ref().and_then(Imports::canvas).map(String::into_bytes)),
        ("moodle.csv", imports.as_ref().and_then(Imports::moodle).map(String::into_bytes)),
        ("moodle-feedback.zip", imports.as_ref().map_or(Ok(None), Imports::moodle_feedback)?),
    ];
    Ok(feedback.chain(others.map(|(name, content)| (name.to_owned(), content))).collect())
}

/// Anything that would make an upload wrong.
pub fn warnings(class: &Class, files: &CourseFiles) -> Vec<String> {
    let mut warnings = Vec::new();
    let rows = || class.submissions.iter();
    for row in rows().filter(|row| row.standing.unmatched) {
        warnings.push(format!("{} ({}) matches nobody on the roster.", row.id, row.name));
    }
    for (row, other) in rows().filter_map(|row| Some((row, row.standing.replaced_by.as_ref()?))) {
        warnings.push(format!(
            "{} handed in both {} and {other}, and {other} counts.",
            row.name, row.id
        ));
    }
    let is_shared = |row: &&Row| {
        let both = files.course.person(row).zip(row.upload());
        both.is_some_and(|(person, upload)| may_be_a_canvas_group(person, upload))
    };
    if let Some(ids) = some_of(rows().filter(is_shared).map(|row| &row.id)) {
        warnings.push(format!(
                "these are not named after the student who gets the mark, and may be a group's: {ids}. To mark every member, give Canvas's CSV file of the group set as --groups."
            ));
    }
    // A shard's lateness is settled when it is merged.
    let policy = class.late_policy.as_ref().filter(|it| it.has_penalty() && class.shard.is_none());
    let is_untimed = |row: &&Row| {
        let is_told = files.course.person(row).is_some_and(|person| person.timing.is_known);
        policy.zip(row.upload()).is_some_and(|(policy, upload)| {
            let is_timed = upload.submitted_at.is_some() && policy.has_due_time();
            let is_known = is_told || is_timed || upload.platform == Some(Platform::Canvas);
            !is_known && !row.standing.unmatched
        })
    };
    if let Some(ids) = some_of(rows().filter(is_untimed).map(|row| &row.id)) {
        warnings.push(format!(
                "these may have the wrong penalty, because their lateness is not known: {ids}. A Gradescope export needs late.due in the rubric, and a Moodle export needs a fresh worksheet, in English, as --roster."
            ));
    }
    [warnings, Imports::of(class, files).warnings()].concat()
}
