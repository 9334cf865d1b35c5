use eddyline::glam::{DVec2, DVec3, dvec2};
use eddyline::{Backend, Cpu, Field, Grid, Noise, NoiseSpec, NoiseStyle, Samples};

use crate::common::*;

const STYLES: [NoiseStyle; 3] = [NoiseStyle::Fbm, NoiseStyle::Billow, NoiseStyle::Ridged];

fn spec(scale: f64, octaves: u32, style: NoiseStyle) -> NoiseSpec {
    let mut spec = NoiseSpec::default();
    spec.scale = scale;
    spec.octaves = octaves;
    spec.style = style;
    spec
}

fn grid(dimensions: usize) -> Grid {
    if dimensions == 2 {
        metre_grid(16, 16)
    } else {
        Grid::volume([16; 3], [0.0; 3], [16.0; 3]).unwrap()
    }
}

/// In 2D, the points' z is dropped.
fn at(noise: &Noise, backend: &Backend, points: &[DVec3]) -> Field {
    let flat: Vec<_> = points.iter().map(|point| point.truncate()).collect();
    if noise.channels() == 3 {
        noise.sample(backend, &flat)
    } else {
        noise.sample(backend, points)
    }
    .unwrap()
}

#[test]
fn gradients_match_finite_differences() {
    let points = Random(1).space(400, -50.0, 50.0);
    for backend in backends().iter() {
        for (dimensions, style) in [2, 3]
            .into_iter()
            .flat_map(|dimensions| STYLES.map(|style| (dimensions, style)))
        {
            let noise = Noise::new(&spec(8.0, 3, style), &grid(dimensions), 1).unwrap();
            // The step is long enough for `f32`, and so spans a good part of a rounded crease.
            let (step, bound) = if style == NoiseStyle::Fbm {
                (4e-3, 3e-4)
            } else {
                (1e-3, 5e-3)
            };
            for (axis, direction) in DVec3::AXES.into_iter().enumerate().take(dimensions) {
                let values = |shift: f64| {
                    channel(
                        &at(
                            &noise,
                            backend,
                            &points
                                .iter()
                                .map(|point| point + shift * direction)
                                .collect::<Vec<_>>(),
                        ),
                        0,
                    )
                };
                let slopes = values(step)
                    .into_iter()
                    .zip(values(-step))
                    .map(|(ahead, behind)| (ahead - behind) / (2.0 * step));
                let errors = slopes
                    .zip(channel(&at(&noise, backend, &points), 1 + axis))
                    .map(|(slope, gradient)| slope - gradient);
                below(
                    worst(errors),
                    bound,
                    format_args!("{backend}, {dimensions}D, {style:?}"),
                );
            }
        }
    }
}

#[test]
fn default_noise_varies_on_a_grid_of_whole_metres() {
    let grid = Grid::new([10, 10], [-0.5; 2], [10.0; 2]).unwrap();
    for backend in backends().iter() {
        for spec in [NoiseSpec::default(), spec(1.0, 1, NoiseStyle::Fbm)] {
            let values = channel(
                &Noise::new(&spec, &grid, 0)
                    .unwrap()
                    .sample(backend, &grid)
                    .unwrap(),
                0,
            );
            assert!(covariance(&values, &values).sqrt() > 0.02, "{backend}");
        }
    }
}

#[test]
fn values_stay_in_range_and_use_a_fair_part_of_it() {
    let points = Random(2).space(200_000, -5e3, 5e3);
    for dimensions in [2, 3] {
        for (octaves, gain) in [
            (1, 0.5),
            (2, 1.0),
            (4, 0.0),
            (4, 0.5),
            (8, 2.0),
            (12, 0.5),
            (12, 1.0),
            (12, 2.0),
        ] {
            for style in STYLES {
                let mut spec = spec(8.0, octaves, style);
                spec.gain = gain;
                let peak = worst(channel(
                    &at(
                        &Noise::new(&spec, &grid(dimensions), 3).unwrap(),
                        &Backend::cpu(),
                        &points,
                    ),
                    0,
                ));
                let fair = if octaves == 1 { 0.9 } else { 0.3 };
                assert!(
                    (fair..=1.0).contains(&peak),
                    "{dimensions}D, {octaves} octaves, gain {gain}, {style:?}: {peak}"
                );
            }
        }
    }
}

