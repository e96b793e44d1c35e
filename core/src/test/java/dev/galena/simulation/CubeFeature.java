package dev.galena.simulation;

import java.util.Set;

/** A dimension or measure that the simulated cube may have. */
enum CubeFeature {
    CHANNEL("dimensions", "o.channel", ""),
    DEPARTMENT("dimensions", "c.department", "LEFT JOIN categories c ON o.category = c.category"),
    CITY("dimensions", "r.city", "LEFT JOIN regions r ON o.region = r.region AND o.dt = r.dt"),
    LEVEL(
            "dimensions",
            "u.level",
            "LEFT JOIN users u ON o.customer = u.customer AND o.dt >= u.valid_from"
                    + " AND (o.dt < u.valid_to OR u.valid_to IS NULL)"),
    PRODUCT("derived", "p.title", "LEFT JOIN products p ON o.product = p.product"),
    BUYERS("measures", "count(DISTINCT o.buyer)", ""),
    CHEAPEST("measures", "min(o.amount)", "");

    /** The features whose joined values are stored in the cube, and so can go stale. */
    static final Set<CubeFeature> STORED_JOINS = Set.of(DEPARTMENT, CITY, LEVEL);

    final String key;
    final String sql;
    final String join;

    CubeFeature(String key, String sql, String join) {
        this.key = key;
        this.sql = sql;
        this.join = join;
    }

    boolean isMeasure() {
        return key.equals("measures");
    }
}
