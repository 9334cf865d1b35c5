//! `eddyline inspect`

use super::args::InspectArgs;
use super::messages::{baker, say};
use crate::Result;
use crate::bake::{Inspection, Measures};

pub(super) fn run(args: &InspectArgs) -> Result<()> {
    let inspection = baker().inspect(
        &args.file,
        &args.decoding.decoding()?,
        args.recipe.as_deref(),
    )?;
    if args.format.json {
        say(format_args!("{:#}", serde_json::json!(inspection)));
        return Ok(());
    }
    let Inspection {
        measures,
        max_speed,
        speed_unit: unit,
        is_biased,
        is_tile,
        srgb_mistake,
        tagged_as_color,
    } = inspection;
    let line = |name: &str, text: String| say(format_args!("{name:<12}{text}"));
    let Measures {
        size,
        median_speed,
        p99_speed,
        top_speed,
        still_share,
        relative_divergence,
        seam_error,
        scene,
    } = measures;
    let encoding = if is_biased {
        "zero stored as a half"
    } else {
        "signed values"
    };
    let scale = max_speed.map_or("no sidecar".to_owned(), |speed| {
        format!("full scale {speed:.4} m/s")
    });
    let size = size
        .iter()
        .map(usize::to_string)
        .collect::<Vec<_>>()
        .join("x");
    line("map", format!("{size}, {encoding}, {scale}"));
    line(
        "speed",
        format!(
            "median {median_speed:.4}, 99th percentile {p99_speed:.4}, top {top_speed:.4} {unit}"
        ),
    );
    line(
        "still",
        format!(
            "{:.1}% of the texels{}",
            100.0 * still_share,
            if scene.is_some() {
                ", land included"
            } else {
                ""
            }
        ),
    );
    line(
        "divergence",
        format!("{relative_divergence:.3} (0 keeps its water; near 1 it does not)"),
    );
    let verdict = |error: f64| {
        format!(
            "{error:.2} ({})",
            if error < 2.5 {
                "tiles"
            } else if is_tile {
                "tiles by its sidecar, with a sharp change on the seam"
            } else {
                "does not tile"
            }
        )
    };
    let seams = seam_error
        .into_iter()
        .zip("xyz".chars())
        .map(|(error, axis)| format!("across {axis} {}", verdict(error)));
    line("seam", seams.collect::<Vec<_>>().join(", "));
    let colour = match (srgb_mistake, tagged_as_color) {
        (Some(mistake), _) => format!("likely sRGB mistake: {mistake}. Export it as linear data"),
        (None, true) => {
            "the values look linear, but the file has a colour tag: import it with sRGB off"
                .to_owned()
        }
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
        let reached = scene.reached_share.map_or(String::new(), |share| {
            format!("{:.2}% reach the goal, ", 100.0 * share)
        });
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
