//! The ways to make a case smaller.

use super::case::{Case, Op, Reply, Scope};
use crate::engine::shrink::{Shrink, Shrinker, Size};
use crate::labs::common::shrink::{self, Role, Slots, Visitor, any_values};
use crate::value::data::Data;

const SIMPLE_METHODS: [&str; 4] = ["POST", "PUT", "post", "put"];
const SIMPLEST_ERROR: &str = "RuntimeError";

static TENANT: Role = Role::new("tenant", simplest_names);
static KEY: Role = Role::new("key", simplest_names);
static RECORD_KEY: Role = Role::new("record key", simplest_names);
static DIGEST: Role = Role::new("digest", simplest_names);
static RESPONSE: Role = Role::new("response", any_values);
static PATH: Role = Role::new("path", || [vec![Data::text("/")], any_values()].concat());
static BODY: Role = Role::new("body", || {
    [vec![Data::Dict(Vec::new()), Data::member("a", Data::int(0))], any_values()].concat()
});
static METHOD: Role = Role {
    choices: &SIMPLE_METHODS,
    ..Role::new("method", || SIMPLE_METHODS.map(Data::text).into())
};

fn simplest_names() -> Vec<Data> {
    [vec![Data::text("a")], any_values()].concat()
}

impl Shrink for Case {
    fn size(&self) -> Size {
        let (mut counts, mut complications) = (Vec::new(), 0);
        for op in &self.ops {
            counts.extend(op.store());
            match op {
                Op::Crowd { count, .. } => counts.push(*count),
                Op::Execute { action: Reply::Raises(name), edits_body, .. } => {
                    complications +=
                        1 + usize::from(name != SIMPLEST_ERROR) + usize::from(*edits_body);
                }
                Op::Execute { edits_body, .. } => complications += usize::from(*edits_body),
                _ => {}
            }
        }
        shrink::size(self, self.ops.len(), complications, &counts)
    }

    fn simplify(shrinker: &mut Shrinker<Case>) {
        shrink::drop_ops(shrinker);
        shrinker.attempt_edit(shrink::number_stores_in_order);
        for index in 0..shrinker.best().ops.len() {
            simplify_op(shrinker, index);
            thin_crowd(shrinker, index);
        }
        shrink::simplify_values(shrinker);
        for role in [&TENANT, &KEY, &BODY, &RECORD_KEY, &DIGEST] {
            shrink::rename_pairs(shrinker, role);
        }
    }
}

fn simplify_op(shrinker: &mut Shrinker<Case>, index: usize) {
    let mut edit =
        |edit: &dyn Fn(&mut Op)| shrinker.attempt_edit(|case| edit(&mut case.ops[index]));
    edit(&shrink::use_first_store);
    edit(&|op| {
        if let Op::Execute { edits_body, .. } = op {
            *edits_body = false;
        }
    });
    for simpler in [Reply::Returns(Data::int(0)), Reply::Raises(SIMPLEST_ERROR.to_owned())] {
        edit(&|op| {
            if let Op::Execute { action, .. } = op {
                *action = simpler.clone();
            }
        });
    }
}

fn thin_crowd(shrinker: &mut Shrinker<Case>, index: usize) {
    let Op::Crowd { store, through, count } = shrinker.best().ops[index] else { return };
    let (mut too_few, mut enough) = (0, count);
    while enough - too_few > 1 {
        let count = too_few.midpoint(enough);
        match shrinker.attempt_edit(|case| case.ops[index] = Op::Crowd { store, through, count }) {
            true => enough = count,
            false => too_few = count,
        }
    }
}

impl Slots for Case {
    fn visit(&mut self, see: Visitor) {
        for op in &mut self.ops {
            match op {
                Op::ValidKey { value } => see(&KEY, value),
                Op::Canonical { body } | Op::Fingerprint { body } => see(&BODY, body),

                Op::ScopedKey { scope } => visit_scope(scope, see),
                Op::Classify { key, digest, .. } => {
                    visit_text(&RECORD_KEY, key, see);
                    visit_text(&DIGEST, digest, see);
                }
                Op::Remember { key, digest, response, .. }
                | Op::Put { key, digest, response, .. } => {
                    visit_text(&RECORD_KEY, key, see);
                    visit_text(&DIGEST, digest, see);
                    see(&RESPONSE, response);
                }
                Op::Replay { key, .. } => visit_text(&RECORD_KEY, key, see),
                Op::Execute { scope, body, action, .. } => {
                    visit_scope(scope, see);
                    see(&BODY, body);
                    if let Reply::Returns(response) = action {
                        see(&RESPONSE, response);
                    }
                }
                Op::Again { .. }
                | Op::Crowd { .. }
                | Op::Edit { .. }
                | Op::Look { .. }
                | Op::Clear { .. }
                | Op::Read { .. } => {}
            }
        }
    }
}

fn visit_scope(scope: &mut Scope, see: Visitor) {
    see(&TENANT, &mut scope.tenant);
    visit_text(&METHOD, &mut scope.method, see);
    see(&PATH, &mut scope.path);
    see(&KEY, &mut scope.key);
}

/// A slot that must stay text, and not empty, ignores any other change.
fn visit_text(role: &'static Role, text: &mut String, see: Visitor) {
    let mut data = Data::text(text.as_str());
    see(role, &mut data);
    if let Data::Str(changed) = data
        && !changed.is_empty()
    {
        *text = changed;
    }
}
