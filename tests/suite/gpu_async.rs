//! The calls that never wait for the device, and those that overlap their waits.

use eddyline::{Backend, Error, Gpu, GpuField, GpuFlow, GpuSolve, Sea};

use crate::common::*;

#[test]
fn each_read_gets_the_frame_that_came_before_it() {
    let _one_at_a_time = backends();
    let scene = recipe("grid.size = 90");
    let gpu = pollster::block_on(Gpu::request()).unwrap();
    let flow = scene.build_flow(&Backend::cpu()).unwrap();
    let wind = GpuFlow::new(&gpu, &flow).unwrap();
    let field = GpuField::new(&gpu, &scene.grid, 2).unwrap();
    let reads = [0.0, 7.0, 20.0].map(|time| {
        submit(&gpu, |encoder| wind.encode(encoder, &field, time).unwrap());
        (time, field.read_async())
    });
    drop(field.read_async());
    for (time, read) in reads.into_iter().rev() {
        let expected = flow.sample(&Backend::Reference, &scene.grid, time).unwrap();
        below(
            difference(&pollster::block_on(read).unwrap(), &expected),
            1e-5,
            time,
        );
    }
}

#[test]
fn overlapped_frames_come_in_order_and_stop_at_an_error() {
    let scene = recipe("grid.size = 40\n[[ocean.gerstner]]\namplitude = 2");
    let ocean = scene.build_ocean().unwrap();
    let times = [0.0, 0.1, 0.2, 9.0, 3.0];
    for backend in backends().iter() {
        let mut sea = Sea::new(&ocean, backend, &scene.grid).unwrap();
        let mut frames = Vec::new();
        let keep = |frame: &eddyline::Field| {
            frames.push(frame.clone());
            Ok(())
        };
        sea.frames(times, keep).unwrap();
        assert!(
            frames == times.map(|time| ocean.sample(backend, &scene.grid, time).unwrap()),
            "{backend}"
        );

        let mut calls = 0;
        let refuse = |_: &eddyline::Field| {
            calls += 1;
            Err(Error::Resources("the disk is full".to_owned()))
        };
        assert!(sea.frames(times, refuse).is_err() && calls == 1);
        assert!(*sea.frame(times[2]).unwrap() == frames[2], "{backend}");
    }
}

#[test]
fn a_solve_spread_over_frames_gives_the_references_flow() {
    let rock = "[[obstacle]]\ncircle = { center = [100, 120], radius = 30 }\n[[flow.uniform]]\nvelocity = [1, 0.3]";
    for grid in ["size = [300, 260]", "size = 50\ntile = true"] {
        let scene = recipe(&format!("[grid]\n{grid}\n{rock}"));
        let at_cells =
            |flow: eddyline::Flow| flow.sample(&Backend::cpu(), &scene.grid, 0.0).unwrap();
        let expected = at_cells(scene.build_flow(&Backend::Reference).unwrap());
        for gpu in gpus(&backends()).chain([&cramped()]) {
            let mut solve =
                GpuSolve::new(gpu, &scene.flow, &scene.obstacles, &scene.grid, scene.seed).unwrap();
            let flow = loop {
                submit(gpu, |encoder| solve.encode(encoder, 3).unwrap());
                if let Some(flow) = solve.try_finish().unwrap() {
                    break flow;
                }
                std::thread::sleep(std::time::Duration::from_millis(10));
            };
            below(difference(&at_cells(flow), &expected), 1e-4, gpu);
        }
    }
}
