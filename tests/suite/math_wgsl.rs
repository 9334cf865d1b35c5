//! The toolbox's WGSL twins, each through a throwaway kernel.

use eddyline::glam::{DVec3, Vec4};
use eddyline::math::{Bezier, Box3, Circle, Curve, Overlap, Rect, Sphere, Spline};

use crate::common::*;
use crate::math::EASINGS;

/// Four points, each with a number from 0 to 1.
fn inputs() -> Vec<[Vec4; 4]> {
    let mut random = Random(3);
    (0..300)
        .map(|_| {
            [0; 4].map(|_| {
                random.space(1, -1.0, 1.0)[0]
                    .extend(random.unit())
                    .as_vec4()
            })
        })
        .collect()
}

/// Holds what `body` writes against what `expected` gives for the points and the numbers.
fn compare(
    library: &str,
    body: &str,
    bound: f64,
    expected: impl Fn([DVec3; 4], [f64; 4]) -> [DVec3; 4],
) {
    for gpu in gpus(&backends()) {
        for (input, got) in
            inputs()
                .into_iter()
                .zip(run_wgsl::<4, 4>(gpu, library, body, &inputs()))
        {
            let expected = expected(
                input.map(|it| it.truncate().as_dvec3()),
                input.map(|it| it.w.into()),
            );
            for index in 0..4 {
                below(
                    got[index].truncate().as_dvec3().distance(expected[index]),
                    bound,
                    format_args!("{gpu}, {index}"),
                );
            }
        }
    }
}

#[test]
fn shapes() {
    let body = "let ball = shape_sphere(input[0].xyz, input[0].w);
        let block = shape_box(input[1].xyz, input[1].xyz + abs(input[2].xyz));
        let disc = shape_circle(input[0].xy, input[0].w);
        let rect = shape_rect(input[1].xy, input[1].xy + abs(input[2].xy));
        result[0] = vec4(shape_penetration(ball, block), 0.0);
        result[1] = vec4(shape_penetration(rect, disc), 0.0);
        result[2] = vec4(shape_penetration(block, shape_box(vec3(-0.5), vec3(0.5))), 0.0);
        result[3] = vec4(shape_distance(block, input[3].xyz).x, shape_distance(disc, input[3].xyz).x, f32(shape_overlaps(disc, rect)), 0.0);";
    compare(
        include_str!("../../shaders/lib/shapes.wgsl"),
        body,
        1e-5,
        |[a, b, c, d], [radius, ..]| {
            let ball = Sphere::new(a, radius);
            let block = Box3::new(b, b + c.abs());
            let disc = Circle::new(a.truncate(), radius);
            let rect = Rect::new(block.min.truncate(), block.max.truncate());
            [
                ball.penetration(&block).unwrap_or_default(),
                rect.penetration(&disc).unwrap_or_default().extend(0.0),
                block
                    .penetration(&Box3::new([-0.5; 3], [0.5; 3]))
                    .unwrap_or_default(),
                DVec3::new(
                    block.signed_distance(d),
                    disc.signed_distance(d.truncate()),
                    disc.overlaps(&rect).into(),
                ),
            ]
        },
    );
}

#[test]
fn easing() {
    let body = "for (var kind = 0u; kind < 6u; kind++) {
            result[kind / 3u][kind % 3u] = ease(kind, 2.0 * input[0].x).x;
            result[2u + kind / 3u][kind % 3u] = ease(kind, input[0].w).y;
        }";
    compare(
        include_str!("../../shaders/lib/easing.wgsl"),
        body,
        1e-5,
        |[point, ..], [t, ..]| {
            let slopes = EASINGS.map(|easing| (easing.at(t + 1e-7) - easing.at(t - 1e-7)) / 2e-7);
            let values = [EASINGS.map(|easing| easing.at(2.0 * point.x)), slopes].concat();
            [0, 3, 6, 9].map(|first| DVec3::from_slice(&values[first..]))
        },
    );
}

