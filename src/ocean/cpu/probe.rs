//! The water above one point at a time. Its SIMD lanes hold waves, since there are no other points
//! to fill them.

use std::f64::consts::TAU;

use glam::{DVec2, Vec3A, Vec3Swizzles};

use super::newton::NewtonState;
use super::taps::Taps;
use super::transform::{Scratch, Transforms};
use crate::ocean::coast::reference::Cover;
use crate::ocean::forecast::Transition;
use crate::ocean::search::{MAX_ITERATIONS, Search};
use crate::ocean::wake::Disturbances;
use crate::ocean::waves::{CUSP, Wave};
use crate::ocean::{jet, reference};
use crate::simd::sine::sin_cos_exact;
use crate::simd::{Level, dispatch};
use crate::{Ocean, Result, Vector, Water, check};

/// Waves whose sines are worked out together.
const GROUP: usize = 8;

/// An [`Ocean`] at one time, to ask about one point after another. Once it is made, nothing that it
/// does allocates or uses a thread pool.
///
/// ```
/// use eddyline::{Gerstner, Grid, Ocean, OceanSpec, WaterProbe};
///
/// let swell = OceanSpec::default().with_gerstner(Gerstner::new(20.0, 0.5, 0.0));
/// let ocean = Ocean::new(&swell, &Grid::new([1, 1], [0.0; 2], [1.0; 2])?, 0)?;
/// let mut probe = WaterProbe::new(&ocean, 0.0)?;
/// assert_eq!(probe.at([0.0, 3.0])?.height, 0.5);
/// probe.set_time(1.0)?;
/// assert!(probe.at([0.0, 3.0])?.height < 0.5);
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Clone)]
pub struct WaterProbe {
    ocean: Ocean,
    level: Level,
    search: Search,
    reach: f64,
    /// The weather that `waves` and `terms` are for.
    transition: Option<Transition>,
    /// At time zero: the Gerstner waves, then the crest layers.
    waves: Vec<Wave>,
    /// The factors of each Gerstner wave.
    terms: Vec<Terms>,
    /// The phases of each group of waves.
    phases: Vec<Phases>,
    wakes: Disturbances,
    transforms: Transforms,
    scratch: Scratch,
}

/// A wave's phase is `along_x * x + along_z * z + start`, in turns.
#[derive(Clone, Copy, Default)]
struct Phases {
    along_x: [f64; GROUP],
    along_z: [f64; GROUP],
    start: [f64; GROUP],
}

/// What a Gerstner wave's cosine and its sine are multiplied by, in each part of a [`Jet`].
#[derive(Clone, Copy)]
struct Terms {
    by_cosine: Jet,
    by_sine: Jet,
}

/// A displacement with y up, and its derivatives by x, z and time.
type Jet = [Vec3A; 4];

impl WaterProbe {
    /// Prepares `ocean` at `time` seconds.
    ///
    /// # Errors
    /// If the time is past 10⁹ s.
    pub fn new(ocean: &Ocean, time: f64) -> Result<Self> {
        // With room for the waves of any two steps of the weather.
        let drawn = ocean.drawn.iter().map(Vec::len).max().unwrap_or(0);
        let most = ocean.gerstner.len() + ocean.crests.len() + 2 * drawn;
        let mut probe = Self {
            ocean: ocean.clone(),
            level: Level::new(),
            search: ocean.search(),
            reach: ocean.reach(),
            transition: None,
            waves: Vec::with_capacity(most),
            terms: Vec::with_capacity(most),
            phases: vec![Phases::default(); most.div_ceil(GROUP)],
            wakes: ocean.wakes.room(),
            transforms: Transforms::default(),
            scratch: Scratch::default(),
        };
        probe.set_time(time).map(|()| probe)
    }

    /// Moves it to `time`. For a spectrum with cascades, this is one transform of each, on this
    /// thread. For a coast, it is a sum of its waves at every node.
    ///
    /// # Errors
    /// If the time is past 10⁹ s.
    pub fn set_time(&mut self, time: f64) -> Result<()> {
        check::time(time)?;
        let time = self.ocean.wrap_time(time);
        let transition = self.ocean.transition(time);
        if self.transition.replace(transition) != Some(transition) {
            self.waves.clear();
            self.waves.extend(self.ocean.gerstner_in(transition));
            self.terms.clear();
            self.terms.extend(self.waves.iter().map(Terms::new));
            self.waves.extend(self.ocean.crest_layers());
        }
        for (index, wave) in self.waves.iter().enumerate() {
            let phases = &mut self.phases[index / GROUP];
            phases.along_x[index % GROUP] = wave.wavenumber.x;
            phases.along_z[index % GROUP] = wave.wavenumber.y;
            phases.start[index % GROUP] = wave.at(time).phase;
        }
        self.ocean.disturb(time, &mut self.wakes);
        self.transforms
            .update_here(self.level, &self.ocean, time, &mut self.scratch);
        Ok(())
    }

