// The vertices that the user has brought into view, as one version has them.
import { useRef, useState } from "preact/hooks";
import { type Problem, type Vertex, type VertexName, answer, api } from "../api/client";
import { counted, grouped } from "../common/format";
import { useLoaded } from "../common/hooks";
import { type Link, type Snapshot, captionOf, keyOf, linksOf } from "./vertices";

const mostShown = 500;
const neighboursAtOnce = 40;

type Group = Pick<Vertex["degrees"][number], "edge" | "direction">;

export interface Scene {
  names: VertexName[];
  vertices: Vertex[];
  links: Link[];
  /** The keys of the vertices and links that the version before lacks, or has fewer edges for. */
  added: Set<string>;
  notice: string;
  problems?: Problem[];
  show: (more: VertexName[], notice?: string) => void;
  showOnly: (names: VertexName[]) => void;
  expand: (vertex: Vertex, group?: Group) => Promise<void>;
}

export function useScene(snapshot: Snapshot, earlier: number | undefined): Scene {
  const [{ names, notice }, setState] = useState({ names: [] as VertexName[], notice: "" });
  const offsets = useRef(new Map<string, number>()).current;
  const { graph, at } = snapshot;

  const { value, problems } = useLoaded(
    async (signal) => {
      const read = (version: number) =>
        answer(api.POST("/api/graph/subgraph", { body: { graph, at: version, vertices: names }, signal }));
      // The version before may have expired since.
      const [now, before] = await Promise.all([
        read(at),
        earlier === undefined ? undefined : read(earlier).catch(() => undefined),
      ]);
      const links = linksOf(now);
      const had = new Map([
        ...(before ?? now).vertices.map((vertex) => [keyOf(vertex), 1] as const),
        ...linksOf(before ?? now).map(({ key, edges }) => [key, edges] as const),
      ]);
      const added = [
        ...now.vertices.map(keyOf).filter((key) => !had.has(key)),
        ...links.filter(({ key, edges }) => edges > (had.get(key) ?? 0)).map(({ key }) => key),
      ];
      return { vertices: now.vertices, links, added: new Set(added) };
    },
    [graph, at, earlier, names],
  );

  const show = (more: VertexName[], message = ""): void =>
    setState((last) => {
      const all = [
        ...new Map(
          [...last.names, ...more].map(({ label, id }) => [keyOf({ label, id }), { label, id }]),
        ).values(),
      ];
      return {
        names: all.slice(0, mostShown),
        notice:
          all.length > mostShown
            ? `At most ${mostShown} vertices are drawn. Clear the view to go on.`
            : message,
      };
    });

  return {
    ...(value ?? { vertices: [], links: [], added: new Set() }),
    names,
    notice,
    problems,
    show,
    showOnly(only) {
      offsets.clear();
      setState({ names: [], notice: "" });
      show(only);
    },
    async expand(vertex, group) {
      const place = ({ edge, direction }: Group): string =>
        JSON.stringify([at, keyOf(vertex), edge, direction]);
      const groupQuery = group && {
        edge: group.edge,
        direction: group.direction,
        offset: offsets.get(place(group)) ?? 0,
      };
      const { groups, is_capped } = await answer(
        api.GET("/api/graph/neighbours", {
          params: {
            query: {
              ...snapshot,
              label: vertex.label,
              id: vertex.id,
              limit: neighboursAtOnce,
              ...groupQuery,
            },
          },
        }),
      );
      let reached = 0;
      let edges = 0;
      for (const each of groups) {
        offsets.set(place(each), each.next_offset < each.edges ? each.next_offset : 0);
        reached += each.next_offset;
        edges += each.edges;
      }
      const capped = `${captionOf(vertex)} is a hub, so only ${grouped(reached)} of ${group ? "these" : "its"} ${counted(edges, "edge")} were followed. Choose one of its edge labels for more.`;
      show(
        groups.flatMap(({ vertices }) => vertices),
        is_capped ? capped : edges === 0 ? `${captionOf(vertex)} has no edges.` : "",
      );
    },
  };
}
