# The demo's report. `sandur model init` writes a first version of such a file; docs/models.md explains it.
version: 1
name: Flights from New York
description: Departures from JFK, LaGuardia and Newark in 2013

datasets:
  - name: flights
    source: Tables/flights
    fields:
      - {name: origin, label: Airport}
      - {name: time_hour, label: Departure}
      - {name: hour, label: Scheduled hour}
      - carrier
      - dest
      - dep_time
      - dep_delay
      - arr_delay
      - distance
  - name: airlines
    source: Tables/airlines
    fields: [carrier, {name: name, label: Airline}]
  - name: airports
    source: Tables/airports
    fields: [faa, {name: name, label: Destination}]

relationships:
  - {from: flights, to: airlines, from_columns: [carrier], to_columns: [carrier]}
  - {from: flights, to: airports, from_columns: [dest], to_columns: [faa]}

metrics:
  - {name: flight_count, label: Flights, dataset: flights, expression: count(*)}
  - name: on_time
    label: Arrived on time
    description: Less than 15 minutes late, of the flights that arrived
    expression: sum(CASE WHEN flights.arr_delay < 15 THEN 1 ELSE 0 END) / count(flights.arr_delay)
    format: {style: percent, decimals: 1}
  - name: delay
    label: Mean delay (minutes)
    expression: avg(flights.dep_delay)
    format: {style: number, decimals: 1}
  - name: cancelled
    label: Cancelled
    dataset: flights
    expression: 1 - count(flights.dep_time) / count(*)
    format: {style: percent, decimals: 1}
  - {name: miles, label: Mean distance (miles), expression: avg(flights.distance), format: {decimals: 0}}

pages:
  - title: Overview
    slicers: [flights.origin, airlines.name, airports.name]
    visuals:
      - {type: card, metrics: [flight_count], width: 3}
      - {type: card, metrics: [on_time], width: 3}
      - {type: card, metrics: [delay], width: 3}
      - {type: card, metrics: [cancelled], width: 3}
      - {type: line, title: Arrived on time by week, metrics: [on_time], by: [week(flights.time_hour)], width: 8}
      - {type: pie, title: Flights by airport, metrics: [flight_count], by: [flights.origin], width: 4}
      - {type: bar, title: Busiest airlines, metrics: [flight_count], by: [airlines.name], top: 10, width: 4}
      - {type: bar, title: Mean delay by hour of the day, metrics: [delay], by: [flights.hour], width: 4}
      - {type: scatter, title: Destinations, metrics: [miles, delay, flight_count], by: [flights.dest], width: 4}
      - type: table
        title: Busiest destinations
        metrics: [flight_count, on_time, delay, cancelled, miles]
        by: [airports.name]
        top: 10
        width: 12
