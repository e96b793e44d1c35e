-- Three days of 1,000 orders.
CREATE TABLE lake.shop.orders USING iceberg
PARTITIONED BY (dt)
TBLPROPERTIES ('write.delete.mode' = 'merge-on-read')
AS SELECT id, date_add(DATE '2024-01-01', CAST(id DIV 1000 AS INT)) AS dt,
          IF(id % 3 = 0, 'web', 'app') AS channel, CAST(id % 100 AS DECIMAL(12,2)) AS amount
   FROM range(3000);
