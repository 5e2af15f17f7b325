# Airports, and made-up flights between them. docs/job.md explains every key.
into: flights.graph

sources:
  airports: {path: airports.csv}
  flights: {path: flights.csv, time_zone: Europe/Oslo}

vertices:
  - label: airport
    source: airports
    id: code                # the other columns become properties, with inferred types

edges:
  - label: flight
    source: flights
    from: {label: airport, id: from}
    to: {label: airport, id: to}
    key: [number, departs]  # a later row for the same flight updates it
    properties: {number: string, departs: timestamp, fare: "decimal(8,2)"}
