/** The recipe's shapes and their handles, over the picture. */

import { type KeyboardEvent, type PointerEvent, useMemo } from "react";

import { edit, useProject } from "../project/store";
import { nameOf } from "../project/tree";
import { heightAt, pick, type Pixel, project } from "../scene/camera";
import { spanOf, useScene } from "../scene/store";
import type { Summary } from "../wasm/stage";
import { dragging, type Gesture } from "./gestures";
import { ARROW_KEYS } from "./keys";
import { type Handle, isSame, rounding, type Shape, shapesOf } from "./shapes";

/** More would slow the page. The rest are still in the water, and in the text. */
const MAX_SHAPES = 400;

export type Begin = (event: PointerEvent, gesture: (start: Pixel) => Gesture | null) => void;

export function pathData(points: number[][], isClosed: boolean): string {
  const pixels = points.map(project).filter((pixel) => pixel !== null);
  const pairs = pixels.map(([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`);
  return pairs.length > 0 ? `M${pairs.join("L")}${isClosed ? "Z" : ""}` : "";
}

function Outline({ shape, summary, begin }: { shape: Shape; summary: Summary; begin: Begin }) {
  const isSelected = useScene((it) => isSame(it.selected, shape.path));
  const round = rounding(spanOf(summary));
  const name = nameOf(shape.path);
  const select = () => useScene.setState({ selected: shape.path });

  const listeners = (handle?: Handle) => {
    const target = handle ?? shape;
    const move: Shape["move"] = (...given) => target.move(...given);
    const point = handle?.point ?? shape.outline[0]!;
    const height = point.length === 3 ? point[1] : undefined;
    return {
      tabIndex: 0,
      role: "button",
      "aria-label": handle ? `${name}, ${handle.label}` : name,
      onFocus: select,
      onPointerDown(event: PointerEvent) {
        if (event.button !== 0) return;
        select();
        begin(event, (start) => dragging(start, shape, move, height));
      },
      onDoubleClick: () => handle?.isGhost && edit(move([0, 0], round)),
      onKeyDown(event: KeyboardEvent) {
        const way = ARROW_KEYS[event.key];
        const at = project(point);
        const removal = handle ? handle.remove : [{ path: shape.path, value: null }];
        if (way && at) {
          // The way that the key points on the screen, wherever the camera is.
          const pixels = event.shiftKey ? 40 : 8;
          const [from, to] = [pick(at, height), pick([at[0] + pixels * way[0], at[1] + pixels * way[1]], height)];
          if (from && to) edit(move([to[0] - from[0], to[1] - from[1]], round), `nudge ${name}`);
        } else if (event.key === "Enter" && handle?.isGhost) {
          edit(move([0, 0], round));
        } else if ((event.key === "Delete" || event.key === "Backspace") && removal) {
          if (!handle) useScene.setState({ selected: null });
          event.currentTarget.closest<HTMLElement>(".view")?.focus();
          edit(removal);
        } else return;
        event.preventDefault();
        event.stopPropagation();
      },
    };
  };

  // A rock stands up from the water, and an outline that followed the waves around it would waver.
  const isLevel = shape.isCompact && shape.kind === "obstacle" && shape.outline[0]!.length === 2;
  const foot = isLevel ? Math.max(...shape.outline.map(heightAt)) : null;
  const placed = (point: number[]) => (foot === null ? point : point.toSpliced(1, 0, foot));
  const data = pathData(shape.outline.map(placed), shape.isClosed);
  // A bank or a mask may cover much of the view, which must still pan.
  const isSmall = shape.isCompact && shape.kind !== "mask";
  return (
    <g className={`shape ${shape.kind}`} data-selected={isSelected || undefined}>
      <path className="outline" d={data} />
      <path className="grip" data-filled={isSmall || undefined} d={data} {...listeners()} />
      {isSelected &&
        shape.handles.map((handle) => {
          const at = project(placed(handle.point));
          const className = handle.isGhost ? "handle ghost" : "handle";
          return at && <circle key={handle.label} className={className} cx={at[0]} cy={at[1]} {...listeners(handle)} />;
        })}
    </g>
  );
}

export function Shapes({ summary, begin }: { summary: Summary; begin: Begin }) {
  const tree = useProject((it) => it.tree);
  useScene((it) => it.moves);
  const shapes = useMemo(() => shapesOf(tree, summary.part, MAX_SHAPES), [tree, summary.part]);
  return (
    <>
      {shapes.map((shape) => (
        <Outline key={nameOf(shape.path)} shape={shape} summary={summary} begin={begin} />
      ))}
      {shapes.length === MAX_SHAPES && (
        <text x="72" y="28">
          Only the first {MAX_SHAPES} shapes have handles.
        </text>
      )}
    </>
  );
}
