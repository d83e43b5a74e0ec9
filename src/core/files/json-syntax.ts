/** The index just after the string that opens at `start`, or the text's length where it never closes. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(quote - 1 - backslashes) === 0x5c) backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

export interface SyntaxFault {
  index: number;
  cause: string;
}

const SCALAR = /true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

/**
 * Where and why a text is not JSON. `JSON.parse` often gives no position, and quotes the text instead, which may be
 * someone's private data.
 */
export function findSyntaxFault(text: string): SyntaxFault {
  const closers: string[] = [];
  let wanted: "a value" | "a key" | "a colon" | "more" = "a value";
  let previous = "";
  let index = 0;
  while (index < text.length) {
    const character = text[index] as string;
    if (" \t\n\r".includes(character)) {
      index++;
      continue;
    }
    const closer = closers.at(-1);
    let end = index + 1;
    if (character === closer && (wanted === "more" || previous === "{" || previous === "[")) {
      closers.pop();
      wanted = "more";
    } else if (wanted === "more" && character === "," && closer) {
      wanted = closer === "}" ? "a key" : "a value";
    } else if (wanted === "a colon" && character === ":") {
      wanted = "a value";
    } else if (character === '"' && (wanted === "a key" || wanted === "a value")) {
      end = endOfString(text, index);
      const fault = faultInString(text, index, end);
      if (fault) return fault;
      wanted = wanted === "a key" ? "a colon" : "more";
    } else if (wanted === "a value" && (character === "{" || character === "[")) {
      closers.push(character === "{" ? "}" : "]");
      wanted = character === "{" ? "a key" : "a value";
    } else {
      SCALAR.lastIndex = index;
      if (wanted !== "a value" || !SCALAR.test(text)) {
        const expected = wanted !== "more" ? wanted : closer ? `a comma or ${closer}` : "the end of the text";
        return { index, cause: commonSlip(character, previous) ?? `expected ${expected}` };
      }
      end = SCALAR.lastIndex;
      wanted = "more";
    }
    [previous, index] = [character, end];
  }
  return { index: text.trimEnd().length, cause: "it ends too soon" };
}

function faultInString(text: string, start: number, end: number): SyntaxFault | undefined {
  // oxlint-disable-next-line no-control-regex
  for (const found of text.slice(start, end).matchAll(/\\(?:["\\/bfnrt]|u[\da-fA-F]{4})|([\\\x00-\x1f])/g)) {
    const index = start + found.index;
    if (found[1] === "\\") return { index, cause: "a backslash in a string must be doubled" };
    if (found[1]) return { index, cause: "a string is not closed, or holds a raw line break or tab" };
  }
  return undefined;
}

function commonSlip(character: string, previous: string): string | undefined {
  if (previous === "," && "]}".includes(character)) return "a comma stands before the closing bracket";
  if ("/#".includes(character)) return "JSON has no comments";
  if ("'‘’“”„".includes(character)) return "JSON takes only straight double quotes";
  return /\s/.test(character) ? "a no-break or other special space stands here" : undefined;
}
