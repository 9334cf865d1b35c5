import { CHANNEL, expect, type Point, test } from "./studio";

const LAKE = 'grid = { size = [64, 48], extent = [64, 48] }\n\n[river]\nlevel = 1\nsettle = 0\nedges = "wall"\n';

test("the water answers while a rock is dragged, and the drag is one undo", async ({ studio, page }) => {
  await studio.open(CHANNEL);
  await studio.moveTo([20, 24]);
  await page.mouse.down();
  await studio.moveTo([44, 14]);
  await studio.expectGround([44, 14], "land");
  await studio.expectGround([20, 24], "water");
  await page.mouse.up();
  await studio.built();
  const moved = await studio.text();
  const [, x, y] = /center = \[(\S+), (\S+)\]/.exec(moved)!;
  expect(Math.hypot(Number(x) - 44, Number(y) - 14)).toBeLessThan(0.15);
  expect(moved).toBe(CHANNEL.replace("[20, 24]", `[${x}, ${y}]`));
  // Potential flow is twice as fast at a cylinder's side, and 1 + 1/4 as fast at twice its radius.
  await expect.poll(() => studio.probe([44, 22], "speed")).toBeGreaterThan(1.7);

  await page.keyboard.press("Control+z");
  expect(await studio.text()).toBe(CHANNEL);
  await studio.expectGround([20, 24], "land");
  await page.keyboard.press("Control+Shift+z");
  expect(await studio.text()).toBe(moved);
});

test("a river takes a rock, a spring and a bed while the button is down", async ({ studio, page }) => {
  await studio.open(LAKE);
  await studio.button("Above").click();
  const hold = async (tool: string, from: Point, to: Point, check: () => Promise<void>) => {
    await studio.button(tool).click();
    await studio.moveTo(from);
    await page.mouse.down();
    await studio.moveTo(to);
    await check();
    await page.keyboard.press("Escape");
    await page.mouse.up();
    await studio.built();
    expect(await studio.text()).toBe(LAKE);
  };
  await hold("Obstacle", [20, 24], [26, 24], () => expect.poll(() => studio.probe([26, 24], "speed")).not.toBe(0));
  await hold("Source", [40, 24], [43, 24], () =>
    expect.poll(() => studio.probe([43, 24], "speed")).toBeGreaterThan(0.1),
  );
  await hold("River spline", [10, 24], [50, 24], async () => {
    await expect.poll(() => studio.probe([50, 24], "depth")).toBeGreaterThan(1.2);
  });
});

for (const [tool, heading, at, speed] of [
  ["Source", "[[flow.inlet]]", [36, 24], (it: number) => it > 0.1],
  ["Goal", "[[flow.goal]]", [20, 24], (it: number) => it > 0],
  ["Vortex", "[[flow.vortex]]", [34, 24], (it: number) => it > 0.1],
  ["Guide", "[[flow.guide]]", [32, 24], (it: number) => it > 0.1],
] as const) {
  test(`the ${tool} tool stirs still water`, async ({ studio }) => {
    await studio.open("grid = { size = [128, 96], extent = [64, 48] }\n\n[flow]\nmax_speed = 2\n");
    await studio.button(tool).click();
    await studio.drag([30, 24], [34, 24]);
    expect(await studio.text()).toContain(heading);
    await studio.built();
    await expect.poll(async () => speed(await studio.probe([...at], "speed"))).toBe(true);
  });
}

test("a wake is placed, bent and given another point", async ({ studio, page }) => {
  await studio.open("grid = { size = [128, 96], extent = [64, 48] }\n\n[ocean]\n");
  await studio.button("Above").click();
  await studio.button("Wake").click();
  await studio.drag([10, 24], [54, 24]);
  await studio.built();
  await studio.expectMoving();
  await studio.drag([32, 24], [32, 12]);
  await page.getByRole("button", { name: "ocean.wake[0], add a point after 1" }).dblclick();
  const points = JSON.parse(/points = (.*)/.exec(await studio.text())![1]!) as number[][];
  expect(points.map((point) => point.map(Math.round))).toEqual([
    [10, 24],
    [21, 18],
    [32, 12],
    [54, 24],
  ]);
});

