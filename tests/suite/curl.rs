//! Flow that needs no solve.

use eddyline::glam::{DVec2, DVec3, dvec2};
use eddyline::{Backend, Flow, Grid};

use crate::common::*;

const CURL: &str = "[[flow.curl]]\nscale = 16\nspeed = 1.5\n";
const SHAPES: &str = "
[[obstacle]]
circle = { center = [40, 60], radius = 9 }
[[obstacle]]
rect = { min = [52, 20], max = [70, 66] }
[[obstacle]]
polygon = [[10, 10], [40, 20], [22, 24], [14, 40]]
";

fn at(
    flow: &Flow,
    backend: &Backend,
    points: impl IntoIterator<Item = DVec2>,
    time: f64,
) -> Vec<DVec2> {
    vectors(
        &flow
            .sample(backend, &points.into_iter().collect::<Vec<_>>(), time)
            .unwrap(),
    )
}

#[test]
fn there_is_no_divergence_in_2d_even_beside_walls() {
    const STEP: f64 = 2e-3;
    let scenes = [
        format!("{CURL}[[flow.vortex]]\ncenter = [40, 40]\n[[flow.uniform]]"),
        format!("{SHAPES}{CURL}"),
    ];
    let points = Random(1).ground(3000, 0.0, 80.0);
    for backend in backends().iter() {
        for flow in scenes.iter().map(|scene| flow(scene, backend)) {
            let [east, west, south, north] = [DVec2::X, -DVec2::X, DVec2::Y, -DVec2::Y]
                .map(|side| at(&flow, backend, points.iter().map(|p| p + STEP * side), 3.3));
            let afloat = (0..points.len()).filter(|&i| {
                [east[i], west[i], south[i], north[i]]
                    .iter()
                    .all(|velocity| *velocity != DVec2::ZERO)
            });
            // Each of the two terms reaches about 3 a second.
            below(
                worst(
                    afloat
                        .map(|i| (east[i].x - west[i].x + south[i].y - north[i].y) / (2.0 * STEP)),
                ),
                5e-3,
                backend,
            );
        }
    }
}

#[test]
fn there_is_no_divergence_in_3d() {
    const STEP: f64 = 4e-3;
    let points = Random(2).space(1000, -40.0, 40.0);
    for backend in backends().iter() {
        let flow = flow(
            &format!("grid.size = [8, 8, 8]\n{CURL}[[flow.vortex]]\ncenter = [0, 5, 3]"),
            backend,
        );
        let part = |axis: usize, step: f64| {
            channel(
                &flow
                    .sample(
                        backend,
                        &points
                            .iter()
                            .map(|p| p + step * DVec3::AXES[axis])
                            .collect::<Vec<_>>(),
                        7.7,
                    )
                    .unwrap(),
                axis,
            )
        };
        let terms = [0, 1, 2].map(|axis| {
            part(axis, STEP)
                .into_iter()
                .zip(part(axis, -STEP))
                .map(|(a, b)| (a - b) / (2.0 * STEP))
                .collect::<Vec<_>>()
        });
        assert!(worst(terms[1].clone()) > 0.5);
        below(
            worst((0..points.len()).map(|i| terms[0][i] + terms[1][i] + terms[2][i])),
            2e-3,
            backend,
        );
    }
}

#[test]
fn speed_is_the_root_mean_square_at_any_time() {
    for size in ["[512, 512]", "[64, 64, 64]"] {
        let flow = flow(
            &format!("grid.size = {size}\ngrid.extent = 3000\n{CURL}"),
            &Backend::cpu(),
        );
        for time in [0.0, 2.5, 5.0, -1e6] {
            let field = flow.sample(&Backend::cpu(), flow.grid(), time).unwrap();
            let rms = mean(
                field
                    .samples()
                    .map(|sample| sample.iter().map(|part| f64::from(part * part)).sum()),
            )
            .sqrt();
            below(
                (rms / 1.5 - 1.0).abs(),
                0.02,
                format_args!("{size} at {time} s"),
            );
        }
    }
}

