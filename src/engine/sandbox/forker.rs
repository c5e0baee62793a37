//! Starts confined Python workers by forking one that has loaded its modules already, which takes a fifth of the time.
//!
//! The process that forks never runs a student's code, and is sent nothing but descriptors. `forker.py` is its end.

#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use super::{Confined, Parent, Policy, Running, Streams, linux};

pub struct Forker {
    socket: Mutex<UnixStream>,
    memory_mib: u64,
    /// The filter that each worker puts on itself, in hex.
    filter: String,
    /// A process ends with the thread that started it, and that thread waits until this is dropped.
    keeper: Option<(mpsc::Sender<()>, thread::JoinHandle<()>)>,
}

impl Forker {
    /// `None` unless this policy is enforced here with every guard.
    pub fn start(confined: Confined, policy: &Policy) -> Option<io::Result<Forker>> {
        let filter = hex::encode(linux::whole_filter(policy)?);
        let (policy, Confined { mut command, scratch }) = (policy.clone(), confined);
        let start = || {
            let ((socket, theirs), (alive, dropped)) = (UnixStream::pair()?, mpsc::channel::<()>());
            command
                .stdin(OwnedFd::from(theirs))
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0);
            linux::limit(&mut command, &policy);
            let thread = thread::spawn(move || {
                // If it does not start, its end of the socket is closed, and the first fork says so.
                let child = command.spawn();
                drop(command);
                let _ = dropped.recv();
                drop((child.and_then(|mut child| child.kill().and(child.wait())), scratch));
            });
            Ok(Forker {
                socket: Mutex::new(socket),
                memory_mib: policy.memory_mib,
                filter,
                keeper: Some((alive, thread)),
            })
        };
        Some(start())
    }

    pub fn serves(&self, policy: &Policy) -> bool {
        policy.is_enforced && !policy.is_toolchain && policy.memory_mib == self.memory_mib
    }

    /// A worker with the command's last `arguments`, its variables and its folder. It must be sent the bytes that come with it.
    pub fn fork(
        self: &Arc<Self>,
        confined: Confined,
        arguments: usize,
        policy: &Policy,
    ) -> io::Result<(Running, Vec<u8>)> {
        let Confined { command, scratch } = confined;
        let ((their_input, input), (output, their_output), (errors, their_errors)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        let ruleset = linux::whole_ruleset(policy, scratch.path())?;
        let theirs = [
            their_input.as_raw_fd(),
            their_output.as_raw_fd(),
            their_errors.as_raw_fd(),
            ruleset.as_raw_fd(),
        ];
        let id = self.ask(0, &theirs)?.cast_unsigned();
        let bytes = |text: &std::ffi::OsStr| hex::encode(text.as_encoded_bytes());
        let variables = Vec::from_iter(
            command.get_envs().filter_map(|(name, value)| Some((bytes(name), bytes(value?)))),
        );
        let words = Vec::from_iter(
            command.get_args().skip(command.get_args().len() - arguments).map(bytes),
        );
        let folder = command.get_current_dir().map(|folder| bytes(folder.as_os_str()));
        let start = serde_json::to_vec(&(&self.filter, words, variables, folder))?;
        let streams = Some(Streams {
            input: Box::new(input),
            output: Box::new(output),
            errors: Box::new(errors),
        });
        let running = Running {
            id,
            streams,
            parent: Parent::Forker(self.clone()),
            ended: None,
            _scratch: scratch,
        };
        Ok((running, [&(start.len() as u32).to_ne_bytes()[..], &start].concat()))
    }

    /// Reaps a worker that has been killed. Until then its id is not reused.
    pub(super) fn wait(&self, id: u32) -> Option<ExitStatus> {
        self.ask(id, &[]).ok().map(ExitStatus::from_raw)
    }

    /// Sends a number, which is 0 or a worker's id, and gives the one that comes back.
    fn ask(&self, number: u32, descriptors: &[RawFd]) -> io::Result<i32> {
        let (mut socket, mut bytes) =
            (self.socket.lock().expect("no holder panics"), number.to_ne_bytes());
        if descriptors.is_empty() {
            socket.write_all(&bytes)
        } else {
            send_with(&socket, &mut bytes, descriptors)
        }?;
        socket.read_exact(&mut bytes)?;
        Ok(i32::from_ne_bytes(bytes))
    }
}

impl Drop for Forker {
    fn drop(&mut self) {
        if let Some((alive, thread)) = self.keeper.take() {
            drop(alive);
            let _ = thread.join();
        }
    }
}

fn send_with(socket: &UnixStream, bytes: &mut [u8], descriptors: &[RawFd]) -> io::Result<()> {
    let (size, mut control) = (size_of_val(descriptors) as u32, [0_u64; 8]);
    let mut data = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: bytes.len() };
    // SAFETY: a message header is plain numbers and pointers. `control` is aligned for its own header, and is
    // checked to have room for the descriptors. Both buffers outlive the call.
    let sent = unsafe {
        assert!(libc::CMSG_SPACE(size) as usize <= size_of_val(&control));
        let mut message: libc::msghdr = std::mem::zeroed();
        (message.msg_iov, message.msg_iovlen) = (&mut data, 1);
        (message.msg_control, message.msg_controllen) =
            (control.as_mut_ptr().cast(), libc::CMSG_SPACE(size) as _);
        let header = &mut *libc::CMSG_FIRSTHDR(&message);
        (header.cmsg_level, header.cmsg_type, header.cmsg_len) =
            (libc::SOL_SOCKET, libc::SCM_RIGHTS, libc::CMSG_LEN(size) as _);
        std::ptr::copy_nonoverlapping(
            descriptors.as_ptr(),
            libc::CMSG_DATA(header).cast(),
            descriptors.len(),
        );
        libc::sendmsg(socket.as_raw_fd(), &message, libc::MSG_NOSIGNAL)
    };
    if sent == bytes.len() as isize { Ok(()) } else { Err(io::Error::last_os_error()) }
}
