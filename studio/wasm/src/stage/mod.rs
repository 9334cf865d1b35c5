//! A project, built and moving: on WebGPU, or else as a plan that the CPU draws.

mod canvas;
mod draft;
mod plan;
mod readings;
mod summary;
mod viewport;

use canvas::Canvas;
use eddyline::Result as Built;
use js_sys::Promise;
use plan::{Plan, PlanPicture};
use serde::Deserialize;
use summary::{Part, Summary};
use tsify::{Ts, Tsify};
use viewport::Pose;
use wasm_bindgen::prelude::*;

use crate::device::Device;
use crate::drawing::model::Model;
use crate::drawing::overlay::Overlay;
use crate::drawing::painter::Shot;
use crate::drawing::scene::Scene;
use crate::problem::{Problem, Result};
use crate::project::Project;

#[derive(Clone, Copy, Deserialize, Tsify)]
#[serde(rename_all = "lowercase")]
pub enum Tint {
    None,
    Depth,
    Speed,
}

#[derive(Deserialize, Tsify)]
pub struct Frame {
    pose: Pose,
    time: f64,
    lines: bool,
    tint: Tint,
    /// In pixels.
    size: [u32; 2],
}

impl From<Frame> for Shot {
    fn from(frame: Frame) -> Self {
        Self {
            camera: frame.pose.into(),
            time: frame.time,
            lines: frame.lines,
            overlay: match frame.tint {
                Tint::None => Overlay::None,
                Tint::Depth => Overlay::Depth,
                Tint::Speed => Overlay::Speed,
            },
            size: frame.size,
        }
    }
}

enum Picture {
    Scene(Box<Scene>),
    Plan(Box<Plan>),
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Stage {
    canvas: Option<Canvas>,
    shown: Option<(Model, Picture)>,
}

#[wasm_bindgen]
impl Stage {
    /// One that draws plans.
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[wasm_bindgen(js_name = onCanvas)]
    pub fn on_canvas(device: &Device, canvas: web_sys::OffscreenCanvas) -> Result<Stage> {
        Ok(Self {
            canvas: Some(Canvas::new(device, canvas)?),
            shown: None,
        })
    }

    /// With no `part`, or one that the recipe lacks, it shows the main one.
    pub fn build(&mut self, project: &mut Project, part: Option<Ts<Part>>) -> Result<Ts<Summary>> {
        self.clear();
        let recipe = project.recipe()?;
        let part = part.map(|part| part.to_rust()).transpose()?;
        let part = part.filter(|part| Part::all_of(&recipe).contains(part));
        let model = Model::new(&recipe, part.map(Into::into))?;
        let (picture, summary) = match &self.canvas {
            Some(canvas) => {
                let scene = Scene::new(&canvas.painter, &model, canvas.detail())?;
                let summary = Summary::new(&model, Some(&scene.layers))?;
                (Picture::Scene(scene.into()), summary)
            }
            None => {
                let plan = recipe.locate(Plan::new(&model))?;
                (Picture::Plan(plan.into()), Summary::new(&model, None)?)
            }
        };
        self.shown = Some((model, picture));
        Ok(Ts::from_rust(&summary)?)
    }

    /// Follows a change quickly and roughly, with the water running on. Gives false if only a build can.
    pub fn draft(&mut self, project: &mut Project) -> Result<bool> {
        let recipe = project.recipe()?;
        let Some((model, picture)) = &mut self.shown else {
            return Ok(false);
        };
        let Some(next) = recipe.locate(draft::model(model, &recipe))? else {
            return Ok(false);
        };
        let followed: Built<()> = match (picture, &self.canvas) {
            (Picture::Scene(scene), Some(canvas)) => draft::scene(canvas, scene, model, &next),
            (Picture::Plan(plan), _) => plan.follow(model, &next),
            _ => Ok(()),
        };
        recipe.locate(followed)?;
        *model = next;
        Ok(true)
    }

    /// Draws on the canvas or, if there is none, gives the plan.
    pub fn draw(&mut self, frame: Ts<Frame>) -> Result<Option<PlanPicture>> {
        let shot = frame.to_rust()?.into();
        match (&mut self.shown, &mut self.canvas) {
            (Some((_, Picture::Scene(scene))), Some(canvas)) => {
                canvas.draw(scene, shot).map(|()| None)
            }
            (Some((model, Picture::Plan(plan))), _) => Ok(Some(plan.draw(model, shot)?)),
            _ => Err(Problem::new("there is no scene")),
        }
    }

    /// The water at points of the ground, which are pairs of numbers. A river is as it was last drawn.
    #[wasm_bindgen(unchecked_return_type = "Promise<Reading[]>")]
    pub fn read(&self, points: Vec<f64>, time: f64) -> Result<Promise> {
        let (model, picture) = self
            .shown
            .as_ref()
            .ok_or(Problem::new("there is no scene"))?;
        let mut model = model.clone();
        let mut arriving = None;
        match picture {
            Picture::Scene(scene) => {
                arriving = scene.runs.river.as_ref().map(|it| it.running.read_async());
            }
            Picture::Plan(plan) => model.water = plan.water()?.or(model.water),
        }
        Ok(wasm_bindgen_futures::future_to_promise(async move {
            if let Some(water) = arriving {
                model.water = Some(water.await.map_err(Problem::from)?);
            }
            let readings = readings::at(&model, bytemuck::cast_slice(&points), time);
            let readings = readings.map_err(Problem::from)?.into_iter();
            let each = readings.map(|it| Ts::from_rust(&it).map(JsValue::from));
            let list: std::result::Result<js_sys::Array, _> = each.collect();
            Ok(list.map_err(Problem::from)?.into())
        }))
    }

    /// Frees the scene's memory.
    pub fn clear(&mut self) {
        self.shown = None;
    }
}
