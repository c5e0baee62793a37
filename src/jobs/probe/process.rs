//! The service as a process that the probe starts and kills.
//!
//! It shares a process group with a watchdog, which kills the group when its input closes. That
//! happens however samekey ends, so nothing is left running.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use ureq::http::Uri;

const STARTS_WITHIN: Duration = Duration::from_secs(120);
const ENDS_WITHIN: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(15);
/// How much is shown of the output of a service that did not start, in bytes and in lines.
const SHOWN_OUTPUT: u64 = 8_000;
const SHOWN_LINES: usize = 15;

pub struct Process {
    command: String,
    folder: PathBuf,
    addresses: Vec<SocketAddr>,
    /// The watchdog, then the service's shell.
    group: Vec<Child>,
}

impl Process {
    pub fn start(command: &str, folder: &Path, url: &Uri) -> Result<Process> {
        ensure!(
            cfg!(unix),
            "--start needs a Unix shell; start the service yourself, and leave --start out"
        );
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        let port =
            url.port_u16().unwrap_or(if url.scheme_str() == Some("https") { 443 } else { 80 });
        let addresses =
            (host, port).to_socket_addrs().with_context(|| format!("cannot find {host}"))?;
        let mut process = Process {
            command: command.to_owned(),
            folder: Path::new(".").join(folder),
            addresses: addresses.collect(),
            group: Vec::new(),
        };
        ensure!(
            !process.accepts(),
            "something already listens on port {port}; stop it, so that --start can run the service there"
        );
        process.launch()?;
        Ok(process)
    }

    pub fn restart(&mut self) -> Result<()> {
        ensure!(
            self.kill(),
            "the service still accepts connections after its process group was killed; --start must run it in the foreground"
        );
        self.launch()
    }

    fn launch(&mut self) -> Result<()> {
        let mut output = tempfile::tempfile()?;
        self.group.push(
            shell("read _; kill -9 0", 0).stdin(Stdio::piped()).spawn().context("cannot run sh")?,
        );
        let mut service = shell(&self.command, self.group[0].id());
        service.current_dir(&self.folder).stdin(Stdio::null());
        self.group.push(service.stdout(output.try_clone()?).stderr(output.try_clone()?).spawn()?);
        let began = Instant::now();
        while !self.accepts() {
            // A command that exits with success may have started the service in the background.
            let problem = match self.group[1].try_wait()? {
                Some(status) if !status.success() || began.elapsed() > ENDS_WITHIN * 2 => {
                    format!("ended ({status}) before the URL's port accepted a connection")
                }
                _ if began.elapsed() > STARTS_WITHIN => {
                    format!("did not open the URL's port within {STARTS_WITHIN:?}")
                }
                _ => {
                    thread::sleep(POLL);
                    continue;
                }
            };
            bail!("the command of --start {problem}{}", last_lines(&mut output)?);
        }
        Ok(())
    }

    /// Kills the service, and gives whether its port has closed.
    fn kill(&mut self) -> bool {
        if self.group.is_empty() {
            return true;
        }
        // `wait` closes the watchdog's input, which makes it kill the whole group.
        _ = self.group[0].wait();
        self.group.drain(..).for_each(|mut child| _ = (child.kill(), child.wait()));
        let began = Instant::now();
        while self.accepts() && began.elapsed() < ENDS_WITHIN {
            thread::sleep(POLL);
        }
        !self.accepts()
    }

    fn accepts(&self) -> bool {
        self.addresses
            .iter()
            .any(|address| TcpStream::connect_timeout(address, ENDS_WITHIN).is_ok())
    }

    pub fn stop(&mut self) {
        self.kill();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A shell that runs `command` in that process group, or in a new one if `group` is 0.
fn shell(command: &str, #[cfg_attr(not(unix), allow(unused_variables))] group: u32) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", command]);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut shell, group.cast_signed());
    shell
}

/// The last lines of `output`, each after a line break.
fn last_lines(output: &mut File) -> Result<String> {
    let start = output.metadata()?.len().saturating_sub(SHOWN_OUTPUT);
    output.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    output.take(SHOWN_OUTPUT).read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    // A line that was cut could hold part of a credential, which would not be recognised.
    let lines: Vec<_> =
        text.lines().skip((start > 0).into()).map(|line| format!("\n{line}")).collect();
    Ok(lines[lines.len().saturating_sub(SHOWN_LINES)..].concat())
}
