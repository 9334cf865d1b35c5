//! The layers that only a volume has.

use glam::DVec3;

use super::LayerMask;
use crate::builder::builders;
use crate::math::Curve;

/// Air that spins around a curve, is drawn in toward it, and rises along it. It ends a little over three
/// radii out.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tornado {
    /// In metres, from its foot to its top.
    pub points: Vec<DVec3>,
    /// How the points make a curve.
    pub curve: Curve,
    /// Where it spins fastest, in metres: one number, two for its ends, or one for each point that the
    /// curve passes through.
    pub radius: Vec<f64>,
    /// Around the curve, at its radius, in m/s. Positive is anticlockwise as seen from its top.
    pub speed: f64,
    /// Toward the curve, at its radius, in m/s.
    pub inflow: f64,
    /// Along the curve, on it, in m/s. The rising air spreads as the radius does.
    pub lift: f64,
    /// Where it acts. If `None`, everywhere.
    pub mask: Option<LayerMask>,
}

impl Tornado {
    /// A funnel through `points`, with no inflow and no lift.
    pub fn new(
        points: impl IntoIterator<Item = impl Into<DVec3>>,
        radius: f64,
        speed: f64,
    ) -> Self {
        Self {
            points: points.into_iter().map(Into::into).collect(),
            curve: Curve::CatmullRom,
            radius: vec![radius],
            speed,
            inflow: 0.0,
            lift: 0.0,
            mask: None,
        }
    }
}

/// Air that rolls around a circle, as in a smoke ring. It has no divergence, and stays where it is.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VortexRing {
    /// In metres.
    pub center: DVec3,
    /// The way that the air goes through its hole.
    pub axis: DVec3,
    /// Of the circle, in metres.
    pub radius: f64,
    /// About how far from the circle it rolls fastest, in metres. If `None`, half the radius.
    pub core: Option<f64>,
    /// The peak, which is in the hole, in m/s.
    pub speed: f64,
    /// Where it acts. If `None`, everywhere.
    pub mask: Option<LayerMask>,
}

impl VortexRing {
    /// A level ring that blows upward.
    pub fn new(center: impl Into<DVec3>, radius: f64, speed: f64) -> Self {
        Self {
            center: center.into(),
            axis: DVec3::Y,
            radius,
            core: None,
            speed,
            mask: None,
        }
    }
}

builders!(Tornado {
    with_curve: set curve(Curve),
    with_radius: set radius(impl Into<Vec<f64>>),
    with_inflow: set inflow(f64),
    with_lift: set lift(f64),
    with_mask: some mask(impl Into<LayerMask>),
});

builders!(VortexRing {
    with_axis: set axis(impl Into<DVec3>),
    with_core: some core(f64),
    with_mask: some mask(impl Into<LayerMask>),
});
