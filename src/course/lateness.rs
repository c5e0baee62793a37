//! How late a submission was, and what that costs.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde::{Deserialize, Deserializer, Serialize, de};

use super::upload::Upload;
use crate::engine::points::Points;

const MINUTE: u64 = 60;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;

/// A rubric's `[late]`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LatePolicy {
    #[serde(deserialize_with = "due", skip_serializing_if = "Option::is_none")]
    due: Option<String>,
    grace_minutes: u32,
    /// The percentage of the maximum score that is lost for each late day or part of one.
    percent_per_day: f64,
    most_percent: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lateness {
    /// `None` if the work is known to be late but not by how much, as in a Canvas export.
    pub seconds: Option<u64>,
}

/// What a roster says of when one person handed in.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    seconds_late: Option<u64>,
    /// In the teacher's time zone, which Moodle does not name.
    submitted_at: Option<DateTime>,
    has_extension: bool,
    /// Their own in Moodle, in the same time zone.
    due: Option<DateTime>,
    /// The work was overdue when the roster was made, and so is late if it has come since.
    is_overdue: bool,
    /// The roster tells of their submission, in words that we can read.
    pub is_known: bool,
    /// They have uploaded work, and have not pressed Submit.
    pub is_draft: bool,
}

impl Default for LatePolicy {
    fn default() -> Self {
        LatePolicy { due: None, grace_minutes: 0, percent_per_day: 0.0, most_percent: 100.0 }
    }
}

/// Reads the due time, which may be a TOML time or a string.
fn due<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    let text = match toml::Value::deserialize(input)? {
        toml::Value::String(text) => text,
        other => other.as_datetime().map(ToString::to_string).unwrap_or_default(),
    };
    instant(&text).map_err(de::Error::custom)?;
    Ok(Some(text))
}

fn instant(text: &str) -> Result<(Timestamp, Offset)> {
    let read = || Some((text.parse().ok()?, Pieces::parse(text).ok()?.to_numeric_offset()?));
    read().context("expected a time with its offset from UTC, such as 2026-03-02T23:59:00+01:00")
}

impl LatePolicy {
    pub fn check(&self) -> Result<()> {
        for (name, percent) in
            [("percent_per_day", self.percent_per_day), ("most_percent", self.most_percent)]
        {
            ensure!((0.0..=100.0).contains(&percent), "late.{name} must be from 0 to 100");
        }
        Ok(())
    }

    /// The assignment's own due date. Once one student has an override, Moodle fills in everyone's. It is
    /// the rubric's if someone has that, and else the commonest. With a tie there is none.
    pub fn usual_due(&self, timings: impl Iterator<Item = Timing>) -> Option<DateTime> {
        let mut counts = BTreeMap::<_, usize>::new();
        timings.for_each(|timing| *counts.entry(timing.due).or_default() += 1);
        let is_the_rubrics = |own: &DateTime| {
            let (due, offset) = instant(self.due.as_ref()?).ok()?;
            // Moodle writes no seconds.
            Some(offset.to_timestamp(*own).ok()?.as_second().abs_diff(due.as_second()) < MINUTE)
        };
        let listed = counts.keys().flatten().copied().find(|own| is_the_rubrics(own) == Some(true));
        let most = counts.values().copied().max();
        counts.retain(|_, count| Some(*count) == most);
        listed.or(counts.keys().next().filter(|_| counts.len() == 1).copied().flatten())
    }

    /// Goes by the rubric's due time if it is theirs and the time of submission is known, and else by
    /// the platform's word.
    pub fn lateness(
        &self,
        upload: &Upload,
        timing: Timing,
        usual_due: Option<DateTime>,
    ) -> Option<Lateness> {
        let has_override = timing.due.is_some() && timing.due != usual_due;
        let by_rubric = || {
            let due = self.due.as_ref().filter(|_| !has_override && !timing.has_extension)?;
            let (due, offset) = instant(due).ok()?;
            let submitted_at =
                upload.submitted_at.or_else(|| offset.to_timestamp(timing.submitted_at?).ok())?;
            Some(u64::try_from(submitted_at.as_second() - due.as_second()).unwrap_or(0))
        };
        match by_rubric().or(timing.seconds_late) {
            Some(0) => None,
            Some(seconds) => Some(Lateness { seconds: Some(seconds) }),
            None => (upload.is_late || timing.is_overdue).then_some(Lateness { seconds: None }),
        }
    }

    /// Work that is late by an unknown time costs one day.
    pub fn penalty(&self, lateness: Lateness, max_score: Points) -> Points {
        let grace = u64::from(self.grace_minutes) * MINUTE;
        let days = lateness.seconds.map_or(1, |late| late.saturating_sub(grace).div_ceil(DAY));
        max_score.scaled((days as f64 * self.percent_per_day).min(self.most_percent) / 100.0)
    }

    pub fn has_penalty(&self) -> bool {
        self.percent_per_day > 0.0
    }

    pub fn has_due_time(&self) -> bool {
        self.due.is_some()
    }
}

impl Timing {
    /// `status` is as in `Submitted for grading - 2 days 3 hours late`.
    pub fn of_moodle(status: &str, submitted_at: &str, due: &str) -> Timing {
        let units =
            [("year", 365 * DAY), ("day", DAY), ("hour", HOUR), ("min", MINUTE), ("sec", 1)];
        let seconds = |pair: &[&str]| {
            let (_, unit) = units.iter().find(|(name, _)| pair[1].starts_with(name))?;
            Some(u64::from(pair[0].parse::<u32>().ok()?) * unit)
        };
        let late = status.split(" - ").find_map(|part| part.trim().strip_suffix(" late"));
        let formats = ["%A, %d %B %Y, %I:%M %p", "%A, %B %d, %Y, %I:%M %p", "%A, %d %B %Y, %H:%M"];
        let time = |text| formats.iter().find_map(|form| DateTime::strptime(form, text).ok());
        let states = ["Submitted", "Draft", "Reopened"];
        Timing {
            seconds_late: late.map(|time| {
                Vec::from_iter(time.split_whitespace()).windows(2).filter_map(seconds).sum()
            }),
            submitted_at: time(submitted_at),
            has_extension: status.contains("Extension"),
            due: time(due),
            is_overdue: status.contains("overdue"),
            is_known: states.iter().any(|state| status.starts_with(state)),
            is_draft: status.starts_with("Draft"),
        }
    }

    /// `lateness` is as in `26:05:00`.
    pub fn of_gradescope(lateness: &str) -> Timing {
        let parts = lateness.split(':').map(|part| part.parse::<u32>().map(u64::from));
        let seconds_late = match parts.collect::<Result<Vec<_>, _>>().as_deref() {
            Ok([hours, minutes, seconds]) => Some(hours * HOUR + minutes * MINUTE + seconds),
            _ => None,
        };
        Timing { seconds_late, is_known: seconds_late.is_some(), ..Timing::default() }
    }
}

impl fmt::Display for Lateness {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(seconds) = self.seconds else { return out.write_str("late") };
        let minutes = seconds.div_ceil(MINUTE);
        let parts = [(minutes / 1_440, "d"), (minutes / 60 % 24, "h"), (minutes % 60, "min")];
        let mut parts = parts.iter().filter(|(count, _)| *count > 0);
        parts.try_for_each(|(count, unit)| write!(out, "{count} {unit} "))?;
        out.write_str("late")
    }
}
