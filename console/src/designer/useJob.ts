// A job file, the edits to it that are not saved, and what the server says of them.
import type { EditorView } from "@codemirror/view";
import { useEffect, useRef, useState } from "preact/hooks";
import { type Check, type JobFile, type Outline, type Problem, answer, api } from "../api/client";
import { useLoaded } from "../common/hooks";
import { type EditorHost, makeEditor, markProblems, replaceText } from "./jobEditor";

export const typingPause = 300;

export interface JobState {
  editor?: EditorView;
  text: string;
  isEdited: boolean;
  /** The latest, which is of `text` unless `isChecking`. */
  check?: Check;
  isChecking: boolean;
  /** That of the last text that was YAML. */
  outline: Outline;
  isOutlineCurrent: boolean;
  failure?: Problem[];
  save: () => Promise<void>;
  revert: () => Promise<void>;
}

// The editor has only one kind of line end.
const unixLines = (text: string): string => text.replaceAll("\r\n", "\n");

/** It checks again when `stamp` changes, and follows changes to the file while there are no edits. */
export function useJob(
  path: string,
  parent: { current: Element | null },
  host: EditorHost,
  stamp: unknown,
): JobState {
  const [editor, setEditor] = useState<EditorView>();
  const [saved, setSaved] = useState<JobFile>();
  const [text, setText] = useState("");
  const [visits, setVisits] = useState(0);
  const isEdited = saved !== undefined && text !== unixLines(saved.text);
  const read = (): Promise<JobFile> => answer(api.GET("/api/job", { params: { query: { path } } }));

  const adopt = (file: JobFile): void => {
    setSaved(file);
    setText(unixLines(file.text));
    if (editor) replaceText(editor, unixLines(file.text));
    else if (parent.current) setEditor(makeEditor(parent.current, file.text, host, setText));
  };

  const stored = useLoaded(read, [visits]);
  useEffect(() => {
    if (stored.value && !isEdited) adopt(stored.value);
  }, [stored.value]);

  useEffect(() => {
    const visit = (): void => setVisits((count) => count + 1);
    const warn = (event: Event): void => {
      if (isEdited) event.preventDefault();
    };
    addEventListener("focus", visit);
    addEventListener("beforeunload", warn);
    return () => {
      removeEventListener("focus", visit);
      removeEventListener("beforeunload", warn);
    };
  }, [isEdited]);

  const checked = useLoaded(
    saved &&
      (async (signal) => ({
        text,
        check: await answer(api.POST("/api/job/check", { body: { path, text }, signal })),
      })),
    [text, saved?.revision, stamp],
    typingPause,
  );
  const check = checked.value?.check;
  const outlined = useLoaded(
    saved &&
      (async (signal) => ({
        text,
        outline: await answer(api.POST("/api/job/outline", { body: { path, text }, signal })),
      })),
    [text, saved?.revision, stamp],
    typingPause / 3,
  );
  const outline = useRef<Outline>({ sources: [], mappings: [], variables: {} });
  outline.current = outlined.value?.outline ?? outline.current;
  useEffect(() => {
    if (editor && check)
      markProblems(
        editor,
        check.problems.filter(({ file }) => file === path),
      );
  }, [check]);

  return {
    editor,
    text,
    isEdited,
    check,
    isChecking: checked.isBusy || (check !== undefined && checked.value?.text !== text),
    outline: outline.current,
    isOutlineCurrent: outlined.value?.text === text,
    failure: stored.problems ?? checked.problems,
    revert: async () => adopt(await read()),
    async save() {
      if (!isEdited) return;
      const written = saved.text.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
      const file = await answer(
        api.PUT("/api/job", { body: { path, text: written, revision: saved.revision } }),
      );
      if (editor?.state.doc.toString() === text) adopt(file);
      else setSaved(file);
    },
  };
}
