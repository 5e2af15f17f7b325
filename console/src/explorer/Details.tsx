// The chosen vertex or link, and the list by which the keyboard reaches all that is drawn.
import type { JSX } from "preact";
import { type Vertex, answer, api } from "../api/client";
import type { Dot } from "../common/Drawing";
import { counted, grouped } from "../common/format";
import { useLoaded } from "../common/hooks";
import { Cell, Problems } from "../common/parts";
import type { Scene } from "./useScene";
import { type Link, type Snapshot, captionOf, keyOf } from "./vertices";

interface Props {
  snapshot: Snapshot;
  scene: Scene;
  chosen: string;
  dots: Dot[];
  /** The chosen vertex's value in the algorithm that was run. */
  result?: Vertex["properties"][number];
  onChoose: (key: string) => void;
  onExpand: (...what: Parameters<Scene["expand"]>) => void;
}

function Properties({ properties }: Pick<Vertex, "properties">): JSX.Element {
  return (
    <dl class="properties">
      {properties.map(({ name, value }) => (
        <div>
          <dt>{name}</dt>
          <dd>
            <Cell value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function LinkDetails({ snapshot, link }: { snapshot: Snapshot; link: Link }): JSX.Element {
  const { from, to } = link;
  const query = {
    ...snapshot,
    edge: link.label,
    from_label: from.label,
    from_id: from.id,
    to_label: to.label,
    to_id: to.id,
  };
  const { value, problems } = useLoaded(
    (signal) => answer(api.GET("/api/graph/edges", { params: { query }, signal })),
    [link.key, snapshot.at],
  );
  return (
    <>
      <header class="subject">
        <h2>{link.label}</h2>
        <small>
          {counted(link.edges, "edge")} from {captionOf(from)} to {captionOf(to)}
        </small>
      </header>
      <Problems problems={problems} />
      {value?.edges.map((properties) => properties.length > 0 && <Properties properties={properties} />)}
      {value?.has_more && <p class="hint padded">These are the first {value.edges.length}.</p>}
    </>
  );
}

export function Details({ snapshot, scene, chosen, dots, result, onChoose, onExpand }: Props): JSX.Element {
  const vertex = scene.vertices.find((each) => keyOf(each) === chosen);
  const link = scene.links.find(({ key }) => key === chosen);
  const ownLinks = scene.links.filter(({ from, to }) => from === vertex || to === vertex);
  const absent = scene.names.length - scene.vertices.length;
  return (
    <section class="pane" aria-label="Details">
      <div class="scroll">
        {link && <LinkDetails snapshot={snapshot} link={link} />}
        {!vertex && !link && (
          <p class="hint padded">
            Choose a vertex or an edge to see its properties. A double click expands a vertex.
          </p>
        )}
        {vertex && (
          <>
            <header class="subject">
              <h2>{captionOf(vertex)}</h2>
              <small>
                {vertex.label}:{vertex.id}
              </small>
              <div class="pair">
                <button class="primary" onClick={() => onExpand(vertex)}>
                  Expand
                </button>
                <button onClick={() => scene.showOnly(scene.names.filter((name) => keyOf(name) !== chosen))}>
                  Hide
                </button>
              </div>
            </header>
            <Properties properties={result ? [result, ...vertex.properties] : vertex.properties} />
            {vertex.degrees.length > 0 && (
              <h2 class="bar">
                Edges <small>choose to follow</small>
              </h2>
            )}
            <ul class="choices" aria-label="Edge labels">
              {vertex.degrees.map((group) => (
                <li>
                  <button onClick={() => onExpand(vertex, group)}>
                    <span>
                      {group.direction === "out" ? "→" : "←"} {group.edge}
                    </span>
                    <small>
                      {grouped(group.edges)} {group.direction}
                    </small>
                  </button>
                </li>
              ))}
            </ul>
            {ownLinks.length > 0 && (
              <details>
                <summary>
                  Its links in view <small>{ownLinks.length}</small>
                </summary>
                <ul class="choices" aria-label="Links">
                  {ownLinks.map(({ key, label, from, to }) => (
                    <li>
                      <button onClick={() => onChoose(key)}>
                        <span>{from === vertex ? `→ ${captionOf(to)}` : `← ${captionOf(from)}`}</span>
                        <small>{label}</small>
                      </button>
                    </li>
                  ))}
                </ul>
              </details>
            )}
          </>
        )}
        {dots.length > 0 && (
          <h2 class="bar">
            In view{" "}
            <small>
              {dots.length}
              {absent > 0 && `, and ${absent} not in this version`}
            </small>
          </h2>
        )}
        <ul class="choices" aria-label="In view">
          {dots.map(({ id, caption, colour }) => (
            <li key={id}>
              <button aria-current={id === chosen} onClick={() => onChoose(id)}>
                <i class="dot" style={{ background: colour }} />
                <span>{caption}</span>
              </button>
            </li>
          ))}
        </ul>
      </div>
    </section>
  );
}
