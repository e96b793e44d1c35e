package dev.galena.measure;

/** About how much room the state of a sketch takes in a file. */
public final class SketchSizes {
    private static final double LISTED_NUMBERS = 128;
    private static final double NUMBERS_IN_A_CONTAINER = 65_536;
    /** From here on a container is a bit set, which compresses about as far as theory allows. */
    private static final double DENSE = 1.0 / 16;

    private static final double MAX_T_DIGEST_BYTES = 3_500;

    private SketchSizes() {}

    /** Whether a value that comes twice takes room twice. */
    public static boolean growsWithDuplicates(SketchMeasure measure) {
        return measure.kind().equals(SketchFunctions.T_DIGEST);
    }

    /**
     * The bytes of one group's state.
     *
     * @param values how many the group has
     * @param universe how many the whole cube has
     */
    public static double bytes(SketchMeasure measure, double values, double universe) {
        if (measure.kind().equals(SketchFunctions.BITMAP)) {
            // Compression takes the unused high bits out of a list.
            double listed = values * Math.min(Integer.BYTES, 0.4 + Math.log1p(universe) / Math.log(256));
            double headers = 8 * Math.min(values, 1 + universe / NUMBERS_IN_A_CONTAINER);
            double density = Math.min(0.999, values / Math.max(1, universe));
            double packed = density < DENSE ? Short.BYTES * values + headers : universe / Byte.SIZE * entropy(density);
            return values <= LISTED_NUMBERS ? listed : Math.min(listed, packed);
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
