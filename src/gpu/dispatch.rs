//! Launches of kernels. Each borrows a bind group and its parameters' buffers until the GPU is done
//! with them, so that a run of frames soon makes nothing new.

use std::sync::{Arc, Mutex, MutexGuard, Weak};

use wgpu::BufferUsages;

use super::pipeline::Pipeline;
use super::{Binding, Entry, Gpu, locked};
use crate::Result;

/// An idle slot is dropped after this many loans of others, so that it holds no buffer for ever.
const MAX_IDLE_LOANS: u64 = 4096;

#[derive(Clone, Debug)]
struct Slot {
    pipeline: wgpu::ComputePipeline,
    bindings: Vec<Binding>,
    /// A buffer for each binding whose bytes are new at each launch.
    buffers: Vec<wgpu::Buffer>,
    group: wgpu::BindGroup,
    owner: Option<Weak<()>>,
}

/// The slots that are not on loan.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pool {
    idle: Arc<Mutex<Idle>>,
    /// The owner of the scene's buffers in the slots that this handle makes.
    owner: Option<Weak<()>>,
}

/// Kept beside a scene's buffers. Once the last clone is dropped, pools drop the slots that hold
/// those buffers, so a scene that is replaced on every frame does not pile up.
#[derive(Clone, Debug, Default)]
pub(crate) struct Owner(Arc<()>);

#[derive(Debug, Default)]
struct Idle {
    loans: u64,
    /// The idle slots, each with the count of loans at its return.
    slots: Vec<(u64, Slot)>,
}

impl Pool {
    fn lock(&self) -> MutexGuard<'_, Idle> {
        locked(&self.idle)
    }

    /// The same slots, for launches that bind the buffers of `owner`.
    pub(super) fn for_owner(&self, owner: Option<&Owner>) -> Self {
        Self {
            idle: self.idle.clone(),
            owner: owner.map(|owner| Arc::downgrade(&owner.0)),
        }
    }

    fn take(&self, pipeline: &wgpu::ComputePipeline, bindings: &[Binding]) -> Option<Slot> {
        let Idle { loans, slots } = &mut *self.lock();
        *loans += 1;
        let is_owned = |slot: &Slot| {
            slot.owner
                .as_ref()
                .is_none_or(|owner| owner.strong_count() > 0)
        };
        slots.retain(|(returned, slot)| *loans - returned < MAX_IDLE_LOANS && is_owned(slot));
        let fits = |slot: &Slot| {
            slot.pipeline == *pipeline && slot.bindings.iter().zip(bindings).all(|(a, b)| a.fits(b))
        };
        slots
            .iter()
            .rposition(|(_, slot)| fits(slot))
            .map(|index| slots.remove(index).1)
    }
}

struct Loan(Slot, Pool);

impl Drop for Loan {
    fn drop(&mut self) {
        let Idle { loans, slots } = &mut *self.1.lock();
        slots.push((*loans, self.0.clone()));
    }
}

/// One launch of a kernel, ready to record any number of times.
#[derive(Clone)]
pub(crate) struct Dispatch {
    loan: Arc<Loan>,
    workgroups: [u32; 3],
    /// Its cost, in octaves or waves summed over its threads.
    pub(crate) work: u64,
}

impl Gpu {
    /// Records `dispatches` in order, as one pass: Metal loses the device at about 2,000 passes in
    /// a submission.
    pub(crate) fn record(&self, dispatches: &[Dispatch], encoder: &mut wgpu::CommandEncoder) {
        self.record_timed(dispatches, encoder, None);
    }

    pub(super) fn record_timed(
        &self,
        dispatches: &[Dispatch],
        encoder: &mut wgpu::CommandEncoder,
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) {
        if dispatches.is_empty() {
            return;
        }
        self.count(|counts| {
            counts.passes += 1;
            counts.dispatches += dispatches.len() as u64;
            counts.work += dispatches.iter().map(|dispatch| dispatch.work).sum::<u64>();
        });
        let loans = dispatches.to_vec();
        encoder.on_submitted_work_done(move || drop(loans));
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some("eddyline"),
            timestamp_writes,
        });
        for Dispatch {
            loan,
            workgroups: [x, y, z],
            ..
        } in dispatches
        {
            pass.set_pipeline(&loan.0.pipeline);
            pass.set_bind_group(0, &loan.0.group, &[]);
            pass.dispatch_workgroups(*x, *y, *z);
        }
    }

    /// Prepares a launch of `entry`, with `bindings` numbered from 0.
    pub(crate) fn dispatch(
        &self,
        pool: &Pool,
        entry: &Entry,
        bindings: &[Binding],
        workgroups: [u32; 3],
        work: u64,
    ) -> Result<Dispatch> {
        let pipeline = self.pipeline(entry, bindings)?;
        let slot = pool
            .take(&pipeline.pipeline, bindings)
            .map_or_else(|| self.slot(pool, pipeline, bindings), Ok)?;
        for ((bytes, ..), buffer) in fresh(bindings).zip(&slot.buffers) {
            self.write(buffer, bytes)?;
        }
        Ok(Dispatch {
            loan: Arc::new(Loan(slot, pool.clone())),
            workgroups,
            work,
        })
    }

    fn slot(
        &self,
        pool: &Pool,
        Pipeline { pipeline, layout }: Pipeline,
        bindings: &[Binding],
    ) -> Result<Slot> {
        let buffers = fresh(bindings)
            .map(|(_, size, usage)| self.buffer(size, usage | BufferUsages::COPY_DST, false));
        let buffers = buffers.collect::<Result<Vec<_>>>()?;
        let mut unused = buffers.iter();
        let entries: Vec<_> = (0..)
            .zip(bindings)
            .filter_map(|(binding, what)| {
                Some(wgpu::BindGroupEntry {
                    binding,
                    resource: what.resource(&mut unused)?,
                })
            })
            .collect();
        let descriptor = wgpu::BindGroupDescriptor {
            label: Some("eddyline"),
            layout: &layout,
            entries: &entries,
        };
        let group = self.guarded(|| self.device().create_bind_group(&descriptor))?;
        Ok(Slot {
            pipeline,
            bindings: bindings.to_vec(),
            buffers,
            group,
            owner: pool.owner.clone(),
        })
    }
}

fn fresh(bindings: &[Binding]) -> impl Iterator<Item = (&[u8], usize, BufferUsages)> {
    bindings.iter().filter_map(|binding| match binding {
        Binding::Fresh { bytes, size, usage } => Some((&bytes[..], *size, *usage)),
        _ => None,
    })
}
