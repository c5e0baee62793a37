//! Drives the real binary, one file a topic.

mod fingerprint;
mod hunt;
mod pasted;
mod replay;
mod support;
