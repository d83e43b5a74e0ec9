import { createJiti } from "jiti";

const TYPESCRIPT = /\.[cm]?tsx?$/;
const MODULE_SYNTAX = /(?:^|[;}])\s*(?:import|export)[\s{*"']|\bimport\s*[(.]/m;

/**
 * Lets the user's files in our project be TypeScript or ES modules, with nothing installed or set up for that.
 * Dependencies pass through it too, for many are ES modules only.
 */
export default {
  process(source: string, filename: string, { supportsStaticESM }: { supportsStaticESM?: boolean }): { code: string } {
    const ts = TYPESCRIPT.test(filename);
    if (!ts && (supportsStaticESM || !MODULE_SYNTAX.test(source))) return { code: source };
    const jiti = createJiti(filename, { fsCache: false, interopDefault: false });
    const code = jiti.transform({ source, filename, ts, jsx: filename.endsWith("x"), async: false, retainLines: true });
    return { code };
  },
};
