//! The comparison must be able to fail.

use super::cases::filling;
use super::scenes::{Built, Form};
use super::*;
use crate::noise::gpu;
use crate::{GpuField, Grid, Noise, NoiseSpec};

/// Noise whose WGSL has `from` replaced by `to`.
fn tampered(
    backend: &Backend,
    setting: Setting,
    form: Form,
    [from, to]: [&'static str; 2],
) -> Built {
    let grid = Grid::new(
        [setting.side; 2],
        [if setting.far { 1e7 } else { 0.0 }; 2],
        [256.0; 2],
    )?;
    let noise = Noise::new(
        &NoiseSpec {
            scale: 30.0,
            ..NoiseSpec::default()
        },
        &grid,
        1,
    )?;
    let backend = backend.clone();
    let samples = setting.samples(&grid, form);
    assert!(gpu::SHADER.source.contains(from));
    filling(move |field| {
        let Backend::Gpu(gpu) = &backend else {
            return noise.sample_into(&backend, &samples, field);
        };
        let target = GpuField::new(gpu, &samples, 3)?;
        let mut job = gpu::job(&noise, &target);
        job.entry.edit(from, to);
        gpu.run(gpu::dispatches(&noise, job, &target)?)?;
        target.start_read()?.wait_into(field)
    })
}

fn passes(build: fn(&Backend, Setting) -> Result<Box<dyn Workload>>) -> bool {
    let case = Case {
        name: "tampered",
        build,
        ..cases()[0]
    };
    verify(&case, &[Backend::gpu().unwrap()]).unwrap()[0].passed
}

#[test]
fn wrong_kernels_fail_and_the_right_one_passes() {
    assert!(passes(|on, at| tampered(
        on,
        at,
        Form::Points,
        ["30.0 * bump", "30.0 * bump"]
    )));
    // A gradient 0.1% out; the last sample missing; wrong only far from zero.
    assert!(!passes(|on, at| tampered(
        on,
        at,
        Form::Points,
        ["30.0 * bump", "30.03 * bump"]
    )));
    assert!(!passes(|on, at| tampered(
        on,
        at,
        Form::Points,
        ["sample < chunk.end", "sample + 1u < chunk.end"]
    )));
    assert!(!passes(|on, at| tampered(
        on,
        at,
        Form::Points,
        ["* scale.low", "* 0.0"]
    )));
    assert!(!passes(|on, at| tampered(
        on,
        at,
        Form::Offsets,
        ["* octave.rate_rest", "* 0.0"]
    )));
    // On a grid: the fade 0.1% out; a run's last row missing.
    assert!(passes(|on, at| tampered(
        on,
        at,
        Form::Grid,
        ["* 6.0 * b", "* 6.0 * b"]
    )));
    assert!(!passes(|on, at| tampered(
        on,
        at,
        Form::Grid,
        ["b * (1.875", "b * (1.877"]
    )));
    assert!(!passes(|on, at| tampered(
        on,
        at,
        Form::Grid,
        ["row < rows.y", "row + 1u < rows.y"]
    )));
}

#[test]
fn nan_and_a_wrong_shape_fail() {
    let case = &cases()[0];
    let field = |values: &[f32]| Field::new(&[values.len() / 3], 3, values.to_vec()).unwrap();
    assert_eq!(
        case.worst_error(&field(&[2.0, 1.0, 4.0]), &field(&[2.0, 2.0, 4.0]), &[]),
        0.25
    );
    assert!(case.worst_error(&field(&[2.0, 1.0, 4.0]), &field(&[f32::NAN, 1.0, 4.0]), &[]) > BOUND);
    assert!(case.worst_error(&field(&[1.0; 6]), &field(&[1.0; 3]), &[]) > BOUND);
}

#[test]
fn of_a_million_bounces_only_a_handful_are_undecided_and_the_rest_agree() {
    for case in cases().iter().filter(|case| case.has_corners) {
        let [expected, got] = [Backend::Reference, Backend::cpu()]
            .map(|on| case.outcome(&on, Setting::new(1024, false)).unwrap());
        let undecided = case
            .undecided(&Backend::Reference, Setting::new(1024, false), &expected)
            .unwrap();
        assert!(
            undecided.len() < expected.samples().len() / 20_000,
            "{}: {}",
            case.name,
            undecided.len()
        );
        assert!(
            case.worst_error(&expected, &got, &undecided) <= BOUND,
            "{}",
            case.name
        );
    }
}
