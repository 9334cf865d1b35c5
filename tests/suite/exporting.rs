//! `eddyline export`: what it writes, what it says, and what it leaves alone. `scripts/check_export.py` runs the
//! scenes in their engines.

use eddyline::bake::scene::Scene;
use eddyline::bake::{Baker, ExportRequest, Level, Subject};
use eddyline::formats::Engine;
use eddyline::glam::{DVec2, Vec3, Vec3Swizzles};
use eddyline::{Backend, Grid, Recipe};

use crate::folder::{Folder, messages};

const POND: &str = "grid = { size = 16, extent = 16 }\nflow.uniform = [{ velocity = [1, 0] }]";
const SEA: &str = "grid.extent = 4\n[ocean.spectrum]\nheight = 1\nperiod = 5\ncascades = 2";

fn with_recipe(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("scene.toml", text);
    folder
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn exporting_again_replaces_our_files_and_keeps_the_users() {
    let folder = with_recipe(POND);
    let export = |flags: &str| {
        folder.says(format!("export scene.toml --engine godot -o out {flags}").trim())
    };
    std::fs::create_dir(folder.path("out")).unwrap();
    folder.write("out/clock.gd", "mine");
    folder.write("out/notes.txt", "mine");
    assert!(export("").contains("clock.gd, which you have added"));

    // The engine rewrites import settings, an artist tunes the material, and git changes line ends.
    let tuned = text(&folder, "out/flow/material.tres") + "; tuned";
    folder.write("out/flow/material.tres", &tuned);
    folder.write("out/flow/flow.png.import", "imported");
    let functions = text(&folder, "out/flow/recipe.gdshaderinc");
    folder.write(
        "out/flow/recipe.gdshaderinc",
        functions.replace('\n', "\r\n"),
    );
    std::fs::remove_file(folder.path("out/flow/shore.png")).unwrap();
    let said = export("");
    assert_eq!(said.matches("wrote").count(), 1, "{said}");
    assert!(
        said.contains("shore.png") && !said.contains("which you have changed"),
        "{said}"
    );

    for _ in 0..2 {
        let said = export("--set grid.extent=90");
        assert_eq!(said.matches("which you have changed").count(), 1, "{said}");
        assert!(
            said.contains("material.tres, which you have changed"),
            "{said}"
        );
    }
    assert!(text(&folder, "out/flow/recipe.gdshaderinc").contains("vec2(90.0, 90.0)"));

    export("--only ocean --triangles 50");
    assert!(folder.path("out/sea/mesh.glb").exists());
    assert!(!folder.path("out/flow/mesh.glb").exists() && !folder.path("out/land").exists());
    assert_eq!(text(&folder, "out/flow/material.tres"), tuned);
    assert_eq!(text(&folder, "out/flow/flow.png.import"), "imported");
    assert_eq!(
        [
            text(&folder, "out/clock.gd"),
            text(&folder, "out/notes.txt")
        ],
        ["mine"; 2]
    );
}

#[test]
fn a_damaged_manifest_stops_an_export_before_it_writes() {
    let folder = with_recipe(POND);
    std::fs::create_dir(folder.path("out")).unwrap();
    for (manifest, cause) in [
        ("<<<<<<< HEAD", "is damaged"),
        (r#"{ "version": 2, "files": {} }"#, "later eddyline"),
        (
            r#"{ "version": 1, "files": { "../scene.toml": "0" } }"#,
            "outside its folder",
        ),
    ] {
        folder.write("out/eddyline-export.json", manifest);
        folder.refuses("export scene.toml --engine threejs -o out", cause);
        assert_eq!(folder.path("out").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn what_cannot_be_exported_is_refused_by_name() {
    let folder = with_recipe(POND);
    folder.write("hills.toml", "[noise]");
    for (line, cause) in [
        (
            "scene.toml --engine source -o out",
            "--engine: can be godot",
        ),
        (
            "scene.toml --engine godot -o scene.toml",
            "must be a folder",
        ),
        (
            "scene.toml --engine godot -o out --plugin .",
            "--plugin: is for bevy",
        ),
        (
            "scene.toml --engine bevy -o out --plugin .",
            "has no Cargo.toml",
        ),
        ("scene.toml --engine godot -o out --only noise", "--only"),
        (
            "scene.toml --engine godot -o out --only river",
            "no [river]",
        ),
        (
            "scene.toml --engine godot -o out --triangles 1",
            "--triangles",
        ),
        ("hills.toml --engine godot -o out", "eddyline noise"),
    ] {
        folder.refuses(&format!("export {line}"), cause);
        assert!(!folder.path("out").exists(), "{line}");
    }
}

#[test]
fn a_recipes_name_stays_text() {
    let folder = Folder::new();
    let name = "9 \"é\"\n[autoload]\\{{TITLE}}";
    folder.write(&format!("{name}.toml"), POND);
    for engine in ["godot", "bevy", "unity"] {
        let mut command = folder.command(&format!("export --engine {engine} -o {engine}"));
        let output = command.arg(format!("{name}.toml")).output().unwrap();
        assert!(output.status.success(), "{}", messages(&output));
    }
    let line = r#"config/name="9 \"é\"\n[autoload]\\{{TITLE}}""#;
    assert!(
        text(&folder, "godot/project.godot")
            .lines()
            .any(|it| it == line)
    );
    assert!(
        text(&folder, "bevy/Cargo.toml").contains("name = \"eddyline-9-autoload-title-scene\"\n")
    );
    assert!(text(&folder, "unity/View.cs").contains("namespace Eddyline.Scene9AutoloadTITLE\n"));
}

#[test]
fn an_fft_sea_becomes_drawn_waves_unless_the_engine_computes() {
    let folder = with_recipe(SEA);
    let waves = |path: &str| {
        Recipe::load(folder.path(path))
            .unwrap()
            .ocean
            .spectrum
            .unwrap()
            .waves
    };
    let said = folder.says("export scene.toml --engine threejs -o web --triangles 200");
    assert!(said.find("48 waves drawn from its spectrum").unwrap() < said.find("wrote").unwrap());
    assert!(
        said.contains("200 triangles are up to about") && !said.contains("has no effect"),
        "{said}"
    );
    assert_eq!(waves("web/recipe/scene.toml"), Some(48));
    assert!(
        !folder
            .says("export scene.toml --engine bevy -o game --triangles 200")
            .contains("drawn")
    );
    assert_eq!(waves("game/assets/scene.toml"), None);
}

#[test]
fn the_servers_recipe_takes_its_files_along() {
    let folder = Folder::new();
    for name in ["level", "level/maps", "shared"] {
        std::fs::create_dir(folder.path(name)).unwrap();
    }
    folder.write("level/maps/bed.r8", [0, 40, 80, 250]);
    folder.write("shared/bed.r8", [0, 0, 0, 255]);
    let scene = r"
        grid = { size = 16, extent = 32 }
        terrain = { height_map = 'maps\bed.r8', size = [2, 2], range = [-4, 1] }
        obstacle = [{ mask = '../shared/bed.r8', size = [2, 2] }]
        ocean = { coast = {}, gerstner = [{ wavelength = 16, amplitude = 0.1 }] }";
    folder.write("level/scene.toml", scene);
    let said = folder.says("export level/scene.toml --engine unreal -o out --triangles 200");
    assert!(!said.contains("warning"), "{said}");
    let heights = |path: &str| {
        let recipe = Recipe::load(folder.path(path)).unwrap();
        let points = [DVec2::new(5.0, 7.0), DVec2::new(20.0, 9.0)];
        let waters = recipe
            .build_ocean()
            .unwrap()
            .query(&Backend::cpu(), &points, 2.0);
        (
            waters.unwrap(),
            recipe.ocean.coast.unwrap().solved.is_some(),
        )
    };
    let (wanted, _) = heights("level/scene.toml");
    for name in ["level", "shared"] {
        std::fs::remove_dir_all(folder.path(name)).unwrap();
    }
    assert_eq!(heights("out/recipe/scene.toml"), (wanted, true));
}

#[test]
fn all_that_is_left_out_is_said_before_anything_is_written() {
    let folder = with_recipe(
        r#"
        grid = { size = 16, extent = 16 }
        noise = {}
        flow.curl = [{ evolve = 1 }]
        ocean = { gerstner = [{}], foam.lifetime = 2 }
        [particles]
        motion = "inertial"
        impulse = [{ velocity = [1, 0] }]
        emitter = [{ spray = true, rate = 9, lifetime = 1 }, { capacity = 4 }, { count = 200000 }]"#,
    );
    let said = folder.says("export scene.toml --engine godot -o out --triangles 200");
    let before = &said[..said.find("wrote").unwrap()];
    for words in [
        "left out [noise]",
        "foam does not linger",
        "flow at time zero",
        "[[particles.impulse]]",
        "emitter[0], which is spray",
        "emitter[1], which has a capacity",
        "thinned to 100000",
    ] {
        assert!(before.contains(words), "{words}: {said}");
    }
    let said = folder.says("shader scene.toml -o s.gdshaderinc --engine unity");
    let before = &said[..said.find("wrote").unwrap()];
    for words in [
        "left out [particles]",
        "foam does not linger",
        "--engine has no effect on s.gdshaderinc",
    ] {
        assert!(before.contains(words), "{words}: {said}");
    }
}

#[test]
fn only_threejs_changes_a_glsl() {
    let folder = with_recipe(POND);
    let glsl = |flags: &str| {
        folder.says(format!("shader scene.toml -o s.glsl {flags}").trim());
        text(&folder, "s.glsl")
    };
    assert!(glsl("").starts_with("#version 450 core"));
    assert_eq!(glsl("--engine godot"), glsl(""));
    assert!(!glsl("--engine threejs").contains("#version"));
}

#[test]
fn a_recipe_from_code_exports_to_memory() {
    let heights = eddyline::Field::new(&[2, 2], 1, vec![-1.0, -1.0, 1.0, 1.0]).unwrap();
    let recipe =
        Recipe::new(Grid::new([16, 16], [0.0; 2], [16.0; 2]).unwrap()).with_terrain(heights.into());
    let request = ExportRequest::new(Engine::Threejs, "nowhere").with_part(Subject::Flow);
    let report = Baker::in_memory().export(&recipe, &request).unwrap();
    assert!(
        report
            .bytes("nowhere/flow/mesh.glb")
            .unwrap()
            .starts_with(b"glTF")
    );
    assert!(!std::path::Path::new("nowhere").exists());
    // Its terrain has no file for a recipe to name.
    let warnings: Vec<_> = report
        .messages
        .iter()
        .filter(|it| it.level == Level::Warning)
        .collect();
    assert!(
        matches!(warnings[..], [only] if only.text.contains("left out the recipe")),
        "{warnings:?}"
    );
}

#[test]
fn a_seas_mesh_is_as_fine_as_a_millimetre_needs() {
    let recipe = "grid = { origin = [-1e6, 5000.4], extent = 12 }\n\
                  ocean.gerstner = [{ wavelength = 9, amplitude = 0.3, direction = 135, chop = 0 }]";
    let scene = Scene::new(
        &Recipe::parse(recipe, "").unwrap(),
        &[],
        Scene::DEFAULT_TRIANGLES,
    )
    .unwrap();
    assert_eq!(scene.origin.to_array(), [-1e6, 0.0, 5000.0]);
    assert!(scene.bodies[0].model.mesh.positions()[0].abs_diff_eq(0.4 * Vec3::Z, 1e-6));
    // A chord of length d sags by a k² d² / 8 under a crest, and this wave runs along the cells' diagonals.
    let diagonal = scene.bodies[0].grid.cell().xy().length();
    let sag = 0.3 * (std::f64::consts::TAU / 9.0 * diagonal).powi(2) / 8.0;
    assert!((4e-4..1e-3).contains(&sag), "{sag}");
}

#[test]
fn a_shore_map_holds_the_depth_over_a_flooded_terrain() {
    let folder = Folder::new();
    folder.write("ramp.r8", [0, 255, 0, 255]);
    let recipe = "grid = { size = 32, extent = 100 }\nobstacle = [{ water_level = 6 }]\n\
                  terrain = { height_map = 'ramp.r8', size = [2, 2], range = [0, 10], samples = 'corners' }";
    let scene = Scene::new(&folder.recipe(recipe).unwrap(), &[], 1000).unwrap();
    let body = &scene.bodies[0];
    assert!(body.model.mesh.positions().iter().all(|it| it.y == 6.0));
    let width = body.shore.shape()[1];
    for column in [width / 10, width / 3, width / 2] {
        let root = 2.0 * body.shore.at(column, 77)[0] - 1.0;
        let wanted = 6.0 - 10.0 * (column as f32 + 0.5) / width as f32;
        assert!((root * root.abs() * body.full_depth - wanted).abs() < 1e-3);
    }
}

#[test]
fn every_face_of_the_land_and_the_solids_is_wound_as_its_normals_point() {
    let solids = "grid = { size = [4, 4, 4], extent = 9 }\n\
                  obstacle = [{ sphere = { center = [2, 2, 2], radius = 1 } }, { box = { min = [4, 4, 4], max = [5, 6, 7] } }]";
    let scene = |text: &str| Scene::new(&Recipe::parse(text, "").unwrap(), &[], 1000).unwrap();
    for model in [
        scene(solids).solids.unwrap(),
        scene(POND).land.unwrap().model,
    ] {
        for triangle in model.mesh.triangles() {
            let [a, b, c] = triangle.map(|index| model.mesh.positions()[index as usize]);
            assert!(
                (b - a)
                    .cross(c - a)
                    .dot(model.normals[triangle[0] as usize])
                    > -1e-7
            );
        }
    }
}

#[test]
fn a_slice_gets_the_values_of_a_field_and_must_fit_them() {
    let recipe = Recipe::parse("", "").unwrap();
    let cpu = Backend::cpu();
    let points = [[3.5, -8.0], [100.0, 41.5], [0.25, 7.0]];
    let mut out = [0.0; 30];

    let noise = recipe.build_noise().unwrap();
    noise.sample_to_slice(&cpu, &points, &mut out[..9]).unwrap();
    assert_eq!(&out[..9], noise.sample(&cpu, &points).unwrap().values());
    let flow = recipe.build_flow(&cpu).unwrap();
    flow.sample_to_slice(&cpu, &points, 2.0, &mut out[..6])
        .unwrap();
    assert_eq!(&out[..6], flow.sample(&cpu, &points, 2.0).unwrap().values());
    let ocean = recipe.build_ocean().unwrap();
    ocean.query_to_slice(&cpu, &points, 2.0, &mut out).unwrap();
    assert_eq!(
        out[20],
        ocean.query_samples(&cpu, &points, 2.0).unwrap()[2].height
    );
    let error = noise.sample_to_slice(&cpu, &points, &mut out).unwrap_err();
    assert_eq!(error.to_string(), "out: has 30 values, and needs 9");
}
