//! From a spec to a checked noise.

use glam::DVec3;

use super::cells::Cells;
use super::evolution::{self, Evolution};
use super::lattice::{Lattice, Octaves};
use super::tone::ToneCurve;
use super::{DRIFT_GAIN, Noise, NoiseKind, NoiseSpec, NoiseStyle, PACKED_KEYS, Warp};
use crate::math::hash::{CounterRng, Key, Stream};
use crate::{Error, Grid, Result, Vector, check};

pub(super) const MAX_WARP_OCTAVES: u32 = 8;
/// After this many draws an octave has forgotten its pattern, as it has one cell away.
const DRAWS_PER_CELL: f64 = 2.0;

impl Noise {
    /// A packed noise has a seed of its own, and the loop of the first.
    pub(super) fn with_packed(spec: &NoiseSpec, grid: &Grid, seed: u64) -> Result<Self> {
        let mut noise = Self::alone(spec, spec.loop_period, grid, seed)?;
        for (index, other) in spec.packed.iter().enumerate() {
            let build = |other: &NoiseSpec| {
                let problem = "is for all the channels; write it in [noise]";
                check::that(other.loop_period.is_none(), "loop", problem)?;
                for (key, inner) in PACKED_KEYS.into_iter().zip(&other.packed) {
                    check::that(inner.is_none(), key, "belongs in [noise] itself")?;
                }
                let seed = Key::new(seed, Stream::Packed).with(index as u64).bits();
                Self::alone(other, spec.loop_period, grid, seed).map(Box::new)
            };
            let built = other.as_deref().map(build).transpose();
            noise.packed[index] = built.map_err(|error| error.under(PACKED_KEYS[index]))?;
        }
        Ok(noise)
    }

    fn alone(spec: &NoiseSpec, period: Option<f64>, grid: &Grid, seed: u64) -> Result<Self> {
        check_kind(spec)?;
        evolution::check_evolve(spec.evolve)?;
        evolution::check_loop(period)?;
        let octaves = Octaves {
            scale: scales(spec, grid)?,
            count: spec.octaves,
            lacunarity: spec.lacunarity,
            gain: spec.gain,
        };
        let lattices = summing_to(1.0, octaves.lattices(grid, Key::new(seed, Stream::Noise))?);
        let warp = spec
            .warp
            .map_or(Ok(Vec::new()), |warp| warp_lattices(warp, grid, seed));
        let warp = warp.map_err(|error| error.under("warp"))?;
        let own_paces = (0..spec.octaves).map(|octave| evolution::pace(spec.lacunarity, octave));
        let warp_paces = (0..warp.len() as u32).map(|octave| evolution::pace(2.0, octave));
        let evolution = |(index, pace): (u64, f64)| {
            let rng = CounterRng(Key::new(seed, Stream::Evolution).with(index).word());
            Evolution::new(DRAWS_PER_CELL * spec.evolve * pace, period, rng)
        };
        // The warp's draws are numbered apart, so that another octave of the noise leaves it as it is.
        let paces = (0..).zip(own_paces).chain((1 << 32..).zip(warp_paces));
        let curve = spec.levels.as_ref().map(ToneCurve::new).transpose();
        Ok(Self {
            grid: *grid,
            lattices,
            warp,
            evolutions: paces.map(evolution).collect(),
            kind: spec.kind,
            style: spec.style,
            cells: Cells::new(
                spec.measure.unwrap_or_default(),
                spec.jitter.unwrap_or(1.0),
                grid.dimensions(),
            )?,
            curve: curve.map_err(|error| error.under("levels"))?,
            evolves: spec.evolve > 0.0,
            time: 0.0,
            has_gradient: true,
            packed: [None, None, None],
        })
    }
}

/// Refuses a key that does not suit the kind.
fn check_kind(spec: &NoiseSpec) -> Result<()> {
    check::that(
        spec.measure.is_none() || spec.kind == NoiseKind::Cellular,
        "measure",
        "is for kind = \"cellular\"",
    )?;
    check::that(
        spec.jitter.is_none() || spec.kind != NoiseKind::Perlin,
        "jitter",
        "is for kind = \"cellular\" or \"perlin-worley\"",
    )?;
    check::that(
        spec.style == NoiseStyle::Fbm || spec.kind != NoiseKind::Cellular,
        "style",
        "is for kind = \"perlin\" or \"perlin-worley\"; shape cells with measure and levels",
    )
}

fn scales(spec: &NoiseSpec, grid: &Grid) -> Result<DVec3> {
    match (spec.scales, grid.dimensions()) {
        (None, _) => Ok(DVec3::splat(spec.scale)),
        (Some(Vector::Flat(scales)), 2) => Ok(scales.extend(scales.x)),
        (Some(Vector::Spatial(scales)), 3) => Ok(scales),
        (_, dimensions) => Err(Error::input(
            "scale",
            format_args!("needs one number, or one for each of the grid's {dimensions} axes"),
        )),
    }
}

fn warp_lattices(warp: Warp, grid: &Grid, seed: u64) -> Result<Vec<Lattice>> {
    check::within("strength", warp.strength, 0.0..=1e6)?;
    check::within("octaves", warp.octaves, 1..=MAX_WARP_OCTAVES)?;
    let octaves = Octaves {
        scale: DVec3::splat(warp.scale),
        count: warp.octaves,
        lacunarity: 2.0,
        gain: 0.5,
    };
    let mut lattices = octaves.lattices(grid, Key::new(seed, Stream::Warp))?;
    lattices.retain(|_| warp.strength > 0.0);
    Ok(summing_to(
        warp.strength * DRIFT_GAIN[grid.dimensions() - 2],
        lattices,
    ))
}

fn summing_to(amplitude: f64, mut lattices: Vec<Lattice>) -> Vec<Lattice> {
    let total: f64 = lattices.iter().map(|lattice| lattice.amplitude).sum();
    for lattice in &mut lattices {
        lattice.amplitude /= total / amplitude;
    }
    lattices
}
