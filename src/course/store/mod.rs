//! The folder that `--out` keeps. A run updates its own students there, and keeps the rest.

pub mod merge;
mod moves;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::Notice;
use super::class::{Class, Graded, Row, safe_in_file_name};
use super::files::CourseFiles;
use super::lateness::LatePolicy;
use super::shard::Shard;
use crate::engine::counts::plural;
use crate::engine::stored;
use crate::files::replace_file;
use crate::jobs::grade::Status;
use crate::value::data::from_json;
use moves::EarlierMarks;

/// The other files are made from this one.
const RESULTS: &str = "results.json";
pub const GRADEBOOK: &str = "gradebook.csv";
pub const FEEDBACK: &str = "feedback";
/// Marks are saved this often during a run, so that little is lost if samekey is killed.
const SAVE_EVERY: Duration = Duration::from_secs(3);
/// A large class takes long to save, so the time between saves is at least this many times a save's.
const WORK_PER_SAVE: u32 = 20;

/// A file's name in the folder, and what it is to hold. One with no content is removed.
pub type Report = (String, Option<Vec<u8>>);
type WriteReports = fn(&Class, &CourseFiles) -> Result<Vec<Report>>;

pub struct MarksFolder {
    path: PathBuf,
    /// By the submission's id.
    pub graded: BTreeMap<String, Graded>,
    /// Not set for a new folder.
    shard: Option<Option<Shard>>,
    run: u32,
    /// The submissions that count for nobody, because of another by the same people.
    replaced: BTreeSet<String>,
    /// This run brings a replaced submission again, so its submissions count before any earlier ones.
    renumbers: bool,
    marks: EarlierMarks,
    /// The last run's rubric charged for lateness.
    had_penalty: bool,
    /// The name of each row's feedback file, by its id.
    feedback: HashMap<String, String>,
    reports: WriteReports,
    notices: Vec<Notice>,
    next_save: Instant,
    _lock: File,
}

