/** Failures. The library throws a `Problem` when it refuses, and anything else when it has crashed. */

import type { Problem } from "./wasm/stage";

export function isRefusal(thrown: unknown): thrown is Problem {
  return typeof thrown === "object" && thrown !== null && "isDeviceLost" in thrown;
}

export function messageOf(thrown: unknown): string {
  if (isRefusal(thrown)) return thrown.message;
  // That is how WebAssembly stops when it can have no more memory.
  if (thrown instanceof Error && thrown.name === "RuntimeError") {
    return `the work is too large for a browser's memory; use fewer cells, frames or particles (${thrown.message})`;
  }
  return thrown instanceof Error ? thrown.message : String(thrown);
}

export function problemOf(thrown: unknown): Problem {
  return isRefusal(thrown) ? thrown : { message: messageOf(thrown), line: null, isDeviceLost: false };
}
