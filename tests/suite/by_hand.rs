//! Paint, masks, guides that vary, and foam in metres.

use eddyline::glam::{DVec2, DVec3, Vec2, dvec2, dvec3};
use eddyline::{Backend, Companion, Field, Flow, FlowMap};

use crate::common::*;

const RIVER: &str = "grid = { size = 64, extent = 64 }
    obstacle = [{ circle = { center = [20, 44], radius = 5 } }]
    [flow]
    uniform = [{ velocity = [1, 0] }]
    curl = [{ scale = 12, speed = 0.2 }]
    goal = [{ circle = { center = [60, 30], radius = 3 } }]
";

fn baked(flow: &Flow) -> Field {
    flow.sample(&Backend::cpu(), flow.grid(), 0.7).unwrap()
}

#[test]
fn what_was_painted_stays_as_painted_and_the_rest_does_not_change() {
    let folder = Folder::new();
    // Opaque, half clear and clear, over the colour that an editor left. It touches the rock.
    let alpha = |x: u32, y: u32| match (x, y) {
        (10..30, 30..50) => 255,
        (30..34, 30..50) => 102,
        _ => 0,
    };
    image::RgbaImage::from_fn(64, 64, |x, y| image::Rgba([0, 191, 0, alpha(x, y)]))
        .save(folder.path("stroke.png"))
        .unwrap();
    image::RgbImage::from_pixel(64, 64, image::Rgb([0, 191, 0]))
        .save(folder.path("whole.png"))
        .unwrap();
    image::GrayImage::from_fn(64, 64, |x, y| image::Luma([alpha(x, y)]))
        .save(folder.path("mask.png"))
        .unwrap();
    let build = |paint: &str| {
        folder
            .recipe(&format!("{RIVER}{paint}"))
            .unwrap()
            .build_flow(&Backend::cpu())
            .unwrap()
    };
    let plain = build("");
    let under = baked(&plain);
    let color = Vec2::new(-2.0, 2.0 * (191.0 / 127.5 - 1.0));
    for keys in [
        "path = 'stroke.png'",
        "path = 'whole.png', mask = 'mask.png'",
    ] {
        let flow = build(&format!("paint = [{{ {keys}, strength = 2 }}]"));
        let map = FlowMap::bake(&flow, &Backend::cpu(), 0.7)
            .unwrap()
            .velocity();
        let over = baked(&flow);
        for (x, y) in (0..64).flat_map(|y| (0..64).map(move |x| (x, y))) {
            let share = f32::from(alpha(x as u32, y as u32)) / 255.0;
            let [under, over, map] =
                [&under, &over, &map].map(|field| Vec2::from_slice(field.at(x, y)));
            if share == 0.0 || under == Vec2::ZERO {
                assert_eq!(over, under);
            } else {
                below(over.distance(under.lerp(color, share)).into(), 1e-5, keys);
                assert!(share < 1.0 || map.distance(color) < 1e-5, "{x}, {y}");
            }
        }
        assert!(flow.max_speed() >= f64::from(color.length()) - 1e-6);
        all_agree(keys, |backend| {
            flow.sample(backend, &Random(1).ground(500, -4.0, 68.0), 0.7)
                .unwrap()
        });
    }
    let opaque = folder
        .recipe("flow.paint = [{ path = 'whole.png' }]")
        .unwrap();
    mentions(&opaque.notes().concat(), &["whole.png", "opaque all over"]);
}

#[test]
fn later_paint_covers_earlier_paint_in_a_volume_too() {
    let folder = Folder::new();
    image::RgbImage::from_pixel(4, 4, image::Rgb([255, 128, 0]))
        .save(folder.path("east.png"))
        .unwrap();
    let scene = "grid = { size = [32, 32, 32], extent = 32 }
        flow.uniform = [{ velocity = [0, 1, 0] }]
        flow.paint = [
            { path = 'east.png', strength = 3, mask = { rect = { min = [0, 0], max = [20, 32] }, feather = 1 } },
            { path = 'east.png', flip_x = true, mask.sphere = { center = [8, 8, 8], radius = 6 } }]";
    let flow = folder
        .recipe(scene)
        .unwrap()
        .build_flow(&Backend::cpu())
        .unwrap();
    for (point, expected) in [
        ([8.0; 3], DVec3::NEG_X),
        ([8.0, 25.0, 8.0], 3.0 * DVec3::X),
        ([25.0; 3], DVec3::Y),
    ] {
        below(
            velocity(&flow, point.into(), 0.0).distance(expected),
            1e-6,
            format_args!("{point:?}"),
        );
    }
    all_agree("paint", |backend| {
        flow.sample(backend, &Random(1).space(500, 0.0, 32.0), 0.0)
            .unwrap()
    });
}

