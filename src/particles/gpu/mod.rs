//! The host's side of `shaders/kernels/particles.wgsl`.

mod launch;
pub(super) mod particles;
mod tasks;
pub(crate) mod uniforms;

use glam::{DVec3, Vec3, Vec4};
use uniforms::{Table, Terrain};

use super::Particle;
use super::body::{Body, Status};
use super::system::System;
use crate::gpu::{Gpu, GpuField, Shader, shader};
use crate::{Field, Result, Samples, Water, flow, ocean};

pub(crate) static SHADER: Shader = shader!(
    "lib/fixed",
    "lib/perlin",
    "lib/flow",
    "lib/shapes",
    "lib/walls",
    "lib/curve",
    "lib/easing",
    "lib/random",
    "kernels/chunk",
    "kernels/octave",
    "kernels/scenery",
    "kernels/flow_bindings",
    "kernels/flow_field",
    "kernels/flow_layers",
    "kernels/birth",
    "kernels/terrain",
    "kernels/sweep",
    "kernels/stepping",
    "kernels/particles"
);

/// Who steps the particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Caller {
    /// Calls that wait anyway, and so can compile a kernel when they first need it.
    Waiting,
    /// A game's frame, which must never stall.
    Frame,
}

/// The particles are the points of a field, which the kernels move in place.
#[derive(Debug)]
pub(super) struct Resident {
    pub field: GpuField,
    caller: Caller,
    flow: flow::gpu::Uploaded,
    appended: Appended,
    /// The ocean, and a query for each row.
    sea: Option<(ocean::gpu::Uploaded, GpuField)>,
    no_water: wgpu::Buffer,
}

/// What follows the flow's own words in the scenery.
#[derive(Clone, Debug)]
struct Appended {
    /// One for each emitter.
    tables: Vec<Table>,
    terrain: Terrain,
    river: Terrain,
}

fn upload_flow(
    gpu: &Gpu,
    system: &System,
    caller: Caller,
    before: Option<&flow::gpu::Uploaded>,
) -> Result<(flow::gpu::Uploaded, Appended)> {
    let mut words = flow::gpu::tables::Tables::new(&system.flow);
    let tables = system
        .sources
        .iter()
        .map(|source| Table::append(source, &mut words.scenery))
        .collect();
    let [terrain, river] = [&system.terrain, &system.river]
        .map(|heights| Terrain::append(heights.as_ref(), system.space, &mut words.scenery));
    let uploaded = flow::gpu::Uploaded::new(gpu, words)?;
    Ok((
        if caller == Caller::Frame {
            uploaded.for_frames(before)
        } else {
            uploaded
        },
        Appended {
            tables,
            terrain,
            river,
        },
    ))
}

impl Resident {
    pub(super) fn new(gpu: &Gpu, system: &System, caller: Caller) -> Result<Self> {
        let unborn_bodies = system
            .sources
            .iter()
            .flat_map(|it| (0..it.rows().len()).map(|row| it.start_position(system.space, row)));
        let unborn_bodies = Samples::of_coordinates(
            unborn_bodies
                .flat_map(|start_position| start_position.to_array())
                .collect(),
            3,
        );
        let field = GpuField::with_stride(
            gpu,
            &unborn_bodies,
            Particle::CHANNELS,
            0,
            Some(&|_| Vec4::ZERO),
        )?;
        let sea = system.ocean.as_ref().map(|(ocean, _)| -> Result<_> {
            let query_points = Samples::of_coordinates(vec![0.0; 2 * system.rows()], 2);
            // Cut into the same pieces as the particles.
            let queries = GpuField::with_stride(
                gpu,
                &query_points,
                Water::CHANNELS,
                4 * Particle::CHANNELS,
                None,
            )?;
            Ok((ocean::gpu::Uploaded::new(gpu, ocean)?, queries))
        });
        let (flow, appended) = upload_flow(gpu, system, caller, None)?;
        let resident = Self {
            field,
            caller,
            flow,
            appended,
            sea: sea.transpose()?,
            no_water: gpu.zeroed(0)?,
        };
        if caller == Caller::Frame {
            resident.compile(system)?;
        }
        Ok(resident)
    }

    /// Uploads the flow of `system`, and its emitters' tables.
    pub(super) fn update_flow(&mut self, system: &System) -> Result<()> {
        let (flow, appended) =
            upload_flow(self.field.gpu(), system, self.caller, Some(&self.flow))?;
        let is_new_kind = !flow.has_kernels_of(&self.flow);
        self.flow = flow;
        self.appended = appended;
        if is_new_kind && self.caller == Caller::Frame {
            self.compile(system)
        } else {
            Ok(())
        }
    }

    pub(super) fn update_ocean(&mut self, system: &System) -> Result<()> {
        match self.sea.as_mut().zip(system.ocean.as_ref()) {
            Some(((uploaded, _), (ocean, _))) => uploaded.update(ocean),
            None => Ok(()),
        }
    }

    /// Records the making of a copy.
    pub(super) fn duplicate(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Self> {
        let sea = self.sea.as_ref().map(|(uploaded, queries)| -> Result<_> {
            Ok((uploaded.duplicate()?, queries.duplicate(encoder)?))
        });
        Ok(Self {
            sea: sea.transpose()?,
            field: self.field.duplicate(encoder)?,
            caller: self.caller,
            flow: self.flow.clone(),
            appended: self.appended.clone(),
            no_water: self.no_water.clone(),
        })
    }

    /// Records a return to `saved`, which is the state of `system`.
    pub(super) fn restore(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        saved: &Self,
        system: &System,
    ) -> Result<()> {
        self.field.copy_states(encoder, &saved.field)?;
        self.flow = saved.flow.clone();
        self.appended.clone_from(&saved.appended);
        self.update_ocean(system)
    }

    /// Reads back each row's position and status, without its velocity.
    pub(super) async fn bodies(&self) -> Result<Vec<Body>> {
        let bodies = self.field.read_points(|position, state| Body {
            position,
            status: Status::from_code(state.w as u32),
            ..Body::default()
        });
        let bodies = bodies.await?;
        let living = bodies.iter().filter(|body| body.status != Status::Gone);
        check_range(living.map(|body| body.position)).map(|()| bodies)
    }

    /// Reads back what [`Resident::report`] wrote, from the world's origin.
    pub(super) fn read_report(&self) -> Result<Field> {
        let report = self.field.read()?;
        check_range(report.samples().map(|row| Vec3::from_slice(row).as_dvec3())).map(|()| report)
    }
}

/// Refuses positions at the end of the range of fixed point, where the kernels leave those that would
/// pass it.
fn check_range(mut positions: impl Iterator<Item = DVec3>) -> Result<()> {
    /// In metres, as in `shaders/kernels/birth.wgsl`.
    const MAX_DISTANCE: f64 = 2.1e9;
    if positions.any(|position| position.abs().max_element() > MAX_DISTANCE) {
        return Err(crate::gpu::failure(
            "a particle has gone more than 2.1e9 m from zero; give it a lifetime or bounds, or use the CPU back end",
        ));
    }
    Ok(())
}
