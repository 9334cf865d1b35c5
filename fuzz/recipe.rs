#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    // With no slash, its paths stay in the empty folder.
    if !text.contains(['/', '\\']) {
        let folder = tempfile::tempdir().unwrap();
        let _ =
            eddyline::Recipe::parse(text, folder.path()).and_then(|recipe| recipe.build_noise());
    }
});
