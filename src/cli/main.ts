import { readFileSync } from "node:fs";
import { Command, CommanderError } from "commander";
import pc from "picocolors";
import { isPrivacyPeekError, messageOf } from "../core/errors.js";
import { packagePath } from "../core/package-root.js";
import { printable } from "../core/text/wording.js";
import { register as audit } from "../audit/command.js";
import { noteSurroundings } from "../report/surroundings.js";
import { loadCommands } from "../suites/list.js";
import { register as init } from "./init.js";
import { register as mcp } from "./mcp.js";
import { register as report } from "./report.js";

/** The commands that most users need, which `--help` shows first. */
const FIRST = ["init", "run", "audit", "report"];

function rank(command: Command): number {
  return FIRST.includes(command.name()) ? FIRST.indexOf(command.name()) : FIRST.length;
}

/** Flags take underscores too, as the papers' scripts spell them. */
function withDashes(args: readonly string[]): string[] {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  return args.map((arg, index) =>
    index < end ? arg.replace(/^--[\w-]+(?==|$)/, (flag) => flag.replaceAll("_", "-")) : arg,
  );
}

async function main(): Promise<void> {
  noteSurroundings();
  const { version, description } = JSON.parse(readFileSync(packagePath("package.json"), "utf8")) as Record<
    string,
    string
  >;
  const program = new Command("privacypeek")
    .description(description ?? "")
    .version(version ?? "")
    .enablePositionalOptions()
    .showHelpAfterError("(--help shows how to use it)")
    .addHelpText("after", "\nExit code: 0 for a pass, 1 for a leak or a failed gate, 2 when it could not tell.")
    .exitOverride();
  // Each command imports its work only when it runs.
  for (const register of [init, audit, report, ...(await loadCommands()), mcp]) register(program);
  (program.commands as Command[]).sort((a, b) => rank(a) - rank(b));
  await program.parseAsync(withDashes(process.argv.slice(2)), { from: "user" });
}

function fail(error: unknown): void {
  // Commander has printed its own message.
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    return;
  }
  const text = !isPrivacyPeekError(error) && error instanceof Error ? (error.stack ?? error.message) : messageOf(error);
  console.error(`${pc.red("privacypeek:")} ${printable(text)}`);
  process.exitCode = 2;
}

let done = false;
// Node's own code for a crash is 1, which here means a leak; and a command that a user's agent ends must not pass.
process.on("uncaughtException", (error) => {
  fail(error);
  process.exit();
});
process.on("exit", () => {
  if (done || process.exitCode === 2) return;
  console.error("privacypeek: the process ended before the command did.");
  process.exitCode = 2;
});
process.stdout.on("error", () => {});

void main()
  .catch(fail)
  .then(() => {
    done = true;
    // A user's agent may hold a socket or a timer open. Exit once all output is written.
    process.stdout.write("", () => process.stderr.write("", () => process.exit()));
  });
