//! The work that `verify`, `bench` and `cargo bench` share.

use super::limits::Cost;
use super::particles::{self, tracers};
use super::scenes::{
    Built, Form, SEED, among_solids, among_walls, crests, currents, gerstner, obstacles,
    open_water, spectrum,
};
use super::task::{PARTICLE_STEPS, RIVER_STEPS, Task};
use super::{Case, Setting, coast, patterns, river};
use crate::flow::current::Projection;
use crate::{
    Backend, CellMeasure, Flow, Grid, Integrator, Noise, NoiseSpec, NoiseStyle, Ocean, OceanSpec,
};

// The multiply-adds of one octave or wave at a scattered point, with the derivatives that its
// kernel gives.
const NOISE_2D: u32 = 45;
const NOISE_3D: u32 = 120;
/// Of a search through the cells around a sample.
const CELLS_2D: u32 = 45;
const CELLS_3D: u32 = 190;
const CURL_2D: u32 = 55;
const CURL_3D: u32 = 246;
const WAVE: u32 = 24;
const CASCADE: u32 = 130;
/// On a grid: of a wave, and of a polynomial that holds any number of octaves.
const GRID_WAVE: u32 = 12;
const SEXTIC: u32 = 6;
/// How many times a typical query evaluates the surface.
const TYPICAL_EVALUATIONS: u32 = 4;

type Build = fn(Setting) -> Built;

/// `words` are read or written for each sample. An `f64` coordinate is two.
const fn case(
    name: &'static str,
    groups: &'static [usize],
    [words, multiply_adds]: [u32; 2],
    build: Build,
) -> Case {
    let cost = Cost {
        bytes: 4 * words,
        multiply_adds,
    };
    Case {
        name,
        groups,
        reference_up_to: 1024,
        repeats: 1,
        cost,
        iterates: false,
        has_corners: false,
        has_creases: false,
        build,
    }
}

/// `multiply_adds` are for one step. A run's steps share one read and one write of a particle's ten
/// words.
const fn particle_case(name: &'static str, multiply_adds: u32, build: Build) -> Case {
    let cost = Cost {
        bytes: 80 / PARTICLE_STEPS as u32,
        multiply_adds,
    };
    Case {
        repeats: PARTICLE_STEPS,
        cost,
        ..case(name, &[3, 1, 3, 4], [0; 2], build)
    }
}

/// For noise with cells.
const fn creased(case: Case) -> Case {
    Case {
        has_creases: true,
        reference_up_to: 256,
        ..case
    }
}

