//! Flow that is solved.

use eddyline::glam::{DVec2, dvec2};
use eddyline::{
    Backend, Cpu, Downhill, Edges, Field, Flow, FlowSpec, Goal, Grid, Inlet, Obstacle, Painted,
    Shape, Uniform,
};

use crate::common::*;

fn at(flow: &Flow, backend: &Backend, points: &[DVec2]) -> Vec<DVec2> {
    vectors(&flow.sample(backend, points, 0.0).unwrap())
}

fn stream() -> FlowSpec {
    let mut spec = FlowSpec::default();
    spec.uniform.push(Uniform::new([1.0, 0.0]));
    spec
}

fn image(
    width: usize,
    height: usize,
    channels: usize,
    texel: impl Fn(f32, f32) -> [f32; 2],
) -> eddyline::Raster {
    let values = (0..width * height).flat_map(|at| {
        texel((at % width) as f32 + 0.5, (at / width) as f32 + 0.5)
            .into_iter()
            .take(channels)
    });
    Field::new(&[height, width], channels, values.collect())
        .unwrap()
        .into()
}

#[test]
fn flow_past_a_cylinder_matches_the_closed_form() {
    let center = dvec2(128.3, 127.6);
    let radius = 12.0;
    let rings = [1.25, 1.5, 2.0, 4.0, 9.0].into_iter().flat_map(|radii| {
        (0..72).map(move |step| radii * DVec2::from_angle(f64::from(5 * step).to_radians()))
    });
    let offsets: Vec<_> = rings.collect();
    let disc = image(256, 256, 1, |x, y| {
        [
            (0.5 + radius - dvec2(x.into(), y.into()).distance(center)) as f32,
            0.0,
        ]
    });
    for backend in backends().iter() {
        for rock in [
            Shape::circle(center, radius).into(),
            Obstacle::Mask(disc.clone()),
        ] {
            let flow = Flow::new(&stream(), &[rock], &metre_grid(256, 256), 0, backend).unwrap();
            let got = at(
                &flow,
                backend,
                &offsets
                    .iter()
                    .map(|offset| center + radius * offset)
                    .collect::<Vec<_>>(),
            );
            let exact = |p: &DVec2| {
                DVec2::X
                    - dvec2(p.x * p.x - p.y * p.y, 2.0 * p.x * p.y) / p.length_squared().powi(2)
            };
            below(
                worst(
                    got.iter()
                        .zip(&offsets)
                        .map(|(got, offset)| got.distance(exact(offset))),
                ),
                0.04,
                backend,
            );
        }
    }
}

#[test]
fn a_channel_that_halves_doubles_the_decoded_speed() {
    // Neither width is a whole number of cells.
    let channel = "grid = { size = [192, 48], extent = 192 }
        obstacle = [{ rect = { min = [-9, -9], max = [200, 7.3] } }, { polygon = [[-9, 40.3], [80, 40.3], [100, 23.8], [200, 23.8], [200, 60], [-9, 60]] }]\n";
    let driven = [
        "[[flow.uniform]]",
        "[flow]\nedges = 'closed'\ninlet = [{ rect = { min = [0, 0], max = [3, 48] } }]\ngoal = [{ rect = { min = [189, 0], max = [192, 48] } }]",
    ];
    for backend in backends().iter() {
        for layers in driven {
            let texture = Texture::of(&flow(&format!("{channel}{layers}"), backend), backend);
            below(
                (texture.at(dvec2(150.0, 16.0)).x / texture.at(dvec2(30.0, 24.0)).x / 2.0 - 1.0)
                    .abs(),
                0.03,
                backend,
            );
        }
    }
}

#[test]
fn an_inlets_rate_is_the_water_that_passes() {
    let scene = "grid = { size = [64, 64], extent = [100, 20] }\n[flow]\nedges = 'closed'
        inlet = [{ circle = { center = [5, 10], radius = 0.01 }, rate = 30 }]\ngoal = [{ circle = { center = [95, 10], radius = 3 } }]";
    for backend in backends().iter() {
        below(
            at(&flow(scene, backend), backend, &[dvec2(50.0, 7.0)])[0].distance(dvec2(1.5, 0.0)),
            1e-3,
            backend,
        );
    }
}

#[test]
fn an_empty_straight_channel_is_uniform_up_to_its_banks() {
    let banks = Land::new(64, |_, y| !(20..41).contains(&y));
    for backend in backends().iter() {
        let flow = Flow::new(
            &stream(),
            &[banks.obstacle()],
            &metre_grid(64, 64),
            0,
            backend,
        )
        .unwrap();
        let field = vectors(&flow.sample(backend, flow.grid(), 0.0).unwrap());
        below(
            worst(
                field
                    .iter()
                    .zip(&banks.solid)
                    .map(|(got, &solid)| got.distance(DVec2::X * f64::from(!solid))),
            ),
            1e-5,
            backend,
        );
        // The land beside the bank does not drag a look-up down.
        below(
            (Texture::of(&flow, backend).at(dvec2(30.0, 20.0)).x - 1.0).abs(),
            0.03,
            backend,
        );
    }
}

