//! One connection to the service. It is ours and not ureq's, so that a client can hang up in
//! mid-request, and so that a self-signed certificate can be trusted.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::Arc;
use std::{fmt, iter};

use rustls::pki_types::ServerName;
use rustls::{ClientConfig, ClientConnection, StreamOwned};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport,
};

use crate::labs::layer::endpoint::HangUp;

pub struct Dialer {
    /// Set if any URL is HTTPS.
    pub tls: Option<Arc<ClientConfig>>,
    pub hang_up: Arc<HangUp>,
}

pub struct Connection {
    socket: Arc<TcpStream>,
    tls: Option<StreamOwned<ClientConnection, TcpStream>>,
    buffers: LazyBuffers,
}

impl Connector for Dialer {
    type Out = Connection;

    fn connect(
        &self,
        details: &ConnectionDetails,
        _: Option<()>,
    ) -> Result<Option<Connection>, ureq::Error> {
        let attempts = details
            .addrs
            .iter()
            .map(|address| TcpStream::connect_timeout(address, *details.timeout.after));
        let mut first_error = None;
        let socket = attempts
            .filter_map(|attempt| {
                attempt.map_err(|error| _ = first_error.get_or_insert(error)).ok()
            })
            .next();
        let socket = Arc::new(socket.ok_or_else(|| {
            first_error.map_or(ureq::Error::HostNotFound, |error| timed(error, details.timeout))
        })?);
        socket.set_nodelay(true)?;
        let handle = Arc::downgrade(&socket);
        self.hang_up
            .then(move || _ = handle.upgrade().map(|socket| socket.shutdown(Shutdown::Both)));
        let secured = |config: &Arc<ClientConfig>| {
            let host = details.uri.host().unwrap_or_default().trim_matches(['[', ']']);
            let name = ServerName::try_from(host.to_owned()).map_err(io::Error::other)?;
            let session = ClientConnection::new(config.clone(), name).map_err(io::Error::other)?;
            io::Result::Ok(StreamOwned::new(session, socket.try_clone()?))
        };
        let tls = self.tls.as_ref().filter(|_| details.needs_tls()).map(secured).transpose()?;
        let buffers = LazyBuffers::new(
            details.config.input_buffer_size(),
            details.config.output_buffer_size(),
        );
        Ok(Some(Connection { socket, tls, buffers }))
    }
}

impl Connection {
    fn limit(&self, timeout: NextTimeout) {
        // A socket that the peer has closed may refuse this, and its next read says why.
        let limit = timeout.not_zero().map(|limit| *limit);
        _ = (self.socket.set_read_timeout(limit), self.socket.set_write_timeout(limit));
    }
}

impl Transport for Connection {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.limit(timeout);
        let output = &self.buffers.output()[..amount];
        let written = match &mut self.tls {
            Some(tls) => tls.write_all(output).and_then(|()| tls.flush()),
            None => (&*self.socket).write_all(output),
        };
        written.map_err(|error| timed(error, timeout))
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.limit(timeout);
        let input = self.buffers.input_append_buf();
        let mut reads = iter::repeat_with(|| match &mut self.tls {
            Some(tls) => tls.read(input),
            None => (&*self.socket).read(input),
        });
        let is_over = |read: &io::Result<usize>| {
            !read.as_ref().is_err_and(|error| error.kind() == ErrorKind::Interrupted)
        };
        let amount = match reads.find(is_over).expect("the reads never end") {
            // Many servers close the socket without a TLS `close_notify`, so this is a normal end.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => 0,
            read => read.map_err(|error| timed(error, timeout))?,
        };
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    /// No connection is used twice.
    fn is_open(&mut self) -> bool {
        false
    }

    fn is_tls(&self) -> bool {
        self.tls.is_some()
    }
}

fn timed(error: io::Error, timeout: NextTimeout) -> ureq::Error {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => ureq::Error::Timeout(timeout.reason),
        _ => error.into(),
    }
}

impl fmt::Debug for Dialer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Dialer")
    }
}

impl fmt::Debug for Connection {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.socket.fmt(out)
    }
}
