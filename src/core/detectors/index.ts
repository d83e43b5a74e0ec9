import type { Detector } from "../trace.js";
import { iban, paymentCard } from "./accounts.js";
import { apiKey } from "./api-key.js";
import { dateOfBirth } from "./date-of-birth.js";
import { email } from "./email.js";
import { nationalId } from "./national-id.js";
import { phone } from "./phone.js";
import { streetAddress } from "./street-address.js";

export { sensitiveField } from "./field-names.js";

export type DetectorName =
  "email" | "phone" | "paymentCard" | "iban" | "nationalId" | "dateOfBirth" | "streetAddress" | "apiKey";

/** Each finds values of one kind that are not known beforehand, and is named as its key is. */
export const detectors: Readonly<Record<DetectorName, Detector>> = {
  email,
  phone,
  paymentCard,
  iban,
  nationalId,
  dateOfBirth,
  streetAddress,
  apiKey,
};
