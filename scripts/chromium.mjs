// The browser that the tests, the screenshots and the report's benchmark drive.
import { existsSync } from "node:fs";

export const NO_CHROMIUM = "No Chromium was found. Install it (apt-get install chromium), or set CHROMIUM_PATH.";

const PLACES = [
  // The same engine without the browser's own windows, at half the processor time.
  "/usr/bin/chromium-headless-shell",
  "/usr/bin/chromium",
  "/usr/bin/chromium-browser",
  "/usr/bin/google-chrome",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

export function findChromium() {
  return (process.env.CHROMIUM_PATH ? [process.env.CHROMIUM_PATH] : PLACES).find((path) => existsSync(path));
}

export async function launchChromium() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  return (await import("playwright-core")).chromium.launch({ executablePath });
}
