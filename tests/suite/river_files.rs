//! `eddyline river`: its files, and what it says of bad input.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use eddyline::bake::{Baker, Event, Request, Subject};
use eddyline::formats::write_npy;
use eddyline::glam::{Vec3, Vec3Swizzles};
use eddyline::{Backend, Error, Field, Grid, Recipe};

use crate::common::*;
use crate::rivers::*;

const BROOK: &str = "grid = { size = [96, 48], extent = [48, 24] }
obstacle = [{ circle = { center = [14, 14], radius = 1 } }]
[river]
edges.left = { discharge = 8 }
carve = [{ points = [[0, 10], [16, 14], [32, 10], [48, 13]], width = 8, depth = 1, height = [2, 1.9, 0.8, 0.5] }]
";

fn brook() -> Folder {
    let folder = Folder::new();
    folder.write("r.toml", BROOK);
    folder
}

fn cells(values: &[f32]) -> &[[f32; 5]] {
    values.as_chunks().0
}

#[test]
fn the_mean_is_that_of_the_frames_and_dry_cells_hold_the_ground() {
    let folder = brook();
    folder.run("river r.toml --set river.average=12 -o mean.npy --map bed=bed.npy");
    folder.run("river r.toml --time 0.05 --frames 120 --fps 10 -o frames.npy");
    let (shape, means) = folder.array("mean.npy");
    let (frames_shape, frames) = folder.array("frames.npy");
    assert_eq!(
        (shape, frames_shape),
        (vec![48, 96, 5], vec![120, 48, 96, 5])
    );
    let bed = folder.array("bed.npy").1;
    for (index, (cell, ground)) in cells(&means).iter().zip(bed).enumerate() {
        assert_eq!(cell[0], ground + cell[1]);
        assert!(cell[1] > 0.0 || cell[2..] == [0.0; 3]);
        let over_time = cells(&frames)[index..].iter().step_by(48 * 96);
        below(
            (mean(over_time.map(|it| it[1].into())) - f64::from(cell[1])).abs(),
            2e-3,
            index,
        );
    }
}

#[test]
fn a_region_a_range_and_points_have_the_values_of_the_whole() {
    let folder = brook();
    let line = "river r.toml --set river.settle=5 --frames 4 --fps 1";
    folder.run(&format!(
        "{line} -o all.npy -o flow.png --map depth=depth.png"
    ));
    folder.run(&format!(
        "{line} --frame-range 2 --region 20,24,8,4 -o part.npy -o f.png --map depth=d.png"
    ));
    write_npy(
        folder.path("p.npy"),
        &Field::new(&[1], 2, vec![10.25, 12.25]).unwrap(),
    )
    .unwrap();
    folder.run(&format!("{line} --points p.npy -o points.npy"));
    let expected = cells(&folder.array("all.npy").1)[(2 * 48 + 24) * 96 + 20];
    assert!(expected[1] > 0.1);
    assert_eq!(cells(&folder.array("part.npy").1)[0], expected);
    assert_eq!(cells(&folder.array("points.npy").1)[2], expected);
    for (whole, part) in [
        ("flow_0002.png", "f_0002.png"),
        ("depth_0002.png", "d_0002.png"),
    ] {
        assert!(
            folder.image(whole).crop_imm(20, 24, 8, 4) == folder.image(part),
            "{part}"
        );
    }
}