/// Every kernel, on a grid and at points.
pub fn cases() -> &'static [Case] {
    static CASES: [Case; 56] = [
        case("noise 2D, grid", &[1, 2], [3, 3 * SEXTIC], |at| {
            noise(at, at.grid(2)?, Form::Grid, NoiseStyle::Fbm)
        }),
        case("noise 2D, points", &[1, 2], [7, 3 * NOISE_2D], |at| {
            noise(at, at.grid(2)?, Form::Points, NoiseStyle::Fbm)
        }),
        case("noise 2D, offsets", &[1, 2], [5, 3 * NOISE_2D], |at| {
            noise(at, at.grid(2)?, Form::Offsets, NoiseStyle::Fbm)
        }),
        case("noise 3D, grid", &[1, 3], [4, 4 * SEXTIC], |at| {
            noise(at, at.grid(3)?, Form::Grid, NoiseStyle::Fbm)
        }),
        case("noise 3D, points", &[1, 3], [10, 3 * NOISE_3D], |at| {
            noise(at, at.grid(3)?, Form::Points, NoiseStyle::Fbm)
        }),
        case("noise 3D, offsets", &[1, 3], [7, 3 * NOISE_3D], |at| {
            noise(at, at.grid(3)?, Form::Offsets, NoiseStyle::Fbm)
        }),
        case("noise 2D, ridged tile", &[1, 2], [3, 9 * SEXTIC], |at| {
            noise(at, at.grid(2)?.tiled(), Form::Grid, NoiseStyle::Ridged)
        }),
        case(
            "noise 3D, billow tile, points",
            &[1, 3],
            [10, 3 * NOISE_3D],
            |at| noise(at, at.grid(3)?.tiled(), Form::Points, NoiseStyle::Billow),
        ),
        case("looping noise 2D, grid", &[1, 2], [3, 3 * SEXTIC], |at| {
            patterns::noise(at, &patterns::looping(), at.grid(2)?, Form::Grid)
        }),
        case(
            "looping noise 3D, offsets",
            &[1, 3],
            [7, 3 * NOISE_3D],
            |at| patterns::noise(at, &patterns::looping(), at.grid(3)?, Form::Offsets),
        ),
        case(
            "warped noise 2D, levels, grid",
            &[1, 2],
            [3, 7 * NOISE_2D],
            |at| patterns::noise(at, &patterns::warped(), at.grid(2)?, Form::Grid),
        ),
        creased(case(
            "cellular 2D, grid",
            &[1, 2],
            [3, 3 * CELLS_2D],
            |at| {
                patterns::noise(
                    at,
                    &patterns::cellular(CellMeasure::F1),
                    at.grid(2)?,
                    Form::Grid,
                )
            },
        )),
        creased(case(
            "cellular 3D, F2 - F1, points",
            &[1, 3],
            [10, 3 * CELLS_3D],
            |at| {
                patterns::noise(
                    at,
                    &patterns::cellular(CellMeasure::F2MinusF1),
                    at.grid(3)?,
                    Form::Points,
                )
            },
        )),
        creased(case(
            "Perlin-Worley 3D, looping tile",
            &[1, 3],
            [4, 3 * (CELLS_3D + NOISE_3D)],
            |at| patterns::noise(at, &patterns::cloud(), at.grid(3)?.tiled(), Form::Grid),
        )),
        case("curl 2D, grid", &[2], [2, 2 * SEXTIC], |at| {
            velocity(at, open_water(at, 2)?, Form::Grid)
        }),
        case("curl 2D, points", &[2], [6, 3 * CURL_2D], |at| {
            velocity(at, open_water(at, 2)?, Form::Points)
        }),
        case("curl 3D, grid", &[3], [3, 3 * SEXTIC], |at| {
            velocity(at, open_water(at, 3)?, Form::Grid)
        }),
        case("curl 3D, points", &[3], [9, 3 * CURL_3D], |at| {
            velocity(at, open_water(at, 3)?, Form::Points)
        }),
        case("curl 3D, offsets", &[3], [6, 3 * CURL_3D], |at| {
            velocity(at, open_water(at, 3)?, Form::Offsets)
        }),
        case("curl 2D, walls", &[2], [2, 3 * SEXTIC], |at| {
            velocity(at, among_walls(at)?, Form::Grid)
        }),
        case("curl 3D, solids", &[3], [3, 6 * SEXTIC], |at| {
            velocity(at, among_solids(at)?, Form::Grid)
        }),
        case("looping curl 2D, points", &[2], [6, 3 * CURL_2D], |at| {
            velocity(at, patterns::looping_curl(at, 2)?, Form::Points)
        }),
        case("looping curl 3D, grid", &[3], [3, 3 * SEXTIC], |at| {
            velocity(at, patterns::looping_curl(at, 3)?, Form::Grid)
        }),
        case("flow 2D, masks and paint", &[2], [2, 4 * CURL_2D], |at| {
            velocity(at, patterns::by_hand(at)?, Form::Grid)
        }),
        Case {
            has_creases: true,
            reference_up_to: 256,
            ..case(
                "flow 3D, tornado, ring and mesh",
                &[3],
                [3, 6 * CURL_3D],
                |at| velocity(at, patterns::storm(at)?, Form::Grid),
            )
        },
        Case {
            reference_up_to: 256,
            iterates: true,
            ..case("pressure solve", &[2], [15, 6], solve)
        },
        case("solved flow, points", &[2], [6, 3 * CURL_2D], |at| {
            let flow = Flow::new(
                &currents(at),
                &obstacles(at)?,
                &Setting { side: 160, ..at }.grid(2)?,
                SEED,
                &Backend::cpu(),
            )?;
            velocity(at, flow, Form::Points)
        }),
        Case {
            repeats: RIVER_STEPS,
            reference_up_to: 256,
            ..case("river, dam break", &[1, 2, 1], [18, 150], river::dam_break)
        },
        particle_case("particles 2D, midpoint", 2 * 3 * CURL_2D, |at| {
            tracers(at, open_water(at, 2)?, Integrator::Midpoint)
        }),
        particle_case("particles 2D, walls, Euler", 3 * CURL_2D, |at| {
            tracers(at, among_walls(at)?, Integrator::Euler)
        }),
        Case {
            reference_up_to: 256,
            ..particle_case("particles 3D, RK4", 4 * 3 * CURL_3D, |at| {
                tracers(at, open_water(at, 3)?, Integrator::Rk4)
            })
        },
        particle_case("particles 3D, solids, Euler", 3 * CURL_3D, |at| {
            tracers(at, among_solids(at)?, Integrator::Euler)
        }),
        particle_case(
            "particles, flight and drag",
            4 * 3 * CURL_3D,
            particles::flight,
        ),
        Case {
            has_corners: true,
            ..particle_case("particles, collisions 2D", 0, particles::collisions_2d)
        },
        Case {
            has_corners: true,
            ..particle_case("particles, collisions 3D", 0, particles::collisions_3d)
        },
        Case {
            has_corners: true,
            ..particle_case("particles, terrain", 0, particles::on_terrain)
        },
        Case {
            has_creases: true,
            reference_up_to: 256,
            ..particle_case("particles, mesh", 0, particles::on_mesh)
        },
        particle_case("particles, emitters and routes", 0, particles::emitters),
        particle_case("particles, shells", 0, particles::shells),
        Case {
            reference_up_to: 256,
            ..particle_case(
                "particles, afloat",
                TYPICAL_EVALUATIONS * 32 * WAVE,
                particles::afloat,
            )
        },
        particle_case("particles, on a river", 0, particles::on_river),
        case("crests, grid", &[3, 3], [8, 4 * WAVE], |at| {
            surface(at, &crests(), Form::Grid)
        }),
        case("crests, points", &[3, 3], [12, 4 * WAVE], |at| {
            surface(at, &crests(), Form::Points)
        }),
        case(
            "Gerstner x32, grid",
            &[3, 3, 1],
            [8, 32 * GRID_WAVE],
            |at| surface(at, &gerstner(), Form::Grid),
        ),
        case("Gerstner x32, points", &[3, 3, 1], [12, 32 * WAVE], |at| {
            surface(at, &gerstner(), Form::Points)
        }),
        case("Gerstner x32, offsets", &[3, 3, 1], [10, 32 * WAVE], |at| {
            surface(at, &gerstner(), Form::Offsets)
        }),
        case("spectrum x3, grid", &[3, 3, 1], [8, 3 * CASCADE], |at| {
            surface(at, &spectrum(3, 256, 0.0), Form::Grid)
        }),
        Case {
            reference_up_to: 256,
            ..case(
                "spectrum x1, lingering foam",
                &[3, 3, 1],
                [8, CASCADE],
                |at| surface(at, &spectrum(1, 128, 2.0), Form::Grid),
            )
        },
        Case {
            reference_up_to: 256,
            ..case(
                "queries, Gerstner x32",
                &[1, 3, 3],
                [14, TYPICAL_EVALUATIONS * 32 * WAVE],
                |at| queries(at, &gerstner()),
            )
        },
        Case {
            reference_up_to: 256,
            ..case(
                "queries, spectrum x3",
                &[1, 3, 3],
                [14, TYPICAL_EVALUATIONS * 3 * CASCADE],
                |at| queries(at, &spectrum(3, 256, 0.0)),
            )
        },
        case(
            "coast, Gerstner, grid",
            &[3, 3, 1],
            [8, 2 * CASCADE],
            |at| playing(at, coast::bay(at, None)?, Form::Grid),
        ),
        case(
            "coast, spectrum, points",
            &[3, 3, 1],
            [12, 3 * CASCADE],
            |at| playing(at, coast::bay(at, coast::swell())?, Form::Points),
        ),
        Case {
            reference_up_to: 256,
            ..case(
                "queries, coast",
                &[1, 3, 3],
                [14, TYPICAL_EVALUATIONS * 2 * CASCADE],
                |at| queries_of(at, coast::bay(at, None)?),
            )
        },
        Case {
            reference_up_to: 256,
            ..case("wakes, grid", &[3, 3, 1], [8, 40 * WAVE], |at| {
                playing(at, coast::wakes(at)?, Form::Grid)
            })
        },
        Case {
            reference_up_to: 256,
            ..case("queries, wakes", &[1, 3, 3], [14, 40 * WAVE], |at| {
                queries_of(at, coast::wakes(at)?)
            })
        },
        case(
            "weather, spectrum x3, grid",
            &[3, 3, 1],
            [8, 3 * CASCADE],
            |at| playing(at, coast::weather(at)?, Form::Grid),
        ),
    ];
    &CASES
}

