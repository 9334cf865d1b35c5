//! A folder for a Unity project's assets.

use std::path::Path;

use glam::Vec3;

use super::files::Usage;
use super::{Export, filled, listed, template, words_of};
use crate::Result;
use crate::bake::scene::Body;
use crate::bake::shader::{Language, guarded};
use crate::formats::Engine;

pub(super) fn write(export: &Export) -> Result<String> {
    let Export { files, scene, .. } = export;
    export.add_models()?;
    export.add_server_recipe();
    let namespace: String = words_of(export.title).map(capitalized).collect();
    let namespace = format!("Eddyline.Scene{namespace}");
    for body in &scene.bodies {
        add_water(export, body, &namespace)?;
    }
    if let Some(field) = &scene.particles {
        export.add_vector_field(field, "particles/field.vf")?;
    }

    let camera = &scene.camera;
    let place = |vector: Vec3| floats(Engine::Unity.axes([false; 3]).vector(vector).to_array());
    let view = filled(
        template!("unity/View.cs.in"),
        &[
            ("NAMESPACE", &namespace),
            ("EYE", &place(camera.eye)),
            ("TARGET", &place(camera.target)),
            ("SUN", &place(scene.daylight.sun)),
            ("FIELD_OF_VIEW", &floats([camera.field_of_view])),
            ("NEAR", &floats([camera.range[0]])),
            ("FAR", &floats([camera.range[1]])),
        ],
    );
    files.add("View.cs", view)?;
    for (path, usage) in files.textures() {
        let flag = |usages: &[Usage]| u8::from(usages.contains(&usage));
        const RGBA_FLOAT: i32 = 20;
        let settings = filled(
            template!("unity/texture.meta"),
            &[
                ("GUID", &guid(export, &path)),
                ("MIPMAPS", &flag(&[Usage::Tile, Usage::Color])),
                ("SRGB", &flag(&[Usage::Color])),
                ("FILTERS", &flag(&[Usage::Map, Usage::Tile, Usage::Color])),
                ("CLAMPS", &flag(&[Usage::Map, Usage::Table, Usage::Color])),
                (
                    "FORMAT",
                    &if usage == Usage::Table {
                        RGBA_FLOAT
                    } else {
                        -1
                    },
                ),
            ],
        );
        files.add(path + ".meta", settings)?;
    }
    for path in files.meshes() {
        let settings = filled(
            template!("unity/mesh.meta"),
            &[("GUID", &guid(export, &path))],
        );
        files.add(path + ".meta", settings)?;
    }
    files.add("README.md", template!("unity/README.md"))?;
    let steps = export.request.folder.join("README.md");
    Ok(format!(
        "follow {}. These files compile, and have not been run in Unity",
        steps.display()
    ))
}

fn add_water(export: &Export, body: &Body, namespace: &str) -> Result<()> {
    let files = &export.files;
    let name = body.name();
    let functions = export.water_functions(body, Language::Unity, name)?;
    files.add(
        format!("{name}/recipe.hlsl"),
        guarded(Language::Unity, functions),
    )?;
    let include = filled(template!("unity/water.hlsl"), &[("WATER", &name)]);
    files.add(format!("{name}/water.hlsl"), include)?;

    let look = body
        .look
        .parameters()
        .map(|(key, numbers)| (key, floats(numbers)));
    let class = capitalized(name);
    let reach = floats([body.reach() as f32]);
    let mut values: Vec<(&str, &dyn std::fmt::Display)> = vec![
        ("NAMESPACE", &namespace),
        ("CLASS", &class),
        ("REACH", &reach),
    ];
    values.extend(look.iter().map(|(key, text)| (*key, text as _)));
    let script = format!("{name}/{class}.cs");
    files.add(&script, filled(template!("unity/Water.cs.in"), &values))?;

    // A script's own settings fill its textures when it is added to an object.
    let mut references = String::new();
    for (path, _) in files
        .textures()
        .iter()
        .filter(|(path, _)| path.starts_with(name))
    {
        let field = Path::new(path).file_stem().unwrap_or_default().display();
        references += &format!(
            "  - {field}Map: {{fileID: 2800000, guid: {}, type: 3}}\n",
            guid(export, path)
        );
    }
    let settings = filled(
        template!("unity/script.meta"),
        &[
            ("GUID", &guid(export, &script)),
            ("REFERENCES", &references),
        ],
    );
    files.add(script + ".meta", settings)
}

fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// As C# writes them.
fn floats(numbers: impl AsRef<[f32]>) -> String {
    listed(numbers).replace(',', "f,") + "f"
}

/// The same for a file in each export of a recipe, so that a project's references to it hold.
fn guid(export: &Export, path: &str) -> String {
    let part = |number: u8| crc32fast::hash(format!("{number}/{}/{path}", export.title).as_bytes());
    (0..4)
        .map(|number| format!("{:08x}", part(number)))
        .collect()
}
