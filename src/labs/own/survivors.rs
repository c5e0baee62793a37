//! Looks for the smallest script on which each mutant that a user's tests miss differs from their code.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use rayon::prelude::*;
use serde::Deserialize;

use super::call::Call;
use super::corpus::Corpus;
use super::draw::Sources;
use super::interface::{Given, Interface, Outline, Signature, Type};
use super::killers::{Killers, plain_fault, shrunk};
use super::lab::leak;
use super::observation::Doubt;
use super::oracle::{Oracle, is_served};
use super::reading::{Constants, Lines, meets};
use super::script::Script;
use super::session::Session;
use super::size::size_of;
use super::value::Value;
use crate::engine::comparison::Comparison;
use crate::engine::counterexample::Counterexample;
use crate::engine::counts::plural;
use crate::engine::evidence::Evidence;
use crate::engine::worker::Launch;

/// A step's number is a byte, and the last is for the calls that no script starts with.
const MOST_ENTRIES: usize = 254;
/// Only so many of the entries that lead to a survivor are drawn for at length.
const ENTRIES_A_SURVIVOR: usize = 4;
/// On a survivor in one round, if so many scripts reach it.
const LEAST_TRIED: f64 = 120.0;

/// A program's public calls, and a session that makes them on the original.
pub struct Program {
    pub entries: Vec<Entry>,
    pub types: BTreeMap<String, Type>,
    pub session: Session,
}

/// A function, or a class with its members. Scripts start from it.
#[derive(Clone, Deserialize)]
pub struct Entry {
    pub name: String,
    pub file: String,
    pub signatures: Vec<Signature>,
    pub constants: Constants,
    /// Calls that the user's tests make.
    pub seeds: Vec<Vec<Call>>,
}

#[derive(Clone, Copy)]
pub struct Effort {
    pub seed: u64,
    /// How many times the usual number of calls are drawn.
    pub share: f64,
}

pub struct Survivor {
    pub file: String,
    /// A script meets the change only if it runs one of these. `None` if that cannot be told.
    pub site: Option<Lines>,
    /// Those of the function that it is in.
    pub function: Lines,
    /// The code that it changes, and what that becomes.
    pub text: String,
    pub load: Load,
}

pub enum Load {
    /// What the original's session is asked, to become the mutant.
    Request(serde_json::Value),
    /// It is a program of its own.
    Apart(Launch),
}

/// What the search has shown of one survivor.
#[derive(Clone, Default)]
pub struct Search {
    /// How many scripts have reached it.
    pub reached: usize,
    /// Its function touches files, the network or other processes.
    pub has_effects: bool,
    /// Some result of those scripts is not the same in each run.
    pub varies: bool,
    pub found: Option<Counterexample<Script>>,
}

/// What an audit says of one survivor.
#[derive(Clone)]
pub enum Explanation {
    /// The test has passed on the original, and failed on the mutant.
    Gap(Box<Evidence>, String),
    NoDifference(String),
    NeverReached(String),
    CouldNotRun(String),
}

impl Search {
    /// For a survivor that got no test. `obstacle` is why its function cannot be called, if that is known.
    pub fn without_test(&self, obstacle: Option<&String>) -> Explanation {
        match (self.reached, obstacle) {
            _ if let Some(found) = &self.found => {
                let [expected, observed] = found.contrast();
                Explanation::CouldNotRun(format!(
                    "It gave {observed:.80} where the original gave {expected:.80}, but a test of that does not pass reliably, \
 by itself and beside yours."
                ))
            }
            (_, _) if self.has_effects => Explanation::NeverReached(
                "Its function touches files, the network, other processes, the environment or shared state, which a generated test must not do.".to_owned(),
            ),
            (0, Some(obstacle)) => Explanation::NeverReached(obstacle.clone()),
            (0, None) => Explanation::NeverReached("No generated call of the public API reached it.".to_owned()),
            (count, _) => Explanation::NoDifference(format!("Reached by {}, with no difference.{}", plural(count, "script"), if self.varies { " What varies from run to run, such as the time, was not compared." } else { "" })),
        }
    }
}

