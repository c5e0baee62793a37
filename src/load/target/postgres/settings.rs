//! libpq's settings, from a URL and the environment. One that we cannot honour is an error.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use percent_encoding::percent_decode_str;

/// The keywords that are honoured, each with its variable.
const SUPPORTED: [(&str, &str); 26] = [
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("port", "PGPORT"),
    ("dbname", "PGDATABASE"),
    ("user", "PGUSER"),
    ("password", "PGPASSWORD"),
    ("passfile", "PGPASSFILE"),
    ("options", "PGOPTIONS"),
    ("application_name", "PGAPPNAME"),
    ("fallback_application_name", ""),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("load_balance_hosts", "PGLOADBALANCEHOSTS"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("sslmode", "PGSSLMODE"),
    ("sslnegotiation", "PGSSLNEGOTIATION"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("sslcert", "PGSSLCERT"),
    ("sslkey", "PGSSLKEY"),
    ("keepalives", ""),
    ("keepalives_idle", ""),
    ("keepalives_interval", ""),
    ("keepalives_count", ""),
    // The Rust driver's name for `keepalives_count`.
    ("keepalives_retries", ""),
    ("tcp_user_timeout", ""),
    ("requiressl", "PGREQUIRESSL"),
];

/// The others, each with the values that ask for nothing but what we do anyway.
const UNSUPPORTED: [(&str, &str, &[&str]); 17] = [
    ("service", "PGSERVICE", &[]),
    ("client_encoding", "PGCLIENTENCODING", &["utf8", "utf-8", "unicode", "auto"]),
    ("require_auth", "PGREQUIREAUTH", &[]),
    ("requirepeer", "PGREQUIREPEER", &[]),
    ("sslcrl", "PGSSLCRL", &[]),
    ("sslcrldir", "PGSSLCRLDIR", &[]),
    ("sslcertmode", "PGSSLCERTMODE", &["allow"]),
    ("sslsni", "PGSSLSNI", &["1"]),
    ("sslcompression", "PGSSLCOMPRESSION", &["0"]),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION", &["tlsv1.2"]),
    ("ssl_max_protocol_version", "PGSSLMAXPROTOCOLVERSION", &["tlsv1.3"]),
    ("min_protocol_version", "PGMINPROTOCOLVERSION", &["3.0"]),
    ("max_protocol_version", "PGMAXPROTOCOLVERSION", &["3.0"]),
    ("gssencmode", "PGGSSENCMODE", &["disable", "prefer"]),
    ("krbsrvname", "PGKRBSRVNAME", &[]),
    ("gsslib", "PGGSSLIB", &[]),
    ("gssdelegation", "PGGSSDELEGATION", &["0"]),
];

/// The server's own settings that libpq takes from variables. PgBouncer would refuse them among the `options`.
pub fn for_the_server() -> Vec<(&'static str, String)> {
    let all = [("timezone", "PGTZ"), ("datestyle", "PGDATESTYLE"), ("geqo", "PGGEQO")];
    let given =
        all.into_iter().filter_map(|(setting, name)| Some((setting, std::env::var(name).ok()?)));
    given.filter(|(_, value)| !["", "default"].contains(&&*value.to_lowercase())).collect()
}

pub struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn read(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Settings> {
        let mut all = in_url(url)?;
        for (keyword, name, harmless) in UNSUPPORTED {
            let from_variable = || variable(name).map(|value| (name, value));
            let Some((name, value)) =
                all.remove(keyword).map(|value| (keyword, value)).or_else(from_variable)
            else {
                continue;
            };
            ensure!(
                value.is_empty() || harmless.contains(&&*value.to_lowercase()),
                "samekey does not support the setting {name}={value}; unset it, or leave it out of the URL"
            );
        }
        if let Some(keyword) =
            all.keys().find(|keyword| SUPPORTED.iter().all(|(own, _)| own != keyword))
        {
            bail!("samekey does not support the setting {keyword:?} in the URL");
        }
        for (keyword, name) in SUPPORTED.into_iter().filter(|(_, name)| !name.is_empty()) {
            if let Some(value) = variable(name) {
                all.entry(keyword.to_owned()).or_insert(value);
            }
        }
        if all.remove("requiressl").is_some_and(|value| value.starts_with('1')) {
            all.entry("sslmode".to_owned()).or_insert("require".to_owned());
        }
        ensure!(all.get("sslmode").is_none_or(|mode| !mode.is_empty()), "sslmode is empty");
        Ok(Settings(all))
    }

    /// An empty value stands for the default.
    pub fn get(&self, keyword: &str) -> Option<&str> {
        self.0.get(keyword).map(String::as_str).filter(|value| !value.is_empty())
    }
}

/// `postgres://[user[:password]@][host[:port][,...]][/dbname][?keyword=value&...]`. No message
/// repeats any of it, since a mistyped URL may have the password anywhere.
fn in_url(url: &str) -> Result<BTreeMap<String, String>> {
    let decoded = |text: &str| {
        let decoded =
            percent_decode_str(text).decode_utf8().ok().filter(|text| !text.contains('\0'));
        decoded.map(String::from).context("the URL has a % escape that is not UTF-8 text")
    };
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    // An `@` after a `/` belongs to the database or the query, unless the `/` is in a password.
    let is_login = |(login, _): &(&str, &str)| match login.split_once('/') {
        Some((start, _)) => {
            !start.starts_with('[')
                && start.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_err())
        }
        None => true,
    };
    let (login, rest) = rest.split_once('@').filter(is_login).unwrap_or(("", rest));
    let (user, password) = login.split_once(':').unwrap_or((login, ""));
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (places, dbname) = rest.split_once('/').unwrap_or((rest, ""));
    let (hosts, ports): (Vec<_>, Vec<_>) = places.split(',').map(host_and_port).unzip();
    let (host, port) = (hosts.join(","), ports.join(","));
    let parts = [
        ("user", user),
        ("password", password),
        ("host", &host),
        ("port", &port),
        ("dbname", dbname),
    ];
    let mut all = BTreeMap::new();
    for (keyword, value) in parts.into_iter().filter(|(_, value)| !value.is_empty()) {
        all.insert(keyword.to_owned(), decoded(value)?);
    }
    for pair in query.split('&').filter(|pair| !pair.is_empty()) {
        let (keyword, value) = match pair {
            "ssl=true" | "requiressl=1" => ("sslmode", "require"),
            _ => pair.split_once('=').context("a setting in the URL has no `=`")?,
        };
        all.insert(decoded(keyword)?, decoded(value)?);
    }
    Ok(all)
}

fn host_and_port(place: &str) -> (&str, &str) {
    match place.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        Some((address, port)) => (address, port.trim_start_matches(':')),
        None => place.split_once(':').unwrap_or((place, "")),
    }
}

/// The password on the first line of a password file that fits: host, port, database and user.
pub fn password_in(file: &str, wanted: [&str; 4]) -> Option<String> {
    file.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let (mut fields, mut characters) = (vec![(String::new(), false)], line.chars());
        while let Some(next) = characters.next() {
            let (field, has_escape) = fields.last_mut()?;
            match next {
                ':' => fields.push(Default::default()),
                '\\' => (*has_escape, _) = (true, field.push(characters.next().unwrap_or(next))),
                _ => field.push(next),
            }
        }
        let fits = |((field, has_escape), wanted): (&(String, bool), &str)| {
            field == wanted || (field == "*" && !has_escape)
        };
        fields.iter().zip(wanted).all(fits).then_some(fields.get(4)?.0.clone())
    })
}
