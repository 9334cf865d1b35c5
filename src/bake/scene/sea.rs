//! How fine a sea's mesh must be.

use glam::{DVec2, Vec3, Vec3Swizzles};

use crate::{Backend, Grid, Ocean, Result};

/// The mesh is refined until it is this near the surface, in metres. That leaves room under a millimetre
/// for the places and the times that are not tried.
const MAX_GAP: f64 = 7e-4;
const TIMES: [f64; 3] = [0.0, 3.7, 11.3];
const TRIED_CELLS: u32 = 2000;

/// The cells of the coarsest mesh over `ground` that keeps to the surface, or of the finest that is allowed.
pub(super) fn lattice(
    ocean: &Ocean,
    ground: &Grid,
    max_triangles: usize,
    notes: &mut Vec<String>,
) -> Result<Grid> {
    let extent = ground.extent().xy();
    let ocean = ocean.without_lingering_foam();
    let most = (max_triangles / 2) as f64;
    let mut cells = most.min(1024.0);
    loop {
        let across = (cells * extent.x / extent.y)
            .sqrt()
            .clamp(1.0, cells)
            .floor();
        let size = DVec2::new(across, (cells / across).floor()).as_uvec2();
        let lattice = Grid::new(size, ground.origin().xy(), extent)?;
        let gap = gap(&ocean, &lattice)?;
        if gap <= MAX_GAP {
            return Ok(lattice);
        }
        if cells >= most {
            notes.push(format!(
                "the sea's vertices are on its surface, and its {} triangles are up to about {:.0} mm \
                 off between them. For less, raise `request.triangles`, take a smaller grid.extent, or \
                 drop the finest waves with ocean.shortest",
                2 * size.element_product(),
                (1e3 * gap).ceil()
            ));
            return Ok(lattice);
        }
        // On smooth waves the gap goes as a cell's area.
        cells = (cells * (1.1 * gap / MAX_GAP).min(16.0)).min(most);
    }
}

/// The largest height between the middle of a triangle's edge and the surface, in some of the cells.
fn gap(ocean: &Ocean, lattice: &Grid) -> Result<f64> {
    // The R₂ sequence (Roberts, 2018) spreads them evenly.
    const STRIDE: DVec2 = DVec2::new(0.754_877_666, 0.569_840_291);
    const EDGES: [[DVec2; 2]; 3] = [
        [DVec2::ZERO, DVec2::X],
        [DVec2::ZERO, DVec2::Y],
        [DVec2::X, DVec2::Y],
    ];
    let size = lattice.size().xy().as_dvec2();
    let cells = (0..TRIED_CELLS).map(|index| ((f64::from(index) * STRIDE).fract() * size).floor());
    let ends: Vec<_> = cells
        .flat_map(|cell| {
            EDGES
                .as_flattened()
                .iter()
                .map(move |end| lattice.ground(cell + end))
        })
        .collect();
    let cpu = Backend::cpu();
    let mut gap = 0.0_f64;
    for time in TIMES {
        let surface = ocean.sample(&cpu, &ends, time)?;
        let moved = ends.iter().zip(surface.samples());
        let moved: Vec<_> = moved
            .map(|(rest, sample)| rest.extend(0.0).xzy() + Vec3::from_slice(sample).as_dvec3())
            .collect();
        let middles: Vec<_> = moved
            .as_chunks()
            .0
            .iter()
            .map(|&[a, b]| a.midpoint(b))
            .collect();
        let ground: Vec<_> = middles.iter().map(|middle| middle.xz()).collect();
        let waters = ocean.query(&cpu, &ground, time)?;
        for (middle, water) in middles
            .iter()
            .zip(waters)
            .filter(|(_, water)| !water.folded)
        {
            gap = gap.max((middle.y - f64::from(water.height)).abs());
        }
    }
    Ok(gap)
}
