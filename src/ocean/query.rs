//! Asking an ocean for the water above ground points. `search.rs` has the method.

use glam::{DVec2, Vec3};

use super::search::Search;
use super::{Ocean, cpu, reference};
use crate::backend::{Destination, fill_reference};
use crate::{Backend, Field, Result, Samples, check};

/// The surface above a ground point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Water {
    /// The height above the rest level, in metres.
    pub height: f32,
    /// The unit normal, with y up.
    pub normal: Vec3,
    /// The water's velocity, in m/s.
    pub velocity: Vec3,
    /// How far, in metres along the ground, this bit of surface is from the point asked about.
    pub residual: f32,
    /// Whether the search met a fold, where a wave curls over and there is more than one answer.
    pub folded: bool,
    /// The foam that is being made here now, from 0 to 1: where spray would fly.
    pub breaking: f32,
}

impl Water {
    /// Values a point in a GPU query: the fields in order, with `folded` as 0 or 1.
    pub const CHANNELS: usize = 10;
}

impl Ocean {
    /// The surface straight above each of `points` at `time`, for buoyancy. It depends on no mesh,
    /// camera or earlier query.
    ///
    /// For a big hull, ask [`Ocean::without_waves_under`] its length. On the CPU, queries at the
    /// same time share one transform.
    ///
    /// # Errors
    /// If a point is not finite or lies too far out, or the GPU fails.
    pub fn query(&self, backend: &Backend, points: &[DVec2], time: f64) -> Result<Vec<Water>> {
        self.query_samples(backend, points, time)
    }

    /// As [`Ocean::query`], at any 2D samples, such as a slice of arrays or
    /// [`Samples::offsets_2d`].
    ///
    /// # Errors
    /// As for [`Ocean::query`].
    pub fn query_samples<'a>(
        &self,
        backend: &Backend,
        samples: impl Into<Samples<'a>>,
        time: f64,
    ) -> Result<Vec<Water>> {
        let points = scattered(samples.into());
        let water = |values: &[f32]| Water {
            height: values[0],
            normal: Vec3::from_slice(&values[1..]),
            velocity: Vec3::from_slice(&values[4..]),
            residual: values[7],
            folded: values[8] != 0.0,
            breaking: values[9],
        };
        Ok(self
            .query_field(backend, &points, time)?
            .samples()
            .map(water)
            .collect())
    }

    /// As [`Ocean::query_samples`], into memory of your own that has [`Water::CHANNELS`] values for each
    /// sample.
    ///
    /// # Errors
    /// As for [`Ocean::query`], or if `out` has another length.
    pub fn query_to_slice<'a>(
        &self,
        backend: &Backend,
        samples: impl Into<Samples<'a>>,
        time: f64,
        out: &mut [f32],
    ) -> Result<()> {
        self.answer(
            backend,
            &scattered(samples.into()),
            time,
            Destination::Slice(out),
        )
    }

    /// The query's answers as a field. `points` must be scattered ones.
    pub(crate) fn query_field(
        &self,
        backend: &Backend,
        points: &Samples,
        time: f64,
    ) -> Result<Field> {
        let mut field = Field::default();
        self.answer(backend, points, time, Destination::Field(&mut field))?;
        Ok(field)
    }

    fn answer(
        &self,
        backend: &Backend,
        points: &Samples,
        time: f64,
        destination: Destination,
    ) -> Result<()> {
        check::time(time)?;
        points.span().check(2, self.reach())?;
        let moment = self.at(time);
        let values = destination.values(points, Water::CHANNELS)?;
        match backend {
            Backend::Reference => {
                let surface = reference::Surface::new(&moment, true);
                fill_reference(points, Water::CHANNELS, values, |_, point, out| {
                    out.copy_from_slice(&surface.query(point.truncate()))
                });
            }
            Backend::Cpu(cpu) => cpu::query(cpu, &moment, points, values),
            #[cfg(feature = "any-wgpu")]
            Backend::Gpu(gpu) => {
                let uploaded = super::gpu::Uploaded::new(gpu, self)?;
                gpu.fill(points, Water::CHANNELS, values, |target| {
                    uploaded.query(&moment, target)
                })?;
            }
        }
        Ok(())
    }

    pub(crate) fn search(&self) -> Search {
        let reach = self.displacement_bounds().1;
        let longest_step = reach.x.hypot(reach.z).max(1e-6);
        Search {
            longest_step,
            close_enough: 5e-5 * longest_step,
        }
    }
}

fn scattered(samples: Samples) -> Samples {
    if samples.axes().is_some() {
        samples.into_points()
    } else {
        samples
    }
}
