//! eddyline's fields as Bevy's images.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat, TextureUsages};
use eddyline::Field;

fn image(size: [u32; 2], format: TextureFormat) -> Image {
    let [width, height] = size;
    let size = Extent3d {
        width,
        height,
        depth_or_array_layers: 1,
    };
    let mut image = Image::new_uninit(
        size,
        TextureDimension::D2,
        format,
        RenderAssetUsages::default(),
    );
    image.sampler = ImageSampler::linear();
    image
}

fn size_of(field: &Field) -> [u32; 2] {
    [field.shape()[1] as u32, field.shape()[0] as u32]
}

/// One for a kernel to write.
pub(crate) fn target(size: [u32; 2], format: TextureFormat) -> Image {
    let mut image = image(size, format);
    image.texture_descriptor.usage |= TextureUsages::STORAGE_BINDING;
    image
}

/// The flow map of water that does not flow.
pub(crate) fn still() -> Image {
    let mut image = image([1, 1], TextureFormat::Rg8Unorm);
    image.data = Some(vec![128; 2]);
    image
}

/// A field of two channels, as it is.
pub(crate) fn pairs(field: &Field) -> Image {
    let mut image = image(size_of(field), TextureFormat::Rg32Float);
    image.data = Some(bytemuck::cast_slice(field.values()).to_vec());
    image
}

/// A field of three channels from 0 to 1, with mipmaps. `format` has four bytes a texel.
pub(crate) fn picture(field: &Field, format: TextureFormat) -> Image {
    let texels = field
        .samples()
        .map(|texel| Vec3::from_slice(texel).extend(1.0));
    let first = (UVec2::from(size_of(field)), texels.collect());
    let levels: Vec<_> = std::iter::successors(Some(first), halved).collect();
    let texels = levels.iter().flat_map(|(_, texels)| texels);
    let mut image = image(size_of(field), format);
    image.texture_descriptor.mip_level_count = levels.len() as u32;
    image.data = Some(
        texels
            .flat_map(|texel| (255.0 * texel + 0.5).as_u8vec4().to_array())
            .collect(),
    );
    image
}

fn halved((size, texels): &(UVec2, Vec<Vec4>)) -> Option<(UVec2, Vec<Vec4>)> {
    let half = (size / 2).max(UVec2::ONE);
    let mean = |index: u32| {
        let corner = 2 * UVec2::new(index % half.x, index / half.x);
        let around =
            [UVec2::ZERO, UVec2::X, UVec2::Y, UVec2::ONE].map(|step| (corner + step).min(size - 1));
        around
            .iter()
            .map(|at| texels[(at.y * size.x + at.x) as usize])
            .sum::<Vec4>()
            / 4.0
    };
    (half != *size).then(|| (half, (0..half.element_product()).map(mean).collect()))
}

/// The same image, which repeats, and stays sharp where it is seen at a slant.
pub(crate) fn tiled(mut image: Image) -> Image {
    let mut sampler = ImageSamplerDescriptor::linear();
    sampler
        .set_address_mode(ImageAddressMode::Repeat)
        .set_anisotropic_filter(8);
    image.sampler = ImageSampler::Descriptor(sampler);
    image
}