#[test]
fn it_evolves_smoothly_and_in_place() {
    let backend = Backend::cpu();
    let points = Random(3).ground(20_000, -2e3, 2e3);
    let flow = flow("[[flow.curl]]\noctaves = 1\nevolve = 0.5", &backend);
    let along_x = |shift: DVec2, time| {
        at(&flow, &backend, points.iter().map(|p| p + shift), time)
            .iter()
            .map(|v| v.x)
            .collect::<Vec<_>>()
    };
    let start = along_x(DVec2::ZERO, 604_800.0);
    below(
        (correlation(&start, &along_x(DVec2::ZERO, 604_801.0)) - 0.5f64.sqrt()).abs(),
        0.03,
        "half renewed",
    );
    below(
        correlation(&start, &along_x(DVec2::ZERO, 604_802.0)).abs(),
        0.03,
        "wholly renewed",
    );
    for shift in [DVec2::X, -DVec2::X, DVec2::Y, -DVec2::Y] {
        assert!(
            correlation(&start, &along_x(2.0 * shift, 604_801.0))
                < correlation(&start, &along_x(DVec2::ZERO, 604_801.0))
        );
    }
    below(
        worst(
            along_x(DVec2::ZERO, 2.0 - 1e-6)
                .iter()
                .zip(along_x(DVec2::ZERO, 2.0 + 1e-6))
                .map(|(a, b)| a - b),
        ),
        1e-5,
        "a renewal",
    );
    let still = crate::common::flow("[[flow.curl]]\nevolve = 0", &backend);
    assert_eq!(
        at(&still, &backend, points.clone(), 0.0),
        at(&still, &backend, points, 99.0)
    );
}

#[test]
fn it_slides_along_every_shape_and_is_zero_inside() {
    let shares = || (1..40).map(|step| f64::from(step) / 40.0);
    let circle = shares()
        .map(|share| DVec2::from_angle(share * std::f64::consts::TAU))
        .map(|normal| (dvec2(40.0, 60.0) + 9.0 * normal, normal));
    let rect = shares().map(|share| (dvec2(70.0, 20.0 + 46.0 * share), DVec2::X));
    let polygon = shares().map(|share| {
        (
            dvec2(10.0, 10.0).lerp(dvec2(40.0, 20.0), share),
            dvec2(1.0, -3.0).normalize(),
        )
    });
    let border = shares().map(|share| (dvec2(0.0, 256.0 * share), DVec2::X));
    let walls: Vec<_> = circle.chain(rect).chain(polygon).chain(border).collect();
    for backend in backends().iter() {
        let flow = flow(
            &format!("{SHAPES}[flow]\nedges = 'closed'\n{CURL}"),
            backend,
        );
        let outside = at(
            &flow,
            backend,
            walls.iter().map(|(point, normal)| point + 1e-3 * normal),
            1.0,
        );
        below(
            worst(
                outside
                    .iter()
                    .zip(&walls)
                    .map(|(velocity, (_, normal))| velocity.dot(*normal)),
            ),
            2e-3,
            backend,
        );
        assert!(
            mean(outside.iter().map(|velocity| velocity.length())) > 0.5,
            "{backend}: it slides, and does not stop"
        );
        assert!(
            at(
                &flow,
                backend,
                walls.iter().map(|(point, normal)| point - 1e-3 * normal),
                1.0
            )
            .iter()
            .all(|&v| v == DVec2::ZERO)
        );
    }
}

#[test]
fn cells_exactly_on_a_slanted_edge_agree_on_every_back_end() {
    let scene = format!(
        "grid = {{ size = 64, extent = 64 }}\n[[obstacle]]\npolygon = [[2, 2], [62, 22], [50, 50]]\n{CURL}"
    );
    let sample = |backend: &Backend| {
        flow(&scene, backend)
            .sample(backend, &metre_grid(64, 64), 0.0)
            .unwrap()
    };
    backends().iter().for_each(|backend| {
        below(
            difference(&sample(backend), &sample(&Backend::Reference)),
            1e-4,
            backend,
        )
    });
}

#[test]
fn a_mask_leaves_no_staircase() {
    let center = dvec2(64.3, 63.8);
    let radius = 40.0;
    let disc = Land::new(128, |x, y| {
        (dvec2(x as f64, y as f64) + 0.5).distance(center) < radius
    });
    let normals: Vec<_> = (0..720)
        .map(|step| DVec2::from_angle(f64::from(step).to_radians() / 2.0))
        .collect();
    for backend in backends().iter() {
        let spec = recipe("[[flow.curl]]\nscale = 60\noctaves = 1\nspeed = 1").flow;
        let flow = Flow::new(&spec, &[disc.obstacle()], &metre_grid(128, 128), 2, backend).unwrap();
        let velocities = at(
            &flow,
            backend,
            normals
                .iter()
                .map(|normal| center + (radius + 0.6) * normal),
            0.0,
        );
        let across = worst(
            velocities
                .iter()
                .zip(&normals)
                .map(|(velocity, normal)| velocity.dot(*normal)),
        );
        // Texel sides would turn it by up to 45°.
        below(
            across / worst(velocities.iter().map(|velocity| velocity.length())),
            0.15,
            backend,
        );
    }
}

