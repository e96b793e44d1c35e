package dev.galena.snapshot;

import dev.galena.catalog.Catalog;
import dev.galena.catalog.CubeState;
import dev.galena.model.Model;
import dev.galena.model.TableDefinition;
import dev.galena.model.time.PeriodSet;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.TableLocations;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Detects edits of the model that separate sealed periods from their fact table, whose totals could then leave out
 * their rows. It identifies the table by the files that the periods were built from, because a table may be renamed.
 */
public final class SealedFactTableCheck {
    private SealedFactTableCheck() {}

    /**
     * The <em>orphaned</em> cubes: those that have sealed periods but are no longer in the model. Nothing can read
     * them.
     */
    public static List<CubeState> orphanedCubes(Model model, Catalog.Contents catalog) {
        return catalog.cubes().values().stream()
                .filter(state -> !state.settings().sealed().isEmpty()
                        && model.cube(state.cube()).isEmpty())
                .sorted(Comparator.comparing(CubeState::cube))
                .toList();
    }

    /**
     * Fails if an orphaned cube may hold rows of this table. If one of that cube's files lies in no table's location,
     * its table or a member of it has moved, and any table may be the one.
     */
    public static void requireNoOrphanMayCover(Model model, Catalog.Contents catalog, String table) {
        for (CubeState state : orphanedCubes(model, catalog)) {
            Predicate<String> hasItsFiles = name -> factFiles(state).anyMatch(TableLocations.includedIn(model, name));
            List<String> candidates = model.tables().stream()
                    .map(TableDefinition::name)
                    .filter(hasItsFiles)
                    .toList();
            Predicate<String> inSomeTable = candidates.stream()
                    .map(name -> TableLocations.includedIn(model, name))
                    .reduce(location -> false, Predicate::or);
            if (candidates.isEmpty()
                    || !factFiles(state).allMatch(inSomeTable)
                    || candidates.contains(table)
                    || candidates.stream()
                            .filter(name -> !model.table(name).orElseThrow().hasMembers())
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

    /** The error for reading a table when a cube that has sealed rows of it cannot be compared with its source. */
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
        PeriodSet fromOther = builtFrom(state, other, model);
        PeriodSet misplaced = fromOther.isEmpty() ? fromOther : fromOther.minus(builtFrom(state, factTable, model));
        if (!misplaced.isEmpty()) {
            throw new GalenaException(
                    ErrorCode.SEALED,
                    "The fact table of " + state.cube() + " is now " + factTable + ", but " + format(state, misplaced)
                            + " is sealed with rows of " + other
                            + ". Restore its `from`, or give that data up with `galena unseal` or `galena drop --force`.");
        }
    }

    /** The sealed periods that hold rows from a table's files. */
    private static PeriodSet builtFrom(CubeState state, String table, Model model) {
        Predicate<String> inTable = TableLocations.includedIn(model, table);
        return PeriodSet.of(state.segments().stream()
                .flatMap(segment -> segment.periods().entrySet().stream())
                .filter(period -> state.settings().sealed().contains(period.getKey())
                        && period.getValue().facts().slices().stream()
                                .anyMatch(slice -> !slice.correction() && inTable.test(slice.location())))
                .map(Map.Entry::getKey)
                .toList());
    }

    private static String format(CubeState state, PeriodSet periods) {
        return state.segments().get(0).axis().timeline().format(periods);
    }
}
