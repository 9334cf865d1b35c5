//! The import settings that a baked file needs in its engine.

use std::path::Path;

use super::context::Context;
use crate::Grid;
use crate::formats::{Encoding, Engine, atlas, extension, implied_engine};

/// `max_speed` is the full scale, if the files hold a flow.
pub(super) fn on_import(
    context: &Context,
    paths: &[impl AsRef<Path>],
    encoding: &Encoding,
    grid: &Grid,
    max_speed: Option<f64>,
) {
    let mut formats: Vec<_> = paths.iter().map(|path| extension(path.as_ref())).collect();
    let has_ktx2 = formats.iter().any(|format| format == "ktx2");
    if has_ktx2 && encoding.engine.is_none() && grid.dimensions() == 2 {
        context.info("the .ktx2 has its top row first, as Bevy expects; three.js needs `encoding.engine` threejs");
    }
    formats.retain(|format| !["npy", "glb", "ply"].contains(&format.as_str()));
    let mut said = Vec::new();
    for format in &formats {
        let Some(engine) = implied_engine(format).or(encoding.engine) else {
            continue;
        };
        let settings = match (format.as_str(), max_speed) {
            ("fga", _) => {
                vec![
                    "use it as a vector field in Niagara or Cascade, at an \
                     intensity of 1: it is in cm/s"
                        .to_owned(),
                ]
            }
            ("vf", _) => {
                let size = if grid.dimensions() == 2 {
                    glam::dvec3(grid.extent().x, grid.cell().x, grid.extent().y)
                } else {
                    grid.extent()
                };
                vec![
                    "in the force block, set Data Encoding to Signed".to_owned(),
                    format!("set the field's size to {size}"),
                ]
            }
            (_, Some(speed)) if grid.dimensions() == 2 => {
                vec![as_data(engine).to_owned(), as_flow_map(engine, speed)]
            }
            _ => [as_data(engine).to_owned()]
                .into_iter()
                .chain(as_volume(engine, format, grid, max_speed))
                .collect(),
        };
        if !said.contains(&settings) {
            context.info(format_args!(
                "to import the .{format} in {engine}:\n  - {}",
                settings.join("\n  - ")
            ));
            said.push(settings);
        }
        let is_container = ["ktx2", "dds"].contains(&format.as_str());
        let has_two = encoding.format.is_some_and(|format| format.channels() == 2)
            && is_container
            && max_speed.is_some();
        if has_two && engine.reads_spare_channels() {
            context.warn(format_args!(
                "{engine}'s own water also reads blue or alpha, which this `encoding.format` lacks"
            ));
        }
        if engine == Engine::Godot && is_container && encoding.mipmaps && grid.dimensions() == 3 {
            context.warn("Godot reads a volume only without mipmaps");
        }
    }
}

pub(super) fn as_data(engine: Engine) -> &'static str {
    match engine {
        Engine::Threejs => {
            "leave texture.colorSpace and flipY as they load; for a .ktx2, set minFilter and magFilter to LinearFilter"
        }
        Engine::Bevy => "load it with ImageLoaderSettings { is_srgb: false, .. }",
        Engine::Godot => {
            "import it as Lossless with Fix Alpha Border off, and give its \
             sampler no source_color hint"
        }
        Engine::Unity | Engine::Crest => "untick sRGB (Color Texture), and set Compression to None",
        Engine::Unreal => {
            "untick sRGB, and set Compression Settings to VectorDisplacementmap, or HDR for floats"
        }
        Engine::Source => "make the VTF uncompressed, with no sRGB flag",
        Engine::Babylon => "set texture.gammaSpace = false",
    }
}

fn as_flow_map(engine: Engine, max_speed: f64) -> String {
    let in_units = max_speed * engine.axes([false; 3]).unit;
    match engine {
        Engine::Threejs => {
            format!("give it to Water2Mesh as flowMap; full scale is {max_speed:.4} m/s")
        }
        Engine::Bevy => format!("the velocity along x and z is (2 * rg - 1) * {max_speed:.4} m/s"),
        Engine::Godot => {
            format!(
                "blue is foam and alpha is phase noise, as in Waterways; full \
                 scale is {max_speed:.4} m/s"
            )
        }
        Engine::Unity => format!(
            "use it as HDRP's current map, with a current speed of {:.3} km/h",
            3.6 * max_speed
        ),
        Engine::Crest => {
            format!(
                "set the flow input's strength to {:.4}, which is twice the full scale",
                2.0 * max_speed
            )
        }
        Engine::Unreal => {
            format!("the velocity along x and y is (2 * rg - 1) * {in_units:.2} cm/s")
        }
        Engine::Source => {
            format!("name it as $flowmap; full scale is {in_units:.2} units a second")
        }
        Engine::Babylon => {
            format!("use it as a particle system's flowMap; full scale is {max_speed:.4} m/s")
        }
    }
}

fn as_volume(engine: Engine, format: &str, grid: &Grid, max_speed: Option<f64>) -> Vec<String> {
    let slices = engine
        .axes([false; 3])
        .vector(grid.size().as_vec3())
        .z
        .abs() as usize;
    let [columns, rows] = atlas::exact_layout(slices);
    let is_atlas = grid.dimensions() == 3 && ["png", "exr"].contains(&format);
    let layout = is_atlas.then(|| {
        format!("import it as a 3D texture of {columns} columns and {rows} rows of slices")
    });
    let meaning = match max_speed {
        Some(speed) => format!(
            "unless it is signed, the velocity is (2 * rgb - 1) \
             * {speed:.4} m/s"
        ),
        None => "the sidecar's ranges say what black and white stand for; floats \
             hold the values themselves"
            .to_owned(),
    };
    layout.into_iter().chain([meaning]).collect()
}
