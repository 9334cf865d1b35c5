//! A Cargo project for Bevy. Its plug-in runs the recipe itself, so nothing is baked.

use std::path::{Path, PathBuf};

use super::{Export, filled, template, words_of};
use crate::{Result, check};

pub(super) fn write(export: &Export) -> Result<String> {
    let Export { files, request, .. } = export;
    let plugin = plugin_folder(export)?;
    export.add_recipe("assets")?;
    // The loader's settings, which Bevy reads from beside the asset.
    let parts: Vec<_> = request
        .parts
        .iter()
        .map(|part| format!("{part:?}"))
        .collect();
    let settings = filled(
        template!("bevy_project/scene.toml.meta"),
        &[
            ("PARTS", &parts.join(", ")),
            ("TRIANGLES", &request.max_triangles()),
        ],
    );
    files.add("assets/scene.toml.meta", settings)?;
    let name: Vec<_> = ["eddyline"]
        .into_iter()
        .chain(words_of(export.title))
        .chain(["scene"])
        .collect();
    let manifest = filled(
        template!("bevy_project/Cargo.toml.in"),
        &[
            ("NAME", &name.join("-").to_lowercase()),
            (
                "PLUGIN",
                &toml::Value::from(plugin.to_string_lossy().as_ref()),
            ),
        ],
    );
    files.add("Cargo.toml", manifest)?;
    files.add("src/main.rs", template!("bevy_project/main.rs"))?;
    Ok(format!(
        "run in {}: cargo run --release. It reloads whenever you save assets/scene.toml",
        request.folder.display()
    ))
}

/// As the project's `Cargo.toml` names it. A project in memory may be for another machine, so there it is
/// taken on trust.
fn plugin_folder(export: &Export) -> Result<PathBuf> {
    let beside_source = || Path::new(env!("CARGO_MANIFEST_DIR")).join("integrations/bevy");
    let plugin = export.request.plugin.clone().unwrap_or_else(beside_source);
    if export.context.sink.is_in_memory() {
        return Ok(plugin);
    }
    check::that(
        plugin.join("Cargo.toml").is_file(),
        "request.plugin",
        format_args!(
            "must name the folder integrations/bevy of eddyline's source, and {} has no Cargo.toml",
            plugin.display()
        ),
    )?;
    std::path::absolute(&plugin).map_err(crate::formats::unreadable(&plugin))
}
