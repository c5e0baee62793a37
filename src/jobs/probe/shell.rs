//! Runs the user's shell commands.
//!
//! Each shares a process group with a watchdog, which kills the group when its input closes. That
//! happens however samekey ends, so nothing is left running.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

const POLL: Duration = Duration::from_millis(1);
/// How much is shown of the output of a command that failed, in bytes and in lines.
const SHOWN_OUTPUT: u64 = 8_000;
const SHOWN_LINES: usize = 15;
/// The last command is in the environment, so that a `pkill -f` in it does not match the watchdog.
const WATCHDOG: &str = r#"read _ || [ -z "$SAMEKEY_LAST" ] || { (sleep 15; kill -9 0) & sh -c "$SAMEKEY_LAST"; }; kill -9 0"#;

pub struct Group {
    watchdog: Child,
    shell: Child,
    errors: File,
}

impl Group {
    /// `last` is run before the group is killed, unless that is by [`Group::kill`]. Without `output`,
    /// what the command prints goes with its errors.
    pub fn start(command: &str, last: Option<&str>, output: Option<File>) -> Result<Group> {
        ensure!(cfg!(unix), "--start, --kill and --count need a Unix shell");
        let errors = tempfile::tempfile()?;
        let mut watchdog = shell(WATCHDOG, 0);
        watchdog.env("SAMEKEY_LAST", last.unwrap_or_default()).stdin(Stdio::piped());
        let watchdog = watchdog
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot run sh")?;
        let output = output.map_or_else(|| errors.try_clone(), Ok)?;
        let shell = shell(command, watchdog.id())
            .stdin(Stdio::null())
            .stdout(output)
            .stderr(errors.try_clone()?)
            .spawn()?;
        Ok(Group { watchdog, shell, errors })
    }

    /// `None` while the command runs.
    pub fn status(&mut self) -> Result<Option<ExitStatus>> {
        Ok(self.shell.try_wait()?)
    }

    /// Waits for the command to end. `option` is the one that gave it.
    pub fn finish(&mut self, option: &str, timeout: Duration) -> Result<ExitStatus> {
        let began = Instant::now();
        loop {
            if let Some(status) = self.status()? {
                return Ok(status);
            }
            ensure!(
                began.elapsed() < timeout,
                "the command of {option} did not end within {timeout:?}; raise --timeout"
            );
            thread::sleep(POLL);
        }
    }

    pub fn kill(mut self) {
        self.watchdog.stdin.iter_mut().for_each(|input| _ = input.write_all(b"\n"));
    }

    /// The last lines of its errors, each after a line break.
    pub fn last_lines(&mut self) -> Result<String> {
        let start = self.errors.metadata()?.len().saturating_sub(SHOWN_OUTPUT);
        self.errors.seek(SeekFrom::Start(start))?;
        let mut bytes = Vec::new();
        (&self.errors).take(SHOWN_OUTPUT).read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        // A line that was cut could hold part of a credential, which would not be recognised.
        let lines: Vec<_> =
            text.lines().skip((start > 0).into()).map(|line| format!("\n{line}")).collect();
        Ok(lines[lines.len().saturating_sub(SHOWN_LINES)..].concat())
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // `wait` closes the watchdog's input.
        _ = (self.watchdog.wait(), self.shell.kill(), self.shell.wait());
    }
}

/// Runs the command of `--count`.
pub fn count(command: &str, timeout: Duration) -> Result<i64> {
    const LONGEST: u64 = 200;
    let mut output = tempfile::tempfile()?;
    let mut group = Group::start(command, None, Some(output.try_clone()?))?;
    let status = group.finish("--count", timeout)?;
    ensure!(status.success(), "the command of --count failed ({status}){}", group.last_lines()?);
    let mut bytes = Vec::new();
    output.rewind().and_then(|()| output.take(LONGEST).read_to_end(&mut bytes))?;
    let number = String::from_utf8_lossy(&bytes).trim().parse().ok();
    number.context(
        "the command of --count must print one whole number, with no heading and nothing else",
    )
}

/// A shell that runs `command` in that process group, or in a new one if `group` is 0.
fn shell(command: &str, #[cfg_attr(not(unix), allow(unused_variables))] group: u32) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut shell, group.cast_signed());
    shell
}

pub fn shell_word(text: &str) -> String {
    // Neither JSON, a URL nor a header holds a NUL, which is all that cannot be quoted.
    shlex::try_quote(text).map(String::from).unwrap_or_default()
}
