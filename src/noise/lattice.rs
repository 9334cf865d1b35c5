//! What the three forms of noise share: each octave's lattice, and the integer hash on it.
//!
//! Seeds keep their look, so the constants here may never change.

use glam::DVec3;

use crate::math::hash::Key;
use crate::{Grid, Result, check};

/// Odd multipliers that spread a cell's coordinate on each axis.
pub(crate) const AXIS_MULTIPLIERS: [u32; 3] = [0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d];
/// An odd multiplier that mixes a corner's axes into the top bits, which pick its gradient.
pub(crate) const CORNER_MULTIPLIER: u32 = 0x846c_a68b;

/// The most octaves: by then a cell of 1 km has shrunk to 0.1 mm.
pub(super) const MAX_OCTAVES: u32 = 24;
/// The most in all of a flow's layers together, as in `shaders/kernels/octave.wgsl`.
pub(crate) const MAX_LATTICES: usize = 56;
/// Cells from zero within which `f64` still resolves 4e-6 of one.
const MAX_CELL: f64 = (1u64 << 35) as f64;
/// Within this many cells of zero, a coordinate fits the 20 whole bits that SIMD splits it into at
/// once.
pub(crate) const NEAR_CELLS: f64 = (1 << 18) as f64;
/// A tile holds at most this many cells, and the world this many tiles, so that both fit 32 bits.
const MAX_COUNT: f64 = (1u64 << 30) as f64;

/// One axis's part of a corner's hash, which is the XOR of them all. The shift makes it non-linear,
/// so that no translation or mirror of the lattice reproduces it.
pub(crate) fn hash_axis(cell: u32, axis: usize, salt: u32) -> u32 {
    let spread = cell.wrapping_mul(AXIS_MULTIPLIERS[axis]).wrapping_add(salt);
    spread ^ (spread >> 15)
}

/// One octave. Its lattice coordinate is `position * rate + shift`.
#[derive(Clone, Debug)]
pub(crate) struct Lattice {
    /// Cells a metre.
    pub rate: DVec3,
    /// Random, so that the octaves' zeros line up neither with each other nor with a grid. On a
    /// tile it also brings the coordinate between 0 and `2 * period + 1`.
    pub shift: DVec3,
    /// Cells in a tile; zeros if there is none.
    pub period: [u32; 3],
    pub salt: [u32; 3],
    pub amplitude: f64,
}

impl Lattice {
    /// The cell that holds `coordinate` along `axis`, and the fraction of it.
    pub(crate) fn locate(&self, axis: usize, coordinate: f64) -> (i64, f64) {
        let point = coordinate * self.rate[axis] + self.shift[axis];
        // `floor` is a library call on baseline x86-64.
        let cell = point as i64 - i64::from(point < point as i64 as f64);
        (cell, point - cell as f64)
    }

    /// This axis's part of the hash, on each side of `cell`.
    pub(crate) fn hashes(&self, axis: usize, cell: i64) -> [u32; 2] {
        [cell, cell + 1].map(|index| self.hash(axis, index))
    }

    /// This axis's part of the hash, at lattice plane `index`.
    pub(crate) fn hash(&self, axis: usize, index: i64) -> u32 {
        let wrapped = match self.period[axis] {
            0 => index,
            period => index.rem_euclid(period.into()),
        };
        hash_axis(wrapped as u32, axis, self.salt[axis])
    }

    /// The same lattice, for coordinates in metres from `origin`. It must not wrap.
    pub(crate) fn seen_from(&self, origin: DVec3) -> Self {
        let mut moved = self.clone();
        for axis in 0..3 {
            let (cell, fraction) = self.locate(axis, origin[axis]);
            moved.shift[axis] = fraction;
            moved.salt[axis] = (cell as u32)
                .wrapping_mul(AXIS_MULTIPLIERS[axis])
                .wrapping_add(self.salt[axis]);
        }
        moved
    }

    /// Whether it does not wrap, and its cells are near zero, within this many metres.
    pub(crate) fn is_plain_within(&self, metres: f64) -> bool {
        self.period[0] == 0 && metres * self.rate.max_element() < 0.99 * NEAR_CELLS
    }
}

/// The keys that noise and curl noise have in common.
pub(crate) struct Octaves {
    /// The first one's cell along each axis, in metres.
    pub scale: DVec3,
    pub count: u32,
    pub lacunarity: f64,
    pub gain: f64,
}

impl Octaves {
    /// Each octave's lattice, with an amplitude of `gain` to the power of its index.
    pub(crate) fn lattices(&self, grid: &Grid, key: Key) -> Result<Vec<Lattice>> {
        for scale in self.scale.to_array() {
            check::length("scale", scale)?;
        }
        check::within("octaves", self.count, 1..=MAX_OCTAVES)?;
        check::within("lacunarity", self.lacunarity, 1.0..=16.0)?;
        check::within("gain", self.gain, 0.0..=4.0)?;
        let finest = self.scale.min_element() / self.lacunarity.powi(self.count as i32 - 1);
        let least = if grid.is_tiled() {
            grid.extent().max_element() / MAX_COUNT
        } else {
            0.0
        }
        .max(check::MIN_LENGTH);
        let problem = format_args!(
            "the finest octave's cell would be {finest:.1e} m; the least is {least:.1e} m"
        );
        check::that(finest >= least, "octaves", problem)?;
        Ok((0..self.count)
            .map(|octave| self.lattice(octave, grid, key.with(octave.into())))
            .collect())
    }

    fn lattice(&self, octave: u32, grid: &Grid, key: Key) -> Lattice {
        let rate = self.lacunarity.powi(octave as i32) / self.scale;
        let mut lattice = Lattice {
            rate: DVec3::ZERO,
            shift: DVec3::ZERO,
            period: [0; 3],
            salt: [0; 3],
            amplitude: self.gain.powi(octave as i32),
        };
        for axis in 0..grid.dimensions() {
            let key = key.with(axis as u64);
            lattice.salt[axis] = key.with(0).word();
            lattice.shift[axis] = key.with(1).unit();
            lattice.rate[axis] = rate[axis];
            if grid.is_tiled() {
                let cells = (grid.extent()[axis] * rate[axis]).round().max(1.0);
                lattice.period[axis] = cells as u32;
                lattice.rate[axis] = cells / grid.extent()[axis];
                let at_origin = grid.origin()[axis] * lattice.rate[axis] + lattice.shift[axis];
                lattice.shift[axis] -= ((at_origin - 0.5) / cells).floor() * cells;
            }
        }
        lattice
    }
}

/// How far from zero, in metres, these lattices keep their accuracy.
pub(crate) fn reach<'a>(lattices: impl IntoIterator<Item = &'a Lattice>, grid: &Grid) -> f64 {
    let shortest_side = grid.extent().to_array()[..grid.dimensions()]
        .iter()
        .copied()
        .fold(f64::MAX, f64::min);
    let tiles = if grid.is_tiled() {
        MAX_COUNT * shortest_side
    } else {
        f64::MAX
    };
    lattices
        .into_iter()
        .map(|lattice| MAX_CELL / lattice.rate.max_element())
        .fold(check::MAX_COORDINATE.min(tiles), f64::min)
}