#[test]
fn seeds_are_uncorrelated() {
    let points = Random(3).space(2048, -500.0, 500.0);
    let seeds: Vec<u64> = (0..1024)
        .chain((10..64).map(|bit| 1 << bit))
        .chain([u64::MAX])
        .collect();
    let values = |spec: &NoiseSpec, seed| {
        channel(
            &at(
                &Noise::new(spec, &grid(2), seed).unwrap(),
                &Backend::cpu(),
                &points,
            ),
            0,
        )
    };
    // Chance alone gives a standard deviation of 0.022, and there are over half a million pairs.
    // Any Perlin noise is weaker near its lattice points, which |n| turns into a slight likeness
    // between two seeds whose lattices happen to line up.
    for style in STYLES {
        let standardised = |values: Vec<f64>| {
            let mean = mean(values.iter().copied());
            let deviation = covariance(&values, &values).sqrt();
            values
                .into_iter()
                .map(|value| ((value - mean) / deviation) as f32)
                .collect::<Vec<_>>()
        };
        let fields: Vec<_> = seeds
            .iter()
            .map(|&seed| standardised(values(&spec(4.0, 2, style), seed)))
            .collect();
        let pairs = fields
            .iter()
            .enumerate()
            .flat_map(|(index, a)| fields[..index].iter().map(move |b| (a, b)));
        below(
            worst(pairs.map(|(a, b)| {
                f64::from(a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>()) / 2048.0
            })),
            if style == NoiseStyle::Fbm {
                0.135
            } else {
                0.25
            },
            "a pair of seeds",
        );
    }
    for seed in 0..64 {
        let next_seeds_first_octave = values(&spec(2.0, 1, NoiseStyle::Fbm), seed + 1);
        below(
            correlation(
                &values(&spec(4.0, 2, NoiseStyle::Fbm), seed),
                &next_seeds_first_octave,
            )
            .abs(),
            0.1,
            "shared octaves",
        );
    }
}

#[test]
fn no_mirror_or_swap_of_the_axes_repeats_the_noise() {
    let points = Random(4).space(20_000, -300.0, 300.0);
    let maps: [fn(&DVec3) -> DVec3; 3] =
        [|p| -p, |p| p.with_x(-p.x), |p| DVec3::new(p.y, p.x, p.z)];
    for (dimensions, seed) in [(2, 0), (2, 1), (3, 0), (3, 1)] {
        let noise = Noise::new(&spec(1.0, 1, NoiseStyle::Fbm), &grid(dimensions), seed).unwrap();
        let values = |points: &[DVec3]| channel(&at(&noise, &Backend::cpu(), points), 0);
        for map in maps {
            below(
                correlation(
                    &values(&points),
                    &values(&points.iter().map(map).collect::<Vec<_>>()),
                )
                .abs(),
                0.035,
                seed,
            );
        }
    }
}

#[test]
fn the_origin_is_like_anywhere_else() {
    let points = [DVec2::ZERO, dvec2(137.3, -52.9)];
    let fields: Vec<_> = (0..4000)
        .map(|seed| {
            Noise::new(&NoiseSpec::default(), &grid(2), seed)
                .unwrap()
                .sample(&Backend::cpu(), &points)
                .unwrap()
        })
        .collect();
    let [origin, elsewhere] =
        [0, 1].map(|point| mean(fields.iter().map(|field| channel(field, 0)[point].powi(2))));
    below((origin / elsewhere - 1.0).abs(), 0.1, "variance");
}

#[test]
fn value_and_gradient_are_continuous_across_faces_and_zero() {
    // Steps of a thousandth of a cell, over six cells.
    let line = (-3000..3000)
        .map(|step| f64::from(step) / 1000.0)
        .chain([-1.0, -0.25, -1e-9, 1e-9]);
    let mut points: Vec<_> = line.map(|x| DVec3::new(x, 0.9 * x, -0.8 * x)).collect();
    points.sort_by(|a, b| a.x.total_cmp(&b.x));
    for backend in backends().iter() {
        for dimensions in [2, 3] {
            let noise = Noise::new(&spec(1.0, 1, NoiseStyle::Fbm), &grid(dimensions), 5).unwrap();
            let field = at(&noise, backend, &points);
            below(
                difference(&field, &at(&noise, &Backend::Reference, &points)),
                1e-5,
                backend,
            );
            below(
                worst((0..=dimensions).flat_map(|index| {
                    channel(&field, index)
                        .windows(2)
                        .map(|pair| pair[1] - pair[0])
                        .collect::<Vec<_>>()
                })),
                0.03,
                backend,
            );
        }
    }
}

#[test]
fn far_origins_and_fine_octaves_are_as_accurate_as_zero() {
    let mut fine = spec(3.7, 12, NoiseStyle::Ridged);
    fine.gain = 1.0;
    for backend in backends().iter() {
        for origin in [0.0, 1e4, -1e4, 1e7, -1e7] {
            let grid = Grid::new([37, 21], [origin, -origin], [300.0, 0.3]).unwrap();
            let noise = Noise::new(&fine, &grid, 6).unwrap();
            let expected = noise.sample(&Backend::Reference, &grid).unwrap();
            // At 5e9 cells out, `f64` itself rounds to 1e-6 of a cell, and a crease magnifies that
            // 64 times.
            below(
                difference(&noise.sample(backend, &grid).unwrap(), &expected)
                    / worst(channel(&expected, 1)),
                1e-4,
                format_args!("{backend} at {origin}"),
            );
        }
    }
}

