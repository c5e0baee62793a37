//! Who is enrolled: a Canvas gradebook, a Moodle grading worksheet, or a Gradescope roster.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use unicode_normalization::UnicodeNormalization;

use super::lateness::Timing;
use super::sheet::{self, Sheet};
use super::upload::Platform;

// Moodle translates its headers: English, German, French, Spanish, Portuguese and Italian.
const IDENTIFIER: &[&str] = &["identifier", "id", "identifiant", "identificador", "identificativo"];
const GRADE: &[&str] =
    &["grade", "bewertung", "note", "calificación", "avaliação", "nota", "valutazione"];
const MAXIMUM: &[&str] = &[
    "maximum grade",
    "bestwertung",
    "note maximale",
    "calificación máxima",
    "nota máxima",
    "valutazione massima",
];
const COMMENT: &[&str] = &[
    "feedback comments",
    "feedback als kommentar",
    "feedback par commentaires",
    "comentarios de retroalimentación",
    "comentários de feedback",
    "commenti",
];
const GROUP: &[&str] = &["group", "gruppe", "groupe", "grupo", "gruppo"];
const NAME: &[&str] = &[
    "student",
    "full name",
    "name",
    "vollständiger name",
    "nom complet",
    "nombre completo",
    "nome completo",
    "nome",
];
const EMAIL: &[&str] = &[
    "email",
    "email address",
    "e-mail",
    "e-mail-adresse",
    "adresse de courriel",
    "dirección de correo",
    "indirizzo email",
    "sis login id",
];
const DUE: &[&str] = &["due date"];
const STUDENT_ID: &[&str] = &["sis user id", "sid", "student id", "id number"];

pub struct Roster {
    /// Any list that is neither Canvas's nor Moodle's is read as Gradescope's.
    pub platform: Platform,
    pub people: Vec<Person>,
    pub sheet: Sheet,
}

#[derive(Clone, Default)]
pub struct Person {
    pub name: String,
    /// As the roster writes it, such as `Participant 31`.
    pub platform_id: String,
    pub student_id: String,
    pub email: String,
    pub section: String,
    /// Their team, in Moodle or Canvas.
    pub group: String,
    /// Staff and Canvas's test student get a row only if they hand something in.
    pub is_student: bool,
    pub timing: Timing,
    /// Which of the sheet's rows is theirs.
    pub row: usize,
}

/// The column in which a platform takes this assignment's marks.
pub struct MarkColumn {
    pub index: usize,
    /// As Canvas must get it back.
    pub header: Option<String>,
    pub maximum: Option<f64>,
}

impl Roster {
    pub fn read(text: &str) -> Result<Roster> {
        let sheet = Sheet::find(text, |sheet| platform_of(sheet).is_some()).context(
            "it has none of the headers of a roster. Give a Canvas gradebook (Student, ID, Section), a Moodle \
             grading worksheet (Identifier, Grade, Maximum grade), or a list with Name, and SID or Email",
        )?;
        let platform = platform_of(&sheet).expect("the header was chosen for it");
        ensure!(
            platform != Platform::Moodle || sheet.column(MAXIMUM).is_some(),
            "this Moodle assignment is graded on a scale; set its grade type to Point"
        );
        let mut lines = HashMap::new();
        let mut people = Vec::new();
        for (row, (line, cells)) in sheet.rows.iter().enumerate() {
            let person = Person { row, ..person(&sheet, platform, cells) };
            // Canvas's "Points Possible" and "Manual Posting" rows are not people.
            if platform == Platform::Canvas
                && person.platform_id.is_empty()
                && (person.name.is_empty() || is_points_possible(&person.name))
            {
                continue;
            }
            let id = person.id();
            ensure!(!id.is_empty(), "line {line} names nobody");
            ensure!(
                platform == Platform::Gradescope || !person.number().is_empty(),
                "line {line}: the id of {:?} is {:?}, which is not one of {platform:?}'s",
                person.name,
                person.platform_id
            );
            ensure!(
                !(id.contains("E+") && sheet::number(id).is_some()),
                "line {line}: a spreadsheet has rounded the id {id}; export the roster again"
            );
            if let Some(first) = lines.insert(id.to_lowercase(), line) {
                bail!("lines {first} and {line} both have the id {id}");
            }
            people.push(person);
        }
        ensure!(!people.is_empty(), "it lists nobody");
        Ok(Roster { platform, people, sheet })
    }

    /// Reads the groups from Canvas's export of a group set, since its gradebook does not have them.
    pub fn add_groups(&mut self, text: &str) -> Result<()> {
        let columns =
            |sheet: &Sheet| ["canvas user id", "group name"].map(|name| sheet.column(&[name]));
        let sheet = Sheet::find(text, |sheet| columns(sheet).iter().all(Option::is_some))
            .context("it must have the columns canvas_user_id and group_name, as Canvas's export of a group set does")?;
        let (columns, mut groups) = (columns(&sheet), HashMap::new());
        for (line, cells) in &sheet.rows {
            let [id, group] = columns.map(|column| sheet::text(cells, column));
            let other = groups.insert(id.clone(), group.clone());
            ensure!(other.is_none_or(|other| other == group), "line {line}: {id} is in two groups");
        }
        for person in &mut self.people {
            person.group = groups.remove(&person.platform_id).unwrap_or_default();
        }
        ensure!(
            self.people.iter().any(|person| !person.group.is_empty()),
            "it puts nobody on the roster in a group"
        );
        Ok(())
    }

