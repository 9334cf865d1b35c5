//! The shallow-water equations in plain `f64`, on the staggered grid of Stelling and Duinmeijer
//! (2003), "A staggered conservative scheme for every Froude number in rapidly varied shallow water
//! flows".
//!
//! The depth h is at cell centres, and the velocity u on faces. A step moves water by the old
//! velocities, and then finds new velocities from the new surface.

use glam::{DVec2, IVec2};

use super::border::{Border, Side, outfall_speed};
use super::domain::Domain;
use super::padded::{BED, DEPTH, FOAM, Padded, REMAINDER, SUPPLY, State, VELOCITY};
use super::scheme::*;

/// In m²/s, through each cell's face along x and along y.
type Fluxes = Padded<f64, 2>;

/// Takes a step of `dt` seconds from `old` to `new`, and gives the steps a second that `new` needs.
pub(super) fn step(domain: &Domain, old: &State<f64>, new: &mut State<f64>, dt: f64) -> f64 {
    let mut fluxes = Fluxes::zeros(domain.size);
    for cell in domain.cells() {
        for axis in 0..2 {
            fluxes[(axis, cell)] = flux(domain, old, axis, cell);
        }
    }
    for (side, cell, border) in domain.border_faces() {
        let BorderCell { depth, outer, .. } = BorderCell::of(old, side, cell);
        let outflow = border_flux(border, depth, outer);
        fluxes[(side.axis(), side.face(cell))] = side.sign() * outflow;
    }

    for cell in domain.cells().filter(|&cell| domain.is_open(cell)) {
        let depth = continuity(domain, old, &fluxes, cell, dt);
        new[(DEPTH, cell)] = depth.max(0.0);
        new[(REMAINDER, cell)] = depth.min(0.0);
        new[(FOAM, cell)] = foam(domain, old, cell, depth, dt);
    }

    let mut rate = 0f64;
    for cell in domain.cells() {
        let velocity = [0, 1].map(|axis| momentum(domain, old, new, &fluxes, axis, cell, dt));
        new[(VELOCITY[0], cell)] = velocity[0];
        new[(VELOCITY[1], cell)] = velocity[1];
        rate = rate.max(rate_for(domain, velocity.into(), new[(DEPTH, cell)]));
    }
    for (side, cell, border) in domain.border_faces() {
        let depth = new[(DEPTH, cell)];
        let speed = border_speed(border, depth, BorderCell::of(old, side, cell));
        new[(VELOCITY[side.axis()], side.face(cell))] = side.sign() * speed;
        rate = rate.max(rate_for(domain, speed * side.outward().as_dvec2(), depth));
    }
    rate
}

/// The Courant condition, as steps a second.
pub(super) fn rate_for(domain: &Domain, velocity: DVec2, depth: f64) -> f64 {
    velocity.abs().dot(domain.current_rate()) + domain.wave_rate() * depth.sqrt()
}

/// The value between `cell` and the next along `axis`, from the side that `direction` comes from. Its
/// slope has the minmod limiter.
fn upwind(
    state: &State<f64>,
    plane: usize,
    cell: IVec2,
    axis: usize,
    direction: f64,
    share: f64,
) -> f64 {
    let offsets = if direction > 0.0 {
        [-1, 0, 1]
    } else {
        [2, 1, 0]
    };
    let [far, near, past] = offsets.map(|offset| state[(plane, cell + offset * IVec2::AXES[axis])]);
    let behind = near - far;
    let ahead = past - near;
    let slope = match behind * ahead > 0.0 {
        true if behind.abs() < ahead.abs() => behind,
        true => ahead,
        false => 0.0,
    };
    near + share * slope
}

/// The cell that water comes from, when it crosses this face in `direction`, and how far its surface
/// is above both beds.
fn sill(
    domain: &Domain,
    state: &State<f64>,
    axis: usize,
    cell: IVec2,
    direction: f64,
) -> (IVec2, f64) {
    let next = cell + IVec2::AXES[axis];
    let (from, to) = if direction > 0.0 {
        (cell, next)
    } else {
        (next, cell)
    };
    let rise = f64::from(domain.land[(BED, to)]) - f64::from(domain.land[(BED, from)]);
    (from, state[(DEPTH, from)] - rise.max(0.0))
}

