import { isPrivacyPeekError } from "../core/errors.js";

/** An error that is the whole message: a stack of our own frames would only bury it. */
export function plain(message: string, name: string): Error {
  return Object.assign(new Error(message), { name, stack: `${name}: ${message}` });
}

export function withoutStack(error: unknown): never {
  throw isPrivacyPeekError(error) ? plain(error.message, error.name) : error;
}
