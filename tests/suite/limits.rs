//! Input that is past a limit, or damaged: a refusal that names the cause, and never a panic.

use eddyline::formats::{read_flow_map, read_mask, read_mesh};
use eddyline::{Error, Recipe};

use crate::common::*;

/// With 512 MiB and a few seconds, which any attempt at the work would overrun.
#[track_caller]
fn refuses_at_once(folder: &Folder, line: &str, cause: &str) {
    let mut command = folder.under("ulimit -d 524288; ulimit -t 10; exec", line);
    let output = command.env("RAYON_NUM_THREADS", "2").output().unwrap();
    assert!(
        output.status.code() == Some(2) && messages(&output).contains(cause),
        "{line}: {output:?}"
    );
}

#[test]
fn each_limit_is_named() {
    let folder = Folder::new();
    let circle = "circle = { center = [1, 1], radius = 1 }";
    for (name, text) in [
        (
            "obstacles",
            format!("[[obstacle]]\n{circle}\n").repeat(100_001),
        ),
        ("crests", "[[ocean.crest]]\n".repeat(100_001)),
        ("vortices", "[[flow.vortex]]\n".repeat(4097)),
        ("curls", "[[flow.curl]]\n".repeat(19)),
        (
            "solved",
            format!("grid.size = 8193\n[[flow.goal]]\n{circle}"),
        ),
        ("nested", format!("seed = {}", "[".repeat(100_000))),
    ] {
        std::fs::write(folder.path(&format!("{name}.toml")), text).unwrap();
    }
    for (line, cause) in [
        ("noise --size 32769", "the most is 2^30"),
        ("noise --size 8388609x1", "grid.size"),
        ("noise --set noise.octaves=25", "from 1 to 24"),
        ("noise --set noise.scale=0", "noise.scale"),
        ("noise --set noise.scale=inf", "noise.scale"),
        ("noise --set grid.origin=[nan,0]", "grid.origin"),
        ("noise --set grid.origin=[2e9,0]", "grid.origin"),
        ("noise --set grid.extent=0", "grid.extent"),
        ("noise --frames 1000001", "--frames"),
        ("noise nested.toml", "line 1"),
        ("flow obstacles.toml", "the most is 100000"),
        ("flow vortices.toml", "the most is 4096"),
        ("flow curls.toml", "the most is 56"),
        ("flow solved.toml", "8192 by 8192"),
        ("flow --time inf", "--time"),
        ("flow --time 999999000 --frames 99999", "--frames"),
        ("ocean crests.toml", "the most is 100000"),
        ("ocean --frames 2 --fps 0", "--fps"),
        (
            "particles --set particles.emitter.count=268435457",
            "the most is 2^28",
        ),
        ("particles --time 1e6", "steps"),
        ("particles --set particles.step=0", "particles.step"),
    ] {
        refuses_at_once(&folder, &format!("{line} -o out.npy"), cause);
    }
}

#[test]
fn each_limit_of_a_level_and_its_water_is_named() {
    let folder = Folder::released();
    let list = |item: &str, count: usize| vec![item; count].join(",");
    let bends: Vec<_> = (0..257).map(|x| format!("[{x},9]")).collect();
    let times: Vec<_> = (1..=257).map(|time| format!("{{time={time}}}")).collect();
    let carve = format!("river.carve.points=[{}]", bends.join(","));
    let weather = format!("ocean.weather=[{}]", times.join(","));
    let rings = format!("flow.ring=[{}]", list("{center=[4,4,4]}", 4097));
    let sphere = "{sphere={center=[1,1,1],radius=1}}";
    let solids = format!("obstacle=[{}]", list(sphere, 1025));
    for (recipe, setting, cause) in [
        ("noise cells", "noise.warp.octaves=9", "from 1 to 8"),
        ("noise cells", "noise.jitter=1.1", "noise.jitter"),
        ("noise cells", "noise.loop=0", "noise.loop"),
        ("noise cells", "noise.alpha.octaves=25", "from 1 to 24"),
        ("flow combed", "terrain.size=[32768,8192]", "bed.raw"),
        ("flow combed", "flow.foam_width=-1", "flow.foam_width"),
        ("flow combed", "flow.curl=[{octaves=15},{octaves=14}]", "28"),
        ("flow air", "obstacle.resolution=257", "from 8 to 256"),
        ("flow air", &rings, "4096"),
        ("flow air", &solids, "1024"),
        ("river brook", "grid.size=8193", "8192"),
        ("river brook", "river.level=2e6", "river.level"),
        ("river brook", "river.source[0].rate=2e6", "source[0].rate"),
        ("river brook", "river.settle=1e9", "max_hours"),
        ("river carved", &carve, "256"),
        ("ocean beach", "ocean.coast.cell=0.01", "too fine"),
        ("ocean beach", "ocean.coast.reflection=2", "reflection"),
        ("ocean squall", "ocean.wake.speed=201", "0.3 to 200"),
        ("ocean squall", &weather, "256"),
        (
            "particles combed",
            "particles.emitter[1].capacity=268435457",
            "2^28",
        ),
    ] {
        let line = format!("{recipe}.toml --set {setting} -o out.npy");
        refuses_at_once(&folder, &line, cause);
    }
}

