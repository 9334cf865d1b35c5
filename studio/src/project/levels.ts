/** A dropped level, as a new scene or as a part of this one. */

import type { Edit, LevelBounds } from "../wasm/stage";
import { MESHES } from "./opening";
import { extension } from "./project";
import { endOf, type Table } from "./tree";

export type Use = "ground" | "land" | "flow";
export type Water = "flow" | "river" | "coast";

/** Lengths are in metres. */
export interface Level {
  file: string;
  use: Use;
  /** Of an image. A mesh has its own. */
  width: number;
  lowest: number;
  highest: number;
  waterLevel: number;
}

export function isMesh(file: string): boolean {
  return MESHES.includes(extension(file));
}

/** Whether an image holds shares from black to white, and not heights. */
export function needsRange(file: string, bounds: LevelBounds | null): boolean {
  return !isMesh(file) && (!bounds || (bounds.min[1] >= 0 && bounds.max[1] <= 1));
}

export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

export function addedLevel(level: Level, bounds: LevelBounds | null, tree: Table): Edit[] {
  const { file, use } = level;
  if (use === "flow") return [{ path: endOf(tree, ["flow", "file"]), value: { path: file } }];
  if (use === "land") {
    const obstacle: Table = isMesh(file) ? { mesh: file, water_level: level.waterLevel } : { mask: file };
    return [{ path: endOf(tree, ["obstacle"]), value: obstacle }];
  }
  const terrain: Table = isMesh(file) ? { mesh: file } : { height_map: file };
  if (needsRange(file, bounds)) terrain.range = [level.lowest, level.highest];
  // An engine's 513² or 1009² map.
  if (!isMesh(file) && bounds && bounds.max[0] % 2 === 1 && bounds.max[2] % 2 === 1) terrain.samples = "corners";
  return [{ path: ["terrain"], value: terrain }];
}

export function newScene(level: Level, bounds: LevelBounds | null, water: Water): Edit[] {
  const [left, , top] = bounds?.min ?? [0, 0, 0];
  const [right, , bottom] = bounds?.max ?? [1, 1, 1];
  const metres = isMesh(level.file) && bounds ? 1 : level.width / (right - left);
  const extent = [right - left, bottom - top].map((side) => Number((side * metres).toPrecision(7)));
  const span = Math.max(...extent);
  const cells = water === "river" ? 256 : 512;
  const grid: Table = { size: extent.map((side) => Math.max(2, Math.round((cells * side) / span))), extent };
  if (left !== 0 || top !== 0) grid.origin = [left, top].map((it) => Number(it.toPrecision(7)));

  const tables: Table = {};
  if (water === "river") {
    tables.river = { level: level.waterLevel, settle: 0, edges: "wall" };
  } else if (water === "coast") {
    const wavelength = rounded(span / 9);
    const swell = { wavelength, amplitude: rounded(wavelength / 70), direction: 15 };
    tables.ocean = { depth: rounded(wavelength / 5), gerstner: [swell], coast: { level: level.waterLevel } };
  } else if (level.use !== "flow") {
    if (level.use === "ground") tables.obstacle = [{ water_level: level.waterLevel }];
    tables.flow = { uniform: [{ velocity: [1, 0] }], curl: [{ scale: rounded(span / 20), speed: 0.1 }] };
  }
  const parts = Object.entries(tables).map(([key, value]): Edit => ({ path: [key], value }));
  return [{ path: ["grid"], value: grid }, ...addedLevel(level, bounds, {}), ...parts];
}