    /// The surface straight above `point`, as [`Ocean::query`] finds it.
    ///
    /// # Errors
    /// If the point is not finite, or lies too far out.
    pub fn at(&self, point: impl Into<DVec2>) -> Result<Water> {
        let ground = Vector::Flat(point.into())
            .point_in(2, self.reach)?
            .truncate();
        let mut state = NewtonState::START;
        for _ in 0..MAX_ITERATIONS {
            let [displacement, along_x, along_z, _] = self
                .swell(ground + (state.offset + state.step).as_dvec2(), false)
                .0;
            if !state.update(self.search, [displacement.xz(), along_x.xz(), along_z.xz()]) {
                break;
            }
        }
        let rest = ground + state.offset.as_dvec2();
        let (swell, cover) = self.swell(rest, true);
        // This is done once, so it can afford `f64`.
        let (jet, foam) =
            reference::finished(&self.ocean, &self.wakes, rest, widened(swell), cover);
        Ok(Water {
            height: jet.displacement.y as f32,
            normal: jet.normal().as_vec3(),
            velocity: jet.velocity.as_vec3(),
            residual: (state.offset + swell[0].xz()).length(),
            folded: state.folded,
            breaking: foam as f32,
        })
    }

    /// The waves without wakes and the depth's limit.
    fn swell(&self, rest: DVec2, with_velocity: bool) -> (Jet, Option<Cover>) {
        let short = self.layers(rest, with_velocity, false);
        let Some(coast) = self.ocean.coast() else {
            return (short, None);
        };
        let nodes = &self.transforms.coast;
        let taps = Taps::around(coast.lattice().spline(), rest);
        let cover = Cover::new(taps.spline(&nodes.cover).map(|part| part.as_dvec4()));
        let solved = taps.jet(
            &nodes.displacement,
            with_velocity.then_some(&nodes.velocity),
        );
        let mut sum = widened(short) * cover.shelter + widened(solved);
        if cover.openness.x > 0.0 {
            sum += widened(self.layers(rest, with_velocity, true)) * cover.openness;
        }
        (sum.parts().map(|part| part.as_vec3a()), Some(cover))
    }

    /// Those of the open sea that a coast solves, or all the others.
    #[inline(always)]
    fn layers(&self, rest: DVec2, with_velocity: bool, is_solved: bool) -> Jet {
        let mut jet = [Vec3A::ZERO; 4];
        let long = self.waves.partition_point(|wave| wave.is_solved);
        let waves = if is_solved {
            0..long
        } else {
            long..self.waves.len()
        };
        for group in waves.start / GROUP..waves.end.div_ceil(GROUP) {
            let [sines, cosines] =
                dispatch!(self.level, _ => self.phases[group].sines_and_cosines(rest));
            for index in waves.start.max(group * GROUP)..waves.end.min((group + 1) * GROUP) {
                let sine = sines[index % GROUP];
                let cosine = cosines[index % GROUP];
                let term = match self.terms.get(index) {
                    Some(Terms { by_cosine, by_sine }) => {
                        std::array::from_fn(|part| by_cosine[part] * cosine + by_sine[part] * sine)
                    }
                    None => crest(&self.waves[index], sine, cosine),
                };
                jet = std::array::from_fn(|part| jet[part] + term[part]);
            }
        }
        let gain = self.ocean.spectrum_gain as f32;
        let cascades = self.ocean.cascades.iter().zip(&self.transforms.cascades);
        for (cascade, nodes) in cascades.filter(|it| it.0.is_solved == is_solved) {
            let taps = Taps::around(cascade.spline(), rest);
            let term = taps.jet(
                &nodes.displacement,
                with_velocity.then_some(&nodes.velocity),
            );
            jet = std::array::from_fn(|part| jet[part] + gain * term[part]);
        }
        jet
    }
}

fn widened(jet: Jet) -> jet::Jet {
    jet::Jet::from_parts(jet.map(|part| part.as_dvec3()))
}

impl Phases {
    #[inline(always)]
    fn sines_and_cosines(&self, rest: DVec2) -> [[f32; GROUP]; 2] {
        let [mut sines, mut cosines] = [[0.0; GROUP]; 2];
        for wave in 0..GROUP {
            (sines[wave], cosines[wave]) = sin_cos_exact(
                self.along_x[wave] * rest.x + self.along_z[wave] * rest.y + self.start[wave],
            );
        }
        [sines, cosines]
    }
}

/// The derivatives of a wave's phase by x, z and time, in radians.
fn phase_rates(wave: &Wave) -> [f32; 3] {
    [wave.wavenumber.x, wave.wavenumber.y, -wave.frequency].map(|rate| (TAU * rate) as f32)
}

impl Terms {
    /// The displacement is `up * cos φ - along * sin φ`.
    fn new(wave: &Wave) -> Self {
        let up = Vec3A::Y * wave.amplitude as f32;
        let along = Vec3A::new(
            wave.horizontal_amplitude().x as f32,
            0.0,
            wave.horizontal_amplitude().y as f32,
        );
        let [x, z, time] = phase_rates(wave);
        Self {
            by_cosine: [up, -along * x, -along * z, -along * time],
            by_sine: [-along, -up * x, -up * z, -up * time],
        }
    }
}

fn crest(wave: &Wave, sine: f32, cosine: f32) -> Jet {
    let down = Vec3A::NEG_Y * wave.amplitude as f32;
    let by_phase = down * (sine / CUSP as f32).clamp(-1.0, 1.0) * cosine;
    let [x, z, time] = phase_rates(wave);
    [
        down * sine.abs(),
        by_phase * x,
        by_phase * z,
        by_phase * time,
    ]
}

impl std::fmt::Debug for WaterProbe {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("WaterProbe").finish_non_exhaustive()
    }
}
