package dev.galena.bench.harness;

import java.util.function.Function;

/**
 * A query whose literals vary.
 *
 * @param columns the columns that it groups or filters by, which a summary table must keep
 */
public record BenchQuery(String name, String columns, Function<RandomLiterals, String> sql) {}
