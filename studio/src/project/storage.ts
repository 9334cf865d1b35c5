/** Keeps the project in the browser, so that it survives a reload. */

import { getMany, setMany } from "idb-keyval";

import { notify } from "../notices";
import { messageOf } from "../problem";
import type { Files, Project } from "./project";
import { useProject } from "./store";

// The files have a key of their own, so that typing does not write them again.
const RECIPE = "eddyline.recipe";
const FILES = "eddyline.files";

function warn(error: unknown): void {
  notify(`This browser cannot keep your work, so save it before you leave: ${messageOf(error)}`);
}

export async function restore(): Promise<Project | null> {
  try {
    const [recipe, files] = (await getMany([RECIPE, FILES])) as [Omit<Project, "files">?, Files?];
    return recipe && files ? { ...recipe, files } : null;
  } catch (error) {
    warn(error);
    return null;
  }
}

export function keepSaved(): void {
  let saved = useProject.getState().project;
  let storedFiles: Files | null = null;
  // Another tab may have stored its own files since.
  addEventListener("blur", () => (storedFiles = null));
  useProject.subscribe(({ project, beforeDrag }) => {
    if (beforeDrag || project === saved) return;
    const { name, text, files } = project;
    const entries: [string, unknown][] = [[RECIPE, { name, text }]];
    if (files !== storedFiles) entries.push([FILES, files]);
    saved = project;
    storedFiles = files;
    setMany(entries).catch((error: unknown) => {
      storedFiles = null;
      warn(error);
    });
  });
}
