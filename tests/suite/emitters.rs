//! Births, lifetimes, routes and looks.

use eddyline::glam::{DVec2, DVec3, Vec3, Vec4, dvec2, dvec3};
use eddyline::math::{Curve, Spline};
use eddyline::{Backend, Particles, Shape};

use crate::common::*;

fn emitting(keys: &str, emitter: &str, backend: &Backend) -> Particles {
    recipe(&format!(
        "[flow]\n[particles]\n{keys}\n[[particles.emitter]]\n{emitter}"
    ))
    .build_particles(backend)
    .unwrap()
}

#[test]
fn a_stream_is_evenly_spaced_whatever_the_step_and_reuses_its_rows() {
    for backend in backends().iter() {
        for step in [0.25, 0.01] {
            let keys = format!("motion = 'inertial'\nstep = {step}");
            let mut stream = emitting(
                &keys,
                "point = [0, 0]\nvelocity = [10, 0]\nrate = 100\nlifetime = 2\nstart = 0.5\nduration = 5",
                backend,
            );
            assert_eq!(stream.rows(), 200);
            for (time, count, youngest) in [
                (0.25, 0, 0.0),
                (1.5, 100, 0.05),
                (5.0, 200, 0.05),
                (7.0, 50, 15.05),
                (7.5, 0, 0.0),
            ] {
                stream.advance_to(time).unwrap();
                let mut places: Vec<_> = stream
                    .living()
                    .unwrap()
                    .iter()
                    .map(|it| f64::from(it.position.x))
                    .collect();
                places.sort_by(f64::total_cmp);
                assert_eq!(places.len(), count, "{backend}, {time}");
                below(
                    worst((0..count).map(|rank| places[rank] - youngest - 0.1 * rank as f64)),
                    1e-4,
                    backend,
                );
                assert_eq!(
                    stream
                        .snapshot()
                        .unwrap()
                        .values()
                        .iter()
                        .filter(|it| !it.is_nan())
                        .count(),
                    4 * count
                );
            }
        }
    }
}

#[test]
fn size_and_colour_ease_over_a_bursts_life() {
    let looks = "size = { from = 1, to = 5, easing = 'in-quad' }\ncolor = { from = [1, 0, 0], to = [0, 0, 1, 0], easing = 'out-quad' }";
    for backend in backends().iter() {
        let mut puff = emitting(
            "",
            &format!("count = 3\nstart = 1\nlifetime = 2\n{looks}"),
            backend,
        );
        let [before, born, halfway, after] = [0.9, 1.0, 2.0, 3.0]
            .map(|time| puff.advance_to(time).and_then(|()| puff.living()).unwrap());
        assert_eq!(
            [before.len(), born.len(), after.len()],
            [0, 3, 0],
            "{backend}"
        );
        assert_eq!(
            (born[2].size, halfway[2].size, halfway[2].color),
            (1.0, 2.0, Vec4::new(0.25, 0.0, 0.75, 0.25)),
            "{backend}"
        );
    }
}

#[test]
fn every_back_end_spreads_the_same_particles_evenly_over_a_region() {
    let triangle = Shape::Polygon(vec![dvec2(0.0, 0.0), dvec2(9.0, 0.0), dvec2(0.0, 6.0)]);
    // Each with a test of being inside, its centroid, and its mean square distance from that.
    type Holds<'a> = &'a dyn Fn(DVec3) -> bool;
    let regions: [(&str, Holds, DVec3, f64); 6] = [
        (
            "circle = { center = [3, 4], radius = 2 }",
            &|at| at.distance(dvec3(3.0, 4.0, 0.0)) < 2.0,
            dvec3(3.0, 4.0, 0.0),
            2.0,
        ),
        (
            "polygon = [[0, 0], [9, 0], [0, 6]]",
            &|at| triangle.signed_distance(at.truncate()) < 1e-6,
            dvec3(3.0, 2.0, 0.0),
            6.5,
        ),
        (
            "sphere = { center = [1, 2, 3], radius = 2 }",
            &|at| at.distance(dvec3(1.0, 2.0, 3.0)) < 2.0,
            dvec3(1.0, 2.0, 3.0),
            2.4,
        ),
        (
            "box = { min = [0, 5, 0], max = [6, 5, 12] }",
            &|at| at.y == 5.0,
            dvec3(3.0, 5.0, 6.0),
            15.0,
        ),
        (
            "points = [[0, 0], [1, 0], [12, 0]]",
            &|at| at.y == 0.0,
            dvec3(6.0, 0.0, 0.0),
            12.0,
        ),
        // Only a hundredth of the grid is open.
        (
            "[[obstacle]]\nrect = { min = [-9, 2.4], max = [300, 300] }",
            &|at| at.y < 2.4,
            dvec3(128.0, 1.2, 0.0),
            5461.8,
        ),
    ];
    for (region, holds, centroid, variance) in regions {
        let all: Vec<_> = backends()
            .iter()
            .map(|on| {
                emitting("", &format!("count = 20000\n{region}"), on)
                    .positions()
                    .unwrap()
            })
            .collect();
        assert!(all[0].iter().all(|&at| holds(at)), "{region}");
        below(
            (all[0].iter().sum::<DVec3>() / 2e4).distance(centroid),
            0.03 * f64::sqrt(variance),
            region,
        );
        below(
            (mean(all[0].iter().map(|at| at.distance_squared(centroid))) / variance - 1.0).abs(),
            0.03,
            region,
        );
        all.iter().for_each(|other| {
            below(
                worst(other.iter().zip(&all[0]).map(|(a, b)| a.distance(*b))),
                1e-4,
                region,
            )
        });
    }
}

