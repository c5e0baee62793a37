//! Notices when the machine, and not the answer, may be why something failed.

use std::{env, fs};

/// With less than this free in the temporary folder, a right answer may fail.
const LEAST_FREE_MIB: u64 = 16;

/// The machine, as it was when some work began.
pub struct Health {
    had_room: bool,
    memory_kills: Option<u64>,
}

impl Health {
    pub fn now() -> Health {
        Health { had_room: has_room(), memory_kills: memory_kills() }
    }

    /// What has been wrong with the machine since then, if anything.
    pub fn trouble_since(&self) -> Option<String> {
        if !self.had_room || !has_room() {
            return Some(format!(
                "the grader's disk was nearly full, at {}",
                env::temp_dir().display()
            ));
        }
        (memory_kills() != self.memory_kills)
            .then(|| "the grader's machine ran out of memory".to_owned())
    }
}

/// How many processes Linux has killed for lack of memory.
fn memory_kills() -> Option<u64> {
    let counts = fs::read_to_string("/proc/vmstat").ok()?;
    counts.lines().find_map(|line| line.strip_prefix("oom_kill ")?.parse().ok())
}

#[cfg(unix)]
#[allow(unsafe_code, clippy::useless_conversion, reason = "the counts' types differ by system")]
fn has_room() -> bool {
    use std::os::fd::AsRawFd;

    let Ok(folder) = fs::File::open(env::temp_dir()) else { return false };
    // SAFETY: `statvfs` is plain numbers, and the call writes only to it.
    let disk = unsafe {
        let mut disk: libc::statvfs = std::mem::zeroed();
        (libc::fstatvfs(folder.as_raw_fd(), &mut disk) == 0).then_some(disk)
    };
    // A file system that has no limit of one kind reports a total of 0 for it.
    disk.is_none_or(|disk| {
        let free_mib = u64::from(disk.f_bavail).saturating_mul(u64::from(disk.f_frsize)) >> 20;
        (disk.f_blocks == 0 || free_mib >= LEAST_FREE_MIB)
            && (disk.f_files == 0 || disk.f_favail >= 100)
    })
}

#[cfg(not(unix))]
fn has_room() -> bool {
    tempfile::tempfile().and_then(|file| file.set_len(LEAST_FREE_MIB << 20)).is_ok()
}
