//! A level's mesh as terrain and as obstacles.

use std::fmt::Write;

use eddyline::formats::read_mesh;
use eddyline::glam::{DVec2, dvec2};
use eddyline::{Backend, Shape};
use serde_json::json;

use crate::common::*;

/// A cube from 0 to 1, whose faces look out.
const FACES: [[u16; 4]; 6] = [
    [0, 2, 3, 1],
    [4, 5, 7, 6],
    [0, 1, 5, 4],
    [2, 6, 7, 3],
    [0, 4, 6, 2],
    [1, 3, 7, 5],
];

fn corner(index: u16) -> [f32; 3] {
    [0, 1, 2].map(|axis| f32::from(index >> axis & 1))
}

/// Each is a name, a lowest corner and a size. The pier stands in the bank, and under the bridge.
const BLOCKS: [(&str, [f32; 3], [f32; 3]); 4] = [
    ("Bed", [0.0, -3.0, 0.0], [64.0, 1.0, 32.0]),
    ("Bank", [0.0, -2.0, 0.0], [64.0, 3.0, 6.0]),
    ("Pier", [28.0, -2.0, 4.0], [4.0, 5.0, 14.0]),
    ("Bridge deck", [26.0, 3.0, 0.0], [8.0, 1.0, 32.0]),
];

/// The level in each form, with the keys that it needs.
fn levels() -> (Folder, [&'static str; 3]) {
    let folder = Folder::new();
    let mut bin = bytemuck::cast_slice::<_, u8>(&(0..8).map(corner).collect::<Vec<_>>()).to_vec();
    bin.extend(bytemuck::cast_slice::<u16, u8>(
        FACES.map(|[a, b, c, d]| [a, b, c, a, c, d]).as_flattened(),
    ));
    folder.write("cube.bin", bin);
    // The root turns half round, and each block turns back and undoes its shift.
    let block = |(name, low, size): (&str, [f32; 3], [f32; 3])| json!({ "name": name, "mesh": 0, "translation": [5.0 - low[0], low[1], -low[2]], "rotation": [0, 1, 0, 0], "scale": size });
    let mut nodes = BLOCKS.map(block).to_vec();
    nodes.push(json!({ "name": "Level", "children": [0, 1, 2, 3], "translation": [5, 0, 0], "rotation": [0, 1, 0, 0] }));
    let gltf = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [4] }],
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 1] },
            { "bufferView": 1, "componentType": 5123, "count": 36, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 96 }, { "buffer": 0, "byteOffset": 96, "byteLength": 72 }],
        "buffers": [{ "uri": "cube.bin", "byteLength": 168 }],
    });
    folder.write("level.gltf", format!("\u{feff}{gltf}"));

    let obj = |turn: fn([f32; 3]) -> [f32; 3]| {
        let mut text = "mtllib gone.mtl\r\n".to_owned();
        for (name, low, size) in BLOCKS {
            writeln!(text, "o {name}\r\ng stone\r").unwrap();
            for index in 0..8 {
                let [x, y, z] =
                    turn([0, 1, 2].map(|axis| low[axis] + size[axis] * corner(index)[axis]));
                writeln!(text, "v {x} {y} {z}\r").unwrap();
            }
            for [a, b, c, d] in FACES.map(|face| face.map(|index| i32::from(index) - 8)) {
                writeln!(text, "usemtl m{b}\r\nf {a} {b} {c} {d}\r").unwrap();
            }
        }
        text
    };
    folder.write("level.obj", obj(|point| point));
    folder.write(
        "z-up.OBJ",
        obj(|[x, y, z]| [100.0 * x, -100.0 * z, 100.0 * y]),
    );
    (
        folder,
        [
            "mesh = 'level.gltf'",
            "mesh = 'level.obj'",
            "mesh = 'z-up.OBJ'\nup = 'z'\nscale = 0.01",
        ],
    )
}

const GRID: &str = "grid = { size = [128, 64], extent = [64, 32] }";

fn footprint(index: usize) -> Shape {
    let (_, low, size) = BLOCKS[index];
    let low = dvec2(low[0].into(), low[2].into());
    Shape::rect(low, low + dvec2(size[0].into(), size[2].into()))
}

