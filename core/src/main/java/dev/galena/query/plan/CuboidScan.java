package dev.galena.query.plan;

import dev.galena.catalog.CuboidFile;
import dev.galena.measure.StoredColumn;
import dev.galena.model.time.PeriodSet;
import java.util.Map;
import java.util.Optional;

/**
 * One cuboid file that a block reads.
 *
 * @param columns the file's column for each that is wanted
 * @param held the periods that the file holds
 * @param periods those to keep, if it holds others too
 * @param partial whether the time conditions must be applied to its rows
 */
public record CuboidScan(
        CuboidFile cuboid,
        Map<StoredColumn, StoredColumn> columns,
        PeriodSet held,
        Optional<PeriodSet> periods,
        boolean partial) {}
