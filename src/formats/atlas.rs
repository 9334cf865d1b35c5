//! Slices or frames side by side in one image, row by row.

use crate::Field;

/// The columns and rows that `slices` fill exactly, since importers count the cells: as square as
/// can be.
pub(crate) fn exact_layout(slices: usize) -> [usize; 2] {
    let rows = (1..=slices.isqrt())
        .rev()
        .find(|rows| slices.is_multiple_of(*rows))
        .unwrap_or(1);
    [slices / rows, rows]
}

/// Where each row of each slice starts in the image, in texels.
fn row_starts([slices, height, width]: [usize; 3], columns: usize) -> impl Iterator<Item = usize> {
    (0..slices).flat_map(move |slice| {
        (0..height)
            .map(move |y| ((slice / columns * height + y) * columns + slice % columns) * width)
    })
}

/// Cells that no slice fills are zero.
pub(crate) fn laid_out(volume: &Field, [columns, rows]: [usize; 2]) -> Field {
    let shape = [0, 1, 2].map(|axis| volume.shape()[axis]);
    let channels = volume.channels();
    let mut values = vec![0.0; rows * shape[1] * columns * shape[2] * channels];
    for (start, row) in row_starts(shape, columns).zip(volume.values().chunks(shape[2] * channels))
    {
        values[start * channels..][..row.len()].copy_from_slice(row);
    }
    Field::of_values(vec![rows * shape[1], columns * shape[2]], channels, values)
}

/// `None` unless the image is a whole number of cells each way.
pub(super) fn stacked(image: &Field, [columns, rows]: [usize; 2]) -> Option<Field> {
    let (&[height, width], channels) = (image.shape(), image.channels()) else {
        return None;
    };
    (columns > 0 && rows > 0 && width % columns == 0 && height % rows == 0).then(|| {
        let shape = [columns * rows, height / rows, width / columns];
        let rows = row_starts(shape, columns)
            .flat_map(|start| &image.values()[start * channels..][..shape[2] * channels]);
        Field::of_values(shape.to_vec(), channels, rows.copied().collect())
    })
}
