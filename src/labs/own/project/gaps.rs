//! Writes a test for each difference that was found, and keeps those that hold up.

use std::collections::HashSet;

use anyhow::Result;

use super::layout::Layout;
use super::suite::{self, Mutant, Suite};
use super::writer::{Test, Writer};
use crate::labs::own::naming::test_name;
use crate::labs::own::session::Session;
use crate::labs::own::survivors::{self, Search};

/// After so many runs beside the user's tests, the new ones are given up.
const MOST_RUNS: usize = 60;

pub struct Gap {
    pub test: Test,
    /// The indices of the survivors that it fails on.
    pub survivors: Vec<usize>,
}

/// Each passes on the original in two unlike processes, and fails on some mutant.
pub fn tests(
    writer: &Writer,
    missed: &[&Mutant],
    searches: &[Search],
    session: &Session,
) -> Result<Vec<Gap>> {
    let (mut originals, mut of_mutants) =
        ([session.another(), session.reordered().in_another_time_zone()], session.another());
    let (mut gaps, mut taken) = (Vec::new(), HashSet::new());
    for group in survivors::by_script(searches) {
        let (found, name) = (
            Vec::from_iter(group.iter().map(|it| it.1)),
            test_name(group[0].1, "raises", &mut taken),
        );
        let mut passes = |test: &Test| {
            originals
                .iter_mut()
                .all(|it| matches!(it.test(&writer.file(&[test])), Ok(Ok(Some(true)))))
        };
        let ways = [true, false]
            .map(|is_whole| Test { name: name.clone(), lines: writer.lines(&found, is_whole) });
        let Some(test) = ways.into_iter().find(|test| passes(test)) else { continue };
        let mut survivors = Vec::new();
        for (index, _) in group {
            let is_loaded = of_mutants.mutate(&missed[index].edit)?.is_ok();
            let fails = is_loaded
                && matches!(of_mutants.test(&writer.file(&[&test])), Ok(Ok(Some(false)) | Err(_)));
            survivors.extend(fails.then_some(index));
        }
        gaps.extend((!survivors.is_empty()).then_some(Gap { test, survivors }));
    }
    Ok(gaps)
}

/// Leaves out each that fails before or after the user's `own` tests, or makes one of those fail.
pub fn fit_in(
    gaps: &mut Vec<Gap>,
    writer: &Writer,
    (layout, suite): (&Layout, &mut Suite),
    own: &[&suite::Test],
) -> Result<()> {
    // They share a module with tests that may be named alike.
    let text = writer.file(&Vec::from_iter(gaps.iter().map(|gap| &gap.test)));
    let text =
        text.replace("def test_", "def test_new_").replace("class TestGaps(", "class TestNewGaps(");
    let name = |gap: &Gap| {
        format!(
            "{}::{}test_new_{}",
            layout.host,
            if layout.needs_pytest { "" } else { "TestNewGaps::" },
            gap.test.name
        )
    };
    let mut run = |before: &[Gap], after: &[Gap]| {
        let names = Vec::from_iter(
            before
                .iter()
                .map(name)
                .chain(own.iter().map(|test| test.name.clone()))
                .chain(after.iter().map(name)),
        );
        suite.first_failure(&text, &Vec::from_iter(names.iter().map(String::as_str)), own)
    };
    for _ in 0..MOST_RUNS {
        let Some(failed) = (if gaps.is_empty() { None } else { run(gaps, gaps)? }) else {
            return Ok(());
        };
        let culprit = match failed.checked_sub(gaps.len()) {
            None => failed,
            Some(index) if index >= own.len() => index - own.len(),
            Some(_) => {
                let (mut harmless, mut harmful) = (0, gaps.len());
                while harmless + 1 < harmful {
                    let middle = harmless.midpoint(harmful);
                    *(if run(&gaps[..middle], &[])?.is_some() {
                        &mut harmful
                    } else {
                        &mut harmless
                    }) = middle;
                }
                harmless
            }
        };
        gaps.remove(culprit);
    }
    gaps.clear();
    Ok(())
}
