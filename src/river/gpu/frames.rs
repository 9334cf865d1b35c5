//! A river inside the caller's own wgpu frame.

use std::sync::Arc;

use bytemuck::Zeroable;

use super::Resident;
use super::layout::Control;
use crate::gpu::{Gpu, GpuField, ReadBack};
use crate::river::changes::Change;
use crate::river::clock;
use crate::river::domain::Domain;
use crate::river::{River, RiverEdges, RiverMap, RiverSource};
use crate::{Obstacle, Raster, Result, Shape, check};

/// A frame records this many times the steps that it expects to need, and two more.
const STEP_MARGIN: f64 = 1.5;
/// And never more than this.
const MAX_STEPS_PER_FRAME: f64 = 2048.0;

/// A river that is stepped and drawn on the GPU. Its calls record work and never wait; submit each
/// encoder, and in order.
///
/// The device chooses the steps, and the host records enough of them from the last pace that it has
/// heard of. If the water speeds up by more than half within a few frames, it is late for as many, and
/// then catches up. Otherwise it is the water of a [`River`] on that device.
///
/// ```
/// use eddyline::{Backend, Gpu, GpuRiver, Grid, River, RiverSource, RiverSpec, Shape};
///
/// let spring = RiverSource::new(Shape::circle([8.0, 8.0], 1.0), 2.0);
/// let grid = Grid::new([32, 32], [0.0, 0.0], [16.0, 16.0])?;
/// let settled = River::new(&RiverSpec::default().with_source(spring), &[], &grid, &Backend::cpu())?;
///
/// let gpu = Gpu::new()?;
/// let mut river = GpuRiver::new(&gpu, &settled)?;
/// let mut frame = gpu.device().create_command_encoder(&Default::default());
/// river.update(&mut frame, 1.0 / 60.0)?;
/// // Draw from `river.field()` here.
/// gpu.queue().submit([frame.finish()]);
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Debug)]
pub struct GpuRiver {
    resident: Resident,
    schedule: Schedule,
    /// The clock on its way to the host, and the tick that it should have reached.
    report: Option<(ReadBack, u64)>,
}

/// What the host knows of a run.
#[derive(Clone, Debug)]
struct Schedule {
    domain: Arc<Domain>,
    /// The tick of time zero, and the seconds since.
    zero: u64,
    time: f64,
    /// As last heard: the steps a second, and how many seconds late it was.
    rate: f64,
    lag: f64,
}

impl GpuRiver {
    /// Uploads `river` as it is now, from any back end, and compiles all that a run can need.
    ///
    /// # Errors
    /// If the device cannot hold it, or fails.
    pub fn new(gpu: &Gpu, river: &River) -> Result<Self> {
        let domain = &river.domain;
        let states = river.store.states(domain)?;
        let resident = Resident::new(gpu, domain, states.each_ref(), river.clock)?;
        resident.steps(domain, 0, 1)?;
        resident.show(domain)?;
        resident.displace(&Change {
            domain: domain.clone(),
            displacements: Vec::new(),
        })?;
        Ok(Self {
            resident,
            schedule: Schedule {
                domain: domain.clone(),
                zero: river.zero,
                time: river.time,
                rate: river.clock.rate,
                lag: 0.0,
            },
            report: None,
        })
    }

    /// Records the steps of a frame of any length, and then fills [`GpuRiver::field`].
    ///
    /// # Errors
    /// If `seconds` is negative, or the device fails.
    pub fn update(&mut self, encoder: &mut wgpu::CommandEncoder, seconds: f64) -> Result<()> {
        check::within("seconds", seconds, 0.0..=1e9)?;
        self.take_report()?;
        let Schedule {
            domain,
            zero,
            time,
            rate,
            lag,
        } = &self.schedule;
        check::time(time + seconds)?;
        let until = zero + clock::ticks(time + seconds);
        let expected = (seconds + lag) * rate.max(domain.min_rate);
        let steps = (STEP_MARGIN * expected + 2.0).min(MAX_STEPS_PER_FRAME);
        let mut dispatches = self.resident.steps(domain, until, steps as usize)?;
        dispatches.push(self.resident.show(domain)?);

        let gpu = self.resident.gpu();
        gpu.record(&dispatches, encoder);
        self.schedule.time += seconds;
        if self.report.is_none() {
            let bytes = 0..size_of::<Control>() as u64;
            self.report = Some((
                gpu.record_read(encoder, &self.resident.control, bytes)?,
                until,
            ));
        }
        Ok(())
    }

