/**
 * The states that cuboids store for each kind of measure, and the SQL that builds, merges and finishes them. A
 * <em>sketch</em> is a state that Java keeps as bytes, such as a bitmap.
 *
 * <p>To let cubes store another of DuckDB's aggregate functions:
 *
 * <ol>
 *   <li>If the existing states do not give its value, implement {@link Measure} and add it to that interface's
 *       {@code permits}. Its columns need a new prefix: see {@link StoredColumn#of}. For a new sketch, implement
 *       {@link Sketch} instead, add its kind to {@link SketchFunctions#create} and {@link SketchSizes}, and use
 *       {@link SketchMeasure}.
 *   <li>Add a case to {@link AggregateFormulas#of}, and name the function in that class's error message. Builds, merges
 *       and queries on files all take their SQL from that formula.
 *   <li>Optionally, say in {@code query.memory.StateMerge} how Java merges a new state. Otherwise DuckDB merges
 *       it, which is slower.
 *   <li>If the function skips NULLs, list it in {@code model.AggregateCall}. List its synonyms in
 *       {@code sql.ExpressionNormalizer}, and the spellings of other engines in {@code sql.CompatibilityRewriter}.
 *   <li>If the value is approximate or subject to rounding, give it a tolerance in
 *       {@code lifecycle.audit.ValueCheckPlanner}. Otherwise an audit demands DuckDB's exact value.
 *   <li>Optionally, let more queries use it. {@code query.rewrite.AggregateBlock} lists the functions that ignore the
 *       order of rows, {@code query.rewrite.AggregateTranslator} those that ignore duplicates, and
 *       {@code query.memory.JavaFinisherCompiler} those that Java finishes. {@code snapshot.CuboidLayout} decides
 *       which take {@code precision} or {@code over_time}, and {@code query.rewrite.StateFinder} which precisions a query
 *       tries.
 *   <li>Describe it in docs/model.md and docs/sql.md, and its state in docs/storage-format.md.
 *   <li>To test it, declare it in {@code testing.Shop.MODEL} and add a query to {@code RewriteTest.servedByTheCube}.
 *       List it in {@code differential.TestSchema} too.
 * </ol>
 */
@NullMarked
package dev.galena.measure;

import org.jspecify.annotations.NullMarked;