/// Points over the level, but not within two samples of a block's side.
fn probes() -> Vec<DVec2> {
    let points = Random(3)
        .ground(3000, 0.0, 64.0)
        .into_iter()
        .map(|point| point * dvec2(1.0, 0.5));
    points
        .filter(|&point| (0..4).all(|index| footprint(index).signed_distance(point).abs() > 0.125))
        .collect()
}

#[test]
fn the_terrain_is_the_highest_surface_of_the_nodes_that_are_picked() {
    let (folder, forms) = levels();
    for form in forms {
        for (keys, kept) in [
            ("", 4),
            ("exclude = 'Bridge*'", 3),
            ("nodes = ['Bed', 'Bank']", 2),
        ] {
            let recipe = folder
                .recipe(&format!("{GRID}\n[terrain]\n{form}\n{keys}"))
                .unwrap();
            assert_eq!(recipe.notes(), [""; 0], "{form}");
            let terrain = recipe.build_terrain().unwrap().unwrap();
            let top = |point| {
                let under =
                    (0..kept).filter(|&index| footprint(index).signed_distance(point) < 0.0);
                f64::from(
                    under
                        .map(|index| BLOCKS[index].1[1] + BLOCKS[index].2[1])
                        .fold(f32::MIN, f32::max),
                )
            };
            below(
                worst(
                    probes()
                        .into_iter()
                        .map(|point| terrain.height_at(point) - top(point)),
                ),
                1e-5,
                format_args!("{form} {keys}"),
            );
        }
    }
    let parent = folder
        .recipe(&format!(
            "{GRID}\nterrain = {{ mesh = 'level.gltf', nodes = 'Level' }}"
        ))
        .unwrap();
    assert!(parent.inputs().ends_with(&[folder.path("cube.bin")]));
    mentions(
        &folder.refusal("terrain = { mesh = 'level.obj', exclude = 'bridge' }"),
        &["no node `bridge`", "`Bridge deck`"],
    );
    mentions(
        &folder.recipe("terrain.mesh = 'level.obj'").unwrap().notes()[0],
        &["no data", "fill = ", "extent = [64, 32]"],
    );
    mentions(
        &folder.refusal("grid.origin = [900, 0]\nterrain.mesh = 'level.obj'"),
        &["no triangle over the grid", "origin = [0, 0]"],
    );
}

#[test]
fn a_cut_is_solid_in_banks_and_piers_and_open_under_a_bridge() {
    let (folder, forms) = levels();
    let cpu = Backend::cpu();
    for form in forms {
        for (level, solids) in [(0.0, &[1, 2][..]), (2.0, &[2]), (3.5, &[3])] {
            let recipe = folder
                .recipe(&format!(
                    "{GRID}\nflow.curl = [{{}}]\n[[obstacle]]\n{form}\nwater_level = {level}"
                ))
                .unwrap();
            let flow = recipe.build_flow(&cpu).unwrap();
            let points = probes();
            for (point, velocity) in points
                .iter()
                .zip(vectors(&flow.sample(&cpu, &points, 0.0).unwrap()))
            {
                let is_solid = solids
                    .iter()
                    .any(|&index| footprint(index).signed_distance(*point) < 0.0);
                assert_eq!(
                    velocity == DVec2::ZERO,
                    is_solid,
                    "{form}, at {point} and {level}"
                );
            }
        }
    }
}

#[test]
fn a_sheet_of_ground_a_bare_wall_and_a_plank_are_each_what_they_seem() {
    let folder = Folder::new();
    let quad = |name: &str, corners: [&str; 4]| {
        format!("o {name}\nv {}\nf -4 -3 -2 -1\n", corners.join("\nv "))
    };
    let parts = [
        quad("beach", ["0 4 0", "0 4 32", "64 -12 32", "64 -12 0"]),
        quad("water", ["0 0 0", "0 0 32", "64 0 32", "64 0 0"]),
        quad("plank", ["20 1 0", "20 1 32", "24 1 32", "24 1 0"]),
        quad("wall", ["40 -20 -1", "50 -20 33", "50 2 33", "40 2 -1"]),
    ];
    folder.write("a.obj", parts.concat());
    let scene = format!(
        "{GRID}\nobstacle = [{{ mesh = 'a.obj', water_level = 0 }}]\nflow.goal = [{{ circle = {{ center = [30, 16], radius = 2 }} }}]"
    );
    let flow = folder
        .recipe(&scene)
        .unwrap()
        .build_flow(&Backend::cpu())
        .unwrap();
    let moves =
        [15.9, 16.1, 22.0, 56.0].map(|x| flow.velocity_at([x, 16.0], 0.0).unwrap().length() > 1e-3);
    assert_eq!(moves, [false, true, true, false]);
}

