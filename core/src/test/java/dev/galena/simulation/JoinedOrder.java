package dev.galena.simulation;

import java.util.Map;

/** An order with the values that it gets from the stored joins. A join without a match has no entry. */
record JoinedOrder(Order order, Map<CubeFeature, String> joined) {}
