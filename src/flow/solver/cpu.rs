//! The solver's steps in SIMD on all cores. The WGSL twin is `shaders/kernels/solver.wgsl`.

use std::ops::Range;

use glam::Vec4;
use rayon::prelude::*;

use super::hierarchy::{Graph, Hierarchy};
use super::schedule::{DAMPING, OVERCORRECTION, Step, iteration};
use super::{Refinement, Solution, System, TOLERANCE};
use crate::Result;
use crate::simd::{Level, dispatch};

/// Nodes in a task. Sums are taken task by task, so they do not depend on the threads.
const TASK: usize = 4096;
/// Land is skipped in stretches of this many cells.
const STRETCH: usize = 32;

pub(super) struct Solver<'a> {
    levels: Vec<(Matrix<'a>, Vectors)>,
}

/// Named as in [`Step`].
struct Vectors {
    r: Vec<f32>,
    /// It ends in a zero, for the finer nodes that have no aggregate. Level 0's is the pressure itself.
    x: Vec<f32>,
    d: Vec<f32>,
    q: Vec<f32>,
    z: Vec<f32>,
    t: Vec<f32>,
    /// d·q
    curvature: f64,
    /// How far the last step moved along d.
    stride: f32,
}

impl<'a> Solver<'a> {
    pub(super) fn new(simd: Level, hierarchy: &'a Hierarchy) -> Self {
        let level = |level: usize| {
            let [r, d, q, z, t] = [0; 5].map(|_| vec![0.0; hierarchy.len(level)]);
            let x = vec![0.0; if level == 0 { 0 } else { r.len() + 1 }];
            (Matrix::new(simd, hierarchy, level), Vectors { r, x, d, q, z, t, curvature: 0.0, stride: 0.0 })
        };
        Self { levels: (0..=hierarchy.coarsest()).map(level).collect() }
    }

