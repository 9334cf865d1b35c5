//! A recipe's wakes for a shader: the host's side of `shaders/export/wake.wgsl`.
//!
//! A recipe's hull keeps one speed, so its impacts differ only in their places, and so do its churns.

use glam::{DVec2, Vec2};

use super::ocean::{check_length, instant};
use super::source::Source;
use crate::gpu::shader_struct;
use crate::ocean::wake::gpu::place;
use crate::ocean::wake::ring::{Churn, Impact};
use crate::{Ocean, Result};

shader_struct!(Series {
    start: [u32; 2],
    interval: f32,
    lifetime: f32,
    first: u32,
    count: u32
});
shader_struct!(Voyage {
    origin: [u32; 4],
    impacts: Series,
    churns: Series,
    ring: [f32; 4],
    foam: [f32; 4]
});

pub(super) fn add_tables(source: &mut Source, ocean: &Ocean) -> Result<()> {
    let times = ocean
        .layers()
        .loop_period
        .map_or(-2e9..=2e9, |period| 0.0..=period);
    let of_hulls = || ocean.wakes().voyages(times.clone());
    let count = of_hulls().map(|voyage| voyage.impacts().count() + voyage.churns().count() + 1);
    check_length(
        count.sum::<usize>().div_ceil(2),
        ["ocean.wake", "pairs of points along its tracks"],
    )?;

    let mut points = Vec::new();
    let mut voyages = Vec::new();
    for voyage in of_hulls() {
        let impacts: Vec<_> = voyage
            .impacts()
            .filter(|it| ocean.keeps_rings_of(it))
            .collect();
        let churns: Vec<_> = voyage.churns().collect();
        voyages.push(record(&impacts, &churns, &mut points));
    }
    points.resize(points.len().next_multiple_of(2), Vec2::ZERO);
    source.value("VOYAGE_COUNT", "u32", &(voyages.len() as u32));
    source.list("voyages", "Voyage", &voyages);
    source.list("track_points", "vec4<f32>", points.as_chunks::<2>().0);
    check_length(voyages.len(), ["ocean.wake", "voyages"])
}

/// Adds their places to `points`.
fn record(impacts: &[Impact], churns: &[Churn], points: &mut Vec<Vec2>) -> Voyage {
    let centers = impacts.iter().map(|impact| impact.center);
    let ends = churns
        .iter()
        .map(|churn| churn.ends[0])
        .chain(churns.last().map(|last| last.ends[1]));
    let all = centers.clone().chain(ends.clone());
    let origin = all.clone().sum::<DVec2>() / all.clone().count().max(1) as f64;
    let first = points.len() as u32;
    points.extend(all.map(|point| (point - origin).as_vec2()));

    let mut voyage = Voyage {
        origin: place(origin),
        ..Voyage::default()
    };
    if let Some((impact, last)) = impacts.first().zip(impacts.last()) {
        let interval = (last.time - impact.time) / (impacts.len() - 1) as f64;
        voyage.impacts = Series {
            start: instant(impact.time),
            interval: if impacts.len() > 1 {
                interval as f32
            } else {
                1.0
            },
            lifetime: impact.lifetime() as f32,
            first,
            count: impacts.len() as u32,
        };
        voyage.ring = [impact.core, impact.spreading(), impact.strength, 0.0].map(|it| it as f32);
    }
    if let Some((churn, last)) = churns.first().zip(churns.last()) {
        voyage.churns = Series {
            start: instant(churn.times[0]),
            interval: (churn.times[1] - churn.times[0]) as f32,
            lifetime: churn.lifetime as f32,
            first: first + impacts.len() as u32,
            count: churns.len() as u32,
        };
        voyage.foam = [
            churn.strength,
            churn.radius,
            last.times[1] - last.times[0],
            0.0,
        ]
        .map(|it| it as f32);
    }
    voyage
}
