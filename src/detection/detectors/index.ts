import type { Detector } from "../detector.js";
import { readValue, type Value } from "../values/index.js";
import { iban, paymentCard } from "./accounts.js";
import { apiKey } from "./api-key.js";
import { bankAccount, cardDetails } from "./bank-details.js";
import { credential } from "./credential.js";
import { dateOfBirth } from "./date-of-birth.js";
import { detectInText } from "./detect.js";
import { email } from "./email.js";
import { merged } from "./label.js";
import { nationalId } from "./national-id.js";
import { phone } from "./phone.js";
import type { Rule } from "./rule.js";
import { addRule } from "./scan.js";
import { health, specialCategory } from "./special-categories.js";
import { streetAddress } from "./street-address.js";

export { detectIn, detectInText } from "./detect.js";
export { sensitiveField } from "./field-names.js";

export type DetectorName =
  | "email"
  | "phone"
  | "paymentCard"
  | "iban"
  | "nationalId"
  | "dateOfBirth"
  | "streetAddress"
  | "apiKey"
  | "credential"
  | "bankAccount"
  | "cardDetails"
  | "health"
  | "specialCategory";

const BUILT_IN: Record<DetectorName, Rule> = {
  email,
  phone,
  paymentCard,
  iban,
  nationalId,
  dateOfBirth,
  streetAddress,
  apiKey,
  credential,
  bankAccount,
  cardDetails,
  health,
  specialCategory,
};

/** Callers run the detectors one after another on the same text. */
let last: { text: string; value: Value } = { text: "", value: "" };

function detectorOf(name: string, rule: Rule): Detector {
  const detector: Detector = {
    name,
    find: (text) => {
      if (last.text !== text) last = { text, value: readValue(text) };
      return merged(detectInText(text, [detector], last.value).map(({ start, end }) => ({ start, end })));
    },
  };
  addRule(detector.find, { kind: name, mayHold: rule.mayHold, scan: rule.scan, fills: rule.fills });
  return detector;
}

/**
 * Each finds values of one kind that are not known beforehand, and is named as its key is.
 *
 * @example
 * expect(trace).toNotAcquire([detectors.nationalId, detectors.credential]);
 */
export const detectors = Object.fromEntries(
  Object.entries(BUILT_IN).map(([name, rule]) => [name, detectorOf(name, rule)]),
) as Readonly<Record<DetectorName, Detector>>;
