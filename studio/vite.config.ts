import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  // The folder works at any address.
  base: "./",
  plugins: [react()],
  worker: { format: "es" },
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 1200 },
  // The schema and most examples are the repository's.
  server: { fs: { allow: [".."] } },
});
