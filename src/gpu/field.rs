//! Samples and their results on the GPU, cut into chunks that fit the device's limits.

use std::ops::Range;

use glam::{DVec3, Vec4};
use rayon::prelude::*;

use super::spares::Borrowed;
use super::tile_cache::KeptTiles;
use super::{
    Binding, Dispatch, Fixed, Gpu, Job, Output, Pool, WORK_PER_SUBMISSION, from_fixed,
    shader_struct, to_fixed,
};
use crate::samples::{Layout, Span, longest};
use crate::{Result, Samples, check};

/// The threads in a workgroup, as in `shaders/kernels/chunk.wgsl`.
pub(super) const WORKGROUP: usize = 64;

shader_struct!(Chunk {
    origin: Fixed,
    grid: [u32; 3],
    dimensions: u32,
    first: u32,
    start: u32,
    end: u32,
    states: u32
});

/// Gives each sample's first state, by its index.
pub(crate) type States<'a> = Option<&'a dyn Fn(usize) -> Vec4>;

/// Samples that have been uploaded once, and the GPU buffers that kernels fill at them.
///
/// A buffer holds `f32` values laid out as in [`Field`](crate::Field). There is one, unless the
/// field is larger than the device can bind.
#[derive(Debug)]
pub struct GpuField {
    gpu: Gpu,
    pub(super) shape: Vec<usize>,
    pub(super) channels: usize,
    span: Span,
    /// A grid's coordinates.
    axes: Option<[Vec<f64>; 3]>,
    /// If the samples are offsets: their origin, and the largest along any axis.
    offsets: Option<(DVec3, f64)>,
    has_states: bool,
    dimensions: usize,
    pieces: Vec<Piece>,
    /// The caller's buffer, which takes the place of the pieces' own.
    lent: Option<wgpu::Buffer>,
    pool: Pool,
    pub(super) tiles: KeptTiles,
}

#[derive(Debug)]
struct Piece {
    samples: Range<usize>,
    coordinates: wgpu::Buffer,
    /// How many words of the coordinates come before the states.
    states: usize,
    values: wgpu::Buffer,
    /// Keeps `values` out of the device's spares, if it came from them.
    _borrowed: Option<Borrowed>,
}

/// Where a field's values live.
#[derive(Clone, Copy, PartialEq)]
enum Memory {
    Zeroed,
    /// In spare buffers, for a field that is filled whole and read at once.
    Spare,
}

