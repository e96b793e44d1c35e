# A sample project, made by `galena demo`. Change it, then run `galena check` and `galena sync`.
zone: Asia/Shanghai

tables:
  dwd_fact_orders:
    path: data/dwd_fact_orders    # one dt=YYYY-MM-DD folder a day
  dim_category: {path: data/dim_category.csv}
  dim_channel: {path: data/dim_channel.csv}
  dim_product: {path: data/dim_product.parquet}
  dim_region: {path: data/dim_region.csv}

cubes:
  sales_cube:
    from: |
      dwd_fact_orders o
      LEFT JOIN dim_category c ON o.category_id = c.category_id
      LEFT JOIN dim_channel h ON o.channel_id = h.channel_id
      LEFT JOIN dim_region r ON o.region_id = r.region_id
    time: o.dt
    dimensions:
      - h.channel
      - c.department
      - c.category_name
      - r.province
      - r.city
    derived: [r.city_zh]          # looked up when a query runs, so a rename rebuilds nothing
    measures:
      orders: count(*)
      gmv: sum(o.pay_amount)
      largest_order: max(o.pay_amount)
      uv: count(DISTINCT o.user_id)
    cuboids:
      - hierarchy: [[department, category_name], [province, city]]
