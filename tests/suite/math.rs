//! The motion toolbox.

use std::f64::consts::TAU;

use eddyline::glam::{DVec2, DVec3, Vec3, dvec2, dvec3};
use eddyline::math::{Bezier, Box3, Circle, Curve, Easing, Overlap, Rect, Sphere, Spline, Tween};

use crate::common::*;

pub const EASINGS: [Easing; 6] = [
    Easing::Linear,
    Easing::InQuad,
    Easing::OutQuad,
    Easing::InOutQuad,
    Easing::OutCubic,
    Easing::OutBack,
];

/// The centre, the half-sides and the radius.
type Plain = (DVec3, DVec3, f64);

/// By the textbook's tests: intervals for two boxes, and otherwise the nearest point.
fn depth_of_overlap((a, a_half, a_radius): Plain, (b, b_half, b_radius): Plain) -> f64 {
    let low = b - b_half;
    let high = b + b_half;
    match (a_radius > 0.0, b_radius > 0.0) {
        (false, false) => ((a + a_half) - low).min(high - (a - a_half)).min_element(),
        (false, true) => b_radius - b.distance(b.clamp(a - a_half, a + a_half)),
        (true, _) => a_radius + b_radius - a.distance(a.clamp(low, high)),
    }
}

#[test]
fn a_penetration_separates_its_shapes_and_no_shorter_move_does() {
    let mut random = Random(5);
    let mut overlapping = 0;
    for round in 0..8000 {
        let is_flat = round & 4 != 0;
        let is_round = [round & 1 != 0, round & 2 != 0];
        let flatten = |vector: DVec3, z: f64| if is_flat { vector.with_z(z) } else { vector };
        // Whole quarters in every other batch, which makes shapes touch, nest and share a centre.
        let snap = |vector: DVec3| {
            if round & 8 != 0 {
                (vector * 4.0).ceil() / 4.0
            } else {
                vector
            }
        };
        let [a, b] = is_round.map(|is_round| {
            let center = flatten(snap(random.space(1, -0.8, 0.8)[0]), 0.0);
            let half = snap(random.space(1, 0.01, 1.0)[0]);
            if is_round {
                (center, DVec3::ZERO, half.x)
            } else {
                (center, flatten(half, 9.0), 0.0)
            }
        });
        let ball = |it: Plain| Sphere::new(it.0, it.2);
        let block = |it: Plain| Box3::new(it.0 - it.1, it.0 + it.1);
        let disc = |it: Plain| Circle::new(it.0.truncate(), it.2);
        let rect = |it: Plain| Rect::new((it.0 - it.1).truncate(), (it.0 + it.1).truncate());
        let lift = |push: Option<DVec2>| push.map(|push| push.extend(0.0));
        let push = match (is_flat, is_round) {
            (true, [true, true]) => lift(disc(a).penetration(&disc(b))),
            (true, [true, false]) => lift(disc(a).penetration(&rect(b))),
            (true, [false, true]) => lift(rect(a).penetration(&disc(b))),
            (true, [false, false]) => lift(rect(a).penetration(&rect(b))),
            (false, [true, true]) => ball(a).penetration(&ball(b)),
            (false, [true, false]) => ball(a).penetration(&block(b)),
            (false, [false, true]) => block(a).penetration(&ball(b)),
            (false, [false, false]) => block(a).penetration(&block(b)),
        };
        let after = |shift: DVec3| depth_of_overlap((a.0 + shift, a.1, a.2), b);
        assert_eq!(push.is_some(), after(DVec3::ZERO) > 0.0, "{a:?} {b:?}");
        let Some(push) = push else { continue };
        overlapping += 1;
        below(after(push), 1e-12, format_args!("{a:?} {b:?}"));
        let ways = random
            .space(200, -1.0, 1.0)
            .into_iter()
            .chain(DVec3::AXES)
            .chain([push]);
        for way in ways
            .filter_map(|way| flatten(way, 0.0).try_normalize())
            .flat_map(|way| [way, -way])
        {
            assert!(
                after(way * push.length() * (1.0 - 1e-6)) > 0.0,
                "{a:?} {b:?} {way}"
            );
        }
    }
    assert!((2000..7000).contains(&overlapping));
}

