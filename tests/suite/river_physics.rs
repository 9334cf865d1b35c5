//! Rivers against closed forms. The one-dimensional cases and the bowl are those of Delestre and others
//! (2013), "SWASHES: a compilation of shallow water analytic solutions".

use std::f64::consts::TAU;

use eddyline::glam::DVec2;
use eddyline::{
    Backend, Grid, River, RiverEdge, RiverEdges, RiverMap, RiverSource, RiverSpec, Shape,
};

use crate::common::*;
use crate::rivers::*;

/// The error in depth, summed over the cells, as a share of the volume.
fn depth_error(water: &RiverMap, exact: impl Fn(DVec2) -> f64) -> f64 {
    let exact: Vec<_> = centers(water.grid()).map(exact).collect();
    let errors = channel(water.field(), 1).into_iter().zip(&exact);
    errors.map(|(got, exact)| (got - exact).abs()).sum::<f64>() / exact.iter().sum::<f64>()
}

/// A straight channel of 500 cells, two wide.
struct Flume {
    axis: usize,
    grid: Grid,
}

impl Flume {
    fn both_ways(length: f64) -> [Self; 2] {
        [[500, 2], [2, 500]].map(|size| Self {
            axis: usize::from(size[0] == 2),
            grid: Grid::new(
                size,
                [0.0; 2],
                size.map(|side| f64::from(side) * length / 500.0),
            )
            .unwrap(),
        })
    }

    /// The error of the steady flow of `discharge` m²/s, which ends at `level`.
    fn steady_error(
        &self,
        spec: RiverSpec,
        [discharge, level]: [f64; 2],
        bed: impl Fn(f64) -> f64,
        exact: impl Fn(f64) -> f64,
    ) -> f64 {
        let inflow = RiverEdge::Discharge(discharge * self.grid.extent()[1 - self.axis]);
        let outflow = RiverEdge::Level(level);
        let edges = match self.axis {
            0 => RiverEdges::all(WALLS).with_left(inflow).with_right(outflow),
            _ => RiverEdges::all(WALLS).with_top(inflow).with_bottom(outflow),
        };
        let spec = spec
            .with_edges(edges)
            .with_terrain(raster(&self.grid, |at| bed(at[self.axis])));
        let mean = river(&spec, &self.grid, &Backend::cpu()).mean().unwrap();
        depth_error(&mean, |at| exact(at[self.axis]))
    }
}

fn bump(x: f64) -> f64 {
    (0.2 - 0.05 * (x - 10.0).powi(2)).max(0.0)
}

fn critical_depth(discharge: f64) -> f64 {
    (discharge * discharge / G).cbrt()
}

fn energy(discharge: f64, depth: f64) -> f64 {
    depth + (discharge / depth).powi(2) / (2.0 * G)
}

/// The depth that has this specific energy, between the critical one and `far`.
fn bernoulli(discharge: f64, wanted: f64, mut far: f64) -> f64 {
    let mut near = critical_depth(discharge);
    for _ in 0..60 {
        let middle = near.midpoint(far);
        *(if energy(discharge, middle) > wanted {
            &mut far
        } else {
            &mut near
        }) = middle;
    }
    near
}

fn frictionless() -> RiverSpec {
    RiverSpec::default().with_roughness(0.0)
}

#[test]
fn subcritical_flow_dips_over_a_bump() {
    let exact = |x| bernoulli(4.42, energy(4.42, 2.0) - bump(x), 9.0);
    for flume in Flume::both_ways(25.0) {
        let error = flume.steady_error(frictionless(), [4.42, 2.0], bump, exact);
        below(error, 0.001, flume.axis);
    }
}

#[test]
fn a_hydraulic_jump_stands_where_momentum_puts_it() {
    const DISCHARGE: f64 = 0.18;
    let momentum = |depth: f64| DISCHARGE * DISCHARGE / depth + G * depth * depth / 2.0;
    let exact = |x: f64| {
        let from_crest = 0.2 + 1.5 * critical_depth(DISCHARGE) - bump(x);
        if x < 10.0 {
            return bernoulli(DISCHARGE, from_crest, 9.0);
        }
        let shooting = bernoulli(DISCHARGE, from_crest, 1e-4);
        let tailwater = bernoulli(DISCHARGE, energy(DISCHARGE, 0.33) - bump(x), 9.0);
        if momentum(shooting) > momentum(tailwater) {
            shooting
        } else {
            tailwater
        }
    };
    for flume in Flume::both_ways(25.0) {
        let error = flume.steady_error(frictionless(), [DISCHARGE, 0.33], bump, exact);
        below(error, 0.005, flume.axis);
    }
}