fn noise(setting: Setting, grid: Grid, form: Form, style: NoiseStyle) -> Built {
    let spec = NoiseSpec::default().with_octaves(3).with_style(style);
    let noise = Noise::new(&spec, &grid, SEED)?;
    Ok(Task::Noise(noise, setting.samples(&grid, form)))
}

fn velocity(setting: Setting, flow: Flow, form: Form) -> Built {
    let samples = setting.samples(&setting.nudged(flow.grid())?, form);
    Ok(Task::Velocity(flow, samples, setting.time()))
}

fn solve(setting: Setting) -> Built {
    let projection = Projection::of(&currents(setting), &obstacles(setting)?, &setting.grid(2)?)?;
    Ok(Task::Solve(projection.system))
}

fn surface(setting: Setting, spec: &OceanSpec, form: Form) -> Built {
    playing(setting, Ocean::new(spec, &setting.grid(2)?, SEED)?, form)
}

fn playing(setting: Setting, ocean: Ocean, form: Form) -> Built {
    let samples = setting.samples(&setting.grid(2)?, form);
    Ok(Task::Surface(ocean, samples, setting.time()))
}

fn queries(setting: Setting, spec: &OceanSpec) -> Built {
    queries_of(setting, Ocean::new(spec, &setting.grid(2)?, SEED)?)
}

fn queries_of(setting: Setting, ocean: Ocean) -> Built {
    let points = setting.samples(&setting.grid(2)?, Form::Points);
    Ok(Task::Queries(ocean, points, setting.time()))
}
