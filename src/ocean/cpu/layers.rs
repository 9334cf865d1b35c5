//! Some of an open sea's layers, added up: those that a coast solves, or all the others.

use super::spline::{self, SplineStrip};
use super::transform::{Nodes, Transforms};
use super::waves::{WaveStrip, Waves};
use super::{FLAT, Jet};
use crate::ocean::Moment;
use crate::ocean::cascade::Cascade;
use crate::simd::*;

pub(super) struct Layers<'a> {
    waves: Waves<'a>,
    cascades: &'a [Cascade],
    nodes: &'a [Nodes],
    gain: f64,
}

pub(super) struct LayerStrip {
    waves: WaveStrip,
    splines: Vec<SplineStrip<3>>,
    pub jet: Jet,
}

impl<'a> Layers<'a> {
    /// The long ones that a coast solves, and the short ones.
    pub(super) fn both(moment: &'a Moment, transforms: &'a Transforms) -> [Self; 2] {
        let ocean = moment.ocean;
        let gerstner = moment.gerstner.split_at(moment.long_waves());
        let cascades = ocean.cascades.split_at(ocean.long_cascades());
        let nodes = transforms.cascades.split_at(ocean.long_cascades());
        let gain = ocean.spectrum_gain;
        [
            Self {
                waves: Waves::new(gerstner.0, &[]),
                cascades: cascades.0,
                nodes: nodes.0,
                gain,
            },
            Self {
                waves: Waves::new(gerstner.1, &moment.crests),
                cascades: cascades.1,
                nodes: nodes.1,
                gain,
            },
        ]
    }

    /// Overwrites `jet` and, if it is given, `velocity`.
    pub(super) fn at_points(
        &self,
        level: Level,
        points: &Batch,
        jet: &mut Jet,
        mut velocity: Option<&mut [Lanes; 3]>,
    ) {
        *jet = FLAT;
        self.waves
            .at_points(level, points, jet, velocity.as_deref_mut());
        let gain = self.gain as f32;
        for (cascade, nodes) in self.cascades.iter().zip(self.nodes) {
            let grid = cascade.spline();
            spline::add_at_points(level, &grid, &nodes.displacement, gain, points, jet);
            if let Some(velocity) = velocity.as_deref_mut() {
                let velocity = std::array::from_mut(velocity);
                spline::add_at_points(level, &grid, &nodes.velocity, gain, points, velocity);
            }
        }
    }

    pub(super) fn strip(&self, level: Level, columns: &Batch) -> LayerStrip {
        let spline = |cascade: &Cascade| SplineStrip::new(level, &cascade.spline(), columns);
        LayerStrip {
            waves: self.waves.strip(level, columns),
            splines: self.cascades.iter().map(spline).collect(),
            jet: FLAT,
        }
    }

    /// Overwrites the strip's jet; unless `whole`, only what the Jacobian needs.
    pub(super) fn along_row(&self, level: Level, strip: &mut LayerStrip, z: f64, whole: bool) {
        self.waves
            .along_row(level, &mut strip.waves, z, whole, &mut strip.jet);
        for ((spline, cascade), nodes) in
            strip.splines.iter_mut().zip(self.cascades).zip(self.nodes)
        {
            spline.add_row(
                level,
                &cascade.spline(),
                &nodes.displacement,
                self.gain,
                z,
                &mut strip.jet,
            );
        }
    }
}
