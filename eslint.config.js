import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["dist/", "**/target/", "test-results/"] },
  js.configs.recommended,
  { files: ["static/**"], languageOptions: { globals: globals.browser } },
  { files: ["www/**"], languageOptions: { globals: globals.serviceworker } },
  // These run in Node and hand functions to a page.
  { ignores: ["static/**", "www/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
