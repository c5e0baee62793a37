//! The lab as the registry holds it.

use super::case::Case;
use super::reference::{Reference, Replacement};
use super::subject::InProcess;
use super::{advice, blame, laws, mutants, with_value, wording};
use crate::engine::embedded::{self, Files};
use crate::engine::evidence::TestStyle;
use crate::engine::lab::Lab;
use crate::engine::law::promises;
use crate::engine::materials::{Language, Materials};
use crate::value::data::Lack;

pub static LAB: Lab<Case, Replacement> = Lab {
    materials: Materials {
        name: "loader",
        summary: "`key` and `load`, which load each fact once",
        leniencies: &[],
        advice: advice::ADVICE,
        is_served_by_default: true,
        module: "load_events",
        python_reference: include_str!("python/load_events.py"),
        python_worker: include_str!("python/worker.py"),
        plays_reference: false,
        python_modules: &[],
        python_lacks: &[Lack::Tables],
        rust: None,
        starter: |language| (language == Language::Python).then(starter),
        grades_suites: false,
        python_mutants: &[],
        ungraded_reference: None,
        folder: None,
    },
    steps: &laws::STEPS,
    subject: |replacement| Box::new(InProcess(move || Reference::new(replacement))),
    step_of: |replacement| if let Replacement::Key(_) = replacement { 1 } else { 2 },
    mutants: &[mutants::SET],
    alternatives: &[],
    blame: &blame::RULES,
    cases_with: &with_value::cases,
    write_test: |found, style, name| match style {
        TestStyle::Python => Some(wording::python_test(found, name)),
        TestStyle::PythonSnippet => Some(wording::python_snippet(found)),
        _ => None,
    },
};

fn starter() -> Files {
    let filled = |(name, text): (String, String)| {
        (name, text.replace("{promises}\n", &promises(&laws::STEPS)))
    };
    let events = (
        "events.csv".to_owned(),
        include_str!("../../../examples/events/synthetic.csv").to_owned(),
    );
    embedded::folder("src/labs/loader/starter", "")
        .into_iter()
        .map(filled)
        .chain([events])
        .collect()
}
