import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { type GraphInfo, type VertexName, answer, api } from "../api/client";
import { kindColour } from "../common/colours";
import { grouped } from "../common/format";
import { useLoaded } from "../common/hooks";
import { Problems } from "../common/parts";
import { type Snapshot, captionOf, keyOf } from "./vertices";

const limit = 25;

export function Find(props: {
  snapshot: Snapshot;
  info: GraphInfo;
  chosen: string;
  onChoose: (name: VertexName) => void;
}): JSX.Element {
  const [q, setQuery] = useState("");
  const [label, setLabel] = useState("");
  const labels = Object.keys(props.info.vertices);
  const search = (signal?: AbortSignal) =>
    answer(
      api.GET("/api/graph/vertices", {
        params: { query: { ...props.snapshot, q: q.trim(), limit, ...(label && { label }) } },
        signal,
      }),
    );
  const { value, problems, isBusy } = useLoaded(search, [props.snapshot.at, q, label], q ? 200 : 0);
  const chooseFirst = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    const first = (await search()).vertices[0];
    if (first) props.onChoose(first);
  };
  const count = value?.vertices.length ?? 0;
  return (
    <>
      <form class="stack" role="search" onSubmit={(event) => void chooseFirst(event)}>
        <input
          type="search"
          aria-label="Find a vertex"
          placeholder="An id, or words in its properties"
          value={q}
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
        <select aria-label="Label" value={label} onChange={(event) => setLabel(event.currentTarget.value)}>
          <option value="">Any label</option>
          {Object.entries(props.info.vertices).map(([name, vertices]) => (
            <option value={name}>
              {name} ({grouped(vertices)})
            </option>
          ))}
        </select>
      </form>
      <Problems problems={problems} />
      <ul class="choices" aria-label="Found" aria-busy={isBusy}>
        {value?.vertices.map((vertex) => (
          <li>
            <button aria-current={keyOf(vertex) === props.chosen} onClick={() => props.onChoose(vertex)}>
              <i class="dot" style={{ background: kindColour(labels.indexOf(vertex.label)) }} />
              <span>{captionOf(vertex)}</span>
              <small>{vertex.label}</small>
            </button>
          </li>
        ))}
      </ul>
      {value && (value.has_more || count === 0) && (
        <p class="hint padded">
          {!value.has_more
            ? "No vertex has that id or those words."
            : count === limit
              ? "There are more: type to narrow them down."
              : "Only part of this graph was searched for words. SQL can search all of it."}
        </p>
      )}
    </>
  );
}
