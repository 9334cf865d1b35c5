//! Where a field is evaluated.

use std::borrow::Cow;

use glam::{DVec2, DVec3, UVec2, Vec2, Vec3};

use crate::{Error, Grid, Result, check};

const SAMPLES_PER_BAND: usize = 1 << 20;

/// The places at which to evaluate a field: a grid, a part of one, or scattered points.
///
/// Calls take `impl Into<Samples>`, so `&grid` and a slice of [`DVec2`], [`DVec3`] or arrays all
/// serve. Points that are held as `f32` are given by [`Samples::offsets_2d`] and
/// [`Samples::offsets_3d`].
#[derive(Clone, Debug, PartialEq)]
pub struct Samples<'a> {
    pub(crate) layout: Layout<'a>,
    pub(crate) dimensions: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Layout<'a> {
    /// Every combination of these coordinates, with x fastest.
    Axes([Vec<f64>; 3]),
    /// `dimensions` coordinates a point.
    Points(Cow<'a, [f64]>),
    /// The same, in metres from an origin.
    Offsets(DVec3, Cow<'a, [f32]>),
}

impl<'a> Samples<'a> {
    /// Points at `offsets` metres from `origin`, as games hold them. They are borrowed, and not
    /// copied.
    ///
    /// A field is as accurate at `origin + offset` as at any `f64` point, however far out the
    /// origin is. The offsets themselves come in steps of 0.06 mm at 1 km, and of 1 mm at 10 km.
    ///
    /// ```
    /// use eddyline::glam::{dvec2, vec2};
    /// use eddyline::{Backend, Grid, Noise, NoiseSpec, Samples};
    ///
    /// let noise = Noise::new(
    ///     &NoiseSpec::default(),
    ///     &Grid::new([8, 8], [0.0, 0.0], [8.0, 8.0])?,
    ///     7,
    /// )?;
    /// let near_the_camera = noise.sample(
    ///     &Backend::cpu(),
    ///     Samples::offsets_2d([1e7, 0.0], &[vec2(0.25, 3.0)]),
    /// )?;
    /// let in_the_world = noise.sample(&Backend::cpu(), &[dvec2(1e7 + 0.25, 3.0)])?;
    /// assert!((near_the_camera.values()[0] - in_the_world.values()[0]).abs() < 1e-5);
    /// # Ok::<(), eddyline::Error>(())
    /// ```
    pub fn offsets_2d(origin: impl Into<DVec2>, offsets: &'a [Vec2]) -> Self {
        Self {
            layout: Layout::Offsets(
                origin.into().extend(0.0),
                bytemuck::cast_slice(offsets).into(),
            ),
            dimensions: 2,
        }
    }

    /// As [`Samples::offsets_2d`], in a volume.
    pub fn offsets_3d(origin: impl Into<DVec3>, offsets: &'a [Vec3]) -> Self {
        Self {
            layout: Layout::Offsets(origin.into(), bytemuck::cast_slice(offsets).into()),
            dimensions: 3,
        }
    }

    /// As [`Samples::offsets_2d`], from arrays of two numbers or of three.
    pub fn offsets<const N: usize>(origin: [f64; N], offsets: &'a [[f32; N]]) -> Self {
        const { assert!(N == 2 || N == 3, "a point has two numbers or three") };
        let origin = DVec3::from([0, 1, 2].map(|axis| origin.get(axis).copied().unwrap_or(0.0)));
        Self {
            layout: Layout::Offsets(origin, offsets.as_flattened().into()),
            dimensions: N,
        }
    }
}

impl Samples<'static> {
    /// The cells of `grid` from `first`, `size` of them along x and y.
    ///
    /// They get, bit for bit, the values that they have in the whole grid.
    ///
    /// # Errors
    /// If the region is empty or leaves the grid.
    pub fn region(grid: &Grid, first: impl Into<UVec2>, size: impl Into<UVec2>) -> Result<Self> {
        let first = first.into();
        let size = size.into();
        let whole = grid.size().truncate();
        let fits = size.min_element() > 0 && first.saturating_add(size).cmple(whole).all();
        check::that(
            fits,
            "region",
            format_args!(
                "must hold a cell and lie inside the {}x{} grid",
                whole.x, whole.y
            ),
        )?;
        Ok(Self::of_grid(
            grid,
            first.extend(0).as_dvec3() + 0.5,
            size.extend(grid.size().z).to_array(),
        ))
    }

    /// The corners of the grid's cells, where a mesh has its vertices: one more along each axis.
    pub fn corners(grid: &Grid) -> Self {
        Self::of_grid(grid, DVec3::ZERO, (grid.size() + 1).to_array())
    }

    fn of_grid(grid: &Grid, first: DVec3, count: [u32; 3]) -> Self {
        let axes = std::array::from_fn(|axis| {
            if axis >= grid.dimensions() {
                return vec![0.0];
            }
            let origin = grid.origin()[axis];
            let extent = grid.extent()[axis];
            let cells = f64::from(grid.size()[axis]);
            (0..count[axis])
                .map(|index| origin + (first[axis] + f64::from(index)) * extent / cells)
                .collect()
        });
        Self {
            layout: Layout::Axes(axes),
            dimensions: grid.dimensions(),
        }
    }

    /// Points from `dimensions` coordinates each.
    pub(crate) fn of_coordinates(coordinates: Vec<f64>, dimensions: usize) -> Self {
        Self {
            layout: Layout::Points(coordinates.into()),
            dimensions,
        }
    }
}

