//! The binary, as a user runs it. `scripts/check_files.py` holds its files against outside readers.

use serde_json::Value;

use crate::common::*;

#[test]
fn verify_is_green_on_every_back_end() {
    let backends = backends();
    let report = Folder::new().json("verify --json");
    let checks = report["checks"].as_array().unwrap();
    assert!(
        checks
            .iter()
            .all(|check| check["error"].as_f64().unwrap() <= 1e-4)
    );
    assert!(backends[1..].iter().all(|backend| {
        checks
            .iter()
            .any(|check| check["backend"] == backend.to_string())
    }));
}

#[test]
fn bench_checks_what_it_times_and_calls_no_software_adapter_a_gpu() {
    let folder = Folder::new();
    let report = folder.json("bench --json --sizes 16 --only crests");
    let devices = folder.json("devices --json");
    assert!(
        report["passed"] == true
            && report["kernels"][0]["sizes"][0]["adapter"]["kernel_ms"]
                .as_f64()
                .unwrap()
                > 0.0
    );
    let name = report["adapter"]["name"].as_str().unwrap();
    assert_eq!(
        name.starts_with("GPU"),
        devices["adapters"][0]["software"] == false
    );
    assert!(!name.contains("llvmpipe") || name.starts_with("software adapter"));
}

#[test]
fn a_report_has_the_machine_the_verdict_the_counts_and_a_plot() {
    let _one_at_a_time = backends();
    let folder = Folder::new();
    let results = folder.json("bench --json --sizes 16 --only crests --report card.md");
    let page = std::fs::read_to_string(folder.path("card.md")).unwrap();
    assert!(
        page.starts_with("# eddyline ")
            && page.contains(" passed, 0 failed.")
            && page.contains("(<card.svg>)")
    );
    assert!(
        std::fs::read_to_string(folder.path("card.svg"))
            .unwrap()
            .contains("crests, grid")
    );
    let row = page
        .lines()
        .find(|line| line.starts_with("| crests, grid | 16² |"))
        .unwrap();
    assert!(
        row.contains("% of ") && row.contains(" | 1 | 1 | "),
        "one dispatch and one wait: {row}"
    );
    assert!(
        results["kernels"][0]["sizes"][0]["adapter"]["share_of_limit"]
            .as_f64()
            .unwrap()
            > 0.0
    );
    folder.refuses("bench --report card.png", ".md");
}

#[test]
fn the_demo_needs_no_graphics_driver() {
    let folder = Folder::new();
    let without_driver = |line| {
        folder
            .command(line)
            .env("WGPU_BACKEND", "noop")
            .output()
            .unwrap()
    };
    assert_eq!(
        without_driver("noise -o a.png --backend gpu").status.code(),
        Some(1)
    );
    assert!(without_driver("demo").status.success());
    for name in [
        "swamp", "straits", "sea", "headland", "terrain", "wind", "smoke", "leaves",
    ] {
        let picture = folder.image(&format!("demo/{name}-preview.png")).to_luma8();
        let values: Vec<_> = picture.iter().map(|&value| value.into()).collect();
        assert!(covariance(&values, &values) > 200.0, "{name} is blank");
    }
    let report = folder.json("inspect demo/swamp.png --recipe demo/swamp.toml --json");
    assert!(
        report["scene"]["reached_share"].as_f64().unwrap() >= 0.99
            && report["scene"]["aground_share"] == 0.0
    );
}

#[test]
fn arrays_have_the_documented_shapes() {
    let folder = Folder::new();
    eddyline::formats::write_npy(
        folder.path("p.npy"),
        &eddyline::Field::new(&[5], 2, vec![1.0; 10]).unwrap(),
    )
    .unwrap();
    for (line, shape) in [
        ("noise --size 6x4", &[4, 6, 3][..]),
        ("noise --size 6x4x2", &[2, 4, 6, 4]),
        ("noise --points p.npy", &[5, 3]),
        ("flow --size 6x4 --frames 3", &[3, 4, 6, 2]),
        ("flow --size 6x4x2 --region 1,1,3,2", &[2, 2, 3, 3]),
        ("ocean --size 6x4 --time -2", &[4, 6, 7]),
        ("ocean --points p.npy --frames 2", &[2, 5, 7]),
        ("particles --points p.npy --time 1", &[5, 4]),
        (
            "particles --size 4x4x4 --set particles.emitter.count=9 --frames 2",
            &[2, 9, 6],
        ),
    ] {
        folder.run(&format!("{line} -o out.npy"));
        assert_eq!(folder.array("out.npy").0, shape, "{line}");
    }
}

