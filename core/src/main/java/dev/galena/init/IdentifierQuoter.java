package dev.galena.init;

import dev.galena.engine.Session;
import dev.galena.sql.Sql;
import java.util.Set;

/** Writes names in SQL as a person would: in quotes only if they need them. */
record IdentifierQuoter(Set<String> keywords) {
    static IdentifierQuoter of(Session session) {
        return new IdentifierQuoter(Set.copyOf(session.list(
                "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'",
                row -> row.getString(1))));
    }

    String name(String name) {
        return name.matches("[\\p{L}_][\\p{L}\\w]*") && !keywords.contains(Sql.fold(name)) ? name : Sql.name(name);
    }

    String name(String alias, ColumnProfile column) {
        return alias + "." + name(column.name());
    }
}
