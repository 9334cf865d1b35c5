import type { Pixel } from "../scene/camera";

/** The way that each points on the screen. */
export const ARROW_KEYS: Record<string, Pixel | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
