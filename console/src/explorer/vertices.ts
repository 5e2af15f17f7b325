import type { Subgraph, Vertex, VertexName } from "../api/client";

/** A graph at one version, as the API's parameters. */
export interface Snapshot {
  graph: string;
  at: number;
}

export interface Link {
  key: string;
  label: string;
  edges: number;
  from: Vertex;
  to: Vertex;
}

export function keyOf({ label, id }: VertexName): string {
  return JSON.stringify([label, id]);
}

export function linksOf({ vertices, links }: Subgraph): Link[] {
  return links.flatMap(({ label, edges, ...ends }) => {
    const from = vertices[ends.from];
    const to = vertices[ends.to];
    return from && to
      ? [{ key: JSON.stringify([keyOf(from), label, keyOf(to)]), label, edges, from, to }]
      : [];
  });
}

/** What people would call it: a name or a title if it has one, else its id. */
export function captionOf({ label, id, properties }: Vertex): string {
  const value = (...names: string[]): string =>
    properties.find(({ name }) => names.includes(name.toLowerCase().replace("_", "")))?.value ?? "";
  return (
    `${value("firstname")} ${value("lastname")}`.trim() ||
    value("name", "title", label.toLowerCase()) ||
    (/^\d+$/.test(id) ? `${label} ${id}` : id)
  );
}

/** From LABEL:ID, in which both may have colons. */
export function parseName(text: string, labels: string[]): VertexName | undefined {
  const label = labels.toSorted((a, b) => b.length - a.length).find((each) => text.startsWith(`${each}:`));
  return label === undefined ? undefined : { label, id: text.slice(label.length + 1) };
}
