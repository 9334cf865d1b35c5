//! Pipelines, their resources, and recorded dispatches.

use bytemuck::Pod;
use wgpu::BufferUsages;

use super::{Gpu, failure};
use crate::Result;

/// WGSL source: some files of `shaders/`, joined.
pub(crate) struct Shader {
    pub name: &'static str,
    pub source: &'static str,
}

/// Joins files of `shaders/`, given without their extension.
macro_rules! shader {
    ($($file:literal),+) => {
        $crate::gpu::Shader {
            name: concat!($($file, " "),+),
            source: concat!($(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $file, ".wgsl"))),+),
        }
    };
}

pub(crate) use shader;

/// A resource, bound at its place in a list.
#[derive(Clone, Debug)]
pub(crate) enum Binding {
    Uniform(wgpu::Buffer),
    Read(wgpu::Buffer),
    Write(wgpu::Buffer),
    /// These bytes of a buffer, to write.
    WriteRange(wgpu::Buffer, std::ops::Range<u64>),
}

impl Binding {
    fn layout(&self) -> wgpu::BindingType {
        let ty = match self {
            Self::Uniform(_) => wgpu::BufferBindingType::Uniform,
            Self::Read(_) => wgpu::BufferBindingType::Storage { read_only: true },
            Self::Write(_) | Self::WriteRange(..) => wgpu::BufferBindingType::Storage { read_only: false },
        };
        wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
    }

    fn resource(&self) -> wgpu::BindingResource<'_> {
        match self {
            Self::Uniform(buffer) | Self::Read(buffer) | Self::Write(buffer) => buffer.as_entire_binding(),
            Self::WriteRange(buffer, bytes) => {
                let size = wgpu::BufferSize::new(bytes.end - bytes.start);
                wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer, offset: bytes.start, size })
            }
        }
    }
}

#[derive(Clone)]
pub(super) struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
}

/// One launch of a kernel, ready to record any number of times.
#[derive(Clone)]
pub(crate) struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    workgroups: [u32; 2],
    /// Its cost, in octaves or waves summed over its threads.
    pub(super) work: u64,
}

impl Dispatch {
    /// Records `dispatches`, in order.
    pub(crate) fn record(dispatches: &[Self], encoder: &mut wgpu::CommandEncoder) {
        Self::record_timed(dispatches, encoder, None);
    }

    pub(super) fn record_timed(
        dispatches: &[Self],
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("eddyline"), timestamp_writes });
        for dispatch in dispatches {
            pass.set_pipeline(&dispatch.pipeline);
            pass.set_bind_group(0, &dispatch.bindings, &[]);
            pass.dispatch_workgroups(dispatch.workgroups[0], dispatch.workgroups[1], 1);
        }
    }
}

