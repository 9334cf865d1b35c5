//! The solver's steps in SIMD on all cores. The WGSL twin is `shaders/kernels/solver.wgsl`.

mod matrix;

use matrix::{Matrix, Outcome, SLICE};

use crate::Result;
use crate::flow::solver::hierarchy::Hierarchy;
use crate::flow::solver::schedule::{DAMPING, OVERCORRECTION, Step, iteration};
use crate::flow::solver::{Refinement, Solution, System, TOLERANCE};
use crate::simd::{Level, dispatch};

pub(super) struct Solver {
    levels: Vec<(Matrix, Vectors)>,
    /// For each level but the coarsest, the place of each place's aggregate.
    parents: Vec<Vec<u32>>,
    /// The coarsest level's inverse, in rows.
    inverse: Vec<f32>,
    coarsest_len: usize,
}

/// One level's vectors, named as in [`Step`].
struct Vectors {
    r: Vec<f32>,
    /// The level's solution. Its first slice stays zero, for the finer nodes that have no
    /// aggregate. Level 0's is the pressure itself.
    x: Vec<f32>,
    d: Vec<f32>,
    q: Vec<f32>,
    z: Vec<f32>,
    t: Vec<f32>,
    /// The product d·q of the search direction and its image under the matrix.
    curvature: f64,
    /// How far the last step moved along d.
    stride: f32,
}

impl Solver {
    pub(super) fn new(simd: Level, hierarchy: Hierarchy) -> Self {
        let level = |level: usize| {
            let matrix = Matrix::new(simd, &hierarchy, level);
            let [r, d, q, z, t] = [0; 5].map(|_| vec![0.0; matrix.len()]);
            let x = vec![0.0; if level == 0 { 0 } else { matrix.len() }];
            (
                matrix,
                Vectors {
                    r,
                    x,
                    d,
                    q,
                    z,
                    t,
                    curvature: 0.0,
                    stride: 0.0,
                },
            )
        };
        let levels: Vec<_> = (0..=hierarchy.coarsest()).map(level).collect();
        let parents = |level: usize| {
            let coarse = &levels[level + 1].0;
            let count = hierarchy.len(level + 1);
            let place = |&parent: &u32| {
                if parent < count as u32 {
                    coarse.place(parent as usize) as u32
                } else {
                    0
                }
            };
            levels[level].0.placed(
                &hierarchy.merges[level]
                    .parents
                    .iter()
                    .map(place)
                    .collect::<Vec<_>>(),
            )
        };
        Self {
            parents: (0..hierarchy.coarsest()).map(parents).collect(),
            coarsest_len: hierarchy.len(hierarchy.coarsest()),
            inverse: hierarchy.inverse,
            levels,
        }
    }

    fn step(&mut self, level: usize, step: Step) {
        let (fine, coarser) = self.levels.split_at_mut(level + 1);
        let (matrix, vectors) = &mut fine[level];
        let Vectors { r, x, z, t, .. } = &mut *vectors;
        let simd = matrix.simd;
        match step {
            Step::Presmooth => {
                matrix.scale(r, DAMPING[0], z);
                smooth(matrix, z, r, DAMPING[1], t);
            }
            Step::Restrict => {
                matrix.each(z, |at, z| matrix.apply(t, Outcome::Residual(r), at, z));
                let sums = &mut coarser[0].1.r[..];
                sums.fill(0.0);
                for (&parent, left) in self.parents[level]
                    .iter()
                    .zip(&*z)
                    .filter(|(parent, _)| **parent != 0)
                {
                    sums[parent as usize] += left;
                }
            }
            Step::Invert => {
                for (x, row) in x[SLICE..]
                    .iter_mut()
                    .zip(self.inverse.chunks(self.coarsest_len.max(1)))
                {
                    *x = dot(simd, row, &r[SLICE..]) as f32;
                }
            }
            Step::Prolong => matrix.each(t, |at, t| {
                let correction = &coarser[0].1.x[..];
                for (t, &parent) in t.iter_mut().zip(&self.parents[level][at..]) {
                    *t += OVERCORRECTION * correction[parent as usize];
                }
            }),
            Step::Postsmooth => {
                smooth(matrix, t, r, DAMPING[1], z);
                smooth(matrix, z, r, DAMPING[0], t);
            }
            Step::Advance { first } => vectors.advance(matrix, first),
        }
    }
}

