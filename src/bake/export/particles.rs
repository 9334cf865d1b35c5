//! Particles for an engine with no compute shaders: the host's side of `shaders/scene/particles.wgsl`.

use glam::{DVec3, Vec3, Vec3Swizzles};

use super::files::Usage;
use super::shaders::translated;
use super::{Export, listed};
use crate::bake::scene::{Body, ParticleField};
use crate::bake::shader::{Language, Source};
use crate::formats::packing::{Packing, Scale};
use crate::formats::{Encoding, write_volume};
use crate::gpu::shader_struct;
use crate::{
    Backend, Bounds, Field, Flow, Grid, Motion, ParticleSpec, Particles, Result, Splash, wgsl,
};

const MAX_ROWS: f64 = 100_000.0;
/// Texels in a row of the table of births.
const BIRTHS_WIDTH: usize = 512;
/// Stands for a time or a speed with no limit.
const ENDLESS: f64 = 1e15;

shader_struct!(Emitter {
    first_color: [f32; 4],
    last_color: [f32; 4],
    sizes: [f32; 2],
    easings: [u32; 2],
    lifetime: f32,
    end: f32,
    _pad: [u32; 2]
});

impl Export<'_> {
    /// Writes the textures, with the field in `volume`. Gives the functions, and how many rows there are.
    pub(super) fn add_particles(
        &self,
        field: &ParticleField,
        volume: &str,
        language: Language,
    ) -> Result<(String, usize)> {
        self.context.note(
            "the engine steps the particles 60 times a second, through the flow as it is at time zero, \
             so their paths differ from those of `eddyline particles`",
        );
        if !field.spec.impulse.is_empty() {
            self.context
                .warn("left out [[particles.impulse]], which needs compute shaders");
        }
        let (emitters, mut births) = self.births(field)?;
        let rows = births.len() / 2;
        births.resize(births.len().max(1).next_multiple_of(BIRTHS_WIDTH), [0.0; 4]);
        let births = Field::of_samples(
            vec![births.len() / BIRTHS_WIDTH, BIRTHS_WIDTH],
            births.into_iter(),
        );
        self.files
            .add_texture("particles/births.exr", &births, Usage::Table)?;
        let floor = field.floor.map(|texel| [texel[0], texel[1], 0.0]);
        self.files
            .add_texture("particles/floor.exr", &floor, Usage::Table)?;
        let grid = grid_of_texture(&field.flow);
        write_volume(
            &self.files.sink,
            volume.as_ref(),
            &velocities_and_gaps(&field.flow, &grid)?,
        )?;

        let rides_sea =
            self.scene.bodies.len() == 1 && (field.is_flat() || field.spec.ocean == Splash::Float);
        let ocean = self
            .scene
            .bodies
            .iter()
            .find_map(Body::ocean)
            .filter(|_| rides_sea);
        let own = include_str!("../../../shaders/scene/particles.wgsl");
        let mut source = Source::new(&[wgsl::EASING, &self.constants(field, &grid), own], &[]);
        source.list("emitters", "Emitter", &emitters);
        let source =
            self.wave_function(ocean, "eddyline")?.0 + &source.finish("eddyline", "particles")?;
        Ok((translated(&source, language, "eddyline")?, rows))
    }

    /// The velocity alone, for an engine's own particles.
    pub(super) fn add_vector_field(&self, field: &ParticleField, path: &str) -> Result<()> {
        self.context.note(format_args!(
            "{path} is the particles' flow at time zero; set up their emitters in the engine"
        ));
        let flow = &field.flow;
        let grid = flow.grid().coarsened(128);
        let velocity = flow.sample(&Backend::cpu(), &grid, 0.0)?;
        let packing = Packing::new(
            "flow",
            Scale::Flow(flow.max_speed()),
            &grid,
            Encoding::default(),
        );
        packing.write(&self.files.sink, path.as_ref(), &velocity)
    }

    /// The emitters that a shader can run, and two texels for each of their rows.
    fn births(&self, field: &ParticleField) -> Result<(Vec<Emitter>, Vec<[f32; 4]>)> {
        let mut kept = Vec::new();
        for (index, emitter) in field.spec.emitter.iter().enumerate() {
            let obstacles = [
                (emitter.spray, "is spray"),
                (emitter.route.is_some(), "has a path or an arc"),
                (emitter.capacity.is_some(), "has a capacity"),
            ];
            match obstacles.iter().find(|it| it.0) {
                Some((_, why)) => self.context.warn(format_args!(
                    "left out particles.emitter[{index}], which {why}; that needs Bevy or the library"
                )),
                None => kept.push(emitter),
            }
        }
        let wanted: f64 = kept.iter().map(|emitter| rows_of(emitter)).sum();
        let share = (MAX_ROWS / wanted).min(1.0);
        if share < 1.0 {
            self.context.note(format_args!(
                "the {wanted} particles are thinned to {MAX_ROWS}"
            ));
        }

        let mut emitters = Vec::new();
        let mut texels = Vec::new();
        for emitter in &kept {
            let count = (rows_of(emitter) * share).ceil();
            let interval = emitter
                .rate
                .map_or(0.0, |rate| rows_of(emitter) / count / rate);
            for (row, (place, velocity)) in self
                .newborn(field, emitter, emitters.len(), count as u64)?
                .into_iter()
                .enumerate()
            {
                let time = emitter.start + row as f64 * interval;
                texels.push(place.extend(time as f32).to_array());
                texels.push(velocity.extend(emitters.len() as f32).to_array());
            }
            let duration = emitter
                .rate
                .map_or(0.0, |_| emitter.duration.unwrap_or(ENDLESS));
            emitters.push(Emitter {
                first_color: emitter.color.from.into(),
                last_color: emitter.color.to.into(),
                sizes: [emitter.size.from, emitter.size.to].map(|it| it as f32),
                easings: [emitter.size.easing, emitter.color.easing].map(|it| it as u32),
                lifetime: emitter.lifetime.unwrap_or(ENDLESS) as f32,
                end: (emitter.start + duration) as f32,
                _pad: [0; 2],
            });
        }
        Ok((emitters, texels))
    }

    /// The places and the velocities that `count` particles start with, from the scene's origin.
    fn newborn(
        &self,
        field: &ParticleField,
        emitter: &crate::Emitter,
        index: usize,
        count: u64,
    ) -> Result<Vec<(Vec3, Vec3)>> {
        let burst = crate::Emitter {
            count,
            rate: None,
            duration: None,
            start: 0.0,
            ..emitter.clone()
        };
        // An emitter's random numbers come from its place in the list.
        let mut emitters = vec![
            crate::Emitter {
                count: 1,
                ..burst.clone()
            };
            index
        ];
        emitters.push(burst);
        let spec = ParticleSpec {
            emitter: emitters,
            impulse: Vec::new(),
            ..field.spec.clone()
        };
        let is_flat = spec.dimensions(field.flow.grid()) == 2;
        let in_world = |vector: DVec3| if is_flat { vector.xzy() } else { vector };
        let particles = Particles::new(&spec, &field.flow, field.ocean.as_ref(), &Backend::cpu())?;
        let positions = particles.positions()?;
        let own = particles
            .living()?
            .into_iter()
            .filter(|it| it.row >= particles.rows() - count as usize);
        let birth = |particle: crate::Particle| {
            let place = in_world(positions[particle.row]) - self.scene.origin;
            (
                place.as_vec3(),
                in_world(particle.velocity.as_dvec3()).as_vec3(),
            )
        };
        Ok(own.map(birth).collect())
    }

    fn constants(&self, field: &ParticleField, grid: &Grid) -> String {
        let spec = &field.spec;
        let is_volume = grid.dimensions() == 3;
        let in_world = |vector: DVec3| if is_volume { vector } else { vector.xzy() };
        let gravity = match spec.gravity {
            Some(crate::Vector::Flat(ground)) => ground.extend(0.0).xzy(),
            Some(crate::Vector::Spatial(world)) => world,
            None => DVec3::ZERO,
        };
        let bounded =
            DVec3::new(1.0, is_volume.into(), 1.0) * f64::from(spec.bounds != Bounds::None);
        let vectors = [
            ("CORNER", in_world(grid.origin()) - self.scene.origin),
            ("EXTENT", in_world(grid.extent())),
            ("CELL", in_world(grid.cell())),
            ("GRAVITY", gravity),
            ("BOUNDED_AXES", bounded),
        ];
        let numbers = [
            ("DRAG", spec.drag),
            ("BOUNCE", spec.bounce),
            ("FRICTION", spec.friction),
            ("MAX_SPEED", spec.max_speed.unwrap_or(ENDLESS)),
        ];
        let choices = [
            ("IS_TILED", grid.is_tiled()),
            ("IS_FLAT", field.is_flat()),
            ("IS_INERTIAL", spec.motion == Motion::Inertial),
            ("DRIFTS", spec.is_carried() || spec.river == Splash::Float),
            ("CLAMPS", spec.bounds == Bounds::Clamp),
            ("WRAPS", spec.bounds == Bounds::Wrap),
        ];
        let [height, width] = [0, 1].map(|axis| field.floor.shape()[axis]);
        let mut text = format!(
            "const BIRTHS_WIDTH = {BIRTHS_WIDTH};\nconst FLOOR_SIZE = vec2<f32>({width}, {height});\n"
        );
        text.extend(vectors.map(|(name, it)| {
            format!(
                "const {name} = vec3<f32>({});\n",
                listed(it.as_vec3().to_array())
            )
        }));
        text.extend(numbers.map(|(name, it)| format!("const {name} = {:?}f;\n", it as f32)));
        text.extend(choices.map(|(name, it)| format!("const {name} = {it};\n")));
        text
    }
}

