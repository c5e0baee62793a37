//! Reads a rubric, and checks it against its lab.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};

use super::{PLATFORM_MARGIN_SECONDS, Rubric, SetName, VERSION, most_steps};
use crate::course::lateness::LatePolicy;
use crate::course::own_check::OwnCheck;
use crate::engine::lab::AnyLab;
use crate::engine::marks::Ruling;
use crate::engine::materials::Language;
use crate::engine::strategy::Sampling;
use crate::engine::submission::tree::has_extension;
use crate::engine::suggestion::nearest;
use crate::jobs::checks::own_mutants;

/// A rubric whose lab has not been opened yet.
pub struct Draft {
    pub rubric: Rubric,
    table: toml::Table,
}

impl Draft {
    /// An empty text gives the usual rubric.
    pub fn parse(text: &str) -> Result<Draft> {
        // Text that is copied from a web page has these for spaces.
        let text = &text.replace(['\u{a0}', '\u{202f}'], " ");
        let table = text.parse::<toml::Table>()?;
        let version = table.get("version").and_then(toml::Value::as_integer);
        if let Some(version) = version.filter(|version| !(1..=i64::from(VERSION)).contains(version))
        {
            bail!(
                "this is a rubric of version {version}, and this samekey reads versions 1 to {VERSION}"
            );
        }
        // Every version has the same keys, and is marked alike.
        let rubric = Rubric { version: VERSION, ..toml::from_str(text)? };
        ensure!(
            (1..=Sampling::MOST_CASES).contains(&rubric.cases),
            "cases must be from 1 to {}",
            Sampling::MOST_CASES
        );
        Ok(Draft { rubric, table })
    }

    /// Fills in the defaults that depend on the lab, and checks every name against it.
    pub fn for_lab(self, lab: &'static dyn AnyLab) -> Result<Rubric> {
        let Draft { rubric, table } = self;
        let mut rubric = Rubric { lab, lab_name: lab.name().to_owned(), ..rubric };
        if table.get("tests").and_then(|tests| tests.get("sets")).is_none() {
            rubric.tests.sets = vec![SetName(lab.sets()[0].0)];
        }
        if !table.contains_key("through") {
            rubric.through = rubric.most_through();
        }
        if !table.contains_key("title") && lab.materials().folder.is_some() {
            rubric.title = lab.name().to_owned();
        }
        let functions = rubric.lab().functions();
        for (name, points) in &rubric.points {
            ensure!(
                functions.contains(&name.as_str()),
                "unknown key `{name}` in [points], expected one of {}",
                functions.join(", ")
            );
            ensure!((0.0..=10_000.0).contains(points), "points.{name} must be from 0 to 10000");
        }
        let most = rubric.most_through();
        ensure!((1..=most).contains(&rubric.through), "through must be from 1 to {most}");
        ensure!(
            rubric.forbid.is_empty() || lab.materials().folder.is_some(),
            "[forbid] is only for a lab that is a folder"
        );
        ensure!(
            (0.1..=600.0).contains(&rubric.limits.seconds),
            "limits.seconds must be from 0.1 to 600"
        );
        ensure!(
            rubric.limits.memory_mib.is_none_or(|mib| (64..=1 << 20).contains(&mib)),
            "limits.memory_mib must be from 64 to 1048576"
        );
        for (name, points) in
            [("points", rubric.tests.points), ("own_points", rubric.tests.own_points)]
        {
            ensure!((0.0..=10_000.0).contains(&points), "tests.{name} must be from 0 to 10000");
        }
        for (name, seconds, least) in [
            ("total_seconds", rubric.limits.total_seconds, 1.0),
            ("platform_seconds", rubric.limits.platform_seconds, 2.0 * PLATFORM_MARGIN_SECONDS),
        ] {
            let fits = seconds.is_none_or(|seconds| (least..=86_400.0).contains(&seconds));
            ensure!(fits, "limits.{name} must be from {least} to 86400");
        }
        rubric.check_laws()?;
        rubric.late.iter().try_for_each(LatePolicy::check)?;
        let mut names = BTreeSet::from_iter(
            functions.into_iter().chain(["tests", own_mutants::NAME]).map(String::from),
        );
        for own @ OwnCheck { file, points, .. } in &rubric.checks {
            let name = own.check().name;
            ensure!(has_extension(file, "py"), "the check {file} is not a .py file");
            ensure!(
                (0.0..=10_000.0).contains(points),
                "the points for {file} must be from 0 to 10000"
            );
            ensure!(
                names.insert(name.clone()),
                "two parts of the mark are named {name}; give {file} another `name`"
            );
        }
        Ok(rubric)
    }
}

impl Rubric {
    /// The largest `through` that is taken. One rubric may serve several built-in labs.
    pub fn most_through(&self) -> u8 {
        most_steps().max(self.lab.steps().len() as u8)
    }

    fn check_laws(&self) -> Result<()> {
        let (lab, required) = (self.lab(), self.must_pass.iter().flat_map(|must| &must.laws));
        for name in self.laws.keys().chain(required.clone()) {
            let known = lab.laws();
            let nearest = nearest(name, known.iter().copied()).unwrap_or_default();
            ensure!(
                known.contains(&name.as_str()),
                "the {} lab has no law named `{name}`; the nearest is `{nearest}`",
                lab.name()
            );
        }
        for (name, price) in &self.laws {
            let is_simplest = lab.steps().iter().any(|step| step.laws[0] == name);
            ensure!(
                !is_simplest,
                "`{name}` is its step's simplest law, so it has no kind or weight: without it the step earns nothing"
            );
            let fits = price.weight.is_none_or(|weight| (0.0..=10.0).contains(&weight));
            ensure!(fits, "laws.{name}.weight must be from 0 to 10");
        }
        let (scheme, steps) = (self.scheme(), lab.untried_steps());
        for law in steps.iter().flat_map(|step| &step.laws) {
            let is_named = self.laws.keys().chain(required.clone()).any(|name| name == law.name);
            let Some(leniency) = law.leniency.filter(|_| is_named) else { continue };
            ensure!(
                scheme.ruling(leniency, Language::Other) == Ruling::Count,
                "`{}` costs nothing unless [leniencies] has {} = \"count\"",
                law.name,
                leniency.name
            );
        }
        let fits =
            self.must_pass.as_ref().is_none_or(|must| (0.0..=100.0).contains(&must.cap_percent));
        ensure!(fits, "must_pass.cap_percent must be from 0 to 100");
        Ok(())
    }
}
