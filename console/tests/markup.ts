// The markup is a label, a column's name, an id, a value and a rejected cell.
import assert from "node:assert/strict";
import { button, list, region, see, useConsole } from "./page.ts";

const markup = process.argv[3] ?? "";

await useConsole(async (page) => {
  const isTextIn = async (...regions: string[]) => {
    for (const name of regions) await see(region(page, name), markup);
    assert.equal(await page.locator("main b, main img:not(.cm-widgetBuffer), [onerror]").count(), 0);
  };
  await isTextIn("Model", "Editor", "Rows before", "Rows after");
  await button(page, "Load").click();
  await isTextIn("Mappings", "Reasons");
  await page.getByRole("link", { name: "Explore the graph" }).click();
  await list(page, "Found").getByRole("button").first().click();
  await button(page, "Expand").click();
  await page.getByRole("img", { name: "2 vertices and 1 link" }).waitFor();
  await isTextIn("Find and analyse", "Graph view", "Details");
  assert.deepEqual(await region(page, "Details").locator("dt, dd").allTextContents(), [markup, markup]);
  await button(page, "SQL").click();
  await button(page, "Run query").click();
  await isTextIn("Query result");
  await page.getByLabel("The query").fill(`SELECT "${markup}?"`);
  await button(page, "Run query").click();
  await see(region(page, "SQL").locator("mark"), markup);
  await isTextIn("SQL");
});