#[test]
fn no_drifter_enters_a_rock_a_bend_or_a_one_texel_wall() {
    let rock = Land::new(96, |x, y| {
        (dvec2(x as f64, y as f64) - 47.5).length() < 14.0
    });
    let block = Land::new(96, |x, y| (40..56).contains(&x) && (34..62).contains(&y));
    let bend = Land::new(96, |x, y| {
        !((x < 60 && (20..40).contains(&y)) || ((40..60).contains(&x) && y >= 20))
    });
    let wall = Land::new(96, |x, y| x == 48 && (20..76).contains(&y));
    let slanted = Land::new(96, |x, y| x == y && (25..70).contains(&y));
    for backend in backends().iter() {
        for (name, land) in [
            ("rock", &rock),
            ("block", &block),
            ("bend", &bend),
            ("wall", &wall),
            ("slanted wall", &slanted),
        ] {
            let flow = Flow::new(
                &stream(),
                &[land.obstacle()],
                &metre_grid(96, 96),
                0,
                backend,
            )
            .unwrap();
            let starts: Vec<_> = (0..384)
                .map(|step| dvec2(2.0, 0.1 + f64::from(step) / 4.0))
                .filter(|&start| !land.holds(start))
                .collect();
            let texture = Texture::of(&flow, backend);
            let aground = starts
                .iter()
                .filter(|&&start| {
                    texture
                        .drift(start)
                        .take(800)
                        .any(|point| land.holds(point))
                })
                .count();
            assert_eq!(aground, 0, "{backend}, {name}");
        }
    }
}

#[test]
fn a_wall_thinner_than_a_cell_lets_nothing_through() {
    let walls = [
        "rect = { min = [31.9, -5], max = [32.1, 70] }",
        "polygon = [[20, -5], [20.1, -5], [45.1, 70], [45, 70]]",
    ];
    for backend in backends().iter() {
        for wall in walls {
            let flow = flow(
                &format!(
                    "grid = {{ size = 64, extent = 64 }}\n[[obstacle]]\n{wall}\n[flow]\nedges = 'closed'\n[[flow.inlet]]\ncircle = {{ center = [8, 8], radius = 3 }}"
                ),
                backend,
            );
            let got = at(&flow, backend, &[dvec2(12.0, 20.0), dvec2(50.0, 30.0)]);
            assert!(
                got[0].length() > 0.1 && got[1].length() < 1e-6,
                "{backend}: {got:?}"
            );
        }
    }
}

#[test]
fn shallow_water_runs_faster() {
    // The bed steps up from 2 m deep to 1 m, between dry banks.
    let bed = image(128, 32, 1, |x, y| {
        [
            if (4.0..28.0).contains(&y) {
                ((x - 60.0) / 8.0).clamp(0.0, 1.0) - 2.0
            } else {
                1.5
            },
            0.0,
        ]
    });
    for backend in backends().iter() {
        let flow = Flow::new(
            &stream(),
            &[Obstacle::Terrain {
                height_map: bed.clone(),
                water_level: 0.0,
            }],
            &metre_grid(128, 32),
            0,
            backend,
        )
        .unwrap();
        let got = at(
            &flow,
            backend,
            &[dvec2(20.0, 16.0), dvec2(110.0, 16.0), dvec2(20.0, 1.0)],
        );
        below((got[1].x / got[0].x / 2.0 - 1.0).abs(), 0.03, backend);
        assert_eq!(got[2], DVec2::ZERO);
    }
}

#[test]
fn the_projection_keeps_a_painted_swirl_and_drops_its_divergence() {
    let turn = std::f32::consts::TAU / 64.0;
    let mut spec = FlowSpec::default();
    spec.file.push(Painted::new(image(64, 64, 2, |x, y| {
        [
            (turn * y).sin() + (turn * x).sin(),
            0.5 + (2.0 * turn * y).cos(),
        ]
    })));
    let grid = metre_grid(64, 64).tiled();
    for backend in backends().iter() {
        let field = Flow::new(&spec, &[], &grid, 0, backend)
            .unwrap()
            .sample(backend, &grid, 0.0)
            .unwrap();
        let expected = |at: usize| dvec2((turn * ((at / 64) as f32 + 0.5)).sin().into(), 0.5);
        below(
            worst(
                vectors(&field)
                    .into_iter()
                    .enumerate()
                    .map(|(at, got)| got.distance(expected(at))),
            ),
            1e-4,
            backend,
        );
    }
}

