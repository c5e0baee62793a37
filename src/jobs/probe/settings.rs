//! What the user says of a service: in a TOML file, in flags, or in both.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use serde::{Deserialize, Deserializer};

use super::shell::shell_word;
use crate::labs::layer::changes::Variation;
use crate::labs::layer::profile::Profile;

#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[arg(skip)]
    version: Option<u32>,
    /// The endpoint; it gets real writes
    pub url: Option<String>,
    /// A JSON body that it accepts, or @FILE; {key} in it, in the URL or in a header stands for the key
    #[arg(long, short = 'd', value_name = "JSON")]
    pub body: Option<String>,
    /// A form that it accepts, in place of --body
    #[arg(long, value_name = "'A=1&B=2'", conflicts_with = "body")]
    pub form: Option<String>,
    /// [default: POST]
    #[arg(long, short = 'X')]
    pub method: Option<String>,
    /// A header for every request; ${NAME} in any header is read from the environment
    #[arg(long, short = 'H', value_name = "'NAME: VALUE'")]
    pub header: Vec<String>,
    /// The header that holds the key [default: Idempotency-Key]
    #[arg(long, value_name = "NAME")]
    pub key_header: Option<String>,
    /// One tenant's credentials; give two or more
    #[arg(long, value_name = "'NAME: VALUE'")]
    pub tenant: Vec<String>,
    /// Another operation that accepts the same body; may be repeated
    #[arg(long, value_name = "'METHOD URL'")]
    pub also: Vec<String>,
    /// Vary only this member of the body, as in `items.0.count`; may be repeated [default: all]
    #[arg(long, value_name = "MEMBER")]
    pub vary: Vec<String>,
    /// Another valid value for a member of the body, as in `plan=gold`; may be repeated
    #[arg(long, value_name = "MEMBER=VALUE")]
    pub value: Vec<String>,
    /// A member of responses that may differ in a replay; may be repeated
    #[arg(long, value_name = "MEMBER")]
    pub ignore: Vec<String>,
    /// A header that makes the handler fail
    #[arg(long, value_name = "'NAME: VALUE'")]
    pub fail_header: Option<String>,
    /// A URL whose GET gives the number of handler runs, as a bare JSON number
    #[arg(long, value_name = "URL")]
    pub runs_url: Option<String>,
    /// Play the payment provider at 127.0.0.1:PORT, and count each charge as an effect
    #[arg(long, value_name = "PORT")]
    pub effects: Option<u16>,
    /// The provider's answer, with {id} for the effect's id [default: {"id": "{id}"}]
    #[arg(long, value_name = "TEXT")]
    pub effect_body: Option<String>,
    /// A call to the provider that is a charge; may be repeated [default: a payment's last write]
    #[arg(long, value_name = "'METHOD PATH'")]
    #[serde(deserialize_with = "one_or_many")]
    pub charge: Vec<String>,
    /// The header or member that holds the provider's key [default: any usual name]
    #[arg(long, value_name = "NAME")]
    pub provider_key: Option<String>,
    /// A shell command that prints the number of the service's own effects, such as rows in its ledger
    #[arg(long, value_name = "COMMAND")]
    pub count: Option<String>,
    /// The origin of another instance on the same store; may be repeated
    #[arg(long, value_name = "URL")]
    #[serde(deserialize_with = "one_or_many")]
    pub instance: Vec<String>,
    /// Start the service with this shell command, so that the probe can kill and restart it; give one for each instance
    #[arg(long, value_name = "COMMAND")]
    #[serde(deserialize_with = "one_or_many")]
    pub start: Vec<String>,
    /// Kill the first instance with this shell command, and not with kill -9
    #[arg(long, value_name = "COMMAND")]
    pub kill: Option<String>,
    /// The longest that an unfinished attempt may keep a key busy
    #[arg(long, value_name = "SECONDS")]
    pub lease: Option<f64>,
    /// Leave this law out; may be repeated
    #[arg(long, value_name = "LAW", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many")]
    pub skip: Vec<String>,
    /// Only this law must be checked for the probe to pass; may be repeated [default: all]
    #[arg(long, value_name = "LAW", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many")]
    pub require: Vec<String>,
    /// What is expected of the service [default: any]
    #[arg(long, value_enum)]
    pub profile: Option<Profile>,
    /// Send no more than this many requests [default: 5000]
    #[arg(long, value_name = "N")]
    pub max_requests: Option<usize>,
    /// For one request or command [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<f64>,
    /// The largest response [default: 1048576]
    #[arg(long, value_name = "BYTES")]
    pub max_response: Option<u64>,
    /// Trust the certificate authorities in this PEM file, and not the system's
    #[arg(long, value_name = "FILE")]
    pub cacert: Option<PathBuf>,
}

