//! HLSL for the nodes of Unity's and Unreal's material graphs. Each function takes a place in the engine's
//! world, and gives its results as `out` parameters, on the engine's axes and in its units.

use super::language::Language;
use crate::Recipe;
use crate::bake::Subject;

/// What differs between the two engines.
struct Graph {
    /// What ends each function's name.
    suffix: &'static str,
    /// What turns a vector of ours into theirs, and back.
    turn: &'static str,
    units_in_a_metre: &'static str,
    /// The coast's texture as a parameter, and as an argument.
    coast: [&'static str; 2],
}

const UNITY: Graph = Graph {
    suffix: "float",
    turn: " * float3(1.0, 1.0, -1.0)",
    units_in_a_metre: "1.0",
    coast: [", UnityTexture2D Coast", ", Coast.tex"],
};

const UNREAL: Graph = Graph {
    suffix: "unreal",
    turn: ".xzy",
    units_in_a_metre: "100.0",
    coast: [", Texture2D Coast", ", Coast"],
};

/// Those of one part of `recipe`. Other languages have none.
pub(super) fn of_part(language: Language, recipe: &Recipe, part: Subject, prefix: &str) -> String {
    let graph = match language {
        Language::Unity => UNITY,
        Language::Unreal => UNREAL,
        _ => return String::new(),
    };
    let Graph { turn, .. } = graph;
    let units = graph.units_in_a_metre;
    let is_volume = recipe.grid.dimensions() == 3;
    let place = if is_volume { "place" } else { "place.xz" };
    let in_space = |[first, second, third]: [char; 3]| match is_volume {
        true => format!("found.{first}{second}{third}"),
        false => format!("float3(found.{first}, 0.0, found.{second})"),
    };
    let length = if is_volume { 3 } else { 2 };
    match part {
        Subject::Noise => super::noises(recipe)
            .map(|(name, spec)| {
                let time = if spec.evolve > 0.0 { ", Time" } else { "" };
                graph.function(
                    &format!("{prefix}_{name}"),
                    ", out float Value, out float3 Gradient",
                    &[
                        format!("float{} found = {prefix}_{name}({place}{time})", length + 1),
                        "Value = found.x".to_owned(),
                        format!("Gradient = {}{turn} / {units}", in_space(['y', 'z', 'w'])),
                    ],
                )
            })
            .collect(),
        Subject::Flow => graph.function(
            &format!("{prefix}_flow"),
            ", out float3 Velocity",
            &[
                format!("float{length} found = {prefix}_flow({place}, Time)"),
                format!("Velocity = {}{turn} * {units}", in_space(['x', 'y', 'z'])),
            ],
        ),
        _ => {
            let [parameter, coast] = recipe.ocean.coast.as_ref().map_or([""; 2], |_| graph.coast);
            let results =
                "out float3 Displacement, out float3 Normal, out float3 Velocity, out float Foam";
            let function = |name: &str| {
                graph.function(
                    &format!("{prefix}_{name}"),
                    &format!("{parameter}, {results}"),
                    &[
                        format!("{prefix}_Surface found = {prefix}_{name}(place.xz, Time{coast})"),
                        format!("Displacement = found.displacement{turn} * {units}"),
                        format!("Normal = found.normal{turn}"),
                        format!("Velocity = found.velocity{turn} * {units}"),
                        "Foam = found.foam".to_owned(),
                    ],
                )
            };
            function("ocean") + &function("water")
        }
    }
}

impl Graph {
    fn function(&self, name: &str, parameters: &str, statements: &[String]) -> String {
        let Self { suffix, turn, .. } = self;
        let body: String = statements.iter().map(|it| format!("    {it};\n")).collect();
        format!(
            "\nvoid {name}_{suffix}(float3 Position, float Time{parameters})\n{{\n    \
             float3 place = Position{turn} / {};\n{body}}}\n",
            self.units_in_a_metre
        )
    }
}

/// `text`, so that a graph whose nodes all include it gets it once.
pub(in crate::bake) fn guarded(language: Language, text: String) -> String {
    match language {
        Language::Unity => {
            let guard = format!("EDDYLINE_{:08X}", crc32fast::hash(text.as_bytes()));
            format!("#ifndef {guard}\n#define {guard}\n\n{text}\n#endif\n")
        }
        Language::Unreal => format!("#pragma once\n\n{text}"),
        _ => text,
    }
}
