//! The tables of `shaders/kernels/flow_grid.wgsl`.

use glam::DVec3;

use crate::flow::Scene;
use crate::gpu::{Fixed, Tables, Tabulate};
use crate::noise::gpu::grid::OctaveTables;

/// The map `position * rate + shift`, from metres to texels from the first one's centre.
#[derive(Clone, Copy, Default)]
pub(super) struct TexelMap {
    pub rate: DVec3,
    pub shift: DVec3,
}

impl TexelMap {
    pub(super) fn of_mask(scene: &Scene) -> Self {
        let mask = scene.walls.as_ref().and_then(|walls| walls.mask.as_ref());
        mask.map(|mask| Self {
            rate: mask.rate.extend(0.0),
            shift: mask.shift.extend(0.0),
        })
        .unwrap_or_default()
    }

    pub(super) fn of_current(scene: &Scene) -> Self {
        Self::of_cells(
            scene
                .volume
                .as_ref()
                .map_or(&scene.grid, |volume| &volume.grid),
        )
    }

    pub(super) fn of_cells(grid: &crate::Grid) -> Self {
        Self {
            rate: grid.cell().recip(),
            shift: -grid.origin() / grid.cell() - 0.5,
        }
    }

    pub(super) fn of_size(self, size: glam::UVec3) -> super::tables::Map {
        super::tables::Map::new(self.rate, self.shift, size)
    }

    /// The texel, and the bits of the fraction.
    fn locate(self, axis: usize, coordinate: f64) -> [u32; 2] {
        /// Past the edge of any map, with room for the shader to add its taps.
        const MAX_TEXEL: f64 = (1 << 30) as f64;
        let place = (coordinate * self.rate[axis] + self.shift[axis]).clamp(-MAX_TEXEL, MAX_TEXEL);
        [
            place.floor() as i32 as u32,
            ((place - place.floor()) as f32).to_bits(),
        ]
    }
}

/// The octaves' tables. Then, on each axis, those of the coordinate and of its texels in the mask
/// and the current.
pub(super) struct FlowTables<'a> {
    octaves: OctaveTables<'a>,
    mask: TexelMap,
    current: TexelMap,
}

impl<'a> FlowTables<'a> {
    pub(super) fn new(scene: &'a Scene, max_run: usize) -> Self {
        let lattices = scene.octaves.iter().map(|octave| &octave.lattice).collect();
        Self {
            octaves: OctaveTables {
                lattices,
                grid: &scene.grid,
                max_run,
            },
            mask: TexelMap::of_mask(scene),
            current: TexelMap::of_current(scene),
        }
    }

    /// The two words of each coordinate, then two for its texel in each map.
    fn sites(&self, axis: usize, coordinates: &[f64]) -> Vec<[u32; 6]> {
        let site = |coordinate: f64| {
            let Fixed { whole, fraction } = Fixed::new(DVec3::X * coordinate);
            bytemuck::cast([
                [whole[0], fraction[0]],
                self.mask.locate(axis, coordinate),
                self.current.locate(axis, coordinate),
            ])
        };
        self.octaves
            .placed(axis, coordinates)
            .into_iter()
            .map(site)
            .collect()
    }
}

impl Tabulate for FlowTables<'_> {
    fn key(&self) -> Vec<u64> {
        let maps = [
            self.mask.rate,
            self.mask.shift,
            self.current.rate,
            self.current.shift,
        ];
        let mut key = self.octaves.key();
        key.extend(
            maps.iter()
                .flat_map(|vector| vector.to_array().map(f64::to_bits)),
        );
        key
    }

    fn records(&self) -> usize {
        self.octaves.records() + 2
    }

    fn tables(&self, axes: [&[f64]; 3]) -> Tables {
        let mut tables = self.octaves.tables(axes);
        for (axis, records) in [(0, &mut tables.of_columns), (2, &mut tables.of_slices)] {
            let sites = self.sites(axis, axes[axis]);
            records.extend(
                sites
                    .iter()
                    .map(|&[whole, fraction, ..]| [whole, fraction, 0, 0]),
            );
            records.extend(sites.iter().map(|&[_, _, texels @ ..]| texels));
        }
        let rows = self.sites(1, axes[1]);
        tables
            .of_rows
            .extend((0..6).flat_map(|word| rows.iter().map(move |site| site[word])));
        tables
    }
}
