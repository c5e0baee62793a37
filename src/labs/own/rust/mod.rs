//! Writes a test for each survivor in a Rust crate.
//!
//! | stage | files |
//! | --- | --- |
//! | read what can be called | `modules`, `types`, `api`, `constants`, `entries` |
//! | build one program that makes the calls, on the original and on each mutant | `arguments`, `views`, `driver/`, `instrument`, `builds`, `cargo` |
//! | write the tests, and run them | `writer` |

mod api;
mod arguments;
mod builds;
mod cargo;
mod constants;
mod driver;
mod entries;
mod instrument;
mod modules;
mod types;
mod views;
mod writer;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::naming::test_name;
use super::session::Session;
use super::survivors::{self, Explanation, Load, Program, Search, Survivor};
use crate::engine::evidence::Evidence;
use crate::engine::sandbox::Policy;
use crate::engine::worker::Launch;
use api::Api;
use builds::Builds;
pub use cargo::{Cargo, Target};
use constants::{Examples, constants};
use driver::Part;
use instrument::Probes;
pub use modules::{Crate, unix_lines};
use writer::{Test, Writer};

/// In calls for each entry, with the usual number of cases.
const ROUNDS: [usize; 3] = [250, 2_500, 15_000];

/// A mutant that the user's tests miss.
pub struct Missed {
    /// The index of its file in the crate.
    pub file: usize,
    /// The byte at which its change starts.
    pub at: usize,
    pub mutated: String,
    /// The file with a panic where the change would take effect, for a mutant that no probe can follow.
    pub with_panic: Option<String>,
}

pub struct Auditing<'a> {
    pub krate: &'a Crate,
    pub missed: &'a [Missed],
    /// Every Rust file of the package, for the examples in them.
    pub files: &'a [PathBuf],
    /// The attribute that holds only with the features that were chosen, if any were.
    pub gate: Option<String>,
    pub policy: &'a Policy,
    pub effort: survivors::Effort,
}

