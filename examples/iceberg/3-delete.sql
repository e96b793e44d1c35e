-- Ten orders of the second day are cancelled.
DELETE FROM lake.shop.orders WHERE id BETWEEN 1500 AND 1509;
