//! The grades of a class, as a table and as a gradebook.

pub mod folder;
pub mod imports;
mod row;

use std::collections::{BTreeMap, BTreeSet};

use super::terminal::{BAD, BOLD, GOOD, NOTE, field, inert, paint};
use super::{plural, some_of};
use crate::course::class::{Class, Row};
use crate::engine::finding::Finding;
use crate::engine::points::Points;
use crate::engine::sandbox::note_on;
use crate::jobs::grade::{Grade, Status};

const HELD_ADVICE: &str = "A held mark is in no import file, and the next run grades it again. To let one stand, put the word from its remark in place of the points in --adjust.";

/// One law, as the class broke it.
pub struct Broken<'a> {
    /// The one with the shortest example.
    pub finding: &'a Finding,
    pub students: usize,
    pub cost: Points,
}

impl Class {
    pub fn marked(&self) -> impl Iterator<Item = &Grade> {
        let counts = |row: &&Row| row.has_mark() && row.standing.replaced_by.is_none();
        self.submissions.iter().filter(counts).map(|row| &row.grade)
    }

    /// The commonest comes first.
    pub fn most_broken(&self) -> Vec<Broken<'_>> {
        let length = |it: &Finding| it.snippet.as_ref().unwrap_or(&it.evidence.input).len();
        let mut laws = BTreeMap::new();
        for finding in self.marked().flat_map(Grade::findings).filter(|it| it.charged_to.is_none())
        {
            let unseen = Broken { finding, students: 0, cost: Points::default() };
            let law = laws.entry(finding.evidence.law).or_insert(unseen);
            law.finding = std::cmp::min_by_key(law.finding, finding, |it| length(it));
            (law.students, law.cost) =
                (law.students + 1, [law.cost, finding.cost].into_iter().sum());
        }
        let mut laws: Vec<_> = laws.into_values().collect();
        laws.sort_by_key(|law| usize::MAX - law.students);
        laws
    }

    /// The ids of the rows whose marks are held, by cause.
    fn held(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut held = BTreeMap::<_, Vec<_>>::new();
        for row in self.submissions.iter().filter(|row| row.standing.replaced_by.is_none()) {
            row.held().into_iter().for_each(|cause| held.entry(cause).or_default().push(&*row.id));
        }
        held
    }

    /// What leads every report if marks are held: a line for each cause, and what to do.
    pub fn held_notice(&self) -> Vec<String> {
        let line = |(cause, ids): (&str, Vec<&str>)| {
            format!("Held, because {cause}: {}.", some_of(ids.into_iter()).unwrap_or_default())
        };
        let mut lines = Vec::from_iter(self.held().into_iter().map(line));
        lines.extend((!lines.is_empty()).then(|| HELD_ADVICE.to_owned()));
        lines
    }

    /// Whose marks stand, but are worth a look: a line for each cause.
    fn lists(&self) -> Vec<String> {
        let rows = || self.submissions.iter().filter(|row| row.standing.replaced_by.is_none());
        let ids =
            |is_listed: fn(&&Row) -> bool| some_of(rows().filter(is_listed).map(|row| &row.id));
        let own = [
            ("Tests that do not load", ids(|row| row.unloaded_tests().is_some())),
            ("A copy of the reference", ids(|row| row.is_copy())),
        ];
        let groups = BTreeSet::from_iter(self.same_code().into_values());
        let groups = groups
            .into_iter()
            .map(|ids| ("The same but for comments and spacing", some_of(ids.iter())));
        own.into_iter()
            .chain(groups)
            .filter_map(|(cause, ids)| Some(format!("{cause}: {}.", ids?)))
            .collect()
    }

    pub fn summary(&self) -> String {
        let mut percents: Vec<_> = self.marked().map(Grade::percent).collect();
        percents.sort_by(f64::total_cmp);
        let (missing, handed): (Vec<&Row>, Vec<_>) =
            self.submissions.iter().partition(|row| row.grade.status == Status::Missing);
        let mut summary = plural(handed.len(), "submission");
        if let Some(upper) = percents.get(percents.len() / 2) {
            let (median, mean) = (
                upper.midpoint(percents[(percents.len() - 1) / 2]),
                percents.iter().sum::<f64>() / percents.len() as f64,
            );
            let full = self.marked().filter(|grade| grade.score >= grade.max_score).count();
            summary += &format!(": {full} with full marks, mean {mean:.1}%, median {median:.1}%");
        }
        let unmarked = handed.iter().filter(|row| !row.has_mark()).count();
        let rest = [(unmarked, "could not be marked"), (missing.len(), "handed nothing in")];
        let rest = rest.iter().filter(|(count, _)| *count > 0);
        let end = if self.is_unfinished {
            ". The run has not finished, so some are left out."
        } else {
            "."
        };
        rest.fold(summary, |summary, (count, what)| format!("{summary}. {count} {what}")) + end
    }

    pub fn guards(&self) -> Option<String> {
        self.marked()
            .max_by_key(|grade| grade.guards_off.len())
            .and_then(|grade| note_on(&grade.guards_off))
    }

    pub fn text(&self) -> String {
        let mut out =
            String::from_iter(self.held_notice().iter().map(|line| field(0, "", BAD, line)));
        out.extend((!out.is_empty()).then_some("\n"));
        for row @ Row { id, grade, .. } in &self.submissions {
            let style = if grade.score >= grade.max_score { GOOD } else { BAD };
            let lost = grade.parts().into_iter().filter(|part| !part.has_passed);
            let outcome =
                match (grade.status, Vec::from_iter(lost.map(|part| part.name)).join(", ")) {
                    _ if row.held().is_some() => format!("held, at {}", grade.score),
                    (Status::Graded, steps) if steps.is_empty() => steps,
                    (Status::Graded, steps) => format!("lost points in: {steps}"),
                    (Status::Missing, _) => format!("missing: {}", row.name),
                    (status, _) => status.name().to_owned(),
                };
            let score = match row.has_mark() {
                true => paint(style, format!("{:>6} / {}", grade.score, grade.max_score)),
                false => " ".repeat(format!("{:6} / {}", "", grade.max_score).len()),
            };
            out += format!("{:<40}{score}  {}", inert(id), inert(&outcome)).trim_end();
            out += "\n";
            out.extend(
                Some(row.remark())
                    .filter(|remark| !remark.is_empty())
                    .map(|remark| field(4, "", NOTE, &remark)),
            );
        }
        out += &format!("\n{}\n", paint(BOLD, self.summary()));
        for Broken { finding, students, .. } in self.most_broken().into_iter().take(5) {
            out += &format!("{students:>6} broke {}\n", finding.evidence.law);
        }
        out.extend(self.lists().iter().map(|line| field(0, "", NOTE, line)));
        out + &String::from_iter(self.guards().map(|guards| field(0, "note: ", NOTE, &guards)))
    }

    /// The steps and other parts of a mark. Rows that were kept from another rubric may have others.
    pub fn part_names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for part in self.submissions.iter().flat_map(|row| row.grade.parts()) {
            names.extend((!names.contains(&part.name)).then_some(part.name));
        }
        names
    }

    pub fn gradebook(&self) -> String {
        let names = self.part_names();
        let first = ["id", "name", "platform_id", "status", "score", "max_score"];
        let last = [
            "file",
            "remark",
            "written_answers",
            "student_id",
            "email",
            "late",
            "penalty",
            "adjustment",
        ];
        let header = [&first[..], &names, &last].concat().into_iter().map(as_text).collect();
        let rows = self.submissions.iter().map(|row @ Row { grade, standing, .. }| {
            let status = if row.held().is_some() { "held" } else { grade.status.name() };
            let who = [&row.id, &row.name, &row.platform_id, status].map(as_text);
            let parts = grade.parts();
            let score = |name: &&str| match parts.iter().find(|part| part.name == *name) {
                Some(part) => row.part(part.score),
                None if *name == "tests" => row.part(Points::default()),
                None => String::new(),
            };
            let written: Vec<_> =
                grade.written_answers.iter().map(|written| written.answer.as_str()).collect();
            let late = standing.late.map(|late| late.to_string()).unwrap_or_default();
            let file = grade.file.as_deref().unwrap_or_default();
            let texts = [
                file,
                &row.remark(),
                written.join("\n\n").trim(),
                &standing.student_id,
                &standing.email,
                &late,
            ]
            .map(as_text);
            let added: f64 = standing.adjustments.iter().map(|it| it.points).sum();
            let changes = [f64::from(standing.penalty), (added * 100.0).round() / 100.0];
            let changes = changes
                .map(|points| if points == 0.0 { String::new() } else { points.to_string() });
            let marks = [row.mark(), grade.max_score.to_string()]
                .into_iter()
                .chain(names.iter().map(score));
            who.into_iter().chain(marks).chain(texts).chain(changes).collect()
        });
        csv([header].into_iter().chain(rows))
    }
}

/// A spreadsheet would run a cell that starts with one of these.
fn as_text(text: &str) -> String {
    let text = text.lines().map(inert).collect::<Vec<_>>().join("\n");
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

fn csv(rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.into_iter().for_each(|row| writer.write_record(row).expect("rows are of one length"));
    String::from_utf8(writer.into_inner().expect("writing to memory succeeds"))
        .expect("cells are text")
}
