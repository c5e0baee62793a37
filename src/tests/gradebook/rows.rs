use super::{CANVAS, by_team, course, each, handed_in, marks};
use crate::course::adjustments;
use crate::course::class::{Course, Graded};
use crate::course::upload::Platform::{Canvas, Gradescope, Moodle};
use crate::jobs::grade::Status;

#[test]
fn every_student_has_a_row_and_no_work_is_a_blank_not_a_zero() {
    let graded = [handed_in(Canvas, "one_101", 0.0), handed_in(Canvas, "other_555", 3.0).refused()];
    let class = course(CANVAS, "", "").class(&graded);
    let told = each(&class, |row| {
        let (grade, standing) = (&row.grade, &row.standing);
        format!(
            "{} {} {} of {} {}",
            row.name,
            grade.status.name(),
            row.mark(),
            grade.max_score,
            standing.unmatched
        )
    });
    assert_eq!(told, "Two missing  of 10 false|One graded 0 of 10 false|other refused  of 10 true");
    let larger = graded[0].clone().with(|it| it.grade.max_score = 30.0.into());
    let class = course(CANVAS, "", "").class([&larger]);
    assert_eq!(each(&class, |row| row.grade.max_score.to_string()), "30|30");
    let shard = Course { shard: "1/2".parse().ok(), ..course(CANVAS, "", "") };
    assert_eq!(marks(&shard.class(&graded)), "one_101=0|other_555=");
    assert!(!course("", "", "").class(&graded).submissions[0].standing.unmatched);
}

#[test]
fn a_row_takes_the_roster_s_ids_unless_a_spreadsheet_has_shortened_them() {
    let told = |own: [&str; 3], listed: &str| {
        let class =
            course(&format!("Name,SID,Email\n{listed}"), "", "").class([&by_team(1, &[own], 1.0)]);
        each(&class, |row| {
            format!("{},{},{}", row.name, row.standing.student_id, row.standing.email)
        })
    };
    assert_eq!(told(["A Long Name", "0071", "A@x"], "Ann,71,a@x"), "Ann,0071,a@x");
    assert_eq!(told(["A", "71", "a@x"], "Ann,0071,"), "Ann,0071,a@x");
}

#[test]
fn of_one_person_s_submissions_the_latest_that_opens_counts() {
    let by_ann = |number, email| by_team(number, &[["Ann", "", email]], 1.0);
    let counting = |change: fn(&mut Graded)| {
        let class = course("", "", "").class([&by_ann(1, "a@x"), &by_ann(2, "A@x").with(change)]);
        each(&class, |row| row.standing.replaced_by.clone().unwrap_or_default())
    };
    let (first, second) = ("|submission_1", "submission_2|");
    assert_eq!(counting(|it| it.origin.run = 2), second);
    assert_eq!(counting(|it| it.origin.run = 0), first);
    assert_eq!(
        counting(|it| it.origin.upload.submitted_at = "2026-03-02T12:00Z".parse().ok()),
        second
    );
    assert_eq!(counting(|it| (it.origin.run, it.grade.status) = (2, Status::Refused)), first);
    assert_eq!(counting(|it| it.origin.upload.submitters[0].email = "b@x".to_owned()), "|");

    // Canvas's number is a person's, and Gradescope's is not.
    for (platform, expected) in [(Canvas, "|a_7"), (Gradescope, "|")] {
        let class =
            course("", "", "").class(&["a_7", "b_7"].map(|id| handed_in(platform, id, 1.0)));
        assert_eq!(
            each(&class, |row| row.standing.replaced_by.clone().unwrap_or_default()),
            expected
        );
    }
}

#[test]
fn an_adjustment_finds_its_person_by_any_of_their_ids_and_a_team_by_its_submission() {
    let members = [["Ann", "", "a@x"], ["Bo", "072", ""], ["Cy", "", ""], ["Cy", "", ""]];
    let team = [by_team(1, &members[..2], 5.0)];
    let adjusted = |lines| marks(&course("", lines, "").class(&team)).replace("submission_1/", "");
    assert_eq!(adjusted("A@x,1,\n72,-9,\na@x,0.5,"), "072=0|a@x=6.5");
    assert_eq!(adjusted("submission_1,1,"), "072=6|a@x=6");
    let namesakes = course("", "", "").class([&by_team(1, &members[2..], 5.0)]);
    assert_eq!(marks(&namesakes), "submission_1/1=5|submission_1/1-2=5");

    let moodle = [handed_in(Moodle, "a_31", 5.0)];
    assert_eq!(marks(&course("", "31,1,\nParticipant 31,1,", "").class(&moodle)), "a_31=7");
    let absent =
        course(CANVAS, "72,4,\n101,excuse-late,", "").class([&handed_in(Canvas, "x_5", 1.0)]);
    assert_eq!(marks(&absent), "101=|102=4|x_5=1");
}

