/** What a press in the view does until it is let go. The pointer and the keyboard both make these. */

import { notify } from "../notices";
import { messageOf } from "../problem";
import { cancelDrag, drag, edited, endDrag, useProject } from "../project/store";
import { isNumbers, type Path, valueAt } from "../project/tree";
import { isLookingDown, moveCamera, pick, type Pixel } from "../scene/camera";
import { spanOf, useScene } from "../scene/store";
import type { Brush, Edit, Summary } from "../wasm/stage";
import { withFilesWorker } from "../workers/files";
import { rounding, type Shape } from "./shapes";
import { coastFor, placed, type Tool } from "./tools";

export interface Gesture {
  move(pixel: Pixel): void;
  end(): void;
  cancel(): void;
}

/** A press that moves fewer pixels than this is a click. */
const CLICK = 4;

function isClick(from: Pixel, to: Pixel): boolean {
  return Math.hypot(to[0] - from[0], to[1] - from[1]) < CLICK;
}

function show(edits: Edit[]): void {
  drag((before) => edited(before, edits));
}

/** Goes to when a wake's boat is most of the way along, since at other times there may be none to see. */
function seeWake(path: Path): void {
  const [points, speed = 6, start = 0] = ["points", "speed", "start"].map((key) =>
    valueAt(useProject.getState().tree, [...path, key]),
  );
  if (path[1] !== "wake" || !Array.isArray(points)) return;
  const track = points.filter(isNumbers);
  const legs = track.slice(1).map((point, index) => Math.hypot(...point.map((it, axis) => it - track[index]![axis]!)));
  const seconds = legs.reduce((sum, leg) => sum + leg, 0) / Number(speed);
  const share = (useScene.getState().time - Number(start)) / seconds;
  const time = Number(start) + 0.7 * seconds;
  if ((share < 0.3 || share > 1) && time >= 0 && Number.isFinite(time)) useScene.setState({ time });
}

export function looking(start: Pixel, pans: boolean): Gesture {
  let last = start;
  let hasMoved = false;
  return {
    move(pixel) {
      const [x, y] = [pixel[0] - last[0], pixel[1] - last[1]];
      last = pixel;
      hasMoved ||= !isClick(start, pixel);
      moveCamera((camera) => (pans || isLookingDown() ? camera.pan(x, y) : camera.orbit(x, y)));
    },
    end: () => hasMoved || useScene.setState({ selected: null }),
    cancel: () => undefined,
  };
}

/** `move` is that of the shape or of one of its handles, whose points are at `height`. */
export function dragging(start: Pixel, shape: Shape, move: Shape["move"], height: number | undefined): Gesture {
  const from = pick(start, height);
  const round = rounding(spanOf(useScene.getState().summary!));
  let hasMoved = false;
  return {
    move(pixel) {
      const to = pick(pixel, height);
      hasMoved ||= !isClick(start, pixel);
      if (!from || !to || !hasMoved) return;
      show(move([to[0] - from[0], to[1] - from[1]], round));
      seeWake(shape.path);
    },
    end: endDrag,
    cancel: cancelDrag,
  };
}

function placing(tool: Tool, start: Pixel, from: Pixel, summary: Summary): Gesture {
  const { tree } = useProject.getState();
  const place = (to: Pixel | null) => {
    const { path, edits } = placed(tool, { from, to, tree, summary });
    show(edits);
    seeWake(path);
    useScene.setState({ selected: path, hasShapes: true });
  };
  place(null);
  return {
    move: (pixel) => place(isClick(start, pixel) ? null : pick(pixel)),
    end() {
      endDrag();
      useScene.setState({ tool: "Select" });
    },
    cancel: cancelDrag,
  };
}

/** A stroke starts from the image that the last one left. */
let lastStroke = Promise.resolve();

function brushing(brush: Brush, from: Pixel, summary: Summary): Gesture {
  const points = [from];
  let state: "drawing" | "ended" | "cancelled" = "drawing";
  let wake = () => {};
  const stroke = async () => {
    const { project, tree } = useProject.getState();
    const base = edited(project, coastFor(tree, summary));
    const { name, edits } = await withFilesWorker((api, thread) => api.beginStroke(thread.changes(base), brush));
    const { text } = edited(base, edits);
    for (let isDraft = true; isDraft;) {
      if (state === "drawing" && points.length === 0) await new Promise<void>((resolve) => (wake = resolve));
      isDraft = state === "drawing";
      const bytes = await withFilesWorker((api) => api.extendStroke(points.splice(0), isDraft));
      if (state === "cancelled") return cancelDrag();
      drag((before) => ({ ...before, text, files: new Map(before.files).set(name, bytes) }));
    }
    endDrag();
  };
  lastStroke = lastStroke.then(stroke).catch((error: unknown) => {
    cancelDrag();
    notify(`The brush cannot paint: ${messageOf(error)}`);
  });
  const finish = (how: typeof state) => {
    state = how;
    wake();
  };
  return {
    move(pixel) {
      const point = pick(pixel);
      if (point) points.push(point);
      wake();
    },
    end: () => finish("ended"),
    cancel: () => finish("cancelled"),
  };
}

export function strengthOf(tool: Tool, summary: Summary): number {
  return useScene.getState().strengths[tool.name] ?? tool.brush!.usualStrength(summary);
}

/** What `tool` does from a pixel. It does nothing in the sky, or to a text that is not TOML. */
export function using(tool: Tool, start: Pixel, isReversed: boolean): Gesture | null {
  const { summary, brushSize, isErasing } = useScene.getState();
  const from = pick(start);
  if (!summary || !from || !useProject.getState().isToml) return null;
  if (tool.place) return placing(tool, start, from, summary);
  if (!tool.brush) return null;
  const { kind, digs = false } = tool.brush;
  const brush = {
    kind,
    radius: brushSize * spanOf(summary),
    strength: strengthOf(tool, summary),
    isReversed: isReversed !== (kind === "ground" ? digs : isErasing),
  };
  return brushing(brush, from, summary);
}
