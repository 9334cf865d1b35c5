/** A recipe and the files that it names. A project is never changed: an edit makes another. */

export type Bytes = Uint8Array<ArrayBuffer>;
/** By their paths from the recipe. */
export type Files = ReadonlyMap<string, Bytes>;

export interface Project {
  /** With no extension. */
  readonly name: string;
  readonly text: string;
  readonly files: Files;
}

export function baseName(path: string): string {
  return path.replace(/^.*[/\\]/s, "");
}

export function extension(path: string): string {
  return /\.([^./\\]+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
}

export function stem(path: string): string {
  return baseName(path).replace(/\.[^.]*$/, "");
}

/** The name, as every file system takes it. */
export function fileStem(project: Project): string {
  return project.name.replace(/[\p{Cc}/\\:*?"<>|]/gu, "-").trim() || "scene";
}
