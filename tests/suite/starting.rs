//! What a newcomer meets first: starter recipes, the schema, completions and the viewer's
//! screenshots. `scripts/check_view.py` opens the real window, and `scripts/check_docs.py` runs the
//! manual.

use crate::common::*;

#[test]
fn each_starter_bakes_and_shows_something_that_moves() {
    let folder = Folder::new();
    for kind in ["flow", "ocean", "noise", "particles", "river"] {
        folder.run(&format!("new {kind}"));
        folder.run(&format!(
            "{kind} {kind}.toml --set seed=2 --time 1 -o {kind}.npy"
        ));
        let [early, late] = ["1", "1.5"].map(|time| {
            folder.run(&format!(
                "view {kind}.toml --window 320x200 --time {time} --screenshot shot.png"
            ));
            folder
                .image("shot.png")
                .to_luma8()
                .iter()
                .map(|&value| f64::from(value))
                .collect::<Vec<_>>()
        });
        assert!(
            early.len() == 320 * 200 && covariance(&early, &early) > 60.0,
            "{kind} is blank"
        );
        assert_eq!(early == late, kind == "noise", "{kind}");
    }
}

#[test]
fn the_viewer_draws_the_land_where_the_recipe_puts_it() {
    let folder = Folder::new();
    let rock = "obstacle = [{ circle = { center = [64, 192], radius = 30 } }]\ngrid.size = 64\nflow = { uniform = [{}], max_speed = 4 }";
    std::fs::write(folder.path("rock.toml"), rock).unwrap();
    let [water, lines] = ["", " --lines"].map(|flag| {
        folder.run(&format!(
            "view rock.toml --window 200x200 --screenshot shot.png{flag}"
        ));
        folder.image("shot.png").to_rgb8()
    });
    for picture in [&water, &lines] {
        let is_land = |at: (u32, u32)| picture[at][0] > picture[at][2];
        assert_eq!(
            [(53, 147), (147, 147), (53, 53), (147, 53)].map(is_land),
            [true, false, false, false]
        );
    }
    assert!(water != lines);
}

#[test]
fn the_viewer_says_what_is_missing() {
    let folder = Folder::new();
    let output = folder
        .command("view --screenshot a.png")
        .env("WGPU_BACKEND", "noop")
        .output()
        .unwrap();
    assert!(output.status.code() == Some(1) && messages(&output).contains("no adapter"));
    if cfg!(target_os = "linux") {
        let output = folder
            .command("view")
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(1) && messages(&output).contains("no display"),
            "{output:?}"
        );
    }
}

#[test]
fn the_command_prints_the_shipped_schema() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/schema/recipe.schema.json");
    let shipped: serde_json::Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(Folder::new().json("schema") == shipped);
}

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        let script =
            String::from_utf8(Folder::new().run(&format!("completions {shell}")).stdout).unwrap();
        assert!(
            ["calibrate", "frame-range", "screenshot"]
                .iter()
                .all(|word| script.contains(word)),
            "{shell}"
        );
    }
}
