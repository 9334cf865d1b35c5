//! Flow maps' encoding and companions.

use eddyline::glam::{DVec2, dvec2};
use eddyline::{Backend, Companion, FlowMap};

use crate::common::*;

fn map(text: &str) -> FlowMap {
    FlowMap::bake(&flow(text, &Backend::cpu()), &Backend::cpu(), 0.0).unwrap()
}

const ROCK: &str = "grid = { size = 256, extent = 256 }\nobstacle = [{ circle = { center = [100, 128], radius = 20 } }]\n[[flow.uniform]]";

#[test]
fn bytes_follow_the_stated_formula() {
    for backend in backends().iter() {
        for (layers, expected) in [
            ("", [128, 128]),
            (
                "max_speed = 2\nuniform = [{ velocity = [1, -0.5] }]",
                [191, 96],
            ),
            ("uniform = [{ velocity = [0, -3] }]", [128, 0]),
        ] {
            let flow = flow(&format!("grid.size = 8\n[flow]\n{layers}"), backend);
            assert_eq!(
                FlowMap::bake(&flow, backend, 0.0).unwrap().to_rg8(),
                [expected; 64],
                "{backend}"
            );
        }
    }
}

#[test]
fn clipping_keeps_the_direction_and_is_reported() {
    let fast = map("grid.size = 8\n[flow]\nmax_speed = 1\nuniform = [{ velocity = [3, 4] }]");
    assert_eq!((fast.to_rg8()[0], fast.clipped_share()), ([204, 230], 1.0));
    // A solved scene's full scale is its 99th percentile.
    below((map(ROCK).clipped_share() - 0.01).abs(), 0.002, "clipped");
}

#[test]
fn a_look_up_keeps_its_speed_along_a_curved_shore() {
    let flow = flow(ROCK, &Backend::cpu());
    let mut spec = recipe(ROCK);
    spec.flow.max_speed = Some(2.5);
    let texture = Texture::of(&spec.build_flow(&Backend::cpu()).unwrap(), &Backend::cpu());
    let errors = (0..360)
        .map(|degree| DVec2::from_angle(f64::from(degree).to_radians()))
        .map(|normal| {
            let point = dvec2(100.0, 128.0) + 20.1 * normal;
            (texture.at(point) - vectors(&flow.sample(&Backend::cpu(), &[point], 0.0).unwrap())[0])
                .dot(normal.perp())
        });
    // Land texels of zero would lose half of the 2 m/s.
    below(worst(errors), 0.05, "m/s along the shore");
}

#[test]
fn companions_match_their_closed_forms() {
    let vortex = map(
        "grid = { size = 255, extent = 127.5 }\n[[flow.vortex]]\ncenter = [63.75, 63.75]\nradius = 10\nspeed = 2",
    );
    let value = |map: &FlowMap, which, x, y| f64::from(map.companion(which).unwrap().at(x, y)[0]);
    below(
        (value(&vortex, Companion::Speed, 147, 127) - 2.0).abs(),
        1e-5,
        "speed",
    );
    below(
        (value(&vortex, Companion::Curl, 127, 127) - 0.4 * (9.0f64 / 8.0).powi(4)).abs(),
        1e-3,
        "curl",
    );
    below(
        worst(channel(
            &vortex.companion(Companion::Divergence).unwrap(),
            0,
        )),
        1e-3,
        "divergence",
    );

    let spring = map(
        "grid = { size = 64, extent = 64 }\n[[flow.inlet]]\nrect = { min = [22, 22], max = [42, 42] }\nrate = 40",
    );
    below(
        (value(&spring, Companion::Divergence, 32, 32) - 0.1).abs(),
        1e-3,
        "a spring, by central differences",
    );

    let shore = channel(&map(ROCK).companion(Companion::ShoreDistance).unwrap(), 0);
    let exact =
        |at: usize| dvec2((at % 256) as f64 - 99.5, (at / 256) as f64 - 127.5).length() - 20.0;
    below(
        worst(
            shore
                .iter()
                .enumerate()
                .map(|(at, got)| (got - exact(at)) / (10.0 + exact(at).abs())),
        ),
        0.04,
        "shore distance",
    );
}

#[test]
fn foam_trails_downstream_and_phase_noise_fills_its_range() {
    let map = map(&ROCK.replace("radius = 20", "radius = 5"));
    let foam = map.companion(Companion::Foam).unwrap();
    assert!(
        foam.at(114, 128)[0] > 0.15 && foam.at(85, 128)[0] < 0.02 && foam.at(200, 20)[0] == 0.0
    );
    let phase = channel(&map.companion(Companion::PhaseNoise).unwrap(), 0);
    assert!(
        phase.iter().all(|value| (0.0..=1.0).contains(value))
            && covariance(&phase, &phase).sqrt() > 0.1
    );
}
