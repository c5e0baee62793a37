//! Gives each person their submission's grade, less any penalty and plus any adjustment.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail};
use jiff::civil::DateTime;

use super::{Class, Graded, Identity, Row, Standing};
use crate::course::adjustments::Line;
use crate::course::lateness::{LatePolicy, Timing};
use crate::course::matching::{Matcher, plain_id};
use crate::course::roster::{Person, Roster};
use crate::course::shard::Shard;
use crate::course::upload::Submitter;
use crate::engine::marks::StepGrade;
use crate::engine::points::Points;
use crate::engine::suggestion::nearest;
use crate::jobs::grade::{Grade, Status};

/// All that turns grades into marks.
#[derive(Default)]
pub struct Course {
    pub title: String,
    pub late_policy: Option<LatePolicy>,
    pub shard: Option<Shard>,
    pub roster: Option<Roster>,
    pub adjustments: Vec<Line>,
}

impl Course {
    /// An adjustment whose id fits nobody is left out. [`Course::check_adjustments`] finds those.
    pub fn class<'a>(&self, graded: impl IntoIterator<Item = &'a Graded>) -> Class {
        let mut rows = self.rows(graded);
        let ids = Ids::of(&rows);
        for line in &self.adjustments {
            for index in ids.find(line).unwrap_or_default() {
                let row = &mut rows[index];
                let word = line.adjustment.settling_word.as_ref();
                if word.is_none_or(|word| *word == row.settling_word()) {
                    row.standing.adjustments.push(line.adjustment.clone());
                }
            }
        }
        let policy = self.late_policy.clone().unwrap_or_default();
        let people = self.roster.iter().flat_map(|roster| &roster.people);
        let usual_due = policy.usual_due(people.map(|person| person.timing));
        rows.iter_mut().for_each(|row| self.adjust(row, &policy, usual_due));
        rows.retain(|row| self.shard.is_none() || row.submission.is_some());
        let mut class = Class {
            title: self.title.clone(),
            late_policy: self.late_policy.clone(),
            shard: self.shard,
            is_unfinished: false,
            submissions: rows,
        };
        class.note_same_code();
        class
    }

    /// `everyone` has each submission of the class, graded or not.
    pub fn check_adjustments<'a>(
        &self,
        everyone: impl IntoIterator<Item = &'a Graded>,
    ) -> Result<()> {
        let ids = Ids::of(&self.rows(everyone));
        self.adjustments.iter().try_for_each(|line| ids.find(line).map(drop))
    }

    pub fn person(&self, row: &Row) -> Option<&Person> {
        self.roster.as_ref()?.people.get(row.standing.person?)
    }

    fn rows<'a>(&self, graded: impl IntoIterator<Item = &'a Graded>) -> Vec<Row> {
        let mut graded = Vec::from_iter(graded);
        // Of one person's submissions, the first in this order counts.
        graded.sort_by_key(|Graded { grade, origin, .. }| {
            let was_opened = grade.status != Status::Refused;
            Reverse((was_opened, origin.run, origin.upload.submitted_at, grade.status.is_a_mark()))
        });
        let matcher = self.roster.as_ref().map(Matcher::new);
        let mut counting = HashMap::<Identity, &String>::new();
        let mut taken: HashSet<_> = graded.iter().map(|it| it.origin.upload.id.clone()).collect();
        let mut rows = Vec::new();
        for graded in &graded {
            let upload = &graded.origin.upload;
            let members = self.members(graded, matcher.as_ref());
            let is_team = members.len() > 1;
            for mut row in members {
                let counts = *counting.entry(row.identity()).or_insert(&upload.id);
                row.standing.replaced_by = (*counts != upload.id).then(|| counts.clone());
                if is_team {
                    let ids = [&row.standing.email, &row.standing.student_id, &row.platform_id];
                    let own = ids.into_iter().find(|id| !id.is_empty()).unwrap_or(&row.name);
                    row.id = unique(format!("{}/{own}", upload.id), &mut taken);
                }
                rows.push(row);
            }
        }
        let people = self.roster.iter().flat_map(|roster| roster.people.iter().enumerate());
        let absent = people.filter(|(index, person)| {
            person.is_student && !counting.contains_key(&Identity::OnRoster(*index))
        });
        if let Some(newest) = graded.first() {
            let blank = missing(&newest.grade);
            rows.extend(absent.map(|(index, person)| {
                let (rubric, grade) = (newest.rubric.clone(), blank.clone());
                let (name, platform_id, standing) = Default::default();
                let id = unique(person.id().to_owned(), &mut taken);
                let (other_rubric, feedback, submission) = (false, None, None);
                let row = Row {
                    id,
                    name,
                    platform_id,
                    rubric,
                    other_rubric,
                    feedback,
                    standing,
                    submission,
                    grade,
                };
                self.as_on_roster(row, Some(index))
            }));
        }
        rows.sort_by(|left, right| left.id.cmp(&right.id));
        rows
    }

    /// A row for each person whose work this is, and at least one.
    fn members(&self, graded: &Graded, matcher: Option<&Matcher>) -> Vec<Row> {
        let upload = &graded.origin.upload;
        let row = |Submitter { name, student_id, email }: Submitter| Row {
            id: upload.id.clone(),
            name,
            platform_id: upload.platform_id(),
            rubric: graded.rubric.clone(),
            other_rubric: graded.other_rubric,
            feedback: None,
            standing: Standing { student_id, email, ..Standing::default() },
            submission: Some(graded.origin.clone()),
            grade: graded.grade.clone(),
        };
        if !upload.submitters.is_empty() {
            let listed = |submitter: &Submitter| {
                let found = matcher.and_then(|matcher| matcher.submitter(submitter));
                self.as_on_roster(row(submitter.clone()), found)
            };
            return upload.submitters.iter().map(listed).collect();
        }
        let named = || row(Submitter { name: upload.name.clone(), ..Submitter::default() });
        match matcher.map_or_else(Vec::new, |matcher| matcher.owners(upload)) {
            owners if owners.is_empty() => vec![self.as_on_roster(named(), None)],
            owners => owners.into_iter().map(|own| self.as_on_roster(named(), Some(own))).collect(),
        }
    }

    fn as_on_roster(&self, mut row: Row, person: Option<usize>) -> Row {
        (row.standing.person, row.standing.unmatched) =
            (person, self.roster.is_some() && person.is_none());
        if let Some(person) = self.person(&row) {
            for (own, listed) in [
                (&mut row.name, &person.name),
                (&mut row.platform_id, &person.platform_id),
                (&mut row.standing.student_id, &person.student_id),
                (&mut row.standing.email, &person.email),
            ] {
                // The export's spelling has not been through a spreadsheet.
                if !listed.is_empty()
                    && (own.len() <= listed.len() || plain_id(own) != plain_id(listed))
                {
                    own.clone_from(listed);
                }
            }
        }
        row
    }

    fn adjust(&self, row: &mut Row, policy: &LatePolicy, usual_due: Option<DateTime>) {
        let timing = self.person(row).map_or_else(Timing::default, |person| person.timing);
        let late = row.upload().and_then(|upload| policy.lateness(upload, timing, usual_due));
        let Row { standing, grade, submission, .. } = row;
        standing.is_draft = timing.is_draft && submission.is_some();
        let is_excused = standing.adjustments.iter().any(|it| it.excuses_lateness);
        let penalty =
            late.filter(|_| !is_excused).map(|late| policy.penalty(late, grade.max_score));
        (standing.late, standing.penalty) = (late, penalty.unwrap_or_default().min(grade.score));
        let added: f64 = standing.adjustments.iter().map(|it| it.points).sum();
        grade.score = Points::from((f64::from(grade.score - standing.penalty) + added).max(0.0));
    }
}

