//! The solver's steps in SIMD on all cores. The WGSL twin is `shaders/kernels/solver.wgsl`.

use rayon::prelude::*;

use super::hierarchy::{Graph, Hierarchy};
use super::schedule::{DAMPING, OVERCORRECTION, Step, iteration};
use super::{Machine, System};
use crate::Result;
use crate::simd::{Level, dispatch};

/// Nodes in a task. Sums are taken task by task, so they do not depend on the threads.
const TASK: usize = 8192;

pub(super) struct Solver<'a> {
    simd: Level,
    hierarchy: &'a Hierarchy<'a>,
    levels: Vec<Vectors>,
    /// Level 0's x, which needs the digits.
    solution: Vec<f64>,
}

/// Named as in [`Step`].
struct Vectors {
    r: Vec<f32>,
    /// It ends in a zero, for the finer nodes that have no aggregate.
    x: Vec<f32>,
    d: Vec<f32>,
    q: Vec<f32>,
    z: Vec<f32>,
    t: Vec<f32>,
    /// d·q
    curvature: f64,
}

impl<'a> Solver<'a> {
    pub(super) fn new(simd: Level, hierarchy: &'a Hierarchy) -> Self {
        let vectors = |level: usize| {
            let [r, d, q, z, t] = [0; 5].map(|_| vec![0.0; hierarchy.len(level)]);
            Vectors { x: vec![0.0; if level == 0 { 0 } else { r.len() + 1 }], r, d, q, z, t, curvature: 0.0 }
        };
        Self {
            simd,
            hierarchy,
            levels: (0..=hierarchy.coarsest()).map(vectors).collect(),
            solution: vec![0.0; hierarchy.len(0)],
        }
    }

    fn step(&mut self, level: usize, step: Step) {
        let (simd, hierarchy) = (self.simd, self.hierarchy);
        let (fine, coarser) = self.levels.split_at_mut(level + 1);
        let Vectors { r, x, d, q, z, t, curvature } = &mut fine[level];
        let matrix = Matrix { simd, hierarchy, level };
        match step {
            Step::Presmooth => {
                let inverse_diagonal = &hierarchy.inverse_diagonals[level];
                each(z, |first, z| {
                    zip(simd, z, &r[first..], &inverse_diagonal[first..], |_, r, scale| DAMPING[0] * r * scale)
                });
                matrix.smooth(z, r, DAMPING[1], t);
            }
            Step::Restrict => {
                each(z, |first, z| {
                    matrix.apply(t, first, z);
                    zip(simd, z, &r[first..], &r[first..], |applied, r, _| r - applied);
                });
                let merge = &hierarchy.merges[level];
                each(&mut coarser[0].r, |first, sums| {
                    for (sum, range) in sums.iter_mut().zip(merge.starts[first..].windows(2)) {
                        *sum = merge.members[range[0] as usize..range[1] as usize]
                            .iter()
                            .map(|&node| z[node as usize])
                            .sum();
                    }
                });
            }
            Step::Invert => {
                for (x, row) in x.iter_mut().zip(hierarchy.inverse.chunks(r.len().max(1))) {
                    *x = dot(simd, row, r) as f32;
                }
            }
            Step::Prolong => each(t, |first, t| {
                for (t, &parent) in t.iter_mut().zip(&hierarchy.merges[level].parents[first..]) {
                    *t += OVERCORRECTION * coarser[0].x[parent as usize];
                }
            }),
            Step::Postsmooth => {
                matrix.smooth(t, r, DAMPING[1], z);
                matrix.smooth(z, r, DAMPING[0], t);
            }
            Step::Advance { first: true } => std::mem::swap(d, t),
            Step::Advance { first: false } => {
                let [overlap] = total(t, |first, t| [dot(simd, t, &q[first..])]);
                let keep = -ratio(overlap, *curvature);
                each(d, |first, d| zip(simd, d, &t[first..], &t[first..], |d, t, _| t + keep * d));
            }
        }
        if let Step::Advance { first: from_zero } = step {
            let [bend, pull] = total(q, |first, q| {
                matrix.apply(d, first, q);
                [dot(simd, q, &d[first..]), dot(simd, &r[first..first + q.len()], &d[first..])]
            });
            let (stride, kept) = (ratio(pull, bend), if from_zero { 0.0 } else { 1.0 });
            *curvature = bend;
            each(r, |first, r| zip(simd, r, &q[first..], &q[first..], |r, q, _| r - stride * q));
            each(x, |first, x| zip(simd, x, &d[first..], &d[first..], |x, d, _| kept * x + stride * d));
            if level == 0 {
                let advance = |x: f64, d: f32, _| f64::from(kept) * x + f64::from(stride) * f64::from(d);
                each(&mut self.solution, |first, x| zip(simd, x, &d[first..], &d[first..], advance));
            }
        }
    }
}

