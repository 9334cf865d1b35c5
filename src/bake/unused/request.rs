//! The fields of a request that its subject, or its outputs, have no use for.

use std::path::PathBuf;

use super::{Content, File, Notes, encoding};
use crate::Recipe;
use crate::bake::river::is_of_flow;
use crate::bake::{BackendChoice, Map, Request, Subject};
use crate::formats::extension;

pub(in crate::bake) fn request(recipe: &Recipe, request: &Request) -> Vec<String> {
    let files = files(recipe, request);
    let mut notes = Notes(encoding(&files, &request.encoding));
    times(recipe, request, &files, &mut notes);
    places(recipe, request, &files, &mut notes);
    river(recipe, request, &mut notes);
    ocean(recipe, request, &files, &mut notes);
    notes.add_if(
        files.is_empty()
            && !matches!(request.subject, Subject::Flow | Subject::River)
            && !matches!(request.backend, BackendChoice::Auto),
        "`request.backend` has no effect on a preview, which is drawn on the CPU",
    );
    notes.0
}

/// All but the previews.
fn files<'a>(recipe: &Recipe, request: &'a Request) -> Vec<File<'a>> {
    let output = |path: &'a PathBuf| {
        let content = match request.subject {
            Subject::Flow => Content::Flow(recipe.grid.dimensions()),
            Subject::River => Content::Flow(2),
            Subject::Noise => Content::Scalars,
            // Any other image of a sea holds its height.
            Subject::Ocean if extension(path) != "exr" => Content::Scalars,
            Subject::Ocean | Subject::Particles => Content::Vectors,
        };
        File { path, content }
    };
    let map = |(map, path): &'a (Map, PathBuf)| {
        let content = match map {
            _ if map.is_vector() => Content::Vectors,
            _ if matches!(request.subject, Subject::Flow | Subject::River) => Content::Companion,
            _ => Content::Scalars,
        };
        File { path, content }
    };
    let vat = request.vat.iter().map(|path| File {
        path,
        content: Content::Vectors,
    });
    request
        .outputs
        .iter()
        .filter(|path| extension(path) != "coast")
        .map(output)
        .chain(request.maps.iter().map(map))
        .chain(vat)
        .collect()
}

fn times(recipe: &Recipe, request: &Request, files: &[File], notes: &mut Notes) {
    let given = [
        ("`request.time`", request.time.is_some()),
        ("`request.frames`", request.frames.is_some()),
    ];
    let is_steady = recipe.flow.curl.iter().all(|curl| curl.evolve == 0.0);
    let is_still = recipe.noise.all().all(|noise| noise.evolve == 0.0);
    let is_filmed = matches!(request.subject, Subject::Ocean | Subject::River)
        && request.previews.iter().any(|path| extension(path) == "gif");
    for (key, _) in given.into_iter().filter(|(_, is_given)| *is_given) {
        notes.add_if(request.subject == Subject::Noise && is_still, format_args!("{key} has no effect on the values: this noise holds still. With noise.evolve above 0 it changes with time"));
        notes.add_if(request.subject == Subject::Flow && is_steady, format_args!("{key} has no effect on the values: this flow holds still. A [[flow.curl]] with evolve above 0 changes with time"));
    }
    notes.add_if(
        request.frames.is_some()
            && files.is_empty()
            && !is_filmed
            && request.subject != Subject::Particles,
        "`request.frames` has no effect on this preview; name a file with `request.outputs`",
    );
    notes.add_if(
        request.fps.is_some() && request.frames.is_none() && !has_ocean_mesh(request),
        "`request.fps` has no effect without `request.frames`",
    );
    let is_image = |file: &File| {
        !["npy", "glb", "ply"].contains(&extension(file.path).as_str())
            && request.vat.as_deref() != Some(file.path)
    };
    notes.add_if(
        request.atlas && !files.iter().any(is_image),
        "`request.atlas` is for a sequence of images, and there is none",
    );
}

