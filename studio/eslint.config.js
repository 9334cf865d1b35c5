import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import hooks from "eslint-plugin-react-hooks";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "src/wasm", "wasm", "eslint.config.js"] },
  js.configs.recommended,
  typescript.configs.recommendedTypeChecked,
  { files: ["src/**"], ...hooks.configs.flat.recommended },
  { languageOptions: { parserOptions: { projectService: true } } },
);
