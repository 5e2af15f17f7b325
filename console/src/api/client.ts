// The server's API, typed by docs/openapi.yaml.
import createClient from "openapi-fetch";
import type { components, paths } from "./schema";

type Schemas = components["schemas"];
export type Check = Schemas["Check"];
export type GraphInfo = Schemas["Graph"];
export type JobFile = Schemas["JobFile"];
export type Outline = Schemas["Outline"];
export type Mapping = Outline["mappings"][number];
export type Problem = Schemas["Problem"];
export type Question = Schemas["Question"];
export type Run = Schemas["Run"];
export type Subgraph = Schemas["Subgraph"];
export type Table = Schemas["Table"];
export type Vertex = Schemas["Vertex"];
export type VertexName = Schemas["VertexName"];
export type Workspace = Schemas["Workspace"];

// Out of the address bar, so that it is in no bookmark or screenshot.
function takeToken(): string {
  const given = new URLSearchParams(location.search).get("token");
  if (given) {
    localStorage.setItem("token", given);
    history.replaceState(null, "", location.pathname + location.hash);
  }
  return localStorage.getItem("token") ?? "";
}

export const token = takeToken();
export const api = createClient<paths>({ headers: { Authorization: `Bearer ${token}` } });

export function problem(what: string, fix = ""): Problem {
  return { file: "", line: 0, column: "", what, text: "", before_mark: "", mark: "", outcome: "", fix };
}

export class Failure extends Error {
  constructor(readonly problems: Problem[]) {
    super(problems[0]?.what);
  }
}

export function problemsOf(error: unknown): Problem[] {
  return error instanceof Failure ? error.problems : [problem(String(error))];
}

export async function answer<T>(call: Promise<{ data?: T; error?: { problems: Problem[] } }>): Promise<T> {
  const { data, error } = await call.catch(() => {
    throw new Failure([
      problem("edgemill does not answer", "start `edgemill serve` again, and open the URL that it prints"),
    ]);
  });
  if (data === undefined) throw new Failure(error?.problems ?? [problem("the answer is empty")]);
  return data;
}

/** A column's cell in each row, by the column's name. */
export function records(table: Table): Record<string, string | null>[] {
  return table.rows.map((row) =>
    Object.fromEntries(table.columns.map(({ name }, i) => [name, row[i] ?? null])),
  );
}
