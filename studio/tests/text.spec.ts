/** Edits to a recipe's text. These need no browser. */

import { readFileSync } from "node:fs";

import { expect, test } from "@playwright/test";

import { type Edit, editText, initSync } from "../src/wasm/stage";

initSync({ module: readFileSync(new URL("../src/wasm/stage_bg.wasm", import.meta.url)) });

const CASES: [string, string, Edit["path"], Edit["value"], string][] = [
  ["a number keeps its comment", "a = 1   # one\n", ["a"], 2.5, "a = 2.5   # one\n"],
  [
    "a list keeps its lines",
    "a = [\n  [1_0, 2], # x\n  [3, 4],\n]\n",
    ["a"],
    [
      [10, 2],
      [3, 5],
    ],
    "a = [\n  [1_0, 2], # x\n  [3, 5],\n]\n",
  ],
  ["a dotted key stays one", "grid.size = 8\n", ["grid", "tile"], true, "grid.size = 8\ngrid.tile = true\n"],
  ["an inline table stays one", "grid = { size = 8 }\n", ["grid", "tile"], true, "grid = { size = 8, tile = true }\n"],
  [
    "a layer gets a heading, and its shape one line",
    "seed = 1\n",
    ["flow", "goal", 0],
    { circle: { center: [1, 2], radius: 3 } },
    "seed = 1\n\n[[flow.goal]]\ncircle = { center = [1, 2], radius = 3 }\n",
  ],
  [
    "an entry goes beside its fellows",
    "[[obstacle]]\nmask = 'a'\n\n[flow]\n",
    ["obstacle", 1],
    { mask: "b" },
    "[[obstacle]]\nmask = 'a'\n\n[[obstacle]]\nmask = \"b\"\n\n[flow]\n",
  ],
  ["comments outlive the key under them", "# Mine.\nversion = 1\nseed = 2\n", ["version"], null, "# Mine.\nseed = 2\n"],
  ["the last layer leaves its table, and no default", "[[flow.vortex]]\n", ["flow", "vortex", 0], null, "[flow]\n"],
  ["so does the last list", "[[flow.vortex]]\n", ["flow", "vortex"], null, "[flow]\n"],
  ["a name stays text", "", ["mask"], 'a"\n[b]', 'mask = """\na"\n[b]"""\n'],
];

for (const [name, text, path, value, expected] of CASES) {
  test(name, () => expect(editText(text, [{ path, value }])).toBe(expected));
}
