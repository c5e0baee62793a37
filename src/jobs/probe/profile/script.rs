//! A case for a profile's laws: requests that all carry one fresh key.

use crate::engine::shrink::{Shrink, Shrinker, Size};
use crate::jobs::probe::sent::Sent;
use crate::jobs::probe::service::Service;
use crate::value::data::Data;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub tenant: usize,
    pub operation: usize,
    pub body: Data,
    /// The body is written with white space around its tokens.
    pub is_spaced: bool,
    /// It carries the header that makes the handler fail.
    pub fails: bool,
    /// How many copies are sent at the same moment.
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

    pub fn sent(&self, service: &Service) -> Sent {
        let &Call { tenant, operation, fails, copies, .. } = self;
        Sent { tenant: Some(tenant), operation, body: self.text(service), fails, copies }
    }

    pub fn text(&self, service: &Service) -> String {
        let compact = service.write(&self.body);
        let (mut text, mut is_in_string, mut is_escaped) = (String::new(), false, false);
        for next in compact.chars() {
            is_in_string ^= next == '"' && !is_escaped;
            is_escaped = next == '\\' && !is_escaped;
            text.push(next);
            text.extend((self.is_spaced && !is_in_string && "{[,:".contains(next)).then_some(' '));
        }
        text
    }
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
