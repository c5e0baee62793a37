//! Landlock, seccomp, dropped capabilities and resource limits. None of them needs root.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::ptr;

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope, path_beneath_rules,
};

use super::{Guard, Policy, syscalls};

const LARGEST_FILE: u64 = 256 << 20;
const MOST_OPEN_FILES: u64 = 512;
/// Ends what is left running if samekey itself is killed.
const MOST_CPU_SECONDS: u64 = 1_800;

/// The first version that can stop `truncate`, and the first that can stop signals.
const LANDLOCK_TRUNCATE: i64 = 3;
const LANDLOCK_SIGNALS: i64 = 6;
const NEWEST_LANDLOCK: i64 = 6;
/// The user and group `nobody`.
const NOBODY: u32 = 65_534;

pub fn enforces(guard: Guard) -> bool {
    match guard {
        Guard::Files => landlock_version() >= 1 && has_seccomp(),
        Guard::Network | Guard::Processes => has_seccomp(),
        Guard::Memory => true,
    }
}

fn landlock_version() -> i64 {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the kernel reads no memory.
    let own = unsafe {
        libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0_usize, ASK_VERSION)
            as i64
    };
    let older = std::env::var("SAMEKEY_LANDLOCK_ABI").ok().and_then(|text| text.parse().ok());
    own.min(older.unwrap_or(NEWEST_LANDLOCK)).min(NEWEST_LANDLOCK)
}

fn has_seccomp() -> bool {
    // SAFETY: a kernel with filters fails on the null pointer, and so installs nothing.
    unsafe {
        libc::prctl(
            libc::PR_SET_SECCOMP,
            libc::SECCOMP_MODE_FILTER as libc::c_ulong,
            ptr::null::<u8>(),
        )
    };
    io::Error::last_os_error().raw_os_error() == Some(libc::EFAULT) && syscalls::is_supported()
}

pub fn confine(command: &mut Command, policy: &Policy, scratch: &Path) -> io::Result<()> {
    let version = landlock_version();
    let ruleset = ruleset(version, policy, scratch).map_err(io::Error::other)?;
    // SAFETY: it takes no arguments and cannot fail.
    let is_root = unsafe { libc::geteuid() } == 0;
    // Without Landlock, only the files' own permissions can keep root's files from the answer.
    let needed = policy.readable.iter().map(PathBuf::as_path).chain([scratch]);
    if ruleset.is_none()
        && is_root
        && needed.into_iter().all(is_open_to_all)
        && chown(scratch, Some(NOBODY), Some(NOBODY)).is_ok()
    {
        command.uid(NOBODY).gid(NOBODY);
    }
    let filter = has_seccomp()
        .then(|| syscalls::filter(needs(policy)))
        .transpose()
        .map_err(io::Error::other)?;
    limit(command, policy);
    let enter = move || {
        if let Some(ruleset) = &ruleset {
            // SAFETY: no memory is passed.
            check(unsafe {
                libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0)
            })?;
        }
        filter.iter().try_for_each(|filter| {
            seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())
        })
    };
    // SAFETY: between `fork` and `exec`, `enter` makes system calls only, and allocates nothing.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

fn needs(policy: &Policy) -> syscalls::Needs {
    let version = landlock_version();
    syscalls::Needs {
        may_spawn: policy.is_toolchain,
        stop_truncate: version < LANDLOCK_TRUNCATE,
        stop_signals: version < LANDLOCK_SIGNALS,
    }
}

/// For a process that confines itself. `None` unless it could have every guard.
pub fn whole_filter(policy: &Policy) -> Option<Vec<u8>> {
    (policy.is_enforced && enforces(Guard::Files)).then(|| syscalls::filter_bytes(needs(policy)))
}

pub fn whole_ruleset(policy: &Policy, scratch: &Path) -> io::Result<OwnedFd> {
    let ruleset = ruleset(landlock_version(), policy, scratch).map_err(io::Error::other)?;
    ruleset.ok_or_else(|| io::Error::other("this kernel has no Landlock"))
}

/// The limits and the loss of privileges, which a process's forks inherit.
pub fn limit(command: &mut Command, policy: &Policy) {
    let memory = if policy.is_toolchain { libc::RLIMIT_DATA } else { libc::RLIMIT_AS };
    let limits = [
        (memory, policy.memory_mib << 20),
        (libc::RLIMIT_FSIZE, LARGEST_FILE),
        (libc::RLIMIT_NOFILE, MOST_OPEN_FILES),
        (libc::RLIMIT_CPU, MOST_CPU_SECONDS),
        (libc::RLIMIT_CORE, 0),
    ];
    let enter = move || {
        // SAFETY: each call is given live memory of the size that it expects.
        unsafe {
            // If the machine runs short before the limit does, this process is the one to go.
            let score =
                libc::open(c"/proc/self/oom_score_adj".as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC);
            libc::write(score, c"1000".as_ptr().cast(), 4);
            // Whatever our own parent left open must not reach the child. Older kernels refuse this.
            libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC);
            for (resource, most) in limits {
                let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
                check(libc::getrlimit(resource, &mut limit))?;
                let most = limit.rlim_max.min(most as libc::rlim_t);
                check(libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: most }))?;
            }
            // With no new privileges, not even root gets its capabilities back from `exec`.
            const CAPABILITIES_V3: u32 = 0x2008_0522;
            let (mut this_thread, none) = ([CAPABILITIES_V3, 0], [0_u32; 6]);
            check(libc::syscall(libc::SYS_capset, this_thread.as_mut_ptr(), none.as_ptr()))?;
            check(libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1_usize, 0_usize, 0_usize, 0_usize))?;
            check(libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong))?;
        }
        Ok(())
    };
    // SAFETY: between `fork` and `exec`, `enter` makes system calls only, and allocates nothing.
    unsafe { command.pre_exec(enter) };
}

/// Whether any user could read it. One that does not exist is no obstacle.
fn is_open_to_all(path: &Path) -> bool {
    let allows = |path: &Path, bit| path.metadata().is_ok_and(|found| found.mode() & bit != 0);
    let Ok(path) = path.canonicalize() else { return true };
    allows(&path, libc::S_IROTH)
        && path.ancestors().skip(1).all(|folder| allows(folder, libc::S_IXOTH))
}

/// `None` on a kernel without Landlock.
fn ruleset(
    version: i64,
    policy: &Policy,
    scratch: &Path,
) -> Result<Option<OwnedFd>, landlock::RulesetError> {
    if version < 1 {
        return Ok(None);
    }
    let abi = ABI::from(version as i32);
    let (all, read) = (AccessFs::from_all(abi), AccessFs::from_read(abi));
    let mut ruleset = Ruleset::default().handle_access(all)?;
    if version >= LANDLOCK_SIGNALS {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    let ruleset = ruleset.create()?.add_rules(path_beneath_rules(policy.roots(), read))?;
    Ok(ruleset.add_rules(path_beneath_rules([scratch, Path::new("/dev/null")], all))?.into())
}

fn check(result: impl Into<i64>) -> io::Result<()> {
    if result.into() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
