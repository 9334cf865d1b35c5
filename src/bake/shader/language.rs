//! The shading languages, and which one a file's name and an engine ask for.

use std::path::Path;

use crate::formats::{Engine, extension};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::bake) enum Language {
    Wgsl,
    /// Version 4.50.
    Glsl,
    /// ES 3.00, with no `#version` line.
    GlslEs,
    Godot,
    Hlsl,
    /// HLSL, with functions for Shader Graph's Custom Function node.
    Unity,
    /// HLSL, with functions for a material's Custom node.
    Unreal,
    Metal,
}

impl Language {
    pub(super) const EXTENSIONS: [&str; 6] =
        ["wgsl", "glsl", "hlsl", "metal", "gdshaderinc", "ush"];

    /// `path` has one of the [extensions](Self::EXTENSIONS).
    pub(super) fn of(path: &Path, engine: Option<Engine>) -> Self {
        match (extension(path).as_str(), engine) {
            ("glsl", Some(Engine::Threejs)) => Self::GlslEs,
            ("glsl", _) => Self::Glsl,
            ("gdshaderinc", _) => Self::Godot,
            ("hlsl", Some(Engine::Unity | Engine::Crest)) => Self::Unity,
            ("ush", _) | ("hlsl", Some(Engine::Unreal)) => Self::Unreal,
            ("hlsl", _) => Self::Hlsl,
            ("metal", _) => Self::Metal,
            _ => Self::Wgsl,
        }
    }

    /// Whether it is the one that `engine` reads.
    pub(super) fn is_for(self, engine: Engine) -> bool {
        matches!(
            (self, engine),
            (Self::Wgsl, Engine::Bevy)
                | (Self::GlslEs, Engine::Threejs)
                | (Self::Godot, Engine::Godot)
                | (Self::Unity, Engine::Unity | Engine::Crest)
                | (Self::Unreal, Engine::Unreal)
        )
    }

    /// Whether its engine loads an image so that row zero is the bottom one.
    pub(super) fn has_bottom_row_first(self) -> bool {
        matches!(self, Self::GlslEs | Self::Unity)
    }
}
