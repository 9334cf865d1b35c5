//! How each part of a recipe is drawn: the host's side of `shaders/view/`.

use eddyline::bake::preview;
use eddyline::{
    Backend, Companion, Emitter, Flow, FlowMap, GpuField, GpuFlow, GpuParticles, GpuSea, Grid,
    Noise, NoiseKind, NoiseSpec, NoiseStyle, Obstacle, Ocean, ParticleSpec, Recipe, Result,
    RiverMap,
};
use glam::{DVec2, DVec3, DVec4, UVec2, UVec3, Vec2, Vec3, Vec3Swizzles, Vec4, dvec2};

use super::camera::{Camera, FOCAL};
use super::device;
use super::painter::{Layer, Painter, SPRITES};
use super::scene::Scene;

/// A stream that has no end runs for this many seconds.
const MAX_STREAM_SECONDS: f64 = 120.0;
/// The most particle steps in one submission, when a jump in time needs many.
const STEPS_AT_ONCE: u64 = 16;

/// Vertices along a mesh's side: fewer where a program on the CPU draws them.
pub(super) fn mesh_side(painter: &Painter) -> u32 {
    if painter.gpu.is_software() { 448 } else { 1024 }
}

pub(super) fn only_buffer(field: &GpuField) -> &wgpu::Buffer {
    field
        .buffers()
        .next()
        .expect("the viewer's fields are small, and not empty")
        .1
}

pub(super) fn mesh_vertices(size: UVec3) -> u32 {
    6 * (size.x - 1) * (size.y - 1)
}

impl Scene {
    /// `dim` fades the water, from 0 to 1, for particles to show against it.
    pub(super) fn add_water(&mut self, painter: &Painter, flow: &Flow, dim: f32) -> Result<()> {
        let gpu = &painter.gpu;
        let whole = flow.grid();
        let grid = whole.coarsened(2048);
        let map = FlowMap::bake(flow, &Backend::cpu(), 0.0)?;
        let [shore, foam, phase] = [
            Companion::ShoreDistance,
            Companion::Foam,
            Companion::PhaseNoise,
        ]
        .map(|it| map.companion(it));
        let shore = shore?;
        let foam = foam?;
        let phase = phase?;
        let far = Companion::ShoreDistance.range(flow)[1] as f32;
        // Each drawn cell takes the map's cell under its centre.
        let companions = |index: u32| {
            let cell = UVec2::new(index % grid.size().x, index / grid.size().x);
            let [x, y] = ((2 * cell + 1) * whole.size().xy() / (2 * grid.size().xy()))
                .as_usizevec2()
                .to_array();
            Vec4::new(
                shore.at(x, y)[0].min(far),
                foam.at(x, y)[0],
                phase.at(x, y)[0],
                0.0,
            )
        };
        let tile = Grid::new([256, 256], [0.0; 2], [256.0; 2])?.tiled();
        let spec = NoiseSpec::default()
            .with_scale(14.0)
            .with_octaves(3)
            .with_gain(0.45)
            .with_style(NoiseStyle::Ridged);
        let ripples = GpuField::new(gpu, &tile, 3)?;
        let velocity = GpuField::new(gpu, &grid, 2)?;
        let uploaded = GpuFlow::new(gpu, flow)?;
        let layer = Layer {
            size: grid.size().into(),
            channels: 2,
            numbers: [
                flow.max_speed() as f32,
                dim,
                self.terrain.is_some().into(),
                0.0,
            ],
        };
        let mut extras: Vec<_> = (0..grid.size().element_product()).map(companions).collect();
        if let Some(terrain) = &self.terrain {
            let [low, high] = terrain.range().map(|height| height as f32);
            let share = |relief: Vec4| relief.with_x((relief.x - low) / (high - low).max(1e-9));
            extras.extend(
                terrain
                    .relief(&grid)
                    .samples()
                    .map(Vec4::from_slice)
                    .map(share),
            );
        }
        self.drawings.push(painter.drawing(
            ["cover", "water"],
            layer,
            &extras,
            &[only_buffer(&velocity), only_buffer(&ripples)],
        )?);
        self.once(Noise::new(&spec, &tile, 1)?, ripples);
        self.work.push(Box::new(move |encoder, time| {
            uploaded.encode(encoder, &velocity, time)
        }));
        self.notes.extend_from_slice(flow.notes());
        Ok(())
    }