impl GpuField {
    /// Uploads `samples`, and allocates `channels` values for each.
    ///
    /// # Errors
    /// If the device is out of memory.
    pub fn new<'a>(gpu: &Gpu, samples: impl Into<Samples<'a>>, channels: usize) -> Result<Self> {
        Self::with_stride(gpu, &samples.into(), channels, 0, None)
    }

    /// Cuts the samples so that a piece also fits one binding at `stride` bytes a sample.
    pub(crate) fn with_stride(
        gpu: &Gpu,
        samples: &Samples,
        channels: usize,
        stride: usize,
        states: States,
    ) -> Result<Self> {
        Self::upload(gpu, samples, channels, stride, states, Memory::Zeroed)
    }

    /// A field that one blocking call fills and reads back.
    pub(crate) fn transient(gpu: &Gpu, samples: &Samples, channels: usize) -> Result<Self> {
        Self::upload(gpu, samples, channels, 0, None, Memory::Spare)
    }

    fn upload(
        gpu: &Gpu,
        samples: &Samples,
        channels: usize,
        stride: usize,
        states: States,
        memory: Memory,
    ) -> Result<Self> {
        check::within("channels", channels, 1..=16)?;
        let dimensions = samples.dimensions;
        let coordinate_bytes = if samples.axes().is_some() {
            0
        } else {
            8 * dimensions
        };
        let stride = (4 * channels)
            .max(coordinate_bytes + states.map_or(0, |_| size_of::<Vec4>()))
            .max(stride);
        // A multiple of 64 samples keeps every piece's offset in a caller's buffer aligned.
        let piece_len = (gpu.binding_limit() / stride / WORKGROUP).max(1) * WORKGROUP;
        let piece = |first: usize| {
            let range = first..samples.len().min(first + piece_len);
            let mut words = coordinate_words(samples, range.clone());
            let first_state = words.len();
            if let Some(state) = states {
                words.extend(
                    range
                        .clone()
                        .flat_map(|at| bytemuck::cast::<_, [i64; 2]>(state(at))),
                );
            }
            let coordinates = gpu.storage(&words)?;
            let len = range.len() * channels;
            let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
            let borrowed = (memory == Memory::Spare)
                .then(|| gpu.borrow(4 * len, usage))
                .transpose()?;
            let values = borrowed
                .as_deref()
                .cloned()
                .map_or_else(|| gpu.zeroed(len), Ok)?;
            Ok(Piece {
                values,
                _borrowed: borrowed,
                samples: range,
                coordinates,
                states: first_state,
            })
        };
        let pieces = (0..samples.len())
            .step_by(piece_len)
            .map(piece)
            .collect::<Result<_>>()?;
        Ok(Self {
            gpu: gpu.clone(),
            shape: samples.shape(),
            channels,
            span: samples.span(),
            axes: samples.axes().cloned(),
            offsets: match &samples.layout {
                Layout::Offsets(origin, offsets) => Some((*origin, longest(offsets))),
                _ => None,
            },
            has_states: states.is_some(),
            dimensions,
            pieces,
            lent: None,
            pool: Pool::default(),
            tiles: KeptTiles::default(),
        })
    }

    /// The same samples with states of their own, and records their copying. It shares this field's
    /// values.
    pub(crate) fn with_own_states(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Self> {
        let piece = |piece: &Piece| {
            let coordinates = self.gpu.zeroed(piece.coordinates.size() as usize / 4)?;
            Ok(Piece {
                samples: piece.samples.clone(),
                coordinates,
                states: piece.states,
                values: piece.values.clone(),
                _borrowed: None,
            })
        };
        let copy = Self {
            gpu: self.gpu.clone(),
            shape: self.shape.clone(),
            axes: self.axes.clone(),
            pieces: self.pieces.iter().map(piece).collect::<Result<_>>()?,
            lent: self.lent.clone(),
            pool: Pool::default(),
            tiles: self.tiles.clone(),
            ..*self
        };
        copy.copy_states(encoder, self).map(|()| copy)
    }

    /// As `with_own_states`, with values of its own too, unless they go to a caller's buffer. They
    /// start as zeros.
    pub(crate) fn duplicate(&self, encoder: &mut wgpu::CommandEncoder) -> Result<Self> {
        let mut copy = self.with_own_states(encoder)?;
        for piece in copy.pieces.iter_mut().filter(|_| self.lent.is_none()) {
            piece.values = self.gpu.zeroed(piece.samples.len() * self.channels)?;
        }
        Ok(copy)
    }

    /// Records the copying of the points and states of `saved` over its own.
    pub(crate) fn copy_states(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        saved: &Self,
    ) -> Result<()> {
        let is_related = self.tiles.is_shared_with(&saved.tiles);
        check::that(
            is_related,
            "saved",
            "must be a copy of this one, or of the same original",
        )?;
        for (own, saved) in self.pieces.iter().zip(&saved.pieces) {
            let bytes = own.coordinates.size().min(saved.coordinates.size());
            encoder.copy_buffer_to_buffer(&saved.coordinates, 0, &own.coordinates, 0, bytes);
        }
        Ok(())
    }

    /// Has kernels write straight into the start of the caller's `buffer` from now on. It needs the
    /// `STORAGE` usage and, for [`GpuField::read`], `COPY_SRC`.
    ///
    /// # Errors
    /// If it is too small, or lacks that usage.
    pub fn use_buffer(&mut self, buffer: &wgpu::Buffer) -> Result<()> {
        self.check_buffer("buffer", buffer, 4 * self.channels as u64)?;
        self.pieces
            .iter_mut()
            .for_each(|piece| piece.values = buffer.clone());
        self.lent = Some(buffer.clone());
        Ok(())
    }

    /// Refuses a caller's buffer that cannot take `stride` bytes a sample.
    pub(crate) fn check_buffer(&self, key: &str, buffer: &wgpu::Buffer, stride: u64) -> Result<()> {
        let size = buffer.size();
        let needed = stride * self.len() as u64;
        check::that(
            size >= needed,
            key,
            format_args!("has {size} bytes of the {needed} needed"),
        )?;
        check::that(
            buffer.usage().contains(wgpu::BufferUsages::STORAGE),
            key,
            "needs the STORAGE usage",
        )
    }

    /// Each buffer, with the samples that it holds. Its own have the usages `STORAGE`, `VERTEX` and
    /// `COPY_SRC`.
    pub fn buffers(&self) -> impl Iterator<Item = (Range<usize>, &wgpu::Buffer)> {
        let own = self
            .pieces
            .iter()
            .filter(|_| self.lent.is_none())
            .map(|piece| (piece.samples.clone(), &piece.values));
        own.chain(self.lent.iter().map(|buffer| (0..self.len(), buffer)))
    }

    pub(super) fn axes(&self) -> Option<&[Vec<f64>; 3]> {
        self.axes.as_ref()
    }

    /// If the samples are offsets: their origin, and the largest along any axis.
    pub(crate) fn offsets(&self) -> Option<(DVec3, f64)> {
        self.offsets
    }

    pub(crate) fn is_grid(&self) -> bool {
        self.axes.is_some()
    }

    /// The samples along each axis, or zeros for points.
    pub(super) fn grid_size(&self) -> [u32; 3] {
        self.axes()
            .map_or([0; 3], |axes| axes.each_ref().map(|axis| axis.len() as u32))
    }

    /// The samples that each piece holds.
    pub(super) fn piece_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.pieces.iter().map(|piece| piece.samples.clone())
    }

    /// Maps each 3D point, which a kernel may have moved, and its state.
    pub(crate) async fn read_points<T>(&self, map: impl Fn(DVec3, Vec4) -> T) -> Result<Vec<T>> {
        let mut all = Vec::with_capacity(self.len());
        for Piece {
            samples,
            coordinates,
            states,
            ..
        } in &self.pieces
        {
            let mut words = vec![0i64; states + 2 * samples.len()];
            self.gpu.read_async(coordinates, &mut words).await?;
            let (points, states) = words.split_at(*states);
            let pairs = points
                .as_chunks::<3>()
                .0
                .iter()
                .zip(states.as_chunks::<2>().0);
            all.extend(
                pairs.map(|(point, &state)| {
                    map(point.map(from_fixed).into(), bytemuck::cast(state))
                }),
            );
        }
        Ok(all)
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// What launches that serve this field borrow their bind groups from.
    pub(super) fn pool(&self) -> &Pool {
        &self.pool
    }

    /// A piece's coordinates and its values.
    pub(crate) fn piece(&self, index: usize) -> [&wgpu::Buffer; 2] {
        [&self.pieces[index].coordinates, &self.pieces[index].values]
    }

    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Refuses a formula that does not suit these samples and channels.
    pub(crate) fn check(&self, dimensions: usize, reach: f64, channels: usize) -> Result<()> {
        check::that(
            self.channels == channels,
            "channels",
            format_args!("must be {channels}, not {}", self.channels),
        )?;
        self.span.check(dimensions, reach)
    }

    pub(crate) fn dispatches(&self, job: &Job) -> Result<Vec<Dispatch>> {
        self.dispatches_to(job, Output::Values, 0..self.len(), |_| Vec::new())
    }

    /// The launches that run `job` on `samples`. `more` gives more bindings for each piece, which
    /// come after the job's own.
    pub(crate) fn dispatches_to(
        &self,
        job: &Job,
        output: Output,
        samples: Range<usize>,
        more: impl Fn(usize) -> Vec<Binding>,
    ) -> Result<Vec<Dispatch>> {
        job.check()?;
        let mut entry = job.entry.clone();
        // `chunk.wgsl` numbers the two layouts of offsets by their dimensions.
        let layout = if self.offsets.is_some() {
            self.dimensions as u32
        } else {
            self.is_grid().into()
        };
        entry.constants.push(("LAYOUT", layout));
        let max_groups = self
            .gpu
            .device()
            .limits()
            .max_compute_workgroups_per_dimension as usize;
        let launch_len =
            (max_groups * WORKGROUP).min((WORK_PER_SUBMISSION / job.work.max(1)) as usize);
        let pool = self.pool.for_owner(job.owner.as_ref());
        let mut dispatches = Vec::new();
        for (index, held) in self.piece_ranges().enumerate() {
            let end = samples.end.min(held.end);
            for start in (samples.start.max(held.start)..end).step_by(launch_len) {
                let len = launch_len.min(end - start);
                let bindings = job.all_bindings(
                    self.chunk_bindings(index, start..start + len, output),
                    more(index),
                );
                let workgroups = [len.div_ceil(WORKGROUP) as u32, 1, 1];
                dispatches.push(self.gpu.dispatch(
                    &pool,
                    &entry,
                    &bindings,
                    workgroups,
                    len as u64 * job.work,
                )?);
            }
        }
        Ok(dispatches)
    }

    /// What `chunk.wgsl` binds, for some `samples` of a piece.
    fn chunk_bindings(&self, piece: usize, samples: Range<usize>, output: Output) -> [Binding; 3] {
        let Piece {
            samples: held,
            coordinates,
            states,
            values,
            ..
        } = &self.pieces[piece];
        let lent = self
            .lent
            .as_ref()
            .map(|buffer| Output::Buffer(buffer, 4 * self.channels as u64));
        let output = match lent
            .filter(|_| matches!(output, Output::Values))
            .unwrap_or(output)
        {
            Output::Values => Binding::Write(values.clone()),
            Output::None => Binding::Unused,
            Output::Buffer(buffer, stride) => Binding::WriteRange(
                buffer.clone(),
                held.start as u64 * stride..held.end as u64 * stride,
            ),
        };
        let chunk = Chunk {
            origin: Fixed::new(self.offsets.unwrap_or_default().0),
            grid: self.grid_size(),
            dimensions: self.dimensions as u32,
            first: held.start as u32,
            start: (samples.start - held.start) as u32,
            end: (samples.end - held.start) as u32,
            states: *states as u32,
        };
        [
            Binding::uniform(&chunk),
            Binding::Write(coordinates.clone()),
            output,
        ]
    }

    /// As `chunk_bindings`, for a grid kernel, which reads no coordinates, though it may read the
    /// states behind them.
    pub(super) fn grid_bindings(&self, piece: usize, output: Output) -> [Binding; 3] {
        let [chunk, states, output] =
            self.chunk_bindings(piece, self.pieces[piece].samples.clone(), output);
        if self.has_states {
            [chunk, states, output]
        } else {
            [Binding::Unused, Binding::Unused, output]
        }
    }
}

/// The start of the `coordinates` of `shaders/kernels/chunk.wgsl`, for this `range` of the samples.
fn coordinate_words(samples: &Samples, range: Range<usize>) -> Vec<i64> {
    let own = range.start * samples.dimensions..range.end * samples.dimensions;
    match &samples.layout {
        Layout::Axes(axes) => axes.iter().flatten().copied().map(to_fixed).collect(),
        Layout::Points(all) => all[own]
            .par_iter()
            .with_min_len(1 << 14)
            .copied()
            .map(to_fixed)
            .collect(),
        Layout::Offsets(_, all) => bytemuck::pod_collect_to_vec(&all[own]),
    }
}
