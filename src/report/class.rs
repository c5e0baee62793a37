//! The grades of a class, as a table and as gradebooks.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};

use super::terminal::{BAD, BOLD, GOOD, NOTE, field, inert, paint};
use super::{grade, plural};
use crate::course::roster::{Platform, Student};
use crate::engine::finding::Finding;
use crate::engine::points::Points;
use crate::jobs::grade::{Grade, Status};

#[derive(Clone, Serialize, Deserialize)]
pub struct Class {
    pub title: String,
    pub submissions: Vec<Row>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub name: String,
    /// What the platform's own gradebook knows the student by.
    pub platform_id: String,
    /// The stamp of the rubric that gave this mark. The first release wrote none.
    pub rubric: Option<String>,
    /// Set on a row that was kept from an earlier run, if that run's rubric was or may have been another.
    #[serde(default)]
    pub other_rubric: bool,
    /// The name of the student's file in `feedback/`.
    pub feedback: Option<String>,
    #[serde(flatten)]
    pub grade: Grade,
}

impl Row {
    pub fn new(student: &Student, grade: Grade, rubric: &str) -> Row {
        let platform_id = match student.platform {
            Some(Platform::Moodle) => format!("Participant {}", student.number),
            _ => student.number.clone(),
        };
        let (id, name, rubric) =
            (student.id.clone(), student.name.clone(), Some(rubric.to_owned()));
        Row { id, name, platform_id, rubric, other_rubric: false, feedback: None, grade }
    }

    /// Blank where no work was looked at, so that a gradebook shows a gap and not a zero.
    pub fn mark(&self, points: Points) -> String {
        if self.grade.status.is_a_mark() { points.to_string() } else { String::new() }
    }

    /// What an instructor should look into.
    pub fn remark(&self) -> String {
        let cause = self.grade.cause.iter().filter_map(|cause| cause.lines().next());
        cause.map(String::from).chain(self.notes()).collect::<Vec<_>>().join(" ")
    }

    pub fn notes(&self) -> Vec<String> {
        let stale = self.other_rubric.then(|| match self.rubric {
            Some(_) => "This mark was made under another rubric.".to_owned(),
            None => {
                "This mark was made by an earlier samekey, perhaps under another rubric.".to_owned()
            }
        });
        stale
            .into_iter()
            .chain(grade::why_capped(&self.grade))
            .chain(self.grade.notes.clone())
            .collect()
    }
}

impl Class {
    pub fn marked(&self) -> impl Iterator<Item = &Grade> {
        self.submissions.iter().map(|row| &row.grade).filter(|grade| grade.status.is_a_mark())
    }

    /// Each law that was broken, with one such finding and how many broke it; the commonest first.
    pub fn most_broken(&self) -> Vec<(&Finding, usize)> {
        let mut counts = BTreeMap::new();
        for finding in self.marked().flat_map(Grade::findings).filter(|it| it.charged_to.is_none())
        {
            counts.entry(finding.evidence.law).or_insert((finding, 0)).1 += 1;
        }
        let mut counts: Vec<_> = counts.into_values().collect();
        counts.sort_by_key(|(_, count)| usize::MAX - count);
        counts
    }

    pub fn summary(&self) -> String {
        let mut percents: Vec<_> = self.marked().map(Grade::percent).collect();
        percents.sort_by(f64::total_cmp);
        let mut summary = plural(self.submissions.len(), "submission");
        if let Some(upper) = percents.get(percents.len() / 2) {
            let (median, mean) = (
                upper.midpoint(percents[(percents.len() - 1) / 2]),
                percents.iter().sum::<f64>() / percents.len() as f64,
            );
            let full = self.marked().filter(|grade| grade.score == grade.max_score).count();
            summary += &format!(": {full} with full marks, mean {mean:.1}%, median {median:.1}%");
        }
        match self.submissions.len() - percents.len() {
            0 => summary + ".",
            unmarked => format!("{summary}. {unmarked} could not be marked."),
        }
    }

    pub fn guards(&self) -> Option<String> {
        self.marked()
            .max_by_key(|grade| grade.guards_off.len())
            .and_then(|grade| super::guards(&grade.guards_off))
    }