#[test]
fn its_maps_decode_to_the_water_in_each_engines_signs() {
    let folder = brook();
    let maps =
        "--map depth=d.png --map height=h.png --map foam=foam.png --map tangent-normal=n.png";
    folder.run(&format!("river r.toml -o w.npy -o f.png {maps}"));
    folder.run("river r.toml --engine unreal --map tangent-normal=dx.png");
    folder.run("river r.toml --engine godot -o godot.png");
    folder.run("flow r.toml --engine godot -o flow.png");
    assert!(folder.read("godot.png") == folder.read("flow.png"));

    let water = folder.array("w.npy").1;
    let at = |x: u32, y: u32| cells(&water)[(y * 96 + x) as usize].map(f64::from);
    for (name, channel, step) in [
        ("h.png", 0, 1e-4),
        ("d.png", 1, 1e-4),
        ("foam.png", 4, 2.1e-3),
    ] {
        let range = &folder.sidecar(name)["ranges"][0];
        let [low, high] = [0, 1].map(|end| range[end].as_f64().unwrap());
        let image = folder.image(name).to_luma16();
        let errors = image.enumerate_pixels().map(|(x, y, code)| {
            low + (high - low) * f64::from(code[0]) / 65535.0 - at(x, y)[channel]
        });
        below(worst(errors), step, name);
    }
    let speed = folder.sidecar("f.png")["max_speed"].as_f64().unwrap();
    let [flow, godot, normal, directx] =
        ["f.png", "godot.png", "n.png", "dx.png"].map(|it| folder.image(it).to_rgb8());
    assert_eq!(normal[(40, 1)].0, [128, 128, 255]);
    let decode = |code: u8| f64::from(code) / 127.5 - 1.0;
    let is_deep =
        |x: u32, y: u32| (0..25).all(|near| at(x + near % 5 - 2, y + near / 5 - 2)[1] > 0.15);
    let deep: Vec<_> = (2..94)
        .flat_map(|x| (2..46).map(move |y| (x, y)))
        .filter(|&(x, y)| is_deep(x, y))
        .collect();
    assert!(deep.len() > 500);
    for (x, y) in deep {
        let [_, _, along_x, along_y, foam] = at(x, y);
        if along_x.hypot(along_y) < speed {
            let errors = [
                decode(flow[(x, y)][0]) - along_x / speed,
                decode(flow[(x, y)][1]) - along_y / speed,
            ];
            below(worst(errors), 0.005, "the flow");
        }
        below(
            (f64::from(godot[(x, y)][2]) / 255.0 - foam).abs(),
            0.003,
            "Godot's foam",
        );
        // Cells are half a metre wide. Green is up the image, so it leans that way where the water rises down it.
        let rises = [
            at(x + 1, y)[0] - at(x - 1, y)[0],
            at(x, y + 1)[0] - at(x, y - 1)[0],
        ];
        let expected = Vec3::new(-rises[0] as f32, rises[1] as f32, 1.0)
            .normalize()
            .as_dvec3();
        below(
            worst((0..3).map(|part| decode(normal[(x, y)][part]) - expected[part])),
            0.005,
            "the normal",
        );
        below(
            (decode(directx[(x, y)][1]) + expected.y).abs(),
            0.005,
            "Unreal's green",
        );
    }
}

#[test]
fn the_mesh_keeps_its_budget_covers_the_water_and_hides_its_rim() {
    let water = recipe(BROOK)
        .build_river(&Backend::cpu())
        .unwrap()
        .mean()
        .unwrap();
    let wet_area = 0.25 * water.field().samples().filter(|it| it[1] > 0.02).count() as f32;
    for (budget, max_area) in [(300, 1.7), (1000, 1.4), (100_000, 1.2)] {
        let mesh = water.mesh(budget).unwrap();
        let count = mesh.triangles().len();
        assert!(
            count <= budget && (count > budget * 8 / 10 || budget > 2 * 96 * 48),
            "{count}"
        );
        let mut sides = HashMap::new();
        let mut area = 0.0;
        for &[a, b, c] in mesh.triangles() {
            let corners = [a, b, c].map(|it| mesh.positions()[it as usize]);
            area += (corners[1] - corners[0]).cross(corners[2] - corners[0]).y / 2.0;
            for (from, to) in [(a, b), (b, c), (c, a)] {
                *sides.entry([from.min(to), from.max(to)]).or_insert(0) += 1;
            }
        }
        assert!(
            (1.0..max_area).contains(&(area / wet_area)),
            "{budget}: {}",
            area / wet_area
        );
        for (vertex, uv) in mesh.positions().iter().zip(mesh.uvs()) {
            assert!(uv.abs_diff_eq(vertex.xz() / eddyline::glam::vec2(48.0, 24.0), 1e-6));
            let is_by_rock = vertex.xz().distance([14.0, 14.0].into()) < 1.5;
            let under = water.water_at(vertex.xz().as_dvec2()).unwrap();
            assert!(
                under.depth < 0.3 || is_by_rock || (vertex.y - under.height).abs() < 0.05,
                "{vertex}"
            );
        }
        let rim = sides
            .iter()
            .filter(|side| *side.1 == 1)
            .flat_map(|side| *side.0);
        for vertex in rim.map(|it| mesh.positions()[it as usize]) {
            let is_hidden = f64::from(vertex.y) < water.ground().height_at(vertex.xz().as_dvec2());
            let is_in_rock = vertex.xz().distance([14.0, 14.0].into()) < 1.0;
            assert!(
                is_hidden || is_in_rock || !(0.1..47.9).contains(&vertex.x),
                "{budget}: {vertex}"
            );
        }
    }
}

