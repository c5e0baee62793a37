//! A service as the probe may address it: checked before anything is sent.

use std::env;
use std::net::IpAddr;

use anyhow::{Context, Result, anyhow, ensure};
use ureq::http::{HeaderName, HeaderValue, Method, Uri};

use super::form;
use super::secrets::Secrets;
use super::settings::Settings;
use super::shell::shell_word;
use crate::labs::layer::bodies;
use crate::labs::layer::changes::KEY;
use crate::value::data::Data;

pub struct Service {
    /// The one that is probed comes first.
    pub operations: Vec<Operation>,
    pub headers: Vec<Header>,
    pub tenants: Vec<Header>,
    /// `None` if the user has written `{key}` somewhere.
    pub key_header: Option<HeaderName>,
    /// The origin of each instance. The first is that of the first operation.
    pub instances: Vec<Uri>,
    pub fail_header: Option<Header>,
    pub runs_url: Option<Uri>,
    pub is_form: bool,
    pub secrets: Secrets,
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
    pub fn new(settings: &Settings, sample: &Data, allows_remote: bool) -> Result<Service> {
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
        let secrets = Secrets::default();
        let headers = |lines: &[String], variable: Option<&str>| -> Result<Vec<Header>> {
            let each = (1..).zip(lines).map(|(number, line)| {
                Header::parse(line, variable.map(|name| format!("{name}_{number}")), &secrets)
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
        let is_placed = [url, &bodies::json(sample)]
            .into_iter()
            .chain(settings.header.iter().map(String::as_str))
            .any(|text| text.contains(KEY));
        ensure!(
            !is_placed || settings.key_header.is_none(),
            "give --key-header or write {KEY}, and not both"
        );
        ensure!(
            is_placed || common.iter().chain(&tenants).all(|header| header.name != key_header),
            "leave out {key_header}: the probe makes its own keys"
        );
        let is_only_in_url = url.contains(KEY)
            && !bodies::json(sample).contains(KEY)
            && settings.header.iter().all(|it| !it.contains(KEY));
        ensure!(
            settings
                .also
                .iter()
                .all(|also| also.contains(KEY) == is_only_in_url || (is_placed && !is_only_in_url)),
            "write {KEY} in the URL and in each --also, or in none of them"
        );
        let mut instances = vec![operations[0].url.clone()];
        for text in &settings.instance {
            let origin = address(text)?;
            ensure!(
                origin.path_and_query().is_none_or(|rest| rest == "/"),
                "--instance takes an origin with no path, as in http://127.0.0.1:8002"
            );
            ensure!(
                instances.iter().all(|other| !is_same_origin(other, &origin)),
                "--instance names one origin twice"
            );
            instances.push(origin);
        }
        let runs_url = settings.runs_url.as_deref().map(address).transpose()?;
        Ok(Service {
            operations,
            headers: common,
            tenants,
            key_header: (!is_placed).then_some(key_header),
            instances,
            fail_header,
            runs_url,
            is_form: settings.form.is_some(),
            secrets,
        })
    }

    /// An operation at another origin than the first's has no other instances.
    pub fn url(&self, operation: usize, instance: usize) -> String {
        let (url, origin) = (&self.operations[operation].url, &self.instances[instance]);
        let origin = if is_same_origin(url, &self.instances[0]) { origin } else { url };
        let (scheme, authority) = (
            origin.scheme_str().unwrap_or_default(),
            origin.authority().map_or("", |it| it.as_str()),
        );
        format!("{scheme}://{authority}{}", url.path_and_query().map_or("/", |rest| rest.as_str()))
    }

    pub fn write(&self, body: &Data) -> String {
        if self.is_form { form::write(body) } else { bodies::json(body) }
    }
}

impl Header {
    /// With a `variable`, the value may be a credential, and that shell variable stands for it.
    fn parse(line: &str, variable: Option<String>, secrets: &Secrets) -> Result<Header> {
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
            let secret = secret.with_context(|| {
                format!("the header {name} needs the environment variable {variable}")
            })?;
            secrets.add(&secret);
            value.extend([&secret, rest]);
        }
        let is_harmless =
            template == KEY || ["accept", "content-type", "user-agent"].contains(&name.as_str());
        let shown = match variable.filter(|_| !is_harmless) {
            Some(variable) => {
                secrets.add_header(&value);
                format!("\"{}: ${variable}\"", spelled.replace(['$', '`'], ""))
            }
            None if template.contains("${") => {
                format!("\"{}: $FAIL_HEADER\"", spelled.replace(['$', '`'], ""))
            }
            None => shell_word_with_key(&format!("{spelled}: {template}")),
        };
        let value = value.parse().map_err(|_| {
            anyhow!("the value of the header {name} has a character that no header may")
        })?;
        Ok(Header { name, value, shown })
    }
}

pub fn is_same_origin(one: &Uri, other: &Uri) -> bool {
    (one.scheme(), one.authority()) == (other.scheme(), other.authority())
}

/// One word of a shell command, in which the variable `KEY` stands for the key.
pub fn shell_word_with_key(text: &str) -> String {
    Vec::from_iter(text.split(KEY).map(shell_word)).join("\"$KEY\"")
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
