//! Whatever goes wrong, no file is left half-written and no old one is harmed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use eddyline::{Backend, Error, GpuField, GpuSea, wgpu};

use crate::common::*;

fn contents(folder: &Folder) -> BTreeMap<OsString, Vec<u8>> {
    let entries = std::fs::read_dir(folder.path(""))
        .unwrap()
        .map(Result::unwrap);
    entries
        .map(|entry| (entry.file_name(), std::fs::read(entry.path()).unwrap()))
        .collect()
}

fn bytes_written(process: u32) -> u64 {
    let counts = std::fs::read_to_string(format!("/proc/{process}/io")).unwrap();
    counts
        .lines()
        .find_map(|line| line.strip_prefix("wchar: "))
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn ctrl_c_and_a_kill_leave_the_old_files_and_nothing_else() {
    let folder = Folder::new();
    folder.run("noise --size 8 -o old.png -o old.npy");
    let before = contents(&folder);
    for (signal, status) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        // Whatever started the tests may be ignoring signals.
        let mut bake = folder.under(
            "exec env --default-signal",
            "noise --size 32768 -o old.png -o old.npy -o new.exr",
        );
        let mut bake = bake.stderr(Stdio::piped()).spawn().unwrap();
        while bytes_written(bake.id()) < 1 << 20 {
            assert!(bake.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{signal} {}", bake.id())])
                .status()
                .unwrap()
                .success()
        );
        let output = bake.wait_with_output().unwrap();
        assert_eq!(
            (
                output.status.code(),
                messages(&output).contains("interrupted")
            ),
            (status, status.is_some())
        );
        assert!(
            contents(&folder) == before,
            "{signal}: {:?}",
            contents(&folder).keys()
        );
    }
}

#[test]
fn a_full_disk_is_reported_for_every_format() {
    let folder = Folder::released();
    let fields = ["png", "exr", "npy", "ktx2", "dds", "fga", "vf"]
        .map(|format| format!("flow --size 128 -o old.{format}"));
    let others = [
        "ocean --size 16 --frames 2 -o old.glb",
        "ocean --size 128 --frames 2 -o old.png",
        "particles --time 0 -o old.ply",
        "noise --size 64 --preview old.gif",
        "shader -o old.hlsl",
        "shader -o old.gdshaderinc",
        "shader -o old.ush",
        "river brook.toml --size 48 -o old.glb",
        "river brook.toml --size 48 --frames 2 -o old.npy",
        "ocean beach.toml -o old.coast",
        "flow --size 256 --map speed+phase=old.png",
    ];
    for line in fields.iter().map(String::as_str).chain(others) {
        folder.run(line);
        let before = contents(&folder);
        // A limit on a file's size fails a write as a full disk does.
        let output = folder
            .under("trap '' XFSZ; ulimit -f 4; exec", line)
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(1) && messages(&output).contains("cannot write old"),
            "{line}: {output:?}"
        );
        assert!(contents(&folder) == before, "{line}");
    }
    let output = folder
        .command("schema")
        .stdout(std::fs::File::create("/dev/full").unwrap())
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1) && messages(&output).contains("No space"),
        "{output:?}"
    );
}

#[test]
fn an_unwritable_folder_is_found_before_the_work() {
    // Permissions would not stop the superuser, and this stops everyone.
    let output = Folder::new()
        .command("flow -o /proc/flow.png")
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(1)
            && messages(&output).starts_with("error: cannot write /proc/flow.png")
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let folder = Folder::new();
    for line in [
        "schema",
        "completions zsh",
        "--help",
        "flow --size 64 -o flow.png",
        "inspect flow.png",
    ] {
        let closed = || std::io::pipe().unwrap().1;
        assert!(
            folder
                .command(line)
                .stdout(closed())
                .stderr(closed())
                .status()
                .unwrap()
                .success(),
            "{line}"
        );
    }
    let mut bake = folder
        .command("ocean --size 64 --frames 9 -o sea.npy")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(bake.stderr.take().unwrap().take(5))
        .read_line(&mut String::new())
        .unwrap();
    assert!(bake.wait().unwrap().success() && folder.array("sea.npy").1.len() == 9 * 64 * 64 * 7);
}