#[test]
fn a_vortex_peaks_at_its_radius_and_adds_to_a_drift() {
    let points = [
        dvec2(109.0, 50.0),
        dvec2(110.0, 50.0),
        dvec2(111.0, 50.0),
        dvec2(100.0, 60.0),
        dvec2(100.0, 50.0),
        dvec2(131.0, 50.0),
    ];
    for backend in backends().iter() {
        let flow = flow(
            "[[flow.vortex]]\ncenter = [100, 50]\nradius = 10\nspeed = 2\n[[flow.uniform]]\nvelocity = [0.5, 0]",
            backend,
        );
        let got = at(&flow, backend, points, 0.0);
        assert!(got[0].y < got[1].y && got[2].y < got[1].y && flow.convergence().is_none());
        for (index, expected) in [
            (1, dvec2(0.5, 2.0)),
            (3, dvec2(-1.5, 0.0)),
            (4, dvec2(0.5, 0.0)),
            (5, dvec2(0.5, 0.0)),
        ] {
            below(got[index].distance(expected), 1e-5, backend);
        }
    }
}

#[test]
fn a_tile_wraps_its_noise_its_vortices_and_its_walls() {
    let tile = "grid = { size = 64, origin = [-30, 5], extent = [80, 80], tile = true }\n";
    let scenes = [
        format!("{tile}{CURL}[[flow.vortex]]\ncenter = [45, 10]"),
        format!("{tile}{SHAPES}{CURL}"),
    ];
    let edge = || (0..200).map(|step| dvec2(50.0, 5.1 + 0.4 * f64::from(step)));
    for backend in backends().iter() {
        for flow in scenes.iter().map(|scene| flow(scene, backend)) {
            let inside = at(
                &flow,
                backend,
                edge().map(|point| point - DVec2::X * 1e-6),
                2.0,
            );
            for shift in [dvec2(1e-6, 0.0), dvec2(-80.0 + 1e-6, 8e5)] {
                below(
                    worst(
                        inside
                            .iter()
                            .zip(at(&flow, backend, edge().map(|point| point + shift), 2.0))
                            .map(|(a, b)| a.distance(b)),
                    ),
                    1e-4,
                    backend,
                );
            }
        }
    }
}

#[test]
fn neighbouring_maps_share_their_full_scale_and_their_values() {
    let spec = recipe(&format!("{CURL}[[flow.vortex]]\ncenter = [20, 20]")).flow;
    let bytes = |grid: Grid| {
        let flow = Flow::new(&spec, &[], &grid, 4, &Backend::cpu()).unwrap();
        eddyline::FlowMap::bake(&flow, &Backend::cpu(), 0.0)
            .unwrap()
            .to_rg8()
    };
    let whole = bytes(metre_grid(128, 64));
    let right = bytes(Grid::new([64, 64], [64.0, 0.0], [64.0; 2]).unwrap());
    assert!(
        whole
            .chunks(128)
            .zip(right.chunks(64))
            .all(|(whole, right)| whole[64..] == *right)
    );
}

#[test]
fn under_one_percent_of_drifters_run_aground_on_the_real_coast() {
    let mask = image::open(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/examples/recipes/danish-straits.png"
    ))
    .unwrap()
    .to_luma32f();
    // The mask's edges are smoothed, so its shore is where a bilinear look-up is a half.
    let is_ashore = |texel: DVec2| {
        let pixel = (texel / 2.0 - 0.5)
            .clamp(DVec2::ZERO, DVec2::splat(1023.0))
            .as_vec2();
        image::imageops::interpolate_bilinear(&mask, pixel.x, pixel.y).unwrap()[0] > 0.5
    };
    let coast = example("coast");
    let mut starts = Random(5).ground(8000, 0.0, 2048.0);
    starts.retain(|&start| !is_ashore(start));
    let backends = backends();
    for backend in [
        &Backend::cpu(),
        &Backend::Gpu(gpus(&backends).next().unwrap().clone()),
    ] {
        // Ten seconds at the mean speed of 3 m/s is 60 of the map's texels.
        let texture = Texture::of(&coast.build_flow(backend).unwrap(), backend);
        let aground = starts
            .iter()
            .filter(|&&start| texture.drift(start).take(240).any(is_ashore))
            .count();
        below(aground as f64 / starts.len() as f64, 0.01, backend);
    }
}
