//! The solver's schedule as dispatches of `shaders/kernels/solver.wgsl`.

use std::collections::HashMap;
use std::ops::Range;

use super::layout::{Numbering, Part};
use crate::Result;
use crate::flow::solver::hierarchy::Hierarchy;
use crate::flow::solver::schedule::{DAMPING, OVERCORRECTION, Step, iteration};
use crate::gpu::{Binding, Dispatch, Entry, Gpu, Pool, Shader, failure, shader, shader_struct};

pub(crate) static SHADER: Shader = shader!("kernels/solver");

/// This must match `shaders/kernels/solver.wgsl`.
const WORKGROUP: usize = 256;
const MAX_SWEEPS: usize = 256;
/// One workgroup takes the levels from the first that has no more nodes than this.
const MAX_WORKGROUP_NODES: usize = 1024;
/// Each fine level has twice the dispatches of the last. After this many, one workgroup takes
/// larger levels too.
const MAX_FINE_LEVELS: usize = 4;
/// One workgroup takes no level with more nodes than this. Each level has at most a quarter of the
/// last one's nodes, so their steps fit [`MAX_SWEEPS`].
const MAX_COARSE_NODES: usize = 8192;
/// The most workgroups in a dispatch: enough to fill a card, and few enough for one workgroup to
/// add up their sums.
const MAX_WORKGROUPS: usize = 1024;
/// A large level is uploaded in parts of at most this many words, so that the host never holds all
/// of it twice.
const MAX_PART_WORDS: usize = 1 << 25;
/// The first entries of `sums` are the levels' scalars.
const MAX_LEVELS: usize = 32;

shader_struct!(Sweep {
    kind: u32,
    nodes: u32,
    first: u32,
    arrays: u32,
    input: u32,
    result: u32,
    factor: f32,
    level: u32,
    shares: u32,
    span: u32,
    is_first: u32,
    is_last: u32,
    is_outer: u32,
    later: u32,
    padding: [u32; 2],
});

/// This must match `shaders/kernels/solver.wgsl`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Relax,
    Residual,
    Matvec,
    Reduce,
    Advance,
    Gather,
    Prolong,
    Invert,
    Load,
    Unload,
}

/// The two vectors of a level that other nodes read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Vector {
    Z,
    T,
}

/// A step of the shader, on a whole level.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operation {
    level: usize,
    kind: Kind,
    input: Vector,
    result: Vector,
    is_first: bool,
    /// The bits of an `f32`.
    factor: u32,
}

impl Operation {
    fn new(level: usize, kind: Kind, [input, result]: [Vector; 2], factor: f32) -> Self {
        Self {
            level,
            kind,
            input,
            result,
            is_first: false,
            factor: factor.to_bits(),
        }
    }

    /// The first sweep of a smoothing needs no neighbour, so whatever makes a residual does that
    /// sweep too.
    fn of_step(level: usize, step: Step) -> Vec<Self> {
        use Vector::{T, Z};
        let here = |kind, vectors, factor| Self::new(level, kind, vectors, factor);
        match step {
            Step::Presmooth => vec![here(Kind::Relax, [Z, T], DAMPING[1])],
            Step::Restrict => {
                vec![
                    here(Kind::Residual, [T, Z], 0.0),
                    Self::new(level + 1, Kind::Gather, [Z, Z], DAMPING[0]),
                ]
            }
            Step::Invert => vec![here(Kind::Invert, [T, Z], 0.0)],
            Step::Prolong => vec![here(Kind::Prolong, [Z, T], OVERCORRECTION)],
            Step::Postsmooth => vec![
                here(Kind::Relax, [T, Z], DAMPING[1]),
                here(Kind::Relax, [Z, T], DAMPING[0]),
            ],
            Step::Advance { first } => [Kind::Matvec, Kind::Reduce, Kind::Advance]
                .map(|kind| Self {
                    is_first: first,
                    ..here(kind, [T, Z], DAMPING[0])
                })
                .into(),
        }
    }

    /// The level of its input, and which of a part's windows that is.
    fn input_level(self) -> (usize, usize) {
        match self.kind {
            Kind::Gather => (self.level - 1, 0),
            Kind::Prolong => (self.level + 1, 2),
            _ => (self.level, 1),
        }
    }

    /// As one workgroup would run it, and with no input or result yet.
    fn sweep(self, part: &Part) -> Sweep {
        Sweep {
            kind: self.kind as u32,
            nodes: part.nodes.len() as u32,
            first: part.nodes.start as u32,
            arrays: part.arrays as u32,
            factor: f32::from_bits(self.factor),
            level: self.level as u32,
            shares: MAX_LEVELS as u32,
            span: part.nodes.len().max(1) as u32,
            is_first: self.is_first.into(),
            is_last: (self.level > 0 && !self.is_first).into(),
            ..Sweep::default()
        }
    }
}

