//! Our own parts of reading NPY, KTX2, DDS and sidecars. The first byte says which the input is.

#![no_main]

mod stored;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match bytes.first() {
    Some(b'{') => stored::read(
        "atlas.png",
        include_bytes!("../tests/released/1/wind-unreal.png"),
        Some(bytes)
    ),
    Some(0xab) => stored::read("field.ktx2", bytes, None),
    Some(b'D') => stored::read("field.dds", bytes, None),
    _ => stored::read("field.npy", bytes, None),
});
