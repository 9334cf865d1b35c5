//! Seas from a spectrum.

use eddyline::glam::DVec2;
use eddyline::{Backend, Grid, Layer};

use crate::common::*;
use crate::ocean::{ocean, triples};

fn sea(keys: &str) -> eddyline::Ocean {
    ocean(&format!(
        "[ocean]\ndepth = 25\nfoam.lifetime = 0\n[ocean.spectrum]\n{keys}"
    ))
}

fn patch(side: u32) -> Grid {
    Grid::new([side; 2], [0.0; 2], [800.0; 2]).unwrap()
}

fn heights(keys: &str, backend: &Backend, grid: &Grid, time: f64) -> Vec<f64> {
    channel(&sea(keys).sample(backend, grid, time).unwrap(), 1)
}

#[test]
fn a_two_metre_sea_measures_two_metres() {
    for backend in backends().iter() {
        for keys in [
            "cascades = 1",
            "cascades = 3",
            "cascades = 4\nmodel = 'pierson-moskowitz'",
            "model = 'tma'\nswell = 1",
            "waves = 32",
        ] {
            let values = heights(
                &format!("height = 2\nperiod = 8\npatch = 800\n{keys}"),
                backend,
                &patch(197),
                31.0,
            );
            below(
                (4.0 * covariance(&values, &values).sqrt() / 2.0 - 1.0).abs(),
                0.03,
                format_args!("{backend}, {keys}"),
            );
        }
    }
}

#[test]
fn waves_travel_the_way_they_were_told_to() {
    let points = Random(1).ground(3000, 0.0, 800.0);
    for backend in backends().iter() {
        for degrees in [0.0, 70.0, 215.0] {
            for layer in [
                "[[ocean.crest]]",
                "[[ocean.gerstner]]",
                "[ocean.spectrum]\nresolution = 64\ncascades = 1",
                "[ocean.spectrum]\nwaves = 64",
            ] {
                let ocean = ocean(&format!(
                    "ocean.foam.lifetime = 0\n{layer}\ndirection = {degrees}"
                ));
                // Where a wave moves along d, the surface rises on the slope that faces d.
                let [before, after] =
                    [0.0, 0.01].map(|time| ocean.sample(backend, &points, time).unwrap());
                let rises = channel(&after, 1)
                    .into_iter()
                    .zip(channel(&before, 1))
                    .map(|(after, before)| after - before);
                let travel: DVec2 = triples(&before, 3)
                    .iter()
                    .zip(rises)
                    .map(|(normal, rise)| rise * DVec2::new(normal.x, normal.z))
                    .sum();
                below(
                    travel
                        .angle_to(DVec2::from_angle(f64::to_radians(degrees)))
                        .to_degrees()
                        .abs(),
                    6.0,
                    format_args!("{backend}, {layer}"),
                );
            }
        }
    }
}

#[test]
fn a_higher_resolution_refines_the_same_sea() {
    for cascades in [1, 3] {
        let [coarse, fine] = [128, 512].map(|side| {
            heights(
                &format!("cascades = {cascades}\nresolution = {side}"),
                &Backend::cpu(),
                &patch(150),
                3.0,
            )
        });
        assert!(correlation(&coarse, &fine) > 0.96 && coarse != fine);
    }
}

#[test]
fn layers_add_up_and_scale() {
    let grid = patch(40);
    let backend = Backend::cpu();
    let layers = [
        "[[ocean.crest]]\n",
        "[[ocean.gerstner]]\n",
        "[ocean.spectrum]\n",
    ];
    let shifts = |ocean: &eddyline::Ocean| triples(&ocean.sample(&backend, &grid, 2.0).unwrap(), 0);
    let [crest, gerstner, spectrum] = layers.map(|layer| shifts(&ocean(layer)));
    let mut whole = ocean(&layers.concat());
    for (layer, amplitude) in [
        (Layer::Crest(0), 1.0),
        (Layer::Gerstner(0), 0.25),
        (Layer::Spectrum, 1.5),
    ] {
        whole.set_amplitude(layer, amplitude).unwrap();
    }
    let (low, high) = whole.displacement_bounds();
    for (at, got) in shifts(&whole).into_iter().enumerate() {
        below(
            got.distance(2.0 * crest[at] + 0.5 * gerstner[at] + 1.5 * spectrum[at]),
            1e-5,
            at,
        );
        assert!(got.cmpge(low).all() && got.cmple(high).all());
    }
    assert!(
        whole.set_amplitude(Layer::Crest(1), 1.0).is_err()
            && whole.set_amplitude(Layer::Spectrum, f64::NAN).is_err()
    );
}

#[test]
fn missed_energy_is_reported() {
    assert_eq!(sea("").notes(), [] as [String; 0]);
    assert!(sea("patch = 50").notes()[0].contains("too small"));
    assert!(sea("patch = 3000\ncascades = 1\nresolution = 128").notes()[0].contains("miss"));
}

#[test]
fn waves_drawn_on_a_tile_keep_the_seas_height_for_any_seed() {
    for (seed, extent) in (0..12).flat_map(|seed| [(seed, 256), (seed, 90), (seed, 30)]) {
        let scene = recipe(&format!(
            "seed = {seed}\ngrid = {{ size = 256, extent = {extent}, tile = true }}\nocean.foam.lifetime = 0\nocean.spectrum = {{ height = 2, waves = 64 }}"
        ));
        let surface = scene
            .build_ocean()
            .unwrap()
            .sample(&Backend::cpu(), &scene.grid, f64::from(seed))
            .unwrap();
        let heights = channel(&surface, 1);
        below(
            (4.0 * covariance(&heights, &heights).sqrt() - 2.0).abs(),
            0.04,
            format_args!("seed {seed} on {extent} m"),
        );
    }
}
