# The Sakila sample database, reshaped: each payment and its rental become one trade.
#
#   edgemill load job.yaml --set DATABASE=postgresql://USER@localhost/sakila
#
# It is what `edgemill init` drafts, edited. MySQL and SQLite take the same job.
into: trade.graph

sources:
  # An outer join, since five payments have no rental.
  trade:
    <<: &database {url: "${DATABASE}"}
    query: >
      SELECT p.payment_id AS id, p.amount, p.payment_date, p.last_update,
             p.customer_id AS payment_customer_id, p.staff_id AS payment_staff_id,
             r.rental_id, r.rental_date, r.return_date, r.inventory_id, r.last_update AS rental_update,
             r.customer_id AS rental_customer_id, r.staff_id AS rental_staff_id
      FROM payment p LEFT JOIN rental r ON r.rental_id = p.rental_id
  actor: {<<: *database, table: actor}
  address: {<<: *database, table: address}
  category: {<<: *database, table: category}
  city: {<<: *database, table: city}
  country: {<<: *database, table: country}
  customer: {<<: *database, table: customer}
  film: {<<: *database, table: film}
  film_actor: {<<: *database, table: film_actor}
  film_category: {<<: *database, table: film_category}
  inventory: {<<: *database, table: inventory}
  language: {<<: *database, table: language}
  staff: {<<: *database, table: staff}
  store: {<<: *database, table: store}

vertices:
  - label: trade
    source: trade
    id: id
    mode: mirror
    rules: |
      // max passes over a null, unlike SQL's GREATEST.
      record.last_update = max(record.last_update, record.rental_update);
      record.remove('rental_update');
      record.camelCase();
  - label: staff
    source: staff
    id: staffId
    mode: mirror
    rules: |
      record.email = su.substringBefore(record.email, '@') + '@example.org';
      record.camelCase();
  # A mapping names its columns as its rules leave them.
  - {<<: &renamed {mode: mirror, rules: "record.camelCase()"}, label: actor, source: actor, id: actorId}
  - {<<: *renamed, label: address, source: address, id: addressId}
  - {<<: *renamed, label: category, source: category, id: categoryId}
  - {<<: *renamed, label: city, source: city, id: cityId}
  - {<<: *renamed, label: country, source: country, id: countryId}
  - {<<: *renamed, label: customer, source: customer, id: customerId}
  - {<<: *renamed, label: film, source: film, id: filmId}
  - {<<: *renamed, label: inventory, source: inventory, id: inventoryId}
  - {<<: *renamed, label: language, source: language, id: languageId}
  - {<<: *renamed, label: store, source: store, id: storeId}

edges:
  # What pointed to or from a rental or a payment now has the trade at that end.
  - {<<: &reference {mode: mirror, key: [], optional: true, properties: {}}, label: rented, source: trade,
     from: {label: customer, id: rental_customer_id}, to: {label: trade, id: id}}
  - {<<: *reference, label: paid, source: trade,
     from: {label: customer, id: payment_customer_id}, to: {label: trade, id: id}}
  - {<<: *reference, label: rented_by_staff, source: trade,
     from: {label: trade, id: id}, to: {label: staff, id: rental_staff_id}}
  - {<<: *reference, label: paid_to_staff, source: trade,
     from: {label: trade, id: id}, to: {label: staff, id: payment_staff_id}}
  - {<<: *reference, label: trade_inventory, source: trade,
     from: {label: trade, id: id}, to: {label: inventory, id: inventory_id}}
  # The other keys are as in the database.
  - {<<: *reference, label: address_city, source: address,
     from: {label: address, id: address_id}, to: {label: city, id: city_id}}
  - {<<: *reference, label: city_country, source: city,
     from: {label: city, id: city_id}, to: {label: country, id: country_id}}
  - {<<: *reference, label: customer_store, source: customer,
     from: {label: customer, id: customer_id}, to: {label: store, id: store_id}}
  - {<<: *reference, label: customer_address, source: customer,
     from: {label: customer, id: customer_id}, to: {label: address, id: address_id}}
  - {<<: *reference, label: film_language, source: film,
     from: {label: film, id: film_id}, to: {label: language, id: language_id}}
  - {<<: *reference, label: film_original_language, source: film,
     from: {label: film, id: film_id}, to: {label: language, id: original_language_id}}
  - {<<: *reference, label: inventory_film, source: inventory,
     from: {label: inventory, id: inventory_id}, to: {label: film, id: film_id}}
  - {<<: *reference, label: inventory_store, source: inventory,
     from: {label: inventory, id: inventory_id}, to: {label: store, id: store_id}}
  - {<<: *reference, label: staff_address, source: staff,
     from: {label: staff, id: staff_id}, to: {label: address, id: address_id}}
  - {<<: *reference, label: staff_store, source: staff,
     from: {label: staff, id: staff_id}, to: {label: store, id: store_id}}
  - {<<: *reference, label: store_manager_staff, source: store,
     from: {label: store, id: store_id}, to: {label: staff, id: manager_staff_id}}
  - {<<: *reference, label: store_address, source: store,
     from: {label: store, id: store_id}, to: {label: address, id: address_id}}
  - {<<: *renamed, label: film_actor, source: film_actor, key: [],
     from: {label: actor, id: actorId}, to: {label: film, id: filmId}}
  - {<<: *renamed, label: film_category, source: film_category, key: [],
     from: {label: film, id: filmId}, to: {label: category, id: categoryId}}
