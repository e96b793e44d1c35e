# One cube with every column that the queries group or filter by, and nothing tuned.
tables:
  lineorder: {path: data/lineorder}
  date: {path: data/date.parquet}
  customer: {path: data/customer.parquet}
  supplier: {path: data/supplier.parquet}
  part: {path: data/part.parquet}

cubes:
  star:
    from: |
      lineorder
      JOIN date ON lo_orderdate = d_datekey
      JOIN customer ON lo_custkey = c_custkey
      JOIN supplier ON lo_suppkey = s_suppkey
      JOIN part ON lo_partkey = p_partkey
    time: {column: lo_orderdate, format: yyyyMMdd, grain: month}
    dimensions: [d_year, d_yearmonthnum, d_yearmonth, d_weeknuminyear, lo_discount, lo_quantity,
      c_region, c_nation, c_city, s_region, s_nation, s_city, p_mfgr, p_category, p_brand1]
    measures:
      revenue: sum(lo_revenue)
      profit: sum(lo_revenue - lo_supplycost)
      discounted: sum(lo_extendedprice * lo_discount)
