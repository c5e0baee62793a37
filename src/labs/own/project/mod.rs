//! Audits a Python project: runs its tests on each mutant, and writes a test for each survivor.

mod gaps;
mod layout;
mod suite;
mod writer;

use std::collections::{BTreeMap, HashSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::json;

use super::interface::Type;
use super::session::Session;
use super::survivors::{self, Effort, Entry, Explanation, Load, Program, Search, Survivor};
use crate::engine::deadline::Deadline;
use crate::engine::evidence::Evidence;
use crate::engine::worker::Launch;
use crate::engine::worker::python::Python;
pub use layout::Layout;
pub use suite::{Mutant, Outcome};
use suite::{Suite, Survey};
use writer::Writer;

/// In calls for each entry: with the types that the tests use, and then with any value where a type was guessed.
const ROUNDS: [&[usize]; 2] = [&[60, 400], &[60, 400, 1_200]];
const USUAL_SURVIVORS: f64 = 80.0;
const MOST_PROCESSES: usize = 8;

pub struct Auditing<'a> {
    pub layout: &'a Layout,
    /// It has the scripts of [`materials`].
    pub python: &'a Python,
    pub effort: Effort,
    pub deadline: Deadline,
    /// If set, a test that fails on the unchanged code is left out. Otherwise it stops the audit.
    pub sets_aside_failures: bool,
    /// Is told how many mutants there are, each time that one has been tested.
    pub progress: &'a (dyn Fn(usize) + Sync),
}

pub struct Audited {
    /// Each one that was missed has an explanation.
    pub mutants: Vec<(Mutant, Outcome, Option<Explanation>)>,
    pub texts: BTreeMap<String, String>,
    /// A module with the tests for all the gaps, if there are any.
    pub tests: Option<String>,
}

/// What `samekey_outline.py` finds.
#[derive(Deserialize)]
struct Outline {
    entries: Vec<Entry>,
    types: BTreeMap<String, Type>,
    /// Each call and parameter that has no annotation.
    guessed: HashSet<(String, String)>,
    /// By a call's name or a file's, why no script can reach it.
    obstacles: BTreeMap<String, String>,
    given: Given,
}

#[derive(Deserialize)]
struct Given {
    homes: BTreeMap<String, [String; 2]>,
    records: serde_json::Value,
}

pub fn materials() -> &'static crate::engine::materials::Materials {
    super::lab::leak(super::scripts::for_project())
}

