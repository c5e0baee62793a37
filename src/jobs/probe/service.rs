//! A service as the probe may address it: checked before anything is sent.

use std::env;
use std::net::IpAddr;

use anyhow::{Context, Result, anyhow, ensure};
use ureq::http::{HeaderName, HeaderValue, Method, Uri};

use super::form;
use super::settings::{Profile, Settings};
use crate::labs::layer::bodies;
use crate::value::data::Data;

/// Shorter secrets are not redacted, since they would match too much harmless text.
const SHORTEST_SECRET: usize = 4;

pub struct Service {
    /// The one that is probed comes first.
    pub operations: Vec<Operation>,
    pub headers: Vec<Header>,
    pub tenants: Vec<Header>,
    pub key_header: HeaderName,
    pub fail_header: Option<Header>,
    pub runs_url: Option<Uri>,
    pub profile: Profile,
    pub is_form: bool,
    /// The longest first.
    secrets: Vec<String>,
}

#[derive(PartialEq)]
pub struct Operation {
    pub method: Method,
    pub url: Uri,
}

pub struct Header {
    pub name: HeaderName,
    pub value: HeaderValue,
    /// As one word of a shell command, which holds no credential.
    pub shown: String,
}

impl Service {
    pub fn new(settings: &Settings, allows_remote: bool) -> Result<Service> {
        let address = |text: &str| checked_url(text, allows_remote);
        let operation = |method: &str, url: &str| -> Result<Operation> {
            let method = method
                .to_uppercase()
                .parse()
                .with_context(|| format!("{method:?} is no HTTP method"))?;
            Ok(Operation { method, url: address(url)? })
        };
        let url = settings.url.as_deref().context("give a URL, or --config")?;
        let mut operations = vec![operation(settings.method.as_deref().unwrap_or("POST"), url)?];
        for also in &settings.also {
            let (method, url) = also.trim().split_once(' ').context(
                "--also takes a method and a URL, as in 'POST http://localhost/refunds'",
            )?;
            let other = operation(method, url.trim())?;
            ensure!(!operations.contains(&other), "--also names one operation twice");
            operations.push(other);
        }
        let mut secrets = Vec::new();
        let mut headers = |lines: &[String], variable: Option<&str>| -> Result<Vec<Header>> {
            let each = (1..).zip(lines).map(|(number, line)| {
                Header::parse(line, variable.map(|name| format!("{name}_{number}")), &mut secrets)
            });
            each.collect()
        };
        let (common, tenants) = (
            headers(&settings.header, Some("HEADER"))?,
            headers(&settings.tenant, Some("TENANT"))?,
        );
        let fail_header = headers(settings.fail_header.as_slice(), None)?.pop();
        let key_header: HeaderName = settings
            .key_header
            .as_deref()
            .unwrap_or("Idempotency-Key")
            .parse()
            .context("--key-header is no header's name")?;
        for (index, tenant) in tenants.iter().enumerate() {
            ensure!(
                !tenants[..index]
                    .iter()
                    .any(|other| (&other.name, &other.value) == (&tenant.name, &tenant.value)),
                "two tenants have the same credentials"
            );
            ensure!(
                common.iter().all(|header| header.name != tenant.name),
                "{} is both a --header and a --tenant",
                tenant.name
            );
        }
        ensure!(
            common.iter().chain(&tenants).all(|header| header.name != key_header),
            "leave out {key_header}: the probe makes its own keys"
        );
        let escaped = |secret: &String| {
            let in_url = String::from_iter(form_urlencoded::byte_serialize(secret.as_bytes()));
            [in_url.replace('+', "%20"), in_url, secret.replace('=', r"\u003d")]
        };
        secrets.extend(Vec::from_iter(secrets.iter().flat_map(escaped)));
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        secrets.sort_by_key(|secret| usize::MAX - secret.len());
        let (runs_url, profile) = (
            settings.runs_url.as_deref().map(address).transpose()?,
            settings.profile.unwrap_or_default(),
        );
        Ok(Service {
            operations,
            headers: common,
            tenants,
            key_header,
            fail_header,
            runs_url,
            profile,
            is_form: settings.form.is_some(),
            secrets,
        })
    }

    pub fn write(&self, body: &Data) -> String {
        if self.is_form { form::write(body) } else { bodies::json(body) }
    }

