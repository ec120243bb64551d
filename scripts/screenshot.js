// Makes docs/screenshot.png from a simulated sample. Build the page first: scripts/build && node scripts/screenshot.js

import path from "node:path";
import { chromium } from "@playwright/test";
import { LAUNCH, ROOT, serve } from "../tests/browser/site.js";

const site = await serve();
const browser = await chromium.launch(LAUNCH);
const page = await browser.newPage({ viewport: { width: 1200, height: 1400 }, deviceScaleFactor: 1.5 });
await page.goto(site.url);
await page.getByRole("button", { name: "Try a sample flight" }).click();
const plots = page.getByRole("region", { name: "Plots" });
await plots.locator(".time-area").first().hover({ position: { x: 800, y: 60 } });
const height = await plots.evaluate((card) => card.getBoundingClientRect().bottom + 12);
await page.screenshot({ path: path.join(ROOT, "docs/screenshot.png"), clip: { x: 0, y: 0, width: 1200, height } });
await browser.close();
site.close();
