//! The terrain: its heights and normals, flow that stands on it, and particles that land on it.

use eddyline::glam::{DVec2, DVec3, Vec3Swizzles, dvec2, dvec3};
use eddyline::{Backend, Field, Grid, Particles, Raster, State, Terrain};

use crate::common::*;

const GRAVITY: f64 = 9.81;

/// `height` at the corners of `cells` squared cells, over 64 m.
fn ground(cells: usize, height: impl Fn(DVec2) -> f64) -> Raster {
    let side = cells + 1;
    let corner = |at: usize| dvec2((at % side) as f64, (at / side) as f64) * 64.0 / cells as f64;
    let heights = (0..side * side)
        .map(|at| height(corner(at)) as f32)
        .collect();
    Raster::from(Field::new(&[side; 2], 1, heights).unwrap()).on_corners()
}

/// Over a 2D grid, and in a volume, whose axes are in another order.
const GRIDS: [&str; 2] = [
    "grid = { size = 8, extent = 64 }",
    "grid = { size = [4, 4, 4], extent = 64 }",
];

fn dropped(
    grid: &str,
    terrain: &Raster,
    keys: &str,
    emitter: &str,
    backend: &Backend,
) -> Particles {
    let text = format!(
        "{grid}\n[particles]\nmotion = 'inertial'\ngravity = [0, -{GRAVITY}, 0]\n{keys}\n[[particles.emitter]]\n{emitter}"
    );
    recipe(&text)
        .with_terrain(terrain.clone())
        .build_particles(backend)
        .unwrap()
}

fn place_at(particles: &mut Particles, time: f64) -> DVec3 {
    particles.advance_to(time).unwrap();
    particles.positions().unwrap()[0]
}

#[test]
fn heights_and_normals_are_those_of_the_surface_that_was_sampled() {
    // A bilinear function, which the terrain holds exactly.
    let height = |at: DVec2| 3.0 + 0.25 * at.x - 0.5 * at.y + at.x * at.y / 64.0;
    let origin = dvec2(1e6, -300.0);
    let grid = Grid::new([5, 7], origin, [64.0; 2]).unwrap();
    let centres =
        (0..256).map(|at| height(4.0 * dvec2((at % 16).into(), (at / 16).into()) + 2.0) as f32);
    let on_centres = Raster::from(Field::new(&[16, 16], 1, centres.collect()).unwrap());
    for (raster, margin) in [(ground(16, height), 0.0), (on_centres, 2.0)] {
        let terrain = Terrain::new(&raster, &grid).unwrap();
        for at in Random(1).ground(500, margin, 64.0 - margin) {
            below(
                (terrain.height_at(origin + at) - height(at)).abs(),
                1e-8,
                at,
            );
            let normal = dvec3(-0.25 - at.y / 64.0, 1.0, 0.5 - at.x / 64.0).normalize();
            below(terrain.normal_at(origin + at).distance(normal), 1e-8, at);
        }
        below(
            (terrain.height_at(origin - 50.0) - height(DVec2::splat(margin))).abs(),
            1e-8,
            "past the edge",
        );
        let tile = Terrain::new(&raster, &grid.tiled()).unwrap();
        below(
            (tile.height_at(origin + dvec2(9.0 - 128.0, 84.0)) - height(dvec2(9.0, 20.0))).abs(),
            1e-8,
            "on a tile",
        );
    }
}

#[test]
fn a_flow_floods_the_terrain_to_the_texel_and_runs_down_it() {
    let folder = Folder::new();
    // It rises by an eighth of a metre at each corner, so that 2.25 m is reached at x = 18 m.
    let codes: Vec<u16> = (0..65 * 65).map(|at| at % 65 * 1000).collect();
    folder.write("ramp.r16", bytemuck::cast_slice(&codes));
    let keys = "height_map = 'ramp.r16'\nrange = [0, 8.191875]\nsamples = 'corners'";
    let flow = |text: &str| {
        folder
            .recipe(&format!("grid = {{ size = 64, extent = 64 }}\n{text}"))
            .unwrap()
            .build_flow(&Backend::cpu())
            .unwrap()
    };
    let flooded = flow(&format!(
        "obstacle = [{{ water_level = 2.25 }}]\nflow.curl = [{{}}]\n[terrain]\n{keys}"
    ));
    let is_wet = [17.9, 18.1].map(|x| flooded.velocity_at([x, 30.0], 0.0).unwrap().length() > 0.0);
    assert_eq!(is_wet, [true, false]);

    let [shared, own] = ["[[flow.downhill]]\n[terrain]", "[[flow.downhill]]"].map(|tables| {
        flow(&format!("{tables}\n{keys}"))
            .velocity_at([30.0, 30.0], 0.0)
            .unwrap()
    });
    assert!(
        shared == own && shared.abs_diff_eq([-1.0, 0.0, 0.0].into(), 0.01),
        "{shared}"
    );
}

