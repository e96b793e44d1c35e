package dev.galena.lifecycle;

import dev.galena.cuboid.CuboidAdvice;
import dev.galena.model.TimeRange;
import java.util.List;

/**
 * What would make a cube serve its logged queries better.
 *
 * @param missing the dimensions and measures that the model lacks, most often needed first
 * @param merges the ranges that the next sync will merge
 * @param applied what applying the advice did; an empty report if it was not applied
 */
public record Advice(
        String cube, CuboidAdvice cuboids, List<Missing> missing, List<TimeRange> merges, UpdateReport applied) {
    /**
     * One addition to galena.yaml.
     *
     * @param queries how many logged aggregate blocks read the source because the model lacks it
     * @param example the latest of them
     */
    public record Missing(String advice, int queries, String example) {}
}
