//! Every shader through naga, with no device.

use std::collections::BTreeSet;
use std::path::Path;

use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::flow::{gpu as flow, solver::gpu::plan as solver};
use crate::gpu::{Chunk, Domain, Fixed, Layout, Scale, Shader, Tile, texture};
use crate::ocean::coast::gpu as coast;
use crate::{noise::gpu as noise, ocean::gpu as ocean, particles::gpu as particles};

static KERNELS: &[&Shader] = &[
    #[cfg(feature = "benchmark")]
    &crate::proof::limits::SHADER,
    &noise::SHADER,
    &flow::SHADER,
    &solver::SHADER,
    &particles::SHADER,
    &crate::river::gpu::SHADER,
    &ocean::SURFACE,
    &ocean::transform::SHADER,
    &coast::SHADER,
    &texture::SHADER,
];

fn validated(source: &str) -> naga::Module {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let outcome = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    outcome
        .map(|_| module)
        .unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)))
}

fn sources(folder: &str) -> Vec<String> {
    let entries = std::fs::read_dir(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("shaders")
            .join(folder),
    )
    .unwrap();
    entries
        .map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap())
        .collect()
}

#[test]
fn each_library_file_is_valid_alone_and_binds_nothing() {
    for source in sources("lib") {
        let module = validated(&source);
        assert!(module.global_variables.is_empty() && module.entry_points.is_empty());
    }
    validated(crate::wgsl::ALL);
    assert!(
        sources("lib")
            .iter()
            .all(|source| crate::wgsl::ALL.contains(source))
    );
}

#[cfg(feature = "benchmark")]
#[test]
fn every_kernel_file_is_part_of_a_valid_shader() {
    assert!(
        KERNELS
            .iter()
            .all(|shader| !validated(shader.source).entry_points.is_empty())
    );
    for source in sources("kernels") {
        assert!(
            KERNELS.iter().any(|shader| shader.source.contains(&source)),
            "unused: {}",
            source.lines().next().unwrap()
        );
    }
}

#[test]
fn no_shader_calls_the_gpus_own_trigonometry() {
    use naga::MathFunction::{Atan2, Cos, Sin, Tan};
    for module in KERNELS.iter().map(|shader| validated(shader.source)) {
        let functions = module
            .functions
            .iter()
            .map(|it| it.1)
            .chain(module.entry_points.iter().map(|it| &it.function));
        let mut expressions = functions.flat_map(|function| function.expressions.iter());
        assert!(!expressions.any(|(_, it)| matches!(
            it,
            naga::Expression::Math {
                fun: Sin | Cos | Tan | Atan2,
                ..
            }
        )));
    }
}

#[test]
fn every_struct_that_the_host_fills_has_nagas_offsets() {
    let layouts = [
        Chunk::layout(),
        Tile::layout(),
        texture::Texels::layout(),
        Fixed::layout(),
        Scale::layout(),
        Domain::layout(),
        noise::Octave::layout(),
        noise::PerlinDrift::layout(),
        noise::Draws::layout(),
        noise::NoiseParameters::layout(),
        flow::tables::Vortex::layout(),
        flow::tables::Edge::layout(),
        flow::tables::Solid::layout(),
        flow::tables::Anchor::layout(),
        flow::layers::Voxels::layout(),
        flow::layers::Weight::layout(),
        flow::layers::Blob::layout(),
        flow::tables::Map::layout(),
        flow::tables::FlowParameters::layout(),
        solver::Sweep::layout(),
        particles::uniforms::Physics::layout(),
        particles::uniforms::Terrain::layout(),
        particles::uniforms::Emitter::layout(),
        particles::uniforms::Emission::layout(),
        crate::river::gpu::layout::RiverParameters::layout(),
        ocean::WavePhase::layout(),
        ocean::WaveShape::layout(),
        ocean::Sinusoid::layout(),
        crate::ocean::gpu::grid::WaveNow::layout(),
        ocean::Replay::layout(),
        ocean::Patch::layout(),
        ocean::OceanParameters::layout(),
        ocean::transform::Mode::layout(),
        ocean::transform::Evolution::layout(),
        coast::CoastLattice::layout(),
        coast::CoastConditions::layout(),
        coast::CoastFrame::layout(),
    ];
    let mut checked = BTreeSet::new();
    for module in KERNELS.iter().map(|shader| validated(shader.source)) {
        let filled = |space| {
            matches!(
                space,
                naga::AddressSpace::Uniform
                    | naga::AddressSpace::Storage {
                        access: naga::StorageAccess::LOAD
                    }
            )
        };
        let mut pending: Vec<_> = module
            .global_variables
            .iter()
            .filter(|it| filled(it.1.space))
            .map(|it| it.1.ty)
            .collect();
        // These are read word by word.
        let is_scenery = |kind: &naga::Type| {
            matches!(
                kind.name.as_deref(),
                Some("Vortex" | "Edge" | "Solid" | "Anchor" | "Weight" | "Blob" | "Sinusoid")
            )
        };
        pending.extend(
            module
                .types
                .iter()
                .filter(|it| is_scenery(it.1))
                .map(|it| it.0),
        );
        while let Some(kind) = pending.pop().map(|handle| &module.types[handle]) {
            match &kind.inner {
                naga::TypeInner::Array { base, .. } => pending.push(*base),
                naga::TypeInner::Struct { members, span } => {
                    let name = kind.name.as_deref().unwrap();
                    let Layout { name, size, fields } = layouts
                        .iter()
                        .find(|it| it.name == name)
                        .unwrap_or_else(|| panic!("{name} has no twin"));
                    let theirs: Vec<_> = members
                        .iter()
                        .map(|it| (it.name.as_deref().unwrap(), it.offset as usize))
                        .collect();
                    let ours: Vec<_> = fields
                        .iter()
                        .copied()
                        .filter(|field| !field.0.starts_with('_'))
                        .collect();
                    assert_eq!((ours, *size), (theirs, *span as usize), "{name}");
                    checked.insert(*name);
                    pending.extend(members.iter().map(|member| member.ty));
                }
                _ => {}
            }
        }
    }
    assert_eq!(checked.len(), layouts.len());
}
