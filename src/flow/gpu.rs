//! The host's side of `shaders/kernels/flow.wgsl`.

use glam::{DVec2, Vec2, Vec3Swizzles, Vec4Swizzles};

use super::current::HEADING_STEPS;
use super::turbulence::Drift;
use super::walls::Walls;
use super::{Flow, Moment, Scene};
use crate::gpu::{Binding, Dispatch, Domain, Fixed, Gpu, GpuField, Job, Scale, Shader, shader, shader_struct};
use crate::noise::gpu::Octave;
use crate::noise::lattice::MOST_LATTICES;
use crate::{Result, check};

pub(crate) static SHADER: Shader = shader!(
    "lib/fixed",
    "lib/perlin",
    "lib/flow",
    "lib/walls",
    "kernels/chunk",
    "kernels/octave",
    "kernels/flow_field",
    "kernels/flow"
);

shader_struct!(PerlinDrift { before: [u32; 3], before_weight: f32, after: [u32; 3], after_weight: f32 });

shader_struct!(Vortex { center: Fixed, per_radius: f32, speed: f32, _pad: [u32; 2] });
shader_struct!(Edge {
    start: Fixed,
    end: Fixed,
    tangent: [f32; 2],
    span: f32,
    swell: f32,
    bound: f32,
    count: u32,
    hollow: u32,
    _pad: u32,
});
shader_struct!(Map { scale: Scale, rate: [f32; 2], size: [u32; 2] });
shader_struct!(FlowParameters {
    domain: Domain,
    mask: Map,
    current: Map,
    drift: [f32; 3],
    floor: f32,
    octaves: u32,
    vortices: u32,
    edges: u32,
    walled: u32,
    band: f32,
    reach: f32,
    glide: f32,
    _pad: u32,
});

/// A [`Flow`] whose walls and current are on the GPU, to evaluate there frame after frame.
#[derive(Debug)]
pub struct GpuFlow {
    flow: Flow,
    uploaded: Uploaded,
}

impl GpuFlow {
    /// Uploads `flow`.
    ///
    /// # Errors
    /// If its mask or its current is larger than the device can bind.
    pub fn new(gpu: &Gpu, flow: &Flow) -> Result<Self> {
        Ok(Self { flow: flow.clone(), uploaded: Uploaded::new(gpu, &flow.0)? })
    }

    /// Records the work that fills `target` with the velocity at `time`. It needs a channel for each
    /// of the grid's dimensions.
    ///
    /// # Errors
    /// If `target` does not suit this flow, or the device fails.
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder, target: &GpuField, time: f64) -> Result<()> {
        let scene = &self.flow.0;
        check::time(time)?;
        target.check(scene.grid.dimensions(), scene.reach(), scene.grid.dimensions())?;
        Dispatch::record(&target.dispatches(&self.uploaded.velocity_job(&scene.at(time))?)?, encoder);
        Ok(())
    }
}

/// What of a scene does not change with time.
#[derive(Debug)]
pub(crate) struct Uploaded {
    gpu: Gpu,
    bindings: Vec<Binding>,
    /// Loop iterations in one evaluation.
    pub work: u64,
}

