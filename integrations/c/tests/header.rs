//! The header and the C# bindings keep up with the source.

use std::path::Path;

const FOLDER: &str = env!("CARGO_MANIFEST_DIR");

fn generated() -> String {
    let config = cbindgen::Config::from_file(Path::new(FOLDER).join("cbindgen.toml")).unwrap();
    let source = Path::new(FOLDER).join("src/lib.rs");
    let mut text = Vec::new();
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(source)
        .generate()
        .unwrap()
        .write(&mut text);
    String::from_utf8(text).unwrap()
}

#[test]
fn the_header_is_what_cbindgen_writes() {
    let fresh = Path::new(env!("CARGO_TARGET_TMPDIR")).join("eddyline.h");
    std::fs::write(&fresh, generated()).unwrap();
    let kept = std::fs::read_to_string(Path::new(FOLDER).join("include/eddyline.h")).unwrap();
    assert!(
        kept.lines().eq(generated().lines()),
        "copy {} to include/",
        fresh.display()
    );
}

/// Each function's name and how many parameters it has, in the order of their names.
fn declared(text: &str) -> Vec<(String, usize)> {
    let code: String = text
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect();
    let mut functions: Vec<_> = code
        .split("eddyline_")
        .filter_map(|rest| rest.split_once(");")?.0.split_once('('))
        .filter(|(name, _)| name.chars().all(|it| it.is_ascii_lowercase() || it == '_'))
        .map(|(name, parameters)| (name.to_owned(), parameters.split(',').count()))
        .collect();
    functions.sort();
    functions
}

#[test]
fn csharp_declares_every_function() {
    let header = declared(&generated());
    assert!(header.len() > 40);
    assert_eq!(declared(include_str!("../csharp/Native.cs")), header);
}
