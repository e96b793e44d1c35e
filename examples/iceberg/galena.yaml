tables:
  orders: {path: lake/shop/orders}

cubes:
  sales:
    from: orders o
    time: o.dt
    dimensions: [o.channel]
    measures:
      orders: count(*)
      gmv: sum(o.amount)
