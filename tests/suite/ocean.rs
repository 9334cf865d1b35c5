//! Crest layers, Gerstner waves, queries and foam.

use std::f64::consts::TAU;

use eddyline::glam::{DVec2, DVec3, Vec3, Vec3Swizzles, dvec2, dvec3};
use eddyline::{Backend, Field, Grid, Mesh, Ocean, Sea};

use crate::common::*;

pub fn ocean(text: &str) -> Ocean {
    recipe(text).build_ocean().unwrap()
}

pub fn triples(field: &Field, first: usize) -> Vec<DVec3> {
    field
        .samples()
        .map(|sample| Vec3::from_slice(&sample[first..]).as_dvec3())
        .collect()
}

/// Steepness 0.9.
const STEEP: &str = "[[ocean.gerstner]]\nwavelength = 20\namplitude = 2.8647\ndirection = 30\n";
const CHOPPY: &str = "[ocean]\ngerstner = [{ wavelength = 20, amplitude = 1.4, direction = 10 }, { wavelength = 7, amplitude = 0.4, direction = 100 }]\n";
const SPECTRUM: &str = "[ocean.spectrum]\nheight = 1\nperiod = 5\ncascades = 2\nresolution = 64\n";

#[test]
fn crest_layers_are_their_formula() {
    let classic = example("classic-sea");
    let points = Random(1).ground(2000, -50.0, 50.0);
    let time = 3.7;
    let layers: Vec<_> = classic
        .ocean
        .crest
        .iter()
        .map(|it| (it.frequency, it.amplitude, it.offset))
        .collect();
    assert_eq!(
        layers,
        [
            (0.5, 0.5, 1.3),
            (1.3, 0.12, 2.1),
            (2.3, 0.03, 3.1),
            (4.7, 0.015, 1.0)
        ]
    );
    let height = |point: DVec2| {
        let layer = |it: &eddyline::Crest| {
            let along = DVec2::from_angle(it.direction.to_radians()).dot(point);
            let speed = (9.81 / (2.0 * it.frequency)).sqrt();
            -it.amplitude
                * (it.frequency * (along - speed * time) + it.offset)
                    .sin()
                    .abs()
        };
        classic.ocean.crest.iter().map(layer).sum::<f64>()
    };
    for backend in backends().iter() {
        let field = classic
            .build_ocean()
            .unwrap()
            .sample(backend, &points, time)
            .unwrap();
        below(
            worst(
                triples(&field, 0)
                    .iter()
                    .zip(&points)
                    .map(|(got, &point)| got.distance(DVec3::Y * height(point))),
            ),
            1e-6,
            backend,
        );
        let cusp = ocean("[[ocean.crest]]")
            .sample(backend, &[DVec2::ZERO], 0.0)
            .unwrap();
        assert_eq!(
            cusp.values(),
            [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0],
            "{backend}: the normal on a cusp is upright"
        );
    }
}

#[test]
fn a_gerstner_wave_is_its_formula_in_deep_and_shallow_water() {
    let points = Random(2).ground(500, -50.0, 50.0);
    let k = TAU / 20.0;
    let along = DVec2::from_angle(30f64.to_radians());
    for backend in backends().iter() {
        for depth in [1e6, 2.0] {
            let sea = ocean(&format!(
                "[ocean]\ndepth = {depth}\ngerstner = [{{ wavelength = 20, amplitude = 0.5, direction = 30, chop = 0.8 }}]"
            ));
            let exact = |point: DVec2| {
                let (sine, cosine) =
                    (k * along.dot(point) - (9.81 * k * (k * depth).tanh()).sqrt() * 4.2).sin_cos();
                dvec3(-0.4 * sine * along.x, 0.5 * cosine, -0.4 * sine * along.y)
            };
            let got = triples(&sea.sample(backend, &points, 4.2).unwrap(), 0);
            below(
                worst(
                    got.iter()
                        .zip(&points)
                        .map(|(got, &point)| got.distance(exact(point))),
                ),
                1e-6,
                backend,
            );
        }
    }
}

