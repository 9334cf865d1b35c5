//! A 2D array with edges, for the host's own work on maps.

use std::collections::VecDeque;
use std::ops::{Add, Index, IndexMut, Mul};

use bytemuck::Zeroable;
use glam::DVec2;

use crate::Field;
use crate::parallel::for_each_chunk;

/// The steps to a texel's four neighbours.
pub(crate) const SIDES: [(isize, isize); 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

/// Texels in rows. Reads past an edge wrap round, or repeat the edge.
#[derive(Clone)]
pub(crate) struct Plane<T> {
    pub width: usize,
    pub height: usize,
    pub wraps: bool,
    pub texels: Vec<T>,
}

impl<T: Copy + Send + Sync> Plane<T> {
    pub(crate) fn from_fn(
        width: usize,
        height: usize,
        wraps: bool,
        texel: impl Fn(usize, usize) -> T + Sync,
    ) -> Self
    where
        T: Default,
    {
        let mut texels = vec![T::default(); width * height];
        for_each_chunk(&mut texels, width, &|y, row| {
            row.iter_mut()
                .enumerate()
                .for_each(|(x, value)| *value = texel(x, y));
        });
        Self {
            width,
            height,
            wraps,
            texels,
        }
    }

    /// A plane of zeros, each of whose rows `fill` is then given, with its index.
    pub(crate) fn from_rows(
        width: usize,
        height: usize,
        wraps: bool,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Self
    where
        T: Zeroable,
    {
        let mut plane = Self {
            width,
            height,
            wraps,
            texels: bytemuck::zeroed_vec(width * height),
        };
        plane.update_rows(fill);
        plane
    }

    /// Gives `update` each row, with its index.
    pub(crate) fn update_rows(&mut self, update: impl Fn(usize, &mut [T]) + Sync) {
        for_each_chunk(&mut self.texels, self.width, &update);
    }

    /// A plane of zeros, of this one's size and edges.
    pub(crate) fn zeros<U: Zeroable>(&self) -> Plane<U> {
        Plane {
            width: self.width,
            height: self.height,
            wraps: self.wraps,
            texels: bytemuck::zeroed_vec(self.texels.len()),
        }
    }

    /// As [`Plane::from_rows`], with this one's size and edges.
    pub(crate) fn like_rows<U: Copy + Zeroable + Send + Sync>(
        &self,
        fill: impl Fn(usize, &mut [U]) + Sync,
    ) -> Plane<U> {
        Plane::from_rows(self.width, self.height, self.wraps, fill)
    }

    #[inline(always)]
    pub(crate) fn row(&self, y: usize) -> &[T] {
        &self.texels[y * self.width..][..self.width]
    }

    /// The row that a read at `step` rows from `y` lands on.
    #[inline(always)]
    pub(crate) fn row_beside(&self, y: usize, step: isize) -> &[T] {
        self.row(resolve(y as isize + step, self.height, self.wraps))
    }

    /// The columns that reads to the left and to the right of `x` land on.
    #[inline(always)]
    pub(crate) fn columns_beside(&self, x: usize) -> [usize; 2] {
        [
            resolve(x as isize - 1, self.width, self.wraps),
            resolve(x as isize + 1, self.width, self.wraps),
        ]
    }

    /// The texels on the edges that do not wrap, each with the step that leaves the plane. A corner
    /// comes twice.
    pub(crate) fn border(&self) -> impl Iterator<Item = ((usize, usize), (isize, isize))> + use<T> {
        let (width, height) = if self.wraps {
            (0, 0)
        } else {
            (self.width, self.height)
        };
        let sides = (0..height).flat_map(move |y| [((width - 1, y), (1, 0)), ((0, y), (-1, 0))]);
        sides.chain((0..width).flat_map(move |x| [((x, height - 1), (0, 1)), ((x, 0), (0, -1))]))
    }

    /// A plane of this one's size and edges.
    pub(crate) fn like<U: Copy + Default + Send + Sync>(
        &self,
        texel: impl Fn(usize, usize) -> U + Sync,
    ) -> Plane<U> {
        Plane::from_fn(self.width, self.height, self.wraps, texel)
    }

    pub(crate) fn map<U: Copy + Default + Send + Sync>(
        &self,
        map: impl Fn(T) -> U + Sync,
    ) -> Plane<U> {
        self.like(|x, y| map(self[(x, y)]))
    }

    pub(crate) fn to_field<const N: usize>(&self, channels: impl Fn(T) -> [f32; N]) -> Field {
        Field::of_samples(
            vec![self.height, self.width],
            self.texels.iter().map(|&texel| channels(texel)),
        )
    }

    /// Every texel's coordinates, in memory order.
    pub(crate) fn cells(&self) -> impl Iterator<Item = (usize, usize)> + Clone + use<T> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| (x, y)))
    }

    /// The texel that a read at `(x, y)` lands on.
    #[inline(always)]
    pub(crate) fn resolve(&self, x: isize, y: isize) -> (usize, usize) {
        (
            resolve(x, self.width, self.wraps),
            resolve(y, self.height, self.wraps),
        )
    }

    #[inline(always)]
    pub(crate) fn get(&self, x: isize, y: isize) -> T {
        self[self.resolve(x, y)]
    }

    /// The texel at `step` from `(x, y)`.
    #[inline(always)]
    pub(crate) fn beside(&self, (x, y): (usize, usize), step: (isize, isize)) -> T {
        self.get(x as isize + step.0, y as isize + step.1)
    }

    /// The cell at `step` from `(x, y)`, unless that is past an edge that does not wrap.
    #[inline(always)]
    pub(crate) fn neighbour(
        &self,
        (x, y): (usize, usize),
        step: (isize, isize),
    ) -> Option<(usize, usize)> {
        let x = x as isize + step.0;
        let y = y as isize + step.1;
        (self.wraps || ((x as usize) < self.width && (y as usize) < self.height))
            .then(|| self.resolve(x, y))
    }

    /// In texels, from `cell` to the nearest one that `counts`, or `reach` if none is nearer.
    pub(crate) fn distance_within(
        &self,
        cell: (usize, usize),
        reach: isize,
        counts: impl Fn(T) -> bool,
    ) -> f64 {
        let steps = (1 - reach..reach).flat_map(|y| (1 - reach..reach).map(move |x| (x, y)));
        let found = steps.filter(|&step| counts(self.beside(cell, step)));
        let square = found
            .map(|(x, y)| x * x + y * y)
            .fold(reach * reach, isize::min);
        (square as f64).sqrt()
    }

    /// The texel that holds `point`, which is in texels from the plane's corner.
    pub(crate) fn nearest(&self, point: DVec2) -> T {
        self.get(floor(point.x), floor(point.y))
    }
}

