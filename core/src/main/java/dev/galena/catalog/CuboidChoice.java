package dev.galena.catalog;

import java.util.List;

/**
 * The cuboids that Galena chose for a cube. Where the model lists them itself, only the choice of sketches is left.
 *
 * @param basis a digest of the model's parts that the choice depends on
 * @param periodRows the source rows of a typical period when sizes were measured; 0 if they were not
 */
public record CuboidChoice(String basis, long periodRows, List<Entry> cuboids, AppliedAdvice advised) {
    public static final CuboidChoice NONE =
            new CuboidChoice("", 0, List.of(), new AppliedAdvice("", List.of(), List.of()));

    /**
     * One cuboid.
     *
     * @param dimensions the definitions of their columns, sorted
     * @param sketches whether it holds the states of distinct counts and quantiles too
     */
    public record Entry(List<String> dimensions, boolean sketches) {}

    /**
     * Applied advice, which lies over whatever the model and the choice come to.
     *
     * @param declaration a digest of the model's {@code cuboids} key. What was dropped returns when that is edited.
     */
    public record AppliedAdvice(String declaration, List<Entry> added, List<Entry> dropped) {}

    public CuboidChoice withAdvised(AppliedAdvice value) {
        return new CuboidChoice(basis, periodRows, cuboids, value);
    }
}
