//! The host's side of `shaders/kernels/river.wgsl`.

pub(super) mod frames;
pub(crate) mod layout;
mod waiting;

use layout::{Control, RiverParameters};
pub(super) use waiting::Waiting;

use super::RiverSample;
use super::changes::Change;
use super::clock::Clock;
use super::domain::Domain;
use super::padded::State;
use crate::Result;
use crate::gpu::{Binding, Dispatch, Entry, Gpu, GpuField, Pool, Shader, failure, shader};

pub(crate) static SHADER: Shader = shader!("kernels/river");

/// About what one of a step's two kernels costs in a cell, in octaves of noise.
const WORK_PER_CELL: u64 = 2;

/// A river's buffers.
#[derive(Debug)]
pub(super) struct Resident {
    cells: wgpu::Buffer,
    faces: wgpu::Buffer,
    control: wgpu::Buffer,
    /// A change replaces it, so that steps which are already recorded keep the land that they had.
    land: wgpu::Buffer,
    pub field: GpuField,
    pool: Pool,
}

/// The shader's entry points.
enum Kernel {
    Continuity,
    Momentum,
    Show,
    Displace(Binding),
}

impl Resident {
    pub(super) fn new(
        gpu: &Gpu,
        domain: &Domain,
        states: [&State<f32>; 2],
        clock: Clock,
    ) -> Result<Self> {
        let parameters = RiverParameters::new(domain, 0);
        let bytes = layout::largest_buffer(&parameters);
        let max_tiles = gpu.device().limits().max_compute_workgroups_per_dimension;
        if bytes > gpu.binding_limit() || parameters.tiles.into_iter().any(|it| it > max_tiles) {
            return Err(failure(format!(
                "this river needs a binding of {} MiB and {:?} workgroups, which is more than the \
                 device allows; use the CPU back end",
                bytes.div_ceil(1 << 20),
                parameters.tiles
            )));
        }
        Ok(Self {
            cells: gpu.storage(&layout::cells(states))?,
            faces: gpu.storage(&layout::faces(states))?,
            control: gpu.storage(&Control::words(clock, &parameters))?,
            land: gpu.storage(&layout::land(domain))?,
            field: GpuField::new(gpu, domain.grid(), RiverSample::CHANNELS)?,
            pool: Pool::default(),
        })
    }

    fn gpu(&self) -> &Gpu {
        self.field.gpu()
    }

    /// Records the making of a copy.
    pub(super) fn duplicate(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Self> {
        let like = |buffer: &wgpu::Buffer| self.gpu().zeroed(buffer.size() as usize / 4);
        let mut copy = Self {
            cells: like(&self.cells)?,
            faces: like(&self.faces)?,
            control: like(&self.control)?,
            land: self.land.clone(),
            field: self.field.duplicate(encoder)?,
            pool: Pool::default(),
        };
        copy.restore(encoder, self);
        Ok(copy)
    }

    /// Records a return to `saved`, which has the same size.
    pub(super) fn restore(&mut self, encoder: &mut wgpu::CommandEncoder, saved: &Self) {
        let own = [&self.cells, &self.faces, &self.control];
        for (own, saved) in own
            .into_iter()
            .zip([&saved.cells, &saved.faces, &saved.control])
        {
            encoder.copy_buffer_to_buffer(saved, 0, own, 0, own.size());
        }
        self.replace_land(saved.land.clone());
    }

    /// The pool's bind groups would keep the old land alive.
    fn replace_land(&mut self, land: wgpu::Buffer) {
        if land != self.land {
            self.land = land;
            self.pool = Pool::default();
        }
    }

    /// The work of up to `steps` steps toward the tick `until`.
    pub(super) fn steps(&self, domain: &Domain, until: u64, steps: usize) -> Result<Vec<Dispatch>> {
        let parameters = RiverParameters::new(domain, until);
        let step = [
            self.launch(Kernel::Continuity, &parameters)?,
            self.launch(Kernel::Momentum, &parameters)?,
        ];
        Ok(step.iter().cycle().take(2 * steps).cloned().collect())
    }

    /// The work of filling the field, after at least one of those steps.
    pub(super) fn show(&self, domain: &Domain) -> Result<Dispatch> {
        self.launch(Kernel::Show, &RiverParameters::new(domain, 0))
    }

    /// Uploads the new land, and gives the work that must come before the next step.
    pub(super) fn change(&mut self, change: &Change) -> Result<Dispatch> {
        let land = self.gpu().storage(&layout::land(&change.domain))?;
        let dispatch = self.displace(change)?;
        self.replace_land(land);
        Ok(dispatch)
    }

    pub(super) fn displace(&self, change: &Change) -> Result<Dispatch> {
        let parameters = RiverParameters {
            rate_factor: change.rate_factor() as f32,
            displacements: change.displacements.len() as u32,
            ..RiverParameters::new(&change.domain, 0)
        };
        let list = self.gpu().list(&layout::displacements(change))?;
        self.launch(Kernel::Displace(list), &parameters)
    }

    fn launch(&self, kernel: Kernel, parameters: &RiverParameters) -> Result<Dispatch> {
        /// As in the shader.
        const DISPLACEMENTS_PER_WORKGROUP: u32 = 64;
        let land = Binding::Read(self.land.clone());
        let control = Binding::Write(self.control.clone());
        let [columns, rows] = parameters.tiles;
        let (name, own, workgroups) = match kernel {
            Kernel::Continuity => ("continuity", vec![land, control], [columns, rows, 1]),
            Kernel::Momentum => ("momentum", vec![land, control], [columns, rows, 1]),
            Kernel::Show => {
                let shown = Binding::Write(self.field.piece(0)[1].clone());
                (
                    "show",
                    vec![land, Binding::Unused, shown],
                    [columns, rows, 1],
                )
            }
            Kernel::Displace(list) => {
                let groups = parameters.displacements / DISPLACEMENTS_PER_WORKGROUP + 1;
                let side = groups.isqrt();
                let own = vec![Binding::Unused, control, Binding::Unused, list];
                ("displace", own, [side, groups.div_ceil(side), 1])
            }
        };
        let shared = vec![
            Binding::uniform(parameters),
            Binding::Write(self.cells.clone()),
            Binding::Write(self.faces.clone()),
        ];
        self.gpu().dispatch(
            &self.pool,
            &Entry::new(SHADER, name, &[]),
            &[shared, own].concat(),
            workgroups,
            WORK_PER_CELL * self.field.len() as u64,
        )
    }
}