#[test]
fn friction_gives_macdonalds_profile() {
    const ROUGHNESS: f64 = 0.033;
    let exact =
        |x: f64| critical_depth(2.0) * (1.0 + 0.5 * (-16.0 * (x / 1000.0 - 0.5).powi(2)).exp());
    // The bed falls by what friction takes, less what the specific energy gives.
    let bed = |x: f64| {
        let slope = |x: f64| (ROUGHNESS * 2.0).powi(2) / exact(x).powf(10.0 / 3.0);
        let parts = (0..400).map(|part| slope(x + (1000.0 - x) * (f64::from(part) + 0.5) / 400.0));
        mean(parts) * (1000.0 - x) + energy(2.0, exact(1000.0)) - energy(2.0, exact(x))
    };
    for flume in Flume::both_ways(1000.0) {
        let spec = RiverSpec::default().with_roughness(ROUGHNESS);
        below(
            flume.steady_error(spec, [2.0, exact(1000.0)], bed, exact),
            0.005,
            flume.axis,
        );
    }
}

#[test]
fn a_dam_breaks_onto_a_dry_bed_as_ritter_says() {
    let celerity = (G * 0.005).sqrt();
    let exact = |x: f64| {
        (2.0 * celerity - (x - 5.0) / 6.0)
            .clamp(0.0, 3.0 * celerity)
            .powi(2)
            / (9.0 * G)
    };
    for backend in backends().iter() {
        for Flume { axis, grid } in Flume::both_ways(10.0) {
            let start = raster(&grid, |at| if at[axis] < 5.0 { 0.005 } else { 0.0 });
            let mut dam = river(
                &tank().with_roughness(0.0).with_start(start),
                &grid,
                backend,
            );
            let error = depth_error(&water_at_time(&mut dam, 6.0), |at| exact(at[axis]));
            below(error, 0.005, format_args!("{backend}, axis {axis}"));
        }
    }
}

#[test]
fn thackers_bowl_swings_three_times_and_keeps_its_water() {
    const DEPTH: f64 = 0.1;
    let amplitude = (1.0 - 0.8 * 0.8) / (1.0 + 0.8 * 0.8);
    let frequency = (8.0 * G * DEPTH).sqrt();
    let bed = |at: DVec2| DEPTH * (at.length_squared() - 1.0);
    let exact = |at: DVec2, time: f64| {
        let swell =
            f64::sqrt(1.0 - amplitude * amplitude) / (1.0 - amplitude * (frequency * time).cos());
        (DEPTH * (swell - 1.0 - at.length_squared() * (swell * swell - 1.0)) - bed(at)).max(0.0)
    };
    let grid = Grid::new([200; 2], [-2.0; 2], [4.0; 2]).unwrap();
    let spec = tank()
        .with_roughness(0.0)
        .with_terrain(raster(&grid, bed))
        .with_start(raster(&grid, |at| exact(at, 0.0)));
    let backends = backends();
    for backend in [
        Backend::cpu(),
        Backend::Gpu(gpus(&backends).next().unwrap().clone()),
    ] {
        let mut bowl = river(&spec, &grid, &backend);
        let volume = bowl.snapshot().unwrap().volume();
        for periods in [0.3, 1.5, 3.0] {
            let time = periods * TAU / frequency;
            let water = water_at_time(&mut bowl, time);
            below(
                depth_error(&water, |at| exact(at, time)),
                0.025,
                format_args!("{backend}, {periods}"),
            );
            below((water.volume() / volume - 1.0).abs(), 1e-6, &backend);
            assert!(channel(water.field(), 1).iter().all(|&depth| depth >= 0.0));
        }
    }
}

#[test]
fn a_lake_stays_at_rest_around_an_island_at_any_altitude() {
    let grid = Grid::new([45, 37], [0.0; 2], [30.0, 20.0]).unwrap();
    for backend in backends().iter() {
        for altitude in [0.0, 3000.0] {
            let island = |at: DVec2| 3.0 * (-at.distance_squared([14.0, 9.0].into()) / 20.0).exp();
            let ground = raster(&grid, |at| altitude + island(at) + 0.2 * at.x.sin());
            let sea = RiverEdges::all(WALLS).with_right(RiverEdge::Level(altitude + 1.7));
            let spec = tank()
                .with_terrain(ground)
                .with_level(altitude + 1.7)
                .with_edges(sea);
            let pier = Shape::rect([4.0, 4.0], [6.0, 9.0]).into();
            let mut lake = River::new(&spec, &[pier], &grid, backend).unwrap();
            let before = lake.snapshot().unwrap();
            let after = water_at_time(&mut lake, 20.0);
            assert_eq!(after.water_at([14.0, 9.0]).unwrap().depth, 0.0);
            below(depth_difference(&after, &before), 1e-5, backend);
            below(fastest(&after), 2e-5, backend);
        }
    }
}

