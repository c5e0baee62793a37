use std::io::{Cursor, read_to_string};

use super::{CANVAS, MOODLE, by_team, course, handed_in};
use crate::course::class::{Course, Graded};
use crate::course::files::CourseFiles;
use crate::course::upload::Platform::{Canvas, Moodle};
use crate::report::class::imports::Imports;

fn of<T>(course: Course, scales: bool, graded: &[Graded], ask: impl Fn(&Imports) -> T) -> T {
    let files = CourseFiles { course, scales, kept: Vec::new() };
    ask(&Imports::of(&files.course.class(graded), &files))
}

fn lines(file: Option<String>) -> String {
    file.map_or("none".to_owned(), |file| Vec::from_iter(file.lines().skip(1)).join("|"))
}

fn canvas(roster: &str, graded: &[Graded]) -> String {
    of(course(roster, "", ""), true, graded, |it| lines(it.canvas()))
}

fn moodle(roster: &str, adjustments: &str, graded: &[Graded]) -> String {
    of(course(roster, adjustments, ""), true, graded, |it| lines(it.moodle()))
}

#[test]
fn canvas_gets_each_sure_mark_scaled_and_no_row_for_any_other() {
    let one = || handed_in(Canvas, "one_101", 3.33);
    assert_eq!(canvas(CANVAS, &[one(), handed_in(Canvas, "x_5", 0.0)]), "One,101,A,6.66|x,5,,0");
    assert_eq!(
        of(course(CANVAS, "", ""), false, &[one()], |it| it.canvas().unwrap()),
        "Student,ID,Section,Lab (7)\nOne,101,A,3.33\n"
    );
    let moved = "ID,Lab (7),Student,Section\n,20,Points\u{a0}Possible,\n101,,One,A";
    assert_eq!(canvas(moved, &[one()]), "One,101,A,6.66");
    let stale = |it: &mut Graded| it.other_rubric = true;
    for doubtful in [one().held(), one().refused(), one().with(stale)] {
        assert_eq!(canvas(CANVAS, &[doubtful]), "");
    }
    assert_eq!(canvas(&CANVAS.replace("A,\nTwo", "A,ex\nTwo"), &[one()]), "");
    assert_eq!(canvas(CANVAS, &[one().with(stale).with(|it| it.rubric = None)]), "One,101,A,6.66");
    let later = handed_in(Canvas, "again_101", 1.0).with(|it| it.origin.run = 2);
    assert_eq!(canvas(CANVAS, &[one(), later]), "One,101,A,2");
    assert_eq!(
        canvas(&CANVAS.replace("Lab (7)", "Quiz (7)"), &[one()]),
        "    Points Possible,,,10|One,101,A,3.33"
    );
}

#[test]
fn canvas_gets_no_number_that_may_not_be_a_student_s_id_there() {
    let of_team = || {
        handed_in(Canvas, "team_3", 1.0).with(|it| it.origin.upload.next_number = "555".to_owned())
    };
    let anonymous =
        handed_in(Canvas, "anon_4", 1.0).with(|it| it.origin.upload.is_anonymous = true);
    assert_eq!([CANVAS, ""].map(|roster| canvas(roster, &[of_team()])), ["", "team,3,,1"]);
    assert_eq!(
        [CANVAS, ""].map(|roster| canvas(roster, &[handed_in(None, "ann", 1.0)])),
        ["", "ann,,,1"]
    );
    assert_eq!(canvas("", &[anonymous, handed_in(Moodle, "a_31", 1.0)]), "none");
    assert_eq!(canvas(MOODLE, &[handed_in(Moodle, "One_31", 1.0)]), "none");
}

#[test]
fn moodle_gets_each_sure_mark_up_to_its_maximum_and_keeps_the_teacher_s_comment() {
    let graded = [handed_in(Moodle, "One_31", 3.33), handed_in(Moodle, "Two_32", 1.0).held()];
    let with = |maximum: &str, comment: &str, adjustments| {
        let roster = MOODLE.replacen("20,-,", &format!("{maximum},-,{comment}"), 1);
        moodle(&roster, adjustments, &graded)
            .replace("Participant 31,One,Submitted for grading,,", "")
    };
    let own = "Score: 3.33 / 10. (Marked by samekey.)";
    assert_eq!(with("20", "", ""), format!("6.66,20,-,{own}"));
    assert_eq!(with("\"20,0\"", "=Good", ""), "\"6,66\",\"20,0\",-,=Good");
    assert_eq!(
        with("20", "A. Score: 1. (Marked by samekey.) B.", ""),
        format!("6.66,20,-,A. {own} B.")
    );
    assert_eq!(
        with("20", "", "31,9,<\\"),
        "20,20,-,Score: 12.33 / 10. Adjusted by +9: &lt;&#92;. (Marked by samekey.)"
    );
    assert!(
        moodle(&MOODLE.replace("One", "=One"), "", &graded).starts_with("Participant 31,'=One,")
    );
    assert_eq!(moodle(CANVAS, "", &graded), "none");
}

