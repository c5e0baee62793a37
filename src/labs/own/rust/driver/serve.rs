//! The other end of `session.rs`, for a Rust crate. It also runs a written test, if it is given one's name.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::FromRawFd;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;

use super::guards::CLOCK_SHIFT;
use super::json::{Json, quoted};
use super::objects::{Run, Senseless};
use super::probes::{CHOSEN, HAS_EFFECTS, HITS, LAST, LEFT};

/// How many statements a call of the original may run, and how many times that a mutant's may.
const BUDGET: [usize; 2] = [100_000, 30];
/// In bytes.
const LARGEST_VIEW: usize = 4_000;
/// Over a year, so that every part of a date changes.
const SHIFT: i64 = 400 * 86_400 + 33_333;
/// A hash map of two entries is in the same order so often in one run of four thousand.
const RUNS_FOR_MAPS: usize = 12;

pub type Call = fn(&Run, &Json);

unsafe extern "C" {
    fn dup(stream: i32) -> i32;
    fn dup2(from: i32, to: i32) -> i32;
}

#[derive(Clone, PartialEq)]
enum Seen {
    /// The views, of which one that varies is empty.
    Returned(Vec<(Option<usize>, String)>),
    Panicked(bool),
    Doubted(&'static str, usize),
}

pub fn serve(calls: &[(&str, Call)], tests: &[(&str, fn())]) {
    // The crate's own code gets the stream of errors for both.
    let (requests, mut replies) = unsafe { (File::from_raw_fd(dup(0)), File::from_raw_fd(dup(1))) };
    unsafe { (dup2(2, 0), dup2(2, 1)) };
    panic::set_hook(Box::new(|_| ()));
    for line in BufReader::new(requests).lines().map_while(Result::ok) {
        let (request, mut reply) = (Json::parse(&line), "null".to_owned());
        if let Json::Integer(mutant) = request.get("mutate") {
            CHOSEN.store(*mutant as usize, Relaxed);
        } else if let Json::List(script) = request.get("run") {
            reply = run(calls, script);
        } else if let Some((_, test)) =
            tests.iter().find(|test| test.0 == request.get("test").text())
        {
            let outcomes = [0, SHIFT, 0, SHIFT, 0, SHIFT, 0, SHIFT].map(|shift| {
                CLOCK_SHIFT.store(shift, Relaxed);
                panic::catch_unwind(test).is_err()
            });
            let is_steady =
                outcomes.iter().all(|it| *it == outcomes[0]) && !HAS_EFFECTS.swap(false, Relaxed);
            reply = if is_steady { outcomes[0].to_string() } else { reply };
        }
        if replies.write_all(format!("{{\"Ok\":{reply}}}\n").as_bytes()).is_err() {
            return;
        }
    }
}

fn run(calls: &[(&str, Call)], script: &[Json]) -> String {
    let is_original = CHOSEN.load(Relaxed) == usize::MAX;
    let budget = BUDGET[0] * if is_original { 1 } else { BUDGET[1] };
    HITS.iter().filter(|_| is_original).for_each(|hit| hit.store(false, Relaxed));
    let (mut trace, work) = observe(calls, script, budget);
    let lines = (0..if is_original { HITS.len() } else { 0 })
        .filter(|probe| HITS[*probe].load(Relaxed))
        .collect::<Vec<_>>();
    let may_hold_map = |seen: &Seen| matches!(seen, Seen::Returned(views) if views.iter().any(|it| it.1.contains(',')));
    let runs = if trace.iter().any(may_hold_map) && work < 1_000 { RUNS_FOR_MAPS } else { 1 };
    for _ in (0..runs).filter(|_| is_original) {
        CLOCK_SHIFT.store(SHIFT, Relaxed);
        trace
            .iter_mut()
            .zip(observe(calls, script, budget).0)
            .for_each(|(seen, again)| keep_steady(seen, again));
        CLOCK_SHIFT.store(0, Relaxed);
    }
    let trace = trace.iter().map(written).collect::<Vec<_>>().join(",");
    // A statement costs a small part of what a line of Python does.
    format!("{{\"trace\":[{trace}],\"lines\":{lines:?},\"work\":{}}}", work / 32)
}

/// Also gives how many statements were run. Nothing is called after a panic.
fn observe(calls: &[(&str, Call)], script: &[Json], budget: usize) -> (Vec<Seen>, usize) {
    let (run, mut trace, mut work, mut has_panicked) = (Run::default(), Vec::new(), 0, false);
    for call in script {
        let found =
            calls.iter().find(|own| own.0 == call.get("name").text()).filter(|_| !has_panicked);
        run.begin_call();
        LEFT.store(budget, Relaxed);
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
            found.map_or_else(|| run.give_up(), |own| own.1(&run, call))
        }));
        let (left, last, views) =
            (LEFT.swap(usize::MAX, Relaxed), LAST.load(Relaxed), run.seen.take());
        work += budget - left.min(budget);
        has_panicked |= outcome.is_err() && run.has_begun.get();
        trace.push(match outcome {
            _ if HAS_EFFECTS.swap(false, Relaxed) => Seen::Doubted("effects", last),
            _ if left > budget => Seen::Doubted("endless", last),
            Err(error) if error.is::<Senseless>() || !run.has_begun.get() => {
                Seen::Doubted("senseless", 0)
            }
            Err(error) => Seen::Panicked(
                error.downcast_ref::<&str>().is_some_and(|text| text.ends_with("with overflow")),
            ),
            Ok(()) if views.iter().any(|view| view.1.len() > LARGEST_VIEW) => {
                Seen::Doubted("large", 0)
            }
            Ok(()) => Seen::Returned(views),
        });
    }
    LEFT.store(budget, Relaxed);
    if !has_panicked {
        drop(panic::catch_unwind(AssertUnwindSafe(|| run.drop_all())));
    }
    LEFT.store(usize::MAX, Relaxed);
    if let (true, Some(last)) = (HAS_EFFECTS.swap(false, Relaxed), trace.last_mut()) {
        *last = Seen::Doubted("effects", LAST.load(Relaxed));
    }
    (trace, work)
}

