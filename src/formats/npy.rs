//! NumPy's `.npy`.

use std::borrow::Borrow;
use std::io::Write;
use std::path::Path;

use npyz::WriterBuilder;

use super::picture::{Codes, Picture};
use super::sink::Sink;
use super::{Resolver, read_bytes, unreadable};
use crate::{Error, Field, Result, Samples};

/// Writes `field` as `float32` in C order, with the channels as the last axis.
///
/// # Errors
/// If the file cannot be written.
pub fn write_npy(path: impl AsRef<Path>, field: &Field) -> Result<()> {
    write_bands(
        &Sink::disk(),
        path.as_ref(),
        field.shape(),
        std::iter::once(field),
    )
}

/// An array of `shape` and then the channels, whose samples `bands` hold in order.
pub(crate) fn write_bands(
    sink: &Sink,
    path: &Path,
    shape: &[usize],
    bands: impl Iterator<Item = impl Borrow<Field>>,
) -> Result<()> {
    sink.write(path, |writer| {
        let mut bands = bands.peekable();
        let mut written = 0;
        let channels = bands
            .peek()
            .ok_or("the bake was cut short")?
            .borrow()
            .channels();
        let sides: Vec<_> = shape
            .iter()
            .chain(&[channels])
            .map(|&side| side as u64)
            .collect();
        npyz::WriteOptions::<f32>::new()
            .default_dtype()
            .shape(&sides)
            .writer(&mut *writer)
            .write_header_only()?;
        for band in bands {
            writer.write_all(bytemuck::cast_slice(band.borrow().values()))?;
            written += band.borrow().values().len() as u64;
        }
        if written == sides.iter().product::<u64>() {
            Ok(())
        } else {
            Err("the bake was cut short".into())
        }
    })
}

/// The shape, and the values in C order.
fn parse(path: &Path, bytes: &[u8]) -> Result<(Vec<usize>, Vec<f64>)> {
    check_header(bytes).map_err(unreadable(path))?;
    let file = npyz::NpyFile::new(bytes)
        .map_err(|cause| unreadable(path)(format!("is not a NumPy .npy file: {cause}")))?;
    let to_usize = |sides: &[u64]| sides.iter().map(|&side| side as usize).collect::<Vec<_>>();
    let shape = to_usize(file.shape());
    let strides = to_usize(file.strides());
    let kind = file.dtype().descr();
    let stored = match kind.trim_matches(['\'', '<', '>', '=', '|']) {
        "f8" => file.into_vec(),
        "f4" => widened::<f32>(file, f64::from),
        "f2" => widened::<npyz::half::f16>(file, f64::from),
        "b1" => widened::<bool>(file, f64::from),
        "i1" => widened::<i8>(file, f64::from),
        "i2" => widened::<i16>(file, f64::from),
        "i4" => widened::<i32>(file, f64::from),
        "i8" => widened::<i64>(file, |value| value as f64),
        "u1" => widened::<u8>(file, f64::from),
        "u2" => widened::<u16>(file, f64::from),
        "u4" => widened::<u32>(file, f64::from),
        "u8" => widened::<u64>(file, |value| value as f64),
        _ => {
            return Err(unreadable(path)(format!(
                "holds {kind}; save it as float32 or float64"
            )));
        }
    };
    let stored = stored.map_err(|cause| unreadable(path)(format!("is cut short: {cause}")))?;
    // A transposed array is saved in Fortran order.
    let place = |index: usize| {
        shape
            .iter()
            .zip(&strides)
            .rev()
            .fold((0, index), |(at, rest), (side, stride)| {
                (at + rest % side * stride, rest / side)
            })
            .0
    };
    let values = (0..stored.len())
        .map(|index| stored[place(index)])
        .collect();
    Ok((shape, values))
}

fn widened<T: npyz::Deserialize>(
    file: npyz::NpyFile<&[u8]>,
    widen: fn(T) -> f64,
) -> std::io::Result<Vec<f64>> {
    Ok(file.into_vec()?.into_iter().map(widen).collect())
}

/// An array as an image or a volume. Whole numbers are the values themselves, as floats are.
pub(super) fn picture(path: &Path, bytes: &[u8]) -> Result<Picture> {
    let (mut shape, values) = parse(path, bytes)?;
    let channels = match shape[..] {
        [_, _] => 1,
        [_, _, channels @ 1..=4] | [_, _, _, channels @ 3] => {
            shape.pop();
            channels
        }
        _ => {
            return Err(Error::input(
                path.display(),
                format!(
                    "has the shape {shape:?}; a map is (H, W) or (H, W, C), and a volume (D, H, W, 3)"
                ),
            ));
        }
    };
    let color = |index: usize| Some(index.min(channels - 1));
    let values = Codes::Floats(values.into_iter().map(|value| value as f32).collect());
    Ok(Picture {
        offsets: [color(0), color(1), color(2), (channels == 4).then_some(3)],
        has_opacity: false,
        ..Picture::interleaved(shape, channels, values)
    })
}

/// The library trusts a header's length, its nesting and its sides, so these are held against the
/// file first.
fn check_header(bytes: &[u8]) -> Result<(), &'static str> {
    let (len, rest) = match *bytes
        .strip_prefix(b"\x93NUMPY")
        .ok_or("is not a NumPy .npy file")?
    {
        [1, _, low, high, ref rest @ ..] => (u16::from_le_bytes([low, high]).into(), rest),
        [_, _, a, b, c, d, ref rest @ ..] => (u32::from_le_bytes([a, b, c, d]), rest),
        _ => return Err("is cut short in its header"),
    };
    let header = String::from_utf8_lossy(
        rest.get(..len as usize)
            .ok_or("is cut short in its header")?,
    );
    if header.matches(['{', '[', '(']).count() > 2 {
        return Err("holds records; save it as a plain array of float32 or float64");
    }
    let sides = header
        .split(['(', ')'])
        .nth(1)
        .unwrap_or_default()
        .split(',')
        .map(str::trim)
        .filter(|it| !it.is_empty());
    let count: f64 = sides
        .map(|side| {
            side.parse::<u32>()
                .map_or(f64::INFINITY, |side| side.max(1).into())
        })
        .product();
    if count > bytes.len() as f64 {
        Err("is cut short: it cannot hold its shape")
    } else {
        Ok(())
    }
}

/// Points of shape `(N, 2)` or `(N, 3)`.
pub(crate) fn read_points(resolver: &dyn Resolver, path: &Path) -> Result<Samples<'static>> {
    let (shape, coordinates) = parse(path, &read_bytes(resolver, path)?)?;
    let [_, dimensions @ 2..=3] = shape[..] else {
        return Err(Error::input(
            path.display(),
            format!("has the shape {shape:?}; points are (N, 2) or (N, 3)"),
        ));
    };
    match coordinates
        .iter()
        .position(|coordinate| !coordinate.is_finite())
    {
        Some(index) => Err(Error::input(
            path.display(),
            format!("row {} is NaN or infinite", index / dimensions),
        )),
        None => Ok(Samples::of_coordinates(coordinates, dimensions)),
    }
}
