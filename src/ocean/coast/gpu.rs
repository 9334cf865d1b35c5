//! The host's side of `shaders/kernels/coast.wgsl` and `coast_nodes.wgsl`.

use glam::DVec3;

use super::lattice::Lattice;
use super::{Conditions, Nearshore};
use crate::Result;
use crate::gpu::{
    Binding, Dispatch, Entry, Fixed, Gpu, Pool, Scale, Shader, shader, shader_struct,
};
use crate::ocean::Moment;

pub(crate) static SHADER: Shader = shader!(
    "lib/fixed",
    "lib/waves",
    "kernels/coast",
    "kernels/coast_nodes"
);
const WORKGROUP: usize = 64;

shader_struct!(CoastLattice {
    origin: Fixed,
    scale: Scale,
    rate: [f32; 2],
    size: [u32; 2]
});
shader_struct!(CoastConditions {
    shares: [f32; 2],
    load_factor: f32,
    swash: f32
});
shader_struct!(CoastFrame {
    conditions: CoastConditions,
    rate: [f32; 2],
    steps: [u32; 2],
    width: u32,
    nodes: u32,
    waves: u32,
    regular: u32,
    cover: u32,
    displacement: u32
});

impl CoastLattice {
    pub(crate) fn new(lattice: &Lattice) -> Self {
        let rate = lattice.cell.recip();
        Self {
            origin: Fixed::new(lattice.origin.extend(0.0)),
            scale: Scale::new(rate.extend(0.0), DVec3::NEG_ONE),
            rate: rate.as_vec2().into(),
            size: lattice.size.map(|size| size as u32),
        }
    }
}

impl From<Conditions> for CoastConditions {
    fn from(conditions: Conditions) -> Self {
        Self {
            shares: conditions.transition.shares(),
            load_factor: conditions.load_factor as f32,
            swash: conditions.swash as f32,
        }
    }
}

/// A coast on the GPU.
#[derive(Debug)]
pub(in crate::ocean) struct UploadedCoast {
    amplitudes: Binding,
    /// The sites, and then each step's exposures.
    sites: Binding,
    sums: wgpu::Buffer,
    /// Where its nodes start among the sea's: the cover, the displacement, and the velocity.
    pub first: usize,
}

impl UploadedCoast {
    pub(in crate::ocean) fn new(gpu: &Gpu, coast: &Nearshore, first: usize) -> Result<Self> {
        let mut sites: Vec<[f32; 4]> = bytemuck::cast_slice(coast.sites()).to_vec();
        for exposures in coast.exposures() {
            sites.extend_from_slice(bytemuck::cast_slice(exposures));
        }
        Ok(Self {
            amplitudes: gpu.list(&coast.solved().words)?,
            sites: gpu.list(&sites)?,
            sums: gpu.zeroed(4 * coast.lattice().len())?,
            first,
        })
    }

    /// Brings the cover and the displacement in `nodes` to `moment` or, with `rate`, the velocity.
    pub(in crate::ocean) fn update(
        &self,
        gpu: &Gpu,
        pool: &Pool,
        nodes: &wgpu::Buffer,
        moment: &Moment,
        rate: bool,
    ) -> Result<Vec<Dispatch>> {
        let Some(coast) = moment.ocean.coast() else {
            return Ok(Vec::new());
        };
        let lattice = coast.lattice();
        let len = lattice.len();
        let phasors = coast.phasors(moment.ocean, moment.transition, moment.time);
        let terms: Vec<_> = phasors
            .zip(coast.solved().scales.iter())
            .map(|(phasor, &scale)| if rate { phasor.rate() } else { phasor }.terms(scale))
            .map(|terms| glam::Vec3::from(terms).extend(0.0))
            .collect();
        let frame = Binding::uniform(&CoastFrame {
            conditions: coast.conditions(moment.ocean, moment.transition).into(),
            rate: lattice.cell.recip().as_vec2().into(),
            steps: [moment.transition.from, moment.transition.to]
                .map(|step| ((step + 1) * len) as u32),
            width: lattice.size[0] as u32,
            nodes: len as u32,
            waves: terms.len() as u32,
            regular: coast.regular() as u32,
            cover: self.first as u32,
            displacement: (self.first + len * (1 + usize::from(rate))) as u32,
        });
        let launch = |name, own: [Binding; 4], work: usize| {
            let bindings = [
                &[frame.clone(), Binding::Write(self.sums.clone())],
                &own[..],
            ]
            .concat();
            let workgroups = [len.div_ceil(WORKGROUP) as u32, 1, 1];
            gpu.dispatch(
                pool,
                &Entry::new(SHADER, name, &[]),
                &bindings,
                workgroups,
                (len * work) as u64,
            )
        };
        let for_sums = [
            self.amplitudes.clone(),
            Binding::list(&terms),
            Binding::Unused,
            Binding::Unused,
        ];
        let for_nodes = [
            Binding::Unused,
            Binding::Unused,
            self.sites.clone(),
            Binding::Write(nodes.clone()),
        ];
        Ok(vec![
            launch("sum_waves", for_sums, 1 + terms.len() / 4)?,
            launch("displace", for_nodes, 2)?,
        ])
    }
}