/// The velocity times the upwind depth. It fades to nothing as the surface falls to the higher bed,
/// which is all that wetting and drying need.
fn flux(domain: &Domain, old: &State<f64>, axis: usize, cell: IVec2) -> f64 {
    let velocity = old[(VELOCITY[axis], cell)];
    let depth = upwind(old, DEPTH, cell, axis, velocity, SLOPE_ALONG);
    let (_, over_sill) = sill(domain, old, axis, cell, velocity);
    velocity * depth.min(2.0 * over_sill.max(0.0))
}

/// The new depth. If it is negative, the cell has given more than it had, and owes that.
fn continuity(domain: &Domain, old: &State<f64>, fluxes: &Fluxes, cell: IVec2, dt: f64) -> f64 {
    let mut depth = old[(DEPTH, cell)] + old[(REMAINDER, cell)];
    for axis in 0..2 {
        let outflow = fluxes[(axis, cell)] - fluxes[(axis, cell - IVec2::AXES[axis])];
        depth -= outflow * dt / domain.cell[axis];
    }
    // A drain takes no more than there is.
    depth + (f64::from(domain.land[(SUPPLY, cell)]) * dt).max(-depth.max(0.0))
}

/// The new velocity through the face of `cell` along `axis`. `new` has its depths.
fn momentum(
    domain: &Domain,
    old: &State<f64>,
    new: &State<f64>,
    fluxes: &Fluxes,
    axis: usize,
    cell: IVec2,
    dt: f64,
) -> f64 {
    let along = IVec2::AXES[axis];
    let across = IVec2::AXES[1 - axis];
    let next = cell + along;
    let velocity = old[(VELOCITY[axis], cell)];

    // The paper's momentum-conserving advection, which puts a jump in the right place: centred fluxes
    // carry upwind velocities. Water from a source arrives at rest.
    let supply = |cell| f64::from(domain.land[(SUPPLY, cell)]).max(0.0);
    let mut advection = (supply(cell) + supply(next)) * velocity;
    for direction in 0..2 {
        let share = if direction == axis {
            SLOPE_ALONG
        } else {
            SLOPE_ACROSS
        };
        let carried = |cell: IVec2| {
            let flux = fluxes[(direction, cell)] + fluxes[(direction, cell + along)];
            flux * (upwind(old, VELOCITY[axis], cell, direction, flux, share) - velocity)
        };
        let net = carried(cell) - carried(cell - IVec2::AXES[direction]);
        advection += net / domain.cell[direction];
    }
    advection /= (new[(DEPTH, cell)] + new[(DEPTH, next)]).max(DRY);

    // Differences come first, so that a lake stays at rest at any altitude.
    let bed_rise = f64::from(domain.land[(BED, next)]) - f64::from(domain.land[(BED, cell)]);
    let [old_rise, new_rise] = [old, new].map(|it| it[(DEPTH, next)] - it[(DEPTH, cell)]);
    let courant = |axis: usize| old[(VELOCITY[axis], cell)].abs() * dt / domain.cell[axis];
    let lead = LEAD_ALONG * courant(axis) + LEAD_ACROSS * courant(1 - axis);
    let rise = new_rise + bed_rise + lead * (new_rise - old_rise);
    let free = velocity - dt * (advection + GRAVITY * rise / domain.cell[axis]);

    let (from, over_sill) = sill(domain, new, axis, cell, free);
    if over_sill <= DRY {
        return 0.0;
    }
    // Manning's friction, implicit and solved exactly: u + k |u| u is the free velocity.
    let around = [cell, next, cell - across, next - across];
    let sideways = around.map(|cell| old[(VELOCITY[1 - axis], cell)]);
    let speed = free.hypot(sideways.iter().sum::<f64>() / 4.0);
    let k = dt * domain.friction() / new[(DEPTH, from)].powf(4.0 / 3.0);
    free / (0.5 + (0.25 + k * speed).sqrt())
}

