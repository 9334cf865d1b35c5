//! An ocean inside the caller's own wgpu frame.

use glam::Vec3;

use super::{Pass, Product, Uploaded, merge_foam};
use crate::clock::{Clock, ONE_BATCH};
use crate::gpu::{Dispatch, FieldReadBack, Gpu, GpuField, Output, WORK_PER_SUBMISSION};
use crate::ocean::foam::{FORGET, Tick};
use crate::ocean::{Layer, Ocean, Water};
use crate::{Mesh, Result, Samples, check};

/// Where the sea's values go in each vertex, in bytes. All are `f32`, at multiples of 4. The rest
/// of the vertex is left alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct VertexLayout {
    /// From one vertex to the next.
    pub stride: u32,
    /// The displaced position, from the mesh's origin: three values.
    pub position: u32,
    /// The unit normal: three values.
    pub normal: Option<u32>,
    /// The foam: one value.
    pub foam: Option<u32>,
}

impl VertexLayout {
    /// Vertices of `stride` bytes, with the position and the normal at these offsets and no foam.
    pub fn new(stride: u32, position: u32, normal: Option<u32>) -> Self {
        Self {
            stride,
            position,
            normal,
            foam: None,
        }
    }

    /// In words, with all ones for what is absent.
    fn words(self) -> Result<[u32; 4]> {
        check::that(
            self.stride.is_multiple_of(4) && self.stride <= 2048,
            "stride",
            "must be a multiple of 4, up to 2048",
        )?;
        let parts = [(Some(self.position), 12), (self.normal, 12), (self.foam, 4)];
        let mut ranges: Vec<_> = parts
            .iter()
            .filter_map(|&(start, len)| start.map(|start| (start, start.saturating_add(len))))
            .collect();
        ranges.sort_unstable();
        let fit = ranges
            .iter()
            .all(|&(start, end)| start.is_multiple_of(4) && end <= self.stride)
            && ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0);
        check::that(
            fit,
            "layout",
            "offsets must be multiples of 4, inside the stride, and must not overlap",
        )?;
        let word = |offset: Option<u32>| offset.map_or(u32::MAX, |offset| offset / 4);
        Ok([
            self.stride / 4,
            self.position / 4,
            word(self.normal),
            word(self.foam),
        ])
    }
}

/// An [`Ocean`] at fixed samples on the GPU. Its calls record work and never wait; submit each
/// encoder, and in order, since the foam's history stays on the GPU.
///
/// After a jump in time, lingering foam is replayed. If that is too much work for one submission,
/// the call submits the replay to the queue itself, in parts, and records only the frame.
#[derive(Debug)]
pub struct GpuSea {
    ocean: Ocean,
    uploaded: Uploaded,
    field: GpuField,
    clock: Clock,
    vertex: Option<[u32; 4]>,
}

