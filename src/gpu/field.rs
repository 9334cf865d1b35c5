//! Samples and their results on the GPU, cut into chunks that fit the device's limits.

use std::ops::Range;

use super::submit::WORK_PER_SUBMISSION;
use super::{Binding, Dispatch, Gpu, Shader, failure, shader_struct, to_fixed};
use crate::samples::{Layout, Span};
use crate::{Field, Result, Samples, check};

/// As in `shaders/kernels/chunk.wgsl`.
const WORKGROUP: usize = 64;
/// Mesa's software drivers silently end all loops after 65,535 iterations in one thread.
const MOST_WORK: u64 = 60_000;

shader_struct!(Chunk { grid: [u32; 3], dimensions: u32, first: u32, start: u32, end: u32, _pad: u32 });

/// A kernel that runs once a sample, with its parameters.
pub(crate) struct Job {
    pub shader: &'static Shader,
    pub entry: &'static str,
    /// Bound from number 3 on, after those of `chunk.wgsl`.
    pub bindings: Vec<Binding>,
    /// Loop iterations a sample: octaves, waves, edges.
    pub work: u64,
}

/// Where a job writes.
#[derive(Clone, Copy)]
pub(crate) enum Output<'a> {
    Values,
    /// The caller's buffer, at this many bytes a sample.
    Buffer(&'a wgpu::Buffer, u64),
}

/// Samples that have been uploaded once, and the GPU buffers that kernels fill at them.
///
/// A buffer holds `f32` values laid out as in [`Field`]. There is one, unless the field is larger
/// than the device can bind.
#[derive(Debug)]
pub struct GpuField {
    gpu: Gpu,
    shape: Vec<usize>,
    channels: usize,
    span: Span,
    /// The samples along each axis; zeros for points.
    grid: [u32; 3],
    dimensions: usize,
    pieces: Vec<Piece>,
}

#[derive(Debug)]
struct Piece {
    samples: Range<usize>,
    coordinates: wgpu::Buffer,
    values: wgpu::Buffer,
}

