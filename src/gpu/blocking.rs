//! The blocking layer: the only place where the host waits for the device.

use std::collections::VecDeque;

use bytemuck::Pod;

use super::submit::{Submission, fitting};
use super::{Adapter, Dispatch, Gpu, GpuField, ReadBack, lost};
use crate::error::contained;
use crate::{Field, Result};

/// This many submissions are enough that the device never idles, and few enough to bound the memory
/// that they hold.
const MAX_SUBMISSIONS_IN_FLIGHT: usize = 8;

impl Gpu {
    /// As [`Gpu::request`], and waits for it.
    ///
    /// # Errors
    /// If no adapter runs compute shaders.
    pub fn new() -> Result<Self> {
        pollster::block_on(Self::request())
    }

    /// Opens every adapter, best first.
    ///
    /// # Errors
    /// If one refuses to open.
    pub fn available() -> Result<Vec<Self>> {
        pollster::block_on(Adapter::all())
            .iter()
            .map(|adapter| pollster::block_on(adapter.open()))
            .collect()
    }

    /// The best hardware adapter that opens or, if none does, why the last did not. `None` if there
    /// is no hardware.
    pub(crate) fn hardware() -> Option<Result<Self>> {
        let mut outcome = None;
        for adapter in pollster::block_on(Adapter::all())
            .iter()
            .filter(|adapter| !adapter.is_software())
        {
            if outcome.insert(pollster::block_on(adapter.open())).is_ok() {
                break;
            }
        }
        outcome
    }

    /// Runs `dispatches` in order, and waits for them.
    pub(crate) fn run(&self, dispatches: Vec<Dispatch>) -> Result<()> {
        let mut stream = Stream::new(self);
        stream.push(dispatches)?;
        stream.finish()
    }

    /// Submits what `record` records, and waits for it.
    pub(crate) fn submit<T>(
        &self,
        record: impl FnOnce(&mut wgpu::CommandEncoder) -> T,
    ) -> Result<T> {
        let (submission, value) = self.send(record)?;
        self.wait(submission).map(|()| value)
    }

    /// Fills `out` from the start of `buffer`, once all submitted work is done.
    pub(crate) fn read<T: Pod>(&self, buffer: &wgpu::Buffer, out: &mut [T]) -> Result<()> {
        self.start_read(buffer, 0..size_of_val(out) as u64)?
            .wait_into(out)
    }

    fn wait(&self, submission_index: Submission) -> Result<()> {
        self.count(|counts| counts.waits += 1);
        let poll = || {
            self.device().poll(wgpu::PollType::Wait {
                submission_index,
                timeout: None,
            })
        };
        contained(poll).map_err(lost)?.map(drop).map_err(lost)
    }
}

impl ReadBack {
    /// Waits until it is settled.
    pub(crate) fn wait(&self) -> Result<()> {
        self.gpu
            .timing_read_back(|| self.gpu.wait(self.submission.clone()))?;
        // On a device that other threads use, one of them may be about to make the call back.
        pollster::block_on(self.settled());
        Ok(())
    }

    pub(crate) fn wait_into<T: Pod>(self, out: &mut [T]) -> Result<()> {
        self.wait()?;
        self.gpu.clone().timing_read_back(|| self.copy_to(out))
    }
}

impl GpuField {
    /// Waits for all submitted work, and copies the values to the host.
    ///
    /// # Errors
    /// If the device fails.
    pub fn read(&self) -> Result<Field> {
        let mut field = Field::default();
        self.start_read()?.wait_into(&mut field)?;
        Ok(field)
    }
}

/// Dispatches that come a few at a time, and are submitted in as few submissions as their work
/// allows.
pub(crate) struct Stream<'a> {
    gpu: &'a Gpu,
    held: Vec<Dispatch>,
    in_flight: VecDeque<Submission>,
}

impl<'a> Stream<'a> {
    pub(crate) fn new(gpu: &'a Gpu) -> Self {
        Self {
            gpu,
            held: Vec::new(),
            in_flight: VecDeque::new(),
        }
    }

    pub(crate) fn push(&mut self, dispatches: Vec<Dispatch>) -> Result<()> {
        self.held.extend(dispatches);
        while fitting(&self.held) < self.held.len() {
            self.submit_some()?;
        }
        Ok(())
    }

    /// Submits the rest, and waits for it all.
    pub(crate) fn finish(mut self) -> Result<()> {
        if !self.held.is_empty() {
            self.submit_some()?;
        }
        self.in_flight
            .pop_back()
            .map_or(Ok(()), |last| self.gpu.wait(last))
    }

    fn submit_some(&mut self) -> Result<()> {
        let now: Vec<_> = self.held.drain(..fitting(&self.held)).collect();
        if self.gpu.is_timing() {
            return self.gpu.run_timed(&now);
        }
        self.in_flight
            .push_back(self.gpu.send(|encoder| self.gpu.record(&now, encoder))?.0);
        if self.in_flight.len() > MAX_SUBMISSIONS_IN_FLIGHT {
            self.gpu.wait(self.in_flight.pop_front().flatten())?;
        }
        Ok(())
    }
}
