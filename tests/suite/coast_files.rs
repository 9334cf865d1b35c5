//! Coasts from recipes: their files, their shaders and their refusals.

use eddyline::glam::{DVec2, Vec4};
use eddyline::{Backend, Ocean, Recipe, SolvedCoast, formats};

use crate::coasts::{area, bed};
use crate::common::*;

const SCENE: &str = "grid = { size = [60, 40], extent = [120, 80] }
terrain = { height_map = 'bed.npy' }
obstacle = [{ rect = { min = [50, 50], max = [54, 90] } }]
[ocean]
depth = 6
gerstner = [{ wavelength = 40, amplitude = 0.5, direction = 10 }]
[ocean.coast]
level = 2
cell = 2
";

/// With a beach that is 6 m deep on the left, and dry from x = 100.
fn with_scene() -> Folder {
    let folder = Folder::new();
    let beach = bed(&area([120.0, 80.0]), |at| 0.06 * at.x - 4.0);
    formats::write_npy(folder.path("bed.npy"), beach.field()).unwrap();
    folder.write("bay.toml", SCENE);
    folder
}

#[test]
fn a_saved_coast_gives_the_same_sea_and_knows_when_it_is_stale() {
    let folder = with_scene();
    let with_file = "ocean bay.toml --set ocean.coast.solved=bay.coast";
    mentions(
        &folder.says(&format!("{with_file} -o a.npy -o bay.coast")),
        &["bay.coast is not there"],
    );
    let is_stale = |more: &str| {
        folder
            .says(&format!("{with_file} -o b.npy{more}"))
            .contains("solved again")
    };
    assert!(!is_stale(""));
    assert_eq!(folder.read("a.npy"), folder.read("b.npy"));
    for same in [
        "seed=9",
        "grid.size=[30,30]",
        "ocean.gerstner.amplitude=0.1",
        "ocean.foam.lifetime=1",
    ] {
        assert!(!is_stale(&format!(" --set {same}")), "{same}");
    }
    let changes = [
        "ocean.coast.level=2.1",
        "ocean.coast.reflection=0.5",
        "ocean.depth=7",
        "ocean.gerstner.direction=11",
        "ocean.gerstner.wavelength=41",
        "obstacle.rect.min=[44,50]",
        "terrain.range=[-4,3]",
    ];
    for change in changes {
        assert!(is_stale(&format!(" --set {change}")), "{change}");
    }
    // It may be written over by the bake that reads it.
    folder.run(&format!("{with_file} --set ocean.depth=7 -o bay.coast"));
    assert!(!is_stale(" --set ocean.depth=7"));
}

#[test]
fn a_damaged_or_later_file_is_refused_by_name() {
    let folder = with_scene();
    folder.run("ocean bay.toml -o bay.coast");
    let bytes = folder.read("bay.coast");
    assert_eq!(SolvedCoast::from_bytes(&bytes).unwrap().to_bytes(), bytes);
    let changed = |at: usize| [&bytes[..at], &[bytes[at] ^ 2], &bytes[at + 1..]].concat();
    let cases = [
        (Vec::new(), "not a .coast"),
        (bytes[..20].to_vec(), "cut short"),
        (bytes[..bytes.len() - 1].to_vec(), "cut short"),
        (changed(15), "damaged"),
        (changed(bytes.len() / 2), "damaged"),
        (changed(8), "version 3"),
    ];
    for (bytes, cause) in cases {
        folder.write("bad.coast", bytes);
        mentions(
            &folder.refusal(&format!("{SCENE}solved = 'bad.coast'")),
            &["line 10", "bad.coast", cause],
        );
    }
}

#[test]
fn a_bad_coast_is_refused_with_its_cause() {
    let folder = with_scene();
    let cases = [
        ("ocean.coast.level=-5", "has no water: the level is -5 m"),
        (
            "obstacle.rect={min=[-1,-1],max=[121,81]}",
            "land and obstacles cover the grid",
        ),
        ("ocean.coast.reflection=1.5", "ocean.coast.reflection"),
        ("ocean.coast.cell=0.01", "m or more would do"),
        ("grid.tile=true", "a sea that tiles"),
        (
            "ocean.wake=[{points=[[1,2],[1,2]]}]",
            "ocean.wake[0].points: make a track of no length",
        ),
        ("ocean.weather=[{time=5}]", "add an [ocean.spectrum]"),
    ];
    for (change, cause) in cases {
        folder.refuses(&format!("ocean bay.toml --set {change} -o a.npy"), cause);
    }
    let pond = bed(&area([120.0, 80.0]), |at| {
        at.distance(DVec2::new(60.0, 40.0)) / 5.0 - 2.0
    });
    formats::write_npy(folder.path("bed.npy"), pond.field()).unwrap();
    folder.refuses("ocean bay.toml -o a.npy", "has no open sea");
    folder.refuses("ocean --map surf=a.png", "add an [ocean.coast]");
    folder.refuses("ocean -o a.coast", "add an [ocean.coast]");
}