#[test]
fn a_particles_random_numbers_are_its_own() {
    let emitter = |count: u32| {
        format!("count = {count}\nspread = 2\ncircle = {{ center = [0, 0], radius = 1 }}")
    };
    for backend in backends().iter() {
        let [few, many] = [9, 5000].map(|count| {
            emitting("motion = 'inertial'", &emitter(count), backend)
                .living()
                .unwrap()
        });
        assert_eq!(few, many[..9], "{backend}");
        let (places, speeds): (Vec<_>, Vec<_>) = many
            .iter()
            .map(|it| (f64::from(it.position.x), f64::from(it.velocity.x)))
            .unzip();
        below(
            worst([
                correlation(&places, &speeds),
                correlation(&places[1..], &places[..4999]),
                covariance(&speeds, &speeds) - 1.0,
            ]),
            0.05,
            backend,
        );
    }
}

#[test]
fn a_follower_keeps_its_eased_pace_along_a_path() {
    let points = [
        dvec2(1.0, 0.0),
        dvec2(0.0, 3.0),
        dvec2(4.0, 6.0),
        dvec2(4.0, 0.0),
    ];
    let path = Spline::new(Curve::Bezier, &points).unwrap();
    let emitter = "count = 1\nlifetime = 2\npath = { points = [[1, 0], [0, 3], [4, 6], [4, 0]], curve = 'bezier', easing = 'in-quad' }";
    for backend in backends().iter() {
        let mut follower = emitting("step = 0.1", emitter, backend);
        for share in (1..=20).map(|step| f64::from(step) / 20.0) {
            follower.step(1).unwrap();
            let seen = follower.living().unwrap()[0];
            let t = path.t_at_distance(share * share * path.length());
            below(
                seen.position.truncate().as_dvec2().distance(path.point(t)),
                1e-5,
                backend,
            );
            below(
                seen.velocity
                    .truncate()
                    .as_dvec2()
                    .distance(path.tangent(t) * share * path.length()),
                1e-3 * share * path.length(),
                backend,
            );
        }
        follower.step(1).unwrap();
        assert!(follower.living().unwrap().is_empty());
    }
}

#[test]
fn bolts_scatter_and_all_land_exactly() {
    let emitter = "count = 200\nlifetime = 0.77\nsphere = { center = [0, 0, 0], radius = 1 }\narc = { target = [30.1, 2.2, -7.3], reach = 9 }";
    for backend in backends().iter() {
        let mut bolts = emitting("step = 0.1", emitter, backend);
        let headings: Vec<_> = bolts
            .living()
            .unwrap()
            .iter()
            .map(|it| it.velocity.normalize())
            .collect();
        below(
            (headings.iter().sum::<Vec3>() / 200.0).length().into(),
            0.2,
            backend,
        );
        bolts.advance_to(0.8).unwrap();
        let landed: Vec<_> = bolts
            .living()
            .unwrap()
            .iter()
            .map(|it| it.position)
            .collect();
        assert_eq!(landed, [Vec3::new(30.1, 2.2, -7.3); 200], "{backend}");
    }
}

#[test]
fn spray_flies_only_from_breaking_crests() {
    // The Jacobian is 1 − kA cos φ, so foam starts where the height is 0.3 / k.
    let sea = "[[ocean.gerstner]]\nwavelength = 20\namplitude = 2";
    let ocean = recipe(sea).build_ocean().unwrap();
    let onset = 0.3 * 20.0 / std::f32::consts::TAU;
    let mut counts = Vec::new();
    for backend in backends().iter() {
        let mut spray = emitting(
            "motion = 'inertial'",
            &format!("spray = true\ncount = 4000\nstart = 1\nvelocity = [0, 3, 0]\n{sea}"),
            backend,
        );
        spray.advance_to(1.0).unwrap();
        let drops = spray.living().unwrap();
        let ground: Vec<DVec2> = drops
            .iter()
            .map(|it| dvec2(it.position.x.into(), it.position.z.into()))
            .collect();
        for (drop, water) in drops
            .iter()
            .zip(ocean.query(&Backend::Reference, &ground, 1.0).unwrap())
        {
            assert!(
                drop.position.y > onset && (drop.position.y - water.height).abs() < 1e-4,
                "{backend}"
            );
            below(
                drop.velocity
                    .distance(water.velocity + 3.0 * Vec3::Y)
                    .into(),
                1e-3,
                backend,
            );
        }
        counts.push(drops.len());
    }
    assert!(
        counts
            .iter()
            .all(|&count| count == counts[0] && (300..600).contains(&count)),
        "{counts:?}"
    );
}
