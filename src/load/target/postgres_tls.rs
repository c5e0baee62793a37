//! Connects to PostgreSQL by the URL's parameters and the usual variables, as `psql` would.

use std::env;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail};
use postgres::config::SslMode;
use postgres::{Client, Config};

use tokio_postgres_rustls::MakeRustlsConnect;

use crate::tls::{self, Trust};

const CONNECTS_WITHIN: Duration = Duration::from_secs(30);

pub fn connect(url: &str) -> Result<Client> {
    // The driver knows neither the modes that verify, nor `sslrootcert`.
    let (base, query) = url.split_once('?').unwrap_or((url, ""));
    let (own, rest): (Vec<_>, Vec<_>) = query
        .split('&')
        .partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
    let setting = |name: &str| {
        let given = own.iter().find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='));
        given.map(String::from).or_else(|| env::var(format!("PG{}", name.to_uppercase())).ok())
    };
    let mut config: Config = format!("{base}?{}", rest.join("&")).trim_end_matches('?').parse()?;
    if let (None, Ok(password)) = (config.get_password(), env::var("PGPASSWORD")) {
        config.password(password);
    }
    if let (None, Ok(user)) = (config.get_user(), env::var("PGUSER")) {
        config.user(&user);
    }
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECTS_WITHIN);
    }
    let roots = setting("sslrootcert");
    let (mode, verifies) = match setting("sslmode").as_deref() {
        Some("disable") => (SslMode::Disable, false),
        None | Some("allow" | "prefer") => (SslMode::Prefer, roots.is_some()),
        Some("require") => (SslMode::Require, roots.is_some()),
        Some("verify-ca" | "verify-full") => (SslMode::Require, true),
        Some(other) => {
            bail!("sslmode {other:?} is none of disable, prefer, require and verify-full")
        }
    };
    let file = roots.as_deref().filter(|file| *file != "system").map(Path::new);
    let tls = tls::client(verifies.then(|| Trust::read(file)).transpose()?)?;
    Ok(config.ssl_mode(mode).connect(MakeRustlsConnect::new(tls))?)
}
