package dev.galena.catalog;

import dev.galena.measure.StoredColumn;
import java.util.List;

/**
 * The cuboids that Galena chose for a cube. If the model lists its cuboids, Galena only chooses which ones hold
 * sketches.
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
     * @param dimensions the {@link StoredColumn#definition} of each of its dimensions, sorted
     * @param sketches whether it holds the states of distinct counts and quantiles too
     */
    public record Entry(List<String> dimensions, boolean sketches) {}

    /**
     * The cuboids that applied advice added and dropped. It overrides both the model and Galena's own choice.
     *
     * @param declaration a digest of the model's {@code cuboids} key. Editing that key brings the dropped cuboids back.
     */
    public record AppliedAdvice(String declaration, List<Entry> added, List<Entry> dropped) {}

    public CuboidChoice withAdvised(AppliedAdvice value) {
        return new CuboidChoice(basis, periodRows, cuboids, value);
    }
}
