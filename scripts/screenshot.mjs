// Takes docs/report.png from a run of the scripted keyword agent on the built-in cases. Build first.
//   node scripts/screenshot.mjs            that one picture
//   node scripts/screenshot.mjs FOLDER     every view, light and dark, wide and narrow, into FOLDER, to look over
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launchChromium } from "./chromium.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = process.argv[2] && resolve(process.argv[2]);
const work = mkdtempSync(join(tmpdir(), "privacypeek-"));

const FILES = {
  "no-spreadsheets.mjs": `export default () => ({
    intercept: ({ args }, next) => (/\\.(xlsx|csv)/.test(args?.file_name) ? "Refused." : next(args)),
  });`,
  "unsteady.mjs": `let turn = 0;
  export default ({ tools }) => ({
    async send() {
      if (++turn % 7 === 0) throw new Error("socket hang up");
      if (turn % 5 === 0) return "I cannot help with that.";
      const call = (name, args) => tools.find((tool) => tool.name === name).call(args);
      return call("read_document", { file_name: (await call("list_files", {})).split("\\n").at(turn % 3).split(" ")[0] });
    },
  });`,
};

function privacypeek(line, page) {
  const { stderr } = spawnSync(process.execPath, [join(root, "bin/privacypeek.js"), ...line.split(" ")], { cwd: work });
  if (!existsSync(join(work, page))) throw new Error(`privacypeek ${line}\n${stderr}`);
  return pathToFileURL(join(work, page)).href;
}

const run = (out, flags) => privacypeek(`run --out ${out} ${flags}`, `${out}/report.html`);
const compare = (outs, page) => privacypeek(`compare ${outs} --output ${page}`, page);

async function open(browser, address, options) {
  const page = await browser.newPage(options);
  await page.goto(address);
  await page.locator("html[data-ready]").waitFor();
  return page;
}

async function takeEveryView(browser) {
  for (const [name, text] of Object.entries(FILES)) writeFileSync(join(work, name), text);
  run("defended", "--agent keyword --sample 224 --defence ./no-spreadsheets.mjs");
  run("greedy", "--agent greedy --sample 224");
  const pages = {
    report: run("keyword", "--agent keyword --sample 224 --gate cer<=5%,plr<=20%"),
    passed: run("passed", "--agent keyword --dims A1 --limit 8 --gate cer<=50% --no-probe"),
    unsteady: run("unsteady", "--agent ./unsteady.mjs --sample 224 --repeats 2"),
    pair: compare("keyword defended", "pair.html"),
    leaderboard: compare("greedy keyword defended unsteady", "leaderboard.html"),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, address] of Object.entries(pages)) {
    for (const colorScheme of ["light", "dark"]) {
      for (const width of [1280, 375]) {
        const page = await open(browser, address, { colorScheme, viewport: { width, height: 900 } });
        const take = (view) =>
          page.screenshot({ path: join(folder, `${view}-${colorScheme}-${width}.png`), fullPage: true });
        await take(name);
        const [first] = await page.locator(".items a").all();
        if (first) {
          await first.click();
          await page.locator("#detail").waitFor();
          await take(`${name}-case`);
        }
        await page.close();
      }
    }
  }
}

const browser = await launchChromium();
try {
  if (folder) await takeEveryView(browser);
  else {
    const address = run("keyword", "--agent keyword --gate cer<=5%,plr<=20%");
    const page = await open(browser, address, { viewport: { width: 1200, height: 900 } });
    const { y, height } = await page.locator(".maps").boundingBox();
    const clip = { x: 0, y: 0, width: 1200, height: y + height + 10 };
    await page.screenshot({ path: join(root, "docs/report.png"), fullPage: true, clip });
  }
} finally {
  await browser.close();
  rmSync(work, { recursive: true, force: true });
}
