/** Asks the live stage about the water under the pointer, and at the arrows. */

import type { Summary } from "../wasm/stage";
import { pick, type Pixel } from "./camera";
import type { StageThread } from "./stages";
import { spanOf, useScene } from "./store";

/** Along the ground's longer side. */
export const ARROWS_ACROSS = 36;
const PAUSE_MS = 100;

let isBusy = false;
let isOutOfDate = true;
let asked = "";

function lattice(summary: Summary): Pixel[] {
  const spacing = spanOf(summary) / ARROWS_ACROSS;
  const [xs = [], ys = []] = summary.extent.map((side, axis) => {
    const length = Math.max(Math.round(side / spacing), 1);
    return Array.from({ length }, (_, index) => summary.origin[axis]! + ((index + 0.5) * side) / length);
  });
  return ys.flatMap((y) => xs.map((x): Pixel => [x, y]));
}

function isOnGround(point: Pixel, { origin, extent }: Summary): boolean {
  return point.every((it, axis) => it >= origin[axis]! && it <= origin[axis]! + extent[axis]!);
}

async function read(stage: StageThread, time: number, summary: Summary): Promise<void> {
  const { pointer, hasArrows } = useScene.getState();
  const picked = pointer && pick(pointer);
  const point = picked && isOnGround(picked, summary) ? picked : null;
  const points = [...(hasArrows ? lattice(summary) : []), ...(point ? [point] : [])];
  const readings = points.length > 0 ? await stage.call((api) => api.read(points.flat(), time)) : [];
  const reading = point && readings.pop();
  const arrows = readings.flatMap(({ velocity }, index) => (velocity ? [{ point: points[index]!, velocity }] : []));
  useScene.setState({ probe: reading ? { point, reading } : null, arrows });
  await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
}

export function readWater(stage: StageThread, time: number, hasChanged: boolean): void {
  const { pointer, hasArrows, summary } = useScene.getState();
  const question = JSON.stringify([pointer, hasArrows]);
  isOutOfDate ||= question !== asked || (hasChanged && (hasArrows || pointer !== null));
  if (isBusy || !isOutOfDate || !summary) return;
  asked = question;
  isOutOfDate = false;
  isBusy = true;
  read(stage, time, summary)
    // The stage has been swapped or lost, which the next frame sees to.
    .catch(() => useScene.setState({ probe: null, arrows: [] }))
    .finally(() => (isBusy = false));
}
