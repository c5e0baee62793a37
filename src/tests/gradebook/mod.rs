//! From grades to marks and import files, with no grading. `.cargo/marks.toml` holds that code to these tests.

mod imports;
mod lateness;
mod rows;
mod totals;

use crate::course::adjustments;
use crate::course::class::{Class, Course, Graded, Origin, Row};
use crate::course::roster::Roster;
use crate::course::rubric::Rubric;
use crate::course::upload::{Platform, Submitter, Upload};
use crate::engine::marks::StepGrade;
use crate::engine::points::Points;
use crate::jobs::grade::{Grade, Status};

const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Lab (7)
Points Possible,,,,,20
One,101,0071,one@example.edu,A,
Two,102,0072,two@example.edu,B,
Test Student,199,,,A,
";

const MOODLE: &str =
    "Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (grade),Feedback comments
Participant 31,One,Submitted for grading,,,20,-,
Participant 32,Two,Submitted for grading,,,20,-,
";

/// Of one step that is worth 10 points.
fn grade(score: f64) -> Grade {
    let empty = StepGrade::empty(1, "valid_key", Points::from(10.0));
    Grade::of(vec![StepGrade { score: score.into(), ..empty }])
}

/// `id` is a name, and may have a number after a `_`.
fn handed_in(platform: impl Into<Option<Platform>>, id: &str, score: f64) -> Graded {
    let (name, number) = id.rsplit_once('_').unwrap_or((id, ""));
    let [id, name, number] = [id, name, number].map(String::from);
    let upload = Upload { id, name, number, platform: platform.into(), ..Upload::default() };
    let origin = Origin { upload, run: 1, earned: score.into(), ..Origin::default() };
    Graded { origin, rubric: Some("a".to_owned()), other_rubric: false, grade: grade(score) }
}

/// Each submitter is a name, a student id and an email.
fn by_team(number: u32, submitters: &[[&str; 3]], score: f64) -> Graded {
    let submitter = |words: &[&str; 3]| {
        let [name, student_id, email] = words.map(String::from);
        Submitter { name, student_id, email }
    };
    let graded = handed_in(Platform::Gradescope, &format!("submission_{number}"), score);
    graded.with(|it| it.origin.upload.submitters = submitters.iter().map(submitter).collect())
}

impl Graded {
    fn with(mut self, change: impl FnOnce(&mut Graded)) -> Graded {
        change(&mut self);
        self
    }

    fn held(self) -> Graded {
        self.with(|it| it.grade.held = Some("the disk was full".to_owned()))
    }

    fn refused(self) -> Graded {
        self.with(|it| it.grade.status = Status::Refused)
    }
}

/// Any of the three may be empty. `late` is the inside of a rubric's `[late]`.
fn course(roster: &str, adjustments: &str, late: &str) -> Course {
    Course {
        title: "Lab".to_owned(),
        late_policy: Rubric::read(&format!("[late]\n{late}"), None).unwrap().late,
        shard: None,
        roster: (!roster.is_empty()).then(|| Roster::read(roster).unwrap()),
        adjustments: adjustments::read(&format!("id,points,reason\n{adjustments}")).unwrap(),
    }
}

fn each(class: &Class, told: impl Fn(&Row) -> String) -> String {
    Vec::from_iter(class.submissions.iter().map(told)).join("|")
}

fn marks(class: &Class) -> String {
    each(class, |row| format!("{}={}", row.id, row.mark()))
}