fn places(recipe: &Recipe, request: &Request, files: &[File], notes: &mut Notes) {
    let is_particles = request.subject == Subject::Particles;
    let has_points = request.points.is_some();
    notes.add_if(has_points && files.is_empty() && !is_particles, "`request.points` has no effect on a preview, which shows the grid; name an .npy with `request.outputs`");
    notes.add_if(
        has_points && is_particles && recipe.particles.emitter.len() > 1,
        "with `request.points`, only the first emitter's velocity, lifetime and look are used",
    );

    let is_own_mesh =
        |file: &File| extension(file.path) == "glb" || request.vat.as_deref() == Some(file.path);
    let has_only_own_mesh = request.mesh.is_some() && files.iter().all(is_own_mesh);
    notes.add_if(
        request.region.is_some() && has_only_own_mesh,
        "`request.region` has no effect on `request.mesh`, which is displaced whole",
    );
    let is_on_cells = matches!(
        request.subject,
        Subject::Flow | Subject::Particles | Subject::River
    ) && (recipe.river.is_some()
        || recipe.flow.may_need_a_solve(!recipe.obstacles.is_empty()));
    let is_free_of_cells = !is_on_cells && (has_points || is_particles || has_only_own_mesh);
    // A third side would make a volume of it.
    for (_, origin) in recipe
        .overridden()
        .iter()
        .filter(|(key, _)| key == "grid.size")
    {
        notes.add_if(is_free_of_cells && recipe.grid.dimensions() == 2, format_args!("{origin} sets the grid's cells, which this bake does not sample; only the grid's shape counts"));
    }
}

fn has_mesh(request: &Request) -> bool {
    request.vat.is_some() || request.outputs.iter().any(|path| extension(path) == "glb")
}

/// It moves even with no frames given.
fn has_ocean_mesh(request: &Request) -> bool {
    request.subject == Subject::Ocean && has_mesh(request)
}

fn ocean(recipe: &Recipe, request: &Request, files: &[File], notes: &mut Notes) {
    if request.subject != Subject::Ocean {
        return;
    }
    let spec = &recipe.ocean;
    let is_idle = files.is_empty() && request.previews.is_empty();
    notes.add_if(
        is_idle && (request.time.is_some() || request.region.is_some()),
        "a .coast holds the whole coast at every time, whatever `request.time` and `request.region` say",
    );
    let has_gif = request.previews.iter().any(|path| extension(path) == "gif");
    if is_idle
        || has_gif
        || has_mesh(request)
        || request.frames.is_some()
        || spec.loop_period.is_some()
    {
        return;
    }
    let time = request.time.unwrap_or(0.0);
    notes.add_if(
        !spec.wake.is_empty() && spec.wake.iter().all(|wake| wake.start >= time),
        format_args!(
            "no hull has left a wake by {time} s; give a later `request.time`, or the wake a start below 0"
        ),
    );
}

fn river(recipe: &Recipe, request: &Request, notes: &mut Notes) {
    let Some(spec) = recipe
        .river
        .as_ref()
        .filter(|_| request.subject == Subject::River)
    else {
        return;
    };
    let is_mean = request.time.is_none() && request.frames.is_none();
    let has_gif = request.previews.iter().any(|path| extension(path) == "gif");
    let has_flow_map = request
        .outputs
        .iter()
        .any(|path| !["npy", "glb"].contains(&extension(path).as_str()));
    let has_companion = request.maps.iter().any(|(map, _)| is_of_flow(*map));
    let has_flow = has_flow_map || has_companion;
    let evolves = recipe.flow.curl.iter().any(|curl| curl.evolve != 0.0)
        && recipe.flow.loop_period != spec.loop_period;
    let unused = [
        (
            request.triangles.is_some() && !has_mesh(request),
            "`request.triangles` is for a mesh; name a .glb with `request.outputs`",
        ),
        (
            request.region.is_some() && has_mesh(request),
            "`request.region` has no effect on a river's mesh, which is made whole",
        ),
        (
            spec.loop_period.is_some() && is_mean && !has_gif,
            "river.loop has no effect on the mean; ask for `request.frames`",
        ),
        (
            spec.average.is_some() && !is_mean,
            "river.average is for the mean, and has no effect with `request.time` or `request.frames`",
        ),
        (
            spec.loop_period.is_some() && request.frames.is_some() && has_flow && evolves,
            "river.loop has no effect on a [[flow.curl]], so the flow map will jump; give flow.loop the same value",
        ),
    ];
    let mut overridden = recipe.overridden().iter();
    let layers = overridden.find(|(key, _)| key.starts_with("flow"));
    let layers = layers.map_or("[flow]", |(_, origin)| origin);
    notes.add_if(
        recipe.has("flow") && !has_flow,
        format_args!(
            "{layers} has no effect here: it is laid on a river's flow map, and on `eddyline flow`"
        ),
    );
    for (holds, note) in unused {
        notes.add_if(holds, note);
    }
}
