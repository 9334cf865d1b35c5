//! The ocean in SIMD. The WGSL twin is `shaders/kernels/ocean.wgsl`.

mod layers;
mod newton;
mod probe;
mod query;
mod spline;
mod taps;
mod transform;
mod waves;

use layers::{LayerStrip, Layers};
pub use probe::WaterProbe;
pub(super) use query::{LastQuery, query};
use spline::SplineStrip;
pub(super) use transform::Node;
pub(crate) use transform::Transforms;

use super::Moment;
use super::coast::cpu::{self as coast, CoastNodes, CoverLanes};
use super::foam::SOFTNESS;
use super::spline_grid::SplineGrid;
use crate::simd::*;

/// A displacement, then its derivatives along x and along z. Each is x, y (up) and z.
pub(super) type Jet = [[Lanes; 3]; 3];
const FLAT: Jet = [[Lanes::ZERO; 3]; 3];
const NO_COVER: CoverLanes = [[Lanes::ZERO; 4]; 3];

/// The surface: all seven channels, or the foam alone.
pub(super) struct SurfaceKernel<'a> {
    moment: &'a Moment<'a>,
    /// The layers that a coast solves, which show only outside it, and the others.
    long: Layers<'a>,
    short: Layers<'a>,
    coast: Option<(SplineGrid, &'a CoastNodes)>,
    /// Each sample's foam at the last tick, or nothing, and how much it has faded since.
    history: &'a [f32],
    fade: f32,
}

pub(super) struct SurfaceStrip {
    /// With the row's y, if there are wakes.
    points: Batch,
    short: LayerStrip,
    coast: Option<Box<CoastStrip>>,
}

struct CoastStrip {
    /// Made when a row first leaves the coast.
    long: Option<LayerStrip>,
    solved: SplineStrip<3>,
    cover_spline: SplineStrip<4>,
    cover: CoverLanes,
}

impl<'a> SurfaceKernel<'a> {
    pub(super) fn new(
        moment: &'a Moment,
        transforms: &'a Transforms,
        history: &'a [f32],
        fade: f32,
    ) -> Self {
        let [long, short] = Layers::both(moment, transforms);
        let coast = moment
            .ocean
            .coast()
            .map(|coast| (coast.lattice().spline(), &transforms.coast));
        Self {
            moment,
            long,
            short,
            coast,
            history,
            fade,
        }
    }

    /// The waves without wakes and the depth's limit. Overwrites `jet`, `velocity` if it is given, and
    /// `cover` if there is a coast.
    fn swell(
        &self,
        level: Level,
        points: &Batch,
        jet: &mut Jet,
        mut velocity: Option<&mut [Lanes; 3]>,
        cover: &mut Option<CoverLanes>,
    ) {
        self.short
            .at_points(level, points, jet, velocity.as_deref_mut());
        let Some((grid, nodes)) = &self.coast else {
            return;
        };
        let cover = cover.insert(NO_COVER);
        spline::add_at_points(level, grid, &nodes.cover, 1.0, points, cover);
        let mut long = coast::is_open(cover, points.len).then_some(FLAT);
        let mut long_velocity = velocity.is_some().then_some([Lanes::ZERO; 3]);
        if let Some(long) = &mut long {
            self.long
                .at_points(level, points, long, long_velocity.as_mut());
        }
        coast::shelter(level, points.len, cover, jet, long.as_ref());
        spline::add_at_points(level, grid, &nodes.displacement, 1.0, points, jet);
        if let Some((velocity, long)) = velocity.zip(long_velocity.as_ref()) {
            coast::shelter_velocity(cover, velocity, long);
            let velocity = std::array::from_mut(velocity);
            spline::add_at_points(level, grid, &nodes.velocity, 1.0, points, velocity);
        }
    }

    /// Adds the wakes, and holds the waves to the depth. Gives the foam of both, if there may be any.
    /// `rise` is the velocity's y.
    fn disturb(
        &self,
        level: Level,
        points: &Batch,
        jet: &mut Jet,
        mut rise: Option<&mut Lanes>,
        cover: Option<&CoverLanes>,
    ) -> Option<Lanes> {
        let mut foam = None;
        if let Some(wakes) = &mut self.moment.wakes.at_points(level, points) {
            if let Some(cover) = cover {
                coast::wet(cover, &mut wakes.height);
            }
            let heights = jet
                .iter_mut()
                .map(|part| &mut part[1])
                .chain(rise.as_deref_mut());
            for (height, wake) in heights.zip(&wakes.height) {
                (0..BATCH).for_each(|lane| height[lane] += wake[lane]);
            }
            foam = Some(wakes.foam);
        }
        if let Some(cover) = cover {
            coast::limit(
                level,
                points.len,
                cover,
                jet,
                rise,
                foam.get_or_insert(Lanes::ZERO),
            );
        }
        foam
    }

    /// `foam` is what there is besides whitecaps.
    fn finish<const C: usize>(
        &self,
        level: Level,
        jet: &Jet,
        foam: Option<&Lanes>,
        samples: std::ops::Range<usize>,
        out: &mut [Lanes; C],
    ) {
        let onset = (self.moment.ocean.foam.jacobian / SOFTNESS) as f32;
        dispatch!(level, simd => {
            for at in vectors(simd, samples.len()) {
                let across = across(simd, jet, at);
                let whitecaps = across[1].mul_add(-1.0 / SOFTNESS as f32, onset).min(1.0);
                let other = match foam {
                    Some(foam) => foam.get(simd, at),
                    None => splat(simd, 0.0),
                };
                out[C - 1].set(simd, at, whitecaps.max(other));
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
        let coast = self.coast.as_ref().map(|(grid, _)| CoastStrip {
            long: None,
            solved: SplineStrip::new(level, grid, columns),
            cover_spline: SplineStrip::new(level, grid, columns),
            cover: NO_COVER,
        });
        SurfaceStrip {
            points: columns.clone(),
            short: self.short.strip(level, columns),
            coast: coast.map(Box::new),
        }
    }

    fn row(&self, level: Level, strip: &mut SurfaceStrip, row: Row, out: &mut [Lanes; C]) {
        let SurfaceStrip {
            points,
            short,
            coast,
        } = strip;
        self.short
            .along_row(level, short, row.y, C > 1 || coast.is_some());
        let jet = &mut short.jet;
        if let Some((strip, (grid, nodes))) = coast.as_deref_mut().zip(self.coast.as_ref()) {
            strip.cover = NO_COVER;
            strip
                .cover_spline
                .add_row(level, grid, &nodes.cover, 1.0, row.y, &mut strip.cover);
            let long = coast::is_open(&strip.cover, points.len).then(|| {
                let long = strip
                    .long
                    .get_or_insert_with(|| self.long.strip(level, points));
                self.long.along_row(level, long, row.y, true);
                &long.jet
            });
            coast::shelter(level, points.len, &strip.cover, jet, long);
            strip
                .solved
                .add_row(level, grid, &nodes.displacement, 1.0, row.y, jet);
        }
        if !self.moment.wakes.is_empty() {
            points.axes[1].fill(row.y);
        }
        let cover = coast.as_ref().map(|strip| &strip.cover);
        let foam = self.disturb(level, points, jet, None, cover);
        self.finish(
            level,
            jet,
            foam.as_ref(),
            row.first..row.first + points.len,
            out,
        );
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
        let mut cover = None;
        self.swell(level, points, &mut jet, None, &mut cover);
        let foam = self.disturb(level, points, &mut jet, None, cover.as_ref());
        self.finish(level, &jet, foam.as_ref(), first..first + points.len, out);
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
