import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type GraphInfo, type VertexName, answer, api, records } from "../api/client";
import { Drawing } from "../common/Drawing";
import { counted, moment } from "../common/format";
import { useActions, useLoaded } from "../common/hooks";
import { Empty, Problems, Switch } from "../common/parts";
import { Analyse, useAnalysis } from "./Analyse";
import { byKind } from "./colouring";
import { Details } from "./Details";
import { Find } from "./Find";
import { Sql } from "./Sql";
import { useScene } from "./useScene";
import { type Snapshot, captionOf, keyOf } from "./vertices";

interface Props {
  graph: string;
  job?: string;
  isShown: boolean;
  stamp: string;
}

interface Versions {
  before?: number;
  after?: number;
  latest: number;
  onChange: (version: number) => void;
}

const sides = ["Find", "Analyse"] as const;

function Workbench({
  graph,
  job,
  info,
  versions,
}: Props & { info: GraphInfo; versions: Versions }): JSX.Element {
  const snapshot: Snapshot = { graph, at: info.version };
  const labels = Object.keys(info.vertices);
  const scene = useScene(snapshot, versions.before);
  const analysis = useAnalysis(snapshot, scene.names);
  const actions = useActions();
  const [side, setSide] = useState<(typeof sides)[number]>("Find");
  const [hasSql, setHasSql] = useState(false);
  const [chosen, setChosen] = useState("");
  const [trail, setTrail] = useState<string[]>([]);

  const colouring =
    analysis.colouring ??
    byKind(
      "",
      labels,
      scene.vertices.map(({ label }) => label),
    );
  const isOnTrail = (from: string, to: string): boolean =>
    trail.some((key, i) => (key === from && trail[i + 1] === to) || (key === to && trail[i + 1] === from));
  const classes = (key: string, isMarked: boolean): string[] =>
    [key === chosen && "chosen", isMarked && "marked", scene.added.has(key) && "new"].filter(
      (name) => name !== false,
    );
  const dots = scene.vertices.map((vertex) => {
    const id = keyOf(vertex);
    const value = analysis.colouring ? analysis.values.get(id) : vertex.label;
    return {
      id,
      caption: captionOf(vertex),
      colour: colouring.colourOf(value),
      size: 22 + 16 * colouring.shareOf(value),
      classes: classes(id, trail.includes(id)),
    };
  });
  const arrows = scene.links.map(({ key, label, edges, from, to }) => ({
    id: key,
    source: keyOf(from),
    target: keyOf(to),
    caption: edges > 1 ? `${label} ×${edges}` : label,
    classes: classes(key, isOnTrail(keyOf(from), keyOf(to))),
  }));

  const vertex = scene.vertices.find((each) => keyOf(each) === chosen);
  const reveal = (name: VertexName): void => {
    scene.show([name]);
    setChosen(keyOf(name));
  };
  const showOnly = (names: VertexName[]): void => {
    scene.showOnly(names);
    setTrail(names.map(keyOf));
  };
  const absent = scene.names.length - scene.vertices.length;
  const step = (version: number | undefined): void => {
    if (version !== undefined) versions.onChange(version);
  };

  return (
    <>
      <section class="pane" aria-label="Find and analyse">
        <header class="bar">
          <Switch name="Tool" choices={sides} value={side} onChange={setSide} />
        </header>
        <div class="scroll" hidden={side !== "Find"}>
          <Find snapshot={snapshot} info={info} chosen={chosen} onChoose={reveal} />
        </div>
        <div class="scroll" hidden={side !== "Analyse"}>
          <Analyse info={info} analysis={analysis} chosen={vertex} onChoose={reveal} onTrail={showOnly} />
        </div>
      </section>
      <section class="pane middle" aria-label="Graph view">
        <header class="bar">
          <div class="switch" role="group" aria-label="Versions">
            <button
              aria-label="Earlier version"
              aria-disabled={versions.before === undefined}
              onClick={() => step(versions.before)}
            >
              ‹
            </button>
            <span role="status">
              Version {info.version} of {versions.latest}
            </span>
            <button
              aria-label="Later version"
              aria-disabled={versions.after === undefined}
              onClick={() => step(versions.after)}
            >
              ›
            </button>
          </div>
          <small>{moment(info.committed_at)}</small>
          <span class="gap" />
          <button aria-disabled={scene.names.length === 0} onClick={() => showOnly([])}>
            Clear
          </button>
          <button aria-expanded={hasSql} onClick={() => setHasSql(!hasSql)}>
            SQL
          </button>
        </header>
        <Problems problems={actions.problems ?? scene.problems} />
        <p class="notice" role="status">
          {scene.notice}
        </p>
        <div class="stage">
          <Drawing
            name={`${counted(dots.length, "vertex", "vertices")} and ${counted(arrows.length, "link")}`}
            dots={dots}
            arrows={arrows}
            onChoose={setChosen}
            onOpen={(id) => {
              const opened = scene.vertices.find((each) => keyOf(each) === id);
              if (opened) void actions.attempt(() => scene.expand(opened));
            }}
          />
          {dots.length === 0 && (
            <Empty
              title={
                absent > 0 ? `Version ${info.version} has none of these vertices` : "Nothing is in view yet"
              }
            >
              {absent === 0 && <p>Find a vertex on the left, then expand it to see its neighbours.</p>}
            </Empty>
          )}
          {dots.length > 0 && (
            <ul class="legend" aria-label="Colours">
              {colouring.title && (
                <li>
                  <strong>{colouring.title}</strong>
                </li>
              )}
              {colouring.legend.map(({ colour, text }) => (
                <li>
                  <i class="dot" style={{ background: colour }} />
                  {text}
                </li>
              ))}
              {scene.added.size > 0 && (
                <li>
                  <i class="dot new" />
                  new in this version
                </li>
              )}
            </ul>
          )}
        </div>
        <Sql snapshot={snapshot} job={job} info={info} isShown={hasSql} />
      </section>
      <Details
        snapshot={snapshot}
        scene={scene}
        chosen={chosen}
        dots={dots}
        result={analysis.colouring && { name: colouring.title, value: analysis.values.get(chosen) ?? null }}
        onChoose={setChosen}
        onExpand={(...what) => void actions.attempt(() => scene.expand(...what))}
      />
    </>
  );
}

