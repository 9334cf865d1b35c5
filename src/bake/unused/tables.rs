//! The tables and keys of a recipe that a part of it has no use for.
//!
//! A table that bears another part's name is plainly that part's, and gets no note unless an override
//! set it.

use super::Notes;
use crate::bake::Subject;
use crate::{Edges, Recipe, Spectrum, Splash};

const SUBJECTS: [Subject; 5] = [
    Subject::Noise,
    Subject::Flow,
    Subject::Ocean,
    Subject::Particles,
    Subject::River,
];

/// What the author of `recipe` should know before `subject` is made from it: [`Recipe::notes`], and
/// then each table or key that will have no effect, with what would give it one. A bake says these
/// itself.
pub fn notes_on(recipe: &Recipe, subject: Subject) -> Vec<String> {
    of_parts(recipe, &[subject])
}

/// The same for several parts, which are made together.
pub(in crate::bake) fn of_parts(recipe: &Recipe, parts: &[Subject]) -> Vec<String> {
    let has = |subject| parts.contains(&subject);
    let particles = &recipe.particles;
    let is_carried = particles.is_carried();
    let is_used = |subject| match subject {
        Subject::Flow => {
            has(subject) || has(Subject::River) || (has(Subject::Particles) && is_carried)
        }
        Subject::River => has(subject) || has(Subject::Flow) || has(Subject::Particles),
        Subject::Ocean => has(subject) || (has(Subject::Particles) && particles.needs_ocean()),
        _ => has(subject),
    };
    let mut notes = Notes(recipe.notes().to_vec());
    shared_tables(recipe, parts, &mut notes);
    if is_used(Subject::Flow) {
        flow_keys(recipe, &mut notes);
    }
    notes.add_if(
        has(Subject::Noise)
            && recipe.noise.loop_period.is_some()
            && recipe.noise.all().all(|noise| noise.evolve == 0.0),
        "noise.loop has no effect until noise.evolve is above 0",
    );
    if is_used(Subject::Ocean) {
        ocean_keys(recipe, &mut notes);
    }
    if let Some(river) = recipe.river.as_ref().filter(|_| is_used(Subject::River)) {
        notes.add_if(
            river.loop_period.is_some() && !has(Subject::River),
            "river.loop has no effect on a flow or on particles, which ride the river's mean",
        );
    }
    if has(Subject::Particles) {
        particle_keys(recipe, is_carried, &mut notes);
    }

    let is_random = has(Subject::Noise)
        || has(Subject::Particles)
        || ((has(Subject::Flow) || has(Subject::River)) && !recipe.flow.curl.is_empty())
        || (has(Subject::Ocean) && recipe.ocean.spectrum.is_some());
    for (key, origin) in recipe.overridden() {
        let table = key.split(['.', '[']).next().unwrap_or_default();
        // The walls of a flow stop particles, whether or not it carries them.
        let is_wall = key == "flow.edges" && has(Subject::Particles);
        let is_unused = SUBJECTS
            .into_iter()
            .any(|subject| subject.key() == table && !is_used(subject));
        notes.add_if(
            is_unused && !is_wall,
            format_args!("{origin} has no effect here: it is for `eddyline {table}`"),
        );
        notes.add_if(key == "seed" && !is_random, format_args!("{origin} has no effect on the water: it picks the look of [[flow.curl]], [ocean.spectrum] and a phase map"));
    }
    if let [subject] = *parts {
        let is_written = |other: &Subject| {
            recipe.has(other.key())
                && !recipe
                    .overridden()
                    .iter()
                    .any(|(key, _)| key.starts_with(other.key()))
        };
        let has_others = SUBJECTS
            .iter()
            .filter(|other| !is_used(**other))
            .any(is_written);
        let is_of_river =
            subject == Subject::River || (subject == Subject::Flow && recipe.has("river"));
        notes.add_if(
            has_others && !recipe.has(subject.key()) && !is_of_river,
            format_args!(
                "the recipe has no [{}] table, so this is the default one",
                subject.key()
            ),
        );
    }
    notes.0
}

/// The obstacles and the terrain, which belong to no one part.
fn shared_tables(recipe: &Recipe, parts: &[Subject], notes: &mut Notes) {
    let has_particles = parts.contains(&Subject::Particles);
    let has_flow =
        has_particles || parts.contains(&Subject::Flow) || parts.contains(&Subject::River);
    let names = parts
        .iter()
        .map(|part| part.key())
        .collect::<Vec<_>>()
        .join(" or ");
    let has_ocean = parts.contains(&Subject::Ocean);
    if recipe.ocean.coast.is_some()
        && (has_ocean || (has_particles && recipe.particles.needs_ocean()))
    {
        return;
    }
    let remedy = if has_ocean {
        ". For the sea to feel it, add an [ocean.coast] table"
    } else {
        ""
    };
    notes.add_if(
        !has_flow && !recipe.obstacles.is_empty(),
        format_args!(
            "[[obstacle]] has no effect on {names}; it turns a flow, and stops particles{remedy}"
        ),
    );
    if recipe.terrain.is_none() {
        return;
    }
    if has_particles {
        let is_met = recipe.particles.meets_terrain(&recipe.grid) || recipe.flow_has_terrain();
        notes.add_if(!is_met, "[terrain] has no effect on these particles, and only pictures show it; to land on it they need motion = \"inertial\", and a gravity of three numbers");
    } else if parts == [Subject::River] {
        // It runs on the terrain.
    } else if has_flow {
        notes.add_if(!recipe.flow_has_terrain(), "[terrain] has no effect on this flow, and only pictures show it; in 2D, flood it with an [[obstacle]] that has only a water_level, or run down it with a [[flow.downhill]] that has no height_map");
    } else {
        notes.0.push(format!("[terrain] has no effect on the values of {names}; a flow can stand on it, and particles land on it{remedy}"));
    }
}

