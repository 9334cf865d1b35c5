//! One level's matrix, laid out for SIMD.
//!
//! Nodes go in slices, and slices of land are left out. A slice's links are grouped by how far they
//! reach, so each group is one load of weights and one of neighbours: the sliced diagonal format.
//! Open water has four groups, and its slices share their weights, since reading them from memory
//! would take longer than all the rest.

use fearless_simd::f32x16;
use rayon::prelude::*;

use crate::flow::solver::System;
use crate::flow::solver::hierarchy::Hierarchy;
use crate::parallel::map_chunks;
use crate::simd::*;

/// Nodes in a slice.
pub(super) const SLICE: usize = 16;
/// Places in a task. Sums are taken task by task, so they do not depend on the threads.
const TASK: usize = 4096;
/// A level with fewer tasks is done before another thread would wake.
const MIN_SHARED_TASKS: usize = 8;

/// A node's place is its index in the level's vectors. These begin and end with a slice of zeros,
/// which the groups may overhang. The matrix is applied to differences, which keep their digits
/// when the values are large.
pub(super) struct Matrix {
    pub simd: Level,
    /// The first place of each slice of nodes, or 0 if it is left out.
    places: Vec<u32>,
    /// The first node of each slice of places, or `usize::MAX` at the two ends.
    nodes: Vec<usize>,
    tasks: Vec<Links>,
}