impl<T: Copy + Send + Sync + Add<Output = T> + Mul<f32, Output = T>> Plane<T> {
    /// The look-up that a texture sampler makes, at `point` in texels from the plane's corner.
    #[inline(always)]
    pub(crate) fn bilinear(&self, point: DVec2) -> T {
        let x = floor(point.x - 0.5);
        let y = floor(point.y - 0.5);
        let u = (point.x - 0.5 - x as f64) as f32;
        let v = (point.y - 0.5 - y as f64) as f32;
        let (left, top) = self.resolve(x, y);
        let (right, bottom) = self.resolve(x.saturating_add(1), y.saturating_add(1));
        let row = |y| self[(left, y)] * (1.0 - u) + self[(right, y)] * u;
        row(top) * (1.0 - v) + row(bottom) * v
    }

    /// Stretches the plane to another size, by bilinear look-ups.
    pub(crate) fn resized(&self, width: usize, height: usize) -> Self
    where
        T: Default,
    {
        let ratio = DVec2::new(
            self.width as f64 / width as f64,
            self.height as f64 / height as f64,
        );
        Self::from_fn(width, height, self.wraps, |x, y| {
            self.bilinear((DVec2::new(x as f64, y as f64) + 0.5) * ratio)
        })
    }
}

impl Plane<bool> {
    /// Whether the cell, or one of the eight around it, is marked.
    pub(crate) fn is_near(&self, cell: (usize, usize)) -> bool {
        (0..9).any(|at| self.beside(cell, (at % 3 - 1, at / 3 - 1)))
    }

    /// Marks each unmarked cell that `passes`, and that such cells join to one of `seeds`.
    pub(crate) fn flood(
        &mut self,
        seeds: impl Iterator<Item = (usize, usize)>,
        passes: impl Fn((usize, usize)) -> bool,
    ) {
        // Breadth first and a seed at a time, so that the queue stays short.
        let mut pending = VecDeque::new();
        for seed in seeds {
            pending.push_back(seed);
            while let Some(cell) = pending.pop_front() {
                if passes(cell) && !std::mem::replace(&mut self[cell], true) {
                    pending.extend(SIDES.iter().filter_map(|&side| self.neighbour(cell, side)));
                }
            }
        }
    }
}

impl Plane<f32> {
    pub(crate) fn into_field(self) -> Field {
        Field::of_values(vec![self.height, self.width], 1, self.texels)
    }

    /// The lowest and the highest texel. NaN is passed over.
    pub(crate) fn range(&self) -> [f32; 2] {
        super::range(&self.texels)
    }

    /// Central differences, per texel; one-sided at an edge that does not wrap.
    pub(crate) fn gradient(&self, cell: (usize, usize)) -> glam::Vec2 {
        let slope = |ahead: (isize, isize)| {
            let ends = [ahead, (-ahead.0, -ahead.1)].map(|step| self.neighbour(cell, step));
            (self[ends[0].unwrap_or(cell)] - self[ends[1].unwrap_or(cell)])
                / ends.iter().flatten().count().max(1) as f32
        };
        glam::vec2(slope((1, 0)), slope((0, 1)))
    }
}

#[inline(always)]
pub(crate) fn resolve(index: isize, len: usize, wraps: bool) -> usize {
    if (index as usize) < len {
        index as usize
    } else if wraps {
        index.rem_euclid(len as isize) as usize
    } else {
        index.clamp(0, len as isize - 1) as usize
    }
}

/// Rounds down by a cast, since `f64::floor` is a library call on baseline x86-64.
#[inline(always)]
fn floor(value: f64) -> isize {
    let truncated = value as isize;
    truncated.saturating_sub(isize::from(value < truncated as f64))
}

impl<T> Index<(usize, usize)> for Plane<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (x, y): (usize, usize)) -> &T {
        &self.texels[y * self.width + x]
    }
}

impl<T> IndexMut<(usize, usize)> for Plane<T> {
    #[inline(always)]
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut T {
        &mut self.texels[y * self.width + x]
    }
}

impl<T> std::fmt::Debug for Plane<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Plane({}x{})", self.width, self.height)
    }
}
