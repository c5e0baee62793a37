//! Drives the real binary, one file a topic.

mod audit;
mod blame;
mod class;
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
mod pasted;
mod probe;
mod probe_guards;
mod released;
mod replay;
mod service;
mod suite_styles;
mod support;
mod unruly;
