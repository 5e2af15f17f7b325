import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type Workspace, answer, api } from "../api/client";
import { Dialog, type Entered, Field, Switch, listed } from "../common/parts";
import { Suggestions } from "./forms";
import { scalar } from "./jobText";

const origins = ["Files", "Database", "Graph", "Nothing"] as const;
const isSqlite = (file: string): boolean => /\.(db|sqlite3?)$/i.test(file);

export function NewJob(props: {
  workspace: Workspace;
  onMade: (path: string) => void;
  onClose: () => void;
}): JSX.Element {
  const { files, graphs } = props.workspace;
  const databases = files.filter(isSqlite).map((file) => `sqlite:${file}`);
  const data = files.filter((file) =>
    /\.(csv|tsv|txt|jsonl?|ndjson|parquet|orc|arrow|avro)(\.\w+)?$/i.test(file),
  );
  const [origin, setOrigin] = useState<(typeof origins)[number]>(
    data.length === 0 && databases.length > 0 ? "Database" : "Files",
  );
  const [paths, setPaths] = useState(data.length <= 12 ? data.join("\n") : "");

  const create = async (entered: Entered): Promise<void> => {
    const path = entered("name")
      .trim()
      .replace(/(\.ya?ml)?$/, (extension) => extension || ".yaml");
    if (origin === "Nothing") {
      const text = `into: ${scalar(path.replace(/.*\//, "").replace(/\w+$/, "graph"))}\n\nsources: {}\n`;
      await answer(api.PUT("/api/job", { body: { path, text } }));
    } else {
      const sources = (origin === "Files" ? paths : entered("url"))
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean);
      await answer(
        api.POST("/api/job/draft", {
          body: { path, sources, tables: listed(entered("tables")), encoding: entered("encoding").trim() },
        }),
      );
    }
    props.onMade(path);
  };

  return (
    <Dialog title="New job" action="Create" onSubmit={create} onClose={props.onClose}>
      <Field label="Name" hint="It is saved as NAME.yaml, and loads NAME.graph.">
        <input name="name" required />
      </Field>
      <div class="field">
        <span>Start from</span>
        <Switch name="Start from" choices={origins} value={origin} onChange={setOrigin} />
      </div>
      {origin === "Files" && (
        <>
          <Field
            label="Files, folders or globs"
            hint="One on each line. Types, ids and relationships are inferred from their first rows."
          >
            <textarea
              rows={5}
              required
              value={paths}
              onInput={(event) => setPaths(event.currentTarget.value)}
            />
          </Field>
          <Field label="Encoding">
            <input name="encoding" placeholder="UTF-8" />
          </Field>
        </>
      )}
      {origin === "Database" && (
        <>
          <Field
            label="URL"
            hint="postgresql://, mysql://, sqlite: or redis://. A password in it is not saved."
          >
            <input
              name="url"
              list="databases"
              required
              defaultValue={databases.length === 1 ? databases[0] : ""}
            />
          </Field>
          <Field label="Tables" hint="Such as customer, order*">
            <input name="tables" placeholder="All" />
          </Field>
          <Suggestions id="databases" items={databases} />
        </>
      )}
      {origin === "Graph" && (
        <>
          <Field
            label="URL or folder"
            hint="neo4j://localhost or hugegraph://localhost:8080/hugegraph. Its schema is scanned."
          >
            <input name="url" list="graphs" required />
          </Field>
          <Suggestions id="graphs" items={graphs} />
        </>
      )}
      {origin === "Nothing" && <p class="hint">An empty job, to which you add sources and labels.</p>}
    </Dialog>
  );
}
