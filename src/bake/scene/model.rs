//! Triangles with their normals.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles, dvec3};

use crate::{Grid, Mesh, Obstacle, Result};

/// A mesh to draw. Its positions are from the scene's origin.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// On land and water, its UVs run from 0 to 1 over the grid, with the top row of a map at 0.
    pub mesh: Mesh,
    /// One for each vertex.
    pub normals: Vec<Vec3>,
}

impl Model {
    /// A vertex at each corner of the grid's cells, row by row, at the height that `height_at` gives.
    pub(super) fn lattice(
        grid: &Grid,
        origin: DVec3,
        height_at: &dyn Fn(DVec2) -> f32,
    ) -> Result<Self> {
        let flat = Mesh::grid(grid)?;
        let half = grid.cell().xy() / 2.0;
        let vertex = |position: &Vec3| {
            let point = (flat.origin() + position.as_dvec3()).xz();
            let rise = |step: DVec2| height_at(point + step) - height_at(point - step);
            let slope =
                Vec2::new(rise(half * DVec2::X), rise(half * DVec2::Y)) / (2.0 * half).as_vec2();
            let place = dvec3(point.x, height_at(point).into(), point.y) - origin;
            (
                place.as_vec3(),
                Vec3::new(-slope.x, 1.0, -slope.y).normalize(),
            )
        };
        let (positions, normals) = flat.positions().iter().map(vertex).unzip();
        let mesh = Mesh::new(
            origin,
            positions,
            flat.uvs().to_vec(),
            flat.triangles().to_vec(),
        )?;
        Ok(Self { mesh, normals })
    }

    /// With a side from each edge of its lattice, which has `size` cells, down to `base`.
    pub(super) fn with_sides(self, size: glam::UVec2, base: f32) -> Result<Self> {
        let Self { mesh, mut normals } = self;
        let mut positions = mesh.positions().to_vec();
        let mut uvs = mesh.uvs().to_vec();
        let mut triangles = mesh.triangles().to_vec();
        let index = |x: u32, y: u32| (y * (size.x + 1) + x) as usize;
        // Each runs to the right, as seen from outside.
        let sides: [(Vec<_>, _); 4] = [
            ((0..=size.x).map(|x| index(x, size.y)).collect(), Vec3::Z),
            (
                (0..=size.y).rev().map(|y| index(size.x, y)).collect(),
                Vec3::X,
            ),
            (
                (0..=size.x).rev().map(|x| index(x, 0)).collect(),
                Vec3::NEG_Z,
            ),
            ((0..=size.y).map(|y| index(0, y)).collect(), Vec3::NEG_X),
        ];
        for (edge, normal) in sides {
            let first = positions.len() as u32;
            for &top in &edge {
                positions.extend([positions[top], positions[top].with_y(base)]);
                // One texel colours a whole side, where the edge's own would be drawn out into stripes.
                uvs.extend([uvs[index(0, 0)]; 2]);
                normals.extend([normal; 2]);
            }
            for top in (first..).step_by(2).take(edge.len() - 1) {
                triangles.extend([[top, top + 1, top + 2], [top + 2, top + 1, top + 3]]);
            }
        }
        let mesh = Mesh::new(mesh.origin(), positions, uvs, triangles)?;
        Ok(Self { mesh, normals })
    }

    /// A volume's spheres, boxes and meshes.
    pub(super) fn of_solids(solids: &[Obstacle], origin: DVec3) -> Result<Self> {
        let corners: Vec<_> = solids.iter().flat_map(corners_of).collect();
        let positions = corners.iter().map(|(place, _)| (place - origin).as_vec3());
        let triangles = (0..corners.len() as u32)
            .step_by(3)
            .map(|at| [at, at + 1, at + 2]);
        Ok(Self {
            mesh: Mesh::new(
                origin,
                positions.collect(),
                vec![Vec2::ZERO; corners.len()],
                triangles.collect(),
            )?,
            normals: corners.iter().map(|(_, normal)| normal.as_vec3()).collect(),
        })
    }
}

/// Each corner of each triangle, with its normal.
fn corners_of(solid: &Obstacle) -> Vec<(DVec3, DVec3)> {
    const RINGS: u32 = 24;
    const QUAD: [[u32; 2]; 6] = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]];
    match solid {
        Obstacle::Sphere(sphere) => {
            let quads =
                (0..2 * RINGS).flat_map(|around| (0..RINGS).map(move |down| [around, down]));
            let corners =
                quads.flat_map(|[around, down]| QUAD.map(|[x, y]| [around + x, down + y]));
            corners
                .map(|[around, down]| {
                    let heading = DVec2::from_angle(TAU * f64::from(around) / f64::from(2 * RINGS));
                    let (out, up) = (PI * f64::from(down) / f64::from(RINGS)).sin_cos();
                    let normal = dvec3(out * heading.x, up, out * heading.y);
                    (sphere.center + sphere.radius * normal, normal)
                })
                .collect()
        }
        Obstacle::Box(cuboid) => {
            let face = |axis: usize, is_high: bool| {
                let [normal, across, along] = [0, 1, 2].map(|next| DVec3::AXES[(axis + next) % 3]);
                QUAD.map(|corner| {
                    let [x, y] = corner.map(f64::from);
                    let (share, outward) = match is_high {
                        true => (normal + x * across + y * along, normal),
                        false => (y * across + x * along, -normal),
                    };
                    (cuboid.min + share * (cuboid.max - cuboid.min), outward)
                })
            };
            (0..3)
                .flat_map(|axis| [face(axis, false), face(axis, true)])
                .flatten()
                .collect()
        }
        Obstacle::Mesh(mesh) => {
            let shaded = |&[a, b, c]: &[DVec3; 3]| {
                let normal = (b - a).cross(c - a).normalize_or(DVec3::Y);
                [a, b, c].map(|corner| (corner, normal))
            };
            mesh.triangles().iter().flat_map(shaded).collect()
        }
        _ => Vec::new(),
    }
}
