//! Which cells can change, so that a step skips dry land.

use std::ops::Range;

use glam::IVec2;

use crate::river::padded::{MARGIN_X, MARGIN_Y};

const WORD: usize = u64::BITS as usize;

/// A bit for each cell, with the rows of the margins.
#[derive(Clone)]
pub(super) struct CellBits {
    width: usize,
    words_per_row: usize,
    words: Vec<u64>,
}

impl CellBits {
    pub(super) fn zeros(size: IVec2) -> Self {
        let words_per_row = (size.x as usize).div_ceil(WORD);
        Self {
            width: size.x as usize,
            words_per_row,
            words: vec![0; words_per_row * (size.y as usize + 2 * MARGIN_Y)],
        }
    }

    pub(super) fn set(&mut self, cell: IVec2) {
        set_bits(self.band_mut(cell.y..cell.y + 1), cell.x as usize, 1);
    }

    /// Sets each bit of row `y` whose value `is_set`. The values start at cell 0.
    pub(super) fn set_where(&mut self, y: i32, values: &[f32], is_set: impl Fn(f32) -> bool) {
        let runs = values[..self.width].chunks(WORD);
        for (word, run) in self.band_mut(y..y + 1).iter_mut().zip(runs) {
            for (bit, &value) in run.iter().enumerate() {
                *word |= u64::from(is_set(value)) << bit;
            }
        }
    }

    pub(super) fn combine(&mut self, other: &Self, combine: impl Fn(u64, u64) -> u64) {
        for (own, &other) in self.words.iter_mut().zip(&other.words) {
            *own = combine(*own, other);
        }
    }

    pub(super) fn words_per_row(&self) -> usize {
        self.words_per_row
    }

    #[inline(always)]
    fn range_of(&self, rows: Range<i32>) -> Range<usize> {
        let start_of = |y: i32| (y + MARGIN_Y as i32) as usize * self.words_per_row;
        start_of(rows.start)..start_of(rows.end)
    }

    #[inline(always)]
    pub(super) fn band(&self, rows: Range<i32>) -> &[u64] {
        &self.words[self.range_of(rows)]
    }

    pub(super) fn band_mut(&mut self, rows: Range<i32>) -> &mut [u64] {
        let range = self.range_of(rows);
        &mut self.words[range]
    }

    pub(super) fn count_in_row(&self, y: i32) -> usize {
        let words = self.band(y..y + 1).iter();
        words.map(|word| word.count_ones() as usize).sum()
    }

    /// Lists where each vector of `lanes` cells starts in row `y`, if a step can change it.
    ///
    /// Water moves one cell, and then the faces of that cell wake. A cell holds only its faces toward
    /// +x and +y, so a set bit reaches two cells back and one ahead.
    #[inline(always)]
    pub(super) fn active_vectors(&self, y: i32, lanes: usize, starts: &mut Vec<usize>) {
        let len = self.words_per_row;
        let rows = self.band(y - 1..y + 3);
        let column =
            |at: usize| rows[at] | rows[len + at] | rows[2 * len + at] | rows[3 * len + at];
        starts.clear();
        let mut before = 0;
        let mut own = column(0);
        for index in 0..len {
            let after = if index + 1 < len {
                column(index + 1)
            } else {
                0
            };
            let ahead = own << 1 | before >> (WORD - 1);
            let back = own >> 1 | own >> 2 | after << (WORD - 1) | after << (WORD - 2);
            let mut reached = own | ahead | back;
            while reached != 0 {
                let first = reached.trailing_zeros() as usize / lanes * lanes;
                reached &= !(((1 << lanes) - 1) << first);
                if index * WORD + first < self.width {
                    starts.push(MARGIN_X + index * WORD + first);
                }
            }
            before = own;
            own = after;
        }
    }
}

/// Adds `bits` to a row from cell `x` on. They must not cross a word.
#[inline(always)]
pub(super) fn set_bits(row: &mut [u64], x: usize, bits: u64) {
    row[x / WORD] |= bits << (x % WORD);
}
