//! The records of `shaders/kernels/flow_layers.wgsl`.

use bytemuck::cast_slice;

use crate::flow::{Scene, weight};
use crate::gpu::{Fixed, shader_struct};
use crate::math;

const NO_WEIGHT: u32 = u32::MAX;

shader_struct!(Voxels {
    size: [u32; 3],
    start: u32,
    rate: [f32; 3],
    narrowing: f32,
    strides: [u32; 2],
    _pad: [u32; 2]
});
shader_struct!(Weight {
    center: Fixed,
    half: [f32; 3],
    radius: f32,
    round_axes: [f32; 3],
    per_feather: f32,
    tile: [f32; 3],
    is_inverted: u32,
    voxels: Voxels
});
shader_struct!(Blob {
    center: Fixed,
    axis: [f32; 3],
    per_radius: f32,
    speeds: [f32; 3],
    is_endless: u32,
    weight: u32,
    _pad: [u32; 3]
});

/// Four lists, and the values of the voxels that they name.
pub(super) struct LayerTables<'a> {
    /// One for each solid, if any is a mesh.
    meshes: Vec<Voxels>,
    weights: Vec<Weight>,
    blobs: Vec<Blob>,
    /// The index of each octave's weight, if any has one.
    of_octaves: Vec<[u32; 4]>,
    values: Vec<&'a math::Voxels>,
}

impl<'a> LayerTables<'a> {
    /// The voxels' values will lie in the scenery from `start` on.
    pub(super) fn new(scene: &'a Scene, start: u32) -> Self {
        let mut own = Self {
            meshes: Vec::new(),
            weights: Vec::new(),
            blobs: Vec::new(),
            of_octaves: Vec::new(),
            values: Vec::new(),
        };
        if let Some(solids) = scene
            .solids
            .as_ref()
            .filter(|it| it.list.iter().any(|solid| solid.mesh.is_some()))
        {
            for solid in &solids.list {
                let voxels = own.voxels(solid.distance_field().map(|field| &field.voxels), start);
                own.meshes.push(Voxels {
                    narrowing: solid.narrowing(solids.band) as f32,
                    ..voxels
                });
            }
        }
        for (octaves, weight) in scene.curl_layers.iter().filter(|_| scene.has_masked_curl()) {
            let index = own.weight(weight.as_ref(), start);
            own.of_octaves.resize(octaves.end, [index; 4]);
        }
        for layer in &scene.blobs {
            let weight = own.weight(layer.weight.as_ref(), start);
            own.blobs.extend(layer.list.iter().map(|blob| Blob {
                center: Fixed::new(blob.center),
                axis: blob.axis.as_vec3().into(),
                per_radius: blob.per_radius as f32,
                speeds: [blob.swirl, blob.lift, blob.inflow].map(|speed| speed as f32),
                is_endless: blob.is_endless.into(),
                weight,
                _pad: [0; 3],
            }));
        }
        own
    }

    /// A tile's copies of a mesh share their values.
    fn voxels(&mut self, voxels: Option<&'a math::Voxels>, start: u32) -> Voxels {
        let Some(voxels) = voxels else {
            return Voxels::default();
        };
        let before = self
            .values
            .iter()
            .take_while(|&&other| !std::ptr::eq(other, voxels));
        let (count, len) = before.fold((0, 0), |(count, len), other| {
            (count + 1, len + other.values.len())
        });
        if count == self.values.len() {
            self.values.push(voxels);
        }
        Voxels {
            size: voxels.size.into(),
            start: start + len as u32,
            rate: voxels.rate.as_vec3().into(),
            strides: voxels.strides,
            ..Voxels::default()
        }
    }

    /// Gives its index.
    fn weight(&mut self, weight: Option<&'a weight::Weight>, start: u32) -> u32 {
        let Some(weight) = weight else {
            return NO_WEIGHT;
        };
        let voxels = self.voxels(weight.voxels.as_deref(), start);
        self.weights.push(Weight {
            center: Fixed::new(weight.center),
            half: weight.half.as_vec3().into(),
            radius: weight.radius as f32,
            round_axes: weight.round_axes.as_vec3().into(),
            per_feather: weight.per_feather as f32,
            tile: weight.tile.as_vec3().into(),
            is_inverted: weight.is_inverted.into(),
            voxels,
        });
        self.weights.len() as u32 - 1
    }

    /// In the order of `layer_starts`.
    pub(super) fn lists(&self) -> [&[u32]; 4] {
        [
            cast_slice(&self.meshes),
            cast_slice(&self.weights),
            cast_slice(&self.blobs),
            cast_slice(&self.of_octaves),
        ]
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &[u32]> {
        self.values.iter().map(|voxels| cast_slice(&voxels.values))
    }

    pub(super) fn blob_count(&self) -> u32 {
        self.blobs.len() as u32
    }

    pub(super) fn switches(&self) -> [(&'static str, bool); 4] {
        [
            ("MESHES", !self.meshes.is_empty()),
            (
                "WEIGHT_VOXELS",
                self.weights
                    .iter()
                    .any(|weight| weight.voxels.size != [0; 3]),
            ),
            ("BLOBS", !self.blobs.is_empty()),
            ("MASKED_CURL", !self.of_octaves.is_empty()),
        ]
    }
}
