//! A layer's mask as a smooth weight from 0 to 1, with its gradient. The WGSL twin is `weight_at` in
//! `shaders/kernels/flow_layers.wgsl`.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::{LayerMask, MaskArea};
use crate::math::{Plane, Voxels, distance, smoothstep};
use crate::simd::*;
use crate::{Error, Grid, Result, Shape, check};

/// A size that no place is outside of, in metres.
const ENDLESS: f64 = 1e18;
/// An image or a polygon is held in at most this many texels on its longer side, and in at least that.
const MAX_SIDE: usize = 2048;
const MIN_SIDE: usize = 256;

/// The `voxels` if there are any. Or else the product of a step at each face of a box, and of one at
/// the surface of a ball or a cylinder.
#[derive(Clone, Debug)]
pub(super) struct Weight {
    pub center: DVec3,
    pub half: DVec3,
    pub radius: f64,
    /// 1 for each axis that the radius is measured along, and else 0.
    pub round_axes: DVec3,
    pub per_feather: f64,
    pub is_inverted: bool,
    /// The sides of a tile, whose nearest copy of the shape counts. Zero if there is none.
    pub tile: DVec3,
    pub voxels: Option<Arc<Voxels>>,
}

impl Weight {
    /// `usual_feather` is the layer's own choice, if it has one.
    pub(super) fn new(mask: &LayerMask, usual_feather: Option<f64>, grid: &Grid) -> Result<Self> {
        Self::checked(mask, usual_feather, grid).map_err(|error| error.under("mask"))
    }

    /// The weight of a layer that may have no mask.
    pub(super) fn of(mask: &Option<LayerMask>, grid: &Grid) -> Result<Option<Self>> {
        mask.as_ref()
            .map(|mask| Self::new(mask, None, grid))
            .transpose()
    }

    fn checked(mask: &LayerMask, usual_feather: Option<f64>, grid: &Grid) -> Result<Self> {
        check::within(
            "feather",
            mask.feather.unwrap_or(0.0),
            0.0..=check::MAX_COORDINATE,
        )?;
        let is_volume = grid.dimensions() == 3;
        let lift = |ground: DVec2, height: f64| {
            if is_volume {
                ground.extend(height).xzy()
            } else {
                ground.extend(height)
            }
        };
        let mut own = Self {
            center: grid.origin() + grid.extent() / 2.0,
            half: DVec3::splat(ENDLESS),
            radius: ENDLESS,
            round_axes: DVec3::ZERO,
            per_feather: 1.0,
            is_inverted: mask.invert,
            tile: DVec3::ZERO,
            voxels: None,
        };
        let feather = mask.feather.or(usual_feather);
        if let MaskArea::Shape(shape) = &mask.area {
            shape.check()?;
        }
        match &mask.area {
            MaskArea::Image(_) | MaskArea::Shape(Shape::Polygon(_)) => {
                let ground = grid.footprint();
                let plane = feathered(mask, feather, &ground)?;
                let voxels = Voxels::of_plane(&plane, ground.extent().xy(), grid.dimensions() - 1);
                return Ok(Self {
                    voxels: Some(Arc::new(voxels)),
                    is_inverted: false,
                    ..own
                });
            }
            MaskArea::Shape(Shape::Circle(circle)) => {
                own.center = lift(circle.center, 0.0);
                own.radius = circle.radius;
                own.round_axes = lift(DVec2::ONE, 0.0);
            }
            MaskArea::Shape(Shape::Rect(rect)) => {
                own.center = lift(rect.min.midpoint(rect.max), 0.0);
                own.half = lift((rect.max - rect.min) / 2.0, ENDLESS);
            }
            _ if !is_volume => {
                return Err(Error::input(
                    "",
                    "needs a volume; in 2D, use circle or rect",
                ));
            }
            MaskArea::Sphere(sphere) => {
                sphere.check()?;
                own.center = sphere.center;
                own.radius = sphere.radius;
                own.round_axes = DVec3::ONE;
            }
            MaskArea::Box(block) => {
                block.check()?;
                check::that(
                    block.min.cmplt(block.max).all(),
                    "box.max",
                    "must be above min on every axis",
                )?;
                own.center = block.min.midpoint(block.max);
                own.half = (block.max - block.min) / 2.0;
            }
        }
        Ok(own.with_feather(feather, grid))
    }

    /// For a shape. An inverted one grows, so that its feather lies where the layer acts.
    fn with_feather(mut self, feather: Option<f64>, grid: &Grid) -> Self {
        if grid.is_tiled() {
            self.tile = grid.extent();
            self.center = grid.wrap(self.center);
            // A band right across a tile has no ends.
            let is_across = (2.0 * self.half).cmpge(self.tile);
            self.half = DVec3::select(is_across, DVec3::splat(ENDLESS), self.half);
        }
        let narrowest = self.half.min_element().min(self.radius);
        let mut feather = feather.unwrap_or(narrowest / 2.0).max(check::MIN_LENGTH);
        if self.is_inverted {
            self.half += feather;
            self.radius += feather;
        } else {
            feather = feather.min(narrowest.max(check::MIN_LENGTH));
        }
        Self {
            per_feather: feather.recip(),
            ..self
        }
    }

