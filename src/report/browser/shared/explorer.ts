import { counted, grouped } from "../../../core/text/wording.js";
import { choose, chosen, linkTo, linkWith, onChoice, type Choices } from "./address.js";
import { detail, overview } from "./app.js";
import { copyButton, note } from "./blocks.js";
import { fill, h, type Child } from "./dom.js";

export interface Filter<Item> {
  /** Its name in the address. */
  name: string;
  label: string;
  /** The values that an item has. The menu lists all that any item has. */
  of(item: Item): string | readonly string[];
  /** How the menu words a value, and in what order. Others follow, sorted. */
  labels?: Record<string, string>;
}

export interface ExplorerOptions<Item> {
  /** What one item is, as one word: with `case`, an item's link is `#case=ID`. */
  noun: string;
  title: string;
  /** In the order in which they are listed: the worst first. */
  items: readonly Item[];
  id(item: NoInfer<Item>): string;
  /** An item's line in the list. It is a link, so it must hold none. */
  row(item: NoInfer<Item>): Child;
  /** An item's own page. */
  detail(item: NoInfer<Item>): Child | Promise<Child>;
  /** The text that the search reads. It is asked for only once the reader types. */
  text(item: NoInfer<Item>): string | Promise<string>;
  filters?: readonly Filter<NoInfer<Item>>[];
}

const PAGE = 50;

/** A list with search and filters, in which each item opens as a page with a link of its own. */
export class Explorer<Item> {
  readonly element: HTMLElement;
  private readonly list = h("ul", { class: "items" });
  private readonly count = h("p", { class: "note", role: "status" });
  private readonly more = h("button", { type: "button", onclick: () => this.listMore(4 * PAGE, true) }, "Show more");
  private readonly clear = h("button", { type: "button", onclick: () => this.filterBy({}) }, "Clear filters");
  private readonly search: HTMLInputElement;
  private readonly controls = new Map<string, HTMLInputElement | HTMLSelectElement>();
  private readonly pageTitle = document.title;
  private texts: Promise<string[]> | undefined;
  private matching: readonly Item[] = [];
  private listedFor: string | undefined;
  private open = "";
  private cameFrom: { top: number; focus: Element | null } | undefined;
  /** Counts changes of the address, so that a slow one does not overwrite a later one. */
  private turn = 0;

  constructor(private readonly options: ExplorerOptions<Item>) {
    const { noun, title, filters = [] } = options;
    this.search = h("input", { type: "search", placeholder: "Press / to search", spellcheck: "false" });
    this.search.addEventListener("input", () => choose({ [`${noun}-search`]: this.search.value }, "replace"));
    this.controls.set(`${noun}-search`, this.search);
    const menus = filters.map((filter) => this.menu(filter));
    this.element = h(
      "section",
      { class: "card", "aria-label": title, tabindex: -1 },
      h("h2", {}, title),
      h("div", { class: "controls" }, h("label", { class: "wide" }, "Search", this.search), menus),
      h("div", { class: "bar" }, this.count, this.clear),
      this.list,
      this.more,
    );
    addEventListener("keydown", (event) => this.onKey(event));
    onChoice(() => void this.show());
  }

  /** Sets these filters, drops the others, and brings the list into view. */
  filterBy(choices: Choices): void {
    choose({ ...Object.fromEntries([...this.controls.keys()].map((name) => [name, ""])), ...choices });
    this.element.focus({ preventScroll: true });
    this.element.scrollIntoView();
  }

  private menu({ name, label, of, labels = {} }: Filter<Item>): HTMLElement {
    const counts = new Map<string, number>();
    for (const value of this.options.items.flatMap(of)) counts.set(value, (counts.get(value) ?? 0) + 1);
    const wording = new Map(Object.entries(labels));
    const values = [...new Set([...wording.keys(), ...[...counts.keys()].sort()])].filter((each) => counts.has(each));
    const select = h(
      "select",
      { "aria-label": label, onchange: () => choose({ [name]: select.value }) },
      h("option", { value: "" }, "All"),
      values.map((value) =>
        h("option", { value }, `${wording.get(value) ?? value} (${grouped(counts.get(value) ?? 0)})`),
      ),
    );
    this.controls.set(name, select);
    return h("label", {}, label, select);
  }

