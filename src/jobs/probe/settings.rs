//! What the user says of a service: in a TOML file, in flags, or in both.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use serde::{Deserialize, Deserializer, Serialize};

use crate::labs::layer::bodies::Variation;

#[derive(Args, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    #[arg(skip)]
    version: Option<u32>,
    /// The endpoint; it gets real writes
    pub url: Option<String>,
    /// A JSON body that it accepts, or @FILE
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
    /// Play the payment provider at 127.0.0.1:PORT, and count each call to it as an effect
    #[arg(long, value_name = "PORT")]
    pub effects: Option<u16>,
    /// The provider's answer, with {id} for the effect's id [default: {"id": "{id}"}]
    #[arg(long, value_name = "TEXT")]
    pub effect_body: Option<String>,
    /// Start the service with this shell command, so that the probe can kill and restart it
    #[arg(long, value_name = "COMMAND")]
    pub start: Option<String>,
    /// Where that command runs.
    #[arg(skip)]
    #[serde(skip)]
    pub start_in: PathBuf,
    /// The longest that an unfinished attempt may keep a key busy
    #[arg(long, value_name = "SECONDS")]
    pub lease: Option<f64>,
    /// Leave this law out; may be repeated
    #[arg(long, value_name = "LAW", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many")]
    pub skip: Vec<String>,
    /// Exit with 2 if this law, or any for `all`, could not be checked; may be repeated
    #[arg(long, value_name = "LAW", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many")]
    pub require: Vec<String>,
    /// What is expected of the service [default: lab]
    #[arg(long, value_enum)]
    pub profile: Option<Profile>,
    /// Send no more than this many requests [default: 1000]
    #[arg(long, value_name = "N")]
    pub max_requests: Option<usize>,
    /// For one request [default: 10]
    #[arg(long, value_name = "SECONDS")]
    pub timeout: Option<f64>,
    /// The largest response [default: 1048576]
    #[arg(long, value_name = "BYTES")]
    pub max_response: Option<u64>,
    /// Trust the certificate authorities in this PEM file, and not the system's
    #[arg(long, value_name = "FILE")]
    pub cacert: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Profile {
    /// The lab's contract
    #[default]
    Lab,
    /// The IETF draft of the Idempotency-Key header
    Ietf,
    /// Stripe's v1 API
    Stripe,
    /// Only what every sound design agrees on
    Any,
}

/// Takes `require = "all"` as well as a list.
fn one_or_many<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a law's name, or a list of names")]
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

    /// For settings from a file in `folder`: their paths start there, and their command runs there.
    pub fn relative_to(self, folder: &Path) -> Settings {
        let body =
            self.body_file().map(|file| format!("@{}", folder.join(file).display())).or(self.body);
        let cacert = self.cacert.map(|file| folder.join(file));
        Settings { body, cacert, start_in: folder.to_owned(), ..self }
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
            start_in: if self.start.is_some() { self.start_in } else { file.start_in },
            start: self.start.or(file.start),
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
