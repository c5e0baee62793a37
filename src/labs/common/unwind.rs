//! Catches a subject's panic without printing it: shrinking would print hundreds.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use crate::engine::failure::{Raised, RaisedKind};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    static LAST_PLACE: RefCell<Option<String>> = const { RefCell::new(None) };
}

pub fn catch_quietly<T>(work: impl FnOnce() -> T) -> Result<T, Raised> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let loud = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if IS_CATCHING.get() {
                LAST_PLACE.set(panic.location().map(|at| format!("{}:{}", at.file(), at.line())));
            } else {
                loud(panic);
            }
        }));
    });
    let was_catching = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);
    result.map_err(|payload| {
        let text = payload.downcast_ref::<&str>().map(|text| (*text).to_owned());
        let message = text.or_else(|| payload.downcast_ref().cloned()).unwrap_or_default();
        Raised { kind: RaisedKind::Other, name: "panic".to_owned(), message, at: LAST_PLACE.take() }
    })
}
