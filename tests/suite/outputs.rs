//! What an output's name may already stand for, and what two bakes or a kill leave behind.

use std::fs::{self, Permissions};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::{Command, Stdio};

use eddyline::Field;
use eddyline::formats::{read_flow_map, write_flow_map};

use crate::common::*;

#[test]
fn a_link_is_written_through_and_a_mode_is_kept() {
    let folder = Folder::new();
    folder.run("flow --size 8 -o plain.png");
    fs::create_dir(folder.path("assets")).unwrap();
    folder.write("assets/old.png", "old");
    fs::set_permissions(folder.path("assets/old.png"), Permissions::from_mode(0o600)).unwrap();
    for name in ["old.png", "new.png"] {
        symlink(format!("assets/{name}"), folder.path(name)).unwrap();
        folder.run(&format!("flow --size 8 -o {name}"));
        assert!(folder.path(name).is_symlink());
        assert_eq!(
            folder.read(&format!("assets/{name}")),
            folder.read("plain.png")
        );
    }
    assert_eq!(
        fs::metadata(folder.path("old.png"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );
}

#[test]
fn a_pipe_is_written_to() {
    let folder = Folder::new();
    // An EXR's writer seeks, which a pipe cannot.
    folder.run("flow --size 8 -o plain.exr");
    let pipe = folder.path("pipe.exr");
    assert!(
        Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let reader = std::thread::spawn(move || fs::read(pipe).unwrap());
    folder.run("flow --size 8 -o pipe.exr");
    assert!(
        fs::metadata(folder.path("pipe.exr"))
            .unwrap()
            .file_type()
            .is_fifo()
    );
    assert_eq!(reader.join().unwrap(), folder.read("plain.exr"));
}

#[test]
fn a_read_only_file_sidecar_or_frame_is_refused_before_any_is_written() {
    for (name, flags) in [
        ("a.png", ""),
        ("a.png.json", ""),
        ("a_0001.png", " --frames 2"),
    ] {
        let folder = Folder::new();
        folder.write(name, "old");
        fs::set_permissions(folder.path(name), Permissions::from_mode(0o444)).unwrap();
        folder.refuses(&format!("flow --size 8 -o a.png{flags}"), "is read-only");
        assert_eq!(
            (
                folder.read(name),
                fs::read_dir(folder.path("")).unwrap().count()
            ),
            (b"old".to_vec(), 1)
        );
    }
}

#[test]
fn bakes_to_one_name_at_once_leave_a_matching_pair() {
    let folder = Folder::new();
    let grid = metre_grid(4, 4);
    let velocity = Field::new(&[4, 4], 2, [1.0, 0.0].repeat(16)).unwrap();
    for _ in 0..30 {
        let mut bakes = [2, 4].map(|scale| {
            let line = format!("flow --size 4 --set flow.uniform.velocity=[1,0] --set flow.max_speed={scale} -o f.png");
            folder.command(&line).stderr(Stdio::null()).spawn().unwrap()
        });
        write_flow_map(
            folder.path("f.png"),
            &velocity,
            &grid,
            1.0,
            &Default::default(),
        )
        .unwrap();
        assert!(bakes.iter_mut().all(|bake| bake.wait().unwrap().success()));
        let read = read_flow_map(folder.path("f.png"), &Default::default()).unwrap();
        below(
            difference(read.field(), &velocity),
            4.0 / 255.0,
            "the speed",
        );
    }
}

#[test]
fn a_kill_in_a_sequence_leaves_no_hidden_file_and_no_frame_without_its_sidecar() {
    for frame in 0..30 {
        let folder = Folder::new();
        let mut bake = folder
            .command("flow --size 4 --frames 9000 -o f.png")
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        while !folder.path(&format!("f_{frame:04}.png")).exists() {
            assert!(bake.try_wait().unwrap().is_none());
        }
        bake.kill().unwrap();
        bake.wait().unwrap();
        for entry in fs::read_dir(folder.path("")).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            assert!(
                name.starts_with("f_")
                    && (name.ends_with(".json") || folder.path(&format!("{name}.json")).exists()),
                "{name}"
            );
        }
    }
}

#[test]
fn work_that_the_memory_cannot_hold_is_refused_before_it_starts() {
    let folder = Folder::new();
    for (line, cause) in [
        (
            "particles --set particles.emitter.count=268435456 -o p.npy",
            "GB of memory",
        ),
        (
            "flow --size 8192 --set flow.goal.circle={center=[9,9],radius=5} -o f.npy",
            "GB of memory",
        ),
        ("ocean --size 8192 -o sea.glb", "a .glb holds 4"),
    ] {
        let output = folder
            .under("ulimit -d 524288; ulimit -t 5; exec", line)
            .env("RAYON_NUM_THREADS", "2")
            .output()
            .unwrap();
        assert!(
            matches!(output.status.code(), Some(1 | 2)),
            "{line}: {output:?}"
        );
        mentions(&messages(&output), &[cause]);
    }
}

#[test]
fn a_huge_mask_is_reduced_in_little_memory_and_keeps_its_thin_walls() {
    let folder = Folder::with_inputs();
    let line = "flow mask.toml --size 256 --set obstacle.mask=mask8192.png --backend cpu -o f.npy";
    let output = folder
        .under("ulimit -d 262144; exec", line)
        .env("RAYON_NUM_THREADS", "2")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    mentions(&messages(&output), &["reduced from 8192x8192 to 1024x1024"]);

    // Land on the left, and from it a wall one texel thick across all the water.
    let wall = image::GrayImage::from_fn(4200, 4100, |x, y| {
        [255 * u8::from(x < 1050 || y == 2001)].into()
    });
    wall.save(folder.path("wall.tga")).unwrap();
    let scene = "grid = { size = 64, extent = 64 }\nobstacle = [{ mask = 'wall.tga' }]\nflow.goal = [{ circle = { center = [40, 9], radius = 3 } }]";
    let flow = folder
        .recipe(scene)
        .unwrap()
        .build_flow(&eddyline::Backend::cpu())
        .unwrap();
    mentions(&flow.notes().concat(), &["is cut off"]);
    let speeds = [15.9, 16.1].map(|x| flow.velocity_at([x, 20.0], 0.0).unwrap().length());
    assert!(speeds[0] == 0.0 && speeds[1] > 0.0, "{speeds:?}");
}