    /// The reference's weight, and its gradient per metre. `position` must be placed in the tile.
    pub(super) fn at(&self, position: DVec3) -> (f64, DVec3) {
        let mut offset = position - self.center;
        if let Some(voxels) = &self.voxels {
            let (weight, gradient) = voxels.at(offset);
            return (weight.clamp(0.0, 1.0), gradient);
        }
        if self.tile != DVec3::ZERO {
            offset -= self.tile * (offset / self.tile).round();
        }
        let round = offset * self.round_axes;
        let faces = (0..3).map(|axis| {
            (
                self.half[axis] - offset[axis].abs(),
                offset.signum() * DVec3::AXES[axis],
            )
        });
        let mut weight = 1.0;
        let mut gradient = DVec3::ZERO;
        for (depth, outward) in
            faces.chain([(self.radius - round.length(), round.normalize_or_zero())])
        {
            let t = (depth * self.per_feather).clamp(0.0, 1.0);
            let step = t * t * (3.0 - 2.0 * t);
            gradient = gradient * step - weight * 6.0 * t * (1.0 - t) * self.per_feather * outward;
            weight *= step;
        }
        if self.is_inverted {
            (1.0 - weight, -gradient)
        } else {
            (weight, gradient)
        }
    }

    /// The same in SIMD: the weight, then its gradient.
    pub(super) fn sample(&self, level: Level, points: &Batch) -> [Lanes; 4] {
        let mut out = [Lanes::ZERO; 4];
        dispatch!(level, simd => {
            for at in vectors(simd, points.len) {
                let offset = Triple::offset(simd, points, at, self.center);
                let (weight, gradient) = match &self.voxels {
                    Some(voxels) => offset.gathered(simd, &|offset| voxels.at_single(offset)),
                    None => self.of_shape(simd, offset),
                };
                out[0].set(simd, at, weight);
                gradient.set(simd, &mut out[1..], at);
            }
        });
        out
    }

    #[inline(always)]
    fn of_shape<S: Simd>(&self, simd: S, mut offset: Triple<S>) -> (F<S>, Triple<S>) {
        let per_feather = self.per_feather as f32;
        let mut round = offset;
        for axis in 0..3 {
            let side = self.tile[axis] as f32;
            if side > 0.0 {
                offset.0[axis] = (offset.0[axis] / side)
                    .round_ties_even()
                    .mul_add(-side, offset.0[axis]);
            }
            round.0[axis] = offset.0[axis] * self.round_axes[axis] as f32;
        }
        let mut weight = splat(simd, 1.0);
        let mut gradient = Triple::zero(simd);
        for side in 0..4 {
            let mut outward = Triple::zero(simd);
            let depth = if side < 3 {
                outward.0[side] = splat(simd, 1.0).copysign(offset.0[side]);
                -offset.0[side].abs() + self.half[side] as f32
            } else {
                outward = round.normalize();
                -round.length() + self.radius as f32
            };
            let t = (depth * per_feather).max(0.0).min(1.0);
            let step = t * t * t.mul_add(-2.0, 3.0);
            gradient = gradient * step + outward * (weight * t * (t - 1.0) * (6.0 * per_feather));
            weight *= step;
        }
        if self.is_inverted {
            (-weight + 1.0, Triple::zero(simd) - gradient)
        } else {
            (weight, gradient)
        }
    }
}

/// An image's or a polygon's weights, over the `ground`. With no feather, an image keeps its texels.
pub(super) fn feathered(
    mask: &LayerMask,
    feather: Option<f64>,
    ground: &Grid,
) -> Result<Plane<f32>> {
    let (shares, feather) = match &mask.area {
        MaskArea::Image(image) => (image.coverage("", ground)?, feather.unwrap_or(0.0)),
        MaskArea::Shape(shape) => {
            let (low, high) = shape.bounds();
            (
                covered_by(shape, ground)?,
                feather.unwrap_or((high - low).min_element() / 4.0),
            )
        }
        MaskArea::Sphere(_) | MaskArea::Box(_) => return Err(Error::input("", "is not flat")),
    };
    let shares = shares.map(|share| if mask.invert { 1.0 - share } else { share });
    if feather == 0.0 {
        return Ok(shares);
    }
    let [width, height] = fitted([shares.width, shares.height]);
    let shares = shares.resized(width, height);
    let texel = (ground.extent().xy() / DVec2::new(width as f64, height as f64)).as_vec2();
    // A dim part of an image is inside the area too.
    let area = shares.map(|share| (8.0 * share).min(1.0));
    let outside =
        distance::signed_distance(&area, texel, 2.0 * feather as f32 + texel.max_element());
    Ok(shares.like(|x, y| shares[(x, y)] * smoothstep(0.0, feather as f32, -outside[(x, y)])))
}

fn fitted(size: [usize; 2]) -> [usize; 2] {
    let longest = size[0].max(size[1]);
    size.map(|side| (side * longest.clamp(MIN_SIDE, MAX_SIDE)).div_ceil(longest))
}

fn covered_by(shape: &Shape, ground: &Grid) -> Result<Plane<f32>> {
    let [width, height] = fitted([ground.width(), ground.height()]);
    let texels = Grid::new(
        [width as u32, height as u32],
        ground.origin().xy(),
        ground.extent().xy(),
    )?;
    let side = texels.cell().xy().max_element();
    let (low, high) = shape.bounds();
    let copies: Vec<_> = ground.images(low, high, side)?.collect();
    Ok(Plane::from_fn(width, height, ground.is_tiled(), |x, y| {
        let distances = copies
            .iter()
            .map(|&copy| shape.signed_distance(texels.center(x, y) - copy));
        (0.5 - distances.fold(f64::MAX, f64::min) / side).clamp(0.0, 1.0) as f32
    }))
}