/// How many of its particles are alive at once.
fn rows_of(emitter: &crate::Emitter) -> f64 {
    let seconds = emitter
        .lifetime
        .into_iter()
        .chain(emitter.duration)
        .reduce(f64::min);
    emitter.rate.map_or(emitter.count as f64, |rate| {
        (rate * seconds.unwrap_or(0.0)).ceil()
    })
}

/// Every device takes a 3D texture of this size.
fn grid_of_texture(flow: &Flow) -> Grid {
    flow.grid().coarsened(if flow.grid().dimensions() == 3 {
        128
    } else {
        256
    })
}

/// A volume on the world's axes. That of a 2D flow is one cell high.
fn velocities_and_gaps(flow: &Flow, grid: &Grid) -> Result<Field> {
    /// Half floats hold this, in metres, and no step is so long.
    const MAX_GAP: f64 = 1e3;
    let velocities = flow.sample(&Backend::cpu(), grid, 0.0)?;
    let walls = flow.without_banks()?;
    let places = crate::Samples::from(grid);
    let texels = places
        .positions()
        .zip(velocities.samples())
        .map(|(place, velocity)| {
            let gap = walls
                .clearance(place)
                .map_or(MAX_GAP, |it| it.0.clamp(-MAX_GAP, MAX_GAP)) as f32;
            match *velocity {
                [x, y, z] => [x, y, z, gap],
                _ => [velocity[0], 0.0, velocity[1], gap],
            }
        });
    let size = grid.size().as_usizevec3();
    let shape = if grid.dimensions() == 3 {
        size.zyx()
    } else {
        size.yzx()
    };
    Ok(Field::of_samples(shape.to_array().to_vec(), texels))
}
