//! Finds the submissions whose code is the same. No mark depends on it.

use std::collections::{BTreeMap, BTreeSet};

use super::{Class, Row};
use crate::engine::points::Points;

const MOST_NAMED: usize = 3;

impl Row {
    /// `None` for an answer that earned nothing, as untouched starters do, or that no longer counts.
    fn code(&self) -> Option<(&str, &str)> {
        let origin = self.submission.as_ref().filter(|_| self.standing.replaced_by.is_none())?;
        let has_earned = self.grade.steps.iter().any(|step| step.score > Points::default());
        has_earned.then_some((origin.code.as_deref()?, &origin.upload.id))
    }
}

impl Class {
    /// The ids of the submissions that have each code, where several do. A team's counts once.
    pub fn same_code(&self) -> BTreeMap<&str, BTreeSet<&str>> {
        let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
        for (code, id) in self.submissions.iter().filter_map(Row::code) {
            groups.entry(code).or_default().insert(id);
        }
        groups.retain(|_, ids| ids.len() > 1);
        groups
    }

    pub(super) fn note_same_code(&mut self) {
        let groups = self.same_code();
        let others = |row: &Row| {
            let (code, own) = row.code()?;
            let others = groups.get(code)?.iter().filter(|id| **id != own);
            Some(others.take(MOST_NAMED).map(|id| (*id).to_owned()).collect())
        };
        let all = Vec::from_iter(self.submissions.iter().map(others));
        for (row, others) in self.submissions.iter_mut().zip(all) {
            row.standing.same_as = others.unwrap_or_default();
        }
    }
}
