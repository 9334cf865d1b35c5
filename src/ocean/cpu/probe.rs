//! The water above one point at a time. Its SIMD lanes hold waves, since there are no other points
//! to fill them.

use std::f64::consts::TAU;

use glam::{DVec2, Vec3, Vec3A, Vec3Swizzles, Vec4};

use super::newton::NewtonState;
use super::transform::{MARGIN, Node, Scratch, Transforms};
use crate::ocean::cascade::Cascade;
use crate::ocean::foam::SOFTNESS;
use crate::ocean::forecast::Transition;
use crate::ocean::search::{MAX_ITERATIONS, Search};
use crate::ocean::waves::{CUSP, Wave};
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
            transforms: Transforms::default(),
            scratch: Scratch::default(),
        };
        probe.set_time(time).map(|()| probe)
    }

    /// Moves it to `time`. For a spectrum with cascades, this is one transform of each, on this
    /// thread.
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
            let [displacement, along_x, along_z, _] =
                self.jet(ground + (state.offset + state.step).as_dvec2(), false);
            if !state.update(self.search, [displacement.xz(), along_x.xz(), along_z.xz()]) {
                break;
            }
        }
        let [displacement, along_x, along_z, velocity] =
            self.jet(ground + state.offset.as_dvec2(), true);
        // Its y is the Jacobian.
        let across = Vec3::from((Vec3A::Z + along_z).cross(Vec3A::X + along_x));
        Ok(Water {
            height: displacement.y,
            normal: across.normalize_or(Vec3::Y),
            velocity: velocity.into(),
            residual: (state.offset + displacement.xz()).length(),
            folded: state.folded,
            breaking: ((self.ocean.foam.jacobian as f32 - across.y) / SOFTNESS as f32)
                .clamp(0.0, 1.0),
        })
    }

    fn jet(&self, rest: DVec2, with_velocity: bool) -> Jet {
        let mut jet = [Vec3A::ZERO; 4];
        let groups = &self.phases[..self.waves.len().div_ceil(GROUP)];
        for (group, phases) in groups.iter().enumerate() {
            let [sines, cosines] = dispatch!(self.level, _ => phases.sines_and_cosines(rest));
            for (index, (sine, cosine)) in
                (group * GROUP..self.waves.len()).zip(sines.into_iter().zip(cosines))
            {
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
        for (cascade, nodes) in self.ocean.cascades.iter().zip(&self.transforms.cascades) {
            let taps = [0, 1].map(|axis| Taps::new(cascade, axis, rest[axis]));
            let surface = spline(cascade.side, &nodes.displacement, &taps);
            (0..3).for_each(|part| jet[part] += gain * surface[part]);
            if with_velocity {
                jet[3] += gain * spline(cascade.side, &nodes.velocity, &taps)[0];
            }
        }
        jet
    }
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

/// The four nodes of a cubic B-spline along one axis.
struct Taps {
    first: usize,
    weights: Vec4,
    /// The weights' derivatives, per metre.
    slopes: Vec4,
}

impl Taps {
    fn new(cascade: &Cascade, axis: usize, coordinate: f64) -> Self {
        let rate = cascade.rate()[axis];
        let place = coordinate * rate;
        // `floor` is a library call on baseline x86-64.
        let node = place as i64 - i64::from(place < place as i64 as f64);
        let t = (place - node as f64) as f32;
        // The spline is symmetric, so each weight is a function of the distance to one end of the
        // span.
        let u = Vec4::new(1.0 - t, t, 1.0 - t, t);
        let outer = u * u * u / 6.0;
        let inner = u * u * (u / 2.0 - 1.0) + 2.0 / 3.0;
        let outer_slope = u * u / 2.0;
        let inner_slope = u * (1.5 * u - 2.0);
        Self {
            first: (node - 1) as usize & (cascade.side - 1),
            weights: Vec4::new(outer.x, inner.y, inner.z, outer.w),
            slopes: Vec4::new(-outer_slope.x, inner_slope.y, -inner_slope.z, outer_slope.w)
                * rate as f32,
        }
    }
}

/// The value, and its derivatives along x and z.
fn spline(side: usize, nodes: &[Node], [across, down]: &[Taps; 2]) -> [Vec3A; 3] {
    let mut sums = [Vec4::ZERO; 3];
    for tap in 0..4 {
        let start = ((down.first + tap) & (side - 1)) * (side + MARGIN) + across.first;
        let row = glam::Mat4::from_cols_slice(nodes[start..start + 4].as_flattened());
        let value = row * across.weights;
        sums[0] += value * down.weights[tap];
        sums[1] += row * across.slopes * down.weights[tap];
        sums[2] += value * down.slopes[tap];
    }
    sums.map(Vec3A::from_vec4)
}

impl std::fmt::Debug for WaterProbe {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("WaterProbe").finish_non_exhaustive()
    }
}
