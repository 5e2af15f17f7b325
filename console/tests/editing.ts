import { button, list, region, see, useConsole } from "./page.ts";

await useConsole(async (page) => {
  const editor = page.getByRole("textbox", { name: "The job" });
  await see(page, "No mistakes");
  await editor.press("Control+End");
  await page.keyboard.type("\nmode: mirror");
  await button(page, /record.camelCase/).click();
  await page.getByLabel("Search the rule tools").fill("trim the spaces");
  await button(page, /su.trim\(/).click();
  await see(region(page, "Rows after"), "value");

  // An undo in a mapping that is hidden shows the whole file.
  await list(page, "Relationships").getByRole("button").click();
  await see(editor, "roads.csv");
  await editor.press("Control+z");
  await page.getByRole("button", { name: "Whole file", pressed: true }).waitFor();
  await editor.press("Control+y");
  await editor.press("Control+s");
  await button(page, "Saved").waitFor();
});