#[test]
fn touching_contained_and_concentric_shapes() {
    let disc = Circle::new([0.0, 0.0], 1.0);
    let room = Rect::new([-4.0, -2.0], [4.0, 3.0]);
    assert!(
        !disc.overlaps(&Circle::new([3.0, 0.0], 2.0))
            && !room.overlaps(&Rect::new([4.0, 0.0], [5.0, 1.0]))
    );
    assert_eq!(disc.penetration(&room), Some(dvec2(0.0, -3.0)));
    assert_eq!(room.penetration(&disc), Some(dvec2(0.0, 3.0)));
    assert_eq!(
        disc.penetration(&Circle::new([0.0, 0.0], 2.0)),
        Some(dvec2(3.0, 0.0))
    );
    assert_eq!(
        [[7.0, 7.0], [0.0, 0.0], [4.0, 1.0]].map(|point| room.signed_distance(point)),
        [5.0, -2.0, 0.0]
    );
    assert_eq!(
        Box3::new([0.0; 3], [1.0; 3]).signed_distance([2.0, 3.0, 3.0]),
        3.0
    );
    assert!(Sphere::new([0.0; 3], 3.0).contains([1.0, 2.0, 2.0]) && !disc.contains([0.8, 0.8]));
}

#[test]
fn easings_have_their_values_and_clamp() {
    let quarters = [
        [0.25, 0.75],
        [0.0625, 0.5625],
        [0.4375, 0.9375],
        [0.125, 0.875],
        [0.578125, 0.984375],
        [0.81741, 1.06414],
    ];
    for (easing, [early, late]) in EASINGS.into_iter().zip(quarters) {
        assert_eq!(
            [-3.0, 0.0, 1.0, 9.0].map(|t| easing.at(t)),
            [0.0, 0.0, 1.0, 1.0],
            "{easing:?}"
        );
        below(
            worst([easing.at(0.25) - early, easing.at(0.75) - late]),
            1e-5,
            format_args!("{easing:?}"),
        );
    }
    below(
        (worst((0..1000).map(|step| Easing::OutBack.at(f64::from(step) / 1e3))) - 1.1).abs(),
        1e-4,
        "the overshoot",
    );
}

#[test]
fn a_tween_ends_exactly_and_on_time() {
    let mut tween = Tween::new(Vec3::ZERO, Vec3::new(0.1, 0.7, -3.0), 1.0, Easing::OutBack);
    assert_eq!(tween.update(-5.0), Vec3::ZERO);
    assert_eq!(
        (0..10)
            .map(|_| (tween.update(0.1), tween.is_finished()).1)
            .filter(|done| !done)
            .count(),
        9
    );
    assert_eq!(
        [tween.value(), tween.update(7.0)],
        [Vec3::new(0.1, 0.7, -3.0); 2]
    );
    assert_eq!(Tween::new(1f32, 2.0, 0.0, Easing::Linear).value(), 2.0);
}

#[test]
fn a_parabola_has_its_length_tangents_and_nearest_points() {
    let path = Spline::new(
        Curve::Bezier,
        &[dvec2(-1.0, 1.0), dvec2(0.0, -1.0), dvec2(1.0, 1.0)],
    )
    .unwrap();
    below(
        (path.length() - 5f64.sqrt() - 2f64.asinh() / 2.0).abs(),
        1e-12,
        "length",
    );
    for t in (0..=20).map(|step| f64::from(step) / 20.0) {
        let point = path.point(t);
        let tangent = path.tangent(t);
        below(
            worst([
                point.y - point.x * point.x,
                tangent.y / tangent.x - 2.0 * point.x,
            ]),
            1e-12,
            t,
        );
        below(
            (path.nearest(point - 0.7 * tangent.perp()) - t).abs(),
            1e-9,
            t,
        );
    }
    assert_eq!(path.nearest(dvec2(9.0, 9.0)), 1.0);
    assert_eq!(
        Bezier([DVec2::ZERO, DVec2::ZERO, DVec2::Y, DVec2::Y]).tangent(0.0),
        DVec2::Y
    );
}