impl Auditing<'_> {
    pub fn run(&self) -> Result<Audited> {
        ensure!(cfg!(unix), "the audit of Python code needs Linux or macOS");
        let launch = self.tests_launch();
        let mut suite = Suite::new(&launch, self.layout);
        let Survey { tests, mutants, texts, imports } = suite.survey()?;
        let (passing, failing): (Vec<_>, Vec<_>) =
            tests.iter().partition(|test| test.failure.is_none());
        let failures = failing.iter().take(5).map(|test| {
            format!("\n{}: {:.200}", test.name, test.failure.as_deref().unwrap_or_default())
        });
        ensure!(
            self.sets_aside_failures || failing.is_empty(),
            "the tests must pass on the unchanged code first. If they need the network or other folders, pass --no-sandbox.{}",
            String::from_iter(failures)
        );
        ensure!(
            self.sets_aside_failures || !passing.is_empty(),
            "no test was found in {}",
            Vec::from_iter(self.layout.tests.keys().cloned()).join(", ")
        );
        let (next, first, outline) =
            (AtomicUsize::new(0), Mutex::new(Some(suite)), Mutex::new(None));
        let work = |_| {
            let first = first.lock().expect("no holder panics").take();
            let mut suite = match first {
                Some(mut suite) => suite
                    .outline::<Outline>()
                    .map(|own| *outline.lock().expect("no holder panics") = Some(own))
                    .map(|()| suite)?,
                None => Suite::new(&launch, self.layout),
            };
            let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                .take_while(|index| *index < mutants.len());
            let each =
                indices.map(|index| Ok((index, suite.try_mutant(&mutants[index], &passing)?)));
            each.inspect(|_| (self.progress)(mutants.len())).collect::<Result<Vec<_>>>()
        };
        let outcomes = (0..rayon::current_num_threads().min(MOST_PROCESSES))
            .into_par_iter()
            .with_max_len(1)
            .map(work);
        let outcomes = BTreeMap::from_iter(outcomes.collect::<Result<Vec<_>>>()?.concat());
        let missed = Vec::from_iter(
            mutants
                .iter()
                .zip(outcomes.values())
                .filter(|(_, it)| **it == Outcome::Missed)
                .map(|(it, _)| it),
        );
        let (explained, written) = self.explain(
            &missed,
            &outline.into_inner().expect("no holder panics").expect("the first suite has read it"),
            &self.layout.with(imports.modules, imports.paths),
            &passing,
        )?;
        let mut explained = explained.into_iter();
        let row = |(mutant, outcome)| {
            (mutant, outcome, if outcome == Outcome::Missed { explained.next() } else { None })
        };
        Ok(Audited {
            mutants: mutants.into_iter().zip(outcomes.into_values()).map(row).collect(),
            texts,
            tests: written,
        })
    }

    fn launch(&self, script: &str) -> Launch {
        Launch {
            deadline: self.deadline.clone(),
            ..self.python.launch(script, &self.layout.root, &[])
        }
    }

    /// Tests may start programs.
    fn tests_launch(&self) -> Launch {
        let mut launch = self.launch("project_tests.py");
        launch.policy.is_toolchain = true;
        launch
    }

    fn explain(
        &self,
        missed: &[&Mutant],
        outline: &Outline,
        layout: &Layout,
        own: &[&suite::Test],
    ) -> Result<(Vec<Explanation>, Option<String>)> {
        let start = json!({"layout": layout, "homes": outline.given.homes, "records": outline.given.records});
        let session = Session::start("the code", self.launch("worker.py"), &start, 20_000);
        let survivor = |it: &&Mutant| Survivor {
            file: it.file.clone(),
            text: it.name.split_once(": ").unwrap_or_default().1.to_owned(),
            site: it.site,
            function: it.function,
            load: Load::Request(json!(it.edit)),
        };
        // A small project is audited in moments, and a large one has more to find.
        let effort = Effort {
            share: self.effort.share * (missed.len() as f64 / USUAL_SURVIVORS).clamp(0.6, 2.0),
            ..self.effort
        };
        let (survivors, mut searches) =
            (Vec::from_iter(missed.iter().map(survivor)), vec![Search::default(); missed.len()]);
        for (entries, rounds) in [outline.entries.clone(), widened(outline)].into_iter().zip(ROUNDS)
        {
            let program =
                Program { entries, types: outline.types.clone(), session: session.another() };
            survivors::search(program, &survivors, &mut searches, rounds, effort)?;
        }
        let obstacle = |it: &Mutant| {
            [it.owner.trim_end_matches(".__init__"), &it.file]
                .into_iter()
                .find_map(|name| outline.obstacles.get(name))
        };
        let mut explained = Vec::from_iter(
            missed
                .iter()
                .zip(&searches)
                .map(|(mutant, search)| search.without_test(obstacle(mutant))),
        );
        let writer = Writer {
            is_for_pytest: layout.needs_pytest,
            homes: &outline.given.homes,
            paths: layout.paths_to_add(),
        };
        let mut gaps = gaps::tests(&writer, missed, &searches, &session)?;
        gaps::fit_in(
            &mut gaps,
            &writer,
            (layout, &mut Suite::new(&self.tests_launch(), layout)),
            own,
        )?;
        for (index, test) in
            gaps.iter().flat_map(|gap| gap.survivors.iter().map(|index| (*index, &gap.test)))
        {
            let found = searches[index].found.clone().expect("a test is of something found");
            explained[index] =
                Explanation::Gap(Evidence::of(found, |_, _, _| None).into(), writer.file(&[test]));
        }
        Ok((
            explained,
            (!gaps.is_empty())
                .then(|| writer.file(&Vec::from_iter(gaps.iter().map(|gap| &gap.test)))),
        ))
    }
}

/// The entries with any text, and with any value wherever a type was guessed.
fn widened(outline: &Outline) -> Vec<Entry> {
    let mut entries = outline.entries.clone();
    for entry in &mut entries {
        entry.constants.has_unicode = true;
        for signature in &mut entry.signatures {
            for own in signature
                .parameters
                .iter_mut()
                .filter(|it| outline.guessed.contains(&(signature.name.clone(), it.name.clone())))
            {
                let (kind, open) = (own.kind.clone(), opened(&own.kind));
                own.kind = Type::Union(vec![kind.clone(), kind, open.clone(), open, any()]);
            }
        }
    }
    entries
}

fn any() -> Type {
    Type::Named("Any".to_owned())
}

/// The same containers, with anything in them.
fn opened(kind: &Type) -> Type {
    let inner = |kind: &Type| Type::Union(vec![opened(kind), any()]);
    match kind {
        Type::List(item) => Type::List(inner(item).into()),
        Type::Dict(keys, values) => Type::Dict(keys.clone(), inner(values).into()),
        Type::Tuple(items) => Type::Tuple(items.iter().map(inner).collect()),
        Type::Shape(fields) => Type::Shape(
            fields
                .iter()
                .map(|(name, kind, is_required)| (name.clone(), inner(kind), *is_required))
                .collect(),
        ),
        Type::Union(options) => Type::Union(options.iter().map(opened).collect()),
        Type::Int => Type::Union(vec![Type::Int, Type::Float]),
        _ => kind.clone(),
    }
}
