//! The files that Canvas and Moodle import. Each holds only ids that its own platform gave.

use std::collections::{BTreeMap, HashMap};
use std::io::{Cursor, Write};

use anyhow::Result;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{as_text, csv};
use crate::course::class::{Class, Course, Row, safe_in_file_name};
use crate::course::files::CourseFiles;
use crate::course::roster::{MarkColumn, Roster};
use crate::course::sheet;
use crate::course::upload::Platform;
use crate::engine::points::Points;
use crate::report::some_of;

/// Whatever else a comment holds is the teacher's own, and stays.
const COMMENT_START: &str = "Score: ";
const COMMENT_END: &str = "(Marked by samekey.)";

pub struct Imports<'a> {
    class: &'a Class,
    course: &'a Course,
    /// Whether marks are converted to the platform's own maximum.
    scales: bool,
}

impl<'a> Imports<'a> {
    pub fn of(class: &'a Class, files: &'a CourseFiles) -> Self {
        Imports { class, course: &files.course, scales: files.scales }
    }

    /// `None` if the class is known only by another platform's ids.
    pub fn canvas(&self) -> Option<String> {
        let roster = self.roster_of(Platform::Canvas);
        let column = roster.zip(self.column());
        let title =
            column.as_ref().and_then(|(_, own)| own.header.as_ref()).unwrap_or(&self.class.title);
        let mut rows = vec![["Student", "ID", "Section", title].map(as_text).to_vec()];
        // This row sets the assignment's maximum, so it is written only for a new one.
        if roster.is_some() && column.is_none() {
            let possible = ["    Points Possible", "", "", &self.max_score().to_string()];
            rows.push(possible.map(String::from).to_vec());
        }
        let headers = rows.len();
        for row in self.rows() {
            let (person, upload) =
                (self.course.person(row).filter(|_| roster.is_some()), row.upload());
            let is_known = |platform| match platform {
                Some(platform) => platform == Platform::Canvas,
                // Canvas then goes by the name.
                None => self.course.roster.is_none(),
            };
            let id = match (person, upload) {
                (Some(person), _) => &person.platform_id,
                (None, Some(upload)) if roster.is_some() && !upload.next_number.is_empty() => {
                    continue;
                }
                (None, Some(upload)) if is_known(upload.platform) && !upload.is_anonymous => {
                    &upload.number
                }
                _ => continue,
            };
            let entered = column.as_ref().zip(person).map(|((roster, column), person)| {
                roster.sheet.rows[person.row].1[column.index].trim()
            });
            // A blank would erase what Canvas has, a number would undo an excuse, and the roster's own
            // mark may be out of date by the time of the upload.
            let is_excused = entered.is_some_and(|entered| entered.eq_ignore_ascii_case("EX"));
            let Some(mark) = self.mark(row).filter(|_| !is_excused).map(|mark| mark.to_string())
            else {
                continue;
            };
            let section = person.map_or("", |person| &person.section);
            rows.push([&row.name, id, section, &mark].map(as_text).to_vec());
        }
        (roster.is_some() || rows.len() > headers).then(|| csv(rows))
    }

    /// The grading worksheet, filled in.
    pub fn moodle(&self) -> Option<String> {
        let (roster, column) = self.roster_of(Platform::Moodle).zip(self.column())?;
        let (sheet, comments) = (&roster.sheet, roster.comment_column());
        let by_line: HashMap<_, _> =
            self.rows().filter_map(|row| Some((self.course.person(row)?.row, row))).collect();
        let filled = sheet.rows.iter().enumerate().filter_map(|(line, (_, cells))| {
            // A row with no new mark is left out, so that it cannot undo a later change in Moodle.
            let row = by_line.get(&line)?;
            let mark = self.mark(row)?;
            // Moodle writes `-` for no date, and stores a comment as it stands.
            let kept =
                |(index, cell): (usize, &String)| match cell == "-" || Some(index) == comments {
                    true => cell.clone(),
                    false => as_text(cell),
                };
            let mut cells =
                Vec::from_iter(cells[..sheet.header.len()].iter().enumerate().map(kept));
            // Moodle passes over a grade above its maximum, without a word.
            let mark = column.maximum.map_or(mark, |maximum| mark.min(maximum.into())).to_string();
            cells[column.index] =
                if roster.has_decimal_comma() { mark.replace('.', ",") } else { mark };
            comments.into_iter().for_each(|index| cells[index] = with_comment(&cells[index], row));
            Some(cells)
        });
        Some(format!("\u{feff}{}", csv([sheet.header.clone()].into_iter().chain(filled))))
    }

