/** The page, as a test uses it. */

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";

import { test as base, expect, type Locator, type Page, type TestInfo } from "@playwright/test";
import { unzipSync } from "fflate";
import { PNG } from "pngjs";

export { expect };
export const ROOT = resolve(import.meta.dirname, "../..");
export type Point = [number, number];

/** Water that runs to the right at 1.5 m/s, past a rock. */
export const CHANNEL = `# A channel.
version = 1

[grid]
size = [128, 96]
extent = [64, 48]   # metres

[[obstacle]]        # the rock
circle = { center = [20, 24], radius = 4 }

# The current.
[[flow.uniform]]
velocity = [1.5, 0]
`;

export class Studio {
  readonly page: Page;
  readonly hasWebGpu: boolean;
  readonly view: Locator;
  readonly status: Locator;
  readonly problem: Locator;
  /** An empty one of the test's own. */
  readonly folder: string;

  constructor(page: Page, info: TestInfo) {
    this.page = page;
    this.hasWebGpu = info.project.name === "webgpu";
    this.view = page.getByRole("application", { name: "View" });
    this.status = page.getByRole("status", { name: "Status" });
    this.problem = page.locator(".messages .problem");
    this.folder = info.outputPath("files");
    mkdirSync(this.folder, { recursive: true });
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true }).or(this.page.getByRole("radio", { name, exact: true }));
  }

  field(name: string): Locator {
    return this.page.getByLabel(name, { exact: true }).last();
  }

  async type(name: string, value: string): Promise<void> {
    await this.field(name).fill(value);
    await this.field(name).press("Enter");
  }

  async idle(): Promise<void> {
    await expect(this.status).toHaveAttribute("aria-busy", "false");
  }

  async built(): Promise<void> {
    await this.idle();
    expect(await this.problem.allTextContents()).toEqual([]);
  }

  /** As from a file manager. */
  async drop(files: Record<string, string | Uint8Array>): Promise<void> {
    const paths = Object.entries(files).map(([name, contents]) => {
      writeFileSync(join(this.folder, name), contents);
      return join(this.folder, name);
    });
    const session = await this.page.context().newCDPSession(this.page);
    const drag = { x: 300, y: 300, data: { items: [], files: paths, dragOperationsMask: 1 } };
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await session.send("Input.dispatchDragEvent", { type, ...drag });
    }
  }

  async open(text: string, files: Record<string, Uint8Array> = {}): Promise<void> {
    await this.drop({ "scene.toml": text, ...files });
    await expect.poll(() => this.text()).toBe(text);
    await this.built();
  }

  async example(title: string): Promise<void> {
    const before = await this.text();
    await this.button("Examples").click();
    await this.page.getByRole("menuitem", { name: title, exact: true }).click();
    await expect.poll(() => this.text()).not.toBe(before);
    await this.built();
  }

  /** The editor lays out only the lines that show, so this asks it as `EditorView.findFromDOM` does. */
  text(): Promise<string> {
    return this.page.locator(".cm-content").evaluate((content) => {
      const { cmTile } = content as unknown as {
        cmTile: { root: { view: { state: { doc: { toString(): string } } } } };
      };
      return cmTile.root.view.state.doc.toString();
    });
  }

  /** From above, ground of this `extent` just fits the view. This is a point's pixel in that. */
  async inView([x, y]: Point, extent: Point): Promise<Point> {
    const { width, height } = (await this.view.boundingBox())!;
    const scale = Math.min(width / extent[0], height / extent[1]);
    return [width / 2 + scale * (x - extent[0] / 2), height / 2 + scale * (y - extent[1] / 2)];
  }

  async moveTo(point: Point, extent: Point = [64, 48]): Promise<void> {
    const { x, y } = (await this.view.boundingBox())!;
    const pixel = await this.inView(point, extent);
    await this.page.mouse.move(x + pixel[0], y + pixel[1], { steps: 3 });
  }

  async drag(from: Point, to: Point, extent?: Point): Promise<void> {
    await this.moveTo(from, extent);
    await this.page.mouse.down();
    await this.moveTo(to, extent);
    await this.page.mouse.up();
  }

  /** The canvas alone, at the view's size. */
  async picture(): Promise<PNG> {
    const address = await this.view.locator("canvas").evaluate((canvas: HTMLCanvasElement) => {
      const copy = Object.assign(document.createElement("canvas"), {
        width: canvas.clientWidth,
        height: canvas.clientHeight,
      });
      copy.getContext("2d")!.drawImage(canvas, 0, 0, copy.width, copy.height);
      return copy.toDataURL();
    });
    return PNG.sync.read(Buffer.from(address.split(",")[1]!, "base64"));
  }

  /** The median of each channel, around a point. */
  async color(point: Point, extent: Point = [64, 48]): Promise<number[]> {
    const [x, y] = (await this.inView(point, extent)).map(Math.round);
    const { data, width } = await this.picture();
    const around = Array.from(
      { length: 81 },
      (_, at) => 4 * ((y! + Math.floor(at / 9) - 4) * width + x! + (at % 9) - 4),
    );
    return [0, 1, 2].map((channel) => around.map((at) => data[at + channel]!).sort((a, b) => a - b)[40]!);
  }

  async expectGround(point: Point, kind: "land" | "water", extent?: Point): Promise<void> {
    const seen = async () => {
      const [red = 0, , blue = 0] = await this.color(point, extent);
      return red + blue === 0 ? "nothing" : blue > red ? "water" : "land";
    };
    await expect.poll(seen, { message: `at ${point.join(", ")}` }).toBe(kind);
  }

  async expectMoving(): Promise<void> {
    for (let turn = 0; turn < 2; turn++) {
      const { data } = await this.picture();
      await expect.poll(async () => (await this.picture()).data.equals(data)).toBe(false);
    }
  }

  /** A quantity that the probe shows at a point. */
  async probe(point: Point, name: string, extent?: Point): Promise<number> {
    await this.moveTo(point, extent);
    const text = (await this.page.locator(".probe").allInnerTexts()).join();
    const [, x, y] = /at\s+(\S+), (\S+)/.exec(text) ?? [];
    const isThere = Math.hypot(Number(x) - point[0], Number(y) - point[1]) < 2;
    return isThere ? Number(new RegExp(`${name}\\s+(\\S+)`).exec(text)?.[1]) : NaN;
  }

  /** The files that pressing `button` downloads, with any zip opened. */
  async download(button: Locator): Promise<Record<string, Uint8Array>> {
    const [download] = await Promise.all([this.page.waitForEvent("download", { timeout: 240_000 }), button.click()]);
    const name = download.suggestedFilename();
    const bytes = readFileSync(await download.path());
    return name.endsWith(".zip") ? unzipSync(bytes) : { [name]: bytes };
  }

  async chooseExport(preset: string): Promise<Locator> {
    await this.button("Export").click();
    await this.page.getByRole("option", { name: preset, exact: true }).click();
    return this.page.getByRole("dialog").getByRole("button", { name: "Export", exact: true });
  }

  async export(preset: string): Promise<Record<string, Uint8Array>> {
    const files = await this.download(await this.chooseExport(preset));
    await this.button("Close").click();
    return files;
  }

  /** Saves the project into the test's folder. */
  async save(): Promise<Record<string, Uint8Array>> {
    const files = await this.download(this.button("Save"));
    for (const [name, bytes] of Object.entries(files)) {
      mkdirSync(dirname(join(this.folder, name)), { recursive: true });
      writeFileSync(join(this.folder, name), bytes);
    }
    return files;
  }

  /** Runs the command line in that folder. */
  run(...words: string[]): void {
    execFileSync(process.env.EDDYLINE ?? join(ROOT, "target/debug/eddyline"), words, {
      cwd: this.folder,
      stdio: "pipe",
    });
  }

  read(name: string): Buffer {
    return readFileSync(join(this.folder, name));
  }
}

/** The values of a `.npy` of `float32`. */
export function values(npy: Uint8Array): Float32Array {
  const start = 10 + npy[8]! + 256 * npy[9]!;
  return new Float32Array(new Uint8Array(npy.subarray(start)).buffer);
}

/** The largest difference, as a share of the largest expected value. */
export function worstError(got: Float32Array, expected: Float32Array): number {
  expect(got.length).toBe(expected.length);
  const scale = expected.reduce((most, it) => Math.max(most, Math.abs(it)), 0);
  return expected.reduce((worst, it, index) => Math.max(worst, Math.abs(it - got[index]!)), 0) / scale;
}

/** Each test fails on an error in the page, or on a request to anywhere but its own host. */
export const test = base.extend<{ studio: Studio }>({
  studio: async ({ page, baseURL }, use, info) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.context().on("request", (request) => {
      const isOwn = request.url().startsWith(baseURL!) || /^(blob|data):/.test(request.url());
      if (!isOwn || request.method() !== "GET") faults.push(`${request.method()} ${request.url()}`);
    });
    const studio = new Studio(page, info);
    await page.goto("./");
    await studio.built();
    await use(studio);
    expect(faults).toEqual([]);
  },
});
