//! The sea's surface: crest layers, Gerstner waves and a spectrum, added up.
//!
//! Every layer is a function of a rest point q on the ground. The water that rests at q is at
//! q + D(q), at a height h(q).

mod bounds;
mod building;
pub(crate) mod cascade;
pub(crate) mod coast;
pub(crate) mod cpu;
mod foam;
pub(crate) mod forecast;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
mod jet;
mod moment;
mod query;
mod reference;
mod sea;
mod search;
mod spec;
pub(crate) mod spectrum;
mod spline_grid;
#[cfg(all(test, feature = "any-wgpu"))]
mod tests;
pub(crate) mod wake;
pub(crate) mod waves;
mod weather;

use std::sync::Arc;

use cascade::Cascade;
use coast::Nearshore;
pub use coast::{Coast, SolvedCoast};
pub use cpu::WaterProbe;
use forecast::Forecast;
#[cfg(feature = "any-wgpu")]
pub use gpu::sea::{GpuSea, VertexLayout};
pub(crate) use moment::Moment;
pub use query::Water;
pub use sea::Sea;
pub use spec::{Crest, Foam, Gerstner, OceanSpec, Spectrum, SpectrumModel};
use wake::Wakes;
pub use wake::{Hull, Wake};
use waves::Wave;
pub use weather::Weather;

use crate::progress::Progress;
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
    grid: Grid,
    seed: u64,
    crests: Vec<Wave>,
    gerstner: Vec<Wave>,
    /// `None` without a spectrum.
    forecast: Option<Arc<Forecast>>,
    /// The spectrum, either as the waves drawn from each step of the forecast or as cascades.
    drawn: Arc<[Vec<Wave>]>,
    cascades: Arc<[Cascade]>,
    spectrum_gain: f64,
    spectrum_chop: f64,
    coast: Option<Arc<Nearshore>>,
    wakes: Wakes,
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

    /// Checks `spec`. If the grid tiles, every wave is fitted to its extent. A coast lies over the
    /// grid, and is solved here, which takes seconds. Otherwise the grid plays no part.
    ///
    /// # Errors
    /// If a key is out of range, the grid is a volume, or a coast has no water or no open sea, or is
    /// too large.
    pub fn new(spec: &OceanSpec, grid: &Grid, seed: u64) -> Result<Self> {
        Self::with_progress(spec, grid, seed, &mut |_| Ok(()))
    }

    pub(crate) fn with_progress(
        spec: &OceanSpec,
        grid: &Grid,
        seed: u64,
        progress: Progress,
    ) -> Result<Self> {
        check::that(
            grid.dimensions() == 2,
            "grid.size",
            "an ocean needs a 2D grid",
        )?;
        Self::checked(spec, grid, seed, None, progress)
    }

    /// Replaces the layers. It is then what [`Ocean::new`] gives for `spec`, on the same grid and
    /// with the same seed. A spectrum that has not changed is not worked out again, and a coast
    /// is not solved again for new heights.
    ///
    /// Clones keep the old sea, and so does all that was given one: see [`Sea::set_ocean`].
    ///
    /// # Errors
    /// As for [`Ocean::new`]. The ocean is then as it was.
    pub fn set_layers(&mut self, spec: &OceanSpec) -> Result<()> {
        *self = Self::checked(spec, &self.grid, self.seed, Some(self), &mut |_| Ok(()))?;
        Ok(())
    }

    /// The layers that it was last given. [`Ocean::set_amplitude`] does not change them.
    pub fn layers(&self) -> &OceanSpec {
        &self.spec
    }

    /// What happens once has no place in a sea that repeats.
    fn check_no_loop(&self, key: &str) -> Result<()> {
        check::that(
            self.period.is_none(),
            key,
            "cannot be added to a sea that loops; leave out ocean.loop",
        )
    }

    /// What has one place has none in a sea that repeats.
    fn check_no_tile(&self, key: &str) -> Result<()> {
        check::that(
            !self.grid.is_tiled(),
            key,
            "cannot be part of a sea that tiles; leave out grid.tile",
        )
    }

    /// Keeps the notes of a long game from piling up.
    fn add_note(&mut self, note: Option<String>) {
        const MAX_NOTES: usize = 32;
        let is_new = |note: &String| self.notes.len() < MAX_NOTES && !self.notes.contains(note);
        let note = note.filter(is_new);
        self.notes.extend(note);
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
        if self.coast.is_some() {
            // A coast's nodes have the amplitudes in them, and a cascade's do not.
            self.last_query = Arc::default();
        }
        Ok(())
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
}
