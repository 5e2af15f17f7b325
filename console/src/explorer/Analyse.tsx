// Running an algorithm, and its answer as a list and as colours.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import {
  type GraphInfo,
  type Problem,
  type Question,
  type Table,
  type VertexName,
  answer,
  api,
  records,
} from "../api/client";
import { counted } from "../common/format";
import { useLoaded } from "../common/hooks";
import { Field, Problems, Rows, listed, submitted } from "../common/parts";
import { type Colouring, byAmount, byKind, rounded } from "./colouring";
import { type Snapshot, keyOf, parseName } from "./vertices";

type Option = "from" | "to" | "weight" | "time" | "span" | "hops" | "iterations";
type Asked = Omit<Question, "graph">;

const algorithms: Record<string, { title: string; needs?: Option[]; takes?: Option[] }> = {
  pagerank: { title: "PageRank", takes: ["iterations"] },
  wcc: { title: "Connected components" },
  cdlp: { title: "Communities", takes: ["iterations"] },
  bfs: { title: "Hops from a vertex", needs: ["from"], takes: ["hops"] },
  khop: { title: "Neighbourhood", needs: ["from"], takes: ["hops"] },
  sssp: { title: "Distances from a vertex", needs: ["from", "weight"] },
  path: { title: "Shortest path", needs: ["from", "to"], takes: ["weight"] },
  cycles: { title: "Rings", takes: ["from", "hops", "time", "span"] },
  triangles: { title: "Triangles" },
  lcc: { title: "Clustering coefficient" },
  kcore: { title: "Core number" },
};

const optionTitles: Record<Option, string> = {
  from: "From",
  to: "To",
  weight: "Weight",
  time: "Rising time",
  span: "Within, such as 2d",
  hops: "Most hops",
  iterations: "Iterations",
};

export interface Analysis {
  asked?: Asked;
  ask: (question: Asked | undefined) => void;
  table?: Table;
  values: Map<string, string>;
  colouring?: Colouring;
  problems?: Problem[];
  isBusy: boolean;
}

export function useAnalysis(snapshot: Snapshot, vertices: VertexName[]): Analysis {
  const [asked, ask] = useState<Asked>();
  const { value, problems, isBusy } = useLoaded(
    asked &&
      (async (signal) => ({
        ...(await answer(
          api.POST("/api/graph/run", { body: { ...snapshot, ...asked, vertices, limit: 50 }, signal }),
        )),
        asked,
      })),
    [snapshot.at, asked, vertices],
  );
  const shown = value?.asked === asked ? value : undefined;
  const values = new Map(shown?.values.map((vertex) => [keyOf(vertex), vertex.value]));
  const all = [...new Set(values.values())];
  const title = asked?.traversal ?? algorithms[asked?.algorithm ?? ""]?.title ?? "";
  const columns = shown?.table.columns;
  const isAmount =
    columns?.[2]?.type !== "string" && asked?.algorithm !== "wcc" && asked?.algorithm !== "cdlp";
  const hasValues = columns?.length === 3 && columns[2]?.name === "value";
  const colouring = !hasValues ? undefined : isAmount ? byAmount(title, all) : byKind(title, all, all);
  return { asked, ask, table: shown?.table, values, colouring, problems, isBusy: isBusy && !shown };
}

interface Props {
  info: GraphInfo;
  analysis: Analysis;
  chosen?: VertexName;
  onChoose: (name: VertexName) => void;
  /** Shows these alone, joined in this order. */
  onTrail: (names: VertexName[]) => void;
}

function Answer({ info, analysis, table, onChoose, onTrail }: Props & { table: Table }): JSX.Element {
  const rows = records(table);
  const names = rows.map((row) => ({ label: row._label ?? "", id: row._id ?? "" }));
  const isPath = analysis.asked?.algorithm === "path";
  const isRings = table.columns.some(({ name }) => name === "ring");
  const rings = rows.map(({ ring }) =>
    (JSON.parse((isRings && ring?.endsWith("]") && ring) || "[]") as string[]).flatMap(
      (text) => parseName(text, Object.keys(info.vertices)) ?? [],
    ),
  );
  const [shownRing, setShownRing] = useState(0);
  const showRing = (index: number): void => {
    const ring = rings[index] ?? [];
    setShownRing(index);
    onTrail([...ring, ...ring.slice(0, 1)]);
  };
  useEffect(() => {
    if (isPath && names.length > 0) onTrail(names);
    if (isRings && rings[0]) showRing(0);
  }, [analysis.asked]);

  if (rows.length === 0)
    return (
      <p class="hint padded">
        {isPath
          ? "There is no path between them."
          : isRings
            ? "There are no such rings."
            : "The answer has no rows."}
      </p>
    );
  if (analysis.colouring?.isKinds)
    return <p class="hint padded">Vertices in view that have one colour are in one group.</p>;
  if (!isRings && !isPath && !analysis.colouring) return <Rows name="Answer" table={table} />;
  return (
    <>
      <h2 class="bar">
        {isRings ? "Rings" : isPath ? "Path" : "Highest values"}{" "}
        <small>
          {isPath ? counted(rows.length - 1, "hop") : `${table.has_more ? "the first " : ""}${rows.length}`}
        </small>
      </h2>
      <ul class="choices" aria-label="Answer">
        {names.map((name, i) => (
          <li>
            <button
              aria-current={isRings && i === shownRing}
              onClick={() => (isRings ? showRing(i) : onChoose(name))}
            >
              <span>{isRings ? rings[i]?.map(({ id }) => id).join(" → ") : `${name.label}:${name.id}`}</span>
              <small>{isRings ? "" : rounded(rows[i]?.value ?? "")}</small>
            </button>
          </li>
        ))}
      </ul>
    </>
  );
}

