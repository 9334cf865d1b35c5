//! Flow in SIMD. The WGSL twin is `shaders/kernels/flow_field.wgsl`.

use super::current::Current;
use super::solids::{Solids, cpu::deflect};
use super::turbulence::Drift;
pub(crate) use super::walls::cpu::Near;
use super::{Moment, Scene, VORTEX_REACH};
use crate::noise::cpu::{Cell, Gradients};
use crate::noise::cpu_grid::OctaveStrip;
use crate::noise::lattice::Lattice;
use crate::simd::*;

/// A [`Drift`] as gradients. Unless `BOTH`, the second draw has no weight and is skipped.
#[derive(Clone, Copy)]
struct Drawn<'a, const BOTH: bool>(&'a Drift);

impl<const BOTH: bool> Gradients for Drawn<'_, BOTH> {
    #[inline(always)]
    fn scale<const D: usize>(self) -> f64 {
        1.0 / f64::from(1u32 << 31)
    }

    #[inline(always)]
    fn at<S: Simd, const D: usize>(self, simd: S, hash: U<S>) -> [F<S>; D] {
        let Drift { multipliers, weights } = self.0;
        let mut gradient = [splat(simd, 0.0); D];
        for axis in 0..D {
            gradient[axis] = (hash * multipliers[0][axis]).cast_signed().to_float();
            if BOTH {
                let later: F<S> = (hash * multipliers[1][axis]).cast_signed().to_float();
                gradient[axis] = later.mul_add(weights[1] as f32, gradient[axis] * weights[0] as f32);
            }
        }
        gradient
    }
}

/// The columns of a strip, and each potential's octaves along them.
pub(crate) struct FlowStrip<const D: usize> {
    points: Batch,
    potentials: Vec<Vec<OctaveStrip<D>>>,
    near: Near,
}

impl<const D: usize> Kernel<D> for Moment<'_> {
    type Strip = FlowStrip<D>;

    fn strip(&self, level: Level, columns: &Batch) -> Self::Strip {
        let Scene { octaves, grid, .. } = self.scene;
        let octaves = |_| OctaveStrip::all(level, octaves.iter().map(|octave| &octave.lattice), grid, columns);
        let mut points = columns.clone();
        place(level, self.scene, &mut points);
        FlowStrip { points, potentials: (0..self.scene.potentials()).map(octaves).collect(), near: Near::ZERO }
    }

    fn row(&self, level: Level, strip: &mut Self::Strip, row: Row, out: &mut [Lanes; D]) {
        let (row, mut psi) = (row.placed(&self.scene.grid), [Lanes::ZERO; 3]);
        dispatch!(level, simd => curl_row(simd, self, strip, row, &mut psi, out));
        strip.points.axes[1].fill(row.y);
        strip.points.axes[2].fill(row.z);
        add_the_rest(level, self.scene, &strip.points, &psi, &mut strip.near, out);
    }

    fn points(&self, level: Level, points: &mut Batch, _: usize, out: &mut [Lanes; D]) {
        velocity(level, self, points, &mut { Near::ZERO }, out);
    }
}

/// The velocity at `points`, which on a tile are moved into it. If there are obstacles, it fills `near`.
pub(crate) fn velocity(level: Level, moment: &Moment, points: &mut Batch, near: &mut Near, out: &mut [Lanes]) {
    place(level, moment.scene, points);
    let mut psi = [Lanes::ZERO; 3];
    out.fill(Lanes::ZERO);
    for (octave, drifts) in moment.scene.octaves.iter().zip(&moment.drifts) {
        let add = match (out.len(), drifts[0].weights[1] != 0.0) {
            (2, false) => curl_2d::<false>,
            (2, true) => curl_2d::<true>,
            (_, false) => curl_3d::<false>,
            (_, true) => curl_3d::<true>,
        };
        add(level, &octave.lattice, drifts, points, &mut psi, out);
    }
    add_the_rest(level, moment.scene, points, &psi, near, out);
}

