//! The sea's surface: crest layers, Gerstner waves and a spectrum, added up.
//!
//! Every layer is a function of a rest point q on the ground. The water that rests at q is at
//! q + D(q), at a height h(q).

pub(crate) mod cascade;
pub(crate) mod cpu;
mod foam;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
mod query;
mod reference;
mod sea;
mod search;
mod spec;
pub(crate) mod spectrum;
#[cfg(all(test, feature = "any-wgpu"))]
mod tests;
pub(crate) mod waves;

use std::f64::consts::TAU;
use std::sync::Arc;

use cascade::{Cascade, MAX_LOOP_SECONDS};
pub use cpu::WaterProbe;
use glam::{DVec2, DVec3, dvec3};
#[cfg(feature = "any-wgpu")]
pub use gpu::sea::{GpuSea, VertexLayout};
pub use query::Water;
pub use sea::Sea;
pub use spec::{Crest, Foam, Gerstner, OceanSpec, Spectrum, SpectrumModel};
use spectrum::{Dispersion, SeaState};
use waves::{Fitter, Wave, cycles_in};

use crate::math::hash::{Key, Stream};
use crate::{Backend, Error, Field, Grid, Result, Samples, check};

/// A sea that can be read at any place and time, and is the same on every back end.
///
/// ```
/// use eddyline::glam::dvec2;
/// use eddyline::{Backend, Grid, Ocean, OceanSpec, Spectrum};
///
/// let mut spec = OceanSpec::default();
/// spec.spectrum = Some(Spectrum::from_height(2.0, 8.0));
/// let ocean = Ocean::new(
///     &spec,
///     &Grid::new([256, 256], [0.0, 0.0], [200.0, 200.0])?,
///     7,
/// )?;
///
/// let water = ocean.query(&Backend::cpu(), &[dvec2(1e6, -250.0)], 86_400.0)?;
/// assert!(water[0].height.abs() < 3.0 && water[0].residual < 1e-3);
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ocean {
    /// What it was made from, for the next change to start from.
    spec: Arc<OceanSpec>,
    tile: Option<DVec2>,
    seed: u64,
    crests: Vec<Wave>,
    gerstner: Vec<Wave>,
    /// The spectrum, either as waves drawn from it or as cascades.
    drawn: Vec<Wave>,
    cascades: Arc<[Cascade]>,
    spectrum_gain: f64,
    spectrum_chop: f64,
    shortest: f64,
    period: Option<f64>,
    foam: Foam,
    notes: Vec<String>,
    last_query: Arc<cpu::LastQuery>,
}

/// A part of an [`Ocean`] whose amplitude can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer {
    /// The crest layer at this index of [`OceanSpec::crest`], in metres.
    Crest(usize),
    /// The wave at this index of [`OceanSpec::gerstner`], in metres.
    Gerstner(usize),
    /// The whole spectrum, as a factor that starts at 1.
    Spectrum,
}

impl Ocean {
    /// Values a sample: displacement x, y (up) and z in metres; the unit normal; foam from 0 to 1.
    pub const CHANNELS: usize = 7;

    /// Checks `spec`. If the grid tiles, every wave is fitted to its extent; otherwise it plays no
    /// part.
    ///
    /// # Errors
    /// If a key is out of range, or the grid is a volume.
    pub fn new(spec: &OceanSpec, grid: &Grid, seed: u64) -> Result<Self> {
        check::that(
            grid.dimensions() == 2,
            "grid.size",
            "an ocean needs a 2D grid",
        )?;
        let tile = grid.is_tiled().then(|| grid.extent().truncate());
        Self::checked(spec, tile, seed, None).map_err(|error| error.under("ocean"))
    }

    /// Replaces the layers. It is then what [`Ocean::new`] gives for `spec`, on the same grid and
    /// with the same seed. A spectrum that has not changed is not worked out again.
    ///
    /// Clones keep the old sea, and so does all that was given one: see [`Sea::set_ocean`].
    ///
    /// # Errors
    /// As for [`Ocean::new`]. The ocean is then as it was.
    pub fn set_layers(&mut self, spec: &OceanSpec) -> Result<()> {
        let old = &self.spec;
        let has_same_spectrum = old.spectrum == spec.spectrum
            && old.depth == spec.depth
            && old.loop_period == spec.loop_period;
        let known = (has_same_spectrum && self.shortest == 0.0).then(|| self.cascades.clone());
        *self = Self::checked(spec, self.tile, self.seed, known)
            .map_err(|error| error.under("ocean"))?;
        Ok(())
    }

