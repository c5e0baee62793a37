//! Connects to PostgreSQL as `psql` would: each host in turn, with TLS as `sslmode` says.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use postgres::config::SslMode::{Disable, Prefer, Require};
use postgres::{Client, Config, NoTls};
use rustls::ClientConfig;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::settings::{Settings, password_in};
use crate::tls::{self, Trust};

const CONNECTS_WITHIN_SECONDS: &str = "30";
/// Where to look for a socket: Debian's and Red Hat's folder, and then PostgreSQL's own default.
const SOCKET_FOLDERS: [&str; 2] = ["/var/run/postgresql", "/tmp"];

/// One of the servers to try.
struct Place<'a> {
    host: &'a str,
    address: &'a str,
    port: u16,
}

pub fn connect(url: &str, warnings: &mut Vec<String>) -> Result<Client> {
    let settings = &Settings::read(url, |name| env::var(name).ok())?;
    let (config, mode) = (config(settings)?, ssl_mode(settings)?);
    let mut failures = Vec::new();
    for place in places(settings)? {
        let mut config = config.clone();
        config.host(place.host).port(place.port);
        if !place.address.is_empty() {
            config.hostaddr(place.address.parse().context("hostaddr is not an IP address")?);
        }
        let mut notes = Vec::new();
        if config.get_password().is_none() {
            let found = password(settings, &config, &place).unwrap_or_else(|note| {
                notes.push(note.to_string());
                None
            });
            found.into_iter().for_each(|password| _ = config.password(password));
        }
        let is_socket = place.host.starts_with('/');
        let connected = match if is_socket { "disable" } else { mode } {
            "disable" => config.ssl_mode(Disable).connect(NoTls),
            mode => attempt(config, mode, &tls(settings, mode)?, &mut notes),
        };
        match connected {
            Ok(client) => {
                warnings.extend(notes);
                return Ok(client);
            }
            Err(error) => {
                // A refusal from a server that is up is final, and no other host is tried, as in psql.
                let is_final = error.code().is_some_and(|code| !code.code().starts_with("57"));
                let error = anyhow::Error::from(error);
                failures.push(format!("{}, port {}: {error:#}", place.host, place.port));
                failures.extend(notes);
                if is_final {
                    break;
                }
            }
        }
    }
    bail!("{}", failures.join("\n"))
}

fn attempt(
    mut config: Config,
    mode: &str,
    tls: &ClientConfig,
    notes: &mut Vec<String>,
) -> Result<Client, postgres::Error> {
    let mut connect = |mode| config.ssl_mode(mode).connect(MakeRustlsConnect::new(tls.clone()));
    let is_in_tls = |error: &postgres::Error| {
        let cause =
            std::error::Error::source(error).and_then(|it| it.downcast_ref::<std::io::Error>());
        match cause.and_then(std::io::Error::get_ref).and_then(|inner| inner.downcast_ref()) {
            // psql accepts a version 1 certificate and encrypts, so one must not make us fall back to no TLS.
            Some(rustls::Error::Other(other)) => !other.0.is::<tls::Version1>(),
            other => other.is_some(),
        }
    };
    match (
        mode,
        connect(if mode == "allow" {
            Disable
        } else if mode == "prefer" {
            Prefer
        } else {
            Require
        }),
    ) {
        ("allow", Err(error)) if error.code().is_some() => connect(Require).map_err(|_| error),
        ("prefer", Err(error)) if error.code().is_some() || is_in_tls(&error) => {
            match connect(Disable) {
                Ok(client) => {
                    let error = anyhow::Error::from(error);
                    notes.push(format!("the connection is not encrypted, as sslmode=prefer allows when TLS fails: {error:#}"));
                    Ok(client)
                }
                Err(_) => Err(error),
            }
        }
        (_, connected) => connected,
    }
}

/// All that is the same for every host.
fn config(settings: &Settings) -> Result<Config> {
    let user = settings.get("user").map_or_else(whoami::username, |user| Ok(user.to_owned()));
    let user = &*user.ok().context("the URL names no user, and nor does PGUSER")?;
    let own = |keyword| (keyword, settings.get(keyword));
    let or = |keyword, other| (keyword, settings.get(keyword).or(other));
    let pairs = [
        ("user", Some(user)),
        or("dbname", Some(user)),
        or("application_name", settings.get("fallback_application_name").or(Some("samekey"))),
        or("connect_timeout", Some(CONNECTS_WITHIN_SECONDS)),
        or("keepalives_retries", settings.get("keepalives_count")),
    ];
    let passed_on = [
        "password",
        "options",
        "target_session_attrs",
        "channel_binding",
        "sslnegotiation",
        "keepalives",
        "keepalives_idle",
        "keepalives_interval",
    ];
    let written = pairs.into_iter().chain(passed_on.map(own)).filter_map(|(keyword, value)| {
        Some(format!("{keyword}='{}' ", value?.replace('\\', "\\\\").replace('\'', "\\'")))
    });
    let mut config: Config = written.collect::<String>().parse()?;
    if let Some(timeout) = settings.get("tcp_user_timeout") {
        let timeout =
            timeout.parse().context("tcp_user_timeout is not a number of milliseconds")?;
        config.tcp_user_timeout(Duration::from_millis(timeout));
    }
    Ok(config)
}

