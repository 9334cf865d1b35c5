//! What a noise is made from.

use crate::builder::builders;
/// What is done to each octave `n` before they are summed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum NoiseStyle {
    /// `n`: clouds and hills.
    #[default]
    Fbm,
    /// `2|n| - 1`: puffs with creases between them.
    Billow,
    /// `1 - 2|n|`: sharp ridges.
    Ridged,
}

impl NoiseStyle {
    /// The sign of `2|n| - 1` in the sum, or zero for `n` itself.
    pub(super) fn fold(self) -> f32 {
        match self {
            Self::Fbm => 0.0,
            Self::Billow => 1.0,
            Self::Ridged => -1.0,
        }
    }
}

/// A recipe's `[noise]` table.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct NoiseSpec {
    /// The first octave's lattice cell, in metres.
    pub scale: f64,
    /// From 1 to 24.
    pub octaves: u32,
    /// How many times finer each octave is than the one before.
    pub lacunarity: f64,
    /// Each octave's amplitude, as a share of the one before.
    pub gain: f64,
    /// Smooth, puffy or ridged.
    pub style: NoiseStyle,
}

impl Default for NoiseSpec {
    fn default() -> Self {
        Self {
            scale: 32.0,
            octaves: 4,
            lacunarity: 2.0,
            gain: 0.5,
            style: NoiseStyle::Fbm,
        }
    }
}

builders!(NoiseSpec {
    with_scale: set scale(f64),
    with_octaves: set octaves(u32),
    with_lacunarity: set lacunarity(f64),
    with_gain: set gain(f64),
    with_style: set style(NoiseStyle),
});