pub(crate) fn place(level: Level, scene: &Scene, points: &mut Batch) {
    if scene.grid.is_tiled() {
        dispatch!(level, simd => points.wrap(simd, &scene.grid));
    }
}

fn curl_2d<const BOTH: bool>(
    level: Level,
    lattice: &Lattice,
    drifts: &[Drift; 3],
    points: &Batch,
    psi: &mut [Lanes; 3],
    out: &mut [Lanes],
) {
    let (gradients, out) = (Drawn::<BOTH>(&drifts[0]), &mut out[..2]);
    let amplitude = lattice.amplitude * gradients.scale::<2>();
    let rates = (lattice.rate * amplitude).as_vec3();
    dispatch!(level, simd => for at in vectors(simd, points.len) {
        let jet = Cell::<_, 2>::new(simd, lattice, points, at).perlin(simd, gradients);
        psi[0].add_scaled(simd, at, jet.value, amplitude as f32);
        out[0].add_scaled(simd, at, jet.gradient[1], rates.y);
        out[1].add_scaled(simd, at, jet.gradient[0], -rates.x);
    });
}

/// One hash a corner feeds all three potentials.
fn curl_3d<const BOTH: bool>(
    level: Level,
    lattice: &Lattice,
    drifts: &[Drift; 3],
    points: &Batch,
    psi: &mut [Lanes; 3],
    out: &mut [Lanes],
) {
    let amplitude = lattice.amplitude * Drawn::<BOTH>(&drifts[0]).scale::<3>();
    let rates = (lattice.rate * amplitude).as_vec3();
    let out = &mut out[..3];
    dispatch!(level, simd => for at in vectors(simd, points.len) {
        let cell = Cell::<_, 3>::new(simd, lattice, points, at);
        for index in 0..3 {
            let (jet, next, last) = (cell.perlin(simd, Drawn::<BOTH>(&drifts[index])), (index + 1) % 3, (index + 2) % 3);
            psi[index].add_scaled(simd, at, jet.value, amplitude as f32);
            out[next].add_scaled(simd, at, jet.gradient[last], rates[last]);
            out[last].add_scaled(simd, at, jet.gradient[next], -rates[next]);
        }
    });
}

#[inline(always)]
fn curl_row<S: Simd, const D: usize>(
    simd: S,
    moment: &Moment,
    strip: &mut FlowStrip<D>,
    row: Row,
    psi: &mut [Lanes; 3],
    out: &mut [Lanes; D],
) {
    *out = [Lanes::ZERO; D];
    for (index, strips) in strip.potentials.iter_mut().enumerate() {
        let mut jet = [Lanes::ZERO; 4];
        for ((strip, octave), drifts) in strips.iter_mut().zip(&moment.scene.octaves).zip(&moment.drifts) {
            strip.add_row(
                simd,
                &octave.lattice,
                Drawn::<true>(&drifts[index]),
                row,
                octave.lattice.amplitude,
                &mut jet,
            );
        }
        // A 2D potential is the z component of a 3D one.
        let component = if D == 2 { 2 } else { index };
        let (next, last) = ((component + 1) % 3, (component + 2) % 3);
        for at in vectors(simd, strip.points.len) {
            out[next].add(simd, at, jet[1 + last].get(simd, at));
            out[last].add(simd, at, -jet[1 + next].get(simd, at));
        }
        psi[index] = jet[0];
    }
}

/// Takes `out` from the curl of open water to the whole velocity.
fn add_the_rest(level: Level, scene: &Scene, points: &Batch, psi: &[Lanes; 3], near: &mut Near, out: &mut [Lanes]) {
    measure(level, scene, points, near);
    if let Some(solids) = &scene.solids {
        return around_solids(level, (scene, solids), points, psi, near, out);
    }
    let near = scene.walls.as_ref().map(|_| &*near);
    dispatch!(level, simd => {
        if let Some(near) = near {
            apply_ramp(simd, near, &psi[0], points.len, out);
        }
        add_steady(simd, scene, points, out, None);
        if let Some(current) = &scene.current {
            add_current(simd, scene, current, points, out);
        }
        if let Some(near) = near {
            keep_out(simd, scene, near, points.len, out);
        }
    });
}

