//! What each engine expects: signs, channels, axes and units.

use glam::{BVec3, DVec3, Vec3};

use crate::Field;

/// A consumer of baked files. `docs/engines.md` has each one's conventions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Engine {
    /// three.js, whose conventions are eddyline's own
    #[default]
    Threejs,
    /// Bevy
    Bevy,
    /// Godot, with Waterways' foam and phase channels
    Godot,
    /// Unity, with HDRP's current maps
    Unity,
    /// The Crest ocean system for Unity
    Crest,
    /// Unreal Engine
    Unreal,
    /// Valve's Source
    Source,
    /// Babylon.js
    Babylon,
}

/// A file's axes: its axis `i` is the world's `order[i]`, times `signs[i]`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Axes {
    order: [usize; 3],
    signs: Vec3,
    /// The signs of a vector's parts, which the user can flip on their own.
    part_signs: Vec3,
    /// The engine's units in a metre.
    pub unit: f64,
}

impl Engine {
    /// The inverse of `to_string`.
    pub(crate) fn named(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }

    /// The world's axes in this engine, with the parts of vectors flipped as asked.
    pub(crate) fn axes(self, flip: [bool; 3]) -> Axes {
        let (order, signs, unit) = match self {
            Self::Threejs | Self::Bevy | Self::Godot => ([0, 1, 2], [1.0, 1.0, 1.0], 1.0),
            Self::Unity | Self::Crest | Self::Babylon => ([0, 1, 2], [1.0, 1.0, -1.0], 1.0),
            Self::Unreal => ([0, 2, 1], [1.0, 1.0, 1.0], 100.0),
            Self::Source => ([0, 2, 1], [1.0, -1.0, 1.0], 1.0 / 0.0254),
        };
        Axes {
            order,
            signs: signs.into(),
            part_signs: flipped(signs.into(), flip),
            unit,
        }
    }

    /// The same for a flow map, whose two parts are along the image.
    pub(crate) fn image_axes(self, flip: [bool; 3]) -> Axes {
        let signs = match self {
            Self::Threejs | Self::Bevy | Self::Godot | Self::Unreal => [1.0, 1.0, 1.0],
            Self::Unity | Self::Crest | Self::Babylon => [1.0, -1.0, 1.0],
            Self::Source => [-1.0, -1.0, 1.0],
        };
        Axes {
            order: [0, 1, 2],
            signs: Vec3::ONE,
            part_signs: flipped(signs.into(), flip),
            unit: self.axes(flip).unit,
        }
    }

    /// A flow map's blue and, if the engine reads it, alpha, from 0 to 1. `extras` is the foam and
    /// the phase, where there are any.
    pub(super) fn spare_channels(self, share: Vec3, extras: &[f32]) -> (f32, Option<f32>) {
        match self {
            Self::Godot => (
                extras.first().copied().unwrap_or(0.0),
                Some(extras.get(1).copied().unwrap_or(1.0)),
            ),
            // HDRP multiplies the current's angle by blue.
            Self::Unity => (f32::from(share != Vec3::ZERO), None),
            Self::Babylon => (0.5, Some(f32::from(share != Vec3::ZERO))),
            _ => (0.5, None),
        }
    }

    /// Whether the green of a tangent-space normal map points down the image, as DirectX has it, and
    /// not up, as OpenGL does.
    pub(crate) fn has_green_down(self) -> bool {
        matches!(self, Self::Unreal | Self::Source | Self::Babylon)
    }

    /// Whether its flow maps need more than two channels.
    pub(crate) fn reads_spare_channels(self) -> bool {
        matches!(self, Self::Godot | Self::Unity | Self::Babylon)
    }
}

impl std::fmt::Display for Engine {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        serde::Serialize::serialize(self, formatter)
    }
}

fn flipped(signs: Vec3, flip: [bool; 3]) -> Vec3 {
    Vec3::select(BVec3::from(flip), -signs, signs)
}

impl Axes {
    /// Those of a flow map whose red and green have these signs.
    pub(super) fn of_image([red, green]: [f32; 2]) -> Self {
        Self {
            order: [0, 1, 2],
            signs: Vec3::ONE,
            part_signs: Vec3::new(red, green, 1.0),
            unit: 1.0,
        }
    }

    /// Blender's, with z up.
    pub(crate) fn blender(flip: [bool; 3]) -> Self {
        Self {
            unit: 1.0,
            ..Engine::Source.axes(flip)
        }
    }

    /// A direction, on the file's axes.
    #[inline]
    pub(crate) fn vector(&self, world: Vec3) -> Vec3 {
        Vec3::from(self.order.map(|axis| world[axis])) * self.part_signs
    }

    /// Each order here is its own inverse.
    pub(super) fn world_vector(&self, stored: Vec3) -> Vec3 {
        Vec3::from(self.order.map(|axis| stored[axis] * self.part_signs[axis]))
    }

    /// A place in metres, on the file's axes and in its units.
    pub(crate) fn point(&self, world: DVec3) -> DVec3 {
        DVec3::from(self.order.map(|axis| world[axis])) * self.signs.as_dvec3() * self.unit
    }

    pub(super) fn world_point(&self, stored: DVec3) -> DVec3 {
        DVec3::from(
            self.order
                .map(|axis| stored[axis] * f64::from(self.signs[axis])),
        ) / self.unit
    }

    /// Which of the world's axes each part of a vector is along, such as `-z`.
    pub(crate) fn names(&self) -> [String; 3] {
        [0, 1, 2].map(|part| {
            format!(
                "{}{}",
                if self.part_signs[part] < 0.0 {
                    '-'
                } else {
                    '+'
                },
                ["x", "y", "z"][self.order[part]]
            )
        })
    }

    /// A volume's cells in the file's order or, with `back`, in the world's.
    pub(super) fn rearranged(&self, volume: &Field, back: bool) -> Field {
        let shape = volume.shape();
        let channels = volume.channels();
        let from = [shape[2], shape[1], shape[0]];
        let to = self.order.map(|axis| shape[2 - axis]);
        let source = |index: usize| {
            let place = [
                index % to[0],
                index / to[0] % to[1],
                index / (to[0] * to[1]),
            ];
            let mut cell = [0; 3];
            for axis in 0..3 {
                let is_reversed = self.signs[if back { self.order[axis] } else { axis }] < 0.0;
                cell[self.order[axis]] = if is_reversed {
                    to[axis] - 1 - place[axis]
                } else {
                    place[axis]
                };
            }
            &volume.values()[((cell[2] * from[1] + cell[1]) * from[0] + cell[0]) * channels..]
                [..channels]
        };
        Field::of_values(
            vec![to[2], to[1], to[0]],
            channels,
            (0..volume.samples().len())
                .flat_map(source)
                .copied()
                .collect(),
        )
    }
}
