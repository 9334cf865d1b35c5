//! Exported shaders, run and held against the reference.

use eddyline::glam::{DVec3, Vec2, Vec3, Vec4, Vec4Swizzles};
use eddyline::{Backend, Field, Samples};

use crate::common::*;

const WALLS: &str = "obstacle = [{ polygon = [[0, 0], [19, 1], [4, 17]] }, { circle = { \
     center = [-9, -9], radius = 4 } }]";
const SOLIDS: &str = "obstacle = [{ sphere = { center = [1, 2, 3], radius = 7 } }]\nflow.uniform = [{ velocity = [1, 0, 1] }]";

/// Runs `call` on the exported `scene`, near zero and then 10,000 km out after a week. In the call,
/// `AT` is the place and `WHEN` the time. `expected` is given the same.
fn compare(scene: &str, call: &str, expected: impl Fn(&eddyline::Recipe, Samples, f64) -> Field) {
    let folder = Folder::new();
    let recipe = recipe(scene);
    std::fs::write(folder.path("scene.toml"), scene).unwrap();
    folder.run("shader scene.toml -o scene.wgsl");
    let source = std::fs::read_to_string(folder.path("scene.wgsl")).unwrap();
    let is_flat = recipe.grid.dimensions() == 2;
    let inputs: Vec<_> = Random(1)
        .space(400, -20.0, 20.0)
        .into_iter()
        .map(|point| [point.as_vec3().extend(0.0)])
        .collect();
    let (rest, whole) = if is_flat {
        ("input[0].xy", "vec2(10000000)")
    } else {
        ("input[0].xyz", "vec3(10000000)")
    };
    for (metres, time, at, when) in [
        (0.0, 12.75, format!("({rest}"), "12.75"),
        (
            1e7,
            604_800.25,
            format!("_far({whole}, {rest}"),
            "604800, 0.25",
        ),
    ] {
        let points: Vec<DVec3> = inputs
            .iter()
            .map(|input| input[0].xyz().as_dvec3() + metres)
            .collect();
        let ground: Vec<_> = points.iter().map(|point| point.truncate()).collect();
        let expected = expected(
            &recipe,
            if is_flat {
                (&ground).into()
            } else {
                (&points).into()
            },
            time,
        );
        let scale = worst(expected.values().iter().map(|&value| value.into()));
        for gpu in gpus(&backends()) {
            let got = run_wgsl::<1, 2>(
                gpu,
                &source,
                &call.replace("(AT", &at).replace("WHEN", when),
                &inputs,
            );
            let pairs = got
                .iter()
                .zip(expected.samples())
                .flat_map(|(got, expected)| {
                    got.map(|it| it.to_array())
                        .concat()
                        .into_iter()
                        .zip(expected)
                });
            below(
                worst(pairs.map(|(got, expected)| f64::from(got - expected))) / scale,
                1e-4,
                format_args!("{gpu}, {metres} m, {scene}"),
            );
        }
    }
}

#[test]
fn exported_noise_is_the_recipes() {
    let expected = |recipe: &eddyline::Recipe, samples: Samples, _| {
        recipe
            .build_noise()
            .unwrap()
            .sample(&Backend::Reference, samples)
            .unwrap()
    };
    compare(
        "seed = 3\n[noise]\nscale = 7",
        "result[0] = vec4(eddyline_noise(AT), 0.0);",
        expected,
    );
    compare(
        "grid = { size = [4, 4, 4], extent = 30, tile = true }\nnoise.style = 'ridged'",
        "result[0] = eddyline_noise(AT);",
        expected,
    );
}

#[test]
fn an_exported_flow_is_the_recipes_at_any_time() {
    let on = &Backend::Reference;
    let expected = |recipe: &eddyline::Recipe, samples: Samples, time| {
        recipe
            .build_flow(on)
            .unwrap()
            .sample(on, samples, time)
            .unwrap()
    };
    let flat = "result[0] = vec4(eddyline_flow(AT, WHEN), 0.0, 0.0);";
    let curl = "flow.curl = [{ scale = 9, evolve = 0.3 }, { scale = 30, evolve = 0 }]";
    compare(
        &format!("{curl}\nflow.vortex = [{{ center = [3, 4], radius = 5 }}]"),
        flat,
        expected,
    );
    compare(&format!("{curl}\n{WALLS}"), flat, expected);
    compare(
        &format!("grid.size = [4, 4, 4]\n{curl}\n{SOLIDS}"),
        "result[0] = vec4(eddyline_flow(AT, WHEN), 0.0);",
        expected,
    );
}

#[test]
fn exported_cells_warps_and_loops_are_the_recipes_at_any_time() {
    let expected = |recipe: &eddyline::Recipe, samples: Samples, time| {
        let noise = recipe.build_noise().unwrap().at_time(time).unwrap();
        let noise = noise.packed()[1].unwrap_or(&noise);
        noise.sample(&Backend::Reference, samples).unwrap()
    };
    compare(
        "[noise]\nkind = 'cellular'\nmeasure = 'f2-f1'\nscale = [9, 14]\noctaves = 2\nevolve = 0.7\nloop = 5\nwarp = {}",
        "result[0] = vec4(eddyline_noise(AT, WHEN), 0.0);",
        expected,
    );
    compare(
        "grid = { size = [4, 4, 4], extent = 30, tile = true }
         noise.blue = { kind = 'perlin-worley', scale = 15, octaves = 2, evolve = 0.2, levels.gain = 0.7 }",
        "result[0] = eddyline_noise_blue(AT, WHEN);",
        expected,
    );
}

