//! Baking as a library call.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use eddyline::bake::{
    Baker, Conversion, Event, Level, Map, Report, Request, ShaderRequest, Subject,
};
use eddyline::formats::{Decoding, Encoding, Engine};
use eddyline::*;

use crate::common::*;

const SCENE: &str = "
    grid = { size = 32, extent = 32 }
    obstacle = [{ circle = { center = [16, 16], radius = 4 } }]
    flow.uniform = [{ velocity = [1, 0] }]
    ocean = { loop = 4, gerstner = [{ wavelength = 16, amplitude = 0.5 }] }
    particles.emitter = [{ point = [4, 9], count = 20 }]";

fn names(report: &Report) -> Vec<&str> {
    report
        .outputs
        .iter()
        .map(|output| output.path.to_str().unwrap())
        .collect()
}

fn files_in(folder: &Folder) -> Vec<String> {
    let entries = std::fs::read_dir(folder.path("")).unwrap();
    let mut names: Vec<_> = entries
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.retain(|name| name != "scene.toml");
    names.sort();
    names
}

#[test]
fn a_call_gives_in_memory_the_bytes_and_the_messages_of_its_command() {
    let unity = Encoding::default().with_engine(Engine::Unity);
    let request = Request::new;
    for (line, request) in [
        (
            "noise -o a.png -o a.npy --preview p.png",
            request(Subject::Noise)
                .with_output("a.png")
                .with_output("a.npy")
                .with_preview("p.png"),
        ),
        (
            "noise -o a.exr --region 4,8,16,8",
            request(Subject::Noise)
                .with_output("a.exr")
                .with_region([4, 8, 16, 8]),
        ),
        (
            "flow -o a.png -o a.vf --map foam=f.ktx2 --engine unity",
            request(Subject::Flow)
                .with_output("a.png")
                .with_output("a.vf")
                .with_map(Map::Foam, "f.ktx2")
                .with_encoding(unity),
        ),
        (
            "ocean -o a.dds --frames 3 --atlas",
            request(Subject::Ocean)
                .with_output("a.dds")
                .with_frames(3)
                .with_atlas(true),
        ),
        (
            "ocean -o a.npy --map normal=n.png --frames 8 --frame-range 2-4",
            request(Subject::Ocean)
                .with_output("a.npy")
                .with_map(Map::Normal, "n.png")
                .with_frames(8)
                .with_frame_range(2..=4),
        ),
        (
            "ocean -o a.glb --vat v.exr --frames 2 --preview p.gif",
            request(Subject::Ocean)
                .with_output("a.glb")
                .with_vat("v.exr")
                .with_frames(2)
                .with_preview("p.gif"),
        ),
        (
            "particles -o a.ply -o a.npy --time 1 --frames 2 --fps 4",
            request(Subject::Particles)
                .with_output("a.ply")
                .with_output("a.npy")
                .with_time(1.0)
                .with_frames(2)
                .with_fps(4.0),
        ),
    ] {
        let folder = Folder::new();
        std::fs::write(folder.path("scene.toml"), SCENE).unwrap();
        let printed = messages(&folder.run(&format!("{line} scene.toml")));
        let report = Baker::in_memory().bake(&recipe(SCENE), &request).unwrap();
        assert_eq!(names(&report), files_in(&folder), "{line}");
        for name in names(&report) {
            assert!(
                report.bytes(name).unwrap() == std::fs::read(folder.path(name)).unwrap(),
                "{line}: {name}"
            );
        }
        let said: String = report
            .messages
            .iter()
            .map(|message| format!("{message}\n"))
            .collect();
        assert!(
            said.lines()
                .eq(printed.lines().filter(|line| !line.starts_with("wrote "))),
            "{said}\n{printed}"
        );
    }
}