fn unique(id: String, taken: &mut HashSet<String>) -> String {
    let mut ids = [id.clone()].into_iter().chain((2..).map(|count| format!("{id}-{count}")));
    ids.find(|id| taken.insert(id.clone())).expect("the numbers do not run out")
}

/// With the steps of `other`, and no points.
fn missing(other: &Grade) -> Grade {
    let empty = |step: &StepGrade| StepGrade::empty(step.step, step.function, step.max_score);
    let blank = Grade::of(other.steps.iter().map(empty).collect());
    Grade { status: Status::Missing, max_score: other.max_score, ..blank }
}

/// The rows that each id stands for.
struct Ids {
    /// A submission's id stands for everyone whose work it is.
    submissions: HashMap<String, Vec<usize>>,
    people: HashMap<String, BTreeSet<usize>>,
    labels: Vec<String>,
}

impl Ids {
    fn of(rows: &[Row]) -> Ids {
        let labels = rows.iter().map(|row| format!("{} ({})", row.id, row.name)).collect();
        let mut ids = Ids { submissions: HashMap::new(), people: HashMap::new(), labels };
        let places: HashMap<_, _> = (rows.iter().enumerate())
            .filter(|(_, row)| row.standing.replaced_by.is_none() && row.submission.is_some())
            .map(|(index, row)| (row.identity(), index))
            .collect();
        for (index, row) in rows.iter().enumerate() {
            // An adjustment follows a person to their later submission.
            let own = row.upload().and_then(|_| places.get(&row.identity()));
            let (index, platform_id) = (own.copied().unwrap_or(index), row.personal_platform_id());
            let number =
                platform_id.map(|id| id.trim_start_matches(|next: char| !next.is_ascii_digit()));
            let Standing { student_id, email, .. } = &row.standing;
            for id in [&*row.id, student_id, email].into_iter().chain(platform_id).chain(number) {
                ids.people.entry(plain_id(id)).or_default().insert(index);
            }
            if let Some(upload) = row.upload() {
                ids.submissions.entry(upload.id.clone()).or_default().push(index);
            }
        }
        ids.people.remove("");
        ids
    }

    fn find(&self, Line { number, id, .. }: &Line) -> Result<Vec<usize>> {
        if let Some(team) = self.submissions.get(id) {
            return Ok(team.clone());
        }
        match Vec::from_iter(self.people.get(&plain_id(id)).into_iter().flatten().copied())[..] {
            [one] => Ok(vec![one]),
            [first, second, ..] => bail!(
                "line {number}: the id {id:?} fits both {} and {}",
                self.labels[first],
                self.labels[second]
            ),
            [] => {
                let known = BTreeSet::from_iter(self.people.keys().map(String::as_str));
                let nearest = nearest(&plain_id(id), known.into_iter());
                let hint =
                    nearest.map_or_else(String::new, |near| format!("; the nearest is {near:?}"));
                bail!("line {number}: nobody has the id {id:?}{hint}")
            }
        }
    }
}
