//! The root of the crate that a Rust submission is linked to. It is built by `mod.rs`, beside copies
//! of samekey's own `case` and `subject` files, so both sides run a case with the same code.

#![allow(dead_code, unexpected_cfgs, unused_imports)]

mod case;
mod subject;

mod value {
    pub use labkit::*;
}

pub mod contract {
    mod lab;
    pub use lab::Lab;
    pub use labkit::*;
}

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use subject::{InProcess, Subject};

#[derive(serde::Deserialize)]
struct Request {
    ops: case::Case,
    stream: bool,
}

pub fn serve(lab: impl contract::Lab + Copy) -> io::Result<()> {
    let (requests, mut replies) = take_streams()?;
    replies.write_all(b"{\"protocol\":1}\n{\"loaded\":{}}\n")?;
    for line in BufReader::new(requests).lines() {
        let Request { ops, stream } = case::from_json(line?.as_bytes())?;
        let mut send = |observations: &[case::Observation]| {
            replies.write_all(format!("{}\n", serde_json::to_string(observations)?).as_bytes())
        };
        match stream {
            true => subject::in_process::observations(&lab, &ops).try_for_each(|seen| send(&[seen]))?,
            false => send(&InProcess(|| lab).observe(&ops))?,
        }
    }
    Ok(())
}

/// Gives the real input and output. The student's code gets the null device for both.
#[cfg(unix)]
fn take_streams() -> io::Result<(File, File)> {
    use std::os::fd::{AsFd, AsRawFd};

    unsafe extern "C" {
        safe fn dup2(from: i32, to: i32) -> i32;
    }

    let streams = (io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?);
    let null = File::options().read(true).write(true).open("/dev/null")?;
    dup2(null.as_raw_fd(), 0);
    dup2(null.as_raw_fd(), 1);
    Ok((streams.0.into(), streams.1.into()))
}

#[cfg(windows)]
fn take_streams() -> io::Result<(File, File)> {
    use std::os::windows::io::{AsHandle, IntoRawHandle, RawHandle};

    unsafe extern "system" {
        safe fn SetStdHandle(which: i32, handle: RawHandle) -> i32;
    }

    let streams = (io::stdin().as_handle().try_clone_to_owned()?, io::stdout().as_handle().try_clone_to_owned()?);
    let null = File::options().read(true).write(true).open("NUL")?.into_raw_handle();
    SetStdHandle(-10, null);
    SetStdHandle(-11, null);
    Ok((streams.0.into(), streams.1.into()))
}