#[test]
fn an_adjustment_follows_a_person_to_their_later_submission() {
    let by_ann =
        |(number, run)| by_team(number, &[["Ann", "", "a@x"]], 5.0).with(|it| it.origin.run = run);
    let graded = [(1, 1), (2, 3), (3, 2)].map(by_ann);
    let class = course("", "submission_1,1,\na@x,2,", "").class(&graded);
    assert_eq!(marks(&class), "submission_1=5|submission_2=8|submission_3=5");
}

#[test]
fn an_adjustment_for_nobody_or_for_two_is_refused() {
    let graded = [by_team(1, &[["Ann", "71", "a@x"]], 1.0), handed_in(Canvas, "bo_71", 1.0)];
    let error = |line| course("", line, "").check_adjustments(&graded).unwrap_err().to_string();
    assert_eq!(
        error("71,1,"),
        r#"line 2: the id "71" fits both bo_71 (bo) and submission_1 (Ann)"#
    );
    assert_eq!(error("bo_72,1,"), r#"line 2: nobody has the id "bo_72"; the nearest is "bo_71""#);
    assert!(error(",1,").contains("nobody has"));
    assert!(course("", "a@x,1,", "").check_adjustments(&graded).is_ok());
}

#[test]
fn a_line_of_adjustments_has_points_or_one_of_the_words() {
    let lines =
        |line| adjustments::read(&format!("id,points,reason\n{line}")).ok().map(|all| all.len());
    assert_eq!(["a,,", "a,-10000,", "a,1,why,"].map(lines), [0, 1, 1].map(Some));
    assert_eq!(["a,,why", "a,10001,", "a,2,5,why", "a,settle,"].map(lines), [None; 4]);
    assert!(adjustments::read("id,reason\na,why").is_err());
}

#[test]
fn only_its_own_word_settles_a_held_mark() {
    let held =
        handed_in(None, "a", 4.0).held().with(|it| it.origin.inputs = Some("3fa29c77".to_owned()));
    let told = |lines| {
        each(&course("", lines, "").class([&held]), |row| {
            format!("{} {:?}", row.mark(), row.held())
        })
    };
    for lines in ["", "a,1,", "a,settle-000000,"] {
        assert_eq!(told(lines), r#" Some("the disk was full")"#);
    }
    assert_eq!(told("a,1,\na,Settle-3fa29c,"), "5 None");
}

#[test]
fn the_grades_come_back_from_the_rows_without_their_adjustments() {
    let mut class = course(CANVAS, "101,2,", "").class([&handed_in(Canvas, "one_101", 5.0)]);
    let graded = class.clone().into_graded();
    assert_eq!(
        Vec::from_iter(graded.iter().map(|(id, it)| (&**id, it.grade.score))),
        [("one_101", 5.0.into())]
    );

    // Earlier releases stored only the row.
    let table = [
        (["a", "Ann", "Participant 3"], (Some(Moodle), "3", false)),
        (["a", "anon", ""], (None, "", false)),
        (["submission_3", "Ann", "3"], (Some(Gradescope), "3", false)),
        (["a", "Ann", "3"], (Some(Canvas), "3", false)),
        (["a", "anon", "3"], (Some(Canvas), "3", true)),
    ];
    for (words, expected) in table {
        let row = &mut class.submissions[1];
        ([row.id, row.name, row.platform_id], row.submission) = (words.map(String::from), None);
        let origin = class.clone().into_graded().remove(words[0]).unwrap().origin;
        let upload = &origin.upload;
        assert_eq!((upload.platform, &*upload.number, upload.is_anonymous), expected);
        assert_eq!((&*upload.name, origin.earned), (words[1], 7.0.into()));
    }
}

#[test]
fn feedback_files_have_names_that_differ_on_any_file_system() {
    let ids = ["A", "a", "b/\n", "com1", "comb", "nul.x"];
    let mut class = course("", "", "").class(&ids.map(|id| handed_in(None, id, 1.0)));
    class.submissions[1].feedback = Some("a.txt".to_owned());
    class.name_feedback();
    assert_eq!(
        each(&class, |row| row.feedback.clone().unwrap()),
        "A-2.txt|a.txt|b__.txt|_com1.txt|comb.txt|_nul.x.txt"
    );
}

#[test]
fn the_same_code_is_noted_unless_it_earned_nothing_or_is_one_team_s() {
    let coded =
        |graded: Graded, code: &str| graded.with(|it| it.origin.code = Some(code.to_owned()));
    let own = [("a", "x", 1.0), ("b", "x", 1.0), ("c", "y", 1.0), ("d", "z", 0.0), ("e", "z", 0.0)];
    let mut graded =
        Vec::from(own.map(|(id, code, score)| coded(handed_in(None, id, score), code)));
    graded.push(coded(by_team(1, &[["", "1", ""], ["", "2", ""]], 1.0), "w"));
    let class = course("", "", "").class(&graded);
    assert_eq!(each(&class, |row| row.standing.same_as.concat()), "b|a|||||");
    assert_eq!(Vec::from_iter(class.same_code().into_keys()), ["x"]);
}
