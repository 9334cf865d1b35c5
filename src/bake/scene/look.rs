//! The water's material.

use glam::{Vec3, vec3};

use crate::{Backend, Field, Grid, Noise, NoiseSpec, Result};

/// The WGSL that every engine's water is made from. Its `water_shade` takes a [`Look`], the water at a
/// point, the clock and the [`ripples`], and gives a colour, an opacity, a normal and a roughness.
pub const WATER_WGSL: &str = include_str!("../../../shaders/scene/water.wgsl");

/// The parameters of the water's material. Colours are in sRGB.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// Over a bed that shows.
    pub shallow_color: Vec3,
    /// Where none does.
    pub deep_color: Vec3,
    /// Of thick foam.
    pub foam_color: Vec3,
    /// About how deep the bed still shows, in metres.
    pub clear_depth: f32,
    /// In metres.
    pub ripple_size: f32,
    /// A typical ripple's slope.
    pub ripple_strength: f32,
    /// How long the flow carries a ripple before it fades, in seconds.
    pub flow_cycle: f32,
    /// What the foam is multiplied by.
    pub foam_amount: f32,
    /// Of the water between the ripples, from 0 to 1.
    pub roughness: f32,
}

impl Look {
    /// Each parameter's name, and its one number or its three.
    pub(in crate::bake) fn parameters(&self) -> [(&'static str, Vec<f32>); 9] {
        [
            ("shallow_color", self.shallow_color.to_array().to_vec()),
            ("deep_color", self.deep_color.to_array().to_vec()),
            ("foam_color", self.foam_color.to_array().to_vec()),
            ("clear_depth", vec![self.clear_depth]),
            ("ripple_size", vec![self.ripple_size]),
            ("ripple_strength", vec![self.ripple_strength]),
            ("flow_cycle", vec![self.flow_cycle]),
            ("foam_amount", vec![self.foam_amount]),
            ("roughness", vec![self.roughness]),
        ]
    }

    /// For water that is `span` metres across, and flows at up to `speed` m/s.
    pub(super) fn fresh(span: f32, clear_depth: f32, speed: f32) -> Self {
        let ripple_size = span / 90.0;
        Self {
            shallow_color: vec3(0.2, 0.5, 0.47),
            deep_color: vec3(0.05, 0.25, 0.31),
            foam_color: vec3(0.9, 0.92, 0.92),
            clear_depth: rounded(clear_depth),
            ripple_size: rounded(ripple_size),
            ripple_strength: 0.14,
            // A longer ride than this draws the ripples out where the flow shears.
            flow_cycle: rounded((3.0 * ripple_size / speed.max(1e-6)).clamp(0.5, 8.0)),
            foam_amount: 1.0,
            roughness: 0.15,
        }
    }

    /// The same for a sea.
    pub(super) fn salt(span: f32, clear_depth: f32, speed: f32) -> Self {
        Self {
            shallow_color: vec3(0.16, 0.56, 0.56),
            deep_color: vec3(0.03, 0.2, 0.32),
            ripple_strength: 0.07,
            ..Self::fresh(span, clear_depth, speed)
        }
    }
}

/// To two digits, for a person to edit.
fn rounded(value: f32) -> f32 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

/// The tiling texture of the ripples: their slope along x and y, and then their height. Each runs from 0
/// to 1, with zero at a half. It needs mipmaps, and no colour conversion.
///
/// # Errors
/// If memory runs out.
pub fn ripples() -> Result<Field> {
    let tile = Grid::new([256; 2], [0.0; 2], [16.0; 2])?.tiled();
    let spec = NoiseSpec::default()
        .with_scale(1.0)
        .with_octaves(3)
        .with_gain(0.4);
    let noise = Noise::new(&spec, &tile, 1)?.sample(&Backend::cpu(), &tile)?;
    Ok(noise
        .map(|it| [0.17 * it[1], 0.17 * it[2], 0.7 * it[0]].map(|it| (0.5 + it).clamp(0.0, 1.0))))
}
