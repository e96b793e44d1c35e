package dev.galena.query.analyze;

import dev.galena.model.CubeDefinition;
import dev.galena.model.Model;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.Sql;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** Finds a cube's fact table without binding the cube, so that a query never lists the files of unrelated cubes. */
public final class FactTableResolver {
    private FactTableResolver() {}

    /**
     * The name of the fact table. It is empty if the cube's {@code from} does not parse, which must not fail a query on
     * the tables.
     */
    public static String of(CubeDefinition cube, Snapshot snapshot) {
        return cube.tables(snapshot.dialect()).stream().findFirst().orElse("");
    }

    /** The cubes whose fact table has files in common with a table: the same one, a union with it, or a member of it. */
    public static List<CubeDefinition> cubesSharing(String table, Snapshot snapshot) {
        Set<String> members = members(table, snapshot.model());
        return snapshot.model().cubes().stream()
                .filter(cube -> !Collections.disjoint(members, members(of(cube, snapshot), snapshot.model())))
                .toList();
    }

    private static Set<String> members(String table, Model model) {
        return model.table(table).isEmpty()
                ? Set.of(Sql.fold(table))
                : model.baseTables(table).stream()
                        .map(base -> Sql.fold(base.name()))
                        .collect(Collectors.toSet());
    }
}
