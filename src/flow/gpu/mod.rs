//! The host's side of `shaders/kernels/flow.wgsl` and `flow_grid.wgsl`.

mod grid;
pub(crate) mod layers;
pub(super) mod solve;
pub(crate) mod tables;

use std::sync::Mutex;

use grid::FlowTables;
use tables::{EVOLVES, FlowParameters, Tables};

use crate::flow::{Flow, Moment};
use crate::gpu::{
    Binding, Dispatch, Entry, Gpu, GpuField, Job, MAX_LOOPS, Output, Owner, Pages, Shader, locked,
    shader,
};
use crate::noise::gpu::Octave;
use crate::noise::gpu::grid::MAX_RUN;
use crate::noise::lattice::MAX_LATTICES;
use crate::{Result, check};

pub(crate) static SHADER: Shader = shader!(
    "lib/fixed",
    "lib/perlin",
    "lib/flow",
    "lib/shapes",
    "lib/walls",
    "kernels/chunk",
    "kernels/octave",
    "kernels/draws",
    "kernels/scenery",
    "kernels/flow_bindings",
    "kernels/flow_field",
    "kernels/flow_layers",
    "kernels/flow",
    "kernels/tile",
    "kernels/separable",
    "kernels/flow_grid"
);

/// As in `shaders/kernels/flow_bindings.wgsl`: three moments of the most octaves, in a volume. They
/// fit the 16 KiB that any device binds as a uniform.
const MAX_DRIFTS: usize = 9 * MAX_LATTICES;
/// The words of vortices, edges and solids that fill the 16 KiB that any device binds as a uniform.
const MAX_SHAPE_WORDS: usize = 4096;

/// A [`Flow`] whose walls and current are on the GPU, to evaluate there frame after frame.
#[derive(Clone, Debug)]
pub struct GpuFlow {
    gpu: Gpu,
    flow: Flow,
    uploaded: Uploaded,
}

impl GpuFlow {
    /// Uploads `flow`.
    ///
    /// # Errors
    /// If its mask and its current are larger than all that the device can bind at once.
    pub fn new(gpu: &Gpu, flow: &Flow) -> Result<Self> {
        let uploaded = Uploaded::shared(gpu, flow)?.for_frames(None);
        Ok(Self {
            gpu: gpu.clone(),
            flow: flow.clone(),
            uploaded,
        })
    }

    /// Uploads `flow` in place of the one that it has, from the next call on. Other numbers need no
    /// new pipeline.
    ///
    /// # Errors
    /// As for [`GpuFlow::new`].
    pub fn set_flow(&mut self, flow: &Flow) -> Result<()> {
        self.uploaded = Uploaded::shared(&self.gpu, flow)?.for_frames(Some(&self.uploaded));
        self.flow = flow.clone();
        Ok(())
    }

    /// Records the work that fills `target` with the velocity at `time`. It needs a channel for
    /// each of the grid's dimensions.
    ///
    /// # Errors
    /// If `target` does not suit this flow, or the device fails.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &GpuField,
        time: f64,
    ) -> Result<()> {
        let scene = &self.flow.scene;
        check::time(time)?;
        target.check(
            scene.grid.dimensions(),
            scene.reach(),
            scene.grid.dimensions(),
        )?;
        target.gpu().record(
            &self.uploaded.velocity(&self.flow.at(time), target)?,
            encoder,
        );
        Ok(())
    }
}

/// What of a scene does not change with time.
#[derive(Clone, Debug)]
pub(crate) struct Uploaded {
    owner: Owner,
    parameters: Binding,
    octaves: Vec<Octave>,
    shapes: Binding,
    scenery: Pages,
    /// The shader's overrides.
    constants: Vec<(&'static str, u32)>,
    /// Whether a kernel for turbulence that evolves must be ready, though this holds still.
    may_evolve: bool,
    /// The loop iterations in one sample of the walls, and in one sample of the whole flow.
    pub wall_work: u64,
    pub work: u64,
    /// How many moments one launch can read.
    pub max_moments: usize,
}

/// A scene on the device that read it last, so that a run of bands or frames uploads it once.
pub(super) type LastUpload = Mutex<Option<(Gpu, Uploaded)>>;

impl Uploaded {
    pub(super) fn shared(gpu: &Gpu, flow: &Flow) -> Result<Self> {
        if let Some((_, uploaded)) = locked(&flow.last_upload)
            .as_ref()
            .filter(|(holder, _)| holder.is(gpu))
        {
            return Ok(uploaded.clone());
        }
        let uploaded = Self::new(gpu, Tables::of_scene(&flow.scene))?;
        *locked(&flow.last_upload) = Some((gpu.clone(), uploaded.clone()));
        Ok(uploaded)
    }