    /// For noise that holds still: only the first frame runs it.
    pub(super) fn once(&mut self, noise: Noise, field: GpuField) {
        let mut pending = Some((noise, field));
        self.work.push(Box::new(move |encoder, _| {
            pending
                .take()
                .map_or(Ok(()), |(noise, field)| noise.encode(encoder, &field))
        }));
    }

    pub(super) fn add_sky(&mut self, painter: &Painter) -> Result<()> {
        let sky = painter.drawing(["cover", "daylight"], Layer::default(), &[], &[])?;
        self.drawings.push(sky);
        Ok(())
    }

    /// The mesh is fine in the middle, and coarser out to the horizon.
    pub(super) fn add_sea(&mut self, painter: &Painter, ocean: &Ocean) -> Result<()> {
        let side = mesh_side(painter);
        let (low, high) = ocean.displacement_bounds();
        let swing = (high.y - low.y).max(0.05) as f32;
        let height = high.y as f32 + 3.0 * swing.powf(0.6);
        let spread = |index: u32| {
            f64::from(height)
                * 0.9
                * (6.4 * (2.0 * f64::from(index) / f64::from(side - 1) - 1.0)).sinh()
        };
        let cells = || (0..side).flat_map(|y| (0..side).map(move |x| [x, y]));
        let spacing = |index: u32| spread(index + 1) - spread(index);
        let rests: Vec<_> = cells()
            .map(|[x, y]| {
                DVec3::new(spread(x), ocean.level(), spread(y))
                    .extend(spacing(x).max(spacing(y)))
                    .as_vec4()
            })
            .collect();
        let points: Vec<DVec2> = cells()
            .map(|[x, y]| self.middle.xz() + dvec2(spread(x), spread(y)))
            .collect();

        let mut sea = GpuSea::new(&painter.gpu, ocean, &points)?;
        let size = UVec3::new(side, side, 1);
        let layer = Layer {
            size: size.into(),
            channels: 7,
            numbers: [swing, 1.5 * swing, 0.0, 0.0],
        };
        let mut mesh = painter.drawing(
            ["sea_point", "sea"],
            layer,
            &rests,
            &[only_buffer(sea.field())],
        )?;
        mesh.vertices = mesh_vertices(size);
        self.add_sky(painter)?;
        self.drawings.push(mesh);
        self.work
            .push(Box::new(move |encoder, time| sea.encode(encoder, time)));
        self.home = Camera {
            target: Vec3::ZERO,
            distance: height / 0.26,
            yaw: 0.0,
            pitch: 0.26,
        };
        self.notes.extend_from_slice(ocean.notes());
        Ok(())
    }

    /// The recipe's terrain, if it has one, with a camera that takes it all in.
    pub(super) fn add_ground(&mut self, painter: &Painter, brightness: f32) -> Result<()> {
        let Some(terrain) = &self.terrain else {
            return Ok(());
        };
        let ground = terrain.grid();
        let grid = Grid::new(
            [mesh_side(painter); 2],
            ground.origin().xy(),
            ground.extent().xy(),
        )?;
        let extras: Vec<_> = terrain
            .relief(&grid)
            .samples()
            .map(Vec4::from_slice)
            .collect();
        let [low, high] = terrain.range().map(|height| height as f32);
        let layer = Layer {
            size: grid.size().into(),
            channels: 0,
            numbers: [low, high, brightness, 0.0],
        };
        let mut mesh = painter.drawing(["ground_point", "ground"], layer, &extras, &[])?;
        mesh.vertices = mesh_vertices(grid.size());
        self.drawings.push(mesh);
        let distance = 1.3 * self.extent.max_element() + (high - low);
        self.home = Camera {
            target: (0.8 * low + 0.2 * high) * Vec3::Y,
            distance,
            yaw: 0.3,
            pitch: 0.65,
        };
        Ok(())
    }

