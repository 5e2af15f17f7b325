// Opens the console in Chromium: the one that CHROMIUM names, or else that on the PATH.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { type Locator, type Page, chromium } from "playwright-core";

/** It also fails on an alert, a script error or a request to any other server. */
export async function useConsole(steps: (page: Page) => Promise<void>) {
  const url = process.argv[2] ?? "";
  const executablePath =
    process.env.CHROMIUM ?? execSync("command -v chromium || command -v chromium-browser").toString().trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(String(error.stack)));
  page.on("dialog", (dialog) => void dialog.dismiss().then(() => faults.push(dialog.message())));
  page.on("console", (message) => /Content.Security/.test(message.text()) && faults.push(message.text()));
  page.on(
    "request",
    (request) => new URL(request.url()).origin === new URL(url).origin || faults.push(request.url()),
  );
  try {
    await page.goto(url);
    await steps(page);
    assert.deepEqual(faults, []);
  } catch (error) {
    console.error(faults, await page.locator("body").innerText());
    throw error;
  } finally {
    await browser.close();
  }
}

export const button = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole("button", { name, exact: true });
export const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
export const list = (page: Page, name: string) => page.getByRole("list", { name, exact: true });

export async function see(within: Page | Locator, text: string | RegExp) {
  await within.getByText(text).filter({ visible: true }).first().waitFor();
}
