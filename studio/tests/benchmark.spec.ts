import { expect, test } from "./studio";

test("one button verifies and times kernels, draws the plot, and saves the report", async ({ studio, page }) => {
  await studio.button("Benchmark").click();
  await studio.type("Only names with", "crests");
  await studio.button("Run").click();
  await expect(page.locator(".findings")).toContainText(`${studio.hasWebGpu ? 4 : 2} passed, 0 failed`);
  await expect(page.getByAltText("Each kernel's rate on each back end")).not.toHaveJSProperty("naturalWidth", 0);

  const files = await studio.download(studio.button("Save the report"));
  const [report, plot] = ["report.md", "report.svg"].map((name) => Buffer.from(files[name]!).toString());
  expect(report).toContain("CPU: WebAssembly SIMD, 1 thread");
  expect(report).toMatch(/\| crests, grid \| 256² \| [\d.]+ \| [\d.]+ \|/);
  expect(report).toContain(studio.hasWebGpu ? "Adapter: software adapter" : "No adapter ran");
  expect(plot!.includes("on a software adapter")).toBe(studio.hasWebGpu);
  expect(plot).not.toContain("on a GPU");
});
