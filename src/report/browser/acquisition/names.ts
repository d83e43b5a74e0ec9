/** A behaviour's or a domain's name; its id where it has none. */
export function nameIn(names: Record<string, string>, id: string): string {
  return (Object.hasOwn(names, id) ? names[id] : undefined) ?? id;
}
