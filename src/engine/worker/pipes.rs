//! A confined process that is spoken to in lines, and never waited on past a deadline.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::meter::{Carriers, Meter};
use crate::engine::deadline::Deadline;
use crate::engine::failure::Death;
use crate::engine::sandbox::{Confined, Policy, Running, Streams};

const LONGEST_LINE_MIB: u64 = 16;
/// While so many replies are still to come, the reader naps between reads. To wake for each costs more than a case does.
const MANY_LINES: usize = 16;
const NAP: Duration = Duration::from_micros(500);
const KEPT_ERROR_BYTES: usize = 16 << 10;
/// How long a process that has closed its output gets to finish writing its errors.
const GRACE: Duration = Duration::from_secs(1);

pub struct Pipes {
    pub process: Running,
    input: Option<Sender<Vec<u8>>>,
    chunks: Receiver<Vec<Vec<u8>>>,
    /// Those of the latest chunk that have not been asked for.
    lines: std::vec::IntoIter<Vec<u8>>,
    /// How many more lines have been sent than have come back.
    awaited: Arc<AtomicUsize>,
    errors: Receiver<String>,
    deadline: Deadline,
    meter: Meter,
    /// All that the process has been charged.
    pub charged: Duration,
}

impl Pipes {
    pub fn open(command: Confined, policy: &Policy, deadline: Deadline) -> io::Result<Pipes> {
        Ok(Pipes::of(command.spawn(policy)?, deadline))
    }

    pub fn of(mut process: Running, deadline: Deadline) -> Pipes {
        let Streams { input: mut stdin, output: stdout, errors: stderr } =
            process.streams.take().expect("nobody has taken them");
        let (input, to_write) = mpsc::channel::<Vec<u8>>();
        let carriers = Carriers::default();
        let [of_input, of_output] = [carriers.clone(), carriers.clone()];
        thread::spawn(move || {
            of_input.add_this_thread();
            to_write.iter().try_for_each(|bytes| stdin.write_all(&bytes))
        });
        let ((read, chunks), awaited) = (mpsc::sync_channel(8), Arc::new(AtomicUsize::new(0)));
        let to_come = awaited.clone();
        thread::spawn(move || {
            of_output.add_this_thread();
            read_lines(stdout, &to_come, &read);
        });
        let (drained, errors) = mpsc::channel();
        thread::spawn(move || drained.send(tail(stderr)));
        let (meter, charged) = (Meter::new(process.id, carriers), Duration::ZERO);
        Pipes {
            process,
            input: Some(input),
            chunks,
            lines: Vec::new().into_iter(),
            awaited,
            errors,
            deadline,
            meter,
            charged,
        }
    }

    /// Never blocks. A process that does not read shows it by not answering.
    pub fn send(&self, bytes: Vec<u8>) {
        self.awaited.fetch_add(memchr::memchr_iter(b'\n', &bytes).count(), Ordering::Relaxed);
        let _ = self.input.as_ref().map(|input| input.send(bytes));
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// `timeout` is in the time that the process is charged.
    pub fn line(&mut self, timeout: Duration) -> Result<Vec<u8>, Death> {
        let (mut waited, mut charged) = (Duration::ZERO, Duration::ZERO);
        let death = loop {
            if self.deadline.has_passed() {
                break Death::OutOfTime;
            }
            let (started, longest) = (Instant::now(), self.meter.until_sample());
            let received = self.lines.next().map_or_else(|| self.next_chunk(longest), Ok);
            let wait = started.elapsed().min(longest);
            waited += wait;
            if let Some(charge) = self.meter.add_wait(wait, received.is_ok()) {
                self.deadline.charge(charge);
                self.charged += charge;
                // The first sample may include work for earlier lines.
                charged = waited.min(charged + charge);
            }
            match received {
                Ok(line) if (line.len() as u64) < LONGEST_LINE_MIB << 20 => return Ok(line),
                Ok(_) => break Death::LineTooLong(LONGEST_LINE_MIB),
                Err(RecvTimeoutError::Timeout) if charged < timeout => {}
                Err(RecvTimeoutError::Timeout) => break Death::Timeout(timeout),
                Err(RecvTimeoutError::Disconnected) => {
                    let errors = self.errors.recv_timeout(GRACE).unwrap_or_default();
                    break Death::Exited(self.process.end(), errors.into());
                }
            }
        };
        self.process.end();
        Err(death)
    }

    /// Gives its first line.
    fn next_chunk(&mut self, timeout: Duration) -> Result<Vec<u8>, RecvTimeoutError> {
        self.lines = self.chunks.recv_timeout(timeout)?.into_iter();
        Ok(self.lines.next().expect("a chunk has a line"))
    }
}

/// Passes on together the lines that are there to be read together.
fn read_lines(output: impl Read, awaited: &AtomicUsize, chunks: &SyncSender<Vec<Vec<u8>>>) {
    let (mut output, mut chunk) = (BufReader::with_capacity(1 << 16, output), Vec::new());
    loop {
        let mut line = Vec::new();
        if output.by_ref().take(LONGEST_LINE_MIB << 20).read_until(b'\n', &mut line).unwrap_or(0)
            == 0
        {
            return;
        }
        chunk.push(line);
        if output.buffer().contains(&b'\n') {
            continue;
        }
        let fewer = |count: usize| Some(count.saturating_sub(chunk.len()));
        let before =
            awaited.fetch_update(Ordering::Relaxed, Ordering::Relaxed, fewer).unwrap_or_default();
        let has_many_to_come = before > chunk.len() + MANY_LINES;
        if chunks.send(std::mem::take(&mut chunk)).is_err() {
            return;
        }
        if has_many_to_come {
            thread::sleep(NAP);
        }
    }
}

fn tail(mut stream: impl Read) -> String {
    let (mut kept, mut chunk) = (Vec::new(), vec![0; 1 << 16]);
    while let Ok(length @ 1..) = stream.read(&mut chunk) {
        kept.extend_from_slice(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(KEPT_ERROR_BYTES));
    }
    String::from_utf8_lossy(&kept).into_owned()
}
