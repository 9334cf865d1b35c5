//! Flow maps as other tools and engines store them, and as `convert` must keep them.

use eddyline::formats::{Decoding, Engine, read_flow_map};

use crate::common::*;

fn velocities(folder: &Folder, name: &str, decoding: Decoding) -> Vec<[f32; 2]> {
    read_flow_map(folder.path(name), &decoding)
        .unwrap()
        .field()
        .values()
        .as_chunks()
        .0
        .to_vec()
}

#[test]
fn unitys_blue_is_full_at_any_speed_and_babylons_red_points_right() {
    let folder = Folder::new();
    for (engine, velocity, texel) in [
        ("unity", "[-0.5,0]", [64, 128, 255, 255]),
        ("unity", "[0,0.1]", [128, 115, 255, 255]),
        ("babylon", "[1,0]", [255, 128, 128, 255]),
        ("babylon", "[0,0.5]", [128, 64, 128, 255]),
    ] {
        folder.run(&format!("flow --size 4 --set flow.uniform.velocity={velocity} --set flow.max_speed=1 --engine {engine} -o f.png"));
        assert_eq!(
            folder.image("f.png").to_rgba8()[(1, 2)].0,
            texel,
            "{engine}"
        );
    }
}

#[test]
fn alpha_is_babylons_strength_godots_data_and_otherwise_opacity() {
    let folder = Folder::new();
    let texels = [255, 51, 0].map(|alpha| [255, 128, 0, alpha]).concat();
    image::RgbaImage::from_raw(3, 1, texels)
        .unwrap()
        .save(folder.path("a.png"))
        .unwrap();
    for (engine, speeds) in [
        (Engine::Babylon, [1.0, 0.2, 0.0]),
        (Engine::Godot, [1.0; 3]),
        (Engine::Unreal, [1.0, 1.0, 0.0]),
    ] {
        let got = velocities(&folder, "a.png", Decoding::default().with_engine(engine));
        assert_eq!(got, speeds.map(|speed| [speed, 0.0]), "{engine}");
    }
    mentions(&folder.says("convert a.png a.npy"), &["partly transparent"]);

    let folder = Folder::with_inputs();
    let painted = folder.image("flow_white_clear.png").to_rgba8();
    let expected: Vec<_> = painted
        .pixels()
        .map(|texel| [f32::from(texel[3] > 0), 0.0])
        .collect();
    assert_eq!(
        velocities(&folder, "flow_white_clear.png", Decoding::default()),
        expected
    );
}

