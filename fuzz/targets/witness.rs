#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| samekey::fuzzing::witness(bytes));
