//! The choices in writing a field, and what they come to for one file.

use std::path::Path;

use super::engine::Axes;
use super::{Engine, PixelFormat, extension, fga, implied_engine, vf};
use crate::builder::builders;
use crate::{Error, Result, check};

/// How a field is written. The default suits three.js and Bevy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Encoding {
    /// Whose signs, channels, axes and units to use. `.fga` implies Unreal, and `.vf` Unity.
    pub engine: Option<Engine>,
    /// Which of a vector's three stored parts to negate, after the engine's own signs.
    pub flip: [bool; 3],
    /// The texels of a KTX2 or DDS file. If `None`, the smallest that loses little.
    pub format: Option<PixelFormat>,
    /// Whether a KTX2 or DDS file has mipmaps.
    pub mipmaps: bool,
    /// Whether floats hold a flow in m/s, or from 0 to 1 with zero at a half, as stock shaders
    /// expect. If `None`, only an EXR for no engine is signed.
    pub signed: Option<bool>,
    /// Whether a PNG has 16 bits a channel. If `None`, only heights and displacements do.
    pub deep: Option<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Png,
    Exr,
    Ktx2(PixelFormat),
    Dds(PixelFormat),
    Fga,
    Vf,
}

/// What a field is like, as far as the choice of a format goes.
#[derive(Clone, Copy)]
pub(crate) struct Contents<'a> {
    pub shape: &'a [usize],
    pub is_flow: bool,
    /// Those that must be kept.
    pub channels: usize,
    /// Whether eight bits are too few by default.
    pub is_deep: bool,
}

pub(super) struct Plan {
    pub container: Container,
    pub engine: Engine,
    pub axes: Axes,
    /// Whether values are stored as they are, and not as shares of a range.
    pub is_raw: bool,
    pub is_deep: bool,
}

impl Encoding {
    /// Refuses what the file cannot hold.
    pub(crate) fn check(&self, path: &Path, contents: Contents) -> Result<()> {
        self.plan(path, contents).map(drop)
    }

    pub(super) fn plan(
        &self,
        path: &Path,
        Contents {
            shape,
            is_flow,
            channels,
            is_deep,
        }: Contents,
    ) -> Result<Plan> {
        let format = extension(path);
        let name = path.display().to_string();
        let is_flat = shape.len() == 2;
        check::that(
            shape.len() > 1,
            &name,
            "needs a grid; scattered points go in .npy",
        )?;
        let engine = implied_engine(&format).or(self.engine).unwrap_or_default();
        let is_deep = self.deep.unwrap_or(is_deep);
        let clash = format_args!(
            "is always on {engine}'s axes, so it cannot be for {}",
            self.engine.unwrap_or(engine)
        );
        check::that(
            self.engine
                .is_none_or(|it| it == engine || (it, engine) == (Engine::Crest, Engine::Unity)),
            &name,
            clash,
        )?;
        let pixels = self.format.unwrap_or(match channels {
            1 if is_deep => PixelFormat::R16f,
            1 => PixelFormat::R8,
            2 if !engine.reads_spare_channels() => {
                if is_deep || self.signed == Some(true) {
                    PixelFormat::Rg16f
                } else {
                    PixelFormat::Rg8
                }
            }
            _ if is_deep || !is_flat || self.signed == Some(true) => PixelFormat::Rgba16f,
            _ => PixelFormat::Rgba8,
        });
        let at_most = |most: usize| {
            let problem = format_args!(
                "holds at most {most} cells on an axis, not {}; use a smaller size",
                shape.iter().max().unwrap_or(&0)
            );
            check::that(shape.iter().all(|&side| side <= most), &name, problem)
        };
        let (container, is_float) = match format.as_str() {
            "png" => (Container::Png, false),
            "exr" => (Container::Exr, true),
            "ktx2" => (Container::Ktx2(pixels), pixels.is_float()),
            "dds" => (Container::Dds(pixels), pixels.is_float()),
            "fga" if is_flow => at_most(fga::MAX_CELLS).map(|()| (Container::Fga, true))?,
            "vf" if is_flow || !is_flat => {
                check::that(
                    is_flow || channels % 2 == 1,
                    &name,
                    "holds one channel or three",
                )?;
                at_most(vf::MAX_CELLS).map(|()| (Container::Vf, true))?
            }
            _ => {
                return Err(Error::input(
                    name,
                    "must end in .png, .exr, .ktx2 or .dds or, for a flow, .fga or .vf",
                ));
            }
        };
        if matches!(container, Container::Ktx2(_) | Container::Dds(_)) {
            let problem = format_args!(
                "needs {channels} channels, and {pixels:?} has {}",
                pixels.channels()
            );
            check::that(channels <= pixels.channels(), &name, problem)?;
            let is_whole =
                pixels != PixelFormat::Bc5 || (is_flat && shape.iter().all(|side| side % 4 == 0));
            check::that(
                is_whole,
                &name,
                "BC5 needs a 2D grid whose sides are multiples of 4",
            )?;
        }
        check::that(
            is_float || !is_flow || self.signed != Some(true),
            &name,
            "cannot hold signed values; use floats",
        )?;
        let is_field = matches!(container, Container::Fga | Container::Vf);
        let is_signed = self
            .signed
            .unwrap_or(container == Container::Exr && self.engine.is_none());
        let axes = if is_flow && is_flat && !is_field {
            engine.image_axes(self.flip)
        } else {
            engine.axes(self.flip)
        };
        Ok(Plan {
            container,
            engine,
            axes,
            is_raw: is_field || (is_float && (is_signed || !is_flow)),
            is_deep,
        })
    }
}

builders!(Encoding {
    with_engine: some engine(Engine),
    with_flip: set flip([bool; 3]),
    with_format: some format(PixelFormat),
    with_mipmaps: set mipmaps(bool),
    with_signed: some signed(bool),
    with_deep: some deep(bool),
});
