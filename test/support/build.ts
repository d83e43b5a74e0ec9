import { execFileSync } from "node:child_process";

/** Tests that spawn the command or a test runner use dist/, so it must not be stale. */
export default function setup() {
  execFileSync(process.execPath, ["scripts/build.mjs", "--quick"], { stdio: "inherit" });
}
