//! Files for an Unreal project, and the steps that set them up.

use glam::Vec3;

use super::{Export, filled, listed, template};
use crate::Result;
use crate::bake::shader::{Language, guarded};
use crate::formats::Engine;

pub(super) fn write(export: &Export) -> Result<String> {
    let Export { files, scene, .. } = export;
    export.add_models()?;
    export.add_server_recipe();
    for body in &scene.bodies {
        let name = body.name();
        let functions = export.water_functions(body, Language::Unreal, name)?;
        files.add(
            format!("{name}/recipe.ush"),
            guarded(Language::Unreal, functions),
        )?;
        let look = body
            .look
            .parameters()
            .map(|(key, numbers)| (key, listed(numbers)));
        let mut values: Vec<(&str, &dyn std::fmt::Display)> = vec![("WATER", &name)];
        values.extend(look.iter().map(|(key, text)| (*key, text as _)));
        files.add(
            format!("{name}/water.ush"),
            filled(template!("unreal/water.ush"), &values),
        )?;
    }
    if let Some(field) = &scene.particles {
        export.add_vector_field(field, "particles/field.fga")?;
    }

    let camera = &scene.camera;
    let axes = Engine::Unreal.axes([false; 3]);
    let eye = axes.point(camera.eye.as_dvec3());
    let rotation = |ahead: Vec3| {
        let ahead = axes.vector(ahead.normalize());
        let [pitch, yaw] = [ahead.z.asin(), ahead.y.atan2(ahead.x)].map(f32::to_degrees);
        format!("0, {pitch:.1}, {yaw:.1}")
    };
    // Unreal's field of view is across a picture, which is 16 by 9.
    let half_width = (camera.field_of_view / 2.0).to_radians().tan() * 16.0 / 9.0;
    let steps = filled(
        template!("unreal/README.md"),
        &[
            (
                "WATER",
                &scene.bodies.first().map_or("sea", |body| body.name()),
            ),
            ("EYE", &format!("{:.0}, {:.0}, {:.0}", eye.x, eye.y, eye.z)),
            ("CAMERA", &rotation(camera.target - camera.eye)),
            (
                "FIELD_OF_VIEW",
                &(2.0 * half_width.atan().to_degrees()).round(),
            ),
            ("SUN", &rotation(-scene.daylight.sun)),
        ],
    );
    files.add("README.md", steps)?;
    let steps = export.request.folder.join("README.md");
    Ok(format!(
        "follow {}. These files compile, and have not been run in Unreal",
        steps.display()
    ))
}