export function Explorer(props: Props): JSX.Element | null {
  const { graph, isShown, stamp } = props;
  const [wanted, setWanted] = useState<number>();
  const [wasShown, setWasShown] = useState(isShown);
  useEffect(() => setWasShown(wasShown || isShown), [isShown]);
  const { value, problems } = useLoaded(
    wasShown
      ? async (signal) => {
          const kept = records(
            await answer(api.GET("/api/graph/versions", { params: { query: { graph } }, signal })),
          ).map(({ version }) => Number(version));
          const at = kept.find((version) => version === wanted) ?? kept.at(-1);
          return {
            kept,
            info: await answer(api.GET("/api/graph", { params: { query: { graph, at } }, signal })),
          };
        }
      : undefined,
    [graph, wanted, stamp, wasShown && isShown],
  );
  if (problems && isShown)
    return (
      <Empty title="This graph cannot be opened">
        <Problems problems={problems} />
      </Empty>
    );
  if (!value) return null;
  const { kept, info } = value;
  const index = kept.indexOf(info.version);
  const latest = kept.at(-1) ?? info.version;
  // At the latest version, it follows new ones.
  const onChange = (version: number): void => setWanted(version === latest ? undefined : version);
  return (
    <div class="explorer" hidden={!isShown}>
      <Workbench
        {...props}
        info={info}
        versions={{ before: kept[index - 1], after: kept[index + 1], latest, onChange }}
      />
    </div>
  );
}