    /// For "Upload multiple feedback files in a zip". A team has one file, under the group's number.
    pub fn moodle_feedback(&self) -> Result<Option<Vec<u8>>> {
        let mut files = BTreeMap::new();
        for row in self.rows().filter(|row| !row.standing.unmatched && row.held().is_none()) {
            let person =
                self.course.person(row).filter(|_| self.roster_of(Platform::Moodle).is_some());
            let (name, number) = match (row.upload(), person) {
                (Some(upload), _) if upload.platform == Some(Platform::Moodle) => {
                    (&upload.name, &*upload.number)
                }
                (Some(_), Some(person)) if person.group.is_empty() => {
                    (&person.name, person.number())
                }
                _ => continue,
            };
            // Moodle splits a folder's name at its underscores.
            let name = String::from_iter(name.chars().map(safe_in_file_name)).replace('_', " ");
            let is_shared = person.is_some_and(|person| !person.group.is_empty());
            let text = if is_shared { row.team_feedback() } else { row.feedback_text() };
            let path = format!(
                "{}_{number}_assignsubmission_file_/feedback.txt",
                name.trim_start_matches(['.', '~'])
            );
            files.extend((!number.is_empty()).then_some((path, text)));
        }
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, text) in &files {
            zip.start_file(path, SimpleFileOptions::default())?;
            zip.write_all(text.as_bytes())?;
        }
        Ok(Some(zip.finish()?.into_inner()).filter(|_| !files.is_empty()))
    }

    /// What an instructor should know before an upload.
    pub fn warnings(&self) -> Vec<String> {
        let is_from = |platform| {
            self.rows().filter_map(Row::upload).any(|upload| upload.platform == Some(platform))
        };
        let Some(roster) = &self.course.roster else {
            let advice = "give Moodle's grading worksheet as --roster to get moodle.csv. Without it, a team's folder is taken for one person's.";
            return Vec::from_iter(is_from(Platform::Moodle).then(|| advice.to_owned()));
        };
        let (platform, own, title) = (roster.platform, self.max_score(), &self.class.title);
        let mut warnings = Vec::new();
        let maximum = self.column().and_then(|column| column.maximum).map(Points::from);
        if let Some(maximum) = maximum.filter(|maximum| *maximum != own && !self.scales) {
            warnings.push(format!(
                "{platform:?}'s maximum for this assignment is {maximum}, and these marks are out of {own}. They are written as they are, because of --scale=false."
            ));
        }
        let marks = || self.rows().filter_map(|row| Some((row, self.mark(row)?)));
        let above = marks().filter(|(_, mark)| maximum.is_some_and(|maximum| *mark > maximum));
        warnings.extend(some_of(above.map(|(row, mark)| format!("{} ({mark})", row.id))).map(
            |ids| {
                let moodle = " Moodle takes no such mark, so moodle.csv gives them its maximum.";
                let outcome = if platform == Platform::Moodle { moodle } else { "" };
                format!("these have more than {platform:?}'s maximum: {ids}.{outcome}")
            },
        ));
        let column = self.column();
        let changed = marks().filter_map(|(row, mark)| {
            let cells = &roster.sheet.rows[self.course.person(row)?.row].1;
            let entered = Points::from(sheet::number(&cells[column.as_ref()?.index])?);
            let mark =
                maximum.filter(|_| platform == Platform::Moodle).map_or(mark, |it| mark.min(it));
            (entered != mark).then(|| format!("{} ({entered} to {mark})", row.id))
        });
        warnings.extend(some_of(changed).map(|ids| {
            format!("the upload would change marks that {platform:?} has already: {ids}. To keep one that you entered there, put the difference in --adjust.")
        }));
        let is_regraded =
            |row: &Row| self.course.person(row).is_some_and(|it| roster.has_grade_record(it));
        let zeros = marks().filter(|(row, mark)| {
            platform == Platform::Moodle
                && *mark == Points::default()
                && self.course.person(row).is_some()
        });
        warnings.extend(some_of(zeros.map(|(row, _)| &row.id)).map(|ids| {
            format!("some versions of Moodle pass over an uploaded mark of 0. After the upload, see that these have theirs: {ids}.")
        }));
        let in_canvas = |is_so: fn(&Row) -> bool| {
            platform == Platform::Canvas && marks().any(|(row, _)| is_so(row))
        };
        let has_groups = roster.people.iter().any(|person| !person.group.is_empty());
        let reminders = [
            (
                has_groups && in_canvas(|row| !row.standing.adjustments.is_empty()),
                "Canvas gives one member's mark to the whole group, unless the assignment has \"Assign grades to each student individually\". Turn that on before you upload adjusted marks.",
            ),
            (
                in_canvas(|row| row.standing.penalty > Points::default()),
                "these marks have a penalty for lateness already. If the course has a late policy in Canvas, that will take off a second one.",
            ),
            (
                platform == Platform::Moodle && marks().any(|(row, _)| is_regraded(row)),
                "Moodle may skip the students who have been graded before, because it misreads its own dates outside English and outside the server's time zone. When you upload moodle.csv, tick the box that allows updating records which were modified more recently in Moodle.",
            ),
        ];
        warnings.extend(
            reminders.into_iter().filter(|(is_due, _)| *is_due).map(|(_, text)| text.to_owned()),
        );
        if platform == Platform::Canvas && self.column().is_none() {
            let known = Vec::from_iter(
                roster.assignments().take(8).map(|(_, title, _)| format!("{title:?}")),
            );
            warnings.extend((!known.is_empty()).then(|| format!(
                "the roster has no assignment named {title:?}, so Canvas will offer to make one. To fill in one that exists, make its name the rubric's title: {}.",
                known.join(", ")
            )));
        }
        warnings
    }

    /// These files have no column in which to say that a mark is of another rubric, or was replaced.
    fn rows(&self) -> impl Iterator<Item = &Row> {
        let is_stale = |row: &Row| row.other_rubric && row.rubric.is_some();
        self.class
            .submissions
            .iter()
            .filter(move |row| !is_stale(row) && row.standing.replaced_by.is_none())
    }

    fn roster_of(&self, platform: Platform) -> Option<&Roster> {
        self.course.roster.as_ref().filter(|roster| roster.platform == platform)
    }

    fn column(&self) -> Option<MarkColumn> {
        self.course.roster.as_ref()?.mark_column(&self.class.title)
    }

    fn max_score(&self) -> Points {
        self.rows().map(|row| row.grade.max_score).max().unwrap_or_default()
    }

    fn mark(&self, row: &Row) -> Option<Points> {
        let maximum = self.scales.then(|| self.column()?.maximum).flatten();
        // With equal maximums, the arithmetic could only add an error.
        let maximum = maximum.filter(|maximum| Points::from(*maximum) != row.grade.max_score);
        let scaled = maximum.map(|maximum| Points::from(maximum * row.grade.percent() / 100.0));
        row.has_mark().then(|| scaled.unwrap_or(row.grade.score))
    }
}

fn with_comment(entered: &str, row: &Row) -> String {
    let own = entered
        .split_once(COMMENT_START)
        .and_then(|(before, rest)| Some((before, rest.rsplit_once(COMMENT_END)?.1)));
    match own {
        Some((before, after)) => format!("{before}{} {COMMENT_END}{after}", comment(row)),
        None if entered.trim().is_empty() => format!("{} {COMMENT_END}", comment(row)),
        None => entered.to_owned(),
    }
}

/// Moodle shows it as HTML, and reads a backslash before a quote as an escape.
fn comment(row: &Row) -> String {
    let score = format!("{COMMENT_START}{} / {}.", row.grade.score, row.grade.max_score);
    let text = [vec![score], row.changes()].concat().join(" ");
    maud::html! { (text) }.into_string().replace('\\', "&#92;")
}
