//! Unreal's vector fields: numbers between commas. Here they are on the file's own axes, in its
//! units.

use std::io::Write;

use glam::DVec3;

use super::sink::Writer;
use super::staged::Cause;
use crate::Field;

/// Unreal imports no more cells on an axis.
pub(super) const MAX_CELLS: usize = 128;

pub(super) fn write(writer: &mut Writer, volume: &Field, bounds: [DVec3; 2]) -> Result<(), Cause> {
    writeln!(
        writer,
        "{},{},{},",
        volume.shape()[2],
        volume.shape()[1],
        volume.shape()[0]
    )?;
    bounds.iter().try_for_each(|corner| {
        writeln!(
            writer,
            "{},{},{},",
            corner.x + 0.0,
            corner.y + 0.0,
            corner.z + 0.0
        )
    })?;
    Ok(volume
        .samples()
        .try_for_each(|it| writeln!(writer, "{},{},{},", it[0] + 0.0, it[1] + 0.0, it[2] + 0.0))?)
}

/// The vectors, and the lowest and the highest corner.
pub(super) fn parse(text: &str) -> Result<(Field, [DVec3; 2]), Cause> {
    let words = text
        .trim_start_matches('\u{feff}')
        .split([',', '\n', '\r'])
        .map(str::trim)
        .filter(|word| !word.is_empty());
    let number = |(index, word): (usize, &str)| {
        let problem = || {
            format!(
                "its number {} is `{}`",
                index + 1,
                word.chars().take(20).collect::<String>().escape_debug()
            )
        };
        word.parse::<f64>()
            .ok()
            .filter(|number| number.abs() < 1e30)
            .ok_or_else(problem)
    };
    let numbers = words
        .enumerate()
        .map(number)
        .collect::<Result<Vec<_>, _>>()?;
    let (head, values) = numbers
        .split_at_checked(9)
        .ok_or("is cut short: it needs three sizes and two corners")?;
    let size = DVec3::from_slice(head);
    if size.min_element() < 1.0 || size != size.round() {
        return Err(format!("has the size {size}; it must be whole numbers").into());
    }
    if 3.0 * size.element_product() != values.len() as f64 {
        return Err(format!(
            "has {} numbers for its vectors, and its size of {size} needs {}",
            values.len(),
            3.0 * size.element_product()
        )
        .into());
    }
    let shape = vec![size.z as usize, size.y as usize, size.x as usize];
    Ok((
        Field::of_values(shape, 3, values.iter().map(|&value| value as f32).collect()),
        [3, 6].map(|at| DVec3::from_slice(&head[at..])),
    ))
}
