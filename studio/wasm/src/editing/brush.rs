//! A stroke of a brush. It changes one of three images, which the recipe then names.

use eddyline::{Field, Obstacle, Recipe};
use glam::{DVec2, FloatExt, UVec2, Vec2, Vec3Swizzles, Vec4, Vec4Swizzles};
use image::ExtendedColorType;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;

use super::document::{Edit, tree};
use super::sheet::Sheet;
use crate::problem::Result;
use crate::project::Project;

const LAND: &str = "painted-land.png";
const GROUND: &str = "painted-ground.png";
const COMBED: &str = "combed-flow.png";
/// A new image has the grid's cells, up to this many along a side.
const MAX_SIDE: u32 = 1024;

#[derive(Clone, Copy, Deserialize, PartialEq, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum BrushKind {
    Land,
    Ground,
    Comb,
}

#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(rename_all = "camelCase")]
pub struct Brush {
    kind: BrushKind,
    /// In metres.
    radius: f64,
    /// The metres that it raises, or the m/s that it combs to.
    strength: f32,
    /// Whether it digs, or takes away land or combing.
    is_reversed: bool,
}

/// An image as it was before the stroke, from 0 to 1.
struct Image {
    name: &'static str,
    color: ExtendedColorType,
    sheet: Sheet,
    texels: Vec<Vec4>,
    /// What a value of 1 stands for, in the unit of the brush's strength.
    full_scale: f32,
    /// They make the recipe name it.
    edits: Vec<Edit>,
}

#[wasm_bindgen]
pub struct Stroke {
    brush: Brush,
    image: Image,
    /// For each texel, the most that the brush has covered it, and the sum of the ways that it went there.
    cover: Vec<f32>,
    headings: Vec<Vec2>,
    last: Option<DVec2>,
}

#[wasm_bindgen]
impl Stroke {
    #[wasm_bindgen(constructor)]
    pub fn new(project: &mut Project, brush: Ts<Brush>) -> Result<Stroke> {
        let brush = brush.to_rust()?;
        let recipe = project.recipe()?;
        let tree = tree(project.text())?;
        let image = match brush.kind {
            BrushKind::Land => land(&recipe, &tree),
            BrushKind::Ground => ground(&recipe, &tree, brush)?,
            BrushKind::Comb => combed(&recipe, &tree, brush),
        };
        Ok(Self {
            brush,
            cover: vec![0.0; image.sheet.len()],
            headings: vec![Vec2::ZERO; image.sheet.len()],
            image,
            last: None,
        })
    }

    #[wasm_bindgen(getter)]
    pub fn name(&self) -> String {
        self.image.name.to_owned()
    }

    pub fn edits(&self) -> Result<Vec<Ts<Edit>>> {
        let edits = self.image.edits.iter();
        edits.map(|edit| Ok(Ts::from_rust(edit)?)).collect()
    }

    /// Draws it on to a point of the ground.
    pub fn extend(&mut self, x: f64, y: f64) {
        let to = DVec2::new(x, y);
        let from = self.last.replace(to).unwrap_or(to);
        let along = to - from;
        let sheet = self.image.sheet;
        let texel = sheet.spacing.max_element();
        let radius = self.brush.radius.max(texel);
        let reach = radius + texel;
        for index in sheet.within(from.min(to) - reach, from.max(to) + reach) {
            let offset = sheet.place(index) - from;
            let share = offset.dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
            let distance = offset.distance(share.clamp(0.0, 1.0) * along);
            let cover = match self.brush.kind {
                BrushKind::Land => (0.5 + (radius - distance) / texel).clamp(0.0, 1.0),
                BrushKind::Ground => eased(1.0 - distance / radius),
                BrushKind::Comb => eased(2.0 * (1.0 - distance / radius)),
            } as f32;
            self.cover[index] = self.cover[index].max(cover);
            self.headings[index] += cover * cover * along.as_vec2();
        }
    }

    #[wasm_bindgen(js_name = toPng)]
    pub fn to_png(&self, is_draft: bool) -> Result<Vec<u8>> {
        let Image { sheet, color, .. } = self.image;
        sheet.to_png(color, is_draft, |index| self.texel(index))
    }

    fn texel(&self, index: usize) -> Vec4 {
        let old = self.image.texels[index];
        let cover = self.cover[index];
        let share = self.brush.strength / self.image.full_scale;
        match (self.brush.kind, self.brush.is_reversed) {
            (BrushKind::Land, false) => old.max(Vec4::splat(cover)),
            (BrushKind::Land, true) => old.min(Vec4::splat(1.0 - cover)),
            (BrushKind::Ground, false) => old + share * cover,
            (BrushKind::Ground, true) => old - share * cover,
            (BrushKind::Comb, true) => old.with_w(old.w * (1.0 - cover)),
            (BrushKind::Comb, false) => {
                let Some(heading) = self.headings[index].try_normalize() else {
                    return old;
                };
                let opacity = old.w.lerp(1.0, cover);
                let color = old.xy().lerp(0.5 + 0.5 * share * heading, cover / opacity);
                color.extend(0.5).extend(opacity)
            }
        }
    }
}