/// Found by fuzzing.
#[test]
fn an_objs_lines_may_end_in_any_way_or_go_on() {
    let folder = Folder::new();
    let clean =
        "o a\nv 0 0 0\nv 0 0 4\nv 4 0 4\nv 1 0 3\nf 1 2 3\no b\nf 1 2 3 4\no c\nf 3 4 1 2\n";
    let read = |text: &str| {
        folder.write("a.obj", text);
        let mesh = read_mesh(folder.path("a.obj")).expect(text);
        (mesh.positions().to_vec(), mesh.triangles().to_vec())
    };
    let expected = read(clean);
    assert_eq!(expected.1.len(), 5);
    for text in [
        clean.replace('\n', "\r"),
        clean.replace("3\no b\n", "3\ro b\r"),
        clean.replace(" 3", " \\\n 3").replace('\n', "\r\n"),
        clean
            .replace("o b", "o b\\")
            .replace("0 4\n", "0 4 # C:\\\n"),
    ] {
        assert_eq!(read(&text), expected, "{text:?}");
    }
}

#[test]
fn what_does_not_touch_geometry_is_ignored_and_the_rest_is_named() {
    let folder = Folder::with_inputs();
    for name in ["custom.gltf", "KHR_texture_transform.gltf"] {
        assert_eq!(
            read_mesh(folder.path(name)).unwrap().triangles(),
            [[0, 1, 2], [2, 1, 3]]
        );
    }
    for (name, cause) in [
        ("draco.gltf", "Draco"),
        ("extmiss.gltf", "gone.bin"),
        ("base.png", "OBJ"),
    ] {
        let refusal = read_mesh(folder.path(name)).unwrap_err().to_string();
        assert!(
            refusal.contains(cause) && refusal.lines().count() == 1,
            "{refusal}"
        );
    }
}

#[test]
fn an_obj_to_displace_shares_its_vertices_except_along_a_seam() {
    let folder = Folder::new();
    let square = "v 0 0 0\nv 0 0 1\nv 1 0 0\nv 1 0 1\nvt 0 1\nvt 0.5 0.25\nf 1/1 2/1 3/1\n";
    for (second, vertices) in [
        ("f 3/1 2/1 4/2", 4),
        ("f 3/2 2/2 4/2 # a comment", 6),
        ("f 3 2 4\nf 3/1 2/1 4/2", 7),
    ] {
        folder.write("a.obj", format!("{square}{second}"));
        let mesh = read_mesh(folder.path("a.obj")).unwrap();
        assert_eq!(
            (mesh.positions().len(), mesh.uvs()[vertices - 1].to_array()),
            (vertices, [0.5, 0.75])
        );
    }
}

#[test]
fn a_concave_polygon_covers_its_own_ground_and_no_more() {
    let folder = Folder::new();
    // An L, whose first corner cannot see all the others.
    let corners = [
        [40.0, 0.0],
        [40.0, 10.0],
        [10.0, 10.0],
        [10.0, 30.0],
        [0.0, 30.0],
        [0.0, 0.0],
    ];
    let vertices: String = corners
        .iter()
        .map(|[x, z]| format!("  v {x} 5 {z}\n"))
        .collect();
    folder.write(
        "a.obj",
        format!("{vertices}f 1 2 3\ng floor\n\tf 1 2 3 4 5 6 "),
    );
    let recipe = folder
        .recipe(&format!(
            "{GRID}\nterrain = {{ mesh = 'a.obj', nodes = 'floor', fill = 0 }}"
        ))
        .unwrap();
    let terrain = recipe.build_terrain().unwrap().unwrap();
    for point in probes() {
        let distance = Shape::polygon(corners).signed_distance(point);
        assert!(
            distance.abs() < 0.125
                || terrain.height_at(point) == if distance < 0.0 { 5.0 } else { 0.0 },
            "at {point}"
        );
    }
}