impl MarksFolder {
    /// `digest` is that of this run's rubric.
    pub fn open(path: &Path, digest: &str, reports: WriteReports) -> Result<MarksFolder> {
        let name = path.display();
        let lock =
            fs::create_dir_all(path.join(FEEDBACK)).and_then(|()| File::create(path.join(".lock")));
        let lock = lock.with_context(|| format!("cannot write {name}"))?;
        if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            bail!("another run is writing to {name}; wait for it to end");
        }
        let class = read_class(path)?;
        let rows = || class.iter().flat_map(|class| &class.submissions);
        let marks = EarlierMarks::of(rows());
        let had_penalty = class.iter().flat_map(|it| &it.late_policy).any(LatePolicy::has_penalty);
        let (feedback, shard) = (feedback_names(rows()), class.as_ref().map(|class| class.shard));
        let ids = |is_replaced| {
            let rows = rows().filter(|row| row.standing.replaced_by.is_some() == is_replaced);
            BTreeSet::from_iter(rows.filter_map(|row| Some(row.upload()?.id.clone())))
        };
        let replaced = &ids(true) - &ids(false);
        let is_earlier =
            |row: &&Row| row.submission.is_none() && row.grade.status != Status::Missing;
        let earlier = Vec::from_iter(rows().filter(is_earlier).map(|row| row.id.clone()));
        let mut graded = class.map(Class::into_graded).unwrap_or_default();
        for id in earlier {
            let text = feedback
                .get(&id)
                .and_then(|name| fs::read_to_string(path.join(FEEDBACK).join(name)).ok());
            graded.entry(id).and_modify(|graded| graded.origin.earlier_feedback = text);
        }
        graded.values_mut().for_each(|it| it.other_rubric = it.rubric.as_deref() != Some(digest));
        Ok(MarksFolder {
            path: path.to_owned(),
            run: 1 + graded.values().map(|graded| graded.origin.run).max().unwrap_or(0),
            graded,
            replaced,
            renumbers: false,
            shard,
            marks,
            had_penalty,
            feedback,
            reports,
            notices: Vec::new(),
            next_save: Instant::now() + SAVE_EVERY,
            _lock: lock,
        })
    }

    /// A run with no rubric would drop the penalties in silence.
    pub fn check_rubric_is_given(&self, is_given: bool) -> Result<()> {
        ensure!(
            is_given || !self.had_penalty,
            "the earlier marks have a penalty for lateness, and this run has no --rubric. Give the rubric again. To drop the penalty, give one without [late]."
        );
        Ok(())
    }

    pub fn check_shard(&self, shard: Option<Shard>) -> Result<()> {
        let Some(own) = self.shard.filter(|own| *own != shard) else { return Ok(()) };
        let held = own.map_or("a whole class".to_owned(), |own| format!("shard {own}"));
        bail!(
            "{} holds {held}; give each shard an --out of its own, and join them with `samekey merge-class`",
            self.path.display()
        )
    }

    /// Refuses if marks under another rubric would be left beside those with the `regraded` ids.
    pub fn begin(&mut self, regraded: &BTreeSet<&String>) -> Result<()> {
        self.renumbers = self.replaced.iter().any(|id| regraded.contains(id));
        let is_stale = |(id, graded): &(&String, &Graded)| {
            graded.other_rubric
                && graded.rubric.is_some()
                && !regraded.contains(id)
                && !self.replaced.contains(*id)
        };
        let stale = Vec::from_iter(self.graded.iter().filter(is_stale));
        ensure!(
            stale.is_empty(),
            "{} holds {} made under another rubric or another version of the lab, such as {}'s, and this run would not replace them. \
             Use the same rubric and options as before, or grade one export that holds every student, or choose another --out. \
             A rubric of version 1, or of no version, counts as changed since the release that had other rules for it.",
            self.path.display(),
            plural(stale.len(), "mark"),
            stale[0].0
        );
        Ok(())
    }

    pub fn update(&mut self, mut new: Graded) {
        let id = new.origin.upload.id.clone();
        // An earlier mark is never lost to a failure, but it is held unless it is of the same work.
        if let Some(earlier) = self.graded.get_mut(&id).filter(|it| it.grade.status.is_a_mark())
            && (!new.grade.status.is_a_mark()
                || (new.grade.held.is_some()
                    && earlier.grade.is_final()
                    && !earlier.other_rubric
                    && earlier.origin.work == new.origin.work))
        {
            if let Some(cause) = new.grade.held.filter(|_| earlier.origin.work != new.origin.work) {
                earlier.grade.held =
                    Some(format!("it is the mark of an earlier run, and now {cause}"));
                (earlier.origin.inputs, earlier.origin.work) = (None, new.origin.work);
                return;
            }
            let warning = format!("{id} could not be graded in full, so the earlier mark is kept.");
            return self.notices.push(Notice::Warning(warning));
        }
        let earlier = self.graded.get(&id);
        new.origin.run =
            earlier.filter(|_| !self.renumbers).map_or(self.run, |earlier| earlier.origin.run);
        self.graded.insert(id, new);
    }

    pub fn update_and_save(&mut self, new: Graded, files: &CourseFiles) -> Result<()> {
        self.update(new);
        if Instant::now() < self.next_save { Ok(()) } else { self.save(files, true).map(drop) }
    }

    /// Gives the whole class, with the students of earlier runs.
    pub fn finish(
        mut self,
        files: &CourseFiles,
        is_unfinished: bool,
    ) -> Result<(Class, Vec<Notice>)> {
        let class = self.save(files, is_unfinished)?;
        let (rows, mut notices) = (&class.submissions, self.notices);
        notices.extend(self.marks.moves(rows));
        if let stale @ 1.. = rows.iter().filter(|row| row.other_rubric).count() {
            let marks = plural(stale, "earlier mark");
            notices.push(Notice::Warning(format!(
                "{marks} may be of another rubric. The remarks in {GRADEBOOK} say which."
            )));
        }
        let (name, students) = (self.path.display(), plural(rows.len(), "student"));
        notices.push(Notice::News(format!("The reports in {name} cover {students}.")));
        Ok((class, notices))
    }

    fn save(&mut self, files: &CourseFiles, is_unfinished: bool) -> Result<Class> {
        let started = Instant::now();
        let mut class = Class { is_unfinished, ..files.course.class(self.graded.values()) };
        // Until the run is over, someone with no grade may yet get one.
        class.submissions.retain(|row| !is_unfinished || row.submission.is_some());
        class.submissions.iter_mut().for_each(|row| row.feedback = self.feedback.remove(&row.id));
        // Any names that are left belong to rows that are gone, such as a missing student's.
        self.feedback
            .values()
            .try_for_each(|name| self.put(&format!("{FEEDBACK}/{name}"), None))?;
        class.name_feedback();
        self.feedback = feedback_names(&class.submissions);

        for (name, text) in &files.kept {
            self.put(name, Some(text.clone().into()))?;
        }
        self.put(RESULTS, Some(stored::json(&class).into()))?;
        for (name, content) in (self.reports)(&class, files)? {
            self.put(&name, content)?;
        }
        self.next_save = Instant::now() + SAVE_EVERY.max(WORK_PER_SAVE * started.elapsed());
        Ok(class)
    }

    /// Leaves a file alone if it holds that already. With no content, the file is removed.
    fn put(&self, name: &str, content: Option<Vec<u8>>) -> Result<()> {
        let path = self.path.join(name);
        let trouble = || format!("cannot write {}", path.display());
        match content {
            _ if fs::read(&path).ok() == content => Ok(()),
            None => fs::remove_file(&path).with_context(trouble),
            Some(content) => {
                path.parent().map_or(Ok(()), fs::create_dir_all).with_context(trouble)?;
                replace_file(&path, content)
            }
        }
    }
}

/// `None` if the folder holds no marks yet.
fn read_class(folder: &Path) -> Result<Option<Class>> {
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
        return Ok(None);
    }
    from_json(&json).map(Some).with_context(advice)
}

/// A name that could lead out of the folder is not taken.
fn feedback_names<'a>(rows: impl IntoIterator<Item = &'a Row>) -> HashMap<String, String> {
    let named = rows.into_iter().filter_map(|row| Some((row.id.clone(), row.feedback.clone()?)));
    named.filter(|(_, name)| name.chars().all(|next| safe_in_file_name(next) == next)).collect()
}

pub fn ensure_outside(out: &Path, class: &Path) -> Result<()> {
    let existing =
        std::path::absolute(out)?.ancestors().find_map(|folder| folder.canonicalize().ok());
    let is_inside = existing.unwrap_or_default().starts_with(class.canonicalize()?);
    ensure!(
        !is_inside,
        "--out lies inside the class, where the next run would take it for a student"
    );
    Ok(())
}
