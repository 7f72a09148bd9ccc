-- The source tables of sql/shop.sql, with a few rows. This file is for PostgreSQL, not for Tidemark.
CREATE TYPE order_status AS ENUM ('new', 'paid', 'refunded');
CREATE TABLE products (
  id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  name       text NOT NULL,
  category   text NOT NULL,
  attributes jsonb
);
CREATE TABLE orders (
  id       uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  status   order_status NOT NULL DEFAULT 'new',
  placed   timestamptz NOT NULL DEFAULT now(),
  paid_at  timestamptz,
  shipping jsonb
);
CREATE TABLE order_items (
  id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  order_id   uuid NOT NULL REFERENCES orders ON DELETE CASCADE,
  product_id uuid NOT NULL REFERENCES products,
  qty        integer NOT NULL,
  price      numeric(10, 2) NOT NULL
);

INSERT INTO products (name, category) VALUES ('Kettle', 'kitchen'), ('Pan', 'kitchen'), ('Lamp', 'living');
INSERT INTO orders (status, placed)
SELECT 'paid', timestamptz '2025-06-01 08:00Z' + n * interval '20 min' FROM generate_series(0, 5) n;
INSERT INTO order_items (order_id, product_id, qty, price) SELECT o.id, p.id, 2, 95 FROM orders o, products p;
