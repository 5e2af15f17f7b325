import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { Failure, type Problem, answer, api, problem } from "../api/client";
import { counted } from "../common/format";
import { useActions, useLoaded } from "../common/hooks";
import { Empty, Notes, Problems, Rows, Switch } from "../common/parts";
import { showParts } from "./focus";
import { AddMapping, AddSource, Variables } from "./forms";
import { goToLine, showMapping } from "./jobEditor";
import { type Section, type Span, addRule, anchorInUse, appendTo, entryAt } from "./jobText";
import { Model } from "./Model";
import { Tools } from "./Tools";
import { typingPause, useJob } from "./useJob";

interface Props {
  path: string;
  files: string[];
  isShown: boolean;
  /** Changes whenever a run may have changed the graph. */
  stamp: string;
  onEdited: (isEdited: boolean) => void;
  onSaved: () => void;
  onLoad: (options: { reload: boolean }) => Promise<void>;
}

const scopes = ["Mapping", "Whole file"] as const;

export function Designer({ path, files, isShown, stamp, onEdited, onSaved, onLoad }: Props): JSX.Element {
  const editorBox = useRef<HTMLDivElement>(null);
  const columns = useRef<string[]>([]);
  const [settings, setSettings] = useState(0);
  const [scope, setScope] = useState<(typeof scopes)[number]>("Mapping");
  const host = { columns: () => columns.current, onReveal: () => setScope("Whole file") };
  const job = useJob(path, editorBox, host, `${stamp} ${settings}`);
  const { editor, outline, check, text } = job;
  const [dialog, setDialog] = useState<Section | "variables">();
  const actions = useActions();

  // A mapping that is being renamed is still the one in its place.
  const [wanted, setWanted] = useState("");
  const place = useRef(0);
  const named = outline.mappings.findIndex(({ name }) => name === wanted);
  place.current = named >= 0 ? named : Math.max(Math.min(place.current, outline.mappings.length - 1), 0);
  const mapping = outline.mappings[place.current];

  useEffect(() => onEdited(job.isEdited), [job.isEdited]);
  const isCurrent = job.isOutlineCurrent;
  useEffect(() => {
    if (editor && (isCurrent || scope !== "Mapping"))
      showMapping(editor, outline, scope === "Mapping" ? mapping : undefined);
  }, [editor, isCurrent, outline, mapping, scope]);

  const source = mapping?.source;
  const before = useLoaded(
    source
      ? (signal) => answer(api.POST("/api/job/sample", { body: { path, text, source }, signal }))
      : undefined,
    [source, check],
    typingPause / 10,
  );
  columns.current = before.value?.columns.map(({ name }) => name) ?? columns.current;
  const after = check?.previews.find((preview) => preview.mapping === mapping?.name);
  const isBlank =
    check?.problems.every(({ what }) => what === "the job has no mappings") === true && !mapping;
  const mistakes = isBlank ? [] : (check?.problems ?? []);
  const needsReload = check?.notes.some((note) => note.endsWith("needs --reload")) ?? false;

  const choose = (name: string): void => {
    setWanted(name);
    const line = outline.mappings.find((each) => each.name === name)?.line;
    if (editor && line && scope !== "Mapping") goToLine(editor, line);
  };
  const goTo = (line: number): void => {
    if (!editor) return;
    setScope("Whole file");
    editor.dispatch({ effects: showParts.of([]) });
    goToLine(editor, line);
    editor.focus();
  };
  const appending = (section: Section, lines: string[]): Span & { insert: string } => {
    const changes = editor && appendTo(editor.state.doc, section, lines);
    if (changes) return changes;
    throw new Failure([
      problem(
        `this job has its ${section} between brackets, as JSON does`,
        "add to them by hand, under Whole file",
      ),
    ]);
  };
  const append = (section: Section, lines: string[], name?: string): void => {
    editor?.dispatch({ changes: appending(section, lines) });
    if (name) setWanted(name);
  };
  const entry = editor && mapping && isCurrent ? entryAt(editor.state.doc, mapping.line, true) : undefined;
  const remove = async (): Promise<void> => {
    if (!editor || !entry) return;
    const anchor = anchorInUse(editor.state.doc, entry);
    if (anchor)
      throw new Failure([
        problem(`other mappings use this one's anchor &${anchor}`, "move it to the first of them"),
      ]);
    editor.dispatch({ changes: { from: entry.from - 1, to: entry.to }, effects: showParts.of([]) });
    editor.focus();
  };
  const insert = async (snippet: string): Promise<void> => {
    if (!editor) return;
    const own = mapping && entryAt(editor.state.doc, mapping.line, true);
    const changes = own && addRule(editor.state.doc, own, editor.state.selection.main, snippet);
    if (!changes)
      throw new Failure([
        problem("there is no place for a rule", "choose a mapping, and put the cursor in its `rules`"),
      ]);
    editor.dispatch({
      changes,
      selection: { anchor: changes.from + changes.insert.length },
      scrollIntoView: true,
    });
    editor.focus();
  };
  const save = async (): Promise<void> => {
    await job.save();
    onSaved();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void actions.attempt(save);
  };
  useEffect(actions.dismiss, [text]);
  const onGo = ({ file, line }: Problem): void => {
    if (file === path) goTo(line);
  };
  const close = (): void => setDialog(undefined);
  const status = job.failure
    ? "Not checked"
    : job.isChecking || !check
      ? "Checking…"
      : mistakes.length > 0
        ? counted(mistakes.length, "mistake")
        : "No mistakes";

  return (
    <div class="designer" hidden={!isShown} onKeyDown={onKeyDown}>
      <Model
        outline={outline}
        mistakes={mistakes}
        chosen={mapping}
        onChoose={choose}
        onChooseLine={goTo}
        onAdd={(section) =>
          void actions.attempt(async () => {
            appending(section, []);
            setDialog(section);
          })
        }
      />
      <section class="pane middle" aria-label="Editor">
        <header class="bar">
          <Switch name="Show" choices={scopes} value={scope} onChange={setScope} />
          <span
            role="status"
            class={`status ${job.isChecking || !check ? "" : mistakes.length > 0 ? "failed" : "done"}`}
          >
            {status}
          </span>
          <span class="gap" />
          {Object.keys(outline.variables).length > 0 && (
            <button onClick={() => setDialog("variables")}>Variables</button>
          )}
          {job.isEdited && (
            <button onClick={() => void actions.attempt(job.revert).then(() => editor?.focus())}>
              Discard edits
            </button>
          )}
          <button aria-disabled={!job.isEdited} title="Ctrl-S" onClick={() => void actions.attempt(save)}>
            {job.isEdited ? "Save" : "Saved"}
          </button>
          <button
            class="primary"
            disabled={!check || check.problems.length > 0}
            title={needsReload ? "Removes what this job wrote, and reads everything again" : undefined}
            onClick={() => void actions.attempt(() => save().then(() => onLoad({ reload: needsReload })))}
          >
            {job.isEdited ? `Save and ${needsReload ? "reload" : "load"}` : needsReload ? "Reload" : "Load"}
          </button>
        </header>
        <div class="editor" ref={editorBox} />
        <div class="results">
          <Problems problems={actions.problems ?? job.failure} />
          <Problems problems={mistakes} onGo={onGo} />
          {isBlank && (
            <Empty
              title={
                outline.sources.length === 0 ? "First, say what to read" : "Next, say what the rows become"
              }
            >
              <button
                class="primary"
                onClick={() => setDialog(outline.sources.length === 0 ? "sources" : "vertices")}
              >
                {outline.sources.length === 0 ? "Add a source" : "Add a label"}
              </button>
            </Empty>
          )}
          {mapping && (
            <>
              {before.value && (
                <>
                  <h2 class="bar">
                    Before <small>the first rows of {source}</small>
                  </h2>
                  <Rows name="Rows before" table={before.value} />
                </>
              )}
              <h2 class="bar">
                After{" "}
                <small>
                  {after
                    ? `what ${mapping.label || mapping.name} gets`
                    : "shown once the job has no mistakes"}
                </small>
                <span class="gap" />
                <button class="link danger" disabled={!entry} onClick={() => void actions.attempt(remove)}>
                  Remove mapping
                </button>
              </h2>
              {after && <Rows name="Rows after" table={after.table} />}
              <Problems
                tone="warning"
                problems={after?.rejects.map((reject) => ({
                  ...reject,
                  outcome: "A load would reject this row.",
                }))}
              />
            </>
          )}
          <Notes notes={check?.notes} />
        </div>
      </section>
      <Tools onInsert={(snippet) => void actions.attempt(() => insert(snippet))} />
      {dialog === "sources" && (
        <AddSource path={path} outline={outline} files={files} onAdd={append} onClose={close} />
      )}
      {(dialog === "vertices" || dialog === "edges") && (
        <AddMapping kind={dialog} path={path} text={text} outline={outline} onAdd={append} onClose={close} />
      )}
      {dialog === "variables" && (
        <Variables
          path={path}
          variables={outline.variables}
          onSet={() => setSettings(settings + 1)}
          onClose={close}
        />
      )}
    </div>
  );
}
