#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| drop(eddyline::SolvedCoast::from_bytes(bytes)));