/// Each round draws so many calls for an entry. The first tries every entry, and the others those that lead to a survivor.
pub fn search(
    program: Program,
    survivors: &[Survivor],
    searches: &mut [Search],
    rounds: &[usize],
    Effort { seed, share }: Effort,
) -> Result<()> {
    let (oracle, entries) = oracle_of(program, survivors);
    let mut corpora: Vec<Option<Corpus>> = entries.iter().map(|_| None).collect();
    let mut searched = vec![0; entries.len()];
    for (round, calls) in rounds.iter().enumerate() {
        let alive = Vec::from_iter(
            survivors.iter().zip(&*searches).filter(|(_, it)| it.found.is_none()).map(|(it, _)| it),
        );
        if alive.is_empty() {
            break;
        }
        let wanted = Vec::from_iter(alive.iter().flat_map(|it| leading_to(it, entries, &corpora)));
        let is_reached = |site: &Lines| {
            corpora.iter().flatten().flat_map(|it| &it.cases).any(|(_, lines)| meets(*site, lines))
        };
        let targets = Vec::from_iter(
            alive.iter().map(|it| it.site.filter(is_reached).unwrap_or(it.function)),
        );
        let library =
            Vec::from_iter(corpora.iter().flatten().flat_map(|it| it.results().take(12)).cloned());
        let recipes = Vec::from_iter(corpora.iter().flatten().flat_map(Corpus::recipes));
        let chosen = corpora
            .par_iter_mut()
            .with_max_len(1)
            .enumerate()
            .filter(|(index, _)| round == 0 || wanted.contains(index));
        chosen.try_for_each(|(index, corpus)| {
            let corpus = match corpus {
                Some(corpus) => corpus,
                None => corpus.insert(begin(oracle, index, &entries[index], seed)?),
            };
            corpus.set_library(library.clone(), recipes.clone());
            corpus
                .favour(targets.clone(), leak(with_numbers_of(&alive, &entries[index].constants)));
            // A class has many members to share its calls.
            let members = (1.0 + entries[index].signatures.len() as f64 / 6.0).floor().min(4.0);
            corpus.grow((*calls as f64 * members * share).ceil() as usize)?;
            if round == 1 { corpus.sweep() } else { Ok(()) }?;
            corpus.rest();
            anyhow::Ok(())
        })?;
        let corpora = Vec::from_iter(corpora.iter().flatten());
        let mut cases = Vec::from_iter(
            corpora.iter().zip(&searched).flat_map(|(corpus, done)| &corpus.cases[*done..]),
        );
        // A test of an ordinary call is worth more than one that pins an error.
        cases.sort_by_cached_key(|(script, _)| {
            (!script.answer().is_some_and(|it| is_served(it)), size_of(&script.calls))
        });
        searched = corpora.iter().map(|corpus| corpus.cases.len()).collect();
        let effects =
            Vec::from_iter(corpora.iter().flat_map(|corpus| corpus.lines_of(Doubt::Effects)));
        for (survivor, search) in survivors.iter().zip(&mut *searches) {
            search.has_effects |= meets(survivor.function, &effects);
        }
        hunt(
            oracle,
            &cases,
            (*calls as f64 * share).max(LEAST_TRIED) as usize,
            survivors,
            searches,
        )?;
    }
    oracle.close();
    oracle.trouble().map_or(Ok(()), |trouble| Err(anyhow!("{trouble}")))
}

