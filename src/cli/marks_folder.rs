//! The folder that `grade-class --out` keeps. A run updates its own students there, and keeps the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::output::{replace_file, tell};
use crate::course::roster::Student;
use crate::course::rubric::Feedback;
use crate::course::rubric::Rubric;
use crate::report::class::{Class, Row, safe_in_file_name};
use crate::report::terminal::{inert, uncoloured};
use crate::report::{self, html, plural};
use crate::value::data::from_json;

/// The other files are made from this one.
const RESULTS: &str = "results.json";
const GRADEBOOK: &str = "gradebook.csv";
const FEEDBACK: &str = "feedback";
/// If samekey is killed outright, it loses no more than the marks of so long.
const SAVE_EVERY: Duration = Duration::from_secs(3);
/// But in a large class, it grades at least this many times as long as it saves.
const WORK_PER_SAVE: u32 = 20;

pub struct MarksFolder {
    path: PathBuf,
    title: String,
    feedback: Feedback,
    rows: BTreeMap<String, Row>,
    /// The ids whose feedback has not been written yet.
    unsaved: BTreeSet<String>,
    next_save: Instant,
    _lock: File,
}

impl MarksFolder {
    pub fn open(path: &Path, rubric: &Rubric, stamp: &str) -> Result<MarksFolder> {
        let name = path.display();
        let lock =
            fs::create_dir_all(path.join(FEEDBACK)).and_then(|()| File::create(path.join(".lock")));
        let lock = lock.with_context(|| format!("cannot write {name}"))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another run is writing to {name}; wait for it to end");
        }
        let mut rows = read_rows(path)?;
        rows.values_mut().for_each(|row| row.other_rubric = row.rubric.as_deref() != Some(stamp));
        Ok(MarksFolder {
            path: path.to_owned(),
            title: rubric.title.clone(),
            feedback: rubric.feedback,
            rows,
            unsaved: BTreeSet::new(),
            next_save: Instant::now() + SAVE_EVERY,
            _lock: lock,
        })
    }

    pub fn ids(&self) -> Vec<&str> {
        self.rows.keys().map(String::as_str).collect()
    }

    /// Refuses if marks under another rubric would be left beside those of `students`.
    pub fn check_rubric(&self, students: &[Student]) -> Result<()> {
        let (name, rows) = (self.path.display(), &self.rows);
        let regraded: BTreeSet<_> = students.iter().map(|student| &student.id).collect();
        let stale = rows
            .values()
            .filter(|row| row.other_rubric && row.rubric.is_some() && !regraded.contains(&row.id));
        let stale: Vec<_> = stale.map(|row| row.id.as_str()).collect();
        ensure!(
            stale.is_empty(),
            "{name} holds {} made under another rubric, such as {}'s, and this run would not replace them. \
             Use the same rubric and options as before, regrade the whole class, or choose another --out.",
            plural(stale.len(), "mark"),
            stale[0]
        );
        Ok(())
    }

    pub fn update(&mut self, row: &Row) -> Result<()> {
        let earlier = self.rows.get(&row.id);
        if !row.grade.is_complete() && earlier.is_some_and(|earlier| earlier.grade.is_complete()) {
            tell(&format!(
                "warning: {} could not be graded in full, so the earlier mark is kept.",
                inert(&row.id)
            ));
            return Ok(());
        }
        let feedback = earlier.and_then(|earlier| earlier.feedback.clone());
        self.rows.insert(row.id.clone(), Row { feedback, ..row.clone() });
        self.unsaved.insert(row.id.clone());
        if Instant::now() < self.next_save { Ok(()) } else { self.save() }
    }

    pub fn finish(mut self) -> Result<()> {
        self.save()?;
        let stale = self.rows.values().filter(|row| row.other_rubric).count();
        if stale > 0 {
            let marks = plural(stale, "earlier mark");
            tell(&format!(
                "warning: {marks} may be of another rubric. The remarks in {GRADEBOOK} say which."
            ));
        }
        let (name, students) =
            (inert(&self.path.display().to_string()), plural(self.rows.len(), "student"));
        tell(&format!("The reports in {name} cover {students}."));
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let started = Instant::now();
        let mut class = Class {
            title: self.title.clone(),
            submissions: std::mem::take(&mut self.rows).into_values().collect(),
        };
        class.name_feedback();
        let written = self.write(&class);
        self.rows = by_id(class);
        self.unsaved.clear();
        self.next_save = Instant::now() + SAVE_EVERY.max(WORK_PER_SAVE * started.elapsed());
        written
    }

    fn write(&self, class: &Class) -> Result<()> {
        replace_file(&self.path.join(RESULTS), &report::json(class))?;
        for row in class.submissions.iter().filter(|row| self.unsaved.contains(&row.id)) {
            let text = uncoloured(&report::grade::text(&row.grade, self.feedback));
            let name = row.feedback.as_deref().expect("every row has been given a name");
            replace_file(&self.path.join(FEEDBACK).join(name), &text)?;
        }
        replace_file(&self.path.join(GRADEBOOK), &class.gradebook())?;
        replace_file(&self.path.join("canvas.csv"), &class.canvas())?;
        replace_file(&self.path.join("report.html"), &html::class::page(class))
    }
}

fn read_rows(folder: &Path) -> Result<BTreeMap<String, Row>> {
    let path = folder.join(RESULTS);
    let advice = || {
        format!(
            "cannot read the earlier marks in {}; move that folder, or choose another --out",
            path.display()
        )
    };
    let json = match fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.with_context(advice)?,
    };
    if json.is_empty() {
        let has_gradebook = folder.join(GRADEBOOK).metadata().is_ok_and(|file| file.len() > 0);
        ensure!(!has_gradebook, "{}: it is missing or empty, but there is a {GRADEBOOK}", advice());
        return Ok(BTreeMap::new());
    }
    let mut class: Class = from_json(&json).with_context(advice)?;
    for row in &mut class.submissions {
        row.feedback.take_if(|name| name.chars().any(|next| safe_in_file_name(next) != next));
    }
    class.name_feedback();
    Ok(by_id(class))
}

fn by_id(class: Class) -> BTreeMap<String, Row> {
    class.submissions.into_iter().map(|row| (row.id.clone(), row)).collect()
}