#[test]
fn a_coast_too_large_to_solve_is_told_the_size_that_would_do() {
    let scene = |extent: &str, more: &str| {
        recipe(&format!(
            "grid.extent = {extent}\nocean = {{ coast = {{}}, gerstner = [{{ wavelength = 24 }}] }}\n{more}"
        ))
    };
    let refusal = scene("[40000, 10000]", "")
        .build_ocean()
        .unwrap_err()
        .to_string();
    let advice = refusal
        .split_once("grid.extent of ")
        .unwrap()
        .1
        .split_once(" would do")
        .unwrap()
        .0;
    // With no water, it is refused just after its size has passed.
    let dry = scene(
        advice,
        "obstacle = [{ circle = { center = [0, 0], radius = 9000 } }]",
    );
    mentions(
        &dry.build_ocean().unwrap_err().to_string(),
        &["has no water"],
    );
}

#[test]
fn maps_and_meshes_hold_the_coast() {
    let folder = with_scene();
    let said = folder.says("ocean bay.toml --map depth=d.npy --map wave-height=h.png --map surf=s.npy -o sea.glb --frames 2");
    assert!(!said.contains("no effect"), "{said}");
    let [depths, surf] = ["d.npy", "s.npy"].map(|name| folder.array(name).1);
    for x in 0..60 {
        let depth = (6.0 - 0.06 * (2.0 * x as f32 + 1.0)).max(0.0);
        below((depths[600 + x] - depth).abs().into(), 0.02, x);
        assert!(
            if depth > 3.8 || depth == 0.0 {
                surf[600 + x] == 0.0
            } else {
                depth > 1.2 || surf[600 + x] > 0.95
            },
            "{x}"
        );
    }
    assert_eq!(depths[35 * 60 + 25], 0.0, "in the wall");
    assert_eq!(folder.sidecar("h_0000.png")["kind"], "wave-height");
    let mesh = formats::read_mesh(folder.path("sea.glb")).unwrap();
    below(
        (mean(mesh.positions().iter().map(|it| it.y.into())) - 2.0).abs(),
        0.1,
        "the level",
    );
    mentions(
        &folder.says("ocean bay.toml --size 8 -o a.npy"),
        &["too coarse", "18 cells or more"],
    );
    mentions(
        &folder.says("ocean bay.toml --set obstacle.rect={min=[4,-1],max=[8,81]} -o a.npy"),
        &["almost calm"],
    );
}

#[test]
fn a_recipe_with_all_three_survives_being_written() {
    let folder = with_scene();
    let more = "[ocean.spectrum]\n[[ocean.weather]]\ntime = 9\nwind = 12\n[[ocean.wake]]\npoints = [[0, 1], [9, 2]]\nheight = 0.2";
    let scene = folder.recipe(&format!("{SCENE}{more}")).unwrap();
    assert_eq!(
        folder.recipe(&scene.to_toml().unwrap()).unwrap().ocean,
        scene.ocean
    );
    let coast = Recipe::new(scene.grid).with_ocean(scene.ocean.clone());
    assert_eq!(coast.obstacles, scene.obstacles);
}

/// Runs the exported functions on every GPU, and holds them against the reference.
fn check_export(folder: &Folder, scene: &str, times: &[f32]) {
    folder.write("scene.toml", scene);
    folder.run("shader scene.toml -o scene.wgsl");
    let ocean: Ocean = folder.recipe(scene).unwrap().build_ocean().unwrap();
    let source = String::from_utf8(folder.read("scene.wgsl")).unwrap();
    let texture = ocean
        .solved_coast()
        .map(|_| Texels::of_exr(&folder.path("scene_coast.exr")));
    let argument = if texture.is_some() {
        ", test_texture"
    } else {
        ""
    };
    let body = format!(
        "let water = eddyline_water(input[0].xy, input[0].z{argument});
        result[0] = vec4(water.displacement.y, water.normal);
        result[1] = vec4(water.velocity, water.foam);"
    );
    let points: Vec<_> = Random(1)
        .ground(100, -50.0, 150.0)
        .iter()
        .map(|at| at.as_vec2().as_dvec2())
        .collect();
    let mut inputs = Vec::new();
    let mut exact = Vec::new();
    for &time in times {
        inputs.extend(
            points
                .iter()
                .map(|at| [at.as_vec2().extend(time).extend(0.0)]),
        );
        exact.extend(
            ocean
                .query(&Backend::Reference, &points, time.into())
                .unwrap(),
        );
    }
    for gpu in gpus(&backends()) {
        let got = run_wgsl_with::<1, 2>(gpu, &source, &body, &inputs, texture.as_ref());
        for (got, water) in got.iter().zip(&exact) {
            let expected = [
                Vec4::from((water.height, water.normal)),
                water.velocity.extend(water.breaking),
            ];
            let error = (got[0] - expected[0])
                .abs()
                .max((got[1] - expected[1]).abs());
            below(
                error.max_element().into(),
                5e-4,
                format_args!("{gpu}: {got:?} for {expected:?}"),
            );
        }
    }
}

const CHANGES: &str = "[ocean.spectrum]\nheight = 0.4\nperiod = 5\nwaves = 12
[[ocean.weather]]\ntime = 20\nheight = 0.6\ndirection = 40
[[ocean.wake]]\npoints = [[0, 10], [40, 30], [70, 20]]\nspeed = 5\nstart = -3";

#[test]
fn an_exported_coast_is_the_recipes_with_its_boat_and_its_weather() {
    check_export(&with_scene(), &format!("{SCENE}{CHANGES}"), &[9.25, 26.5]);
}

#[test]
fn exported_wakes_and_weather_loop() {
    check_export(
        &Folder::new(),
        &format!("ocean.loop = 32\n{CHANGES}"),
        &[-27.5, 9.25, 6430.0],
    );
}
