package dev.galena.measure;

/** Estimates the bytes that a sketch's state takes in a file. */
public final class SketchSizes {

    private static final double NUMBERS_IN_A_CONTAINER = 65_536;
    /** From this density on, a Roaring container is a bit set, which compresses almost to its entropy. */
    private static final double DENSE = 1.0 / 16;

    private static final double MAX_T_DIGEST_BYTES = 3_500;

    private SketchSizes() {}

    /** Whether a value that occurs twice takes twice the space. */
    public static boolean growsWithDuplicates(SketchMeasure measure) {
        return measure.kind().equals(SketchFunctions.T_DIGEST);
    }

    /**
     * The bytes of one group's state.
     *
     * @param values the number of values in the group
     * @param cubeValues the number of distinct values in the whole cube
     */
    public static double bytes(SketchMeasure measure, double values, double cubeValues) {
        if (measure.kind().equals(SketchFunctions.BITMAP)) {
            // Compression takes the unused high bits out of a list.
            double listed = values * Math.min(Integer.BYTES, 0.4 + Math.log1p(cubeValues) / Math.log(256));
            double headers = 8 * Math.min(values, 1 + cubeValues / NUMBERS_IN_A_CONTAINER);
            double density = Math.min(0.999, values / Math.max(1, cubeValues));
            double roaring =
                    density < DENSE ? Short.BYTES * values + headers : cubeValues / Byte.SIZE * entropy(density);
            return values <= BitmapSketch.MAX_LIST_SIZE ? listed : Math.min(listed, roaring);
        }
        if (growsWithDuplicates(measure)) {
            return Math.min(5 * values, MAX_T_DIGEST_BYTES);
        }
        int precision = Integer.parseInt(measure.kind().substring(SketchFunctions.HYPER_LOG_LOG.length()));
        return Math.min(Long.BYTES * values, 0.6 * (1 << precision));
    }

    private static double entropy(double density) {
        return -(density * Math.log(density) + (1 - density) * Math.log1p(-density)) / Math.log(2);
    }
}