    pub(crate) fn new(gpu: &Gpu, tables: Tables) -> Result<Self> {
        let Tables {
            parameters,
            scenery,
            octaves,
            drifts,
            mut constants,
        } = tables;
        let shapes = Some(&scenery[..parameters.starts[2] as usize])
            .filter(|words| words.len() <= MAX_SHAPE_WORDS);
        constants.push(("FEW_SHAPES", shapes.is_some().into()));
        let FlowParameters {
            vortices,
            edges,
            solids,
            blobs,
            ..
        } = parameters;
        let wall_work = u64::from(1 + 2 * edges + solids);
        let work = wall_work + drifts as u64 + u64::from(vortices + solids + blobs);
        Ok(Self {
            owner: Owner::default(),
            may_evolve: false,
            parameters: gpu.constant_list(&[parameters], 1)?,
            shapes: gpu.constant_list(shapes.unwrap_or_default(), MAX_SHAPE_WORDS)?,
            scenery: Pages::new(gpu, &scenery)?,
            octaves,
            constants,
            wall_work,
            work,
            max_moments: MAX_DRIFTS / drifts.max(1),
        })
    }

    /// For a game's frames, in which no change of numbers may compile a pipeline. Turbulence that
    /// holds still has a faster kernel, so the other is compiled beside it, and is kept once it has
    /// been needed.
    pub(crate) fn for_frames(mut self, before: Option<&Self>) -> Self {
        let evolved = before.is_some_and(|before| before.constants.contains(&(EVOLVES, 1)));
        for (_, evolves) in self
            .constants
            .iter_mut()
            .filter(|constant| constant.0 == EVOLVES)
        {
            *evolves |= u32::from(evolved);
            self.may_evolve = *evolves == 0 && !self.octaves.is_empty();
        }
        self
    }

    pub(crate) fn has_kernels_of(&self, other: &Self) -> bool {
        self.constants == other.constants
    }

    /// A job for a kernel that reads this flow. `constants` are the kernel's own overrides.
    pub(crate) fn job(
        &self,
        shader: Shader,
        name: &'static str,
        constants: &[(&'static str, u32)],
        bindings: Vec<Binding>,
    ) -> Job {
        let mut entry = Entry::new(shader, name, &[&self.constants, constants].concat());
        entry.spare = self.may_evolve.then_some(EVOLVES);
        Job {
            owner: Some(self.owner.clone()),
            ..Job::new(entry, bindings, self.work)
        }
        .reading(&self.scenery)
    }

    /// What `flow_bindings.wgsl` binds, to read the flow at each of `moments`.
    pub(crate) fn bindings(&self, moments: &[Moment]) -> Vec<Binding> {
        self.bindings_with(&self.octaves, moments)
    }

    fn bindings_with(&self, octaves: &[Octave], moments: &[Moment]) -> Vec<Binding> {
        let drifts: Vec<_> = moments.iter().flat_map(tables::drifts).collect();
        vec![
            self.parameters.clone(),
            Binding::uniform_list(octaves, MAX_LATTICES),
            Binding::uniform_list(&drifts, MAX_DRIFTS),
            self.shapes.clone(),
        ]
    }

    /// The work that fills `target` with the velocity.
    pub(super) fn velocity(&self, moment: &Moment, target: &GpuField) -> Result<Vec<Dispatch>> {
        // A mask keeps the layers from being summed before they are sampled.
        let is_separable = target.is_grid() && !moment.scene.has_masked_curl();
        let name = if is_separable {
            "flow_on_grid"
        } else {
            "flow_at_points"
        };
        let (octaves, are_short) = Octave::all(
            moment.scene.octaves.iter().map(|octave| &octave.lattice),
            target,
        );
        let constants = [("UNROLLED", 1), ("SHORT_OFFSETS", are_short.into())];
        let job = self.job(
            SHADER,
            name,
            &constants,
            self.bindings_with(&octaves, std::slice::from_ref(moment)),
        );
        if is_separable {
            // A thread does the walls' loops once for each row of its run.
            let max_run = (MAX_LOOPS / (self.work + 2)).clamp(1, MAX_RUN as u64) as usize;
            target.grid_dispatches(job, &FlowTables::new(moment.scene, max_run), Output::Values)
        } else {
            target.dispatches(&job)
        }
    }
}