    /// The column for the marks. In Canvas it is the assignment with this title, headed `Title (4711)`.
    pub fn mark_column(&self, title: &str) -> Option<MarkColumn> {
        let (index, header, maximum) = match self.platform {
            Platform::Moodle => {
                let maximum = &self.sheet.rows[0].1[self.sheet.column(MAXIMUM)?];
                (self.sheet.column(GRADE)?, None, sheet::number(maximum))
            }
            Platform::Canvas => {
                let plain = |title: &str| String::from_iter(title.trim().nfkc()).to_lowercase();
                let (index, own, id) =
                    self.assignments().find(|(_, own, _)| plain(own) == plain(title))?;
                let mut rows = self.sheet.rows.iter().map(|(_, cells)| cells);
                let possible = rows.find(|cells| cells.iter().any(|cell| is_points_possible(cell)));
                (
                    index,
                    Some(format!("{own} ({id})")),
                    possible.and_then(|cells| sheet::points(&cells[index])),
                )
            }
            Platform::Gradescope => return None,
        };
        Some(MarkColumn { index, header, maximum: maximum.filter(|maximum| *maximum > 0.0) })
    }

    /// The column, the title and the id of each assignment in a Canvas gradebook.
    pub fn assignments(&self) -> impl Iterator<Item = (usize, &str, u64)> {
        self.sheet.header.iter().enumerate().filter_map(|(index, header)| {
            let (title, id) = header.trim().strip_suffix([')', '）'])?.rsplit_once(['(', '（'])?;
            Some((index, title.trim(), String::from_iter(id.nfkc()).parse().ok()?))
        })
    }

    /// Whether Moodle has a grade or a comment for them, which an upload replaces only if its date allows.
    pub fn has_grade_record(&self, person: &Person) -> bool {
        let cells = &self.sheet.rows[person.row].1;
        let columns =
            [GRADE, COMMENT, &["last modified (grade)"]].map(|names| self.sheet.column(names));
        columns.into_iter().any(|column| !["", "-"].contains(&&*sheet::text(cells, column)))
    }

    pub fn comment_column(&self) -> Option<usize> {
        self.sheet.column(COMMENT)
    }

    /// Whether marks need a decimal comma, since Moodle reads numbers as the teacher's language writes them.
    pub fn has_decimal_comma(&self) -> bool {
        self.sheet.column(MAXIMUM).is_some_and(|column| self.sheet.rows[0].1[column].contains(','))
    }
}

impl Person {
    /// The first that they have of platform id, email, student id and name.
    pub fn id(&self) -> &str {
        let ids = [&self.platform_id, &self.email, &self.student_id, &self.name];
        ids.into_iter().find(|id| !id.is_empty()).map_or("", String::as_str)
    }

    /// The digits at the end of the platform's id. What stands before them is translated.
    pub fn number(&self) -> &str {
        let prefix = self.platform_id.trim_end_matches(|next: char| next.is_ascii_digit());
        &self.platform_id[prefix.len()..]
    }
}

fn is_points_possible(cell: &str) -> bool {
    cell.split_whitespace().eq(["Points", "Possible"])
}

fn platform_of(sheet: &Sheet) -> Option<Platform> {
    let has = |names: &[&str]| sheet.column(names).is_some();
    let has_name = has(NAME) || has(&["last name", "lastname"]);
    if has(IDENTIFIER) && has(GRADE) && (has(MAXIMUM) || has(&["scale"])) {
        Some(Platform::Moodle)
    } else if has(&["student", "lastname"]) && has(&["id"]) && has(&["section"]) {
        Some(Platform::Canvas)
    } else {
        (has_name && (has(EMAIL) || has(STUDENT_ID) || has(&["id"])))
            .then_some(Platform::Gradescope)
    }
}

fn person(sheet: &Sheet, platform: Platform, cells: &[String]) -> Person {
    let cell = |names: &[&str]| sheet::text(cells, sheet.column(names));
    let name = match cell(NAME) {
        name if !name.is_empty() => name,
        _ => format!("{} {}", cell(&["first name", "firstname"]), cell(&["last name", "lastname"])),
    };
    let (platform_id, student_id) = match platform {
        Platform::Gradescope => (String::new(), cell(&[STUDENT_ID, &["id"]].concat())),
        _ => (cell(IDENTIFIER), cell(STUDENT_ID)),
    };
    let is_staff =
        ["instructor", "ta", "reader"].contains(&cell(&["role"]).to_lowercase().as_str());
    Person {
        is_student: !is_staff && !["Student, Test", "Test Student"].contains(&name.as_str()),
        name: name.trim().to_owned(),
        platform_id,
        student_id,
        email: cell(EMAIL),
        section: cell(&["section", "sections"]),
        group: if platform == Platform::Moodle { cell(GROUP) } else { String::new() },
        timing: match platform {
            Platform::Moodle => Timing::of_moodle(
                &cell(&["status"]),
                &cell(&["last modified (submission)"]),
                &cell(DUE),
            ),
            _ => Timing::of_gradescope(&cell(&["lateness (h:m:s)"])),
        },
        row: 0,
    }
}
