//! A Godot 4 project.

use glam::{Mat3, Vec3};

use super::files::Usage;
use super::{Export, filled, listed, recipe, template};
use crate::Result;
use crate::bake::scene::{Body, ParticleField};
use crate::bake::shader::Language;

/// The text of `main.tscn` that depends on what the scene has.
#[derive(Default)]
struct Nodes {
    resources: String,
    nodes: String,
    editable: String,
    /// The materials that read the clock.
    clocked: Vec<String>,
}

pub(super) fn write(export: &Export) -> Result<String> {
    let Export { files, scene, .. } = export;
    export.add_models()?;
    export.add_server_recipe();
    files.add(format!("{}/.gdignore", recipe::FOLDER), "")?;
    let mut nodes = Nodes::default();
    if scene.land.is_some() {
        files.add("land/material.tres", template!("godot/land.tres"))?;
        nodes.add_model("land", 0.0);
    }
    if scene.solids.is_some() {
        files.add("solids/material.tres", template!("godot/solids.tres"))?;
        nodes.add_model("solids", 0.0);
    }
    for body in &scene.bodies {
        add_water(export, body, &mut nodes)?;
    }
    if let Some(field) = &scene.particles {
        add_particles(export, field, &mut nodes)?;
    }
    add_import_settings(export)?;

    let camera = &scene.camera;
    let daylight = &scene.daylight;
    let main = filled(
        template!("godot/main.tscn"),
        &[
            ("RESOURCES", &nodes.resources),
            ("NODES", &nodes.nodes),
            ("EDITABLE", &nodes.editable),
            ("CLOCKED", &nodes.clocked.join(", ")),
            ("ZENITH", &listed(daylight.zenith.to_array())),
            ("HORIZON", &listed(daylight.horizon.to_array())),
            ("SUN", &transform(Vec3::ZERO, daylight.sun)),
            ("SHADOW_REACH", &(2.5 * camera.eye.distance(camera.target))),
            ("CAMERA", &transform(camera.eye, camera.eye - camera.target)),
            ("FIELD_OF_VIEW", &camera.field_of_view),
            ("NEAR", &camera.range[0]),
            ("FAR", &camera.range[1]),
        ],
    );
    files.add("main.tscn", main)?;
    files.add("clock.gd", template!("godot/clock.gd"))?;
    files.add("sun.gd", template!("godot/sun.gd"))?;
    // Godot's strings have JSON's escapes.
    let title = serde_json::Value::from(export.title);
    files.add(
        "project.godot",
        filled(template!("godot/project.godot"), &[("TITLE", &title)]),
    )?;
    let folder = export.request.folder.display();
    Ok(format!(
        "open {folder} in Godot 4.6 and press Play, or run in it: godot --headless --import && godot"
    ))
}

impl Nodes {
    fn add_resource(&mut self, kind: &str, folder: &str, file: &str) -> String {
        let id = format!("{folder}_{}", file.replace('.', "_"));
        self.resources +=
            &format!("[ext_resource type=\"{kind}\" path=\"res://{folder}/{file}\" id=\"{id}\"]\n");
        format!("ExtResource(\"{id}\")")
    }

    /// `folder`'s mesh with its material, which it gives. Waves move a vertex by up to `margin` metres.
    fn add_model(&mut self, folder: &str, margin: f64) -> String {
        let mesh = self.add_resource("PackedScene", folder, "mesh.glb");
        let material = self.add_resource("Material", folder, "material.tres");
        let name = folder[..1].to_uppercase() + &folder[1..];
        self.nodes += &format!(
            "\n[node name=\"{name}\" parent=\".\" instance={mesh}]\n\n\
             [node name=\"{folder}\" parent=\"{name}\" index=\"0\"]\n\
             material_override = {material}\nextra_cull_margin = {margin:.2}\n"
        );
        self.editable += &format!("[editable path=\"{name}\"]\n");
        material
    }
}