    /// Hides the credentials in `text`, since a service may echo what it was sent.
    pub fn redacted(&self, text: &str) -> String {
        self.secrets
            .iter()
            .fold(text.replace(r"\/", "/"), |text, secret| text.replace(secret, "[credential]"))
    }
}

impl Header {
    /// With a `variable`, the value may be a credential, and that shell variable stands for it.
    fn parse(line: &str, variable: Option<String>, secrets: &mut Vec<String>) -> Result<Header> {
        let (name, template) = line.split_once(':').context("a header is 'NAME: VALUE'")?;
        let (spelled, template) = (name.trim(), template.trim());
        let name: HeaderName =
            spelled.parse().ok().context("a header is 'NAME: VALUE', with no space in its name")?;
        let mut pieces = template.split("${");
        let mut value = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (variable, rest) = piece
                .split_once('}')
                .with_context(|| format!("a `${{` in the header {name} is not closed"))?;
            let secret = env::var(variable).ok().filter(|secret| !secret.is_empty());
            secrets.push(secret.with_context(|| {
                format!("the header {name} needs the environment variable {variable}")
            })?);
            value.extend([&secrets[secrets.len() - 1], rest]);
        }
        let is_harmless = ["accept", "content-type", "user-agent"].contains(&name.as_str());
        let shown = match variable.filter(|_| !is_harmless) {
            Some(variable) => {
                secrets.extend(
                    value
                        .split([' ', '=', ';', ','])
                        .filter(|word| word.len() >= 2 * SHORTEST_SECRET)
                        .map(String::from),
                );
                secrets.extend(
                    [
                        &value,
                        value.rsplit([' ', '=']).find(|word| !word.is_empty()).unwrap_or_default(),
                    ]
                    .map(String::from),
                );
                format!("\"{}: ${variable}\"", spelled.replace(['$', '`'], ""))
            }
            None if template.contains("${") => {
                format!("\"{}: $FAIL_HEADER\"", spelled.replace(['$', '`'], ""))
            }
            None => shell_word(&format!("{spelled}: {template}")),
        };
        let value = value.parse().map_err(|_| {
            anyhow!("the value of the header {name} has a character that no header may")
        })?;
        Ok(Header { name, value, shown })
    }
}

pub fn shell_word(text: &str) -> String {
    // Neither JSON, a URL nor a header holds a NUL, which is all that cannot be quoted.
    shlex::try_quote(text).map(String::from).unwrap_or_default()
}

/// Checks a URL by its text alone. Its host is not looked up, since what a name resolves to can change.
fn checked_url(text: &str, allows_remote: bool) -> Result<Uri> {
    let url =
        text.parse::<Uri>().ok().filter(|url| matches!(url.scheme_str(), Some("http" | "https")));
    let url = url.context("a URL starts with http:// or https://, and has no spaces")?;
    let (host, authority) = (
        url.host().unwrap_or_default(),
        url.authority().map_or("", |authority| authority.as_str()),
    );
    ensure!(!authority.contains('@'), "a URL may not hold credentials; give them with --header");
    let is_loopback = host.eq_ignore_ascii_case("localhost")
        || host
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback());
    ensure!(
        is_loopback || allows_remote,
        "{host} is not loopback, and the probe sends real writes; pass --allow-remote if it is a test system of yours"
    );
    Ok(url)
}

#[cfg(test)]
mod tests {
    use super::checked_url;

    #[test]
    fn only_loopback_passes_without_leave() {
        for url in
            ["http://localhost/", "https://LOCALHOST:1/a", "http://127.8.0.1/", "http://[::1]:80/"]
        {
            assert!(checked_url(url, false).is_ok(), "{url}");
        }
        for host in [
            "a.invalid",
            "localhost.invalid",
            "127.0.0.1.invalid",
            "192.0.2.1",
            "0.0.0.0",
            "[2001:db8::1]",
        ] {
            let url = format!("http://{host}/localhost");
            assert!(
                checked_url(&url, false).unwrap_err().to_string().contains("--allow-remote")
                    && checked_url(&url, true).is_ok(),
                "{url}"
            );
        }
        assert!(
            ["http://localhost@a.invalid/", "ftp://localhost/", "localhost"]
                .iter()
                .all(|url| checked_url(url, true).is_err())
        );
    }
}