#[test]
fn an_exported_flow_loops_and_keeps_its_masks_and_tornadoes() {
    let on = &Backend::Reference;
    // Before time zero, where a loop counts back.
    compare(
        "grid.size = [4, 4, 4]
         [flow]
         loop = 7
         curl = [{ scale = 9, evolve = 0.6, mask.sphere = { center = [0, 0, 0], radius = 18 } }, { evolve = 0, octaves = 1 }]
         tornado = [{ points = [[0, -15, 0], [5, 15, 2]], speed = 2 }]",
        "result[0] = vec4(eddyline_flow(AT, -WHEN), 0.0);",
        |recipe, samples, time: f64| {
            // The far call negates only the whole seconds.
            let time = if time > 100.0 { 2.0 * time.fract() - time } else { -time };
            recipe.build_flow(on).unwrap().sample(on, samples, time).unwrap()
        },
    );
}

#[test]
fn an_exported_sea_is_the_one_that_a_server_queries() {
    let scene = "[ocean]\nloop = 50\nfoam = { lifetime = 0, jacobian = 0.95 }\nspectrum.waves = 12\ncrest = [{ amplitude = 0.1, direction = 40 }]";
    let call = "let it = eddyline_ocean(AT, WHEN); result = array(vec4(it.displacement, \
         it.normal.x), vec4(it.normal.yz, it.foam, 0.0));";
    compare(scene, call, |recipe, samples, time| {
        recipe
            .build_ocean()
            .unwrap()
            .sample(&Backend::Reference, samples, time)
            .unwrap()
    });
    let call =
        "let it = eddyline_water(AT, WHEN); result[0] = vec4(it.displacement.y, it.velocity);";
    compare(
        &scene.replace("crest", "gerstner"),
        call,
        |recipe, _, time| {
            let metres = if time > 100.0 { 1e7 } else { 0.0 };
            let ground: Vec<_> = Random(1)
                .ground(400, -20.0, 20.0)
                .into_iter()
                .map(|point| point.as_vec2().as_dvec2() + metres)
                .collect();
            let water = recipe
                .build_ocean()
                .unwrap()
                .query(&Backend::Reference, &ground, time)
                .unwrap();
            Field::new(
                &[400],
                4,
                water
                    .iter()
                    .flat_map(|it| Vec4::from((it.height, it.velocity)).to_array())
                    .collect(),
            )
            .unwrap()
        },
    );
}

#[test]
fn what_needs_a_texture_is_named() {
    let folder = Folder::new();
    std::fs::write(
        folder.path("s.toml"),
        format!("{WALLS}\n[noise]\n[[flow.uniform]]\n[ocean.spectrum]"),
    )
    .unwrap();
    let said = String::from_utf8(folder.run("shader s.toml -o s.hlsl").stderr).unwrap();
    assert!(
        said.contains("flow: needs a baked texture: its current")
            && said.contains("ocean: needs a baked texture: its spectrum"),
        "{said}"
    );
    for line in [
        "shader s.toml --only flow,noise -o no.wgsl",
        "shader s.toml --prefix a;b -o no.wgsl",
        "shader -o no.txt",
    ] {
        assert!(
            folder.command(line).output().unwrap().status.code() == Some(2)
                && !folder.path("no.wgsl").exists(),
            "{line}"
        );
    }
}

#[test]
fn the_two_phases_carry_a_pattern_with_the_flow_and_hide_their_jumps() {
    let inputs: Vec<_> = (0..40)
        .map(|step| [Vec4::new(step as f32 / 20.0, 128.0 / 255.0, 1.0, 0.0)])
        .collect();
    let body = "let velocity = flow_map_decode(input[0].yz, 0.1);
        let it = flow_map_phases(vec2(0.0), velocity, input[0].x, 2.0, 0.0);
        result = array(vec4(it.first, it.second), vec4(velocity, it.blend, 0.0));";
    for gpu in gpus(&backends()) {
        let got = run_wgsl::<1, 2>(gpu, eddyline::wgsl::FLOW_MAP, body, &inputs);
        assert_eq!(
            [got[0][1].xyz(), got[20][1].xyz()],
            [Vec3::new(0.0, 0.1, 1.0), Vec3::new(0.0, 0.1, 0.0)]
        );
        // To move a pattern down, the place that is read moves up.
        below(
            (got[11][0].xy() - got[10][0].xy())
                .distance(Vec2::new(0.0, -0.005))
                .into(),
            1e-6,
            gpu,
        );
    }
}

#[test]
fn a_shader_holds_341_circles_and_names_the_key_of_more() {
    let scene = |count: usize| {
        let circle = |at: usize| {
            format!(
                "{{ circle = {{ center = [{}, {}], radius = 0.6 }} }}",
                2 * (at % 19) as i32 - 18,
                2 * (at / 19) as i32 - 18
            )
        };
        format!(
            "flow.curl = [{{ scale = 3, octaves = 1 }}]\nobstacle = [{}]",
            (0..count).map(circle).collect::<Vec<_>>().join(", ")
        )
    };
    let folder = Folder::new();
    folder.write("most.toml", scene(341));
    folder.run("shader most.toml -o s.wgsl -o s.hlsl");
    folder.write("more.toml", scene(342));
    folder.refuses(
        "shader more.toml -o s.wgsl",
        "line 2: obstacle: is too much",
    );
}
