//! A quantity shown as colours on the water.

use glam::{Vec3, vec3};

/// The numbers are those of `overlay` in `view.wgsl`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Overlay {
    #[default]
    None = 0,
    Depth = 1,
    Speed = 2,
}

/// Evenly from zero to the full scale, in sRGB. They are five of viridis (van der Walt and Smith, 2015),
/// which reads the same to the colour-blind.
pub const RAMP: [Vec3; 5] = [
    vec3(0.267, 0.005, 0.329),
    vec3(0.231, 0.322, 0.545),
    vec3(0.128, 0.567, 0.551),
    vec3(0.369, 0.789, 0.383),
    vec3(0.993, 0.906, 0.144),
];

/// What the ramp's end stands for, in metres and in m/s. A scene with no such quantity has `None`.
#[derive(Clone, Copy, Debug, Default)]
pub struct FullScales {
    pub depth: Option<f32>,
    pub speed: Option<f32>,
}

impl FullScales {
    pub fn of(self, overlay: Overlay) -> Option<f32> {
        match overlay {
            Overlay::None => None,
            Overlay::Depth => self.depth,
            Overlay::Speed => self.speed,
        }
    }
}

/// A round number that all but a hundredth of the positive `values` stay under.
pub fn full_scale(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<_> = values.filter(|&value| value > 0.0).collect();
    if values.is_empty() {
        return 1.0;
    }
    let rank = values.len() * 99 / 100;
    let high = *values.select_nth_unstable_by(rank, f32::total_cmp).1;
    let step = 10f32.powf(high.log10().floor()) / 2.0;
    (high / step).ceil() * step
}
