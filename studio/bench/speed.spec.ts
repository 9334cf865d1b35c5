/** Prints the figures of docs/performance.md. Run it several times. */

import { execFileSync } from "node:child_process";
import { join } from "node:path";

import type { Page } from "@playwright/test";

import { expect, type Point, ROOT, test } from "../tests/studio";

interface Findings {
  passed: boolean;
  kernels: { kernel: string; sizes: { one_thread_ms: number }[] }[];
}

function measures(page: Page, name: string): Promise<number[]> {
  return page.evaluate((name) => performance.getEntriesByName(name).map((entry) => entry.duration), name);
}

function spread(values: number[], digits = 0): string {
  const sorted = values.toSorted((a, b) => a - b).map((it) => it.toFixed(digits));
  return `${sorted[sorted.length >> 1]} (${sorted[0]} to ${sorted.at(-1)})`;
}

test("the first picture", async ({ studio, page }) => {
  const times = [];
  for (let run = 0; run < 5; run++) {
    await expect.poll(() => measures(page, "first picture")).toHaveLength(1);
    times.push(...(await measures(page, "first picture")));
    await page.reload();
    await studio.built();
  }
  console.log(`ms to the first picture: ${times[0]!.toFixed()} on a first visit, and ${spread(times.slice(1))} after`);
});

const DRAGS: [string, Point, Point][] = [
  ["Stream", [88, 64], [21, 27]],
  ["Valley", [72, 48], [16, 27]],
  ["Cove", [300, 200], [255, 161.5]],
];
for (const [title, extent, [x, y]] of DRAGS) {
  test(`a drag in ${title}`, async ({ studio, page }) => {
    if (title !== "Valley") await studio.example(title);
    await studio.button("Above").click();
    // Otherwise a drag waits for the frame before, which on a software adapter is most of its time.
    await studio.button("Pause").click();
    await studio.moveTo([x, y], extent);
    await page.mouse.down();
    for (let step = 1; step <= 10; step++) {
      const count = (await measures(page, "drag")).length;
      await studio.moveTo([x + (step * extent[0]) / 200, y - (step * extent[1]) / 100], extent);
      await expect.poll(async () => (await measures(page, "drag")).length).toBeGreaterThan(count);
      await page.waitForTimeout(1500);
    }
    const began = Date.now();
    await page.mouse.up();
    await studio.built();
    console.log(`${title}: ms from a drag to its picture: ${spread(await measures(page, "drag"))}`);
    console.log(`${title}: ms for the whole build after it: about ${Date.now() - began}`);
  });
}

test("every kernel, against native code on vectors as wide", async ({ studio, page }) => {
  test.setTimeout(3_600_000);
  await studio.button("Benchmark").click();
  await studio.button("Run").click();
  await expect(page.locator(".findings, [role=dialog] .problem").first()).toBeVisible({ timeout: 3_000_000 });
  console.log(await page.locator(".findings, [role=dialog] .problem").first().innerText());
  const files = await studio.download(studio.button("Save the report"));
  const wasm = JSON.parse(Buffer.from(files["report.json"]!).toString()) as Findings;
  expect(wasm.passed).toBe(true);
  await page.goto("about:blank");
  if (studio.hasWebGpu) return;

  const env = { ...process.env, RAYON_NUM_THREADS: "1" };
  const printed = execFileSync(join(ROOT, "target/release/examples/report"), { env, stdio: "pipe" });
  const native = JSON.parse(printed.toString()) as Findings;
  const ratios = wasm.kernels.map(({ kernel, sizes }, index) => {
    const ratio = sizes[0]!.one_thread_ms / native.kernels[index]!.sizes[0]!.one_thread_ms;
    console.log(`${kernel.padEnd(34)}${ratio.toFixed(2)}`);
    return ratio;
  });
  console.log(`times as long as native: ${spread(ratios, 2)}`);
});
