#![no_main]

use std::collections::HashMap;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files = HashMap::<_, &[u8]>::from([
        (
            "beach.png",
            &include_bytes!("../tests/released/2/beach.png")[..],
        ),
        ("bed.raw", include_bytes!("../tests/released/2/bed.raw")),
        ("bed.tif", include_bytes!("../tests/released/2/bed.tif")),
        ("depth.npy", include_bytes!("../tests/released/2/depth.npy")),
        (
            "stroke.png",
            include_bytes!("../tests/released/2/stroke.png"),
        ),
    ]);
    if let Ok(recipe) = eddyline::Recipe::parse_with(text, "scene.toml", &files, &[]) {
        let _ = (recipe.build_noise(), recipe.to_toml());
    }
});