/// Takes `require = "all"` as well as a list.
fn one_or_many<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a text, or a list of texts")]
    enum Names {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Names::deserialize(input)? {
        Names::One(name) => vec![name],
        Names::Many(names) => names,
    })
}

impl Settings {
    pub fn read(text: &str) -> Result<Settings> {
        // The parser's own report quotes the line, which may hold a credential.
        let settings: Settings = toml::from_str(text).map_err(|error: toml::de::Error| {
            let line = text[..error.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            let words: Vec<_> = error.message().split('"').collect();
            anyhow::anyhow!(
                "line {line}: {}",
                if words.len() > 2 {
                    format!("{}…{}", words[0], words[words.len() - 1])
                } else {
                    words.join("\"")
                }
            )
        })?;
        ensure!(
            settings.version.is_none_or(|version| version == 1),
            "this samekey reads probe settings of version 1"
        );
        Ok(settings)
    }

    /// For settings from a file in `folder`: their paths start there, and their commands run there.
    pub fn relative_to(self, folder: &Path) -> Settings {
        let body =
            self.body_file().map(|file| format!("@{}", folder.join(file).display())).or(self.body);
        let cacert = self.cacert.map(|file| folder.join(file));
        let folder = shell_word(&Path::new(".").join(folder).to_string_lossy());
        let there = |command: String| format!("cd {folder} || exit\n{command}");
        let start = self.start.into_iter().map(there).collect();
        Settings {
            body,
            cacert,
            start,
            kill: self.kill.map(there),
            count: self.count.map(there),
            ..self
        }
    }

    pub fn variation(&self) -> Variation<'_> {
        Variation { members: &self.vary, values: &self.value }
    }

    pub fn body_file(&self) -> Option<&Path> {
        self.body.as_deref()?.strip_prefix('@').map(Path::new)
    }

    /// These, with whatever they leave out taken from `file`.
    pub fn or(self, file: Settings) -> Settings {
        let list = |own: Vec<String>, other| if own.is_empty() { other } else { own };
        let has_body = self.body.is_some() || self.form.is_some();
        let (body, form) = if has_body { (self.body, self.form) } else { (file.body, file.form) };
        Settings {
            version: file.version,
            url: self.url.or(file.url),
            body,
            form,
            method: self.method.or(file.method),
            header: list(self.header, file.header),
            key_header: self.key_header.or(file.key_header),
            tenant: list(self.tenant, file.tenant),
            also: list(self.also, file.also),
            vary: list(self.vary, file.vary),
            value: list(self.value, file.value),
            ignore: list(self.ignore, file.ignore),
            fail_header: self.fail_header.or(file.fail_header),
            runs_url: self.runs_url.or(file.runs_url),
            effects: self.effects.or(file.effects),
            effect_body: self.effect_body.or(file.effect_body),
            charge: list(self.charge, file.charge),
            provider_key: self.provider_key.or(file.provider_key),
            count: self.count.or(file.count),
            instance: list(self.instance, file.instance),
            start: list(self.start, file.start),
            kill: self.kill.or(file.kill),
            lease: self.lease.or(file.lease),
            skip: list(self.skip, file.skip),
            require: list(self.require, file.require),
            profile: self.profile.or(file.profile),
            max_requests: self.max_requests.or(file.max_requests),
            timeout: self.timeout.or(file.timeout),
            max_response: self.max_response.or(file.max_response),
            cacert: self.cacert.or(file.cacert),
        }
    }
}
