//! Files as people really save them.

use eddyline::formats::{
    read_flow_map, read_mask, read_mesh, write_flow_map, write_mesh_animation, write_npy,
};
use eddyline::glam::{Vec3, dvec2};
use eddyline::{Backend, Field, Flow, FlowSpec, Mesh, Painted};
use image::DynamicImage;

use crate::common::*;

#[test]
fn a_mask_is_the_same_in_every_form() {
    let folder = tempfile::tempdir().unwrap();
    let is_land = |x: u32, y: u32| x > 2 * y;
    let grey = DynamicImage::from(image::GrayImage::from_fn(9, 5, |x, y| {
        [255 * u8::from(is_land(x, y))].into()
    }));
    let cut_out = DynamicImage::from(image::RgbaImage::from_fn(9, 5, |x, y| {
        [255, 255, 255, 255 * u8::from(is_land(x, y))].into()
    }));
    let expected = Field::new(
        &[5, 9],
        1,
        (0..45).map(|at| is_land(at % 9, at / 9).into()).collect(),
    )
    .unwrap();
    let forms = [
        ("grey.png", grey.clone()),
        ("deep.PNG", grey.to_luma16().into()),
        ("rgb.png", grey.to_rgb8().into()),
        ("rgba.png", grey.to_rgba16().into()),
        ("transparent water.png", cut_out),
        ("ø.tga", grey.to_rgb8().into()),
        ("paint.bmp", grey.to_rgb8().into()),
    ];
    for (name, image) in forms {
        image.save(folder.path().join(name)).unwrap();
        assert_eq!(
            read_mask(folder.path().join(name)).unwrap(),
            expected.clone().into(),
            "{name}"
        );
    }
    write_npy(folder.path().join("mask.npy"), &expected).unwrap();
    assert_eq!(
        read_mask(folder.path().join("mask.npy")).unwrap(),
        expected.into()
    );

    let whole = std::fs::read(folder.path().join("rgb.png")).unwrap();
    for (name, bytes) in [
        ("cut.png", &whole[..50]),
        ("empty.png", &[]),
        ("wrong.npy", &whole),
        ("wrong.exr", &whole),
    ] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        assert!(
            read_mask(folder.path().join(name))
                .unwrap_err()
                .to_string()
                .contains(name)
        );
    }
}

#[test]
fn a_mask_can_be_inverted_and_one_with_no_water_says_so() {
    let folder = Folder::new();
    let save = |name: &str, value: fn(u32) -> u8| {
        image::GrayImage::from_fn(8, 4, |x, _| [value(x)].into())
            .save(folder.path(name))
            .unwrap()
    };
    save("plain.png", |x| 255 * u8::from(x < 3));
    save("negative.png", |x| 255 * u8::from(x >= 3));
    save("white.png", |_| 255);
    folder.run("flow --size 8 --set obstacle.mask=plain.png -o plain.npy");
    folder.run(
        "flow --size 8 --set obstacle.mask=negative.png --set obstacle.invert=true -o inverted.npy",
    );
    assert!(folder.array("plain.npy") == folder.array("inverted.npy"));
    folder.refuses(
        "flow --set obstacle.mask=white.png -o none.npy",
        "leaves no water",
    );
}

#[test]
fn a_written_flow_map_reads_back_as_a_layer() {
    let folder = tempfile::tempdir().unwrap();
    let grid = metre_grid(8, 8);
    let velocity = Field::new(&[8, 8], 2, [1.5, 0.0].repeat(64)).unwrap();
    for (name, bound) in [("map.png", 4.0 / 255.0), ("map.exr", 1e-6)] {
        write_flow_map(
            folder.path().join(name),
            &velocity,
            &grid,
            4.0,
            &Default::default(),
        )
        .unwrap();
        let mut spec = FlowSpec::default();
        spec.file.push(Painted::new(
            read_flow_map(folder.path().join(name), &Default::default()).unwrap(),
        ));
        let got = vectors(
            &Flow::new(&spec, &[], &grid, 0, &Backend::cpu())
                .unwrap()
                .sample(&Backend::cpu(), &[dvec2(3.0, 3.0)], 0.0)
                .unwrap(),
        )[0];
        assert!((got.x - 1.5).abs() < bound && got.y == 0.0, "{name}: {got}");
    }
}

#[test]
fn a_users_mesh_is_read_where_its_nodes_place_it() {
    let folder = tempfile::tempdir().unwrap();
    let corners = [
        [0f32, 0.0, 0.0],
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 0.0],
        [1.0, 0.0, 1.0],
    ];
    std::fs::write(
        folder.path().join("my pond.bin"),
        bytemuck::cast_slice(&corners),
    )
    .unwrap();
    let text = r#"{
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }],
        "nodes": [{ "translation": [10, 2, 0], "children": [1] }, { "scale": [-3, 1, 5], "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3", "min": [0, 0, 0], "max": [1, 0, 1] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }], "buffers": [{ "uri": "my%20pond.bin", "byteLength": 48 }]
    }"#;
    let read = |text: &str| {
        std::fs::write(folder.path().join("pond.gltf"), text).unwrap();
        read_mesh(folder.path().join("pond.gltf"))
    };
    let mesh = read(text).unwrap();
    assert_eq!(
        mesh.positions(),
        [
            [10.0, 2.0, 0.0],
            [10.0, 2.0, 5.0],
            [7.0, 2.0, 0.0],
            [7.0, 2.0, 5.0]
        ]
        .map(Vec3::from)
    );
    for [a, b, c] in mesh
        .triangles()
        .iter()
        .map(|corners| corners.map(|corner| mesh.positions()[corner as usize]))
    {
        assert_eq!(
            (b - a).cross(c - a),
            15.0 * Vec3::Y,
            "mirrored, and still facing up"
        );
    }
    for (from, to) in [
        ("\"count\": 4", "\"count\": 400"),
        ("\"count\": 4", "\"count\": 0"),
        ("5126", "5123"),
        ("\"mode\": 5", "\"mode\": 0"),
        ("my%20", "no%20"),
        ("\"POSITION\": 0", "\"POSITION\": 7"),
    ] {
        assert!(read(&text.replace(from, to)).is_err(), "{to}");
    }
}

#[test]
fn a_still_mesh_reads_back_displaced() {
    let folder = tempfile::tempdir().unwrap();
    let mesh = Mesh::grid(&metre_grid(3, 2)).unwrap();
    let frame = Field::new(&[12], 7, [0.5, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0].repeat(12)).unwrap();
    write_mesh_animation(folder.path().join("still.glb"), &mesh, &[frame], 1.0, false).unwrap();
    let read = read_mesh(folder.path().join("still.glb")).unwrap();
    assert_eq!(
        (read.positions()[11], read.triangles(), read.uvs()),
        (Vec3::new(3.5, 1.0, 2.0), mesh.triangles(), mesh.uvs())
    );
}
