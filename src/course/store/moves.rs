//! Whose marks a run has moved. It follows people, since a new submission may have a new id.

use std::collections::HashMap;

use crate::course::Notice;
use crate::course::adjustments::Adjustment;
use crate::course::class::{Identity, Row};
use crate::jobs::grade::Status;

/// Each person's mark before the run, under each of their identities.
pub struct EarlierMarks(HashMap<Identity, Earlier>);

#[derive(Clone)]
struct Earlier {
    mark: String,
    is_missing: bool,
    /// The adjustments that were the whole mark, because no work could be graded.
    in_place_of_work: Vec<Adjustment>,
}

impl EarlierMarks {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Row>) -> EarlierMarks {
        let marks = rows.into_iter().filter(counts).flat_map(|row| {
            let points = row.standing.adjustments.iter().filter(|it| it.points > 0.0);
            let earlier = Earlier {
                mark: row.mark(),
                is_missing: row.grade.status == Status::Missing,
                in_place_of_work: points.filter(|_| !has_work(row)).cloned().collect(),
            };
            row.identities().map(move |id| (id, earlier.clone()))
        });
        EarlierMarks(marks.collect())
    }

    pub fn moves(&self, rows: &[Row]) -> Vec<Notice> {
        let mut notices = Vec::new();
        for row in rows.iter().filter(counts).filter(|_| !self.0.is_empty()) {
            let (id, now) = (&row.id, row.mark());
            let earlier = row.identities().find_map(|id| self.0.get(&id));
            let Some(earlier) = earlier.filter(|it| !(it.is_missing && it.mark.is_empty())) else {
                if !now.is_empty() {
                    notices.push(Notice::News(format!("{id} is new, with {now}.")));
                }
                continue;
            };
            if earlier.mark != now {
                let [before, now] = [&earlier.mark, &now]
                    .map(|mark| if mark.is_empty() { "no mark" } else { mark });
                notices.push(Notice::News(format!("{id} moved from {before} to {now}.")));
            }
            let is_kept = |it: &Adjustment| row.standing.adjustments.contains(it);
            if has_work(row) && earlier.in_place_of_work.iter().any(is_kept) {
                notices.push(Notice::Warning(format!(
                    "{} had {} from --adjust alone, and now has work that adds to it. If those points stood in for the work, take them out and run this again.",
                    row.id, earlier.mark
                )));
            }
        }
        notices
    }
}

fn counts(row: &&Row) -> bool {
    row.standing.replaced_by.is_none()
}

fn has_work(row: &Row) -> bool {
    row.grade.status == Status::Graded
}
