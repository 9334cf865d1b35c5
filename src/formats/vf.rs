//! Unity's vector fields: a tag, three 16-bit sizes, and floats. Here they are on the file's own
//! axes.

use std::io::Write;

use super::sink::Writer;
use super::staged::Cause;
use crate::Field;

pub(super) const MAX_CELLS: usize = u16::MAX as usize;

/// `volume` has one channel or three.
pub(super) fn write(writer: &mut Writer, volume: &Field) -> Result<(), Cause> {
    writer.write_all(if volume.channels() == 1 {
        b"VF_F"
    } else {
        b"VF_V"
    })?;
    volume
        .shape()
        .iter()
        .rev()
        .try_for_each(|&side| writer.write_all(&(side as u16).to_le_bytes()))?;
    Ok(writer.write_all(bytemuck::cast_slice(volume.values()))?)
}

pub(super) fn parse(bytes: &[u8]) -> Result<Field, Cause> {
    let (head, data) = bytes
        .split_at_checked(10)
        .ok_or("is cut short: it has no header")?;
    match &head[..4] {
        b"VF_V" => {}
        b"VF_F" => return Err("holds one number a cell, and a flow needs three".into()),
        _ => return Err("does not start with VF_V, as a Unity vector field does".into()),
    }
    let shape = [8, 6, 4].map(|at| usize::from(u16::from_le_bytes([head[at], head[at + 1]])));
    let needed = 12 * shape.iter().map(|&side| side as u64).product::<u64>();
    if data.len() as u64 != needed {
        return Err(format!(
            "has {} bytes of vectors, and its size needs {needed}",
            data.len()
        )
        .into());
    }
    Ok(Field::of_values(
        shape.to_vec(),
        3,
        bytemuck::pod_collect_to_vec(data),
    ))
}
