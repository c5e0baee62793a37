//! Takes the place of some of the C library's functions, on Linux.
//!
//! The sandbox would refuse a call that deletes a file, but a test of that call would then be run outside it. So
//! any use of a path, a socket, a process or a variable is noted. The clock can be moved, to tell which results depend on it.

use std::sync::atomic::AtomicI64;

/// In seconds.
pub static CLOCK_SHIFT: AtomicI64 = AtomicI64::new(0);

#[cfg(all(target_os = "linux", not(test)))]
mod replaced {
    use std::ffi::{CStr, c_char, c_int, c_long, c_void};
    use std::sync::atomic::Ordering::Relaxed;

    macro_rules! refuse {
        ($result:expr => $($name:ident)*) => {$(
            #[unsafe(no_mangle)]
            extern "C" fn $name() -> isize {
                super::super::probes::touch();
                $result
            }
        )*};
    }
    refuse!(-1 => open open64 openat openat64 stat stat64 lstat lstat64 statx unlink unlinkat mkdir rmdir rename link linkat
        symlink readlink chmod chown chdir socket getaddrinfo fork posix_spawnp pidfd_spawnp kill setenv unsetenv);
    refuse!(0 => opendir realpath getcwd);

    /// There are no variables. The standard library asks for some of its own.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn getenv(name: *const c_char) -> isize {
        if !unsafe { CStr::from_ptr(name) }.to_bytes().starts_with(b"RUST_") {
            super::super::probes::touch();
        }
        0
    }

    unsafe extern "C" {
        fn dlsym(library: isize, name: *const c_char) -> *mut c_void;
    }

    #[unsafe(no_mangle)]
    unsafe extern "C" fn clock_gettime(clock: c_int, seconds: *mut c_long) -> c_int {
        const NEXT_LIBRARY: isize = -1;
        unsafe {
            let real: unsafe extern "C" fn(c_int, *mut c_long) -> c_int =
                std::mem::transmute(dlsym(NEXT_LIBRARY, b"clock_gettime\0".as_ptr().cast()));
            let status = real(clock, seconds);
            // A wait ends by the monotonic clock, so only the time of day is moved.
            *seconds += if clock == 0 { super::CLOCK_SHIFT.load(Relaxed) as c_long } else { 0 };
            status
        }
    }
}
