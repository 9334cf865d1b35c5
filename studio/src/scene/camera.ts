/** The camera. Its formulas are the viewer's, in WebAssembly. */

import { type Summary, Viewport } from "../wasm/stage";
import { useScene } from "./store";

export type Pixel = [number, number];

let viewport: Viewport | null = null;
let size: Pixel = [1, 1];
/** Until the user moves it, it keeps the whole scene in view. */
let isHome = true;

function moved(): void {
  useScene.setState(({ moves }) => ({ moves: moves + 1 }));
}

export function viewSize(): Pixel {
  return size;
}

/** A plan can be seen only from above. */
export function isLookingDown(): boolean {
  const { isAbove, renderer } = useScene.getState();
  return isAbove || renderer?.kind === "cpu";
}

export function resetCamera(): void {
  isHome = true;
  viewport?.reset(isLookingDown());
  moved();
}

export function setAbove(isAbove: boolean): void {
  useScene.setState({ isAbove });
  resetCamera();
}

/** Moves to another scene. If that is of the same ground, the camera stays. */
export function lookAt(summary: Summary, isSameGround: boolean): void {
  const last = viewport;
  viewport = new Viewport(summary, isSameGround ? last?.pose() : undefined);
  last?.free();
  viewport.resize(...size);
  if (isSameGround) moved();
  else resetCamera();
}

export function resizeView(width: number, height: number): void {
  size = [Math.max(width, 1), Math.max(height, 1)];
  viewport?.resize(...size);
  if (isHome) resetCamera();
  else moved();
}

export function moveCamera(move: (viewport: Viewport) => void): void {
  if (viewport) move(viewport);
  isHome = false;
  moved();
}

export function pose() {
  return viewport?.pose();
}

/** Of what is drawn at a point of the ground. */
export function heightAt([x = 0, y = 0]: number[]): number {
  return viewport?.heightAt(x, y) ?? 0;
}

/** Where a point of the ground, or of space, is in the view. */
export function project(point: number[]): Pixel | null {
  const pixel = viewport?.project(new Float64Array(point));
  return pixel ? [pixel[0]!, pixel[1]!] : null;
}

/** The point of the ground at a pixel: on what is drawn, or else at `height`. */
export function pick([x, y]: Pixel, height?: number): Pixel | null {
  const point = viewport?.pick(x, y, height);
  return point ? [point[0]!, point[1]!] : null;
}