export function Analyse(props: Props): JSX.Element {
  const { info, analysis, chosen } = props;
  const [choice, setChoice] = useState("pagerank");
  const algorithm = algorithms[choice];
  const edgeProperties = Object.values(info.schema.edges).flatMap(({ properties }) =>
    Object.entries(properties),
  );

  const run = (event: SubmitEvent): void => {
    const entered = submitted(event);
    const text = (name: string): string | undefined => entered(name).trim() || undefined;
    const count = (name: string): number | undefined => (text(name) ? Number(text(name)) : undefined);
    const from = text("from");
    if (!algorithm) return analysis.ask({ traversal: choice.slice(1) });
    analysis.ask({
      algorithm: choice,
      from: from ? [from] : [],
      to: text("to"),
      weight: text("weight"),
      time: text("time"),
      span: text("span"),
      where: text("where"),
      hops: count("hops"),
      iterations: count("iterations"),
      edges: listed(entered("edges")),
      undirected: entered("undirected") !== "",
    });
  };

  const control = (name: Option, required: boolean): JSX.Element => {
    if (name === "hops" || name === "iterations") return <input name={name} type="number" min={1} />;
    if (name === "span") return <input name={name} />;
    if (name === "from" || name === "to")
      return (
        <input
          name={name}
          required={required}
          placeholder="LABEL:ID"
          defaultValue={name === "from" && required && chosen ? `${chosen.label}:${chosen.id}` : ""}
        />
      );
    const fitting = edgeProperties.filter(([, type]) =>
      (name === "weight" ? /^(int|float|decimal)/ : /^(int|date|timestamp)/).test(type),
    );
    return (
      <select name={name} required={required}>
        {!required && <option value="">None</option>}
        {[...new Set(fitting.map(([property]) => property))].map((property) => (
          <option value={property}>{property}</option>
        ))}
      </select>
    );
  };

  return (
    <>
      <form class="stack" spellcheck={false} autocomplete="off" onSubmit={run}>
        <select
          aria-label="Algorithm"
          value={choice}
          onChange={(event) => setChoice(event.currentTarget.value)}
        >
          {Object.entries(algorithms).map(([name, { title }]) => (
            <option value={name}>
              {title} ({name})
            </option>
          ))}
          {info.traversals.map((name) => (
            <option value={`:${name}`}>{name} (standing)</option>
          ))}
        </select>
        {algorithm && (
          <>
            <div class="options">
              {[...(algorithm.needs ?? []), ...(algorithm.takes ?? [])].map((name) => (
                <Field key={choice + name} label={optionTitles[name]}>
                  {control(name, algorithm.needs?.includes(name) ?? false)}
                </Field>
              ))}
            </div>
            <label class="check">
              <input type="checkbox" name="undirected" /> Follow edges both ways
            </label>
            <details>
              <summary>Only some edges</summary>
              <div class="stack flush">
                <Field label="Edge labels">
                  <input name="edges" placeholder={Object.keys(info.edges).slice(0, 2).join(", ")} />
                </Field>
                <Field label="Where">
                  <input name="where" placeholder="amount > 100" />
                </Field>
              </div>
            </details>
          </>
        )}
        <div class="pair">
          <button class="primary">{analysis.isBusy ? "Running…" : "Run"}</button>
          <button type="button" disabled={!analysis.asked} onClick={() => analysis.ask(undefined)}>
            {analysis.isBusy ? "Cancel" : "Reset"}
          </button>
        </div>
      </form>
      <Problems problems={analysis.problems} />
      {analysis.table && <Answer {...props} table={analysis.table} />}
    </>
  );
}