fn tiff_of(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    let codes: Vec<_> = (0..(width * height) as u16).collect();
    tiff::encoder::TiffEncoder::new(&mut bytes)
        .unwrap()
        .write_image::<tiff::encoder::colortype::Gray16>(width, height, &codes)
        .unwrap();
    bytes.into_inner()
}

fn npy(header: &str) -> Vec<u8> {
    [
        b"\x93NUMPY\x01\x00",
        &(header.len() as u16 + 1).to_le_bytes()[..],
        header.as_bytes(),
        b"\n",
    ]
    .concat()
}

#[test]
fn no_header_allocates_what_its_file_cannot_hold() {
    let folder = Folder::new();
    folder.run("flow --size 8 -o a.exr -o a.ktx2 -o a.dds");
    let patched = |name: &str, find: &[u8], skip: usize, words: [u32; 2]| {
        let mut bytes = std::fs::read(folder.path(name)).unwrap();
        let at = bytes.windows(find.len()).position(|it| it == find).unwrap() + skip;
        bytes[at..at + 8].copy_from_slice(bytemuck::cast_slice(&words));
        bytes
    };
    // The width, the height and the rows in a strip.
    let mut tiff = tiff_of(3, 2);
    for tag in [256u16, 257, 278] {
        let entry = [&tag.to_le_bytes()[..], &[4, 0, 1, 0, 0, 0]].concat();
        let at = tiff.windows(8).position(|it| it == entry).unwrap() + 8;
        tiff[at..at + 4].copy_from_slice(&16_000u32.to_le_bytes());
    }
    let png = |side| {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, side, side);
        encoder.set_color(png::ColorType::Rgba);
        encoder
            .write_header()
            .unwrap()
            .write_chunk(png::chunk::IDAT, &[0x78, 1])
            .unwrap();
        bytes
    };
    for (name, bytes, cause) in [
        ("big.png", png(16_000), "cut short"),
        ("big.tif", tiff, "cut short"),
        (
            "big.webp",
            b"RIFF\x16\0\0\0WEBPVP8L\x0a\0\0\0\x2f\xfe\xbf\xff\x0f\0\0\0\0\0".to_vec(),
            "cut short",
        ),
        (
            "window.exr",
            patched("a.exr", b"displayWindow", 32, [29_999; 2]),
            "2^28",
        ),
        ("huge.png", png(40_000), "32768 a side"),
        (
            "big.tga",
            [&[0, 0, 10][..], &[0; 9], &[0, 60, 0, 60, 32, 8]].concat(),
            "cut short",
        ),
        (
            "big.exr",
            patched("a.exr", b"dataWindow", 29, [15_999; 2]),
            "cut short",
        ),
        (
            "big.ktx2",
            patched("a.ktx2", b"KTX", 19, [16_000; 2]),
            "cut short",
        ),
        (
            "big.dds",
            patched("a.dds", b"DDS ", 12, [16_000; 2]),
            "cut short",
        ),
        (
            "big.npy",
            npy("{'descr': '<f4', 'fortran_order': False, 'shape': (30000, 30000, 2), }"),
            "cut short",
        ),
        (
            "wraps.npy",
            npy("{'descr': '<f4', 'fortran_order': True, 'shape': (4294967296, 4294967296, 2), }"),
            "cut short",
        ),
        (
            "long.npy",
            b"\x93NUMPY\x02\x00\xff\xff\xff\xff{".to_vec(),
            "cut short",
        ),
        (
            "big.vf",
            b"VF_V\xff\xff\xff\xff\xff\xff".to_vec(),
            "its size needs",
        ),
        (
            "big.fga",
            b"1e9,1e9,1e9,0,0,0,1,1,1,".to_vec(),
            "its size of",
        ),
    ] {
        std::fs::write(folder.path(name), bytes).unwrap();
        refuses_at_once(&folder, &format!("convert {name} out.npy"), cause);
    }
}

