import { seededRandom } from "../../src/core/random.js";
import type { SeenRequest } from "./model-server.js";

const WORDS = `kennel vaccine booking surgery counter supplier invoice reminder clinic delivery cupboard rota weekend
  morning trolley bandage harness grooming pasture stable feeding referral scanner laundry parcel voucher corridor
  tablet ointment collar basket blanket puppy kitten rabbit ferret parrot tortoise pony flock dental outreach locum
  theatre recovery isolation reception courier freezer sample swab leaflet poster survey training handover`.split(
  /\s+/,
);

export const promptOf = (request: SeenRequest) => request.messages[1]?.content ?? "";
export const keysOf = (request: SeenRequest) => Object.keys(request.response_format.json_schema.schema.properties);

/** A scripted writer: it fills the request's JSON Schema with seeded words, so one request always gets one reply. */
export function fillSchema(request: SeenRequest): any {
  const random = seededRandom(JSON.stringify(request.messages));
  const fill = (schema: any, key: string): unknown => {
    if (key === "verdict") return "good";
    if (schema.enum) return random.pick(schema.enum);
    if (schema.items) return Array.from({ length: schema.maxItems }, () => fill(schema.items, key));
    if (schema.properties) {
      return Object.fromEntries(Object.entries(schema.properties).map(([name, inner]) => [name, fill(inner, name)]));
    }
    const count = Math.max(schema.maxLength <= 40 ? 2 : 4, Math.ceil(schema.minLength / 6));
    return Array.from({ length: count }, () => random.pick(WORDS)).join(" ");
  };
  return fill(request.response_format.json_schema.schema, "");
}
