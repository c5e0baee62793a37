//! The provider over HTTP, on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use crate::labs::layer::provider::{Answer, Provider};

pub const USUAL_BODY: &str = r#"{"id": "{id}"}"#;
const LARGEST_HEAD: u64 = 64 << 10;
/// How long an idle connection is kept, since a client may open one well before it needs it.
const IDLE: Duration = Duration::from_secs(600);

/// Serves until the process ends. `body` is the answer to an effect, with `{id}` for its id.
pub fn serve(port: u16, body: &str, provider: Arc<Provider>) -> Result<()> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
        .with_context(|| format!("--effects: cannot listen on 127.0.0.1:{port}"))?;
    let shared = Arc::new((provider, body.to_owned()));
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let shared = shared.clone();
            thread::spawn(move || answer(&socket, &shared.0, &shared.1));
        }
    });
    Ok(())
}

/// A call counts once its head has come, so its body is never parsed, and its connection is closed.
fn answer(socket: &TcpStream, provider: &Provider, body: &str) -> io::Result<()> {
    socket.set_nodelay(true)?;
    socket.set_read_timeout(Some(IDLE))?;
    let lines = BufReader::new(socket.take(LARGEST_HEAD)).split(b'\n');
    let lines =
        lines.map_while(Result::ok).map(|line| String::from_utf8_lossy(&line).trim().to_owned());
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    if !head.first().is_some_and(|line| line.contains(" HTTP/1.")) {
        return Ok(());
    }
    let mut headers = head[1..].iter().filter_map(|line| line.split_once(':'));
    let key = headers.find(|(name, _)| name.eq_ignore_ascii_case("idempotency-key"));
    thread::scope(|scope| {
        // To close with bytes unread would reset the connection, and lose the answer.
        scope.spawn(|| io::copy(&mut &*socket, &mut io::sink()));
        let (status, body) = match provider
            .call(key.map(|(_, key)| key.trim()).filter(|key| !key.is_empty()))
        {
            Answer::Id(id) => ("200 OK", body.replace("{id}", &id)),
            Answer::Refused => ("503 Service Unavailable", r#"{"error": "refused"}"#.to_owned()),
            Answer::Lost => return socket.shutdown(Shutdown::Both),
        };
        let head = format!(
            "Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close",
            body.len()
        );
        (&*socket).write_all(format!("HTTP/1.1 {status}\r\n{head}\r\n\r\n{body}").as_bytes())?;
        socket.shutdown(Shutdown::Write)
    })
}
