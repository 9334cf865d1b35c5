/** What the browser tells of its GPU. */

export async function adapterName(): Promise<string> {
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  const { vendor, architecture, description } = adapter?.info ?? {};
  return description || [vendor, architecture].filter(Boolean).join(" ") || "unnamed";
}

export function hasWebGpu(): boolean {
  return "gpu" in navigator;
}