fn add_water(export: &Export, body: &Body, nodes: &mut Nodes) -> Result<()> {
    let files = &export.files;
    let name = body.name();
    let functions = export.water_functions(body, Language::Godot, "eddyline")?;
    files.add(format!("{name}/recipe.gdshaderinc"), functions)?;
    files.add(
        format!("{name}/water.gdshader"),
        template!("godot/water.gdshader"),
    )?;
    let mut parameters = String::new();
    for (key, numbers) in body.look.parameters() {
        let value = match numbers[..] {
            [number] => format!("{number:?}"),
            _ => format!("Color({}, 1)", listed(numbers)),
        };
        parameters += &format!("shader_parameter/{key} = {value}\n");
    }
    let textures = [
        ("flow_map", "flow.png"),
        ("shore_map", "shore.png"),
        ("ripples", "ripples.png"),
    ];
    let textures = textures.map(|(key, file)| (key, "Texture2D", format!("{name}/{file}")));
    let material = material(
        &format!("{name}/water.gdshader"),
        textures.into_iter().chain(coast(body.ocean())),
    );
    files.add(format!("{name}/material.tres"), material + &parameters)?;
    let material = nodes.add_model(name, body.reach());
    nodes.clocked.push(material);
    Ok(())
}

fn add_particles(export: &Export, field: &ParticleField, nodes: &mut Nodes) -> Result<()> {
    let files = &export.files;
    let (functions, rows) = export.add_particles(field, "particles/field.dds", Language::Godot)?;
    files.add("particles/recipe.gdshaderinc", functions)?;
    files.add(
        "particles/motion.gdshader",
        template!("godot/motion.gdshader"),
    )?;
    files.add(
        "particles/sprite.gdshader",
        template!("godot/sprite.gdshader"),
    )?;
    files.add("particles/sprite.tres", template!("godot/sprite.tres"))?;
    let textures = [
        ("field", "Texture3D", "particles/field.dds".to_owned()),
        ("births", "Texture2D", "particles/births.exr".to_owned()),
        ("floor_map", "Texture2D", "particles/floor.exr".to_owned()),
    ];
    let ocean = export.scene.bodies.iter().find_map(Body::ocean);
    files.add(
        "particles/motion.tres",
        material(
            "particles/motion.gdshader",
            textures.into_iter().chain(coast(ocean)),
        ),
    )?;
    if rows == 0 {
        return Ok(());
    }
    let motion = nodes.add_resource("Material", "particles", "motion.tres");
    let sprite = nodes.add_resource("QuadMesh", "particles", "sprite.tres");
    let reach = export.scene.camera.range[1];
    let target = export.scene.camera.target;
    let bounds = listed([(target - reach).to_array(), [2.0 * reach; 3]].concat());
    nodes.nodes += &filled(
        template!("godot/particles.tscn"),
        &[
            ("ROWS", &rows),
            ("BOUNDS", &bounds),
            ("MOTION", &motion),
            ("SPRITE", &sprite),
        ],
    );
    nodes.clocked.push(motion);
    Ok(())
}

/// A uniform's name, the kind of its texture, and that file.
type Texture = (&'static str, &'static str, String);

fn coast(ocean: Option<&crate::Ocean>) -> Option<Texture> {
    ocean?
        .coast()
        .map(|_| ("coast", "Texture2D", "sea/coast.exr".to_owned()))
}

/// A `ShaderMaterial`, to which more parameters can be added.
fn material(shader: &str, textures: impl Iterator<Item = Texture>) -> String {
    let mut resources =
        format!("[ext_resource type=\"Shader\" path=\"res://{shader}\" id=\"shader\"]\n");
    let mut parameters = String::new();
    for (key, kind, path) in textures {
        resources +=
            &format!("[ext_resource type=\"{kind}\" path=\"res://{path}\" id=\"{key}\"]\n");
        parameters += &format!("shader_parameter/{key} = ExtResource(\"{key}\")\n");
    }
    format!(
        "[gd_resource type=\"ShaderMaterial\" format=3]\n\n{resources}\n[resource]\n\
         shader = ExtResource(\"shader\")\n{parameters}"
    )
}

fn add_import_settings(Export { files, .. }: &Export) -> Result<()> {
    for (path, usage) in files.textures() {
        let has_mipmaps = matches!(usage, Usage::Tile | Usage::Color);
        let settings = filled(
            template!("godot/texture.import"),
            &[("MIPMAPS", &has_mipmaps)],
        );
        files.add(path + ".import", settings)?;
    }
    files
        .meshes()
        .into_iter()
        .try_for_each(|path| files.add(path + ".import", template!("godot/mesh.import")))
}

/// The rows of a basis whose +z is along `back`, and then the position.
fn transform(position: Vec3, back: Vec3) -> String {
    let back = back.normalize();
    let right = Vec3::Y.cross(back).normalize();
    let rows = Mat3::from_cols(right, back.cross(right), back)
        .transpose()
        .to_cols_array();
    listed([&rows[..], &position.to_array()].concat())
}
