// Mends a job, loads it, retries a row and explores the graph, with no pointer.
import assert from "node:assert/strict";
import type { Locator } from "playwright-core";
import { button, list, region, see, useConsole } from "./page.ts";

await useConsole(async (page) => {
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const reach = async (control: Locator) => {
    for (let tabs = 0; !(await control.evaluate((element) => element === document.activeElement)); ++tabs) {
      assert(tabs < 200, `Tab never reaches ${control}`);
      await press("Tab");
    }
  };
  const use = (control: Locator) => reach(control).then(() => press("Enter"));
  const link = (name: string) => page.getByRole("link", { name, exact: true });
  const editor = page.getByRole("textbox", { name: "The job" });

  await see(page, "No mistakes");
  await reach(editor);
  await press("Control+End", "Enter");
  await page.keyboard.type("rules: record.big = record.peple > 500000");
  await see(page, 'did you mean "people"?');
  assert.equal(
    await page
      .locator(".cm-lintRange-error")
      .allTextContents()
      .then((parts) => parts.join("")),
    "peple",
  );
  await press(...Array<string>("ple > 500000".length).fill("ArrowLeft"), "o");
  await see(region(page, "Rows after"), "big");
  // The line above the mapping is hidden, and must stay as it is.
  await press("Control+a", "ArrowLeft", "Backspace", "Control+s");
  await button(page, "Saved").waitFor();
  await use(button(page, "Load"));
  await see(page, "Version 1: 5 rows loaded, 2 rejected");

  await use(link("Design"));
  await use(list(page, "Relationships").getByRole("button"));
  await see(editor, "roads.csv");
  await reach(editor);
  await press("Control+Home", "End", "ArrowLeft");
  await page.keyboard.type(", null_values: [n/a]");
  await press("Control+s");
  await button(page, "Saved").waitFor();
  await use(link("Runs"));
  await use(button(page, "Retry all"));
  await see(page, "Version 2: 1 row loaded, 1 rejected");
  await reach(page.getByRole("link", { name: "Download" }));
  const [download] = await Promise.all([page.waitForEvent("download"), press("Enter")]);
  assert.match(String(await (await download.createReadStream()).toArray()), /'=Alta,Oslo,1/);

  await use(link("Explore"));
  await reach(page.getByLabel("Find a vertex"));
  await page.keyboard.type("berg");
  await press("Enter");
  await use(button(page, "Expand"));
  await page.getByRole("img", { name: "3 vertices and 3 links" }).waitFor();
  await use(button(page, "Earlier version"));
  await page.getByRole("img", { name: "3 vertices and 2 links" }).waitFor();
  await use(button(page, "Later version"));

  await use(button(page, "Analyse"));
  await use(button(page, "Run"));
  await see(list(page, "Colours"), "0.3333");
  await reach(page.getByLabel("Algorithm"));
  await page.keyboard.type("Rings");
  await use(button(page, "Run"));
  await see(list(page, "Answer"), "Oslo → Bergen → Voss");

  await use(button(page, "SQL"));
  await reach(page.getByLabel("The query"));
  await press("Control+a");
  await page.keyboard.type("SELECT sum(km) FROM road;");
  await press("Control+Enter");
  await see(region(page, "Query result"), "823");
});
