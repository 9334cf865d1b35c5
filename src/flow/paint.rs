//! Painted maps, flattened into one that is laid over the finished flow.

use glam::{BVec3, DVec3, DVec4, UVec3};

use super::cells::Cells;
use super::weight::{Weight, feathered};
use super::{MaskArea, Paint};
use crate::{Grid, Result, check};

/// A mask is resolved on the grid's cells, up to this many on a side in 2D and in a volume.
const MAX_SIDES: [u32; 2] = [4096, 128];

/// One layer's texels: the velocity times the opacity, and then the opacity.
struct Layer {
    texels: Cells,
    weight: Option<Weight>,
}

/// The same for all the layers together, on the finest of their cells. `None` if there are none.
pub(super) fn flattened(layers: &[Paint], grid: &Grid) -> Result<Option<Cells>> {
    let mut layers = check::each("paint", layers, |layer| Layer::new(layer, grid))?;
    if layers.len() <= 1 && layers.iter().all(|layer| layer.weight.is_none()) {
        return Ok(layers.pop().map(|layer| layer.texels));
    }
    let for_masks = grid
        .size()
        .min(UVec3::splat(MAX_SIDES[grid.dimensions() - 2]));
    let size = layers.iter().fold(UVec3::ONE, |size, layer| {
        size.max(layer.texels.grid.size())
            .max(if layer.weight.is_some() {
                for_masks
            } else {
                UVec3::ONE
            })
    });
    let texel = |center| {
        let over = |under: DVec4, layer: &Layer| {
            let weight = layer
                .weight
                .as_ref()
                .map_or(1.0, |weight| weight.at(center).0);
            let own = weight * layer.texels.at(center);
            own + under * (1.0 - own.w)
        };
        layers.iter().fold(DVec4::ZERO, over)
    };
    Cells::from_fn(grid, size, &texel).map(Some)
}

impl Layer {
    fn new(paint: &Paint, grid: &Grid) -> Result<Self> {
        check::speed("strength", paint.strength.unwrap_or(0.0))?;
        let scale = paint
            .strength
            .map_or(1.0, |strength| strength / paint.full_scale);
        let strength = scale * DVec3::select(BVec3::from(paint.flip), DVec3::NEG_ONE, DVec3::ONE);
        let mut texels = Cells::of_velocity(&paint.velocity, strength, grid)?;
        let opacity = paint.opacity.as_ref().map(|opacity| opacity.field());
        if let Some(opacity) = opacity {
            let is_alike = opacity.shape() == paint.velocity.field().shape();
            check::that(
                is_alike,
                "opacity",
                "needs a value for each texel of the velocity",
            )?;
            let is_share = opacity
                .samples()
                .all(|texel| (0.0..=1.0).contains(&texel[0]));
            check::that(is_share, "opacity", "must be from 0 to 1")?;
        }
        let mut opacities = opacity
            .into_iter()
            .flat_map(|field| field.samples().map(|texel| texel[0]));
        for texel in &mut texels.values {
            *texel = texel.with_w(1.0) * opacities.next().unwrap_or(1.0);
        }
        let mut layer = Self {
            texels,
            weight: Weight::of(&paint.mask, grid)?,
        };
        // A mask with the map's own texels is as sharp as its alpha would be.
        if let Some(mask) = paint
            .mask
            .as_ref()
            .filter(|mask| matches!(mask.area, MaskArea::Image(_)))
        {
            let shares = feathered(mask, mask.feather, &grid.footprint())?;
            if [shares.height, shares.width] == paint.velocity.field().shape() {
                let texels = layer.texels.values.iter_mut();
                texels
                    .zip(&shares.texels)
                    .for_each(|(texel, &share)| *texel *= share);
                layer.weight = None;
            }
        }
        Ok(layer)
    }
}

/// The top speed of what was painted, in m/s.
pub(super) fn top_speed(paint: &Cells) -> f64 {
    paint
        .values
        .iter()
        .map(|texel| texel.truncate().length())
        .fold(0.0, f32::max)
        .into()
}
