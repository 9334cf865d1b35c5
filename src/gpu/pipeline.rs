//! Kernels' sources, and the pipelines that are specialised from them.

use super::{Binding, Gpu, locked};
use crate::Result;

/// When lavapipe 22.3 looks for uniforms to inline, it notes those of an eighth buffer past the end
/// of its own allocation, and the process crashes at some later time.
const MAX_UNIFORM_BUFFERS: usize = 7;

/// WGSL source: some files of `shaders/`, joined.
#[derive(Clone, Copy, Debug)]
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

/// An entry point, and what is fixed when it is compiled.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub shader: Shader,
    pub name: &'static str,
    /// Values for the shader's `override`s.
    pub constants: Vec<(&'static str, u32)>,
    /// An override that is off, and that a change of numbers may turn on. That variant is compiled
    /// along with this.
    pub spare: Option<&'static str>,
    /// Replacements in the source, for types and bindings, which WGSL cannot override.
    edits: Vec<(&'static str, String)>,
}

impl Entry {
    pub(crate) fn new(
        shader: Shader,
        name: &'static str,
        constants: &[(&'static str, u32)],
    ) -> Self {
        Self {
            shader,
            name,
            constants: constants.to_vec(),
            spare: None,
            edits: Vec::new(),
        }
    }

    /// Replaces `from` wherever it stands in the source.
    pub(crate) fn edit(&mut self, from: &'static str, to: impl Into<String>) {
        debug_assert!(self.shader.source.contains(from), "{from}");
        self.edits.push((from, to.into()));
    }
}

pub(super) type PipelineKey = (
    [&'static str; 2],
    Vec<(&'static str, u32)>,
    Vec<(&'static str, String)>,
);

#[derive(Clone)]
pub(super) struct Pipeline {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

impl Gpu {
    /// Compiles `entry` the first time that it is asked for.
    pub(super) fn pipeline(&self, entry: &Entry, bindings: &[Binding]) -> Result<Pipeline> {
        if let Some(switch) = entry.spare {
            let mut variant = entry.clone();
            variant
                .constants
                .iter_mut()
                .filter(|constant| constant.0 == switch)
                .for_each(|constant| constant.1 = 1);
            self.compiled(&variant, bindings)?;
        }
        self.compiled(entry, bindings)
    }

    fn compiled(&self, entry: &Entry, bindings: &[Binding]) -> Result<Pipeline> {
        let key = (
            [entry.shader.name, entry.name],
            entry.constants.clone(),
            entry.edits.clone(),
        );
        let mut pipelines = locked(&self.0.pipelines);
        if let Some(pipeline) = pipelines.get(&key) {
            return Ok(pipeline.clone());
        }
        let device = self.device();
        let label = Some(entry.name);
        let visibility = wgpu::ShaderStages::COMPUTE;
        let entries: Vec<_> = (0..)
            .zip(bindings)
            .filter_map(|(binding, what)| {
                Some(wgpu::BindGroupLayoutEntry {
                    binding,
                    visibility,
                    ty: what.layout()?,
                    count: None,
                })
            })
            .collect();
        let is_uniform = |ty| {
            matches!(
                ty,
                wgpu::BindingType::Buffer {
                    ty: wgpu::BufferBindingType::Uniform,
                    ..
                }
            )
        };
        debug_assert!(
            entries.iter().filter(|it| is_uniform(it.ty)).count() <= MAX_UNIFORM_BUFFERS,
            "{}",
            entry.name
        );
        let source = entry
            .edits
            .iter()
            .fold(entry.shader.source.to_owned(), |text, (from, to)| {
                text.replace(from, to)
            });
        let constants: Vec<_> = entry
            .constants
            .iter()
            .map(|&(name, value)| (name, f64::from(value)))
            .collect();
        let compiled = self.guarded(|| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label,
                entries: &entries,
            });
            let groups = wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: 0,
            };
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&device.create_pipeline_layout(&groups)),
                module: &device
                    .create_shader_module(wgpu::ShaderModuleDescriptor { label, source }),
                entry_point: Some(entry.name),
                // Every kernel writes its workgroup memory before it reads it.
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &constants,
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            });
            Pipeline { pipeline, layout }
        })?;
        self.count(|counts| counts.pipelines += 1);
        Ok(pipelines.entry(key).or_insert(compiled).clone())
    }
}
