//! A page and a module for three.js.

use serde_json::{Map, Value, json};

use super::{Export, template};
use crate::Result;
use crate::bake::scene::Body;
use crate::bake::shader::Language;

pub(super) fn write(export: &Export) -> Result<String> {
    let Export { files, scene, .. } = export;
    export.add_models()?;
    export.add_server_recipe();
    for body in &scene.bodies {
        let name = body.name();
        let functions = export.water_functions(body, Language::GlslEs, "eddyline")?;
        files.add(format!("{name}/recipe.glsl"), functions)?;
        let look = body
            .look
            .parameters()
            .map(|(key, numbers)| match numbers[..] {
                [number] => (key.to_owned(), decimal(number)),
                _ => (key.to_owned(), decimals(&numbers)),
            });
        files.add(
            format!("{name}/material.json"),
            format!("{:#}\n", Value::from(Map::from_iter(look))),
        )?;
    }
    let mut rows = 0;
    if let Some(field) = &scene.particles {
        let functions;
        (functions, rows) =
            export.add_particles(field, "particles/field.ktx2", Language::GlslEs)?;
        files.add("particles/recipe.glsl", functions)?;
    }

    let camera = &scene.camera;
    let daylight = &scene.daylight;
    let has_coast = scene
        .bodies
        .iter()
        .filter_map(Body::ocean)
        .any(|it| it.coast().is_some());
    let description = json!({
        "title": export.title,
        "origin": scene.origin.to_array(),
        "land": scene.land.is_some(),
        "solids": scene.solids.is_some(),
        "waters": scene.bodies.iter().map(Body::name).collect::<Vec<_>>(),
        "coast": has_coast,
        "particles": rows,
        "camera": {
            "eye": decimals(camera.eye.as_ref()),
            "target": decimals(camera.target.as_ref()),
            "field_of_view": decimal(camera.field_of_view),
            "range": decimals(&camera.range),
        },
        "sun": decimals(daylight.sun.as_ref()),
        "zenith": decimals(daylight.zenith.as_ref()),
        "horizon": decimals(daylight.horizon.as_ref()),
    });
    files.add("scene.json", format!("{description:#}\n"))?;
    files.add("index.html", template!("threejs/index.html"))?;
    files.add("main.js", template!("threejs/main.js"))?;
    files.add("package.json", template!("threejs/package.json"))?;
    files.add("eddyline/scene.js", template!("threejs/eddyline/scene.js"))?;
    files.add(
        "eddyline/loading.js",
        template!("threejs/eddyline/loading.js"),
    )?;
    files.add("eddyline/water.js", template!("threejs/eddyline/water.js"))?;
    files.add(
        "eddyline/particles.js",
        template!("threejs/eddyline/particles.js"),
    )?;
    Ok(format!(
        "run in {}: npm install && python3 -m http.server, and open the address that it prints",
        export.request.folder.display()
    ))
}

/// The shortest decimal that reads back as the same `f32`.
fn decimal(number: f32) -> Value {
    number.to_string().parse::<f64>().ok().into()
}

fn decimals(numbers: &[f32]) -> Value {
    numbers.iter().copied().map(decimal).collect()
}
