//! Copies from the device to the host. Nothing here blocks.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use bytemuck::Pod;
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::spares::Borrowed;
use super::submit::Submission;
use super::{Gpu, locked, lost};
use crate::Result;
use crate::error::contained;

/// Bytes on their way to the host.
#[derive(Debug)]
pub(crate) struct ReadBack {
    pub(super) gpu: Gpu,
    staging: Borrowed,
    len: u64,
    /// The submission that copies them, if it is known.
    pub(super) submission: Submission,
    mapping: Arc<Mutex<Mapping>>,
}

#[derive(Debug, Default)]
struct Mapping {
    outcome: Option<Result<(), String>>,
    waker: Option<Waker>,
}

/// Keeps the first outcome, and wakes whoever awaits it.
fn settle(mapping: &Mutex<Mapping>, outcome: Result<(), String>) {
    let mut mapping = locked(mapping);
    mapping.outcome.get_or_insert(outcome);
    let waker = mapping.waker.take();
    drop(mapping);
    waker.into_iter().for_each(Waker::wake);
}

impl Gpu {
    /// Records a copy of these `bytes` of `buffer`, which arrives some time after `encoder` is
    /// submitted.
    pub(crate) fn record_read(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        buffer: &wgpu::Buffer,
        bytes: Range<u64>,
    ) -> Result<ReadBack> {
        let len = bytes.end - bytes.start;
        let mut staging = self.borrow(
            len as usize,
            BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        )?;
        staging.is_reusable = false;
        encoder.copy_buffer_to_buffer(buffer, bytes.start, &staging, 0, len);
        let mapping = Arc::<Mutex<Mapping>>::default();
        let shared = mapping.clone();
        let on_mapped = move |outcome: Result<(), wgpu::BufferAsyncError>| {
            settle(&shared, outcome.map_err(|error| error.to_string()));
        };
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Read, .., on_mapped);
        Ok(ReadBack {
            gpu: self.clone(),
            staging,
            len,
            submission: None,
            mapping,
        })
    }

    /// Submits that copy, behind all work submitted so far.
    pub(crate) fn start_read(&self, buffer: &wgpu::Buffer, bytes: Range<u64>) -> Result<ReadBack> {
        let (submission, read_back) =
            self.send(|encoder| self.record_read(encoder, buffer, bytes))?;
        Ok(ReadBack {
            submission,
            ..read_back?
        })
    }

    /// Fills `out` from the start of `buffer`, once all submitted work is done.
    pub(crate) async fn read_async<T: Pod>(
        &self,
        buffer: &wgpu::Buffer,
        out: &mut [T],
    ) -> Result<()> {
        let read_back = self.start_read(buffer, 0..size_of_val(out) as u64)?;
        read_back.settled().await;
        read_back.copy_to(out)
    }

    /// Ends when all submitted work is done.
    pub(crate) async fn finished(&self) -> Result<()> {
        let word = self.borrow(4, BufferUsages::COPY_SRC)?;
        self.read_async(&word, &mut [0u32]).await
    }

    /// Lets wgpu call back for whatever has finished.
    fn poll_once(&self) -> Result<(), String> {
        contained(|| self.device().poll(wgpu::PollType::Poll))?
            .map(drop)
            .map_err(|error| error.to_string())
    }
}

impl ReadBack {
    /// Whether the bytes have arrived, or never will.
    pub(crate) fn is_settled(&self) -> bool {
        let is_settled = || locked(&self.mapping).outcome.is_some();
        if !is_settled()
            && let Err(cause) = self.gpu.poll_once()
        {
            settle(&self.mapping, Err(cause));
        }
        is_settled()
    }

    /// Ends when [`Self::is_settled`]. The caller need not poll the device.
    pub(crate) async fn settled(&self) {
        if self.is_settled() {
            return;
        }
        #[cfg(not(target_family = "wasm"))]
        self.poll_in_the_background();
        std::future::poll_fn(|context| {
            let mut mapping = locked(&self.mapping);
            mapping.waker = Some(context.waker().clone());
            if mapping.outcome.is_some() {
                Poll::Ready(())
            } else {
                Poll::Pending
            }
        })
        .await;
    }

    /// A browser polls its device by itself, and native wgpu does not. The thread sleeps outside
    /// wgpu, since a wait inside it would hold OpenGL's one context.
    #[cfg(not(target_family = "wasm"))]
    fn poll_in_the_background(&self) {
        const PAUSE: std::time::Duration = std::time::Duration::from_micros(200);
        let gpu = self.gpu.clone();
        let mapping = self.mapping.clone();
        let spawned = std::thread::Builder::new().spawn(move || {
            while locked(&mapping).outcome.is_none() {
                std::thread::sleep(PAUSE);
                if let Err(cause) = gpu.poll_once() {
                    settle(&mapping, Err(cause));
                }
            }
        });
        if let Err(error) = spawned {
            settle(&self.mapping, Err(error.to_string()));
        }
    }

    /// Copies the bytes into `out`, which is as long. It must be settled.
    pub(crate) fn copy_to<T: Pod>(mut self, out: &mut [T]) -> Result<()> {
        /// One core cannot fill the memory bus.
        const BYTES_PER_TASK: usize = 1 << 20;
        let outcome = locked(&self.mapping).outcome.clone();
        outcome
            .ok_or_else(|| lost("a read-back never arrived"))?
            .map_err(lost)?;
        let view = super::mapped::view(&self.staging, ..self.len).map_err(lost)?;
        let tasks = bytemuck::cast_slice_mut::<_, u8>(out).par_chunks_mut(BYTES_PER_TASK);
        tasks
            .zip(view.par_chunks(BYTES_PER_TASK))
            .for_each(|(out, bytes)| out.copy_from_slice(bytes));
        drop(view);
        self.gpu.guarded(|| self.staging.unmap())?;
        self.staging.is_reusable = true;
        Ok(())
    }
}
