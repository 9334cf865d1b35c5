//! Flow maps and vector fields from any format, brought onto the world's axes.

use std::path::Path;

use glam::{DVec3, UVec3, Vec3, Vec3Swizzles};

use super::picture::Picture;
use super::sidecar::{self, Sidecar};
use super::{Disk, Engine, Resolver, atlas, extension, fga, read_bytes, read_text, unreadable, vf};
use crate::builder::builders;
use crate::{Error, Field, Grid, Raster, Result, check};

/// What a file with no sidecar cannot say about itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Decoding {
    /// The engine that it was made for. If `None`, its sidecar's, or the one that its format
    /// implies.
    pub engine: Option<Engine>,
    /// The columns and rows of slices, if the image is a volume's atlas.
    pub slices: Option<[usize; 2]>,
}

/// Reads a flow map or a vector field, as m/s on the world's axes. An image's full scale is its
/// sidecar's `max_speed`, or else 1.
///
/// # Errors
/// If the file is missing, is damaged, or does not hold vectors.
pub fn read_flow_map(path: impl AsRef<Path>, decoding: &Decoding) -> Result<Raster> {
    Ok(StoredFlow::read(&Disk, path.as_ref(), decoding)?
        .velocity
        .into())
}

pub(crate) struct StoredFlow {
    /// Two channels on a 2D grid, or three in a volume.
    pub velocity: Field,
    /// Where it says that it lies.
    pub grid: Option<Grid>,
    pub max_speed: Option<f64>,
    /// Its texels as they are, if zero is stored as a half.
    pub biased: Option<Field>,
}

impl StoredFlow {
    pub(crate) fn read(resolver: &dyn Resolver, path: &Path, decoding: &Decoding) -> Result<Self> {
        let sidecar = sidecar::read(resolver, path)?;
        let format = extension(path);
        let name = path.display().to_string();
        let kind = sidecar.kind.as_deref().unwrap_or("flow");
        check::that(
            kind == "flow",
            &name,
            format_args!("is a {kind} map, and a flow needs two channels of velocity"),
        )?;
        let engine = decoding
            .engine
            .or(sidecar.engine)
            .or(super::implied_engine(&format))
            .unwrap_or_default();
        let mut bounds = sidecar_bounds(&sidecar);
        let mut biased = None;
        let stored = match format.as_str() {
            "fga" => {
                let text = read_text(resolver, path)?;
                let (volume, corners) = fga::parse(&text).map_err(unreadable(path))?;
                let axes = engine.axes([false; 3]);
                let [first, second] = corners.map(|corner| axes.world_point(corner));
                bounds = Some([first.min(second), first.max(second)]);
                volume.map(|vector| (Vec3::from_slice(vector) / axes.unit as f32).to_array())
            }
            "vf" => vf::parse(&read_bytes(resolver, path)?).map_err(unreadable(path))?,
            _ => {
                let (vectors, texels) = read_texture(resolver, path, &sidecar, decoding)?;
                biased = texels;
                vectors
            }
        };
        let is_usable =
            !stored.values().is_empty() && stored.values().iter().all(|value| value.abs() <= 1e9);
        check::that(
            is_usable,
            &name,
            "is empty, or holds NaN or a value past 1e9",
        )?;

        let velocity = if stored.shape().len() == 2 {
            let axes = engine.image_axes(sidecar.flip);
            stored.map(|vector| {
                axes.world_vector(Vec3::from_slice(vector).with_z(0.0))
                    .truncate()
                    .to_array()
            })
        } else {
            let axes = engine.axes(sidecar.flip);
            let volume = axes
                .rearranged(&stored, true)
                .map(|vector| axes.world_vector(Vec3::from_slice(vector)).to_array());
            // One level layer is a flow map.
            match *volume.shape() {
                [depth, 1, width] if volume.samples().all(|vector| vector[1] == 0.0) => {
                    Field::of_samples(
                        vec![depth, width],
                        volume.samples().map(|vector| [vector[0], vector[2]]),
                    )
                }
                _ => volume,
            }
        };
        let grid = bounds
            .and_then(|bounds| grid_of(&velocity, bounds).ok())
            .map(|grid| if sidecar.tile { grid.tiled() } else { grid });
        Ok(Self {
            velocity,
            grid,
            max_speed: sidecar.max_speed,
            biased,
        })
    }