/// What to make of a product A v.
#[derive(Clone, Copy)]
pub(super) enum Outcome<'a> {
    Product,
    /// b − A v
    Residual(&'a [f32]),
    /// v + ω (b − A v) / D: a Jacobi sweep, damped by ω.
    Sweep(&'a [f32], f32),
}

/// The links of a task's slices. Ground is a link to the zeros at the start.
#[derive(Default)]
struct Links {
    slices: Vec<Slice>,
    groups: Vec<Group>,
    weights: Vec<Weights>,
    /// The indices of some weights whose lanes are all the same, which slices can share.
    uniform: Vec<u32>,
}

struct Slice {
    groups: u32,
    /// An index in the weights.
    inverse_diagonal: u32,
}

struct Group {
    /// The place that its first lane links to.
    target: u32,
    weights: u32,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Weights([f32; SLICE]);

impl Links {
    /// Stores a slice's weights, and gives their index.
    fn keep(&mut self, weights: [f32; SLICE]) -> u32 {
        const MAX_SHARED: usize = 8;
        if weights
            .iter()
            .fold(true, |all, &weight| all & (weight == weights[0]))
        {
            if let Some(&known) = self
                .uniform
                .iter()
                .find(|&&known| self.weights[known as usize].0[0] == weights[0])
            {
                return known;
            }
            self.uniform.truncate(MAX_SHARED - 1);
            self.uniform.push(self.weights.len() as u32);
        }
        self.weights.push(Weights(weights));
        self.weights.len() as u32 - 1
    }
}

impl Matrix {
    pub(super) fn new(simd: Level, hierarchy: &Hierarchy, level: usize) -> Self {
        let inverse_diagonal = &hierarchy.inverse_diagonals[level];
        let mut nodes = vec![usize::MAX];
        let mut places = vec![0; inverse_diagonal.len().div_ceil(SLICE)];
        for (slice, scales) in inverse_diagonal.chunks(SLICE).enumerate() {
            if level > 0 || scales.iter().any(|&scale| scale > 0.0) {
                places[slice] = (nodes.len() * SLICE) as u32;
                nodes.push(slice * SLICE);
            }
        }
        nodes.push(usize::MAX);

        let mut own = Self {
            simd,
            places,
            nodes,
            tasks: Vec::new(),
        };
        own.tasks = own
            .nodes
            .par_chunks(TASK / SLICE)
            .map(|slices| own.links(hierarchy, level, slices))
            .collect();
        own
    }

    fn links(&self, hierarchy: &Hierarchy, level: usize, slices: &[usize]) -> Links {
        let mut links = Links::default();
        let mut groups = Vec::new();
        for &first in slices {
            groups.clear();
            match self.grid_groups(hierarchy.system, level, first) {
                Some(four) => groups.extend(four),
                None => self.group_links(hierarchy, level, first, &mut groups),
            }
            let ground = slice_of(hierarchy.ground(level), first);
            groups.extend(ground.iter().any(|&link| link > 0.0).then_some((0, ground)));
            for &(target, weights) in &groups {
                let weights = links.keep(weights);
                links.groups.push(Group {
                    target: target as u32,
                    weights,
                });
            }
            let inverse_diagonal = links.keep(slice_of(&hierarchy.inverse_diagonals[level], first));
            links.slices.push(Slice {
                groups: groups.len() as u32,
                inverse_diagonal,
            });
        }
        links
    }

    /// The groups of a slice of the grid, if it lies inside a row and its neighbours on each side
    /// are in a run too.
    fn grid_groups(
        &self,
        system: &System,
        level: usize,
        first: usize,
    ) -> Option<[(usize, [f32; SLICE]); 4]> {
        let x = first % system.width;
        if level > 0
            || first >= system.len()
            || x == 0
            || x + SLICE >= system.width
            || system.len() == system.width
        {
            return None;
        }
        let [east, south, west, north] = system.links(first, x).map(|(other, _)| other);
        let is_a_run =
            |other: usize| self.place(other + SLICE - 1) == self.place(other) + SLICE - 1;
        let group =
            |other: usize, links: &[f32], start: usize| (self.place(other), slice_of(links, start));
        [east, south, west, north]
            .into_iter()
            .all(is_a_run)
            .then(|| {
                [
                    group(east, &system.east, first),
                    group(south, &system.south, first),
                    group(west, &system.east, west),
                    group(north, &system.south, north),
                ]
            })
    }

    /// Adds the groups of any slice to `groups`.
    fn group_links(
        &self,
        hierarchy: &Hierarchy,
        level: usize,
        first: usize,
        groups: &mut Vec<(usize, [f32; SLICE])>,
    ) {
        for (lane, node) in (first..hierarchy.len(level)).take(SLICE).enumerate() {
            hierarchy.each_link(level, node, |other, weight| {
                let target = self.place(other) - lane;
                let group = groups
                    .iter()
                    .position(|known| known.0 == target)
                    .unwrap_or_else(|| {
                        groups.push((target, [0.0; SLICE]));
                        groups.len() - 1
                    });
                groups[group].1[lane] += weight;
            });
        }
    }

    /// The places in a vector.
    pub(super) fn len(&self) -> usize {
        self.nodes.len() * SLICE
    }

    /// Where `node` is in a vector. Land, and a node past the last, get a place that holds zero.
    #[inline(always)]
    pub(super) fn place(&self, node: usize) -> usize {
        self.places
            .get(node / SLICE)
            .map_or(0, |&first| first as usize + node % SLICE)
    }

    /// A vector of `values`, which has one for each node.
    pub(super) fn placed<T: Copy + Default>(&self, values: &[T]) -> Vec<T> {
        let mut vector = Vec::with_capacity(self.len());
        self.nodes
            .iter()
            .for_each(|&first| vector.extend(slice_of(values, first)));
        vector
    }

    /// Adds `vector` to `values`, which has one for each node.
    pub(super) fn add_to_nodes(&self, vector: &[f64], values: &mut [f64]) {
        for (&first, slice) in self.nodes.iter().zip(vector.chunks(SLICE)) {
            for (value, part) in values
                .get_mut(first..)
                .unwrap_or_default()
                .iter_mut()
                .zip(slice)
            {
                *value += part;
            }
        }
    }

    /// Runs `task(its first place, its part of vector)` over all of `vector`.
    pub(super) fn each<T: Send>(&self, vector: &mut [T], task: impl Fn(usize, &mut [T]) + Sync) {
        self.total(vector, |at, part| {
            task(at, part);
            []
        });
    }

    /// As [`Self::each`], and sums what the tasks give.
    pub(super) fn total<T: Send, const N: usize>(
        &self,
        vector: &mut [T],
        task: impl Fn(usize, &mut [T]) -> [f64; N] + Sync,
    ) -> [f64; N] {
        let add =
            |sums: [f64; N], part: [f64; N]| std::array::from_fn(|index| sums[index] + part[index]);
        let run = |(index, part): (usize, &mut [T])| task(index * TASK, part);
        if self.tasks.len() < MIN_SHARED_TASKS {
            return vector
                .chunks_mut(TASK)
                .enumerate()
                .map(run)
                .fold([0.0; N], add);
        }
        map_chunks(vector, TASK, &|index, part| run((index, part)))
            .into_iter()
            .fold([0.0; N], add)
    }

    /// Fills `out`, which is the task's that starts at place `at`.
    pub(super) fn apply(&self, vector: &[f32], outcome: Outcome, at: usize, out: &mut [f32]) {
        dispatch!(self.simd, simd => {
            self.tasks[at / TASK].apply(simd, vector, outcome, at, out)
        });
    }

    /// Overwrites `out` with `factor` times `vector` over the diagonal.
    pub(super) fn scale(&self, vector: &[f32], factor: f32, out: &mut [f32]) {
        self.each(out, |at, out| {
            let links = &self.tasks[at / TASK];
            let vector = vector[at..].as_chunks::<SLICE>().0;
            dispatch!(self.simd, simd => {
                for ((out, values), slice) in
                    out.chunks_exact_mut(SLICE).zip(vector).zip(&links.slices)
                {
                    (f32x16::load_array_ref(simd, values)
                        * factor
                        * links.load(simd, slice.inverse_diagonal))
                    .store_slice(out);
                }
            });
        });
    }
}

impl Links {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, weights: u32) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.weights[weights as usize].0)
    }

    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        vector: &[f32],
        outcome: Outcome,
        at: usize,
        out: &mut [f32],
    ) {
        let mut groups = &self.groups[..];
        for ((out, slice), at) in out
            .chunks_exact_mut(SLICE)
            .zip(&self.slices)
            .zip((at..).step_by(SLICE))
        {
            let here = load(simd, vector, at);
            let mut sum = f32x16::splat(simd, 0.0);
            let own;
            (own, groups) = groups.split_at(slice.groups as usize);
            for group in own {
                sum = (here - load(simd, vector, group.target as usize))
                    .mul_add(self.load(simd, group.weights), sum);
            }
            let result = match outcome {
                Outcome::Product => sum,
                Outcome::Residual(rhs) => load(simd, rhs, at) - sum,
                Outcome::Sweep(rhs, damping) => (load(simd, rhs, at) - sum)
                    .mul_add(self.load(simd, slice.inverse_diagonal) * damping, here),
            };
            result.store_slice(out);
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, vector: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &vector[at..at + SLICE])
}

/// The slice of `values` from `first` on, with zeros past their end.
#[inline(always)]
fn slice_of<T: Copy + Default>(values: &[T], first: usize) -> [T; SLICE] {
    let rest = values.get(first..).unwrap_or_default();
    rest.first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or_default()))
}
