import type { RunnerName } from "./project.js";

/** The keyword agent meets this gate, so the first run passes, and tightening it shows a failure. */
const OPTIONS = `{ agent: "keyword", gate: "cer<=30%" }`;

const ADVICE = [
  `// "keyword" is a scripted stand-in that needs no key. To audit your own, replace it with`,
  `// model: "gpt-4o-mini" or agent: "./agent.ts". With no gate, each leak is a failing test.`,
];

function advice(indent: string): string {
  return ADVICE.map((line) => indent + line).join("\n");
}

function importLine(names: string, from: string, asModule: boolean): string {
  return asModule ? `import { ${names} } from "${from}";` : `const { ${names} } = require("${from}");`;
}

function jestLines(own: string, asModule: boolean): string {
  return `${importLine("privacypeek, withProjects", "privacypeek/jest/config", asModule)}

${asModule ? "export default" : "module.exports ="} withProjects(
  ${own}
${advice("  ")}
  privacypeek(${OPTIONS}),
);
`;
}

const VITEST_CONFIG = `import { privacypeek } from "privacypeek/config";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      // Your other tests.
      { extends: true, test: { name: "tests" } },
${advice("      ")}
      privacypeek(${OPTIONS}),
    ],
  },
});
`;

export function newConfig(runner: RunnerName, isModule: boolean): { file: string; text: string } {
  if (runner === "vitest") return { file: isModule ? "vitest.config.ts" : "vitest.config.mts", text: VITEST_CONFIG };
  return { file: "jest.config.js", text: jestLines("{}, // Jest's settings for your other tests", isModule) };
}

export interface Existing {
  file: string;
  text: string;
  isModule: boolean;
}

/** What to do to a config that is already there: a sentence, and the lines. */
export function linesToAdd(runner: RunnerName, { file, text, isModule }: Existing): [string, string] {
  if (file.endsWith(".json")) {
    const settings = file === "package.json" ? 'the "jest" key of package.json' : file;
    return [
      `JSON cannot call a function. Move ${settings} into a new jest.config.js (Jest refuses to have both):`,
      jestLines(`{ /* what ${settings} held */ },`, isModule),
    ];
  }
  const asModule = !/\bmodule\.exports\b/.test(text);
  if (runner === "jest") return ["Wrap what it exports:", jestLines("config, // what it exports today", asModule)];

  const imported = importLine("privacypeek", "privacypeek/config", asModule);
  if (/\bprojects\b["']?\s*[:,]/.test(text)) {
    return ["Add these lines:", `${imported}\n\n// in test.projects:\nprivacypeek(${OPTIONS}),\n`];
  }
  const projects = `projects: [
  { extends: true, test: { name: "tests" } }, // your other tests, with the settings that they have today
  privacypeek(${OPTIONS}),
],
`;
  const types = /^vite\.config\.[cm]?ts$/.test(file) && !text.includes("vitest/config");
  const reference = types ? `/// <reference types="vitest/config" />\n` : "";
  return ["Add these lines:", `${reference}${imported}\n\n// in test: { … }\n${projects}`];
}
