use super::rubric::Rubric;
use crate::engine::marks::Ruling;
use crate::engine::materials::Language;
use crate::engine::points::Points;
use crate::engine::submission::Submission;
use crate::jobs::grade_tests::marks::Hint;
use crate::labs::LABS;
use crate::labs::requests::leniency;

fn read(text: &str) -> Rubric {
    Rubric::read(text, None).unwrap()
}

#[test]
fn each_setting_is_taken_up_to_its_limits_and_refused_beyond() {
    let table = [
        ("version", ["1", "2"], ["0", "3"]),
        ("limits.platform_seconds", ["60", "86400"], ["59", "86401"]),
        ("cases", ["1", "100000"], ["0", "100001"]),
        ("through", ["1", "8"], ["0", "9"]),
        ("points.replay", ["0", "10000"], ["-1", "10001"]),
        ("limits.seconds", ["0.1", "600"], ["0.09", "601"]),
        ("limits.memory_mib", ["64", "1048576"], ["63", "1048577"]),
        ("tests.points", ["0", "10000"], ["nan", "10001"]),
    ];
    for (name, taken, refused) in table {
        let error = |value| Rubric::read(&format!("{name} = {value}"), None).err();
        assert_eq!(taken.map(|value| error(value).is_none()), [true; 2], "{name}");
        assert!(
            refused.map(error).into_iter().all(|error| error.unwrap().to_string().contains(name))
        );
    }
}

#[test]
fn points_go_to_the_chosen_lab_s_steps_as_far_as_it_goes() {
    let points = |rubric: Rubric| rubric.scheme().points;
    assert_eq!(points(read("through = 2\npoints.canonical = 2.5")), [10.0, 2.5].map(Points::from));
    let loader = Rubric::read("points.load = 1", Some(LABS[1])).unwrap();
    assert_eq!(points(loader), [10.0, 1.0].map(Points::from));
    assert!(Rubric::read("points.load = 1", None).is_err());
    let settings = read("seed = 7\ncases = 9\nthrough = 3\nlimits.seconds = 0.5").settings(true);
    let told = (
        settings.sampling.seed,
        settings.sampling.cases,
        settings.through,
        settings.timeout.as_millis(),
    );
    assert_eq!(told, (7, 9, 3, 500));
}

#[test]
fn a_leniency_counts_if_the_rubric_is_strict_or_python_would_not_need_it() {
    let counts = |text, leniency| {
        [Language::Python, Language::Rust]
            .map(|language| read(text).scheme().ruling(leniency, language) == Ruling::Count)
    };
    assert_eq!(counts("", leniency::UPPER_CASE_HEX), [false, false]);
    assert_eq!(counts("", leniency::FLOAT_SPELLING), [true, false]);
    assert_eq!(counts("strict = true", leniency::UPPER_CASE_HEX), [true, true]);
    assert_eq!(
        counts("strict = true\nleniencies.upper-case-hex = 'note'", leniency::UPPER_CASE_HEX),
        [false, false]
    );
}

#[test]
fn the_missing_test_is_not_handed_over_unasked_where_it_would_earn_marks() {
    let hints = ["", "tests.points = 0.5", "tests = { points = 5, hint = 'test' }"];
    assert!(hints.map(|text| read(text).tests.hint()) == [Hint::Test, Hint::Step, Hint::Test]);
}

#[test]
fn a_name_that_no_lab_has_is_refused_with_its_line_and_the_choices() {
    let table = [
        ("tests.sets = ['other']", "expected one of `worksheet`, `field`, `loader`"),
        ("leniencies.other = 'note'", "expected one of `non-ascii-keys`, `any-exception`"),
    ];
    for (setting, choices) in table {
        let error = Rubric::read(&format!("\n{setting}"), None).err().unwrap().to_string();
        assert!(error.contains("line 2") && error.contains(choices), "{error}");
    }
}

#[test]
fn a_submission_has_45_seconds_unless_the_rubric_gives_it_another_limit() {
    let limit = |text| read(text).settings(false).time_limit.map(|limit| limit.as_secs());
    assert_eq!(["", "limits.total_seconds = 9"].map(limit), [Some(45), Some(9)]);
}

#[test]
fn a_digest_changes_only_with_what_changes_marks() {
    let digest = |text: &str| read(&format!("version = 2\n{text}")).digest(&Submission::default());
    for same in [
        "title = 'a'",
        "seed = 5",
        "feedback.show = 'hint'",
        "points.replay = 10",
        "limits.platform_seconds = 90",
    ] {
        assert_eq!(digest(same), digest(""), "{same}");
    }
    for other in [
        "through = 7",
        "limits.total_seconds = 90",
        "strict = true",
        "points.replay = 9",
        "laws.key-alphabet.weight = 2",
        "tests.points = 1",
    ] {
        assert_ne!(digest(other), digest(""), "{other}");
    }
    for version in ["", "version = 1"] {
        assert_eq!(read(version).digest(&Submission::default()), digest(""));
    }
}

#[test]
fn the_documented_defaults_are_the_usual_rubric() {
    let page = include_str!("../../docs/rubric.md");
    let defaults = page.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0;
    let digest = |text: &str| Rubric::read(text, None).unwrap().digest(&Default::default());
    assert_eq!(digest(defaults), digest("version = 2"));
    assert_ne!(
        digest(&defaults.replace("hex = \"note\"", "hex = \"count\"")),
        digest("version = 2")
    );
}

impl Rubric {
    /// For a built-in lab. `lab`, if given, takes the place of the file's own.
    pub fn read(
        text: &str,
        lab: Option<&'static dyn crate::engine::lab::AnyLab>,
    ) -> anyhow::Result<Rubric> {
        let draft = super::rubric::Draft::parse(text)?;
        let lab = lab.or(crate::labs::built_in(&draft.rubric.lab_name));
        draft.for_lab(lab.ok_or_else(|| anyhow::anyhow!("no such lab"))?)
    }
}
