//! Bakes a tile of water that loops every six seconds, as `water.glb`.

use eddyline::{Backend, Crest, Gerstner, Grid, Mesh, Ocean, OceanSpec, Sea, formats};

fn main() -> eddyline::Result<()> {
    const FPS: f64 = 10.0;
    let mut spec = OceanSpec::default();
    spec.loop_period = Some(6.0);
    spec.gerstner = vec![
        Gerstner::new(14.0, 0.4, 20.0),
        Gerstner::new(6.0, 0.15, -40.0),
    ];
    spec.crest = vec![Crest::new(0.9, 0.08, 2.1, 80.0)];

    let grid = Grid::new([96, 96], [0.0, 0.0], [42.0, 42.0])?.tiled();
    let mesh = Mesh::grid(&grid)?;
    let mut sea = Sea::new(&Ocean::new(&spec, &grid, 0)?, &Backend::cpu(), &mesh)?;
    let frames = (0..60)
        .map(|frame| sea.frame(f64::from(frame) / FPS).cloned())
        .collect::<Result<Vec<_>, _>>()?;
    formats::write_mesh_animation("water.glb", &mesh, &frames, FPS, true)?;
    println!(
        "wrote water.glb: {} vertices, {} frames",
        mesh.positions().len(),
        frames.len()
    );
    Ok(())
}
