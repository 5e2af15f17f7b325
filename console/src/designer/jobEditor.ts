// The code editor that holds a job: YAML, with rules and queries inside it.
import type { CompletionContext, CompletionResult } from "@codemirror/autocomplete";
import { javascriptLanguage } from "@codemirror/lang-javascript";
import { StandardSQL } from "@codemirror/lang-sql";
import { yamlLanguage } from "@codemirror/lang-yaml";
import { indentService } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { parseMixed } from "@lezer/common";
import { type Mapping, type Outline, type Problem } from "../api/client";
import { editorBasics } from "../common/editor";
import { type Part, focusing, reveals, showParts, shownParts } from "./focus";
import { entryAt } from "./jobText";
import { tools } from "./Tools";

const inner = new Map([
  ["rules", javascriptLanguage.parser],
  ["query", StandardSQL.language.parser],
]);

const jobLanguage = yamlLanguage.configure({
  wrap: parseMixed(({ name, node }, input) => {
    const key = name === "BlockLiteralContent" ? node.parent?.parent?.getChild("Key") : undefined;
    const parser = key && inner.get(input.read(key.from, key.to));
    return parser ? { parser } : null;
  }),
});

function complete(context: CompletionContext, columns: string[]): CompletionResult | null {
  const word = context.matchBefore(/\b(record|su|nu|du|re|digest)\.\w*/);
  if (!word) return null;
  const prefix = word.text.replace(/\w*$/, "");
  const options = [
    ...columns
      .filter((name) => /^\w+$/.test(name))
      .map((name) => ({ label: `record.${name}`, detail: "column", boost: 1 })),
    ...tools.map(({ name, does }) => ({ label: name, info: does })),
  ];
  return {
    from: word.from,
    options: options.filter(({ label }) => label.startsWith(prefix)),
    validFor: /^\w+\.\w*$/,
  };
}

// The language's own rule gives up after a comment.
const indentation = indentService.of((context, position) => {
  const [, indent = "", dash = "", rest = ""] =
    /^( *)(- )?(.*?)(\s+#.*)?$/.exec(context.lineAt(position, -1).text) ?? [];
  return indent.length + dash.length + (/(:|: [|>][-+]?|\{)\s*$/.test(rest) ? 2 : 0);
});

export interface EditorHost {
  columns: () => string[];
  /** Called when a command has changed hidden text, and so all is shown. */
  onReveal: () => void;
}

export function makeEditor(
  parent: Element,
  text: string,
  host: EditorHost,
  onChange: (text: string) => void,
): EditorView {
  const autocomplete = (context: CompletionContext): CompletionResult | null =>
    complete(context, host.columns());
  return new EditorView({
    parent,
    doc: text,
    extensions: [
      focusing,
      editorBasics("The job"),
      jobLanguage,
      indentation,
      lineNumbers(),
      lintGutter(),
      keymap.of(searchKeymap),
      EditorState.languageData.of(() => [{ autocomplete }]),
      EditorView.updateListener.of((update) => {
        if (update.transactions.some((each) => reveals(each, each.startState.field(shownParts))))
          host.onReveal();
        if (update.docChanged) onChange(update.state.doc.toString());
      }),
    ],
  });
}

export function markProblems(view: EditorView, problems: Problem[]): void {
  const { doc } = view.state;
  const marks = problems
    .filter(({ line }) => line > 0 && line <= doc.lines)
    .map(({ line, what, fix, text, before_mark, mark }): Diagnostic => {
      const written = doc.line(line);
      const at = mark ? written.text.indexOf(text) : -1;
      const from =
        written.from + (at >= 0 ? at + before_mark.length : Math.max(written.text.search(/\S/), 0));
      return {
        from,
        to: at >= 0 ? from + mark.length : written.to,
        severity: "error",
        message: fix ? `${what}\nFix: ${fix}` : what,
      };
    });
  view.dispatch(setDiagnostics(view.state, marks));
}

/** Shows a mapping and its source, or else the whole job. The outline must be of the editor's present text. */
export function showMapping(view: EditorView, outline: Outline, mapping: Mapping | undefined): void {
  const { doc } = view.state;
  const own = mapping && entryAt(doc, mapping.line, true);
  const source =
    own && entryAt(doc, outline.sources.find(({ name }) => name === mapping.source)?.line ?? 0, false);
  const parts: Part[] = [
    ...(source ? [{ ...source, title: "Source" }] : []),
    ...(own ? [{ ...own, title: "Mapping and rules" }] : []),
  ];
  const shown = view.state.field(shownParts);
  // What the user has just typed at a part's end stays in view.
  const covers = (part: Part): boolean =>
    shown.some(({ from, to, title }) => title === part.title && from <= part.from && part.to <= to);
  if (shown.length === parts.length && parts.every(covers)) return;
  view.dispatch({
    effects: showParts.of(parts),
    selection: view.hasFocus ? undefined : { anchor: own?.to ?? view.state.selection.main.head },
  });
}

export function goToLine(view: EditorView, number: number): void {
  const { to } = view.state.doc.line(Math.min(number, view.state.doc.lines));
  view.dispatch({ selection: { anchor: to }, effects: EditorView.scrollIntoView(to, { y: "center" }) });
}

/** Changes only the lines that differ, so the cursor and the shown parts stay. It cannot be undone. */
export function replaceText(view: EditorView, text: string): void {
  const { doc } = view.state;
  const lines = text.split("\n");
  const annotations = Transaction.addToHistory.of(false);
  if (lines.length !== doc.lines)
    return view.dispatch({
      changes: { from: 0, to: doc.length, insert: text },
      effects: showParts.of([]),
      annotations,
    });
  const changes = lines.flatMap((insert, i) =>
    insert === doc.line(i + 1).text ? [] : { from: doc.line(i + 1).from, to: doc.line(i + 1).to, insert },
  );
  view.dispatch({ changes, annotations });
}