impl Gpu {
    /// Prepares a launch of `entry`, with each binding at the number beside it.
    pub(crate) fn dispatch(
        &self,
        (shader, entry): (&Shader, &'static str),
        bindings: &[(u32, &Binding)],
        workgroups: [u32; 2],
        work: u64,
    ) -> Result<Dispatch> {
        let Pipeline { pipeline, layout } = self.pipeline(shader, entry, bindings)?;
        let entries: Vec<_> = bindings
            .iter()
            .map(|&(binding, what)| wgpu::BindGroupEntry { binding, resource: what.resource() })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor { label: Some(entry), layout: &layout, entries: &entries };
        let bindings = self.guarded(|| self.device().create_bind_group(&descriptor))?;
        Ok(Dispatch { pipeline, bindings, workgroups, work })
    }

    fn pipeline(&self, shader: &Shader, entry: &'static str, bindings: &[(u32, &Binding)]) -> Result<Pipeline> {
        let mut pipelines = self.0.pipelines.lock().map_err(failure)?;
        if let Some(pipeline) = pipelines.get(&(shader.name, entry)) {
            return Ok(pipeline.clone());
        }
        let (device, label, visibility) = (self.device(), Some(shader.name), wgpu::ShaderStages::COMPUTE);
        let entries: Vec<_> = bindings
            .iter()
            .map(|&(binding, what)| wgpu::BindGroupLayoutEntry { binding, visibility, ty: what.layout(), count: None })
            .collect();
        let compiled = self.guarded(|| {
            let source = wgpu::ShaderSource::Wgsl(shader.source.into());
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries: &entries });
            let groups =
                wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&layout)], immediate_size: 0 };
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&device.create_pipeline_layout(&groups)),
                module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some(entry),
                // Every kernel writes its workgroup memory before it reads it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Pipeline { pipeline, layout }
        })?;
        Ok(pipelines.entry((shader.name, entry)).or_insert(compiled).clone())
    }

    /// How many pipelines have been compiled.
    #[cfg(test)]
    pub(crate) fn pipeline_count(&self) -> usize {
        self.0.pipelines.lock().unwrap().len()
    }

    /// The most bytes that one binding holds.
    pub(crate) fn binding_limit(&self) -> usize {
        let limits = self.device().limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 30) as usize
    }

    fn buffer(&self, bytes: usize, usage: BufferUsages, mapped_at_creation: bool) -> Result<wgpu::Buffer> {
        if bytes > self.binding_limit() {
            let (needed, limit) = (bytes.div_ceil(1 << 20), self.binding_limit() >> 20);
            return Err(failure(format!(
                "this needs a buffer of {needed} MiB and the device binds {limit} MiB; use the CPU back end"
            )));
        }
        let descriptor =
            wgpu::BufferDescriptor { label: Some("eddyline"), size: bytes as u64, usage, mapped_at_creation };
        self.guarded(|| self.device().create_buffer(&descriptor))
    }

    /// A storage buffer of `len` zeroed words.
    pub(crate) fn zeroed(&self, len: usize) -> Result<wgpu::Buffer> {
        let usage = BufferUsages::STORAGE | BufferUsages::VERTEX | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        self.buffer(4 * len.max(4), usage, false)
    }

    /// Overwrites the start of a buffer from [`Self::zeroed`], before the next submission.
    pub(crate) fn write<T: Pod>(&self, buffer: &wgpu::Buffer, items: &[T]) -> Result<()> {
        self.guarded(|| self.queue().write_buffer(buffer, 0, bytemuck::cast_slice(items)))
    }

    fn filled(&self, bytes: &[u8], usage: BufferUsages) -> Result<wgpu::Buffer> {
        let buffer = self.buffer(bytes.len(), usage, true)?;
        buffer.get_mapped_range_mut(..).map_err(failure)?.copy_from_slice(bytes);
        buffer.unmap();
        Ok(buffer)
    }

    /// A storage buffer of `items`. A binding cannot be empty, so none gives one zeroed item.
    pub(crate) fn storage<T: Pod>(&self, items: &[T]) -> Result<wgpu::Buffer> {
        let placeholder = [T::zeroed()];
        let items = if items.is_empty() { &placeholder } else { items };
        self.filled(bytemuck::cast_slice(items), BufferUsages::STORAGE | BufferUsages::COPY_SRC)
    }

    pub(crate) fn list<T: Pod>(&self, items: &[T]) -> Result<Binding> {
        self.storage(items).map(Binding::Read)
    }

    /// Parameters get a buffer of their own on each call, so that calls recorded into one encoder
    /// cannot overwrite one another's.
    pub(crate) fn uniform(&self, value: &impl Pod) -> Result<Binding> {
        self.uniform_list(std::slice::from_ref(value), 1)
    }

    /// A uniform array of `len` items, which starts with `items`. All threads read the same item at
    /// once, which a uniform buffer serves fastest.
    pub(crate) fn uniform_list<T: Pod>(&self, items: &[T], len: usize) -> Result<Binding> {
        let mut padded: Vec<u8> = bytemuck::cast_slice(items).to_vec();
        // GL rounds a uniform block up to 16 bytes.
        padded.resize((len * size_of::<T>()).next_multiple_of(16), 0);
        self.filled(&padded, BufferUsages::UNIFORM).map(Binding::Uniform)
    }
}
