//! A confined process that is spoken to in lines, and never waited on past a deadline.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::meter::{Carriers, Meter};
use crate::engine::deadline::Deadline;
use crate::engine::failure::Death;
use crate::engine::sandbox::{Confined, Policy, Running, Streams};

const LONGEST_LINE_MIB: u64 = 16;
const KEPT_ERROR_BYTES: usize = 16 << 10;
/// How long a process that has closed its output gets to finish writing its errors.
const GRACE: Duration = Duration::from_secs(1);

pub struct Pipes {
    pub process: Running,
    input: Option<Sender<Vec<u8>>>,
    lines: Receiver<Vec<u8>>,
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
        let (read, lines) = mpsc::sync_channel(8);
        thread::spawn(move || {
            of_output.add_this_thread();
            let mut stdout = BufReader::with_capacity(1 << 16, stdout);
            loop {
                let mut line = Vec::new();
                let length =
                    stdout.by_ref().take(LONGEST_LINE_MIB << 20).read_until(b'\n', &mut line);
                if length.unwrap_or(0) == 0 || read.send(line).is_err() {
                    break;
                }
            }
        });
        let (drained, errors) = mpsc::channel();
        thread::spawn(move || drained.send(tail(stderr)));
        let (meter, charged) = (Meter::new(process.id, carriers), Duration::ZERO);
        Pipes { process, input: Some(input), lines, errors, deadline, meter, charged }
    }

    /// Never blocks. A process that does not read shows it by not answering.
    pub fn send(&self, bytes: Vec<u8>) {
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
            let received = self.lines.recv_timeout(longest);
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
}

fn tail(mut stream: impl Read) -> String {
    let (mut kept, mut chunk) = (Vec::new(), vec![0; 1 << 16]);
    while let Ok(length @ 1..) = stream.read(&mut chunk) {
        kept.extend_from_slice(&chunk[..length]);
        kept.drain(..kept.len().saturating_sub(KEPT_ERROR_BYTES));
    }
    String::from_utf8_lossy(&kept).into_owned()
}
