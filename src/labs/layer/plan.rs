//! How a law is tried on a real layer.

use super::case::Script;
use super::setup::Setup;

#[derive(Clone, Copy)]
pub struct Plan {
    pub scripts: fn(&Setup) -> Vec<Script>,
    /// The reason that is given if the law has no script for this layer.
    pub if_none: &'static str,
    /// What was left out, if the law holds.
    pub remark: fn(&Setup) -> Option<String>,
    /// Whether variations of its scripts are drawn too.
    pub is_varied: bool,
    /// It uses up the requests that are left, so it is tried last.
    pub spends_all_requests: bool,
    /// Another law whose fault would show here too, and so hides this law once it is broken.
    pub hidden_by: Option<&'static str>,
}

pub const fn plan(scripts: fn(&Setup) -> Vec<Script>) -> Plan {
    Plan {
        scripts,
        if_none: "no changed body was accepted under a fresh key",
        remark: |_| None,
        is_varied: true,
        spends_all_requests: false,
        hidden_by: None,
    }
}
