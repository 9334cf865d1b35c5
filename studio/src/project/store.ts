/** The project, and its history. Every change goes through here, so each can be undone. */

import { create } from "zustand";

import { notify } from "../notices";
import { messageOf } from "../problem";
import { type Edit, editText, readText } from "../wasm/stage";
import type { Project } from "./project";
import type { Table } from "./tree";

const MAX_UNDOS = 300;
/** Changes of one kind that come within this many ms are undone together. */
const RUN_MS = 1000;

interface History {
  past: Project[];
  project: Project;
  future: Project[];
  /** While a drag lasts, the project as it was before. */
  beforeDrag: Project | null;
  /** That of the last text that was TOML. */
  tree: Table;
  isToml: boolean;
  /** Counts the times that another project has taken this one's place. */
  openings: number;
}

export const useProject = create<History>(() => ({
  past: [],
  project: { name: "", text: "", files: new Map() },
  future: [],
  beforeDrag: null,
  tree: {},
  isToml: true,
  openings: 0,
}));

let lastChange = { kind: "", time: 0 };

export function treeOf(text: string): Table | null {
  try {
    return JSON.parse(readText(text)) as Table;
  } catch {
    // The build names the mistake.
    return null;
  }
}

function show(project: Project, history: Partial<History>): void {
  const tree = treeOf(project.text);
  useProject.setState({ ...history, project, isToml: tree !== null, ...(tree && { tree }) });
}

function remembered(project: Project): Partial<History> {
  return { past: [...useProject.getState().past, project].slice(-MAX_UNDOS), future: [], beforeDrag: null };
}

export function start(project: Project): void {
  show(project, {});
}

/** A run of changes of one `kind`, such as typing, is one step. */
export function commit(next: Project, kind = ""): void {
  const { project, beforeDrag } = useProject.getState();
  const isSame = next.text === project.text && next.files === project.files && next.name === project.name;
  if (isSame) return;
  const continues = kind !== "" && kind === lastChange.kind && performance.now() - lastChange.time < RUN_MS;
  lastChange = { kind, time: performance.now() };
  show(next, continues ? {} : remembered(beforeDrag ?? project));
}

export function open(next: Project): void {
  const { project, beforeDrag, openings } = useProject.getState();
  lastChange.kind = "";
  show(next, { ...remembered(beforeDrag ?? project), openings: openings + 1 });
}

export function edited(project: Project, edits: Edit[]): Project {
  return { ...project, text: editText(project.text, edits) };
}

export function edit(edits: Edit[], kind = ""): void {
  try {
    commit(edited(useProject.getState().project, edits), kind);
  } catch (error) {
    notify(`The recipe's text must be mended first: ${messageOf(error)}`);
  }
}

/** Shows where a drag has got to. `change` is given the project as it was before the drag. */
export function drag(change: (before: Project) => Project): void {
  const { project, beforeDrag } = useProject.getState();
  const before = beforeDrag ?? project;
  const next = change(before);
  if (next.text !== project.text || next.files !== project.files) show(next, { beforeDrag: before });
}

export function endDrag(): void {
  const { beforeDrag } = useProject.getState();
  lastChange.kind = "";
  if (beforeDrag) useProject.setState(remembered(beforeDrag));
}

export function cancelDrag(): void {
  const { beforeDrag } = useProject.getState();
  if (beforeDrag) show(beforeDrag, { beforeDrag: null });
}

export function undo(): void {
  const { past, project, future, beforeDrag } = useProject.getState();
  const previous = past.at(-1);
  lastChange.kind = "";
  if (previous && !beforeDrag) show(previous, { past: past.slice(0, -1), future: [project, ...future] });
}

export function redo(): void {
  const { past, project, future, beforeDrag } = useProject.getState();
  const [next, ...later] = future;
  lastChange.kind = "";
  if (next && !beforeDrag) show(next, { past: [...past, project], future: later });
}
