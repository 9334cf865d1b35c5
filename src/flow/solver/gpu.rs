//! The host's side of `shaders/kernels/solver.wgsl`.

use std::collections::HashMap;

use super::Machine;
use super::hierarchy::Hierarchy;
use super::schedule::{DAMPING, OVERCORRECTION, Step, iteration};
use crate::Result;
use crate::gpu::{Binding, Dispatch, Entry, Gpu, Pool, Shader, shader, shader_struct};

pub(crate) static SHADER: Shader = shader!("kernels/solver");

/// As in the shader.
const WORKGROUP: usize = 128;
const MOST_GROUPS: usize = 1024;

shader_struct!(Sweep { nodes: u32, width: u32, span: u32, groups: u32, factor: f32 });

/// Whether the device binds the shader's eight buffers at once. A downlevel one does not, and the CPU solves for it.
pub(super) fn fits(gpu: &Gpu) -> bool {
    gpu.device().limits().max_storage_buffers_per_shader_stage >= 8
}

pub(super) struct Solver {
    gpu: Gpu,
    finest: Buffers,
    /// A run's first iteration, and any other.
    iterations: [Vec<Dispatch>; 2],
    len: usize,
}

/// Named as in [`Step`].
#[derive(Clone)]
struct Buffers {
    /// `links`, `weights` and `ground` in the shader.
    matrix: [Binding; 3],
    inverse_diagonal: Binding,
    r: wgpu::Buffer,
    x: wgpu::Buffer,
    d: wgpu::Buffer,
    q: wgpu::Buffer,
    z: wgpu::Buffer,
    t: wgpu::Buffer,
    sums: wgpu::Buffer,
}

impl Buffers {
    fn new(gpu: &Gpu, hierarchy: &Hierarchy, level: usize) -> Result<Self> {
        let matrix = match level.checked_sub(1).map(|index| &hierarchy.graphs[index]) {
            None => [
                gpu.list(&hierarchy.system.east)?,
                gpu.list(&hierarchy.system.south)?,
                gpu.list(&hierarchy.system.ground)?,
            ],
            Some(graph) => [
                gpu.list(&[&graph.starts[..], &graph.neighbours].concat())?,
                gpu.list(&graph.weights)?,
                gpu.list(&graph.ground)?,
            ],
        };
        // The coarsest level has its whole inverse in place of the diagonal's.
        let inverse_diagonal = gpu.list(if level == hierarchy.coarsest() {
            &hierarchy.inverse
        } else {
            &hierarchy.inverse_diagonals[level]
        })?;
        let vector = || gpu.zeroed(hierarchy.len(level) + usize::from(level > 0));
        let sums = gpu.zeroed(4 + 2 * MOST_GROUPS)?;
        Ok(Self {
            matrix,
            inverse_diagonal,
            r: vector()?,
            x: vector()?,
            d: vector()?,
            q: vector()?,
            z: vector()?,
            t: vector()?,
            sums,
        })
    }
}

struct Planner<'a> {
    gpu: &'a Gpu,
    hierarchy: &'a Hierarchy<'a>,
    levels: Vec<Buffers>,
}

