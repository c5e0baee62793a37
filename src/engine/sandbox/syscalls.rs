//! The system calls that Landlock and the limits leave open, and that confined code may not make.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule, TargetArch,
};

pub struct Needs {
    pub may_spawn: bool,
    /// These two are set where this kernel's Landlock cannot do it more finely.
    pub stop_truncate: bool,
    pub stop_signals: bool,
}

const NETWORK: [c_long; 4] = [SYS_socket, SYS_connect, SYS_bind, SYS_io_uring_setup];
/// The owner of a file needs no capability for these, and root owns a great deal. They do nothing,
/// and report success, since a plain copy of a file makes them.
const METADATA: [c_long; 11] = [
    SYS_fchmod,
    SYS_fchmodat,
    SYS_fchown,
    SYS_fchownat,
    SYS_utimensat,
    SYS_setxattr,
    SYS_lsetxattr,
    SYS_fsetxattr,
    SYS_removexattr,
    SYS_lremovexattr,
    SYS_fremovexattr,
];
/// Ways to leave the process group that is killed at the end, or to reach into another process.
const PROCESSES: [c_long; 14] = [
    SYS_setsid,
    SYS_setpgid,
    SYS_unshare,
    SYS_setns,
    SYS_ptrace,
    SYS_process_vm_readv,
    SYS_process_vm_writev,
    SYS_pidfd_getfd,
    SYS_setpriority,
    SYS_sched_setaffinity,
    SYS_sched_setscheduler,
    SYS_sched_setparam,
    SYS_sched_setattr,
    SYS_ioprio_set,
];
/// What outlives a process, or holds memory that its limit does not count.
const LEFTOVERS: [c_long; 15] = [
    SYS_shmget,
    SYS_shmat,
    SYS_shmctl,
    SYS_msgget,
    SYS_msgsnd,
    SYS_msgctl,
    SYS_semget,
    SYS_semctl,
    SYS_mq_open,
    SYS_mq_unlink,
    SYS_add_key,
    SYS_keyctl,
    SYS_request_key,
    SYS_memfd_create,
    SYS_fallocate,
];
const SIGNALS: [c_long; 6] = [
    SYS_kill,
    SYS_tkill,
    SYS_tgkill,
    SYS_rt_sigqueueinfo,
    SYS_rt_tgsigqueueinfo,
    SYS_pidfd_send_signal,
];

#[cfg(target_arch = "x86_64")]
const OLD_METADATA: [c_long; 6] =
    [SYS_chmod, SYS_chown, SYS_lchown, SYS_utime, SYS_utimes, SYS_futimesat];
#[cfg(target_arch = "x86_64")]
const OLD_FORKS: [c_long; 2] = [SYS_fork, SYS_vfork];
#[cfg(not(target_arch = "x86_64"))]
const OLD_METADATA: [c_long; 0] = [];
#[cfg(not(target_arch = "x86_64"))]
const OLD_FORKS: [c_long; 0] = [];

/// `fchmodat2`. It and all that came after it seem not to exist, so the C library falls back.
const FIRST_UNKNOWN: u32 = 452;

pub fn is_supported() -> bool {
    TargetArch::try_from(ARCH).is_ok()
}

pub fn filter(needs: Needs) -> Result<BpfProgram, BackendError> {
    let when = |argument, test, value: u64| {
        SeccompRule::new(vec![SeccompCondition::new(
            argument,
            SeccompCmpArgLen::Dword,
            test,
            value,
        )?])
    };
    let mut always = [&NETWORK[..], &PROCESSES, &LEFTOVERS].concat();
    always.extend(needs.stop_truncate.then_some(SYS_truncate));
    always.extend(SIGNALS.into_iter().filter(|_| needs.stop_signals));
    always.extend(OLD_FORKS.into_iter().filter(|_| !needs.may_spawn));
    let mut rules: BTreeMap<_, _> = always.into_iter().map(|call| (call, Vec::new())).collect();
    // A datagram pair could send to any named socket.
    let datagrams =
        [SOCK_DGRAM, SOCK_RAW].map(|kind| when(1, SeccompCmpOp::MaskedEq(0xf), kind as u64));
    rules.insert(SYS_socketpair, datagrams.into_iter().collect::<Result<_, _>>()?);
    rules.insert(SYS_prlimit64, vec![when(0, SeccompCmpOp::Ne, 0)?]);
    rules.insert(SYS_prctl, vec![when(0, SeccompCmpOp::Eq, PR_SET_PDEATHSIG as u64)?]);
    rules.insert(SYS_ioctl, vec![when(1, SeccompCmpOp::Eq, u64::from(FS_IOC_SETFLAGS as u32))?]);
    if !needs.may_spawn {
        rules.insert(SYS_clone, vec![when(0, SeccompCmpOp::MaskedEq(CLONE_THREAD as u64), 0)?]);
    }
    let refuse = SeccompAction::Errno(EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refuse, ARCH.try_into()?)?;
    Ok([hide_unknown(), ignore_metadata(), filter.try_into()?].concat())
}

/// The filter as the kernel reads it, for a process that puts it on itself.
pub fn filter_bytes(needs: Needs) -> Vec<u8> {
    let program = filter(needs);
    let bytes = |step: seccompiler::sock_filter| {
        [&step.code.to_ne_bytes()[..], &[step.jt, step.jf], &step.k.to_ne_bytes()].concat()
    };
    program.expect("this machine's filters can be built").into_iter().flat_map(bytes).collect()
}

/// Answers "no such call" for the newest calls, for the x32 numbering, and for `clone3`, whose flags
/// a filter cannot read.
fn hide_unknown() -> BpfProgram {
    vec![
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0, 0),
        step(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone3 as u32, 1, 0),
        step(BPF_JMP | BPF_JGE | BPF_K, FIRST_UNKNOWN, 0, 1),
        step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS as u32, 0, 0),
    ]
}

/// It follows `hide_unknown`, which has loaded the call's number.
fn ignore_metadata() -> BpfProgram {
    let ignore = |call: &c_long| {
        [
            step(BPF_JMP | BPF_JEQ | BPF_K, *call as u32, 0, 1),
            step(BPF_RET | BPF_K, SECCOMP_RET_ERRNO, 0, 0),
        ]
    };
    METADATA.iter().chain(&OLD_METADATA).flat_map(ignore).collect()
}

fn step(code: u32, k: u32, jt: u8, jf: u8) -> seccompiler::sock_filter {
    seccompiler::sock_filter { code: code as u16, jt, jf, k }
}
