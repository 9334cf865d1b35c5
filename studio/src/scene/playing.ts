/** The clock, and the frames. One frame is on its way at a time, so a slow device falls no further behind. */

import type { Frame } from "../wasm/stage";
import { draft, liveStageFailed } from "./building";
import { pose, viewSize } from "./camera";
import { readWater } from "./reading";
import { liveStage, type StageThread } from "./stages";
import { useScene } from "./store";

/** A slow frame slows the clock, past this many seconds. */
const MAX_STEP = 0.1;
/** A moving picture's resolution is lowered while frames take over the first of these ms, and raised under the second. */
const SLOW_MS = 45;
const FAST_MS = 18;
const MIN_RESOLUTION = 0.5;
const MAX_PIXELS = 4e6;

let screen: ImageBitmapRenderingContext | null = null;
let resolution = 1;
let frameMs = FAST_MS;

export function showOn(canvas: HTMLCanvasElement | null): void {
  screen = canvas?.getContext("bitmaprenderer") ?? null;
}

function adaptResolution(ms: number): void {
  frameMs += (Math.min(ms, 4 * SLOW_MS) - frameMs) / 8;
  const factor = frameMs > SLOW_MS ? 0.8 : frameMs < FAST_MS ? 1.25 : 1;
  const next = Math.min(Math.max(resolution * factor, MIN_RESOLUTION), 1);
  if (next !== resolution) frameMs = (SLOW_MS + FAST_MS) / 2;
  resolution = next;
}

function frameAt(time: number, isMoving: boolean): Frame | null {
  const { hasLines, tint, renderer } = useScene.getState();
  const [width, height] = viewSize();
  const full = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (width * height)));
  const scale = full * (isMoving && renderer?.kind !== "cpu" ? resolution : 1);
  const size: [number, number] = [Math.ceil(width * scale), Math.ceil(height * scale)];
  const camera = pose();
  return camera ? { pose: camera, time, lines: hasLines, tint, size } : null;
}

export async function play(): Promise<never> {
  let last: { stage: StageThread | null; frame: string } = { stage: null, frame: "" };
  let then = performance.now();
  let failed: StageThread | null = null;
  for (;;) {
    const now = await new Promise(requestAnimationFrame);
    const seconds = Math.min(Math.max(now - then, 0) / 1000, MAX_STEP);
    then = now;
    const stage = liveStage();
    if (!stage || !screen) continue;
    const draftSince = await draft(stage);
    if (stage !== liveStage()) continue;

    const { time, end, isPlaying, summary } = useScene.getState();
    const isMoving = isPlaying && !summary?.isStill && stage !== failed;
    const frame = frameAt(isMoving ? (time + seconds > end ? 0 : time + seconds) : time, isMoving);
    if (!frame) continue;
    if (isMoving) useScene.setState({ time: frame.time });
    const isNew = stage !== last.stage || JSON.stringify(frame) !== last.frame || draftSince !== null;
    if (isNew) {
      last = { stage, frame: JSON.stringify(frame) };
      try {
        const began = performance.now();
        screen.transferFromImageBitmap(await stage.call((api) => api.draw(frame)));
        if (isMoving && draftSince === null) adaptResolution(performance.now() - began);
        measure(draftSince);
        failed = null;
      } catch (error) {
        if (stage !== liveStage()) continue;
        failed = stage;
        liveStageFailed(error);
      }
    }
    readWater(stage, frame.time, isNew);
  }
}

/** For `bench/`, and for a browser's own profiler. */
function measure(draftSince: number | null): void {
  if (performance.getEntriesByName("first picture").length === 0) performance.measure("first picture");
  if (draftSince !== null) performance.measure("drag", { start: draftSince });
}
