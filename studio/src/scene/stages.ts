/**
 * Two workers take turns. The live one draws the last good scene while the spare one builds the next, and then they
 * swap. So the water never stops for a build, and a build is cancelled by stopping its worker.
 */

import { notify } from "../notices";
import { stageModule } from "../workers/modules";
import type { StageApi } from "../workers/stage.worker";
import { Thread } from "../workers/thread";
import { useScene } from "./store";

export type StageThread = Thread<StageApi>;

/** After this many losses within a minute, the GPU is given up. */
const MAX_LOSSES = 3;

let live: StageThread | null = null;
let spare: Promise<StageThread> | null = null;
let losses: number[] = [];

async function start(): Promise<StageThread> {
  const thread = new Thread<StageApi>(
    new Worker(new URL("../workers/stage.worker.ts", import.meta.url), { type: "module" }),
  );
  const module = await stageModule();
  const renderer = await thread.call((api) => api.start(module, losses.length < MAX_LOSSES));
  useScene.setState({ renderer });
  return thread;
}

export function liveStage(): StageThread | null {
  return live;
}

export function spareStage(): Promise<StageThread> {
  return (spare ??= start());
}

export function dropSpare(): void {
  spare?.then((thread) => thread.stop()).catch(() => undefined);
  spare = null;
}

export function dropLive(): void {
  live?.stop();
  live = null;
}

/** `built` is the spare one. */
export function swap(built: StageThread): void {
  const last = live;
  live = built;
  spare = last && Promise.resolve(last);
  last?.call((api) => api.clear()).catch(dropSpare);
  spareStage().catch(dropSpare);
}

/** Both devices are given up, since a reset takes them all. */
export function noteLoss(): void {
  const now = performance.now();
  losses = [...losses.filter((time) => now - time < 60_000), now];
  if (losses.length >= MAX_LOSSES) notify("The GPU keeps failing, so the CPU draws now. Reload to try it again.");
  dropLive();
  dropSpare();
}
