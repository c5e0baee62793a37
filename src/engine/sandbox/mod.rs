//! Runs other people's code with as little reach as the system can enforce.

#[cfg(target_os = "linux")]
pub mod forker;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod syscalls;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

/// Something that the sandbox holds in check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Guard {
    Files,
    Network,
    Processes,
    Memory,
}

pub const GUARDS: [Guard; 4] = [Guard::Files, Guard::Network, Guard::Processes, Guard::Memory];

/// Programs and libraries, but not `/usr/src`, `/etc` or `/proc`, where secrets and other
/// submissions can lie.
const SYSTEM: [&str; 23] = [
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/bin",
    "/usr/local/lib",
    "/usr/local/lib64",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/ld.so.conf",
    "/etc/ld.so.conf.d",
    "/etc/localtime",
    "/etc/passwd",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/openssl.cnf",
    "/etc/crypto-policies",
    "/dev/urandom",
    "/dev/random",
    "/dev/zero",
];

/// Windows starts nothing without the second. By the rest, rustc finds its linker on Windows and macOS.
const PASSED_ON: [&str; 9] = [
    "PATH",
    "SYSTEMROOT",
    "SYSTEMDRIVE",
    "ProgramData",
    "ProgramFiles",
    "ProgramFiles(x86)",
    "LIB",
    "SDKROOT",
    "DEVELOPER_DIR",
];

#[derive(Clone, Debug)]
pub struct Policy {
    /// If not set, only the clean environment and the scratch folder remain.
    pub is_enforced: bool,
    /// Besides the system's programs and libraries.
    pub readable: Vec<PathBuf>,
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub memory_mib: u64,
    /// A compiler or a user's own command may start programs, and reserve addresses it never uses.
    pub is_toolchain: bool,
}

impl Policy {
    /// The guards that would not hold for code that must not read `private`.
    pub fn guards_off(&self, private: &Path) -> Vec<Guard> {
        let private = private.canonicalize().unwrap_or_default();
        let is_exposed = self
            .roots()
            .any(|root| root.canonicalize().is_ok_and(|root| private.starts_with(root)));
        let holds = |guard: &Guard| {
            self.is_enforced && enforces(*guard) && !(*guard == Guard::Files && is_exposed)
        };
        GUARDS.into_iter().filter(|guard| !holds(guard)).collect()
    }

    /// Refuses to run a whole class's code, which lies in `private`, with less than the user expects.
    pub fn ensure_guarded(&self, private: &Path) -> anyhow::Result<()> {
        let mut off = self.guards_off(private);
        off.retain(|guard| self.is_enforced && [Guard::Files, Guard::Network].contains(guard));
        anyhow::ensure!(
            off.is_empty(),
            "the sandbox cannot keep students' code from your files or the network here. It needs Linux 5.13 or later, \
             and the submissions must lie outside the system's folders and any --allow-read. \
             To run their code with all your own rights, pass --no-sandbox"
        );
        Ok(())
    }

    pub fn reading(&self, more: impl IntoIterator<Item = PathBuf>) -> Policy {
        Policy { readable: self.readable.iter().cloned().chain(more).collect(), ..self.clone() }
    }

    /// A seccomp filter for a process that had to fork, to put on its children. It may be empty.
    pub fn filter_against_forks(&self) -> Vec<u8> {
        #[cfg(target_os = "linux")]
        if self.is_enforced && enforces(Guard::Processes) {
            return syscalls::filter_bytes(syscalls::Needs {
                may_spawn: false,
                stop_truncate: false,
                stop_signals: false,
            });
        }
        Vec::new()
    }

    fn roots(&self) -> impl Iterator<Item = &Path> {
        SYSTEM.iter().map(Path::new).chain(self.readable.iter().map(PathBuf::as_path))
    }
}

#[cfg(target_os = "linux")]
use linux::enforces;

#[cfg(not(target_os = "linux"))]
fn enforces(_: Guard) -> bool {
    false
}

/// A command, and the one folder that it may write to.
pub struct Confined {
    pub command: Command,
    scratch: TempDir,
}

impl Confined {
    /// It starts in its scratch folder, with pipes for its three streams and none of our variables.
    pub fn new(program: impl AsRef<OsStr>) -> io::Result<Confined> {
        let scratch = tempfile::tempdir()?;
        let mut command = Command::new(program);
        command.env_clear().current_dir(scratch.path()).env("LANG", "C.UTF-8");
        let own = ["HOME", "USERPROFILE", "TMPDIR", "TMP", "TEMP"];
        command.envs(own.map(|name| (name, scratch.path())));
        command.envs(PASSED_ON.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(Confined { command, scratch })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn spawn(mut self, policy: &Policy) -> io::Result<Running> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut self.command, 0);
        #[cfg(windows)]
        {
            // Otherwise Ctrl-C would reach the answer too, and look like a crash of its own.
            const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
            std::os::windows::process::CommandExt::creation_flags(
                &mut self.command,
                CREATE_NEW_PROCESS_GROUP,
            );
        }
        #[cfg(target_os = "linux")]
        if policy.is_enforced {
            linux::confine(&mut self.command, policy, self.scratch.path())?;
        }
        #[cfg(not(target_os = "linux"))]
        let _ = policy;
        let mut child = self.command.spawn()?;
        let (Some(input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("a confined command has three pipes")
        };
        let streams = Some(Streams {
            input: Box::new(input),
            output: Box::new(output),
            errors: Box::new(errors),
        });
        Ok(Running {
            id: child.id(),
            streams,
            parent: Parent::Samekey(child),
            ended: None,
            _scratch: self.scratch,
        })
    }
}

/// Dropping it ends the process and all that it started, and removes the scratch folder.
pub struct Running {
    pub id: u32,
    /// Until they are taken.
    pub streams: Option<Streams>,
    parent: Parent,
    /// Set once it has been ended, with its status if that is known.
    ended: Option<Option<ExitStatus>>,
    _scratch: TempDir,
}

pub struct Streams {
    pub input: Box<dyn io::Write + Send>,
    pub output: Box<dyn io::Read + Send>,
    pub errors: Box<dyn io::Read + Send>,
}

enum Parent {
    Samekey(Child),
    #[cfg(target_os = "linux")]
    Forker(std::sync::Arc<forker::Forker>),
}

impl Running {
    /// Ends it, unless it has ended, and says how it did.
    pub fn end(&mut self) -> Option<ExitStatus> {
        if self.ended.is_none() {
            #[cfg(unix)]
            #[allow(unsafe_code)]
            // SAFETY: no memory is passed. The leader is not yet reaped, so the group is still ours.
            unsafe {
                libc::killpg(self.id.cast_signed(), libc::SIGKILL);
            }
            self.ended = Some(match &mut self.parent {
                Parent::Samekey(child) => {
                    let _ = child.kill();
                    child.wait().ok()
                }
                #[cfg(target_os = "linux")]
                Parent::Forker(forker) => forker.wait(self.id),
            });
        }
        self.ended.flatten()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.end();
    }
}

/// What a report says of the guards that were `off`, if any were.
pub fn note_on(off: &[Guard]) -> Option<String> {
    let names: Vec<_> = off.iter().map(|guard| format!("{guard:?}").to_lowercase()).collect();
    (!names.is_empty()).then(|| format!("These sandbox guards were off: {}.", names.join(", ")))
}
