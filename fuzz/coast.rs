#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| _ = eddyline::SolvedCoast::from_bytes(bytes));
