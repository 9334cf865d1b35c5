//! Perlin noise with its analytic gradient (Perlin, "Improving Noise", 2002).

pub(crate) mod cpu;
#[cfg(feature = "any-wgpu")]
pub(crate) mod gpu;
pub(crate) mod lattice;
pub(crate) mod reference;
mod spec;

use cpu::NoiseKernel;
use glam::{DVec3, Vec3};
use lattice::{Lattice, Octaves};
pub use spec::{NoiseSpec, NoiseStyle};

use crate::backend::Formula;
use crate::math::hash::{Key, Stream};
use crate::samples::Span;
use crate::{Backend, Cpu, Field, Grid, Result, Samples, Vector};

/// The largest value that one octave can take, in 2D and 3D, for the gradients in `reference`.
const PEAK: [f64; 2] = [5.0538, 1.0364];
/// Billow and ridged noise round off |n| inside this, so that the gradient is continuous.
const CREASE: f64 = 1.0 / 64.0;

/// Octaves of Perlin noise: a value in [-1, 1], then its gradient per metre.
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
    style: NoiseStyle,
    has_gradient: bool,
}

impl Noise {
    /// Checks `spec`. The grid says whether the noise is 2D or 3D, and what it tiles with.
    ///
    /// # Errors
    /// If a key is out of range.
    pub fn new(spec: &NoiseSpec, grid: &Grid, seed: u64) -> Result<Self> {
        let octaves = Octaves {
            scale: spec.scale,
            count: spec.octaves,
            lacunarity: spec.lacunarity,
            gain: spec.gain,
        };
        let mut lattices = octaves
            .lattices(grid, Key::new(seed, Stream::Noise))
            .map_err(|error| error.under("noise"))?;
        let total: f64 = lattices.iter().map(|lattice| lattice.amplitude).sum();
        for lattice in &mut lattices {
            lattice.amplitude /= total;
        }
        Ok(Self {
            grid: *grid,
            lattices,
            style: spec.style,
            has_gradient: true,
        })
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

    pub(crate) fn lattices(&self) -> &[Lattice] {
        &self.lattices
    }

    /// About the mean of its values, for pictures to centre on.
    pub fn typical_value(&self) -> f32 {
        -0.5 * self.style.fold()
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
        backend.fill(self, &samples.into(), field)
    }
}

impl Formula for Noise {
    fn domain(&self) -> (usize, f64) {
        (
            self.grid.dimensions(),
            lattice::reach(&self.lattices, &self.grid),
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
