//! The cases for particles.

use glam::{DVec3, Vec4};

use super::scenes::{Built, Form, SEED, among_solids, among_walls, gerstner, open_water};
use super::task::Task;
use super::{Setting, patterns};
use crate::math::{Box3, Easing, Sphere};
use crate::{
    Backend, Curve, Emitter, Field, Flow, FlowSpec, Integrator, Motion, Ocean, OverLife,
    ParticleSpec, Raster, Region, River, RiverSpec, Route, Samples, Splash, Terrain, TriangleMesh,
    Vector,
};

fn stepping(setting: Setting, spec: ParticleSpec, flow: Flow, ocean: Option<Ocean>) -> Built {
    Ok(Task::Particles(spec.into(), flow, ocean, setting.origin()))
}

pub(super) fn tracers(setting: Setting, flow: Flow, integrator: Integrator) -> Built {
    let spec = ParticleSpec {
        integrator,
        step: 0.1,
        ..ParticleSpec::default()
    };
    stepping(
        setting,
        spec.starting_at(setting.samples(flow.grid(), Form::Points)),
        flow,
        None,
    )
}

/// Thrown from points that are clear of the solids.
fn thrown(setting: Setting, flow: &Flow, velocity: Vector, gravity: Vector) -> ParticleSpec {
    let all = setting.samples(flow.grid(), Form::Points);
    let dimensions = flow.grid().dimensions();
    let clear = all
        .positions()
        .filter(|&point| flow.clearance(point).is_none_or(|near| near.0 > 0.01));
    let coordinates = clear.flat_map(|point| {
        (point + setting.nudge)
            .to_array()
            .into_iter()
            .take(dimensions)
    });
    let points = Samples::of_coordinates(coordinates.collect(), dimensions);
    let emitter = vec![Emitter {
        velocity: Some(velocity),
        spread: 3.0,
        ..Emitter::burst(Region::Everywhere, 0)
    }];
    let spec = ParticleSpec {
        motion: Motion::Inertial,
        step: 0.1,
        gravity: Some(gravity),
        emitter,
        ..ParticleSpec::default()
    };
    spec.starting_at(points)
}

pub(super) fn flight(setting: Setting) -> Built {
    let flow = open_water(setting, 3)?;
    let spec = thrown(
        setting,
        &flow,
        [2.0, 3.0, 0.0].into(),
        [0.0, -9.81, 0.0].into(),
    );
    let spec = ParticleSpec {
        drag: 6.0,
        max_speed: Some(5.0),
        integrator: Integrator::Rk4,
        ..spec
    };
    stepping(setting, spec, flow, None)
}

pub(super) fn collisions_2d(setting: Setting) -> Built {
    let flow = among_walls(setting)?;
    let spec = thrown(setting, &flow, [4.0, 3.0].into(), [0.0, 2.0].into());
    stepping(
        setting,
        ParticleSpec {
            bounce: 0.5,
            friction: 0.2,
            ..spec
        },
        flow,
        None,
    )
}

pub(super) fn collisions_3d(setting: Setting) -> Built {
    let flow = among_solids(setting)?;
    let spec = thrown(
        setting,
        &flow,
        [2.0, -5.0, 0.0].into(),
        [0.0, -9.81, 0.0].into(),
    );
    let spec = ParticleSpec {
        ground: Some(setting.origin().y),
        bounce: 0.5,
        friction: 0.2,
        ..spec
    };
    stepping(setting, spec, flow, None)
}

/// They strike a saddle in the first step, and bounce off it.
pub(super) fn on_terrain(setting: Setting) -> Built {
    const SIDE: usize = 17;
    let flow = open_water(setting, 2)?;
    let height = |at: usize| ((at % SIDE) as f32 - 7.3) * ((at / SIDE) as f32 - 8.6) / 8.0;
    let heights = Field::new(&[SIDE; 2], 1, (0..SIDE * SIDE).map(height).collect())?;
    let heights = Raster::from(heights).on_corners();
    let terrain = Terrain::new(&heights, flow.grid())?;
    let ground = setting.samples(flow.grid(), Form::Points);
    let above = ground
        .positions()
        .flat_map(|at| [at.x, terrain.height_at(at.truncate()) + 0.3, at.y]);
    let points = Samples::of_coordinates(above.collect(), 3);
    let spec = ParticleSpec::default()
        .with_motion(Motion::Inertial)
        .with_step(0.1)
        .with_gravity([0.0, -9.81, 0.0])
        .with_bounce(0.5)
        .with_friction(0.2)
        .with_terrain(heights)
        .with_emitter(Emitter::burst(Region::Everywhere, 0).with_velocity([2.0, -6.0, 1.0]));
    stepping(setting, spec.starting_at(points), flow, None)
}

