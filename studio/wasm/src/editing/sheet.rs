//! An image that lies over the ground, for a brush to change.

use eddyline::Grid;
use glam::{DVec2, UVec2, Vec3Swizzles, Vec4};
use image::ExtendedColorType;
use image::ImageEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};

use crate::problem::{Problem, Result};

/// A draft's longer side has at most this many texels.
const MAX_DRAFT_SIDE: u32 = 640;

#[derive(Clone, Copy)]
pub struct Sheet {
    pub size: UVec2,
    /// The first texel's place and the spacing, in metres.
    first: DVec2,
    pub spacing: DVec2,
}

impl Sheet {
    pub fn new(ground: &Grid, size: UVec2, is_on_corners: bool) -> Self {
        let origin = ground.origin().xy();
        let spacing = ground.extent().xy() / (size - u32::from(is_on_corners)).as_dvec2();
        let inset = if is_on_corners { 0.0 } else { 0.5 };
        Self {
            size,
            first: origin + inset * spacing,
            spacing,
        }
    }

    pub fn len(self) -> usize {
        self.size.element_product() as usize
    }

    pub fn place(self, index: usize) -> DVec2 {
        let texel = UVec2::new(index as u32 % self.size.x, index as u32 / self.size.x);
        self.first + texel.as_dvec2() * self.spacing
    }

    /// The texels of the box between two corners.
    pub fn within(self, low: DVec2, high: DVec2) -> impl Iterator<Item = usize> {
        let [start, end] = [low, high].map(|corner| {
            let texel = ((corner - self.first) / self.spacing).ceil();
            texel.as_uvec2().min(self.size)
        });
        let row = move |y: u32| (start.x..end.x).map(move |x| (y * self.size.x + x) as usize);
        (start.y..end.y).flat_map(row)
    }

    /// A PNG of `texel`, whose channels run from 0 to 1. A draft is smaller, and is made quickly.
    pub fn to_png(
        self,
        color: ExtendedColorType,
        is_draft: bool,
        texel: impl Fn(usize) -> Vec4,
    ) -> Result<Vec<u8>> {
        let (stride, compression) = if is_draft {
            let stride = self.size.max_element().div_ceil(MAX_DRAFT_SIDE);
            (stride, CompressionType::Fast)
        } else {
            (1, CompressionType::Default)
        };
        let size = (self.size / stride).max(UVec2::ONE);
        let mut samples = Vec::new();
        for y in 0..size.y {
            for x in 0..size.x {
                let own = (2 * UVec2::new(x, y) + 1) * self.size / (2 * size);
                let channels = texel((own.y * self.size.x + own.x) as usize).to_array();
                for value in &channels[..color.channel_count().into()] {
                    match color {
                        ExtendedColorType::L16 => {
                            samples.extend(((value * 65535.0).round() as u16).to_ne_bytes());
                        }
                        _ => samples.push((value * 255.0).round() as u8),
                    }
                }
            }
        }
        let mut png = Vec::new();
        PngEncoder::new_with_quality(&mut png, compression, FilterType::Adaptive)
            .write_image(&samples, size.x, size.y, color)
            .map_err(Problem::new)?;
        Ok(png)
    }
}