#[test]
fn a_loop_does_not_pop() {
    let folder = brook();
    // It is still filling, so without the loop its end is far from its start.
    let jumps = |flags: &str| {
        folder.run(&format!(
            "river r.toml --set river.settle=6 --frames 40 {flags} -o f.npy"
        ));
        let values = folder.array("f.npy").1;
        let frames: Vec<_> = cells(&values).chunks(48 * 96).collect();
        let jump = |at: usize| {
            mean(
                frames[at]
                    .iter()
                    .zip(frames[(at + 1) % 40])
                    .map(|(a, b)| (a[1] - b[1]).abs().into()),
            )
        };
        jump(39) / worst((0..39).map(jump))
    };
    assert!(jumps("--fps 10") > 10.0);
    below(jumps("--set river.loop=4"), 1.01, "the last step");

    let said = folder.says("river r.toml --set river.loop=4 --frames 6 --triangles 500 -o w.glb --map foam=f.png --atlas");
    assert!(!said.contains("warning"), "{said}");
    assert_eq!(folder.sidecar("f.png")["flipbook"]["fps"], 1.5);
    assert_eq!(folder.image("f.png").width(), 3 * 96);
    let glb = gltf::Gltf::from_slice(&folder.read("w.glb")).unwrap();
    assert_eq!(glb.meshes().next().unwrap().weights().unwrap().len(), 6);
    mentions(
        &folder.says("river r.toml --set river.loop=4 --frames 6 --fps 2 -o w.glb"),
        &["will jump"],
    );
}

#[test]
fn a_carved_bed_has_its_widths_depths_and_heights_and_can_be_the_terrain() {
    let text = "grid = { size = [200, 80], extent = [100, 40] }
        river.carve = [{ points = [[0, 20], [30, 20], [100, 20]], width = [8, 8, 15], depth = 2, height = [10, 5] }]";
    let ground = recipe(text).build_terrain().unwrap().unwrap();
    for (x, width) in [(15.0, 8.0), (65.0, 11.5)] {
        let height = 10.0 - x / 20.0;
        for (across, under) in [(0.0, 2.0), (0.25, 1.5), (-0.5, 0.0)] {
            below(
                (ground.height_at([x, 20.0 + across * width]) - (height - under)).abs(),
                0.03,
                x,
            );
        }
        assert!(ground.height_at([x, 2.0]) > height + 3.0);
    }

    let folder = brook();
    let said = folder.says("river r.toml --map bed=bed.png --map bed=bed.exr");
    let range = said
        .split_once("has range = ")
        .unwrap()
        .1
        .lines()
        .next()
        .unwrap();
    let saved = BROOK.split("carve").next().unwrap();
    folder.write(
        "exr.toml",
        format!("{saved}[terrain]\nheight_map = 'bed.exr'"),
    );
    folder.write(
        "png.toml",
        format!("{saved}[terrain]\nheight_map = 'bed.png'\nrange = {range}"),
    );
    let [carved, exr, png] = ["r", "exr", "png"].map(|name| {
        folder.run(&format!(
            "river {name}.toml --set river.settle=3 --time 0 -o w.npy"
        ));
        folder.array("w.npy").1
    });
    assert!(carved == exr);
    below(
        worst(
            cells(&carved)
                .iter()
                .zip(cells(&png))
                .map(|(a, b)| (a[0] - b[0]).into()),
        ),
        0.01,
        "the PNG",
    );
}

