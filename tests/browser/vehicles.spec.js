import { download, drop, expect, expectAccessible, go, test, written } from "./fixtures.js";
import { setCores } from "./site.js";

const card = (page, name) => page.getByRole("region", { name, exact: true });

async function train(page, name, ...logs) {
  await go(page, "Vehicles");
  await page.getByLabel("Name").fill(name);
  await drop(page, ...logs);
  await expect(card(page, name)).toBeVisible();
}

test("a vehicle is trained, kept, downloaded, deleted and loaded", async ({ page }) => {
  const first = written("1.csv", "simulate");
  const faulty = written("2.csv", "convert", first, "--inject", "gyro_x:bias=5deg/s@50s");
  await train(page, "Survey <quad>", first, faulty, written("3.csv", "simulate", "--seconds", "150"));
  await expect(card(page, "Survey <quad>")).toContainText("Trained on 2 flights");
  await expect(page.getByRole("group", { name: "Left out of training" })).toContainText(/2\.csv.*Gyro X/);
  await page.getByText("Trends", { exact: false }).first().click();
  await expect(page.getByRole("img", { name: "Gyro offset" })).toBeVisible();
  await expectAccessible(page);

  await page.reload();
  const saved = await download(page, "Download");
  await drop(page, saved.path);
  await expect(card(page, "Survey <quad> (2)")).toContainText("Trained on 2 flights");

  page.on("dialog", (dialog) => dialog.accept());
  await card(page, "Survey <quad>").getByRole("button", { name: "Delete" }).click();
  await expect(card(page, "Survey <quad>")).toBeHidden();
  await page.reload();
  await expect(page.locator(".vehicle h2")).toHaveText(["Survey <quad> (2)"]);
});

test("a saved vehicle judges a new flight, which joins its history once", async ({ page }) => {
  await train(page, "Quad", written("1.csv", "simulate"), written("2.csv", "simulate", "--seconds", "150"));
  await go(page, "Diagnose");
  await page.getByText("Settings", { exact: false }).first().click();
  await page.getByLabel("Saved vehicle").selectOption("Quad");
  await drop(page, written("3.csv", "simulate", "--seconds", "100"));
  const verdict = card(page, "Verdict");
  await expect(verdict).toContainText("judged as Quad");
  for (const answer of ["Added 1 flight.", "Nothing new to add."]) {
    await verdict.getByRole("button", { name: "Add to the trends of Quad" }).click();
    await expect(verdict).toContainText(answer);
  }
  await go(page, "Vehicles");
  await expect(card(page, "Quad")).toContainText("history holds 3 flights");
});

test("the sample vehicle judges the sample flights", async ({ page }) => {
  await go(page, "Vehicles");
  await page.getByRole("button", { name: "Try a sample vehicle" }).click();
  await expect(card(page, "Simulated quadrotor")).toContainText("Trained on 3 flights");
  await go(page, "Diagnose");
  await page.getByText("Settings", { exact: false }).first().click();
  await page.getByLabel("Saved vehicle").selectOption("Simulated quadrotor");
  await page.getByRole("button", { name: "Healthy flight" }).click();
  await expect(card(page, "Verdict")).toContainText(/judged as Simulated quadrotor.*No sensor fault/);
});

test("a vehicle that full storage refuses can still be downloaded", async ({ page }) => {
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("The quota has been exceeded.", "QuotaExceededError");
    };
  });
  await train(page, "Quad", written("1.csv", "simulate"));
  await expect(card(page, "Quad").getByRole("alert")).toContainText("would not store it");
  expect((await download(page, "Download")).text).toMatch(/^lapwing vehicle /);
});

test("a file that is no model is refused by name", async ({ page }) => {
  await go(page, "Vehicles");
  const file = { name: "quad.lapwing", mimeType: "text/plain", buffer: Buffer.from("not a model") };
  await page.getByLabel("Load a .lapwing file").setInputFiles(file);
  await expect(page.getByRole("alert")).toContainText("quad.lapwing: this is not a Lapwing model");
});

test("saved vehicles show while an experiment holds every worker", async ({ page }) => {
  await train(page, "Quad", written("1.csv", "simulate"));
  await setCores(page, 1);
  const saved = await download(page, "Download");
  await page.reload();
  await go(page, "Compare");
  await page.getByRole("button", { name: /estimators/i }).first().click();
  await expect(page.getByRole("button", { name: "Cancel" })).toBeVisible();
  await go(page, "Vehicles");
  await drop(page, saved.path);
  await expect(card(page, "Quad (2)")).toBeVisible();
  await go(page, "Compare");
  await expect(page.getByRole("button", { name: "Cancel" })).toBeVisible();
});