#[test]
fn an_output_never_overwrites_an_input() {
    let folder = Folder::new();
    folder.run("noise --size 8 --frames 2 -o land.png");
    folder.run("flow --size 8 -o flow.png");
    folder.run("ocean --size 2 --frames 1 -o pond_mesh.glb");
    eddyline::formats::write_npy(
        folder.path("p.npy"),
        &eddyline::Field::new(&[1], 2, vec![1.0; 2]).unwrap(),
    )
    .unwrap();
    std::fs::write(
        folder.path("r.toml"),
        "obstacle = [{ mask = 'land_0001.png' }]\nflow.file = [{ path = 'flow.png' }]",
    )
    .unwrap();
    std::os::unix::fs::symlink("flow.png", folder.path("link.png")).unwrap();
    let before = contents(&folder);
    for line in [
        "flow r.toml --size 8 -o ./flow.png",
        "flow r.toml --size 8 -o link.png",
        "flow r.toml --size 8 --preview flow.png",
        "flow r.toml --size 8 --map foam=land_0001.png",
        "noise r.toml --size 8 --frames 2 -o land.png",
        "noise --points p.npy -o p.npy",
        "particles --points p.npy -o p.npy",
        "ocean --mesh pond_mesh.glb -o pond_mesh.glb",
        "ocean --mesh pond_mesh.glb --vat pond.exr",
        "convert link.png flow.png",
        "view r.toml --screenshot flow.png",
    ] {
        folder.refuses(line, "is an input");
    }
    let level = Folder::released();
    let level_before = contents(&level);
    for line in [
        "river carved.toml -o depth.npy",
        "river brook.toml --map depth=beach.png",
        "flow combed.toml -o stroke.png",
        "flow combed.toml --map foam+shore=stroke.png",
        "ocean beach.toml --map surf=beach.png",
    ] {
        level.refuses(line, "is an input");
    }
    assert!(contents(&level) == level_before);
    folder.refuses("new flow -o r.toml", "already there");
    assert!(contents(&folder) == before);
}

#[test]
fn a_lost_device_is_an_error_from_every_kernel() {
    let _one_at_a_time = backends();
    let scene = recipe("grid.size = 16\nparticles.emitter = [{ count = 9 }]");
    let river =
        recipe("grid.size = 16\nflow.goal = [{ circle = { center = [9, 9], radius = 30 } }]");
    for gpu in eddyline::Gpu::available().unwrap() {
        let backend = Backend::Gpu(gpu.clone());
        let ocean = scene.build_ocean().unwrap();
        let mut particles = scene.build_particles(&backend).unwrap();
        let sea = GpuSea::new(&gpu, &ocean, &scene.grid).unwrap();
        gpu.device().destroy();
        for outcome in [
            sea.field().read().map(drop),
            particles
                .step(2)
                .and_then(|()| particles.snapshot())
                .map(drop),
            scene
                .build_noise()
                .unwrap()
                .sample(&backend, &scene.grid)
                .map(drop),
            ocean.sample(&backend, &scene.grid, 0.0).map(drop),
            river.build_flow(&backend).map(drop),
        ] {
            assert!(
                matches!(&outcome, Err(Error::Gpu(cause)) if cause.contains("lost")),
                "{gpu}: {outcome:?}"
            );
        }
    }
}

#[test]
fn a_refused_gpu_allocation_is_an_error() {
    let _one_at_a_time = backends();
    let gpu = own_devices(wgpu::Limits {
        max_buffer_size: 1 << 16,
        ..Default::default()
    })
    .remove(0);
    let scene = recipe("grid.size = 64");
    let backend = Backend::Gpu(gpu.clone());
    let refusal = scene
        .build_ocean()
        .unwrap()
        .sample(&backend, &scene.grid, 0.0)
        .unwrap_err();
    assert!(
        refusal.to_string().contains("use the CPU back end"),
        "{refusal}"
    );
    assert!(
        GpuField::new(&gpu, &scene.grid, 3)
            .and_then(|field| field.read())
            .is_ok(),
        "the device lives on"
    );
}
