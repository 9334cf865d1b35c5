/** Keeps the scene up with the project: by drafts while a drag lasts, and otherwise by whole builds. */

import { isRefusal, problemOf } from "../problem";
import type { Project } from "../project/project";
import { useProject } from "../project/store";
import { type Summary, Viewport } from "../wasm/stage";
import { Stopped } from "../workers/thread";
import { lookAt } from "./camera";
import { dropLive, dropSpare, liveStage, noteLoss, spareStage, type StageThread, swap } from "./stages";
import { useScene } from "./store";

/** A build that is out of date gets this many ms to end. Another worker must compile its shaders again. */
const PATIENCE = 1200;
/** Typing is built after a pause of this many ms. */
const TYPING_PAUSE = 350;

let isWanted = false;
let isRunning = false;
let isTyping = false;
let timer = 0;
/** The change that a draft has yet to follow, and when it was made. */
let draftSince: number | null = null;
/** Counts drafts, so that a build which began before one does not undo it. */
let drafts = 0;
let shown: { project: Project; openings: number } | null = null;

/** The next change to the text is a key that was typed. */
export function expectTyping(): void {
  isTyping = true;
}

function groundOf(summary: Summary | null): string {
  return JSON.stringify([summary?.part, summary?.origin, summary?.extent]);
}

/** A small frame compiles the shaders and runs up to `time`, while the last scene is still being drawn. */
async function warmUp(stage: StageThread, summary: Summary, time: number): Promise<void> {
  const viewport = new Viewport(summary);
  const frame = { pose: viewport.pose(), time, lines: false, tint: "none", size: [16, 16] } as const;
  viewport.free();
  (await stage.call((api) => api.draw({ ...frame, size: [...frame.size] }))).close();
}

async function build(project: Project, openings: number): Promise<void> {
  const draftsBefore = drafts;
  const stage = await spareStage();
  const summary = await stage.call((api) => api.build(stage.changes(project), useScene.getState().part));
  const isStale = () => drafts !== draftsBefore || (isWanted && !useProject.getState().beforeDrag);
  if (isStale()) return;

  const last = useScene.getState();
  const isSameGround = openings === shown?.openings && groundOf(last.summary) === groundOf(summary);
  const catchUp = last.isPlaying ? (summary.catchUp ?? Infinity) : Infinity;
  const time = isSameGround ? Math.min(last.time, catchUp) : 0;
  await warmUp(stage, summary, time);
  if (isStale()) return;

  swap(stage);
  shown = { project, openings };
  if (!isSameGround) useScene.setState({ isAbove: summary.home === null || last.renderer?.kind === "cpu", arrows: [] });
  if (!isSameGround || catchUp !== Infinity) useScene.setState({ time });
  lookAt(summary, isSameGround);
  useScene.setState({ summary });
}

/** Gives whether it was the device's fault, and not the project's. */
function recover(error: unknown): boolean {
  const isLost = isRefusal(error) && error.isDeviceLost;
  if (isLost) noteLoss();
  else if (!isRefusal(error) && !(error instanceof Stopped)) dropSpare();
  return isLost;
}

async function run(): Promise<void> {
  isRunning = true;
  while (isWanted) {
    isWanted = false;
    clearTimeout(timer);
    const { project, openings } = useProject.getState();
    try {
      await build(project, openings);
      if (!isWanted) useScene.setState({ problem: null });
    } catch (error) {
      if (recover(error) || error instanceof Stopped) isWanted = true;
      if (isWanted) continue;
      useScene.setState({ problem: problemOf(error) });
      // After a lost device, the last good scene must be built again too.
      if (!liveStage() && shown && shown.project !== project) await build(shown.project, shown.openings).catch(recover);
    }
  }
  isRunning = false;
  useScene.setState({ isBuilding: false });
}

export function requestBuild(): void {
  isWanted = true;
  useScene.setState({ isBuilding: true });
  clearTimeout(timer);
  if (!isRunning) void run();
  else if (!useProject.getState().beforeDrag) timer = window.setTimeout(dropSpare, PATIENCE);
}

/** For a failure of the live stage. */
export function liveStageFailed(error: unknown): void {
  if (error instanceof Stopped) return;
  if (isRefusal(error) && error.isDeviceLost) {
    noteLoss();
    return requestBuild();
  }
  if (!isRefusal(error)) dropLive();
  useScene.setState({ problem: problemOf(error) });
}

/** Has `stage` follow the drag, if that has moved. Gives the time of the oldest change that it now shows. */
export async function draft(stage: StageThread): Promise<number | null> {
  const since = draftSince;
  const { project, beforeDrag } = useProject.getState();
  draftSince = null;
  if (since === null || !beforeDrag) return null;
  try {
    if (await stage.call((api) => api.draft(stage.changes(project)))) {
      // The build that ends a drag must not be taken for an old one.
      if (useProject.getState().beforeDrag) drafts += 1;
      useScene.setState({ problem: null });
      return since;
    }
    requestBuild();
  } catch (error) {
    liveStageFailed(error);
  }
  return null;
}

export function followProject(): void {
  let typing = 0;
  useProject.subscribe((now, before) => {
    const wasTyped = isTyping;
    isTyping = false;
    if (now.openings !== before.openings) useScene.setState({ part: undefined, selected: null, tool: "Select" });
    const isSame = now.project.text === before.project.text && now.project.files === before.project.files;
    if (now.beforeDrag) {
      if (!isSame) draftSince ??= performance.now();
    } else if (!isSame || before.beforeDrag) {
      clearTimeout(typing);
      useScene.setState({ isBuilding: true });
      if (wasTyped) typing = window.setTimeout(requestBuild, TYPING_PAUSE);
      else requestBuild();
    }
  });
  useScene.subscribe((now, before) => now.part !== before.part && requestBuild());
  requestBuild();
}
