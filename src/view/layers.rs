//! How each part of a recipe is drawn: the host's side of `shaders/view/`.

use glam::{DVec2, DVec3, UVec3, Vec2, Vec3, Vec3Swizzles, Vec4, dvec2};

use super::camera::{Camera, FOCAL};
use super::painter::{Layer, Painter, SPECKS};
use super::scene::Scene;
use crate::bake::preview;
use crate::clock::check_steps;
use crate::flow::map::feature_size;
use crate::math::Plane;
use crate::{
    Backend, Companion, Emitter, Flow, FlowMap, GpuField, GpuFlow, GpuParticles, GpuSea, Grid, Noise, NoiseSpec,
    NoiseStyle, Ocean, ParticleSpec, Recipe, Result,
};

/// A stream that has no end runs for this many seconds.
const LONGEST_STREAM: f64 = 120.0;
/// The most particle steps in one submission, when a jump in time needs many.
const STEPS_AT_ONCE: u64 = 16;

/// Vertices along a mesh's side: fewer where a program on the CPU draws them.
fn mesh_side(painter: &Painter) -> u32 {
    if painter.gpu.is_software() { 448 } else { 1024 }
}

fn only_buffer(field: &GpuField) -> &wgpu::Buffer {
    field.buffers().next().expect("the viewer's fields are small, and not empty").1
}

fn mesh_vertices(size: UVec3) -> u32 {
    6 * (size.x - 1) * (size.y - 1)
}

impl Scene {
    /// `dim` fades the water, from 0 to 1, for particles to show against it.
    pub(super) fn add_water(&mut self, painter: &Painter, flow: &Flow, dim: f32) -> Result<()> {
        let (gpu, whole) = (&painter.gpu, flow.grid());
        let grid = whole.coarsened(2048);
        let map = FlowMap::bake(flow, &Backend::cpu(), 0.0)?;
        let [shore, foam, phase] =
            [Companion::ShoreDistance, Companion::Foam, Companion::PhaseNoise].map(|it| map.companion(it));
        let (shore, foam, phase, far) = (shore?, foam?, phase?, 8.0 * feature_size(whole) as f32);
        let companions = Plane::from_fn(whole.width(), whole.height(), false, |x, y| {
            Vec4::new(shore.at(x, y)[0].min(far), foam.at(x, y)[0], phase.at(x, y)[0], 0.0)
        });

        let tile = Grid::new([256, 256], [0.0; 2], [256.0; 2])?.tiled();
        let spec = NoiseSpec { scale: 14.0, octaves: 3, gain: 0.45, style: NoiseStyle::Ridged, ..NoiseSpec::default() };
        let (ripples, velocity, uploaded) =
            (GpuField::new(gpu, &tile, 3)?, GpuField::new(gpu, &grid, 2)?, GpuFlow::new(gpu, flow)?);
        let layer = Layer { size: grid.size().into(), channels: 2, numbers: [flow.max_speed() as f32, dim, 0.0, 0.0] };
        let extras = companions.resized(grid.width(), grid.height()).texels;
        self.drawings.push(painter.drawing(
            ["cover", "water"],
            layer,
            &extras,
            &[only_buffer(&velocity), only_buffer(&ripples)],
        )?);
        self.once(Noise::new(&spec, &tile, 1)?, ripples);
        self.work.push(Box::new(move |encoder, time| uploaded.encode(encoder, &velocity, time)));
        self.notes.extend_from_slice(flow.notes());
        Ok(())
    }

    /// Noise has no time, so only the first frame runs it.
    fn once(&mut self, noise: Noise, field: GpuField) {
        let mut pending = Some((noise, field));
        self.work.push(Box::new(move |encoder, _| {
            pending.take().map_or(Ok(()), |(noise, field)| noise.encode(encoder, &field))
        }));
    }

    /// The mesh is fine in the middle, and coarser out to the horizon.
    pub(super) fn add_sea(&mut self, painter: &Painter, ocean: &Ocean) -> Result<()> {
        let (side, (low, high)) = (mesh_side(painter), ocean.displacement_bounds());
        let swing = (high.y - low.y).max(0.05) as f32;
        let height = high.y as f32 + 3.0 * swing.powf(0.6);
        let spread =
            |index: u32| f64::from(height) * 0.9 * (6.4 * (2.0 * f64::from(index) / f64::from(side - 1) - 1.0)).sinh();
        let cells = || (0..side).flat_map(|y| (0..side).map(move |x| [x, y]));
        let spacing = |index: u32| spread(index + 1) - spread(index);
        let rests: Vec<_> = cells()
            .map(|[x, y]| DVec3::new(spread(x), 0.0, spread(y)).extend(spacing(x).max(spacing(y))).as_vec4())
            .collect();
        let points: Vec<DVec2> = cells().map(|[x, y]| self.middle.xz() + dvec2(spread(x), spread(y))).collect();

        let (mut sea, size) = (GpuSea::new(&painter.gpu, ocean, &points)?, UVec3::new(side, side, 1));
        let layer = Layer { size: size.into(), channels: 7, numbers: [swing, 1.5 * swing, 0.0, 0.0] };
        let mut mesh = painter.drawing(["sea_point", "sea"], layer, &rests, &[only_buffer(sea.field())])?;
        mesh.vertices = mesh_vertices(size);
        self.drawings.extend([painter.drawing(["cover", "daylight"], Layer::default(), &[], &[])?, mesh]);
        self.work.push(Box::new(move |encoder, time| sea.encode(encoder, time)));
        self.home = Camera { target: Vec3::ZERO, distance: height / 0.26, yaw: 0.0, pitch: 0.26 };
        self.notes.extend_from_slice(ocean.notes());
        Ok(())
    }

