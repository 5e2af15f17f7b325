into: store
sources:
  roads: {url: "sqlite:in/roads.db", table: roads, cursor: changed, order_by: changed}
edges:
  - {label: road, source: roads, from: {label: town, id: a}, to: {label: town, id: b}, key: [], properties: {km: int64}}
traversals:
  - {name: districts, algorithm: cdlp}
  - {name: route, algorithm: path, from: Oslo, to: Bergen, weight: km}
