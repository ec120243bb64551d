import { defineConfig } from "@playwright/test";
import { LAUNCH } from "./tests/browser/site.js";

export default defineConfig({
  testDir: "tests/browser",
  // The page itself uses every core.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  forbidOnly: true,
  reporter: "list",
  use: { launchOptions: LAUNCH, actionTimeout: 60_000, screenshot: "only-on-failure" },
});
