//! How high the solved waves stand, and how much of that the depth lets them keep.
//!
//! The solution is linear, and the same for any height. Breaking comes after it: a wave is scaled down to
//! fit the depth, and stays scaled down along its way, so that a reef shelters what lies behind it.

use glam::{DVec2, Vec2};
use num_complex::Complex32;

use super::Layout;
use super::bed::Ground;
use crate::math::Plane;
use crate::ocean::spectrum::GRAVITY;

/// No crest or trough passes this share of the depth: half of McCowan's (1894) 0.78.
pub(crate) const MAX_AMPLITUDE: f64 = 0.39;
/// But the swash may rise and fall by this share of the open sea's height.
const SWASH: f64 = 0.1;
/// The height of a regular wave is the root of this many variances.
pub(super) const REGULAR: f64 = 8.0;
/// The same for an irregular sea, whose significant height breaks at 0.6 of the depth.
const IRREGULAR: f64 = 16.0 * (0.78 / 0.6) * (0.78 / 0.6);
/// A breaking crest leans forward by this many radians of its own phase.
const LEAN: f64 = 0.3;

/// Variances of the surface's height, in m².
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Variances {
    /// Of Gerstner waves and crest layers.
    pub regular: f64,
    /// Of a spectrum.
    pub irregular: f64,
}

impl Variances {
    /// The square of the height that the depth limits.
    pub(super) fn breaking_height_squared(self) -> f64 {
        REGULAR * self.regular + IRREGULAR * self.irregular
    }

    /// From crest to trough for one regular wave, and the significant height for a spectrum.
    pub(super) fn height(self) -> f64 {
        (REGULAR * self.regular + 16.0 * self.irregular).sqrt()
    }
}

/// The open sea, as a coast takes it.
pub(super) struct Offshore {
    /// The variance of each solved wave, in m².
    pub solved: Vec<f64>,
    /// Of all the others.
    pub short: Variances,
}

/// The waves at a node, before they break.
#[derive(Clone, Copy, Default)]
pub(super) struct Unbroken {
    pub variances: Variances,
    /// The variance of the solved waves' motion along the ground at a chop of 1, in m².
    sideways: f64,
    /// The share of their height that short waves keep.
    shelter: f32,
    /// The way that the energy goes, over the wavenumber. In metres.
    heading: Vec2,
}

/// What one step of the weather does at a node.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Exposure {
    /// The square of the waves' height, over that which the depth allows. Above 1 they have broken.
    pub load: f32,
    /// The share of their height that short waves keep, before that.
    pub shelter: f32,
    /// How far a breaking crest moves along the ground, for each metre of its height.
    pub lean: [f32; 2],
}

impl Layout {
    pub(super) fn total(&self, sea: &Offshore) -> Variances {
        let (regular, irregular) = sea.solved.split_at(self.regular);
        Variances {
            regular: sea.short.regular + regular.iter().sum::<f64>(),
            irregular: sea.short.irregular + irregular.iter().sum::<f64>(),
        }
    }

    /// The least that a crest may rise, in metres, in an open sea of this breaking height.
    pub(super) fn swash(&self, height_squared: f64) -> f64 {
        (SWASH * height_squared.sqrt()).max(1e-4 * self.lattice.cell.x)
    }

    /// The still water's depth at a node, in metres.
    pub(super) fn depth(&self, x: usize, y: usize) -> f64 {
        let sum: f32 = self.bed.around(x, y).iter().map(|cell| cell.depth).sum();
        f64::from(sum / 4.0).min(1e9)
    }

    pub(super) fn unbroken(&self, sea: &Offshore) -> Plane<Unbroken> {
        let [width, height] = self.lattice.size;
        // Even a wave of no height says where short ones would be sheltered.
        let faint = 1e-12 * (1e-12 + sea.solved.iter().sum::<f64>());
        self.shore.sites.like(|x, y| {
            // The border holds only what is scattered.
            let x = x.clamp(2, width - 3);
            let y = y.clamp(2, height - 3);
            let site = self.shore.sites[(x, y)];
            let depth = self.depth(x, y).max(0.05 * self.lattice.cell.x);
            let deepening = (depth.recip() - self.bed.open_depth.recip()) as f32;
            let per_cell = 0.5 / self.lattice.cell.as_vec2();
            let mut variances = [0.0; 2];
            let mut sideways = 0.0;
            let mut flux = Vec2::ZERO;
            // Each is weighted toward the shorter waves.
            let mut energy = 0.0;
            let mut open_energy = 0.0;
            let mut wavenumber = 0.0;
            for (index, (wave, variance)) in self.waves.iter().zip(&sea.solved).enumerate() {
                let node = y * width + x;
                let [own, left, right, above, below] =
                    [node, node - 1, node + 1, node - width, node + width]
                        .map(|node| self.solved.at(index, node));
                let on_spline = (2.0 * own + left + right + above + below) / 6.0;
                let gradient = [(right - left) * per_cell.x, (below - above) * per_cell.y];
                let open = wave.wavenumber as f32;
                // This is right in deep water and in shallow, and within a fifth between.
                let local_squared = (open * open
                    + deepening * (wave.omega.powi(2) / GRAVITY) as f32)
                    .max(open * open / 4.0);
                let slope_squared: f32 = gradient.iter().map(Complex32::norm_sqr).sum();
                let by_slope = slope_squared / local_squared;
                // The height and the slope together have no nodes in a standing wave.
                let density = own.norm_sqr() + site.mobility / 2.0 * (by_slope - own.norm_sqr());
                let weight = (variance + faint) * wave.wavenumber;

                variances[usize::from(index >= self.regular)] +=
                    variance * f64::from(on_spline.norm_sqr());
                flux += Vec2::from(gradient.map(|part| (own.conj() * part).im))
                    * (variance / wave.wavenumber) as f32;
                sideways += variance * f64::from(slope_squared * (site.mobility / open).powi(2));
                energy += weight * f64::from(density);
                open_energy += weight;
                wavenumber += weight * f64::from(local_squared.sqrt());
            }
            let kept = if self.waves.is_empty() {
                f64::from(site.wetness).powi(2)
            } else {
                (energy / open_energy).min(1.0)
            };
            Unbroken {
                variances: Variances {
                    regular: variances[0] + kept * sea.short.regular,
                    irregular: variances[1] + kept * sea.short.irregular,
                },
                sideways,
                shelter: kept.sqrt() as f32,
                heading: flux.normalize_or_zero()
                    * (open_energy / wavenumber.max(f64::MIN_POSITIVE)) as f32,
            }
        })
    }