/// Also gives the entries that scripts can start from, in the order of their steps.
fn oracle_of(
    Program { mut entries, types, session }: Program,
    survivors: &[Survivor],
) -> (&'static Oracle, &'static [Entry]) {
    let opens = |entry: &Entry| entry.signatures.iter().any(|it| it.receiver().is_none());
    entries.sort_by_key(|entry| (!opens(entry), survivors.iter().all(|it| it.file != entry.file)));
    let (count, mut signatures) =
        (entries.iter().filter(|it| opens(it)).count().min(MOST_ENTRIES), Vec::new());
    for (index, entry) in entries.iter().enumerate() {
        let step = index.min(count) as u8 + 1;
        signatures.extend(entry.signatures.iter().map(|it| Signature { step, ..it.clone() }));
    }
    let outline = |entry: &Entry| Outline {
        name: entry.name.clone(),
        promise: String::new(),
        has_examples: false,
        helpers: Vec::new(),
        uses_helpers: false,
    };
    let given =
        Given { steps: entries.iter().map(|it| it.name.clone()).collect(), ..Given::default() };
    entries.truncate(count);
    for Constants { integers, .. } in entries.iter_mut().map(|entry| &mut entry.constants) {
        // A unit such as 1,024 is often applied more than once.
        let units = integers.iter().filter(|it| [60, 1_000, 1_024].contains(it));
        integers
            .extend(Vec::from_iter(units.flat_map(|unit| (2..=4).map(|power| unit.pow(power)))));
    }
    let interface =
        Interface { steps: entries.iter().map(outline).collect(), signatures, types, given };
    let mut oracle = Oracle::new(interface, Some(session));
    oracle.is_exact = true;
    (leak(oracle), entries.leak())
}

fn begin(
    oracle: &'static Oracle,
    index: usize,
    entry: &'static Entry,
    seed: u64,
) -> Result<Corpus> {
    let (interface, (library, recipes, parents, favourites, is_tame)) =
        (&oracle.interface, Default::default());
    let is_known =
        |calls: &&Vec<Call>| calls.iter().all(|call| interface.signature(call).is_some());
    let seeds = Vec::from_iter(
        entry
            .seeds
            .iter()
            .filter(is_known)
            .map(|calls| interface.with_fitted_arguments(calls.clone())),
    );
    let sources = Sources {
        interface,
        step: index as u8 + 1,
        constants: &entry.constants,
        seeds: seeds.clone(),
        library,
        recipes,
        parents,
        favourites,
        is_tame,
    };
    let mut corpus = Corpus::new(oracle, sources, seed)?;
    corpus.add(seeds).map(|()| corpus)
}

/// The numbers on the survivors' own lines come up as often as all the others.
fn with_numbers_of(survivors: &[&Survivor], usual: &Constants) -> Constants {
    let words = survivors
        .iter()
        .flat_map(|it| it.text.split(|next: char| !next.is_alphanumeric() && next != '_'));
    let numbers = Vec::from_iter(
        words.filter_map(|word| word.replace('_', "").parse::<i32>().ok()).map(i64::from),
    );
    let often = numbers.iter().cycle().take(usual.integers.len().max(numbers.len()));
    Constants { integers: usual.integers.iter().chain(often).copied().collect(), ..usual.clone() }
}

/// The entries whose scripts most often run its function or, if none does, those of its file.
fn leading_to(survivor: &Survivor, entries: &[Entry], corpora: &[Option<Corpus>]) -> Vec<usize> {
    let count = |index: usize, wanted: Lines| {
        corpora[index]
            .iter()
            .flat_map(|it| &it.cases)
            .filter(|(_, lines)| meets(wanted, lines))
            .count()
    };
    let rank = |index: usize| {
        (
            survivor.site.map_or(0, |site| count(index, site)),
            count(index, survivor.function),
            entries[index].file == survivor.file,
        )
    };
    let mut ranked =
        Vec::from_iter((0..entries.len()).map(|index| (std::cmp::Reverse(rank(index)), index)));
    ranked.sort();
    let is_run = ranked.first().is_some_and(|(best, _)| best.0.1 > 0);
    let leads = ranked.into_iter().filter(|(own, _)| if is_run { own.0.1 > 0 } else { own.0.2 });
    leads.take(ENTRIES_A_SURVIVOR).map(|(_, index)| index).collect()
}

