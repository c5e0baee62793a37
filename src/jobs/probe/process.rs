//! The service's instances, as processes that the probe starts and kills.

use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use ureq::http::Uri;

use super::shell::Group;

const STARTS_WITHIN: Duration = Duration::from_secs(120);
const ENDS_WITHIN: Duration = Duration::from_secs(5);
/// If the port is still open this long after `--kill`, only a worker was killed.
const CLOSES_WITHIN: Duration = Duration::from_millis(300);
const POLL: Duration = Duration::from_millis(15);

pub struct Processes {
    instances: Vec<Instance>,
    kill: Option<String>,
    timeout: Duration,
    /// What `--kill` has left running, since it may have started the service again.
    killers: Vec<Group>,
}

struct Instance {
    addresses: Vec<SocketAddr>,
    port: u16,
    command: Option<String>,
    group: Option<Group>,
}

impl Processes {
    /// `commands` start the first of the instances at `urls`, in order.
    pub fn start(
        urls: &[Uri],
        commands: &[String],
        kill: Option<String>,
        timeout: Duration,
    ) -> Result<Processes> {
        let instance =
            |(index, url): (usize, &Uri)| Instance::at(url, commands.get(index).cloned());
        let instances = urls.iter().enumerate().map(instance).collect::<Result<Vec<_>>>()?;
        if let Some(taken) = instances.iter().find(|it| it.command.is_some() && it.accepts()) {
            bail!(
                "something already listens on port {}; stop it, so that --start can run the service there",
                taken.port
            );
        }
        let mut processes = Processes { instances, kill, timeout, killers: Vec::new() };
        // One by one, since each may create the store.
        (0..commands.len()).try_for_each(|index| processes.launch(index))?;
        processes.await_ports()?;
        Ok(processes)
    }

    /// Kills the first instance, and sees that it comes back.
    pub fn restart(&mut self) -> Result<()> {
        let first = &mut self.instances[0];
        if let Some(command) = &self.kill {
            let was_running = first.is_running()?;
            let mut killer = Group::start(command, None, None)?;
            let status = killer.finish("--kill", self.timeout)?;
            // It has no code if it killed its own shell too, as `pkill -f` does.
            ensure!(
                status.code().is_none_or(|code| code == 0),
                "the command of --kill failed ({status}){}",
                killer.last_lines()?
            );
            self.killers.push(killer);
            let has_ended =
                first.closes_within(CLOSES_WITHIN) || (was_running && !first.is_running()?);
            if first.command.is_none() || !has_ended {
                return self.await_ports();
            }
        }
        first.group.take().into_iter().for_each(Group::kill);
        ensure!(
            first.closes_within(ENDS_WITHIN),
            "the service still accepts connections after its process group was killed; run it in the foreground, or give --kill"
        );
        self.launch(0)?;
        self.await_ports()
    }

    fn launch(&mut self, index: usize) -> Result<()> {
        // What `--kill` is needed for would outlive the group.
        let last = self.kill.as_deref().filter(|_| index == 0);
        let instance = &mut self.instances[index];
        let command = instance.command.as_deref().expect("it was started before");
        instance.group = Some(Group::start(command, last, None)?);
        instance.await_port()
    }

    fn await_ports(&mut self) -> Result<()> {
        self.instances.iter_mut().try_for_each(Instance::await_port)
    }

    pub fn stop(&mut self) {
        self.instances.iter_mut().for_each(|instance| instance.group = None);
        self.killers.clear();
        self.instances
            .iter()
            .filter(|it| it.command.is_some())
            .for_each(|it| _ = it.closes_within(ENDS_WITHIN));
    }
}

impl Instance {
    fn at(url: &Uri, command: Option<String>) -> Result<Instance> {
        let host = url.host().unwrap_or_default().trim_matches(['[', ']']);
        let port =
            url.port_u16().unwrap_or(if url.scheme_str() == Some("https") { 443 } else { 80 });
        let addresses =
            (host, port).to_socket_addrs().with_context(|| format!("cannot find {host}"))?;
        Ok(Instance { addresses: addresses.collect(), port, command, group: None })
    }

    fn await_port(&mut self) -> Result<()> {
        let (began, port) = (Instant::now(), self.port);
        while !self.accepts() {
            thread::sleep(POLL);
            let Some(group) = &mut self.group else {
                ensure!(
                    began.elapsed() < ENDS_WITHIN * 4,
                    "nothing accepts connections on port {port}; give --start for that instance, or let --kill start it again"
                );
                continue;
            };
            // A command that exits with success may have started the service in the background.
            let problem = match group.status()? {
                Some(status) if !status.success() || began.elapsed() > ENDS_WITHIN * 2 => {
                    format!("ended ({status}) before port {port} accepted a connection")
                }
                _ if began.elapsed() > STARTS_WITHIN => {
                    format!("did not open port {port} within {STARTS_WITHIN:?}")
                }
                _ => continue,
            };
            bail!("the command of --start {problem}{}", group.last_lines()?);
        }
        Ok(())
    }

    fn is_running(&mut self) -> Result<bool> {
        self.group.as_mut().map_or(Ok(false), |group| Ok(group.status()?.is_none()))
    }

    fn closes_within(&self, most: Duration) -> bool {
        let began = Instant::now();
        while self.accepts() {
            if began.elapsed() >= most {
                return false;
            }
            thread::sleep(POLL);
        }
        true
    }

    fn accepts(&self) -> bool {
        self.addresses
            .iter()
            .any(|address| TcpStream::connect_timeout(address, ENDS_WITHIN).is_ok())
    }
}