    /// Where it lies or, if it does not say, cells of a metre from zero.
    pub(crate) fn grid_or_cells(&self) -> Result<Grid> {
        let size = size_of(&self.velocity).as_dvec3();
        self.grid.map_or_else(
            || {
                grid_of(
                    &self.velocity,
                    [
                        DVec3::ZERO,
                        if self.velocity.shape().len() == 2 {
                            size.xzy()
                        } else {
                            size
                        },
                    ],
                )
            },
            Ok,
        )
    }
}

fn size_of(field: &Field) -> UVec3 {
    UVec3::from([0, 1, 2].map(|axis| {
        field
            .shape()
            .iter()
            .rev()
            .nth(axis)
            .map_or(1, |&side| side as u32)
    }))
}

/// `low` and `high` are on the world's axes.
fn grid_of(field: &Field, [low, high]: [DVec3; 2]) -> Result<Grid> {
    match field.shape().len() {
        2 => Grid::new(size_of(field).truncate(), low.xz(), (high - low).xz()),
        _ => Grid::volume(size_of(field), low, high - low),
    }
}

fn sidecar_bounds(sidecar: &Sidecar) -> Option<[DVec3; 2]> {
    let world = |corner: &[f64]| match *corner {
        [x, z] => Some(DVec3::new(x, 0.0, z)),
        [x, y, z] => Some(DVec3::new(x, y, z)),
        _ => None,
    };
    sidecar
        .bounds
        .as_ref()
        .and_then(|bounds| Some([world(&bounds.min)?, world(&bounds.max)?]))
}

/// Three channels in m/s on the file's axes, and the texels if they are biased.
fn read_texture(
    resolver: &dyn Resolver,
    path: &Path,
    sidecar: &Sidecar,
    decoding: &Decoding,
) -> Result<(Field, Option<Field>)> {
    let Picture {
        mut pixels,
        top_code,
        is_grey,
    } = Picture::read(resolver, path, |rgba| rgba)?;
    // An editor may save still water as grey, since that is all it holds.
    let is_still = || pixels.samples().all(|pixel| (pixel[0] - 0.5).abs() < 0.01);
    check::that(
        !is_grey || is_still(),
        &path.display().to_string(),
        "has one channel, and a flow map needs two",
    )?;
    if let Some(layout) = decoding.slices.or(sidecar
        .atlas
        .as_ref()
        .map(|atlas| [atlas.columns, atlas.rows]))
    {
        let problem = format!(
            "its {:?} texels are not {}x{} whole slices",
            pixels.shape(),
            layout[0],
            layout[1]
        );
        pixels =
            atlas::stacked(&pixels, layout).ok_or_else(|| Error::input(path.display(), problem))?;
    }
    // Other tools' float textures keep the bias too, and then have no negative value.
    let is_in_unit_range = || {
        pixels
            .samples()
            .all(|pixel| pixel[..2].iter().all(|value| (0.0..=1.0).contains(value)))
    };
    let is_signed = top_code.is_none()
        && sidecar
            .signed
            .unwrap_or_else(|| extension(path) == "npy" || !is_in_unit_range());
    if is_signed {
        return Ok((pixels.select(0..3), None));
    }
    // The two codes on either side of a half both mean zero.
    let dead_zone = top_code.map_or(0.0, |top| 1.5 / top);
    let max_speed = sidecar.max_speed.unwrap_or(1.0) as f32;
    let decode = |share: f32| {
        Some(2.0 * share - 1.0)
            .filter(|signed| signed.abs() > dead_zone)
            .map_or(0.0, |signed| signed * max_speed)
    };
    // A texel that was never painted, transparent black, is still water.
    let vectors = pixels.map(|pixel| {
        if pixel == [0.0; 4] {
            [0.0; 3]
        } else {
            [0, 1, 2].map(|at| decode(pixel[at]))
        }
    });
    Ok((vectors, Some(pixels)))
}

builders!(Decoding {
    with_engine: some engine(Engine),
    with_slices: some slices([usize; 2]),
});