#[test]
fn masked_turbulence_is_whole_inside_nothing_outside_and_has_no_divergence() {
    let flat = "size = 40, extent = 64";
    let deep = "size = [12, 12, 12], extent = 64";
    let circle = "circle = { center = [32, 32], radius = 20 }";
    for (grid, area) in [
        (flat, circle),
        (flat, "rect = { min = [12, 12], max = [52, 52] }"),
        (flat, "polygon = [[32, 4], [60, 32], [32, 60], [4, 32]]"),
        (deep, circle),
        (deep, "sphere = { center = [32, 32, 32], radius = 20 }"),
        (deep, "box = { min = [12, 12, 12], max = [52, 52, 52] }"),
        (deep, "polygon = [[32, 4], [60, 32], [32, 60], [4, 32]]"),
    ] {
        let is_tiled = area.starts_with("rect");
        let build = |mask: &str| {
            let text = format!(
                "grid = {{ {grid}, tile = {is_tiled} }}\nflow.curl = [{{ speed = 1, octaves = 2{mask} }}]"
            );
            flow(&text, &Backend::cpu())
        };
        let whole = build("");
        let masked = build(&format!(", mask = {{ {area}, feather = 8 }}"));
        let inverted = build(&format!(
            ", mask = {{ {area}, feather = 8, invert = true }}"
        ));
        for offset in Random(2).space(50, -2.0, 2.0) {
            for (point, inside, outside) in [
                (offset + 32.0, &masked, &inverted),
                (offset + 2.0, &inverted, &masked),
            ] {
                below(
                    velocity(inside, point, 1.0).distance(velocity(&whole, point, 1.0)),
                    1e-6,
                    area,
                );
                below(velocity(outside, point, 1.0).length(), 1e-9, area);
            }
        }
        let at = |point: DVec3| divergence_at(&masked, point, 1.0, 1e-3);
        below(
            worst(Random(3).space(300, 0.0, 64.0).into_iter().map(at)),
            2e-3,
            area,
        );
        all_agree(area, |backend| {
            inverted.sample(backend, inverted.grid(), 1.0).unwrap()
        });
    }
}

#[test]
fn a_masked_steady_layer_ends_at_its_mask_whether_or_not_the_flow_is_solved() {
    let mask = "mask = { circle = { center = [32, 32], radius = 20 }, feather = 10 }";
    let layers = format!("flow.uniform = [{{ velocity = [1, 2], {mask} }}]");
    // A guide that is still makes it solved, and adds nothing.
    for solved in [
        "",
        "flow.guide = [{ points = [[0, 0], [1, 1]], speed = 0 }]",
    ] {
        let flow = flow(
            &format!("grid = {{ size = 128, extent = 64 }}\n{layers}\n{solved}"),
            &Backend::cpu(),
        );
        assert_eq!(flow.convergence().is_some(), !solved.is_empty());
        for point in Random(4).ground(500, 0.0, 64.0) {
            let t = ((20.0 - point.distance(DVec2::splat(32.0))) / 10.0).clamp(0.0, 1.0);
            let expected = dvec3(1.0, 2.0, 0.0) * t * t * (3.0 - 2.0 * t);
            below(
                velocity(&flow, point.extend(0.0), 0.0).distance(expected),
                0.02,
                format_args!("{solved} at {point}"),
            );
        }
    }
    for grid in ["size = 8", "size = [8, 8, 8]"] {
        let build = |mask: &str| {
            flow(
                &format!("grid = {{ {grid} }}\nflow.vortex = [{{ center = [30, 33], {mask} }}]"),
                &Backend::cpu(),
            )
        };
        let [inside, outside] = [DVec3::splat(35.0), DVec3::splat(50.0)]
            .map(|point| [build(mask), build("")].map(|it| velocity(&it, point, 0.0)));
        below(inside[0].distance(inside[1]), 1e-6, grid);
        assert!(outside[0] == DVec3::ZERO && outside[1].length() > 1.0);
    }
}

