/** The shapes in a recipe, and the edits that dragging them makes. A point has two numbers, or three with y up. */

import { isNumbers, isTable, lastKey, nameOf, type Path, type Table, valueAt, walk } from "../project/tree";
import { type Edit, type Json, type Part, sampleCurve } from "../wasm/stage";

type Point = number[];
/** Along the ground, in metres. */
export type Shift = [number, number];
export type Round = (value: number) => number;

export interface Handle {
  label: string;
  point: Point;
  /** One that adds a point does so when it is dragged or pressed. */
  isGhost?: boolean;
  move(shift: Shift, round: Round): Edit[];
  remove?: Edit[];
}

export interface Shape {
  /** Of the table that it belongs to. */
  path: Path;
  /** The key of that table, or of its list. */
  kind: string;
  outline: Point[];
  isClosed: boolean;
  /** Whether it is a circle or a box. */
  isCompact?: boolean;
  handles: Handle[];
  move(shift: Shift, round: Round): Edit[];
}

/** The tables that a part feels. */
const FELT: Record<Part, string[]> = {
  noise: [],
  flow: ["obstacle", "flow", "river"],
  river: ["obstacle", "river"],
  ocean: ["obstacle", "ocean"],
  particles: ["obstacle", "flow", "river", "ocean", "particles"],
};
/** Keys that may have a number for each point of a curve. */
const ALONG = ["width", "depth", "height", "speed", "radius"];

function isPoint(value: Json | undefined): value is Point {
  return isNumbers(value) && (value.length === 2 || value.length === 3);
}

function shifted(point: Point, [x, y]: Shift, round: Round = (it) => it): Point {
  return point.with(0, round(point[0]! + x)).with(-1, round(point.at(-1)! + y));
}

type Geometry = Omit<Shape, "path" | "kind">;

function movingAll(points: [Path, Point][]): Shape["move"] {
  return (shift, round) => points.map(([path, point]) => ({ path, value: shifted(point, shift, round) }));
}

function circle(at: Path, center: Point, radius: number): Geometry {
  const around = (_: unknown, index: number) => {
    const angle = (index * Math.PI) / 24;
    return shifted(center, [radius * Math.cos(angle), radius * Math.sin(angle)]);
  };
  const resize: Handle["move"] = ([x, y], round) => {
    const value = round(Math.hypot(radius + x, y));
    return value > 0 ? [{ path: [...at, "radius"], value }] : [];
  };
  return {
    outline: Array.from({ length: 48 }, around),
    isClosed: true,
    isCompact: true,
    handles: [{ label: "radius", point: shifted(center, [radius, 0]), move: resize }],
    move: movingAll([[[...at, "center"], center]]),
  };
}

function box(at: Path, min: Point, max: Point): Geometry {
  const corner = (label: string, point: Point, opposite: Point): Handle => ({
    label,
    point,
    move(shift, round) {
      const moved = shifted(point, shift, round);
      const [least, most] = [Math.min, Math.max].map((end) => moved.map((it, axis) => end(it, opposite[axis]!)));
      return [{ path: at, value: { min: least!, max: most! } }];
    },
  });
  const [width, length] = [max[0]! - min[0]!, max.at(-1)! - min.at(-1)!];
  return {
    outline: [min, shifted(min, [width, 0]), shifted(min, [width, length]), shifted(min, [0, length])],
    isClosed: true,
    isCompact: true,
    handles: [corner("first corner", min, max), corner("second corner", max, min)],
    move: movingAll([
      [[...at, "min"], min],
      [[...at, "max"], max],
    ]),
  };
}

function line(path: Path, table: Table, key: string, points: Point[]): Geometry {
  const isClosed = key === "polygon";
  const isBezier = table.curve === "bezier";
  const at = [...path, key];
  // Two numbers are for the two ends, however many points there are.
  const lists = ALONG.map((name) => [name, table[name]] as const).filter(
    (it): it is [string, number[]] => isNumbers(it[1]) && it[1].length === points.length && points.length > 2,
  );
  const handles = points.map((point, index): Handle => {
    const others = lists.map(([name]): Edit => ({ path: [...path, name, index], value: null }));
    const canGo = !isBezier && points.length > (isClosed ? 3 : 2);
    return {
      label: `point ${index + 1}`,
      point,
      move: movingAll([[[...at, index], point]]),
      remove: canGo ? [{ path: [...at, index], value: null }, ...others] : undefined,
    };
  });
  const ghosts = points.slice(0, isClosed ? undefined : -1).map((point, index): Handle => {
    const next = points[(index + 1) % points.length]!;
    const middle = point.map((it, axis) => (it + next[axis]!) / 2);
    const between = (list: number[]) => Number(((list[index]! + list[index + 1]!) / 2).toPrecision(6));
    return {
      label: `add a point after ${index + 1}`,
      point: middle,
      isGhost: true,
      move: (shift, round) => [
        { path: at, value: points.toSpliced(index + 1, 0, shifted(middle, shift, round)) },
        ...lists.map(([name, list]) => ({ path: [...path, name], value: list.toSpliced(index + 1, 0, between(list)) })),
      ],
    };
  });
  const size = points[0]!.length;
  const samples = isClosed ? [] : [...sampleCurve(new Float64Array(points.flat()), size, isBezier)];
  const curve = Array.from({ length: samples.length / size }, (_, at) => samples.slice(at * size, (at + 1) * size));
  return {
    outline: isClosed ? points : curve,
    isClosed,
    handles: isBezier ? handles : [...ghosts, ...handles],
    move: movingAll(points.map((point, index) => [[...at, index], point])),
  };
}

function geometry(path: Path, table: Table): Geometry | null {
  for (const [key, value] of Object.entries(table)) {
    const at = [...path, key];
    if (isTable(value) && isPoint(value.center) && typeof value.radius === "number") {
      return circle(at, value.center, value.radius);
    }
    if (isTable(value) && isPoint(value.min) && isPoint(value.max) && value.min.length === value.max.length) {
      return box(at, value.min, value.max);
    }
    if ((key === "points" || key === "polygon") && Array.isArray(value) && value.length > 1 && value.every(isPoint)) {
      return value.every((point) => point.length === value[0]!.length) ? line(path, table, key, value) : null;
    }
    if (key === "point" && isPoint(value)) {
      const move = movingAll([[at, value]]);
      const handles = [{ label: "point", point: value, move }];
      return { outline: [value, value], isClosed: false, handles, move };
    }
  }
  const usualRadius = { vortex: 20, ring: 8 }[lastKey(path)];
  if (usualRadius === undefined || !isPoint(table.center)) return null;
  return circle(path, table.center, typeof table.radius === "number" ? table.radius : usualRadius);
}

/** The first `most` shapes that `part` feels. */
export function shapesOf(tree: Table, part: Part | null, most: number): Shape[] {
  const shapes: Shape[] = [];
  for (const key of part ? FELT[part] : []) {
    for (const [path, value] of walk(valueAt(tree, [key]) ?? null, [key])) {
      const found = isTable(value) && geometry(path, value);
      if (found) shapes.push({ ...found, path, kind: lastKey(path) });
      if (shapes.length === most) return shapes;
    }
  }
  return shapes;
}

export function isSame(first: Path | null, second: Path | null): boolean {
  return first !== null && second !== null && nameOf(first) === nameOf(second);
}

/** To about a thousandth of the scene, so that the text stays readable. */
export function rounding(span: number): Round {
  const digits = Math.min(Math.max(3 - Math.floor(Math.log10(span)), 0), 12);
  return (value) => Number(value.toFixed(digits));
}
