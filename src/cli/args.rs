//! The commands and their flags.

use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};

use crate::bake::{Map, Subject};
use crate::formats::{Decoding, Encoding, Engine, PixelFormat};

/// Moving water and air for games: noise, flow maps, rivers, oceans and particles, on the GPU or on SIMD.
#[derive(Parser)]
#[command(name = "eddyline", version)]
pub(super) enum Command {
    /// Bake Perlin or cellular noise and its gradient: .png, .exr, .ktx2, .dds or .npy
    #[command(
        after_help = "Example: eddyline noise --size 512 --set noise.style=ridged \
             -o terrain.png --bits 16"
    )]
    Noise(NoiseArgs),
    /// Bake a flow map or a velocity field: .png, .exr, .ktx2, .dds, .fga, .vf or .npy
    #[command(
        after_help = "Example: eddyline flow river.toml -o river.png --engine \
             unity --preview river.gif"
    )]
    Flow(FlowArgs),
    /// Bake a river: a flow map in any of those formats, a .glb of its surface, or .npy
    #[command(
        after_help = "With neither --time nor --frames, it bakes the mean over time.\n\n\
             Example: eddyline river mountain.toml -o flow.png -o water.glb --map foam=foam.png \
             --preview river.png"
    )]
    River(RiverArgs),
    /// Bake a sea: an animated .glb, or .png, .exr, .ktx2, .dds or .npy; or save a solved .coast
    #[command(
        after_help = "Example: eddyline ocean --set ocean.loop=8 --size 64 -o \
             sea.glb --preview sea.png"
    )]
    Ocean(OceanArgs),
    /// Run particles through the flow: .npy or .ply
    #[command(
        after_help = "Example: eddyline particles smoke.toml --time 4 --frames 30 -o smoke.ply"
    )]
    Particles(BakeArgs),
    /// Open a live window, which reloads when the recipe or its images are saved
    #[cfg(feature = "view")]
    #[command(after_help = "Example: eddyline view river.toml --screenshot view.png")]
    View(ViewArgs),
    /// Write a commented starter recipe, and the schema that editors check it by
    #[command(after_help = "Example: eddyline new flow -o marsh.toml")]
    New {
        kind: Subject,
        /// Where to put it [default: KIND.toml]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Bake one of everything, with previews
    #[command(after_help = "Example: eddyline demo")]
    Demo {
        /// Where to put them
        #[arg(default_value = "demo")]
        dir: PathBuf,
    },
    /// Measure a flow map or a vector field, made here or not
    #[command(after_help = "Example: eddyline inspect river.png --recipe river.toml")]
    Inspect(InspectArgs),
    /// Turn a flow map or a vector field into another format, or another engine's
    #[command(
        after_help = "Example: eddyline convert river.png river.ktx2 --engine bevy --mipmaps"
    )]
    Convert(ConvertArgs),
    /// Write a flow map whose arrows show a wrong sign at a glance
    #[command(after_help = "Example: eddyline calibrate --engine unreal -o arrows.png")]
    Calibrate(CalibrateArgs),
    /// Export the shader functions, or a recipe's field: .wgsl, .glsl, .hlsl, .metal, .gdshaderinc or .ush
    #[command(after_help = "Example: eddyline shader classic-sea.toml -o sea.hlsl")]
    Shader(ShaderArgs),
    /// Write a scene that runs in Godot, three.js or Bevy, or its files for Unity or Unreal
    #[command(
        after_help = "Exporting again replaces what it wrote, and keeps each file that you have added or changed.\n\n\
             Example: eddyline export mountain.toml --engine godot -o mountain-godot"
    )]
    Export(ExportArgs),
    /// List the processor's instruction sets and the graphics adapters
    #[command(after_help = "Example: eddyline devices --json")]
    Devices(Format),
    /// Check every kernel on every back end against the f64 reference
    #[command(after_help = "Example: eddyline verify")]
    Verify(Format),
    /// Time every kernel: GPU against SIMD against the scalar reference
    #[command(
        after_help = "Example: eddyline bench --only \"noise 2D\" --sizes 256 --plot noise.svg"
    )]
    Bench(BenchArgs),
    /// Print the JSON Schema of a recipe
    #[command(after_help = "Example: eddyline schema > eddyline.schema.json")]
    Schema,
    /// Print a script that completes commands and flags in your shell
    #[command(after_help = "Example: eddyline completions bash > \
             ~/.local/share/bash-completion/completions/eddyline")]
    Completions { shell: clap_complete::Shell },
}

