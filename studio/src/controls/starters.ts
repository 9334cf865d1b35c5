/** The value that a key starts with when it is added: one that works, and that shows in this scene. */

import { rounded } from "../project/levels";
import { useProject } from "../project/store";
import { lastKey, type Path, type Table } from "../project/tree";
import { spanOf, useScene } from "../scene/store";
import type { Json } from "../wasm/stage";
import { type Form, formOf, formsOf, type Schema } from "./schema";

/** A table has at most one of these. */
export const PLACES = ["circle", "rect", "polygon", "sphere", "box", "point"];

function byKey(path: Path): Record<string, Json> {
  const { summary } = useScene.getState();
  const { origin = [0, 0], extent = [256, 256] } = summary ?? {};
  const span = summary ? spanOf(summary) : 256;
  const size = rounded(span / 20);
  /** From shares of the ground. */
  const at = (x: number, y: number) => [origin[0] + x * extent[0], origin[1] + y * extent[1]].map(rounded);
  const up = (point: number[], height: number) => point.toSpliced(1, 0, rounded((summary?.surface[0] ?? 0) + height));
  const inSpace = (point: number[]) => (summary?.isVolume ? up(point, 0) : point);
  const file = [...useProject.getState().project.files.keys()].at(-1) ?? "";

  const circle = { center: at(0.5, 0.5), radius: size };
  const upstream = { ...circle, center: at(0.2, 0.5) };
  const sphere = { center: up(circle.center, 0), radius: size };
  const points = [at(0.2, 0.5), at(0.5, 0.4), at(0.8, 0.5)];
  return {
    circle,
    sphere,
    rect: { min: at(0.45, 0.45), max: at(0.55, 0.55) },
    box: { min: up(at(0.45, 0.45), 0), max: up(at(0.55, 0.55), size) },
    polygon: [at(0.45, 0.55), at(0.5, 0.42), at(0.55, 0.55)],
    point: inSpace(circle.center),
    points: points.map(inSpace),
    mask: { circle: { ...circle, radius: 5 * size } },
    terrain: { height_map: file, range: [0, 2 * size] },
    obstacle: summary?.isVolume ? { sphere } : { circle },
    flow: { curl: [{ scale: 2 * size }] },
    uniform: { velocity: summary?.isVolume ? [1, 0, 0] : [1, 0] },
    vortex: circle,
    guide: { points, width: size },
    inlet: { circle: upstream },
    goal: { circle: { ...circle, center: at(0.8, 0.5) } },
    file: { path: file },
    paint: { path: file },
    tornado: { points: [up(circle.center, -5 * size), up(circle.center, 5 * size)], radius: size },
    ring: { ...sphere, radius: 3 * size },
    ...(path.length === 1 && {
      river: { level: 1, settle: 0, edges: "wall" },
      ocean: { spectrum: {} },
      particles: { emitter: [{ count: 5000, size: rounded(span / 300) }] },
    }),
    edges: { left: "open" },
    ...Object.fromEntries(["left", "right", "top", "bottom"].map((side) => [side, { discharge: 10 }])),
    source: { circle: upstream, rate: 5 },
    carve: { points, width: 2 * size, depth: rounded(size / 4) },
    wake: { points },
    weather: { time: 60 },
    emitter: { count: 5000, size: rounded(span / 300) },
    impulse: { time: 1, velocity: [0, 5, 0] },
    path: { points: points.map(inSpace) },
    arc: { target: inSpace(at(0.8, 0.5)), reach: size },
    gravity: [0, -9.81, 0],
    velocity: inSpace([1, 0]).with(1, 0),
    range: [0, 2 * size],
    depth: 10,
    loop: 8,
    lifetime: 5,
    duration: 5,
    wind: 10,
    fetch: 40000,
    period: 8,
    spreading: 16,
    patch: span,
    waves: 32,
    resolution: 64,
    bits: 16,
    cell: rounded(span / 100),
    level: 0,
    ground: 0,
    water_level: 0,
    settle: 10,
    average: 10,
    film: 0.01,
    channel: "red",
  };
}

function blank(form: Form, path: Path, from: Json | undefined): Json {
  const number = [from].flat().find((it) => typeof it === "number");
  if (form.type === "array") {
    const item = () => (number !== undefined ? number : starter(form.items!, [...path, 0]));
    const holdsNumbers = formsOf(form.items!).some((it) => it.type === "number" || it.type === "integer");
    return Array.from({ length: form.minItems ?? (holdsNumbers ? 2 : 1) }, item);
  }
  if (form.type === "object") {
    const keys = (form.required ?? []).map((key) => {
      const schema = form.properties![key]!;
      return [key, from !== undefined && formOf(schema, from) ? from : starter(schema, [...path, key])];
    });
    return Object.fromEntries(keys) as Table;
  }
  if (form.type === "string") return form.enum?.[0] ?? "";
  return form.type === "boolean" ? true : (number ?? 1);
}

/** In `form`, if one is given. `from` is the value that it takes the place of. */
export function starter(schema: Schema, path: Path, form?: Form, from?: Json): Json {
  const own = formOf(schema, schema.default)?.type === "object" || schema.default === false ? null : schema.default;
  const known = [schema.examples?.[0], own, byKey(path)[lastKey(path)]];
  const fits = (value: Json | undefined) =>
    value !== null &&
    value !== undefined &&
    formOf(form ?? schema, value) &&
    !["[]", '""'].includes(JSON.stringify(value));
  const isConverted = typeof [from].flat()[0] === "number" && form?.type !== "string";
  return (isConverted ? undefined : known.find(fits)) ?? blank(form ?? formsOf(schema)[0]!, path, from);
}
