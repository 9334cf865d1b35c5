//! What an ocean is made from.

use super::{Coast, Wake, Weather};
use crate::builder::builders;

/// A recipe's `[ocean]` table. The default is flat calm; its layers add up.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct OceanSpec {
    /// In metres; deep water if `None`.
    pub depth: Option<f64>,
    /// The sea repeats exactly after this many seconds. It is `loop` in a recipe.
    #[cfg_attr(feature = "files", serde(rename = "loop"))]
    pub loop_period: Option<f64>,
    /// Waves shorter than this are left out, in metres: for a big hull, or a coarse mesh.
    pub shortest: f64,
    /// Sharp-crested layers.
    pub crest: Vec<Crest>,
    /// Gerstner waves.
    pub gerstner: Vec<Gerstner>,
    /// A whole sea state.
    pub spectrum: Option<Spectrum>,
    /// How the spectrum changes over time.
    #[cfg_attr(feature = "files", serde(skip_serializing_if = "Vec::is_empty"))]
    pub weather: Vec<Weather>,
    /// With this, the sea feels the terrain and the obstacles.
    pub coast: Option<Coast>,
    /// Hulls under way.
    #[cfg_attr(feature = "files", serde(skip_serializing_if = "Vec::is_empty"))]
    pub wake: Vec<Wake>,
    /// Whitecaps.
    pub foam: Foam,
}

/// The layer `-amplitude * |sin(frequency * (d·p - speed * t) + offset)|`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Crest {
    /// In radians a metre. Crests are `π / frequency` apart.
    pub frequency: f64,
    /// From crest to trough, in metres.
    pub amplitude: f64,
    /// In radians.
    pub offset: f64,
    /// Where it travels to, in degrees from +x toward the ground's +y.
    pub direction: f64,
    /// In m/s. If `None`, that of a water wave as long as the gap between its crests.
    pub speed: Option<f64>,
}

impl Crest {
    /// A layer at its natural speed.
    pub fn new(frequency: f64, amplitude: f64, offset: f64, direction: f64) -> Self {
        Self {
            frequency,
            amplitude,
            offset,
            direction,
            speed: None,
        }
    }
}

impl Default for Crest {
    fn default() -> Self {
        Self::new(0.5, 0.5, 0.0, 0.0)
    }
}

/// With φ = k d·q − ωt + offset, water rises by `amplitude * cos φ` and moves along d by
/// `-chop * amplitude * sin φ`.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Gerstner {
    /// In metres.
    pub wavelength: f64,
    /// Half the height from crest to trough, in metres.
    pub amplitude: f64,
    /// Where it travels to, in degrees from +x toward the ground's +y.
    pub direction: f64,
    /// 0 is a sine wave, and 1 moves water in circles.
    pub chop: f64,
    /// In radians.
    pub offset: f64,
}

impl Gerstner {
    /// A wave that moves water in circles.
    pub fn new(wavelength: f64, amplitude: f64, direction: f64) -> Self {
        Self {
            wavelength,
            amplitude,
            direction,
            chop: 1.0,
            offset: 0.0,
        }
    }
}

impl Default for Gerstner {
    fn default() -> Self {
        Self::new(20.0, 0.5, 0.0)
    }
}

/// A sea state. Give `height` and `period`, or `wind` and `fetch`; with neither it is a 2 m sea.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Spectrum {
    /// Its shape.
    pub model: SpectrumModel,
    /// The significant wave height, in metres: four standard deviations of the surface.
    pub height: Option<f64>,
    /// The peak period, in seconds. If `None`, 8 s for a 2 m sea, and as the root of the height.
    pub period: Option<f64>,
    /// In m/s, at 10 m above the water; at 19.5 m for Pierson-Moskowitz.
    pub wind: Option<f64>,
    /// How far the wind has blown, in metres. If `None`, far enough for the sea to be fully grown.
    pub fetch: Option<f64>,
    /// Where it travels to, in degrees from +x toward the ground's +y.
    pub direction: f64,
    /// Mitsuyasu's exponent at the peak: higher is narrower. If `None`, it follows from the wind.
    pub spreading: Option<f64>,
    /// From 0 to 1: how much the long waves line up into parallel swell.
    pub swell: f64,
    /// 0 gives round crests, and 1 moves water in circles.
    pub chop: f64,
    /// The side of the largest cascade, in metres. If `None`, eight peak wavelengths.
    pub patch: Option<f64>,
    /// The finest cascade's transform: a power of two from 64 to 1024.
    pub resolution: u32,
    /// From 1 to 4. Each is about a fifth the size of the one before.
    pub cascades: u32,
    /// Draws this many Gerstner waves from the spectrum, in place of the cascades.
    pub waves: Option<u32>,
}

impl Spectrum {
    /// A JONSWAP sea of this significant `height` and peak `period`.
    pub fn from_height(height: f64, period: f64) -> Self {
        Self {
            height: Some(height),
            period: Some(period),
            ..Self::default()
        }
    }

    /// The JONSWAP sea that `wind` raises over `fetch`.
    pub fn from_wind(wind: f64, fetch: f64) -> Self {
        Self {
            wind: Some(wind),
            fetch: Some(fetch),
            ..Self::default()
        }
    }
}

impl Default for Spectrum {
    fn default() -> Self {
        Self {
            model: SpectrumModel::Jonswap,
            height: None,
            period: None,
            wind: None,
            fetch: None,
            direction: 0.0,
            spreading: None,
            swell: 0.0,
            chop: 1.0,
            patch: None,
            resolution: 256,
            cascades: 3,
            waves: None,
        }
    }
}

/// How a sea's energy is shared among periods.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "kebab-case")
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum SpectrumModel {
    /// A fully grown sea.
    PiersonMoskowitz,
    /// A growing sea, with a sharper peak.
    #[default]
    Jonswap,
    /// JONSWAP in shallow water. It needs the ocean's `depth`.
    Tma,
}

/// Foam forms where waves squeeze the surface, and then fades.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(default, deny_unknown_fields)
)]
#[cfg_attr(all(test, feature = "files"), derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Foam {
    /// It starts where the surface is squeezed to this share of its area, and is full 0.25 below.
    pub jacobian: f64,
    /// Seconds from full to gone. With 0 it does not linger, and a frame needs no history.
    pub lifetime: f64,
}

impl Default for Foam {
    fn default() -> Self {
        Self {
            jacobian: 0.7,
            lifetime: 2.0,
        }
    }
}

builders!(OceanSpec {
    with_depth: some depth(f64),
    with_loop_period: some loop_period(f64),
    with_shortest: set shortest(f64),
    with_crest: push crest(Crest),
    with_gerstner: push gerstner(Gerstner),
    with_spectrum: some spectrum(Spectrum),
    with_weather: push weather(Weather),
    with_coast: some coast(Coast),
    with_wake: push wake(Wake),
    with_foam: set foam(Foam),
});

builders!(Crest {
    with_speed: some speed(f64),
});

builders!(Gerstner {
    with_chop: set chop(f64),
    with_offset: set offset(f64),
});

builders!(Spectrum {
    with_model: set model(SpectrumModel),
    with_height: some height(f64),
    with_period: some period(f64),
    with_wind: some wind(f64),
    with_fetch: some fetch(f64),
    with_direction: set direction(f64),
    with_spreading: some spreading(f64),
    with_swell: set swell(f64),
    with_chop: set chop(f64),
    with_patch: some patch(f64),
    with_resolution: set resolution(u32),
    with_cascades: set cascades(u32),
    with_waves: some waves(u32),
});

builders!(Foam {
    with_jacobian: set jacobian(f64),
    with_lifetime: set lifetime(f64),
});