#[test]
fn a_guide_carries_water_along_its_curve() {
    let straight = "points = [[-20, 30], [60, 30], [150, 30]]";
    let ring = "curve = 'bezier'\npoints = [[104, 64], [104, 86.09], [86.09, 104], [64, 104], [41.91, 104], [24, 86.09], [24, 64],
        [24, 41.91], [41.91, 24], [64, 24], [86.09, 24], [104, 41.91], [104, 64]]";
    let probes = [
        (straight, dvec2(70.0, 30.0), DVec2::X),
        (
            ring,
            64.0 + 40.0 * DVec2::from_angle(1.0),
            DVec2::from_angle(1.0).perp(),
        ),
    ];
    for backend in backends().iter() {
        for (points, probe, direction) in probes {
            let flow = flow(
                &format!(
                    "grid = {{ size = 128, extent = 128 }}\n[[flow.guide]]\nwidth = 12\nspeed = 2\n{points}"
                ),
                backend,
            );
            let got = at(&flow, backend, &[probe, dvec2(64.0, 64.0)]);
            below(
                got[0].distance(2.0 * direction).max(got[1].length()),
                0.03,
                backend,
            );
        }
    }
}

#[test]
fn water_runs_down_both_sides_of_a_ridge_and_down_a_slope() {
    let ridge = image(64, 64, 1, |x, _| [-(x - 32.0).abs(), 0.0]);
    let mut tilted = Downhill::new(image(64, 64, 1, |x, y| [-3.0 * x - 4.0 * y, 0.0]), 2.0);
    tilted.rain = false;
    for backend in backends().iter() {
        for (layer, expected) in [
            (Downhill::new(ridge.clone(), 2.0), [-DVec2::X, DVec2::X]),
            (tilted.clone(), [dvec2(0.6, 0.8); 2]),
        ] {
            let mut spec = FlowSpec::default();
            spec.downhill.push(layer);
            let got = at(
                &Flow::new(&spec, &[], &metre_grid(64, 64), 0, backend).unwrap(),
                backend,
                &[dvec2(10.0, 30.0), dvec2(54.0, 30.0)],
            );
            below(
                worst(
                    got.iter()
                        .zip(expected)
                        .map(|(got, expected)| got.distance(2.0 * expected)),
                ),
                0.08,
                backend,
            );
        }
    }
}

#[test]
fn a_stream_runs_along_a_valley_and_over_a_dip_in_it() {
    // Steep sides, and a floor that falls gently toward +x but rises from 60 to 70.
    let valley = image(128, 64, 1, |x, y| {
        [
            (y - 32.3).abs() - 0.02 * x + 0.04 * (x - 60.0).clamp(0.0, 10.0),
            0.0,
        ]
    });
    let mut spec = FlowSpec::default();
    spec.downhill.push(Downhill::new(valley, 1.0));
    for backend in backends().iter() {
        let flow = Flow::new(&spec, &[], &metre_grid(128, 64), 0, backend).unwrap();
        let got = at(
            &flow,
            backend,
            &[
                dvec2(40.0, 32.3),
                dvec2(65.0, 32.3),
                dvec2(110.0, 32.3),
                dvec2(65.0, 10.0),
            ],
        );
        assert!(
            got[..3].iter().all(|velocity| velocity.x > 0.8) && got[3].y > 0.9,
            "{backend}: {got:?}"
        );
    }
}

#[test]
fn a_flooded_valley_drains_toward_its_mouth() {
    let valley = image(128, 64, 1, |x, y| {
        [(y - 32.3).abs() - 0.15 * (x - 20.0), 0.0]
    });
    let mut spec = FlowSpec::default();
    spec.downhill.push(Downhill::new(valley.clone(), 1.0));
    let flood = Obstacle::Terrain {
        height_map: valley,
        water_level: 0.0,
    };
    let backend = Backend::cpu();
    let flow = Flow::new(&spec, &[flood], &metre_grid(128, 64), 0, &backend).unwrap();
    let got = at(
        &flow,
        &backend,
        &[dvec2(60.0, 32.3), dvec2(100.0, 32.3), dvec2(100.0, 26.0)],
    );
    assert!(got.iter().all(|velocity| velocity.x > 0.05), "{got:?}");
}

#[test]
fn a_drift_in_a_closed_box_is_still_water_with_a_note() {
    for backend in backends().iter() {
        let flow = flow(
            "grid.size = 32\nflow = { edges = 'closed', uniform = [{}] }",
            backend,
        );
        assert_eq!(
            eddyline::FlowMap::bake(&flow, backend, 0.0)
                .unwrap()
                .to_rg8(),
            [[128; 2]; 1024],
            "{backend}"
        );
        assert!(flow.notes()[0].contains("cannot drift"));
    }
}