#[test]
fn what_cannot_be_accurate_is_refused() {
    for octaves in [0, 39, 476] {
        let error = Noise::new(&spec(32.0, octaves, NoiseStyle::Fbm), &grid(2), 0).unwrap_err();
        assert!(error.to_string().starts_with("noise.octaves"), "{error}");
    }
    assert!(Grid::new([4, 4], [2e9, 0.0], [1.0; 2]).is_err());
    let noise = Noise::new(&spec(1.0, 12, NoiseStyle::Fbm), &grid(2), 0).unwrap();
    for x in [1e8, f64::NAN, f64::NEG_INFINITY] {
        assert!(
            noise.sample(&Backend::cpu(), &[dvec2(x, 0.0)]).is_err(),
            "{x}"
        );
    }
    assert!(noise.sample(&Backend::cpu(), &[DVec3::ZERO]).is_err());
}

#[test]
fn every_small_size_matches_the_point_path() {
    for backend in backends().iter() {
        let flat = (1..=17)
            .flat_map(|x| (1..=17).map(move |y| Grid::new([x, y], [-3.0, 2.0], [40.0, 30.0])));
        let deep = (1..=17).map(|z| Grid::volume([18 - z, 1 + z % 5, z], [-3.0; 3], [40.0; 3]));
        for grid in flat.chain(deep).map(Result::unwrap) {
            let noise = Noise::new(&spec(9.0, 3, NoiseStyle::Fbm), &grid, 7).unwrap();
            let size = grid.size();
            let cell = |at: u32| {
                DVec3::new(
                    (at % size.x).into(),
                    (at / size.x % size.y).into(),
                    (at / size.x / size.y).into(),
                )
            };
            let centers: Vec<_> = (0..size.element_product())
                .map(|at| grid.origin() + (cell(at) + 0.5) * grid.cell())
                .collect();
            below(
                difference(
                    &noise.sample(backend, &grid).unwrap(),
                    &at(&noise, backend, &centers),
                ),
                2e-6,
                format_args!("{backend}, {size}"),
            );
        }
    }
}

#[test]
fn parts_equal_the_whole_bit_for_bit() {
    let whole = metre_grid(300, 64);
    let right = Grid::new([64, 64], [171.0, 0.0], [64.0; 2]).unwrap();
    let noise = |grid| Noise::new(&NoiseSpec::default(), grid, 8).unwrap();
    for backend in backends().iter() {
        let field = noise(&whole).sample(backend, &whole).unwrap();
        let region = noise(&whole)
            .sample(
                backend,
                Samples::region(&whole, [171, 0], [64, 64]).unwrap(),
            )
            .unwrap();
        assert_eq!(
            region,
            noise(&right).sample(backend, &right).unwrap(),
            "{backend}"
        );
        assert!(
            (0..64 * 64).all(|at| region.at(at % 64, at / 64) == field.at(171 + at % 64, at / 64)),
            "{backend}"
        );
    }
    let [one, five] = [1, 5].map(|threads| {
        noise(&whole)
            .sample(
                &Backend::Cpu(Cpu::new().with_threads(threads).unwrap()),
                &whole,
            )
            .unwrap()
    });
    assert_eq!(one, five);
}

#[test]
fn a_tile_across_zero_repeats_and_has_no_seam() {
    let mut spec = spec(8.0, 5, NoiseStyle::Fbm);
    spec.lacunarity = 1.67;
    let grids = [
        Grid::new([16; 2], [-8.0, -5.0], [16.0; 2]),
        Grid::volume([16; 3], [-8.0, -5.0, -1.0], [16.0; 3]),
    ];
    let points = Random(9).space(500, -8.0, 8.0);
    for backend in backends().iter() {
        for grid in grids.iter().map(|grid| grid.as_ref().unwrap().tiled()) {
            let noise = Noise::new(&spec, &grid, 9).unwrap();
            let moved = |shift: DVec3, pin: fn(DVec3) -> DVec3| {
                at(
                    &noise,
                    backend,
                    &points
                        .iter()
                        .map(|&point| pin(point) + shift)
                        .collect::<Vec<_>>(),
                )
            };
            below(
                difference(
                    &moved(DVec3::ZERO, |p| p),
                    &moved(DVec3::new(16.0, -48.0, 1.6e6), |p| p),
                ),
                1e-5,
                backend,
            );
            below(
                difference(
                    &moved(DVec3::X * 1e-7, |p| p.with_x(8.0)),
                    &moved(DVec3::X * -1e-7, |p| p.with_x(8.0)),
                ),
                1e-5,
                backend,
            );
            below(
                difference(
                    &noise.sample(backend, &grid).unwrap(),
                    &noise.sample(&Backend::Reference, &grid).unwrap(),
                ),
                1e-5,
                backend,
            );
        }
    }
}