#[test]
fn a_guide_has_its_own_speed_and_width_at_each_point() {
    // The same water passes each point, so the solve leaves it nearly as it was drawn.
    let guide = "points = [[-200, 32], [40, 32], [128, 32], [216, 32], [456, 32]], width = [16, 16, 12, 8, 8], speed = [1, 1, 1.333, 2, 2]";
    let flow = flow(
        &format!("grid = {{ size = [512, 128], extent = 256 }}\nflow.guide = [{{ {guide} }}]"),
        &Backend::cpu(),
    );
    for (x, width, speed) in [(30.0, 16.0, 1.0), (128.0, 12.0, 1.333), (226.0, 8.0, 2.0)] {
        for (across, share) in [(0.0, 1.0), (0.5, 0.5), (0.9, 0.0)] {
            let got = velocity(&flow, dvec3(x, 32.0 + across * width, 0.0), 0.0).x;
            below(
                (got / speed - share).abs(),
                0.03,
                format_args!("{x}, {across}"),
            );
        }
    }
}

#[test]
fn foam_in_metres_is_the_same_at_any_resolution_and_trails_downstream() {
    let foam = |side: usize, extent: usize| {
        let text = format!(
            "grid = {{ size = {side}, extent = {extent} }}\nobstacle = [{{ circle = {{ center = [20, 32], radius = 4 }} }}]
            flow = {{ uniform = [{{}}], foam_width = 2, foam_trail = 20, shore_width = 5, max_speed = 2 }}"
        );
        let flow = flow(&text, &Backend::cpu());
        assert_eq!(Companion::ShoreDistance.range(&flow), [0.0, 5.0]);
        let field = FlowMap::bake(&flow, &Backend::cpu(), 0.0)
            .unwrap()
            .companion(Companion::Foam)
            .unwrap();
        move |point: DVec2| {
            let texel = (point * side as f64 / extent as f64).as_usizevec2();
            f64::from(field.at(texel.x, texel.y)[0])
        }
    };
    // Each coarse texel's centre is a fine one's too.
    let [coarse, fine, wider] = [foam(128, 64), foam(384, 64), foam(256, 128)];
    let centers = Random(5)
        .ground(4000, 0.0, 64.0)
        .into_iter()
        .map(|it| (2.0 * it).floor() / 2.0 + 0.25);
    let wet: Vec<_> = centers
        .filter(|it| it.distance(dvec2(20.0, 32.0)) > 4.0)
        .collect();
    below(
        worst(wet.iter().map(|&it| coarse(it) - fine(it))),
        0.06,
        "another resolution",
    );
    below(
        worst(wet.iter().map(|&it| coarse(it) - wider(it))),
        0.15,
        "another extent",
    );
    let along = |x: f64| fine(dvec2(x, 32.0));
    assert!(along(15.7) > 0.7 && along(13.9) == 0.0, "the rim");
    assert!(
        along(34.0) > 0.4 && along(40.0) > 0.1 && along(46.5) == 0.0,
        "the trail"
    );
}

#[test]
fn a_wrong_key_by_hand_is_refused_by_name() {
    for (text, named) in [
        (
            "flow.curl = [{ mask.sphere = { center = [0, 0, 0], radius = 1 } }]",
            "flow.curl[0].mask",
        ),
        (
            "flow.curl = [{ mask = { circle = { center = [0, 0], radius = 1 }, feather = -1 } }]",
            "mask.feather",
        ),
        (
            "flow.uniform = [{ mask = { feather = 1 } }]",
            "exactly one of path",
        ),
        (
            "flow.vortex = [{ mask = 'absent.png' }]",
            "flow.vortex[0].mask",
        ),
        (
            "flow.guide = [{ points = [[0, 0], [9, 9]], width = [1, 2, 3] }]",
            "flow.guide[0].width",
        ),
        (
            "flow.guide = [{ points = [[0, 0], [9, 9]], speed = [1, nan] }]",
            "flow.guide[0].speed",
        ),
        ("flow.paint = [{ strength = 2 }]", "needs path"),
        (
            "flow.paint = [{ path = 'combed-bay-stroke.png', strength = inf }]",
            "flow.paint[0].strength",
        ),
        ("flow.foam_width = 0", "flow.foam_width"),
        ("flow.loop = -2", "flow.loop"),
        (
            "flow.tornado = [{ points = [[0, 0, 0], [0, 9, 0]] }]",
            "needs a volume",
        ),
    ] {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/recipes");
        let built = eddyline::Recipe::parse(&format!("grid.size = 16\n{text}"), folder);
        let refusal = built
            .and_then(|it| it.build_flow(&Backend::cpu()))
            .expect_err(text);
        mentions(&refusal.to_string(), &[named]);
    }
}
