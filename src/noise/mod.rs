//! Perlin, cellular and Perlin-Worley noise, with their analytic gradients.

mod building;
mod cells;
pub(crate) mod cpu;
pub(crate) mod evolution;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
pub(crate) mod lattice;
pub(crate) mod reference;
mod spec;
mod tone;

use cells::Cells;
use cpu::NoiseKernel;
use evolution::{Drift, Evolution};
use glam::{DVec3, Vec3};
use lattice::Lattice;
pub(crate) use spec::PACKED_KEYS;
pub use spec::{CellMeasure, Levels, NoiseKind, NoiseSpec, NoiseStyle, Warp};
use tone::ToneCurve;

use crate::backend::{Destination, Formula};
use crate::samples::Span;
use crate::{Backend, Cpu, Field, Grid, Result, Samples, Vector, check};

/// The largest value that one octave can take, in 2D and 3D, for the gradients in `reference`.
const PEAK: [f64; 2] = [5.0538, 1.0364];
/// Drifting gradients times this give the contrast of still ones, in 2D and 3D.
const DRIFT_GAIN: [f64; 2] = [1.845, 1.365];
/// Scales the Worley part of Perlin-Worley noise, so that the whole is about as often dark as light.
const WORLEY_DEPTH: f64 = 1.5;
/// Billow and ridged noise round off |n| inside this, so that the gradient is continuous.
const CREASE: f64 = 1.0 / 64.0;

/// Octaves of noise at one time: a value in [`Noise::range`], then its gradient per metre.
///
/// ```
/// use eddyline::{Backend, Grid, Noise, NoiseSpec};
///
/// let grid = Grid::new([256, 256], [0.0, 0.0], [100.0, 100.0])?;
/// let field = Noise::new(&NoiseSpec::default(), &grid, 7)?.sample(&Backend::cpu(), &grid)?;
/// assert!(field.at(10, 20)[0].abs() <= 1.0);
/// # Ok::<(), eddyline::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Noise {
    grid: Grid,
    /// The octaves, whose amplitudes sum to 1.
    lattices: Vec<Lattice>,
    /// The warp's octaves, whose amplitudes are in metres.
    warp: Vec<Lattice>,
    /// For each of the `lattices`, and then for each of the `warp`.
    evolutions: Vec<Evolution>,
    kind: NoiseKind,
    style: NoiseStyle,
    /// For the kinds that have cells.
    cells: Cells,
    curve: Option<ToneCurve>,
    evolves: bool,
    /// In seconds.
    time: f64,
    has_gradient: bool,
    packed: [Option<Box<Noise>>; 3],
}

impl Noise {
    /// Checks `spec`. The grid says whether the noise is 2D or 3D, and what it tiles with.
    ///
    /// # Errors
    /// If a key is out of range.
    pub fn new(spec: &NoiseSpec, grid: &Grid, seed: u64) -> Result<Self> {
        Self::with_packed(spec, grid, seed).map_err(|error| error.under("noise"))
    }

    /// The same noise at `time` seconds. A new one is at 0.
    ///
    /// ```
    /// use eddyline::{Grid, Noise, NoiseSpec};
    ///
    /// let grid = Grid::new([256, 256], [0.0, 0.0], [100.0, 100.0])?;
    /// let smoke = Noise::new(&NoiseSpec::default().with_evolve(0.5).with_loop_period(8.0), &grid, 7)?;
    /// assert_eq!(smoke.at_time(9.0)?.at([3.0, 4.0])?, smoke.at_time(1.0)?.at([3.0, 4.0])?);
    /// # Ok::<(), eddyline::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `time` is not finite, or is past 10⁹.
    pub fn at_time(&self, time: f64) -> Result<Self> {
        check::time(time)?;
        let mut moved = self.clone();
        moved.time = time;
        moved
            .packed
            .iter_mut()
            .flatten()
            .for_each(|other| other.time = time);
        Ok(moved)
    }

    /// The noises of [`NoiseSpec::packed`]: green, blue and alpha. Each is sampled by itself.
    pub fn packed(&self) -> [Option<&Self>; 3] {
        self.packed.each_ref().map(Option::as_deref)
    }

    /// The lowest and the highest value that it can take: those of its levels, or else -1 and 1.
    pub fn range(&self) -> [f64; 2] {
        self.curve.map_or([-1.0, 1.0], |curve| curve.range)
    }

    /// The same noise with its value alone, which is two or three times as fast.
    #[must_use]
    pub fn without_gradient(self) -> Self {
        Self {
            has_gradient: false,
            ..self
        }
    }

    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Its own octaves, and then those of its warp.
    pub(crate) fn all_lattices(&self) -> impl Iterator<Item = &Lattice> + Clone {
        self.lattices.iter().chain(&self.warp)
    }

    /// One for each of [`Noise::all_lattices`].
    pub(crate) fn evolutions(&self) -> &[Evolution] {
        &self.evolutions
    }

    pub(crate) fn evolves(&self) -> bool {
        self.evolves
    }

