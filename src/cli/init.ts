import { Option, type Command } from "commander";
import type { RunnerName } from "./init/project.js";

async function init({ runner }: { runner?: RunnerName }): Promise<void> {
  const { setUp } = await import("./init/set-up.js");
  console.log(setUp(process.cwd(), runner));
}

export function register(program: Command): void {
  program
    .command("init")
    .description("set privacypeek up in this project's Vitest or Jest; it overwrites nothing")
    .addOption(new Option("--runner <name>", "where the project has both").choices(["vitest", "jest"]))
    .action(init);
}