#[test]
fn normals_and_velocities_match_finite_differences() {
    const STEP: f64 = 4e-3;
    let points = Random(3).ground(300, -50.0, 50.0);
    for backend in backends().iter() {
        let along_x = ocean("[[ocean.gerstner]]\ndirection = 180\n[[ocean.crest]]")
            .sample(backend, &points, 1.0)
            .unwrap();
        assert!(channel(&along_x, 5).iter().all(|&z| z == 0.0), "{backend}");

        let sea = ocean(&format!("{CHOPPY}foam.lifetime = 0\n{SPECTRUM}chop = 0.3"));
        let surface = |shift: DVec2, time: f64| {
            let rest: Vec<_> = points.iter().map(|point| point + shift).collect();
            triples(&sea.sample(backend, &rest, time).unwrap(), 0)
                .iter()
                .zip(&rest)
                .map(|(by, at)| by + at.extend(0.0).xzy())
                .collect::<Vec<_>>()
        };
        let rate = |shift: DVec2, later: f64| {
            surface(shift, 2.0 + later)
                .into_iter()
                .zip(surface(-shift, 2.0 - later))
                .map(|(a, b)| (a - b) / (2.0 * STEP))
                .collect::<Vec<_>>()
        };
        let by_x = rate(STEP * DVec2::X, 0.0);
        let by_z = rate(STEP * DVec2::Y, 0.0);
        let by_time = rate(DVec2::ZERO, STEP);
        let normals = triples(&sea.sample(backend, &points, 2.0).unwrap(), 3);
        below(
            worst(
                (0..points.len()).map(|i| normals[i].distance(by_z[i].cross(by_x[i]).normalize())),
            ),
            2e-3,
            backend,
        );
        let water = sea
            .query(
                backend,
                &surface(DVec2::ZERO, 2.0)
                    .iter()
                    .map(|at| at.xz())
                    .collect::<Vec<_>>(),
                2.0,
            )
            .unwrap();
        below(
            worst((0..points.len()).map(|i| water[i].velocity.as_dvec3().distance(by_time[i]))),
            1e-3,
            backend,
        );
        below(
            worst((0..points.len()).map(|i| water[i].normal.as_dvec3().distance(normals[i]))),
            1e-4,
            backend,
        );
    }
}

#[test]
fn a_week_in_every_frame_differs_and_is_right() {
    let sea = ocean(&format!(
        "{CHOPPY}foam.lifetime = 0\n[[ocean.crest]]\n{SPECTRUM}"
    ));
    let points = Random(4).ground(50, 0.0, 99.0);
    let frames = |backend: &Backend| {
        (0..5)
            .map(|frame| {
                sea.sample(backend, &points, 604_800.0 + f64::from(frame) / 240.0)
                    .unwrap()
            })
            .collect::<Vec<_>>()
    };
    let expected = frames(&Backend::Reference);
    for backend in backends().iter() {
        let got = frames(backend);
        assert!(
            got.windows(2)
                .all(|pair| difference(&pair[0], &pair[1]) > 5e-3),
            "{backend}"
        );
        below(
            worst(
                got.iter()
                    .zip(&expected)
                    .map(|(got, expected)| difference(got, expected)),
            ),
            1e-4,
            backend,
        );
    }
}

#[test]
fn a_short_wave_is_smooth_a_thousand_kilometres_out() {
    let grid = Grid::new([300, 1], [1e6 - 0.005, 0.0], [3.0, 1.0]).unwrap();
    for backend in backends().iter() {
        let heights = channel(
            &ocean("[[ocean.gerstner]]\nwavelength = 0.5\namplitude = 0.02")
                .sample(backend, &grid, 0.0)
                .unwrap(),
            1,
        );
        below(
            worst(
                (0..)
                    .zip(heights)
                    .map(|(step, height)| height - 0.02 * (TAU * f64::from(step) / 50.0).cos()),
            ),
            1e-7,
            backend,
        );
    }
}

