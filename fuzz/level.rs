//! Our own parts of reading height maps and meshes. The first byte says which the input is, and how it is read.

#![no_main]

use std::collections::HashMap;

const TERRAINS: [(&str, &str); 8] = [
    ("a.raw", "height_map = 'a.raw'"),
    ("a.raw", "height_map = 'a.raw', bits = 32, fill = 'nearest'"),
    ("a.tif", "height_map = 'a.tif', fill = 'nearest'"),
    ("a.exr", "height_map = 'a.exr', channel = 'green'"),
    ("a.png", "height_map = 'a.png', samples = 'corners'"),
    ("a.obj", "mesh = 'a.obj', exclude = ['b*']"),
    ("a.glb", "mesh = 'a.glb'"),
    ("a.gltf", "mesh = 'a.gltf', up = 'z'"),
];

/// eddyline turns a panic in another crate's decoder into an error. One that it lets out, or one in its own code,
/// still ends the run.
fn allow_caught_panics() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic
            .location()
            .is_some_and(|at| at.file().contains("registry"))
        {
            abort(panic);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: allow_caught_panics(), |bytes: &[u8]| {
    if let Some((&kind, contents)) = bytes.split_first() {
        let (name, keys) = TERRAINS[usize::from(kind) % TERRAINS.len()];
        let text = format!("grid.size = 4\nterrain = {{ {keys} }}");
        let files = HashMap::from([(name, contents)]);
        let _ = eddyline::Recipe::parse_with(&text, "level.toml", &files, &[]);
    }
});
