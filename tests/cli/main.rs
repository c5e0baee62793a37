//! Drives the real binary, one file a topic.

mod audit;
mod blame;
mod class;
mod durable;
mod feedback;
mod fingerprint;
mod grade;
mod grade_tests;
mod gradescope;
mod hunt;
mod languages;
mod load;
mod load_lab;
mod load_safety;
mod load_sources;
mod loading;
mod marks;
mod pasted;
mod probe;
#[cfg(unix)]
mod probe_effects;
mod probe_guards;
mod regrade;
mod released;
mod replay;
mod service;
mod suite_styles;
mod support;
mod time_limit;
mod unruly;
mod uploads;