#[test]
fn a_recipe_with_a_river_reads_back_from_its_own_text() {
    let folder = Folder::with_inputs();
    let text = format!(
        "{BROOK}start = {{ path = 'ramp8.png', range = [0, 2] }}\nloop = 3\nfoam.amount = 2
        edges.top = 'closed'\nedges.right = {{ level = 1 }}
        source = [{{ mask = 'ramp8.png', invert = true, rate = 2 }}, {{ rain = 9 }}]"
    );
    let scene = folder.recipe(&text).unwrap();
    let again = folder.recipe(&scene.to_toml().unwrap()).unwrap();
    assert!(again.river == scene.river && again.river.as_ref().unwrap().edges.top == WALLS);
    assert!(again.flow.curl.is_empty() && !again.has("flow"));
    let built = Recipe::new(scene.grid).with_river(scene.river.unwrap());
    assert!(built.flow.curl.is_empty() && built.has("river"));
}

#[test]
fn bad_input_gets_a_message_that_names_the_cause() {
    let folder = Folder::with_inputs();
    write_npy(
        folder.path("minus.npy"),
        &Field::new(&[1, 2], 1, vec![1.0, -1.0]).unwrap(),
    )
    .unwrap();
    let spring = "source = [{ circle = { center = [9, 9], radius = 1 }, rate = 2 }]";
    let drain = "{ circle = { center = [20, 9], radius = 1 }, rate = -1 }";
    let rock = "[[obstacle]]\ncircle = { center = [9, 9], radius = 1.2 }";
    let fence = "[[obstacle]]\nrect = { min = [15, -1], max = [15.1, 40] }";
    let line = "points = [[0, 0], [9, 9], [20, 9]]";
    for (keys, cause) in [
        (String::new(), "line 2: river: has no water"),
        ("level = -1".to_owned(), "runs from 0.00 to 0.00 m"),
        ("level = 1".to_owned(), "has all run off"),
        (format!("source = [{drain}]"), "has no water"),
        (spring.replace("rate = 2", "rate = 0"), "has no water"),
        (
            spring.replace("[9, 9]", "[90, 9]"),
            "river.source[0]: lies outside the grid",
        ),
        (
            format!("{spring}\n{rock}"),
            "line 3: river.source[0]: lies inside an obstacle",
        ),
        (format!("{spring}\nedges = 'wall'"), "never settles"),
        (
            format!(
                "{}\nedges = 'wall'",
                spring.replace("}]", &format!("}}, {drain}]"))
            ),
            "its drains take only 1.000",
        ),
        (
            format!(
                "{spring}\nedges = {{ left = 'wall', top = 'wall', bottom = 'wall' }}\n{fence}"
            ),
            "has no way out",
        ),
        (format!("{spring}\nsettle = 1e9"), "hours"),
        (format!("{spring}\nroughness = nan"), "river.roughness"),
        ("edges.left = 'inflow'".to_owned(), "an edge is \"open\""),
        (
            "edges.left = { dischrage = 3 }".to_owned(),
            "the nearest is `discharge`",
        ),
        (
            "edges.left = { discharge = -3 }".to_owned(),
            "river.edges.left.discharge: is what enters",
        ),
        (
            "edges.left = { discharge = 3, level = 1 }".to_owned(),
            "exactly one of discharge and level",
        ),
        (
            "source = [{ rate = 3 }]".to_owned(),
            "exactly one of circle",
        ),
        (
            "source = [{ mask = 'black_on_t.png', rate = 3 }]".to_owned(),
            "has nothing painted",
        ),
        (
            "start = 'minus.npy'".to_owned(),
            "river.start: holds depths",
        ),
        ("start = 'none.npy'".to_owned(), "river.start: none.npy"),
        (
            "start = 'ramp8.png'\nlevel = 1".to_owned(),
            "cannot go with river.level",
        ),
        (
            format!("carve = [{{ {line}, width = [1, 2, 3, 4], depth = 1 }}]"),
            "river.carve[0].width: has 4 numbers",
        ),
        (
            format!("carve = [{{ {line}, width = 2, depth = 0 }}]"),
            "river.carve[0].depth",
        ),
    ] {
        folder.write(
            "r.toml",
            format!("grid = {{ size = 32, extent = 32 }}\n[river]\n{keys}"),
        );
        folder.refuses("river r.toml -o o.npy", cause);
    }
    folder.write("r.toml", format!("[river]\n{spring}"));
    for (flags, cause) in [
        (
            "--size 2048 --set grid.extent=20 --set river.level=1 --set river.settle=0 --time 3000",
            "hours",
        ),
        ("--size 8x8x8", "needs a 2D grid"),
        ("--set grid.tile=true", "cannot tile"),
        ("--time -1", "--time"),
        ("--triangles 1", "--triangles"),
    ] {
        folder.refuses(&format!("river r.toml -o o.npy {flags}"), cause);
    }
    folder.refuses("river mask.toml -o o.npy", "has no [river] table");
    assert!(!folder.path("o.npy").exists());
}

