//! Measuring a flow map or a vector field from a file.

use std::path::Path;

use serde::Serialize;

use super::context::Context;
use crate::flow::map::measure::{Measures, measure, srgb_mistake};
use crate::flow::map::volume_measure::measure_volume;
use crate::formats::stored::StoredFlow;
use crate::formats::{Decoding, png, read_bytes};
use crate::{Backend, Override, Recipe, Result, check};

/// What [`Baker::inspect`](super::Baker::inspect) finds. It serialises as `eddyline inspect --json`
/// prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The measures of its vectors.
    #[serde(flatten)]
    pub measures: Measures,
    /// The full scale in its sidecar, in m/s.
    pub max_speed: Option<f64>,
    /// The unit of the measured speeds: `m/s`, or `of full scale` where no sidecar gives the scale.
    pub speed_unit: &'static str,
    /// Whether zero is stored as a half.
    #[serde(skip)]
    pub is_biased: bool,
    /// Whether its sidecar says that it was baked on a grid that tiles.
    pub is_tile: bool,
    /// The evidence, if a gamma curve seems to have bent its values.
    pub srgb_mistake: Option<String>,
    /// Whether the file tells a reader to apply a gamma curve.
    pub tagged_as_color: bool,
}

pub(super) fn inspect(
    context: &Context,
    file: &Path,
    decoding: &Decoding,
    recipe: Option<&Path>,
) -> Result<Inspection> {
    let resolver = context.resolver();
    let mut stored = StoredFlow::read(resolver, file, decoding)?;
    stored.keep_first_frame();
    let grid = stored.grid_or_cells()?;
    check::that(
        grid.dimensions() == 2 || recipe.is_none(),
        "request.recipe",
        "is for a flow map, and this is a volume",
    )?;
    let size = Override::new("grid.size", format!("{:?}", [grid.width(), grid.height()]))
        .with_origin("the map's size");
    let recipe = recipe
        .map(|path| Recipe::load_with(path, resolver, &[size]))
        .transpose()?;
    let of_file = stored
        .notes
        .iter()
        .map(|note| format!("{} {note}", file.display()));
    let of_scene = recipe.iter().flat_map(Recipe::notes).cloned();
    of_file.chain(of_scene).for_each(|note| context.note(note));
    let measures = context.stage("measuring", || {
        if grid.dimensions() == 3 {
            return Ok(measure_volume(&stored.velocity, grid.cell().as_vec3()));
        }
        let flow = recipe
            .map(|recipe| recipe.build_flow(&Backend::cpu()))
            .transpose()?;
        measure(&stored.velocity, flow.as_ref())
    })?;
    let is_biased = stored.biased.is_some();
    Ok(Inspection {
        measures,
        max_speed: stored.max_speed,
        speed_unit: if is_biased && stored.max_speed.is_none() {
            "of full scale"
        } else {
            "m/s"
        },
        is_biased,
        is_tile: grid.is_tiled(),
        srgb_mistake: stored
            .biased
            .as_ref()
            .and_then(srgb_mistake)
            .map(|evidence| evidence.to_string()),
        tagged_as_color: png::is_tagged_as_colour(&read_bytes(resolver, file)?),
    })
}
