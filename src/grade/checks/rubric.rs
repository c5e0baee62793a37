use crate::grade::points::Points;
use crate::grade::rubric::{Hint, Rubric, Ruling};
use crate::law::Lesson;
use crate::law::review::Leniency;

fn read(text: &str) -> Rubric {
    Rubric::read(text, None).unwrap()
}

#[test]
fn each_setting_is_taken_up_to_its_limits_and_refused_beyond() {
    let table = [
        ("version", ["1", "1"], ["0", "2"]),
        ("cases", ["1", "100000"], ["0", "100001"]),
        ("through", ["1", "8"], ["0", "9"]),
        ("points.replay", ["0", "10000"], ["-1", "10001"]),
        ("limits.seconds", ["0.1", "600"], ["0.09", "601"]),
        ("limits.memory_mib", ["64", "1048576"], ["63", "1048577"]),
        ("tests.points", ["0", "10000"], ["nan", "10001"]),
    ];
    for (name, taken, refused) in table {
        let error = |value| Rubric::read(&format!("{name} = {value}"), None).err();
        assert!(taken.map(error).iter().all(Option::is_none), "{name}");
        assert!(
            refused.map(error).into_iter().all(|error| error.unwrap().to_string().contains(name))
        );
    }
}

#[test]
fn points_go_to_the_chosen_lesson_s_steps_as_far_as_it_goes() {
    let points =
        |rubric: Rubric| rubric.steps().map(|step| rubric.points(step)).collect::<Vec<_>>();
    assert_eq!(points(read("through = 2\npoints.canonical = 2.5")), [10.0, 2.5].map(Points::from));
    let loader = Rubric::read("points.load = 1", Some(Lesson::Loader)).unwrap();
    assert_eq!(points(loader), [10.0, 1.0].map(Points::from));
    assert!(Rubric::read("points.load = 1", None).is_err());
    let draw = read("seed = 7\ncases = 9").draw();
    assert_eq!((draw.seed, draw.cases), (7, 9));
}

#[test]
fn a_leniency_counts_if_the_rubric_is_strict_or_python_would_not_need_it() {
    let counts = |text, leniency| {
        [true, false].map(|is_python| read(text).ruling(leniency, is_python) == Ruling::Count)
    };
    assert_eq!(counts("", Leniency::UpperCaseHex), [false, false]);
    assert_eq!(counts("", Leniency::FloatSpelling), [true, false]);
    assert_eq!(counts("strict = true", Leniency::UpperCaseHex), [true, true]);
    assert_eq!(
        counts("strict = true\nleniencies.upper-case-hex = 'note'", Leniency::UpperCaseHex),
        [false, false]
    );
}

#[test]
fn the_missing_test_is_not_handed_over_unasked_where_it_would_earn_marks() {
    let hints = ["", "tests.points = 0.5", "tests = { points = 5, hint = 'test' }"];
    assert!(hints.map(|text| read(text).tests.hint()) == [Hint::Test, Hint::Step, Hint::Test]);
}
