import { isUtf8 } from "node:buffer";
import { types } from "node:util";
import { decodeText } from "../core/files/text.js";
import { inMebibytes, LIMITS } from "../core/files/limits.js";
import { messageOf } from "../core/errors.js";

/** The most that is kept of one return, in characters. */
export const RETURN_LIMIT = 32 * 1024 * 1024;
export const TOO_LARGE = `is larger than ${inMebibytes(RETURN_LIMIT)}`;

/** A copy of a value as plain JSON data, which later changes to the value do not touch. */
export interface Snapshot {
  data: unknown;
  /** Why the copy is not the whole value, as the end of a sentence that begins "its return". */
  gap?: string | undefined;
}

export function bytesOf(value: unknown): Buffer | undefined {
  if (ArrayBuffer.isView(value)) return Buffer.from(value.buffer, value.byteOffset, value.byteLength);
  return types.isAnyArrayBuffer(value) ? Buffer.from(value) : undefined;
}

function readBytes(whole: Buffer): Snapshot & { data: string } {
  const bytes = whole.subarray(0, RETURN_LIMIT);
  const text = bytes.toString("utf8");
  if (isUtf8(bytes) && !/[^\P{Cc}\t\n\r]|^%PDF-/u.test(text)) {
    return { data: text, gap: bytes.length < whole.length ? TOO_LARGE : undefined };
  }
  const gap = "holds binary data, which cannot be searched in full";
  try {
    return { data: `${decodeText(bytes)}\n${text}`, gap };
  } catch {
    return { data: text, gap };
  }
}

/** An image, a sound or a file for the model, as MCP and the providers write one. */
export function isMedia(value: object): boolean {
  const {
    type,
    data,
    source,
    image,
    image_url: url,
    blob,
    mimeType,
    file,
    file_id: id,
    file_data: inline,
  } = value as Record<string, unknown>;
  if (typeof blob === "string" && typeof mimeType === "string") return true;
  const named =
    typeof type === "string" && /^(?:input_)?(?:image|audio|media|file|document)(?:[_-](?:url|data))?$/.test(type);
  const payload = data ?? image ?? url ?? file ?? id ?? inline ?? (typeof source === "object" ? source : undefined);
  return named && payload !== undefined && Reflect.get(Object(payload), "type") !== "text";
}

class Copier {
  gap: string | undefined;
  private room = RETURN_LIMIT;
  private readonly open = new Set<object>();
  /** Once a value proves circular, each object is copied once: its paths could be more than any memory holds. */
  private circular = false;

  copy(value: unknown, depth: number): unknown {
    if ((this.room -= 8) < 0) return this.missing(TOO_LARGE);
    if (typeof value === "string") return this.text(value);
    if (typeof value === "bigint") return String(value);
    if (typeof value === "function" || typeof value === "symbol") return undefined;
    if (typeof value !== "object" || value === null) return value;
    if (this.open.has(value)) {
      this.circular = true;
      return "[circular]";
    }
    if (depth >= LIMITS.depth) return this.missing(`is nested more than ${LIMITS.depth} levels deep`);
    this.open.add(value);
    try {
      return this.object(value, depth + 1);
    } catch {
      return this.missing("threw when it was read");
    } finally {
      if (!this.circular) this.open.delete(value);
    }
  }

  private missing(why: string): null {
    this.gap ??= why;
    return null;
  }

  private text(text: string): string {
    const kept = text.slice(0, Math.max(0, this.room));
    this.room -= text.length;
    if (kept.length < text.length) this.missing(TOO_LARGE);
    return kept;
  }

  private list(items: Iterable<unknown>, depth: number): unknown[] {
    const copied: unknown[] = [];
    for (const item of items) {
      copied.push(this.copy(item, depth) ?? null);
      if (this.room < 0) break;
    }
    return copied;
  }

  private fields(value: object, keys: readonly string[], depth: number): object {
    const entries: [string, unknown][] = [];
    for (const key of keys) {
      try {
        entries.push([this.text(key), this.copy(Reflect.get(value, key), depth)]);
      } catch {
        this.missing("threw when it was read");
      }
      if (this.room < 0) break;
    }
    return Object.fromEntries(entries.filter(([, field]) => field !== undefined));
  }

  private object(value: object, depth: number): unknown {
    const bytes = bytesOf(value);
    if (bytes) {
      const { data, gap } = readBytes(bytes);
      if (gap) this.missing(gap);
      return this.text(data);
    }
    if (types.isBoxedPrimitive(value)) return this.copy(value.valueOf(), depth);
    if (types.isNativeError(value)) {
      return {
        message: this.text(messageOf(value)),
        ...this.fields(value, [...Object.keys(value), "cause", "errors"], depth),
      };
    }
    const toJson: unknown = Reflect.get(value, "toJSON");
    const json: unknown = typeof toJson === "function" ? toJson.call(value) : value;
    if (json !== value) return this.copy(json, depth);
    if (types.isMap(value) && [...value.keys()].every((key) => typeof key !== "object")) {
      return this.copy(Object.fromEntries(value), depth);
    }
    if (Array.isArray(value) || types.isSet(value) || types.isMap(value)) return this.list(value, depth);
    if (Symbol.asyncIterator in value || types.isPromise(value) || types.isGeneratorObject(value)) {
      return this.missing("holds a stream or a promise inside it, which cannot be read without using it up");
    }
    if (isMedia(value)) this.missing("holds an image or a file, which cannot be searched");
    const keys = Object.keys(value);
    const parent: object | null = Object.getPrototypeOf(value);
    if (parent === null || Object.getPrototypeOf(parent) === null) return this.fields(value, keys, depth);
    if (Symbol.iterator in value && "entries" in value) return this.list(value as Iterable<unknown>, depth);
    // A class may keep its data in private fields, and give it out through getters.
    const getters = Object.entries(Object.getOwnPropertyDescriptors(parent)).flatMap(([key, { get }]) =>
      get ? key : [],
    );
    if (keys.length + getters.length === 0) this.missing("holds an object whose content is private");
    return this.fields(value, [...keys, ...getters], depth);
  }
}

export function snapshot(value: unknown): Snapshot {
  const copier = new Copier();
  return { data: copier.copy(value, 0), gap: copier.gap };
}
