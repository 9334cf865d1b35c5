//! Curl noise in SIMD at scattered points, before any wall has turned it.

use crate::flow::Moment;
use crate::noise::cpu::axis::{Axes, Weights};
use crate::noise::cpu::offsets::OffsetLattices;
use crate::noise::cpu::perlin::{Cell, DRAW_SCALE, Gradients, RandomGradients};
use crate::noise::evolution::Drift;
use crate::simd::*;

/// A batch in one octave's cells.
pub(super) struct Workspace {
    located: [Axes; 3],
    weights: [Weights; 3],
}

impl Default for Workspace {
    fn default() -> Self {
        Self {
            located: Default::default(),
            weights: [[[Lanes::ZERO; 4]; 2]; 3],
        }
    }
}

/// Overwrites `out` with the curl at `points`. If there are obstacles, it adds the potentials to
/// `psi`.
pub(super) fn curl_at_points(
    level: Level,
    moment: &Moment,
    points: &Batch,
    room: &mut Workspace,
    psi: &mut [Lanes; 3],
    out: &mut [Lanes],
) {
    Axes::load(&mut room.located[..out.len()], level, points);
    let locate = |located: &mut [Axes], octave: usize| {
        Axes::locate(
            located,
            level,
            &moment.scene.octaves[octave].lattice,
            points,
        )
    };
    let cells = |octaves| Cells {
        len: points.len,
        octaves,
        locate: &locate,
    };
    let scene = moment.scene;
    if !scene.has_masked_curl() {
        return curl(
            level,
            moment,
            &cells(0..scene.octaves.len()),
            room,
            psi,
            out,
        );
    }
    out.fill(Lanes::ZERO);
    for (octaves, weight) in &scene.curl_layers {
        let whole = [Lanes([1.0; BATCH]), Lanes::ZERO, Lanes::ZERO, Lanes::ZERO];
        let weight = weight
            .as_ref()
            .map_or(whole, |weight| weight.sample(level, points));
        let mut own = [[Lanes::ZERO; 3]; 2];
        let [own_psi, own_curl] = &mut own;
        curl(
            level,
            moment,
            &cells(octaves.clone()),
            room,
            own_psi,
            &mut own_curl[..out.len()],
        );
        add_weighted(level, &weight, &own, points.len, psi, out);
    }
}

/// Adds a layer's potentials times a `weight` to `psi`, and the curl of that to `out`.
fn add_weighted(
    level: Level,
    weight: &[Lanes; 4],
    [own_psi, own_curl]: &[[Lanes; 3]; 2],
    len: usize,
    psi: &mut [Lanes; 3],
    out: &mut [Lanes],
) {
    dispatch!(level, simd => {
        for at in vectors(simd, len) {
            let share = weight[0].get(simd, at);
            let mut potential = Triple::get(simd, own_psi, at);
            (Triple::get(simd, psi, at) + potential * share).set(simd, psi, at);
            // A 2D potential is the z part of a 3D one.
            if out.len() == 2 {
                potential.0.swap(0, 2);
            }
            let curl = Triple::get(simd, own_curl, at) * share
                + Triple::get(simd, &weight[1..], at).cross(potential);
            for (out, part) in out.iter_mut().zip(curl.0) {
                out.add(simd, at, part);
            }
        }
    });
}

/// As `curl_at_points`, at `offsets`, which `lattices` must be able to take.
pub(super) fn curl_at_offsets(
    level: Level,
    moment: &Moment,
    (lattices, offsets): (&OffsetLattices, &Offsets),
    room: &mut Workspace,
    psi: &mut [Lanes; 3],
    out: &mut [Lanes],
) {
    let locate = |located: &mut [Axes], octave: usize| {
        Axes::locate_offsets(located, level, &lattices.all[octave], offsets)
    };
    curl(
        level,
        moment,
        &Cells {
            len: offsets.len,
            octaves: 0..moment.scene.octaves.len(),
            locate: &locate,
        },
        room,
        psi,
        out,
    );
}

/// A batch's length, the octaves to sum, and what finds its cells in one.
struct Cells<'a> {
    len: usize,
    octaves: std::ops::Range<usize>,
    locate: &'a dyn Fn(&mut [Axes], usize),
}

fn curl(
    level: Level,
    moment: &Moment,
    cells: &Cells,
    room: &mut Workspace,
    psi: &mut [Lanes; 3],
    out: &mut [Lanes],
) {
    out.fill(Lanes::ZERO);
    match out {
        [x, y] => curl_2d(level, moment, cells, room, &mut psi[0], [x, y]),
        [x, y, z] => curl_3d(level, moment, cells, room, psi, [x, y, z]),
        _ => unreachable!("a grid has two dimensions or three"),
    }
}

fn curl_2d(
    level: Level,
    moment: &Moment,
    cells: &Cells,
    room: &mut Workspace,
    psi: &mut Lanes,
    [x, y]: [&mut Lanes; 2],
) {
    let located = room.located.first_chunk_mut::<2>().expect("three axes");
    for index in cells.octaves.clone() {
        let octave = &moment.scene.octaves[index];
        let drift = &moment.drifts[index][0];
        (cells.locate)(located, index);
        let scales =
            (octave.lattice.rate.with_z(1.0) * octave.lattice.amplitude * DRAW_SCALE).as_vec3();
        let sums = Sums {
            len: cells.len,
            scales: [scales.y, -scales.x, scales.z],
            lanes: [x, y, psi],
        };
        if drift.is_single() {
            sums.add_plane(level, located, RandomGradients::<false>::new(drift));
        } else {
            sums.add_plane(level, located, RandomGradients::<true>::new(drift));
        }
    }
}