#[test]
fn a_lake_outside_spills_over_a_broad_crest_at_two_thirds_of_its_head() {
    const HEAD: f64 = 0.9;
    let grid = Grid::new([120, 2], [0.0; 2], [30.0, 0.5]).unwrap();
    let edges = RiverEdges::all(WALLS)
        .with_left(RiverEdge::Level(1.0 + HEAD))
        .with_right(RiverEdge::Open);
    let weir = raster(&grid, |at| (-((at.x - 15.0) / 6.0).powi(2)).exp());
    let spec = tank()
        .with_roughness(0.0)
        .with_terrain(weir)
        .with_edges(edges);
    for backend in backends().iter() {
        let water = water_at_time(&mut river(&spec, &grid, backend), 90.0);
        let crest = water.water_at([15.0, 0.25]).unwrap();
        let exact = G.sqrt() * (HEAD / 1.5).powf(1.5);
        let discharge = f64::from(crest.depth * crest.velocity.x);
        below((discharge / exact - 1.0).abs(), 0.01, backend);
    }
}

#[test]
fn a_splash_dies_away_in_a_sea_with_no_friction() {
    let grid = Grid::new([45, 37], [0.0; 2], [22.5, 18.5]).unwrap();
    let bed = |at: DVec2| 0.7 * (3.0 * at.x).sin() * (4.0 * at.y + at.x).sin();
    let splash = |at: DVec2| 0.3 * (-at.distance_squared([18.0, 4.0].into()) / 4.0).exp();
    let spec = tank()
        .with_roughness(0.0)
        .with_terrain(raster(&grid, bed))
        .with_start(raster(&grid, |at| 1.0 - bed(at) + splash(at)))
        .with_edges(RiverEdges::all(RiverEdge::Level(1.0)));
    let mut sea = river(&spec, &grid, &Backend::cpu());
    let [early, late] = [5.0, 1000.0].map(|time| fastest(&water_at_time(&mut sea, time)));
    below(late, early / 5.0, "the fastest water");
}

#[test]
fn sources_drains_and_rain_add_up() {
    let grid = Grid::new([40, 30], [100.0, -50.0], [20.0, 15.0]).unwrap();
    let painted = raster(&grid, |at| {
        if at.y > -38.0 {
            (at.x - 100.0) / 20.0
        } else {
            0.0
        }
    });
    let spec = tank()
        .with_level(1.0)
        .with_edges(RiverEdges::all(WALLS).with_top(RiverEdge::Discharge(1.5)))
        .with_source(RiverSource::new(Shape::circle([105.1, -44.9], 0.01), 0.25))
        .with_source(RiverSource::new(
            Shape::rect([110.0, -60.0], [114.0, -45.0]),
            -2.0,
        ))
        .with_source(RiverSource::new(painted, 3.0))
        .with_source(RiverSource::rain(36.0));
    let exact = 300.0 + 8.0 * (1.5 + 0.25 - 2.0 + 3.0 + 300.0 * 1e-5);
    for backend in backends().iter() {
        let volume = water_at_time(&mut river(&spec, &grid, backend), 8.0).volume();
        below((volume / exact - 1.0).abs(), 1e-6, backend);
    }
}

#[test]
fn a_long_slope_runs_at_mannings_depth_and_leaves_an_open_edge_so() {
    let grid = Grid::new([200, 4], [0.0; 2], [400.0, 8.0]).unwrap();
    // The steepest is supercritical.
    for slope in [0.002, 0.006, 0.05] {
        let edges = RiverEdges::all(WALLS)
            .with_left(RiverEdge::Discharge(12.0))
            .with_right(RiverEdge::Open);
        let spec = RiverSpec::default()
            .with_terrain(raster(&grid, |at| -slope * at.x))
            .with_edges(edges);
        let mean = river(&spec, &grid, &Backend::cpu()).mean().unwrap();
        let normal = (1.5 * 0.03 / slope.sqrt()).powf(0.6);
        for x in [101.0, 251.0, 399.0] {
            let water = mean.water_at([x, 3.0]).unwrap();
            below(
                (f64::from(water.depth) / normal - 1.0).abs(),
                0.005,
                format_args!("{slope} at {x}"),
            );
            below(
                (f64::from(water.depth * water.velocity.x) / 1.5 - 1.0).abs(),
                0.005,
                slope,
            );
        }
    }
}