#[test]
fn queries_find_each_displaced_vertex_within_a_millimetre() {
    let crossing = "[ocean]\ngerstner = [{ wavelength = 20, amplitude = 1.9 }, { wavelength = 6, amplitude = 0.289, direction = 15 }]";
    for backend in backends().iter() {
        for (sea, origin) in [
            (ocean(STEEP), 0.0),
            (ocean(crossing), 1e6),
            (ocean(SPECTRUM), -300.0),
        ] {
            let mesh =
                Mesh::grid(&Grid::new([90, 40], [origin; 2], [45.0, 20.0]).unwrap()).unwrap();
            let shifts = triples(&sea.sample(backend, &mesh, 1.9).unwrap(), 0);
            let vertices: Vec<_> = mesh
                .positions()
                .iter()
                .zip(shifts)
                .map(|(rest, shift)| mesh.origin() + rest.as_dvec3() + shift)
                .collect();
            let water = sea
                .query(
                    backend,
                    &vertices
                        .iter()
                        .map(|vertex| vertex.xz())
                        .collect::<Vec<_>>(),
                    1.9,
                )
                .unwrap();
            below(
                worst(
                    water
                        .iter()
                        .zip(&vertices)
                        .map(|(water, vertex)| f64::from(water.height) - vertex.y),
                ),
                1e-3,
                backend,
            );
            assert!(
                water
                    .iter()
                    .all(|water| water.residual < 1e-4 && !water.folded),
                "{backend}"
            );
        }
    }
}

#[test]
fn a_fold_is_flagged_and_stays_finite() {
    let sea = ocean("[[ocean.gerstner]]\nwavelength = 20\namplitude = 4.5");
    assert!(sea.notes()[0].contains("fold"));
    for backend in backends().iter() {
        let water = sea
            .query(backend, &[dvec2(0.1, 0.0), dvec2(10.0, 0.0)], 0.0)
            .unwrap();
        assert!(
            water[0].folded && water[0].normal.is_normalized() && water[0].residual < 1e-3,
            "{backend}: {water:?}"
        );
        assert!(
            !water[1].folded && (water[1].height + 4.5).abs() < 1e-5,
            "{backend}"
        );
    }
}

#[test]
fn a_query_depends_on_no_other() {
    let sea = ocean(&format!("{CHOPPY}{SPECTRUM}"));
    let points = Random(5).ground(200, 0.0, 99.0);
    for backend in backends().iter() {
        let [first, later, again] =
            [5.0, 15.0, 5.0].map(|time| sea.query(backend, &points, time).unwrap());
        assert!(first == again && first != later, "{backend}");
        assert_eq!(
            sea.query(backend, &points[137..138], 5.0).unwrap(),
            first[137..138],
            "{backend}"
        );
        assert!(sea.query(backend, &[], 5.0).unwrap().is_empty());
    }
}

#[test]
fn a_big_hull_feels_only_the_long_waves() {
    let points = Random(6).ground(100, 0.0, 99.0);
    let query = |text: &str| ocean(text).query(&Backend::cpu(), &points, 1.0).unwrap();
    assert_eq!(
        query(&format!("{CHOPPY}shortest = 10\n[[ocean.crest]]")),
        query("ocean.gerstner = [{ wavelength = 20, amplitude = 1.4, direction = 10 }]")
    );
    let heights = |text: &str| {
        query(text)
            .iter()
            .map(|water| f64::from(water.height))
            .collect::<Vec<_>>()
    };
    let whole = heights(SPECTRUM);
    let smoothed = heights(&format!("ocean.shortest = 12\n{SPECTRUM}"));
    assert!(
        (0.9..0.995).contains(&correlation(&whole, &smoothed)),
        "it is the same sea, without its ripples"
    );
}

