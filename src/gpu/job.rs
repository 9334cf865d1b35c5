//! A kernel with its parameters, before it meets a field's samples.

use super::pages::FIRST_PAGE_BINDING;
use super::{Binding, Entry, Owner, Pages, failure};
use crate::Result;

/// Mesa's software drivers silently end all loops after 65,535 iterations in one thread.
pub(crate) const MAX_LOOPS: u64 = 60_000;

/// A kernel that runs once a sample, with its parameters.
pub(crate) struct Job {
    pub entry: Entry,
    /// Bound from number 3 on, after those of `chunk.wgsl`.
    pub bindings: Vec<Binding>,
    /// The usual loop iterations a sample: octaves, waves, edges.
    pub work: u64,
    /// The most loop iterations that one sample can take.
    pub loops: u64,
    pub scenery: Pages,
    /// The owner of the scene's buffers, if it binds any.
    pub owner: Option<Owner>,
}

impl Job {
    /// A job in which all samples take the same work.
    pub(crate) fn new(entry: Entry, bindings: Vec<Binding>, work: u64) -> Self {
        Self {
            entry,
            bindings,
            work,
            loops: work,
            scenery: Pages::default(),
            owner: None,
        }
    }

    /// The same job, for a kernel that reads `scenery`.
    pub(crate) fn reading(mut self, scenery: &Pages) -> Self {
        scenery.declare(&mut self.entry);
        Self {
            scenery: scenery.clone(),
            ..self
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.loops > MAX_LOOPS {
            return Err(failure(format!(
                "this scene has too many layers and edges for one thread ({} turns of \
                 a loop); use the CPU back end",
                self.loops
            )));
        }
        Ok(())
    }

    /// The bindings of `chunk.wgsl`, its own, `more`, and the pages, each at its number.
    pub(super) fn all_bindings(&self, shared: [Binding; 3], more: Vec<Binding>) -> Vec<Binding> {
        let mut bindings = [&shared, &self.bindings[..], &more].concat();
        bindings.resize(FIRST_PAGE_BINDING, Binding::Unused);
        bindings.extend_from_slice(&self.scenery.bindings);
        bindings
    }
}

/// Where a job writes.
#[derive(Clone, Copy)]
pub(crate) enum Output<'a> {
    Values,
    /// The caller's buffer, at this many bytes a sample.
    Buffer(&'a wgpu::Buffer, u64),
    /// Nowhere: the kernel changes its samples' coordinates or states.
    None,
}
