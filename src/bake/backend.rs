//! Which back end a bake runs on, and what happens when a GPU that was chosen automatically fails.

use super::context::Context;
use crate::{Backend, Error, Recipe, Result};

/// Where a bake runs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum BackendChoice {
    /// A hardware GPU where the work repays opening it, and otherwise the CPU. If that GPU fails,
    /// the CPU takes over.
    #[default]
    Auto,
    /// The best adapter, which may be a software one. It is opened once the request has passed its
    /// checks.
    #[cfg(feature = "any-wgpu")]
    Gpu,
    /// This back end.
    Given(Backend),
}

impl From<Backend> for BackendChoice {
    fn from(backend: Backend) -> Self {
        Self::Given(backend)
    }
}

/// What a bake is about to do.
#[derive(Clone, Copy)]
pub(super) struct Load {
    /// As for [`Backend::auto`].
    pub evaluations: f64,
    /// How many a GPU would have to hand back.
    pub values: f64,
}

impl Load {
    /// With the recipe's pressure solve and its river, if it has them.
    pub(super) fn with_solve(self, recipe: &Recipe) -> Self {
        /// A cell's share of the iterations, which are what a GPU takes over.
        const EVALUATIONS_PER_CELL: f64 = 100.0;
        /// The pressure comes back once in each round.
        const ROUNDS: f64 = 3.0;
        let is_solved = recipe.grid.dimensions() == 2
            && recipe.flow.may_need_a_solve(!recipe.obstacles.is_empty());
        let cells = if is_solved {
            (recipe.grid.width() * recipe.grid.height()) as f64
        } else {
            0.0
        };
        // A river takes about 15 steps for each cell along its side, on a third of its cells.
        let size = recipe.grid.size().as_dvec3();
        let cell_steps = 5.0 * size.max_element() * size.element_product();
        let river = recipe.river.as_ref().map_or(0.0, |_| 5.0 * cell_steps);
        Self {
            evaluations: self.evaluations + EVALUATIONS_PER_CELL * cells + river,
            values: self.values + ROUNDS * cells,
        }
    }

    /// The evaluations that a GPU would save.
    fn saved(self) -> u64 {
        // Reading a value back takes about half an evaluation, in which time every thread could be
        // working.
        (self.evaluations - 0.5 * self.values * rayon::current_num_threads() as f64) as u64
    }
}

/// Runs `work` on the back end that `choice` asks for. It may be run twice.
pub(super) fn run_on(
    context: &Context,
    choice: &BackendChoice,
    load: Load,
    mut work: impl FnMut(&Backend) -> Result<()>,
) -> Result<()> {
    let mut announced = |backend: &Backend| {
        context.info(format_args!("back end: {backend}"));
        work(backend)
    };
    match choice {
        BackendChoice::Auto => match Backend::worthwhile_gpu(load.saved()) {
            Some(gpu) => or_on_the_cpu(gpu, |text| context.warn(text), announced),
            None => announced(&Backend::cpu()),
        },
        #[cfg(feature = "any-wgpu")]
        BackendChoice::Gpu => announced(&Backend::gpu()?),
        BackendChoice::Given(backend) => announced(backend),
    }
}

/// Outputs are staged, so a failed run leaves no part of a file, and the second run writes them
/// all.
fn or_on_the_cpu(
    gpu: Result<Backend>,
    warn: impl FnOnce(String),
    mut work: impl FnMut(&Backend) -> Result<()>,
) -> Result<()> {
    match gpu.and_then(|gpu| work(&gpu)) {
        Err(error @ (Error::Gpu(_) | Error::NotConverged { .. })) => {
            warn(format!(
                "the GPU failed, so the work starts again on the CPU ({error})"
            ));
            work(&Backend::cpu())
        }
        outcome => outcome,
    }
}

#[cfg(all(test, feature = "any-wgpu"))]
mod tests {
    use super::*;
    use crate::{Gpu, Grid, Noise, NoiseSpec};

    #[test]
    fn a_lost_device_gives_a_warning_and_the_cpus_result_and_bad_input_is_not_tried_again() {
        let grid = Grid::new([16, 16], [0.0; 2], [64.0; 2]).unwrap();
        let noise = Noise::new(&NoiseSpec::default(), &grid, 0).unwrap();
        let gpu = Gpu::new().unwrap();
        gpu.device().destroy();
        let mut warning = String::new();
        let mut field = crate::Field::default();
        let work = |backend: &Backend| noise.sample_into(backend, &grid, &mut field);
        or_on_the_cpu(Ok(Backend::Gpu(gpu.clone())), |text| warning = text, work).unwrap();
        assert!(
            warning.contains("on the CPU") && warning.contains("lost"),
            "{warning}"
        );
        assert!(field == noise.sample(&Backend::cpu(), &grid).unwrap());

        let bad = |backend: &Backend| noise.sample(backend, &[glam::DVec2::NAN]).map(drop);
        let outcome = or_on_the_cpu(Ok(Backend::Gpu(gpu)), |text| panic!("{text}"), bad);
        assert!(matches!(outcome, Err(Error::Input { .. })));
    }

    #[test]
    fn a_solve_adds_to_the_load_and_turbulence_alone_does_not() {
        let saved = |layers: &str| {
            let text = format!(
                "grid.size = 4096\n[[obstacle]]\ncircle = {{ center = [9, 9], \
                 radius = 2 }}\n{layers}"
            );
            Load {
                evaluations: 0.0,
                values: 0.0,
            }
            .with_solve(&Recipe::parse(&text, "").unwrap())
            .evaluations
        };
        assert_eq!(saved("[[flow.curl]]"), 0.0);
        assert!(saved("[[flow.uniform]]\nvelocity = [1, 0]") > 1e9);
    }
}
