//! Values on a staggered grid, with a margin of cells so that no stencil needs an edge case.

use std::ops::{Index, IndexMut, Range};

use bytemuck::Zeroable;
use glam::IVec2;

/// Cells left and right of the grid: one vector at the widest.
pub(super) const MARGIN_X: usize = 16;
/// Rows above and below it.
pub(super) const MARGIN_Y: usize = 3;
const CACHE_LINE: usize = 64;

/// The water at one time. Its planes are numbered below.
pub(super) type State<T> = Padded<T, 5>;
/// In metres.
pub(super) const DEPTH: usize = 0;
/// What rounding has kept from the depth, to be added in the next step, so that no water is lost.
pub(super) const REMAINDER: usize = 1;
/// From 0 to 1.
pub(super) const FOAM: usize = 2;
/// In m/s, through the cell's face toward +x and through that toward +y.
pub(super) const VELOCITY: [usize; 2] = [3, 4];

/// What the water runs over. Its planes are numbered below.
pub(super) type Land = Padded<f32, 2>;
/// The ground's height in metres, or [`WALL`](super::scheme::WALL).
pub(super) const BED: usize = 0;
/// What the sources add, in metres of depth a second.
pub(super) const SUPPLY: usize = 1;

/// Some planes of values. Each row of the grid holds that row of every plane, one after another, so
/// that a band of rows is one slice.
#[derive(Debug)]
pub(super) struct Padded<T, const PLANES: usize> {
    size: IVec2,
    stride: usize,
    /// The part of `storage` that is used. It starts on a cache line.
    used: Range<usize>,
    storage: Vec<T>,
}

/// The values in one plane's row, with its margins.
pub(super) fn stride_for(width: usize) -> usize {
    width.next_multiple_of(MARGIN_X) + 2 * MARGIN_X
}

impl<T: Copy + Zeroable, const PLANES: usize> Padded<T, PLANES> {
    pub(super) fn zeros(size: IVec2) -> Self {
        let stride = stride_for(size.x as usize);
        let len = PLANES * stride * (size.y as usize + 2 * MARGIN_Y);
        let slack = CACHE_LINE / size_of::<T>();
        let storage: Vec<T> = bytemuck::zeroed_vec(len + slack);
        let first = storage.as_ptr().align_offset(CACHE_LINE).min(slack);
        Self {
            size,
            stride,
            used: first..first + len,
            storage,
        }
    }

    pub(super) fn map<U: Copy + Zeroable>(&self, map: impl Fn(T) -> U) -> Padded<U, PLANES> {
        let mut mapped = Padded::zeros(self.size);
        for (new, &old) in mapped.values_mut().iter_mut().zip(self.values()) {
            *new = map(old);
        }
        mapped
    }
}

impl<T, const PLANES: usize> Padded<T, PLANES> {
    /// The values in one plane's row, with its margins.
    #[inline(always)]
    pub(super) fn stride(&self) -> usize {
        self.stride
    }

    /// Every row's number, with those of the margins.
    pub(super) fn padded_rows(&self) -> Range<i32> {
        -(MARGIN_Y as i32)..self.size.y + MARGIN_Y as i32
    }

    #[inline(always)]
    fn start_of(&self, plane: usize, y: i32) -> usize {
        self.used.start + ((y + MARGIN_Y as i32) as usize * PLANES + plane) * self.stride
    }

    /// One plane's row. Cell 0 is at [`MARGIN_X`].
    #[inline(always)]
    pub(super) fn row(&self, plane: usize, y: i32) -> &[T] {
        &self.storage[self.start_of(plane, y)..][..self.stride]
    }

    pub(super) fn row_mut(&mut self, plane: usize, y: i32) -> &mut [T] {
        let start = self.start_of(plane, y);
        &mut self.storage[start..][..self.stride]
    }

    /// These rows of every plane.
    pub(super) fn band_mut(&mut self, rows: Range<i32>) -> &mut [T] {
        let range = self.start_of(0, rows.start)..self.start_of(0, rows.end);
        &mut self.storage[range]
    }

    fn values(&self) -> &[T] {
        &self.storage[self.used.clone()]
    }

    fn values_mut(&mut self) -> &mut [T] {
        &mut self.storage[self.used.clone()]
    }
}

impl<T: Copy + Zeroable, const PLANES: usize> Clone for Padded<T, PLANES> {
    fn clone(&self) -> Self {
        self.map(|value| value)
    }
}

/// By plane and cell.
impl<T, const PLANES: usize> Index<(usize, IVec2)> for Padded<T, PLANES> {
    type Output = T;

    #[inline(always)]
    fn index(&self, (plane, cell): (usize, IVec2)) -> &T {
        &self.storage[self.start_of(plane, cell.y) + (cell.x + MARGIN_X as i32) as usize]
    }
}

impl<T, const PLANES: usize> IndexMut<(usize, IVec2)> for Padded<T, PLANES> {
    #[inline(always)]
    fn index_mut(&mut self, (plane, cell): (usize, IVec2)) -> &mut T {
        let start = self.start_of(plane, cell.y);
        &mut self.storage[start + (cell.x + MARGIN_X as i32) as usize]
    }
}

/// The cells from `first` up to `end`, row by row.
pub(super) fn cells_between(first: IVec2, end: IVec2) -> impl Iterator<Item = IVec2> + Clone {
    (first.y..end.y).flat_map(move |y| (first.x..end.x).map(move |x| IVec2::new(x, y)))
}

/// The four cells that share a face with `cell`. Some may be in the margin.
pub(super) fn neighbours(cell: IVec2) -> [IVec2; 4] {
    [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| cell + step)
}

/// A cell as a [`Plane`](crate::math::Plane) takes it.
#[inline(always)]
pub(super) fn texel(cell: IVec2) -> (usize, usize) {
    (cell.x as usize, cell.y as usize)
}

#[inline(always)]
pub(super) fn cell_at(x: usize, y: usize) -> IVec2 {
    IVec2::new(x as i32, y as i32)
}
