//! The structs of `shaders/kernels/birth.wgsl` and `terrain.wgsl`, and an emitter's table.

use glam::{DVec2, DVec3, UVec3};

use crate::flow::gpu::tables::Map;
use crate::gpu::{Domain, Fixed, shader_struct};
use crate::math::Bezier;
use crate::particles::schedule;
use crate::particles::shell::{Facet, Shell};
use crate::particles::source::{Source, Spawn, Way};
use crate::particles::space::Space;
use crate::particles::system::System;
use crate::particles::task::STEPS_AT_ONCE;
use crate::particles::track::Track;

shader_struct!(Terrain {
    domain: Domain,
    map: Map,
    start: u32,
    is_tiled: u32,
    wraps: u32,
    top: f32,
    cone_ratio: f32,
    cell: f32,
    _pad: [u32; 2]
});
shader_struct!(Physics {
    origin: Fixed,
    ground: Fixed,
    terrain: Terrain,
    river: Terrain,
    halves: [u32; 4],
    weights: [f32; 4],
    late_weights: [f32; 4],
    gravity: [f32; 3],
    drag: f32,
    skyward: [f32; 3],
    max_speed: f32,
    kick: [f32; 3],
    dt: f32,
    bounce: f32,
    friction: f32,
    skin: f32,
    safe_distance: f32,
    sea_top: f32,
    steps: u32,
    sea_level: f32,
    _pad: u32,
    emissions: [Emission; STEPS_AT_ONCE],
});
shader_struct!(Emitter {
    origin: Fixed,
    goal: Fixed,
    colors: [[f32; 4]; 2],
    cell: [f32; 3],
    radius: f32,
    velocity: [f32; 3],
    spread: f32,
    table: [u32; 4],
    easings: [u32; 3],
    route: u32,
    sizes: [f32; 2],
    reach: f32,
    per_lifetime: f32,
    first: u32,
    rows: u32,
    rng: u32,
    interval: f32,
    spray: u32,
    table_start: u32,
    has_cells: u32,
    round_shell: u32,
    shell_radius: f32,
    facets: u32,
    sinking: f32,
    outward: f32,
});
shader_struct!(Emission {
    latest: u32,
    head: u32,
    newborn: u32,
    living: u32,
    since: [f32; 4]
});

impl Terrain {
    /// Adds its heights to the flow's words, if there is one.
    pub(super) fn append(
        terrain: Option<&crate::Terrain>,
        space: Space,
        scenery: &mut Vec<u32>,
    ) -> Self {
        let Some(terrain) = terrain else {
            return Self::default();
        };
        let start = scenery.len() as u32;
        scenery.extend_from_slice(bytemuck::cast_slice(terrain.heights()));
        let lattice = terrain.lattice();
        let inward =
            |ground: DVec2, height: f64| space.inward(DVec3::new(ground.x, height, ground.y));
        let grid = terrain.grid();
        let size = UVec3::new(lattice.size[0] as u32, lattice.size[1] as u32, 1);
        Self {
            domain: Domain::of_box(
                inward(grid.origin().truncate(), 0.0),
                inward(grid.extent().truncate(), 1.0),
            ),
            map: Map {
                rate: lattice.rate.as_vec2().into(),
                ..Map::new(inward(lattice.rate, 0.0), inward(lattice.shift, 0.0), size)
            },
            start,
            is_tiled: grid.is_tiled().into(),
            wraps: lattice.wraps.into(),
            top: terrain.range()[1] as f32,
            cone_ratio: terrain.cone_ratio() as f32,
            cell: terrain.cell() as f32,
            _pad: [0; 2],
        }
    }
}

impl Physics {
    pub(super) fn new(system: &System) -> Self {
        let stages =
            [0, 1, 2, 3].map(|index| system.stages.get(index).copied().unwrap_or_default());
        Self {
            ground: Fixed::new(DVec3::splat(system.ground.unwrap_or(0.0))),
            halves: stages.map(|stage| stage.halves as u32),
            weights: stages.map(|stage| stage.weights[0]),
            late_weights: stages.map(|stage| stage.weights[1]),
            gravity: system.gravity.as_vec3().into(),
            drag: system.drag as f32,
            skyward: system.skyward().as_vec3().into(),
            max_speed: system.max_speed as f32,
            dt: system.step as f32,
            bounce: system.bounce as f32,
            friction: system.friction as f32,
            skin: system.skin as f32,
            safe_distance: system.safe_distance as f32,
            sea_level: system
                .ocean
                .as_ref()
                .map_or(0.0, |(ocean, _)| ocean.level() as f32),
            sea_top: system.ocean.as_ref().map_or(0.0, |&(_, top)| top as f32),
            ..Self::default()
        }
    }
}

