//! WGSL into the other shading languages, through naga.

use naga::back::{glsl, hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::glsl_es::{self, Dialect};
use super::language::Language;
use super::source::TABLE;
use crate::Error;
use crate::Result;

/// WGSL is checked, and keeps its comments.
pub(in crate::bake) fn translate(wgsl: &str, language: Language) -> Result<String> {
    let with_constants = wgsl.replace(&format!("\n{TABLE} "), "\nconst ");
    let wgsl = if language == Language::Wgsl {
        wgsl
    } else {
        &with_constants
    };
    // GLSL is written only for an entry point, so it is lent one that only a fragment shader could
    // be.
    let source = if language == Language::Glsl {
        &format!("{wgsl}\n@fragment fn lent() {{ discard; }}")
    } else {
        wgsl
    };
    let module = naga::front::wgsl::parse_str(source)
        .map_err(|error| fault(error.emit_to_string(source)))?;
    let checked = Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module);
    let info = checked.map_err(|error| fault(error.emit_to_string(source)))?;
    let mut text = String::new();
    match language {
        Language::GlslEs => text = glsl_es::write(&module, &info, Dialect::WebGl)?,
        Language::Godot => text = glsl_es::write(&module, &info, Dialect::Godot)?,
        Language::Glsl => {
            let options = glsl::Options {
                version: glsl::Version::Desktop(450),
                ..Default::default()
            };
            let entry = glsl::PipelineOptions {
                shader_stage: naga::ShaderStage::Fragment,
                entry_point: "lent".to_owned(),
                multiview: None,
            };
            let writer = glsl::Writer::new(
                &mut text,
                &module,
                &info,
                &options,
                &entry,
                Default::default(),
            );
            writer
                .and_then(|mut writer| writer.write())
                .map_err(fault)?;
            text.truncate(text.rfind("void main()").unwrap_or(text.len()));
        }
        Language::Hlsl | Language::Unity | Language::Unreal => {
            let options = hlsl::Options {
                force_loop_bounding: false,
                restrict_indexing: false,
                ..Default::default()
            };
            hlsl::Writer::new(&mut text, &options, &Default::default())
                .write(&module, &info, None)
                .map_err(fault)?;
            // Braces would have to fill the padding, which only a buffer needs.
            let is_padding = |line: &str| {
                line.starts_with("    int _pad") || line.starts_with("    int _end_pad")
            };
            text = text
                .lines()
                .filter(|line| !is_padding(line))
                .map(with_braces)
                .collect();
        }
        Language::Metal => {
            let options = msl::Options {
                lang_version: (2, 0),
                force_loop_bounding: false,
                ..Default::default()
            };
            text = msl::write_string(&module, &info, &options, &Default::default())
                .map_err(fault)?
                .0;
        }
        Language::Wgsl => text = wgsl.to_owned(),
    }
    Ok(text)
}

/// Puts `prefix` and `part` before each name that naga has made up for its HLSL or Metal, since those are the same
/// in every file.
pub(in crate::bake) fn with_own_helpers(
    text: String,
    language: Language,
    prefix: &str,
    part: &str,
) -> String {
    const STARTS: [&str; 6] = [
        "naga_",
        "type_",
        "Construct",
        "ret_",
        "ZeroValue",
        "DefaultConstructible",
    ];
    if !matches!(
        language,
        Language::Hlsl | Language::Unity | Language::Unreal | Language::Metal
    ) {
        return text;
    }
    let is_helper = |word: &str| {
        !word.starts_with(&format!("{prefix}_"))
            && STARTS.iter().any(|start| word.starts_with(start))
    };
    super::source::renamed(&text, &|word| {
        if is_helper(word) {
            format!("{prefix}_{part}_own_{word}")
        } else {
            word.to_owned()
        }
    })
}

/// naga builds an HLSL constant by calling functions, which glslang takes for recursion. Braces
/// need no call.
fn with_braces(line: &str) -> String {
    if !line.starts_with("static const ") {
        return format!("{line}\n");
    }
    let mut text = String::new();
    let mut closers = Vec::new();
    for piece in line.split_inclusive(['(', ')', ' ']) {
        if piece.starts_with("Construct") && piece.ends_with('(') {
            text.push('{');
            closers.push('}');
        } else if let Some(inside) = piece.strip_suffix(')') {
            text += inside;
            text.extend(closers.pop());
        } else {
            text += piece;
            closers.extend(piece.ends_with('(').then_some(')'));
        }
    }
    text + "\n"
}

pub(super) fn fault(problem: impl std::fmt::Display) -> Error {
    Error::Gpu(format!("cannot export the shader: {problem}"))
}
