//! A coast in SIMD. The WGSL twins are `shaders/kernels/coast.wgsl` and `coast_nodes.wgsl`.

use std::sync::Arc;

use glam::{Vec2, Vec4, Vec4Swizzles};

use super::breaking::MAX_AMPLITUDE;
use super::reference::{KNEE, LEANING, SURF};
use super::solved::BLOCK;
use super::{Conditions, Nearshore, Phasor};
use crate::ocean::Ocean;
use crate::ocean::cpu::{Jet, Node};
use crate::parallel::for_each_chunk;
use crate::simd::*;

/// The nodes that a thread takes at a time.
const CHUNK: usize = 128 * BLOCK;

/// The four numbers of a `Cover` at a batch of points, and their derivatives by x and z.
pub(in crate::ocean) type CoverLanes = [[Lanes; 4]; 3];
const SHELTER: usize = 0;
const OPENNESS: usize = 1;
const SHALLOWNESS: usize = 2;
const WETNESS: usize = 3;

/// A coast's control points at one time.
#[derive(Clone, Default)]
pub(in crate::ocean) struct CoastNodes {
    pub displacement: Vec<Node>,
    pub velocity: Vec<Node>,
    pub cover: Vec<Node>,
    /// What `cover` and `factors` are for. In steady weather they last.
    held: Option<(Arc<Nearshore>, Conditions)>,
    factors: Vec<Factors>,
    /// For each wave: what its parts are multiplied by for its height, and that for its potential.
    terms: Vec<[f32; 3]>,
    /// The height and the potential, of the Gerstner layers and then of the spectrum.
    sums: Vec<Vec4>,
}

/// From a node's sums to its displacement.
#[derive(Clone, Copy, Default)]
struct Factors {
    /// Of the Gerstner layers, and of the spectrum.
    weights: Vec2,
    mobility: f32,
    lean: Vec2,
}

/// Where a loop over nodes runs.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::ocean) enum Threads {
    All,
    /// It then allocates nothing, after the first time.
    This,
}

impl Threads {
    /// Gives `task` runs of `items`, each with the index of its first.
    fn for_each<T: Send>(self, items: &mut [T], task: &(dyn Fn(usize, &mut [T]) + Sync)) {
        match self {
            Self::All => for_each_chunk(items, CHUNK, &|chunk, items| task(chunk * CHUNK, items)),
            Self::This => task(0, items),
        }
    }
}

impl CoastNodes {
    /// `time` is within the loop.
    pub(in crate::ocean) fn update(
        &mut self,
        level: Level,
        ocean: &Ocean,
        time: f64,
        with_velocity: bool,
        threads: Threads,
    ) {
        let Some(coast) = &ocean.coast else { return };
        let transition = ocean.transition(time);
        let conditions = coast.conditions(ocean, transition);
        let is_held = |held: &(Arc<Nearshore>, Conditions)| {
            Arc::ptr_eq(&held.0, coast) && held.1 == conditions
        };
        if !self.held.as_ref().is_some_and(is_held) {
            self.expose(coast, conditions, threads);
            self.held = Some((coast.clone(), conditions));
        }
        for is_rate in [false, true]
            .into_iter()
            .take(1 + usize::from(with_velocity))
        {
            let phasors = coast.phasors(ocean, transition, time);
            self.sum_waves(
                level,
                coast,
                phasors.map(|it| if is_rate { it.rate() } else { it }),
                threads,
            );
            let out = if is_rate {
                &mut self.velocity
            } else {
                &mut self.displacement
            };
            out.resize(coast.lattice().len(), [0.0; 4]);
            threads.for_each(out, &|first, out| {
                displace(coast, &self.sums, &self.factors, first, out)
            });
        }
    }

    fn expose(&mut self, coast: &Nearshore, conditions: Conditions, threads: Threads) {
        let at = |node: usize| {
            let exposure = coast.exposure(conditions.transition, node);
            (
                coast.sites()[node],
                exposure,
                (conditions.load_factor as f32 * exposure.load).sqrt(),
            )
        };
        self.cover.resize(coast.lattice().len(), [0.0; 4]);
        threads.for_each(&mut self.cover, &|first, nodes| {
            for (node, cover) in (first..).zip(nodes) {
                let (site, exposure, load) = at(node);
                let inside = 1.0 - site.openness;
                let highest = (MAX_AMPLITUDE as f32 * site.depth).max(conditions.swash as f32);
                let shelter = exposure.shelter / load.max(1.0);
                *cover = [
                    shelter * inside + site.openness,
                    site.openness,
                    inside.powi(4) / highest,
                    site.wetness,
                ];
            }
        });
        self.factors
            .resize(coast.lattice().len(), Factors::default());
        threads.for_each(&mut self.factors, &|first, nodes| {
            for (node, factors) in (first..).zip(nodes) {
                let (site, exposure, load) = at(node);
                let inside = 1.0 - site.openness;
                let leaning = ((load - LEANING as f32) / (1.0 - LEANING as f32)).clamp(0.0, 1.0);
                *factors = Factors {
                    weights: Vec2::new(inside, (inside * (1.0 + site.openness)).sqrt())
                        / load.max(1.0),
                    mobility: site.mobility,
                    lean: Vec2::from(exposure.lean) * leaning,
                };
            }
        });
    }

