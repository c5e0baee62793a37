//! Drives the real binary, one file a topic.

mod audit;
mod audit_python;
mod audit_rust;
mod blame;
mod checks;
mod class;
mod class_page;
mod durable;
mod feedback;
mod fingerprint;
mod grade;
mod grade_tests;
mod gradescope;
mod held;
mod hunt;
mod languages;
mod load;
mod load_doubts;
mod load_duckdb;
mod load_lab;
mod load_postgres;
mod load_safety;
mod load_sources;
mod loading;
#[cfg(target_os = "linux")]
mod manual;
mod marks;
mod own_lab;
mod own_lab_author;
mod own_values;
mod pasted;
mod platforms;
mod probe;
#[cfg(unix)]
mod probe_effects;
mod probe_guards;
mod regrade;
mod released;
mod replay;
mod roster;
mod service;
mod suite_styles;
mod support;
mod time_limit;
mod unruly;
mod uploads;
