//! The names of types, and the values that need no computing.
//!
//! For Godot, a matrix that is not square is the top left corner of a `mat4` of zeros.

use naga::{
    ArraySize, Handle, ImageDimension, Literal, Module, Scalar, ScalarKind, StructMember, Type,
    TypeInner, VectorSize,
};

use super::{Dialect, unsupported};
use crate::Result;

/// WGSL allows these as a member's name, and GLSL or Godot does not.
const RESERVED: [&str; 12] = [
    "fixed", "flat", "half", "in", "input", "length", "long", "out", "output", "sample", "short",
    "source",
];

#[derive(Clone, Copy)]
pub(super) struct Types<'a> {
    pub module: &'a Module,
    pub dialect: Dialect,
}

impl<'a> Types<'a> {
    pub(super) fn inner(self, kind: Handle<Type>) -> &'a TypeInner {
        &self.module.types[kind].inner
    }

    pub(super) fn name(self, kind: Handle<Type>) -> Result<String> {
        match &self.module.types[kind] {
            Type {
                name: Some(name),
                inner: TypeInner::Struct { .. },
            } => Ok(name.clone()),
            Type { inner, .. } => self.spell(inner),
        }
    }

    /// The name of any type but a struct.
    pub(super) fn spell(self, inner: &TypeInner) -> Result<String> {
        Ok(match *inner {
            TypeInner::Scalar(scalar) => numbers(scalar, None),
            TypeInner::Vector { size, scalar } => numbers(scalar, Some(size)),
            TypeInner::Matrix { .. } if self.is_padded(inner) => "mat4".to_owned(),
            TypeInner::Matrix { columns, rows, .. } if columns == rows => {
                format!("mat{}", rows as u8)
            }
            TypeInner::Matrix { columns, rows, .. } => {
                format!("mat{}x{}", columns as u8, rows as u8)
            }
            TypeInner::Array {
                base,
                size: ArraySize::Constant(len),
                ..
            } => format!("{}[{len}]", self.name(base)?),
            TypeInner::Image {
                dim: ImageDimension::D2,
                ..
            } => "sampler2D".to_owned(),
            TypeInner::Image {
                dim: ImageDimension::D3,
                ..
            } => "sampler3D".to_owned(),
            _ => return Err(unsupported(inner)),
        })
    }

    pub(super) fn declare(self, kind: Handle<Type>, name: &str) -> Result<String> {
        let kind = self.name(kind)?;
        let (item, len) = kind.split_at(kind.find('[').unwrap_or(kind.len()));
        Ok(format!("{item} {name}{len}"))
    }

    pub(super) fn is_padded(self, inner: &TypeInner) -> bool {
        self.dialect == Dialect::Godot
            && matches!(inner, TypeInner::Matrix { columns, rows, .. } if columns != rows)
    }

    /// A value of this type, from the text of its parts.
    pub(super) fn compose(self, kind: Handle<Type>, mut parts: Vec<String>) -> Result<String> {
        let inner = self.inner(kind);
        if let TypeInner::Matrix { rows, .. } = *inner
            && self.is_padded(inner)
        {
            parts = parts.iter().map(|column| widened(column, rows)).collect();
            parts.resize(4, "vec4(0.0)".to_owned());
        }
        let is_table = matches!(inner, TypeInner::Array { .. }) && parts.len() > 4;
        let separator = if is_table { ",\n    " } else { ", " };
        self.constructor(kind, &parts.join(separator))
    }

    fn constructor(self, kind: Handle<Type>, parts: &str) -> Result<String> {
        Ok(match self.is_braced(self.inner(kind)) {
            true => format!("{{{parts}}}"),
            false => format!("{}({parts})", self.name(kind)?),
        })
    }

    /// Godot takes an array of structs only in braces, and those only where a name is declared.
    pub(super) fn is_braced(self, inner: &TypeInner) -> bool {
        self.dialect == Dialect::Godot
            && matches!(*inner, TypeInner::Array { base, .. } if matches!(self.inner(base), TypeInner::Struct { .. }))
    }

    pub(super) fn zero(self, kind: Handle<Type>) -> Result<String> {
        let parts = match *self.inner(kind) {
            TypeInner::Scalar(scalar) => return Ok(zero(scalar).to_owned()),
            TypeInner::Vector { scalar, .. } | TypeInner::Matrix { scalar, .. } => {
                vec![zero(scalar).to_owned()]
            }
            TypeInner::Array {
                base,
                size: ArraySize::Constant(len),
                ..
            } => vec![self.zero(base)?; len.get() as usize],
            TypeInner::Struct { ref members, .. } => members
                .iter()
                .map(|member| self.zero(member.ty))
                .collect::<Result<_>>()?,
            ref other => return Err(unsupported(other)),
        };
        self.constructor(kind, &parts.join(", "))
    }
}

/// The type of one number, or of a vector of them.
pub(super) fn numbers(scalar: Scalar, size: Option<VectorSize>) -> String {
    let (alone, start) = match scalar.kind {
        ScalarKind::Bool => ("bool", "b"),
        ScalarKind::Sint | ScalarKind::AbstractInt => ("int", "i"),
        ScalarKind::Uint => ("uint", "u"),
        ScalarKind::Float | ScalarKind::AbstractFloat => ("float", ""),
    };
    size.map_or(alone.to_owned(), |size| format!("{start}vec{}", size as u8))
}

fn zero(scalar: Scalar) -> &'static str {
    match scalar.kind {
        ScalarKind::Bool => "false",
        ScalarKind::Sint | ScalarKind::AbstractInt => "0",
        ScalarKind::Uint => "0u",
        ScalarKind::Float | ScalarKind::AbstractFloat => "0.0",
    }
}

pub(super) fn literal(literal: Literal, dialect: Dialect) -> Result<String> {
    // Godot passes a number on with 14 decimal places, which hold all the digits of any above this.
    const GODOT_MIN: f32 = 1e-5;
    let text = match literal {
        Literal::F32(value)
            if dialect == Dialect::Godot && value != 0.0 && value.abs() < GODOT_MIN =>
        {
            // To divide by a power of two is exact, and is allowed in a constant.
            let divisor = (-value.abs().log2().floor()).min(126.0).exp2();
            format!("({:?} / {divisor:?})", value * divisor)
        }
        Literal::Bool(value) => value.to_string(),
        Literal::I32(value) => value.to_string(),
        Literal::U32(value) => format!("{value}u"),
        Literal::F32(value) => format!("{value:?}"),
        other => return Err(unsupported(other)),
    };
    Ok(if text.starts_with('-') {
        format!("({text})")
    } else {
        text
    })
}

/// A vector of `size` floats, with zeros after it to make four.
pub(super) fn widened(vector: &str, size: VectorSize) -> String {
    match size {
        VectorSize::Quad => vector.to_owned(),
        _ => format!("vec4({vector}{})", ", 0.0".repeat(4 - size as usize)),
    }
}

/// The first `size` floats of four.
pub(super) fn narrowed(vector: &str, size: VectorSize) -> String {
    match size {
        VectorSize::Quad => vector.to_owned(),
        _ => format!("{vector}.{}", &"xyz"[..size as usize]),
    }
}

pub(super) fn member_name(member: &StructMember) -> String {
    let name = member.name.as_deref().unwrap_or_default();
    let mark = if RESERVED.contains(&name) { "_" } else { "" };
    format!("{name}{mark}")
}