fn keep_steady(seen: &mut Seen, again: Seen) {
    let differs = *seen != again;
    match (&mut *seen, &again) {
        (Seen::Returned(views), Seen::Returned(others)) => {
            views
                .iter_mut()
                .zip(others)
                .filter(|(view, other)| *view != *other)
                .for_each(|(view, _)| view.1.clear());
        }
        (Seen::Doubted(..), _) => {}
        _ if differs => *seen = Seen::Doubted("senseless", 0),
        _ => {}
    }
}

fn written(seen: &Seen) -> String {
    let value = |text: &String| {
        if text.is_empty() {
            "{\"varying\":null}".to_owned()
        } else {
            format!("{{\"shown\":{text}}}")
        }
    };
    match seen {
        Seen::Returned(views) => {
            let result = views
                .iter()
                .find(|view| view.0.is_none())
                .map_or("{\"shown\":\"()\"}".to_owned(), |view| value(&view.1));
            let changed =
                views.iter().filter_map(|view| Some(format!("[{},{}]", view.0?, value(&view.1))));
            format!(
                "{{\"returned\":{result},\"changed\":[{}]}}",
                changed.collect::<Vec<_>>().join(",")
            )
        }
        Seen::Panicked(is_overflow) => {
            format!(
                "{{\"raised\":{{\"name\":\"\",\"bases\":[{}]}}}}",
                if *is_overflow { quoted("overflow") } else { String::new() }
            )
        }
        Seen::Doubted(doubt, probe) => format!("{{\"doubt\":[\"{doubt}\",\":{probe}\"]}}"),
    }
}
