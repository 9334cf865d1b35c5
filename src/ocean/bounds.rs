//! How far an ocean's layers can go, at any time.

use std::f64::consts::TAU;

use glam::{DVec3, dvec3};

use super::Ocean;
use super::forecast::Transition;
use super::waves::Wave;
use crate::check;

impl Ocean {
    /// The lowest and the highest displacement on each axis, in metres: what to grow a mesh's
    /// bounding box by. Cascades count as five standard deviations, which about one sample in two
    /// million passes.
    pub fn displacement_bounds(&self) -> (DVec3, DVec3) {
        let orbit = |wave: Wave| {
            let along = wave.horizontal_amplitude();
            dvec3(along.x, wave.amplitude, along.y).abs()
        };
        let by_gerstner = self
            .extremes()
            .map(|transition| self.gerstner_in(transition).map(orbit).sum())
            .fold(DVec3::ZERO, DVec3::max);
        let by_cascades = 5.0
            * self.spectrum_gain
            * self.cascade_variance().sqrt()
            * dvec3(self.spectrum_chop, 1.0, self.spectrum_chop);
        let by_crests: f64 = self.crest_layers().map(|crest| crest.amplitude).sum();
        let mut reach = by_gerstner + by_cascades;
        if let Some(coast) = self.coast() {
            /// Waves that the coast focuses unequally can add up to more than their variances say.
            const SPARE: f64 = 1.2;
            let focusing = SPARE * coast.focusing();
            // A coast turns waves any way, and a breaking crest leans.
            let along = reach.x.hypot(reach.z) + reach.y;
            reach = dvec3(
                along * focusing.x,
                (reach.y + by_crests) * focusing.y,
                along * focusing.x,
            );
        }
        reach.y += self.wakes.greatest_amplitude();
        (-reach - DVec3::Y * by_crests, reach)
    }

    /// The points of the forecast at which drawn waves may add up to the most.
    fn extremes(&self) -> impl Iterator<Item = Transition> + use<> {
        const PARTS: u32 = 8;
        let steps = self.drawn.len().max(1);
        let parts = if steps == 1 { 1 } else { PARTS };
        (0..steps).flat_map(move |from| {
            (0..parts).map(move |part| Transition {
                from,
                to: (from + 1) % steps,
                share: f64::from(part) / f64::from(PARTS),
            })
        })
    }

    /// In metres. A spectrum counts as four standard deviations, which one wave in 3,000 passes.
    pub(super) fn deepest_trough(&self) -> f64 {
        let drawn = self
            .drawn
            .iter()
            .map(|waves| waves.iter().map(Wave::variance).sum());
        let given: f64 = self
            .crests
            .iter()
            .chain(&self.gerstner)
            .map(|wave| wave.amplitude)
            .sum();
        given + 4.0 * (drawn.fold(0.0, f64::max) + self.cascade_variance()).sqrt()
    }

    /// At the roughest step of the forecast, in m².
    fn cascade_variance(&self) -> f64 {
        let steps = self.cascades.first().map_or(0, |it| it.variances.len());
        (0..steps)
            .map(|step| self.cascade_variance_at(step))
            .fold(0.0, f64::max)
    }

    pub(super) fn cascade_variance_at(&self, step: usize) -> f64 {
        self.cascades.iter().map(|it| it.variances[step]).sum()
    }

    /// Whether the Jacobian can ever fall to where foam starts.
    pub(super) fn can_foam(&self) -> bool {
        let by_cascades =
            !self.cascades.is_empty() && self.spectrum_gain * self.spectrum_chop > 0.0;
        let is_steep = |transition| {
            steepness(self.gerstner_in(transition)) > (1.0 - self.foam.jacobian).min(1.0)
        };
        by_cascades
            || self.coast.is_some()
            || !self.wakes.is_empty()
            || self.extremes().any(is_steep)
    }

    /// How far from zero, in metres, `f64` still resolves the shortest wave to 4e-6 of a cycle.
    pub(super) fn reach(&self) -> f64 {
        let waves = self
            .crests
            .iter()
            .chain(&self.gerstner)
            .chain(self.drawn.iter().flatten())
            .map(|wave| wave.wavenumber.length());
        let cascades = self.cascades.iter().map(|it| it.rate().max_element());
        let finest = waves.chain(cascades).fold(0.0, f64::max);
        ((1u64 << 35) as f64 / finest).min(check::MAX_COORDINATE)
    }
}

/// Σ chop·A·k. The Jacobian stays above 1 minus this.
pub(super) fn steepness(waves: impl Iterator<Item = Wave>) -> f64 {
    waves
        .map(|wave| wave.chop * wave.amplitude * TAU * wave.wavenumber.length())
        .sum()
}
