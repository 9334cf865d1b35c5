//! An image as any format's reader gives it, and the limits on its size.

use super::staged::Cause;
use crate::Field;

/// The longest side of an image that is read, and the most texels.
const MAX_SIDE: usize = 1 << 15;
const MAX_TEXELS: usize = 1 << 28;
/// No format packs more into a byte than deflate does with one-bit texels.
const MAX_TEXELS_PER_BYTE: usize = 8 * 1033;

/// An image or a volume.
pub(super) struct Picture {
    pub pixels: Field,
    /// The highest code of its channels, or `None` if they are floats.
    pub top_code: Option<f32>,
    pub is_grey: bool,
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
        return Err(format!("is cut short: it cannot hold {width}x{height} texels").into());
    }
    Ok(())
}