#[test]
fn two_tiles_equal_one_image() {
    let folder = Folder::new();
    for command in ["noise --bits 16", "flow", "ocean"] {
        folder.run(&format!(
            "{command} --size 128x64 --set grid.extent=[128,64] -o whole.png"
        ));
        folder.run(&format!(
            "{command} --size 64 --set grid.extent=[64,64] --set grid.origin=[64,0] -o tile.png"
        ));
        folder.run(&format!(
            "{command} --size 128x64 --set grid.extent=[128,64] --region 64,0,64,64 -o region.png"
        ));
        let right = folder.image("whole.png").crop_imm(64, 0, 64, 64);
        assert!(
            right == folder.image("tile.png") && right == folder.image("region.png"),
            "{command}"
        );
    }
}

#[test]
fn a_region_and_a_range_of_frames_have_the_bits_of_the_whole() {
    let folder = Folder::new();
    let rocks = "obstacle = [{ circle = { center = [99, 120], radius = 40 } }]\nflow.curl = [{}]";
    std::fs::write(folder.path("rocks.toml"), rocks).unwrap();
    std::fs::write(
        folder.path("river.toml"),
        format!("{rocks}\nflow.uniform = [{{}}]"),
    )
    .unwrap();
    // The first two are baked in bands, and the region crosses from one to the next.
    for (command, top) in [
        ("noise --size 1500", 690),
        ("flow rocks.toml --size 2100", 980),
        ("flow river.toml --size 128", 40),
        ("ocean --size 128 --set ocean.loop=3", 40),
    ] {
        let left = top / 2;
        folder.run(&format!(
            "{command} --time 0.1 --frames 3 -o whole.png -o whole.npy"
        ));
        folder.run(&format!(
            "{command} --time 0.1 --frames 3 --frame-range 2 --region \
             {left},{top},61,37 -o part.png -o part.npy"
        ));
        assert!(
            folder.image("whole_0002.png").crop_imm(left, top, 61, 37)
                == folder.image("part_0002.png"),
            "{command}"
        );
        let (shape, whole) = folder.array("whole.npy");
        let part = folder.array("part.npy").1;
        let [_, height, width, channels] = [0, 1, 2, 3].map(|axis| shape[axis] as usize);
        let rows = whole
            .chunks(width * channels)
            .skip(2 * height + top as usize)
            .take(37);
        assert!(
            rows.flat_map(|row| &row[left as usize * channels..][..61 * channels])
                .eq(&part),
            "{command}"
        );
        let scale = |name| {
            serde_json::from_slice::<Value>(&std::fs::read(folder.path(name)).unwrap()).map(|it| {
                [
                    it["max_speed"].clone(),
                    it["ranges"].clone(),
                    it["time"].clone(),
                ]
            })
        };
        assert_eq!(
            scale("whole_0002.png.json").unwrap(),
            scale("part_0002.png.json").unwrap()
        );
    }
    let stream = "particles --set particles.emitter=[{rate=20}] --frames 40";
    folder.run(&format!("{stream} -o whole.npy"));
    folder.run(&format!("{stream} --frame-range 10-19 -o part.npy"));
    let [whole, part] = ["whole.npy", "part.npy"]
        .map(|name| bytemuck::pod_collect_to_vec::<f32, u32>(&folder.array(name).1));
    assert!(whole[whole.len() / 4..whole.len() / 2] == part);
}

#[test]
fn a_flipbook_holds_the_sequence() {
    let folder = Folder::new();
    folder.run("ocean --size 8x6 --frames 5 --map normal=n.png");
    folder.run("ocean --size 8x6 --frames 5 --map normal=book.png --atlas");
    for frame in 0..5 {
        assert!(
            folder
                .image("book.png")
                .crop_imm(frame % 3 * 8, frame / 3 * 6, 8, 6)
                == folder.image(&format!("n_000{frame}.png"))
        );
    }
}