    pub(super) fn add_terrain(&mut self, painter: &Painter, recipe: &Recipe) -> Result<()> {
        let (noise, whole, side) = (recipe.build_noise()?, &recipe.grid, mesh_side(painter));
        let grid = match whole.dimensions() {
            2 => Grid::new([side; 2], whole.origin().xy(), whole.extent().xy())?,
            _ => Grid::volume([256, 256, 64], whole.origin(), whole.extent())?,
        };
        self.extent = grid.extent().xy().as_vec2();
        let (field, span) = (GpuField::new(&painter.gpu, &grid, noise.channels())?, self.extent.max_element());
        let numbers = [0.4 * (recipe.noise.scale as f32).min(span / 2.0), noise.typical_value(), 0.0, 0.0];
        let layer = Layer { size: grid.size().into(), channels: noise.channels() as u32, numbers };
        let mut mesh = painter.drawing(["terrain_point", "terrain"], layer, &[], &[only_buffer(&field)])?;
        mesh.vertices = mesh_vertices(grid.size());
        self.drawings.extend([painter.drawing(["cover", "daylight"], Layer::default(), &[], &[])?, mesh]);
        self.once(noise, field);
        self.home = Camera { target: -0.08 * span * Vec3::Y, distance: 1.45 * span, yaw: 0.5, pitch: 0.6 };
        Ok(())
    }

    /// A volume's flow, by a stream of tracers.
    pub(super) fn add_wind(&mut self, painter: &Painter, flow: &Flow) -> Result<()> {
        let (sheet, seconds) = preview::particles::sheet(flow, flow.grid());
        let lifetime = seconds.clamp(1.0, 30.0);
        let stream = Emitter { size: sheet.size, ..Emitter::stream(sheet.region, 8000.0 / lifetime, lifetime) };
        self.add_particles(painter, &ParticleSpec { emitter: vec![stream], ..ParticleSpec::default() }, flow, None)
    }

    pub(super) fn add_particles(
        &mut self,
        painter: &Painter,
        spec: &ParticleSpec,
        flow: &Flow,
        ocean: Option<&Ocean>,
    ) -> Result<()> {
        let (gpu, spec) = (painter.gpu.clone(), spec.ending_by(LONGEST_STREAM));
        let mut particles = GpuParticles::new(&gpu, &spec, flow, ocean)?;
        let is_flat = particles.dimensions() == 2;
        let span = if is_flat {
            self.add_water(painter, flow, 0.8).map(|()| self.extent.max_element())?
        } else {
            self.add_stage(painter, &preview::particles::Scene { spec: &spec, flow, ocean })?
        };
        let rows = particles.field().buffers().map(|(rows, _)| rows.len()).sum::<usize>();
        let trail = (0.02 * span / flow.max_speed() as f32).min(if spec.gravity.is_some() { 0.06 } else { 5.0 });
        let numbers = [is_flat.into(), trail, (3e4 / rows as f32).clamp(0.02, 0.9), 0.0];
        let mut specks = painter.drawing(SPECKS, Layer { numbers, ..Layer::default() }, &[], &[])?;
        specks.vertices = 0;
        specks.instances =
            particles.field().buffers().map(|(rows, buffer)| (buffer.clone(), rows.len() as u32)).collect();
        self.drawings.push(specks);

        let origin = if is_flat { self.middle.xzy() } else { self.middle };
        self.work.push(Box::new(move |encoder, time| {
            check_steps("--time", time / spec.step)?;
            let wanted = (time.max(0.0) / spec.step).round() as u64;
            let taken = |particles: &GpuParticles| (particles.time() / spec.step).round() as u64;
            // A run cannot go back, but it replays exactly.
            if wanted < taken(&particles) {
                particles.restart();
            }
            while wanted - taken(&particles) > STEPS_AT_ONCE {
                gpu.submit(|encoder| particles.encode(encoder, STEPS_AT_ONCE, origin))??;
            }
            particles.encode(encoder, wanted - taken(&particles), origin)
        }));
        Ok(())
    }

    /// The sea, the solids and the floor around particles in 3D. Gives the size of what they keep to.
    fn add_stage(&mut self, painter: &Painter, scene: &preview::particles::Scene) -> Result<f32> {
        scene.ocean.map_or(Ok(()), |ocean| self.add_sea(painter, ocean))?;
        let [low, high] = scene.bounds(8.0)?.map(|corner| (corner - self.middle).as_vec3());
        let solids = scene.flow.colliders().solids.iter();
        let extras = solids.flat_map(|it| [(it.center - self.middle).extend(it.form.radius), it.form.half.extend(0.0)]);
        let (extras, span, ground): (Vec<_>, _, _) =
            (extras.map(|it| it.as_vec4()).collect(), low.distance(high), scene.spec.ground);
        let numbers = [ground.is_some().into(), ground.unwrap_or(0.0) as f32, span, scene.ocean.is_some().into()];
        let layer = Layer { size: [extras.len() as u32 / 2, 1, 1], channels: 0, numbers };
        self.drawings.push(painter.drawing(["cover", "stage"], layer, &extras, &[])?);
        let size = high - low;
        let distance = 1.2 * FOCAL * Vec2::new(size.x / 1.6, size.y + 0.3 * size.z).max_element() + 0.4 * size.z;
        self.home = Camera { target: low.midpoint(high), distance, yaw: 0.2, pitch: 0.3 };
        Ok(span)
    }
}
