use super::{by_team, course, each, handed_in, marks};
use crate::course::class::Class;
use crate::course::lateness::{Lateness, Timing};
use crate::course::rubric::Rubric;
use crate::course::upload::Platform::{Canvas, Moodle};

const DUE: &str = "due = 2026-03-02T12:00:00+01:00\npercent_per_day = 10";

fn seconds_late(class: &Class) -> String {
    let told =
        |late: Lateness| late.seconds.map_or("some".to_owned(), |seconds| seconds.to_string());
    each(class, |row| row.standing.late.map(told).unwrap_or_default())
}

/// Each person has a status, a due date and a time of submission. The last two are a day and a time in March.
fn in_moodle(people: &[[&str; 3]], late: &str) -> Class {
    let date = |text: &str| match text.split_once(' ') {
        Some((day, time)) => format!("Monday, {day} March 2026, {time}"),
        None => "-".to_owned(),
    };
    let mut sheet =
        "Identifier,Full name,Status,Due date,Last modified (submission),Grade,Maximum grade\n"
            .to_owned();
    for (number, [status, due, at]) in (1..).zip(people) {
        sheet += &format!("Participant {number},P,{status},{:?},{:?},,10\n", date(due), date(at));
    }
    let graded =
        Vec::from_iter((1..=people.len()).map(|at| handed_in(Moodle, &format!("P_{at}"), 10.0)));
    course(&sheet, "", late).class(&graded)
}

#[test]
fn each_day_begun_after_the_grace_costs_its_share_up_to_the_limit_and_the_score() {
    let policy =
        "due = '2026-03-02T12:00Z'\ngrace_minutes = 10\npercent_per_day = 15\nmost_percent = 50";
    let told = |time: &str, score, adjustments| {
        let at = format!("2026-03-{time}Z").parse().ok();
        let graded = by_team(1, &[], score).with(|it| it.origin.upload.submitted_at = at);
        each(&course("", adjustments, policy).class([&graded]), |row| {
            let late = row.standing.late.map(|late| late.to_string());
            format!("{} less {}: {}", row.mark(), row.standing.penalty, late.unwrap_or_default())
        })
    };
    assert_eq!(told("01T12:00:00", 9.0, ""), "9 less 0: ");
    assert_eq!(told("02T12:00:00", 9.0, ""), "9 less 0: ");
    assert_eq!(told("02T12:10:00", 9.0, ""), "9 less 0: 10 min late");
    assert_eq!(told("02T12:10:01", 9.0, ""), "7.5 less 1.5: 11 min late");
    assert_eq!(told("03T12:10:00", 9.0, ""), "7.5 less 1.5: 1 d 10 min late");
    assert_eq!(told("03T14:00:00", 9.0, ""), "6 less 3: 1 d 2 h late");
    assert_eq!(told("09T12:00:00", 9.0, ""), "4 less 5: 7 d late");
    assert_eq!(told("09T12:00:00", 2.0, "submission_1,1,"), "1 less 2: 7 d late");
    assert_eq!(told("09T12:00:00", 9.0, "submission_1,Excuse-Late,"), "9 less 0: 7 d late");
}

#[test]
fn work_that_is_late_by_an_unknown_time_costs_one_day() {
    let late = handed_in(Canvas, "a_1", 9.0).with(|it| it.origin.upload.is_late = true);
    let class = course("", "", DUE).class([&late, &handed_in(Canvas, "b_2", 9.0)]);
    assert_eq!(marks(&class), "a_1=8|b_2=9");
    assert_eq!(class.submissions[0].standing.late.unwrap().to_string(), "late");
}

#[test]
fn moodle_s_status_tells_how_late_the_work_is_and_whether_it_is_a_draft() {
    let statuses = [
        "Submitted for grading - 1 year 2 days late - Graded",
        "Submitted for grading - 3 hours 4 mins late",
        "Draft (not submitted) - 5 secs late",
        "No submission - Assignment is overdue by: 3 days",
        "Submitted for grading - 2 days early",
    ];
    let class = in_moodle(&statuses.map(|status| [status, "", ""]), "");
    assert_eq!(seconds_late(&class), "31708800|11040|5|some|");
    assert_eq!(
        each(&class, |row| row.standing.is_draft.to_string()),
        "false|false|true|false|false"
    );
    let is_known = statuses.map(|status| Timing::of_moodle(status, "", "").is_known);
    assert_eq!(is_known, [true, true, true, false, true]);
}

#[test]
fn the_rubric_s_due_time_is_for_those_with_no_extension_and_no_override() {
    let by = |dues: &[&str]| {
        let people = Vec::from_iter(dues.iter().map(|due| ["Submitted", due, "2 12:01 PM"]));
        seconds_late(&in_moodle(&people, DUE))
    };
    assert_eq!(by(&["", "", "9 12:00"]), "60|60|");
    assert_eq!(by(&["9 12:00", "9 12:00", "16 12:00"]), "60|60|");
    assert_eq!(by(&["9 12:00", "16 12:00"]), "|");
    assert_eq!(by(&["9 12:00", "9 12:00", "2 12:00"]), "||60");
    assert_eq!(by(&["9 12:00", "9 12:00", "2 12:01"]), "60|60|");
    let extended = ["Submitted - Extension granted until: later", "", "2 12:01"];
    assert_eq!(seconds_late(&in_moodle(&[extended], DUE)), "");
}

#[test]
fn gradescope_s_roster_tells_how_late_the_work_is() {
    let roster = "Name,SID,Lateness (H:M:S)\nA,1,26:05:07\nB,2,00:00:00\nC,3,\n";
    let graded = ["1", "2", "3"].map(|id| handed_in(None, id, 10.0));
    assert_eq!(seconds_late(&course(roster, "", "").class(&graded)), "93907||");
    assert_eq!(["0:0:0", ""].map(|cell| Timing::of_gradescope(cell).is_known), [true, false]);
}

#[test]
fn a_policy_has_percentages_and_a_due_time_with_an_offset() {
    let told = |late| {
        let policy = course("", "", late).late_policy.unwrap();
        (policy.has_penalty(), policy.has_due_time())
    };
    assert_eq!([told(""), told(DUE)], [(false, false), (true, true)]);
    for late in ["percent_per_day = 101", "most_percent = -1", "due = 2026-03-02T12:00:00"] {
        assert!(Rubric::read(&format!("late.{late}"), None).is_err(), "{late}");
    }
}
