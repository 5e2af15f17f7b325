# Transfers arrive in a folder, and rings of money that comes back within two days are kept current.
into: ${WORK}/fraud.graph

sources:
  transfers: {path: "${WORK}/inbox"}

edges:
  - label: transfer
    source: transfers
    from: {label: account, id: from}
    to: {label: account, id: to}
    properties: {amount: "decimal(12,2)", at: timestamp}

traversals:
  - {name: rings, algorithm: cycles, hops: 4, time: at, span: 2d}