/// The survivors of one function are hunted in turn, and each is first tried on the others' witnesses.
/// Each is then given about the `most` scripts of those that reach it.
fn hunt(
    oracle: &Oracle,
    cases: &[&(Script, Vec<u32>)],
    most: usize,
    survivors: &[Survivor],
    searches: &mut [Search],
) -> Result<()> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (survivor, search) in survivors.iter().zip(searches) {
        groups.entry(survivor.function).or_default().push((survivor, search));
    }
    let queue = Mutex::new(groups.into_values());
    let work = |_| {
        let mut shared = oracle.new_session()?;
        while let Some(group) = { queue.lock().expect("no holder panics").next() } {
            let mut known = Vec::from_iter(
                group.iter().filter_map(|(_, it)| Some(it.found.as_ref()?.case.clone())),
            );
            for (survivor, search) in group.into_iter().filter(|(_, it)| it.found.is_none()) {
                let reaching = cases
                    .iter()
                    .filter(|(_, lines)| survivor.site.is_none_or(|site| meets(site, lines)));
                let reaching = Vec::from_iter(reaching);
                let reaching = thinned(reaching, most);
                search.reached += reaching.len();
                let mut results =
                    reaching.iter().filter_map(|it| it.answer()?.last()?.returned.as_ref());
                search.varies |= results.any(|it| it.parts().contains(&&Value::Varying(())));
                search.found = match &survivor.load {
                    _ if reaching.is_empty() => None,
                    Load::Apart(launch) => expose(
                        &known,
                        &reaching,
                        &mut Session::start("a mutant", launch.clone(), &(), 0),
                    )?,
                    Load::Request(mutant) => {
                        shared.mutate(mutant)?.map_err(|cause| anyhow!(cause))?;
                        expose(&known, &reaching, &mut shared)?
                    }
                };
                known.extend(search.found.iter().map(|found| found.case.clone()));
            }
        }
        anyhow::Ok(())
    };
    (0..rayon::current_num_threads().min(8)).into_par_iter().with_max_len(1).try_for_each(work)
}

/// The rare paths are kept whole, and the common ones are thinned. The order stays.
fn thinned<'a>(cases: Vec<&&'a (Script, Vec<u32>)>, most: usize) -> Vec<&'a Script> {
    let mut paths = HashMap::<&[u32], [usize; 2]>::new();
    cases.iter().for_each(|(_, lines)| paths.entry(lines).or_default()[0] += 1);
    let kept_with = |each: usize| paths.values().map(|[all, _]| each.min(*all)).sum::<usize>();
    let each = Vec::from_iter(1..most).partition_point(|each| kept_with(*each) <= most).max(1);
    let is_kept = |(_, lines): &&&'a (Script, Vec<u32>)| {
        let [all, seen] = paths.entry(lines).or_default();
        *seen += 1;
        (*seen - 1) * each % *all < each
    };
    cases.into_iter().filter(is_kept).map(|(script, _)| script).collect()
}

fn expose(
    known: &[Script],
    cases: &[&Script],
    session: &mut Session,
) -> Result<Option<Counterexample<Script>>> {
    let is_plain = |found: &Counterexample<Script>| {
        Comparison::of(&found.case, found.trace.clone())
            .is_some_and(|it| it.iter().any(|seen| plain_fault().claims(seen)))
    };
    let (mut earlier, mut killers) = (Killers::default(), Killers::default());
    earlier.find(&Vec::from_iter(known), usize::MAX, session)?;
    let is_whole = |found: &Counterexample<Script>| {
        known.iter().any(|script| script.calls == found.case.calls)
    };
    earlier.all.retain(is_whole);
    if let Some(found) = earlier.all.iter().find(|found| is_plain(found)) {
        return Ok(Some(found.clone()));
    }
    killers.find(cases, 1, session)?;
    Ok(match killers.all.iter().find(|found| is_plain(found)) {
        Some(found) => {
            Some(shrunk(&Counterexample { law: plain_fault(), ..found.clone() }, session))
        }
        None => {
            earlier.all.pop().or_else(|| killers.all.first().map(|found| shrunk(found, session)))
        }
    })
}

/// The survivors that were exposed, by their indices, in a group for each script.
pub fn by_script(searches: &[Search]) -> Vec<Vec<(usize, &Counterexample<Script>)>> {
    let mut groups = Vec::<Vec<(usize, &Counterexample<Script>)>>::new();
    for (index, search) in searches.iter().enumerate() {
        let Some(found) = &search.found else { continue };
        match groups.iter_mut().find(|group| group[0].1.case.calls == found.case.calls) {
            Some(group) => group.push((index, found)),
            None => groups.push(vec![(index, found)]),
        }
    }
    groups
}
