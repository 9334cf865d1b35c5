//! A mesh's signed distance field.
//!
//! Nodes beside a triangle find their nearest point exactly. Sweeps then pass those points on to the
//! other nodes (Danielsson, "Euclidean Distance Mapping", 1980).

use std::sync::Arc;

use glam::{DVec3, IVec3, USizeVec3, Vec3, Vec3A, Vec4};

use super::inside::inside;
use crate::math::Voxels;
use crate::parallel::for_each_chunk;
use crate::{Result, TriangleMesh, check};

const DEFAULT_RESOLUTION: u32 = 64;
/// The field reaches this share of the mesh's longest side past it: as far as a flow feels a ball.
const MARGIN: f64 = 0.3125;
/// The lattice is off the mesh's middle by this many cells, so that its rays miss the edges and the
/// faces of a regular shape.
const OFF_CENTER: DVec3 = DVec3::new(0.0137, 0.0071, 0.0213);
/// A node finds a triangle's nearest point exactly if it is within this many cells of it.
const EXACT_BAND: f64 = 1.75;

#[derive(Debug)]
pub(crate) struct MeshDistance {
    /// The middle of the `voxels`, which hold metres.
    pub center: DVec3,
    pub voxels: Voxels,
    /// Half the sides of the box around the mesh.
    pub half: DVec3,
    /// No ramp around it may be wider than this, in metres.
    pub margin: f64,
    /// The share of the rays along some axis that went through a hole.
    pub open_share: f64,
}

/// The nearest point of the surface that a node knows of, in cells.
#[derive(Clone, Copy)]
struct Nearest {
    point: Vec3,
    square: f32,
    /// `None` where it lies on the cap over a hole.
    triangle: Option<u32>,
}

impl MeshDistance {
    /// It is worked out once for a mesh and its clones.
    pub(super) fn of(mesh: &TriangleMesh) -> Result<Arc<Self>> {
        if let Some(known) = mesh.distance.get() {
            return Ok(known.clone());
        }
        let distance = Arc::new(Self::new(mesh)?);
        Ok(mesh.distance.get_or_init(|| distance).clone())
    }

    fn new(mesh: &TriangleMesh) -> Result<Self> {
        let resolution = mesh.resolution.unwrap_or(DEFAULT_RESOLUTION);
        check::within("resolution", resolution, 8..=256)?;
        let [low, high] = mesh.checked_bounds()?;
        let longest = (high - low).max_element();
        check::that(
            longest >= 1e-3,
            "mesh",
            "is under a millimetre across; give it a scale",
        )?;
        let cell = longest / f64::from(resolution);
        let size = (((high - low + 2.0 * MARGIN * longest) / cell).ceil() + 4.0).as_usizevec3();
        check::memory(size.element_product(), 32, "cells around a mesh")?;
        let center = low.midpoint(high) + cell * OFF_CENTER;
        let in_cells = |point: DVec3| (point - center) / cell + (size.as_dvec3() - 1.0) / 2.0;
        let triangles: Vec<_> = mesh
            .triangles()
            .iter()
            .map(|corners| corners.map(in_cells))
            .collect();

        let inside = inside(&triangles, size)?;
        let mut nearest = beside_triangles(&triangles, size);
        cap_holes(&mut nearest, &inside.nodes, size);
        for direction in [1, -1, 1, -1] {
            sweep(&mut nearest, size, direction);
        }
        let distance = |(index, own): (usize, &Nearest)| {
            let node = node_at(index, size).as_dvec3();
            let point = own.triangle.map_or(own.point.as_dvec3(), |it| {
                nearest_point(&triangles[it as usize], node)
            });
            (node.distance(point) * if inside.nodes[index] { -cell } else { cell }) as f32
        };
        let distances = nearest.iter().enumerate().map(distance).collect();
        Ok(Self {
            center,
            voxels: Voxels::new(size.as_uvec3(), DVec3::splat(cell.recip()), distances),
            half: (high - low) / 2.0,
            margin: MARGIN * longest,
            open_share: inside.open_share,
        })
    }

    /// In metres.
    pub(crate) fn cell(&self) -> f64 {
        self.voxels.rate.x.recip()
    }

    /// Half the sides of the box that the voxels cover.
    fn covered(&self) -> DVec3 {
        (self.voxels.size.as_dvec3() / 2.0 - 1.0) * self.cell()
    }

    /// The signed distance at `offset` from the centre, and its gradient. Past the voxels it is less
    /// than the true one.
    pub(crate) fn gap(&self, offset: DVec3) -> (f64, DVec3) {
        let (distance, gradient) = self.voxels.at(offset);
        let past = offset - offset.clamp(-self.covered(), self.covered());
        if past == DVec3::ZERO {
            return (distance, gradient);
        }
        let gap = distance.hypot(past.length());
        (gap, (distance * gradient + past) / gap)
    }

