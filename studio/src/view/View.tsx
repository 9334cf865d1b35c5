/** The picture, and the pointer and the keys on it. */

import { type KeyboardEvent, type PointerEvent, useEffect, useRef } from "react";

import { useProject } from "../project/store";
import { moveCamera, type Pixel, resizeView, viewSize } from "../scene/camera";
import { showOn } from "../scene/playing";
import { useScene } from "../scene/store";
import { type Gesture, looking, using } from "./gestures";
import { ARROW_KEYS } from "./keys";
import { Arrows, Cursor, Probe } from "./overlays";
import { type Begin, Shapes } from "./Shapes";
import { Still } from "./Still";
import { toolNamed } from "./tools";

/** Pixels that an arrow key moves. */
const KEY_STEP = 20;

export function View() {
  const summary = useScene((it) => it.summary);
  const tool = useScene((it) => toolNamed(it.tool, it.summary));
  const hasShapes = useScene((it) => it.hasShapes);
  const isStill = useScene((it) => !it.isAbove && it.renderer?.kind === "cpu");
  const isToml = useProject((it) => it.isToml);
  const element = useRef<HTMLDivElement>(null);
  const gesture = useRef<Gesture>(null);
  const isSelecting = !tool.place && !tool.brush;

  const pixelOf = (event: { clientX: number; clientY: number }): Pixel => {
    const { left, top } = element.current!.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  useEffect(() => {
    const view = element.current!;
    const observer = new ResizeObserver(() => resizeView(view.clientWidth, view.clientHeight));
    observer.observe(view);
    // React's own listener is passive, and could not keep a pinch from zooming the page.
    const onWheel = (event: WheelEvent) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
      moveCamera((camera) => camera.zoom(-pixels / (event.ctrlKey ? 15 : 100), ...pixelOf(event)));
    };
    view.addEventListener("wheel", onWheel, { passive: false });
    return () => {
      observer.disconnect();
      view.removeEventListener("wheel", onWheel);
    };
  }, []);

  const finish = (how: "end" | "cancel") => {
    gesture.current?.[how]();
    gesture.current = null;
  };
  const begin: Begin = (event, make) => {
    event.stopPropagation();
    finish("end");
    gesture.current = make(pixelOf(event));
    (event.target as Element).setPointerCapture(event.pointerId);
  };
  const onPointerDown = (event: PointerEvent) => {
    const pans = event.button !== 0 || event.shiftKey;
    begin(event, (start) => (pans || isSelecting ? looking(start, pans) : using(tool, start, event.altKey)));
  };
  const onPointerMove = (event: PointerEvent) => {
    const pointer = pixelOf(event);
    useScene.setState({ pointer });
    gesture.current?.move(pointer);
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const [width, height] = viewSize();
    const middle: Pixel = [width / 2, height / 2];
    const at = useScene.getState().pointer ?? middle;
    const way = ARROW_KEYS[event.key];
    const notches = { "+": 1, "=": 1, "-": -1 }[event.key];
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape") {
      if (!gesture.current) useScene.setState({ tool: "Select", selected: null });
      finish("cancel");
    } else if (notches) {
      moveCamera((camera) => camera.zoom(notches, ...middle));
    } else if (way && isSelecting) {
      looking([0, 0], event.shiftKey).move([-2 * KEY_STEP * way[0], -2 * KEY_STEP * way[1]]);
    } else if (way) {
      const pointer: Pixel = [at[0] + KEY_STEP * way[0], at[1] + KEY_STEP * way[1]];
      useScene.setState({ pointer });
      gesture.current?.move(pointer);
    } else if (event.key === "Enter" && !event.repeat) {
      if (gesture.current) finish("end");
      else gesture.current = using(tool, at, event.altKey);
    } else return;
    event.preventDefault();
  };

  return (
    <div
      ref={element}
      className="view"
      role="application"
      aria-label="View"
      tabIndex={0}
      data-selecting={isSelecting || undefined}
      onPointerDown={onPointerDown}
      onPointerMove={onPointerMove}
      onPointerUp={() => finish("end")}
      onPointerCancel={() => finish("cancel")}
      onPointerLeave={() => useScene.setState({ pointer: null })}
      onBlur={(event) => event.currentTarget.contains(event.relatedTarget) || finish("end")}
      onContextMenu={(event) => event.preventDefault()}
      onKeyDown={onKeyDown}
    >
      <canvas ref={showOn} />
      {summary && isStill && <Still summary={summary} />}
      {summary && !isStill && (
        <>
          <svg>
            <Arrows summary={summary} />
            {hasShapes && isToml && <Shapes summary={summary} begin={begin} />}
            {!isSelecting && <Cursor summary={summary} isBrush={tool.brush !== undefined} />}
          </svg>
          <Probe />
        </>
      )}
    </div>
  );
}
