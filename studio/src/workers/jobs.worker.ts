/** Runs one export or one benchmark. */

import { expose, transfer } from "comlink";
import { zipSync } from "fflate";

import type { Bytes } from "../project/project";
import init, { benchmark, type BenchmarkRequest, Device, Project, runExport } from "../wasm/jobs";
import { adapterName, hasWebGpu } from "./adapter";
import { apply, type Changes } from "./changes";

/** With no share, the work cannot be counted. */
export type OnProgress = (stage: string, share: number | null) => void;

/** Tells of a stage at once, and of the rest ten times a second. */
function throttled(onProgress: OnProgress): OnProgress {
  let last = { stage: "", time: 0 };
  return (stage, share) => {
    if (stage === last.stage && performance.now() - last.time < 100) return;
    last = { stage, time: performance.now() };
    onProgress(stage, share);
  };
}

const api = {
  async start(module: WebAssembly.Module): Promise<void> {
    await init({ module_or_path: module });
  },

  /** One file as it is, or several as a zip called `name`. */
  export(changes: Changes, job: unknown, name: string, onProgress: OnProgress) {
    const project = new Project();
    apply(project, changes);
    const files = new Map<string, Bytes>();
    const keep = (path: string, bytes: Bytes) => void files.set(path, bytes);
    const messages = runExport(project, JSON.stringify(job), throttled(onProgress), keep);
    if (files.size > 1) onProgress("packing", null);
    const [only] = files.size === 1 ? files : [];
    const [file, bytes] = only ?? [`${name}.zip`, zipSync(Object.fromEntries(files), { level: 3 })];
    return transfer({ file, bytes, count: files.size, messages }, [bytes.buffer]);
  },

  async benchmark(request: BenchmarkRequest, onProgress: OnProgress) {
    const device = hasWebGpu() ? await Device.open().catch(() => undefined) : undefined;
    const adapter = device
      ? `${await adapterName()} (${device.isSoftware ? "a software adapter" : "a GPU"})`
      : "no WebGPU";
    const machine = `${request.machine}, with ${adapter}`;
    const files = await benchmark({ ...request, machine }, device, throttled(onProgress));
    const { markdown, svg, json } = files;
    const texts = { "report.md": markdown, [request.plot]: svg, "report.json": json };
    const entries = Object.entries(texts).map(([name, text]) => [name, new TextEncoder().encode(text)] as const);
    return { ...files, adapter, zip: zipSync(Object.fromEntries(entries)) };
  },
};

export type JobsApi = typeof api;
expose(api);
