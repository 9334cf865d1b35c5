//! The host's random numbers. Seeds keep their look, so nothing here may ever change.

/// What a stream of random numbers is for, so that no two uses share one.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Noise = 1,
    Curl = 2,
    Spectrum = 3,
    Waves = 4,
    Emitter = 5,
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
        let mut bits = self.0.wrapping_add(label.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        Self(bits ^ (bits >> 31))
    }

    pub(crate) fn word(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Uniform in [0, 1).
    pub(crate) fn unit(self) -> f64 {
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}