/// They land on a tilted sheet of running water, and then float on it.
pub(super) fn on_river(setting: Setting) -> Built {
    let grid = Setting {
        side: 64,
        ..setting
    }
    .grid(2)?;
    let slope = Field::new(&[2, 2], 1, vec![6.0, 1.0, 4.0, 0.0])?;
    let sheet = RiverSpec::default()
        .with_terrain(Raster::from(slope).on_corners())
        .with_start(Field::new(&[1, 1], 1, vec![3.0])?.into())
        .with_settle(3.0);
    let water = River::new(&sheet, &[], &grid, &Backend::cpu())?.snapshot()?;
    let flow = water.flow(&FlowSpec::default(), SEED, &Backend::cpu())?;
    let surface = water.surface()?;
    let ground = setting.samples(&grid, Form::Points);
    let above = ground
        .positions()
        .flat_map(|at| [at.x, surface.height_at(at.truncate()) + 0.4, at.y]);
    let points = Samples::of_coordinates(above.collect(), 3);
    let spec = ParticleSpec::default()
        .with_motion(Motion::Inertial)
        .with_step(0.1)
        .with_gravity([0.0, -9.81, 0.0])
        .with_river(Splash::Float)
        .with_emitter(Emitter::burst(Region::Everywhere, 0).with_velocity([1.0, -9.0, 0.0]));
    stepping(setting, spec.starting_at(points), flow, None)
}

/// They are thrown at a mesh, in still air.
pub(super) fn on_mesh(setting: Setting) -> Built {
    let mesh = patterns::octahedron(setting.origin() + 32.0, 30.0);
    let flow = Flow::new(
        &FlowSpec::default(),
        &[mesh.into()],
        &setting.grid(3)?,
        SEED,
        &Backend::cpu(),
    )?;
    let spec = thrown(
        setting,
        &flow,
        [2.0, -6.0, 1.0].into(),
        [0.0, -9.81, 0.0].into(),
    );
    stepping(
        setting,
        ParticleSpec {
            bounce: 0.5,
            friction: 0.2,
            ..spec
        },
        flow,
        None,
    )
}

/// A third each, from a sphere, a box and a mesh.
pub(super) fn shells(setting: Setting) -> Built {
    let at = |x, y, z| setting.origin() + DVec3::new(x, y, z);
    let mesh = patterns::octahedron(at(30.0, 20.0, 40.0), 12.0);
    let regions = [
        Region::Sphere(Sphere::new(at(9.0, 9.0, 9.0), 5.0)),
        Region::Box(Box3::new(at(0.0, 0.0, 0.0), at(4.0, 9.0, 20.0))),
        Region::Mesh(TriangleMesh::new(mesh.triangles().iter().copied())),
    ];
    let burst = |region| {
        Emitter::burst(region, u64::from(setting.side.pow(2)) / 3)
            .with_shell(true)
            .with_outward(20.0)
    };
    let spec = ParticleSpec {
        motion: Motion::Inertial,
        step: 0.1,
        emitter: regions.map(burst).to_vec(),
        ..ParticleSpec::default()
    };
    stepping(setting, spec, open_water(setting, 3)?, None)
}

/// A third each: a stream off a curve, followers of a path, and arcs.
pub(super) fn emitters(setting: Setting) -> Built {
    let (at, count) = (
        |x, y, z| setting.origin() + DVec3::new(x, y, z),
        f64::from(setting.side.pow(2)) / 3.0,
    );
    let points: Vec<Vector> = [at(2.0, 3.0, 1.0), at(20.0, 40.0, 9.0), at(60.0, 30.0, 50.0)]
        .map(Vector::from)
        .to_vec();
    let stream = |region, route| Emitter {
        route,
        size: OverLife::new(0.1, 2.0, Easing::InOutQuad),
        color: OverLife::new(Vec4::ONE, Vec4::new(0.2, 0.3, 0.4, 0.2), Easing::OutCubic),
        ..Emitter::stream(region, count / 0.15, 0.15)
    };
    let path = Route::Path {
        curve: Curve::CatmullRom,
        points: points.clone(),
        easing: Easing::OutBack,
    };
    let arc = Route::Arc {
        target: points[2],
        reach: 20.0,
        easing: Easing::InQuad,
    };
    let emitter = vec![
        Emitter {
            spread: 200.0,
            ..stream(Region::Curve(Curve::Bezier, points), None)
        },
        stream(
            Region::Box(Box3::new(at(0.0, 0.0, 0.0), at(4.0, 0.0, 4.0))),
            Some(path),
        ),
        stream(
            Region::Sphere(Sphere::new(at(9.0, 9.0, 9.0), 5.0)),
            Some(arc),
        ),
    ];
    let spec = ParticleSpec {
        motion: Motion::Inertial,
        step: 0.1,
        emitter,
        ..ParticleSpec::default()
    };
    stepping(setting, spec, open_water(setting, 3)?, None)
}

/// They land well inside the first step: at its very end, rounding would say whether they had.
pub(super) fn afloat(setting: Setting) -> Built {
    let flow = open_water(setting, 2)?;
    let gravity = Some([0.0, -9.81, 0.0].into());
    let ocean = Ocean::new(&gerstner(), flow.grid(), SEED)?;
    let ground = setting.samples(flow.grid(), Form::Points);
    let water = ocean.query_field(&Backend::cpu(), &ground, 0.0)?;
    let above = ground
        .positions()
        .zip(water.samples())
        .flat_map(|(at, water)| [at.x, f64::from(water[0]) + 0.4, at.y]);
    let points = Samples::of_coordinates(above.collect(), 3);
    let emitter = vec![Emitter {
        velocity: Some([1.0, -9.0, 0.0].into()),
        ..Emitter::burst(Region::Everywhere, 0)
    }];
    let spec = ParticleSpec {
        motion: Motion::Inertial,
        step: 0.1,
        gravity,
        drag: 1.0,
        ocean: Splash::Float,
        emitter,
        ..ParticleSpec::default()
    };
    stepping(setting, spec.starting_at(points), flow, Some(ocean))
}
