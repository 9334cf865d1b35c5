//! A water's functions, with the recipe's numbers in them: the host's side of `shaders/scene/maps.wgsl`.

use glam::{Vec3, Vec3Swizzles};

use super::files::{Usage, full_speed};
use super::{Export, listed};
use crate::bake::scene::{Body, WATER_WGSL};
use crate::bake::shader::{Language, Source, sea_functions, translate, with_own_helpers};
use crate::{Ocean, Result, wgsl};

/// What heads each file that holds a recipe's numbers.
const HEADER: &str =
    "// Written from the recipe by `eddyline export`. Change the recipe, and not this file.\n\n";

impl Export<'_> {
    /// `PREFIX_wave`, `PREFIX_shade`, and `PREFIX_HAS_WAVES_PER_PIXEL`. It also writes a coast's texture.
    pub(super) fn water_functions(
        &self,
        body: &Body,
        language: Language,
        prefix: &str,
    ) -> Result<String> {
        let corner = body.grid.origin().xy() - self.scene.origin.xz();
        let signs = self.request.engine.image_axes([false; 3]).vector(Vec3::ONE);
        // A coast or a wake costs too much to work out again at each pixel.
        let is_plain = |ocean: &Ocean| ocean.coast().is_none() && ocean.wakes().is_empty();
        let constants = format!(
            "const CORNER = vec2<f32>({});\nconst EXTENT = vec2<f32>({});\nconst FLOW_SIGNS = vec2<f32>({});\n\
             const FULL_SPEED = {:?}f;\nconst FULL_DEPTH = {:?}f;\nconst HAS_BOTTOM_ROW_FIRST = {};\n\
             const eddyline_HAS_WAVES_PER_PIXEL = {};\n",
            listed(corner.as_vec2().to_array()),
            listed(body.grid.extent().xy().as_vec2().to_array()),
            listed(signs.xy().to_array()),
            full_speed(body) as f32,
            body.full_depth,
            self.files.has_bottom_row_first(),
            body.ocean().is_some_and(is_plain),
        );
        let maps = include_str!("../../../shaders/scene/maps.wgsl");
        let shading = Source::new(&[wgsl::FLOW_MAP, WATER_WGSL, &constants, maps], &[]);
        let (waves, coast) = self.wave_function(body.ocean(), prefix)?;
        if let Some(coast) = coast {
            self.files
                .add_texture(&format!("{}/coast.exr", body.name()), &coast, Usage::Table)?;
        }
        translated(
            &(waves + &shading.finish(prefix, "shade")?),
            language,
            prefix,
        )
    }

    /// The WGSL of `PREFIX_wave(rest, seconds, time, coast)`, which is the same call for every water, and the
    /// coast's texture if it reads one.
    pub(super) fn wave_function(
        &self,
        ocean: Option<&Ocean>,
        prefix: &str,
    ) -> Result<(String, Option<crate::Field>)> {
        let (functions, coast) = match ocean {
            Some(ocean) => self.recipe.locate(sea_functions(ocean, prefix))?,
            None => {
                let no_waves = include_str!("../../../shaders/scene/no_waves.wgsl");
                (Source::new(&[no_waves], &[]).finish(prefix, "ocean")?, None)
            }
        };
        let [x, z] = self.scene.origin.xz().to_array();
        let argument = if coast.is_some() { ", coast" } else { "" };
        let wave = format!(
            "fn {prefix}_wave(rest: vec2<f32>, seconds: i32, time: f32, coast: texture_2d<f32>) -> {prefix}_Surface {{\n    \
             return {prefix}_ocean_far(vec2({x}, {z}), rest, seconds, time{argument});\n}}\n"
        );
        Ok((functions + &wave, coast))
    }
}

pub(super) fn translated(source: &str, language: Language, prefix: &str) -> Result<String> {
    let text = with_own_helpers(translate(source, language)?, language, prefix, "scene");
    Ok(format!("{HEADER}{text}"))
}