impl Samples<'_> {
    /// How many samples there are.
    pub fn len(&self) -> usize {
        match &self.layout {
            Layout::Axes(axes) => axes.iter().map(Vec::len).product(),
            Layout::Points(coordinates) => coordinates.len() / self.dimensions,
            Layout::Offsets(_, offsets) => offsets.len() / self.dimensions,
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The result's shape, slowest axis first, without its channels.
    pub(crate) fn shape(&self) -> Vec<usize> {
        match &self.layout {
            Layout::Axes(axes) => axes[..self.dimensions].iter().rev().map(Vec::len).collect(),
            Layout::Points(_) | Layout::Offsets(..) => vec![self.len()],
        }
    }

    pub(crate) fn position(&self, index: usize) -> DVec3 {
        match &self.layout {
            Layout::Axes([x, y, z]) => {
                let row = index / x.len();
                DVec3::new(x[index % x.len()], y[row % y.len()], z[row / y.len()])
            }
            Layout::Points(coordinates) => {
                let point = &coordinates[index * self.dimensions..][..self.dimensions];
                DVec3::new(point[0], point[1], point.get(2).copied().unwrap_or(0.0))
            }
            Layout::Offsets(origin, offsets) => {
                let offset = &offsets[index * self.dimensions..][..self.dimensions];
                origin
                    + Vec3::new(offset[0], offset[1], offset.get(2).copied().unwrap_or(0.0))
                        .as_dvec3()
            }
        }
    }

    pub(crate) fn positions(&self) -> impl Iterator<Item = DVec3> {
        (0..self.len()).map(|index| self.position(index))
    }

    /// A grid in runs of whole rows, each small enough to stay near the cache and yet worth the
    /// threads. They get the same bits as the whole. Points are one run.
    pub(crate) fn bands(&self) -> Box<dyn Iterator<Item = Samples<'_>> + '_> {
        let Layout::Axes([xs, ys, zs]) = &self.layout else {
            return Box::new(std::iter::once(self.into()));
        };
        let rows = Self::rows_per_band(xs.len());
        let band = move |ys: &[f64], zs: &[f64]| Samples {
            layout: Layout::Axes([xs.clone(), ys.to_vec(), zs.to_vec()]),
            dimensions: self.dimensions,
        };
        Box::new(
            zs.chunks((rows / ys.len()).max(1))
                .flat_map(move |zs| ys.chunks(rows).map(move |ys| band(ys, zs))),
        )
    }

    /// As [`Self::bands`], and points are cut too, into runs as large.
    pub(crate) fn parts(&self) -> Box<dyn Iterator<Item = Samples<'_>> + '_> {
        let dimensions = self.dimensions;
        match &self.layout {
            Layout::Axes(_) => self.bands(),
            Layout::Points(coordinates) => {
                let runs = coordinates.chunks(SAMPLES_PER_BAND * dimensions);
                Box::new(runs.map(move |run| Samples {
                    layout: Layout::Points(run.into()),
                    dimensions,
                }))
            }
            Layout::Offsets(origin, offsets) => {
                let runs = offsets.chunks(SAMPLES_PER_BAND * dimensions);
                Box::new(runs.map(move |run| Samples {
                    layout: Layout::Offsets(*origin, run.into()),
                    dimensions,
                }))
            }
        }
    }

    pub(crate) fn rows_per_band(width: usize) -> usize {
        (SAMPLES_PER_BAND / width).max(1)
    }

    /// The same places as scattered `f64` points, which can then move.
    pub(crate) fn into_points(self) -> Self {
        if let Layout::Points(_) = self.layout {
            return self;
        }
        let coordinates = self
            .positions()
            .flat_map(|point| point.to_array().into_iter().take(self.dimensions));
        Samples::of_coordinates(coordinates.collect(), self.dimensions)
    }

    pub(crate) fn into_owned(self) -> Samples<'static> {
        let layout = match self.layout {
            Layout::Axes(axes) => Layout::Axes(axes),
            Layout::Points(coordinates) => Layout::Points(coordinates.into_owned().into()),
            Layout::Offsets(origin, offsets) => {
                Layout::Offsets(origin, offsets.into_owned().into())
            }
        };
        Samples {
            layout,
            dimensions: self.dimensions,
        }
    }

    /// What offsets are measured from.
    pub(crate) fn origin(&self) -> Option<DVec3> {
        if let Layout::Offsets(origin, _) = self.layout {
            Some(origin)
        } else {
            None
        }
    }

    /// A grid's coordinates along each axis.
    pub(crate) fn axes(&self) -> Option<&[Vec<f64>; 3]> {
        if let Layout::Axes(axes) = &self.layout {
            Some(axes)
        } else {
            None
        }
    }

    pub(crate) fn span(&self) -> Span {
        self.span_within(match &self.layout {
            Layout::Axes(axes) => farthest(&axes.each_ref().map(|axis| farthest(axis))),
            Layout::Points(coordinates) => farthest(coordinates),
            Layout::Offsets(origin, offsets) => farthest(&origin.to_array()) + longest(offsets),
        })
    }

    pub(crate) fn span_within(&self, farthest: f64) -> Span {
        Span {
            key: if self.axes().is_some() {
                "grid.origin"
            } else {
                "points"
            },
            dimensions: self.dimensions,
            farthest,
        }
    }
}