fn eased(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

fn size_of(field: &Field) -> UVec2 {
    UVec2::new(field.shape()[1] as u32, field.shape()[0] as u32)
}

fn new_size(recipe: &Recipe) -> UVec2 {
    recipe.grid.footprint().coarsened(MAX_SIDE).size().xy()
}

/// The entry of `list` that has `name` under `key`, or else the index of a new one.
fn index_in(list: &Json, key: &str, name: &str) -> usize {
    let entries = list.as_array().map_or(&[][..], Vec::as_slice);
    let found = entries.iter().position(|entry| entry[key] == name);
    found.unwrap_or(entries.len())
}

fn land(recipe: &Recipe, tree: &Json) -> Image {
    let index = index_in(&tree["obstacle"], "mask", LAND);
    let old = match recipe.obstacles.get(index) {
        Some(Obstacle::Mask(mask)) => Some(mask.field()),
        _ => None,
    };
    let size = old.map_or(new_size(recipe), size_of);
    let sheet = Sheet::new(&recipe.grid.footprint(), size, false);
    let texel = |at: usize| Vec4::splat(old.map_or(0.0, |field| field.values()[at]));
    Image {
        name: LAND,
        color: ExtendedColorType::L8,
        sheet,
        texels: (0..sheet.len()).map(texel).collect(),
        full_scale: 1.0,
        edits: vec![Edit::new(
            json!(["obstacle", index]),
            json!({ "mask": LAND }),
        )],
    }
}

/// A copy of the terrain takes its place. With none, it starts from what the water stands on.
fn ground(recipe: &Recipe, tree: &Json, brush: Brush) -> Result<Image> {
    let footprint = recipe.grid.footprint();
    let table = &tree["terrain"];
    let is_on_corners = table["samples"] == "corners" || table.get("mesh").is_some();
    let own_size = recipe.terrain.as_ref().map(|it| size_of(it.field()));
    let size = own_size
        .unwrap_or_default()
        .max(new_size(recipe).max(UVec2::splat(2)));
    let sheet = Sheet::new(&footprint, size, is_on_corners);
    let terrain = match &recipe.terrain {
        Some(heights) => Some(eddyline::Terrain::new(heights, &footprint)?),
        None => recipe.build_terrain()?,
    };

    let mut edits = Vec::new();
    let flat = match (&recipe.river, &recipe.ocean.coast) {
        (Some(_), _) => 0.0,
        (None, Some(coast)) => coast.level - recipe.ocean.depth.unwrap_or(10.0),
        (None, None) => -f64::from(brush.strength) / 2.0,
    };
    let is_flow = recipe.river.is_none() && recipe.ocean.coast.is_none();
    if terrain.is_none() && is_flow {
        let flooded = json!({ "water_level": 0 });
        edits.push(Edit::new(
            json!(["obstacle", recipe.obstacles.len()]),
            flooded,
        ));
    }

    let [least, most] = terrain.as_ref().map_or([flat; 2], |it| it.range());
    let change = f64::from(brush.strength);
    let needed = match brush.is_reversed {
        true => [least - change, most],
        false => [least, most + change],
    };
    // While the range holds, what the brush leaves alone keeps its very codes. So a new one has room to spare.
    let old: Option<[f64; 2]> = serde_json::from_value(table["range"].clone()).ok();
    let [low, high] = old
        .filter(|old| old[0] <= needed[0] && needed[1] <= old[1])
        .unwrap_or([(least - 4.0 * change).floor(), (most + 4.0 * change).ceil()]);
    let mut keys = json!({ "height_map": GROUND, "range": [low, high] });
    if is_on_corners {
        keys["samples"] = "corners".into();
    }
    edits.push(Edit::new(json!(["terrain"]), keys));

    let texel = |at: usize| {
        let height = terrain
            .as_ref()
            .map_or(flat, |it| it.height_at(sheet.place(at)));
        Vec4::splat(((height - low) / (high - low)) as f32)
    };
    Ok(Image {
        name: GROUND,
        color: ExtendedColorType::L16,
        sheet,
        texels: (0..sheet.len()).map(texel).collect(),
        full_scale: (high - low) as f32,
        edits,
    })
}

fn combed(recipe: &Recipe, tree: &Json, brush: Brush) -> Image {
    let index = index_in(&tree["flow"]["paint"], "path", COMBED);
    let old = recipe.flow.paint.get(index);
    let size = old.map_or(new_size(recipe), |paint| size_of(paint.velocity.field()));
    let sheet = Sheet::new(&recipe.grid.footprint(), size, false);
    let old_scale = old.and_then(|paint| paint.strength).unwrap_or(1.0) as f32;
    let full_scale = old_scale.max(brush.strength.ceil());
    let texel = |at: usize| {
        let Some(paint) = old else {
            return Vec4::new(0.5, 0.5, 0.5, 0.0);
        };
        let field = paint.velocity.field();
        let velocity = Vec2::from_slice(&field.values()[at * field.channels()..]);
        let opacity = paint
            .opacity
            .as_ref()
            .map_or(1.0, |it| it.field().values()[at]);
        let color = 0.5 + 0.5 * velocity * old_scale / full_scale;
        color.extend(0.5).extend(opacity)
    };
    let key = |key: &str| json!(["flow", "paint", index, key]);
    Image {
        name: COMBED,
        color: ExtendedColorType::Rgba8,
        sheet,
        texels: (0..sheet.len()).map(texel).collect(),
        full_scale,
        edits: vec![
            Edit::new(key("path"), COMBED.into()),
            Edit::new(key("strength"), full_scale.into()),
        ],
    }
}
