/** The files that a recipe names. */

import type { Edit } from "../wasm/stage";
import { baseName, type Project } from "./project";
import { edited, treeOf } from "./store";
import { lastKey, type Path, walk } from "./tree";

export const FILE_KEYS = ["height_map", "mask", "mesh", "path", "solved", "start"];

export function links(text: string): [Path, string][] {
  const values = [...walk(treeOf(text))];
  return values.filter((it): it is [Path, string] => typeof it[1] === "string" && FILE_KEYS.includes(lastKey(it[0])));
}

export function linkedFiles(text: string): Set<string> {
  return new Set(links(text).map(([, name]) => name));
}

/** A browser knows no folder that a file came from. So a name that is missing takes the one file that ends so. */
export function relinked(project: Project): Project {
  const names = [...project.files.keys()];
  const edits = links(project.text).flatMap(([path, name]): Edit[] => {
    const [found, ...others] = names.filter((it) => baseName(it).toLowerCase() === baseName(name).toLowerCase());
    return found === undefined || others.length > 0 || project.files.has(name) ? [] : [{ path, value: found }];
  });
  return edits.length > 0 ? edited(project, edits) : project;
}
