//! Recipes made at random, or with one extreme number: finite values or a refusal, and never a panic.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use eddyline::{Backend, Error, Recipe, Result};
use serde_json::Value;

use crate::common::*;

const PARTS: [&str; 7] = [
    "noise",
    "flow",
    "map",
    "river",
    "ocean",
    "query",
    "particles",
];
const EXTREME: [&str; 14] = [
    "0", "-0.0", "-1", "1e-300", "1e-9", "1e-4", "0.01", "1e3", "1e6", "-1e6", "1e9", "1e300",
    "nan", "-inf",
];

/// Each line is kept or left out at random. `#` is a number, `@` a point, and `(a|b)` a choice.
const GRAMMAR: &[&str] = &[
    "grid.origin = @",
    "grid.extent = (#|@)",
    "grid.tile = true",
    "noise = { scale = #, octaves = (1|3|24), lacunarity = (1|2|#), gain = \
     (0.5|#), style = '(fbm|ridged)' }",
    "obstacle = [{ (circle = { center = @, radius = # }|polygon = [@, @, @]|rect = { min \
     = @, max = @ }|mask = 'land.png') }]",
    "obstacle = [{ (sphere = { center = @, radius = # }|box = { min = @, max = @ }) }]",
    "flow.(edges = 'closed'|wayfinding = #|max_speed = #|band = #)",
    "flow.curl = [{ scale = #, speed = #, evolve = (0|#) }]",
    "flow.uniform = [{ velocity = @ }]",
    "flow.vortex = [{ center = @, radius = #, speed = # }]",
    "flow.guide = [{ points = [@, @, @], curve = '(bezier|catmull-rom)', width = #, speed = # }]",
    "flow.downhill = [{ height_map = 'land.png', speed = #, smoothing = # }]",
    "flow.inlet = [{ circle = { center = @, radius = # }, rate = # }]",
    "flow.goal = [{ circle = { center = @, radius = # }(|, rate = #) }]",
    "ocean.(depth|loop|shortest|foam.jacobian|foam.lifetime) = #",
    "ocean.crest = [{ frequency = #, amplitude = #, offset = #(|, speed = #) }]",
    "ocean.gerstner = [{ wavelength = #, amplitude = #, chop = #, direction = # }]",
    "ocean.spectrum = { resolution = 64, cascades = 1, (height = #, period = #|wind = #, \
     fetch = #)(|, patch = #|, waves = 5|, spreading = #|, swell = #|, chop = #) }",
    "particles.step = #",
    "particles.(integrator = 'rk4'|integrator = 'euler'|bounds = \
     'clamp'|bounds = 'wrap'|bounds = 'kill')",
    "particles.motion = 'inertial'\nparticles.gravity = @\nparticles.drag = #",
    "particles.motion = 'inertial'\nparticles.ground = #\nparticles.bounce = #\nparticles.friction = #",
    "particles.motion = 'inertial'\nparticles.ocean = 'float'\nparticles.max_speed = #",
    "particles.emitter = [{ count = 9, (point = @|points = [@, @]|circle = { center = @, \
     radius = # })(|, start = #|, spread = #|, velocity = @) }]",
    "particles.emitter = [{ rate = 99, duration = 0.2, lifetime = #, (size = #|arc = { \
     target = @, reach = # }|path.points = [@, @, @]) }]",
    "noise = { kind = '(perlin|cellular|perlin-worley)', scale = @, evolve = #(|, loop = #)\
     (|, warp = { strength = #, scale = # }|, levels.input = [0, #]|, green.scale = #) }",
    "terrain = { height_map = 'land.png', range = [(0|-9), #](|, samples = 'corners') }",
    "obstacle = [{ mesh = '../2/rocks.obj', scale = #, (water_level = #|resolution = 8) }]",
    "flow.(loop|foam_width|foam_trail|shore_width) = #",
    "flow.uniform = [{ velocity = @, mask = { (path = 'land.png'|circle = { center = @, \
     radius = # }|sphere = { center = @, radius = # }), feather = # } }]",
    "flow.(paint = [{ path = '../2/stroke.png', strength = # }]|tornado = [{ points = [@, @], \
     radius = #, speed = # }]|ring = [{ center = @, axis = @, radius = # }])",
    "ocean.wake = [{ points = [@, @, @], speed = #, length = #, start = (-9|#) }]",
    "ocean.weather = [{ time = #, (direction = #|height = #|wind = #) }]",
    "river = { max_hours = 1e-4, settle = 0.5, average = 0.5, roughness = #, level = #(|, edges.left.\
     discharge = #|, edges.top.level = #|, source = [{ rain = # }]|, carve = [{ points = [@, @], \
     width = #, depth = #, height = # }]) }",
    "particles.motion = 'inertial'\nparticles.river = 'float'\nparticles.friction = #",
    "particles.emitter = [{ count = 9, shell = true, (circle|sphere) = { center = @, radius = # } }]",
];

