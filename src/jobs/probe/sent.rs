//! A request as it is sent, and as a report shows it.

use serde::{Deserialize, Serialize};

use super::service::{Header, Service, shell_word_with_key};
use super::shell::shell_word;
use crate::labs::layer::case::Request;
use crate::labs::layer::profile::Profile;

pub struct Sent {
    /// The tenant's index, from 0. `None` sends no tenant's header.
    pub tenant: Option<usize>,
    pub operation: usize,
    pub instance: usize,
    pub quotes_key: bool,
    pub body: String,
    /// It carries the header that makes the handler fail.
    pub fails: bool,
    /// How many copies are sent at the same moment.
    pub copies: usize,
}

/// One of a witness's `requests`.
#[derive(Serialize, Deserialize)]
pub struct Recorded {
    pub method: String,
    pub url: String,
    /// The tenant's number, from 1.
    pub tenant: Option<usize>,
    pub body: String,
    pub fails: bool,
    pub copies: usize,
}

impl Sent {
    /// One copy, whose handler does not fail.
    pub fn of(request: &Request, sample: &str, profile: Profile) -> Sent {
        let &Request { tenant, operation, instance, .. } = request;
        let (body, quotes_key) = (request.body.text(sample).to_owned(), profile == Profile::Ietf);
        Sent { tenant, operation, instance, quotes_key, body, fails: false, copies: 1 }
    }

    pub fn headers<'a>(&self, service: &'a Service) -> impl Iterator<Item = &'a Header> {
        let tenant = self.tenant.and_then(|tenant| service.tenants.get(tenant));
        service
            .headers
            .iter()
            .chain(tenant)
            .chain(service.fail_header.as_ref().filter(|_| self.fails))
    }

    /// The `Content-Type` to add, or `None` if the user's headers already have one.
    pub fn added_content_type(&self, service: &Service) -> Option<&'static str> {
        let kind =
            if service.is_form { "application/x-www-form-urlencoded" } else { "application/json" };
        self.headers(service).all(|header| header.name != "content-type").then_some(kind)
    }

    pub fn recorded(&self, service: &Service) -> Recorded {
        let operation = &service.operations[self.operation];
        Recorded {
            method: operation.method.to_string(),
            url: service.url(self.operation, self.instance),
            tenant: self
                .tenant
                .filter(|tenant| *tenant < service.tenants.len())
                .map(|tenant| tenant + 1),
            body: self.body.clone(),
            fails: self.fails,
            copies: self.copies,
        }
    }

    fn curl(&self, service: &Service) -> String {
        let key = if self.quotes_key { r#"\"$KEY\""# } else { "$KEY" };
        let name = service.key_header.as_ref().map(|name| name.as_str().replace(['$', '`'], ""));
        let key = name.map(|name| format!("\"{name}: {key}\""));
        let kind = self
            .added_content_type(service)
            .map(|kind| shell_word(&format!("content-type: {kind}")));
        let headers = key
            .into_iter()
            .chain(kind)
            .chain(self.headers(service).map(|header| header.shown.clone()));
        let headers: String = headers.map(|header| format!(" -H {header}")).collect();
        let (method, body) = (
            shell_word(service.operations[self.operation].method.as_str()),
            shell_word_with_key(&self.body),
        );
        let url = |instance| {
            shell_word_with_key(&service.url(self.operation, instance % service.instances.len()))
        };
        let curl = |url: &str| format!("curl -gsi -X {method} {url}{headers} --data-raw {body}");
        match self.copies {
            1 => curl(&url(self.instance)),
            copies if service.instances.len() == 1 => {
                format!("for _ in $(seq {copies}); do {} & done; wait", curl(&url(0)))
            }
            copies => {
                let urls = Vec::from_iter((0..copies).map(url)).join(" ");
                format!("for url in {urls}; do {} & done; wait", curl("\"$url\""))
            }
        }
    }
}

/// Lines for a POSIX shell, which make a new key each time that they are run.
pub fn as_curl(requests: &[Sent], service: &Service) -> Vec<String> {
    let key = "KEY=samekey-$(date +%s)-$$-$RANDOM".to_owned();
    [key].into_iter().chain(requests.iter().map(|sent| sent.curl(service))).collect()
}