  private async match(): Promise<readonly Item[]> {
    const { noun, items, id, text, filters = [] } = this.options;
    const words = chosen(`${noun}-search`).toLowerCase().split(/\s+/).filter(Boolean);
    const active = filters.map(({ name, of }) => ({ of, value: chosen(name) })).filter(({ value }) => value);
    if (words.length > 0) {
      this.texts ??= Promise.all(items.map(async (item) => `${id(item)}\n${await text(item)}`.toLowerCase()));
    }
    const texts = words.length > 0 ? await this.texts : undefined;
    return items.filter(
      (item, index) =>
        active.every(({ of, value }) => [of(item)].flat().includes(value)) &&
        words.every((word) => texts?.[index]?.includes(word)),
    );
  }

  private async show(): Promise<void> {
    const turn = ++this.turn;
    const { noun, items, id } = this.options;
    for (const [name, control] of this.controls) if (control.value !== chosen(name)) control.value = chosen(name);
    const choices = [...this.controls.keys()].map(chosen);
    if (choices.join("\n") !== this.listedFor) {
      const matching = await this.match();
      if (turn !== this.turn) return;
      [this.matching, this.listedFor] = [matching, choices.join("\n")];
      this.clear.hidden = !choices.some(Boolean);
      const all = counted(items.length, noun);
      fill(this.count, this.clear.hidden ? all : `${grouped(matching.length)} of ${all}`);
      fill(this.list);
      this.listMore(PAGE);
    }
    const wanted = chosen(noun);
    if (wanted === this.open) return;
    if (wanted === "") return this.close();
    const item = items.find((each) => id(each) === wanted);
    const body = item === undefined ? note(`This report has no ${noun} “${wanted}”.`) : await this.options.detail(item);
    if (turn === this.turn) this.openPage(wanted, body);
  }

  private listMore(count: number, focus = false): void {
    const { noun, id, row } = this.options;
    const listed = this.list.childElementCount;
    const links = this.matching
      .slice(listed, listed + count)
      .map((item) => h("a", { href: linkWith({ [noun]: id(item) }), "data-id": id(item) }, row(item)));
    this.list.append(...links.map((link) => h("li", {}, link)));
    this.more.hidden = listed + count >= this.matching.length;
    if (focus) links[0]?.focus();
  }

  private openPage(wanted: string, body: Child): void {
    const { noun, id } = this.options;
    if (this.open === "") this.cameFrom = { top: scrollY, focus: document.activeElement };
    this.open = wanted;
    const at = this.matching.findIndex((item) => id(item) === wanted);
    const step = (label: string, key: string, item: Item | undefined): Child =>
      at >= 0 &&
      item !== undefined &&
      h(
        "a",
        { class: "button", href: linkWith({ [noun]: id(item) }), "aria-keyshortcuts": key, title: `Key: ${key}` },
        label,
      );
    const steps = h(
      "nav",
      { class: "bar", "aria-label": `Other ${noun}s` },
      h(
        "a",
        { class: "button", href: linkWith({ [noun]: "" }), "aria-keyshortcuts": "Escape", title: "Key: Esc" },
        "← Back",
      ),
      note(at >= 0 && `${grouped(at + 1)} of ${grouped(this.matching.length)}`),
      step("Previous", "k", this.matching[at - 1]),
      step("Next", "j", this.matching[at + 1]),
      copyButton("Copy link", () => new URL(linkTo({ [noun]: wanted }), location.href).href),
    );
    fill(detail, steps, body);
    [overview.hidden, detail.hidden] = [true, false];
    document.title = `${wanted} · ${this.pageTitle}`;
    detail.setAttribute("aria-label", wanted);
    detail.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  private close(): void {
    const { top = 0, focus } = this.cameFrom ?? {};
    this.open = "";
    [overview.hidden, detail.hidden] = [false, true];
    fill(detail);
    document.title = this.pageTitle;
    if (focus instanceof HTMLElement) focus.focus({ preventScroll: true });
    scrollTo(0, top);
  }

  private onKey(event: KeyboardEvent): void {
    const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
    if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
    if (this.open !== "") {
      [...detail.querySelectorAll("a")].find((link) => link.getAttribute("aria-keyshortcuts") === event.key)?.click();
    } else if (event.key === "/" && !overview.hidden) {
      event.preventDefault();
      this.search.focus();
    }
  }
}

/** An explorer's element, for a page that needs no more of it. */
export function explorer<Item>(options: ExplorerOptions<Item>): HTMLElement {
  return new Explorer(options).element;
}

/** The usual line of a list: a badge, a name, a remark at the right, and one or two lines beneath. */
export function itemRow(status: Child, name: string, remark: Child, ...lines: Child[]): Child {
  return [
    h("span", { class: "head" }, status, h("b", {}, name), h("small", {}, remark)),
    lines.map((line) => line && h("span", { class: "line" }, line)),
  ];
}