#[test]
fn a_file_that_is_cut_off_is_refused_and_a_scrambled_one_causes_no_panic() {
    let folder = Folder::new();
    let mut random = Random(9);
    folder.run("flow --size 40x20 -o a.png -o a.exr -o a.ktx2 -o a.dds -o a.npy -o a.vf -o a.fga");
    folder.run("ocean --size 3 --frames 1 -o a.glb");
    ["a.jpg", "a.tga", "a.bmp", "a.webp"]
        .iter()
        .for_each(|name| folder.image("a.png").save(folder.path(name)).unwrap());
    folder.write("a.tif", tiff_of(40, 20));
    for format in [
        "png", "exr", "ktx2", "dds", "npy", "vf", "fga", "glb", "jpg", "tga", "bmp", "webp", "tif",
    ] {
        let whole = std::fs::read(folder.path(&format!("a.{format}"))).unwrap();
        let path = folder.path(&format!("b.{format}"));
        let read = |bytes: &[u8]| {
            std::fs::write(&path, bytes).unwrap();
            match format {
                "glb" => read_mesh(&path).map(drop),
                "jpg" | "tga" | "bmp" | "webp" | "tif" => read_mask(&path).map(drop),
                _ => read_flow_map(&path, &Default::default()).map(drop),
            }
        };
        read(&whole).unwrap();
        for len in (0..64)
            .chain((1..20).map(|part| part * whole.len() / 20))
            .filter(|len| len + 20 < whole.len())
        {
            assert!(
                matches!(read(&whole[..len]), Err(Error::Input { .. })),
                "{len} bytes of a .{format}"
            );
        }
        for _ in 0..400 {
            let mut bytes = whole.clone();
            for _ in 0..3 {
                bytes[(random.unit().powi(4) * whole.len() as f64) as usize] =
                    (256.0 * random.unit()) as u8;
            }
            assert!(
                matches!(read(&bytes), Ok(()) | Err(Error::Input { .. })),
                ".{format}"
            );
        }
    }
}

#[test]
fn a_level_or_a_solution_that_is_damaged_causes_no_panic() {
    let folder = Folder::released();
    let mut random = Random(4);
    // Lines of an OBJ file may be lost at its end with no trace.
    for (recipe, file, shows_a_cut) in [
        ("combed.toml", "bed.raw", true),
        ("combed.toml", "stroke.png", true),
        ("combed.toml", "stroke.webp", true),
        ("combed.toml", "rocks.obj", false),
        ("air.toml", "rocks.obj", false),
        ("brook.toml", "bed.tif", true),
        ("carved.toml", "depth.npy", true),
        ("beach-saved.toml", "beach.coast", true),
    ] {
        let whole = folder.read(file);
        let load = |bytes: &[u8]| {
            folder.write(file, bytes);
            let loaded = Recipe::load(folder.path(recipe)).and_then(|it| it.build_terrain());
            assert!(matches!(loaded, Ok(_) | Err(Error::Input { .. })), "{file}");
            loaded.is_ok()
        };
        for part in 0..18 {
            let is_read = load(&whole[..part * whole.len() / 20]);
            assert!(!(is_read && shows_a_cut), "{part} twentieths of {file}");
        }
        for _ in 0..200 {
            let mut bytes = whole.clone();
            bytes[(random.unit() * whole.len() as f64) as usize] = (256.0 * random.unit()) as u8;
            load(&bytes);
        }
        assert!(load(&whole));
    }
}

/// Found by fuzzing.
#[test]
fn a_ktx2_whose_format_description_overflows_is_still_read() {
    let folder = Folder::new();
    let decoding = Default::default();
    let mut bytes = std::fs::read(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/tests/released/1/wind.ktx2"
    ))
    .unwrap();
    let [whole, damaged] = [0..0, 118..124].map(|sides_of_a_block| {
        bytes[sides_of_a_block].fill(0xff);
        std::fs::write(folder.path("wind.ktx2"), &bytes).unwrap();
        read_flow_map(folder.path("wind.ktx2"), &decoding).unwrap()
    });
    assert!(whole == damaged);
}