#[test]
fn curves() {
    let library = include_str!("../../shaders/lib/curve.wgsl");
    let curve = "let t = input[0].w; let curve = Bezier(input[0].xyz, input[1].xyz, \
         input[2].xyz, input[3].xyz);";
    let body = "result[0] = vec4(bezier_point(curve, t), 0.0);
        result[1] = vec4(normalize(bezier_derivative(curve, t)), 0.0);
        result[2] = vec4(bezier_point(bezier_catmull_rom(curve[0], curve[1], curve[2], curve[3]), t), 0.0);
        result[3] = vec4(bezier_point(bezier_tether(curve[0], curve[1], 2.0, vec3(0.0, -1.0, 0.0)), t), 0.0);";
    compare(
        library,
        &format!("{curve}{body}"),
        1e-5,
        |points, [t, ..]| {
            let through = Spline::new(Curve::CatmullRom, &points).unwrap().segments()[1];
            [
                Bezier(points).point(t),
                Bezier(points).tangent(t),
                through.point(t),
                Bezier::tether(points[0], points[1], 2.0, DVec3::NEG_Y).point(t),
            ]
        },
    );
    let body = "result[0].x = bezier_length(curve, 1.0);
        result[1] = vec4(bezier_point(curve, bezier_t_at_distance(curve, t)), 0.0);
        result[2].x = length(bezier_point(curve, bezier_nearest(curve, vec3(0.0))));
        result[3] = vec4(bezier_point(bezier_arc(curve[0], curve[1], curve[2]), 1.0), 0.0);";
    compare(
        library,
        &format!("{curve}{body}"),
        1e-3,
        |points, [t, ..]| {
            let path = Spline::from(Bezier(points));
            [
                path.length() * DVec3::X,
                path.point_at_distance(t),
                path.point(path.nearest(DVec3::ZERO)).length() * DVec3::X,
                points[2],
            ]
        },
    );
}

#[test]
fn the_curl_is_that_of_the_potentials_gradients() {
    let library = [
        include_str!("../../shaders/lib/perlin.wgsl"),
        include_str!("../../shaders/lib/flow.wgsl"),
    ]
    .concat();
    let body =
        "let cell = perlin_cell(bitcast<vec3<u32>>(input[0].xyz), abs(input[1].xyz), vec3(0u), vec3(1u, 2u, 3u));
        let odd = (bitcast<vec3<u32>>(input[2].xyz) * 0x9e3779b1u) | vec3(1u);
        let drifts = array(
            PerlinDrift(odd, 0.6, odd * 3u, 0.8),
            PerlinDrift(odd * 0x85ebca77u, 0.6, odd.zxy, 0.8),
            PerlinDrift(odd * 0xc2b2ae3du, 0.6, odd.yzx, 0.8),
        );
        let rate = 1.0 + 0.5 * input[3].xyz;
        let jets = perlin_drift_3d(cell, drifts);
        let direct = perlin_drift_curl(cell, drifts, rate);
        result[0] = vec4(jets[0].x, jets[1].x, jets[2].x, 0.0);
        result[1] = vec4(direct[0], 0.0);
        result[2] = vec4(curl_3d(rate * jets[0].yzw, rate * jets[1].yzw, rate * jets[2].yzw), 0.0);
        result[3] = vec4(direct[1], 0.0);";
    for gpu in gpus(&backends()) {
        for [potentials, direct_potentials, curl, direct_curl] in
            run_wgsl::<4, 4>(gpu, &library, body, &inputs())
        {
            assert_ne!(curl, Vec4::ZERO);
            below(
                potentials.distance(direct_potentials).into(),
                1e-5,
                format_args!("{gpu}, the potentials"),
            );
            below(
                curl.distance(direct_curl).into(),
                1e-5,
                format_args!("{gpu}, the curl"),
            );
        }
    }
}
