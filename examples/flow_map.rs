//! Bakes a river that parts around two rocks, as `river.png` with its sidecar.

use eddyline::{Backend, Curl, Flow, FlowMap, FlowSpec, Grid, Shape, Uniform, formats};

fn main() -> eddyline::Result<()> {
    let mut river = FlowSpec::default();
    river.uniform.push(Uniform::new([1.5, 0.0]));
    river.curl.push(Curl::new(8.0, 0.2));
    let rocks = [
        Shape::circle([40.0, 30.0], 6.0).into(),
        Shape::rect([80.0, 36.0], [88.0, 48.0]).into(),
    ];

    let grid = Grid::new([1024, 512], [0.0, 0.0], [128.0, 64.0])?;
    let backend = Backend::cpu();
    let flow = Flow::new(&river, &rocks, &grid, 7, &backend)?;
    let map = FlowMap::bake(&flow, &backend, 0.0)?;
    formats::write_flow_map(
        "river.png",
        &map.velocity(),
        &grid,
        flow.max_speed(),
        &Default::default(),
    )?;
    println!(
        "wrote river.png: full scale {:.2} m/s, {:.2}% clipped",
        flow.max_speed(),
        100.0 * map.clipped_share()
    );
    Ok(())
}
