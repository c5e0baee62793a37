//! The values in a case, each with the role that it plays.

use std::mem;

use crate::case::{Case, Data, Op, Reply, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Tenant,
    Key,
    Method,
    Path,
    Body,
    Response,
    RecordKey,
    Digest,
    /// Their fields' names, and their times, mean something.
    Rows,
}

pub fn slots(case: &Case) -> Vec<(Role, Data)> {
    let mut found = Vec::new();
    visit(&mut case.clone(), &mut |role, data| found.push((role, mem::replace(data, Data::Null))));
    found
}

type Visitor<'a> = &'a mut dyn FnMut(Role, &mut Data);

pub fn visit(case: &mut Case, see: Visitor) {
    for op in &mut case.ops {
        match op {
            Op::ValidKey { value } => see(Role::Key, value),
            Op::Canonical { body } | Op::Fingerprint { body } => see(Role::Body, body),
            Op::FactKey { row: rows } | Op::SameFact { rows } | Op::Load { rows, .. } => {
                see(Role::Rows, rows)
            }
            Op::ScopedKey { scope } => visit_scope(scope, see),
            Op::Classify { key, digest, .. } => {
                visit_text(Role::RecordKey, key, see);
                visit_text(Role::Digest, digest, see);
            }
            Op::Remember { key, digest, response, .. } | Op::Put { key, digest, response, .. } => {
                visit_text(Role::RecordKey, key, see);
                visit_text(Role::Digest, digest, see);
                see(Role::Response, response);
            }
            Op::Replay { key, .. } => visit_text(Role::RecordKey, key, see),
            Op::Execute { scope, body, action, .. } => {
                visit_scope(scope, see);
                see(Role::Body, body);
                if let Reply::Returns(response) = action {
                    see(Role::Response, response);
                }
            }
            Op::Again { .. }
            | Op::Crowd { .. }
            | Op::Edit { .. }
            | Op::Look { .. }
            | Op::Clear { .. }
            | Op::Kept { .. }
            | Op::Read { .. } => {}
        }
    }
}

fn visit_scope(scope: &mut Scope, see: Visitor) {
    see(Role::Tenant, &mut scope.tenant);
    visit_text(Role::Method, &mut scope.method, see);
    see(Role::Path, &mut scope.path);
    see(Role::Key, &mut scope.key);
}

/// A slot that must stay text, and not empty, ignores any other change.
fn visit_text(role: Role, text: &mut String, see: Visitor) {
    let mut data = Data::text(text.as_str());
    see(role, &mut data);
    if let Data::Str(changed) = data
        && !changed.is_empty()
    {
        *text = changed;
    }
}