test("the controls and the text follow each other", async ({ studio, page }) => {
  await studio.open(CHANNEL);
  await studio.button("flow.uniform").click();
  const row = page.locator(".row", { has: studio.field("flow.uniform[0].velocity[0]") });
  await row.hover();
  await expect(row).toContainText("m/s");
  await expect(page.locator(".help")).toContainText("Two numbers on the ground");
  await studio.type("flow.uniform[0].velocity[0]", "0.25");
  expect(await studio.text()).toBe(CHANNEL.replace("1.5", "0.25"));

  await page.getByRole("textbox", { name: "Recipe text" }).press("Control+End");
  await page.keyboard.insertText("\n[[flow.curl]]\nscale = 7");
  await studio.button("flow.curl").click();
  await expect(studio.field("flow.curl[0].scale")).toHaveValue("7");
  await expect(studio.field("flow.curl[0].octaves")).toHaveValue("3");
  await studio.built();
});

test("each layer that a menu adds works as it starts", async ({ studio, page }) => {
  await studio.open("grid = { size = 32, extent = 32 }\n\n[flow]\n");
  for (const key of ["Curl", "Uniform", "Vortex", "Guide", "Inlet", "Goal", "Band", "Loop"]) {
    await studio.button("More keys of flow").click();
    await page.getByRole("menuitem", { name: key, exact: true }).click();
    await expect.poll(() => studio.text()).toMatch(new RegExp(`flow.${key}]]|\n${key} =`, "i"));
    await studio.built();
  }
  for (const key of ["Obstacle", "Noise", "Ocean", "Particles"]) {
    await studio.button("More keys of the whole").click();
    await page.getByRole("menuitem", { name: key, exact: true }).click();
    await expect.poll(() => studio.text()).toContain(`[${key.toLowerCase()}`);
    await studio.built();
  }
});

test("a mistake shows at its line, and the last good scene goes on", async ({ studio, page }) => {
  await studio.open(CHANNEL);
  for (const [typed, message] of [
    ["speeed = 2", "unknown key `speeed`"],
    ["mask = ", "`mask =`"],
    ['mask = "<b>.png"', "<b>.png"],
  ] as const) {
    await page.getByRole("textbox", { name: "Recipe text" }).press("Control+End");
    await page.keyboard.insertText(typed);
    await expect(studio.problem).toContainText(message);
    await expect(studio.problem).toContainText("Line 14");
    await expect(page.locator(".cm-line:has(.cm-lintRange-error)")).toHaveText(typed);
    await studio.expectMoving();
    await page.keyboard.press("Control+z");
    await studio.built();
  }
});

test("the keyboard alone places, moves, paints and removes", async ({ studio, page }) => {
  await studio.open(CHANNEL);
  const press = async (keys: string) => {
    for (const key of keys.split(" ")) await page.keyboard.press(key);
  };
  await press("o Enter Enter");
  await studio.expectGround([32, 24], "land");
  await press("Tab Shift+ArrowUp Shift+ArrowUp Shift+ArrowUp Shift+ArrowUp");
  await studio.expectGround([20, 24], "water");
  await press("Delete");
  expect((await studio.text()).match(/circle/g)).toHaveLength(1);
  await press("b Enter ArrowDown ArrowDown ArrowDown ArrowDown Enter");
  await studio.expectGround([32, 29], "land");
});

test("work survives a reload", async ({ studio, page }) => {
  await studio.open(CHANNEL);
  await studio.button("Paint land").click();
  await studio.drag([40, 10], [50, 10]);
  await expect(page.getByRole("list", { name: "Files" })).toContainText("painted-land.png");
  await expect(studio.button("Undo")).toBeEnabled();
  await studio.expectGround([49, 10], "land");
  await studio.built();
  const text = await studio.text();
  await page.reload();
  await studio.built();
  expect(await studio.text()).toBe(text);
  await studio.expectGround([45, 10], "land");
});
