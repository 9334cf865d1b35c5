//! A volume's spheres, boxes and meshes, and how the flow parts around them.
//!
//! Turbulence is the curl of aψ, with the merged ramp a of `walls`. On a solid that is ∇a × ψ,
//! which slides along it. Bridson's paper also keeps the normal part of ψ, whose curl has no bound
//! at a box's edge.
//!
//! The steady flow S has a ramp of its own, as wide as the solid, and the potential is taken from
//! the solid's centre, so that it makes no false whirlpool. Where several ramps overlap, their
//! potentials are averaged into M with the weights aᵢ⁻⁴ − 1, and the velocity is S − ∇ × ((1 − a)
//! M).

pub(super) mod cpu;
mod inside;
mod mesh_distance;
mod placing;
pub(super) mod reference;

use std::sync::Arc;

use glam::{DMat3, DVec3};
pub(crate) use mesh_distance::MeshDistance;
pub(super) use placing::images;

use crate::TriangleMesh;
use crate::math::Rounded;

/// The weight of a potential of zero in every average, which then needs no case for open air.
const BACKGROUND_WEIGHT: f64 = 1e-6;

#[derive(Clone, Debug)]
pub(crate) struct Solids {
    pub list: Vec<Solid>,
    /// The width of the turbulence's ramp, in metres.
    pub(super) band: f64,
    /// On a tile, the images that are farther than this from it are left out.
    pub reach: f64,
    /// Whether there is a steady flow to turn.
    pub(super) deflects: bool,
    /// The grid's middle, if a solid is so large that distances must be measured from near there.
    pub(super) focus: Option<DVec3>,
}

#[derive(Clone, Debug)]
pub(crate) struct Solid {
    pub center: DVec3,
    /// A little larger than it was `given`, so that a point on its surface is solid on every back end.
    pub form: Rounded,
    pub given: Rounded,
    /// If it is a mesh, its forms are the box around that.
    pub mesh: Option<(TriangleMesh, Arc<MeshDistance>)>,
    /// The uniform flow's potential is `gauge * offset + bias`, in m²/s, at an offset from the
    /// centre.
    pub(super) gauge: DMat3,
    pub(super) bias: DVec3,
    /// The width of the steady flow's ramp, in metres.
    pub(super) steady_band: f64,
}

impl Solid {
    #[inline(always)]
    pub(crate) fn distance_field(&self) -> Option<&MeshDistance> {
        self.mesh.as_ref().map(|mesh| &*mesh.1)
    }

    /// The signed distance at `position`, and its gradient.
    pub(crate) fn gap(&self, position: DVec3) -> (f64, DVec3) {
        let offset = position - self.center;
        self.distance_field()
            .map_or_else(|| self.form.gap(offset), |field| field.gap(offset))
    }

    /// How many times narrower than `band` the turbulence's ramp is around it.
    #[inline(always)]
    pub(super) fn narrowing(&self, band: f64) -> f64 {
        self.distance_field()
            .map_or(1.0, |field| (band / field.margin).max(1.0))
    }

    /// From its centre to the point of a sphere, or the corner of a box, that is nearest to `focus`.
    /// See `walls/anchor.rs`.
    pub(super) fn lever(&self, focus: DVec3) -> DVec3 {
        let toward = focus - self.center;
        self.form.half.copysign(toward) + self.form.radius * toward.normalize_or(DVec3::Y)
    }
}