/// The largest magnitude of a coordinate, to six digits; not finite if any is not.
#[inline(always)]
pub(crate) fn farthest(values: &[f64]) -> f64 {
    // Magnitudes order as their high words do, with NaN on top, and an integer maximum vectorises.
    let top = values
        .iter()
        .map(|value| (value.abs().to_bits() >> 32) as i32)
        .fold(0, i32::max);
    f64::from_bits((top as u64) << 32)
}

/// The largest magnitude; not finite if any is not.
#[inline(always)]
pub(crate) fn longest(offsets: &[f32]) -> f64 {
    f32::from_bits(
        offsets
            .iter()
            .map(|offset| offset.abs().to_bits() as i32)
            .fold(0, i32::max) as u32,
    )
    .into()
}

/// What a field must know of some samples to accept them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    key: &'static str,
    dimensions: usize,
    /// The largest coordinate's magnitude, to six digits.
    farthest: f64,
}

impl Span {
    pub(crate) fn of_point(point: DVec3, dimensions: usize) -> Self {
        Self {
            key: "point",
            dimensions,
            farthest: farthest(&point.to_array()),
        }
    }

    pub(crate) fn check(self, dimensions: usize, reach: f64) -> Result<()> {
        let problem = if self.dimensions != dimensions {
            format!(
                "the samples are {}D, but the field is {dimensions}D",
                self.dimensions
            )
        } else if !self.farthest.is_finite() {
            "a coordinate is NaN or infinite".to_owned()
        } else if self.farthest > reach {
            format!(
                "a sample is {:.3e} m from zero, and this field is accurate to {reach:.3e} m",
                self.farthest
            )
        } else {
            return Ok(());
        };
        Err(Error::input(self.key, problem))
    }
}

impl From<&Grid> for Samples<'static> {
    fn from(grid: &Grid) -> Self {
        Self::of_grid(grid, DVec3::splat(0.5), grid.size().to_array())
    }
}

impl<'a> From<&'a Samples<'_>> for Samples<'a> {
    fn from(samples: &'a Samples<'_>) -> Self {
        let layout = match &samples.layout {
            Layout::Axes(axes) => Layout::Axes(axes.clone()),
            Layout::Points(coordinates) => Layout::Points(Cow::Borrowed(coordinates)),
            Layout::Offsets(origin, offsets) => Layout::Offsets(*origin, Cow::Borrowed(offsets)),
        };
        Self {
            layout,
            dimensions: samples.dimensions,
        }
    }
}

macro_rules! from_points {
    ($point:ty, $dimensions:literal) => {
        impl<'a> From<&'a [$point]> for Samples<'a> {
            fn from(points: &'a [$point]) -> Self {
                Self {
                    layout: Layout::Points(bytemuck::cast_slice(points).into()),
                    dimensions: $dimensions,
                }
            }
        }

        impl<'a> From<&'a Vec<$point>> for Samples<'a> {
            fn from(points: &'a Vec<$point>) -> Self {
                points.as_slice().into()
            }
        }

        impl<'a, const N: usize> From<&'a [$point; N]> for Samples<'a> {
            fn from(points: &'a [$point; N]) -> Self {
                points.as_slice().into()
            }
        }
    };
}

from_points!(DVec2, 2);
from_points!(DVec3, 3);

from_points!([f64; 2], 2);
from_points!([f64; 3], 3);
