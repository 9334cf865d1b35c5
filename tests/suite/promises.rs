//! What users stored with a release opens whole in every later one, and a seed keeps its look.
//!
//! The files in `tests/released/` record that promise, and prove nothing else. Never remake them: if one of
//! these tests fails, mend the code.

use crate::common::*;

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/1");

fn released() -> Folder {
    let folder = Folder::new();
    for entry in std::fs::read_dir(RELEASED).unwrap().map(Result::unwrap) {
        std::fs::copy(entry.path(), folder.path("").join(entry.file_name())).unwrap();
    }
    folder
}

fn sidecar(folder: &Folder, name: &str) -> serde_json::Value {
    serde_json::from_slice(&std::fs::read(folder.path(&format!("{name}.json"))).unwrap()).unwrap()
}

/// As a share of the largest stored value. NaN, for a particle that is not alive, matches only itself.
fn error(stored: &[f32], now: &[f32]) -> f64 {
    let scale = stored.iter().fold(0f32, |scale, value| scale.max(value.abs()));
    let pairs = stored.iter().zip(now).filter(|(stored, now)| !(stored.is_nan() && now.is_nan()));
    worst(pairs.map(|(stored, now)| f64::from((stored - now) / scale)))
}

#[test]
fn version_1_commands_and_recipes_give_the_values_that_they_gave() {
    let (stored, folder) = (released(), released());
    for line in std::fs::read_to_string(folder.path("commands.txt")).unwrap().lines() {
        let name = line.split(' ').next_back().unwrap();
        std::fs::remove_file(folder.path(name)).unwrap();
        folder.run(line);
        if name.ends_with(".npy") {
            let ((shape, then), (same_shape, now)) = (stored.array(name), folder.array(name));
            assert_eq!(shape, same_shape, "{line}");
            below(error(&then, &now), 1e-4, line);
            continue;
        }
        let [then, now] = [&stored, &folder].map(|it| sidecar(it, name));
        for (key, value) in then.as_object().unwrap() {
            let is_near = value.as_f64().zip(now[key].as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-5 * a.abs());
            assert!(is_near || *value == now[key], "{line}: {key}");
        }
    }
}

#[test]
fn version_1_files_read_back_as_the_flow_that_they_were_baked_from() {
    let folder = released();
    // As shares of the full scale. In eight bits, the dead zone is a whole code wide.
    for (name, array, bound) in [
        ("whirl-unity.png", "whirl.npy", 2.0 / 255.0),
        ("whirl.exr", "whirl.npy", 1e-6),
        ("whirl-source.dds", "whirl.npy", 2.0 / 255.0),
        ("wind.ktx2", "wind.npy", 1e-3),
        ("wind-unreal.png", "wind.npy", 2.0 / 255.0),
        ("wind.fga", "wind.npy", 1e-6),
        ("wind.vf", "wind.npy", 1e-6),
    ] {
        folder.run(&format!("convert {name} back.npy"));
        let ((shape, then), (same_shape, now)) = (folder.array(array), folder.array("back.npy"));
        assert_eq!(shape, same_shape, "{name}");
        let full_scale = sidecar(&folder, name)["max_speed"].as_f64().unwrap();
        below(worst(then.iter().zip(now).map(|(then, now)| f64::from(then - now))) / full_scale, bound, name);
    }
}
