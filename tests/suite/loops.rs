//! Noise and curl noise that change with time, and loop.

use eddyline::glam::DVec3;
use eddyline::{Backend, Field};

use crate::common::*;

const PERIOD: f64 = 8.0;
const FRAMES: usize = 48;

/// Gives the frame at a time.
type Film = Box<dyn Fn(f64) -> Vec<f64>>;

/// Some thousands of cells of one octave, as a function of time.
fn films(evolve: f64, looping: &str) -> Vec<(String, Film)> {
    let values = |field: Field| channel(&field, 0);
    let mut films: Vec<(_, Film)> = Vec::new();
    for grid in [
        "grid = { size = 160, extent = 70 }",
        "grid = { size = [32, 32, 32], extent = 19 }",
    ] {
        for kind in ["perlin", "cellular"] {
            let scene = recipe(&format!(
                "{grid}\n[noise]\nkind = '{kind}'\nscale = 1\noctaves = 1\nevolve = {evolve}\n{looping}"
            ));
            let noise = scene.build_noise().unwrap().without_gradient();
            let frame = move |time| {
                noise
                    .at_time(time)
                    .unwrap()
                    .sample(&Backend::cpu(), &scene.grid)
                    .unwrap()
            };
            films.push((
                format!("{kind}, {grid}"),
                Box::new(move |time| values(frame(time))),
            ));
        }
        let flow = flow(
            &format!(
                "{grid}\n[flow]\ncurl = [{{ scale = 1, octaves = 1, evolve = {evolve} }}]\n{looping}"
            ),
            &Backend::cpu(),
        );
        let frame = move |time| flow.sample(&Backend::cpu(), flow.grid(), time).unwrap();
        films.push((
            format!("curl, {grid}"),
            Box::new(move |time| values(frame(time))),
        ));
    }
    films
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    mean(a.iter().zip(b).map(|(a, b)| (a - b).powi(2))).sqrt()
}

fn spread(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().fold(0.0, f64::max) / values.fold(f64::MAX, f64::min) - 1.0
}

#[test]
fn a_loop_is_exact_and_keeps_its_contrast_and_its_speed_all_the_way_round() {
    // A part of one cell in a loop, a few cells, and many.
    for evolve in [0.03, 0.3, 1.1] {
        for (name, frame) in films(evolve, "loop = 8") {
            assert_eq!(frame(0.0), frame(PERIOD), "{name}");
            assert_eq!(frame(2.75), frame(2.75 - 1000.0 * PERIOD), "{name}");
            // The last step crosses the seam.
            let frames: Vec<_> = (0..=FRAMES)
                .map(|index| frame(0.07 + PERIOD * index as f64 / FRAMES as f64))
                .collect();
            let contrasts = frames.iter().map(|frame| covariance(frame, frame).sqrt());
            below(
                spread(contrasts),
                0.07,
                format_args!("contrast of {name} at {evolve}"),
            );
            let speeds = frames.windows(2).map(|pair| distance(&pair[0], &pair[1]));
            below(
                spread(speeds.clone()),
                0.1,
                format_args!("speed of {name} at {evolve}"),
            );
            // In a ping-pong, two frames would be the same.
            let step = mean(speeds);
            for (first, second) in
                (0..FRAMES).flat_map(|first| (first + 2..FRAMES - 1).map(move |it| (first, it)))
            {
                assert!(
                    distance(&frames[first], &frames[second]) > 1.2 * step,
                    "{name}: {first}, {second}"
                );
            }
        }
    }
}

#[test]
fn a_loop_is_as_fast_as_evolve_says_and_no_blend_of_two_frames() {
    for evolve in [0.03, 0.45] {
        for ((name, looping), (_, endless)) in
            films(evolve, "loop = 8").into_iter().zip(films(evolve, ""))
        {
            let [own, asked] =
                [&looping, &endless].map(|frame| distance(&frame(1.0), &frame(1.05)));
            below(
                (own / asked - 1.0).abs(),
                0.13,
                format_args!("{name} at {evolve}"),
            );
        }
    }
    for (name, frame) in films(0.7, "loop = 8") {
        for key in [5.5, 6.5] {
            below(correlation(&frame(2.0), &frame(key)).abs(), 0.1, &name);
        }
    }
}

#[test]
fn evolving_noise_has_the_contrast_of_still_noise_and_stays_in_range() {
    for ((name, moving), (_, still)) in films(0.5, "").into_iter().zip(films(0.0, "")) {
        let [moving, still] = [moving(3.3), still(3.3)];
        below(
            (covariance(&moving, &moving) / covariance(&still, &still) - 1.0).abs(),
            0.15,
            &name,
        );
        assert!(name.starts_with("curl") || worst(moving) <= 1.0, "{name}");
    }
}

#[test]
fn looping_curl_has_no_divergence_and_is_the_same_on_every_back_end() {
    for grid in [
        "grid = { size = 50, extent = 40 }",
        "grid = { size = [14, 12, 10], extent = 40, tile = true }",
    ] {
        let text = format!(
            "{grid}\n[flow]\nloop = 5\ncurl = [{{ scale = 10, speed = 1, evolve = 0.4 }}, {{ evolve = 0 }}]"
        );
        let flow = flow(&text, &Backend::cpu());
        let at = |point: DVec3| divergence_at(&flow, point, 3.1, 2e-3);
        below(
            worst(Random(1).space(200, 0.0, 25.0).into_iter().map(at)),
            1e-3,
            grid,
        );
        all_agree(grid, |backend| {
            flow.sample(backend, flow.grid(), -3.1).unwrap()
        });
    }
}

#[test]
fn a_sequence_spans_the_loop_unless_it_is_given_a_rate() {
    let folder = Folder::new();
    for (subject, keys) in [("noise", "--set noise.evolve=0.5"), ("flow", "--seed 1")] {
        let command = format!("{subject} --size 8 {keys} --set {subject}.loop=6");
        folder.run(&format!(
            "{command} --frames 4 -o all.npy --atlas -o all.png"
        ));
        folder.run(&format!("{command} --time 10.5 -o last.npy"));
        assert!(
            folder
                .array("all.npy")
                .1
                .ends_with(&folder.array("last.npy").1),
            "{subject}"
        );
        assert_eq!(folder.sidecar("all.png")["loop"], 6.0);
    }
    mentions(
        &folder.says("noise --size 8 --set noise.loop=6 -o a.png"),
        &["noise.loop", "evolve"],
    );
}