impl Auditing<'_> {
    /// One for each of the missed. `taken` holds the names that tests have been given.
    pub fn explain(&self, cargo: Cargo, taken: &mut HashSet<String>) -> Result<Vec<Explanation>> {
        let (krate, probes) = (self.krate, Probes::of(self.krate));
        let place = |(id, own): (usize, &Missed)| {
            Some((
                id,
                (own.file, probes.place(own.file, &krate.files[own.file], own.at, &own.mutated)?),
            ))
        };
        let (switched, ending) =
            (self.missed.iter().enumerate().filter_map(place).collect(), cargo.prepare()?);
        let mut builds = Builds { krate, cargo, probes, policy: self.policy, switched, ending };
        let explained = self.explain_with(&mut builds, taken);
        builds.restore().and(explained)
    }

    fn explain_with(
        &self,
        builds: &mut Builds,
        taken: &mut HashSet<String>,
    ) -> Result<Vec<Explanation>> {
        let api = Api::read(self.krate);
        let places = BTreeMap::from_iter(
            builds.switched.iter().map(|(id, (_, place))| (*id, (place.site, place.function))),
        );
        let (launch, mut parts, obstacles) = self.build_driver(&api, builds)?;
        let mut survivors = Vec::new();
        for (id, own) in self.missed.iter().enumerate() {
            let load = match builds.switched.contains_key(&id) {
                true => Load::Request(json!(id)),
                false => Load::Apart(builds.build(&mut parts, Some((own.file, &own.mutated)))?),
            };
            let (file, place) =
                (self.krate.files[own.file].path.display().to_string(), places.get(&id));
            let line = |text: &str| {
                text.lines()
                    .nth(self.krate.files[own.file].text[..own.at].matches('\n').count())
                    .unwrap_or_default()
                    .to_owned()
            };
            survivors.push(Survivor {
                file,
                text: line(&self.krate.files[own.file].text) + &line(&own.mutated),
                site: place.map(|it| it.0),
                function: place.map_or((0, 0), |it| it.1),
                load,
            });
        }
        let mut searches = vec![Search::default(); survivors.len()];
        let usable = api
            .callables
            .iter()
            .enumerate()
            .filter(|(index, _)| !obstacles.contains_key(index))
            .map(|(_, it)| it);
        let entries = entries::entries((self.krate, &api), usable, &self.examples(), &|file| {
            self.constants(file)
        });
        let program = || Program {
            entries: entries.clone(),
            types: [(
                arguments::JSON.to_owned(),
                arguments::json_type(&self.krate.files[..self.krate.own_files]),
            )]
            .into(),
            session: session(&launch),
        };
        survivors::search(program(), &survivors, &mut searches, &ROUNDS, self.effort)?;
        let mut explained = Vec::new();
        for ((own, survivor), search) in self.missed.iter().zip(&survivors).zip(&mut searches) {
            if let (None, None, Some(with_panic)) = (survivor.site, &search.found, &own.with_panic)
            {
                // If it does not build with the panic, the compiler has reached it.
                if let Ok(launch) = builds.build(&mut parts, Some((own.file, with_panic))) {
                    let (panicking, reach) = (
                        Survivor {
                            load: Load::Apart(launch),
                            file: survivor.file.clone(),
                            text: String::new(),
                            ..*survivor
                        },
                        &mut [Search::default()],
                    );
                    survivors::search(program(), &[panicking], reach, &ROUNDS[..2], self.effort)?;
                    search.reached = usize::from(reach[0].found.is_some());
                }
            }
            let around = |(index, _): &(&usize, _)| matches!(&api.callables[**index].place, (file, range) if *file == own.file && range.contains(&own.at));
            explained.push(search.without_test(obstacles.iter().find(around).map(|(_, why)| why)));
        }
        self.add_tests(&api, builds, &searches, &mut explained, taken)?;
        Ok(explained)
    }

    /// Also gives the driver's parts, and why each of the other callables has none.
    fn build_driver(
        &self,
        api: &Api,
        builds: &mut Builds,
    ) -> Result<(Launch, Vec<Part>, BTreeMap<usize, String>)> {
        let (obstacles, mut parts) = (entries::obstacles(api, &BTreeSet::new()), Vec::new());
        let indices = || (0..api.callables.len()).filter(|index| !obstacles.contains_key(index));
        let caller = |index: usize, looks| {
            driver::caller(api, &api.callables[index], format!("call_{index}"), looks)
        };
        parts.extend(indices().map(|index| caller(index, true)));
        let mut launch = builds.build(&mut parts, None)?;
        let lacking = |parts: &[Part]| {
            BTreeSet::from_iter(
                indices().filter(|index| parts.iter().all(|it| it.name != format!("call_{index}"))),
            )
        };
        // It may be only the result that cannot be shown.
        if let blind @ [_, ..] = &Vec::from_iter(lacking(&parts))[..] {
            parts.extend(blind.iter().map(|index| caller(*index, false)));
            launch = builds.build(&mut parts, None)?;
        }
        let obstacles = entries::obstacles(api, &lacking(&parts));
        Ok((launch, parts, obstacles))
    }

    fn examples(&self) -> Examples {
        let mut examples = Examples::default();
        self.files.iter().flat_map(std::fs::read_to_string).for_each(|text| examples.read(&text));
        examples
    }

    /// Those of this file, and of the files that have survivors.
    fn constants(&self, own: usize) -> super::reading::Constants {
        let (krate, files) =
            (self.krate, BTreeSet::from_iter(self.missed.iter().map(|it| it.file)));
        let modules = [own]
            .into_iter()
            .chain(files)
            .flat_map(|file| krate.modules.iter().filter(move |module| module.file == file));
        let items = modules.flat_map(|module| module.items.iter().map(|item| (module.file, item)));
        let is_code = |item: &syn::Item| {
            !matches!(item, syn::Item::Mod(_))
                && !modules::attributes(item).iter().any(|it| it.path().is_ident("test"))
        };
        constants(items.filter(|(_, item)| is_code(item)).map(|(file, item)| {
            &krate.files[file].text[syn::spanned::Spanned::span(item).byte_range()]
        }))
    }

    /// Makes a gap of each survivor whose test passes on the original, and fails on it.
    fn add_tests(
        &self,
        api: &Api,
        builds: &mut Builds,
        searches: &[Search],
        explained: &mut [Explanation],
        taken: &mut HashSet<String>,
    ) -> Result<()> {
        let groups = survivors::by_script(searches);
        let writers =
            Vec::from_iter(groups.iter().map(|group| Writer::new(api, &group[0].1.case.calls)));
        let ways = Vec::from_iter(
            groups
                .iter()
                .zip(&writers)
                .map(|(group, writer)| writer.tests(&Vec::from_iter(group.iter().map(|it| it.1)))),
        );
        let part = |group: usize, way: usize| {
            let name = format!("test_{group}_{way}");
            Part { code: ways[group][way].function(&name), name, call: None }
        };
        let mut parts = Vec::from_iter(
            (0..groups.len())
                .flat_map(|group| (0..ways[group].len()).map(move |way| part(group, way))),
        );
        if parts.is_empty() {
            return Ok(());
        }
        let shared = builds.build(&mut parts, None)?;
        // A test must also pass, or be left out, when nobody asks for a feature.
        let options = std::mem::take(&mut builds.cargo.options);
        let mut copies = Vec::from_iter(
            (0..groups.len())
                .flat_map(|group| (0..ways[group].len()).map(move |way| part(group, way))),
        );
        let plain = self.gate.as_ref().and_then(|_| builds.build_apart(&mut copies).ok());
        builds.cargo.options = options;
        for (index, group) in groups.iter().enumerate() {
            let passes = |way: &usize| {
                passes(&shared, None, &part(index, *way).name, &ways[index][*way]) == Some(true)
            };
            let compiles = |way: &usize| parts.iter().any(|it| it.name == part(index, *way).name);
            let Some(way) = (0..ways[index].len()).filter(compiles).find(passes) else { continue };
            let (mut test, mut text) = (ways[index][way].clone(), None);
            let name = part(index, way).name;
            let needs_no_feature = plain
                .as_ref()
                .is_some_and(|plain| self::passes(plain, None, &name, &test) == Some(true));
            test.attributes.extend(
                self.gate
                    .clone()
                    .filter(|gate| !needs_no_feature && !test.attributes.contains(gate)),
            );
            for (id, found) in group {
                let own = &self.missed[*id];
                let launch = if builds.switched.contains_key(id) {
                    shared.clone()
                } else {
                    builds.build(&mut vec![part(index, way)], Some((own.file, &own.mutated)))?
                };
                if self::passes(&launch, Some(*id), &name, &test) == Some(false) {
                    let text =
                        text.get_or_insert_with(|| test.text(&test_name(found, "panics", taken)));
                    let mut evidence = Evidence::of((*found).clone(), |_, _, _| None);
                    evidence.input = writers[index].one_line();
                    explained[*id] = Explanation::Gap(evidence.into(), text.clone());
                }
            }
        }
        Ok(())
    }
}

fn session(launch: &Launch) -> Session {
    Session::start("the crate", launch.clone(), &(), 0)
}

/// A test that hangs or ends the process has failed. `None` if its outcome varies, or it touches a file.
fn passes(launch: &Launch, mutant: Option<usize>, name: &str, test: &Test) -> Option<bool> {
    let mut session = session(launch);
    mutant.into_iter().try_for_each(|id| session.mutate(&id).ok()?.ok())?;
    match session.test::<Option<bool>>(&name).ok()? {
        Ok(panics) => panics.map(|panics| panics == test.must_panic()),
        Err(_) => Some(false),
    }
}

/// The index of this file in the crate, if it is one of its modules.
pub fn index_of(krate: &Crate, file: &Path) -> Option<usize> {
    let file = file.canonicalize().ok()?;
    krate.files[..krate.own_files].iter().position(|own| own.path == file)
}