    /// Whether its evolutions are of any use.
    pub(crate) fn has_draws(&self) -> bool {
        self.evolves || !self.warp.is_empty()
    }

    /// An octave's random numbers, if they change.
    fn drift(&self, octave: usize) -> Option<Drift> {
        self.evolves
            .then(|| self.evolutions[octave].drift(self.time, 0))
    }

    /// Those of the warp's displacement along `axis`.
    fn warp_drift(&self, octave: usize, axis: usize) -> Drift {
        self.evolutions[self.lattices.len() + octave].drift(self.time, axis)
    }

    /// Whether its sum could pass ±1, and so is bent over before it does.
    fn has_shoulder(&self) -> bool {
        match self.kind {
            NoiseKind::Perlin => self.evolves,
            NoiseKind::Cellular => false,
            NoiseKind::PerlinWorley => true,
        }
    }

    /// Whether it is Perlin noise with no warp, which separates on a grid.
    fn is_separable(&self) -> bool {
        self.kind == NoiseKind::Perlin && self.warp.is_empty()
    }

    /// About the mean of its values, for pictures to centre on.
    pub fn typical_value(&self) -> f32 {
        let perlin = -0.5 * f64::from(self.style.fold());
        let sum = match self.kind {
            NoiseKind::Perlin => perlin,
            NoiseKind::Cellular => self.cells.typical,
            NoiseKind::PerlinWorley => {
                1.0 - WORLEY_DEPTH * (self.cells.typical + 1.0) * (1.0 - perlin)
            }
        };
        reference::toned(self, sum).0 as f32
    }

    /// Values a sample: 3 in 2D and 4 in 3D, or 1 without the gradient.
    pub fn channels(&self) -> usize {
        if self.has_gradient {
            self.grid.dimensions() + 1
        } else {
            1
        }
    }

    /// The value at one point, and its gradient per metre. In 2D, z is 0.
    ///
    /// It allocates nothing and uses no thread pool. For more than a few dozen points,
    /// [`Noise::sample`] is faster.
    ///
    /// # Errors
    /// If the point has the wrong number of dimensions, or lies too far out.
    pub fn at(&self, point: impl Into<Vector>) -> Result<(f32, Vec3)> {
        let (dimensions, reach) = self.domain();
        let (value, gradient) = reference::noise(self, point.into().point_in(dimensions, reach)?);
        Ok((value as f32, gradient.as_vec3()))
    }

    /// Evaluates the noise.
    ///
    /// # Errors
    /// If the samples have the wrong number of dimensions or lie too far out, or the GPU fails.
    pub fn sample<'a>(&self, backend: &Backend, samples: impl Into<Samples<'a>>) -> Result<Field> {
        let mut field = Field::default();
        self.sample_into(backend, samples, &mut field)
            .map(|()| field)
    }

    /// As [`Noise::sample`], reusing the memory of `field`.
    ///
    /// # Errors
    /// As for [`Noise::sample`].
    pub fn sample_into<'a>(
        &self,
        backend: &Backend,
        samples: impl Into<Samples<'a>>,
        field: &mut Field,
    ) -> Result<()> {
        backend.fill(self, &samples.into(), Destination::Field(field))
    }

    /// As [`Noise::sample`], into memory of your own that has [`Noise::channels`] values for each sample.
    ///
    /// # Errors
    /// As for [`Noise::sample`], or if `out` has another length.
    pub fn sample_to_slice<'a>(
        &self,
        backend: &Backend,
        samples: impl Into<Samples<'a>>,
        out: &mut [f32],
    ) -> Result<()> {
        backend.fill(self, &samples.into(), Destination::Slice(out))
    }
}

impl Formula for Noise {
    fn domain(&self) -> (usize, f64) {
        (
            self.grid.dimensions(),
            lattice::reach(self.all_lattices(), &self.grid),
        )
    }

    fn channels(&self) -> usize {
        self.channels()
    }

    fn reference(&self, position: DVec3, out: &mut [f64]) {
        let (value, gradient) = reference::noise(self, position);
        out[0] = value;
        out[1..].copy_from_slice(&gradient.to_array()[..self.channels() - 1]);
    }

    fn cpu(&self, cpu: &Cpu, samples: &Samples, out: &mut [f32]) -> Span {
        match (self.grid.dimensions(), self.has_gradient) {
            (2, false) => cpu.fill::<1>(&NoiseKernel::<2, 1>::new(self, samples), samples, out),
            (2, true) => cpu.fill::<3>(&NoiseKernel::<2, 2>::new(self, samples), samples, out),
            (_, false) => cpu.fill::<1>(&NoiseKernel::<3, 1>::new(self, samples), samples, out),
            (_, true) => cpu.fill::<4>(&NoiseKernel::<3, 3>::new(self, samples), samples, out),
        }
    }

    #[cfg(feature = "any-wgpu")]
    fn gpu(&self, target: &crate::GpuField) -> Result<Vec<crate::gpu::Dispatch>> {
        gpu::dispatches(self, gpu::job(self, target), target)
    }
}