    pub fn text(&self) -> String {
        let mut out = String::new();
        for row @ Row { id, grade, .. } in &self.submissions {
            let style = if grade.score == grade.max_score { GOOD } else { BAD };
            let lost = grade
                .steps
                .iter()
                .filter(|step| !grade::has_passed(step))
                .map(|step| step.function.to_owned());
            let lost = lost.chain(
                grade
                    .tests
                    .iter()
                    .filter(|tests| tests.score < tests.max_score)
                    .map(|_| "tests".to_owned()),
            );
            let outcome = match (grade.status, lost.collect::<Vec<_>>().join(", ")) {
                (Status::Graded, steps) if steps.is_empty() => steps,
                (Status::Graded, steps) => format!("lost points in: {steps}"),
                (status, _) => status.name().to_owned(),
            };
            let score = paint(style, format!("{:>6} / {}", row.mark(grade.score), grade.max_score));
            out += format!("{:<40}{score}  {outcome}", inert(id)).trim_end();
            out += "\n";
            out.extend(
                Some(row.remark())
                    .filter(|remark| !remark.is_empty())
                    .map(|remark| field(4, "", NOTE, &remark)),
            );
        }
        out += &format!("\n{}\n", paint(BOLD, self.summary()));
        for (finding, count) in self.most_broken().into_iter().take(5) {
            out += &format!("{count:>6} broke {}\n", finding.evidence.law);
        }
        out + &String::from_iter(self.guards().map(|guards| field(0, "note: ", NOTE, &guards)))
    }

    pub fn gradebook(&self) -> String {
        // Rows that were kept from another rubric may have other steps.
        let mut functions: Vec<&str> = Vec::new();
        for step in self.submissions.iter().flat_map(|row| &row.grade.steps) {
            functions.extend((!functions.contains(&step.function)).then_some(step.function));
        }
        let has_tests = self.submissions.iter().any(|row| row.grade.tests.is_some());
        let steps = functions.iter().copied().chain(has_tests.then_some("tests"));
        let header =
            ["id", "name", "platform_id", "status", "score", "max_score"].into_iter().chain(steps);
        let header =
            header.chain(["file", "remark", "written_answers"]).map(String::from).collect();
        let rows = self.submissions.iter().map(|row @ Row { grade, .. }| {
            let who = [&row.id, &row.name, &row.platform_id, grade.status.name()].map(String::from);
            let total = [row.mark(grade.score), grade.max_score.to_string()];
            let score = |function: &&str| {
                let step = grade.steps.iter().find(|step| step.function == *function);
                step.map_or_else(String::new, |step| row.mark(step.score))
            };
            let tests = has_tests
                .then(|| grade.tests.as_ref().map_or_else(Points::default, |tests| tests.score));
            let steps = functions.iter().map(score).chain(tests.map(|score| row.mark(score)));
            let written: Vec<_> =
                grade.written_answers.iter().map(|written| written.answer.as_str()).collect();
            let rest = [
                grade.file.clone().unwrap_or_default(),
                row.remark(),
                written.join("\n\n").trim().to_owned(),
            ];
            who.into_iter().chain(total).chain(steps).chain(rest).collect()
        });
        csv([header].into_iter().chain(rows))
    }

    pub fn canvas(&self) -> String {
        let header = ["Student", "ID", "Section", &self.title].map(String::from).to_vec();
        // This file has no column in which to say that a mark is of another rubric.
        let is_stale = |row: &&Row| row.other_rubric && row.rubric.is_some();
        let rows = self.submissions.iter().filter(|row| !is_stale(row)).map(|row| {
            vec![
                row.name.clone(),
                row.platform_id.clone(),
                String::new(),
                row.mark(row.grade.score),
            ]
        });
        csv([header].into_iter().chain(rows))
    }

    /// Gives each row that has no feedback file a name for one, distinct on any file system.
    pub fn name_feedback(&mut self) {
        let named = self.submissions.iter().filter_map(|row| row.feedback.as_ref());
        let mut taken: HashSet<_> = named.map(|name| name.to_lowercase()).collect();
        for row in self.submissions.iter_mut().filter(|row| row.feedback.is_none()) {
            let stem: String = row.id.chars().map(safe_in_file_name).take(56).collect();
            let mut names = (1..).map(|count| {
                if count == 1 { format!("{stem}.txt") } else { format!("{stem}-{count}.txt") }
            });
            row.feedback = names.find(|name| taken.insert(name.to_lowercase()));
        }
    }
}

pub fn safe_in_file_name(next: char) -> char {
    if next.is_control() || r#"/\<>:"|?*"#.contains(next) { '_' } else { next }
}

fn csv(rows: impl Iterator<Item = Vec<String>>) -> String {
    // A spreadsheet would run a cell that starts with one of these.
    let cell = |text: &String| {
        let text = text.lines().map(inert).collect::<Vec<_>>().join("\n");
        if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    rows.for_each(|row| writer.write_record(row.iter().map(cell)).expect("rows are of one length"));
    String::from_utf8(writer.into_inner().expect("writing to memory succeeds"))
        .expect("cells are text")
}
