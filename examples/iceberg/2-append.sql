-- A late order for the third day, and the first order of the fourth.
INSERT INTO lake.shop.orders VALUES
  (3000, DATE '2024-01-03', 'web', 12.50),
  (3001, DATE '2024-01-04', 'app', 80.00);