    pub(super) fn add_noise(&mut self, painter: &Painter, recipe: &Recipe) -> Result<()> {
        // The relief is drawn from -1 to 1, whatever range the levels give.
        let mut recipe = recipe.clone();
        recipe.build_noise()?;
        recipe.noise.levels = recipe
            .noise
            .levels
            .map(|levels| levels.with_range([-1.0, 1.0]));
        let noise = recipe.build_noise()?;
        let whole = &recipe.grid;
        let side = mesh_side(painter);
        let grid = match whole.dimensions() {
            2 => Grid::new([side; 2], whole.origin().xy(), whole.extent().xy())?,
            _ => Grid::volume([256, 256, 64], whole.origin(), whole.extent())?,
        };
        self.extent = grid.extent().xy().as_vec2();
        let field = GpuField::new(&painter.gpu, &grid, noise.channels())?;
        let span = self.extent.max_element();
        // As in a preview, plain Perlin noise is terrain, and the rest a flat texture.
        let is_texture = recipe.noise.kind != NoiseKind::Perlin || recipe.noise.levels.is_some();
        let relief = 0.4 * (recipe.noise.scale as f32).min(span / 2.0);
        let numbers = [
            if is_texture { 0.0 } else { relief },
            noise.typical_value(),
            is_texture.into(),
            0.0,
        ];
        let layer = Layer {
            size: grid.size().into(),
            channels: noise.channels() as u32,
            numbers,
        };
        let mut mesh = painter.drawing(
            ["terrain_point", "terrain"],
            layer,
            &[],
            &[only_buffer(&field)],
        )?;
        mesh.vertices = mesh_vertices(grid.size());
        self.add_sky(painter)?;
        self.drawings.push(mesh);
        if recipe.noise.evolve > 0.0 {
            self.work.push(Box::new(move |encoder, time| {
                noise.at_time(time)?.encode(encoder, &field)
            }));
        } else {
            self.once(noise, field);
        }
        self.home = Camera {
            target: -0.08 * span * Vec3::Y,
            distance: if is_texture { 1.15 * FOCAL } else { 1.45 } * span,
            yaw: if is_texture { 0.0 } else { 0.5 },
            pitch: if is_texture { 1.3 } else { 0.6 },
        };
        Ok(())
    }

    /// A volume's flow, by a stream of tracers.
    pub(super) fn add_wind(&mut self, painter: &Painter, flow: &Flow) -> Result<()> {
        let (sheet, seconds) = preview::tracer_sheet(flow, flow.grid());
        let lifetime = seconds.clamp(1.0, 30.0);
        let stream =
            Emitter::stream(sheet.region, 8000.0 / lifetime, lifetime).with_size(sheet.size);
        self.add_particles(
            painter,
            &ParticleSpec::default().with_emitter(stream),
            flow,
            None,
            None,
        )
    }

