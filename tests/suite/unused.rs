//! Nothing is ignored in silence: with each command, every flag and every table changes what is
//! written, is named in a message, or is plainly another command's.

use std::collections::{BTreeMap, BTreeSet};

use eddyline::Field;
use eddyline::formats::write_npy;

use crate::common::*;

/// Each bake starts from these. A recipe may hold one more table.
const BASES: [&str; 19] = [
    "noise r.toml -o o.png",
    "noise r.toml -o o.npy",
    "flow r.toml -o o.png",
    "flow r.toml -o o.npy",
    "flow r.toml -o o.fga",
    "flow r.toml --set flow.uniform.velocity=[1,2] -o o.ktx2",
    "flow r.toml --map curl=o.dds",
    "ocean r.toml --set ocean.gerstner.direction=30 -o o.png",
    "ocean r.toml -o o.exr",
    "ocean r.toml --set ocean.loop=2 --mesh in.glb -o o.glb",
    "river w.toml -o o.npy",
    "river w.toml --map tangent-normal=o.png",
    "river w.toml -o o.glb",
    "particles r.toml -o o.npy",
    "particles r.toml -o o.ply",
    "shader r.toml --only noise -o o.wgsl",
    "convert in.png o.npy",
    "convert in.fga o.exr",
    "calibrate -o o.png",
];

/// A use of each flag that changes values, with those that it needs before it.
const FLAGS: [&str; 27] = [
    "--size 6",
    "--seed 5",
    "--set noise.scale=9",
    "--set flow.curl=[{speed=3}]",
    "--set ocean.gerstner=[{amplitude=0.2}]",
    "--set particles.step=0.5",
    "--set river.roughness=0.2",
    "--triangles 8",
    "--time 0.7",
    "--frames 2",
    "--fps 7",
    "--frames 2 --atlas",
    "--frames 3 --frame-range 1",
    "--points in.npy",
    "--region 1,1,2,2",
    "--engine unreal",
    "--flip-x",
    "--flip-y",
    "--flip-z",
    "--bits 8 --bits 16",
    "--format rgba16f",
    "--mipmaps",
    "--signed --biased",
    "--biased --signed",
    "--max-speed 9",
    "--from-engine source",
    "--slices 2x2",
];

/// These name files or pick who does the work, and other tests follow each.
const OTHER_FLAGS: [&str; 10] = [
    "--output",
    "--preview",
    "--map",
    "--mesh",
    "--vat",
    "--only",
    "--prefix",
    "--backend",
    "--threads",
    "--help",
];

const SCENE: &str = "grid = { size = 8, extent = 40 }\nparticles.emitter = [{ count = 20 }]\n";
const RIVER: &str =
    "river = { settle = 2, source = [{ circle = { center = [12, 9], radius = 6 }, rate = 90 }] }\n";

struct Trial {
    folder: Folder,
}

impl Trial {
    fn new() -> Self {
        let folder = Folder::with_inputs();
        folder.write("r.toml", SCENE);
        folder.write("w.toml", format!("{SCENE}{RIVER}"));
        folder.run("flow r.toml -o in.png -o in.fga");
        folder.run("ocean --size 2 --frames 1 -o in.glb");
        write_npy(
            folder.path("in.npy"),
            &Field::new(&[2], 2, vec![3.0, 4.0, 5.0, 6.0]).unwrap(),
        )
        .unwrap();
        Self { folder }
    }

    /// The files that a command writes, without their sidecars, or `None` if it refuses; and what it
    /// says.
    fn run(&self, line: &str) -> (Option<BTreeMap<String, Vec<u8>>>, String) {
        let output = self.folder.command(line).output().unwrap();
        assert!(
            matches!(output.status.code(), Some(0 | 2)),
            "{line}: {output:?}"
        );
        let mut files = BTreeMap::new();
        for entry in std::fs::read_dir(self.folder.path("")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            if name.starts_with("o.") || name.starts_with("o_") {
                files.extend(
                    (!name.ends_with(".json")).then(|| (name.clone(), self.folder.read(&name))),
                );
                std::fs::remove_file(self.folder.path(&name)).unwrap();
            }
        }
        (output.status.success().then_some(files), messages(&output))
    }

    fn flags_of(&self, command: &str) -> BTreeSet<String> {
        let help = String::from_utf8(self.folder.run(&format!("{command} -h")).stdout).unwrap();
        let options = help
            .lines()
            .filter(|line| line.trim_start().starts_with('-'));
        options
            .filter_map(|line| line.split_whitespace().find(|word| word.starts_with("--")))
            .map(str::to_owned)
            .collect()
    }
}

fn notes(said: &str) -> String {
    said.lines()
        .filter(|line| line.starts_with("note: "))
        .collect()
}

