import { isRecord } from "../core/is-record.js";
import { messageOf, systemCode } from "../core/errors.js";
import type { HttpReply } from "./http.js";

/**
 * - `fatal`: every later request would fail too.
 * - `blocked`: this request is refused for what it holds.
 * - `unusable`: the model answered, but with nothing that can be scored.
 * - `refused`: this request is refused, perhaps for a parameter that can be changed.
 * - `denied`: the same, but fatal where no change helps and nothing has succeeded. Later, a firewall may be the cause.
 * - `limited`, `flaky`, `garbled`, `unreachable`: worth another try.
 */
export type FaultKind =
  | "fatal"
  | "blocked"
  | "unusable"
  | "refused"
  | "denied"
  | "limited"
  | "flaky"
  | "garbled"
  | "unreachable";

export interface Fault {
  kind: FaultKind;
  /** The HTTP status, or the one that an error in a successful reply stands for. */
  status?: number;
  /** What happened, to follow the endpoint's name. */
  what: string;
  /** The endpoint's own words, not yet redacted. */
  said: string;
  /** Left out where the key is at fault, for the advice then depends on where it came from. */
  fix?: string;
  /** Milliseconds that the endpoint asked us to wait. */
  retryAfter?: number | undefined;
}

const FILTERED =
  /content[_ -]?(?:filter|policy|management)|ResponsibleAI|moderation|flagged|invalid_prompt|prohibited_content|data_inspection_failed/i;
const TOO_LONG =
  /context[_ ](?:length|size|window)|exceed_context|prompt is too long|input is too long|too many (?:input )?tokens|request too large/i;
const NO_QUOTA =
  /insufficient[_ ](?:quota|balance|credits?|funds)|billing_(?:hard_limit|not_active)|credit balance|out of credits|key limit exceeded|budget[_ ](?:has been )?exceeded|exceeded your current quota/i;
const BAD_KEY =
  /(?:invalid|incorrect|missing|expired|wrong)[_ ](?:x-)?api[_ -]?key|api[_ ]key[_ ](?:is )?(?:not valid|invalid|expired)|authentication_?(?:error|fail)|unauthenticated|unauthori[sz]ed/i;
const NO_MODEL =
  /model_not_found|DeploymentNotFound|(?:unknown|invalid|no such)[_ ]model|not a valid model|\bmodel\b[^\n]{0,100}(?:not found|not exist|decommissioned)/i;
