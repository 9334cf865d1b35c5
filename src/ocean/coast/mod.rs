//! A sea that feels the terrain and the obstacles.
//!
//! Each long wave of the open sea is solved once, as a complex amplitude A at the nodes of a lattice. Its
//! height is then Re(A e^(−iωt)), so the sea stays a function of place and time. A frame sums the waves at
//! the nodes, and reads a cubic B-spline of them, as it does of a cascade. `docs/coast.md` has the method.

mod band;
mod bed;
pub(crate) mod breaking;
mod building;
pub(super) mod cpu;
mod equation;
mod factor;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
mod incident;
pub(crate) mod lattice;
mod maps;
pub(super) mod reference;
pub(crate) mod shore;
mod solve;
pub(crate) mod solved;
mod spec;

use std::f64::consts::TAU;
use std::sync::Arc;

use band::Band;
use bed::Bed;
use breaking::{Exposure, Offshore, REGULAR, Variances};
use glam::DVec2;
use lattice::Lattice;
use num_complex::Complex64;
use shore::{Shore, Site};
pub use solved::SolvedCoast;
pub use spec::Coast;

use super::Ocean;
use super::forecast::Transition;
use super::waves::Wave;

/// A solved coast, in the weather of its ocean.
#[derive(Debug)]
pub(crate) struct Nearshore {
    layout: Arc<Layout>,
    /// One for each step of the forecast.
    steps: Vec<Step>,
}

/// All of a coast that no weather changes.
#[derive(Debug)]
struct Layout {
    lattice: Lattice,
    bed: Bed,
    shore: Shore,
    solved: SolvedCoast,
    /// The Gerstner layers that are solved, and from `regular` on the waves of the `band`.
    waves: Vec<SolvedWave>,
    regular: usize,
    band: Option<Band>,
}

#[derive(Clone, Copy, Debug)]
struct SolvedWave {
    /// Its index among the ocean's Gerstner waves, if it is one.
    layer: Option<usize>,
    /// What it was solved for: in rad/s, and in rad/m of the open sea.
    omega: f64,
    wavenumber: f64,
    /// What it keeps time by, in turns a second.
    frequency: f64,
    /// At time zero, in turns.
    phase: f64,
    /// The gradient of its height times this is its displacement along the ground. In metres.
    potential: f64,
}

#[derive(Debug)]
struct Step {
    /// Of each wave of the band, in m².
    variances: Vec<f64>,
    /// The square of the open sea's breaking height, which `exposures` are for.
    height_squared: f64,
    exposures: Vec<Exposure>,
    /// As [`Layout::focusing`] gives it.
    focusing: DVec2,
}

/// What a coast's nodes depend on at one time, but for the waves' phases.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Conditions {
    pub transition: Transition,
    /// What loads are multiplied by, since amplitudes may have been set.
    pub load_factor: f64,
    /// The least that a crest may rise, in metres.
    pub swash: f64,
}

/// A solved wave at one time. Its height at a node is the real part of the complex amplitude there
/// times [`Phasor::height`].
#[derive(Clone, Copy)]
pub(crate) struct Phasor {
    /// In metres.
    pub amplitude: f64,
    /// In turns.
    pub phase: f64,
    pub potential: f64,
    /// In turns a second.
    pub frequency: f64,
}

impl Phasor {
    fn height(self) -> Complex64 {
        Complex64::from_polar(self.amplitude, TAU * self.phase)
    }

    /// The one that gives the height's rate of change.
    pub(crate) fn rate(self) -> Self {
        Self {
            amplitude: TAU * self.frequency * self.amplitude,
            phase: self.phase - 0.25,
            ..self
        }
    }
}

impl Nearshore {
    pub(crate) fn lattice(&self) -> &Lattice {
        &self.layout.lattice
    }

    pub(crate) fn solved(&self) -> &SolvedCoast {
        &self.layout.solved
    }

    /// How many of its waves are Gerstner layers. They come first.
    pub(crate) fn regular(&self) -> usize {
        self.layout.regular
    }

    /// Still water around its obstacles.
    pub(crate) fn walls(&self) -> &crate::Flow {
        &self.layout.bed.walls
    }

    pub(crate) fn sites(&self) -> &[Site] {
        &self.layout.shore.sites.texels
    }

    /// Those of each step of the forecast.
    pub(crate) fn exposures(&self) -> impl ExactSizeIterator<Item = &[Exposure]> {
        self.steps.iter().map(|step| &step.exposures[..])
    }