/// Fills `near`, if there are obstacles. The points must be placed.
pub(crate) fn measure(level: Level, scene: &Scene, points: &Batch, near: &mut Near) {
    if let Some(walls) = &scene.walls {
        near.measure(level, walls, points);
    } else if let Some(solids) = &scene.solids {
        near.measure_solids(level, solids, points);
    }
}

fn around_solids(
    level: Level,
    (scene, solids): (&Scene, &Solids),
    points: &Batch,
    psi: &[Lanes; 3],
    near: &Near,
    out: &mut [Lanes],
) {
    let (mut steady, mut swirl) = ([Lanes::ZERO; 3], Lanes::ZERO);
    if solids.deflects {
        dispatch!(level, simd => add_steady(simd, scene, points, &mut steady, Some(&mut swirl)));
        deflect(level, solids, points, &swirl, &mut steady);
    }
    dispatch!(level, simd => for at in vectors(simd, points.len) {
        let sliding = Triple::get(simd, &near.ramp_gradient, at).cross(Triple::get(simd, psi, at));
        let velocity = Triple::get(simd, out, at) * near.ramp.get(simd, at) + sliding + Triple::get(simd, &steady, at);
        velocity.when(near.distance.get(simd, at).simd_gt(0.0), Triple::zero(simd)).set(simd, out, at);
    });
}

#[inline(always)]
fn apply_ramp<S: Simd>(simd: S, near: &Near, psi: &Lanes, len: usize, out: &mut [Lanes]) {
    for at in vectors(simd, len) {
        let (ramp, psi) = (near.ramp.get(simd, at), psi.get(simd, at));
        let [x, y] = [out[0].get(simd, at), out[1].get(simd, at)];
        out[0].set(simd, at, x.mul_add(ramp, psi * near.ramp_gradient[1].get(simd, at)));
        out[1].set(simd, at, y.mul_sub(ramp, psi * near.ramp_gradient[0].get(simd, at)));
    }
}

/// Adds the drift and the vortices, and to `potential` the vortices' upright one.
#[inline(always)]
fn add_steady<S: Simd>(simd: S, scene: &Scene, points: &Batch, out: &mut [Lanes], mut potential: Option<&mut Lanes>) {
    for (axis, out) in out.iter_mut().enumerate() {
        for at in vectors(simd, points.len) {
            out.add(simd, at, splat(simd, scene.uniform[axis] as f32));
        }
    }
    // The ground's second axis is y in 2D and z in a volume.
    let second = out.len() - 1;
    for vortex in &scene.vortices {
        let per_radius = vortex.radius.recip() as f32;
        for at in vectors(simd, points.len) {
            let x = points.axes[0].minus(simd, at, vortex.center.x) * per_radius;
            let y = points.axes[second].minus(simd, at, vortex.center.y) * per_radius;
            let taper = x.mul_add(x, y * y).mul_add(-1.0 / 8.0, (VORTEX_REACH * VORTEX_REACH / 8.0) as f32).max(0.0);
            let swirl = (taper * taper) * (taper * taper) * vortex.speed as f32;
            out[0].add_scaled(simd, at, -y, swirl);
            out[second].add_scaled(simd, at, x, swirl);
            if let Some(potential) = &mut potential {
                potential.add_scaled(simd, at, swirl * taper, -0.8 * vortex.radius as f32);
            }
        }
    }
}

