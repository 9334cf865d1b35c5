/** What is drawn over the picture from the water's readings. */

import { pick, project, viewSize } from "../scene/camera";
import { ARROWS_ACROSS } from "../scene/reading";
import { spanOf, useScene } from "../scene/store";
import type { Summary } from "../wasm/stage";
import { pathData } from "./Shapes";

export function Arrows({ summary }: { summary: Summary }) {
  const arrows = useScene((it) => it.arrows);
  useScene((it) => it.moves);
  const speeds = arrows.map(({ velocity }) => Math.hypot(...velocity));
  const full = summary.fullSpeed ?? Math.max(...speeds);
  const strokes = arrows.map(({ point, velocity }, index) => {
    const speed = speeds[index]!;
    if (!(speed > full / 100)) return "";
    // The root keeps slow water's arrows long enough to read.
    const seconds = (0.45 * Math.sqrt(Math.min(speed / full, 1)) * spanOf(summary)) / ARROWS_ACROSS / speed;
    const [tail, head] = [-seconds, seconds].map((time) =>
      project(point.map((it, axis) => it + time * velocity[axis]!)),
    );
    if (!tail || !head) return "";
    const [x, y] = [0.3 * (tail[0] - head[0]), 0.3 * (tail[1] - head[1])];
    return `M${tail.join(" ")}L${head.join(" ")}m${x - 0.6 * y} ${y + 0.6 * x}L${head.join(" ")}l${x + 0.6 * y} ${y - 0.6 * x}`;
  });
  return <path className="arrows" d={strokes.join("")} />;
}

/** A brush's edge or, for another tool, where the keyboard would use it. */
export function Cursor({ summary, isBrush }: { summary: Summary; isBrush: boolean }) {
  const pointer = useScene((it) => it.pointer);
  const radius = useScene((it) => (isBrush ? it.brushSize : 0.004)) * spanOf(summary);
  useScene((it) => it.moves);
  const center = pointer && pick(pointer);
  if (!center) return null;
  const angles = Array.from({ length: 40 }, (_, index) => (index * Math.PI) / 20);
  const points = angles.map((angle) => [center[0] + radius * Math.cos(angle), center[1] + radius * Math.sin(angle)]);
  return <path className="cursor" d={pathData(points, true)} />;
}

export function Probe() {
  const pointer = useScene((it) => it.pointer);
  const probe = useScene((it) => it.probe);
  if (!pointer || !probe) return null;
  const { height, depth, velocity, foam, noise } = probe.reading;
  const isDry = depth === 0;
  const rows: [string, number | null | undefined, string][] = [
    ["speed", isDry ? null : velocity && Math.hypot(...velocity), " m/s"],
    ["depth", isDry ? null : depth, " m"],
    ["height", height, " m"],
    ["foam", isDry ? null : foam, ""],
    ["noise", noise, ""],
  ];
  const [width, tall] = viewSize();
  const side = pointer[0] > width - 190 ? { right: width - pointer[0] + 18 } : { left: pointer[0] + 18 };
  return (
    <dl className="probe" aria-label="Probe" style={{ ...side, top: Math.min(pointer[1] + 18, tall - 120) }}>
      <dt>at</dt>
      <dd>{probe.point.map((it) => it.toFixed(1)).join(", ")} m</dd>
      {rows.map(
        ([name, value, unit]) =>
          typeof value === "number" && [<dt key="name">{name}</dt>, <dd key="value">{value.toFixed(2) + unit}</dd>],
      )}
    </dl>
  );
}

export function Legend({ summary }: { summary: Summary }) {
  const tint = useScene((it) => it.tint);
  const full = { none: null, depth: summary.fullDepth, speed: summary.fullSpeed }[tint];
  if (full === null) return null;
  const colors = summary.ramp.map((color) => `color(srgb ${color.join(" ")})`);
  return (
    <div className="legend floating">
      0 <span style={{ background: `linear-gradient(to right in srgb, ${colors.join()})` }} />
      {Number(full.toPrecision(3))} {tint === "depth" ? "m" : "m/s"}
    </div>
  );
}
