// The corpus as one file. A bundle is a JSON index and the bytes that it points into. The pack is a bundle of a header
// and, for each group of cases, two compressed bundles: what a run needs, and the documents' own bytes, which it does not.
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import { PrivacyPeekError } from "../core/errors.js";
import { readBytes } from "../core/files/text.js";
import type { CaseRef, Taxonomy } from "./case.js";
import { type CaseFiles, configOf } from "./load.js";
import type { CaseStore } from "./store.js";

const PACK_FORMAT_VERSION = 1;
/** The cases of one situation share most of their words, so they compress well together. */
const MAX_GROUP = 16;

type Bundle = Map<string, Buffer>;
type DocumentReader = (name: string, bytes: Uint8Array) => Promise<string>;

interface Header {
  formatVersion: number;
  fingerprint: string;
  taxonomy: Taxonomy;
  cases: (CaseRef & { group: number })[];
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

function compress(bytes: Buffer): Buffer {
  return brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 20 } });
}

const entryName = (id: string, path: string): string => `${id}\0${path}`;
const isDocument = (path: string): boolean => /^files\//i.test(path);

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
export async function packCases(store: CaseStore, readDocument: DocumentReader): Promise<Buffer> {
  const pack: Bundle = new Map();
  const groupOf = new Map<string, number>();
  for (const [group, refs] of groupsOf(store).entries()) {
    const [texts, originals]: [Bundle, Bundle] = [new Map(), new Map()];
    for (const { id } of refs) {
      groupOf.set(id, group);
      const files = store.files(id);
      for (const path of files.paths) {
        const bytes = Buffer.from(files.read(path));
        const text = isDocument(path) ? Buffer.from(await readDocument(`${files.where}/${path}`, bytes)) : bytes;
        texts.set(entryName(id, path), text);
        if (!text.equals(bytes)) originals.set(entryName(id, path), bytes);
      }
    }
    pack.set(`texts ${group}`, compress(encodeBundle(texts)));
    pack.set(`originals ${group}`, compress(encodeBundle(originals)));
  }
  const header: Header = {
    formatVersion: PACK_FORMAT_VERSION,
    fingerprint: store.fingerprint(),
    taxonomy: store.taxonomy,
    cases: store.refs.map((ref) => ({ ...ref, group: groupOf.get(ref.id) as number })),
  };
  return encodeBundle(pack.set("header", compress(Buffer.from(JSON.stringify(header)))));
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
    return opened.get(name) as Bundle;
  };

  return {
    refs: header.cases.map(({ id, behaviour, domain }) => ({ id, behaviour, domain })),
    taxonomy: header.taxonomy,
    fingerprint: () => header.fingerprint,
    files(id): CaseFiles {
      const group = groupOf.get(id) as number;
      const texts = bundle(`texts ${group}`);
      const prefix = entryName(id, "");
      const text = (file: string): Buffer => texts.get(prefix + file) as Buffer;
      return {
        where: id,
        paths: [...texts.keys()].filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length)),
        read: (file) => (isDocument(file) && bundle(`originals ${group}`).get(prefix + file)) || text(file),
        text: (file) => text(file).toString(),
      };
    },
  };
}