    /// The most that it multiplies the open sea's motion by, in any weather: along the ground, and up.
    pub(super) fn focusing(&self) -> DVec2 {
        self.steps
            .iter()
            .map(|step| step.focusing)
            .fold(DVec2::ONE, DVec2::max)
    }

    pub(crate) fn conditions(&self, ocean: &Ocean, transition: Transition) -> Conditions {
        let now = ocean
            .variances(transition, |_| true)
            .breaking_height_squared();
        let built = transition.mix(|step| self.steps[step].height_squared);
        Conditions {
            transition,
            load_factor: if built > 0.0 { now / built } else { 0.0 },
            swash: self.layout.swash(now),
        }
    }

    /// The variance of each solved wave in the open sea, in m².
    fn variances(&self, ocean: &Ocean, transition: Transition) -> impl Iterator<Item = f64> {
        let regular = self.regular();
        self.layout
            .waves
            .iter()
            .enumerate()
            .map(move |(index, wave)| match wave.layer {
                Some(layer) => ocean.gerstner[layer].variance(),
                None => {
                    ocean.spectrum_gain.powi(2)
                        * transition.mix(|step| self.steps[step].variances[index - regular])
                }
            })
    }

    /// At a time within the loop.
    pub(crate) fn phasors(
        &self,
        ocean: &Ocean,
        transition: Transition,
        time: f64,
    ) -> impl Iterator<Item = Phasor> {
        let waves = self
            .layout
            .waves
            .iter()
            .zip(self.variances(ocean, transition));
        waves.map(move |(wave, variance)| {
            let amplitude = if ocean.keeps(wave.wavenumber / TAU) {
                (2.0 * variance).sqrt()
            } else {
                0.0
            };
            let turns = (wave.phase - wave.frequency * time).rem_euclid(1.0);
            Phasor {
                amplitude,
                phase: turns,
                potential: wave.potential,
                frequency: wave.frequency,
            }
        })
    }

    fn offshore(&self, ocean: &Ocean, transition: Transition) -> Offshore {
        Offshore {
            solved: self.variances(ocean, transition).collect(),
            short: ocean.variances(transition, |is_solved| !is_solved),
        }
    }
}

impl Ocean {
    /// The still water's height, in metres: the coast's level, or 0. Displacements and the heights of
    /// queries are from it.
    pub fn level(&self) -> f64 {
        self.spec.coast.as_ref().map_or(0.0, |coast| coast.level)
    }

    /// The solution of its coast, to save.
    pub fn solved_coast(&self) -> Option<&SolvedCoast> {
        self.coast().map(Nearshore::solved)
    }

    /// In metres of the open sea. `None` if its coast has no waves that show.
    pub(crate) fn longest_solved_wave(&self) -> Option<f64> {
        let wavelengths = self
            .coast()?
            .layout
            .waves
            .iter()
            .map(|wave| TAU / wave.wavenumber);
        wavelengths
            .filter(|wavelength| self.keeps(wavelength.recip()))
            .reduce(f64::max)
    }

    pub(crate) fn coast(&self) -> Option<&Nearshore> {
        self.coast.as_deref()
    }

    /// Of its waves at time zero, or of its wakes if they are higher. In metres, for pictures.
    pub(crate) fn typical_height(&self) -> f64 {
        let of_waves = self.variances(Transition::default(), |_| true).height();
        of_waves.max(self.wakes.greatest_amplitude() / 2.0)
    }

    /// Of the open sea's waves that `counts`, which is told whether a coast solves each.
    fn variances(&self, transition: Transition, counts: fn(bool) -> bool) -> Variances {
        // A crest layer's amplitude is its whole height.
        let crests = self.crests.iter().filter(|_| counts(false));
        let of_crests: f64 = crests.map(|crest| crest.amplitude.powi(2) / REGULAR).sum();
        Variances {
            regular: variance_of(&self.gerstner, counts) + of_crests,
            irregular: self.spectrum_gain.powi(2) * self.spectrum_variance(transition, counts),
        }
    }

    /// The spectrum's part of that, before its gain.
    fn spectrum_variance(&self, transition: Transition, counts: fn(bool) -> bool) -> f64 {
        transition.mix(|step| {
            let cascades = self.cascades.iter().filter(|it| counts(it.is_solved));
            let of_cascades: f64 = cascades.map(|it| it.variances[step]).sum();
            let drawn = self.drawn.get(step);
            of_cascades + drawn.map_or(0.0, |waves| variance_of(waves, counts))
        })
    }
}

fn variance_of(waves: &[Wave], counts: fn(bool) -> bool) -> f64 {
    let counted = waves.iter().filter(|wave| counts(wave.is_solved));
    counted.map(Wave::variance).sum()
}
