//! Point clouds in binary PLY.

use std::io::Write;
use std::path::Path;

use glam::{Vec3, Vec4};

use super::sink::Sink;
use crate::Result;

pub(crate) struct Point {
    pub id: u32,
    pub position: Vec3,
    pub velocity: Vec3,
    pub size: f32,
    /// sRGB and opacity, from 0 to 1.
    pub color: Vec4,
    pub state: u8,
}

pub(crate) fn write(
    sink: &Sink,
    path: &Path,
    points: impl ExactSizeIterator<Item = Point>,
    time: f64,
) -> Result<()> {
    sink.write(path, |writer| {
        writeln!(
            writer,
            "ply\nformat binary_little_endian 1.0\ncomment time {time}\nelement vertex {}",
            points.len()
        )?;
        for (kind, names) in [
            ("float", "x y z vx vy vz size"),
            ("uint", "id"),
            ("uchar", "red green blue alpha state"),
        ] {
            names
                .split(' ')
                .try_for_each(|name| writeln!(writer, "property {kind} {name}"))?;
        }
        writeln!(writer, "end_header")?;
        for Point {
            id,
            position,
            velocity,
            size,
            color,
            state,
        } in points
        {
            let floats = position
                .to_array()
                .into_iter()
                .chain(velocity.to_array())
                .chain([size]);
            floats
                .map(f32::to_bits)
                .chain([id])
                .try_for_each(|word| writer.write_all(&word.to_le_bytes()))?;
            writer.write_all(&(255.0 * color).round().as_u8vec4().to_array())?;
            writer.write_all(&[state])?;
        }
        Ok(())
    })
}