    fn sum_waves(
        &mut self,
        level: Level,
        coast: &Nearshore,
        phasors: impl Iterator<Item = Phasor>,
        threads: Threads,
    ) {
        let solved = coast.solved();
        self.terms.clear();
        self.terms.extend(
            phasors
                .zip(solved.scales.iter())
                .map(|(phasor, &scale)| phasor.terms(scale)),
        );
        let (regular, irregular) = self.terms.split_at(coast.regular());
        self.sums
            .resize(coast.lattice().len().next_multiple_of(BLOCK), Vec4::ZERO);
        threads.for_each(&mut self.sums, &|first, sums| {
            let waves = solved.scales.len();
            let rows = solved.words[first * waves..].as_chunks::<BLOCK>().0;
            dispatch!(level, simd => {
                for (block, sums) in sums.as_chunks_mut::<BLOCK>().0.iter_mut().enumerate() {
                    let (first, second) = rows[block * waves..][..waves].split_at(regular.len());
                    let [a, b] = sum_block(simd, first, regular);
                    let [c, d] = sum_block(simd, second, irregular);
                    for lane in 0..BLOCK {
                        sums[lane] = Vec4::new(a[lane], b[lane], c[lane], d[lane]);
                    }
                }
            });
        });
    }
}

impl Phasor {
    /// For a wave of this `scale`, whose parts are each read as the high half of a word.
    pub(super) fn terms(self, scale: f32) -> [f32; 3] {
        let height = self.height() * f64::from(scale) / 65_536.0;
        // Subnormal numbers are slow.
        let flushed = |part: f64| if part.abs() < 1e-25 { 0.0 } else { part as f32 };
        [height.re, -height.im, self.potential].map(flushed)
    }
}

/// The heights and the potentials of a block of nodes. Two vectors at a time share each wave's scalars.
#[inline(always)]
fn sum_block<S: Simd>(simd: S, rows: &[[u32; BLOCK]], terms: &[[f32; 3]]) -> [[f32; BLOCK]; 2] {
    let width = F::<S>::LEN;
    let mut out = [[0.0; BLOCK]; 2];
    for pair in 0..BLOCK / (2 * width) {
        let mut sums = [[splat(simd, 0.0); 2]; 2];
        for (row, &[by_real, by_imaginary, potential]) in rows.iter().zip(terms) {
            for half in 0..2 {
                let words = U::<S>::from_slice(simd, &row[(2 * pair + half) * width..][..width]);
                let real: F<S> = (words << 16).cast_signed().to_float();
                let imaginary: F<S> = (words & 0xffff_0000).cast_signed().to_float();
                let height = real.mul_add(by_real, imaginary * by_imaginary);
                sums[half] = [
                    sums[half][0] + height,
                    height.mul_add(potential, sums[half][1]),
                ];
            }
        }
        for half in 0..2 {
            for field in 0..2 {
                sums[half][field]
                    .store_slice(&mut out[field][(2 * pair + half) * width..][..width]);
            }
        }
    }
    out
}

/// Fills the nodes from `first` on.
fn displace(coast: &Nearshore, sums: &[Vec4], factors: &[Factors], first: usize, out: &mut [Node]) {
    let width = coast.lattice().size[0];
    let per_span = 0.5 / coast.lattice().cell.as_vec2();
    for ((node, out), factors) in (first..).zip(out).zip(&factors[first..]) {
        if factors.weights == Vec2::ZERO {
            *out = [0.0; 4];
            continue;
        }
        let height = sums[node].xz().dot(factors.weights);
        let rise = |step: usize| {
            (sums[node + step] - sums[node - step])
                .yw()
                .dot(factors.weights)
        };
        let along =
            factors.mobility * (Vec2::new(rise(1), rise(width)) * per_span + height * factors.lean);
        *out = [along.x, height, along.y, 0.0];
    }
}

