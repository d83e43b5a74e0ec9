import { plain } from "../plain-error.js";

/**
 * An error that Jest prints whole, with no stack. Where there is no frame at all, Jest takes every line after the
 * first for one, and dims, repeats or drops it. It never prints a frame of this form.
 */
export function messageOnly(message: string): Error {
  const error = plain(message, "Error");
  error.stack += "\n    at <anonymous>:0:0";
  return error;
}