#[test]
fn bad_input_exits_2_names_the_cause_and_loses_nothing() {
    let folder = Folder::new();
    std::fs::write(
        folder.path("bad.toml"),
        "seed = 1\n\n[noise]\noctaves = 0\n",
    )
    .unwrap();
    std::fs::write(
        folder.path("masked.toml"),
        "[[obstacle]]\nmask = 'old.png'\n",
    )
    .unwrap();
    folder.run("noise --size 8 -o old.png");
    let before = std::fs::read(folder.path("old.png")).unwrap();
    for (line, cause) in [
        (
            "noise bad.toml -o old.png",
            "bad.toml, line 4: noise.octaves",
        ),
        ("noise missing.toml -o old.png", "missing.toml"),
        (
            "noise --set noise.octave=3 -o old.png",
            "--set noise.octave",
        ),
        ("noise --size 0 -o old.png", "--size"),
        ("flow --size 129x2x2 -o new.fga", "at most 128"),
        ("flow --size 6 --format bc5 -o new.dds", "multiples of 4"),
        (
            "flow --size 4x4x4 --format rg8 -o new.ktx2",
            "needs 3 channels",
        ),
        (
            "flow --size 4x4x4 --engine godot -o new.vf",
            "always on unity",
        ),
        ("convert old.png old.png", "is an input"),
        (
            "ocean --frames 3 --frame-range 2-3 -o new.npy",
            "--frame-range",
        ),
        ("noise --size 8 --region 4,4,8,8 -o old.png", "--region"),
        ("noise -o new.png -o new.jpg", "new.jpg"),
        ("noise -o nowhere/new.png", "folder"),
        ("noise --size 8", "--output"),
        ("flow masked.toml -o old.png", "is an input"),
        ("flow --time nan -o old.png", "--time"),
        (
            "flow --size 8 --time 999999999 --frames 9 --fps 1 -o new.npy",
            "time",
        ),
        ("ocean --size 8192 -o new.glb", "holds 4"),
        ("ocean --points old.png -o new.npy", "not a NumPy"),
        ("particles --time -1 -o new.npy", "--time"),
        ("inspect old.png", "needs two channels"),
    ] {
        folder.refuses(line, cause);
    }
    assert_eq!(std::fs::read(folder.path("old.png")).unwrap(), before);
    assert_eq!(
        std::fs::read_dir(folder.path("")).unwrap().count(),
        4,
        "two recipes, the image and its sidecar"
    );
}

#[test]
fn too_many_morph_targets_or_columns_get_a_warning() {
    let folder = Folder::new();
    let warnings = |line| messages(&folder.run(line));
    assert!(warnings("ocean --size 2 --frames 65 -o a.glb").contains("Bevy"));
    assert!(warnings("ocean --size 100 --frames 2 --vat a.exr").contains("8192"));
    assert!(!warnings("ocean --size 2 -o a.glb").contains("warning"));
}

#[test]
fn inspect_finds_seams_divergence_walls_and_srgb() {
    let folder = Folder::new();
    std::fs::write(
        folder.path("rock.toml"),
        "obstacle = [{ circle = { center = [128, 128], radius = 60 } }]\nflow.uniform = [{}]",
    )
    .unwrap();
    folder.run("flow --size 256 -o plain.png");
    folder.run("flow --size 256 --set grid.tile=true -o tile.png");
    folder.run("flow --size 256 --set flow.uniform.velocity=[1,0] -o straight.png");
    folder.run("flow rock.toml --size 256 -o rock.png");
    let number = |line: &str, pointer| {
        folder
            .json(&format!("inspect --json {line}"))
            .pointer(pointer)
            .unwrap()
            .as_f64()
            .unwrap()
    };
    assert!(
        number("plain.png", "/seam_error/0") > 5.0 && number("tile.png", "/seam_error/0") < 1.5
    );
    assert_eq!(number("straight.png", "/median_speed"), 1.0);
    assert!(
        number("straight.png --recipe rock.toml", "/scene/into_walls_share") > 0.4
            && number("rock.png --recipe rock.toml", "/scene/into_walls_share") == 0.0
    );

    let edited = |source: &str, edit: &dyn Fn([u8; 3]) -> [u8; 3]| {
        let mut image = folder.image(source).to_rgb8();
        image.pixels_mut().for_each(|pixel| pixel.0 = edit(pixel.0));
        image.save(folder.path("edited.png")).unwrap();
        folder.json("inspect --json edited.png")
    };
    assert!(
        number("plain.png", "/relative_divergence") < 0.1
            && edited("plain.png", &|[r, g, b]| [r, 255 - g, b])["relative_divergence"]
                .as_f64()
                .unwrap()
                > 0.8
    );
    for source in ["plain.png", "rock.png"] {
        for (power, is_mistake) in [(1.0 / 2.2, true), (2.2, true), (1.0, false)] {
            // With no blue, as most other tools write.
            let curve = |byte: u8| (255.0 * (f64::from(byte) / 255.0).powf(power)).round() as u8;
            assert_eq!(
                edited(source, &|[r, g, _]| [curve(r), curve(g), 0])["srgb_mistake"].is_string(),
                is_mistake,
                "{source}, {power}"
            );
        }
    }
}
