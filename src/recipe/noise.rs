//! The `[noise]` table and those inside it.

use serde::Deserialize;

use super::tables::{Along, Numbers, table};
use crate::{CellMeasure, Levels, NoiseKind, NoiseSpec, NoiseStyle, Vector, Warp};

table!(Levels, {
    /// The noise's own values that become the two ends of the range: [-1, 1] unless given.
    input: Numbers<2>,
    /// The lowest and the highest value that it gives: [0, 1] unless given.
    range: Numbers<2>,
    /// Above 0.5 is brighter, and below it darker.
    bias: f64,
    /// Above 0.5 gives more contrast, and below it less.
    gain: f64,
    /// Swaps dark and light.
    invert: bool,
} => {
    let usual = Levels::default();
    Ok(Levels {
        input: input.map_or(usual.input, |it| it.0),
        range: range.map_or(usual.range, |it| it.0),
        bias: bias.unwrap_or(usual.bias),
        gain: gain.unwrap_or(usual.gain),
        invert: invert.unwrap_or(usual.invert),
    })
});

table!(NoiseSpec, {
    /// Hills, cells or clouds.
    kind: NoiseKind,
    /// The first octave's lattice cell, in metres, or one for each axis: 32 unless given.
    scale: Along,
    /// From 1 to 24: 4 unless given.
    octaves: u32,
    /// How many times finer each octave is than the one before: 2 unless given.
    lacunarity: f64,
    /// Each octave's amplitude, as a share of the one before: 0.5 unless given.
    gain: f64,
    /// Smooth, puffy or ridged.
    style: NoiseStyle,
    /// What cellular noise gives.
    measure: CellMeasure,
    /// How far the points of cells stray from a lattice, from 0 to 1: 1 unless given.
    jitter: f64,
    /// How fast it changes in place, in lattice cells a second. 0 holds still.
    evolve: f64,
    /// It repeats exactly after this many seconds.
    r#loop: f64,
    /// Bends the pattern by a second noise.
    warp: Warp,
    /// A curve from its own values, which are from -1 to 1, to those that it gives.
    levels: Levels,
    /// Another noise, for a texture's green. This one is then its red.
    green: Box<NoiseSpec>,
    /// The same for blue.
    blue: Box<NoiseSpec>,
    /// The same for alpha.
    alpha: Box<NoiseSpec>,
} => {
    let usual = NoiseSpec::default();
    let (scale, scales) = match scale {
        None => (usual.scale, None),
        Some(Along::One(scale)) => (scale, None),
        Some(Along::Each(scales)) => {
            let problem = "needs a scale of one number, or of one for each axis";
            (usual.scale, Some(Vector::try_from(scales).map_err(|_| problem)?))
        }
    };
    Ok(NoiseSpec {
        kind: kind.unwrap_or(usual.kind),
        scale,
        scales,
        octaves: octaves.unwrap_or(usual.octaves),
        lacunarity: lacunarity.unwrap_or(usual.lacunarity),
        gain: gain.unwrap_or(usual.gain),
        style: style.unwrap_or(usual.style),
        measure,
        jitter,
        evolve: evolve.unwrap_or(usual.evolve),
        loop_period: r#loop,
        warp,
        levels,
        packed: [green, blue, alpha],
    })
});
