//! The water that a run starts with.

use glam::{IVec2, Vec2};

use super::domain::Domain;
use super::ground::{MAX_HEIGHT, cell_means};
use super::padded::{DEPTH, FOAM, State, VELOCITY, cell_at, texel};
use super::reference::rate_for;
use super::scheme::DRY;
use crate::math::Plane;
use crate::{Result, Terrain, check};

/// The depths that the spec asks for, in metres.
pub(super) fn depths(domain: &Domain) -> Result<Plane<f32>> {
    let spec = &domain.setting.spec;
    let grid = domain.grid();
    let given = spec.start.as_ref().map(|depths| {
        depths.checked_size("river.start", 1)?;
        let depths = Terrain::new(depths, grid)?;
        let [least, most] = depths.range();
        check::that(
            least >= 0.0 && most <= MAX_HEIGHT,
            "river.start",
            format_args!("holds depths, from 0 to {MAX_HEIGHT} m, and has {least} to {most}"),
        )?;
        Ok(cell_means(&depths, grid))
    });
    let given = given.transpose()?;
    Ok(Plane::from_fn(
        grid.width(),
        grid.height(),
        false,
        |x, y| {
            let cell = cell_at(x, y);
            match (&given, spec.level) {
                _ if !domain.is_open(cell) => 0.0,
                (Some(depths), _) => depths[(x, y)],
                (None, Some(level)) => (level - f64::from(domain.ground(cell))).max(0.0) as f32,
                (None, None) => 0.0,
            }
        },
    ))
}

/// The state of these depths, and the steps a second that it needs. `motion` gives the velocity and
/// the foam at the centre of a wet cell.
pub(super) fn state(
    domain: &Domain,
    depths: &Plane<f32>,
    motion: &dyn Fn(IVec2) -> (Vec2, f32),
) -> (State<f32>, f64) {
    let mut state = State::zeros(domain.size);
    let is_wet = |cell: IVec2| domain.is_open(cell) && depths[texel(cell)] > DRY as f32;
    let damp_cells = domain.cells().filter(|&cell| depths[texel(cell)] > 0.0);
    for cell in damp_cells.clone() {
        state[(DEPTH, cell)] = depths[texel(cell)];
        if is_wet(cell) {
            let (velocity, foam) = motion(cell);
            state[(FOAM, cell)] = foam;
            state[(VELOCITY[0], cell)] = velocity.x;
            state[(VELOCITY[1], cell)] = velocity.y;
        }
    }
    // From centres to faces. In this order, the next cell still holds its centre's.
    let mut rate = 0f64;
    for cell in damp_cells.filter(|&cell| is_wet(cell)) {
        let mut velocity = Vec2::ZERO;
        for (axis, plane) in VELOCITY.into_iter().enumerate() {
            let next = cell + IVec2::AXES[axis];
            if is_wet(next) {
                velocity[axis] = state[(plane, cell)].midpoint(state[(plane, next)]);
            }
            state[(plane, cell)] = velocity[axis];
        }
        let depth = depths[texel(cell)].into();
        rate = rate.max(rate_for(domain, velocity.as_dvec2(), depth));
    }
    (state, rate)
}
