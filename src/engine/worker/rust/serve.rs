//! The worker's side of the protocol. It is built into each Rust answer, and not into samekey.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Deserialize)]
struct Request<C> {
    ops: C,
    stream: bool,
}

/// `run` hands over each observation of a case as it is made.
pub fn serve<C: DeserializeOwned, O: Serialize>(
    lab: &str,
    run: impl Fn(&C, &mut dyn FnMut(O)),
) -> io::Result<()> {
    let (requests, mut replies) = take_streams()?;
    writeln!(replies, "{{\"protocol\":1,\"labs\":[{lab:?}]}}\n{{\"loaded\":{{}}}}")?;
    let mut send = |observations: &[O]| {
        let line = serde_json::to_string(observations).expect("observations are JSON") + "\n";
        replies.write_all(line.as_bytes()).expect("the parent is reading");
    };
    for line in BufReader::new(requests).lines() {
        let Request { ops, stream } = crate::value::data::from_json(line?.as_bytes())?;
        let mut unsent = Vec::new();
        run(&ops, &mut |seen| if stream { send(&[seen]) } else { unsent.push(seen) });
        if !stream {
            send(&unsent);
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
