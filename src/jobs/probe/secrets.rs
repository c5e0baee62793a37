//! The credentials that no report may show, since a service may echo what it was sent or what it sends.

use std::sync::{Arc, RwLock};

use crate::labs::layer::changes::KEY;

/// Shorter secrets are not redacted, since they would match too much harmless text.
const SHORTEST: usize = 4;
/// A service may sign each call to its provider anew.
const MOST: usize = 1_000;

/// The longest first.
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<Vec<String>>>);

impl Secrets {
    pub fn add(&self, secret: &str) {
        let in_url = String::from_iter(form_urlencoded::byte_serialize(secret.as_bytes()));
        let mut all = self.0.write().expect("no holder panics");
        for form in
            [secret.to_owned(), in_url.replace('+', "%20"), in_url, secret.replace('=', r"\u003d")]
        {
            if form.len() >= SHORTEST && secret != KEY && !all.contains(&form) {
                let place = all.partition_point(|other| other.len() >= form.len());
                all.insert(place, form);
            }
        }
    }

    /// A header's value, and the parts of it that may be echoed by themselves.
    pub fn add_header(&self, value: &str) {
        let words = value.split([' ', '=', ';', ',']).filter(|word| word.len() >= 2 * SHORTEST);
        let last = value.rsplit([' ', '=']).find(|word| !word.is_empty());
        words.chain(last).chain([value]).for_each(|secret| self.add(secret));
    }

    /// Adds a header of a call to the provider, if its name is a credential's.
    pub fn add_if_credential(&self, name: &str, value: &str) {
        let name = name.to_lowercase().replace(['-', '_'], "");
        let is_credential =
            ["authorization", "apikey", "token", "secret"].iter().any(|end| name.ends_with(end));
        if is_credential && self.0.read().expect("no holder panics").len() < MOST {
            self.add_header(value);
        }
    }

    pub fn redacted(&self, text: &str) -> String {
        let all = self.0.read().expect("no holder panics");
        all.iter()
            .fold(text.replace(r"\/", "/"), |text, secret| text.replace(secret, "[credential]"))
    }
}