impl Vectors {
    fn advance(&mut self, matrix: &Matrix, first: bool) {
        let Self {
            r,
            x,
            d,
            q,
            t,
            curvature: last_curvature,
            ..
        } = &mut *self;
        let simd = matrix.simd;
        if first {
            std::mem::swap(d, t);
        } else {
            let [overlap] = matrix.total(t, |at, t| [dot(simd, t, &q[at..])]);
            let keep = -ratio(overlap, *last_curvature);
            matrix.each(d, |at, d| {
                zip(simd, d, [&t[at..]], move |d, [t]| t + keep * d)
            });
        }
        let [curvature, pull] = matrix.total(q, |at, q| {
            matrix.apply(d, Outcome::Product, at, q);
            [
                dot(simd, q, &d[at..]),
                dot(simd, &r[at..at + q.len()], &d[at..]),
            ]
        });
        let stride = ratio(pull, curvature);
        let kept = if first { 0.0 } else { 1.0 };
        matrix.each(r, |at, r| {
            zip(simd, r, [&q[at..]], move |r, [q]| r - stride * q)
        });
        matrix.each(x, |at, x| {
            zip(simd, x, [&d[at..]], move |x, [d]| kept * x + stride * d)
        });
        self.curvature = curvature;
        self.stride = stride;
    }
}

impl Solver {
    pub(super) fn run(mut self, system: &System, mut refinement: Refinement) -> Result<Solution> {
        /// How far one run can shrink the residual before rounding makes it pointless to go on.
        const GAIN: f64 = 1e-7;
        while let Some(residual) = refinement.next_residual(system) {
            let (matrix, vectors) = &mut self.levels[0];
            vectors.r = matrix.placed(&residual);
            let mut change = vec![0.0; matrix.len()];
            let enough = (TOLERANCE / 2.0).max(refinement.convergence.residual * GAIN);
            for done in 0..refinement.iterations_left() {
                let tracked = self.iterate(done == 0, refinement.norm, &mut change);
                refinement.convergence.iterations += 1;
                if tracked <= enough || tracked.is_nan() {
                    break;
                }
            }
            self.levels[0]
                .0
                .add_to_nodes(&change, &mut refinement.pressure);
        }
        refinement.finish()
    }

    /// Adds an iteration's step, times `scale`, to `pressure`. Gives the norm of the residual that
    /// it tracks.
    fn iterate(&mut self, first: bool, scale: f64, pressure: &mut [f64]) -> f64 {
        let mut steps = Vec::new();
        iteration(0, self.levels.len() - 1, first, &mut steps);
        steps
            .into_iter()
            .for_each(|(level, step)| self.step(level, step));
        let (matrix, Vectors { r, d, stride, .. }) = &self.levels[0];
        let stride = scale * f64::from(*stride);
        let [squared_norm] = matrix.total(pressure, |at, pressure| {
            zip(matrix.simd, pressure, [&d[at..]], move |pressure, [d]| {
                pressure + stride * f64::from(d)
            });
            [dot(matrix.simd, &r[at..at + pressure.len()], &r[at..])]
        });
        squared_norm.sqrt()
    }
}

/// A damped Jacobi sweep from `guess` into `out`.
fn smooth(matrix: &Matrix, guess: &[f32], rhs: &[f32], damping: f32, out: &mut [f32]) {
    matrix.each(out, |at, out| {
        matrix.apply(guess, Outcome::Sweep(rhs, damping), at, out)
    });
}

/// A step length of the conjugate gradient method. It is zero where the residual already is.
fn ratio(numerator: f64, curvature: f64) -> f32 {
    if curvature > 0.0 {
        (numerator / curvature) as f32
    } else {
        0.0
    }
}

/// `out = update(out, inputs)`, node by node.
fn zip<T: Copy, const N: usize>(
    simd: Level,
    out: &mut [T],
    inputs: [&[f32]; N],
    update: impl Fn(T, [f32; N]) -> T,
) {
    // The loop is a function of its own, whose `&mut` tells the vectoriser that nothing else
    // changes.
    #[inline(always)]
    fn run<T: Copy, const N: usize>(
        out: &mut [T],
        mut inputs: [&[f32]; N],
        update: impl Fn(T, [f32; N]) -> T,
    ) {
        for input in &mut inputs {
            *input = &input[..out.len()];
        }
        for node in 0..out.len() {
            let mut values = [0.0; N];
            for input in 0..N {
                values[input] = inputs[input][node];
            }
            out[node] = update(out[node], values);
        }
    }
    dispatch!(simd, _ => run(out, inputs, update));
}

/// The dot product over the length of `a`, which is a task's at most.
fn dot(simd: Level, a: &[f32], b: &[f32]) -> f64 {
    const LANES: usize = 32;
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b[..a.len()].as_chunks::<LANES>();
    let sums = dispatch!(simd, _ => {
        let mut sums = [0f32; LANES];
        for (a, b) in a_chunks.iter().zip(b_chunks) {
            for lane in 0..LANES {
                sums[lane] += a[lane] * b[lane];
            }
        }
        sums
    });
    sums.into_iter()
        .chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b))
        .map(f64::from)
        .sum()
}
