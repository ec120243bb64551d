import { readFileSync } from "node:fs";
import { download, expect, expectAccessible, go, set, test } from "./fixtures.js";

const status = (page) => page.locator("[data-runs]");

test("an experiment starts with one key, stops with what is done, and saves its results", async ({ page }) => {
  await go(page, "Compare");
  await expectAccessible(page);
  await page.getByRole("button", { name: "Fleet: collaborative BLS" }).press("Enter");
  await expect(status(page)).toContainText("of 3 runs done");
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.locator("summary:visible").press("Enter");
  await set(page, "Windows for each kind of vehicle", 2000);
  await set(page, "Number of seeds", 20);
  await page.getByRole("combobox", { name: "Sweep" }).selectOption("Retries");
  await page.getByLabel("Values").fill("1, 9");
  await expect(page.getByRole("alert")).toContainText("a whole number from 0 to 3");
  await page.getByRole("combobox", { name: "Sweep" }).selectOption("Nothing");
  await page.getByRole("button", { name: "Run with these settings" }).press("Enter");

  const table = page.locator(".scores").first();
  await expect(table).toContainText("±");
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(status(page)).toContainText(/Stopped after \d+ of 20 runs/);
  await expect(table).toContainText("94.85");
  await expect(table).toContainText("other data than ours");
  const figures = await table.textContent();
  await page.reload();
  await expect(status(page)).toContainText("Stopped after");
  await expect(table).toHaveText(figures);

  expect((await download(page, "CSV of Ten classes")).text).toMatch(/^Method,UAV,UAV: spread/);
  const chart = "Trigger's accuracy by feature nodes";
  expect((await download(page, `SVG of ${chart}`)).text).toMatch(/^<svg[^]*UGV/);
  const picture = readFileSync((await download(page, `PNG of ${chart}`)).path);
  expect([picture.toString("latin1", 1, 4), picture.readUInt32BE(16)]).toEqual(["PNG", 2160]);
  await page.getByText("samples = 2000").click();
  await page.getByRole("button", { name: "Copy link" }).click();
  await expectAccessible(page);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 800 });
  await expectAccessible(page);
});