#[test]
fn moodle_gets_feedback_for_each_sure_mark_and_a_team_s_has_no_member_s_adjustment() {
    let files = |roster: &str, graded: &[Graded]| {
        let Some(zip) =
            of(course(roster, "31,1,", ""), true, graded, |it| it.moodle_feedback().unwrap())
        else {
            return "none".to_owned();
        };
        let mut zip = zip::ZipArchive::new(Cursor::new(zip)).unwrap();
        let told = (0..zip.len()).map(|index| {
            let file = zip.by_index(index).unwrap();
            let name = file.name().unwrap().replace("_assignsubmission_file_/feedback.txt", "");
            format!("{name} {}", read_to_string(file).unwrap().lines().last().unwrap())
        });
        Vec::from_iter(told).join("|")
    };
    let (one, teams) =
        (|| handed_in(Moodle, "One_31", 5.0), &MOODLE.replace("grading,,", "grading,T_1,"));
    assert_eq!(files(MOODLE, &[one(), handed_in(Moodle, "x_5", 1.0)]), "One_31 Score: 6 / 10");
    assert_eq!(files(MOODLE, &[one().held()]), "none");
    assert_eq!(files(teams, &[handed_in(Moodle, "T 1_9", 5.0)]), "T 1_9 Score: 5 / 10");
    let from_elsewhere = [handed_in(Canvas, "one_101", 5.0)];
    assert_eq!(
        [MOODLE, teams, CANVAS].map(|roster| files(roster, &from_elsewhere)),
        ["One_31 Score: 6 / 10", "none", "none"]
    );
}

#[test]
fn an_instructor_is_warned_of_just_what_an_upload_would_do() {
    let [in_canvas, in_moodle] = [(Canvas, "one_101"), (Moodle, "One_31")]
        .map(|(platform, id)| move |score| handed_in(platform, id, score));
    let late = in_canvas(5.0).with(|it| it.origin.upload.is_late = true);
    let plain = |roster: &str| course(roster, "", "");
    let grouped = |adjustments| {
        let mut course = course(CANVAS, adjustments, "");
        course.roster.as_mut().unwrap().add_groups("canvas_user_id,group_name\n101,T").unwrap();
        course
    };
    let entered = |mark: &str| CANVAS.replace("A,\nTwo", &format!("A,{mark}\nTwo"));
    let graded_before = |mark: &str| MOODLE.replacen(",20", &format!("{mark},20"), 1);
    let table = [
        (plain(""), in_canvas(5.0), &[][..]),
        (plain(""), in_moodle(5.0), &["give Moodle's grading worksheet"]),
        (plain(CANVAS), in_canvas(10.0), &[]),
        (plain(CANVAS), in_canvas(0.0), &[]),
        (plain(CANVAS), in_canvas(11.0), &["Canvas's maximum: one_101 (22).$"]),
        (plain(MOODLE), in_moodle(11.0), &["One_31 (22). Moodle takes no such mark"]),
        (plain(MOODLE), in_moodle(5.0), &[]),
        (plain(MOODLE), in_moodle(0.0), &["mark of 0|have theirs: One_31."]),
        (plain(MOODLE), handed_in(Moodle, "x_5", 0.0), &[]),
        (plain(&entered("10")), in_canvas(5.0), &[]),
        (plain(&entered("20")), in_canvas(11.0), &["maximum", "one_101 (20 to 22)"]),
        (plain(&graded_before("20")), in_moodle(11.0), &["maximum", "tick the box"]),
        (plain(&graded_before("3")), in_moodle(5.0), &["One_31 (3 to 10)", "tick the box"]),
        (plain(&MOODLE.replacen("-,", "-,Seen", 1)), in_moodle(5.0), &["tick the box"]),
        (grouped(""), in_canvas(5.0), &[]),
        (grouped("101,1,"), in_canvas(5.0), &["each student individually"]),
        (course(CANVAS, "101,1,", ""), in_canvas(5.0), &[]),
        (course(CANVAS, "", "percent_per_day = 1"), late.clone(), &["a late policy in Canvas"]),
        (course(MOODLE, "", "percent_per_day = 1"), late, &[]),
        (
            plain(&CANVAS.replace("Lab", "Quiz")),
            in_canvas(5.0),
            &[r#"the rubric's title: "Quiz"."#],
        ),
        (plain("Student,ID,Section\nOne,101,"), in_canvas(5.0), &[]),
        (plain("Name,SID,Quiz (7)\nOne,71,"), by_team(1, &[["One", "71", ""]], 5.0), &[]),
    ];
    for (index, (course, graded, expected)) in table.into_iter().enumerate() {
        let warnings = of(course, true, &[graded], |it| it.warnings());
        let fits = |(warning, parts): (&String, &&str)| {
            parts.split('|').all(|part| format!("{warning}$").contains(part))
        };
        assert!(
            warnings.len() == expected.len() && warnings.iter().zip(expected).all(fits),
            "{index}: {warnings:?}"
        );
    }
    let unscaled =
        |roster: &str| of(plain(roster), false, &[in_canvas(5.0)], |it| it.warnings().concat());
    assert!(
        unscaled(CANVAS).starts_with(
            "Canvas's maximum for this assignment is 20, and these marks are out of 10."
        )
    );
    assert_eq!(unscaled(&CANVAS.replace(",20", ",10")), "");
}
