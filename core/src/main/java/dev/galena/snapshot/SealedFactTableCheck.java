package dev.galena.snapshot;

import dev.galena.catalog.Catalog;
import dev.galena.catalog.CubeState;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.model.time.PeriodSet;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.file.TableLocations;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Finds sealed periods that an edit of the model has cut off from their fact table, whose totals could then be wrong.
 * It goes by the files that they were built from, because a table may be renamed.
 */
public final class SealedFactTableCheck {
    private SealedFactTableCheck() {}

    /** The cubes with sealed periods that have left the model. Without a definition, nothing can read them. */
    public static List<CubeState> orphanedCubes(Model model, Catalog.Contents catalog) {
        return catalog.cubes().values().stream()
                .filter(state -> !state.settings().sealed().isEmpty()
                        && model.cube(state.cube()).isEmpty())
                .sorted(Comparator.comparing(CubeState::cube))
                .toList();
    }

    /**
     * Fails if a table may be the one whose rows a cube that has left the model holds. If no table lies where one of that
     * cube's files did, its table or a member of it has moved, and any may be it.
     */
    public static void requireNoOrphanMayCover(Model model, Catalog.Contents catalog, String table) {
        for (CubeState state : orphanedCubes(model, catalog)) {
            Predicate<String> hasItsFiles = name -> factFiles(state).anyMatch(TableLocations.includedIn(model, name));
            List<String> its = model.tables().stream()
                    .map(TableDefinition::name)
                    .filter(hasItsFiles)
                    .toList();
            Predicate<String> inSomeTable = its.stream()
                    .map(name -> TableLocations.includedIn(model, name))
                    .reduce(location -> false, Predicate::or);
            if (its.isEmpty()
                    || !factFiles(state).allMatch(inSomeTable)
                    || its.contains(table)
                    || its.stream()
                            .filter(name ->
                                    !(model.table(name).orElseThrow().origin() instanceof TableDefinition.Union))
                            .anyMatch(name -> TableLocations.overlap(model, name, table))) {
                throw orphanedCubeError(state);
            }
        }
    }

    /** The fact files that a cube was built from. */
    public static Stream<String> factFiles(CubeState state) {
        return state.segments().stream()
                .flatMap(segment -> segment.periods().values().stream())
                .flatMap(period -> period.facts().slices().stream())
                .filter(slice -> !slice.correction())
                .map(PeriodFingerprint.Slice::location);
    }

    public static GalenaException unreadableCubeError(CubeState state, String table, GalenaException fault) {
        return new GalenaException(
                ErrorCode.SEALED,
                format(state, state.settings().sealed()) + " is sealed in " + state.cube() + ", so " + table
                        + " may lack rows that only that cube holds, and the cube cannot be read. "
                        + fault.getMessage(),
                fault);
    }

    public static GalenaException orphanedCubeError(CubeState state) {
        String name = state.cube();
        return new GalenaException(
                ErrorCode.SEALED,
                "The cube " + name + " has left the model, but "
                        + format(state, state.settings().sealed())
                        + " is sealed in it and may be the only copy, so totals of its table could be partial. Put "
                        + name
                        + " back in galena.yaml under that name, or give the data up with `galena drop " + name
                        + " --all --force`.");
    }

    /** Fails if a cube has sealed periods that came from another table, and not from its present fact table. */
    public static void requireSameFactTable(CubeState state, String factTable, String other, Model model) {
        if (state.settings().sealed().isEmpty() || Sql.sameName(factTable, other)) {
            return;
        }
        PeriodSet taken = builtFrom(state, other, model);
        PeriodSet strange = taken.isEmpty() ? taken : taken.minus(builtFrom(state, factTable, model));
        if (!strange.isEmpty()) {
            throw new GalenaException(
                    ErrorCode.SEALED,
                    "The fact table of " + state.cube() + " is now " + factTable + ", but " + format(state, strange)
                            + " is sealed with rows of " + other
                            + ". Restore its `from`, or give that data up with `galena unseal` or `galena drop --force`.");
        }
    }

    /** The sealed periods that hold rows from a table's files. */
    private static PeriodSet builtFrom(CubeState state, String table, Model model) {
        Predicate<String> takenIn = TableLocations.includedIn(model, table);
        return PeriodSet.of(state.segments().stream()
                .flatMap(segment -> segment.periods().entrySet().stream())
                .filter(period -> state.settings().sealed().contains(period.getKey())
                        && period.getValue().facts().slices().stream()
                                .anyMatch(slice -> !slice.correction() && takenIn.test(slice.location())))
                .map(Map.Entry::getKey)
                .toList());
    }

    private static String format(CubeState state, PeriodSet periods) {
        return state.segments().get(0).axis().timeline().format(periods);
    }
}