#[test]
fn a_mask_with_no_land_is_noted() {
    let flow = Flow::new(
        &stream(),
        &[Land::new(8, |_, _| false).obstacle()],
        &metre_grid(8, 8),
        0,
        &Backend::cpu(),
    )
    .unwrap();
    assert!(flow.notes()[0].starts_with("obstacle[0].mask has no solid"));
}

#[test]
fn a_tiled_current_has_no_seam() {
    let scene = |x: f64| {
        format!(
            "grid = {{ size = [63, 45], extent = 63, tile = true }}\nobstacle = [{{ circle = {{ center = [{x}, 3], radius = 8 }} }}]\n[[flow.uniform]]"
        )
    };
    let points = Random(1).ground(500, -100.0, 100.0);
    for backend in backends().iter() {
        let across_the_edge = at(&flow(&scene(1.2), backend), backend, &points);
        let in_the_middle = at(
            &flow(&scene(31.2), backend),
            backend,
            &points
                .iter()
                .map(|point| point + 30.0 * DVec2::X)
                .collect::<Vec<_>>(),
        );
        below(
            worst(
                across_the_edge
                    .iter()
                    .zip(in_the_middle)
                    .map(|(a, b)| a.distance(b)),
            ),
            2e-4,
            backend,
        );
    }
}

#[test]
fn iterations_stay_flat_with_size_on_fjords_mazes_and_thin_walls() {
    let iterations = |land: &Land, side: u32, [from, to]: [DVec2; 2], backend: &Backend| {
        let mut spec = FlowSpec::default();
        spec.edges = Edges::Closed;
        spec.wayfinding = 0.0;
        spec.inlet.push(Inlet::new(Shape::circle(from, 4.0), 1.0));
        spec.goal.push(Goal::new(Shape::circle(to, 4.0)));
        let grid = Grid::new([side; 2], [0.0; 2], [land.side as f64; 2]).unwrap();
        Flow::new(&spec, &[land.obstacle()], &grid, 0, backend)
            .unwrap()
            .convergence()
            .unwrap()
            .iterations
    };
    let corners = |side: u32| [DVec2::splat(4.0), DVec2::splat(f64::from(side) - 14.0)];
    let check = |side: u32, backend: &Backend, most: u32| {
        let comb = Land::new(side as usize, |x, y| {
            x % 6 == 5
                && if x % 12 == 5 {
                    y > 4
                } else {
                    y + 5 < side as usize
                }
        });
        let counts = [
            iterations(
                &Land::danish_straits(),
                side,
                [dvec2(560.0, 40.0), dvec2(960.0, 790.0)],
                backend,
            ),
            iterations(
                &Land::maze(side as usize, 8, 1),
                side,
                corners(side),
                backend,
            ),
            iterations(
                &Land::maze(side as usize, 2, 2),
                side,
                corners(side),
                backend,
            ),
            iterations(&comb, side, corners(side), backend),
        ];
        println!("{backend}, {side}²: {counts:?}");
        assert!(
            counts.iter().all(|&count| count <= most),
            "{backend}, {side}²: {counts:?}"
        );
    };
    [256, 1024, 4096]
        .into_iter()
        .for_each(|side| check(side, &Backend::cpu(), 32));
    gpus(&backends()).for_each(|gpu| check(256, &Backend::Gpu(gpu.clone()), 32));
}

#[test]
fn a_solve_does_not_depend_on_the_threads() {
    let [one, three] = [1, 3].map(|threads| {
        let backend = Backend::Cpu(Cpu::new().with_threads(threads).unwrap());
        let flow = Flow::new(
            &stream(),
            &[Land::archipelago(300, 1).obstacle()],
            &metre_grid(300, 300),
            0,
            &backend,
        )
        .unwrap();
        flow.sample(&backend, flow.grid(), 0.0).unwrap()
    });
    assert_eq!(one, three);
}

#[test]
fn tiny_grids_and_scenes_with_no_water_solve() {
    for backend in backends().iter() {
        for (size, tile) in [
            ("[1, 1]", false),
            ("[1, 9]", true),
            ("[2, 2]", true),
            ("[9, 1]", false),
            ("[3, 5]", false),
        ] {
            for radius in [0.4, 500.0] {
                let scene = format!("grid = {{ size = {size}, extent = [90, 90], tile = {tile} }}\nobstacle = [{{ circle = {{ center = [1, 1], radius = {radius} }} }}]
                    flow = {{ uniform = [{{}}], vortex = [{{ center = [40, 40] }}] }}");
                let flow = flow(&scene, backend);
                below(
                    worst(
                        flow.sample(backend, flow.grid(), 0.0)
                            .unwrap()
                            .values()
                            .iter()
                            .map(|&value| value.into()),
                    ),
                    5.0,
                    backend,
                );
            }
        }
    }
}
