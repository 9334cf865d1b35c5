//! The parts of an encoding that none of a bake's files has a use for.

use std::path::Path;

use super::Notes;
use crate::formats::{Encoding, Engine, extension};

/// What a file holds, as far as an encoding goes.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::bake) enum Content {
    /// A velocity of this many dimensions.
    Flow(usize),
    /// Positions, displacements or normals.
    Vectors,
    Scalars,
    /// Scalars beside a flow, which keep a texel format of their own.
    Companion,
}

pub(in crate::bake) struct File<'a> {
    pub path: &'a Path,
    pub content: Content,
}

impl File<'_> {
    fn is(&self, formats: &[&str]) -> bool {
        formats.contains(&extension(self.path).as_str())
    }

    /// Whether it has the axes of glTF, whatever the engine.
    fn is_fixed(&self) -> bool {
        self.is(&["npy", "glb"])
    }

    /// Which of the three stored parts of a vector it has a use for.
    fn parts(&self) -> [bool; 3] {
        match self.content {
            _ if self.is_fixed() => [false; 3],
            // Unity's second axis is up.
            Content::Flow(2) if self.is(&["vf"]) => [true, false, true],
            Content::Flow(dimensions) => [true, true, dimensions == 3],
            Content::Vectors => [true; 3],
            Content::Scalars | Content::Companion => [false; 3],
        }
    }
}

pub(in crate::bake) fn encoding(files: &[File], encoding: &Encoding) -> Vec<String> {
    let any = |holds: &dyn Fn(&File) -> bool| files.iter().any(holds);
    let is_container = |file: &File| file.is(&["ktx2", "dds"]);
    let is_flow = |file: &File| matches!(file.content, Content::Flow(_));
    let is_flipped = encoding.flip != [false; 3];
    let mut notes = Notes::default();
    notes.add_if(
        (encoding.engine.is_some() || is_flipped) && any(&|file| file.is_fixed()),
        ".npy and .glb are always on glTF's axes, in metres, whatever `encoding.engine` and `encoding.flip` say",
    );
    notes.add_if(
        encoding.engine.is_some() && files.is_empty(),
        "`encoding.engine` has no effect on a preview; name a file with `request.outputs`",
    );
    let is_explained = !files.is_empty() && files.iter().all(File::is_fixed);
    for part in (0..3).filter(|&part| encoding.flip[part]) {
        notes.add_if(
            !is_explained && !any(&|file| file.parts()[part]),
            format_args!(
                "`encoding.flip[{part}]` has no effect, since no file holds that part of a vector"
            ),
        );
    }
    notes.add_if(
        (encoding.format.is_some() || encoding.mipmaps) && !any(&is_container),
        "`encoding.format` and `encoding.mipmaps` are for .ktx2 and .dds",
    );
    notes.add_if(
        encoding.format.is_some()
            && any(&is_container)
            && !any(&|file| is_container(file) && file.content != Content::Companion),
        "`encoding.format` is for the flow itself, and has no effect on `request.maps`",
    );
    notes.add_if(
        encoding.deep.is_some() && !any(&|file| file.is(&["png"])),
        "`encoding.deep` is for a .png that is not a preview",
    );
    notes.add_if(
        encoding.signed.is_some()
            && !any(&|file| is_flow(file) && file.is(&["png", "exr", "ktx2", "dds"])),
        "`encoding.signed` is for a flow in an .exr, a .ktx2 or a .dds",
    );
    let has_flow_map =
        |format: &str| any(&|file| file.content == Content::Flow(2) && file.is(&[format]));
    notes.add_if(
        encoding.engine == Some(Engine::Threejs) && has_flow_map("dds"),
        "three.js turns a PNG over as it loads it, and cannot do that to a .dds; write a .ktx2",
    );
    notes.0
}