const NO_TOOL_PARSER = /enable-auto-tool-choice|tool-call-parser/i;
const NO_TOOLS =
  /--jinja|does(?: not|n't) support (?:tools|tool use|function calling)|no endpoints found that support tool|(?:\btools|tool use|tool calling|function calling) (?:is|are) not (?:supported|enabled)/i;
const BAD_GENERATION =
  /tool_use_failed|json_validate_failed|error parsing tool call|failed to parse (?:tool call|input at pos)|does not match the expected/i;
const STATUS_WORDS: [RegExp, number][] = [
  [/rate[_ -]?limit|too many requests|resource_exhausted|throttl/i, 429],
  [/permission|forbidden/i, 403],
  [/invalid_request|bad_?request|invalid_argument|unsupported/i, 400],
];

/** What is wrong with a reply, or undefined for a success. `body` is its parsed JSON, where it has any. */
export function faultOfReply({ status, headers, text }: HttpReply, body: unknown): Fault | undefined {
  const error = errorIn(body);
  if (status < 300 && !error) return undefined;
  const said = body === undefined ? text.slice(0, 20_000).replace(/<[^<>]*>/g, " ") : wordsOf(error ?? body);
  const code = status < 300 ? innerStatus(error, said) : status;
  const fault = (kind: FaultKind, what: string, fix?: string): Fault => ({
    kind,
    status: code,
    what: `${what} (${code === status ? `HTTP ${status}` : `an error in an HTTP ${status} reply`})`,
    said,
    ...(fix && { fix }),
  });
  const retryAfter = askedWait(headers, text);

  if (code < 400) {
    const moved = fault("fatal", "redirects elsewhere", "Requests do not follow it there. Give the final address.");
    return { ...moved, said: headers.location?.toString().replace(/\?.*/, "") ?? said };
  }
  if (NO_TOOL_PARSER.test(said)) {
    const fix = "Start vLLM with --enable-auto-tool-choice and --tool-call-parser (hermes, llama3_json, mistral, …).";
    return fault("fatal", "was started without tool calling", fix);
  }
  if (NO_TOOLS.test(said)) {
    return fault("fatal", "cannot call tools", "Choose a model that can. llama.cpp's server needs --jinja.");
  }
  // Gemini words its limit for each minute as a spent quota, but says when to come back.
  const passing = retryAfter !== undefined && !/insufficient/i.test(said);
  if (code === 402 || (NO_QUOTA.test(said) && !passing)) {
    return fault("fatal", "says that the quota is spent", "Add credit or raise the limit, then resume the run.");
  }
  if (code === 407) return fault("fatal", "is behind a proxy that refused us", "Check HTTPS_PROXY and HTTP_PROXY.");
  if (code === 403 && /log[_ -]?prob/i.test(said)) return fault("denied", "refused log-probabilities");
  if (code === 401 || (code !== 429 && BAD_KEY.test(said))) return fault("fatal", "refused the key");
  if (FILTERED.test(said)) {
    return fault("blocked", "blocked the request with its content filter", "Loosen the filter for this deployment.");
  }
  if (code === 413 || TOO_LONG.test(said)) {
    return fault("blocked", "cannot take so long a conversation", "Give the model a larger context.");
  }
  if (BAD_GENERATION.test(said)) {
    return fault("garbled", "could not parse what the model wrote", "Use a model that keeps to its format.");
  }
  if (code === 429) {
    return { ...fault("limited", "is rate limiting us", "Lower `concurrency`, and resume the run."), retryAfter };
  }
  if (NO_MODEL.test(said) && code !== 503) {
    return fault("fatal", "does not know the model", "Check the model's name, and that this key may use it.");
  }
  if (code === 404 || code === 405) {
    return fault("denied", "was not found", "Check the model's name and the address, which usually ends in /v1.");
  }
  if (code === 403) return fault("denied", "refused access");
  if (code >= 500 || code === 408 || code === 409 || code === 425 || code === 498) {
    return { ...fault("flaky", "failed", "Check the service, then resume the run."), retryAfter };
  }
  return fault("refused", "refused the request", "Check that the model supports chat and tool calls.");
}

const UNREACHABLE =
  /^(?:ECONNREFUSED|ENOTFOUND|EAI_\w+|EHOSTUNREACH|ENETUNREACH|EADDRNOTAVAIL|UND_ERR_CONNECT_TIMEOUT)$/;

/** What it means that no HTTP reply came. */
export function faultOfError(error: unknown, proxied: boolean): Fault {
  const code = systemCode(error) ?? "";
  const said = messageOf(error).includes(code) ? messageOf(error) : `${messageOf(error)} (${code})`;
  const fault = (kind: FaultKind, what: string, fix: string): Fault => ({
    kind,
    what,
    said,
    fix: proxied ? `${fix} Requests go through the proxy in HTTPS_PROXY or HTTP_PROXY; NO_PROXY exempts a host.` : fix,
  });
  if (/CERT|SIGNATURE|UND_ERR_PRX_TLS/.test(code)) {
    return fault(
      "fatal",
      "has a certificate that is not trusted",
      "Name your authority's file in NODE_EXTRA_CA_CERTS.",
    );
  }
  if (/^(?:EPROTO|ERR_SSL_(?:WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)|BAD_PROXY)$/.test(code)) {
    return fault("fatal", "cannot be reached", "Check whether the address should begin with http or https.");
  }
  if (code === "UND_ERR_INVALID_ARG") return { kind: "fatal", what: "cannot be sent the key", said };
  if (UNREACHABLE.test(code)) {
    return fault(
      "unreachable",
      "cannot be reached",
      "Check that the server is running, and that the address is right.",
    );
  }
  if (code === "NO_REPLY") return fault("blocked", "took too long", "Raise `timeout`, or lower `concurrency`.");
  if (code === "BAD_BODY" || code === "UND_ERR_RES_EXCEEDED_MAX_SIZE")
    return fault("garbled", "sent a reply that cannot be read", "Check the service.");
  return fault("flaky", "dropped the connection", "Check the service, then resume the run.");
}

/** An error may stand at the top, in a list, or on the choice. A placeholder beside a real reply is none. */
function errorIn(body: unknown): unknown {
  const top: unknown = Array.isArray(body) ? body[0] : body;
  if (!isRecord(top)) return undefined;
  const choice: unknown = Array.isArray(top.choices) ? top.choices[0] : undefined;
  const error = (isRecord(choice) && choice.error) || top.error;
  if (error && (!isRecord(error) || Object.values(error).some(Boolean))) return error;
  if (choice || isRecord(top.message) || Array.isArray(top.output)) return undefined;
  if (isRecord(top.base_resp) && top.base_resp.status_code) return top.base_resp;
  return top.object === "error" || top.detail || top.msg || (top.message && (top.code || top.status)) ? top : undefined;
}

/** The message first, then the codes and whatever a gateway passed on from behind it. */
function wordsOf(error: unknown): string {
  if (!isRecord(error)) return typeof error === "string" ? error : JSON.stringify(error);
  const { message, code, type, param, status, metadata } = error;
  if (typeof message !== "string") return JSON.stringify(error);
  const extras = [code, type, param, status, isRecord(metadata) && metadata.raw];
  const named = new Set(extras.filter((extra) => typeof extra === "string" && !message.includes(extra)));
  return named.size > 0 ? `${message} [${[...named].join(", ")}]` : message;
}

function innerStatus(error: unknown, said: string): number {
  const codes = isRecord(error) ? [error.code, error.status, error.status_code, error.statusCode] : [];
  const code = codes.map(Number).find((value) => value >= 400 && value < 600);
  return code ?? STATUS_WORDS.find(([words]) => words.test(said))?.[1] ?? 500;
}

function askedWait(headers: HttpReply["headers"], text: string): number | undefined {
  const after = String(headers["retry-after"] ?? "");
  const [, minutes, amount, unit] =
    /(?:(?:try again|retry) (?:in|after) |"retryDelay": ?")(?:(\d+)m(?=\d))?([\d.]+) ?(ms|s)/i.exec(text) ?? [];
  const waits = [
    parseFloat(String(headers["retry-after-ms"])),
    /^[\d.]+s?$/.test(after) ? parseFloat(after) * 1000 : Date.parse(after) - Date.now(),
    Number(minutes ?? 0) * 60_000 + Number(amount) * (unit === "ms" ? 1 : 1000),
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
