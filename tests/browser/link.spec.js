import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { download, drop, expect, expectAccessible, go, set, test, written } from "./fixtures.js";
import { COMMAND } from "./site.js";

const TRAINING = { timeout: 180_000 };
test.describe.configure({ timeout: 240_000 });

/** Opens the page, and stops the sample for a network that trains at once. */
async function openWithSmallNetwork(page) {
  await go(page, "Link");
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByText(/LSTM cells/).click();
  const small = { Layers: 1, "Cells in a layer": 16, "Passes over the logs": 4, "Passes over simulated flights": 0 };
  for (const [label, value] of Object.entries(small)) await set(page, new RegExp(`^${label}$`), value);
}

test("the sample trains by itself, and follows the link's controls", async ({ page }) => {
  await go(page, "Link");
  await expect(page.getByRole("img", { name: "Training loss" })).toBeVisible(TRAINING);
  const delivery = page.locator("[data-delivery]");
  await expect(delivery).toContainText(/[1-9]\d* were lost/, TRAINING);
  await expect(page.locator("[data-link-result]")).toContainText("After 3 s without a packet");
  for (const name of ["Track", "Height (m)", "Position RMSE (m)"]) await expect(page.getByRole("img", { name })).toBeVisible();
  const [error, unprotected] = (await delivery.innerText()).match(/[\d.]+(?= m )/g).map(Number);
  await expect(page.getByText("the forecast does worse than no protection")).toHaveCount(error > unprotected ? 1 : 0);
  await expectAccessible(page);

  for (const label of ["Lost one by one", "Lost in bursts", "Corrupted"]) await page.getByLabel(label).fill("0");
  await expect(delivery).toContainText("0 were lost and 0 corrupted");
  await page.getByRole("button", { name: "Commands up" }).click();
  await expect(page.getByRole("img", { name: "Throttle (%)" })).toBeVisible();
  await page.setViewportSize({ width: 390, height: 800 });
  await expectAccessible(page);
});

test("dropped logs give the command line's figures and model, to the bit", async ({ page }) => {
  const [first, second] = ["1", "2"].map((seed) => written(`${seed}.csv`, "simulate", "--seed", seed));
  await openWithSmallNetwork(page);
  await drop(page, first, second);
  await expect(page.getByText("minutes of your logs")).toBeVisible(TRAINING);
  const model = test.info().outputPath("model.lapwing");
  const small = "--layers 1 --units 16 --passes 4 --simulated-passes 0 --json".split(" ");
  const expected = execFileSync(COMMAND, ["link", "--train", first, "--test", second, "--save", model, ...small]);
  expect(JSON.parse((await download(page, "Save the figures")).text)).toEqual(JSON.parse(expected));
  expect(readFileSync((await download(page, "Save the model")).path).equals(readFileSync(model))).toBe(true);
  expect((await download(page, "gaps filled")).text).toMatch(/^flight,time_s,filled,north_m/);
});

test("a log that cannot be used gets a message, and the page carries on", async ({ page }) => {
  await openWithSmallNetwork(page);
  await drop(page, written("hop.csv", "simulate", "--seconds", "12"));
  await expect(page.getByRole("alert").filter({ hasText: "hop.csv" })).toContainText("the link needs 15 s");
  const indoors = test.info().outputPath("indoors.csv");
  writeFileSync(indoors, "time_s,roll,pitch,yaw\n" + Array.from({ length: 900 }, (_, row) => `${row / 10},0.1,0.1,1\n`).join(""));
  await drop(page, indoors);
  await expect(page.getByRole("alert").filter({ hasText: "indoors.csv" })).toContainText("no position");
  await page.getByRole("button", { name: "Use the sample" }).click();
  await expect(page.locator("[data-delivery]")).toBeVisible(TRAINING);
});
