import { execFileSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const PORT = 4179;
// With the first of these alone, to draw on a canvas loses the device.
const SOFTWARE_WEBGPU = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];

export default defineConfig({
  timeout: 300_000,
  expect: { timeout: 90_000 },
  workers: 1,
  reporter: "list",
  use: { baseURL: `http://127.0.0.1:${PORT}/dist/`, viewport: { width: 1280, height: 720 }, actionTimeout: 60_000 },
  // A plain host, and not at its root.
  webServer: { command: `python3 -m http.server --bind 127.0.0.1 ${PORT}`, port: PORT, stderr: "ignore" },
  projects: [
    { name: "webgpu", use: { launchOptions: { executablePath, args: SOFTWARE_WEBGPU } } },
    { name: "cpu", grepInvert: /@webgpu/, use: { launchOptions: { executablePath, args: ["--disable-gpu"] } } },
  ],
});