    fn step(&mut self, level: usize, step: Step) {
        let (fine, coarser) = self.levels.split_at_mut(level + 1);
        let (matrix, vectors) = &mut fine[level];
        let (Vectors { r, x, z, t, .. }, simd, hierarchy) = (&mut *vectors, matrix.simd, matrix.hierarchy);
        match step {
            Step::Presmooth => {
                let scale = &hierarchy.inverse_diagonals[level];
                matrix.each(z, |at, z| zip(simd, z, [&r[at..], &scale[at..]], |_, [r, scale]| DAMPING[0] * r * scale));
                matrix.smooth(z, r, DAMPING[1], t);
            }
            Step::Restrict => {
                matrix.each(z, |at, z| {
                    matrix.apply(t, at, z);
                    zip(simd, z, [&r[at..]], |applied, [r]| r - applied);
                });
                let (merge, (coarse, sums)) = (&hierarchy.merges[level], &mut coarser[0]);
                coarse.each(&mut sums.r, |at, sums| {
                    for (sum, range) in sums.iter_mut().zip(merge.starts[at..].windows(2)) {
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
            Step::Prolong => matrix.each(t, |at, t| {
                let correction = &coarser[0].1.x[..];
                for (t, &parent) in t.iter_mut().zip(&hierarchy.merges[level].parents[at..]) {
                    *t += OVERCORRECTION * correction[parent as usize];
                }
            }),
            Step::Postsmooth => {
                matrix.smooth(t, r, DAMPING[1], z);
                matrix.smooth(z, r, DAMPING[0], t);
            }
            Step::Advance { first } => vectors.advance(matrix, first),
        }
    }
}

impl Vectors {
    fn advance(&mut self, matrix: &Matrix, first: bool) {
        let (Self { r, x, d, q, t, curvature: last_curvature, .. }, simd) = (&mut *self, matrix.simd);
        if first {
            std::mem::swap(d, t);
        } else {
            let [overlap] = matrix.total(t, |at, t| [dot(simd, t, &q[at..])]);
            let keep = -ratio(overlap, *last_curvature);
            matrix.each(d, |at, d| zip(simd, d, [&t[at..]], move |d, [t]| t + keep * d));
        }
        let [curvature, pull] = matrix.total(q, |at, q| {
            matrix.apply(d, at, q);
            [dot(simd, q, &d[at..]), dot(simd, &r[at..at + q.len()], &d[at..])]
        });
        let (stride, kept) = (ratio(pull, curvature), if first { 0.0 } else { 1.0 });
        matrix.each(r, |at, r| zip(simd, r, [&q[at..]], move |r, [q]| r - stride * q));
        if matrix.level > 0 {
            matrix.each(&mut x[..r.len()], |at, x| zip(simd, x, [&d[at..]], move |x, [d]| kept * x + stride * d));
        }
        (self.curvature, self.stride) = (curvature, stride);
    }
}

impl Solver<'_> {
    pub(super) fn run(mut self, system: &System, mut refinement: Refinement) -> Result<Solution> {
        /// How far one run can shrink the residual before rounding makes it pointless to go on.
        const GAIN: f64 = 1e-7;
        while let Some(residual) = refinement.next_residual(system) {
            self.levels[0].1.r = residual;
            let enough = (TOLERANCE / 2.0).max(refinement.convergence.residual * GAIN);
            for done in 0..refinement.iterations_left() {
                let tracked = self.iterate(done == 0, refinement.norm, &mut refinement.pressure);
                refinement.convergence.iterations += 1;
                if tracked <= enough || tracked.is_nan() {
                    break;
                }
            }
        }
        refinement.finish()
    }

    /// Adds an iteration's step, times `scale`, to `pressure`. Gives the norm of the residual that it tracks.
    fn iterate(&mut self, first: bool, scale: f64, pressure: &mut [f64]) -> f64 {
        let mut steps = Vec::new();
        iteration(0, self.levels.len() - 1, first, &mut steps);
        steps.into_iter().for_each(|(level, step)| self.step(level, step));
        let (matrix, Vectors { r, d, stride, .. }) = &self.levels[0];
        let stride = scale * f64::from(*stride);
        let [squared_norm] = matrix.total(pressure, |at, pressure| {
            zip(matrix.simd, pressure, [&d[at..]], move |pressure, [d]| pressure + stride * f64::from(d));
            [dot(matrix.simd, &r[at..at + pressure.len()], &r[at..])]
        });
        squared_norm.sqrt()
    }
}

/// One level's matrix. It is applied to differences, which keep their digits when the values are large.
struct Matrix<'a> {
    simd: Level,
    hierarchy: &'a Hierarchy<'a>,
    level: usize,
    /// For each task, the runs of nodes that hold any water. The rest stay zero, and untouched.
    runs: Vec<Vec<Range<usize>>>,
}

impl<'a> Matrix<'a> {
    fn new(simd: Level, hierarchy: &'a Hierarchy, level: usize) -> Self {
        let wet_runs = |task: &[f32]| {
            let mut runs: Vec<Range<usize>> = Vec::new();
            for (index, stretch) in
                task.chunks(STRETCH).enumerate().filter(|(_, it)| it.iter().any(|&scale| scale > 0.0))
            {
                let (start, end) = (index * STRETCH, index * STRETCH + stretch.len());
                match runs.last_mut() {
                    Some(run) if run.end == start => run.end = end,
                    _ => runs.push(start..end),
                }
            }
            runs
        };
        Self { simd, hierarchy, level, runs: hierarchy.inverse_diagonals[level].chunks(TASK).map(wet_runs).collect() }
    }

    /// Runs `task(index of the first node, nodes)` over the water in `vector`.
    fn each<T: Send>(&self, vector: &mut [T], task: impl Fn(usize, &mut [T]) + Sync) {
        self.total(vector, |at, nodes| {
            task(at, nodes);
            []
        });
    }

    /// As [`Self::each`], and sums what the tasks give.
    fn total<T: Send, const N: usize>(
        &self,
        vector: &mut [T],
        task: impl Fn(usize, &mut [T]) -> [f64; N] + Sync,
    ) -> [f64; N] {
        let add = |sums: [f64; N], part: [f64; N]| std::array::from_fn(|index| sums[index] + part[index]);
        let part = |(index, nodes): (usize, &mut [T])| {
            self.runs[index]
                .iter()
                .map(|run| task(index * TASK + run.start, &mut nodes[run.clone()]))
                .fold([0.0; N], add)
        };
        // A small level is done before another thread would wake.
        if self.runs.len() < 4 {
            return vector.chunks_mut(TASK).enumerate().map(part).fold([0.0; N], add);
        }
        vector.par_chunks_mut(TASK).enumerate().map(part).collect::<Vec<_>>().into_iter().fold([0.0; N], add)
    }

    /// Fills `out` with the rows from `first` on, times `vector`.
    fn apply(&self, vector: &[f32], first: usize, out: &mut [f32]) {
        match self.level {
            0 => dispatch!(self.simd, _ => apply_grid(self.hierarchy.system, vector, first, out)),
            level => dispatch!(self.simd, _ => apply_graph(&self.hierarchy.graphs[level - 1], vector, first, out)),
        }
    }

    /// A damped Jacobi sweep from `guess` into `out`.
    fn smooth(&self, guess: &[f32], rhs: &[f32], damping: f32, out: &mut [f32]) {
        let scale = &self.hierarchy.inverse_diagonals[self.level];
        self.each(out, |at, out| {
            self.apply(guess, at, out);
            let sweep = move |applied, [guess, rhs, scale]: [f32; 3]| guess + damping * scale * (rhs - applied);
            zip(self.simd, out, [&guess[at..], &rhs[at..], &scale[at..]], sweep);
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
        let [(east, _), (south, _), (west, _), (north, _)] = system.links(first, x);
        let (here, ground) = (&vector[first..][..len], &system.ground[first..][..len]);
        for i in 0..len {
            run[i] = ground[i] * here[i];
        }
        // An axis at a time: all eleven streams at once would fight over the same cache sets.
        for (links, ahead, behind) in [(&system.east, east, west), (&system.south, south, north)] {
            let (to_ahead, to_behind) = (&links[first..][..len], &links[behind..][..len]);
            let (ahead, behind) = (&vector[ahead..][..len], &vector[behind..][..len]);
            for i in 0..len {
                run[i] += to_ahead[i] * (here[i] - ahead[i]) + to_behind[i] * (here[i] - behind[i]);
            }
        }
        first += len;
    }
}

#[inline(always)]
fn apply_graph(graph: &Graph, vector: &[f32], first: usize, out: &mut [f32]) {
    let (neighbours, weights) = (graph.neighbours.as_chunks::<4>().0, graph.weights.as_chunks::<4>().0);
    let nodes = graph.starts[first + 1..].iter().zip(&vector[first..]).zip(&graph.ground[first..]);
    let mut quad = graph.starts[first] as usize / 4;
    for (out, ((&end, &here), ground)) in out.iter_mut().zip(nodes) {
        let mut sum = Vec4::ZERO;
        while 4 * quad < end as usize {
            let [a, b, c, d] = neighbours[quad];
            let around = Vec4::new(vector[a as usize], vector[b as usize], vector[c as usize], vector[d as usize]);
            sum += Vec4::from(weights[quad]) * (here - around);
            quad += 1;
        }
        *out = ground * here + sum.element_sum();
    }
}

/// Zero where the residual already is.
fn ratio(numerator: f64, curvature: f64) -> f32 {
    if curvature > 0.0 { (numerator / curvature) as f32 } else { 0.0 }
}

/// `out = update(out, inputs)`, node by node.
fn zip<T: Copy, const N: usize>(simd: Level, out: &mut [T], inputs: [&[f32]; N], update: impl Fn(T, [f32; N]) -> T) {
    // A function of its own, whose `&mut` tells the vectoriser that nothing else changes.
    #[inline(always)]
    fn run<T: Copy, const N: usize>(out: &mut [T], mut inputs: [&[f32]; N], update: impl Fn(T, [f32; N]) -> T) {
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

/// The dot product over the length of `a`.
fn dot(simd: Level, a: &[f32], b: &[f32]) -> f64 {
    const LANES: usize = 16;
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b[..a.len()].as_chunks::<LANES>());
    let sums = dispatch!(simd, _ => {
        let mut sums = [0.0; LANES];
        for (a, b) in a_chunks.iter().zip(b_chunks) {
            for lane in 0..LANES {
                sums[lane] += f64::from(a[lane]) * f64::from(b[lane]);
            }
        }
        sums
    });
    sums.into_iter().chain(a_rest.iter().zip(b_rest).map(|(&a, &b)| f64::from(a) * f64::from(b))).sum()
}
