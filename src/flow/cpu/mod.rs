//! Flow in SIMD. The WGSL twin is `shaders/kernels/flow_field.wgsl`.

mod curl;
pub(super) mod curl_grid;
mod lookup;

use curl::{Workspace, curl_at_offsets, curl_at_points};
use curl_grid::{CurlGrid, CurlStrip};
use lookup::interpolate;

use crate::flow::cells::Cells;
use crate::flow::current::Current;
use crate::flow::solids::Solids;
use crate::flow::solids::cpu::deflect;
pub(crate) use crate::flow::walls::cpu::Near;
use crate::flow::{Flow, Moment, Scene, VORTEX_REACH};
use crate::simd::*;

/// What a batch's velocity needs besides its points.
pub(crate) struct Scratch {
    /// The obstacles near the points that were last sampled.
    pub near: Near,
    psi: [Lanes; 3],
    /// Working space for scattered points. It is made on first use, since a grid needs none.
    room: Option<Box<Workspace>>,
}

impl Default for Scratch {
    fn default() -> Self {
        Self {
            near: Near::ZERO,
            psi: [Lanes::ZERO; 3],
            room: None,
        }
    }
}

pub(super) struct FlowStrip<const D: usize> {
    points: Batch,
    curl: CurlStrip<D>,
    scratch: Scratch,
}

impl<const D: usize> Kernel<D> for CurlGrid<'_> {
    type Strip = FlowStrip<D>;
    type Scratch = Scratch;

    fn strip(&self, level: Level, columns: &Batch) -> Self::Strip {
        let mut points = columns.clone();
        points.place(level, &self.moment.scene.grid);
        FlowStrip {
            curl: self.strip(level, &points),
            points,
            scratch: Scratch::default(),
        }
    }

    fn row(
        &self,
        level: Level,
        FlowStrip {
            points,
            curl,
            scratch,
        }: &mut Self::Strip,
        row: Row,
        out: &mut [Lanes; D],
    ) {
        let scene = self.moment.scene;
        // A mask keeps the layers from being summed before they are sampled.
        if scene.has_masked_curl() {
            points.axes[1].fill(row.y);
            points.axes[2].fill(row.z);
            return velocity(level, self.moment, points, scratch, out);
        }
        self.row(level, curl, row, &mut scratch.psi, out);
        if !scene.is_curl_alone() {
            let place = glam::dvec3(0.0, row.y, row.z);
            let place = if scene.grid.is_tiled() {
                scene.grid.wrap(place)
            } else {
                place
            };
            (1..D).for_each(|axis| points.axes[axis].fill(place[axis]));
            add_the_rest(level, scene, points, &scratch.psi, &mut scratch.near, out);
        }
    }

    fn rows(&self, level: Level, strip: &mut Self::Strip, block: Block<D>) {
        if self.moment.scene.is_curl_alone() {
            self.rows(level, &mut strip.curl, block);
        } else {
            block.fill_by_rows(level, self, strip);
        }
    }

    fn points(
        &self,
        level: Level,
        scratch: &mut Scratch,
        points: &mut Batch,
        _: usize,
        out: &mut [Lanes; D],
    ) {
        velocity(level, self.moment, points, scratch, out);
    }

    fn offsets(
        &self,
        level: Level,
        Scratch { psi, room, .. }: &mut Scratch,
        offsets: &Offsets,
        out: &mut [Lanes; D],
    ) -> bool {
        let Some(lattices) = self
            .offset_lattices
            .as_ref()
            .filter(|it| it.can_take(level, offsets))
        else {
            return false;
        };
        *psi = [Lanes::ZERO; 3];
        curl_at_offsets(
            level,
            self.moment,
            (lattices, offsets),
            room.get_or_insert_default(),
            psi,
            out,
        );
        true
    }
}

/// The velocity at `points`, which on a tile are moved into it.
pub(crate) fn velocity(
    level: Level,
    moment: &Moment,
    points: &mut Batch,
    Scratch { near, psi, room }: &mut Scratch,
    out: &mut [Lanes],
) {
    points.place(level, &moment.scene.grid);
    *psi = [Lanes::ZERO; 3];
    curl_at_points(
        level,
        moment,
        points,
        room.get_or_insert_default(),
        psi,
        out,
    );
    if !moment.scene.is_curl_alone() {
        add_the_rest(level, moment.scene, points, psi, near, out);
    }
}

