/** What can be exported, and its options. `wasm/src/jobs/export.rs` reads these keys. */

import { formsOf, type Schema, schemaAt, titleOf } from "../controls/schema";
import type { Table } from "../project/tree";
import type { Json, Part } from "../wasm/stage";

/** The library's name for a part. */
export const subjectOf = titleOf;

const PARTS = ["Noise", "Flow", "River", "Ocean", "Particles"];
const MAPS =
  "foam depth speed shore phase divergence curl height displacement normal tangent-normal bed wave-height surf";
const ENGINES = formsOf(schemaAt(["flow", "file", 0, "engine"])!)[0]!;

function key(type: string, description: string, example: Json, more: Schema = {}): Schema {
  return { type, description, examples: [example], ...more };
}

function word(description: string, words: string[]): Schema {
  return key("string", description, words[0]!, { enum: words });
}

function list(items: Schema, description: string, example: Json[], length?: number): Schema {
  return key("array", description, example, { items, minItems: length, maxItems: length });
}

function table(properties: Record<string, Schema>, required: string[] = []): Schema {
  return { type: "object", properties, required };
}

const name: Schema = { type: "string" };
const count: Schema = { type: "integer" };
const flag = (description: string) => key("boolean", description, true);
const engine = (description: string): Schema => ({ ...ENGINES, description, examples: ["godot"] });
const parts = list({ type: "string", enum: PARTS }, "Only these parts of the recipe.", ["Flow"]);

const encoding: Schema = {
  description: "An engine's conventions, and the texels' format.",
  ...table({
    engine: engine("Use this engine's signs, channels, axes and units."),
    flip_x: flag("Negate the first stored part of each vector: red."),
    flip_y: flag("Negate the second: green."),
    flip_z: flag("Negate the third, in a volume or a sea's map: blue."),
    deep: flag("Sixteen bits a channel in a PNG, and not eight."),
    format: word("The texels of a .ktx2 or a .dds.", ["rg8", "r8", "rgba8", "r16f", "rg16f", "rgba16f", "bc5"]),
    mipmaps: flag("Add mipmaps to a .ktx2 or a .dds."),
    signed: flag("Store a flow's floats as m/s, and not from 0 to 1."),
  }),
};

const map = table(
  {
    channels: list({ type: "string", enum: MAPS.split(" ") }, "One quantity, or up to four.", ["foam"]),
    file: key("string", "Its extension picks the format.", "foam.png"),
  },
  ["channels", "file"],
);

