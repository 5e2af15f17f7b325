sources:
  people: in/people.csv
  calls: in/calls.csv
  likes: in/likes.csv
  debts: in/debts.csv
vertices:
  - {label: person, source: people, id: id, mode: mirror, properties: {age: int64}}
edges:
  - {label: calls, source: calls, from: {label: person, id: a}, to: {label: person, id: b}, properties: {minutes: int64}}
  - {label: likes, source: likes, from: {label: person, id: a}, to: {label: person, id: b}, properties: {why: string}, mode: mirror}
  - {label: owes, source: debts, from: {label: person, id: a}, to: {label: person, id: b}, properties: {amount: int64},
     key: [], update: {amount: sum}}
