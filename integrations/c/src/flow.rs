//! Flows.

use eddyline::{Flow, Recipe};

use crate::pointers::{Batch, answer, exclusive, free, make, shared};
use crate::status::{Result, guard, set_notes};
use crate::{EddylineRecipe, EddylineStatus, cpu};

/// A recipe's `[flow]` among its obstacles or, if it has a `[river]`, on that river's mean.
pub struct EddylineFlow {
    pub(crate) flow: Flow,
    /// What it was last made from.
    recipe: Recipe,
}

impl EddylineFlow {
    fn new(flow: Flow, recipe: &Recipe) -> Self {
        set_notes(flow.notes());
        let recipe = recipe.clone();
        Self { flow, recipe }
    }

    /// The flow of `recipe`, solved from this one's solution where that can be.
    fn changed(&self, recipe: &Recipe) -> Result<Flow> {
        let old = &self.recipe;
        let is_same_place = recipe.grid == old.grid && recipe.seed == old.seed;
        if !is_same_place || recipe.river.is_some() || old.river.is_some() {
            return Ok(recipe.build_flow(&cpu())?);
        }
        let mut flow = self.flow.clone();
        match (recipe.obstacles != old.obstacles, recipe.flow != old.flow) {
            // Either change alone might make a scene that cannot be solved.
            (true, true) => flow = recipe.build_flow(&cpu())?,
            (true, false) => recipe.locate(flow.set_obstacles(&recipe.obstacles, &cpu()))?,
            (false, true) => recipe.locate(flow.set_layers(&recipe.flow, &cpu()))?,
            (false, false) => {}
        }
        Ok(flow)
    }
}

/// Makes the recipe's flow, and solves it if it needs that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_flow_new(
    recipe: *const EddylineRecipe,
    made: *mut *mut EddylineFlow,
) -> EddylineStatus {
    unsafe {
        make(made, || {
            let recipe = &shared("recipe", recipe)?.recipe;
            Ok(EddylineFlow::new(recipe.build_flow(&cpu())?, recipe))
        })
    }
}

/// Takes the layers and the obstacles that `recipe` has now. After an error it is as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_flow_apply(
    flow: *mut EddylineFlow,
    recipe: *const EddylineRecipe,
) -> EddylineStatus {
    guard(|| unsafe {
        let own = exclusive("flow", flow)?;
        let recipe = &shared("recipe", recipe)?.recipe;
        *own = EddylineFlow::new(own.changed(recipe)?, recipe);
        Ok(())
    })
}

/// How many numbers a point has: 2, or 3 if the grid is a volume.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_flow_dimensions(
    flow: *const EddylineFlow,
    dimensions: *mut usize,
) -> EddylineStatus {
    unsafe {
        answer("dimensions", dimensions, || {
            Ok(shared("flow", flow)?.flow.grid().dimensions())
        })
    }
}

/// The velocity at each point, in m/s: as many floats as the points have numbers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_flow_sample(
    flow: *const EddylineFlow,
    time: f64,
    points: *const f64,
    points_len: usize,
    out: *mut f32,
    out_len: usize,
) -> EddylineStatus {
    guard(|| unsafe {
        let flow = &shared("flow", flow)?.flow;
        let dimensions = flow.grid().dimensions();
        let batch = Batch::new((points, points_len), dimensions, (out, out_len), dimensions)?;
        Ok(flow.sample_to_slice(&cpu(), batch.samples(), time, batch.out)?)
    })
}

/// Frees a flow.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn eddyline_flow_free(flow: *mut EddylineFlow) {
    unsafe { free(flow) }
}