#[cfg(feature = "view")]
#[derive(Args)]
pub(super) struct ViewArgs {
    /// A TOML recipe. Without one, a good-looking default
    pub recipe: Option<PathBuf>,
    /// Which part of it; the keys 1 to 5 change this [default: its main part]
    #[arg(long, value_name = "PART")]
    pub show: Option<Subject>,
    /// Write one frame to this .png, and open no window
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// The window's size, or the screenshot's
    #[arg(long, value_name = "WxH", value_parser = numbers::<'x'>, default_value = "1280x800")]
    pub window: Numbers,
    /// The moment to start at [default: 0; for a screenshot of particles, 8]
    #[arg(long, value_name = "SECONDS")]
    pub time: Option<f64>,
    /// Start with streamlines or trails; the key L changes this
    #[arg(long)]
    pub lines: bool,
    /// Sets any recipe key. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
}

#[derive(Args)]
pub(super) struct BakeArgs {
    /// A TOML recipe. Without one, a good-looking default
    pub recipe: Option<PathBuf>,
    /// A file to write; its extension picks the format. May be repeated
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Samples: 1024, 1024x512 or 64x64x64
    #[arg(long, value_parser = numbers::<'x'>)]
    pub size: Option<Numbers>,
    /// Replaces the recipe's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Sets any recipe key, such as noise.octaves=6 or flow.curl[0].speed=2. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
    /// The moment to bake, or the start of a sequence [default: 0; for particles, 10 unless
    /// --frames is given]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub time: Option<f64>,
    /// Bake a sequence: a leading axis in .npy, and NAME_0000.png, NAME_0001.png and so on
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    pub frames: Option<u32>,
    /// Frames a second [default: 30, or what makes the frames span the recipe's loop]
    #[arg(long, value_name = "F")]
    pub fps: Option<f64>,
    /// Put a sequence of images into one flipbook, row by row
    #[arg(long, requires = "frames")]
    pub atlas: bool,
    /// Only these frames of the sequence, counted from 0, with the values and the names that they
    /// have in the whole
    #[arg(long, value_name = "FIRST-LAST", value_parser = numbers::<'-'>, requires = "frames", conflicts_with = "atlas")]
    pub frame_range: Option<Numbers>,
    /// Use these points, of shape (N, 2) or (N, 3), and not the grid. Particles start from them
    #[arg(long, value_name = "FILE.npy", conflicts_with = "region")]
    pub points: Option<PathBuf>,
    /// Only these samples of the grid
    #[arg(long, value_name = "X,Y,W,H", value_parser = numbers::<','>)]
    pub region: Option<Numbers>,
    /// Where to run. `auto` takes a hardware GPU where it pays; `gpu` takes software adapters too
    #[arg(long, value_enum, default_value_t = BackendName::Auto)]
    pub backend: BackendName,
    /// CPU threads [default: all]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1024))]
    pub threads: Option<u32>,
    /// A picture for a person: .png still, .gif moving. May be repeated
    #[arg(long, value_name = "FILE")]
    pub preview: Vec<PathBuf>,
    #[command(flatten)]
    pub encoding: EncodingArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Encoding")]
pub(super) struct EncodingArgs {
    /// Use this engine's signs, channels, axes and units
    #[arg(long, value_name = "NAME", ignore_case = true)]
    engine: Option<Engine>,
    /// Negate the first stored part of each vector: red
    #[arg(long)]
    flip_x: bool,
    /// Negate the second: green
    #[arg(long)]
    flip_y: bool,
    /// Negate the third, in a volume or an ocean's map: blue
    #[arg(long)]
    flip_z: bool,
    /// Bits a channel in a PNG [default: 8; 16 for heights and displacements]
    #[arg(long, value_parser = ["8", "16"])]
    bits: Option<String>,
    /// The texels of a .ktx2 or .dds [default: rg8 for a flow map, rgba16f for a volume]
    #[arg(long, ignore_case = true)]
    format: Option<PixelFormat>,
    /// Add mipmaps to a .ktx2 or .dds
    #[arg(long)]
    mipmaps: bool,
    /// Store a flow's floats as m/s [default for an .exr with no --engine]
    #[arg(long)]
    signed: bool,
    /// Store a flow's floats from 0 to 1, as stock shaders expect [default for all others]
    #[arg(long, conflicts_with = "signed")]
    biased: bool,
}

impl EncodingArgs {
    pub(super) fn encoding(&self) -> Encoding {
        Encoding {
            engine: self.engine,
            flip: [self.flip_x, self.flip_y, self.flip_z],
            format: self.format,
            mipmaps: self.mipmaps,
            signed: (self.signed || self.biased).then_some(self.signed),
            deep: self.bits.as_ref().map(|bits| bits == "16"),
        }
    }
}

#[derive(Args)]
pub(super) struct DecodingArgs {
    /// The engine that the input was made for [default: its sidecar's, or what its format implies]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    from_engine: Option<Engine>,
    /// The input is a volume's atlas, with this many columns and rows of slices
    #[arg(long, value_name = "COLUMNSxROWS", value_parser = numbers::<'x'>)]
    slices: Option<Numbers>,
}

impl DecodingArgs {
    pub(super) fn decoding(&self) -> crate::Result<Decoding> {
        let layout = |slices: &Numbers| match slices.0[..] {
            [columns, rows] => Ok([columns as usize, rows as usize]),
            _ => Err(crate::Error::input(
                "--slices",
                "needs two numbers, such as 8x4",
            )),
        };
        Ok(Decoding {
            engine: self.from_engine,
            slices: self.slices.as_ref().map(layout).transpose()?,
        })
    }
}

#[derive(Args)]
pub(super) struct ConvertArgs {
    /// A flow map or a field: .png or another image, .exr, .ktx2, .dds, .fga, .vf or .npy
    pub input: PathBuf,
    /// The file to write; its extension picks the format
    pub output: PathBuf,
    /// The output's full scale, in m/s [default: the input's, or its top speed]
    #[arg(long, value_name = "SPEED")]
    pub max_speed: Option<f64>,
    #[command(flatten)]
    pub decoding: DecodingArgs,
    #[command(flatten)]
    pub encoding: EncodingArgs,
}

#[derive(Args)]
pub(super) struct CalibrateArgs {
    /// The file to write, in any format that `flow` takes
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Samples; three numbers make a volume [default: 256; for .fga and .vf, 32x32x32]
    #[arg(long, value_parser = numbers::<'x'>)]
    pub size: Option<Numbers>,
    #[command(flatten)]
    pub encoding: EncodingArgs,
}

#[derive(Args)]
pub(super) struct ShaderArgs {
    /// A TOML recipe, whose fields are exported with their constants. Without one, the library of
    /// functions
    pub recipe: Option<PathBuf>,
    /// A file to write; its extension picks the language. May be repeated
    #[arg(short, long, value_name = "FILE", required = true)]
    pub output: Vec<PathBuf>,
    /// Only these parts of the recipe: noise, flow or ocean [default: those that it has a table
    /// for]
    #[arg(
        long,
        hide_possible_values = true,
        value_delimiter = ',',
        requires = "recipe"
    )]
    pub only: Vec<Subject>,
    /// What the names start with, so that several recipes can share a shader [default: eddyline]
    #[arg(long, value_name = "NAME", requires = "recipe")]
    pub prefix: Option<String>,
    /// With threejs, a .glsl is ES 3.00. With unity or unreal, a .hlsl has functions for their nodes
    #[arg(long, value_name = "NAME", ignore_case = true)]
    pub engine: Option<Engine>,
    /// Replaces the recipe's seed
    #[arg(long, value_name = "N", requires = "recipe")]
    pub seed: Option<u64>,
    /// Sets any recipe key. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair, requires = "recipe")]
    pub set: Vec<(String, String)>,
}

