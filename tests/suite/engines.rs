//! Fields between formats and engines. `scripts/check_engines.py` holds the files against outside
//! readers.

use eddyline::formats::{Decoding, Encoding, Engine, read_flow_map, write_flow_map};
use eddyline::glam::{DVec3, Vec3, dvec3};
use eddyline::{Field, Grid, Particles, Recipe};

use crate::common::*;

#[test]
fn every_format_and_engine_converts_back_to_the_same_field() {
    let folder = Folder::new();
    for size in ["8x12", "4x5x6"] {
        folder.run(&format!(
            "flow --size {size} --set grid.extent=9 -o field.npy"
        ));
        let (shape, expected) = folder.array("field.npy");
        for (name, engines) in [
            ("png", 0..8),
            ("exr", 0..8),
            ("ktx2", 2..5),
            ("dds", 4..8),
            ("fga", 5..6),
            ("vf", 3..4),
        ] {
            for engine in &[
                "threejs", "bevy", "godot", "unity", "crest", "unreal", "source", "babylon",
            ][engines]
            {
                folder.run(&format!(
                    "convert field.npy there.{name} --engine {engine} --flip-y --max-speed 4"
                ));
                folder.run(&format!("convert there.{name} back.npy"));
                let (got_shape, got) = folder.array("back.npy");
                assert_eq!(got_shape, shape, "{name}, {engine}");
                // The dead zone is a whole code wide.
                let bound = if ["exr", "fga", "vf"].contains(&name) {
                    1e-6
                } else {
                    8.0 / 255.0
                };
                below(
                    worst(got.iter().zip(&expected).map(|(a, b)| f64::from(a - b))),
                    bound,
                    format_args!("{name}, {engine}"),
                );
            }
        }
    }
}

#[test]
fn particles_fly_through_a_field_made_elsewhere() {
    // A turn about an upright axis through (4, 4), which interpolation keeps exactly.
    let folder = Folder::new();
    let grid = Grid::volume([8, 3, 4], [0.0, 2.0, 0.0], [8.0, 3.0, 8.0]).unwrap();
    let turn = |at: DVec3| dvec3(4.0 - at.z, 0.25, at.x - 4.0);
    let centers = (0..96).map(|index| {
        grid.origin()
            + grid.cell()
                * (dvec3(
                    (index % 8) as f64,
                    (index / 8 % 3) as f64,
                    (index / 24) as f64,
                ) + 0.5)
    });
    let field = Field::new(
        &[4, 3, 8],
        3,
        centers
            .flat_map(|at| turn(at).as_vec3().to_array())
            .collect(),
    )
    .unwrap();
    write_flow_map(
        folder.path("turn.fga"),
        &field,
        &grid,
        1.0,
        &Encoding::default(),
    )
    .unwrap();
    std::fs::remove_file(folder.path("turn.fga.json")).unwrap();
    let recipe = Recipe::parse(
        "flow.file = [{ path = 'turn.fga' }]\nparticles.integrator = 'rk4'",
        folder.path(""),
    )
    .unwrap();
    assert_eq!(recipe.grid, grid);
    for backend in backends().iter() {
        let flow = recipe.build_flow(backend).unwrap();
        let points = Random(1).space(300, 1.0, 7.0);
        for (got, &point) in flow
            .sample(backend, &points, 0.0)
            .unwrap()
            .samples()
            .zip(&points)
        {
            below(
                Vec3::from_slice(got).as_dvec3().distance(turn(point)),
                1e-5,
                backend,
            );
        }
        let mut speck = Particles::new(
            &recipe.particles.starting_at(&[dvec3(6.0, 2.0, 4.0)]),
            &flow,
            None,
            backend,
        )
        .unwrap();
        speck.advance_to(2.0).unwrap();
        below(
            speck.positions().unwrap()[0].distance(dvec3(
                4.0 + 2.0 * 2f64.cos(),
                2.5,
                4.0 + 2.0 * 2f64.sin(),
            )),
            1e-5,
            backend,
        );
    }
}

#[test]
fn inspect_sees_a_volumes_wrong_axis_as_divergence() {
    let folder = Folder::new();
    folder.run(
        "flow --size 24x24x24 --set grid.extent=20 --set \
         flow.curl=[{scale=7,octaves=1}] --engine unity -o v.vf -o v.png",
    );
    let divergence = |line: &str| {
        folder.json(&format!("inspect --json {line}"))["relative_divergence"]
            .as_f64()
            .unwrap()
    };
    assert!(divergence("v.vf") < 0.1 && divergence("v.png") < 0.5);
    folder.run("convert v.vf flipped.vf --flip-x");
    std::fs::remove_file(folder.path("flipped.vf.json")).unwrap();
    assert!(divergence("flipped.vf") > 0.8);
}

#[test]
fn a_calibrations_arrows_flow_toward_their_tips() {
    let folder = Folder::new();
    folder.run("calibrate --size 40 --engine crest -o c.png");
    let image = folder.image("c.png").to_rgb8();
    let texels = [(28, 20), (11, 20), (20, 28), (20, 11), (20, 20), (3, 3)]
        .map(|place| [image[place][0], image[place][1]]);
    assert_eq!(
        texels,
        [
            [255, 128],
            [64, 128],
            [128, 0],
            [128, 191],
            [128, 128],
            [128, 128]
        ]
    );
}

#[test]
fn a_damaged_file_is_refused_by_name() {
    let folder = Folder::new();
    folder.run("flow --size 4x4x4 -o v.fga -o v.vf -o v.ktx2 -o v.dds");
    let mut random = Random(7);
    for name in ["v.fga", "v.vf", "v.ktx2", "v.dds"] {
        let whole = std::fs::read(folder.path(name)).unwrap();
        let read = |bytes: &[u8]| {
            std::fs::write(folder.path(name), bytes)
                .map(|()| read_flow_map(folder.path(name), &Decoding::default()))
                .unwrap()
        };
        for len in [0, 5, 60, whole.len() - 30] {
            assert!(
                read(&whole[..len]).unwrap_err().to_string().contains(name),
                "{name} cut to {len}"
            );
        }
        // Any header is read or refused, and none asks for more memory than its file could fill.
        for _ in 0..1500 {
            let mut bytes = whole.clone();
            (0..3).for_each(|_| {
                bytes[(random.unit() * 160.0) as usize] =
                    [0, 1, 57, 127, 255][(random.unit() * 5.0) as usize]
            });
            assert!(read(&bytes).map_or_else(|error| error.to_string().contains(name), |_| true));
        }
    }
    let mut decoding = Decoding::default();
    decoding.engine = Some(Engine::Godot);
    decoding.slices = Some([3, 0]);
    folder.run("flow --size 4 -o flat.png");
    assert!(
        read_flow_map(folder.path("flat.png"), &decoding)
            .unwrap_err()
            .to_string()
            .contains("whole slices")
    );
}