impl GpuSea {
    /// Uploads `ocean` and `samples`, which are where the water rests.
    ///
    /// # Errors
    /// If the samples are not 2D or lie too far out, or the device is out of memory.
    pub fn new<'a>(gpu: &Gpu, ocean: &Ocean, samples: impl Into<Samples<'a>>) -> Result<Self> {
        Self::upload(gpu, ocean, &samples.into(), None)
    }

    /// Uploads `ocean` and `mesh`, for [`GpuSea::fill_vertices`].
    ///
    /// # Errors
    /// If the layout's parts overlap or are misaligned, or as for [`GpuSea::new`].
    pub fn for_mesh(gpu: &Gpu, ocean: &Ocean, mesh: &Mesh, layout: VertexLayout) -> Result<Self> {
        Self::upload(
            gpu,
            ocean,
            &mesh.into(),
            Some((mesh.positions(), layout.words()?)),
        )
    }

    fn upload(
        gpu: &Gpu,
        ocean: &Ocean,
        samples: &Samples,
        mesh: Option<(&[Vec3], [u32; 4])>,
    ) -> Result<Self> {
        samples.span().check(2, ocean.reach())?;
        let state = |index: usize| {
            mesh.map_or(Vec3::ZERO, |(positions, _)| positions[index])
                .extend(0.0)
        };
        let stride = mesh.map_or(0, |(_, vertex)| 4 * vertex[0] as usize);
        let field = GpuField::with_stride(gpu, samples, Ocean::CHANNELS, stride, Some(&state))?;
        let uploaded = Uploaded::new(gpu, ocean)?;
        let vertex = mesh.map(|(_, vertex)| vertex);
        Self {
            ocean: ocean.clone(),
            uploaded,
            field,
            clock: Clock::new(ocean.tick_interval()),
            vertex,
        }
        .prepared()
    }

    /// Compiles whatever a later frame may need, so that none stalls: a calm sea can rise and foam,
    /// and time can jump.
    fn prepared(self) -> Result<Self> {
        let tick = Tick {
            time: 0.0,
            fade: FORGET,
        };
        let product = if self.vertex.is_some() {
            Product::Vertex
        } else {
            Product::Field
        };
        self.pass(tick, product, Output::Values, &self.field)?;
        self.pass(tick, Product::FoamTick, Output::Values, &self.field)?;
        merge_foam(&self.field, &self.field, 0, 0.0)?;
        Ok(self)
    }

    /// Records the work that fills [`GpuSea::field`] with the surface at `time`.
    ///
    /// # Errors
    /// If the time is past 10⁹ s, or the device fails.
    pub fn encode(&mut self, encoder: &mut wgpu::CommandEncoder, time: f64) -> Result<()> {
        let dispatches = self.frame(time, Product::Field, Output::Values)?;
        self.field.gpu().record(&dispatches, encoder);
        Ok(())
    }

    /// Records the work that writes the displaced mesh at `time` into `vertices`, which needs the
    /// `STORAGE` usage.
    ///
    /// # Errors
    /// If this sea is not from [`GpuSea::for_mesh`], or the buffer is too small or lacks that
    /// usage.
    pub fn fill_vertices(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        vertices: &wgpu::Buffer,
        time: f64,
    ) -> Result<()> {
        let stride = self.vertex.map_or(0, |vertex| 4 * u64::from(vertex[0]));
        check::that(
            stride > 0,
            "vertices",
            "need a sea made by GpuSea::for_mesh",
        )?;
        self.field.check_buffer("vertices", vertices, stride)?;
        let dispatches = self.frame(time, Product::Vertex, Output::Buffer(vertices, stride))?;
        self.field.gpu().record(&dispatches, encoder);
        Ok(())
    }

    /// Records [`Ocean::query`] at the samples of `target`, which needs [`Water::CHANNELS`]
    /// channels.
    ///
    /// # Errors
    /// If `target` does not suit a query, or the device fails.
    pub fn encode_query(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        target: &GpuField,
        time: f64,
    ) -> Result<()> {
        check::time(time)?;
        target.check(2, self.ocean.reach(), Water::CHANNELS)?;
        target
            .gpu()
            .record(&self.uploaded.query(&self.ocean.at(time), target)?, encoder);
        Ok(())
    }

    /// The surface that [`GpuSea::encode`] fills, with [`Ocean::CHANNELS`] channels.
    pub fn field(&self) -> &GpuField {
        &self.field
    }

    /// As [`GpuField::use_buffer`], for that field.
    ///
    /// # Errors
    /// As for [`GpuField::use_buffer`].
    pub fn use_buffer(&mut self, buffer: &wgpu::Buffer) -> Result<()> {
        self.field.use_buffer(buffer)
    }

    /// As [`Ocean::set_amplitude`], from the next frame on. It needs no new pipeline.
    ///
    /// # Errors
    /// As for [`Ocean::set_amplitude`].
    pub fn set_amplitude(&mut self, layer: Layer, amplitude: f64) -> Result<()> {
        self.ocean.set_amplitude(layer, amplitude)
    }

    /// As [`Sea::set_ocean`](crate::Sea::set_ocean). Other numbers need no new pipeline.
    ///
    /// # Errors
    /// As for [`Sea::set_ocean`](crate::Sea::set_ocean).
    pub fn set_ocean(&mut self, ocean: &Ocean) -> Result<()> {
        self.field.check(2, ocean.reach(), Ocean::CHANNELS)?;
        self.uploaded.update(ocean)?;
        self.clock.set_interval(ocean.tick_interval());
        self.ocean = ocean.clone();
        Ok(())
    }

    /// Records the making of a copy, which goes on exactly as this one does. Its field is filled by
    /// its next frame. If this one writes to a buffer of yours, so does the copy.
    ///
    /// # Errors
    /// If the device is out of memory.
    pub fn try_clone(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Self> {
        let uploaded = self.uploaded.duplicate()?;
        Ok(Self {
            ocean: self.ocean.clone(),
            uploaded,
            field: self.field.duplicate(encoder)?,
            ..*self
        })
    }

    /// Records a rollback to `saved`, in this one's own buffers.
    ///
    /// # Errors
    /// If the two are not copies of one sea, or the device is out of memory.
    pub fn restore(&mut self, encoder: &mut wgpu::CommandEncoder, saved: &Self) -> Result<()> {
        self.field.copy_states(encoder, &saved.field)?;
        self.set_ocean(&saved.ocean)?;
        self.clock = saved.clock;
        Ok(())
    }

    /// Submits the frame at `time`, and its read-back.
    pub(in crate::ocean) fn start_frame(&mut self, time: f64) -> Result<FieldReadBack> {
        check::time(time)?;
        let mut clock = self.clock;
        let (due, now) = self.ocean.ticks_due(&clock, time);
        let mut dispatches = clock.plan(due, ONE_BATCH, |steps| {
            self.ticks(&self.ocean.ticks(steps), &self.field)
        })?;
        dispatches.extend(self.pass(now, Product::Field, Output::Values, &self.field)?);
        self.field.gpu().start(&dispatches)?;
        self.clock = clock;
        self.field.start_read()
    }

    fn frame(&mut self, time: f64, product: Product, output: Output) -> Result<Vec<Dispatch>> {
        check::time(time)?;
        let mut clock = self.clock;
        let (due, now) = self.ocean.ticks_due(&clock, time);
        let last = self.pass(now, product, output, &self.field)?;
        let work: u64 = last.iter().map(|dispatch| dispatch.work).sum();
        let mut dispatches = clock.plan(due, ONE_BATCH, |steps| {
            let ticks = self.ocean.ticks(steps);
            let is_heavy = ticks.len() > 1 && work * (ticks.len() as u64 + 1) > WORK_PER_SUBMISSION;
            if is_heavy {
                self.catch_up(&ticks)
            } else {
                self.ticks(&ticks, &self.field)
            }
        })?;
        dispatches.extend(last);
        self.clock = clock;
        Ok(dispatches)
    }

    /// Submits `ticks` at once, and gives the little work that is left for the caller's encoder.
    ///
    /// That encoder may hold earlier frames that are not yet submitted, so the ticks run on a
    /// history of their own. Foam is a maximum over ticks, and the two histories merge exactly.
    fn catch_up(&self, ticks: &[Tick]) -> Result<Vec<Dispatch>> {
        let twin = self
            .field
            .gpu()
            .send(|encoder| self.field.with_own_states(encoder))?
            .1?;
        let mut afresh = ticks.to_vec();
        afresh[0].fade = FORGET;
        self.field.gpu().start(&self.ticks(&afresh, &twin)?)?;
        merge_foam(&self.field, &twin, ticks.len(), ticks[0].fade)
    }

    fn ticks(&self, ticks: &[Tick], field: &GpuField) -> Result<Vec<Dispatch>> {
        let passes = ticks
            .iter()
            .map(|&tick| self.pass(tick, Product::FoamTick, Output::Values, field));
        Ok(passes.collect::<Result<Vec<_>>>()?.concat())
    }

    fn pass(
        &self,
        tick: Tick,
        product: Product,
        output: Output,
        field: &GpuField,
    ) -> Result<Vec<Dispatch>> {
        let pass = Pass {
            product,
            foam_fade: tick.fade,
            vertex: self.vertex.unwrap_or_default(),
            output,
        };
        self.uploaded.run(&self.ocean.at(tick.time), pass, field)
    }
}