#[derive(Args)]
pub(super) struct ExportArgs {
    /// A TOML recipe with a flow, a river, a sea or particles
    pub recipe: PathBuf,
    /// godot, threejs, bevy, unity or unreal
    #[arg(
        long,
        value_name = "NAME",
        ignore_case = true,
        hide_possible_values = true
    )]
    pub engine: Engine,
    /// The folder to write; it is made if it is not there
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Only these parts of the recipe: flow, river, ocean or particles [default: those that it has a table
    /// for]
    #[arg(long, hide_possible_values = true, value_delimiter = ',')]
    pub only: Vec<Subject>,
    /// The most triangles in each water's mesh [default: 500000]
    #[arg(long, value_name = "N")]
    pub triangles: Option<u32>,
    /// For bevy, the plug-in's folder [default: integrations/bevy, in the source that this was built from]
    #[arg(long, value_name = "DIR")]
    pub plugin: Option<PathBuf>,
    /// Samples: 1024, 1024x512 or 64x64x64
    #[arg(long, value_parser = numbers::<'x'>)]
    pub size: Option<Numbers>,
    /// Replaces the recipe's seed
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Sets any recipe key. May be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = pair)]
    pub set: Vec<(String, String)>,
}

#[derive(Args)]
pub(super) struct NoiseArgs {
    #[command(flatten)]
    pub bake: BakeArgs,
    /// A map of the noise as a height in metres: tangent-normal. May be repeated
    #[arg(long, value_name = "KIND=FILE", value_parser = |text: &str| map(text, &[Map::TangentNormal]), conflicts_with = "points")]
    pub map: Vec<Maps>,
}

