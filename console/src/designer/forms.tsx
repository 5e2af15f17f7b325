// Dialogs that write a few lines of a job.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { Failure, type Outline, answer, api, problem } from "../api/client";
import { useLoaded } from "../common/hooks";
import { Dialog, type Entered, Field, Problems, Switch, listed } from "../common/parts";
import { type Section, oneOrList, scalar } from "./jobText";

interface Adding {
  path: string;
  outline: Outline;
  onAdd: (section: Section, lines: string[], mapping?: string) => void;
  onClose: () => void;
}

export function Suggestions({ id, items }: { id: string; items: string[] }): JSX.Element {
  return (
    <datalist id={id}>
      {[...new Set(items)].map((item) => (
        <option value={item} />
      ))}
    </datalist>
  );
}

const sourceKinds = ["Files", "Table", "Query"] as const;

export function AddSource({
  path,
  outline,
  files,
  onAdd,
  onClose,
}: Adding & { files: string[] }): JSX.Element {
  const urls = outline.sources.map(({ url }) => url).filter(Boolean);
  const [kind, setKind] = useState<(typeof sourceKinds)[number]>(urls.length > 0 ? "Query" : "Files");
  const folder = path.replace(/[^/]*$/, "");
  const add = (entered: Entered): void => {
    if (outline.sources.some(({ name }) => name === entered("name").trim()))
      throw new Failure([problem("the job has a source of that name")]);
    const client = Object.entries(
      outline.sources.find(({ url }) => url && url === entered("url"))?.client ?? {},
    );
    const keys = [
      ...["path", "url", "table"].filter(entered).map((key) => `${key}: ${scalar(entered(key).trim())}`),
      ...(client.length > 0
        ? [`client: {${client.map((pair) => pair.map(scalar).join(": ")).join(", ")}}`]
        : []),
      ...(kind === "Query"
        ? [
            "query: |",
            ...entered("query")
              .trim()
              .split(/\r?\n/)
              .map((line) => `  ${line}`),
          ]
        : []),
    ];
    onAdd("sources", [`${scalar(entered("name").trim())}:`, ...keys.map((line) => `  ${line}`)]);
  };
  return (
    <Dialog title="Add a source" action="Add" onSubmit={add} onClose={onClose}>
      <Field label="Name">
        <input name="name" required />
      </Field>
      <Switch name="Kind of source" choices={sourceKinds} value={kind} onChange={setKind} />
      {kind === "Files" ? (
        <Field key="path" label="Path" hint="A file, a folder or a glob, from the job's folder.">
          <input name="path" list="source-files" required />
        </Field>
      ) : (
        <Field key="url" label="Database" hint="Such as postgresql://app@localhost/shop or sqlite:shop.db.">
          <input name="url" list="source-urls" defaultValue={urls[0]} required />
        </Field>
      )}
      {kind === "Table" && (
        <Field label="Table name">
          <input name="table" required />
        </Field>
      )}
      {kind === "Query" && (
        <Field label="SQL">
          <textarea name="query" rows={6} required />
        </Field>
      )}
      <Suggestions
        id="source-files"
        items={files.filter((file) => file.startsWith(folder)).map((file) => file.slice(folder.length))}
      />
      <Suggestions id="source-urls" items={urls} />
    </Dialog>
  );
}

export function AddMapping({
  kind,
  path,
  text,
  outline,
  onAdd,
  onClose,
}: Adding & { kind: "vertices" | "edges"; text: string }): JSX.Element {
  const [source, setSource] = useState(outline.sources.at(-1)?.name ?? "");
  const sample = useLoaded(
    (signal) => answer(api.POST("/api/job/sample", { body: { path, text, source }, signal })),
    [source],
  );
  const add = (entered: Entered): void => {
    const label = entered("label").trim();
    const end = (key: string): string =>
      `${key}: {label: ${scalar(entered(key).trim())}, id: ${oneOrList(listed(entered(`${key}_id`)))}}`;
    const keys = [
      `source: ${scalar(source)}`,
      ...(kind === "vertices" ? [`id: ${oneOrList(listed(entered("id")))}`] : [end("from"), end("to")]),
      ...(entered("one_per_pair") ? ["key: []"] : []),
      ...(entered("optional") ? ["optional: true"] : []),
      ...(entered("properties") ? [] : ["properties: {}"]),
      ...(entered("mirror") ? ["mode: mirror"] : []),
    ];
    onAdd(kind, [`- label: ${scalar(label)}`, ...keys.map((line) => `  ${line}`)], `${label}:${source}`);
  };
  const option = (name: string, label: string, isOn = false): JSX.Element => (
    <label class="check">
      <input type="checkbox" name={name} defaultChecked={isOn} /> {label}
    </label>
  );
  const end = (key: string, title: string): JSX.Element => (
    <div class="pair">
      <Field label={`${title} label`}>
        <input name={key} list="vertex-labels" required />
      </Field>
      <Field label={`${title} id column`}>
        <input name={`${key}_id`} list="source-columns" required />
      </Field>
    </div>
  );
  return (
    <Dialog
      title={kind === "vertices" ? "Add a label" : "Add a relationship"}
      action="Add"
      onSubmit={add}
      onClose={onClose}
    >
      <div class="pair">
        <Field label="Name">
          <input name="label" required />
        </Field>
        <Field label="Source">
          <select value={source} onChange={(event) => setSource(event.currentTarget.value)}>
            {outline.sources.map(({ name }) => (
              <option value={name}>{name}</option>
            ))}
          </select>
        </Field>
      </div>
      <Problems tone="warning" problems={sample.problems} />
      {kind === "vertices" ? (
        <Field label="Id column" hint="Several, with commas between them, make a composite id.">
          <input name="id" list="source-columns" required />
        </Field>
      ) : (
        <>
          {end("from", "From")}
          {end("to", "To")}
          {option("one_per_pair", "One edge for each pair of vertices")}
          {option("optional", "Skip a row that lacks an end, instead of rejecting it")}
        </>
      )}
      {option("properties", "Keep the other columns as properties", true)}
      {option("mirror", "Delete what the source no longer has")}
      <Suggestions id="vertex-labels" items={outline.mappings.flatMap(({ ends }) => ends)} />
      <Suggestions id="source-columns" items={sample.value?.columns.map(({ name }) => name) ?? []} />
    </Dialog>
  );
}

export function Variables(props: {
  path: string;
  variables: Record<string, boolean>;
  onSet: () => void;
  onClose: () => void;
}): JSX.Element {
  const set = async (entered: Entered): Promise<void> => {
    const values = Object.fromEntries(
      Object.keys(props.variables)
        .filter(entered)
        .map((name) => [name, entered(name)]),
    );
    await answer(api.PUT("/api/job/variables", { body: { path: props.path, values } }));
    props.onSet();
  };
  return (
    <Dialog title="Variables" action="Set" onSubmit={set} onClose={props.onClose}>
      <p class="hint">
        As <code>--set</code> does. A value lasts until the console ends, and is never saved or shown.
      </p>
      {Object.entries(props.variables).map(([name, isSet]) => (
        <Field label={name}>
          <input
            name={name}
            type="password"
            autocomplete="off"
            placeholder={isSet ? "Has a value" : "Has no value"}
          />
        </Field>
      ))}
    </Dialog>
  );
}
