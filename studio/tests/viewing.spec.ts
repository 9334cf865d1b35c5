import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

import { CHANNEL, expect, ROOT, test } from "./studio";

test("it opens on moving water, in under 3 MB, and says what draws it", async ({ studio, page }) => {
  const fetched = new Set<string>();
  page.context().on("request", (request) => fetched.add(new URL(request.url()).pathname.replace(/\/$/, "/index.html")));
  await page.reload();
  await studio.built();
  await studio.button("Above").click();
  await studio.expectGround([24, 31], "water", [72, 48]);
  await studio.expectGround([24, 12], "land", [72, 48]);
  await studio.expectMoving();
  await expect(studio.status).toContainText(studio.hasWebGpu ? "Software adapter" : /No WebGPU.*WebAssembly SIMD/);
  expect([...fetched].filter((path) => path.endsWith(".wasm"))).toHaveLength(1);
  const sizes = [...fetched].map((path) => gzipSync(readFileSync(join(ROOT, "studio", path))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThan(3e6);
});

for (const title of ["Stream", "Swamp", "Mountain river", "Open sea", "Cove", "Caustics", "Tornado", "Spray"]) {
  test(`the example ${title} moves`, async ({ studio }) => {
    await studio.example(title);
    await studio.expectMoving();
  });
}

test("the probe, the arrows and the colours show a known flow", async ({ studio, page }) => {
  await studio.open(
    "grid = { size = [64, 48], extent = [64, 48] }\nflow = { max_speed = 2, uniform = [{ velocity = [0.6, -0.8] }] }\n",
  );
  await expect.poll(() => studio.probe([30, 30], "speed")).toBe(1);
  await studio.button("Arrows").click();
  await expect(page.locator(".arrows")).toHaveAttribute("d", /M/);
  const [x0, y0, x1, y1] = (await page.locator(".arrows").getAttribute("d"))!
    .split(/[ MLm]/)
    .slice(1)
    .map(Number);
  expect(Math.atan2(y1! - y0!, x1! - x0!)).toBeCloseTo(Math.atan2(-0.8, 0.6), 2);
  await studio.button("Speed").click();
  await expect(page.locator(".legend")).toContainText("2 m/s");
  // Half way along viridis is (33, 145, 141).
  const off = async () =>
    Math.max(...(await studio.color([30, 30])).map((it, at) => Math.abs(it - [33, 145, 141][at]!)));
  await expect.poll(off).toBeLessThan(14);
});

test("a still lake has its depth, in the probe and in colour", async ({ studio }) => {
  await studio.open(
    'grid = { size = [64, 48], extent = [64, 48] }\nriver = { level = 2, settle = 0, edges = "wall" }\n',
  );
  await studio.button("Above").click();
  await expect.poll(() => studio.probe([30, 30], "depth")).toBe(2);
  await studio.button("Depth").click();
  const isYellow = async () => (await studio.color([30, 30])).map((it) => it > 170);
  await expect.poll(isYellow).toEqual([true, true, false]);
});

test("the time control picks the moment of a wave", async ({ studio }) => {
  await studio.open(
    "grid = { size = 64, extent = [64, 48] }\nocean.gerstner = [{ wavelength = 400, amplitude = 1, chop = 0 }]\n",
  );
  await studio.button("Above").click();
  const wavenumber = (2 * Math.PI) / 400;
  for (const time of [3, 7, 1]) {
    await studio.type("Time", String(time));
    const height = Math.cos(wavenumber * 32 - Math.sqrt(9.81 * wavenumber) * time);
    await expect.poll(() => studio.probe([32, 24], "height")).toBeCloseTo(height, 1);
  }
});

test("the 3D view is another picture", async ({ studio, page }) => {
  await studio.open(CHANNEL);
  await studio.expectGround([20, 24], "land");
  await studio.button("3D").click();
  if (studio.hasWebGpu) {
    // The far edge has come down the picture.
    await expect.poll(async () => Math.max(...(await studio.color([32, 2])))).toBeLessThan(30);
  } else {
    await expect(page.getByAltText("A still picture of the scene")).toHaveJSProperty("naturalWidth", 1200);
  }
});

test("the water runs on through a long build, which a later edit cancels", async ({ studio }) => {
  await studio.drop({
    "slow.toml": "grid.size = 512\n[river]\nlevel = 1\nsettle = 20000\nedges.left.discharge = 50\n",
  });
  await expect(studio.status).toHaveAttribute("aria-busy", "true");
  await studio.expectMoving();
  await expect(studio.status).toHaveAttribute("aria-busy", "true");
  await studio.open(CHANNEL);
  await studio.expectGround([20, 24], "land");
});

test("a lost device is recovered", { tag: "@webgpu" }, async ({ studio, page }) => {
  await studio.open(CHANNEL);
  const workers = page.workers();
  const loseDevice = `{
    const create = GPUDevice.prototype.createCommandEncoder;
    GPUDevice.prototype.createCommandEncoder = function (...all) { this.destroy(); return create.apply(this, all); };
  }`;
  await Promise.allSettled(workers.map((worker) => worker.evaluate(loseDevice)));
  await expect.poll(() => page.workers().some((worker) => workers.includes(worker))).toBe(false);
  await studio.built();
  await studio.expectMoving();
  await studio.expectGround([20, 24], "land");
  await expect(studio.status).toContainText("Software adapter");
});
