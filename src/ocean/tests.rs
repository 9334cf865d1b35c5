//! What needs to see inside an ocean.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3, dvec2, dvec3};

use crate::{Backend, Gerstner, Grid, Layer, Ocean, OceanSpec, Sea, Spectrum};

/// Each mode as the Gerstner wave that it is, summed with no transform and no spline.
fn direct_sum(ocean: &Ocean, point: DVec2, time: f64) -> DVec3 {
    let cascade = &ocean.cascades[0];
    let wave = |mode: usize| {
        let bin = dvec2(
            (mode / cascade.modes()) as f64,
            (mode % cascade.modes()) as f64,
        ) - (cascade.side / 4) as f64;
        let spline_response = (TAU * bin / cascade.side as f64)
            .map(|angle| (4.0 + 2.0 * angle.cos()) / 6.0)
            .element_product();
        let h0 = dvec2(
            cascade.amplitudes[0][mode].into(),
            cascade.amplitudes[1][mode].into(),
        ) * spline_response;
        let k = TAU * bin / cascade.size;
        let phase = k.dot(point) - TAU * f64::from(cascade.cycles[mode]) / cascade.period * time
            + h0.to_angle();
        let along = -k.normalize_or_zero() * phase.sin();
        2.0 * h0.length() * dvec3(along.x, phase.cos(), along.y)
    };
    (0..cascade.cycles.len()).map(wave).sum()
}

#[test]
fn the_transform_is_the_direct_sum_at_every_resolution() {
    let gpu = Backend::gpu().unwrap();
    let grid = Grid::new([1, 1], [0.0; 2], [1.0; 2]).unwrap();
    for resolution in [64, 128, 256, 512, 1024] {
        let spectrum = Spectrum {
            resolution,
            cascades: 1,
            patch: Some(400.0),
            direction: 25.0,
            ..Spectrum::default()
        };
        let mut spec = OceanSpec {
            spectrum: Some(spectrum),
            ..OceanSpec::default()
        };
        spec.foam.lifetime = 0.0;
        let ocean = Ocean::new(&spec, &grid, 3).unwrap();
        let cell = 400.0 / f64::from(resolution);
        let nodes = (0..12).map(|index| {
            dvec2(
                f64::from(index * 37 - 200),
                f64::from(index * index * 11 - 3),
            ) * cell
        });
        // Between nodes the spline is an approximation, worst for the shortest waves.
        for (shift, bound) in [
            (0.0, 1e-5),
            (0.5 * cell, 0.02 * 64.0 / f64::from(resolution)),
        ] {
            let points: Vec<_> = nodes.clone().map(|node| node + shift).collect();
            let expected: Vec<_> = points
                .iter()
                .map(|&point| direct_sum(&ocean, point, 12.7))
                .collect();
            for backend in [&Backend::cpu(), &gpu]
                .into_iter()
                .chain((resolution <= 256).then_some(&Backend::Reference))
            {
                for (got, expected) in ocean
                    .sample(backend, &points, 12.7)
                    .unwrap()
                    .samples()
                    .zip(&expected)
                {
                    let error = glam::Vec3::from_slice(got).as_dvec3().distance(*expected);
                    assert!(error < bound, "{backend}, {resolution}: {error} m");
                }
            }
        }
    }
}

#[test]
fn a_new_amplitude_needs_no_new_pipeline() {
    let gpu = crate::Gpu::new().unwrap();
    let grid = Grid::new([8, 8], [-0.5; 2], [8.0; 2]).unwrap();
    let spec = OceanSpec {
        gerstner: vec![Gerstner::new(20.0, 0.1, 0.0)],
        ..OceanSpec::default()
    };
    let mut sea = Sea::new(
        &Ocean::new(&spec, &grid, 0).unwrap(),
        &Backend::Gpu(gpu.clone()),
        &grid,
    )
    .unwrap();
    sea.frame(0.0).unwrap();
    for amplitude in [0.1, 0.3, 0.0, 0.7, 3.0] {
        sea.set_amplitude(Layer::Gerstner(0), amplitude).unwrap();
        let (height, counts) = gpu.counted(|| sea.frame(0.0).unwrap().at(0, 0)[1]);
        assert!((f64::from(height) - amplitude).abs() < 1e-6);
        assert_eq!(counts.pipelines, 0);
    }
}
