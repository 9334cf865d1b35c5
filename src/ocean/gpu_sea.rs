//! An ocean inside the caller's own wgpu frame.

use glam::Vec3;

use super::foam::FoamClock;
use super::gpu::{Pass, Product, Uploaded};
use super::{Layer, Ocean, Water};
use crate::gpu::{Dispatch, FieldReadBack, Gpu, GpuField, Output};
use crate::{Mesh, Result, Samples, check};

/// Where the sea's values go in each vertex, in bytes. All are `f32`, at multiples of 4. The rest of
/// the vertex is left alone.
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
        Self { stride, position, normal, foam: None }
    }

    /// In words, with all ones for what is absent.
    fn words(self) -> Result<[u32; 4]> {
        check::that(
            self.stride.is_multiple_of(4) && self.stride <= 2048,
            "stride",
            "must be a multiple of 4, up to 2048",
        )?;
        let parts = [(Some(self.position), 12), (self.normal, 12), (self.foam, 4)];
        let mut ranges: Vec<_> =
            parts.iter().filter_map(|&(start, len)| start.map(|start| (start, start.saturating_add(len)))).collect();
        ranges.sort_unstable();
        let fit = ranges.iter().all(|&(start, end)| start.is_multiple_of(4) && end <= self.stride)
            && ranges.windows(2).all(|pair| pair[0].1 <= pair[1].0);
        check::that(fit, "layout", "offsets must be multiples of 4, inside the stride, and must not overlap")?;
        let word = |offset: Option<u32>| offset.map_or(u32::MAX, |offset| offset / 4);
        Ok([self.stride / 4, self.position / 4, word(self.normal), word(self.foam)])
    }
}

/// An [`Ocean`] at fixed samples on the GPU. Its calls record work and never wait; submit each
/// encoder, and in order, since the foam's history stays on the GPU.
#[derive(Debug)]
pub struct GpuSea {
    ocean: Ocean,
    uploaded: Uploaded,
    field: GpuField,
    clock: FoamClock,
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
        Self::upload(gpu, ocean, &mesh.into(), Some((mesh.positions(), layout.words()?)))
    }

    fn upload(gpu: &Gpu, ocean: &Ocean, samples: &Samples, mesh: Option<(&[Vec3], [u32; 4])>) -> Result<Self> {
        samples.span().check(2, ocean.reach())?;
        let state = |index: usize| mesh.map_or(Vec3::ZERO, |(positions, _)| positions[index]).extend(0.0);
        let stride = mesh.map_or(0, |(_, vertex)| 4 * vertex[0] as usize);
        let field = GpuField::with_stride(gpu, samples, Ocean::CHANNELS, stride, Some(&state))?;
        let (uploaded, vertex) = (Uploaded::new(gpu, ocean)?, mesh.map(|(_, vertex)| vertex));
        Ok(Self { ocean: ocean.clone(), uploaded, field, clock: FoamClock::default(), vertex })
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
    /// If this sea is not from [`GpuSea::for_mesh`], or the buffer is too small or lacks that usage.
    pub fn fill_vertices(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        vertices: &wgpu::Buffer,
        time: f64,
    ) -> Result<()> {
        let stride = self.vertex.map_or(0, |vertex| 4 * u64::from(vertex[0]));
        check::that(stride > 0, "vertices", "need a sea made by GpuSea::for_mesh")?;
        self.field.check_buffer("vertices", vertices, stride)?;
        let dispatches = self.frame(time, Product::Vertex, Output::Buffer(vertices, stride))?;
        self.field.gpu().record(&dispatches, encoder);
        Ok(())
    }

    /// Records [`Ocean::query`] at the samples of `target`, which needs [`Water::CHANNELS`] channels.
    ///
    /// # Errors
    /// If `target` does not suit a query, or the device fails.
    pub fn encode_query(&self, encoder: &mut wgpu::CommandEncoder, target: &GpuField, time: f64) -> Result<()> {
        check::time(time)?;
        target.check(2, self.ocean.reach(), Water::CHANNELS)?;
        target.gpu().record(&self.uploaded.query(&self.ocean.at(time), target)?, encoder);
        Ok(())
    }

    /// The surface that [`GpuSea::encode`] fills, with [`Ocean::CHANNELS`] channels.
    pub fn field(&self) -> &GpuField {
        &self.field
    }

    /// As [`GpuField::use_buffer`], for that field.
    ///
    /// # Errors
    /// As for that.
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

    /// Submits the frame at `time`, and its read-back.
    pub(super) fn start_frame(&mut self, time: f64) -> Result<FieldReadBack> {
        let dispatches = self.frame(time, Product::Field, Output::Values)?;
        self.field.gpu().start(&dispatches)?;
        self.field.start_read()
    }

    fn frame(&mut self, time: f64, product: Product, output: Output) -> Result<Vec<Dispatch>> {
        check::time(time)?;
        let (ticks, now) = self.clock.advance(&self.ocean, time);
        let mut dispatches = Vec::new();
        for (tick, product, output) in
            ticks.into_iter().map(|tick| (tick, Product::FoamTick, Output::Values)).chain([(now, product, output)])
        {
            let pass = Pass { product, foam_fade: tick.fade, vertex: self.vertex.unwrap_or_default(), output };
            dispatches.extend(self.uploaded.run(&self.ocean.at(tick.time), pass, &self.field)?);
        }
        Ok(dispatches)
    }
}
