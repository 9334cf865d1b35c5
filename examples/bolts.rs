//! Bolts that arc from a drone to its target, while a tether holds the drone to a post.
//!
//! `cargo run --release --example bolts` draws the scene as `bolts.svg`.

use std::fmt::Write;

use eddyline::glam::{DVec2, Vec4, dvec2};
use eddyline::math::{Bezier, Circle, Easing, Overlap, Tween};
use eddyline::{
    Backend, Emitter, Flow, FlowSpec, Grid, OverLife, ParticleSpec, Particles, Region, Route,
};

const POST: DVec2 = dvec2(4.0, 9.0);
const RANGE: f64 = 14.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut svg = String::from(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 40 22' \
         fill='none' stroke-linecap='round'>",
    );
    svg += "<rect width='40' height='22' fill='#050f24'/>";

    // The drone flies out until its tether is taut. Here y runs down the picture.
    let mut flight = Tween::new(
        POST + dvec2(3.0, -2.0),
        POST + RANGE * DVec2::from_angle(-0.1),
        1.0,
        Easing::OutQuad,
    );
    while !flight.is_finished() {
        let Bezier([a, b, c, d]) = Bezier::tether(POST, flight.update(0.125), RANGE, DVec2::Y);
        let path = format!(
            "M{} {} C{} {} {} {} {} {}",
            a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y
        );
        let opacity = (d.x / 18.0).powi(3);
        write!(
            svg,
            "<path d='{path}' stroke='#dbc9a0' stroke-width='0.1' opacity='{opacity}'/>"
        )?;
    }

    let drone = Circle::new(flight.value(), 0.5);
    let target = Circle::new([35.0, 13.0], 0.9);
    let mut bolts = Emitter::stream(Region::Point(drone.center.into()), 12.0, 1.2);
    bolts.route = Some(Route::Arc {
        target: target.center.into(),
        reach: 13.0,
        easing: Easing::InQuad,
    });
    bolts.color = OverLife::new(Vec4::new(0.2, 0.5, 1.0, 0.5), Vec4::ONE, Easing::InQuad);
    bolts.size = OverLife::new(0.05, 0.22, Easing::Linear);
    let mut spec = ParticleSpec::default();
    spec.emitter.push(bolts);
    let grid = Grid::new([40, 22], [0.0; 2], [40.0, 22.0])?;
    let backend = Backend::cpu();
    let mut particles = Particles::new(
        &spec,
        &Flow::new(&FlowSpec::default(), &[], &grid, 7, &backend)?,
        None,
        &backend,
    )?;

    let mut strikes = 0;
    while particles.time() < 2.0 {
        particles.update(1.0 / 60.0)?;
        for bolt in particles.living()? {
            let head = bolt.position;
            let [red, green, blue, opacity] = (bolt.color * 100.0).to_array();
            let tail = head - bolt.velocity / 60.0;
            strikes += usize::from(
                Circle::new(head.truncate().as_dvec2(), 1e-3)
                    .overlaps(&Circle::new(target.center, 1e-3)),
            );
            write!(
                svg,
                "<path d='M{} {} L{} {}' stroke-width='{}' ",
                tail.x, tail.y, head.x, head.y, bolt.size
            )?;
            write!(
                svg,
                "stroke='rgb({red}%,{green}%,{blue}%)' opacity='{opacity}%'/>"
            )?;
        }
    }
    for (Circle { center, radius }, color) in [
        (Circle::new(POST, 0.35), "#dbc9a0"),
        (drone, "#4db3ff"),
        (target, "#ff7033"),
    ] {
        write!(
            svg,
            "<circle cx='{}' cy='{}' r='{radius}' fill='{color}'/>",
            center.x, center.y
        )?;
    }
    std::fs::write("bolts.svg", svg + "</svg>")?;
    println!("{strikes} bolts struck the target's centre; wrote bolts.svg");
    Ok(())
}
