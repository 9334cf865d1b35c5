//! Programs written for a release keep working, what users stored with it opens whole, and a seed
//! keeps its look.
//!
//! The files in `tests/released/` record those promises, and prove nothing else. Never remake them:
//! if one of these tests fails, mend the code.

use crate::common::*;

/// As a share of the largest stored value. NaN, for a particle that is not alive, matches only
/// itself.
fn error(stored: &[f32], now: &[f32]) -> f64 {
    let scale = stored
        .iter()
        .fold(0f32, |scale, value| scale.max(value.abs()));
    let pairs = stored
        .iter()
        .zip(now)
        .filter(|(stored, now)| !(stored.is_nan() && now.is_nan()));
    worst(pairs.map(|(stored, now)| f64::from((stored - now) / scale)))
}

/// Runs each line of a release's `commands.txt`, whose last word ends in the name of what it wrote.
fn check_commands(release: &str) {
    let stored = Folder::copy_of(release);
    let folder = Folder::copy_of(release);
    for line in std::fs::read_to_string(folder.path("commands.txt"))
        .unwrap()
        .lines()
    {
        let name = line.split([' ', '=']).next_back().unwrap();
        std::fs::remove_file(folder.path(name)).unwrap();
        folder.run(line);
        if name.ends_with(".npy") {
            let (shape, then) = stored.array(name);
            let (same_shape, now) = folder.array(name);
            assert_eq!(shape, same_shape, "{line}");
            below(error(&then, &now), 1e-4, line);
            continue;
        }
        let [then, now] = [&stored, &folder].map(|it| it.sidecar(name));
        for (key, value) in then.as_object().unwrap() {
            let is_near = value
                .as_f64()
                .zip(now[key].as_f64())
                .is_some_and(|(a, b)| (a - b).abs() <= 1e-5 * a.abs());
            // A code may round the other way on another processor.
            let may_differ = key == "checksum";
            assert!(is_near || may_differ || *value == now[key], "{line}: {key}");
        }
        if name.ends_with(".png") && then.get("checksum").is_some() {
            let [then, now] = [&stored, &folder].map(|it| it.image(name).to_rgba32f().into_raw());
            below(error(&then, &now), 1.5 / 255.0, line);
        }
    }
}

#[test]
fn the_first_releases_commands_and_recipes_give_the_values_that_they_gave() {
    check_commands("tests/released/1");
}

#[test]
fn the_second_releases_commands_and_recipes_give_the_values_that_they_gave() {
    check_commands("tests/released/2");
}

#[test]
fn version_1_files_read_back_as_the_flow_that_they_were_baked_from() {
    let folder = Folder::copy_of("tests/released/1");
    // As shares of the full scale. In eight bits, the dead zone is a whole code wide.
    for (name, array, bound) in [
        ("whirl-unity.png", "whirl.npy", 2.0 / 255.0),
        ("whirl-babylon.png", "whirl.npy", 2.0 / 255.0),
        ("whirl.exr", "whirl.npy", 1e-6),
        ("whirl-source.dds", "whirl.npy", 2.0 / 255.0),
        ("wind.ktx2", "wind.npy", 1e-3),
        ("wind-unreal.png", "wind.npy", 2.0 / 255.0),
        ("wind.fga", "wind.npy", 1e-6),
        ("wind.vf", "wind.npy", 1e-6),
    ] {
        folder.run(&format!("convert {name} back.npy"));
        let (shape, then) = folder.array(array);
        let (same_shape, now) = folder.array("back.npy");
        assert_eq!(shape, same_shape, "{name}");
        let full_scale = folder.sidecar(name)["max_speed"].as_f64().unwrap();
        below(
            worst(
                then.iter()
                    .zip(now)
                    .map(|(then, now)| f64::from(then - now)),
            ) / full_scale,
            bound,
            name,
        );
    }
}

/// Runs an example of the first release in `folder`, and gives what it prints. `cargo test` builds
/// them all.
fn run_example(name: &str, folder: &Folder) -> String {
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_eddyline"))
        .with_file_name(format!("examples/released_{name}"));
    let output = std::process::Command::new(program)
        .current_dir(folder.path(""))
        .output();
    let output = output.expect("run `cargo build --examples` first");
    assert!(output.status.success(), "{name}: {}", messages(&output));
    String::from_utf8(output.stdout).unwrap()
}

fn numbers(text: &str) -> Vec<f64> {
    text.split([' ', '\n', '°', '%'])
        .filter_map(|word| word.parse().ok())
        .collect()
}

#[test]
fn the_first_releases_programs_print_the_figures_that_they_printed() {
    // Each bound is one step of the last digit that is printed.
    for (name, bound) in [
        ("boat", 0.101),
        ("bolts", 0.5),
        ("flow_map", 0.0101),
        ("water_mesh", 0.5),
    ] {
        let then =
            numbers(&std::fs::read_to_string(format!("{RELEASED}/examples/{name}.txt")).unwrap());
        let now = numbers(&run_example(name, &Folder::new()));
        assert!(!then.is_empty() && then.len() == now.len(), "{name}");
        below(
            worst(then.iter().zip(now).map(|(then, now)| then - now)),
            bound,
            name,
        );
    }
}

#[test]
fn the_first_releases_gpu_programs_draw_what_they_drew() {
    let folder = Folder::new();
    let errors = run_example("gpu_vs_cpu", &folder);
    let errors: Vec<_> = errors
        .lines()
        .flat_map(|line| numbers(line.split("worst error").nth(1).unwrap()))
        .collect();
    assert_eq!(errors.len(), 2);
    below(worst(errors), 1e-4, "gpu_vs_cpu");

    // Each character is one of eight heights.
    let then = std::fs::read_to_string(format!("{RELEASED}/examples/music.txt")).unwrap();
    let now = run_example("music", &folder);
    assert!(
        then.len() == now.len()
            && then
                .chars()
                .zip(now.chars())
                .all(|(then, now)| u32::from(then).abs_diff(now.into()) <= 1)
    );

    run_example("frame", &folder);
    let then = image::open(format!("{RELEASED}/examples/frame-corner.png"))
        .unwrap()
        .to_rgb8();
    let now = folder
        .image("frame.png")
        .crop_imm(0, 0, then.width(), then.height())
        .to_rgb8();
    below(
        worst(
            then.iter()
                .zip(now.iter())
                .map(|(&then, &now)| then.abs_diff(now).into()),
        ),
        2.5,
        "frame",
    );
}