impl GpuField {
    /// Uploads `samples`, and allocates `channels` values for each.
    ///
    /// # Errors
    /// If the device is out of memory.
    pub fn new<'a>(gpu: &Gpu, samples: impl Into<Samples<'a>>, channels: usize) -> Result<Self> {
        Self::with_stride(gpu, &samples.into(), channels, 0)
    }

    /// Cuts the samples so that a piece also fits one binding at `stride` bytes a sample.
    pub(crate) fn with_stride(gpu: &Gpu, samples: &Samples, channels: usize, stride: usize) -> Result<Self> {
        check::within("channels", channels, 1..=16)?;
        let dimensions = samples.dimensions;
        let upload = |coordinates: &[f64]| gpu.storage(&coordinates.iter().copied().map(to_fixed).collect::<Vec<_>>());
        let (grid, axes, coordinate_bytes) = match &samples.layout {
            Layout::Axes(axes) => (axes.each_ref().map(|axis| axis.len() as u32), Some(upload(&axes.concat())?), 0),
            Layout::Points(_) => ([0; 3], None, 8 * dimensions),
        };
        // A multiple of 64 samples keeps every piece's offset in a caller's buffer aligned.
        let piece_len = gpu.binding_limit() / (4 * channels).max(coordinate_bytes).max(stride) / WORKGROUP * WORKGROUP;
        let piece = |first: usize| {
            let range = first..samples.len().min(first + piece_len);
            let coordinates = match (&samples.layout, &axes) {
                (Layout::Points(all), _) => upload(&all[range.start * dimensions..range.end * dimensions])?,
                (_, axes) => axes.clone().expect("a grid's axes are uploaded above"),
            };
            Ok(Piece { values: gpu.zeroed(range.len() * channels)?, samples: range, coordinates })
        };
        let pieces = (0..samples.len()).step_by(piece_len).map(piece).collect::<Result<_>>()?;
        Ok(Self { gpu: gpu.clone(), shape: samples.shape(), channels, span: samples.span(), grid, dimensions, pieces })
    }

    /// Each buffer, with the samples that it holds. Its usages are `STORAGE`, `VERTEX` and `COPY_SRC`.
    pub fn buffers(&self) -> impl ExactSizeIterator<Item = (Range<usize>, &wgpu::Buffer)> {
        self.pieces.iter().map(|piece| (piece.samples.clone(), &piece.values))
    }

    /// Waits for all submitted work, and copies the values to the host.
    ///
    /// # Errors
    /// If the device fails.
    pub fn read(&self) -> Result<Field> {
        let mut field = Field::default();
        self.read_into(&mut field)?;
        Ok(field)
    }

    pub(crate) fn read_into(&self, field: &mut Field) -> Result<()> {
        self.read_values(field.reshape(self.shape.clone(), self.channels)?)
    }

    pub(crate) fn read_values(&self, out: &mut [f32]) -> Result<()> {
        self.pieces.iter().try_for_each(|Piece { samples, values, .. }| {
            self.gpu.read(values, &mut out[samples.start * self.channels..samples.end * self.channels])
        })
    }

    /// The points' coordinates, which a kernel may have moved, in fixed point.
    pub(crate) fn read_coordinates(&self) -> Result<Vec<i64>> {
        let mut all = vec![0; self.len() * self.dimensions];
        for Piece { samples, coordinates, .. } in &self.pieces {
            self.gpu.read(coordinates, &mut all[samples.start * self.dimensions..samples.end * self.dimensions])?;
        }
        Ok(all)
    }

    pub(crate) fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Refuses a formula that does not suit these samples and channels.
    pub(crate) fn check(&self, dimensions: usize, reach: f64, channels: usize) -> Result<()> {
        check::that(self.channels == channels, "channels", format_args!("must be {channels}, not {}", self.channels))?;
        self.span.check(dimensions, reach)
    }

    pub(crate) fn dispatches(&self, job: &Job) -> Result<Vec<Dispatch>> {
        self.dispatches_to(job, Output::Values, &[])
    }

    /// The launches that run `job` on every sample. `state` is empty, or holds a buffer for each
    /// piece, which is bound after the job's own bindings.
    pub(crate) fn dispatches_to(&self, job: &Job, output: Output, state: &[wgpu::Buffer]) -> Result<Vec<Dispatch>> {
        if job.work > MOST_WORK {
            return Err(failure(format!(
                "{} layers and edges are too many for one thread; use the CPU back end",
                job.work
            )));
        }
        let most_groups = self.gpu.device().limits().max_compute_workgroups_per_dimension as usize;
        let launch_len = (most_groups * WORKGROUP).min((WORK_PER_SUBMISSION / job.work.max(1)) as usize);
        let mut dispatches = Vec::new();
        for (index, Piece { samples, coordinates, values }) in self.pieces.iter().enumerate() {
            let coordinates = Binding::Write(coordinates.clone());
            let output = match output {
                Output::Values => Binding::Write(values.clone()),
                Output::Buffer(buffer, stride) => {
                    Binding::WriteRange(buffer.clone(), samples.start as u64 * stride..samples.end as u64 * stride)
                }
            };
            let state = state.get(index).cloned().map(Binding::Write);
            for start in (0..samples.len()).step_by(launch_len) {
                let len = launch_len.min(samples.len() - start);
                let chunk = self.gpu.uniform(&Chunk {
                    grid: self.grid,
                    dimensions: self.dimensions as u32,
                    first: samples.start as u32,
                    start: start as u32,
                    end: (start + len) as u32,
                    _pad: 0,
                })?;
                let bindings = [&chunk, &coordinates, &output].into_iter().chain(&job.bindings).chain(&state);
                let bindings: Vec<_> = (0..).zip(bindings).collect();
                let workgroups = [len.div_ceil(WORKGROUP) as u32, 1];
                dispatches.push(self.gpu.dispatch(
                    (job.shader, job.entry),
                    &bindings,
                    workgroups,
                    len as u64 * job.work,
                )?);
            }
        }
        Ok(dispatches)
    }
}
