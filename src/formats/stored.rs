//! Flow maps and vector fields from any format, brought onto the world's axes.

use std::path::Path;

use glam::{DVec3, UVec3, Vec3, Vec3Swizzles};

use super::engine::Axes;
use super::flow_texture::Texture;
use super::sidecar::{self, Flipbook, Sidecar};
use super::{Disk, Engine, Resolver, extension, fga, read_bytes, unreadable, vf};
use crate::builder::builders;
use crate::{Field, Grid, Raster, Result, check};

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
/// If the file is missing, is damaged, or does not hold vectors, or if its sidecar was written for
/// another file.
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
    pub engine: Engine,
    /// An image's blue and alpha, where they are not part of the velocity.
    pub spare_channels: Option<Field>,
    /// An image's alpha, where that is its opacity.
    pub opacity: Option<Field>,
    /// The heights of the bottom and the top of a 2D flow's layer, in metres.
    pub layer: Option<[f64; 2]>,
    pub time: Option<f64>,
    pub flipbook: Option<Flipbook>,
    /// What a reader should know of the file. Each starts with a verb.
    pub notes: Vec<String>,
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
        let bytes = read_bytes(resolver, path)?;
        let mut layer = sidecar.layer;
        let mut texture = Texture::default();
        let stored = match format.as_str() {
            "fga" => {
                let text = str::from_utf8(&bytes).map_err(unreadable(path))?;
                let (volume, corners) = fga::parse(text).map_err(unreadable(path))?;
                let axes = engine.axes([false; 3]);
                let [first, second] = corners.map(|corner| axes.world_point(corner));
                bounds = Some([first.min(second), first.max(second)]);
                layer = bounds.map(|corners| corners.map(|corner| corner.y));
                volume.map(|vector| (Vec3::from_slice(vector) / axes.unit as f32).to_array())
            }
            "vf" => vf::parse(&bytes).map_err(unreadable(path))?,
            _ => {
                texture = Texture::read(path, &bytes, &sidecar, decoding.slices, engine)?;
                std::mem::take(&mut texture.vectors)
            }
        };
        sidecar.check_is_for(path, &bytes, stored.samples().len())?;
        if decoding.slices.is_some() && super::implied_engine(&format).is_some() {
            texture
                .notes
                .push("is not an atlas, so `decoding.slices` has no effect".to_owned());
        }
        let is_usable =
            !stored.values().is_empty() && stored.values().iter().all(|value| value.abs() <= 1e9);
        check::that(
            is_usable,
            &name,
            "is empty, or holds NaN or a value past 1e9",
        )?;

        let velocity = if stored.shape().len() == 2 {
            let signs = sidecar.signs().filter(|_| sidecar.engine == Some(engine));
            let axes = signs.map_or_else(|| engine.image_axes(sidecar.flip), Axes::of_image);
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
            biased: texture.biased,
            engine,
            spare_channels: texture.spare_channels,
            opacity: texture.opacity,
            layer,
            time: sidecar.time,
            flipbook: sidecar.flipbook,
            notes: texture.notes,
        })
    }

    /// Leaves only the first frame of a flipbook, with a note.
    pub(crate) fn keep_first_frame(&mut self) {
        let (Some(flipbook), &[height, width]) = (self.flipbook.take(), self.velocity.shape())
        else {
            return;
        };
        let size = [
            width / flipbook.columns.clamp(1, width),
            height / flipbook.rows.clamp(1, height),
        ];
        for field in [
            Some(&mut self.velocity),
            self.biased.as_mut(),
            self.spare_channels.as_mut(),
            self.opacity.as_mut(),
        ]
        .into_iter()
        .flatten()
        {
            *field = field.cropped([0, 0], size);
        }
        self.grid = self.grid.and_then(|grid| {
            let frame = Grid::new(
                size.map(|side| side as u32),
                grid.origin().xy(),
                grid.extent().xy(),
            )
            .ok()?;
            Some(if grid.is_tiled() {
                frame.tiled()
            } else {
                frame
            })
        });
        self.notes.push(format!(
            "is a flipbook of {} frames; only the first is used",
            flipbook.frames
        ));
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

builders!(Decoding {
    with_engine: some engine(Engine),
    with_slices: some slices([usize; 2]),
});
