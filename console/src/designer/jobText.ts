// Edits to a job's text. They add or remove whole lines, so every other line and comment stays as it is.
import type { Text } from "@codemirror/state";

export interface Span {
  from: number;
  to: number;
}

export type Section = "sources" | "vertices" | "edges";

const isComment = (line: string): boolean => /^\s*#/.test(line);
const isBlank = (line: string): boolean => line.trim() === "";
const indentOf = (line: string): number => line.search(/\S/);

/** The lines of the source or mapping that starts on this one, with the comments above it; none in JSON. */
export function entryAt(doc: Text, number: number, isItem: boolean): Span | undefined {
  if (number < 1 || number > doc.lines || /^\s*\{/.test(doc.sliceString(0, 100))) return undefined;
  const start = doc.line(number).text;
  if (!(isItem ? /^\s*- / : /^\s+[^\s{]/).test(start)) return undefined;
  let first = number;
  let last = number;
  while (
    first > 1 &&
    isComment(doc.line(first - 1).text) &&
    indentOf(doc.line(first - 1).text) <= indentOf(start)
  )
    --first;
  for (let next = number + 1; next <= doc.lines; ++next) {
    const line = doc.line(next).text;
    if (indentOf(line) > indentOf(start)) last = next;
    else if (!isBlank(line) && !isComment(line)) break;
  }
  return { from: doc.line(first).from, to: doc.line(last).to };
}

/** The change that adds these lines at the end of a section; none if the section is written between brackets. */
export function appendTo(
  doc: Text,
  section: Section,
  lines: string[],
): (Span & { insert: string }) | undefined {
  const all = doc.toJSON();
  const indented = (indent: number): string => lines.map((line) => `\n${" ".repeat(indent)}${line}`).join("");
  const head = all.findIndex((line) => new RegExp(`^(\\s*\\{.*|\\s*["'])?${section}["']?\\s*:`).test(line));
  if (head < 0) {
    if (/^\s*\{/.test(doc.sliceString(0, 100))) return undefined;
    return {
      from: doc.length,
      to: doc.length,
      insert: `${all.at(-1) ? "\n" : ""}\n${section}:${indented(2)}\n`,
    };
  }
  const [, key, comment] = /^(\w+\s*:)\s*(?:\{\s*\}|\[\s*\])?(\s+#.*)?\s*$/.exec(all[head] ?? "") ?? [];
  if (!key) return undefined;
  let last = head;
  let indent: number | undefined;
  for (const [index, line] of all.entries()) {
    if (index <= head || isBlank(line) || isComment(line)) continue;
    if (!/^(\s|- )/.test(line)) break;
    indent ??= indentOf(line);
    last = index;
  }
  const { from, to } = doc.line(last + 1);
  if (last === head) return { from, to, insert: key + (comment ?? "") + indented(2) };
  return { from: to, to, insert: indented(indent ?? 2) };
}

/** The change that puts a snippet in a mapping's rules: at the cursor if that is in them, else as their last line. */
export function addRule(
  doc: Text,
  entry: Span,
  cursor: Span,
  snippet: string,
): (Span & { insert: string }) | undefined {
  const lines = doc.slice(entry.from, entry.to).toJSON();
  const statement = snippet.endsWith(";") ? snippet : `record.value = ${snippet};`;
  const key = lines.findIndex((line) => /^[\s-]*rules\s*:/.test(line));
  const start = lines.find((line) => !isComment(line)) ?? "";
  const indent = " ".repeat(indentOf(start) + 2);
  if (/^\s*- \{/.test(start)) return undefined;
  if (key < 0)
    return { from: entry.to, to: entry.to, insert: `\n${indent}rules: |\n${indent}  ${statement}` };
  const head = doc.line(doc.lineAt(entry.from).number + key);
  const after = lines.findIndex((line, i) => i > key && !isBlank(line) && indentOf(line) <= indent.length);
  const last = doc.line(head.number - key + (after < 0 ? lines.length : after) - 1);
  const isInside = cursor.from > head.from + head.text.indexOf(":") && cursor.to <= last.to;
  const follows = /(;|\|)\s*$|\/\//.test(doc.sliceString(doc.lineAt(cursor.from).from, cursor.from));
  if (isInside && !follows) return { from: cursor.from, to: cursor.to, insert: snippet };
  if (!/:\s*[|>]/.test(head.text)) return undefined;
  return {
    from: last.to,
    to: last.to,
    insert: `\n${last.number > head.number ? " ".repeat(Math.max(indentOf(lines[key + 1] ?? ""), indent.length + 1)) : `${indent}  `}${statement}`,
  };
}

/** An anchor in the entry that the rest of the job refers to. */
export function anchorInUse(doc: Text, entry: Span): string | undefined {
  const rest = doc.sliceString(entry.to);
  return [...doc.sliceString(entry.from, entry.to).matchAll(/\s&([\w-]+)/g)]
    .map(([, name]) => name)
    .find((name) => new RegExp(`\\*${name}(?![\\w-])`).test(rest));
}

/** A name as YAML. */
export function scalar(text: string): string {
  return /^[\p{L}_][\p{L}\p{N}_./-]*$/u.test(text) && text !== "null" ? text : JSON.stringify(text);
}

export function oneOrList(names: string[]): string {
  return names.length === 1 ? scalar(names[0] ?? "") : `[${names.map(scalar).join(", ")}]`;
}