/// A system on the device, and the dispatches that solve it.
pub(super) struct Plan {
    /// The cell of each of the finest level's nodes.
    pub cells: Vec<u32>,
    /// A value for each of the finest level's nodes. It takes the residual for `load`, and holds
    /// the solution after `unload`.
    pub vector: wgpu::Buffer,
    pub load: Vec<Dispatch>,
    pub first_iteration: Vec<Dispatch>,
    pub later_iteration: Vec<Dispatch>,
    pub unload: Vec<Dispatch>,
}

impl Plan {
    pub(super) fn new(gpu: &Gpu, hierarchy: &Hierarchy) -> Result<Self> {
        let mut numbering = Numbering::new(hierarchy);
        let mut planner = Planner::new(gpu, &numbering)?;
        let mut of_iteration = |first: bool| {
            let mut steps = Vec::new();
            iteration(0, hierarchy.coarsest(), first, &mut steps);
            let operations: Vec<_> = steps
                .into_iter()
                .flat_map(|(level, step)| Operation::of_step(level, step))
                .collect();
            planner.dispatches(&operations)
        };
        let first_iteration = of_iteration(true)?;
        let later_iteration = of_iteration(false)?;
        let [load, unload] = [Kind::Load, Kind::Unload]
            .map(|kind| planner.fine(Operation::new(0, kind, [Vector::T, Vector::Z], DAMPING[0])));
        Ok(Self {
            cells: numbering.nodes.swap_remove(0),
            vector: planner.vectors[0][0].clone(),
            load: load?,
            first_iteration,
            later_iteration,
            unload: unload?,
        })
    }
}

struct Planner<'a> {
    gpu: &'a Gpu,
    /// The parts of each fine level, each with its buffer.
    fine: Vec<Vec<(Part, wgpu::Buffer)>>,
    /// The levels after the fine ones, which share one buffer.
    coarse: Vec<Part>,
    coarse_buffer: wgpu::Buffer,
    /// The z and t of each fine level, and of the first coarse one.
    vectors: Vec<[wgpu::Buffer; 2]>,
    sums: wgpu::Buffer,
    most_workgroups: usize,
    /// The dispatches that have been planned, by their first operation.
    planned: HashMap<Operation, Vec<Dispatch>>,
}

impl<'a> Planner<'a> {
    fn new(gpu: &'a Gpu, numbering: &Numbering) -> Result<Self> {
        let max_words = (gpu.binding_limit() / 4).min(MAX_PART_WORDS);
        let coarsest = numbering.nodes.len() - 1;
        let len = |level: usize| numbering.nodes[level].len();
        let is_coarse = |&level: &usize| {
            let words = || {
                (level..=coarsest)
                    .map(|level| numbering.words(level, 0..len(level)))
                    .sum::<usize>()
            };
            let most_nodes = if level < MAX_FINE_LEVELS {
                MAX_WORKGROUP_NODES
            } else {
                MAX_COARSE_NODES
            };
            len(level) <= most_nodes && len(level - 1) <= max_words && words() <= max_words
        };
        let first_coarse = (1..coarsest).find(is_coarse).unwrap_or(coarsest);
        let upload = |level: usize, nodes: Range<usize>| {
            let mut words = Vec::with_capacity(numbering.words(level, nodes.clone()));
            let part = numbering.lay_out(&mut words, level, nodes, false);
            Ok((part, gpu.storage(&words)?))
        };
        let fine_level = |level| {
            numbering
                .cut(level, max_words)
                .into_iter()
                .map(|nodes| upload(level, nodes))
                .collect()
        };
        let fine: Vec<Vec<_>> = (0..first_coarse).map(fine_level).collect::<Result<_>>()?;
        let mut words = Vec::new();
        let coarse = (first_coarse..=coarsest)
            .map(|level| numbering.lay_out(&mut words, level, 0..len(level), true))
            .collect();
        let vectors =
            (0..=first_coarse).map(|level| Ok([gpu.zeroed(len(level))?, gpu.zeroed(len(level))?]));
        let most_workgroups =
            MAX_WORKGROUPS.min(gpu.device().limits().max_compute_workgroups_per_dimension as usize);
        let most_parts = fine.iter().map(Vec::len).max().unwrap_or(0).max(1);
        Ok(Self {
            gpu,
            coarse,
            coarse_buffer: gpu.storage(&words)?,
            vectors: vectors.collect::<Result<_>>()?,
            sums: gpu.zeroed(4 * (MAX_LEVELS + most_parts * most_workgroups))?,
            most_workgroups,
            fine,
            planned: HashMap::new(),
        })
    }

    fn dispatches(&mut self, operations: &[Operation]) -> Result<Vec<Dispatch>> {
        let first_coarse = self.fine.len();
        let mut dispatches = Vec::new();
        for run in operations.chunk_by(|a, b| a.level.min(b.level) >= first_coarse) {
            if !self.planned.contains_key(&run[0]) {
                let planned = if run[0].level < first_coarse {
                    self.fine(run[0])?
                } else {
                    vec![self.coarse(run)?]
                };
                self.planned.insert(run[0], planned);
            }
            dispatches.extend_from_slice(&self.planned[&run[0]]);
        }
        Ok(dispatches)
    }

