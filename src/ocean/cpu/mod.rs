//! The ocean in SIMD. The WGSL twin is `shaders/kernels/ocean.wgsl`.

mod newton;
mod probe;
mod query;
mod spline;
mod transform;
mod waves;

pub use probe::WaterProbe;
pub(super) use query::{LastQuery, query};
use spline::SplineStrip;
pub(crate) use transform::Transforms;
use waves::{WaveStrip, Waves};

use super::Moment;
use super::foam::SOFTNESS;
use crate::simd::*;

/// A displacement, then its derivatives along x and along z. Each is x, y (up) and z.
type Jet = [[Lanes; 3]; 3];
const FLAT: Jet = [[Lanes::ZERO; 3]; 3];

/// The surface: all seven channels, or the foam alone.
pub(super) struct SurfaceKernel<'a> {
    moment: &'a Moment<'a>,
    waves: Waves<'a>,
    transforms: &'a Transforms,
    /// Each sample's foam at the last tick, or nothing, and how much it has faded since.
    history: &'a [f32],
    fade: f32,
}

pub(super) struct SurfaceStrip {
    len: usize,
    waves: WaveStrip,
    splines: Vec<SplineStrip>,
    jet: Jet,
}

impl<'a> SurfaceKernel<'a> {
    pub(super) fn new(
        moment: &'a Moment,
        transforms: &'a Transforms,
        history: &'a [f32],
        fade: f32,
    ) -> Self {
        Self {
            moment,
            waves: Waves::new(moment),
            transforms,
            history,
            fade,
        }
    }

    /// Overwrites `jet` and, if it is given, `velocity`.
    fn jet(
        &self,
        level: Level,
        points: &Batch,
        jet: &mut Jet,
        mut velocity: Option<&mut [Lanes; 3]>,
    ) {
        *jet = FLAT;
        self.waves
            .at_points(level, points, jet, velocity.as_deref_mut());
        let gain = self.moment.ocean.spectrum_gain as f32;
        for (cascade, nodes) in self
            .moment
            .ocean
            .cascades
            .iter()
            .zip(&self.transforms.cascades)
        {
            spline::add_at_points::<3>(level, cascade, &nodes.displacement, gain, points, jet);
            if let Some(velocity) = velocity.as_deref_mut() {
                spline::add_at_points::<1>(
                    level,
                    cascade,
                    &nodes.velocity,
                    gain,
                    points,
                    std::array::from_mut(velocity),
                );
            }
        }
    }

    fn finish<const C: usize>(
        &self,
        level: Level,
        jet: &Jet,
        samples: std::ops::Range<usize>,
        out: &mut [Lanes; C],
    ) {
        let onset = (self.moment.ocean.foam.jacobian / SOFTNESS) as f32;
        dispatch!(level, simd => {
            for at in vectors(simd, samples.len()) {
                let across = across(simd, jet, at);
                out[C - 1].set(
                    simd,
                    at,
                    across[1]
                        .mul_add(-1.0 / SOFTNESS as f32, onset)
                        .max(0.0)
                        .min(1.0),
                );
                if C > 1 {
                    let normal = normalize(simd, across);
                    for axis in 0..3 {
                        out[axis].set(simd, at, jet[0][axis].get(simd, at));
                        out[3 + axis].set(simd, at, normal[axis]);
                    }
                }
            }
            for (foam, old) in out[C - 1]
                .iter_mut()
                .zip(self.history.get(samples.clone()).unwrap_or_default())
            {
                *foam = if old - self.fade > *foam {
                    old - self.fade
                } else {
                    *foam
                };
            }
        });
    }
}

impl<const C: usize> Kernel<C> for SurfaceKernel<'_> {
    type Strip = SurfaceStrip;
    type Scratch = ();

    fn strip(&self, level: Level, columns: &Batch) -> SurfaceStrip {
        let splines = self
            .moment
            .ocean
            .cascades
            .iter()
            .map(|cascade| SplineStrip::new(level, cascade, columns))
            .collect();
        SurfaceStrip {
            len: columns.len,
            waves: self.waves.strip(level, columns),
            splines,
            jet: FLAT,
        }
    }

    fn row(&self, level: Level, strip: &mut SurfaceStrip, row: Row, out: &mut [Lanes; C]) {
        self.waves
            .along_row(level, &mut strip.waves, row.y, C > 1, &mut strip.jet);
        let ocean = self.moment.ocean;
        for ((spline, cascade), nodes) in strip
            .splines
            .iter_mut()
            .zip(ocean.cascades.iter())
            .zip(&self.transforms.cascades)
        {
            spline.add_row(
                level,
                cascade,
                &nodes.displacement,
                ocean.spectrum_gain,
                row.y,
                &mut strip.jet,
            );
        }
        self.finish(level, &strip.jet, row.first..row.first + strip.len, out);
    }

    fn points(
        &self,
        level: Level,
        (): &mut (),
        points: &mut Batch,
        first: usize,
        out: &mut [Lanes; C],
    ) {
        let mut jet = FLAT;
        self.jet(level, points, &mut jet, None);
        self.finish(level, &jet, first..first + points.len, out);
    }
}

/// The cross product of the surface's tangents. Its y is the Jacobian.
#[inline(always)]
fn across<S: Simd>(simd: S, [_, along_x, along_z]: &Jet, at: usize) -> [F<S>; 3] {
    let u = [
        along_x[0].get(simd, at) + 1.0,
        along_x[1].get(simd, at),
        along_x[2].get(simd, at),
    ];
    let v = [
        along_z[0].get(simd, at),
        along_z[1].get(simd, at),
        along_z[2].get(simd, at) + 1.0,
    ];
    [
        v[1].mul_sub(u[2], v[2] * u[1]),
        v[2].mul_sub(u[0], v[0] * u[2]),
        v[0].mul_sub(u[1], v[1] * u[0]),
    ]
}

/// The unit vector, or straight up where the vector vanishes.
#[inline(always)]
fn normalize<S: Simd>(_: S, [x, y, z]: [F<S>; 3]) -> [F<S>; 3] {
    let y = y + 1e-15;
    let scale = x.mul_add(x, y.mul_add(y, z * z)).sqrt().recip();
    [x * scale, y * scale, z * scale]
}
