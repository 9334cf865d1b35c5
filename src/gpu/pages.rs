//! The host's side of `shaders/kernels/scenery.wgsl`: a run of words that may be longer than one
//! binding.

use super::{Binding, Entry, Gpu, failure};
use crate::Result;

/// As in the shader.
pub(super) const FIRST_PAGE_BINDING: usize = 14;
/// The storage buffers that a kernel binds beside the pages.
const OTHER_BUFFERS: usize = 2;

/// Words on the device, in as many buffers as they need.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pages {
    pub(super) bindings: Vec<Binding>,
    /// Words in each but the last.
    len: usize,
}

impl Pages {
    pub(crate) fn new(gpu: &Gpu, words: &[u32]) -> Result<Self> {
        let len = gpu.binding_limit() / 4;
        let most = (gpu.device().limits().max_storage_buffers_per_shader_stage as usize)
            .saturating_sub(OTHER_BUFFERS);
        if words.len() > most * len {
            return Err(failure(format!(
                "this scene's maps take {} MiB, and the device binds {} MiB at \
                 once; use the CPU back end",
                words.len().div_ceil(1 << 18),
                (most * len) >> 18
            )));
        }
        let pages = words.chunks(len).chain(words.is_empty().then_some(words));
        Ok(Self {
            bindings: pages.map(|page| gpu.list(page)).collect::<Result<_>>()?,
            len,
        })
    }

    /// Has `entry` read every page.
    pub(super) fn declare(&self, entry: &mut Entry) {
        let later = 1..self.bindings.len();
        if later.is_empty() {
            return;
        }
        let declaration = |page: usize| {
            format!(
                "@group(0) @binding({}) var<storage> page_{page}: array<u32>;\n",
                FIRST_PAGE_BINDING + page
            )
        };
        let look_up = |page: usize| {
            format!(
                "if at >= {0}u {{ return page_{page}[at - {0}u]; }}\n",
                page * self.len
            )
        };
        entry.edit(
            "// More pages.",
            later.clone().map(declaration).collect::<String>(),
        );
        entry.edit(
            "// Later pages first.",
            later.rev().map(look_up).collect::<String>(),
        );
    }
}