#[inline(always)]
fn add_current<S: Simd>(simd: S, scene: &Scene, current: &Current, points: &Batch, out: &mut [Lanes]) {
    let cells = bilinear(simd, scene, current, points);
    for at in vectors(simd, points.len) {
        let (x, y) = (out[0].get(simd, at) + cells[0].get(simd, at), out[1].get(simd, at) + cells[1].get(simd, at));
        let heading = [cells[2].get(simd, at), cells[3].get(simd, at)];
        let scale = heading[0].mul_add(heading[0], heading[1] * heading[1]).max(0.25).sqrt().recip();
        let pull = x.mul_add(heading[0], y * heading[1]).mul_add(-scale, scene.floor as f32).max(0.0) * scale;
        out[0].set(simd, at, heading[0].mul_add(pull, x));
        out[1].set(simd, at, heading[1].mul_add(pull, y));
    }
}

/// The current's four channels.
#[inline(always)]
fn bilinear<S: Simd>(simd: S, scene: &Scene, current: &Current, points: &Batch) -> [Lanes; 4] {
    let (grid, texels) = (&scene.grid, bytemuck::cast_slice::<_, [f32; 4]>(&current.cells.texels));
    // For each axis, the near and the far cell's part of the index.
    let (mut sides, mut fractions) = ([[Lanes([0u32; BATCH]); 2]; 2], [Lanes::ZERO; 2]);
    for axis in 0..2 {
        let (count, stride, per_cell) = (grid.size()[axis], [1, grid.size().x][axis], grid.cell()[axis].recip());
        let [before_first, after_last] = if grid.is_tiled() { [count - 1, 0] } else { [0, count - 1] };
        for at in vectors(simd, points.len) {
            let mut place = points.axes[axis].get(simd, at);
            for half in &mut place {
                *half = ((*half - grid.origin()[axis]) * per_cell).max(0.0).min(f64::from(count));
            }
            let (far, fraction) = cell_and_fraction(simd, place, 1.0, 0.5);
            sides[axis][0].set(simd, at, far.simd_eq(0).select(U::<S>::splat(simd, before_first), far - 1) * stride);
            sides[axis][1].set(simd, at, far.simd_eq(count).select(U::<S>::splat(simd, after_last), far) * stride);
            fractions[axis].set(simd, at, fraction);
        }
    }
    let mut channels = [Lanes::ZERO; 4];
    for quad in 0..points.len.div_ceil(4).min(BATCH / 4) {
        let mut block = [f32x4::splat(simd, 0.0); 4];
        for (index, lane) in (4 * quad..4 * quad + 4).enumerate() {
            let mut rows = [f32x4::splat(simd, 0.0); 2];
            for row in 0..2 {
                let left = f32x4::load_array_ref(simd, &texels[(sides[1][row][lane] + sides[0][0][lane]) as usize]);
                let right = f32x4::load_array_ref(simd, &texels[(sides[1][row][lane] + sides[0][1][lane]) as usize]);
                rows[row] = (right - left).mul_add(fractions[0][lane], left);
            }
            block[index] = (rows[1] - rows[0]).mul_add(fractions[1][lane], rows[0]);
        }
        for (channel, lanes) in channels.iter_mut().zip(transpose(block)) {
            lanes.store_slice(&mut channel[4 * quad..4 * quad + 4]);
        }
    }
    channels
}

#[inline(always)]
fn keep_out<S: Simd>(simd: S, scene: &Scene, near: &Near, len: usize, out: &mut [Lanes]) {
    for at in vectors(simd, len) {
        let (distance, normal) =
            (near.distance.get(simd, at), [near.normal[0].get(simd, at), near.normal[1].get(simd, at)]);
        let mut velocity = [out[0].get(simd, at), out[1].get(simd, at)];
        if scene.current.is_some() {
            let closeness = distance.mul_add(-scene.glide().recip() as f32, 1.0).max(0.0);
            let inward = velocity[0].mul_add(normal[0], velocity[1] * normal[1]).min(0.0) * closeness;
            velocity = [velocity[0] - normal[0] * inward, velocity[1] - normal[1] * inward];
        }
        for axis in 0..2 {
            out[axis].set(simd, at, distance.simd_gt(0.0).select(velocity[axis], splat(simd, 0.0)));
        }
    }
}