    /// The most that the coast multiplies the open sea's motion by, before it breaks: along the ground, and up.
    pub(super) fn focusing(&self, sea: &Offshore, unbroken: &Plane<Unbroken>) -> DVec2 {
        let variances =
            |it: &Unbroken| DVec2::new(it.sideways, it.variances.regular + it.variances.irregular);
        let most = unbroken
            .texels
            .iter()
            .map(variances)
            .fold(DVec2::ZERO, DVec2::max);
        let open = self.total(sea);
        (most / (open.regular + open.irregular).max(f64::MIN_POSITIVE)).map(f64::sqrt)
    }

    pub(super) fn exposures(&self, sea: &Offshore, unbroken: &Plane<Unbroken>) -> Vec<Exposure> {
        let swash = self.swash(self.total(sea).breaking_height_squared());
        let highest = unbroken.like(|x, y| (MAX_AMPLITUDE * self.depth(x, y)).max(swash));
        let loads = unbroken.like(|x, y| {
            (unbroken[(x, y)].variances.breaking_height_squared() / (2.0 * highest[(x, y)]).powi(2))
                as f32
        });
        let kept = self.energy_kept(&loads, unbroken);
        let exposures = unbroken.like(|x, y| {
            let has_broken = kept[(x, y)] < 0.999;
            let here = unbroken[(x, y)];
            // Only a wave that still fills the depth leans.
            let filling = (loads[(x, y)] * kept[(x, y)]).min(1.0);
            let lean = here.heading.as_dvec2() * LEAN / highest[(x, y)];
            Exposure {
                load: if has_broken {
                    kept[(x, y)].recip()
                } else {
                    loads[(x, y)]
                },
                shelter: here.shelter,
                lean: (lean.as_vec2() * filling).into(),
            }
        });
        exposures.texels
    }

    /// The share of its energy that is left to the wave at each node: what the depth allows, or what came
    /// from upwave if that is less. Sweeps in all four orders carry it along any ray (Zhao, 2005).
    fn energy_kept(&self, loads: &Plane<f32>, unbroken: &Plane<Unbroken>) -> Plane<f32> {
        const ROUNDS: usize = 3;
        let mut kept = loads.map(|load| load.max(1.0).recip());
        let upwave = unbroken.like(|x, y| {
            let [above_left, above_right, below_left, below_right] = self
                .bed
                .around(x, y)
                .map(|cell| cell.ground == Ground::Wall);
            let heading = unbroken[(x, y)].heading / self.lattice.cell.as_vec2();
            let is_walled = [
                if heading.x > 0.0 {
                    above_left && below_left
                } else {
                    above_right && below_right
                },
                if heading.y > 0.0 {
                    above_left && above_right
                } else {
                    below_left && below_right
                },
            ];
            let heading = Vec2::select(is_walled.into(), Vec2::ZERO, heading);
            heading / heading.abs().element_sum().max(1e-20)
        });
        let [width, height] = self.lattice.size;
        for sweep in 0..4 * ROUNDS {
            for row in 0..height {
                let y = if sweep & 2 == 0 {
                    row
                } else {
                    height - 1 - row
                };
                for column in 0..width {
                    let x = if sweep & 1 == 0 {
                        column
                    } else {
                        width - 1 - column
                    };
                    let weights = upwave[(x, y)];
                    let lost = |weight: f32, step| weight.abs() * (1.0 - kept.beside((x, y), step));
                    let lost = lost(weights.x, (-weights.x.signum() as isize, 0))
                        + lost(weights.y, (0, -weights.y.signum() as isize));
                    kept[(x, y)] = kept[(x, y)].min((1.0 - lost).max(1e-6));
                }
            }
        }
        kept
    }
}
