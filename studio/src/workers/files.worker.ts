/** Paints, measures and packs a project's files. */

import { expose } from "comlink";
import { unzipSync, zipSync } from "fflate";

import type { Bytes } from "../project/project";
import init, { type Brush, measureLevel, Project, Stroke } from "../wasm/stage";
import { apply, type Changes } from "./changes";

let project: Project;
let stroke: Stroke | undefined;

const api = {
  async start(module: WebAssembly.Module): Promise<void> {
    await init({ module_or_path: module });
    project = new Project();
  },

  beginStroke(changes: Changes, brush: Brush) {
    apply(project, changes);
    stroke?.free();
    stroke = undefined;
    stroke = new Stroke(project, brush);
    return { name: stroke.name, edits: stroke.edits() };
  },

  /** The image, with the stroke drawn on through `points`. */
  extendStroke(points: number[][], isDraft: boolean): Bytes {
    for (const [x = 0, y = 0] of points) stroke!.extend(x, y);
    return stroke!.toPng(isDraft) as Bytes;
  },

  measureLevel(changes: Changes, name: string, isMesh: boolean) {
    apply(project, changes);
    return measureLevel(project, name, isMesh);
  },

  zip: (files: Record<string, Bytes>) => zipSync(files),

  unzip(name: string, bytes: Bytes): Record<string, Bytes> {
    try {
      return unzipSync(bytes);
    } catch (error) {
      throw new Error(`${name} is cut short, or is not a zip file`, { cause: error });
    }
  },
};

export type FilesApi = typeof api;
expose(api);
