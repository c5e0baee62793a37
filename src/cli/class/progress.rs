//! Grades submissions side by side, and tells how far it has come: as a bar, or as lines in a log.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use crate::cli::output::tell;
use crate::course::export::Student;
use crate::engine::deadline::is_interrupted;
use crate::report::terminal::inert;

const LINE_EVERY: Duration = Duration::from_secs(5);
/// A submission is slow if it has taken this long, and `SLOW_FACTOR` times as long as is usual.
const SLOW: Duration = Duration::from_secs(5);
const SLOW_FACTOR: u32 = 4;
/// What is taken to be usual until some have finished.
const FIRST_GUESS: Duration = Duration::from_secs(4);

enum Event<T> {
    Began(usize),
    Finished(usize, T),
}

/// On threads of its own: each waits on a worker, and a worker ends with the thread that started it.
/// After an interruption, `take` gets only what was finished before.
pub fn in_parallel<T: Send>(
    students: &[&Student],
    jobs: usize,
    work: impl Fn(&Student) -> T + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let work = |events: mpsc::Sender<Event<T>>| -> Option<()> {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let student = students.get(index)?;
            events.send(Event::Began(index)).ok()?;
            let result = Some(work(student)).filter(|_| !is_interrupted())?;
            events.send(Event::Finished(index, result)).ok()?;
        }
    };
    let mut progress = Progress::new(students.len());
    let done = thread::scope(|scope| {
        let (sender, events) = mpsc::channel();
        for sender in vec![sender; jobs] {
            scope.spawn(|| work(sender));
        }
        loop {
            match events.recv_timeout(Duration::from_secs(1)) {
                Ok(Event::Began(index)) => {
                    _ = progress.running.insert(index, (Instant::now(), false))
                }
                Ok(Event::Finished(index, result)) => {
                    progress.finish(index);
                    take(result)?;
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(()),
            }
            progress.tell(students);
        }
    });
    progress.bar.finish_and_clear();
    done
}

struct Progress {
    bar: ProgressBar,
    /// When each began, and whether it has been named as slow.
    running: HashMap<usize, (Instant, bool)>,
    /// How long the finished ones took, in rising order.
    times: Vec<Duration>,
    last_line: (Instant, usize),
}

impl Progress {
    fn new(count: usize) -> Progress {
        let style = ProgressStyle::with_template("{bar:40} {pos}/{len} graded, {eta} left");
        let bar = ProgressBar::new(count as u64).with_style(style.expect("a valid template"));
        Progress { bar, running: HashMap::new(), times: Vec::new(), last_line: (Instant::now(), 0) }
    }

    fn finish(&mut self, index: usize) {
        let took =
            self.running.remove(&index).map(|(began, _)| began.elapsed()).unwrap_or_default();
        self.times.insert(self.times.partition_point(|time| *time < took), took);
        self.bar.inc(1);
    }

    fn tell(&mut self, students: &[&Student]) {
        let (done, all) = (self.times.len(), students.len());
        let usual = self.times.get(done.saturating_sub(1) / 2).copied().unwrap_or(FIRST_GUESS);
        for (index, (began, is_named)) in &mut self.running {
            if began.elapsed() > SLOW.max(SLOW_FACTOR * usual) && !std::mem::replace(is_named, true)
            {
                let (id, seconds) = (inert(&students[*index].upload.id), began.elapsed().as_secs());
                self.bar
                    .suspend(|| tell(&format!("{id} is slow: it has taken {seconds} s so far.")));
            }
        }
        // At most a hundred lines, however large the class.
        let (told_at, told) = self.last_line;
        let is_due = told_at.elapsed() >= LINE_EVERY && 100 * (done - told) >= all;
        if self.bar.is_hidden() && is_due && done < all {
            tell(&format!("{done} of {all} graded."));
            self.last_line = (Instant::now(), done);
        }
    }
}