fn any_recipe(random: &mut Random) -> String {
    const ORDINARY: [&str; 6] = ["0.3", "1", "7", "40", "120", "200"];
    let mut below = |count: usize| (random.unit() * count as f64) as usize;
    let size = ["[1, 1]", "[2, 1]", "[9, 7]", "[12, 12]", "[3, 4, 2]"][below(5)];
    let mut lines = vec![format!("seed = {}\ngrid.size = {size}", below(99))];
    lines.extend(
        GRAMMAR
            .iter()
            .filter(|_| below(5) == 0)
            .map(|line| (*line).to_owned()),
    );
    let fallbacks = [
        "ocean.gerstner = [{}]",
        "particles.emitter = [{ count = 9 }]",
    ];
    lines.extend(fallbacks.map(str::to_owned));
    let mut keys = std::collections::HashSet::new();
    lines.retain(|line| keys.insert(line.split(" =").next().map(str::to_owned)));
    let mut text = lines.join("\n");
    while let Some((start, end)) = text.find('(').zip(text.find(')')) {
        let choices: Vec<_> = text[start + 1..end].split('|').map(str::to_owned).collect();
        text.replace_range(start..=end, &choices[below(choices.len())]);
    }
    text = text.replace(
        '@',
        if size.matches(',').count() == 2 {
            "[#, #, #]"
        } else {
            "[#, #]"
        },
    );
    while text.contains('#') {
        text = text.replacen(
            '#',
            if below(4) == 0 {
                EXTREME[below(EXTREME.len())]
            } else {
                ORDINARY[below(ORDINARY.len())]
            },
            1,
        );
    }
    text
}

fn bake(recipe: &Recipe, part: &str, on: &Backend) -> Result<Vec<f32>> {
    Ok(match part {
        "noise" => recipe
            .build_noise()?
            .sample(on, &recipe.grid)?
            .into_values(),
        "flow" => recipe
            .build_flow(on)?
            .sample(on, &recipe.grid, 3.7)?
            .into_values(),
        "map" => {
            let map = eddyline::FlowMap::bake(&recipe.build_flow(on)?, on, 3.7)?;
            [
                map.velocity().into_values(),
                map.companion(eddyline::Companion::Foam)?.into_values(),
            ]
            .concat()
        }
        "ocean" => recipe
            .build_ocean()?
            .sample(on, &recipe.grid, 3.7)?
            .into_values(),
        "river" => {
            let mut river = recipe.build_river(on)?;
            river.advance_to(0.3)?;
            river.snapshot()?.field().values().to_vec()
        }
        "query" => recipe
            .build_ocean()?
            .query(on, &Random(1).ground(9, -99.0, 99.0), 3.7)?
            .iter()
            .flat_map(|it| it.velocity.extend(it.height).to_array())
            .collect(),
        _ => {
            let mut particles = recipe.build_particles(on)?;
            particles.step(5)?;
            particles
                .living()?
                .iter()
                .flat_map(|it| [it.position, it.velocity])
                .flat_map(|it| it.to_array())
                .collect()
        }
    })
}

/// What has come of many bakes.
#[derive(Default)]
struct Tally {
    /// How often each part gave values.
    baked: BTreeMap<&'static str, usize>,
    faults: Vec<String>,
}

