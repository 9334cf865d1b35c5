/** A worker that has its own copy of the project, and can be stopped in the middle of anything. */

import { type Remote, wrap } from "comlink";

import { type Files, fileStem, type Project } from "../project/project";
import type { Changes } from "./changes";

export class Stopped extends Error {}

export class Thread<Api> {
  readonly #worker: Worker;
  readonly #api: Remote<Api>;
  readonly #waiting = new Set<(error: Error) => void>();
  #ending: Error | null = null;
  #sent: Files = new Map();

  constructor(worker: Worker) {
    this.#worker = worker;
    this.#api = wrap<Api>(worker);
    worker.onerror = (event) => this.stop(new Error(event.message || "a worker could not be loaded"));
  }

  call<T>(work: (api: Remote<Api>) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.#ending) return reject(this.#ending);
      this.#waiting.add(reject);
      void work(this.#api)
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }

  /** What its copy lacks of `project`. It must then be sent. */
  changes(project: Project): Changes {
    const sent = this.#sent;
    this.#sent = project.files;
    const names = new Set([...sent.keys(), ...project.files.keys()]);
    const changed = [...names].filter((name) => sent.get(name) !== project.files.get(name));
    const files = changed.map((name) => ({ name, bytes: project.files.get(name) }));
    return { name: `${fileStem(project)}.toml`, text: project.text, files };
  }

  stop(cause: Error = new Stopped()): void {
    this.#ending = cause;
    this.#worker.terminate();
    this.#waiting.forEach((reject) => reject(cause));
  }
}
