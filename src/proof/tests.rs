//! The comparison must be able to fail.

use super::scenes::{Built, Form};
use super::*;
use crate::noise::gpu;
use crate::{Gpu, GpuField, Grid, Noise, NoiseSpec, Samples};

fn tampered(setting: Setting, form: Form, edit: [&'static str; 2]) -> Built {
    let origin = if setting.far { 1e7 } else { 0.0 };
    let grid = Grid::new([setting.side; 2], [origin; 2], [256.0; 2])?;
    let noise = Noise::new(&NoiseSpec::default().with_scale(30.0), &grid, 1)?;
    assert!(gpu::SHADER.source.contains(edit[0]));
    Ok(Task::Tampered(noise, setting.samples(&grid, form), edit))
}

pub(super) fn sample(
    backend: &Backend,
    noise: &Noise,
    samples: &Samples,
    [from, to]: [&'static str; 2],
    field: &mut Field,
) -> Result<()> {
    let Backend::Gpu(gpu) = backend else {
        return noise.sample_into(backend, samples, field);
    };
    let target = GpuField::new(gpu, samples, 3)?;
    let mut job = gpu::job(noise, &target);
    job.entry.edit(from, to);
    gpu.run(gpu::dispatches(noise, job, &target)?)?;
    target.start_read()?.wait_into(field)
}

fn passes(build: fn(Setting) -> Built) -> bool {
    let case = Case {
        name: "tampered",
        build,
        ..cases()[0]
    };
    verify(&case, &[Backend::gpu().unwrap()]).unwrap()[0].passed
}

#[test]
fn each_kind_of_task_passes_without_one_blocking_wait() {
    let gpu = Gpu::new().unwrap();
    for only in [
        "noise 2D, ridged",
        "curl 3D, offsets",
        "pressure solve",
        "crests, grid",
        "queries, Gerstner",
        "collisions 2D",
        "dam break",
    ] {
        let judged = cases().iter().find(|case| case.name.contains(only));
        let judge = Judge::new(judged.unwrap()).unwrap();
        let outcomes = Judge::SETTINGS.map(|setting| {
            let task = (judge.case.build)(setting).unwrap();
            let mut resident = resident::Resident::new(&gpu, task).unwrap();
            pollster::block_on(resident.start(&gpu)).unwrap();
            pollster::block_on(resident.result()).unwrap()
        });
        let verdict = judge.verdict(String::new(), &outcomes).unwrap();
        assert!(verdict.passed, "{only}: {}", verdict.error);
    }
    assert_eq!(gpu.counts().waits, 0);
}

#[test]
fn wrong_kernels_fail_and_the_right_one_passes() {
    assert!(passes(|at| tampered(
        at,
        Form::Points,
        ["30.0 * bump", "30.0 * bump"]
    )));
    // A gradient 0.1% out; the last sample missing; wrong only far from zero.
    assert!(!passes(|at| tampered(
        at,
        Form::Points,
        ["30.0 * bump", "30.03 * bump"]
    )));
    assert!(!passes(|at| tampered(
        at,
        Form::Points,
        ["sample < chunk.end", "sample + 1u < chunk.end"]
    )));
    assert!(!passes(|at| tampered(
        at,
        Form::Points,
        ["* scale.low", "* 0.0"]
    )));
    assert!(!passes(|at| tampered(
        at,
        Form::Offsets,
        ["* octave.rate_rest", "* 0.0"]
    )));
    // On a grid: the fade 0.1% out; a run's last row missing.
    assert!(passes(|at| tampered(
        at,
        Form::Grid,
        ["* 6.0 * b", "* 6.0 * b"]
    )));
    assert!(!passes(|at| tampered(
        at,
        Form::Grid,
        ["b * (1.875", "b * (1.877"]
    )));
    assert!(!passes(|at| tampered(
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

/// `verify` has another size. At this one, a bounce ends half a skin from the mesh.
#[test]
fn the_cases_with_a_mesh_pass_at_the_size_that_a_benchmark_starts_with() {
    for case in cases().iter().filter(|case| case.name.contains("mesh")) {
        let (row, _) = bench::on_cpu(case, 256, &crate::Cpu::new(), 256).unwrap();
        assert!(row.error <= BOUND, "{}: {}", case.name, row.error);
        assert!(row.undecided < row.samples / 2000, "{}", case.name);
    }
}