#[test]
fn containers_are_read_as_their_headers_say() {
    let folder = Folder::with_inputs();
    let read = |name| velocities(&folder, name, Decoding::default());
    // Its first stored row runs left, and its orientation puts that at the bottom.
    assert_eq!(
        read("bottom-first.ktx2"),
        [[1.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [-1.0, 0.0]]
    );
    // Its alpha, which holds x, is 0, and its red is full.
    assert!(read("dxt5nm.dds").iter().all(|vector| vector[0] == -1.0));

    let mut swizzled = folder.read("bottom-first.ktx2");
    let key = swizzled
        .windows(14)
        .position(|it| it == b"KTXorientation")
        .unwrap();
    swizzled[key..key + 18].copy_from_slice(b"KTXswizzle\0gr01\0\0\0");
    folder.write("swizzled.ktx2", swizzled);
    assert_eq!(
        read("swizzled.ktx2"),
        [[0.0, -1.0], [0.0, -1.0], [0.0, 1.0], [0.0, 1.0]]
    );
}

#[test]
fn a_ktx2_for_threejs_has_its_bottom_row_first_and_reads_back_upright() {
    let folder = Folder::new();
    folder.run("flow --size 4x6 -o plain.ktx2");
    folder.run("flow --size 4x6 --engine threejs -o three.ktx2");
    let rows = |name: &str| {
        folder
            .read(name)
            .rchunks(8)
            .take(6)
            .map(<[u8]>::to_vec)
            .collect::<Vec<_>>()
    };
    assert!(
        rows("plain.ktx2")
            .into_iter()
            .eq(rows("three.ktx2").into_iter().rev())
    );
    assert_eq!(
        velocities(&folder, "plain.ktx2", Decoding::default()),
        velocities(&folder, "three.ktx2", Decoding::default())
    );
}

#[test]
fn a_level_layer_keeps_its_bounds_through_each_format() {
    let folder = Folder::with_inputs();
    for line in [
        "flat.fga direct.fga",
        "flat.fga between.exr",
        "between.exr back.fga",
    ] {
        folder.run(&format!("convert {line}"));
    }
    for name in ["direct.fga", "back.fga"] {
        assert_eq!(
            String::from_utf8(folder.read(name)).unwrap().trim(),
            String::from_utf8(folder.read("flat.fga")).unwrap().trim()
        );
    }
}

#[test]
fn a_godot_flipbook_keeps_every_channel_and_its_frames() {
    let folder = Folder::new();
    folder.run("flow --size 24 --set obstacle.circle={center=[99,99],radius=40} --frames 3 --fps 1 --atlas --engine godot -o a.png");
    for line in ["a.png b.dds", "b.dds c.png"] {
        folder.run(&format!("convert {line} --engine godot"));
    }
    let [before, after] = ["a.png", "c.png"].map(|name| folder.image(name).to_rgba8());
    assert!(before.pixels().any(|texel| texel[2] > 0 && texel[3] < 255));
    for (before, after) in before.pixels().zip(after.pixels()) {
        // 127 and 128 are both zero.
        assert!(
            (0..2).all(|at| before[at].abs_diff(after[at]) <= 1) && before.0[2..] == after.0[2..]
        );
    }
    assert_eq!(
        folder.sidecar("a.png")["flipbook"],
        folder.sidecar("c.png")["flipbook"]
    );
    mentions(
        &folder.says("convert a.png plain.png"),
        &["foam and the phase"],
    );
    folder.refuses("convert a.png a.fga", "flipbook");

    let recipe = folder.recipe("flow.file = [{ path = 'a.png' }]").unwrap();
    assert_eq!(recipe.flow.file[0].velocity.field().shape(), [24, 24]);
    mentions(&recipe.notes()[0], &["only the first"]);
}

#[test]
fn half_floats_refuse_what_they_would_store_as_infinity() {
    let folder = Folder::new();
    let flow = |speed: u32, name: &str| {
        format!("flow --size 4 --set flow.uniform.velocity=[{speed},0] --signed -o {name}")
    };
    folder.run(&flow(65_000, "fits.dds"));
    folder.refuses(&flow(66_000, "f.ktx2"), "65504");
    folder.refuses("ocean --size 8 --set ocean.gerstner=[{amplitude=900,wavelength=50}] --engine unreal --map displacement=d.dds", "65504");
    assert!(!folder.path("f.ktx2").exists() && !folder.path("d.dds").exists());
}

#[test]
fn inspect_knows_a_tile_by_its_texels_alone() {
    let folder = Folder::with_inputs();
    for (tile, verdicts) in [(true, 0), (false, 2)] {
        folder.run(&format!(
            "flow seam.toml --set grid.tile={tile} -o seam.png"
        ));
        std::fs::remove_file(folder.path("seam.png.json")).unwrap();
        let answer = String::from_utf8(folder.run("inspect seam.png").stdout).unwrap();
        assert_eq!(
            answer.matches("does not tile").count(),
            verdicts,
            "{answer}"
        );
    }
}

#[test]
fn a_sidecar_is_never_applied_to_another_file() {
    let folder = Folder::new();
    folder.run("flow --size 8 -o a.png -o a.fga");
    folder.run("flow --size 8 --seed 1 -o b.png");
    folder.write("a.png", folder.read("b.png"));
    for line in [
        "inspect a.png",
        "convert a.png c.exr",
        "flow --set flow.file.path=a.png -o c.npy",
    ] {
        folder.refuses(line, "a.png.json: was written for another file");
    }
    // Line ends are no change to a text.
    folder.write(
        "a.fga",
        String::from_utf8(folder.read("a.fga"))
            .unwrap()
            .replace('\n', "\r\n"),
    );
    folder.run("inspect a.fga");

    folder.run("flow --size 8 --preview b.png");
    assert!(folder.json("inspect b.png --json")["max_speed"].is_null());

    // The first release's sidecars have a size, and no checksum.
    let released = Folder::copy_of("tests/released/1");
    released.write("whirl-unity.png", folder.read("a.png"));
    released.refuses("inspect whirl-unity.png", "another file");
}