impl Emission {
    pub(super) fn new(
        schedule::Emission {
            latest,
            head,
            newborn,
            living,
            since,
            ..
        }: schedule::Emission,
    ) -> Self {
        Self {
            latest,
            head,
            newborn,
            living,
            since: [since as f32; 4],
        }
    }
}

/// Where an emitter's table is among the flow's words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Table {
    start: u32,
    /// Where its four lists end: its cells, its outline, a curve to be born on and one to follow,
    /// in points. A shell's facets follow.
    ends: [u32; 4],
}

impl Table {
    pub(super) fn append(source: &Source, scenery: &mut Vec<u32>) -> Self {
        let controls = |track: &Track| {
            track
                .pieces
                .iter()
                .flat_map(|&Bezier([a, b, c, d])| [a, b - a, c - a, d - a])
                .collect::<Vec<_>>()
        };
        let mut parts: [Vec<DVec3>; 5] = Default::default();
        if let Some(spawn_region) = &source.spawn.spawn_region {
            // The shader tells a region from given points by its having a cell.
            parts[0] = spawn_region
                .cells
                .as_ref()
                .map_or(vec![DVec3::ZERO; 2], |cells| cells.open.concat());
            parts[1] = spawn_region
                .outline
                .iter()
                .map(|vertex| vertex.extend(0.0))
                .collect();
            parts[2] = controls(&spawn_region.track);
            if let Some(Shell::Facets(facets)) = spawn_region.shell.as_deref() {
                let record = |it: &Facet| {
                    [
                        it.corner,
                        it.edges[0],
                        it.edges[1],
                        it.normal,
                        DVec3::new(it.chance.into(), it.alias.into(), 0.0),
                    ]
                };
                parts[4] = facets.iter().flat_map(record).collect();
            }
        }
        if let Some((Way::Path(track), _)) = &source.way {
            parts[3] = controls(track);
        }
        let start = scenery.len() as u32;
        scenery.extend(
            parts
                .iter()
                .flatten()
                .flat_map(|point| point.as_vec3().extend(0.0).to_array().map(f32::to_bits)),
        );
        Self {
            start,
            ends: [1, 2, 3, 4]
                .map(|count| parts[..count].iter().map(Vec::len).sum::<usize>() as u32),
        }
    }
}

/// The kinds of route, numbered as in `shaders/kernels/particles.wgsl`.
enum Route {
    Path = 1,
    Arc = 2,
}

impl Emitter {
    pub(super) fn new(source: &Source, spawn: &Spawn, table: Table) -> Self {
        let mut emitter = Self {
            colors: [source.color.from.into(), source.color.to.into()],
            velocity: spawn.velocity.as_vec3().into(),
            spread: source.spread as f32,
            outward: source.outward as f32,
            table: table.ends,
            easings: [
                source.size.easing as u32,
                source.color.easing as u32,
                source.way.as_ref().map_or(0, |way| way.1 as u32),
            ],
            sizes: [source.size.from as f32, source.size.to as f32],
            per_lifetime: source.per_lifetime as f32,
            first: source.first as u32,
            rows: source.schedule.rows,
            rng: source.rng.0,
            interval: source.schedule.interval as f32,
            spray: source.spray.into(),
            table_start: table.start,
            ..Self::default()
        };
        if let Some(spawn_region) = &spawn.spawn_region {
            emitter.origin = Fixed::new(spawn_region.origin);
            emitter.cell = spawn_region
                .cells
                .as_ref()
                .map_or(2.0 * spawn_region.half, |cells| cells.sides)
                .as_vec3()
                .into();
            emitter.has_cells = spawn_region.cells.is_some().into();
            emitter.radius = spawn_region.radius as f32;
            emitter.sinking = spawn_region.sinking as f32;
            match spawn_region.shell.as_deref() {
                Some(&Shell::Round { radius, dimensions }) => {
                    emitter.round_shell = dimensions as u32;
                    emitter.shell_radius = radius as f32;
                }
                Some(Shell::Facets(facets)) => emitter.facets = facets.len() as u32,
                None => {}
            }
        }
        match source.way {
            Some((Way::Path(_), _)) => emitter.route = Route::Path as u32,
            Some((Way::Arc { target, reach }, _)) => {
                emitter.route = Route::Arc as u32;
                emitter.goal = Fixed::new(target);
                emitter.reach = reach as f32;
            }
            None => {}
        }
        emitter
    }
}