#[test]
fn a_large_sequence_in_memory_is_cut_into_its_frames() {
    let request = Request::new(Subject::Flow)
        .with_output("a.png")
        .with_frames(2);
    let report = Baker::in_memory()
        .bake(
            &recipe("grid.size = [2048, 1100]\nflow.uniform = [{ velocity = [1, 0] }]"),
            &request,
        )
        .unwrap();
    assert_eq!(
        names(&report),
        [
            "a_0000.png",
            "a_0000.png.json",
            "a_0001.png",
            "a_0001.png.json"
        ]
    );
    let last = image::load_from_memory(report.bytes("a_0001.png").unwrap())
        .unwrap()
        .to_rgb8();
    assert!(
        last.dimensions() == (2048, 1100)
            && last.pixels().all(|pixel| pixel[0] > 200 && pixel[1] == 128)
    );
}

#[test]
fn a_scene_of_bytes_is_baked_converted_and_inspected_with_no_file() {
    let mut mask = std::io::Cursor::new(Vec::new());
    let island = |x: u32, y: u32| {
        image::Luma([255 * u8::from((12..20).contains(&x) && (4..12).contains(&y))])
    };
    image::GrayImage::from_fn(32, 32, island)
        .write_to(&mut mask, image::ImageFormat::Png)
        .unwrap();
    let text = "grid = { size = 32, extent = 32 }\nobstacle = [{ mask = '../art/land.png' }]\nflow.uniform = [{ velocity = [1, 0] }]";
    let mut files = HashMap::from([
        ("level/river.toml", text.as_bytes().to_vec()),
        ("art/land.png", mask.into_inner()),
    ]);
    let river = Recipe::load_with("level/river.toml", &files, &[]).unwrap();
    let baked = Baker::in_memory()
        .bake(&river, &Request::new(Subject::Flow).with_output("flow.png"))
        .unwrap();

    let for_unity =
        Conversion::default().with_encoding(Encoding::default().with_engine(Engine::Unity));
    let converted = Baker::in_memory()
        .with_resolver(&baked)
        .convert("flow.png", "unity.png", &for_unity)
        .unwrap();
    let [plain, unity] = [baked.bytes("flow.png"), converted.bytes("unity.png")]
        .map(|bytes| image::load_from_memory(bytes.unwrap()).unwrap().to_rgb8());
    // The island is still, and the water before its upper corner turns up the image. Unity's green
    // is the other way.
    assert_eq!(plain[(16, 8)].0[..2], [128, 128]);
    assert!(plain[(10, 4)][1] < 120 && (255 - plain[(10, 4)][1]).abs_diff(unity[(10, 4)][1]) <= 1);

    files.extend(
        ["unity.png", "unity.png.json"].map(|name| (name, converted.bytes(name).unwrap().to_vec())),
    );
    let found = Baker::in_memory()
        .with_resolver(&files)
        .inspect(
            "unity.png",
            &Decoding::default(),
            Some(Path::new("level/river.toml")),
        )
        .unwrap();
    assert!(
        (found.measures.still_share - 64.0 / 1024.0).abs() < 1e-9 && found.speed_unit == "m/s",
        "{found:?}"
    );
    assert_eq!(found.measures.scene.unwrap().aground_share, 0.0);

    files.remove("art/land.png");
    let error = Recipe::load_with("level/river.toml", &files, &[])
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("river.toml, line 2") && error.contains("land.png"),
        "{error}"
    );
}

#[test]
fn shaders_and_calibration_maps_come_in_memory_too() {
    let request = ShaderRequest::default()
        .with_output("sea.wgsl")
        .with_part(Subject::Ocean)
        .with_prefix("bay");
    let report = Baker::in_memory()
        .shaders(Some(&recipe(SCENE)), &request)
        .unwrap();
    let module =
        naga::front::wgsl::parse_str(str::from_utf8(report.bytes("sea.wgsl").unwrap()).unwrap())
            .unwrap();
    assert!(
        module
            .functions
            .iter()
            .any(|(_, function)| function.name.as_deref() == Some("bay_water"))
    );
    assert!(
        report
            .messages
            .iter()
            .any(|message| message.level == Level::Note && message.text.contains("foam"))
    );
    let arrows = Baker::in_memory()
        .calibrate("arrows.png", &[64, 32], &Encoding::default())
        .unwrap();
    assert_eq!(
        image::load_from_memory(arrows.bytes("arrows.png").unwrap())
            .unwrap()
            .to_rgb8()
            .dimensions(),
        (64, 32)
    );
}

