//! The provider over HTTP, on loopback. It closes each connection, so that a held call never delays another.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::json;

use super::form;
use super::secrets::Secrets;
use crate::labs::layer::bodies;
use crate::labs::layer::case::Loss;
use crate::labs::layer::provider::{Answer, Provider, ProviderCall};
use crate::value::data::Data;

pub const USUAL_BODY: &str = r#"{"id": "{id}"}"#;
const USUAL_KEYS: [&str; 4] =
    ["Idempotency-Key", "X-Idempotency-Key", "PayPal-Request-Id", "idempotency_key"];
const LARGEST_CALL: u64 = 4 << 20;
const MOST_HEADERS: usize = 128;
/// How long an idle connection is kept, since a client may open one well before it needs it.
const IDLE: Duration = Duration::from_secs(600);

pub struct Server {
    pub provider: Arc<Provider>,
    pub secrets: Secrets,
    /// The answer to a call, with `{id}` for its id.
    pub body: String,
    /// The header or the member that holds the key, if it has none of the usual names.
    pub key: Option<String>,
}

impl Server {
    /// Serves until the process ends.
    pub fn serve(self, port: u16) -> Result<()> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .with_context(|| format!("--effects: cannot listen on 127.0.0.1:{port}"))?;
        let server = Arc::new(self);
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let server = server.clone();
                thread::spawn(move || server.answer(&socket));
            }
        });
        Ok(())
    }

    fn answer(&self, mut socket: &TcpStream) -> io::Result<()> {
        socket.set_nodelay(true)?;
        socket.set_read_timeout(Some(IDLE))?;
        let has_left = Arc::new(AtomicBool::new(false));
        let call = ProviderCall { has_left: Some(has_left.clone()), ..self.read(socket)? };
        thread::scope(|scope| {
            scope.spawn(move || {
                _ = io::copy(&mut socket, &mut io::sink());
                has_left.store(true, Ordering::SeqCst);
                self.provider.notify();
            });
            let error =
                |kind, message| json!({"error": {"type": kind, "message": message}}).to_string();
            let (status, body) = match self.provider.call(&call) {
                Answer::Id(id) => ("200 OK", self.body.replace("{id}", &id)),
                Answer::Refused => {
                    ("503 Service Unavailable", error("api_error", "Nothing was done."))
                }
                Answer::KeyReused => (
                    "400 Bad Request",
                    error("idempotency_error", "This key was used for another call."),
                ),
                Answer::Lost(Loss::Error) => {
                    ("500 Internal Server Error", error("api_error", "Something went wrong."))
                }
                Answer::Lost(Loss::Dropped) => return socket.shutdown(Shutdown::Both),
            };
            // Stripe's libraries would otherwise retry by themselves, and the service would never see an error.
            let head =
                "Content-Type: application/json\r\nConnection: close\r\nStripe-Should-Retry: false";
            let answer = format!(
                "HTTP/1.1 {status}\r\n{head}\r\nContent-Length: {}\r\n\r\n{body}",
                body.len()
            );
            socket.write_all(answer.as_bytes())?;
            socket.shutdown(Shutdown::Write)
        })
    }

    fn read(&self, mut socket: &TcpStream) -> io::Result<ProviderCall> {
        let (mut input, mut head) = (BufReader::new(socket.take(LARGEST_CALL)), Vec::new());
        while !head.ends_with(b"\r\n\r\n") && input.read_until(b'\n', &mut head)? > 0 {}
        let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        request
            .parse(&head)
            .ok()
            .filter(httparse::Status::is_complete)
            .ok_or(io::ErrorKind::InvalidData)?;
        let header = |name: &str| {
            let header =
                request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
            Some(String::from_utf8_lossy(header.value).trim().to_owned())
        };
        if header("expect").is_some() {
            socket.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
        }
        let mut body = Vec::new();
        match header("transfer-encoding") {
            Some(_) => read_chunks(&mut input, &mut body)?,
            None => {
                let length = header("content-length").and_then(|length| length.parse().ok());
                input.take(length.unwrap_or(0)).read_to_end(&mut body)?;
            }
        }
        let target = request.path.unwrap_or_default();
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let parameters = parameters(&String::from_utf8_lossy(&body), query);
        let member = |name: &str| {
            let value =
                bodies::path(name).iter().try_fold(&parameters, |data, step| data.get(step))?;
            value.as_str().map(String::from).or((*value != Data::Null).then(|| bodies::json(value)))
        };
        let names = self.key.as_deref().map_or(USUAL_KEYS.to_vec(), |name| vec![name]);
        for httparse::Header { name, value } in request.headers.iter() {
            if !names.iter().any(|key| key.eq_ignore_ascii_case(name)) {
                self.secrets.add_if_credential(name, &String::from_utf8_lossy(value));
            }
        }
        let key = names
            .into_iter()
            .filter_map(|name| header(name).or_else(|| member(name)))
            .find(|key| !key.is_empty());
        // Each of a platform's connected accounts has keys of its own.
        let key = key.map(|key| format!("{} {key}", header("stripe-account").unwrap_or_default()));
        let method = request.method.unwrap_or_default().to_owned();
        Ok(ProviderCall { method, path: path.to_owned(), key, parameters, has_left: None })
    }
}

fn read_chunks(input: &mut impl BufRead, body: &mut Vec<u8>) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line)?;
        match httparse::parse_chunk_size(&line) {
            Ok(httparse::Status::Complete((_, 0))) => return Ok(()),
            Ok(httparse::Status::Complete((_, size))) => input.take(size).read_to_end(body)?,
            _ => return Err(io::ErrorKind::InvalidData.into()),
        };
        input.read_until(b'\n', &mut line)?;
    }
}

/// The members of the body, which is JSON or a form, and those of the query.
fn parameters(body: &str, query: &str) -> Data {
    let body = match bodies::meaning(body, &[]) {
        Data::Other(text) => form::read(&text),
        json @ Data::Dict(_) => json,
        json => Data::member("the body", json),
    };
    let members = [&body, &form::read(query)].map(|part| {
        Vec::from_iter(bodies::members(part).into_iter().map(|(name, value)| (name, value.clone())))
    });
    Data::Dict(members.concat())
}
