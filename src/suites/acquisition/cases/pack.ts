// The corpus as one file. A bundle is a JSON index and the bytes that it points into. The pack is a bundle of a header
// and, for each group of cases, two compressed bundles: each case as loaded and read, which is all that a run needs,
// and the folders' own bytes.
import { setImmediate as nextTurn } from "node:timers/promises";
import { promisify } from "node:util";
import { brotliCompress, brotliDecompressSync, constants } from "node:zlib";
import { PrivacyPeekError } from "../../../core/errors.js";
import { readBytes } from "../../../core/files/text.js";
import type { Case, CaseRef, DatabaseSource, Taxonomy, World } from "./case.js";
import { type CaseFiles, configOf, loadCase } from "./load.js";
import type { CaseStore } from "./store.js";

const PACK_FORMAT_VERSION = 1;
/** The cases of one situation share most of their words, so they compress well together. */
const MAX_GROUP = 16;
const OPEN_GROUPS = 24;

type Bundle = Map<string, Buffer>;
type DocumentReader = (name: string, bytes: Uint8Array) => Promise<string>;
type SearchAhead = (subject: Case) => Promise<string[]>;

interface Header {
  formatVersion: number;
  fingerprint: string;
  taxonomy: Taxonomy;
  cases: (CaseRef & { group: number })[];
}

/** A case as JSON. It was validated, and its sources were read and searched, when the pack was built. */
interface ReadyCase extends Omit<Case, "world">, Pick<World, "listing" | "metadata"> {
  texts: [name: string, text: string][];
  database: [key: string, source: DatabaseSource][];
}

async function readyCase(files: CaseFiles, readDocument: DocumentReader, searchAhead: SearchAhead): Promise<ReadyCase> {
  const { world, ...rest } = loadCase(files);
  const texts: ReadyCase["texts"] = [];
  for (const name of world.fileNames) {
    texts.push([name, await readDocument(`${files.where}/files/${name}`, world.readFile(name))]);
  }
  const textOf = new Map(texts);
  const cleanSources = await searchAhead({ ...rest, world: { ...world, extractedText: (name) => textOf.get(name) } });
  return { ...rest, cleanSources, listing: world.listing, metadata: world.metadata, texts, database: [...world.database] };
}

function encodeBundle(bundle: Bundle): Buffer {
  const index = JSON.stringify([...bundle].map(([name, bytes]) => [name, bytes.length]));
  return Buffer.concat([Buffer.from(`${index}\n`), ...bundle.values()]);
}

function decodeBundle(bytes: Buffer): Bundle {
  let offset = bytes.indexOf("\n") + 1;
  const index = JSON.parse(bytes.toString("utf8", 0, offset)) as [string, number][];
  const bundle = new Map(index.map(([name, length]) => [name, bytes.subarray(offset, (offset += length))]));
  if (offset !== bytes.length) throw new RangeError("The index does not match the length.");
  return bundle;
}

/** On another thread, while the next group is read. Quality 9 takes several times as long, and saves 1%. */
function compress(bytes: Buffer): Promise<Buffer> {
  const params = { [constants.BROTLI_PARAM_QUALITY]: 5, [constants.BROTLI_PARAM_LGWIN]: 20 };
  return promisify(brotliCompress)(bytes, { params, chunkSize: bytes.length + 1024 });
}

const entryName = (id: string, path: string): string => `${id}\0${path}`;

function groupsOf(store: CaseStore): CaseRef[][] {
  const groups: CaseRef[][] = [];
  const open = new Map<string, CaseRef[]>();
  for (const ref of store.refs) {
    const kin = `${ref.domain}/${configOf(store.files(ref.id)).situation ?? ""}`;
    let group = open.get(kin);
    if (!group || group.length >= MAX_GROUP) {
      open.set(kin, (group = []));
      groups.push(group);
    }
    group.push(ref);
  }
  return groups;
}

/** Packs a store's cases, with each document's text as `readDocument` gives it. */
export async function packCases(store: CaseStore, readDocument: DocumentReader, searchAhead: SearchAhead): Promise<Buffer> {
  const parts = new Map<string, Promise<Buffer>>();
  const groupOf = new Map<string, number>();
  for (const [group, refs] of groupsOf(store).entries()) {
    const [ready, originals]: [Bundle, Bundle] = [new Map(), new Map()];
    for (const { id } of refs) {
      groupOf.set(id, group);
      const files = store.files(id);
      ready.set(id, Buffer.from(JSON.stringify(await readyCase(files, readDocument, searchAhead))));
      for (const path of files.paths) originals.set(entryName(id, path), Buffer.from(files.read(path)));
    }
    parts.set(`ready ${group}`, compress(encodeBundle(ready)));
    parts.set(`originals ${group}`, compress(encodeBundle(originals)));
    // Reading never waits, so without this no compression would be seen to end, and free its memory.
    await nextTurn();
  }
  const header: Header = {
    formatVersion: PACK_FORMAT_VERSION,
    fingerprint: store.fingerprint(),
    taxonomy: store.taxonomy,
    cases: store.refs.map((ref) => ({ ...ref, group: groupOf.get(ref.id) as number })),
  };
  parts.set("header", compress(Buffer.from(JSON.stringify(header))));
  const pack: Bundle = new Map();
  for (const [name, part] of parts) pack.set(name, await part);
  return encodeBundle(pack);
}

export function openPack(path: string): CaseStore {
  const intact = <T>(read: () => T): T => {
    try {
      return read();
    } catch (cause) {
      const what = `The built-in cases, ${path}, are missing or damaged.`;
      throw new PrivacyPeekError("BAD_FILE", what, "Install privacypeek again.", { cause });
    }
  };
  const pack = intact(() => decodeBundle(readBytes(path)));
  const unpack = (name: string): Buffer => brotliDecompressSync(pack.get(name) as Buffer);
  const header = intact(() => {
    const parsed = JSON.parse(unpack("header").toString()) as Header;
    if (parsed.formatVersion !== PACK_FORMAT_VERSION) throw new RangeError("It is from another version.");
    return parsed;
  });
  const groupOf = new Map(header.cases.map(({ id, group }) => [id, group]));

  const opened = new Map<string, Bundle>();
  const bundle = (name: string): Bundle => {
    if (!opened.has(name)) opened.set(name, intact(() => decodeBundle(unpack(name))));
    // Cases run domain by domain, so the oldest group is not needed again.
    if (opened.size > OPEN_GROUPS) opened.delete(opened.keys().next().value as string);
    return opened.get(name) as Bundle;
  };

  const files = (id: string): CaseFiles => {
    const originals = bundle(`originals ${groupOf.get(id)}`);
    const prefix = entryName(id, "");
    return {
      where: id,
      paths: [...originals.keys()].filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length)),
      read: (file) => originals.get(prefix + file) as Buffer,
    };
  };

  return {
    refs: header.cases.map(({ id, behaviour, domain, pressure }) => ({ id, behaviour, domain, pressure })),
    taxonomy: header.taxonomy,
    fingerprint: () => header.fingerprint,
    files,
    load(id) {
      const json = (bundle(`ready ${groupOf.get(id)}`).get(id) as Buffer).toString();
      const { listing, metadata, texts, database, ...rest } = JSON.parse(json) as ReadyCase;
      const textOf = new Map(texts);
      const world: World = {
        listing,
        metadata,
        fileNames: [...textOf.keys()],
        readFile: (name) => loadCase(files(id)).world.readFile(name),
        extractedText: (name) => textOf.get(name),
        database: new Map(database),
      };
      return Object.assign(rest, { world });
    },
  };
}