#[test]
fn a_drop_bounces_off_a_slope_as_off_a_plane_and_a_slide_follows_coulomb() {
    let slope = dvec2(0.3, -0.4);
    let terrain = ground(128, |at| slope.dot(at));
    let normal = dvec3(-slope.x, 1.0, -slope.y).normalize();
    let gravity = -GRAVITY * DVec3::Y;
    let impact = dvec3(40.0, 4.0, 20.0);
    for (backend, grid) in backends()
        .iter()
        .flat_map(|backend| GRIDS.map(|grid| (backend, grid)))
    {
        let mut ball = dropped(
            grid,
            &terrain,
            "bounce = 0.5\nstep = 0.05",
            "count = 1\npoint = [40, 9, 20]",
            backend,
        );
        let landing = (2.0 * 5.0 / GRAVITY).sqrt();
        let rebound = gravity * landing - 1.5 * normal * (gravity * landing).dot(normal);
        let flight = 1.5 - landing;
        below(
            place_at(&mut ball, 1.5)
                .distance(impact + rebound * flight + gravity * flight * flight / 2.0),
            1e-3,
            backend,
        );

        // It is born under the ground, and starts on it. A slope of 0.5 needs that much friction.
        for friction in [0.2, 0.6] {
            let mut sled = dropped(
                grid,
                &terrain,
                &format!("friction = {friction}\nstep = 0.05"),
                "count = 1\npoint = [40, -9, 20]",
                backend,
            );
            let along = gravity.reject_from_normalized(normal);
            let pull = (along.length() - friction * GRAVITY * normal.y).max(0.0);
            below(
                place_at(&mut sled, 3.0).distance(impact + along.normalize() * pull * 4.5),
                5e-3,
                format_args!("{backend}, {friction}"),
            );
            assert_eq!(
                sled.living().unwrap()[0].state,
                State::Grounded,
                "{backend}"
            );
        }
    }
}

#[test]
fn a_bead_in_a_bowl_swings_with_a_pendulums_period() {
    let radius = 40.0;
    let terrain = ground(256, |at| (at - 32.0).length_squared() / (2.0 * radius));
    let period = std::f64::consts::TAU * (radius / GRAVITY).sqrt();
    for backend in backends().iter() {
        let mut bead = dropped(
            GRIDS[0],
            &terrain,
            "",
            "count = 1\npoint = [36, 0, 32.1]",
            backend,
        );
        // The amplitude of 4 m makes the period 0.25% longer.
        below(
            (place_at(&mut bead, 1.0025 * period / 4.0).x - 32.0).abs(),
            0.05,
            backend,
        );
        below(
            (place_at(&mut bead, 1.0025 * period / 2.0).x - 28.0).abs(),
            0.05,
            backend,
        );
    }
}

#[test]
fn nothing_passes_through_a_thin_ridge_or_is_seen_under_rough_ground() {
    let ridge = ground(256, |at| if at.x == 40.0 { 30.0 } else { 0.0 });
    let rough = ground(256, |at| {
        3.0 * (at.x / 2.0).sin() * (at.y / 3.0).cos() + if at.y > 32.0 { 6.0 } else { 0.0 }
    });
    let terrain = Terrain::new(&rough, &metre_grid(64, 64)).unwrap();
    for backend in backends().iter() {
        let volley =
            "count = 200\nbox = { min = [5, 1, 5], max = [30, 15, 60] }\nvelocity = [100, 0, 0]";
        let mut shots = dropped(
            GRIDS[0],
            &ridge,
            "bounce = 0.5\nstep = 0.04",
            volley,
            backend,
        );
        shots.advance_to(0.6).unwrap();
        assert!(
            shots
                .living()
                .unwrap()
                .iter()
                .all(|it| it.position.x < 40.0 && it.velocity.x < -45.0),
            "{backend}"
        );

        let mut hail = dropped(
            GRIDS[0],
            &rough,
            "bounce = 0.3\nfriction = 3\nbounds = 'wrap'",
            "count = 200\nspread = 12",
            backend,
        );
        for quarter in 0..=32 {
            hail.advance_to(f64::from(quarter) / 4.0).unwrap();
            let depths = hail
                .positions()
                .unwrap()
                .into_iter()
                .map(|at| (terrain.height_at(at.xz()) - at.y).max(0.0));
            below(worst(depths), 1e-4, backend);
        }
        assert!(
            hail.living()
                .unwrap()
                .iter()
                .all(|it| it.state == State::Grounded && it.velocity.length() < 1e-3),
            "{backend}"
        );
    }
}

#[test]
fn pictures_and_the_viewer_light_the_slope_that_faces_the_sun() {
    // A ridge along z: its left flank faces the light, which comes from the top left.
    let roof = ground(16, |at| 20.0 - 0.6 * (at.x - 32.0).abs());
    let folder = Folder::new();
    eddyline::formats::write_npy(folder.path("roof.npy"), roof.field()).unwrap();
    let text = "grid = { size = 64, extent = 64 }\nterrain = { height_map = 'roof.npy', samples = 'corners' }";
    folder.write("bare.toml", text);
    folder.write("roof.toml", format!("{text}\n[flow]\n[particles]\ngravity = [0, -9, 0]\nmotion = 'inertial'\nemitter = [{{ count = 400, size = 0 }}]"));
    let flooded = "roof.toml --set obstacle.water_level=5";
    for line in [
        format!("flow {flooded} --preview flow.png"),
        "particles roof.toml --time 0.1 --preview particles.png".to_owned(),
        "ocean roof.toml --set ocean.gerstner.amplitude=0.1 --preview ocean.png".to_owned(),
        "view bare.toml --window 96x96 --screenshot bare.png".to_owned(),
        format!("view {flooded} --show flow --window 96x96 --screenshot view.png"),
        "view roof.toml --show particles --time 0 --window 480x480 --screenshot stage.png"
            .to_owned(),
    ] {
        folder.run(&line);
    }
    for name in ["flow", "particles", "ocean", "bare", "view", "stage"] {
        let picture = folder.image(&format!("{name}.png")).to_luma8();
        let brightness = |share: f32| {
            f64::from(
                picture[(
                    (share * picture.width() as f32) as u32,
                    picture.height() / 2,
                )][0],
            )
        };
        assert!(
            brightness(0.38) > 1.4 * brightness(0.62),
            "{name}: {} and {}",
            brightness(0.38),
            brightness(0.62)
        );
    }
}
