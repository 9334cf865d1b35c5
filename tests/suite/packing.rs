//! Several noises or maps in one texture, and normal maps in tangent space.

use eddyline::glam::Vec3;

use crate::common::*;

#[test]
fn each_channel_holds_its_own_noise_in_its_own_range() {
    let folder = Folder::new();
    let scene = "grid.size = 24\n[noise]\ngreen = {}\nalpha = { kind = 'cellular', levels.range = [0.2, 0.6] }";
    folder.write("a.toml", scene);
    folder.run("noise a.toml -o a.png -o a.npy -o a.exr -o a.ktx2");
    folder.run("noise --size 24 -o red.npy");
    let (shape, values) = folder.array("a.npy");
    assert_eq!(shape, [24, 24, 4]);
    let part = |channel: usize| {
        values
            .iter()
            .skip(channel)
            .step_by(4)
            .map(|&it| f64::from(it))
            .collect::<Vec<_>>()
    };
    let alone = folder.array("red.npy").1;
    below(
        worst(
            part(0)
                .iter()
                .zip(alone.iter().step_by(3))
                .map(|(a, &b)| a - f64::from(b)),
        ),
        1e-6,
        "red",
    );
    below(
        correlation(&part(0), &part(1)).abs(),
        0.3,
        "green has its own seed",
    );
    for (texel, own) in folder
        .image("a.png")
        .to_rgba8()
        .pixels()
        .zip(values.chunks(4))
    {
        let shares = [(own[0] + 1.0) / 2.0, (own[1] + 1.0) / 2.0, 0.0, own[3]];
        assert_eq!(texel.0, shares.map(|share| (255.0 * share).round() as u8));
    }
    folder.run("noise --size 8 --set noise.green.scale=9 -o two.png -o two.exr");
    assert!(
        folder
            .image("two.png")
            .to_rgb8()
            .pixels()
            .all(|texel| texel[2] == 0)
    );
}

#[test]
fn packed_maps_are_those_that_would_be_written_alone() {
    let folder = Folder::new();
    let rock = "--set obstacle.circle={center=[90,90],radius=30} --set flow.uniform.velocity=[1,0]";
    let shore = "--set ocean.coast={} --set ocean.depth=9 --set ocean.gerstner=[{}] --set ocean.spectrum.waves=2 --set grid.extent=20";
    for (command, names) in [
        (
            format!("flow {rock} --set flow.curl=[{{}}]"),
            &["foam", "shore", "phase", "speed"][..],
        ),
        (format!("ocean {shore}"), &["foam", "wave-height", "height"]),
        ("river --set river.settle=2".to_owned(), &["depth", "speed"]),
    ] {
        let alone: String = names
            .iter()
            .map(|name| format!(" --map {name}={name}.png"))
            .collect();
        let packed = names.join("+");
        folder.run(&format!(
            "{command} --size 32 --frames 2 --bits 8 --map {packed}=all.png{alone}"
        ));
        let all = folder.image("all_0001.png").to_rgba8();
        let sidecar = folder.sidecar("all_0001.png");
        for (channel, name) in names.iter().enumerate() {
            let own = format!("{name}_0001.png");
            assert!(
                all.pixels()
                    .map(|texel| texel[channel])
                    .eq(folder.image(&own).to_luma8().into_raw()),
                "{name}"
            );
            assert_eq!(sidecar["channels"][channel], *name);
            assert_eq!(
                sidecar["ranges"][channel],
                folder.sidecar(&own)["ranges"][0]
            );
        }
    }
    folder.refuses("ocean --map normal+foam=a.png", "normal has three channels");
    folder.refuses("flow --map foam+foam=a.png", "packs foam twice");
    folder.refuses("flow --map foam+speed=a.png --map curl=a.png", "a.png");
}

#[test]
fn a_tangent_normal_leans_downhill_with_green_as_each_engine_has_it() {
    const SIDE: usize = 96;
    let folder = Folder::new();
    let hills =
        "noise --set noise.octaves=1 --set noise.scale=128 --set noise.levels.range=[-30,30]";
    let waves = "ocean --set grid.extent=256 --set ocean={gerstner=[{wavelength=120,amplitude=5,direction=50,chop=0}]}";
    for (command, height) in [(hills, 0), (waves, 1)] {
        // OpenGL's green is up the image, and DirectX's is down.
        for (engine, green) in [("unity", 1.0), ("godot", 1.0), ("unreal", -1.0)] {
            folder.run(&format!(
                "{command} --size {SIDE} -o a.npy --map tangent-normal=a.png --engine {engine}"
            ));
            let (shape, values) = folder.array("a.npy");
            let height = |x: usize, y: usize| values[(y * SIDE + x) * shape[2] as usize + height];
            let image = folder.image("a.png").to_rgb8();
            let error = |index: usize| {
                let (x, y) = (1 + index % (SIDE - 2), 1 + index / (SIDE - 2));
                let right = height(x + 1, y) - height(x - 1, y);
                let up = height(x, y - 1) - height(x, y + 1);
                let expected =
                    Vec3::new(-right, -green * up, 2.0 * 256.0 / SIDE as f32).normalize();
                let texel = Vec3::from(image[(x as u32, y as u32)].0.map(f32::from));
                f64::from((texel / 127.5 - 1.0).distance(expected))
            };
            below(
                worst((0..(SIDE - 2).pow(2)).map(error)),
                0.03,
                format_args!("{command}, {engine}"),
            );
        }
    }
    folder
        .run("noise --size 8 --set noise.scale=1e6 --map tangent-normal=flat.png --engine unreal");
    assert!(
        folder
            .image("flat.png")
            .to_rgb8()
            .pixels()
            .all(|texel| texel.0 == [128, 128, 255])
    );
    folder.refuses("noise --size 8x8x8 --map tangent-normal=a.png", "2D grid");
}