#[derive(Args)]
pub(super) struct FlowArgs {
    #[command(flatten)]
    pub bake: BakeArgs,
    /// A companion map: speed, shore, foam, phase, divergence or curl. Up to four share a file's
    /// channels, as in foam+shore=FILE. May be repeated
    #[arg(long, value_name = "KIND=FILE", value_parser = |text: &str| map(text, FLOW_MAPS), conflicts_with = "points")]
    pub map: Vec<Maps>,
}

#[derive(Args)]
pub(super) struct RiverArgs {
    #[command(flatten)]
    pub bake: BakeArgs,
    /// One map of the river: depth, height, tangent-normal, foam or bed; or of its flow: speed,
    /// shore, phase, divergence or curl. Up to four share a file's channels, as in foam+depth=FILE.
    /// May be repeated
    #[arg(long, value_name = "KIND=FILE", value_parser = |text: &str| map(text, &[RIVER_MAPS, FLOW_MAPS].concat()), conflicts_with = "points")]
    pub map: Vec<Maps>,
    /// The most triangles in a .glb [default: 20000]
    #[arg(long, value_name = "N")]
    pub triangles: Option<u32>,
}

#[derive(Args)]
pub(super) struct OceanArgs {
    #[command(flatten)]
    pub bake: BakeArgs,
    /// One map of the surface: height, displacement, normal, tangent-normal or foam. Or of a coast:
    /// depth, wave-height or surf. Up to four share a file's channels, as in height+foam=FILE. May be
    /// repeated
    #[arg(long, value_name = "KIND=FILE", value_parser = |text: &str| map(text, OCEAN_MAPS), conflicts_with = "points")]
    pub map: Vec<Maps>,
    /// Displace this .gltf, .glb or .obj mesh, and not a grid
    #[arg(long, value_name = "FILE", conflicts_with = "points")]
    pub mesh: Option<PathBuf>,
    /// Write a vertex animation texture, .exr or .png, with its normals, mesh and sidecar beside it
    #[arg(long, value_name = "FILE", conflicts_with = "points")]
    pub vat: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct InspectArgs {
    /// A flow map or a field: .png or another image, .exr, .ktx2, .dds, .fga, .vf or .npy
    pub file: PathBuf,
    /// The scene that it is for: adds flow into walls, and drifters
    #[arg(long, value_name = "RECIPE.toml")]
    pub recipe: Option<PathBuf>,
    #[command(flatten)]
    pub decoding: DecodingArgs,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub(super) struct BenchArgs {
    /// The sides to time; a size has that many squared samples [default: 64,256,1024; solves up to
    /// 4096]
    #[arg(long, value_delimiter = ',',  value_parser = clap::value_parser!(u32).range(8..=4096))]
    pub sizes: Option<Vec<u32>>,
    /// Only the kernels and comparisons whose names contain this
    #[arg(
        long,
        value_name = "TEXT",
        default_value = "",
        hide_default_value = true
    )]
    pub only: String,
    /// Also draw the kernels' rates at the largest size
    #[arg(long, value_name = "FILE.svg")]
    pub plot: Option<PathBuf>,
    /// Also run `verify`, and write it all as a page, with the machine's name and a plot beside it
    #[arg(long, value_name = "FILE.md")]
    pub report: Option<PathBuf>,
    /// Also write the 1024² Danish straits' linear system, for other solvers to try
    #[arg(long, value_name = "FILE.npy")]
    pub system: Option<PathBuf>,
    #[command(flatten)]
    pub format: Format,
}