/// One hash a corner feeds all three potentials.
fn curl_3d(
    level: Level,
    moment: &Moment,
    cells: &Cells,
    room: &mut Workspace,
    psi: &mut [Lanes; 3],
    mut out: [&mut Lanes; 3],
) {
    let Workspace { located, weights } = room;
    let with_value = moment.scene.has_obstacles() || moment.scene.has_masked_curl();
    for index in cells.octaves.clone() {
        let octave = &moment.scene.octaves[index];
        let drifts = &moment.drifts[index];
        (cells.locate)(located, index);
        weights
            .iter_mut()
            .zip(&*located)
            .for_each(|(weights, axes)| axes.weigh(level, cells.len, weights));
        let amplitude = octave.lattice.amplitude * DRAW_SCALE;
        let rates = (octave.lattice.rate * amplitude).as_vec3();
        for (part, (drift, psi)) in drifts.iter().zip(&mut *psi).enumerate() {
            let order @ [_, next, last] = [part, (part + 1) % 3, (part + 2) % 3];
            let [gains, loses] = out.get_disjoint_mut([next, last]).expect("different axes");
            let sums = Sums {
                len: cells.len,
                scales: [rates[last], -rates[next], amplitude as f32],
                lanes: [gains, loses, psi],
            };
            let axes = order.map(|axis| (&located[axis].hashes, &weights[axis]));
            let drift = &Drift {
                multipliers: drift.multipliers.map(|draw| order.map(|axis| draw[axis])),
                ..*drift
            };
            if drift.is_single() {
                sums.add_volume(
                    level,
                    axes,
                    RandomGradients::<false>::new(drift),
                    with_value,
                );
            } else {
                sums.add_volume(level, axes, RandomGradients::<true>::new(drift), with_value);
            }
        }
    }
}

/// Where a potential's derivatives along its last axis and the one before are added, and then its
/// value.
struct Sums<'a> {
    len: usize,
    scales: [f32; 3],
    lanes: [&'a mut Lanes; 3],
}

impl Sums<'_> {
    fn add_plane(self, level: Level, located: &[Axes; 2], drawn: impl Gradients) {
        dispatch!(level, simd => {
            let Self { len, scales, lanes } = self;
            #[expect(clippy::redundant_locals, reason = "a copy stays in registers")]
            let drawn = drawn;
            for at in vectors(simd, len) {
                let jet = Cell::new(simd, located, at).perlin(simd, drawn);
                lanes[0].add_scaled(simd, at, jet.gradient[1], scales[0]);
                lanes[1].add_scaled(simd, at, jet.gradient[0], scales[1]);
                lanes[2].add_scaled(simd, at, jet.value, scales[2]);
            }
        });
    }

    /// The potential points along the first of `axes`, so its derivative that way is never needed.
    /// Noise separates, as on a grid, and summing an axis at a time keeps few enough values to stay
    /// in registers.
    fn add_volume(
        self,
        level: Level,
        axes: [(&[Lanes<u32>; 2], &Weights); 3],
        drawn: impl Gradients,
        with_value: bool,
    ) {
        dispatch!(level, simd => {
            let Self { len, scales, lanes } = self;
            #[expect(clippy::redundant_locals, reason = "a copy stays in registers")]
            let drawn = drawn;
            #[expect(clippy::redundant_locals, reason = "a copy stays in registers")]
            let with_value = with_value;
            let [
                (own_hashes, [own, _]),
                (next_hashes, next),
                (last_hashes, last),
            ] = axes;
            for face in 0..2 {
                for at in vectors(simd, len) {
                    // On the face, and its rise along the last axis. Then their derivatives along
                    // the next.
                    let mut sums = [[splat(simd, -0.0); 2]; 2];
                    for edge in 0..2 {
                        let hash =
                            last_hashes[face].get(simd, at) ^ next_hashes[edge].get(simd, at);
                        let near = drawn.at::<_, 3>(simd, hash ^ own_hashes[0].get(simd, at));
                        let mut line = drawn.at::<_, 3>(simd, hash ^ own_hashes[1].get(simd, at));
                        for part in 0..3 {
                            let term = usize::from(part == 0);
                            line[part] = line[part].mul_add(
                                own[2 + term].get(simd, at),
                                near[part] * own[term].get(simd, at),
                            );
                        }
                        for order in 0..2 {
                            let of_value = next[order][2 * edge].get(simd, at);
                            let of_rise = next[order][2 * edge + 1].get(simd, at);
                            sums[order][0] =
                                line[1].mul_add(of_rise, line[0].mul_add(of_value, sums[order][0]));
                            sums[order][1] = line[2].mul_add(of_value, sums[order][1]);
                        }
                    }
                    for (sum, [along_next, along_last]) in
                        [[0, 1], [1, 0], [0, 0]].into_iter().enumerate()
                    {
                        if sum == 2 && !with_value {
                            break;
                        }
                        let [value, rise] = sums[along_next];
                        let weights = &last[along_last];
                        let total = value.mul_add(
                            weights[2 * face].get(simd, at),
                            rise * weights[2 * face + 1].get(simd, at),
                        );
                        lanes[sum].add_scaled(simd, at, total, scales[sum]);
                    }
                }
            }
        });
    }
}