/// Takes `out` from the curl of open water to the whole velocity.
fn add_the_rest(
    level: Level,
    scene: &Scene,
    points: &Batch,
    psi: &[Lanes; 3],
    near: &mut Near,
    out: &mut [Lanes],
) {
    measure_scene(level, scene, points, near);
    let mut blobs = [Lanes::ZERO; 3];
    scene
        .blobs
        .iter()
        .for_each(|layer| layer.add(level, points, &mut blobs));
    match &scene.solids {
        Some(solids) => around_solids(level, (scene, solids), points, [psi, &blobs], near, out),
        None => among_walls(level, scene, points, [psi, &blobs], near, out),
    }
    if let Some(paint) = &scene.paint {
        let clearance = scene.has_obstacles().then_some(&near.distance);
        lay_paint(level, paint, points, clearance, out);
    }
}

/// Solids stay still, whatever is painted on them.
fn lay_paint(
    level: Level,
    paint: &Cells,
    points: &Batch,
    clearance: Option<&Lanes>,
    out: &mut [Lanes],
) {
    dispatch!(level, simd => {
        let texels = match out.len() {
            2 => interpolate::<_, 2>(simd, &paint.grid, &paint.values, points),
            _ => interpolate::<_, 3>(simd, &paint.grid, &paint.values, points),
        };
        for (out, own) in out.iter_mut().zip(&texels) {
            for at in vectors(simd, points.len) {
                let under = out.get(simd, at);
                let mut over = under.mul_add(-texels[3].get(simd, at) + 1.0, own.get(simd, at));
                if let Some(clearance) = clearance {
                    over = clearance.get(simd, at).simd_gt(0.0).select(over, under);
                }
                out.set(simd, at, over);
            }
        }
    });
}

/// For a 2D grid, or a volume with no solids.
fn among_walls(
    level: Level,
    scene: &Scene,
    points: &Batch,
    [psi, blobs]: [&[Lanes; 3]; 2],
    near: &Near,
    out: &mut [Lanes],
) {
    let near = scene.walls.as_ref().map(|_| near);
    dispatch!(level, simd => {
        if let Some(near) = near {
            apply_ramp(simd, near, &psi[0], points.len, out);
        }
        if !scene.blobs.is_empty() {
            for (out, part) in out.iter_mut().zip(blobs) {
                for at in vectors(simd, points.len) {
                    out.add(simd, at, part.get(simd, at));
                }
            }
        }
        add_steady(simd, scene, points, out, None);
        add_stored(simd, scene, points, out);
        if let Some(current) = &scene.current {
            add_current(simd, scene, current, points, out);
        }
        if let Some(near) = near {
            keep_out(simd, scene, near, points.len, out);
        }
    });
}

/// Fills `near`, if there are obstacles. The points must be placed.
pub(crate) fn measure(level: Level, flow: &Flow, points: &Batch, near: &mut Near) {
    measure_scene(level, &flow.scene, points, near);
}

fn measure_scene(level: Level, scene: &Scene, points: &Batch, near: &mut Near) {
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
    [psi, blobs]: [&[Lanes; 3]; 2],
    near: &Near,
    out: &mut [Lanes],
) {
    let mut steady = [Lanes::ZERO; 3];
    let mut swirl = Lanes::ZERO;
    if solids.deflects {
        dispatch!(level, simd => {
            add_steady(simd, scene, points, &mut steady, Some(&mut swirl))
        });
        deflect(level, solids, points, &swirl, &mut steady);
    }
    dispatch!(level, simd => add_stored(simd, scene, points, &mut steady));
    dispatch!(level, simd => {
        for at in vectors(simd, points.len) {
            let sliding =
                Triple::get(simd, &near.ramp_gradient, at).cross(Triple::get(simd, psi, at));
            let ramp = near.ramp.get(simd, at);
            let mut velocity =
                Triple::get(simd, out, at) * ramp + sliding + Triple::get(simd, &steady, at);
            if !scene.blobs.is_empty() {
                let blobs = Triple::get(simd, blobs, at);
                let normal = Triple::get(simd, &near.ramp_gradient, at).normalize();
                velocity = velocity + blobs + normal * (blobs.dot(normal) * (ramp - 1.0));
            }
            velocity
                .when(near.distance.get(simd, at).simd_gt(0.0), Triple::zero(simd))
                .set(simd, out, at);
        }
    });
}