    pub(super) fn add_particles(
        &mut self,
        painter: &Painter,
        spec: &ParticleSpec,
        flow: &Flow,
        ocean: Option<&Ocean>,
        river: Option<&RiverMap>,
    ) -> Result<()> {
        let gpu = painter.gpu.clone();
        let spec = spec.ending_by(MAX_STREAM_SECONDS);
        let mut particles = GpuParticles::new(&gpu, &spec, flow, ocean)?;
        let is_flat = particles.dimensions() == 2;
        let span = if is_flat {
            self.add_water(painter, flow, 0.8)
                .map(|()| self.extent.max_element())?
        } else if let Some(mean) = river {
            ocean.map_or(Ok(()), |ocean| self.add_sea(painter, ocean))?;
            self.add_mean_river(painter, mean)?;
            self.extent.max_element()
        } else {
            self.add_stage(painter, &spec, flow, ocean)?
        };
        let rows = particles
            .field()
            .buffers()
            .map(|(rows, _)| rows.len())
            .sum::<usize>();
        let trail = (0.02 * span / flow.max_speed() as f32).min(if spec.gravity.is_some() {
            0.06
        } else {
            5.0
        });
        let numbers = [
            is_flat.into(),
            trail,
            (3e4 / rows as f32).clamp(0.02, 0.9),
            0.0,
        ];
        let mut sprites = painter.drawing(
            SPRITES,
            Layer {
                numbers,
                ..Layer::default()
            },
            &[],
            &[],
        )?;
        sprites.vertices = 0;
        sprites.instances = particles
            .field()
            .buffers()
            .map(|(rows, buffer)| (buffer.clone(), rows.len() as u32))
            .collect();
        self.drawings.push(sprites);

        let origin = if is_flat {
            self.middle.xzy()
        } else {
            self.middle
        };
        let mut start = None;
        device::submit(&gpu, |encoder| {
            particles.try_clone(encoder).map(|copy| start = Some(copy))
        })?;
        self.work.push(Box::new(move |encoder, time| {
            let wanted = spec.steps_to(time)?;
            let taken = |particles: &GpuParticles| (particles.time() / spec.step).round() as u64;
            // A run cannot go back, but it replays exactly.
            if let Some(start) = start.as_ref().filter(|_| wanted < taken(&particles)) {
                device::submit(&gpu, |encoder| particles.restore(encoder, start))?;
            }
            while wanted - taken(&particles) > STEPS_AT_ONCE {
                device::submit(&gpu, |encoder| {
                    particles.encode(encoder, STEPS_AT_ONCE, origin)
                })?;
            }
            particles.encode(encoder, wanted - taken(&particles), origin)
        }));
        Ok(())
    }

    /// The sea, the solids and the floor around particles in 3D. Gives the size of what they keep
    /// to.
    fn add_stage(
        &mut self,
        painter: &Painter,
        spec: &ParticleSpec,
        flow: &Flow,
        ocean: Option<&Ocean>,
    ) -> Result<f32> {
        ocean.map_or(Ok(()), |ocean| self.add_sea(painter, ocean))?;
        let [low, high] = preview::particle_bounds(spec, flow, ocean, 8.0)?
            .map(|corner| (corner - self.middle).as_vec3());
        // The shader takes each solid as a rounded box: its centre and radius, then half its size.
        let rounded = |solid: Obstacle| match solid {
            Obstacle::Sphere(ball) => {
                Some([(ball.center - self.middle).extend(ball.radius), DVec4::ZERO])
            }
            Obstacle::Box(block) => Some(
                [
                    block.min.midpoint(block.max) - self.middle,
                    (block.max - block.min) / 2.0,
                ]
                .map(|part| part.extend(0.0)),
            ),
            _ => None,
        };
        let solids = flow.solids();
        let extras: Vec<_> = solids
            .iter()
            .cloned()
            .filter_map(rounded)
            .flatten()
            .map(|part| part.as_vec4())
            .collect();
        let span = low.distance(high);
        let numbers = [
            spec.ground.is_some().into(),
            spec.ground.unwrap_or(0.0) as f32,
            span,
            ocean.is_some().into(),
        ];
        let layer = Layer {
            size: [extras.len() as u32 / 2, 1, 1],
            channels: 0,
            numbers,
        };
        self.drawings
            .push(painter.drawing(["cover", "stage"], layer, &extras, &[])?);
        for solid in &solids {
            if let Obstacle::Mesh(mesh) = solid {
                self.add_mesh(painter, mesh)?;
            }
        }
        self.add_ground(painter, 0.62)?;
        let size = high - low;
        let distance = 1.2 * FOCAL * Vec2::new(size.x / 1.6, size.y + 0.3 * size.z).max_element()
            + 0.4 * size.z;
        self.home = Camera {
            target: low.midpoint(high),
            distance,
            yaw: 0.2,
            // Hills would stand in the way of a low one.
            pitch: if self.terrain.is_some() { 0.75 } else { 0.3 },
        };
        Ok(span)
    }
}
