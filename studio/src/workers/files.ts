/** The page's side of `files.worker.ts`. */

import type { Remote } from "comlink";

import { isRefusal } from "../problem";
import { useProject } from "../project/store";
import type { LevelBounds } from "../wasm/stage";
import type { FilesApi } from "./files.worker";
import { stageModule } from "./modules";
import { Thread } from "./thread";

let started: Promise<Thread<FilesApi>> | undefined;

async function start(): Promise<Thread<FilesApi>> {
  const thread = new Thread<FilesApi>(new Worker(new URL("./files.worker.ts", import.meta.url), { type: "module" }));
  const module = await stageModule();
  await thread.call((api) => api.start(module));
  return thread;
}

export async function withFilesWorker<T>(
  work: (api: Remote<FilesApi>, thread: Thread<FilesApi>) => Promise<T>,
): Promise<T> {
  let thread: Thread<FilesApi> | undefined;
  try {
    const ready = (thread = await (started ??= start()));
    return await ready.call((api) => work(api, ready));
  } catch (error) {
    if (!isRefusal(error)) {
      thread?.stop();
      started = undefined;
    }
    throw error;
  }
}

export function measureLevel(name: string, isMesh: boolean): Promise<LevelBounds> {
  const { project } = useProject.getState();
  return withFilesWorker((api, thread) => api.measureLevel(thread.changes(project), name, isMesh));
}
