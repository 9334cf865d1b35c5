/** What becomes of files that are dropped or chosen, and how a project is saved. */

import { create } from "zustand";

import { download } from "../download";
import { notify } from "../notices";
import { withFilesWorker } from "../workers/files";
import { linkedFiles, relinked } from "./links";
import { baseName, type Bytes, extension, type Files, fileStem, stem } from "./project";
import { commit, open, useProject } from "./store";

export const MESHES = ["glb", "gltf", "obj"];
export const FIELDS = ["fga", "vf"];
const IMAGES = "png jpg jpeg webp tga bmp tif tiff exr ktx2 dds npy raw r8 r16 r32".split(" ");
/** Files that others name, or that lie beside them. */
const COMPANIONS = ["json", "bin", "mtl", "coast"];

/** Files that have been added, and those of them that the recipe has no use for yet. */
export const useArrival = create<{ arrival: { files: Files; levels: string[] } | null }>(() => ({ arrival: null }));

function isJunk(path: string): boolean {
  return /(^|\/)(__MACOSX\/|\.[^./]|Thumbs\.db$|desktop\.ini$)|\/$/.test(path);
}

async function unpacked(dropped: File[]): Promise<Map<string, Bytes>> {
  const files = new Map<string, Bytes>();
  for (const file of dropped) {
    const path = "relativePath" in file ? String(file.relativePath).replace(/^\.?\//, "") : file.name;
    const bytes = new Uint8Array(await file.arrayBuffer());
    const inside = extension(path) === "zip" ? await withFilesWorker((it) => it.unzip(path, bytes)) : { [path]: bytes };
    for (const [name, contents] of Object.entries(inside)) files.set(name.replaceAll("\\", "/"), contents);
  }
  return new Map([...files].filter(([path]) => !isJunk(path)));
}

function decoded(name: string, bytes: Bytes): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replaceAll("\r\n", "\n");
  } catch {
    throw new Error(`${name} is not text in UTF-8; save it as that`);
  }
}

function openRecipe(path: string, dropped: Files): void {
  const text = decoded(path, dropped.get(path)!);
  const folder = path.slice(0, -baseName(path).length);
  const wanted = new Set([...linkedFiles(text)].map(baseName));
  const kept = [...useProject.getState().project.files].filter(([name]) => wanted.has(baseName(name)));
  const others = [...dropped].filter(([name]) => name !== path);
  const beside = (name: string) => (name.startsWith(folder) ? name.slice(folder.length) : baseName(name));
  const files = new Map([...kept, ...others.map(([name, bytes]) => [beside(name), bytes] as const)]);
  open(relinked({ name: stem(path), text, files }));
}

function addFiles(files: Files): void {
  const { project } = useProject.getState();
  const next = relinked({ ...project, files: new Map([...project.files, ...files]) });
  commit(next);
  const linked = linkedFiles(next.text);
  const unused = [...files.keys()].filter((name) => !linked.has(name));
  const levels = [MESHES, IMAGES, FIELDS].flatMap((kind) => unused.filter((name) => kind.includes(extension(name))));
  if (levels.length > 0) useArrival.setState({ arrival: { files, levels } });
}

export async function receive(dropped: File[]): Promise<void> {
  const files = await unpacked(dropped);
  const known = ["toml", ...MESHES, ...IMAGES, ...FIELDS, ...COMPANIONS];
  const unknown = [...files.keys()].filter((name) => !known.includes(extension(name)));
  if (unknown.length > 0) {
    const formats = [...MESHES, ...IMAGES, ...FIELDS].join(", ");
    notify(`Left out ${unknown.join(", ")}. The studio reads a recipe (toml), a project (zip), and ${formats}.`);
    unknown.forEach((name) => files.delete(name));
  }
  const [recipe, ...more] = [...files.keys()].filter((name) => extension(name) === "toml");
  if (more.length > 0) {
    throw new Error(`There are several recipes here: ${[recipe, ...more].join(", ")}. Open one, with its images.`);
  }
  if (recipe !== undefined) openRecipe(recipe, files);
  else if (files.size > 0) addFiles(files);
  else if (unknown.length === 0) notify("There is no file in that.");
}

/** The recipe alone or, if it has files, a zip of them all. */
export async function save(): Promise<void> {
  const { project } = useProject.getState();
  const name = fileStem(project);
  if (project.files.size === 0) return download(`${name}.toml`, project.text);
  const files = { ...Object.fromEntries(project.files), [`${name}.toml`]: new TextEncoder().encode(project.text) };
  download(`${name}.zip`, await withFilesWorker((it) => it.zip(files)));
}