    /// The layers that it was last given. [`Ocean::set_amplitude`] does not change them.
    pub fn layers(&self) -> &OceanSpec {
        &self.spec
    }

    /// `known` is the cascades of `spec`, if they have been worked out.
    fn checked(
        spec: &OceanSpec,
        tile: Option<DVec2>,
        seed: u64,
        known: Option<Arc<[Cascade]>>,
    ) -> Result<Self> {
        spec.depth
            .map_or(Ok(()), |depth| check::within("depth", depth, 0.01..=1e9))?;
        spec.loop_period.map_or(Ok(()), |period| {
            check::within("loop", period, 0.01..=MAX_LOOP_SECONDS)
        })?;

        spec.foam.check()?;
        let dispersion = Dispersion {
            depth: spec.depth.unwrap_or(f64::INFINITY),
        };
        let mut fitter = Fitter {
            dispersion,
            tile,
            period: spec.loop_period,
            wavenumber_error: 0.0,
            speed_error: 0.0,
        };
        let mut ocean = Self {
            spec: Arc::new(spec.clone()),
            tile,
            seed,
            crests: check::each("crest", &spec.crest, |crest| fitter.crest(crest))?,
            gerstner: check::each("gerstner", &spec.gerstner, |wave| fitter.gerstner(wave))?,
            drawn: Vec::new(),
            cascades: Arc::new([]),
            spectrum_gain: 1.0,
            spectrum_chop: 0.0,
            shortest: 0.0,
            period: spec.loop_period,
            foam: spec.foam.clone(),
            notes: Vec::new(),
            last_query: Arc::default(),
        };
        if let Some(spectrum) = &spec.spectrum {
            ocean
                .add_spectrum(spectrum, &mut fitter, known)
                .map_err(|error| error.under("spectrum"))?;
        }
        if fitter.wavenumber_error > 0.1 {
            ocean.notes.push(format!(
                "to tile, a wave's length or direction changed by {:.0}%; a \
                 larger extent changes it less",
                100.0 * fitter.wavenumber_error
            ));
        }
        if fitter.speed_error > 0.1 {
            ocean.notes.push(format!(
                "to loop, a wave's speed changed by {:.0}%; a longer loop changes it less",
                100.0 * fitter.speed_error
            ));
        }
        let steepness = steepness(&ocean.gerstner);
        if steepness > 1.0 {
            ocean.notes.push(format!(
                "the Gerstner waves' steepness adds up to {steepness:.2}; above 1 \
                 the surface can fold over"
            ));
        }
        let trough = ocean.deepest_trough();
        if trough > dispersion.depth {
            ocean.notes.push(format!("troughs reach about {trough:.1} m, and ocean.depth is {} m, so they pass through the bed; real waves break at 0.8 of the depth in height. Lower the waves or deepen the water, or use ocean.spectrum.model = \"tma\" with a wind", dispersion.depth));
        }
        if spec.shortest == 0.0 {
            Ok(ocean)
        } else {
            ocean.without_waves_under(spec.shortest)
        }
    }

    /// In metres. A spectrum counts as four standard deviations, which one wave in 3,000 passes.
    fn deepest_trough(&self) -> f64 {
        let drawn: f64 = self
            .drawn
            .iter()
            .map(|wave| wave.amplitude.powi(2) / 2.0)
            .sum();
        let given: f64 = self
            .crests
            .iter()
            .chain(&self.gerstner)
            .map(|wave| wave.amplitude)
            .sum();
        given + 4.0 * (drawn + self.cascade_variance()).sqrt()
    }

