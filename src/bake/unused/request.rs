//! The fields of a request that its subject, or its outputs, have no use for.

use std::path::PathBuf;

use super::{Content, File, Notes, encoding};
use crate::Recipe;
use crate::bake::{BackendChoice, Map, Request, Subject};
use crate::formats::extension;

pub(in crate::bake) fn request(recipe: &Recipe, request: &Request) -> Vec<String> {
    let files = files(recipe, request);
    let mut notes = Notes(encoding(&files, &request.encoding));
    times(recipe, request, &files, &mut notes);
    places(recipe, request, &files, &mut notes);
    notes.add_if(
        files.is_empty()
            && request.subject != Subject::Flow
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
            Subject::Noise => Content::Scalars,
            // Any other image of a sea holds its height.
            Subject::Ocean if extension(path) != "exr" => Content::Scalars,
            Subject::Ocean | Subject::Particles => Content::Vectors,
        };
        File { path, content }
    };
    let map = |(map, path): &'a (Map, PathBuf)| {
        let content = match map {
            Map::Displacement | Map::Normal => Content::Vectors,
            _ if request.subject == Subject::Flow => Content::Companion,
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
    let is_filmed = request.subject == Subject::Ocean
        && request.previews.iter().any(|path| extension(path) == "gif");
    for (key, _) in given.into_iter().filter(|(_, is_given)| *is_given) {
        notes.add_if(request.subject == Subject::Noise, format_args!("{key} has no effect on the values: noise holds still. For change over time, take slices of a volume, as with grid.size = [256, 256, 30]"));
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
        request.fps.is_some() && request.frames.is_none() && !has_mesh(request),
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
    let is_on_cells = matches!(request.subject, Subject::Flow | Subject::Particles)
        && recipe.flow.may_need_a_solve(!recipe.obstacles.is_empty());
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