#[test]
fn neighbouring_tiles_share_their_edges() {
    for backend in backends().iter() {
        for (origin, tile) in [(0.0, false), (1e5, false), (0.0, true), (1e5, true)] {
            let scene = |x: f64| {
                recipe(&format!(
                    "grid = {{ size = 30, origin = [{x}, {origin}], extent = 45, tile = {tile} }}\n{CHOPPY}foam.lifetime = 0\n[[ocean.crest]]\n{SPECTRUM}"
                ))
            };
            let [left, right] = [origin, origin + 45.0].map(scene).map(|it| {
                it.build_ocean()
                    .unwrap()
                    .sample(backend, &Mesh::grid(&it.grid).unwrap(), 8.0)
                    .unwrap()
            });
            assert!(
                (0..=30).all(|y| left.at(30, y) == right.at(0, y)),
                "{backend} at {origin}"
            );
            assert_eq!(
                difference(&left, &right) < 1e-4,
                tile,
                "{backend}: only a tile repeats"
            );
        }
    }
}

#[test]
fn velocity_has_no_spike_at_a_tiles_edge_or_the_loop_point() {
    let sea = ocean(&format!(
        "grid = {{ extent = 160, tile = true }}\n{CHOPPY}loop = 12\n{SPECTRUM}"
    ));
    for backend in backends().iter() {
        let velocities = |x: f64, time| {
            sea.query(
                backend,
                &(0..50)
                    .map(|z| dvec2(x, 3.0 * f64::from(z)))
                    .collect::<Vec<_>>(),
                time,
            )
            .unwrap()
        };
        let before = velocities(160.0 - 1e-5, 12.0 - 1e-5);
        let after = velocities(1e-5, 1e-5);
        below(
            worst(
                before
                    .iter()
                    .zip(&after)
                    .map(|(a, b)| a.velocity.distance(b.velocity).into()),
            ),
            2e-3,
            backend,
        );
    }
}

#[test]
fn a_loop_is_exact_foam_included() {
    let sea = ocean(&format!("{CHOPPY}loop = 7.5\n[[ocean.crest]]\n{SPECTRUM}"));
    let grid = metre_grid(24, 24);
    for backend in backends().iter() {
        let first = sea.sample(backend, &grid, 0.25).unwrap();
        assert!(worst(channel(&first, 6)) > 0.5);
        let mut playing = Sea::new(&sea, backend, &grid).unwrap();
        playing.frame(7.0).unwrap();
        assert_eq!(playing.frame(7.75).unwrap(), &first, "{backend}");
        assert_eq!(playing.frame(-7499.75).unwrap(), &first, "{backend}");
    }
    assert!(ocean(&format!("{STEEP}[ocean]\nloop = 5")).notes()[0].contains("to loop"));
}

#[test]
fn foam_is_the_same_at_any_frame_rate() {
    let sea = ocean(CHOPPY);
    let grid = metre_grid(24, 24);
    for backend in backends().iter() {
        let alone = sea.sample(backend, &grid, 1.0).unwrap();
        for fps in [30, 60, 300] {
            let mut playing = Sea::new(&sea, backend, &grid).unwrap();
            (0..fps).for_each(|frame| {
                assert!(playing.frame(f64::from(frame) / f64::from(fps)).is_ok())
            });
            assert_eq!(playing.frame(1.0).unwrap(), &alone, "{backend}, {fps} fps");
        }
    }
}

#[test]
fn foam_forms_on_a_crest_lingers_and_fades() {
    // The Jacobian at the origin is 1 - 0.9 cos(ωt): below 0.45 until 0.52 s, and below 0.7 until
    // 0.70 s.
    for backend in backends().iter() {
        let foam = |lifetime: f64, time| {
            channel(
                &ocean(&format!("ocean.foam.lifetime = {lifetime}\n{STEEP}"))
                    .sample(backend, &[DVec2::ZERO], time)
                    .unwrap(),
                6,
            )[0]
        };
        assert_eq!(
            [foam(2.0, 0.0), foam(0.0, 1.5), foam(2.0, 2.6)],
            [1.0, 0.0, 0.0],
            "{backend}"
        );
        below((foam(2.0, 1.52) - 0.5).abs(), 0.02, backend);
    }
}
