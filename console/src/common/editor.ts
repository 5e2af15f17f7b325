// What the job editor and the SQL editor share. Tab leaves the editor, so the keyboard is never trapped.
import { autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, bracketMatching, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "#66747c", fontStyle: "italic" },
  { tag: [tags.definition(tags.propertyName), tags.labelName], color: "#0f6b62" },
  { tag: [tags.keyword, tags.null, tags.bool], color: "#7a3fb0" },
  { tag: [tags.string, tags.number], color: "#a1490c" },
  { tag: tags.function(tags.propertyName), color: "#1c62a0" },
]);

export function editorBasics(name: string): Extension {
  return [
    history(),
    bracketMatching(),
    autocompletion({ icons: false }),
    syntaxHighlighting(colours),
    keymap.of([...defaultKeymap, ...historyKeymap]),
    EditorView.lineWrapping,
    EditorView.contentAttributes.of({ "aria-label": name }),
  ];
}
