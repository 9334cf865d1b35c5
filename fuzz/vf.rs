#![no_main]

mod stored;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stored::read("field.vf", bytes, None));
