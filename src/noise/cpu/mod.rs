//! Octaves of noise in SIMD, summed and styled.

pub(crate) mod axis;
pub(crate) mod grid;
pub(crate) mod offsets;
pub(crate) mod perlin;
pub(crate) mod rows;
pub(crate) mod strip;

use axis::Axes;
use grid::{Channel, Part};
use offsets::OffsetLattices;
use perlin::{Cell, TableGradients};
use rows::GridOctaves;
use strip::Strip;

use crate::Samples;
use crate::noise::{CREASE, Noise};
use crate::simd::*;

/// Noise in `D` dimensions. `P` is as for [`Strip`]: 1 for the value alone, and `D` with the
/// gradient.
pub(super) struct NoiseKernel<'a, const D: usize, const P: usize> {
    noise: &'a Noise,
    /// All the octaves together, or each alone if they are folded. It is empty for scattered
    /// points.
    sums: Vec<GridOctaves<'a>>,
    offset_lattices: Option<OffsetLattices>,
}

impl<'a, const D: usize, const P: usize> NoiseKernel<'a, D, P> {
    pub(super) fn new(noise: &'a Noise, samples: &Samples) -> Self {
        let octaves: Vec<_> = noise
            .lattices
            .iter()
            .map(|it| (it, noise.octave_scale::<D>(it.amplitude)))
            .collect();
        let sums = octaves.chunks(if noise.style.fold() == 0.0 {
            octaves.len()
        } else {
            1
        });
        Self {
            noise,
            sums: sums
                .filter_map(|it| Some(GridOctaves::new(it, &noise.grid, samples.axes()?)))
                .collect(),
            offset_lattices: OffsetLattices::new(noise.lattices.iter(), samples),
        }
    }
}

/// The value, then its gradient.
fn channels<const C: usize>() -> [Channel; C] {
    std::array::from_fn(|channel| {
        [
            Some(Part {
                strip: 0,
                along: channel.checked_sub(1),
            }),
            None,
        ]
    })
}

impl Noise {
    /// What an octave's gradients are multiplied by. A styled one gets its amplitude after the
    /// fold.
    fn octave_scale<const D: usize>(&self, amplitude: f64) -> f64 {
        TableGradients.scale::<D>()
            * if self.style.fold() == 0.0 {
                amplitude
            } else {
                1.0
            }
    }
}

impl<const D: usize, const P: usize, const C: usize> Kernel<C> for NoiseKernel<'_, D, P> {
    type Strip = Vec<Strip<D, P>>;
    type Scratch = [Axes; 3];

    fn strip(&self, level: Level, columns: &Batch) -> Self::Strip {
        let mut columns = columns.clone();
        columns.place(level, &self.noise.grid);
        self.sums
            .iter()
            .map(|sum| Strip::new(level, sum, &columns))
            .collect()
    }

    /// One row of billow or ridged noise. Plain noise takes the faster `rows`.
    fn row(&self, level: Level, strips: &mut Self::Strip, row: Row, out: &mut [Lanes; C]) {
        let mut octave = [Lanes::ZERO; C];
        *out = octave;
        for ((strip, sum), lattice) in strips
            .chunks_mut(1)
            .zip(&self.sums)
            .zip(&self.noise.lattices)
        {
            strip[0].enter(level, sum, |_| TableGradients, row.index);
            sum.row(level, strip, &channels::<C>(), row.index[0], &mut octave);
            let amplitude = self.noise.style.fold() * lattice.amplitude as f32;
            dispatch!(level, simd => {
                add_folded(simd, &octave, amplitude, BATCH, out)
            });
        }
    }

    fn rows(&self, level: Level, strips: &mut Self::Strip, block: Block<C>) {
        if self.noise.style.fold() == 0.0 {
            self.sums[0].rows(level, strips, |_, _| TableGradients, &channels(), block);
        } else {
            block.fill_by_rows(level, self, strips);
        }
    }

    fn points(
        &self,
        level: Level,
        located: &mut [Axes; 3],
        points: &mut Batch,
        _: usize,
        out: &mut [Lanes; C],
    ) {
        points.place(level, &self.noise.grid);
        let located = located.first_chunk_mut::<D>().expect("at most three axes");
        Axes::load(located, level, points);
        let locate = |located: &mut [Axes; D], octave: usize| {
            Axes::locate(located, level, &self.noise.lattices[octave], points)
        };
        sum_octaves(level, self.noise, located, locate, points.len, out);
    }

    fn offsets(
        &self,
        level: Level,
        located: &mut [Axes; 3],
        offsets: &Offsets,
        out: &mut [Lanes; C],
    ) -> bool {
        let Some(lattices) = self
            .offset_lattices
            .as_ref()
            .filter(|it| it.can_take(level, offsets))
        else {
            return false;
        };
        let located = located.first_chunk_mut::<D>().expect("at most three axes");
        let locate = |located: &mut [Axes; D], octave: usize| {
            Axes::locate_offsets(located, level, &lattices.all[octave], offsets)
        };
        sum_octaves(level, self.noise, located, locate, offsets.len, out);
        true
    }
}

/// Overwrites `out` with the noise at `len` samples, whose cells `locate` finds in each octave.
fn sum_octaves<const D: usize, const C: usize>(
    level: Level,
    noise: &Noise,
    located: &mut [Axes; D],
    locate: impl Fn(&mut [Axes; D], usize),
    len: usize,
    out: &mut [Lanes; C],
) {
    let fold = noise.style.fold();
    *out = [Lanes::ZERO; C];
    for (index, lattice) in noise.lattices.iter().enumerate() {
        locate(located, index);
        if fold == 0.0 {
            add_octave(level, noise, lattice, located, len, out);
        } else {
            let mut octave = [Lanes::ZERO; C];
            add_octave(level, noise, lattice, located, len, &mut octave);
            dispatch!(level, simd => {
                add_folded(simd, &octave, fold * lattice.amplitude as f32, len, out)
            });
        }
    }
}

fn add_octave<const D: usize, const C: usize>(
    level: Level,
    noise: &Noise,
    lattice: &crate::noise::Lattice,
    located: &[Axes; D],
    len: usize,
    out: &mut [Lanes; C],
) {
    let scale = noise.octave_scale::<D>(lattice.amplitude);
    let rates = (lattice.rate * scale).as_vec3();
    let scale = scale as f32;
    dispatch!(level, simd => {
        for at in vectors(simd, len) {
            let jet = Cell::new(simd, located, at).perlin(simd, TableGradients);
            out[0].add_scaled(simd, at, jet.value, scale);
            for axis in 0..C - 1 {
                out[axis + 1].add_scaled(simd, at, jet.gradient[axis], rates[axis]);
            }
        }
    });
}

/// Adds `amplitude` times `2|n| - 1`, with its crease rounded, and its gradient.
#[inline(always)]
fn add_folded<S: Simd, const C: usize>(
    simd: S,
    octave: &[Lanes; C],
    amplitude: f32,
    len: usize,
    out: &mut [Lanes; C],
) {
    const WIDTH: f32 = CREASE as f32;
    for at in vectors(simd, len) {
        let n = octave[0].get(simd, at);
        let slope = (n * (2.0 / WIDTH)).max(-2.0).min(2.0);
        // Inside the crease this is n²/w + w - 1, and outside it 2|n| - 1.
        out[0].add_scaled(
            simd,
            at,
            slope.mul_add(slope.mul_add(-WIDTH / 4.0, n), WIDTH - 1.0),
            amplitude,
        );
        for channel in 1..C {
            out[channel].add_scaled(simd, at, octave[channel].get(simd, at), slope * amplitude);
        }
    }
}
