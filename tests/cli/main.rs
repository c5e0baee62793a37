//! Drives the real binary, one file a topic.

mod blame;
mod class;
mod fingerprint;
mod grade;
mod gradescope;
mod hunt;
mod languages;
mod pasted;
mod replay;
mod support;
mod unruly;
