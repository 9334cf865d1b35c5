//! What is shown of a recipe, as the CPU builds it. It needs no device.

use eddyline::bake::{Subject, notes_on, preview};
use eddyline::{
    Backend, Emitter, Flow, Grid, Obstacle, Ocean, ParticleSpec, Recipe, Result, River, RiverMap,
    Splash, Terrain,
};
use glam::{DVec3, Vec3Swizzles};

use super::overlay::{FullScales, full_scale};

/// A river is run on no more cells than this along a side, and a flow is solved on no more than these.
const MAX_RIVER_SIDE: u32 = 1024;
const MAX_FLOW_SIDE: u32 = 4096;
/// A stream that has no end runs for this many seconds.
const MAX_STREAM_SECONDS: f64 = 120.0;

/// It has the parts that its subject needs. With none, it is the recipe's noise or its bare terrain.
#[derive(Clone)]
pub struct Model {
    pub recipe: Recipe,
    pub subject: Subject,
    /// Whether it is a terrain, with nothing on it.
    pub is_bare: bool,
    pub terrain: Option<Terrain>,
    /// Settled, at time zero. Its carves are part of its terrain, so a new terrain can move them.
    pub river: Option<River>,
    /// That river at time zero, or else the mean one under the flow.
    pub water: Option<RiverMap>,
    pub flow: Option<Flow>,
    pub ocean: Option<Ocean>,
    /// The recipe's, or tracers that show a volume's flow.
    pub particles: Option<ParticleSpec>,
    /// The corners of the box that they keep to in their first seconds.
    pub bounds: [DVec3; 2],
    pub full_scales: FullScales,
    pub notes: Vec<String>,
}

impl Model {
    /// With no `subject`, it is of the recipe's main part.
    pub fn new(recipe: &Recipe, subject: Option<Subject>) -> Result<Self> {
        let tables = ["noise", "flow", "obstacle", "river", "ocean", "particles"];
        let is_bare = subject.is_none()
            && recipe.has("terrain")
            && !tables.iter().any(|table| recipe.has(table));
        let subject = subject.unwrap_or_else(|| main_part(recipe));
        let mut model = Self {
            recipe: recipe.clone(),
            subject,
            is_bare,
            terrain: recipe.build_terrain()?,
            river: None,
            water: None,
            flow: None,
            ocean: None,
            particles: None,
            bounds: [DVec3::ZERO; 2],
            full_scales: FullScales::default(),
            notes: recipe.notes().to_vec(),
        };
        if !is_bare {
            model.notes = notes_on(recipe, subject);
            recipe.locate(model.build())?;
        }
        Ok(model)
    }

    fn build(&mut self) -> Result<()> {
        match self.subject {
            Subject::Noise => return self.recipe.build_noise().map(drop),
            Subject::Ocean => self.add_ocean()?,
            Subject::River => {
                let river = self.settled_river()?;
                self.water = Some(river.snapshot()?);
                self.river = Some(river);
            }
            _ => {
                self.add_flow()?;
                self.add_particles()?;
            }
        }
        self.full_scales = self.measured()?;
        Ok(())
    }

    fn settled_river(&mut self) -> Result<River> {
        let mut coarse = self.recipe.clone();
        coarse.grid = coarse.grid.coarsened(MAX_RIVER_SIDE);
        if let Some(spec) = &mut coarse.river {
            spec.terrain = spec.ground(&coarse.grid)?;
            spec.carve.clear();
        }
        let river = coarse.build_river(&Backend::cpu())?;
        self.notes.extend_from_slice(river.notes());
        if coarse.grid != self.recipe.grid {
            let size = coarse.grid.size();
            let note = format!("the river is shown on {}x{} cells", size.x, size.y);
            self.notes.push(note);
        }
        Ok(river)
    }

    fn add_ocean(&mut self) -> Result<()> {
        let mut flat = self.recipe.clone();
        flat.grid = self.ground();
        let ocean = flat.build_ocean()?;
        self.notes.extend_from_slice(ocean.notes());
        self.ocean = Some(ocean);
        Ok(())
    }

    fn add_flow(&mut self) -> Result<()> {
        if self.recipe.river.is_some() {
            self.water = Some(self.settled_river()?.mean()?);
        }
        let flow = self.flow_within(MAX_FLOW_SIDE)?;
        self.notes.extend_from_slice(flow.notes());
        self.flow = Some(flow);
        Ok(())
    }

    /// The recipe's flow, on its mean river or on no more cells than `side` along a side.
    pub fn flow_within(&self, side: u32) -> Result<Flow> {
        let Recipe {
            flow,
            obstacles,
            grid,
            seed,
            ..
        } = &self.recipe;
        let cpu = Backend::cpu();
        match &self.water {
            Some(mean) => mean.flow(flow, *seed, &cpu),
            None => Flow::new(flow, obstacles, &grid.coarsened(side), *seed, &cpu),
        }
    }

