tables:
  lineorder:
    path: data/lineorder
    computed:
      # A cube keeps every value of its time column, and no query here needs single days.
      lo_ordermonth: lo_orderdate // 100
      lo_orderjanuary: lo_orderdate // 10000 * 100 + 1
  date: {path: data/date.parquet}
  customer: {path: data/customer.parquet}
  supplier: {path: data/supplier.parquet}
  part: {path: data/part.parquet}

cubes:
  discounts:
    from: lineorder JOIN date ON lo_orderdate = d_datekey
    time: {column: lo_ordermonth, format: yyyyMM, grain: month}
    merge: [year]
    dimensions: [d_year, d_yearmonthnum, d_weeknuminyear, lo_discount, lo_quantity]
    measures:
      discounted: sum(lo_extendedprice * lo_discount)
    cuboids:
      - include: [d_year, d_yearmonthnum, lo_discount, lo_quantity]
        mandatory: [d_year, lo_discount, lo_quantity]

  trade:
    from: |
      lineorder
      JOIN date ON lo_orderdate = d_datekey
      JOIN customer ON lo_custkey = c_custkey
      JOIN supplier ON lo_suppkey = s_suppkey
    time: {column: lo_ordermonth, format: yyyyMM, grain: month}
    merge: [year]
    dimensions: [d_year, c_region, c_nation, s_region, s_nation, c_city, s_city, d_yearmonth]
    measures:
      revenue: sum(lo_revenue)
    cuboids:
      - include: [d_year, c_region, c_nation, s_region, s_nation, c_city, s_city]
        mandatory: [d_year, c_region, c_nation, s_region, s_nation]
        joint: [[c_city, s_city]]

  margins:
    from: &star |
      lineorder
      JOIN date ON lo_orderdate = d_datekey
      JOIN customer ON lo_custkey = c_custkey
      JOIN supplier ON lo_suppkey = s_suppkey
      JOIN part ON lo_partkey = p_partkey
    time: {column: lo_ordermonth, format: yyyyMM, grain: month}
    merge: [year]
    dimensions: [d_year, c_region, s_region, p_mfgr, c_nation, s_nation, p_category]
    measures:
      profit: sum(lo_revenue - lo_supplycost)
    cuboids:
      - mandatory: [d_year, c_region, s_region, p_mfgr]
        joint: [[s_nation, p_category]]

  brands:
    from: *star
    # Brand by city has more cells than a month has rows, so this cube's periods are whole years.
    time: {column: lo_orderjanuary, format: yyyyMM, grain: month}
    dimensions: [d_year, p_category, s_region, s_nation, c_region, s_city, p_brand1]
    measures:
      revenue: sum(lo_revenue)
      profit: sum(lo_revenue - lo_supplycost)
    cuboids:
      - include: [d_year, p_category, s_region, p_brand1]
        mandatory: [d_year, p_category, s_region, p_brand1]
