// Shows only some parts of the job. The editor still holds all of it, so line numbers, marks and undo are the file's.
import {
  EditorSelection,
  EditorState,
  type Extension,
  type Range,
  StateEffect,
  StateField,
  type Transaction,
} from "@codemirror/state";
import { Decoration, EditorView, WidgetType, keymap } from "@codemirror/view";
import type { Span } from "./jobText";

export interface Part extends Span {
  title: string;
}

/** With no parts, the whole job is shown. */
export const showParts = StateEffect.define<Part[]>();

class Heading extends WidgetType {
  constructor(readonly title: string) {
    super();
  }
  override eq(other: Heading): boolean {
    return other.title === this.title;
  }
  toDOM(): HTMLElement {
    return Object.assign(document.createElement("div"), {
      className: this.title && "part-heading",
      textContent: this.title,
    });
  }
}

function changesHidden({ changes }: Transaction, parts: Part[]): boolean {
  let isInside = true;
  changes.iterChangedRanges((from, to) => {
    isInside &&= parts.some((part) => part.from <= from && to <= part.to);
  });
  return parts.length > 0 && !isInside;
}

/** Whether it is a command that may reach hidden text, and does. The whole job is then shown. */
export function reveals(transaction: Transaction, parts: Part[]): boolean {
  return (
    ["undo", "redo", "input.replace"].some((event) => transaction.isUserEvent(event)) &&
    changesHidden(transaction, parts)
  );
}

export const shownParts = StateField.define<Part[]>({
  create: () => [],
  update(parts, transaction) {
    const { effects, changes } = transaction;
    if (reveals(transaction, parts)) return [];
    const given = effects.find((effect) => effect.is(showParts));
    if (given) return (given.value as Part[]).toSorted((a, b) => a.from - b.from);
    return parts.map((part) => ({
      ...part,
      from: changes.mapPos(part.from, -1),
      to: changes.mapPos(part.to, 1),
    }));
  },
});

function decorate(state: EditorState): Range<Decoration>[] {
  const parts = state.field(shownParts);
  const marks: Range<Decoration>[] = [];
  let hiddenFrom = 0;
  for (const part of parts) {
    if (part.from > hiddenFrom)
      marks.push(Decoration.replace({ block: true }).range(hiddenFrom, part.from - 1));
    marks.push(
      Decoration.widget({ block: true, side: -1, widget: new Heading(part.title) }).range(part.from),
    );
    hiddenFrom = part.to + 1;
  }
  if (parts.length > 0 && hiddenFrom <= state.doc.length)
    marks.push(Decoration.replace({ block: true }).range(hiddenFrom, state.doc.length));
  return marks;
}

function partAt(parts: Part[], position: number, isForward: boolean): Part | undefined {
  return isForward
    ? (parts.find(({ to }) => position <= to) ?? parts.at(-1))
    : (parts.findLast(({ from }) => position >= from) ?? parts[0]);
}

// The user can neither change nor select what is hidden.
const confine = EditorState.transactionFilter.of((transaction) => {
  const before = transaction.startState.field(shownParts);
  const isTyped = ["input", "delete", "move"].some((event) => transaction.isUserEvent(event));
  if (isTyped && changesHidden(transaction, before) && !reveals(transaction, before)) return [];

  const parts = transaction.state.field(shownParts);
  const { anchor, head } = transaction.newSelection.main;
  const part = partAt(parts, anchor, anchor >= transaction.startState.selection.main.anchor);
  if (!part) return transaction;
  const clamp = (position: number): number => Math.min(Math.max(position, part.from), part.to);
  if (clamp(anchor) === anchor && clamp(head) === head) return transaction;
  return [transaction, { selection: EditorSelection.single(clamp(anchor), clamp(head)), sequential: true }];
});

function selectPart(view: EditorView): boolean {
  const part = partAt(view.state.field(shownParts), view.state.selection.main.head, true);
  if (part) view.dispatch({ selection: { anchor: part.from, head: part.to } });
  return part !== undefined;
}

export const focusing: Extension = [
  shownParts,
  confine,
  EditorView.decorations.compute([shownParts], (state) => Decoration.set(decorate(state), true)),
  keymap.of([{ key: "Mod-a", run: selectPart }]),
];