    fn take_report(&mut self) -> Result<()> {
        if let Some((report, until)) = self.report.take_if(|(report, _)| report.is_settled()) {
            let mut control = [Control::zeroed()];
            report.copy_to(&mut control)?;
            let clock = control[0].clock();
            self.schedule.rate = clock.rate;
            self.schedule.lag = clock::seconds(until.saturating_sub(clock.now));
        }
        Ok(())
    }

    /// The [five channels](crate::RiverSample::CHANNELS) of each cell, for a vertex shader to read or
    /// for [`GpuField::write_texture`].
    pub fn field(&self) -> &GpuField {
        &self.resident.field
    }

    /// As [`GpuField::use_buffer`], for that field.
    ///
    /// # Errors
    /// As for [`GpuField::use_buffer`].
    pub fn use_buffer(&mut self, buffer: &wgpu::Buffer) -> Result<()> {
        self.resident.field.use_buffer(buffer)
    }

    /// The water of the last frame that was submitted, for the depth and the velocity at any point. It
    /// works as [`GpuField::read_async`] does.
    ///
    /// # Errors
    /// If the device fails.
    pub fn read_async(&self) -> impl Future<Output = Result<RiverMap>> + use<> {
        let domain = self.schedule.domain.clone();
        let field = self.field().read_async();
        async move { Ok(RiverMap::new(domain, field.await?)) }
    }

    /// The time that the recorded frames reach, in seconds.
    pub fn time(&self) -> f64 {
        self.schedule.time
    }

    /// Records [`River::set_sources`].
    ///
    /// # Errors
    /// As for [`River::set_sources`].
    pub fn set_sources(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        sources: &[RiverSource],
    ) -> Result<()> {
        self.apply(encoder, self.schedule.domain.with_sources(sources)?)
    }

    /// Records [`River::set_edges`].
    ///
    /// # Errors
    /// As for [`River::set_edges`].
    pub fn set_edges(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        edges: RiverEdges,
    ) -> Result<()> {
        self.apply(encoder, self.schedule.domain.with_edges(edges)?)
    }

    /// Records [`River::set_obstacles`].
    ///
    /// # Errors
    /// As for [`River::set_obstacles`].
    pub fn set_obstacles(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        obstacles: &[Obstacle],
    ) -> Result<()> {
        self.apply(encoder, self.schedule.domain.with_obstacles(obstacles)?)
    }

    /// Records [`River::set_terrain`].
    ///
    /// # Errors
    /// As for [`River::set_terrain`].
    pub fn set_terrain(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        height_map: &Raster,
    ) -> Result<()> {
        self.apply(encoder, self.schedule.domain.with_terrain(height_map)?)
    }

    /// Records [`River::dig`].
    ///
    /// # Errors
    /// As for [`River::dig`].
    pub fn dig(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        shape: &Shape,
        depth: f64,
    ) -> Result<()> {
        self.apply(encoder, self.schedule.domain.dug(shape, depth)?)
    }

    fn apply(&mut self, encoder: &mut wgpu::CommandEncoder, change: Change) -> Result<()> {
        let dispatch = self.resident.change(&change)?;
        self.resident.gpu().record(&[dispatch], encoder);
        self.schedule.domain = change.domain;
        Ok(())
    }

    /// Records the making of a copy, which goes on exactly as this one does. Its field is filled by its
    /// next frame.
    ///
    /// # Errors
    /// If the device is out of memory.
    pub fn try_clone(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Self> {
        Ok(Self {
            resident: self.resident.duplicate(encoder)?,
            schedule: self.schedule.clone(),
            report: None,
        })
    }

    /// Records a rollback to `saved`, in this one's own buffers.
    ///
    /// # Errors
    /// If the two differ in their grids or their devices.
    pub fn restore(&mut self, encoder: &mut wgpu::CommandEncoder, saved: &Self) -> Result<()> {
        let is_alike = self.schedule.domain.grid() == saved.schedule.domain.grid()
            && self.resident.gpu().is(saved.resident.gpu());
        check::that(
            is_alike,
            "saved",
            "must be on the same grid and the same Gpu",
        )?;
        self.resident.restore(encoder, &saved.resident);
        self.schedule = saved.schedule.clone();
        self.report = None;
        Ok(())
    }
}
