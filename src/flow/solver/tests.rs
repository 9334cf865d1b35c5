use std::f64::consts::TAU;

use super::*;

const SIDE: usize = 96;

/// A Fourier mode, which the periodic Laplacian only scales.
fn eigenproblem() -> (System, Vec<f64>) {
    let (across, down) = (TAU / SIDE as f64, 3.0 * TAU / SIDE as f64);
    let mode: Vec<_> =
        (0..SIDE * SIDE).map(|at| (across * (at % SIDE) as f64).sin() * (down * (at / SIDE) as f64).sin()).collect();
    let eigenvalue = 4.0 - 2.0 * across.cos() - 2.0 * down.cos();
    // The mode is zero in the first cell, so a pin there changes nothing.
    let ground = (0..mode.len()).map(|at| f32::from(at == 0)).collect();
    let rhs = mode.iter().map(|value| eigenvalue * value).collect();
    (System { width: SIDE, east: vec![1.0; mode.len()], south: vec![1.0; mode.len()], ground, rhs }, mode)
}

fn backends() -> Vec<Backend> {
    vec![
        Backend::cpu(),
        #[cfg(feature = "gpu")]
        Backend::gpu().unwrap(),
    ]
}

#[test]
fn it_finds_a_known_solution() {
    let (system, mode) = eigenproblem();
    for backend in backends().into_iter().chain([Backend::Reference]) {
        let (pressure, _) = solve(&backend, &system).unwrap();
        assert!(pressure.iter().zip(&mode).all(|(got, expected)| (got - expected).abs() < 1e-5), "{backend}");
    }
}

#[test]
fn it_fails_and_says_so_if_it_does_not_converge() {
    for backend in backends() {
        let error = solve_within(&backend, &eigenproblem().0, 2).unwrap_err();
        assert!(matches!(error, Error::NotConverged { iterations: 2, residual } if residual > TOLERANCE), "{error}");
    }
}
