use std::f64::consts::TAU;

use super::*;

/// A Fourier mode, which the periodic Laplacian only scales.
fn eigenproblem(side: usize) -> (System, Vec<f64>) {
    let across = TAU / side as f64;
    let down = 3.0 * TAU / side as f64;
    let mode: Vec<_> = (0..side * side)
        .map(|at| (across * (at % side) as f64).sin() * (down * (at / side) as f64).sin())
        .collect();
    let eigenvalue = 4.0 - 2.0 * across.cos() - 2.0 * down.cos();
    // The mode is zero in the first cell, so a pin there changes nothing.
    let ground = (0..mode.len()).map(|at| f32::from(at == 0)).collect();
    let rhs = mode.iter().map(|value| eigenvalue * value).collect();
    (
        System {
            width: side,
            east: vec![1.0; mode.len()],
            south: vec![1.0; mode.len()],
            ground,
            rhs,
            guess: None,
        },
        mode,
    )
}

fn backends() -> Vec<Backend> {
    vec![
        Backend::cpu(),
        #[cfg(feature = "any-wgpu")]
        Backend::gpu().unwrap(),
    ]
}

#[test]
fn it_finds_a_known_solution() {
    let (system, mode) = eigenproblem(96);
    for backend in backends().into_iter().chain([Backend::Reference]) {
        let (pressure, _) = solve(&backend, &system).unwrap();
        assert!(
            pressure
                .iter()
                .zip(&mode)
                .all(|(got, expected)| (got - expected).abs() < 1e-5),
            "{backend}"
        );
    }
}

#[test]
fn it_fails_and_says_so_if_it_does_not_converge() {
    for backend in backends() {
        let error = solve_within(&backend, &eigenproblem(96).0, 2).unwrap_err();
        assert!(
            matches!(error, Error::NotConverged { iterations: 2, residual } if residual > TOLERANCE),
            "{error}"
        );
    }
}

/// Open water has the most nodes on every level, and so the most levels.
#[cfg(feature = "any-wgpu")]
#[test]
fn an_iteration_on_a_million_cells_takes_under_150_dispatches_and_seldom_waits() {
    let gpu = crate::Gpu::new().unwrap();
    let (system, mode) = eigenproblem(1024);
    let ((pressure, convergence), counts) =
        gpu.counted(|| solve(&Backend::Gpu(gpu.clone()), &system).unwrap());
    let iterations = u64::from(convergence.iterations);
    assert!(
        counts.dispatches <= 150 * iterations && 4 * counts.waits <= iterations,
        "{iterations}: {counts:?}"
    );
    assert!(
        pressure
            .iter()
            .zip(&mode)
            .all(|(got, expected)| (got - expected).abs() < 1e-4)
    );
}
