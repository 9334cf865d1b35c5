//! A project's files, in memory until all are made, and the textures and meshes that every engine gets.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Export;
use crate::bake::scene::{Body, Model, ripples};
use crate::formats::packing::{Packing, Scale};
use crate::formats::sink::Sink;
use crate::formats::{Encoding, Engine, exr, gltf, obj, png};
use crate::{Field, Result};

/// How an engine must import a texture.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// Numbers over the grid: no colour conversion, no compression, no mipmaps.
    Map,
    /// Numbers that repeat, with mipmaps.
    Tile,
    /// sRGB, with mipmaps.
    Color,
    /// 32-bit floats that are read one texel at a time.
    Table,
}

pub(super) struct Files {
    pub sink: Sink,
    engine: Engine,
    textures: RefCell<Vec<(String, Usage)>>,
    meshes: RefCell<Vec<String>>,
}

impl Files {
    pub(super) fn new(engine: Engine) -> Self {
        Self {
            sink: Sink::memory(),
            engine,
            textures: RefCell::default(),
            meshes: RefCell::default(),
        }
    }

    /// Whether the engine loads an image so that row zero is the bottom one.
    pub(super) fn has_bottom_row_first(&self) -> bool {
        matches!(self.engine, Engine::Threejs | Engine::Unity)
    }

    pub(super) fn add(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
        self.sink.write_bytes(path.as_ref(), contents.as_ref())
    }

    /// A picture of the ground is written as it is seen. Any other is turned so that it loads as it is.
    pub(super) fn add_texture(&self, path: &str, texels: &Field, usage: Usage) -> Result<()> {
        let is_turned = self.has_bottom_row_first() && matches!(usage, Usage::Tile | Usage::Table);
        let texels = if is_turned {
            &texels.upside_down()
        } else {
            texels
        };
        self.textures.borrow_mut().push((path.to_owned(), usage));
        match usage {
            Usage::Table => exr::write(&self.sink, path.as_ref(), texels),
            _ => png::write(&self.sink, path.as_ref(), texels),
        }
    }

    /// `folder/mesh.glb` or, since Unity reads no glTF, `folder/mesh.obj`.
    fn add_model(&self, folder: &str, Model { mesh, normals, .. }: &Model) -> Result<()> {
        let is_obj = self.engine == Engine::Unity;
        let path = format!("{folder}/mesh.{}", if is_obj { "obj" } else { "glb" });
        self.meshes.borrow_mut().push(path.clone());
        if is_obj {
            return obj::write_for_unity(&self.sink, path.as_ref(), mesh, normals);
        }
        gltf::write_at_zero(&self.sink, path.as_ref(), folder, mesh, normals)
    }

    pub(super) fn textures(&self) -> Vec<(String, Usage)> {
        self.textures.borrow().clone()
    }

    pub(super) fn meshes(&self) -> Vec<String> {
        self.meshes.borrow().clone()
    }

    pub(super) fn finish(self) -> BTreeMap<PathBuf, Vec<u8>> {
        let finished = self.sink.take_finished().into_iter();
        finished
            .map(|(path, bytes)| (path, bytes.unwrap_or_default()))
            .collect()
    }
}

impl Export<'_> {
    /// The meshes and the textures of the land, the solids and each water, each in a folder of its name.
    pub(super) fn add_models(&self) -> Result<()> {
        let Self { files, scene, .. } = self;
        if let Some(land) = &scene.land {
            files.add_model("land", &land.model)?;
            files.add_texture("land/color.png", &land.colors, Usage::Color)?;
        }
        if let Some(solids) = &scene.solids {
            files.add_model("solids", solids)?;
        }
        for body in &scene.bodies {
            let name = body.name();
            files.add_model(name, &body.model)?;
            files.add_texture(&format!("{name}/shore.png"), &body.shore, Usage::Map)?;
            files.add_texture(&format!("{name}/ripples.png"), &ripples()?, Usage::Tile)?;
            self.add_flow_map(body)?;
        }
        Ok(())
    }

    /// As `eddyline flow` writes it for this engine, so that either can take the other's place.
    fn add_flow_map(&self, body: &Body) -> Result<()> {
        let path = format!("{}/flow.png", body.name());
        let velocity = match &body.map {
            Some(map) => map.velocity(),
            None => Field::of_values(vec![1, 1], 2, vec![0.0; 2]),
        };
        if body
            .flow
            .as_ref()
            .is_some_and(|flow| flow.layers().curl.iter().any(|it| it.evolve > 0.0))
        {
            self.context.note(format_args!(
                "{path} is the flow at time zero, so its eddies keep their places"
            ));
        }
        let encoding = Encoding {
            engine: Some(self.request.engine),
            ..Encoding::default()
        };
        self.files
            .textures
            .borrow_mut()
            .push((path.clone(), Usage::Map));
        Packing::new("flow", Scale::Flow(full_speed(body)), &body.grid, encoding).write(
            &self.files.sink,
            path.as_ref(),
            &velocity,
        )
    }
}

/// What a full channel of its flow map stands for, in m/s.
pub(super) fn full_speed(body: &Body) -> f64 {
    body.flow.as_ref().map_or(1.0, crate::Flow::max_speed)
}
