import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ["**/*.ts"], extends: [typescript.configs.recommended] },
  { files: ["**/*.js"], languageOptions: { sourceType: "commonjs" } },
  // Tests are not type-checked, so nothing else would find a missing import.
  { files: ["test/**"], languageOptions: { globals: globals.mocha }, rules: { "no-undef": "error" } },
);