    /// A dispatch for each part of the level, or one for all to reduce their sums.
    fn fine(&self, operation: Operation) -> Result<Vec<Dispatch>> {
        /// The fewest nodes that a workgroup takes. Fewer would not repay its barriers.
        const MIN_SPAN: usize = 4 * WORKGROUP;
        let entry = Entry::new(SHADER, "fine_step", &[("KIND", operation.kind as u32)]);
        let (input_level, window) = operation.input_level();
        let parts = &self.fine[operation.level];
        let mut dispatches = Vec::new();
        let mut shares = 0;
        for (index, (part, buffer)) in parts.iter().enumerate() {
            let span = part
                .nodes
                .len()
                .div_ceil(self.most_workgroups)
                .next_multiple_of(MIN_SPAN);
            let mut workgroups = part.nodes.len().div_ceil(span);
            let window = part.windows[window].clone();
            let mut sweep = Sweep {
                input: (window.start as u32).wrapping_neg(),
                span: span as u32,
                ..operation.sweep(part)
            };
            let earlier_shares = shares;
            shares += workgroups as u32;
            if operation.kind != Kind::Reduce {
                sweep.shares += earlier_shares;
            } else if index + 1 == parts.len() {
                sweep = Sweep {
                    nodes: shares,
                    span: shares,
                    ..sweep
                };
                workgroups = 1;
            } else {
                continue;
            }
            let bindings = [
                Binding::uniform_list(&[sweep], MAX_SWEEPS),
                Binding::Write(buffer.clone()),
                Binding::ReadRange(
                    self.vector(input_level, operation.input),
                    self.bytes(window)?,
                ),
                Binding::WriteRange(
                    self.vector(operation.level, operation.result),
                    self.bytes(part.nodes.clone())?,
                ),
                Binding::Write(self.sums.clone()),
            ];
            let work = sweep.nodes.into();
            dispatches.push(self.gpu.dispatch(
                &Pool::default(),
                &entry,
                &bindings,
                [workgroups as u32, 1, 1],
                work,
            )?);
        }
        Ok(dispatches)
    }

    /// One dispatch that gathers the last fine level's residual, runs `operations`, and leaves the
    /// first coarse level's x in its z.
    fn coarse(&self, operations: &[Operation]) -> Result<Dispatch> {
        let first_coarse = self.fine.len();
        let scratch = |level: usize, vector: Vector| {
            self.coarse[level - first_coarse].scratch_vectors()[vector as usize] as u32
        };
        let sweep = |operation: &Operation| {
            let input_level = operation.input_level().0;
            let is_outer = input_level < first_coarse;
            let sweep = operation.sweep(&self.coarse[operation.level - first_coarse]);
            Sweep {
                nodes: if operation.kind == Kind::Reduce {
                    1
                } else {
                    sweep.nodes
                },
                input: if is_outer {
                    0
                } else {
                    scratch(input_level, operation.input)
                },
                result: scratch(operation.level, operation.result),
                is_outer: is_outer.into(),
                ..sweep
            }
        };
        let unload = Operation::new(first_coarse, Kind::Unload, [Vector::T, Vector::Z], 0.0)
            .sweep(&self.coarse[0]);
        let mut sweeps: Vec<_> = operations.iter().map(sweep).chain([unload]).collect();
        sweeps[0].later = operations.len() as u32;
        let residual = self.vector(first_coarse - 1, Vector::Z);
        let bindings = [
            Binding::uniform_list(&sweeps, MAX_SWEEPS),
            Binding::Write(self.coarse_buffer.clone()),
            Binding::ReadRange(residual, self.bytes(0..self.coarse[0].windows[0].end)?),
            Binding::WriteRange(
                self.vector(first_coarse, Vector::Z),
                self.bytes(self.coarse[0].windows[1].clone())?,
            ),
            Binding::Write(self.sums.clone()),
        ];
        let work = sweeps.iter().map(|sweep| u64::from(sweep.nodes)).sum();
        self.gpu.dispatch(
            &Pool::default(),
            &Entry::new(SHADER, "coarse_steps", &[("IS_COARSE", 1)]),
            &bindings,
            [1; 3],
            work,
        )
    }

    fn vector(&self, level: usize, vector: Vector) -> wgpu::Buffer {
        self.vectors[level][vector as usize].clone()
    }

    /// The bytes of a vector that hold these nodes.
    fn bytes(&self, nodes: Range<usize>) -> Result<Range<u64>> {
        if 4 * nodes.len() > self.gpu.binding_limit() {
            return Err(failure(
                "a few rows of this grid are more than the device binds; use the CPU back end",
            ));
        }
        Ok(4 * nodes.start as u64..4 * nodes.end as u64)
    }
}
