// Drafts a job from sakila.db, makes each payment and its rental one trade, loads it and looks at a customer.
import assert from "node:assert/strict";
import { button, list, region, see, useConsole } from "./page.ts";

const trades = `SELECT p.payment_id AS id, p.amount, p.payment_date, p.last_update,
       p.customer_id AS payment_customer_id, p.staff_id AS payment_staff_id,
       r.rental_id, r.rental_date, r.return_date, r.inventory_id, r.last_update AS rental_update,
       r.customer_id AS rental_customer_id, r.staff_id AS rental_staff_id
FROM payment p LEFT JOIN rental r ON r.rental_id = p.rental_id`;

await useConsole(async (page) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  const dialog = page.getByRole("dialog");
  const editor = page.getByRole("textbox", { name: "The job" });
  const fill = async (fields: Record<string, string>) => {
    for (const [label, text] of Object.entries(fields))
      await dialog.getByLabel(label, { exact: true }).fill(text);
  };
  const settle = async () => {
    await page.evaluate(() => new Promise(requestAnimationFrame));
    await page.getByText("Checking…").waitFor({ state: "hidden" });
  };
  const choose = async (label: string) => {
    await region(page, "Model").locator(`button[title^="${label}:"]`).click();
    await editor.getByText(new RegExp(`label: ${label}$`)).waitFor();
  };
  const rewrite = async (label: string, change: (mapping: string) => string) => {
    await choose(label);
    await editor.press("Control+End");
    await editor.press("Control+a");
    const lines = await editor.locator(".cm-line").allTextContents();
    const mapping = lines.slice(lines.findIndex((line) => line.includes("- label"))).join("\n");
    await page.evaluate((text) => navigator.clipboard.writeText(text), change(mapping));
    await editor.press("Control+v");
    await settle();
  };

  await button(page, "New job").click();
  await fill({
    Name: "trade",
    URL: "sqlite:sqlite/sakila.db",
    Tables: "a*, c*, f*, inventory, language, payment, s*",
  });
  await button(dialog, "Create").click();
  await see(page, "No mistakes");
  for (const label of ["payment_customer", "payment_staff", "payment"]) {
    await choose(label);
    await button(page, "Remove mapping").click();
    await settle();
  }

  await button(page, "Add source").click();
  await fill({ Name: "trade", SQL: trades });
  await button(dialog, "Add").click();
  await settle();
  await button(page, "Add label").click();
  await fill({ Name: "trade", "Id column": "id" });
  await button(dialog, "Add").click();
  await see(region(page, "Rows after"), "rental_update");

  const relationships = {
    rented: ["customer", "rental_customer_id", "trade", "id"],
    paid: ["customer", "payment_customer_id", "trade", "id"],
    rented_by_staff: ["trade", "id", "staff", "rental_staff_id"],
    paid_to_staff: ["trade", "id", "staff", "payment_staff_id"],
    trade_inventory: ["trade", "id", "inventory", "inventory_id"],
  };
  for (const [name, [from, fromId, to, toId]] of Object.entries(relationships)) {
    await button(page, "Add relationship").click();
    await fill({
      Name: name,
      "From label": from,
      "From id column": fromId,
      "To label": to,
      "To id column": toId,
    });
    await dialog.getByLabel("Keep the other columns").uncheck();
    // So the five payments that have no rental are rejected by one mapping.
    await dialog.getByLabel("Skip a row").setChecked(name !== "trade_inventory");
    await button(dialog, "Add").click();
    await settle();
  }

  const rules: Record<string, string[]> = {
    trade: [
      "record.last_update = max(record.last_update, record.rental_update);",
      "record.remove('rental_update');",
    ],
    staff: ["record.email = su.substringBefore(record.email, '@') + '@example.org';"],
  };
  const labels = await list(page, "Labels").locator("span").allTextContents();
  for (const label of [...labels, "film_actor", "film_category"]) {
    const script = [...(rules[label] ?? []), "record.camelCase();"].map((line) => `\n      ${line}`).join("");
    await rewrite(label, (mapping) => `${mapping.replaceAll("_id", "Id")}\n    rules: |${script}`);
  }
  await choose("trade");
  await see(region(page, "Rows before"), "payment_date");
  await see(region(page, "Rows after"), "paymentDate");

  await button(page, "Save and load").click();
  await see(page, /Version 1: [\d,]+ rows loaded, 5 rejected/);
  await page.getByLabel("Filter the rejected rows").fill("7011");
  await region(page, "Reasons").locator("tbody tr").nth(1).waitFor({ state: "hidden" });
  assert.match(
    await region(page, "Reasons").innerText(),
    /trade_inventory:trade, column inventory_id[^]*The id has no value[^]*Fix:.*optional/,
  );

  await page.getByRole("link", { name: "Explore the graph" }).click();
  await page.getByLabel("Find a vertex").fill("customer:16");
  await page.keyboard.press("Enter");
  await see(region(page, "Details"), "SANDRA.MARTIN@sakilacustomer.org");
  await button(page, "Expand").click();
  await see(page, "SANDRA MARTIN is a hub, so only 40 of its 59 edges were followed");
  await button(list(page, "Edge labels"), /paid/).click();
  // Her 29 trades, 28 of them rented, her store and her address.
  await page.getByRole("img", { name: "32 vertices and 59 links" }).waitFor();
});
