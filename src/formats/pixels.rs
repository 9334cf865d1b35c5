//! The pixels inside KTX2 and DDS files: their formats, mipmaps and compression.

use std::path::Path;

use dds::{Channels, ColorFormat, Format, ImageView, ImageViewMut, PixelInfo, Size};
use glam::{USizeVec3, Vec4};

use super::picture::{ALPHA, Codes, Picture};
use super::staged::Cause;
use crate::math::range;
use crate::{Field, check};

/// How a KTX2 or DDS file holds a texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum PixelFormat {
    /// One byte
    R8,
    /// Two bytes
    Rg8,
    /// Four bytes
    Rgba8,
    /// One half float
    R16f,
    /// Two half floats
    Rg16f,
    /// Four half floats
    Rgba16f,
    /// Two channels, compressed to a byte a texel
    Bc5,
}

impl PixelFormat {
    pub(super) fn codec(self) -> Format {
        match self {
            Self::R8 => Format::R8_UNORM,
            Self::Rg8 => Format::R8G8_UNORM,
            Self::Rgba8 => Format::R8G8B8A8_UNORM,
            Self::R16f => Format::R16_FLOAT,
            Self::Rg16f => Format::R16G16_FLOAT,
            Self::Rgba16f => Format::R16G16B16A16_FLOAT,
            Self::Bc5 => Format::BC5_UNORM,
        }
    }

    pub(crate) fn channels(self) -> usize {
        match self {
            Self::R8 | Self::R16f => 1,
            Self::Rg8 | Self::Rg16f | Self::Bc5 => 2,
            Self::Rgba8 | Self::Rgba16f => 4,
        }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::R16f | Self::Rg16f | Self::Rgba16f)
    }

    /// Refuses values that half floats would store as infinity.
    pub(super) fn check_range(self, path: &Path, texels: &Field) -> crate::Result<()> {
        const MAX_HALF: f32 = 65504.0;
        let [low, high] = range(texels.values());
        let largest = high.max(-low);
        check::that(
            !self.is_float() || largest <= MAX_HALF,
            &path.display().to_string(),
            format_args!(
                "would hold {largest}, and half floats end at {MAX_HALF}; write an .exr or, for a flow, do not make it signed"
            ),
        )
    }
}

/// A texture's encoded levels, largest first.
pub(super) struct Levels {
    pub format: PixelFormat,
    pub size: [u32; 2],
    /// `None` for a 2D one.
    pub depth: Option<u32>,
    pub bytes: Vec<Vec<u8>>,
}

impl Levels {
    /// `texels` has up to four channels.
    pub(super) fn encode(
        texels: &Field,
        format: PixelFormat,
        mipmaps: bool,
    ) -> Result<Self, Cause> {
        let side = |axis: usize| texels.shape().iter().rev().nth(axis).copied();
        let size = USizeVec3::from([0, 1, 2].map(|axis| side(axis).unwrap_or(1)));
        let padded = |texel: &[f32]| {
            Vec4::from([0, 1, 2, 3].map(|at| texel.get(at).copied().unwrap_or(f32::from(at == 3))))
        };
        let first = (size, texels.samples().map(padded).collect::<Vec<_>>());
        let levels = std::iter::successors(Some(first), |(size, texels)| {
            (mipmaps && size.max_element() > 1).then(|| halved(*size, texels))
        });
        let options = dds::EncodeOptions::default();
        let encode = |(size, mut texels): (USizeVec3, Vec<Vec4>)| {
            if !format.is_float() {
                // To whole codes first, so that still water is 128 in a compressed block too.
                texels
                    .iter_mut()
                    .for_each(|texel| *texel = (*texel * 255.0 + 0.5).floor() / 255.0);
            }
            let mut bytes = Vec::new();
            for slice in texels.chunks(size.x * size.y) {
                let view = ImageView::new(
                    bytemuck::cast_slice(slice),
                    Size::new(size.x as u32, size.y as u32),
                    ColorFormat::RGBA_F32,
                );
                dds::encode(
                    &mut bytes,
                    view.ok_or("a slice has the wrong size")?,
                    format.codec(),
                    None,
                    &options,
                )?;
            }
            Ok(bytes)
        };
        let bytes = levels.map(encode).collect::<Result<_, Cause>>()?;
        Ok(Self {
            format,
            size: [size.x as u32, size.y as u32],
            depth: side(2).map(|depth| depth as u32),
            bytes,
        })
    }
}

/// The next mipmap. Plain means, with no gamma, keep a mean velocity right.
fn halved(size: USizeVec3, texels: &[Vec4]) -> (USizeVec3, Vec<Vec4>) {
    let half = (size / 2).max(USizeVec3::ONE);
    let mean = |index: usize| {
        let place = USizeVec3::new(index, index / half.x, index / (half.x * half.y)) % half;
        let low = place * size / half;
        let high = (place + 1) * size / half;
        let rows =
            (low.z..high.z).flat_map(|z| (low.y..high.y).map(move |y| (z * size.y + y) * size.x));
        rows.flat_map(|row| &texels[row + low.x..row + high.x])
            .sum::<Vec4>()
            / (high - low).element_product() as f32
    };
    (half, (0..half.element_product()).map(mean).collect())
}

/// The first level, from the start of `bytes`. A `depth` of 0 is a 2D texture.
pub(super) fn decode(
    mut bytes: &[u8],
    format: Format,
    [width, height, depth]: [u32; 3],
) -> Result<Picture, Cause> {
    let size = Size::new(width, height.max(1));
    let slices = depth.max(1) as usize;
    let needed = PixelInfo::from(format)
        .surface_bytes(size)
        .and_then(|slice| slice.checked_mul(slices as u64));
    if width == 0 || needed.is_none_or(|needed| needed > bytes.len() as u64) {
        return Err(
            format!("is cut short: it cannot hold {width}x{height}x{slices} texels").into(),
        );
    }
    let shape = [slices, size.height as usize, width as usize][usize::from(slices == 1)..].to_vec();
    let mut pixels = Field::default();
    for slice in pixels
        .reshape(shape, 4)?
        .chunks_mut(4 * size.pixels() as usize)
    {
        let view = ImageViewMut::new(bytemuck::cast_slice_mut(slice), size, ColorFormat::RGBA_F32);
        dds::decode(
            &mut bytes,
            view.ok_or("a slice has the wrong size")?,
            format,
            &Default::default(),
        )?;
    }
    let top_code = match format.precision() {
        dds::Precision::U8 => Some(255.0),
        dds::Precision::U16 => Some(65535.0),
        dds::Precision::F32 => None,
    };
    let shape = pixels.shape().to_vec();
    let mut picture = Picture::interleaved(shape, 4, Codes::Floats(pixels.into_values()));
    picture.top_code = top_code;
    picture.has_opacity = matches!(format.channels(), Channels::Rgba | Channels::Alpha);
    picture.offsets[ALPHA] = picture.has_opacity.then_some(ALPHA);
    if format.channels() == Channels::Grayscale {
        picture.offsets[..ALPHA].fill(Some(0));
    }
    Ok(picture)
}
