//! A probe's case: requests that all carry one fresh key.

use serde_json::{Value, json};

use super::service::{Header, Service, shell_word};
use super::settings::Profile;
use crate::engine::shrink::{Shrink, Shrinker, Size};
use crate::value::data::{Data, build};
use crate::value::json::Dumps;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub tenant: usize,
    pub operation: usize,
    pub body: Data,
    /// The body is written with white space around its tokens.
    pub is_spaced: bool,
    /// It carries the header that makes the handler fail.
    pub fails: bool,
    /// More than one are sent at the same moment.
    pub copies: usize,
}

impl Call {
    pub fn of(body: &Data) -> Call {
        Call {
            tenant: 0,
            operation: 0,
            body: body.clone(),
            is_spaced: false,
            fails: false,
            copies: 1,
        }
    }

    pub fn text(&self) -> String {
        let compact = Dumps { sort_keys: false, ensure_ascii: false }
            .text(&build(&self.body))
            .expect("a body was read from JSON");
        let (mut text, mut is_in_string, mut is_escaped) = (String::new(), false, false);
        for next in compact.chars() {
            is_in_string ^= next == '"' && !is_escaped;
            is_escaped = next == '\\' && !is_escaped;
            text.push(next);
            text.extend((self.is_spaced && !is_in_string && "{[,:".contains(next)).then_some(' '));
        }
        text
    }

    pub fn headers<'a>(&self, service: &'a Service) -> impl Iterator<Item = &'a Header> {
        service
            .headers
            .iter()
            .chain(service.tenants.get(self.tenant))
            .chain(service.fail_header.as_ref().filter(|_| self.fails))
    }

    pub fn json(&self, service: &Service) -> Value {
        let operation = &service.operations[self.operation];
        let tenant = service.tenants.get(self.tenant).map(|_| self.tenant + 1);
        json!({"method": operation.method.as_str(), "url": operation.url.to_string(), "tenant": tenant, "body": self.text(), "fails": self.fails, "copies": self.copies})
    }
}

/// Lines for a POSIX shell, which make a new key each time that they are run.
pub fn as_curl(script: &[Call], service: &Service) -> Vec<String> {
    let key = if service.profile == Profile::Ietf { r#"\"$KEY\""# } else { "$KEY" };
    let command = |call: &Call| {
        let operation = &service.operations[call.operation];
        let has_type = call.headers(service).any(|header| header.name == "content-type");
        let own = [format!("\"{}: {key}\"", service.key_header.as_str().replace(['$', '`'], ""))]
            .into_iter()
            .chain((!has_type).then(|| shell_word("content-type: application/json")));
        let headers: String = own
            .chain(call.headers(service).map(|header| header.shown.clone()))
            .map(|header| format!(" -H {header}"))
            .collect();
        let (method, url) =
            (shell_word(operation.method.as_str()), shell_word(&operation.url.to_string()));
        let curl =
            format!("curl -gsi -X {method} {url}{headers} --data-raw {}", shell_word(&call.text()));
        if call.copies == 1 {
            curl
        } else {
            format!("for _ in $(seq {}); do {curl} & done; wait", call.copies)
        }
    };
    ["KEY=samekey-$(date +%s)-$$-$RANDOM".to_owned()]
        .into_iter()
        .chain(script.iter().map(command))
        .collect()
}

impl Shrink for Vec<Call> {
    fn size(&self) -> Size {
        Size { calls: self.len(), complications: requests(self), ..Size::default() }
    }

    /// A smaller race, or one call fewer. Another body would mostly be one that the service rejects.
    fn simplify(shrinker: &mut Shrinker<Self>) {
        let calmer =
            |script: &mut Self| script.iter_mut().for_each(|call| call.copies = call.copies.min(2));
        let _ = shrinker.attempt_edit(calmer)
            || (0..shrinker.best().len()).rev().any(|index| {
                let is_enough = requests(shrinker.best()) - shrinker.best()[index].copies > 1;
                is_enough && shrinker.attempt_edit(|script| drop(script.remove(index)))
            });
    }
}

fn requests(script: &[Call]) -> usize {
    script.iter().map(|call| call.copies).sum()
}
