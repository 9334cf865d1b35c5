//! A field's values, on their way to the host.

use super::{Dispatch, Gpu, GpuField, ReadBack};
use crate::{Field, Result, Samples};

/// A copy of a [`GpuField`] that has been submitted.
pub(crate) struct FieldReadBack {
    shape: Vec<usize>,
    channels: usize,
    /// The read-back of each part, with its count of values.
    parts: Vec<(ReadBack, usize)>,
}

impl GpuField {
    /// Submits a copy of the values, behind all work submitted so far, and gives them once they
    /// reach the host.
    ///
    /// The copy is submitted by this call and not by the first `await`, so the next frame may be
    /// submitted at once. Any executor will do, and nobody need poll the device.
    ///
    /// # Errors
    /// If the device fails.
    pub fn read_async(&self) -> impl Future<Output = Result<Field>> + use<> {
        let started = self.start_read();
        async move {
            let started = started?;
            for (part, _) in &started.parts {
                part.settled().await;
            }
            let mut field = Field::default();
            let values = field.reshape(started.shape.clone(), started.channels)?;
            started.copy_to(values, ReadBack::copy_to).map(|()| field)
        }
    }

    pub(crate) fn start_read(&self) -> Result<FieldReadBack> {
        /// The host copies one part out of its staging buffer while the device copies the next in.
        const VALUES_PER_PART: usize = 8 << 20;
        let mut parts = Vec::new();
        for (samples, buffer) in self.buffers() {
            let len = samples.len() * self.channels;
            for start in (0..len).step_by(VALUES_PER_PART) {
                let end = len.min(start + VALUES_PER_PART);
                parts.push((
                    self.gpu()
                        .start_read(buffer, 4 * start as u64..4 * end as u64)?,
                    end - start,
                ));
            }
        }
        Ok(FieldReadBack {
            shape: self.shape.clone(),
            channels: self.channels,
            parts,
        })
    }
}

impl FieldReadBack {
    pub(crate) fn wait_into(self, field: &mut Field) -> Result<()> {
        let values = field.reshape(self.shape.clone(), self.channels)?;
        self.copy_to(values, ReadBack::wait_into)
    }

    fn copy_to(
        self,
        mut out: &mut [f32],
        copy: fn(ReadBack, &mut [f32]) -> Result<()>,
    ) -> Result<()> {
        for (part, len) in self.parts {
            copy(
                part,
                out.split_off_mut(..len).expect("a value for each sample"),
            )?;
        }
        Ok(())
    }
}

impl Gpu {
    /// Fills `out` by the dispatches that `work` gives for each part of `samples`. One part is read
    /// back while the next is worked out, and the device holds no more than those two.
    pub(crate) fn fill(
        &self,
        samples: &Samples,
        channels: usize,
        mut out: &mut [f32],
        work: impl Fn(&GpuField) -> Result<Vec<Dispatch>>,
    ) -> Result<()> {
        let start = |part: Samples| {
            let target = GpuField::transient(self, &part, channels)?;
            self.start(&work(&target)?)?;
            target.start_read().map(|read_back| (target, read_back))
        };
        let mut started = samples.parts().map(start).peekable();
        while let Some(part) = started.next() {
            let (target, read_back) = part?;
            started.peek();
            let out = out
                .split_off_mut(..target.len() * channels)
                .expect("a value for each sample");
            read_back.copy_to(out, ReadBack::wait_into)?;
        }
        Ok(())
    }
}
