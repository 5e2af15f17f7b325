openapi: 3.1.0
info:
  title: The edgemill console
  version: "1"
  description: >
    What `edgemill serve` answers. Paths are relative to the served folder. Ids and cells are text, spelt as
    `edgemill export` spells them; a cell of over 2,000 bytes is cut short and ends in an ellipsis.
    A body is a JSON object of at most 5 MiB. Later releases may add routes and fields.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{bearer: []}, {query: []}]

paths:
  /api/workspace:
    get:
      summary: The jobs, graphs and some other files in the served folder
      responses:
        "200": {description: Its contents, content: {application/json: {schema: {$ref: "#/components/schemas/Workspace"}}}}
        default: &failure {$ref: "#/components/responses/Failure"}

  /api/job:
    get:
      summary: A job's text, with ${hidden-CODE} for each password
      parameters: [{name: path, in: query, required: true, schema: &text {type: string}}]
      responses: &job_file
        "200": {description: The file, content: {application/json: {schema: {$ref: "#/components/schemas/JobFile"}}}}
        default: *failure
    put:
      summary: Saves a job
      description: It may have mistakes, but must be YAML. With no revision the file must be new.
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [path, text], properties: {path: *text, text: *text, revision: *text}}
      responses: *job_file

  /api/job/draft:
    post:
      summary: Writes a new job for files, a database, Redis or a graph, as `edgemill init` does
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [path, sources]
              properties: {path: *text, sources: &texts {type: array, items: *text}, tables: *texts, encoding: *text}
      responses:
        "200":
          description: What the samples left in doubt
          content: {application/json: {schema: {type: object, required: [notes], properties: {notes: *texts}}}}
        default: *failure

  /api/job/variables:
    put:
      summary: Gives a job's variables values, which last until the server ends and cannot be read back
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [path, values]
              properties: {path: *text, values: &text_map {type: object, additionalProperties: *text}}
      responses:
        "200": {description: They are set, content: {application/json: {schema: {type: object}}}}
        default: *failure

  /api/job/outline:
    post:
      summary: The sources, mappings and variables of a text, as they are written
      requestBody: &job_text
        required: true
        content:
          application/json:
            schema: {type: object, required: [path, text], properties: {path: *text, text: *text}}
      responses:
        "200": {description: Its parts, content: {application/json: {schema: {$ref: "#/components/schemas/Outline"}}}}
        default: *failure

  /api/job/check:
    post:
      summary: Checks a text as if it were saved at that path, as `edgemill check` does
      requestBody: *job_text
      responses:
        "200":
          description: Its mistakes or, if it has none, its first mapped rows
          content: {application/json: {schema: {$ref: "#/components/schemas/Check"}}}
        default: *failure

  /api/job/sample:
    post:
      summary: The first rows of one source, before any rule
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [path, text, source], properties: {path: *text, text: *text, source: *text}}
      responses: &table_answer
        "200": {description: The rows, content: {application/json: {schema: &table {$ref: "#/components/schemas/Table"}}}}
        default: *failure

  /api/runs:
    get:
      summary: The last 100 loads that this server started, newest first
      responses:
        "200":
          description: The runs
          content:
            application/json:
              schema:
                type: object
                required: [runs]
                properties: {runs: {type: array, items: &run {$ref: "#/components/schemas/Run"}}}
        default: *failure
    post:
      summary: Starts `edgemill load` on a saved job
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [job]
              properties: {job: *text, reload: &flag {type: boolean}, retry_rejects: *flag, allow_deletes: *flag, follow: *flag}
      responses: &run_answer
        "200": {description: The run as it is now, content: {application/json: {schema: *run}}}
        default: *failure

  /api/runs/cancel:
    post:
      summary: Asks a run to stop; the versions that it has committed stay
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [id], properties: {id: &count {type: integer, minimum: 0}}}}}
      responses: *run_answer

  /api/graph:
    get:
      summary: Labels, properties and counts, as `edgemill info --json` gives them
      parameters: [&graph {$ref: "#/components/parameters/graph"}, &at {$ref: "#/components/parameters/at"}]
      responses:
        "200": {description: The graph, content: {application/json: {schema: {$ref: "#/components/schemas/Graph"}}}}
        default: *failure

  /api/graph/versions:
    get:
      summary: The last 1,000 rows of `edgemill history`
      parameters: [*graph]
      responses: *table_answer

  /api/graph/rejects:
    get:
      summary: A page of `edgemill rejects`
      parameters:
        - *graph
        - *at
        - &mapping {name: mapping, in: query, schema: *text}
        - &words {name: q, in: query, description: Words that a row's text columns must all have, schema: *text}
        - &offset {name: offset, in: query, schema: *count}
        - {name: limit, in: query, description: Default 100, schema: &limit {type: integer, minimum: 0, maximum: 1000}}
      responses:
        "200":
          description: The page
          content:
            application/json:
              schema:
                type: object
                required: [total, mappings, table]
                properties:
                  total: {type: integer, description: The rows that pass the filter}
                  mappings: {type: object, description: All rejected rows by mapping, additionalProperties: *count}
                  table: *table
        default: *failure

  /api/graph/rejects.csv:
    get:
      summary: All the rejected rows that pass the filter, written with --guard-formulas
      parameters: [*graph, *at, *mapping, *words]
      responses:
        "200": {description: The file, content: {text/csv: {schema: *text}}}
        default: *failure

  /api/graph/vertices:
    get:
      summary: Finds vertices by `ID` or `LABEL:ID`, then for up to a second by the words in their text
      parameters:
        - *graph
        - *at
        - *words
        - {name: label, in: query, schema: *text}
        - {name: limit, in: query, description: Default 20, schema: *limit}
      responses:
        "200":
          description: Those found
          content:
            application/json:
              schema:
                type: object
                required: [vertices, has_more]
                properties:
                  vertices: &vertices {type: array, items: {$ref: "#/components/schemas/Vertex"}}
                  has_more: {type: boolean, description: The search stopped before the graph's end}
        default: *failure

  /api/graph/neighbours:
    get:
      summary: A vertex's neighbours, by edge label and direction
      description: To go on in one group, give its `edge`, its `direction`, and its `next_offset` as `offset`.
      parameters:
        - *graph
        - *at
        - {name: label, in: query, required: true, schema: *text}
        - {name: id, in: query, required: true, schema: *text}
        - {name: edge, in: query, schema: *text}
        - {name: direction, in: query, schema: &direction {type: string, enum: [out, in]}}
        - *offset
        - {name: limit, in: query, description: "The most neighbours, shared among the groups. Default 50", schema: *limit}
      responses:
        "200":
          description: The groups
          content:
            application/json:
              schema:
                type: object
                required: [groups, is_capped]
                properties:
                  is_capped: {type: boolean, description: A group has more}
                  groups:
                    type: array
                    items:
                      type: object
                      required: [edge, direction, edges, next_offset, vertices]
                      properties:
                        edge: *text
                        direction: *direction
                        edges: *count
                        next_offset: *count
                        vertices: &names {type: array, maxItems: 1000, items: {$ref: "#/components/schemas/VertexName"}}
        default: *failure

  /api/graph/subgraph:
    post:
      summary: Those of some vertices that a version has, and the edges among them
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [graph], properties: {graph: *text, at: *count, vertices: *names}}
      responses:
        "200": {description: The subgraph, content: {application/json: {schema: {$ref: "#/components/schemas/Subgraph"}}}}
        default: *failure

  /api/graph/edges:
    get:
      summary: The properties of the first 50 edges of one label from one vertex to another
      parameters:
        - *graph
        - *at
        - {name: edge, in: query, required: true, schema: *text}
        - {name: from_label, in: query, required: true, schema: *text}
        - {name: from_id, in: query, required: true, schema: *text}
        - {name: to_label, in: query, required: true, schema: *text}
        - {name: to_id, in: query, required: true, schema: *text}
      responses:
        "200":
          description: The edges
          content:
            application/json:
              schema:
                type: object
                required: [edges, has_more]
                properties: {edges: {type: array, items: &properties {$ref: "#/components/schemas/Properties"}}, has_more: *flag}
        default: *failure

  /api/graph/run:
    post:
      summary: Runs a built-in `algorithm` with the options of `edgemill run`, or reads a standing `traversal`
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Question"}}}}
      responses:
        "200":
          description: The first rows or, where each vertex has a number, the highest; and the values of `vertices`
          content:
            application/json:
              schema:
                type: object
                required: [table, values]
                properties:
                  table: *table
                  values:
                    type: array
                    items: {type: object, required: [label, id, value], properties: {label: *text, id: *text, value: *text}}
        default: *failure

  /api/sql:
    post:
      summary: Runs `edgemill sql` on a graph and a saved job's sources
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object, required: [query], properties: {query: *text, graph: *text, at: *count, job: *text}}
      responses:
        "200":
          description: The first 1,000 rows of the last statement
          content: {application/json: {schema: {type: object, required: [table, notes], properties: {table: *table, notes: *texts}}}}
        default: *failure

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: The token in the URL that `edgemill serve` prints}
    query: {type: apiKey, in: query, name: token}

  parameters:
    graph: {name: graph, in: query, required: true, description: A graph's folder, schema: *text}
    at: {name: at, in: query, description: "A version. Default: the latest", schema: *count}

  responses:
    Failure:
      description: >
        400: a wrong request, path or job. 401: a wrong token. 403: a foreign Host or Origin. 404: no such route. 409: the file has
        changed or exists, or the job is running. 413: too large. 422: data could not be read or written.
        500: a fault of the server.
      content:
        application/json:
          schema:
            type: object
            required: [problems]
            properties: {problems: &problems {type: array, items: {$ref: "#/components/schemas/Problem"}}}

  schemas:
    Problem:
      type: object
      description: Every field but `what` may be empty or 0.
      required: [file, line, column, what, text, before_mark, mark, outcome, fix]
      properties:
        file: *text
        line: *count
        column: *text
        what: *text
        text: {type: string, description: The offending line}
        before_mark: {type: string, description: The start of that line}
        mark: {type: string, description: "What follows the start, and is at fault"}
        outcome: *text
        fix: *text

    Table:
      type: object
      required: [columns, rows, has_more]
      properties:
        columns: {type: array, items: {type: object, required: [name, type], properties: {name: *text, type: *text}}}
        rows: {type: array, items: {type: array, items: &cell {type: [string, "null"]}}}
        has_more: *flag

    Workspace:
      type: object
      required: [folder, release, jobs, graphs, files]
      properties:
        folder: *text
        release: *text
        jobs:
          type: array
          items:
            type: object
            required: [path, graph]
            properties: {path: *text, graph: {type: string, description: Where its rejects are kept; empty if unknown}}
        graphs: *texts
        files: *texts

    JobFile: {type: object, required: [text, revision], properties: {text: *text, revision: *text}}

    Check:
      type: object
      required: [problems, notes, previews]
      properties:
        problems: *problems
        notes: *texts
        previews:
          type: array
          items: {type: object, required: [mapping, table, rejects], properties: {mapping: *text, table: *table, rejects: *problems}}

    Outline:
      type: object
      required: [sources, mappings, variables]
      properties:
        variables: {type: object, description: Whether each has a value, additionalProperties: *flag}
        sources:
          type: array
          items:
            type: object
            required: [name, line, url, client]
            properties: {name: *text, line: *count, url: *text, client: *text_map}
        mappings:
          type: array
          items:
            type: object
            required: [name, kind, label, source, ends, line]
            properties:
              name: *text
              kind: {type: string, enum: [vertices, edges, tables]}
              label: *text
              source: *text
              ends: *texts
              line: *count

    Run:
      type: object
      required: [id, job, state, mode, started_at, seconds, bytes, total_bytes, version, changed, mappings, notes, problems]
      properties:
        id: *count
        job: *text
        state: {type: string, enum: [running, done, failed, cancelled]}
        mode: {type: string, enum: [load, reload, retry, follow]}
        started_at: {type: string, format: date-time}
        seconds: {type: number}
        bytes: *count
        total_bytes: {type: integer, description: 0 where the size of the input is not known}
        version: *count
        changed: {type: boolean, description: It has committed a version}
        notes: *texts
        problems: *problems
        mappings:
          type: array
          items:
            type: object
            description: Until the run is done, only `read` and `rejected` are counted.
            required: [name, state, read, loaded, rejected, skipped, created, updated, deleted]
            properties:
              name: *text
              state: {type: string, enum: [waiting, reading, indexing, done]}
              read: *count
              loaded: *count
              rejected: *count
              skipped: *count
              created: *count
              updated: *count
              deleted: *count

    Graph:
      type: object
      required: [version, committed_at, vertices, edges, rejected, bytes, traversals, schema]
      properties:
        version: *count
        committed_at: *text
        vertices: &counts {type: object, additionalProperties: *count}
        edges: *counts
        rejected: *count
        bytes: *count
        shards: *count
        traversals: *texts
        schema:
          type: object
          required: [vertices, edges]
          properties:
            vertices:
              type: object
              additionalProperties: {type: object, required: [id_type, properties], properties: {id_type: *texts, properties: *text_map}}
            edges:
              type: object
              additionalProperties:
                type: object
                required: [ends, properties]
                properties: {ends: {type: array, items: *texts}, properties: *text_map}

    VertexName: {type: object, required: [label, id], properties: {label: *text, id: *text}}

    Properties: {type: array, items: {type: object, required: [name, value], properties: {name: *text, value: *cell}}}

    Vertex:
      type: object
      required: [label, id, properties, degrees]
      properties:
        label: *text
        id: *text
        properties: *properties
        degrees:
          type: array
          items: {type: object, required: [edge, direction, edges], properties: {edge: *text, direction: *direction, edges: *count}}

    Subgraph:
      type: object
      required: [version, vertices, links]
      properties:
        version: *count
        vertices: *vertices
        links:
          type: array
          items:
            type: object
            description: The `edges` of one label between two places in `vertices`.
            required: [from, to, label, edges]
            properties: {from: *count, to: *count, label: *text, edges: *count}

    Question:
      type: object
      required: [graph]
      properties:
        graph: *text
        at: *count
        algorithm: *text
        traversal: *text
        from: *texts
        to: *text
        edges: *texts
        undirected: *flag
        where: *text
        weight: *text
        time: *text
        span: *text
        iterations: *count
        hops: *count
        damping: {type: number}
        limit: *limit
        vertices: *names
