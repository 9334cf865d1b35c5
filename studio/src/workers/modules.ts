/** The two builds of the library. Each is fetched and compiled once, and workers share the result. */

import jobsAddress from "../wasm/jobs_bg.wasm?url";
import stageAddress from "../wasm/stage_bg.wasm?url";

function once(address: string): () => Promise<WebAssembly.Module> {
  let compiled: Promise<WebAssembly.Module> | undefined;
  const compile = async () => {
    try {
      const response = await fetch(address);
      if (!response.ok) throw new Error(`${address} could not be fetched: ${response.status}`);
      // Streaming needs a media type that not every host gives.
      return await WebAssembly.compile(await response.arrayBuffer());
    } catch (error) {
      compiled = undefined;
      throw error;
    }
  };
  return () => (compiled ??= compile());
}

export const stageModule = once(stageAddress);
export const jobsModule = once(jobsAddress);
