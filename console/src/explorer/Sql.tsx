import { SQLite, sql } from "@codemirror/lang-sql";
import { EditorView, keymap } from "@codemirror/view";
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { type GraphInfo, answer, api } from "../api/client";
import { editorBasics } from "../common/editor";
import { counted } from "../common/format";
import { useLoaded } from "../common/hooks";
import { Notes, Problems, Rows } from "../common/parts";
import type { Snapshot } from "./vertices";

export function Sql({
  snapshot,
  job,
  info,
  isShown,
}: {
  snapshot: Snapshot;
  job?: string;
  info: GraphInfo;
  isShown: boolean;
}): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView | null>(null);
  const [asked, setAsked] = useState<{ query: string }>();
  const run = (): boolean => {
    setAsked({ query: editor.current?.state.doc.toString() ?? "" });
    return true;
  };

  useEffect(() => {
    const columns = (
      labels: Record<string, { properties: object }>,
      ...ids: string[]
    ): [string, string[]][] =>
      Object.entries(labels).map(([label, { properties }]) => [label, [...ids, ...Object.keys(properties)]]);
    const schema = Object.fromEntries([
      ...columns(info.schema.vertices, "_id"),
      ...columns(info.schema.edges, "_from", "_to"),
    ]);
    const first = Object.keys(info.vertices)[0];
    const view = new EditorView({
      parent: box.current ?? undefined,
      doc:
        first === undefined
          ? "SHOW TABLES"
          : `SELECT * FROM vertices.${/^[a-z]\w*$/i.test(first) ? first : `"${first.replaceAll('"', '""')}"`} LIMIT 100`,
      extensions: [
        keymap.of([{ key: "Mod-Enter", run }]),
        editorBasics("The query"),
        sql({ dialect: SQLite, schema, upperCaseKeywords: true }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, []);

  useEffect(() => {
    if (isShown) editor.current?.focus();
  }, [isShown]);

  // The job is opened only on request, so that a mistake in it does not stop queries of the graph.
  const { value, problems, isBusy } = useLoaded(
    asked &&
      ((signal) =>
        answer(
          api.POST("/api/sql", {
            body: { ...snapshot, ...asked, job: /\bsources\b/i.test(asked.query) ? job : undefined },
            signal,
          }),
        )),
    [asked, snapshot.at],
  );
  return (
    <section class="sql" aria-label="SQL" hidden={!isShown}>
      <header>
        <div class="editor" ref={box} />
        <button
          class={isBusy ? "danger" : "primary"}
          title="Ctrl-Enter"
          onClick={() => (isBusy ? setAsked(undefined) : run())}
        >
          {isBusy ? "Cancel" : "Run query"}
        </button>
      </header>
      <Problems problems={problems} />
      <Notes notes={value?.notes} />
      {value && <Rows name="Query result" table={value.table} />}
      <p class="hint padded" role="status">
        {value ? (
          (value.table.has_more ? "The first " : "") + counted(value.table.rows.length, "row")
        ) : (
          <>
            Ctrl-Enter runs it. <code>SHOW TABLES</code> lists the labels
            {job && (
              <>
                , and <code>sources.NAME</code> reads a source of {job}
              </>
            )}
            .
          </>
        )}
      </p>
    </section>
  );
}