export const jobSchemas = {
  bake: table(
    {
      subject: word("The part of the recipe to bake.", PARTS),
      outputs: list(
        name,
        "Each file's extension picks its format: png, exr, ktx2, dds, npy, glb, fga, vf, ply or coast.",
        ["out.exr"],
      ),
      maps: { type: "array", description: "Images of single quantities.", items: map },
      previews: list(name, "Pictures for a person: a .png is still, and a .gif moves.", ["preview.png"]),
      time: key("number", "The moment to bake, or the start of a sequence. Without it, a river gives its mean.", 0, {
        "x-unit": "s",
      }),
      frames: key("integer", "Bake a sequence of this many frames.", 32),
      fps: key("number", "Without it, 30, or what makes the frames span the recipe's loop.", 30, { "x-unit": "1/s" }),
      atlas: flag("Put a sequence of images into one flipbook, row by row."),
      frame_range: list(count, "Only from this frame to that, counted from 0.", [0, 7], 2),
      region: list(
        count,
        "Only these cells: the first column and row, then the width and the height.",
        [0, 0, 64, 64],
        4,
      ),
      points: key("string", "A .npy in the project, whose points are sampled in place of the grid.", ""),
      mesh: key("string", "A mesh in the project, for a sea to displace in place of a grid.", ""),
      vat: key("string", "A sea's vertex animation texture: .exr or .png.", "vat.exr"),
      triangles: key("integer", "The most in a river's .glb.", 20000),
      encoding,
    },
    ["subject"],
  ),
  scene: table(
    {
      engine: word("Unity's and Unreal's files compile, but have not been run there.", [
        "godot",
        "threejs",
        "bevy",
        "unity",
        "unreal",
      ]),
      folder: key("string", "The folder inside the zip.", "scene"),
      parts,
      triangles: key("integer", "The most in each water's mesh.", 500000),
      plugin: key("string", "For Bevy: where eddyline's integrations/bevy is, from that folder.", ""),
    },
    ["engine", "folder"],
  ),
  shader: table(
    {
      outputs: list(name, "Each file's extension picks its language: wgsl, glsl, hlsl, metal, gdshaderinc or ush.", [
        "water.wgsl",
      ]),
      parts,
      prefix: key("string", "What the names start with, so that several recipes can share a shader.", "water"),
      engine: engine("With threejs, a .glsl is ES 3.00. With unity or unreal, a .hlsl has functions for their nodes."),
    },
    ["outputs"],
  ),
  convert: table(
    {
      input: key("string", "A flow map or a vector field in the project.", ""),
      output: key("string", "Its extension picks the format.", "converted.png"),
      max_speed: key("number", "The output's full scale.", 1, { "x-unit": "m/s" }),
      from_engine: engine("The engine that the input was made for."),
      slices: list(count, "The input is a volume's atlas, with these columns and rows.", [8, 4], 2),
      encoding,
    },
    ["input", "output"],
  ),
  calibrate: table(
    {
      output: key("string", "A flow map whose arrows show a wrong sign at a glance.", "arrows.png"),
      size: list(count, "Its texels. Three numbers make a volume.", [256, 256]),
      encoding,
    },
    ["output"],
  ),
};

export interface Preset {
  title: string;
  kind: keyof typeof jobSchemas;
  options: Table;
}

/** Starting points for `part`, with files called `stem`. */
export function presetsFor(part: Part, stem: string, isVolume: boolean): Preset[] {
  const subject = subjectOf(part);
  const bake = (title: string, options: Table): Preset => ({ title, kind: "bake", options: { subject, ...options } });
  const files = (...extensions: string[]) => extensions.map((it) => `${stem}.${it}`);
  const maps = (...names: string[]) => names.map((it) => ({ channels: [it], file: `${stem}-${it}.png` }));
  const own: Record<Part, Preset[]> = {
    noise: [bake("Texture", { outputs: files(isVolume ? "ktx2" : "png") })],
    flow: isVolume
      ? [bake("Vector field", { outputs: files("fga") })]
      : [bake("Flow map", { outputs: files("png"), encoding: { engine: "threejs" }, maps: maps("foam") })],
    river: [
      bake("Flow map and mesh", {
        outputs: files("png", "glb"),
        encoding: { engine: "threejs" },
        maps: maps("foam", "depth"),
      }),
    ],
    ocean: [
      bake("Maps of one moment", { maps: maps("displacement", "normal", "foam"), time: 0 }),
      bake("Frames", { outputs: files("exr"), frames: 32 }),
    ],
    particles: [bake("Point clouds", { outputs: files("ply"), frames: 30 })],
  };
  const engines = { godot: "Godot", threejs: "three.js", bevy: "Bevy", unity: "Unity", unreal: "Unreal" };
  const scenes = Object.entries(engines).map(([engine, title]): Preset => {
    const options: Table = { engine, folder: `${stem}-${engine}` };
    if (engine === "bevy") options.plugin = "../eddyline/integrations/bevy";
    return { title: `${title} scene`, kind: "scene", options };
  });
  return [
    ...own[part],
    ...(part === "noise" ? [] : scenes),
    bake("Numbers", { outputs: files("npy") }),
    bake("Picture", { previews: [`${stem}-preview.png`] }),
    { title: "Shader", kind: "shader", options: { outputs: files("wgsl") } },
    { title: "Convert a map", kind: "convert", options: { input: "", output: "converted.ktx2" } },
    { title: "Test arrows", kind: "calibrate", options: { output: "arrows.png", encoding: { engine: "threejs" } } },
  ];
}