#[test]
fn catmull_rom_passes_through_its_points_with_the_classic_tangent() {
    let points = [
        dvec3(0.0, 0.0, 0.0),
        dvec3(3.0, 0.0, 4.0),
        dvec3(8.0, 0.0, 4.0),
        dvec3(8.0, 5.0, 4.0),
    ];
    let path = Spline::new(Curve::CatmullRom, &points).unwrap();
    below(
        worst((0..4).map(|index| path.point(index as f64 / 3.0).distance(points[index]))),
        1e-12,
        "points",
    );
    below(
        path.tangent(1.0 / 3.0)
            .distance((points[2] - points[0]).normalize()),
        1e-12,
        "tangent",
    );
    let ring: Vec<_> = (0..=64)
        .map(|step| DVec2::from_angle(f64::from(step % 64) / 64.0 * TAU))
        .collect();
    below(
        (Spline::new(Curve::CatmullRom, &ring).unwrap().length() - TAU).abs(),
        1e-4,
        "a closed ring",
    );
    assert!(
        Spline::new(Curve::CatmullRom, &[DVec2::X; 3]).is_err()
            && Spline::<DVec2>::new(Curve::Bezier, &[]).is_err()
    );
}

#[test]
fn even_distances_give_a_constant_speed_and_no_point_is_nearer_than_the_nearest() {
    let mut random = Random(8);
    let cusp = Bezier([
        dvec3(0.0, 0.0, 0.0),
        dvec3(3.0, 3.0, 0.0),
        dvec3(0.0, 3.0, 0.0),
        dvec3(3.0, 0.0, 0.0),
    ]);
    let kinds = [Curve::Bezier, Curve::CatmullRom].repeat(10);
    let paths: Vec<_> = kinds
        .into_iter()
        .map(|kind| Spline::new(kind, &random.space(7, -9.0, 9.0)).unwrap())
        .collect();
    for path in paths.into_iter().chain([cusp.into()]) {
        let stride = path.length() / 200.0;
        for step in 0..200 {
            // Measured by a fine polyline.
            let [from, to] =
                [step, step + 1].map(|step| path.t_at_distance(f64::from(step) * stride));
            let point = |part: u32| path.point(from + (to - from) * f64::from(part) / 2000.0);
            let length: f64 = (0..2000)
                .map(|part| point(part).distance(point(part + 1)))
                .sum();
            below((length / stride - 1.0).abs(), 1e-3, step);
        }
        for point in random.space(20, -12.0, 12.0) {
            let nearest = path.point(path.nearest(point)).distance(point);
            assert!(
                (0..=2000)
                    .all(|step| path.point(f64::from(step) / 2000.0).distance(point)
                        > nearest - 1e-9)
            );
        }
    }
}

#[test]
fn arcs_leave_every_way_and_land_exactly() {
    let start = dvec3(0.1, 0.2, 0.3);
    let target = dvec3(17.3, -0.7, 1e-3);
    let mut octants = [0; 8];
    for seed in 0..4000 {
        let arc = Bezier::arc(start, target, 3.0, seed);
        assert_eq!(
            (arc.point(0.0), arc.point(1.0), arc),
            (start, target, Bezier::arc(start, target, 3.0, seed))
        );
        octants[arc.tangent(0.0).is_negative_bitmask() as usize] += 1;
        below(
            (Bezier::arc(DVec2::ZERO, DVec2::X, 3.0, seed).0[1].length() - 3.0).abs(),
            1e-12,
            "a flat one's reach",
        );
    }
    assert!(
        octants.iter().all(|count| (420..580).contains(count)),
        "{octants:?}"
    );
}

#[test]
fn a_tether_keeps_its_length_and_pulls_straight() {
    let tether = |span: f64| Bezier::tether(DVec2::ZERO, dvec2(span, 0.0), 10.0, dvec2(0.0, -9.81));
    for span in (0..100).map(|step| f64::from(step) / 10.0) {
        below((tether(span).length() / 10.0 - 1.0).abs(), 0.02, span);
        assert!(tether(span).point(0.5).y < tether(span + 0.1).point(0.5).y);
    }
    assert!(
        [10.0, 25.0]
            .into_iter()
            .all(|span| tether(span).0.iter().all(|point| point.y == 0.0))
    );
}