#[inline(always)]
fn apply_ramp<S: Simd>(simd: S, near: &Near, psi: &Lanes, len: usize, out: &mut [Lanes]) {
    for at in vectors(simd, len) {
        let ramp = near.ramp.get(simd, at);
        let psi = psi.get(simd, at);
        let [x, y] = [out[0].get(simd, at), out[1].get(simd, at)];
        out[0].set(
            simd,
            at,
            x.mul_add(ramp, psi * near.ramp_gradient[1].get(simd, at)),
        );
        out[1].set(
            simd,
            at,
            y.mul_sub(ramp, psi * near.ramp_gradient[0].get(simd, at)),
        );
    }
}

/// Adds the drift and the vortices, and to `potential` the vortices' upright one.
#[inline(always)]
fn add_steady<S: Simd>(
    simd: S,
    scene: &Scene,
    points: &Batch,
    out: &mut [Lanes],
    mut potential: Option<&mut Lanes>,
) {
    for (axis, out) in out.iter_mut().enumerate() {
        for at in vectors(simd, points.len) {
            out.add(simd, at, splat(simd, scene.uniform[axis] as f32));
        }
    }
    // The ground's second axis is y in 2D and z in a volume.
    let second = out.len() - 1;
    if scene.vortices.is_empty() {
        return;
    }
    let [low, high] = points.bounds(simd).map(glam::DVec3::truncate);
    // A batch is bounded on its first two axes alone.
    let [low, high] = if second == 1 {
        [low, high]
    } else {
        [low.with_y(f64::MIN), high.with_y(f64::MAX)]
    };
    for vortex in scene.vortices_near(low, high) {
        let per_radius = vortex.radius.recip() as f32;
        for at in vectors(simd, points.len) {
            let x = points.axes[0].minus(simd, at, vortex.center.x) * per_radius;
            let y = points.axes[second].minus(simd, at, vortex.center.y) * per_radius;
            let taper = x
                .mul_add(x, y * y)
                .mul_add(-1.0 / 8.0, (VORTEX_REACH * VORTEX_REACH / 8.0) as f32)
                .max(0.0);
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
fn add_stored<S: Simd>(simd: S, scene: &Scene, points: &Batch, out: &mut [Lanes]) {
    if let Some(volume) = &scene.volume {
        let stored = interpolate::<S, 3>(simd, &volume.grid, &volume.values, points);
        for at in vectors(simd, points.len) {
            (Triple::get(simd, out, at) + Triple::get(simd, &stored, at)).set(simd, out, at);
        }
    }
}

#[inline(always)]
fn add_current<S: Simd>(
    simd: S,
    scene: &Scene,
    current: &Current,
    points: &Batch,
    out: &mut [Lanes],
) {
    let cells = interpolate::<S, 2>(simd, &scene.grid, &current.cells.texels, points);
    for at in vectors(simd, points.len) {
        let x = out[0].get(simd, at) + cells[0].get(simd, at);
        let y = out[1].get(simd, at) + cells[1].get(simd, at);
        let heading = [cells[2].get(simd, at), cells[3].get(simd, at)];
        let scale = heading[0]
            .mul_add(heading[0], heading[1] * heading[1])
            .max(0.25)
            .sqrt()
            .recip();
        let pull = x
            .mul_add(heading[0], y * heading[1])
            .mul_add(-scale, scene.floor as f32)
            .max(0.0)
            * scale;
        out[0].set(simd, at, heading[0].mul_add(pull, x));
        out[1].set(simd, at, heading[1].mul_add(pull, y));
    }
}

#[inline(always)]
fn keep_out<S: Simd>(simd: S, scene: &Scene, near: &Near, len: usize, out: &mut [Lanes]) {
    for at in vectors(simd, len) {
        let distance = near.distance.get(simd, at);
        let normal = [near.normal[0].get(simd, at), near.normal[1].get(simd, at)];
        let mut velocity = [out[0].get(simd, at), out[1].get(simd, at)];
        if scene.current.is_some() {
            let closeness = distance
                .mul_add(-scene.glide().recip() as f32, 1.0)
                .max(0.0);
            let inward = velocity[0]
                .mul_add(normal[0], velocity[1] * normal[1])
                .min(0.0)
                * closeness;
            velocity = [
                velocity[0] - normal[0] * inward,
                velocity[1] - normal[1] * inward,
            ];
        }
        for axis in 0..2 {
            out[axis].set(
                simd,
                at,
                distance
                    .simd_gt(0.0)
                    .select(velocity[axis], splat(simd, 0.0)),
            );
        }
    }
}