    /// The same in `f32`, as one vector.
    #[inline]
    pub(crate) fn gap_single(&self, offset: Vec3A) -> Vec4 {
        let inner = self.voxels.at_single(offset);
        let covered = self.covered().as_vec3a();
        let past = offset - offset.clamp(-covered, covered);
        if past == Vec3A::ZERO {
            return inner;
        }
        let gap = (inner.x * inner.x + past.length_squared()).sqrt();
        Vec4::from((
            gap,
            (inner.x * Vec3A::new(inner.y, inner.z, inner.w) + past) / gap,
        ))
    }
}

fn node_at(index: usize, size: USizeVec3) -> USizeVec3 {
    USizeVec3::new(index, index / size.x, index / (size.x * size.y)) % size
}

fn beside_triangles(triangles: &[[DVec3; 3]], size: USizeVec3) -> Vec<Nearest> {
    let unknown = Nearest {
        point: Vec3::splat(1e9),
        square: f32::MAX,
        triangle: None,
    };
    let mut nearest = vec![unknown; size.element_product()];
    for_each_chunk(&mut nearest, size.x * size.y, &|z, slice| {
        for (index, corners @ &[a, b, c]) in triangles.iter().enumerate() {
            let low = (a.min(b).min(c) - EXACT_BAND).as_usizevec3() + 1;
            let high = (a.max(b).max(c) + EXACT_BAND).as_usizevec3();
            if !(low.z..=high.z).contains(&z) {
                continue;
            }
            let normal = (b - a).cross(c - a).normalize_or_zero();
            for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
                let node = USizeVec3::new(x, y, z).as_dvec3();
                if normal == DVec3::ZERO || normal.dot(node - a).abs() > EXACT_BAND {
                    continue;
                }
                let point = nearest_point(corners, node);
                let square = node.distance_squared(point) as f32;
                let own = &mut slice[y * size.x + x];
                if square < own.square {
                    *own = Nearest {
                        point: point.as_vec3(),
                        square,
                        triangle: Some(index as u32),
                    };
                }
            }
        }
    });
    nearest
}

/// Where the inside ends with no triangle near, the surface passes halfway between the two nodes.
fn cap_holes(nearest: &mut [Nearest], is_inside: &[bool], size: USizeVec3) {
    for stride in [1, size.x, size.x * size.y] {
        for low in
            (0..nearest.len() - stride).filter(|&low| is_inside[low] != is_inside[low + stride])
        {
            let pair = [low, low + stride];
            let is_far = |own: &Nearest| own.triangle.is_none() || own.square > 1.0;
            if pair.iter().any(|&index| is_far(&nearest[index])) {
                let point = (node_at(low, size) + node_at(low + stride, size)).as_vec3() / 2.0;
                for index in pair
                    .into_iter()
                    .filter(|&index| nearest[index].square > 0.25)
                    .collect::<Vec<_>>()
                {
                    nearest[index] = Nearest {
                        point,
                        square: 0.25,
                        triangle: None,
                    };
                }
            }
        }
    }
}

/// Each node tries the points of the 13 neighbours that come before it in `direction`.
fn sweep(nearest: &mut [Nearest], size: USizeVec3, direction: i32) {
    let strides = IVec3::new(1, size.x as i32, (size.x * size.y) as i32);
    let steps = (0..13)
        .map(|index| direction * (IVec3::new(index, index / 3, index / 9) % 3 - 1).dot(strides));
    let steps: Vec<_> = steps.collect();
    for turn in 0..nearest.len() {
        let index = if direction > 0 {
            turn
        } else {
            nearest.len() - 1 - turn
        };
        let node = node_at(index, size).as_vec3();
        let mut best = nearest[index];
        // A step off a row's end lands on another row. Its point is as real, and is only farther.
        for other in steps
            .iter()
            .filter_map(|&step| nearest.get(index.wrapping_add_signed(step as isize)))
        {
            let square = node.distance_squared(other.point);
            if square < best.square {
                best = Nearest { square, ..*other };
            }
        }
        nearest[index] = best;
    }
}

/// The triangle must have an area.
fn nearest_point(&[a, b, c]: &[DVec3; 3], point: DVec3) -> DVec3 {
    let normal = (b - a).cross(c - a);
    let edges = [(a, b), (b, c), (c, a)];
    if edges
        .iter()
        .all(|&(start, end)| (end - start).cross(point - start).dot(normal) >= 0.0)
    {
        return point - (point - a).project_onto(normal);
    }
    let on_edges = edges.map(|(start, end)| {
        let along = (point - start).dot(end - start) / start.distance_squared(end);
        start.lerp(end, along.clamp(0.0, 1.0))
    });
    let nearer = |best: DVec3, other: DVec3| {
        if point.distance_squared(other) < point.distance_squared(best) {
            other
        } else {
            best
        }
    };
    on_edges.into_iter().fold(a, nearer)
}
