//! What a wake is made from.

use glam::DVec2;

use crate::Curve;
use crate::builder::builders;

/// A hull that runs along a track at a steady speed, and leaves waves and foam.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wake {
    /// The hull's track, in metres.
    pub points: Vec<DVec2>,
    /// How the points are joined.
    pub curve: Curve,
    /// In m/s. The waves along the track are 2π·speed²/g long.
    pub speed: f64,
    /// The hull's length, in metres.
    pub length: f64,
    /// Of its highest waves, from crest to trough, in metres. If `None`, a twentieth of the hull's
    /// length or of the waves', whichever is less.
    pub height: Option<f64>,
    /// When the hull leaves the first point, in seconds. If it is negative, time zero has a wake.
    pub start: f64,
}

impl Wake {
    /// A hull that sets out at time zero.
    pub fn new(
        points: impl IntoIterator<Item = impl Into<DVec2>>,
        speed: f64,
        length: f64,
    ) -> Self {
        Self {
            points: points.into_iter().map(Into::into).collect(),
            curve: Curve::default(),
            speed,
            length,
            height: None,
            start: 0.0,
        }
    }

    /// Of the waves along its track, in metres.
    pub(crate) fn wavelength(&self) -> f64 {
        super::track::wavelength(self.speed)
    }
}

builders!(Wake {
    with_curve: set curve(Curve),
    with_height: some height(f64),
    with_start: set start(f64),
});

/// Where a wake's hull is, for drawing it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hull {
    /// Its wake's index.
    pub wake: usize,
    /// Its bow, on the ground, in metres.
    pub position: DVec2,
    /// The way that it points: a unit vector.
    pub heading: DVec2,
    /// In metres.
    pub length: f64,
}