/// Whether the open sea's long waves show at any of the first `len` points.
pub(in crate::ocean) fn is_open(cover: &CoverLanes, len: usize) -> bool {
    cover[0][OPENNESS][..len]
        .iter()
        .fold(false, |any, &openness| any | (openness != 0.0))
}

/// Scales the short waves of `jet` by the shelter, and adds the open sea's `long` ones.
pub(in crate::ocean) fn shelter(
    level: Level,
    len: usize,
    cover: &CoverLanes,
    jet: &mut Jet,
    long: Option<&Jet>,
) {
    dispatch!(level, simd => {
        for at in vectors(simd, len) {
            let shelter = factor(simd, cover, SHELTER, at);
            for axis in 0..3 {
                let mut parts = product(simd, jet, axis, at, shelter);
                if let Some(long) = long {
                    let open = product(simd, long, axis, at, factor(simd, cover, OPENNESS, at));
                    parts = [parts[0] + open[0], parts[1] + open[1], parts[2] + open[2]];
                }
                for order in 0..3 {
                    jet[order][axis].set(simd, at, parts[order]);
                }
            }
        }
    });
}

/// The same for their velocities.
pub(in crate::ocean) fn shelter_velocity(
    cover: &CoverLanes,
    velocity: &mut [Lanes; 3],
    long: &[Lanes; 3],
) {
    for axis in 0..3 {
        for lane in 0..BATCH {
            velocity[axis][lane] = velocity[axis][lane] * cover[0][SHELTER][lane]
                + long[axis][lane] * cover[0][OPENNESS][lane];
        }
    }
}

/// Keeps the `height` of wakes, with its derivatives, off the land.
pub(in crate::ocean) fn wet(cover: &CoverLanes, height: &mut [Lanes; 4]) {
    for lane in 0..BATCH {
        let [wetness, by_x, by_z] = [0, 1, 2].map(|order| cover[order][WETNESS][lane]);
        let own = height[0][lane];
        for (order, slope) in [0.0, by_x, by_z, 0.0].into_iter().enumerate() {
            height[order][lane] = height[order][lane] * wetness + own * slope;
        }
    }
}

/// Rounds off heights that are too great for the depth, and adds their surf to `foam`.
pub(in crate::ocean) fn limit(
    level: Level,
    len: usize,
    cover: &CoverLanes,
    jet: &mut Jet,
    mut rise: Option<&mut Lanes>,
    foam: &mut Lanes,
) {
    const WIDTH: f32 = 2.0 * (1.0 - KNEE as f32);
    dispatch!(level, simd => {
        for at in vectors(simd, len) {
            let shallowness = factor(simd, cover, SHALLOWNESS, at);
            let height = jet[0][1].get(simd, at);
            let filling = height * shallowness[0];
            let surf = (filling - SURF[0] as f32) * (SURF[1] - SURF[0]).recip() as f32;
            foam.set(simd, at, surf.min(1.0).max(foam.get(simd, at)));
            if !filling.abs().simd_gt(KNEE as f32).any_true() {
                continue;
            }
            let u = filling.abs().max(KNEE as f32);
            let over = (u - KNEE as f32).min(WIDTH);
            let scale = over.mul_add(over.mul_add(-0.5 / WIDTH, 1.0), KNEE as f32) / u;
            let slope = over.mul_add(-1.0 / WIDTH, 1.0);
            let by_shallowness = height * height.abs() * (slope - scale) / u;
            jet[0][1].set(simd, at, height * scale);
            for order in 1..3 {
                let own = jet[order][1].get(simd, at) * slope;
                jet[order][1].set(simd, at, shallowness[order].mul_add(by_shallowness, own));
            }
            if let Some(rise) = rise.as_deref_mut() {
                rise.set(simd, at, rise.get(simd, at) * slope);
            }
        }
    });
}

#[inline(always)]
fn factor<S: Simd>(simd: S, cover: &CoverLanes, field: usize, at: usize) -> [F<S>; 3] {
    [
        cover[0][field].get(simd, at),
        cover[1][field].get(simd, at),
        cover[2][field].get(simd, at),
    ]
}

/// One axis of `jet` times `factor`, by the product rule.
#[inline(always)]
fn product<S: Simd>(simd: S, jet: &Jet, axis: usize, at: usize, factor: [F<S>; 3]) -> [F<S>; 3] {
    let value = jet[0][axis].get(simd, at);
    [
        value * factor[0],
        jet[1][axis]
            .get(simd, at)
            .mul_add(factor[0], value * factor[1]),
        jet[2][axis]
            .get(simd, at)
            .mul_add(factor[0], value * factor[2]),
    ]
}
