import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";

import { zipSync } from "fflate";

import { CHANNEL, expect, ROOT, type Studio, test, values, worstError } from "./studio";

const shipped = (path: string) => readFileSync(join(ROOT, path));

async function stroke(studio: Studio, tool: string, file: string, y: number): Promise<void> {
  await studio.button(tool).click();
  await studio.drag([54, y], [36, y]);
  await expect.poll(() => studio.text()).toContain(file);
  await studio.built();
}

test("a painted project saves as files that the command line bakes to the same values", async ({ studio }) => {
  await studio.open(CHANNEL);
  await stroke(studio, "Paint land", "painted-land.png", 12);
  await stroke(studio, "Raise", "painted-ground.png", 38);
  await stroke(studio, "Comb", "combed-flow.png", 25);
  await studio.expectGround([45, 12], "land");
  await studio.expectGround([45, 38], "land");
  const saved = await studio.save();
  expect(Object.keys(saved).sort()).toEqual([
    "combed-flow.png",
    "painted-ground.png",
    "painted-land.png",
    "scene.toml",
  ]);
  studio.run("flow", "scene.toml", "-o", "native.npy");
  const native = values(studio.read("native.npy"));
  expect(worstError(values((await studio.export("Numbers"))["scene.npy"]!), native)).toBeLessThan(1e-4);
  // Half a metre to a cell. It was combed to the left.
  const velocity = (x: number, y: number) => [...native.subarray(2 * (256 * y + 2 * x)).slice(0, 2)];
  expect(velocity(45, 25)[0]).toBeLessThan(-0.5);
  expect(velocity(45, 25)[1]).toBeCloseTo(0, 1);
  expect(velocity(45, 12)).toEqual([0, 0]);

  await studio.open(CHANNEL);
  await studio.drop({ "again.zip": zipSync({ project: saved, "__MACOSX/._scene.toml": new Uint8Array(9) }) });
  await studio.expectGround([45, 12], "land");
});

test("digging lowers a bed by the brush's strength, and leaves the rest", async ({ studio }) => {
  await studio.open(
    'grid = { size = [128, 96], extent = [64, 48] }\nriver = { level = 2, settle = 0, edges = "wall" }\n',
  );
  await studio.button("Above").click();
  await studio.button("Dig").click();
  await studio.type("Strength", "1.5");
  await stroke(studio, "Dig", "painted-ground.png", 24);
  await studio.button("Select").click();
  await expect.poll(() => studio.probe([45, 24], "depth")).toBeCloseTo(3.5, 1);
  await expect.poll(() => studio.probe([15, 14], "depth")).toBe(2);
});

test("a level comes in by a drop, in each format", async ({ studio, page }) => {
  const made = ["png", "exr", "ktx2", "dds", "npy"].map((extension) => `hills.${extension}`);
  studio.run("noise", "--size", "64", ...made.flatMap((name) => ["-o", name]));
  studio.run("ocean", "--size", "16", "-o", "waves.glb");
  const files = [
    ...[...made, "waves.glb"].map((name) => [name, studio.read(name)] as const),
    ...[
      "examples/recipes/valley.raw",
      "examples/recipes/canal.obj",
      "tests/inputs/palette.tga",
      "docs/images/scene.jpg",
    ].map((path) => [path.split("/").at(-1)!, shipped(path)] as const),
  ];
  for (const [name, bytes] of files) {
    await studio.drop({ [name]: bytes });
    await page.getByRole("dialog").getByRole("button", { name: "Add", exact: true }).click();
    expect(await studio.text()).toContain(`"${name}"`);
    await studio.built();
  }
});

test("a dropped height map is land where it is high", async ({ studio, page }) => {
  // A ramp that rises to the right.
  const ramp = Uint16Array.from({ length: 64 * 64 }, (_, at) => 1040 * (at % 64));
  await studio.drop({ "ramp.raw": new Uint8Array(ramp.buffer) });
  await studio.type("Water level", "15");
  await page.getByRole("dialog").getByRole("button", { name: "Add", exact: true }).click();
  await studio.built();
  await studio.expectGround([118, 128], "water", [256, 256]);
  await studio.expectGround([138, 128], "land", [256, 256]);
});