/// The new foam of a cell that is now `depth` deep.
fn foam(domain: &Domain, old: &State<f64>, cell: IVec2, depth: f64, dt: f64) -> f64 {
    if depth <= DRY {
        return 0.0;
    }
    let own = old[(FOAM, cell)];
    let mut carried = own;
    let mut squeeze = 0.0;
    let mut speed_squared = 0.0;
    for (axis, step) in IVec2::AXES.into_iter().enumerate() {
        let before = old[(VELOCITY[axis], cell - step)];
        let after = old[(VELOCITY[axis], cell)];
        let ratio = dt / domain.cell[axis];
        carried += ratio * before.max(0.0) * (old[(FOAM, cell - step)] - own);
        carried -= ratio * after.min(0.0) * (old[(FOAM, cell + step)] - own);
        squeeze += ratio * (before - after);
        speed_squared += before.midpoint(after).powi(2);
    }
    let froude_squared = speed_squared / (GRAVITY * depth);
    let from_squeeze = FOAM_FROM_SQUEEZE * squeeze.max(0.0) * froude_squared.min(1.0);
    let from_chute = FOAM_FROM_CHUTE * dt * (froude_squared - 1.0).clamp(0.0, 1.0);
    let [slow, fast] = FOAM_SPEEDS_SQUARED;
    let aeration = ((speed_squared - slow) / (fast - slow)).clamp(0.0, 1.0);
    let spec = domain.setting.spec.foam;
    let born = (spec.amount * aeration * (from_squeeze + from_chute)).min(1.0);
    let faded = (carried + born * (1.0 - carried)) * (-dt / spec.lifetime).exp();
    (faded - FOAM_LOSS * dt).clamp(0.0, 1.0)
}

/// The flux out through a face on the border, in m²/s. `speed` is outward too.
pub(super) fn border_flux(border: Border, depth: f64, speed: f64) -> f64 {
    match border {
        Border::Wall => 0.0,
        Border::Inflow { discharge, .. } => -f64::from(discharge),
        Border::Level { depth: outside } if speed < 0.0 => speed * depth_beyond(outside, speed),
        Border::Level { .. } | Border::Outfall { .. } => speed.max(0.0) * depth,
    }
}

/// The depth just past the border, where still water stands `outside` deep. What enters pays for its
/// `speed` with height, as Bernoulli has it, or a current between two such edges would feed itself.
fn depth_beyond(outside: f32, speed: f64) -> f64 {
    (f64::from(outside) - speed.min(0.0).powi(2) / (2.0 * GRAVITY)).max(0.0)
}

/// A cell on the border, before a step.
#[derive(Clone, Copy)]
pub(super) struct BorderCell {
    pub depth: f64,
    /// The speeds outward: through the border, and through the face before it.
    pub outer: f64,
    pub inner: f64,
}

impl BorderCell {
    #[inline(always)]
    pub(super) fn of<T: Copy + Into<f64>>(state: &State<T>, side: Side, cell: IVec2) -> Self {
        let outward = |cell| side.sign() * state[(VELOCITY[side.axis()], side.face(cell))].into();
        Self {
            depth: state[(DEPTH, cell)].into(),
            outer: outward(cell),
            inner: outward(cell - side.outward()),
        }
    }
}

/// The new speed out through a face on the border, whose cell is now `depth` deep.
pub(super) fn border_speed(border: Border, depth: f64, old: BorderCell) -> f64 {
    let inner = old.inner;
    let celerity = (GRAVITY * depth).sqrt();
    let speed = match border {
        Border::Wall => 0.0,
        // Supercritical water does not feel what lies ahead.
        Border::Outfall { .. } if inner > celerity => inner,
        Border::Outfall { conveyance } => outfall_speed(conveyance.into(), depth),
        Border::Inflow {
            discharge,
            critical_depth,
        } => -f64::from(discharge) / depth.max(critical_depth.into()),
        // The incoming Riemann invariant u − 2c is kept, so that short waves leave, but for a pull
        // toward the level outside (Rudy and Strikwerda 1980). Neither way does the water pass the
        // critical speed by that.
        Border::Level { depth: outside } => {
            let rise = celerity - (GRAVITY * old.depth).sqrt();
            let excess = celerity - (GRAVITY * depth_beyond(outside, old.outer)).sqrt();
            (old.outer + 2.0 * (rise + LEVEL_PULL * excess))
                .max(-(GRAVITY * f64::from(outside) / 1.5).sqrt())
                .min(celerity.max(inner))
        }
    };
    if depth > DRY { speed } else { speed.min(0.0) }
}
