package dev.galena.init;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * The model that {@code galena init} guessed.
 *
 * @param model the text of galena.yaml
 * @param notes what was left out or assumed, as sentences
 * @param example a query that the cube answers
 */
public record InitReport(
        Path file, String model, List<TableSummary> tables, CubeSummary cube, List<String> notes, String example) {
    /** One table, with its path as the model has it. */
    public record TableSummary(String name, String path, int files, long rows) {}

    /** The cube. Its time is absent if the fact table has none. */
    public record CubeSummary(
            String name,
            String fact,
            Optional<String> time,
            String grain,
            List<JoinSummary> joins,
            List<String> dimensions,
            List<String> measures) {}

    /**
     * One join, whose key is unique in its table.
     *
     * @param matched the share of non-NULL keys that have a match
     */
    public record JoinSummary(String table, String on, double matched) {}
}
