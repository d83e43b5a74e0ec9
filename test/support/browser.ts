import { pathToFileURL } from "node:url";
import type { Browser, BrowserContextOptions } from "playwright-core";
import { afterAll, type TestContext } from "vitest";
import { findChromium, launchChromium, NO_CHROMIUM } from "../../scripts/chromium.mjs";

/**
 * One Chromium for a test file. Call this at the top of the file, and `open` in a test:
 *
 *   const open = useBrowser();
 *   test("…", async (context) => {
 *     const { page, faults } = await open(context, "/path/report.html#case=ID");
 *     expect(faults).toEqual([]);
 *   });
 *
 * `faults` gathers every request beyond the file itself, console error, uncaught error and dialog.
 * With no Chromium the test skips, saying why; in CI it fails.
 */
export function useBrowser() {
  let browser: Promise<Browser> | undefined;
  afterAll(async () => (await browser)?.close());

  return async (test: TestContext, address: string, options: BrowserContextOptions = {}) => {
    if (!findChromium() && !process.env.CI) test.skip(NO_CHROMIUM);
    const context = await (await (browser ??= launchChromium())).newContext(options);
    test.onTestFinished(() => context.close());
    const page = await context.newPage();
    const [path, hash] = address.split(/(?=#)/);
    const file = pathToFileURL(path).href;

    const faults: string[] = [];
    page.on("request", (request) => request.url().split("#")[0] === file || faults.push(`request: ${request.url()}`));
    page.on("console", (message) => message.type() === "error" && faults.push(`console: ${message.text()}`));
    page.on("pageerror", (error) => faults.push(`error: ${error.message}`));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());

    await page.goto(file + (hash ?? ""));
    await page.locator("html[data-ready], [role=alert]").first().waitFor({ state: "attached" });
    return { page, faults };
  };
}
