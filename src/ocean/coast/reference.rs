//! A coast at one time, in plain `f64`.

use glam::{DVec2, DVec3, DVec4, dvec3, dvec4};
use num_complex::Complex64;

use super::breaking::MAX_AMPLITUDE;
use super::{Conditions, Nearshore, Phasor};
use crate::ocean::Moment;
use crate::ocean::jet::{Jet, ScalarJet};

/// Up to this share of the highest crest that the depth allows, a height is left as it is.
pub(super) const KNEE: f64 = 0.8;
/// Surf starts to foam at the first of these shares of it, and is white at the second.
pub(super) const SURF: [f64; 2] = [0.55, 0.9];
/// A crest starts to lean at this share of the height that breaks.
pub(super) const LEANING: f64 = 0.7;

/// What a coast does to the layers that it does not solve, at one point.
#[derive(Clone, Copy)]
pub(in crate::ocean) struct Cover {
    /// The factor of the short waves.
    pub shelter: ScalarJet,
    /// The factor of the open sea's long waves, which the solved ones replace.
    pub openness: ScalarJet,
    /// The inverse of the highest crest that the depth allows, in 1/m.
    pub shallowness: ScalarJet,
    /// The factor of wakes.
    pub wetness: ScalarJet,
}

impl Cover {
    /// From a node's four numbers, and their derivatives by x and z.
    pub(in crate::ocean) fn new(parts: [DVec4; 3]) -> Self {
        let [shelter, openness, shallowness, wetness] =
            [0, 1, 2, 3].map(|field| dvec4(parts[0][field], parts[1][field], parts[2][field], 0.0));
        Self {
            shelter,
            openness,
            shallowness,
            wetness,
        }
    }

    /// Rounds off a crest or a trough that is too high for the depth. Gives the surf's foam too.
    pub(in crate::ocean) fn limit(&self, jet: Jet) -> (Jet, f64) {
        let height = jet.height();
        let filling = height.x * self.shallowness.x;
        let (factor, slope) = soft_limit(filling.abs());
        let by_shallowness = height.x * height.x.abs() * (slope - factor) / filling.abs().max(KNEE);
        let limited =
            (height * slope + self.shallowness * by_shallowness).with_x(height.x * factor);
        let surf = ((filling - SURF[0]) / (SURF[1] - SURF[0])).clamp(0.0, 1.0);
        (jet + Jet::upright(limited - height), surf)
    }
}

/// f(u) / u and f′(u), where f is u up to the knee, then a parabola, and then 1.
pub(super) fn soft_limit(u: f64) -> (f64, f64) {
    let width = 2.0 * (1.0 - KNEE);
    let over = (u - KNEE).clamp(0.0, width);
    (
        (KNEE + over - over * over / (2.0 * width)) / u.max(KNEE),
        1.0 - over / width,
    )
}

pub(in crate::ocean) struct Nodes<'a> {
    coast: &'a Nearshore,
    displacement: Vec<DVec3>,
    /// Empty unless it is wanted.
    velocity: Vec<DVec3>,
    cover: Vec<DVec4>,
}

impl<'a> Nodes<'a> {
    pub(in crate::ocean) fn new(
        coast: &'a Nearshore,
        moment: &Moment,
        with_velocity: bool,
    ) -> Self {
        let conditions = coast.conditions(moment.ocean, moment.transition);
        let phasors: Vec<_> = coast
            .phasors(moment.ocean, moment.transition, moment.time)
            .collect();
        let rates: Vec<_> = phasors.iter().map(|phasor| phasor.rate()).collect();
        Self {
            coast,
            displacement: displacements(coast, conditions, &phasors),
            velocity: if with_velocity {
                displacements(coast, conditions, &rates)
            } else {
                Vec::new()
            },
            cover: (0..coast.lattice().len())
                .map(|node| cover(coast, conditions, node))
                .collect(),
        }
    }

    /// The solved waves at a rest point, and the cover there.
    pub(in crate::ocean) fn at(&self, rest: DVec2) -> (Jet, Cover) {
        let lattice = self.coast.lattice();
        let mut solved = [DVec3::ZERO; 4];
        let mut cover = [DVec4::ZERO; 3];
        for ([x, y], weights) in lattice.spline().taps(rest) {
            let node = y * lattice.size[0] + x;
            for part in 0..3 {
                solved[part] += weights[part] * self.displacement[node];
                cover[part] += weights[part] * self.cover[node];
            }
            solved[3] += weights[0] * self.velocity.get(node).unwrap_or(&DVec3::ZERO);
        }
        (Jet::from_parts(solved), Cover::new(cover))
    }
}

/// A node's height before it breaks, over the height that the depth allows.
pub(super) fn load(coast: &Nearshore, conditions: Conditions, node: usize) -> f64 {
    (conditions.load_factor * f64::from(coast.exposure(conditions.transition, node).load)).sqrt()
}

fn cover(coast: &Nearshore, conditions: Conditions, node: usize) -> DVec4 {
    let site = coast.sites()[node];
    let openness = f64::from(site.openness);
    let gain = load(coast, conditions, node).max(1.0).recip();
    let shelter = gain * f64::from(coast.exposure(conditions.transition, node).shelter);
    let highest = (MAX_AMPLITUDE * f64::from(site.depth)).max(conditions.swash);
    dvec4(
        shelter * (1.0 - openness) + openness,
        openness,
        // It fades fast, or the open sea would break in the margin beside land.
        (1.0 - openness).powi(4) / highest,
        site.wetness.into(),
    )
}

fn displacements(coast: &Nearshore, conditions: Conditions, phasors: &[Phasor]) -> Vec<DVec3> {
    let lattice = coast.lattice();
    let width = lattice.size[0];
    // The height and the potential, of the Gerstner layers and then of the spectrum.
    let heights: Vec<_> = phasors.iter().map(|phasor| phasor.height()).collect();
    let sums_at = |node: usize| {
        let mut sums = [DVec2::ZERO; 2];
        for (wave, phasor) in phasors.iter().enumerate() {
            let amplitude = coast.solved().at(wave, node);
            let height =
                (Complex64::new(amplitude.re.into(), amplitude.im.into()) * heights[wave]).re;
            sums[usize::from(wave >= coast.regular())] +=
                height * DVec2::new(1.0, phasor.potential);
        }
        sums
    };
    let sums: Vec<_> = (0..lattice.len()).map(sums_at).collect();
    let displacement = |node: usize| {
        let site = coast.sites()[node];
        let openness = f64::from(site.openness);
        if openness == 1.0 {
            return DVec3::ZERO;
        }
        // A layer is in step with the open sea's, so their heights add. A spectrum's variances do.
        let weights = [1.0 - openness, (1.0 - openness * openness).sqrt()];
        let load = load(coast, conditions, node);
        let mixed =
            |node: usize| (sums[node][0] * weights[0] + sums[node][1] * weights[1]) / load.max(1.0);
        let height = mixed(node).x;
        let gradient =
            DVec2::from([1, width].map(|step| mixed(node + step).y - mixed(node - step).y))
                / (2.0 * lattice.cell);
        let lean = glam::Vec2::from(coast.exposure(conditions.transition, node).lean).as_dvec2();
        let leaning = ((load - LEANING) / (1.0 - LEANING)).clamp(0.0, 1.0);
        let along = f64::from(site.mobility) * (gradient + leaning * height * lean);
        dvec3(along.x, height, along.y)
    };
    (0..lattice.len()).map(displacement).collect()
}
