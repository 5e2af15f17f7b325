into: store
sources:
  people: {path: in/people.csv, blob_format: base64}
  desks: in/desks.jsonl
  payments: {path: in/payments.csv, window: {rows: 2}}
  seats: in/seats.csv
  gone: in/gone.csv
vertices:
  - label: person
    source: people
    id: id
    mode: mirror
    properties: {s: string, b: bool, i: int32, l: int64, f: float32, d: float64, m: "decimal(12,2)", day: date,
                 at: timestamp, blob: blob, u: uuid, list: list<int32>, set: set<string>, map: map<date>,
                 rec: "record<n: int32, t: string>"}
  - label: desk
    source: desks
    id: [floor, name]
    id_type: [int64, string]
    properties: {uses: int64}
    update: {uses: sum}
    rules: record.name = su.upperCase(record.name);
edges:
  - label: pays
    source: payments
    from: {label: person, id: from}
    to: {label: person, id: to}
    key: [reference]
    properties: {reference: string, amount: float64}
  - label: sits
    source: seats
    from: {label: person, id: person}
    to: {label: room, id: room, id_type: int64}
  - label: sits
    source: gone
    mode: delete
    from: {label: person, id: person}
    to: {label: room, id: room}
traversals:
  - {name: cost, algorithm: sssp, from: "person:ann", edges: pays, weight: amount}
  - {name: groups, algorithm: wcc}
  - {name: rings, algorithm: cycles, edges: pays}
