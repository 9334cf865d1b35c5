//! What an artist lays on a flow by hand: paint, and the masks of layers.

use crate::builder::builders;
use crate::math::{Box3, Sphere};
use crate::{Raster, Shape};

/// A map that takes the place of the finished flow, as far as it is opaque. It is never solved.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Paint {
    /// A 2D field of two channels or, for a volume, a 3D one of three.
    pub velocity: Raster,
    /// From 0 to 1, for each texel of a 2D `velocity`. If `None`, it is opaque.
    pub opacity: Option<Raster>,
    /// What the map's full scale stands for, in m/s: a value of 1, unless its sidecar gave another. If
    /// `None`, the values are in m/s.
    pub strength: Option<f64>,
    /// Which of its channels to negate.
    pub flip: [bool; 3],
    /// It is multiplied into the opacity.
    pub mask: Option<LayerMask>,
    /// The value in `velocity` that is its full scale.
    pub(crate) full_scale: f64,
}

impl Paint {
    /// The field as it is, over the whole grid.
    pub fn new(velocity: Raster) -> Self {
        Self {
            velocity,
            opacity: None,
            strength: None,
            flip: [false; 3],
            mask: None,
            full_scale: 1.0,
        }
    }
}

/// Where a layer acts. It is nothing outside the area, and rises to its full strength inside.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LayerMask {
    /// An image or a shape.
    pub area: MaskArea,
    /// How far inside the area the layer is whole, in metres.
    ///
    /// If `None`: for turbulence, half its scale. For the other layers, 0 in an image, and a quarter of a
    /// shape's narrowest width.
    pub feather: Option<f64>,
    /// Whether the layer acts outside the area instead.
    pub invert: bool,
}

/// The area of a [`LayerMask`]. In a volume, a flat one lies on the ground and reaches every height.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[expect(
    clippy::large_enum_variant,
    reason = "a scene has few, and a box would be in the public type"
)]
pub enum MaskArea {
    /// An image over the grid's ground, whose first channel is the layer's share, from 0 to 1.
    Image(Raster),
    /// A shape on the ground.
    Shape(Shape),
    /// A ball, in a volume.
    Sphere(Sphere),
    /// A box, in a volume.
    Box(Box3),
}

macro_rules! masks_from {
    ($($variant:ident: $kind:ty),+) => {$(
        impl From<$kind> for LayerMask {
            fn from(area: $kind) -> Self {
                Self { area: MaskArea::$variant(area), feather: None, invert: false }
            }
        }
    )+};
}

masks_from!(Image: Raster, Shape: Shape, Sphere: Sphere, Box: Box3);

builders!(Paint {
    with_opacity: some opacity(Raster),
    with_strength: some strength(f64),
    with_flip: set flip([bool; 3]),
    with_mask: some mask(impl Into<LayerMask>),
});

builders!(LayerMask {
    with_feather: some feather(f64),
    with_invert: set invert(bool),
});
