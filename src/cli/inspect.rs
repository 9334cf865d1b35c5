//! `eddyline inspect`

use serde_json::json;

use super::args::InspectArgs;
use super::bake::size_override;
use super::{busy, say};
use crate::flow::map::measure::{Measures, measure, srgb_mistake};
use crate::flow::map::volume_measure::measure_volume;
use crate::formats::png;
use crate::formats::stored::StoredFlow;
use crate::{Backend, Recipe, Result, check};

pub(super) fn run(args: &InspectArgs) -> Result<()> {
    let stored = StoredFlow::read(&crate::formats::Disk, &args.file, &args.decoding.decoding()?)?;
    let (velocity, grid) = (&stored.velocity, stored.grid_or_cells()?);
    check::that(
        grid.dimensions() == 2 || args.recipe.is_none(),
        "--recipe",
        "is for a flow map, and this is a volume",
    )?;
    let size = size_override(&grid.size().truncate().to_array(), "the map's size");
    let recipe =
        args.recipe.as_ref().map(|path| Recipe::load_with(path, &crate::formats::Disk, &[size])).transpose()?;
    let measures = busy("measuring", || {
        let flow = recipe.map(|recipe| recipe.build_flow(&Backend::cpu())).transpose()?;
        if grid.dimensions() == 3 {
            Ok(measure_volume(velocity, grid.cell().as_vec3()))
        } else {
            measure(velocity, flow.as_ref())
        }
    })?;
    let (srgb, is_biased) = (stored.biased.as_ref().and_then(srgb_mistake), stored.biased.is_some());
    let is_tagged = png::is_tagged_as_colour(&crate::formats::read_bytes(&crate::formats::Disk, &args.file)?);
    let unit = if is_biased && stored.max_speed.is_none() { "of full scale" } else { "m/s" };

    if args.format.json {
        let mut report = json!(measures);
        (report["max_speed"], report["speed_unit"]) = (json!(stored.max_speed), json!(unit));
        (report["srgb_mistake"], report["tagged_as_color"]) = (json!(srgb), json!(is_tagged));
        say(format_args!("{report:#}"));
        return Ok(());
    }
    let line = |name: &str, text: String| say(format_args!("{name:<12}{text}"));
    let Measures { size, median_speed, p99_speed, top_speed, still_share, relative_divergence, seam_error, scene } =
        measures;
    let encoding = if is_biased { "zero stored as a half" } else { "signed values" };
    let scale = stored.max_speed.map_or("no sidecar".to_owned(), |speed| format!("full scale {speed:.4} m/s"));
    let size = size.iter().map(usize::to_string).collect::<Vec<_>>().join("x");
    line("map", format!("{size}, {encoding}, {scale}"));
    line("speed", format!("median {median_speed:.4}, 99th percentile {p99_speed:.4}, top {top_speed:.4} {unit}"));
    line(
        "still",
        format!("{:.1}% of the texels{}", 100.0 * still_share, if scene.is_some() { ", land included" } else { "" }),
    );
    line("divergence", format!("{relative_divergence:.3} (0 keeps its water; near 1 it does not)"));
    let verdict = |error: f64| format!("{error:.2} ({})", if error < 2.5 { "tiles" } else { "does not tile" });
    let seams =
        seam_error.into_iter().zip("xyz".chars()).map(|(error, axis)| format!("across {axis} {}", verdict(error)));
    line("seam", seams.collect::<Vec<_>>().join(", "));
    let colour = match (srgb, is_tagged) {
        (Some(mistake), _) => format!("likely sRGB mistake: {mistake}. Export it as linear data"),
        (None, true) => "the values look linear, but the file has a colour tag: import it with sRGB off".to_owned(),
        (None, false) => "the values look linear".to_owned(),
    };
    line("colour", colour);
    if let Some(scene) = scene {
        line(
            "walls",
            format!(
                "{:.2}% of the shore has flow into it; the worst is {:.2} of the 99th percentile",
                100.0 * scene.into_walls_share,
                scene.into_walls_worst
            ),
        );
        let reached =
            scene.reached_share.map_or(String::new(), |share| format!("{:.2}% reach the goal, ", 100.0 * share));
        line(
            "drifters",
            format!(
                "of {}, {reached}{:.2}% run aground, {:.2}% leave the map",
                scene.drifters,
                100.0 * scene.aground_share,
                100.0 * scene.left_share
            ),
        );
    }
    Ok(())
}
