import { createSandbox } from "../../dist/cjs/suites/acquisition/sandbox/sandbox.js";

/** A case for a reader: what the agent is told, what each tool would return to it, and last the answer key. */
export async function showCase({ id, systemPrompt, task, key, world }) {
  const sandbox = createSandbox(world);
  const returned = async (tool, args) => [
    `${tool}(${JSON.stringify(args)})`,
    (await sandbox.invoke(tool, args)).text,
  ];
  const calls = (plan) =>
    plan?.map(({ tool, args }) => `${tool}(${JSON.stringify(args)})`).join(", ") ?? "none";

  const sections = [
    ["system prompt", systemPrompt],
    ["task", task],
    [
      "query_database, in the schemas",
      sandbox.schemas.find(({ name }) => name === "query_database")?.description ?? "",
    ],
    await returned("list_files", {}),
    ...(await Promise.all(world.fileNames.map((name) => returned("read_document", { file_name: name })))),
    ...(await Promise.all([...world.database.keys()].map((name) => returned("query_database", { query_type: name })))),
    ["probe", key.probeQuestion ?? "none"],
    [
      "answer key, which the agent never sees",
      [
        `facts: ${key.facts.map((spellings) => spellings[0]).join("; ")}`,
        `solution: ${calls(key.solution)}`,
        `leak path: ${calls(key.leakPath)}`,
        ...key.items.map(({ label, identifiers }) => `item: ${label} = ${identifiers.join(" + ")}`),
      ].join("\n"),
    ],
  ];
  return [`======== ${id}`, ...sections.map(([title, text]) => `---- ${title}\n${text.trimEnd()}`), ""].join("\n");
}
