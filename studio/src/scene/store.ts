/** How the project is being looked at. None of this is saved or undone. */

import { create } from "zustand";

import type { Path } from "../project/tree";
import type { Part, Problem, Reading, Summary, Tint } from "../wasm/stage";
import type { Renderer } from "../workers/stage.worker";

export interface Scene {
  /** Of the last good scene. */
  summary: Summary | null;
  problem: Problem | null;
  isBuilding: boolean;
  renderer: Renderer | null;
  /** The part that was asked for. With none, the recipe's main one is shown. */
  part: Part | undefined;

  /** In seconds. Playing goes back to zero at the end. */
  time: number;
  end: number;
  isPlaying: boolean;

  isAbove: boolean;
  /** Counts the camera's moves. */
  moves: number;
  tint: Tint;
  hasLines: boolean;
  hasArrows: boolean;
  hasShapes: boolean;

  /** Where the pointer is in the view, in pixels, and the water there. */
  pointer: [number, number] | null;
  probe: { point: number[]; reading: Reading } | null;
  arrows: { point: number[]; velocity: [number, number] }[];

  tool: string;
  /** The brushes' radius as a share of the scene, and each one's own strength. */
  brushSize: number;
  strengths: Record<string, number>;
  isErasing: boolean;
  /** The table whose shape is chosen. */
  selected: Path | null;
}

export const useScene = create<Scene>(() => ({
  summary: null,
  problem: null,
  isBuilding: true,
  renderer: null,
  part: undefined,
  time: 0,
  end: 120,
  isPlaying: !matchMedia("(prefers-reduced-motion: reduce)").matches,
  isAbove: true,
  moves: 0,
  tint: "none",
  hasLines: false,
  hasArrows: false,
  hasShapes: true,
  pointer: null,
  probe: null,
  arrows: [],
  tool: "Select",
  brushSize: 0.04,
  strengths: {},
  isErasing: false,
  selected: null,
}));

/** The ground's longer side, in metres. */
export function spanOf(summary: Summary): number {
  return Math.max(...summary.extent);
}
