//! What a noise is made from.

use crate::Vector;
use crate::builder::builders;

/// The pattern that each octave makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum NoiseKind {
    /// Smooth hills (Perlin, 2002).
    #[default]
    Perlin,
    /// Cells around scattered points (Worley, 1996).
    Cellular,
    /// Perlin noise that swells around those points, as clouds do (Schneider, 2015).
    PerlinWorley,
}

/// What cellular noise gives at a place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum CellMeasure {
    /// The distance to the nearest point: round pits.
    #[default]
    F1,
    /// The distance to the second nearest: crystals.
    F2,
    /// Their difference, which is least on the cells' edges: cracks.
    #[cfg_attr(feature = "files", serde(rename = "f2-f1"))]
    F2MinusF1,
    /// A random value for each cell: a mosaic.
    Value,
}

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

/// Domain warp: a second noise moves the place where the first is read.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Warp {
    /// About the farthest that a place moves along each axis, in metres.
    pub strength: f64,
    /// The second noise's first lattice cell, in metres.
    pub scale: f64,
    /// From 1 to 8. Each is half the size and half the strength of the one before.
    pub octaves: u32,
}

impl Warp {
    /// A warp of two octaves.
    pub fn new(strength: f64, scale: f64) -> Self {
        Self {
            strength,
            scale,
            octaves: 2,
        }
    }
}

impl Default for Warp {
    fn default() -> Self {
        Self::new(8.0, 32.0)
    }
}

/// A curve from the noise's own values to those that it gives. It depends on nothing that is baked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Levels {
    /// The noise's own values that become the two ends of `range`. Those beyond them are clipped.
    pub input: [f64; 2],
    /// The lowest and the highest value that it gives.
    pub range: [f64; 2],
    /// The share of the range that the middle of the input goes to. Above 0.5 is brighter.
    pub bias: f64,
    /// Above 0.5 gives more contrast, and below it less.
    pub gain: f64,
    /// Whether the input's high end is the low one.
    pub invert: bool,
}

impl Default for Levels {
    fn default() -> Self {
        Self {
            input: [-1.0, 1.0],
            range: [0.0, 1.0],
            bias: 0.5,
            gain: 0.5,
            invert: false,
        }
    }
}

/// A recipe's `[noise]` table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NoiseSpec {
    /// Hills, cells or clouds.
    pub kind: NoiseKind,
    /// The first octave's lattice cell, in metres.
    pub scale: f64,
    /// One for each of the grid's axes, in place of `scale`.
    pub scales: Option<Vector>,
    /// From 1 to 24.
    pub octaves: u32,
    /// How many times finer each octave is than the one before.
    pub lacunarity: f64,
    /// Each octave's amplitude, as a share of the one before.
    pub gain: f64,
    /// Smooth, puffy or ridged. It is for Perlin noise, and for that part of Perlin-Worley.
    pub style: NoiseStyle,
    /// What cellular noise gives. If `None`, the distance to the nearest point.
    pub measure: Option<CellMeasure>,
    /// How far the points of cells stray from a lattice, from 0 to 1. If `None`, 1.
    pub jitter: Option<f64>,
    /// How fast it changes in place, in the first octave's lattice cells a second. 0 holds still.
    pub evolve: f64,
    /// It repeats exactly after this many seconds.
    pub loop_period: Option<f64>,
    /// Bends the pattern.
    pub warp: Option<Warp>,
    /// If `None`, its values are from -1 to 1.
    pub levels: Option<Levels>,
    /// Other noises for a texture's green, blue and alpha. This one is then its red.
    pub packed: [Option<Box<NoiseSpec>>; 3],
}

impl Default for NoiseSpec {
    fn default() -> Self {
        Self {
            kind: NoiseKind::Perlin,
            scale: 32.0,
            scales: None,
            octaves: 4,
            lacunarity: 2.0,
            gain: 0.5,
            style: NoiseStyle::Fbm,
            measure: None,
            jitter: None,
            evolve: 0.0,
            loop_period: None,
            warp: None,
            levels: None,
            packed: [None, None, None],
        }
    }
}

/// The keys of [`NoiseSpec::packed`] in a recipe.
pub(crate) const PACKED_KEYS: [&str; 3] = ["green", "blue", "alpha"];

impl NoiseSpec {
    /// Itself, and the noises that are packed with it.
    pub(crate) fn all(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.packed.iter().flatten().map(|other| &**other))
    }
}

builders!(NoiseSpec {
    with_kind: set kind(NoiseKind),
    with_scale: set scale(f64),
    with_scales: some scales(impl Into<Vector>),
    with_octaves: set octaves(u32),
    with_lacunarity: set lacunarity(f64),
    with_gain: set gain(f64),
    with_style: set style(NoiseStyle),
    with_measure: some measure(CellMeasure),
    with_jitter: some jitter(f64),
    with_evolve: set evolve(f64),
    with_loop_period: some loop_period(f64),
    with_warp: some warp(Warp),
    with_levels: some levels(Levels),
});

builders!(Warp {
    with_octaves: set octaves(u32),
});

builders!(Levels {
    with_input: set input([f64; 2]),
    with_range: set range([f64; 2]),
    with_bias: set bias(f64),
    with_gain: set gain(f64),
    with_invert: set invert(bool),
});
