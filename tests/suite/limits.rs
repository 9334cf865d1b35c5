//! Input past a limit, damaged or made at random: a refusal that names the cause, and never a
//! panic.

use eddyline::formats::{read_flow_map, read_mask, read_mesh};
use eddyline::{Backend, Error, Recipe, Result};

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

/// Each line is kept or left out at random. `#` is a number, `@` a point, and `(a|b)` a choice.
const GRAMMAR: [&str; 25] = [
    "grid.origin = @",
    "grid.extent = (#|@)",
    "grid.tile = true",
    "noise = { scale = #, octaves = (1|3|24), lacunarity = (1|2|#), gain = \
     (0.5|#), style = '(fbm|ridged)' }",
    "obstacle = [{ (circle = { center = @, radius = # }|polygon = [@, @, @]|rect = { min \
     = @, max = @ }|mask = 'land.png') }]",
    "obstacle = [{ (sphere = { center = @, radius = # }|box = { min = @, max = @ }) }]",
    "flow.(edges = 'closed'|wayfinding = #|max_speed = #|band = #)",
    "flow.curl = [{ scale = #, speed = #, evolve = (0|#) }]",
    "flow.uniform = [{ velocity = @ }]",
    "flow.vortex = [{ center = @, radius = #, speed = # }]",
    "flow.guide = [{ points = [@, @, @], curve = '(bezier|catmull-rom)', width = #, speed = # }]",
    "flow.downhill = [{ height_map = 'land.png', speed = #, smoothing = # }]",
    "flow.inlet = [{ circle = { center = @, radius = # }, rate = # }]",
    "flow.goal = [{ circle = { center = @, radius = # }(|, rate = #) }]",
    "ocean.(depth|loop|shortest|foam.jacobian|foam.lifetime) = #",
    "ocean.crest = [{ frequency = #, amplitude = #, offset = #(|, speed = #) }]",
    "ocean.gerstner = [{ wavelength = #, amplitude = #, chop = #, direction = # }]",
    "ocean.spectrum = { resolution = 64, cascades = 1, (height = #, period = #|wind = #, \
     fetch = #)(|, patch = #|, waves = 5|, spreading = #|, swell = #|, chop = #) }",
    "particles.step = #",
    "particles.(integrator = 'rk4'|integrator = 'euler'|bounds = \
     'clamp'|bounds = 'wrap'|bounds = 'kill')",
    "particles.motion = 'inertial'\nparticles.gravity = @\nparticles.drag = #",
    "particles.motion = 'inertial'\nparticles.ground = #\nparticles.bounce = #\nparticles.friction = #",
    "particles.motion = 'inertial'\nparticles.ocean = 'float'\nparticles.max_speed = #",
    "particles.emitter = [{ count = 9, (point = @|points = [@, @]|circle = { center = @, \
     radius = # })(|, start = #|, spread = #|, velocity = @) }]",
    "particles.emitter = [{ rate = 99, duration = 0.2, lifetime = #, (size = #|arc = { \
     target = @, reach = # }|path.points = [@, @, @]) }]",
];

fn any_recipe(random: &mut Random) -> String {
    const ORDINARY: [&str; 6] = ["0.3", "1", "7", "40", "120", "200"];
    const EXTREME: [&str; 14] = [
        "0", "-0.0", "-1", "1e-300", "1e-9", "1e-4", "0.01", "1e3", "1e6", "-1e6", "1e9", "1e300",
        "nan", "-inf",
    ];
    let mut below = |count: usize| (random.unit() * count as f64) as usize;
    let size = ["[1, 1]", "[2, 1]", "[9, 7]", "[12, 12]", "[3, 4, 2]"][below(5)];
    let mut lines = vec![format!("seed = {}\ngrid.size = {size}", below(99))];
    lines.extend(
        GRAMMAR
            .iter()
            .filter(|_| below(5) == 0)
            .map(|line| (*line).to_owned()),
    );
    let fallbacks = [
        "ocean.gerstner = [{}]",
        "particles.emitter = [{ count = 9 }]",
    ];
    lines.extend(fallbacks.map(str::to_owned));
    let mut keys = std::collections::HashSet::new();
    lines.retain(|line| keys.insert(line.split(" =").next().map(str::to_owned)));
    let mut text = lines.join("\n");
    while let Some((start, end)) = text.find('(').zip(text.find(')')) {
        let choices: Vec<_> = text[start + 1..end].split('|').map(str::to_owned).collect();
        text.replace_range(start..=end, &choices[below(choices.len())]);
    }
    text = text.replace(
        '@',
        if size.matches(',').count() == 2 {
            "[#, #, #]"
        } else {
            "[#, #]"
        },
    );
    while text.contains('#') {
        text = text.replacen(
            '#',
            if below(4) == 0 {
                EXTREME[below(EXTREME.len())]
            } else {
                ORDINARY[below(ORDINARY.len())]
            },
            1,
        );
    }
    text
}

fn bake(recipe: &Recipe, part: &str, on: &Backend) -> Result<Vec<f32>> {
    Ok(match part {
        "noise" => recipe
            .build_noise()?
            .sample(on, &recipe.grid)?
            .into_values(),
        "flow" => recipe
            .build_flow(on)?
            .sample(on, &recipe.grid, 3.7)?
            .into_values(),
        "map" => {
            let map = eddyline::FlowMap::bake(&recipe.build_flow(on)?, on, 3.7)?;
            [
                map.velocity().into_values(),
                map.companion(eddyline::Companion::Foam)?.into_values(),
            ]
            .concat()
        }
        "ocean" => recipe
            .build_ocean()?
            .sample(on, &recipe.grid, 3.7)?
            .into_values(),
        "query" => recipe
            .build_ocean()?
            .query(on, &Random(1).ground(9, -99.0, 99.0), 3.7)?
            .iter()
            .flat_map(|it| it.velocity.extend(it.height).to_array())
            .collect(),
        _ => {
            let mut particles = recipe.build_particles(on)?;
            particles.step(5)?;
            particles
                .living()?
                .iter()
                .flat_map(|it| [it.position, it.velocity])
                .flat_map(|it| it.to_array())
                .collect()
        }
    })
}

#[test]
fn any_recipe_bakes_finite_values_or_is_refused() {
    let mut random = Random(1);
    let mut faults = Vec::new();
    let mut counts = ["noise", "flow", "map", "ocean", "query", "particles"].map(|part| (part, 0));
    let trials =
        std::env::var("EDDYLINE_TEST_RECIPES").map_or(1500, |count| count.parse().unwrap());
    for text in (0..trials).map(|_| any_recipe(&mut random)) {
        let Ok(recipe) = Recipe::parse(
            &text,
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released/1"),
        ) else {
            continue;
        };
        for (part, baked) in &mut counts {
            match std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                bake(&recipe, part, &Backend::cpu())
            })) {
                Ok(Ok(values)) if values.iter().all(|value| value.is_finite()) => *baked += 1,
                Ok(Err(Error::Input { .. } | Error::NotConverged { .. })) => {}
                outcome => faults.push(format!(
                    "{part} gave {:?} for\n{text}\n",
                    outcome.map(|it| it.map(|_| "NaN"))
                )),
            }
        }
    }
    faults.sort_by_key(String::len);
    assert!(
        faults.is_empty(),
        "{} faults, such as\n{}",
        faults.len(),
        faults[..faults.len().min(12)].join("\n")
    );
    assert!(
        counts.iter().all(|&(_, baked)| baked > trials / 20),
        "too few were baked: {counts:?}"
    );
}
