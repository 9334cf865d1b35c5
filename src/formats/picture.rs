//! An image as any format's reader gives it, and the limits on its size.

use super::staged::Cause;
use crate::Field;
use crate::parallel::for_each_chunk;

/// The longest side of an image that is read, and the most texels.
const MAX_SIDE: usize = 1 << 15;
const MAX_TEXELS: usize = 1 << 28;
/// No format packs more into a byte than deflate does with one-bit texels.
const MAX_TEXELS_PER_BYTE: usize = 8 * 1033;

/// A file's samples, at its own depth. Whole codes stand for shares from 0 to 1.
pub(super) enum Codes {
    Bytes(Vec<u8>),
    Words(Vec<u16>),
    Floats(Vec<f32>),
}

/// An image or a volume.
pub(super) struct Picture {
    /// The slowest axis first, as a field has it.
    pub shape: Vec<usize>,
    pub codes: Codes,
    /// Codes from one texel to the next.
    pub stride: usize,
    /// Where the first texel's red, green, blue and alpha are, if it has them.
    pub offsets: [Option<usize>; 4],
    /// The highest code of the file's channels, or `None` if they hold the values themselves.
    pub top_code: Option<f32>,
    /// Whether its fourth channel may be opacity. An array's is one more number.
    pub has_opacity: bool,
    /// Whether the file runs against x, y and z.
    pub is_mirrored: [bool; 3],
    /// The value that the file says marks a gap.
    pub no_data: Option<f64>,
    /// Why it may have been misread, if the file cannot say.
    pub doubt: Option<String>,
}

pub(super) const ALPHA: usize = 3;

impl Picture {
    /// From texels of grey, of grey and alpha, of RGB or of RGBA.
    pub(super) fn interleaved(shape: Vec<usize>, channels: usize, codes: Codes) -> Self {
        let colors = if channels < 3 { [0; 3] } else { [0, 1, 2] };
        let alpha = [2, 4].contains(&channels).then_some(channels - 1);
        Self {
            shape,
            stride: channels,
            offsets: [Some(colors[0]), Some(colors[1]), Some(colors[2]), alpha],
            top_code: match codes {
                Codes::Bytes(_) => Some(255.0),
                Codes::Words(_) => Some(65535.0),
                Codes::Floats(_) => None,
            },
            codes,
            has_opacity: alpha.is_some(),
            is_mirrored: [false; 3],
            no_data: None,
            doubt: None,
        }
    }

    pub(super) fn is_grey(&self) -> bool {
        self.offsets[0] == self.offsets[1]
    }

    pub(super) fn width(&self) -> usize {
        self.shape[self.shape.len() - 1]
    }

    pub(super) fn height(&self) -> usize {
        self.shape[self.shape.len() - 2]
    }

    /// One channel of a row, which is counted through all the slices. A colour that it lacks is 0,
    /// and alpha 1.
    pub(super) fn read_row(&self, row: usize, channel: usize, out: &mut [f32]) {
        let Some(offset) = self.offsets[channel] else {
            return out.fill(f32::from(channel == ALPHA));
        };
        let height = self.height();
        let slices = self.shape.iter().rev().nth(2).copied().unwrap_or(1);
        let stored = |axis: usize, index: usize, len: usize| {
            if self.is_mirrored[axis] {
                len - 1 - index
            } else {
                index
            }
        };
        let row = stored(2, row / height, slices) * height + stored(1, row % height, height);
        let first = offset + row * self.width() * self.stride;
        match &self.codes {
            Codes::Bytes(codes) => gather(&codes[first..], self.stride, 255.0, out),
            Codes::Words(codes) => gather(&codes[first..], self.stride, 65535.0, out),
            Codes::Floats(values) => gather(&values[first..], self.stride, 1.0, out),
        }
        if self.is_mirrored[0] {
            out.reverse();
        }
    }

    /// The same, as a vector of its own.
    pub(super) fn row(&self, row: usize, channel: usize) -> Vec<f32> {
        let mut values = vec![0.0; self.width()];
        self.read_row(row, channel, &mut values);
        values
    }

    /// Red, green, blue and opacity.
    pub(super) fn rgba(&self) -> crate::Result<Field> {
        let mut field = Field::default();
        let values = field.reshape(self.shape.clone(), 4)?;
        for_each_chunk(values, 4 * self.width(), &|y, texels| {
            let mut row = vec![0.0; self.width()];
            for channel in 0..4 {
                if channel == ALPHA && !self.has_opacity {
                    row.fill(1.0);
                } else {
                    self.read_row(y, channel, &mut row);
                }
                for (texel, &value) in texels.chunks_exact_mut(4).zip(&row) {
                    texel[channel] = value;
                }
            }
        });
        Ok(field)
    }
}

fn gather<T: Copy + Into<f32>>(codes: &[T], stride: usize, top_code: f32, out: &mut [f32]) {
    let convert = |(value, &code): (&mut f32, &T)| *value = code.into() / top_code;
    if stride == 1 {
        // On its own, this loop is SIMD.
        out.iter_mut().zip(codes).for_each(convert);
    } else {
        out.iter_mut()
            .zip(codes.iter().step_by(stride))
            .for_each(convert);
    }
}

/// Refuses a header before anything is allocated for it. `planes` is how many values a texel has.
pub(super) fn check_size(
    bytes: &[u8],
    [width, height]: [usize; 2],
    planes: usize,
) -> Result<(), Cause> {
    if width.max(height) > MAX_SIDE || width * height > MAX_TEXELS {
        return Err(
            format!("is {width}x{height}; the most is {MAX_SIDE} a side, and 2^28 texels").into(),
        );
    }
    if width * height * planes / MAX_TEXELS_PER_BYTE > bytes.len() {
        return Err(cut_short([width, height]));
    }
    Ok(())
}

/// The same for a format whose flat areas take no bytes at all. Up to 4096², any length will do.
pub(super) fn check_sparse_size(bytes: &[u8], [width, height]: [usize; 2]) -> Result<(), Cause> {
    const TEXELS_PER_BYTE: usize = 1 << 18;
    check_size(bytes, [width, height], 0)?;
    if width * height > (4096 * 4096).max(TEXELS_PER_BYTE * bytes.len()) {
        return Err(cut_short([width, height]));
    }
    Ok(())
}

fn cut_short([width, height]: [usize; 2]) -> Cause {
    format!("is cut short: it cannot hold {width}x{height} texels").into()
}