impl Machine for Solver<'_> {
    const GAIN: f64 = 1e-7;

    fn start(&mut self, residual: &[f32]) -> Result<()> {
        self.levels[0].r.copy_from_slice(residual);
        Ok(())
    }

    fn iterate(&mut self, first: bool) -> Result<f64> {
        let mut steps = Vec::new();
        iteration(0, self.hierarchy.coarsest(), first, &mut steps);
        steps.into_iter().for_each(|(level, step)| self.step(level, step));
        Ok(total(&mut self.levels[0].r, |_, r| [dot(self.simd, r, r)])[0].sqrt())
    }

    fn finish(&mut self, scale: f64, pressure: &mut [f64]) -> Result<()> {
        pressure.iter_mut().zip(&self.solution).for_each(|(pressure, x)| *pressure += scale * x);
        Ok(())
    }
}

/// One level's matrix. It is applied to differences, which keep their digits when the values are large.
struct Matrix<'a> {
    simd: Level,
    hierarchy: &'a Hierarchy<'a>,
    level: usize,
}

impl Matrix<'_> {
    /// Fills `out` with the rows from `first` on, times `vector`.
    fn apply(&self, vector: &[f32], first: usize, out: &mut [f32]) {
        match self.level {
            0 => dispatch!(self.simd, _ => apply_grid(self.hierarchy.system, vector, first, out)),
            level => apply_graph(&self.hierarchy.graphs[level - 1], vector, first, out),
        }
    }

    /// A damped Jacobi sweep from `guess` into `out`.
    fn smooth(&self, guess: &[f32], rhs: &[f32], damping: f32, out: &mut [f32]) {
        let inverse_diagonal = &self.hierarchy.inverse_diagonals[self.level];
        each(out, |first, out| {
            self.apply(guess, first, out);
            zip(self.simd, out, &rhs[first..], &inverse_diagonal[first..], |applied, rhs, scale| {
                (rhs - applied) * scale
            });
            zip(self.simd, out, &guess[first..], &guess[first..], |change, guess, _| guess + damping * change);
        });
    }
}

#[inline(always)]
fn apply_grid(system: &System, vector: &[f32], mut first: usize, mut out: &mut [f32]) {
    while !out.is_empty() {
        // A row's first and last cells may wrap, so each is a run of its own.
        let x = first % system.width;
        let len = if x == 0 { 1 } else { (system.width - 1 - x).clamp(1, out.len()) };
        let run;
        (run, out) = out.split_at_mut(len);
        let [east, south, west, north] = system.links(first, x).map(|link| link.0);
        let [here, east_of, south_of, west_of, north_of] =
            [first, east, south, west, north].map(|at| &vector[at..at + len]);
        let (to_east, to_west) = (&system.east[first..first + len], &system.east[west..west + len]);
        let (to_south, to_north) = (&system.south[first..first + len], &system.south[north..north + len]);
        let ground = &system.ground[first..first + len];
        for i in 0..len {
            let across = to_east[i] * (here[i] - east_of[i]) + to_west[i] * (here[i] - west_of[i]);
            run[i] = across
                + to_south[i] * (here[i] - south_of[i])
                + to_north[i] * (here[i] - north_of[i])
                + ground[i] * here[i];
        }
        first += len;
    }
}

fn apply_graph(graph: &Graph, vector: &[f32], first: usize, out: &mut [f32]) {
    let nodes = graph.starts[first..].windows(2).zip(&vector[first..]).zip(&graph.ground[first..]);
    for (out, ((range, &here), ground)) in out.iter_mut().zip(nodes) {
        let links = range[0] as usize..range[1] as usize;
        let links = graph.neighbours[links.clone()].iter().zip(&graph.weights[links]);
        *out = links.fold(ground * here, |sum, (&other, link)| sum + link * (here - vector[other as usize]));
    }
}

/// Zero where the residual already is.
fn ratio(numerator: f64, curvature: f64) -> f32 {
    if curvature > 0.0 { (numerator / curvature) as f32 } else { 0.0 }
}

/// Runs `task(first index, nodes)` over `vector`.
fn each<T: Send>(vector: &mut [T], task: impl Fn(usize, &mut [T]) + Sync) {
    total(vector, |first, nodes| {
        task(first, nodes);
        []
    });
}

/// As [`each`], and sums what the tasks give.
fn total<T: Send, const N: usize>(vector: &mut [T], task: impl Fn(usize, &mut [T]) -> [f64; N] + Sync) -> [f64; N] {
    if vector.len() <= TASK {
        return task(0, vector);
    }
    let parts: Vec<_> =
        vector.par_chunks_mut(TASK).enumerate().map(|(index, nodes)| task(index * TASK, nodes)).collect();
    std::array::from_fn(|sum| parts.iter().map(|part| part[sum]).sum())
}

/// `out = update(out, a, b)`, node by node.
#[inline(always)]
fn zip<T: Copy>(simd: Level, out: &mut [T], a: &[f32], b: &[f32], update: impl Fn(T, f32, f32) -> T) {
    dispatch!(simd, _ => for ((out, &a), &b) in out.iter_mut().zip(a).zip(b) {
        *out = update(*out, a, b);
    });
}

/// The dot product over the length of `a`.
fn dot(simd: Level, a: &[f32], b: &[f32]) -> f64 {
    const LANES: usize = 16;
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    dispatch!(simd, _ => for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            sums[lane] += f64::from(a[lane]) * f64::from(b[lane]);
        }
    });
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| f64::from(a) * f64::from(b))).sum()
}
