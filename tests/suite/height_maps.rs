//! Masks and height maps as engines and surveys store them. `scripts/check_levels.py` adds files that
//! other people's writers make.

use eddyline::formats::{read_mask, write_npy};
use eddyline::{Backend, Field, Obstacle, Recipe};

use crate::common::*;

fn heights(folder: &Folder, keys: &str) -> Field {
    folder
        .recipe(&format!("[terrain]\n{keys}"))
        .unwrap()
        .terrain
        .unwrap()
        .field()
        .clone()
}

fn mask(folder: &Folder, keys: &str) -> Field {
    match &folder
        .recipe(&format!("[[obstacle]]\n{keys}"))
        .unwrap()
        .obstacles[0]
    {
        Obstacle::Mask(mask) => mask.field().clone(),
        other => panic!("{other:?}"),
    }
}

/// Codes of a smooth slope whose two bytes both vary.
fn slope(width: usize, height: usize) -> Vec<u16> {
    (0..width * height)
        .map(|at| (1000 + 371 * (at % width) + 913 * (at / width)) as u16)
        .collect()
}

#[test]
fn raw_heights_are_the_same_in_every_layout() {
    let folder = Folder::new();
    for (width, height, size) in [(33, 33, ""), (40, 24, "size = [40, 24]")] {
        let codes = slope(width, height);
        let upside_down: Vec<_> = codes.rchunks(width).flatten().copied().collect();
        let bytes = |codes: &[u16], order: fn(u16) -> [u8; 2]| {
            codes
                .iter()
                .flat_map(|&code| order(code))
                .collect::<Vec<_>>()
        };
        let floats: Vec<_> = codes
            .iter()
            .map(|&code| f32::from(code) / 65535.0)
            .collect();
        let expected = Field::new(
            &[height, width],
            1,
            codes.iter().map(|&code| f32::from(code) / 100.0).collect(),
        )
        .unwrap();
        for (name, bytes, keys) in [
            ("a.r16", bytes(&codes, u16::to_le_bytes), ""),
            ("a.RAW", bytes(&codes, u16::to_le_bytes), ""),
            (
                "mac.raw",
                bytes(&codes, u16::to_be_bytes),
                "byte_order = 'big'",
            ),
            (
                "unity.raw",
                bytes(&upside_down, u16::to_le_bytes),
                "row_order = 'bottom-first'",
            ),
            ("a.r32", bytemuck::cast_slice(&floats).to_vec(), ""),
            (
                "deep.raw",
                bytemuck::cast_slice(&floats).to_vec(),
                "bits = 32",
            ),
        ] {
            folder.write(name, bytes);
            let got = heights(
                &folder,
                &format!("height_map = '{name}'\nrange = [0, 655.35]\n{size}\n{keys}"),
            );
            assert_eq!(got.shape(), [height, width]);
            below(difference(&got, &expected), 1e-4, name);
        }
        let swapped = folder
            .recipe(&format!("[terrain]\nheight_map = 'mac.raw'\n{size}"))
            .unwrap();
        mentions(
            &swapped.notes().concat(),
            &["byte_order = \"big\"", "range = ["],
        );
    }
    folder.write("odd.raw", [51; 9]);
    assert_eq!(
        heights(&folder, "height_map = 'odd.raw'").values(),
        [0.2; 9]
    );
}

#[test]
fn an_ambiguous_file_or_a_foreign_key_says_what_to_write() {
    let folder = Folder::with_inputs();
    folder.write("a.raw", [0; 4096]);
    folder.write("a.xyz", "heights");
    for (keys, parts) in [
        (
            "height_map = 'a.raw'",
            &[
                "4096 bytes",
                "size = [width, height]",
                "bits = 8 if it is 64x64",
                "bits = 32 if it is 32x32",
            ][..],
        ),
        (
            "height_map = 'a.raw'\nsize = [30000, 30000]",
            &["not 30000x30000"],
        ),
        ("height_map = 'a.raw'\nbits = 12", &["8, 16 or 32"]),
        ("height_map = 'a.xyz'", &["PNG", "TIFF", "R16"]),
        ("mesh = 'a.xyz'", &["glTF", "OBJ"]),
        (
            "height_map = 'base.png'\nbits = 16",
            &["line 3: terrain.bits", ".raw"],
        ),
        (
            "height_map = 'base.png'\nexclude = 'a'",
            &["terrain.exclude: is for a mesh"],
        ),
        ("height_map = 'base.png'\nchannel = 'alpha'", &["no alpha"]),
        ("height_map = 'aov.exr'\nchannel = 'Z'", &["`AO.R`"]),
        ("mesh = 'custom.gltf'\nrange = [0, 1]", &["terrain.range"]),
        ("range = [0, 1]", &["height_map and mesh"]),
        ("height_map = \"maps\\base.png\"", &["single quotes"]),
        ("height_map = \"maps\\land.png\"", &["single quotes"]),
    ] {
        mentions(&folder.refusal(&format!("[terrain]\n{keys}")), parts);
    }
    mentions(
        &folder.refusal("[[flow.downhill]]"),
        &["height_map, or a [terrain]"],
    );
}