impl Uploaded {
    pub(crate) fn new(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        let (walls, current) = (scene.walls.as_ref(), scene.current.as_ref());
        let mask = walls.and_then(|walls| walls.mask.as_ref());
        let edges = walls.map(edges).unwrap_or_default();
        let vortex = |vortex: &super::Vortex| {
            let center = vortex.center.extend(0.0);
            let center = Fixed::new(if scene.grid.dimensions() == 2 { center } else { center.xzy() });
            Vortex { center, per_radius: vortex.radius.recip() as f32, speed: vortex.speed as f32, _pad: [0; 2] }
        };
        let per_cell = scene.grid.cell().xy().recip();
        let parameters = FlowParameters {
            domain: Domain::new(&scene.grid),
            mask: mask
                .map(|mask| Map::new(mask.rate, mask.shift, [mask.plane.width, mask.plane.height]))
                .unwrap_or_default(),
            current: current
                .map(|it| {
                    Map::new(per_cell, -scene.grid.origin().xy() * per_cell - 0.5, [it.cells.width, it.cells.height])
                })
                .unwrap_or_default(),
            drift: scene.uniform.as_vec3().into(),
            floor: scene.floor as f32,
            octaves: scene.octaves.len() as u32,
            vortices: scene.vortices.len() as u32,
            edges: edges.len() as u32,
            walled: walls.is_some().into(),
            band: walls.map_or(1.0, |walls| walls.band as f32),
            reach: walls.map_or(1.0, |walls| walls.reach as f32),
            glide: scene.glide() as f32,
            _pad: 0,
        };
        let cells = current.map_or(&[][..], |current| &current.cells.texels);
        let bindings = vec![
            gpu.uniform(&parameters)?,
            gpu.list(&scene.vortices.iter().map(vortex).collect::<Vec<_>>())?,
            gpu.list(&edges)?,
            gpu.list(mask.map_or(&[][..], |mask| &mask.plane.texels))?,
            gpu.list(&cells.iter().map(|cell| cell.xy()).collect::<Vec<Vec2>>())?,
            gpu.list(&cells.iter().map(|cell| (cell.zw() * HEADING_STEPS).round().as_i16vec2()).collect::<Vec<_>>())?,
            gpu.uniform_list(
                &scene.octaves.iter().map(|octave| Octave::new(&octave.lattice)).collect::<Vec<_>>(),
                MOST_LATTICES,
            )?,
        ];
        let work = 1 + scene.octaves.len() * (2 * scene.grid.dimensions() - 3) + scene.vortices.len() + 2 * edges.len();
        Ok(Self { gpu: gpu.clone(), bindings, work: work as u64 })
    }

    /// The bindings of `flow_field.wgsl`, which can then be read at each of up to three `moments`.
    pub(crate) fn bindings(&self, moments: &[Moment]) -> Result<Vec<Binding>> {
        let drift = |Drift { multipliers: [before, after], weights }| PerlinDrift {
            before,
            before_weight: weights[0] as f32,
            after,
            after_weight: weights[1] as f32,
        };
        let drifts: Vec<_> =
            moments.iter().flat_map(|moment| moment.drifts.as_flattened()).copied().map(drift).collect();
        Ok([&self.bindings[..], &[self.gpu.uniform_list(&drifts, 9 * MOST_LATTICES)?]].concat())
    }

    pub(super) fn velocity_job(&self, moment: &Moment) -> Result<Job> {
        let entry = if moment.scene.grid.dimensions() == 2 { "velocity_2d" } else { "velocity_3d" };
        Ok(Job { shader: &SHADER, entry, bindings: self.bindings(std::slice::from_ref(moment))?, work: self.work })
    }
}

impl Map {
    fn new(rate: DVec2, shift: DVec2, size: [usize; 2]) -> Self {
        Self {
            scale: Scale::new(rate.extend(0.0), shift.extend(0.0)),
            rate: rate.as_vec2().into(),
            size: size.map(|side| side as u32),
        }
    }
}

fn edges(walls: &Walls) -> Vec<Edge> {
    let outlines = walls.outlines.iter().flat_map(|outline| {
        let first = outline.vertices[0];
        let bound = (outline.bounds.1 - first).max(first - outline.bounds.0).max_element().min(1e18) as f32;
        outline.edges().map(move |(start, end)| Edge {
            start: Fixed::new(start.extend(0.0)),
            end: Fixed::new(end.extend(0.0)),
            tangent: (end - start).normalize_or(DVec2::X).as_vec2().into(),
            span: start.distance(end) as f32,
            swell: outline.swell as f32,
            bound,
            count: outline.vertices.len() as u32,
            hollow: outline.hollow.into(),
            _pad: 0,
        })
    });
    outlines.collect()
}
