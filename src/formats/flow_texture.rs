//! What the texels of a flow map stand for: their bias, their full scale and their alpha.

use std::path::Path;

use super::picture::ALPHA;
use super::sidecar::Sidecar;
use super::{Engine, atlas, extension, image_file};
use crate::{Error, Field, Result, check};

/// The note for a map whose alpha is not all or nothing.
pub(crate) const WHOLE_SPEED: &str = "has partly transparent texels, which keep their whole speed; as a map for babylon, its alpha would scale them";

#[derive(Default)]
pub(super) struct Texture {
    /// Three channels in m/s, on the file's axes.
    pub vectors: Field,
    /// Its texels as they are, if zero is stored as a half.
    pub biased: Option<Field>,
    /// A 2D one's blue and alpha, where they are not part of the velocity.
    pub spare_channels: Option<Field>,
    /// A 2D one's alpha, unless its engine keeps something else there.
    pub opacity: Option<Field>,
    pub notes: Vec<String>,
}

/// What a flow map's alpha does.
#[derive(Clone, Copy, PartialEq)]
enum Alpha {
    /// It has no bearing on the velocity.
    Data,
    /// It scales the velocity.
    Strength,
    /// Where it is zero, nothing was painted, and the colour is whatever an editor left.
    Opacity,
}

impl Texture {
    /// `slices` is an atlas's columns and rows, if the user gave them.
    pub(super) fn read(
        path: &Path,
        bytes: &[u8],
        sidecar: &Sidecar,
        slices: Option<[usize; 2]>,
        engine: Engine,
    ) -> Result<Self> {
        let name = path.display().to_string();
        let picture = image_file::decode(path, bytes, &Default::default(), 0.0)?;
        let mut pixels = picture.rgba()?;
        // An editor may save still water as grey, since that is all it holds.
        let is_still = || pixels.samples().all(|pixel| (pixel[0] - 0.5).abs() < 0.01);
        check::that(
            !picture.is_grey() || is_still(),
            &name,
            "has one channel, and a flow map needs two",
        )?;
        check::that(
            pixels.values().iter().all(|value| value.is_finite()),
            &name,
            "holds NaN or infinity",
        )?;
        if let Some(layout) = slices.or(sidecar
            .atlas
            .as_ref()
            .map(|atlas| [atlas.columns, atlas.rows]))
        {
            let problem = format!(
                "its {}x{} texels are not {}x{} whole slices",
                pixels.shape()[pixels.shape().len() - 1],
                pixels.shape()[pixels.shape().len() - 2],
                layout[0],
                layout[1]
            );
            pixels = atlas::stacked(&pixels, layout).ok_or_else(|| Error::input(&name, problem))?;
        }

        // Other tools' float textures keep the bias too, and then have no negative value.
        let is_in_unit_range = || {
            pixels
                .samples()
                .all(|pixel| pixel[..2].iter().all(|value| (0.0..=1.0).contains(value)))
        };
        let is_signed = picture.top_code.is_none()
            && sidecar
                .signed
                .unwrap_or_else(|| extension(path) == "npy" || !is_in_unit_range());
        // The two codes on either side of a half both mean zero.
        let dead_zone = picture.top_code.map_or(0.0, |top| 1.5 / top);
        let max_speed = sidecar.max_speed.unwrap_or(1.0) as f32;
        let decode = |stored: f32| match 2.0 * stored - 1.0 {
            _ if is_signed => stored,
            share if share.abs() > dead_zone => share * max_speed,
            _ => 0.0,
        };
        let alpha = Alpha::of(&pixels, engine);
        let vectors = pixels.map(|pixel| {
            let strength = match alpha {
                Alpha::Strength => pixel[ALPHA],
                Alpha::Opacity => f32::from(pixel[ALPHA] != 0.0),
                Alpha::Data => f32::from(pixel != [0.0; 4]),
            };
            [0, 1, 2].map(|at| decode(pixel[at]) * strength + 0.0)
        });

        let mut notes = Vec::new();
        if alpha == Alpha::Opacity
            && pixels
                .samples()
                .any(|pixel| pixel[ALPHA] > 0.0 && pixel[ALPHA] < 1.0)
        {
            notes.push(WHOLE_SPEED.to_owned());
        }
        let has_spares = pixels.shape().len() == 2 && extension(path) != "npy";
        let has_opacity =
            pixels.shape().len() == 2 && !matches!(engine, Engine::Babylon | Engine::Godot);
        Ok(Self {
            vectors,
            opacity: has_opacity.then(|| pixels.map(|pixel| [pixel[ALPHA].clamp(0.0, 1.0)])),
            spare_channels: has_spares.then(|| pixels.select(2..4)),
            biased: (!is_signed).then_some(pixels),
            notes,
        })
    }
}

impl Alpha {
    fn of(pixels: &Field, engine: Engine) -> Self {
        let first = &pixels.values()[..4];
        match engine {
            Engine::Babylon => Self::Strength,
            Engine::Godot => Self::Data,
            // Some tools leave alpha at zero under a whole picture.
            _ if pixels.samples().all(|pixel| pixel[ALPHA] == 0.0)
                && pixels.samples().any(|pixel| pixel != first) =>
            {
                Self::Data
            }
            _ => Self::Opacity,
        }
    }
}