#[test]
fn gaps_are_named_and_filled() {
    let folder = Folder::new();
    for mark in [f32::NAN, -32768.0, -9999.0, f32::MIN] {
        let values = vec![
            5.0, 5.0, 5.0, 5.0, 7.0, 7.0, 7.0, mark, mark, mark, 9.0, 9.0,
        ];
        write_npy(
            folder.path("a.npy"),
            &Field::new(&[1, 12], 1, values).unwrap(),
        )
        .unwrap();
        mentions(
            &folder.refusal("terrain.height_map = 'a.npy'"),
            &["3 cells with no data", "column 7 of row 0", "fill = "],
        );
        let filled = |fill: &str| {
            heights(&folder, &format!("height_map = 'a.npy'\nfill = {fill}")).values()[6..11]
                .to_vec()
        };
        assert_eq!(filled("-2"), [7.0, -2.0, -2.0, -2.0, 9.0]);
        assert_eq!([0, 1, 3].map(|at| filled("'nearest'")[at]), [7.0, 7.0, 9.0]);
    }
    let clear = image::GrayAlphaImage::from_raw(2, 1, vec![51, 255, 255, 0]).unwrap();
    clear.save(folder.path("clear.png")).unwrap();
    mentions(
        &folder
            .recipe("terrain.height_map = 'clear.png'")
            .unwrap()
            .notes()
            .concat(),
        &["transparent cells", "fill = "],
    );
    assert_eq!(
        heights(&folder, "height_map = 'clear.png'\nfill = 'nearest'").values(),
        [0.2; 2]
    );
    folder.write("a.r8", [0, 51, 255, 102]);
    assert_eq!(
        heights(
            &folder,
            "height_map = 'a.r8'\nrange = [0, 10]\nno_data = 255\nfill = 3"
        )
        .values(),
        [0.0, 2.0, 3.0, 4.0]
    );
}

#[test]
fn a_mask_is_the_same_from_passes_windows_channels_and_arrays() {
    let folder = Folder::with_inputs();
    let expected = read_mask(folder.path("base.png")).unwrap().field().clone();
    assert_eq!(expected.values().iter().sum::<f32>(), 400.0);
    std::fs::create_dir(folder.path("maps")).unwrap();
    folder.write("maps/base.png", folder.read("base.png"));
    let land = folder.image("base.png").to_luma8();
    let packed = image::RgbaImage::from_fn(64, 48, |x, y| {
        [9, 255 - land[(x, y)][0], land[(x, y)][0], 99].into()
    });
    for name in ["packed.png", "packed.webp"] {
        packed.save(folder.path(name)).unwrap();
    }
    for keys in [
        "mask = 'aov.exr'",
        "mask = 'aov.exr'\nchannel = 'green'",
        "mask = 'aov.exr'\nchannel = 'AO.G'\ninvert = true",
        "mask = 'crop.exr'",
        "mask = 'black_on_t.png'\nchannel = 'alpha'",
        "mask = 'packed.png'\nchannel = 'blue'",
        "mask = 'packed.webp'\nchannel = 'Green'\ninvert = true",
        "mask = 'bool.npy'",
        "mask = 'maps\\base.png'",
    ] {
        assert_eq!(mask(&folder, keys), expected, "{keys}");
    }
    let diagonal: Vec<_> = (0..64).map(|at| f32::from(at % 9 == 0)).collect();
    assert_eq!(mask(&folder, "mask = 'palette.tga'").values(), diagonal);

    let black = "flow mask.toml --set obstacle.mask=black_on_t.png -o f.npy";
    mentions(&folder.says(black), &["channel = \"alpha\""]);
    folder.refuses(
        &format!("{black} --set obstacle.invert=true"),
        "channel = \"alpha\"",
    );
}

#[test]
fn steps_of_too_few_bits_get_a_note_whose_cure_works() {
    let folder = Folder::with_inputs();
    mentions(
        &folder.says("flow slope.toml -o f.npy"),
        &["steps 16 texels wide", "smoothing = 32"],
    );
    assert!(
        !folder
            .says("flow slope.toml --set flow.downhill.smoothing=32 -o f.npy")
            .contains("note")
    );
    let speeds = folder.array("f.npy").1;
    // Away from the level runs at the two ends.
    below(
        worst((24..104).map(|x| f64::from(speeds[2 * (64 * 128 + x)]) - 1.0)),
        0.2,
        "the speed",
    );
}

#[test]
fn a_recipe_with_a_terrain_is_written_back_as_it_was_read() {
    let folder = Folder::with_inputs();
    folder.write("a.raw", bytemuck::cast_slice(&slope(5, 3)));
    let recipe = folder.recipe("grid = { size = 8, extent = 1 }\nflow.downhill = [{ speed = 2 }]\nobstacle = [{ water_level = 1 }, { mesh = 'custom.gltf', water_level = 1, scale = 2 }, { mask = 'aov.exr', channel = 'AO.R' }]\n[terrain]\nheight_map = 'a.raw'\nsize = [5, 3]\nsamples = 'corners'\nrange = [0, 30]\nfill = 'nearest'").unwrap();
    let again: Recipe = folder.recipe(&recipe.to_toml().unwrap()).unwrap();
    assert!(
        again.terrain == recipe.terrain
            && again.obstacles == recipe.obstacles
            && again.flow == recipe.flow
    );
    assert!(!again.has("particles") && again.build_flow(&Backend::cpu()).is_ok());
}