#[test]
fn every_flag_takes_effect_or_is_named() {
    let trial = Trial::new();
    let mut silent = Vec::new();
    for base in BASES {
        let mut untried = trial.flags_of(base.split(' ').next().unwrap());
        let known = untried.clone();
        let plain = trial.run(base);
        assert!(
            plain.0.is_some() && !notes(&plain.1).contains("no effect"),
            "{base}: {}",
            plain.1
        );
        for flags in FLAGS {
            let (earlier, last) = flags.split_at(flags.rfind("--").unwrap());
            let flag = last.split(' ').next().unwrap();
            if !known.contains(flag) {
                continue;
            }
            untried.remove(flag);
            // A choice of two is held against its other, since one of them is the default.
            let is_choice = ["--bits", "--signed", "--biased"].contains(&flag);
            let before = if earlier.is_empty() {
                plain.clone()
            } else {
                trial.run(&format!("{base} {}", earlier.trim()))
            };
            let after = trial.run(&format!("{base} {}", if is_choice { last } else { flags }));
            let is_advised = flag == "--engine" && after.1.contains("to import");
            let is_in_sidecar = flag == "--max-speed" && base.ends_with(".exr");
            if after.0.is_some()
                && after.0 == before.0
                && !notes(&after.1).contains(flag)
                && !is_advised
                && !is_in_sidecar
            {
                silent.push(format!("{base} {flags}"));
            }
        }
        untried.retain(|flag| !OTHER_FLAGS.contains(&flag.as_str()));
        assert!(
            untried.is_empty(),
            "{base} has flags that this test lacks: {untried:?}"
        );
    }
    assert!(silent.is_empty(), "{silent:#?}");
}

#[test]
fn every_table_takes_effect_is_named_or_is_another_commands() {
    let tables = [
        ("seed", "seed = 4"),
        (
            "terrain",
            "terrain = { height_map = 'ramp8.png', range = [0, 99] }",
        ),
        (
            "obstacle",
            "obstacle = [{ circle = { center = [20, 20], radius = 9 } }]",
        ),
        ("noise", "noise.octaves = 1"),
        ("flow", "flow.vortex = [{ center = [20, 20] }]"),
        ("river", RIVER),
        ("ocean", "ocean.crest = [{}]"),
        ("particles", "particles.bounds = 'clamp'"),
    ];
    let trial = Trial::new();
    let keys: BTreeSet<_> = trial.folder.json("schema")["properties"]
        .as_object()
        .unwrap()
        .keys()
        .cloned()
        .collect();
    assert_eq!(
        keys,
        tables
            .iter()
            .map(|table| table.0)
            .chain(["version", "grid"])
            .map(str::to_owned)
            .collect()
    );

    for (command, format) in [
        ("noise", "npy"),
        ("flow", "npy"),
        ("river", "npy"),
        ("ocean", "npy"),
        ("particles", "npy"),
        ("shader --only noise", "wgsl"),
    ] {
        let run = |table: &str| {
            let water = if command == "river" && table != RIVER {
                RIVER
            } else {
                ""
            };
            trial
                .folder
                .write("r.toml", format!("{SCENE}{water}{table}"));
            trial.run(&format!("{command} r.toml -o o.{format}"))
        };
        let plain = run("").0;
        for (key, table) in tables
            .into_iter()
            .filter(|table| (table.0, command) != ("river", "river"))
        {
            let (files, said) = run(table);
            // A seed is for all that is random, which a river alone is not.
            let is_anothers = (key, command) == ("seed", "river")
                || ["noise", "flow", "river", "ocean", "particles"].contains(&key)
                    && !command.ends_with(key);
            assert!(
                files.is_some() && (files != plain || notes(&said).contains(key) || is_anothers),
                "{command} with {table}: {said}"
            );
        }
    }
}

#[test]
fn a_key_or_a_flag_that_others_leave_idle_is_named() {
    let trial = Trial::new();
    let goal = "--set flow.goal.circle={center=[30,30],radius=3}";
    let inertial = "particles r.toml -o o.npy --set particles.motion=inertial";
    for (line, note) in [
        (
            format!("flow r.toml -o o.npy {goal} --set flow.vortex.center=[9,9]"),
            "erases the part of flow.vortex",
        ),
        (
            format!("flow r.toml -o o.npy {goal} --set flow.uniform.velocity=[-1,0]"),
            "erases the part of flow.uniform",
        ),
        (
            "flow r.toml -o o.npy --set flow.band=3".to_owned(),
            "flow.band has no effect",
        ),
        (
            "flow r.toml -o o.npy --set flow.wayfinding=0.5".to_owned(),
            "without a [[flow.goal]]",
        ),
        (
            "ocean r.toml -o o.npy --set ocean.spectrum={waves=4,cascades=1}".to_owned(),
            "cascades has no effect",
        ),
        (
            format!("{inertial} --set flow.curl.speed=2"),
            "particles.drag",
        ),
        (
            format!("{inertial} --set particles.bounce=1"),
            "nothing to strike",
        ),
        (
            "noise r.toml --frames 2 -o o.png".to_owned(),
            "--frames has no effect",
        ),
        (
            "noise r.toml --preview o.png --backend reference".to_owned(),
            "--backend has no effect",
        ),
        (
            "noise r.toml --preview o.png --engine unity".to_owned(),
            "--engine has no effect",
        ),
        (
            "noise r.toml --preview o.png --points in.npy".to_owned(),
            "--points has no effect",
        ),
        (
            "ocean lagoon.toml --size 4 -o o.npy".to_owned(),
            "warning: troughs reach",
        ),
        (
            "view mask.toml --show noise --lines --time 2 --window 16x16 --screenshot o.png"
                .to_owned(),
            "[[obstacle]] has no effect on noise",
        ),
    ] {
        let (files, said) = trial.run(&line);
        assert!(files.is_some() && said.contains(note), "{line}: {said}");
    }
}
