//! Random numbers. Seeds keep their look, so nothing here may ever change.

use glam::DVec3;

/// What a stream of random numbers is for, so that no two uses share one.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Noise = 1,
    Curl = 2,
    Spectrum = 3,
    Waves = 4,
    Emitter = 5,
    Arc = 6,
    Coast = 7,
    Evolution = 8,
    Warp = 9,
    Packed = 10,
}

/// A counter-based generator: a value is named by the path of [`Key::with`] calls that reaches it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Key(u64);

impl Key {
    pub(crate) fn new(seed: u64, stream: Stream) -> Self {
        Self(0).with(seed).with(stream as u64)
    }

    /// Mixes in `label`, by the finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
    pub(crate) fn with(self, label: u64) -> Self {
        let mut bits = self
            .0
            .wrapping_add(label.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ (bits >> 31))
    }

    pub(crate) fn bits(self) -> u64 {
        self.0
    }

    pub(crate) fn word(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Uniform in [0, 1).
    pub(crate) fn unit(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

/// As [`Key`], in the 32 bits that a shader has. The WGSL twin is `shaders/lib/random.wgsl`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CounterRng(pub u32);

impl CounterRng {
    /// Mixes in `label`, with the multipliers that Wellons found by search (2018).
    pub(crate) fn with(self, label: u32) -> Self {
        let mut bits = self
            .0
            .wrapping_add(label.wrapping_add(1).wrapping_mul(0x9e37_79b9));
        bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d);
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
        Self(bits ^ (bits >> 16))
    }

    /// Uniform in [0, 1).
    pub(crate) fn unit(self) -> f64 {
        f64::from(self.0 >> 8) / f64::from(1 << 24)
    }

    pub(crate) fn in_cube(self) -> DVec3 {
        DVec3::from([0, 1, 2].map(|axis| self.with(axis).unit()))
    }

    /// Uniform in the unit disc or ball, and never zero.
    pub(crate) fn in_ball(self, dimensions: usize) -> DVec3 {
        let draws = (0..32).map(|attempt| {
            (2.0 * (16384.0 * self.with(attempt).in_cube()).floor() - 16383.0) / 16384.0
        });
        let mut draws = draws.map(|draw| {
            if dimensions == 3 {
                draw
            } else {
                draw.with_z(0.0)
            }
        });
        draws
            .find(|draw| draw.length_squared() < 1.0)
            .unwrap_or(DVec3::X)
    }

    pub(crate) fn direction(self, dimensions: usize) -> DVec3 {
        self.in_ball(dimensions).normalize()
    }
}