#[derive(Args, Clone, Copy)]
pub(super) struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum BackendName {
    Auto,
    Gpu,
    Cpu,
    Reference,
}

const FLOW_MAPS: &[Map] = &[
    Map::Speed,
    Map::Shore,
    Map::Foam,
    Map::Phase,
    Map::Divergence,
    Map::Curl,
];

const RIVER_MAPS: &[Map] = &[Map::Depth, Map::Height, Map::TangentNormal, Map::Bed];

const OCEAN_MAPS: &[Map] = &[
    Map::Height,
    Map::Displacement,
    Map::Normal,
    Map::TangentNormal,
    Map::Foam,
    Map::Depth,
    Map::WaveHeight,
    Map::Surf,
];

/// One map, or several for the channels of one file.
pub(super) type Maps = (Vec<Map>, PathBuf);

#[derive(Clone)]
pub(super) struct Numbers(pub Vec<u32>);

fn numbers<const SEPARATOR: char>(text: &str) -> Result<Numbers, String> {
    let numbers = text
        .split([SEPARATOR, SEPARATOR.to_ascii_uppercase(), '×'])
        .map(|number| number.trim().parse());
    numbers
        .collect::<Result<_, _>>()
        .map(Numbers)
        .map_err(|_| format!("expected whole numbers with '{SEPARATOR}' between them"))
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned()))
        .ok_or("expected an '=' after the name")
}

fn map(text: &str, kinds: &[Map]) -> Result<Maps, String> {
    let (wanted, path) = pair(text)?;
    let find = |name: &str| {
        kinds
            .iter()
            .copied()
            .find(|kind| kind.name().eq_ignore_ascii_case(name.trim()))
    };
    let found: Option<Vec<_>> = wanted.split(['+', ',']).map(find).collect();
    let names: Vec<_> = kinds.iter().map(|kind| kind.name()).collect();
    found
        .map(|maps| (maps, path.into()))
        .ok_or_else(|| format!("the kinds are {}", names.join(", ")))
}
