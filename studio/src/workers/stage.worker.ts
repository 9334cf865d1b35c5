/** Builds a scene, and draws it. */

import { expose, transfer } from "comlink";

import init, { Device, type Frame, type Part, Project, Stage, type Summary } from "../wasm/stage";
import { adapterName, hasWebGpu } from "./adapter";
import { apply, type Changes } from "./changes";

export interface Renderer {
  kind: "gpu" | "software" | "cpu";
  name: string;
}

/** The colour of `NIGHT` in the viewer's shaders. */
const BACKDROP = "#030915";

const canvas = new OffscreenCanvas(1, 1);
let project: Project;
let stage: Stage;
let device: Device | undefined;

async function draw(frame: Frame): Promise<ImageBitmap> {
  [canvas.width, canvas.height] = frame.size;
  const plan = stage.draw(frame);
  if (plan) {
    const image = new ImageData(new Uint8ClampedArray(plan.rgba), plan.width);
    const [left = 0, top = 0, width = 0, height = 0] = plan.bounds;
    plan.free();
    const picture = await createImageBitmap(image);
    const context = canvas.getContext("2d")!;
    context.fillStyle = BACKDROP;
    context.fillRect(0, 0, ...frame.size);
    context.drawImage(picture, left, top, width, height);
    picture.close();
  }
  const bitmap = canvas.transferToImageBitmap();
  await device?.finished();
  device?.check();
  return bitmap;
}

const api = {
  async start(module: WebAssembly.Module, mayUseGpu: boolean): Promise<Renderer> {
    await init({ module_or_path: module });
    project = new Project();
    device = mayUseGpu && hasWebGpu() ? await Device.open().catch(() => undefined) : undefined;
    stage = device ? Stage.onCanvas(device, canvas) : new Stage();
    if (!device) return { kind: "cpu", name: "WebAssembly SIMD" };
    return { kind: device.isSoftware ? "software" : "gpu", name: await adapterName() };
  },

  build(changes: Changes, part: Part | undefined): Summary {
    apply(project, changes);
    device?.check();
    return stage.build(project, part);
  },

  draft(changes: Changes): boolean {
    apply(project, changes);
    return stage.draft(project);
  },

  async draw(frame: Frame): Promise<ImageBitmap> {
    const bitmap = await draw(frame);
    return transfer(bitmap, [bitmap]);
  },

  read: (points: number[], time: number) => stage.read(new Float64Array(points), time),
  clear: () => stage.clear(),
};

export type StageApi = typeof api;
expose(api);
