export { declaredIn } from "./declared.js";
export { createMasker, type Masker } from "./mask.js";
export { type Allowance, personalData, type PersonalData, shownSubject, type TableOfPeople } from "./personal-data.js";
export type { PublicValue } from "./public.js";