#[test]
fn each_stage_of_progress_rises_from_nothing_to_its_total() {
    for subject in [
        Subject::Noise,
        Subject::Flow,
        Subject::Ocean,
        Subject::Particles,
    ] {
        let steps = RefCell::new(Vec::new());
        let baker = Baker::in_memory().on_event(|event| {
            if let Event::Progress { done, total, .. } = *event {
                steps.borrow_mut().push((done, total));
            }
        });
        baker
            .bake(
                &recipe(SCENE),
                &Request::new(subject)
                    .with_output("a.npy")
                    .with_frames(5)
                    .with_fps(2.0),
            )
            .unwrap();
        let steps = steps.take();
        for pair in steps.windows(2) {
            let [(done, total), (next, next_total)] = [pair[0], pair[1]];
            assert!(
                (next >= done && next_total == total) || (done == total && next == 0),
                "{subject:?}: {steps:?}"
            );
        }
        assert!(
            steps.len() > 5
                && steps[0].0 == 0
                && steps.last().is_some_and(|(done, total)| done == total)
        );
    }
}

#[test]
fn a_cancelled_bake_stops_at_once_and_leaves_only_whole_files() {
    for (subject, name) in [
        (Subject::Noise, "a.png"),
        (Subject::Flow, "a.npy"),
        (Subject::Ocean, "a.glb"),
        (Subject::Particles, "a.npy"),
    ] {
        let folder = Folder::new();
        let cancel = AtomicBool::new(false);
        let baker = Baker::to_files().with_cancel(&cancel).on_event(|event| {
            assert!(!cancel.load(Ordering::Relaxed), "{event:?} came after the cancel");
            if matches!(*event, Event::Progress { done, total, .. } if total > 1 && done >= total / 2) {
                cancel.store(true, Ordering::Relaxed);
            }
        });
        let outcome = baker.bake(
            &recipe(SCENE),
            &Request::new(subject)
                .with_output(folder.path(name))
                .with_frames(4),
        );
        assert!(matches!(outcome, Err(Error::Cancelled)), "{outcome:?}");
        let whole: &[&str] = if name == "a.png" {
            &[
                "a_0000.png",
                "a_0000.png.json",
                "a_0001.png",
                "a_0001.png.json",
            ]
        } else {
            &[]
        };
        assert_eq!(files_in(&folder), whole);
    }
}

#[test]
fn a_request_that_cannot_be_met_whole_is_refused_by_the_name_of_its_field() {
    let of = |subject| Request::new(subject).with_output("a.npy");
    for (request, cause) in [
        (
            Request::new(Subject::Flow),
            "request.outputs: nothing to write",
        ),
        (of(Subject::Flow).with_output("./a.npy"), "another output"),
        (of(Subject::Flow).with_frames(0), "request.frames"),
        (of(Subject::Flow).with_time(f64::NAN), "request.time"),
        (of(Subject::Flow).with_atlas(true), "request.atlas: needs"),
        (
            of(Subject::Flow).with_frame_range(0..=1),
            "request.frame_range: needs",
        ),
        (
            of(Subject::Flow).with_frames(4).with_frame_range(2..=4),
            "from 0 to 3",
        ),
        (
            of(Subject::Flow).with_region([30, 0, 8, 8]),
            "request.region",
        ),
        (
            of(Subject::Flow).with_map(Map::Height, "h.png"),
            "a flow has no Height",
        ),
        (
            of(Subject::Ocean).with_map(Map::Curl, "c.png"),
            "an ocean has no Curl",
        ),
        (
            of(Subject::Noise).with_map(Map::Foam, "f.png"),
            "request.maps",
        ),
        (
            of(Subject::Noise).with_vat("v.exr"),
            "request.vat: is for an ocean",
        ),
        (
            of(Subject::Ocean).with_points("p.npy").with_vat("v.exr"),
            "cannot go with",
        ),
    ] {
        let error = Baker::in_memory()
            .bake(&recipe(SCENE), &request)
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}