fn flow_keys(recipe: &Recipe, notes: &mut Notes) {
    let flow = &recipe.flow;
    let has_walls =
        !recipe.obstacles.is_empty() || recipe.river.is_some() || flow.edges == Edges::Closed;
    notes.add_if(
        flow.band.is_some() && (flow.curl.is_empty() || !has_walls),
        "flow.band has no effect without both a [[flow.curl]] and a wall",
    );
    notes.add_if(
        flow.loop_period.is_some() && flow.curl.iter().all(|curl| curl.evolve == 0.0),
        "flow.loop has no effect without a [[flow.curl]] whose evolve is above 0",
    );
    let foam = [
        ("foam_width", flow.foam_width),
        ("foam_trail", flow.foam_trail),
    ];
    for (key, _) in foam.into_iter().filter(|(_, metres)| metres.is_some()) {
        notes.add_if(
            recipe.river.is_some(),
            format_args!("flow.{key} has no effect on a river, whose foam is that of [river.foam]"),
        );
    }
    for (key, _) in foam
        .into_iter()
        .chain([("shore_width", flow.shore_width)])
        .filter(|(_, metres)| metres.is_some())
    {
        notes.add_if(
            !has_walls || recipe.grid.dimensions() == 3,
            format_args!("flow.{key} has no effect without a shore on a 2D grid"),
        );
    }
    let is_set = flow.wayfinding != crate::FlowSpec::default().wayfinding && flow.wayfinding > 0.0;
    notes.add_if(
        is_set && flow.goal.is_empty(),
        "flow.wayfinding has no effect without a [[flow.goal]]",
    );
}

fn ocean_keys(recipe: &Recipe, notes: &mut Notes) {
    let ocean = &recipe.ocean;
    if let Some(coast) = &ocean.coast {
        let layers = ocean.crest.len() + ocean.gerstner.len() + ocean.wake.len();
        notes.add_if(
            layers == 0 && ocean.spectrum.is_none(),
            "[ocean.coast] has no waves to work on; add an [ocean.spectrum] or an [[ocean.gerstner]]",
        );
        notes.add_if(
            recipe.has("ocean.coast.reflection") && recipe.obstacles.is_empty() && coast.obstacles.is_empty(),
            "ocean.coast.reflection has no effect without an [[obstacle]]; land takes the waves that reach it",
        );
    }
    let Some(spectrum) = ocean.spectrum.as_ref().filter(|it| it.waves.is_some()) else {
        return;
    };
    let usual = Spectrum::default();
    let keys = [
        ("patch", spectrum.patch.is_some()),
        ("resolution", spectrum.resolution != usual.resolution),
        ("cascades", spectrum.cascades != usual.cascades),
    ];
    for (key, is_set) in keys {
        let key = format!("ocean.spectrum.{key}");
        notes.add_if(is_set && recipe.has(&key), format_args!("{key} has no effect with ocean.spectrum.waves, which takes the place of the cascades"));
    }
}

fn particle_keys(recipe: &Recipe, is_carried: bool, notes: &mut Notes) {
    let particles = &recipe.particles;
    let flow = &recipe.flow;
    let layers = flow.steady_layers().len()
        + flow.curl.len()
        + flow.inlet.len()
        + flow.goal.len()
        + flow.paint.len();
    let has_layers = (recipe.has("flow") && layers > 0) || recipe.river.is_some();
    notes.add_if(
        has_layers && !is_carried,
        "the flow has no effect on inertial particles until particles.drag is above 0",
    );
    notes.add_if(
        !is_carried && recipe.has("particles.integrator"),
        "particles.integrator has no effect until particles.drag is above 0",
    );
    let has_surface = !recipe.obstacles.is_empty()
        || flow.edges == Edges::Closed
        || particles.ground.is_some()
        || particles.ocean != Splash::None
        || recipe.river.is_some()
        || (particles.terrain.is_some() && particles.meets_terrain(&recipe.grid));
    for (key, value) in [
        ("bounce", particles.bounce),
        ("friction", particles.friction),
    ] {
        notes.add_if(value > 0.0 && !has_surface, format_args!("particles.{key} has no effect with nothing to strike; add a [terrain], an [[obstacle]] or particles.ground"));
    }
}
