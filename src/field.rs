//! Sampled values.

use crate::parallel::for_each_chunk;
use crate::{Error, Result, check};

/// A few `f32` channels at each of some samples, in C order: channels fastest, then x.
#[derive(Clone, Default, PartialEq)]
pub struct Field {
    shape: Vec<usize>,
    channels: usize,
    values: Vec<f32>,
}

impl Field {
    /// Wraps `values`. `shape` lists the slowest axis first and leaves out the channels, so an
    /// image is `[height, width]`.
    ///
    /// # Errors
    /// If the number of values does not match.
    pub fn new(shape: &[usize], channels: usize, values: Vec<f32>) -> Result<Self> {
        let expected = shape
            .iter()
            .try_fold(channels, |count, &side| count.checked_mul(side));
        let problem = format_args!(
            "{} values do not make {shape:?} samples of {channels} channels",
            values.len()
        );
        check::that(
            channels > 0 && expected == Some(values.len()),
            "field",
            problem,
        )?;
        Ok(Self {
            shape: shape.to_vec(),
            channels,
            values,
        })
    }

    /// `[height, width]`, `[depth, height, width]` or `[points]`.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// Values a sample.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// All values.
    pub fn values(&self) -> &[f32] {
        &self.values
    }

    /// All values, as a vector.
    pub fn into_values(self) -> Vec<f32> {
        self.values
    }

    /// Each sample's channels, in order.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = &[f32]> + Clone {
        self.values.chunks_exact(self.channels.max(1))
    }

    /// The channels in column `x` of row `y`.
    ///
    /// # Panics
    /// If there is no such sample.
    pub fn at(&self, x: usize, y: usize) -> &[f32] {
        assert!(
            x < self.width(),
            "column {x} is outside a field {} wide",
            self.width()
        );
        &self.values[(y * self.width() + x) * self.channels..][..self.channels]
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        &mut self.values
    }

    pub(crate) fn width(&self) -> usize {
        self.shape.last().copied().unwrap_or(0)
    }

    /// Takes this shape, keeping the allocation if it fits, and lends the values to be overwritten.
    pub(crate) fn reshape(&mut self, shape: Vec<usize>, channels: usize) -> Result<&mut [f32]> {
        let len = shape.iter().product::<usize>() * channels;
        if self.values.len() != len {
            let refused =
                |()| Error::Resources(format!("no memory for a field of {} MiB", len >> 18));
            self.values = bytemuck::allocation::try_zeroed_vec(len).map_err(refused)?;
        }
        self.shape = shape;
        self.channels = channels;
        Ok(&mut self.values)
    }

    /// A rectangle of a 2D field.
    pub(crate) fn cropped(&self, [left, top]: [usize; 2], [width, height]: [usize; 2]) -> Self {
        let rows = self
            .values
            .chunks(self.width() * self.channels)
            .skip(top)
            .take(height);
        let values = rows
            .flat_map(|row| &row[left * self.channels..][..width * self.channels])
            .copied()
            .collect();
        Self {
            shape: vec![height, width],
            channels: self.channels,
            values,
        }
    }

    /// A 2D field with its last row first.
    pub(crate) fn upside_down(&self) -> Self {
        let rows = self.values.rchunks(self.width() * self.channels);
        Self::of_values(
            self.shape.clone(),
            self.channels,
            rows.flatten().copied().collect(),
        )
    }

    /// Some of each sample's channels.
    pub(crate) fn select(&self, channels: std::ops::Range<usize>) -> Self {
        let values = self
            .samples()
            .flat_map(|sample| &sample[channels.clone()])
            .copied()
            .collect();
        Self {
            shape: self.shape.clone(),
            channels: channels.len(),
            values,
        }
    }

    /// A field of the same shape, with each sample mapped to `N` channels.
    pub(crate) fn map<const N: usize>(
        &self,
        map: impl Fn(&[f32]) -> [f32; N] + Sync + Send,
    ) -> Self {
        const SAMPLES_PER_TASK: usize = 1 << 14;
        let channels = self.channels.max(1);
        let mut values = vec![0.0; self.values.len() / channels * N];
        for_each_chunk(&mut values, SAMPLES_PER_TASK * N, &|task, values| {
            let samples = self.values[task * SAMPLES_PER_TASK * channels..].chunks_exact(channels);
            for (mapped, sample) in values.as_chunks_mut().0.iter_mut().zip(samples) {
                *mapped = map(sample);
            }
        });
        Self::of_values(self.shape.clone(), N, values)
    }

    pub(crate) fn of_values(shape: Vec<usize>, channels: usize, values: Vec<f32>) -> Self {
        debug_assert_eq!(shape.iter().product::<usize>() * channels, values.len());
        Self {
            shape,
            channels,
            values,
        }
    }

    /// The field of `shape` whose samples `bands` hold, in order.
    pub(crate) fn joined(
        shape: &[usize],
        bands: impl Iterator<Item = impl std::borrow::Borrow<Self>>,
    ) -> Result<Self> {
        let mut whole = Self::default();
        let mut filled = 0;
        for band in bands {
            let Self {
                channels, values, ..
            } = band.borrow();
            whole.reshape(shape.to_vec(), *channels)?[filled..][..values.len()]
                .copy_from_slice(values);
            filled += values.len();
        }
        (filled > 0 && filled == whole.values.len())
            .then_some(whole)
            .ok_or_else(|| Error::Resources("the bake was cut short".to_owned()))
    }

    pub(crate) fn of_samples<const N: usize>(
        shape: Vec<usize>,
        samples: impl Iterator<Item = [f32; N]>,
    ) -> Self {
        Self {
            shape,
            channels: N,
            values: samples.collect::<Vec<_>>().into_flattened(),
        }
    }
}

impl std::fmt::Debug for Field {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            formatter,
            "Field({:?} of {} channels)",
            self.shape, self.channels
        )
    }
}