    fn add_particles(&mut self) -> Result<()> {
        let is_own = self.subject == Subject::Particles;
        if is_own && self.recipe.particles.needs_ocean() {
            self.add_ocean()?;
        }
        let Some(flow) = self.flow.as_ref().filter(|_| is_own || self.is_volume()) else {
            return Ok(());
        };
        let spec = if is_own {
            self.recipe.particles.ending_by(MAX_STREAM_SECONDS)
        } else {
            let (sheet, seconds) = preview::tracer_sheet(flow, flow.grid());
            let lifetime = seconds.clamp(1.0, 30.0);
            let stream = Emitter::stream(sheet.region, 8000.0 / lifetime, lifetime);
            ParticleSpec::default().with_emitter(stream.with_size(sheet.size))
        };
        if spec.dimensions(flow.grid()) == 3 && self.water.is_none() {
            self.bounds = preview::particle_bounds(&spec, flow, self.ocean.as_ref(), 8.0)?;
        }
        self.particles = Some(spec);
        Ok(())
    }

    fn measured(&self) -> Result<FullScales> {
        let mut scales = FullScales::default();
        if let Some(water) = &self.water {
            let cells = || water.field().samples();
            scales.depth = Some(full_scale(cells().map(|cell| cell[1])));
            scales.speed = Some(full_scale(cells().map(|cell| cell[2].hypot(cell[3]))));
        } else if let Some(flow) = self.flow.as_ref().filter(|_| self.is_flat()) {
            scales.speed = Some(full_scale([flow.max_speed() as f32].into_iter()));
        }
        if let Some((bed, level)) = self.standing_water()? {
            scales.depth = Some(full_scale([(level - bed.range()[0]) as f32].into_iter()));
        }
        Ok(scales)
    }

    /// The bed and the level of a coast, or of a flow over flooded ground.
    pub fn standing_water(&self) -> Result<Option<(Terrain, f64)>> {
        if let Some(ocean) = &self.ocean {
            let has_coast = ocean.layers().coast.is_some() && self.particles.is_none();
            let bed = self.terrain.clone().filter(|_| has_coast);
            return Ok(bed.map(|bed| (bed, ocean.level())));
        }
        let flooded = |obstacle: &Obstacle| match obstacle {
            Obstacle::Terrain {
                height_map,
                water_level,
            } => Some(Terrain::new(height_map, &self.ground()).map(|bed| (bed, *water_level))),
            _ => None,
        };
        let is_flow = self.is_flat() && self.water.is_none();
        let obstacles = self.recipe.obstacles.iter().filter(|_| is_flow);
        obstacles.filter_map(flooded).next().transpose()
    }

    /// The grid, seen from above.
    pub fn ground(&self) -> Grid {
        self.recipe.grid.footprint()
    }

    /// The middle of that, in the world. What is drawn is placed from here.
    pub fn middle(&self) -> DVec3 {
        let ground = self.ground();
        let middle = ground.origin() + ground.extent() / 2.0;
        middle.xy().extend(0.0).xzy()
    }

    pub fn is_volume(&self) -> bool {
        self.recipe.grid.dimensions() == 3
    }

    /// Whether it is a flow map, with any particles on it.
    pub fn is_flat(&self) -> bool {
        self.flow.as_ref().is_some_and(|flow| {
            let of_particles = self
                .particles
                .as_ref()
                .map(|spec| spec.dimensions(flow.grid()));
            of_particles.unwrap_or(flow.grid().dimensions()) == 2
        })
    }

    /// Whether time changes nothing.
    pub fn is_still(&self) -> bool {
        let is_noise = self.subject == Subject::Noise && !self.is_volume();
        self.is_bare || (is_noise && self.recipe.noise.evolve == 0.0)
    }
}

fn main_part(recipe: &Recipe) -> Subject {
    // With a coast, obstacles are its walls.
    let has_flow = recipe.has("flow") || (recipe.has("obstacle") && recipe.ocean.coast.is_none());
    let has_map = has_flow && recipe.grid.dimensions() == 2;
    let parts = [
        (
            recipe.has("particles") && recipe.particles.river != Splash::None,
            Subject::Particles,
        ),
        (recipe.has("river"), Subject::River),
        (
            recipe.has("particles") && (!has_map || recipe.particles.needs_ocean()),
            Subject::Particles,
        ),
        (has_flow, Subject::Flow),
        (recipe.has("noise") && !recipe.has("ocean"), Subject::Noise),
    ];
    parts
        .into_iter()
        .find(|part| part.0)
        .map_or(Subject::Ocean, |part| part.1)
}