test("a bad file gets its cause, names stay text, and nothing is lost", async ({ studio, page }) => {
  await studio.open(CHANNEL);
  const alerts = page.getByRole("alert");
  await studio.drop({ "level.fbx": "Kaydara" });
  await expect(alerts.last()).toContainText("Left out level.fbx");
  await studio.drop({ "project.zip": "PK" });
  await expect(alerts.last()).toContainText("project.zip is cut short");
  await studio.drop({ "wide.toml": Buffer.from("\ufeffseed = 1", "utf16le") });
  await expect(alerts.last()).toContainText("wide.toml is not text in UTF-8");

  const name = `<img src=x onerror=alert(1)> "é'.png`;
  await studio.drop({ [name]: shipped("examples/recipes/swamp-land.png").subarray(0, 999) });
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(name);
  await page.getByRole("dialog").getByRole("button", { name: "Add", exact: true }).click();
  await expect(studio.problem).toContainText(name);
  await expect(page.locator("img[src=x]")).toHaveCount(0);
  await studio.button("Undo").click();
  expect(await studio.text()).toBe(CHANNEL);
  await studio.built();
});

test("a recipe from Windows opens, and takes its image when that follows", async ({ studio }) => {
  const text = "# Mine.\n[grid]\nsize = 64\n\n[[obstacle]]\nmask = '..\\art\\Land.png'\n";
  await studio.drop({ "mine.toml": `\ufeff${text.replaceAll("\n", "\r\n")}` });
  await expect(studio.problem).toContainText("Land.png");
  await studio.drop({ "land.png": shipped("examples/recipes/swamp-land.png") });
  await expect.poll(() => studio.text()).toBe(text.replace(/'.*'/, '"land.png"'));
  await studio.built();
});

test("an engine's scene and a shader are the command line's", async ({ studio }) => {
  await studio.open(CHANNEL);
  studio.run("export", "scene.toml", "--engine", "godot", "-o", "scene-godot");
  const entries = readdirSync(join(studio.folder, "scene-godot"), { recursive: true, withFileTypes: true });
  const names = entries.filter((it) => it.isFile()).map((it) => relative(studio.folder, join(it.parentPath, it.name)));
  const files = await studio.export("Godot scene");
  expect(Object.keys(files).sort()).toEqual(names.sort());
  for (const name of names.filter((it) => /\.(gd|gdshader|godot|import)$/.test(it))) {
    expect(Buffer.from(files[name]!).toString()).toBe(studio.read(name).toString());
  }

  await studio.open("[noise]\noctaves = 2\n");
  studio.run("shader", "scene.toml", "-o", "scene.wgsl");
  expect(Buffer.from((await studio.export("Shader"))["scene.wgsl"]!).toString()).toBe(
    studio.read("scene.wgsl").toString(),
  );
});

for (const [command, text] of Object.entries({
  noise: 'grid.size = 96\nnoise = { kind = "cellular", octaves = 3 }\n',
  ocean: "grid.size = 96\n[ocean.spectrum]\nheight = 2\n",
  particles: "grid.size = 32\nflow.vortex = [{}]\nparticles = { step = 0.5, emitter = [{ count = 500 }] }\n",
})) {
  test(`exported ${command} has the command line's values`, async ({ studio }) => {
    await studio.open(text);
    if (command === "particles") await studio.button("Particles").click();
    await studio.built();
    studio.run(command, "scene.toml", "-o", "native.npy");
    const files = await studio.export("Numbers");
    expect(worstError(values(files["scene.npy"]!), values(studio.read("native.npy")))).toBeLessThan(1e-4);
  });
}

test("an export shows its progress, can be cancelled, and names a bad option", async ({ studio, page }) => {
  await studio.open("grid.size = 128\n[ocean.spectrum]\n");
  const start = await studio.chooseExport("Frames");
  await studio.type("frames", "5000");
  await start.click();
  await expect
    .poll(async () => Number(await page.getByRole("progressbar").getAttribute("aria-valuenow")))
    .toBeGreaterThan(0);
  await studio.button("Cancel").click();
  await expect.poll(() => page.workers().filter((it) => it.url().includes("jobs"))).toEqual([]);
  await studio.type("frames", "0");
  await start.click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(/^frames: /);
  await studio.type("frames", "3");
  expect(Object.keys(await studio.download(start)).filter((name) => name.endsWith(".exr"))).toHaveLength(3);
});