impl Planner<'_> {
    /// A launch over the nodes of `level`. The slots are `input`, `other`, `third` and `result`.
    fn launch(
        &self,
        entry: &'static str,
        level: usize,
        factor: f32,
        slots: [&Binding; 3],
        result: &wgpu::Buffer,
    ) -> Result<Dispatch> {
        let (nodes, buffers) = (self.hierarchy.len(level), &self.levels[level]);
        let span = nodes.div_ceil(MOST_GROUPS).next_multiple_of(16 * WORKGROUP).max(WORKGROUP);
        let groups = nodes.div_ceil(span).max(1) as u32;
        let width = if level == 0 { self.hierarchy.system.width as u32 } else { 0 };
        let sweep = Binding::uniform(&Sweep { nodes: nodes as u32, width, span: span as u32, groups, factor });
        let written = [result, &buffers.sums].map(|buffer| Binding::Write(buffer.clone()));
        let bindings: Vec<_> =
            [&sweep].into_iter().chain(&buffers.matrix).chain(slots).chain(&written).cloned().collect();
        let workgroups = if entry.starts_with("settle") { 1 } else { groups };
        self.gpu.dispatch(
            &Pool::default(),
            &Entry::new(SHADER, entry, &[]),
            &bindings,
            [workgroups, 1, 1],
            nodes as u64 / 8,
        )
    }

    fn step(&self, level: usize, step: Step) -> Result<Vec<Dispatch>> {
        let Buffers { inverse_diagonal: scale, r, x, d, q, z, t, .. } = &self.levels[level];
        let read = |buffer: &wgpu::Buffer| Binding::Read(buffer.clone());
        let launch = |entry, factor, [input, other]: [&wgpu::Buffer; 2], result| {
            self.launch(entry, level, factor, [&read(input), &read(other), scale], result)
        };
        let launches = match step {
            Step::Presmooth => vec![launch("seed", DAMPING[0], [r, r], z), launch("relax", DAMPING[1], [z, r], t)],
            Step::Restrict => {
                let merge = &self.hierarchy.merges[level];
                let slots = [&read(z), &self.gpu.list(&merge.starts)?, &self.gpu.list(&merge.members)?];
                vec![
                    launch("residual", 0.0, [t, r], z),
                    self.launch("gather", level + 1, 0.0, slots, &self.levels[level + 1].r),
                ]
            }
            Step::Invert => vec![launch("invert", 0.0, [r, r], x)],
            Step::Prolong => {
                let parents = self.gpu.list(&self.hierarchy.merges[level].parents)?;
                vec![self.launch(
                    "prolong",
                    level,
                    OVERCORRECTION,
                    [&read(&self.levels[level + 1].x), &parents, scale],
                    t,
                )]
            }
            Step::Postsmooth => vec![launch("relax", DAMPING[1], [t, r], z), launch("relax", DAMPING[0], [z, r], t)],
            Step::Advance { first } => {
                let kept = if first { 0.0 } else { 1.0 };
                let mut launches = if first {
                    Vec::new()
                } else {
                    vec![launch("overlap", 0.0, [t, q], z), launch("settle_overlap", 0.0, [t, q], z)]
                };
                launches.extend([
                    launch("turn", kept, [t, t], d),
                    launch("respond", 0.0, [d, r], q),
                    launch("settle_stride", 0.0, [d, r], q),
                    launch("advance", kept, [d, d], x),
                    launch("reduce", 0.0, [q, q], r),
                ]);
                launches.extend(
                    (level == 0)
                        .then(|| [launch("overlap", 0.0, [r, r], z), launch("settle_norm", 0.0, [r, r], z)])
                        .into_iter()
                        .flatten(),
                );
                launches
            }
        };
        launches.into_iter().collect()
    }
}

impl Solver {
    pub(super) fn new(gpu: &Gpu, hierarchy: &Hierarchy) -> Result<Self> {
        let levels =
            (0..=hierarchy.coarsest()).map(|level| Buffers::new(gpu, hierarchy, level)).collect::<Result<_>>()?;
        let (planner, mut planned) = (Planner { gpu, hierarchy, levels }, HashMap::new());
        let mut iterations = [Vec::new(), Vec::new()];
        for (dispatches, first) in iterations.iter_mut().zip([true, false]) {
            let mut steps = Vec::new();
            iteration(0, hierarchy.coarsest(), first, &mut steps);
            for key @ (level, step) in steps {
                if let std::collections::hash_map::Entry::Vacant(entry) = planned.entry(key) {
                    entry.insert(planner.step(level, step)?);
                }
                dispatches.extend_from_slice(&planned[&key]);
            }
        }
        Ok(Self { gpu: gpu.clone(), finest: planner.levels[0].clone(), iterations, len: hierarchy.len(0) })
    }
}

impl Machine for Solver {
    const GAIN: f64 = 1e-4;

    fn start(&mut self, residual: Vec<f32>) -> Result<()> {
        self.gpu.write(&self.finest.r, &residual)
    }

    fn iterate(&mut self, first: bool, _: f64, _: &mut [f64]) -> Result<f64> {
        self.gpu.run(self.iterations[usize::from(!first)].clone())?;
        let mut squared_norm = [0f32];
        self.gpu.read(&self.finest.sums, &mut squared_norm)?;
        Ok(f64::from(squared_norm[0]).sqrt())
    }

    fn finish(&mut self, scale: f64, pressure: &mut [f64]) -> Result<()> {
        let mut solution = vec![0f32; self.len];
        self.gpu.read(&self.finest.x, &mut solution)?;
        pressure.iter_mut().zip(solution).for_each(|(pressure, x)| *pressure += scale * f64::from(x));
        Ok(())
    }
}
