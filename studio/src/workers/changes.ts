/** How a worker's copy of the project is brought up to date. */

import type { Bytes } from "../project/project";
import type { Project } from "../wasm/stage";

export interface Changes {
  name: string;
  text: string;
  /** One with no bytes is gone. */
  files: { name: string; bytes: Bytes | undefined }[];
}

export function apply(copy: Pick<Project, "setFile" | "setRecipe">, changes: Changes): void {
  for (const { name, bytes } of changes.files) copy.setFile(name, bytes);
  copy.setRecipe(changes.name, changes.text);
}
