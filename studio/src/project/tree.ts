/** A recipe as nested tables, and places in it. */

import type { Json, Step } from "../wasm/stage";

export type Path = Step[];
export type Table = Record<string, Json>;

export function isTable(value: Json | undefined): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isNumbers(value: Json | undefined): value is number[] {
  return Array.isArray(value) && value.every((item) => typeof item === "number");
}

export function entriesOf(value: Json | undefined): [Step, Json][] {
  return Array.isArray(value) ? [...value.entries()] : isTable(value) ? Object.entries(value) : [];
}

export function valueAt(tree: Json | undefined, path: Path): Json | undefined {
  const child = (value: Json | undefined, step: Step) =>
    Array.isArray(value) ? value[Number(step)] : isTable(value) ? value[step] : undefined;
  return path.reduce(child, tree);
}

/** The place of a new entry in the list at `path`. */
export function endOf(tree: Json, path: Path): Path {
  return [...path, entriesOf(valueAt(tree, path)).length];
}

/** Every value inside `tree`, with its place. */
export function* walk(tree: Json, path: Path = []): Generator<[Path, Json]> {
  yield [path, tree];
  for (const [step, child] of entriesOf(tree)) yield* walk(child, [...path, step]);
}

/** As the library's messages name it, such as `flow.curl[0].scale`. */
export function nameOf(path: Path): string {
  return path.map((step, index) => (typeof step === "number" ? `[${step}]` : index ? `.${step}` : step)).join("");
}

export function lastKey(path: Path): string {
  return path.findLast((step) => typeof step === "string") ?? "";
}

/** A copy with one change, as `editText` makes it to a text. */
export function withValue(tree: Json | undefined, [step, ...rest]: Path, value: Json): Json {
  if (step === undefined) return value;
  const child = withValue(valueAt(tree, [step]), rest, value);
  if (typeof step === "number") {
    return (Array.isArray(tree) ? tree : []).toSpliced(step, 1, ...(child === null ? [] : [child]));
  }
  const entries = Object.entries({ ...(isTable(tree) ? tree : {}), [step]: child });
  return Object.fromEntries(entries.filter(([, it]) => it !== null));
}
