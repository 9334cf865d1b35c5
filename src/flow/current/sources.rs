//! Inlets and goals: where they are, and rates that every body of water can carry.

use super::basin::{Basin, Body};
use crate::flow::FlowSpec;
use crate::math::Plane;
use crate::{Result, Shape, check};

/// The water cells in a shape, each with its signed distance to the shape's rim.
pub(super) type Patch = Vec<((usize, usize), f64)>;

/// What one body of water is given and asked for, in m²/s.
#[derive(Clone, Copy, Default)]
struct Budget {
    inlets: f64,
    fixed_goals: f64,
    /// The cells of goals that name no rate.
    free_cells: usize,
    has_goal: bool,
}

/// Adds the inlets and the goals to `supply`, which is in m²/s a cell, and gives the goals' cells.
pub(super) fn supply(
    spec: &FlowSpec,
    basin: &Basin,
    mut supply: Plane<f64>,
    notes: &mut Vec<String>,
) -> Result<(Plane<f64>, Vec<Patch>)> {
    let place = |shape, rate: Option<f64>| {
        check::within("rate", rate.unwrap_or(0.0), 0.0..=1e12).and_then(|()| patch(shape, basin))
    };
    let inlets = check::each("inlet", &spec.inlet, |inlet| {
        place(&inlet.shape, Some(inlet.rate))
    })?;
    let goals = check::each("goal", &spec.goal, |goal| place(&goal.shape, goal.rate))?;

    let mut budgets = vec![Budget::default(); basin.bodies.len()];
    for (inlet, patch) in spec.inlet.iter().zip(&inlets) {
        for &(cell, _) in patch {
            supply[cell] += inlet.rate / patch.len() as f64;
            budgets[basin.body_of(cell)].inlets += inlet.rate / patch.len() as f64;
        }
    }
    for (goal, patch) in spec.goal.iter().zip(&goals) {
        for &(cell, _) in patch {
            let budget = &mut budgets[basin.body_of(cell)];
            let share = goal.rate.unwrap_or(0.0) / patch.len() as f64;
            supply[cell] -= share;
            budget.fixed_goals += share;
            budget.free_cells += usize::from(goal.rate.is_none());
            budget.has_goal = true;
        }
    }
    let cell_area = basin.grid.cell().truncate().element_product();
    for &(cell, _) in spec
        .goal
        .iter()
        .zip(&goals)
        .filter(|(goal, _)| goal.rate.is_none())
        .flat_map(|(_, patch)| patch)
    {
        let Budget {
            inlets,
            fixed_goals,
            free_cells,
            ..
        } = budgets[basin.body_of(cell)];
        let rim = 2.0 * (std::f64::consts::PI * cell_area * free_cells as f64).sqrt();
        supply[cell] -= if inlets > 0.0 {
            (inlets - fixed_goals).max(0.0)
        } else {
            rim
        } / free_cells as f64;
    }

    balance(basin, &mut supply);
    notes.extend(describe(basin, &budgets));
    Ok((supply, goals))
}

/// Spreads each closed body's surplus or shortfall over it, like evaporation or rain. Only open
/// cells have a supply.
fn balance(basin: &Basin, supply: &mut Plane<f64>) {
    let mut surplus = vec![0.0; basin.bodies.len()];
    for y in 0..supply.height {
        for (x, rate) in supply
            .row(y)
            .iter()
            .enumerate()
            .filter(|(_, rate)| **rate != 0.0)
        {
            surplus[basin.body_of((x, y))] += rate;
        }
    }
    let spread = |(body, surplus): (&Body, f64)| {
        if body.is_open {
            0.0
        } else {
            surplus / body.wet_cells as f64
        }
    };
    let spreads: Vec<_> = basin.bodies.iter().zip(surplus).map(spread).collect();
    supply.update_rows(|y, rates| {
        for (x, rate) in rates
            .iter_mut()
            .enumerate()
            .filter(|(x, _)| basin.water[(*x, y)])
        {
            *rate -= spreads[basin.body_of((x, y))];
        }
    });
}

fn describe(basin: &Basin, budgets: &[Budget]) -> Vec<String> {
    let mut notes = Vec::new();
    let bodies = || basin.bodies.iter().zip(budgets);
    for (_, budget) in bodies().filter(|(body, budget)| !body.is_open && budget.inlets > 0.0) {
        let Budget {
            inlets,
            fixed_goals,
            free_cells,
            ..
        } = *budget;
        if fixed_goals > 1.001 * inlets || (free_cells == 0 && fixed_goals < 0.999 * inlets) {
            notes.push(format!(
                "enclosed water is given {inlets:.3} m²/s by inlets and drained of {fixed_goals:.3} by goals; \
                 the difference is spread evenly over it"
            ));
        }
    }
    let cut_off: Vec<_> = bodies()
        .filter(|(_, budget)| !budget.has_goal)
        .map(|(body, _)| body.wet_cells)
        .collect();
    if !cut_off.is_empty() && cut_off.len() < budgets.len() {
        let share = cut_off.iter().sum::<usize>() as f64
            / basin
                .bodies
                .iter()
                .map(|body| body.wet_cells)
                .sum::<usize>() as f64;
        let bodies = if cut_off.len() == 1 {
            "1 body".to_owned()
        } else {
            format!("{} bodies", cut_off.len())
        };
        notes.push(format!(
            "{:.2}% of the water, in {bodies}, is cut off from every goal",
            100.0 * share
        ));
    }
    notes
}

fn patch(shape: &Shape, basin: &Basin) -> Result<Patch> {
    shape.check()?;
    let grid = &basin.grid;
    let (low, high) = shape.bounds();
    let mut touched = Patch::new();
    for offset in grid.images(low, high, 0.0)? {
        let cells = grid.cells_between(low + offset, high + offset);
        touched.extend(
            cells.map(|(x, y)| ((x, y), shape.signed_distance(grid.center(x, y) - offset))),
        );
    }
    // A shape that slips between the cells' centres takes the nearest cells.
    let nearest = touched
        .iter()
        .map(|&(_, distance)| distance)
        .fold(grid.cell().truncate().length(), f64::min);
    touched.retain(|&(_, distance)| distance <= nearest.max(0.0));
    check::that(!touched.is_empty(), "", "is outside the grid")?;
    touched.retain(|&(cell, _)| basin.water[cell]);
    check::that(
        !touched.is_empty(),
        "",
        "is on land; move it into the water",
    )?;
    Ok(touched)
}
