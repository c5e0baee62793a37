//! Charges a worker for its processor time and its own waiting, and not for a busy or paused machine.
//!
//! Processor time is counted exactly. Waiting is sampled: a wait is the worker's own if, at its end,
//! nothing on either side of the pipes wants to run. Only Linux tells these things. Elsewhere every
//! wait is charged.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// How long samekey waits between two samples. A longer gap is a pause, and counts as this much.
const SAMPLE_EVERY: Duration = Duration::from_millis(25);
/// The unit of the times in `/proc`.
const TICK: Duration = Duration::from_millis(10);
/// A process that is stuck in the kernel is still charged one part in so many, so that it times out.
const LEAST_SHARE: u32 = 50;
/// So that a sample stays cheap.
const MOST_THREADS: usize = 256;

pub struct Meter {
    worker: PathBuf,
    carriers: Carriers,
    processor_time: Duration,
    /// Since the last sample.
    waited: Duration,
}

/// samekey's own threads that carry a worker's input and output. It may be waiting for one of them.
#[derive(Clone, Default)]
pub struct Carriers(Arc<Mutex<Vec<PathBuf>>>);

impl Carriers {
    pub fn add_this_thread(&self) {
        let own = fs::canonicalize("/proc/thread-self");
        self.0.lock().expect("no holder panics").extend(own);
    }
}

impl Meter {
    pub fn new(worker: u32, carriers: Carriers) -> Meter {
        let (processor_time, waited) = Default::default();
        Meter { worker: process(worker), carriers, processor_time, waited }
    }

    /// The longest that the next wait may be.
    pub fn until_sample(&self) -> Duration {
        SAMPLE_EVERY - self.waited
    }

    /// Records a wait that `has_reply` or not. Gives the charge since the last sample, if one is due.
    pub fn add_wait(&mut self, wait: Duration, has_reply: bool) -> Option<Duration> {
        self.waited = SAMPLE_EVERY.min(self.waited + wait);
        if self.waited < SAMPLE_EVERY {
            return None;
        }
        self.waited = Duration::ZERO;
        let Some(Usage { processor_time, wants_to_run }) = usage(&self.worker) else {
            return Some(SAMPLE_EVERY);
        };
        let used = processor_time.saturating_sub(self.processor_time);
        self.processor_time += used;
        let carriers = self.carriers.0.lock().expect("no holder panics");
        let is_carrying =
            || carriers.iter().any(|thread| stat(thread).is_some_and(|it| it.wants_to_run));
        let is_own_wait = !has_reply && !wants_to_run && !is_carrying();
        Some((used + SAMPLE_EVERY * u32::from(is_own_wait)).max(SAMPLE_EVERY / LEAST_SHARE))
    }
}

struct Usage {
    processor_time: Duration,
    /// It is running, or waiting for a processor or the disk.
    wants_to_run: bool,
}

fn process(id: impl ToString) -> PathBuf {
    Path::new("/proc").join(id.to_string())
}

/// Of a process, with all its threads and descendants.
fn usage(process: &Path) -> Option<Usage> {
    let mut all = stat(process)?;
    for thread in fs::read_dir(process.join("task")).ok()?.flatten().take(MOST_THREADS) {
        // A thread or a child that has just ended was running a moment ago.
        all.wants_to_run =
            all.wants_to_run || stat(&thread.path()).is_none_or(|it| it.wants_to_run);
        let children = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
        for child in children.split_whitespace().map(|id| usage(&self::process(id))) {
            all.processor_time += child.as_ref().map_or(Duration::ZERO, |it| it.processor_time);
            all.wants_to_run |= child.is_none_or(|it| it.wants_to_run);
        }
    }
    Some(all)
}

/// The time includes that of threads and children which have ended.
fn stat(task: &Path) -> Option<Usage> {
    let line = fs::read(task.join("stat")).ok()?;
    // The name before this bracket is the worker's to choose.
    let fields = str::from_utf8(line.rsplit(|byte| *byte == b')').next()?).ok()?;
    let fields = Vec::from_iter(fields.split_whitespace());
    let ticks: Option<u32> =
        fields.get(11..15)?.iter().map(|ticks| ticks.parse::<u32>().ok()).sum();
    Some(Usage { processor_time: TICK * ticks?, wants_to_run: ["R", "D"].contains(&fields[0]) })
}
