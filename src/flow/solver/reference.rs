//! Conjugate gradients in plain `f64`, preconditioned by the diagonal alone.

use super::{Convergence, System};

/// The reference solves far past the other forms' tolerance, so that it can judge them.
const TOLERANCE: f64 = 1e-10;

/// Where cells are long and thin, the residual that the iteration carries drifts from the true one.
/// It then starts again from that, up to this many times.
const MAX_ROUNDS: usize = 6;

pub(super) fn solve(system: &System, norm: f64) -> (Vec<f64>, Convergence) {
    let mut pressure = vec![0.0; system.len()];
    let mut residual = system.rhs.clone();
    let mut convergence = Convergence {
        iterations: 0,
        residual: 1.0,
    };
    for _ in 0..MAX_ROUNDS {
        let (correction, iterations) = conjugate_gradients(system, residual, norm);
        for (pressure, correction) in pressure.iter_mut().zip(correction) {
            *pressure += correction;
        }
        residual = (0..system.len())
            .map(|index| system.rhs[index] - system.apply(&pressure, index, index % system.width))
            .collect();
        convergence.iterations += iterations as u32;
        convergence.residual = super::squared_norm(&residual).sqrt() / norm;
        if convergence.residual <= super::TOLERANCE {
            break;
        }
    }
    (pressure, convergence)
}

/// The pressure that takes `residual` away, and the iterations done.
fn conjugate_gradients(system: &System, mut residual: Vec<f64>, norm: f64) -> (Vec<f64>, usize) {
    let cells = || (0..system.len()).zip((0..system.width).cycle());
    let apply = |vector: &[f64]| {
        cells()
            .map(|(index, x)| system.apply(vector, index, x))
            .collect::<Vec<_>>()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let diagonal: Vec<f32> = cells()
        .map(|(index, x)| {
            system.ground[index]
                + system
                    .links(index, x)
                    .iter()
                    .map(|link| link.1)
                    .sum::<f32>()
        })
        .collect();
    let precondition = |residual: &[f64]| -> Vec<f64> {
        residual
            .iter()
            .zip(&diagonal)
            .map(|(&left, &scale)| {
                if scale > 0.0 {
                    left / f64::from(scale)
                } else {
                    0.0
                }
            })
            .collect()
    };

    let mut pressure = vec![0.0; system.len()];
    let mut direction = precondition(&residual);
    let mut alignment = dot(&residual, &direction);
    let mut iterations = 0;
    while dot(&residual, &residual).sqrt() > TOLERANCE * norm && iterations < 4 * system.len() + 100
    {
        let response = apply(&direction);
        let step = alignment / dot(&direction, &response);
        for index in 0..system.len() {
            pressure[index] += step * direction[index];
            residual[index] -= step * response[index];
        }
        let preconditioned = precondition(&residual);
        let next_alignment = dot(&residual, &preconditioned);
        for index in 0..system.len() {
            direction[index] =
                preconditioned[index] + next_alignment / alignment * direction[index];
        }
        alignment = next_alignment;
        iterations += 1;
    }
    (pressure, iterations)
}
