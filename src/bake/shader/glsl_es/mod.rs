//! naga's form of a shader, as GLSL ES 3.00 or as Godot's shading language.
//!
//! naga's own GLSL is too new for both: it selects between integers with `mix`, which ES 3.00 lacks, and
//! has matrices that are not square, which Godot lacks. This writes only what eddyline's shaders use,
//! and refuses the rest.

mod expression;
mod function;
mod types;

use naga::valid::ModuleInfo;
use naga::{Module, TypeInner};

use self::expression::Scope;
use self::types::{Types, member_name};
use super::translate::fault;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    WebGl,
    Godot,
}

/// Positions are fixed point, which needs all 32 bits of an integer.
const PRECISIONS: &str = "precision highp float;\nprecision highp int;\n\
                          precision highp sampler2D;\nprecision highp sampler3D;\n\n";

/// The structs, constants and functions of `module`. A texture and its sampler become one argument.
pub(super) fn write(module: &Module, info: &ModuleInfo, dialect: Dialect) -> Result<String> {
    let types = Types { module, dialect };
    let mut text = match dialect {
        Dialect::WebGl => PRECISIONS.to_owned(),
        Dialect::Godot => String::new(),
    };
    for (_, kind) in module.types.iter() {
        if let (Some(name), TypeInner::Struct { members, .. }) = (&kind.name, &kind.inner) {
            text += &format!("struct {name} {{\n");
            for member in members {
                let declared = types.declare(member.ty, &member_name(member))?;
                text += &format!("    {declared};\n");
            }
            text += "};\n\n";
        }
    }
    let scope = Scope::of_module(types, info);
    for (_, constant) in module.constants.iter() {
        if let Some(name) = &constant.name {
            let declared = types.declare(constant.ty, name)?;
            text += &format!("const {declared} = {};\n", scope.whole(constant.init)?);
        }
    }
    for (handle, own) in module.functions.iter() {
        text += "\n";
        text += &function::write(types, own, &info[handle])?;
    }
    Ok(text)
}

fn unsupported(what: impl std::fmt::Debug) -> Error {
    fault(format_args!("GLSL ES has no form for {what:?}"))
}
