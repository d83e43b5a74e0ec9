import { existsSync } from "node:fs";
import { dirname, join } from "node:path";

export interface PackageManager {
  /** Goes before the name of a development dependency. */
  add: string;
  /** Goes before an installed command. */
  exec: string;
}

const MANAGERS = [
  { name: "pnpm", add: "pnpm add -D", exec: "pnpm exec", files: ["pnpm-lock.yaml", "pnpm-workspace.yaml"] },
  { name: "yarn", add: "yarn add -D", exec: "yarn", files: ["yarn.lock", ".yarnrc.yml"] },
  { name: "bun", add: "bun add -d", exec: "bunx", files: ["bun.lock", "bun.lockb"] },
  { name: "npm", add: "npm install -D", exec: "npx", files: ["package-lock.json", "npm-shrinkwrap.json"] },
] as const;

/** A folder and those above it, nearest first. */
export function upwards(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upwards(dirname(folder))];
}

/** What started this command counts last: people type `npx` in any project. `declared` is package.json's field. */
export function packageManager(root: string, declared: string | undefined): PackageManager {
  const named = (text = ""): PackageManager | undefined => MANAGERS.find(({ name }) => text.split(/[@/]/)[0] === name);
  const [locked] = upwards(root).flatMap((folder) =>
    MANAGERS.filter(({ files }) => files.some((file) => existsSync(join(folder, file)))),
  );
  return named(declared) ?? locked ?? named(process.env.npm_config_user_agent) ?? MANAGERS[3];
}
