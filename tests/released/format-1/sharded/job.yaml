into: store
shards: 2
sources: {links: in}
edges: [{label: link, source: links, from: {label: page, id: a, id_type: int64}, to: {label: page, id: b}}]