#[test]
fn ripples_from_a_rough_patch_die_away_in_a_uniform_current() {
    let grid = Grid::new([400, 16], [0.0; 2], [100.0, 4.0]).unwrap();
    for froude in [0.2, 0.5, 0.9, 1.5] {
        let speed = froude * G.sqrt();
        let slope = (0.01 * speed).powi(2);
        let patch = |at: DVec2| {
            if at.x < 10.0 {
                0.01 * (40.0 * at.x * at.y).sin()
            } else {
                0.0
            }
        };
        let end = if froude < 1.0 {
            RiverEdge::Level(1.0 - 100.0 * slope)
        } else {
            RiverEdge::Open
        };
        let spec = RiverSpec::default()
            .with_roughness(0.01)
            .with_terrain(raster(&grid, |at| patch(at) - slope * at.x))
            .with_edges(
                RiverEdges::all(WALLS)
                    .with_left(RiverEdge::Discharge(4.0 * speed))
                    .with_right(end),
            );
        let water = river(&spec, &grid, &Backend::cpu()).snapshot().unwrap();
        let across = (0..16).flat_map(|y| (320..400).map(move |x| (x, y)));
        let sway = worst(across.map(|(x, y)| water.field().at(x, y)[3].into()));
        below(sway, 0.005, froude);
    }
}

#[test]
fn a_pier_sheds_vortices_and_the_mean_flow_behind_it_runs_upstream() {
    const INTERVAL: f64 = 0.1;
    let grid = Grid::new([300, 80], [0.0; 2], [60.0, 16.0]).unwrap();
    let edges = RiverEdges::all(WALLS)
        .with_left(RiverEdge::Discharge(24.0))
        .with_right(RiverEdge::Level(1.5));
    let spec = RiverSpec::default().with_roughness(0.02).with_edges(edges);
    let pier = Shape::circle([14.0, 8.0], 1.0).into();
    let mut canal = River::new(&spec, &[pier], &grid, &Backend::cpu()).unwrap();
    let behind = canal.clone().mean().unwrap().water_at([15.6, 8.0]).unwrap();
    below(behind.velocity.x.into(), -0.05, "behind the pier");

    let sway: Vec<_> = (0..800)
        .map(|_| {
            canal
                .update(INTERVAL)
                .and_then(|()| canal.water_at([20.0, 8.0]))
                .unwrap()
                .velocity
                .y
        })
        .collect();
    assert!(
        worst(sway[..100].iter().map(|&it| it.into())) > 0.3,
        "it sheds from time zero"
    );
    let rises: Vec<_> = (1..sway.len())
        .filter(|&at| sway[at - 1] < 0.0 && sway[at] >= 0.0)
        .collect();
    let period = (rises[rises.len() - 1] - rises[0]) as f64 * INTERVAL / (rises.len() - 1) as f64;
    let strouhal = 2.0 / period;
    assert!((0.17..0.25).contains(&strouhal), "{strouhal}");
}

#[test]
fn foam_is_born_at_a_jump_and_fades_as_it_is_carried() {
    let grid = Grid::new([400, 2], [0.0; 2], [100.0, 0.5]).unwrap();
    let edges = RiverEdges::all(WALLS)
        .with_left(RiverEdge::Discharge(0.5))
        .with_right(RiverEdge::Level(1.25));
    let weir = raster(&grid, |at| (1.5 - 0.06 * (at.x - 30.0).powi(2)).max(0.0));
    let spec = RiverSpec::default()
        .with_roughness(0.01)
        .with_terrain(weir)
        .with_edges(edges);
    let mean = river(&spec, &grid, &Backend::cpu()).mean().unwrap();
    let at = |x: f64| mean.water_at([x, 0.25]).unwrap();
    assert_eq!(at(20.0).foam, 0.0, "in the pool above");
    assert!(at(36.0).foam > 0.1, "{:?}", at(36.0));
    // Upwind steps of one cell.
    let kept_per_cell = 1.0 / (1.0 + 0.25 / f64::from(at(39.0).velocity.x) / spec.foam.lifetime);
    below(
        (f64::from(at(41.0).foam / at(38.0).foam) / kept_per_cell.powi(12) - 1.0).abs(),
        0.03,
        "its fade",
    );
}