    fn add_spectrum(
        &mut self,
        spec: &Spectrum,
        fitter: &mut Fitter,
        known: Option<Arc<[Cascade]>>,
    ) -> Result<()> {
        let sea = SeaState::new(spec, fitter.dispersion)?;
        self.spectrum_chop = spec.chop;
        if let Some(count) = spec.waves {
            check::within("waves", count, 1..=1024)?;
            self.drawn = fitter.drawn(&sea, count, spec.chop, Key::new(self.seed, Stream::Waves));
            return Ok(());
        }
        spec.patch
            .map_or(Ok(()), |patch| check::within("patch", patch, 0.1..=1e7))?;
        let wanted = spec.patch.unwrap_or(8.0 * sea.peak_wavelength());
        let patch = fitter.tile.map_or(DVec2::splat(wanted), |tile| {
            tile / (tile / wanted).round().max(DVec2::ONE)
        });
        let period = self.period.unwrap_or(MAX_LOOP_SECONDS);
        self.cascades = match known {
            Some(cascades) => cascades,
            None => Cascade::all(
                &sea,
                spec,
                patch,
                period,
                Key::new(self.seed, Stream::Spectrum),
            )?
            .into(),
        };
        fitter.speed_error = fitter
            .speed_error
            .max((cycles_in(period, sea.peak / TAU) / period / (sea.peak / TAU) - 1.0).abs());

        let kept = self.cascade_variance() / sea.variance();
        let needed = 4.0 * sea.peak_wavelength();
        if patch.min_element() < 0.99 * needed {
            let limit = if fitter.tile.is_some_and(|tile| tile.min_element() < needed) {
                "grid.extent, which tiles,"
            } else {
                "ocean.spectrum.patch"
            };
            self.notes.push(format!(
                "a {:.0} m patch is too small for this sea's long waves ({:.0}% of the \
                 energy is kept); {limit} should be {needed:.0} m or more",
                patch.min_element(),
                100.0 * kept
            ));
        } else if kept < 0.95 {
            self.notes.push(format!(
                "the cascades miss {:.0}% of the sea's energy, in short waves; raise \
                 resolution or cascades, or shrink patch",
                100.0 * (1.0 - kept)
            ));
        }
        Ok(())
    }

    /// What the sea's author should know, such as energy that the cascades miss.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The same sea without its waves under `shortest` metres long: what a big hull feels. Its
    /// queries are cheaper too. Make one for each size of hull, and keep it.
    ///
    /// # Errors
    /// If `shortest` is negative or not finite.
    pub fn without_waves_under(&self, shortest: f64) -> Result<Self> {
        check::within("shortest", shortest, 0.0..=check::MAX_COORDINATE)?;
        let cascades = self
            .cascades
            .iter()
            .filter_map(|cascade| cascade.without_waves_under(shortest))
            .collect();
        Ok(Self {
            cascades,
            shortest: shortest.max(self.shortest),
            last_query: Arc::default(),
            ..self.clone()
        })
    }

    /// Changes a layer's amplitude, at no cost.
    ///
    /// # Errors
    /// If there is no such layer, or the amplitude is negative or not finite.
    pub fn set_amplitude(&mut self, layer: Layer, amplitude: f64) -> Result<()> {
        waves::check_amplitude(amplitude)?;
        let held = match layer {
            Layer::Crest(index) => self.crests.get_mut(index).map(|wave| &mut wave.amplitude),
            Layer::Gerstner(index) => self.gerstner.get_mut(index).map(|wave| &mut wave.amplitude),
            Layer::Spectrum => {
                Some(&mut self.spectrum_gain).filter(|_| self.drawn.len() + self.cascades.len() > 0)
            }
        };
        *held.ok_or_else(|| Error::input("layer", format!("this ocean has no {layer:?}")))? =
            amplitude;
        Ok(())
    }