impl Tally {
    /// `text` is a recipe in this folder of `tests/released`. `label` names it in a fault.
    fn add(&mut self, text: &str, folder: &str, parts: &[&'static str], label: &str) {
        let Ok(recipe) = Recipe::parse(text, format!("{RELEASED}/{folder}")) else {
            return;
        };
        for part in parts {
            let bake = AssertUnwindSafe(|| bake(&recipe, part, &Backend::cpu()));
            match catch_unwind(bake) {
                Ok(Ok(values)) if values.iter().all(|value| value.is_finite()) => {
                    *self.baked.entry(part).or_default() += 1;
                }
                Ok(Err(Error::Input { .. } | Error::NotConverged { .. })) => {}
                outcome => self.faults.push(format!(
                    "{part} gave {:?} for\n{label}\n",
                    outcome.map(|it| it.map(|_| "NaN"))
                )),
            }
        }
    }

    #[track_caller]
    fn check(mut self, least_baked: usize) {
        self.faults.sort_by_key(String::len);
        let shortest = self.faults[..self.faults.len().min(12)].join("\n");
        let count = self.faults.len();
        assert!(count == 0, "{count} faults, such as\n{shortest}");
        let is_enough = |part| self.baked.get(part) > Some(&least_baked);
        assert!(PARTS.iter().all(is_enough), "too few: {:?}", self.baked);
    }
}

#[test]
fn any_recipe_bakes_finite_values_or_is_refused() {
    let mut random = Random(1);
    let mut tally = Tally::default();
    let trials =
        std::env::var("EDDYLINE_TEST_RECIPES").map_or(3000, |count| count.parse().unwrap());
    for text in (0..trials).map(|_| any_recipe(&mut random)) {
        tally.add(&text, "1", &PARTS, &text);
    }
    tally.check(trials / 100);
}

/// The pinned recipes, and the parts that each has.
const SCENES: [(&str, &str, &[&str]); 11] = [
    ("1", "whirl", &["noise", "flow", "ocean", "particles"]),
    ("1", "river", &["map", "query"]),
    ("1", "wind", &["noise", "flow", "particles"]),
    ("2", "cells", &["noise"]),
    ("2", "combed", &["map", "particles"]),
    ("2", "air", &["flow", "particles"]),
    ("2", "brook", &["river", "particles"]),
    ("2", "carved", &["river"]),
    ("2", "beach", &["ocean", "query"]),
    ("2", "squall", &["ocean", "query"]),
    ("2", "spray", &["particles"]),
];

/// What sets the count of cells or particles has tests of its own, since a legal count may take long.
const COUNTS: [&str; 6] = [
    "grid/size",
    "count",
    "capacity",
    "duration",
    "emitter/0/rate",
    "emitter/0/lifetime",
];

/// The JSON pointer of each number in `value`, which is at `pointer`.
fn numbers_in(value: &Value, pointer: String) -> Vec<String> {
    let inside = |(step, child)| numbers_in(child, format!("{pointer}/{step}"));
    match value {
        Value::Number(_) => vec![pointer],
        Value::Object(keys) => keys
            .iter()
            .map(|(key, it)| (key.clone(), it))
            .flat_map(inside)
            .collect(),
        Value::Array(items) => (0..)
            .map(|index: u32| index.to_string())
            .zip(items)
            .flat_map(inside)
            .collect(),
        _ => Vec::new(),
    }
}

#[test]
fn any_number_of_a_pinned_recipe_may_be_extreme() {
    const MARK: u32 = 987_654_321;
    let mut tally = Tally::default();
    for (folder, name, parts) in SCENES {
        let text = std::fs::read_to_string(format!("{RELEASED}/{folder}/{name}.toml")).unwrap();
        let mut tree: Value = toml::from_str(&text).unwrap();
        tree["seed"] = 1.into();
        let mut pointers = numbers_in(&tree, String::new());
        pointers.retain(|pointer| !COUNTS.iter().any(|count| pointer.contains(count)));
        for pointer in &pointers {
            let mut marked = tree.clone();
            *marked.pointer_mut(pointer).unwrap() = MARK.into();
            let marked = toml::to_string(&marked).unwrap();
            for number in EXTREME {
                let text = marked.replace(&MARK.to_string(), number);
                tally.add(&text, folder, parts, &format!("{name}{pointer} = {number}"));
            }
        }
    }
    tally.check(50);
}