fn places(settings: &Settings) -> Result<Vec<Place<'_>>> {
    let list =
        |keyword| Vec::from_iter(settings.get(keyword).into_iter().flat_map(|it| it.split(',')));
    let (hosts, addresses, ports) = (list("host"), list("hostaddr"), list("port"));
    let count = hosts.len().max(addresses.len()).max(1);
    ensure!(
        [hosts.len(), addresses.len()].iter().all(|own| [0, count].contains(own))
            && [0, 1, count].contains(&ports.len()),
        "host, hostaddr and port do not list the same number of servers"
    );
    let mut places = Vec::new();
    for index in 0..count {
        let [host, address] =
            [&hosts, &addresses].map(|list| list.get(index).copied().unwrap_or_default());
        let port = ports.get(index).or(ports.first()).filter(|port| !port.is_empty());
        let port = port
            .map_or(Ok(5432), |port| port.trim().parse())
            .context("the port is not a number")?;
        ensure!(!host.starts_with('@'), "samekey does not support abstract sockets");
        let has_socket = |folder: &&str| Path::new(&format!("{folder}/.s.PGSQL.{port}")).exists();
        let host = match (host, address) {
            ("", "") if cfg!(unix) => {
                SOCKET_FOLDERS.into_iter().find(has_socket).unwrap_or(SOCKET_FOLDERS[0])
            }
            ("", "") => "localhost",
            ("", address) => address,
            (folder, address) if folder.starts_with('/') && !address.is_empty() => address,
            (host, _) => host,
        };
        places.push(Place { host, address, port });
    }
    match settings.get("load_balance_hosts").unwrap_or("disable") {
        "disable" => {}
        "random" => places.sort_by_cached_key(|_| RandomState::new().hash_one(())),
        _ => bail!("load_balance_hosts is neither disable nor random"),
    }
    Ok(places)
}

/// An error says why a password file was passed over.
fn password(settings: &Settings, config: &Config, place: &Place) -> Result<Option<String>> {
    let usual = || {
        if cfg!(windows) { own_file("pgpass.conf") } else { Some(env::home_dir()?.join(".pgpass")) }
    };
    let path = settings.get("passfile").map(PathBuf::from).or_else(usual);
    let Some(path) = path.filter(|path| path.exists()) else { return Ok(None) };
    let passed_over = || format!("the password file {} was not used", path.display());
    ensure_private(&path, 0)
        .with_context(passed_over)
        .map_err(|error| anyhow::anyhow!("{error:#}"))?;
    let file = fs::read(&path).with_context(passed_over)?;
    let (port, database, user) = (place.port.to_string(), config.get_dbname(), config.get_user());
    let hosts =
        SOCKET_FOLDERS.contains(&place.host).then_some("localhost").into_iter().chain([place.host]);
    let mut lines =
        hosts.map(|host| [host, &port, database.unwrap_or_default(), user.unwrap_or_default()]);
    Ok(lines.find_map(|wanted| password_in(&String::from_utf8_lossy(&file), wanted)))
}

fn ssl_mode(settings: &Settings) -> Result<&str> {
    let has_system_roots = settings.get("sslrootcert") == Some("system");
    let mode =
        settings.get("sslmode").unwrap_or(if has_system_roots { "verify-full" } else { "prefer" });
    ensure!(
        ["disable", "allow", "prefer", "require", "verify-ca", "verify-full"].contains(&mode),
        "sslmode {mode:?} is none of disable, allow, prefer, require, verify-ca and verify-full"
    );
    ensure!(
        !has_system_roots || mode == "verify-full",
        "sslrootcert=system needs sslmode=verify-full, and not {mode}"
    );
    Ok(mode)
}

fn tls(settings: &Settings, mode: &str) -> Result<ClientConfig> {
    let file = |keyword, usual| {
        settings
            .get(keyword)
            .map(PathBuf::from)
            .or_else(|| own_file(usual).filter(|file| file.exists()))
    };
    let trust = match file("sslrootcert", "root.crt").filter(|roots| roots != Path::new("system")) {
        Some(roots) => {
            if let Some(revoked) = file("sslcrl", "root.crl") {
                bail!(
                    "samekey does not support lists of revoked certificates, and there is one in {}",
                    revoked.display()
                );
            }
            let mut trust = Trust::read(Some(&roots))?;
            trust.checks_name = mode == "verify-full";
            Some(trust)
        }
        // Anyone can get a certificate from a public authority, so the name is always checked then.
        None => mode.starts_with("verify").then(|| Trust::read(None)).transpose()?,
    };
    let mut client = tls::client(trust)?;
    client.alpn_protocols = vec![b"postgresql".to_vec()];
    if let Some(certificate) = file("sslcert", "postgresql.crt") {
        let key = file("sslkey", "postgresql.key");
        let key = key.with_context(|| {
            format!(
                "{} has no key; name it as sslkey, or keep it as postgresql.key",
                certificate.display()
            )
        })?;
        ensure_private(&key, 0o040)
            .with_context(|| format!("cannot use the key {}", key.display()))?;
        tls::identify(&mut client, &certificate, &key)?;
    }
    Ok(client)
}

/// In libpq's folder of the user's own files.
fn own_file(name: &str) -> Option<PathBuf> {
    let folder = match cfg!(windows) {
        true => PathBuf::from(env::var_os("APPDATA")?).join("postgresql"),
        false => env::home_dir()?.join(".postgresql"),
    };
    Some(folder.join(name))
}

/// A file that root owns may have the permissions `for_root` too.
fn ensure_private(
    file: &Path,
    #[cfg_attr(not(unix), allow(unused_variables))] for_root: u32,
) -> Result<()> {
    let metadata = file.metadata()?;
    ensure!(metadata.is_file(), "it is not a plain file");
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let allowed = if metadata.uid() == 0 { for_root } else { 0 };
        ensure!(
            metadata.mode() & 0o077 & !allowed == 0,
            "others have access to it; give it the permissions 0600"
        );
    }
    Ok(())
}