    /// The lowest and the highest displacement on each axis, in metres: what to grow a mesh's
    /// bounding box by. Cascades count as five standard deviations, which about one sample in two
    /// million passes.
    pub fn displacement_bounds(&self) -> (DVec3, DVec3) {
        let Moment {
            crests, gerstner, ..
        } = self.at(0.0);
        let reach = gerstner
            .iter()
            .map(|wave| {
                dvec3(
                    wave.horizontal_amplitude().x,
                    wave.amplitude,
                    wave.horizontal_amplitude().y,
                )
                .abs()
            })
            .sum::<DVec3>()
            + 5.0
                * self.spectrum_gain
                * self.cascade_variance().sqrt()
                * dvec3(self.spectrum_chop, 1.0, self.spectrum_chop);
        (
            -reach - DVec3::Y * crests.iter().map(|crest| crest.amplitude).sum::<f64>(),
            reach,
        )
    }

    /// The surface at `time`, with [`Ocean::CHANNELS`] channels, for water that rests at the
    /// samples.
    ///
    /// Lingering foam makes this replay the last moments. For a run of frames, [`Sea`] is far
    /// faster.
    ///
    /// # Errors
    /// If the samples are not 2D or lie too far out, or the GPU fails.
    pub fn sample<'a>(
        &self,
        backend: &Backend,
        samples: impl Into<Samples<'a>>,
        time: f64,
    ) -> Result<Field> {
        Sea::new(self, backend, samples)?.into_frame(time)
    }

    /// The same ocean with no lingering foam, for work that does not keep the foam, and so need not
    /// replay it.
    pub(crate) fn without_lingering_foam(&self) -> Self {
        Self {
            foam: Foam {
                lifetime: 0.0,
                ..self.foam
            },
            ..self.clone()
        }
    }

    pub(crate) fn has_cascades(&self) -> bool {
        !self.cascades.is_empty()
    }

    pub(crate) fn foam(&self) -> &Foam {
        &self.foam
    }

    fn cascade_variance(&self) -> f64 {
        self.cascades.iter().map(|cascade| cascade.variance).sum()
    }

    /// Whether the Jacobian can ever fall to where foam starts.
    fn can_foam(&self) -> bool {
        let by_cascades =
            !self.cascades.is_empty() && self.spectrum_gain * self.spectrum_chop > 0.0;
        by_cascades || steepness(&self.at(0.0).gerstner) > (1.0 - self.foam.jacobian).min(1.0)
    }

    /// How far from zero, in metres, `f64` still resolves the shortest wave to 4e-6 of a cycle.
    fn reach(&self) -> f64 {
        let waves = self
            .crests
            .iter()
            .chain(&self.gerstner)
            .chain(&self.drawn)
            .map(|wave| wave.wavenumber.length());
        let finest = waves
            .chain(
                self.cascades
                    .iter()
                    .map(|cascade| cascade.rate().max_element()),
            )
            .fold(0.0, f64::max);
        ((1u64 << 35) as f64 / finest).min(check::MAX_COORDINATE)
    }

    fn wrap_time(&self, time: f64) -> f64 {
        self.period.map_or(time, |period| time.rem_euclid(period))
    }

    pub(crate) fn at(&self, time: f64) -> Moment<'_> {
        let time = self.wrap_time(time);
        let is_long = |wave: &Wave, crests_a_turn: f64| {
            wave.wavenumber.length() * crests_a_turn * self.shortest <= 1.0
        };
        let drawn = self.drawn.iter().map(|&wave| Wave {
            amplitude: wave.amplitude * self.spectrum_gain,
            ..wave
        });
        Moment {
            ocean: self,
            time,
            crests: self
                .crests
                .iter()
                .filter(|wave| is_long(wave, 2.0))
                .map(|wave| wave.at(time))
                .collect(),
            gerstner: self
                .gerstner
                .iter()
                .copied()
                .chain(drawn)
                .filter(|wave| is_long(wave, 1.0))
                .map(|wave| wave.at(time))
                .collect(),
        }
    }
}

/// Σ chop·A·k. The Jacobian stays above 1 minus this.
fn steepness(waves: &[Wave]) -> f64 {
    waves
        .iter()
        .map(|wave| wave.chop * wave.amplitude * TAU * wave.wavenumber.length())
        .sum()
}

/// An ocean at one time, which is folded into its waves' phases.
pub(crate) struct Moment<'a> {
    pub ocean: &'a Ocean,
    pub time: f64,
    pub crests: Vec<Wave>,
    pub gerstner: Vec<Wave>,
}