#[test]
fn a_terraced_height_map_gives_a_river_and_a_note() {
    let folder = Folder::new();
    let grid = Grid::new([128, 64], [0.0; 2], [64.0, 32.0]).unwrap();
    let codes = centers(&grid).map(|at| (20.0 - 0.2 * at.x + 0.03 * (at.y - 16.0).powi(2)) as u8);
    image::GrayImage::from_vec(128, 64, codes.collect())
        .unwrap()
        .save(folder.path("t.png"))
        .unwrap();
    let text = "grid = { size = [128, 64], extent = 64 }\nterrain = { height_map = 't.png', range = [0, 40] }";
    folder.write(
        "r.toml",
        format!("{text}\nriver.edges.left = {{ discharge = 6 }}"),
    );
    mentions(
        &folder.says("river r.toml -o w.npy"),
        &["terraced", "16 bits", "leave by the right"],
    );
    assert!(
        !brook()
            .says("river r.toml --time 0 -o w.npy")
            .contains("note")
    );
}

#[test]
fn settling_reports_its_progress_and_can_be_cancelled() {
    let cancel = AtomicBool::new(false);
    let seen = std::cell::RefCell::new(Vec::new());
    let baker = Baker::in_memory().with_cancel(&cancel).on_event(|event| {
        if let Event::Progress {
            stage: "settling the river",
            done,
            total,
            ..
        } = *event
        {
            seen.borrow_mut().push(done);
            cancel.store(2 * done > total, Ordering::Relaxed);
        }
    });
    let outcome = baker.bake(
        &recipe(BROOK),
        &Request::new(Subject::River).with_output("w.npy"),
    );
    assert!(matches!(outcome, Err(Error::Cancelled)));
    assert!(seen.borrow().len() > 10 && seen.borrow().is_sorted());
}

#[test]
fn its_pictures_show_water_between_land_and_move() {
    let folder = brook();
    folder.run("river r.toml --frames 2 --fps 2 --preview p.png --preview p.gif");
    folder.run("view r.toml --window 320x200 --screenshot v.png");
    for name in ["p.png", "v.png"] {
        let picture = folder.image(name).to_rgb8();
        let (width, height) = picture.dimensions();
        let middle = image::imageops::crop_imm(
            &picture,
            width / 6,
            height / 6,
            2 * width / 3,
            2 * height / 3,
        )
        .to_image();
        let share = |is: fn([u8; 3]) -> bool| mean(middle.pixels().map(|pixel| is(pixel.0).into()));
        let water = share(|[red, _, blue]| blue > red.saturating_add(20));
        let grass = share(|[red, green, blue]| green > red && red > blue);
        assert!(water > 0.15 && grass > 0.15, "{name}: {water} {grass}");
    }
    let bytes = folder.read("p.gif");
    let frames = gif::DecodeOptions::new()
        .read_info(&bytes[..])
        .unwrap()
        .into_iter();
    let frames: Vec<_> = frames.map(|frame| frame.unwrap().buffer).collect();
    assert!(frames.len() == 2 && frames[0] != frames[1]);
}
