import { compileFunction } from "node:vm";
import { createJiti } from "jiti";
import { messageOnly } from "./errors.js";

const TYPESCRIPT = /\.[cm]?tsx?$/;
/** For a file that does not parse, jiti returns code that only notes the error. Run, that would drop its tests. */
const FAILURE = /^exports\.__JITI_ERROR__ = (\{.*\})/;

function isCommonJs(source: string): boolean {
  try {
    compileFunction(source);
    return true;
  } catch {
    return false;
  }
}

/**
 * Lets the user's files in our project be TypeScript or ES modules, with nothing installed or set up for that.
 * Dependencies pass through it too, for many are ES modules only.
 */
export default {
  process(source: string, filename: string, { supportsStaticESM }: { supportsStaticESM?: boolean }): { code: string } {
    const ts = TYPESCRIPT.test(filename);
    if (!ts && (supportsStaticESM || isCommonJs(source))) return { code: source };
    const jiti = createJiti(filename, { fsCache: false, interopDefault: false });
    const code = jiti.transform({ source, filename, ts, jsx: filename.endsWith("x"), async: false, retainLines: true });
    const failure = FAILURE.exec(code)?.[1];
    if (failure === undefined) return { code };
    const { line, message } = JSON.parse(failure) as { line: number; message: string };
    throw messageOnly(`${filename}:${line} does not parse: ${message.trim()}`);
  },
};
