package dev.galena.query.analyze;

import dev.galena.query.kylin.KylinTranslator;
import dev.galena.snapshot.Snapshot;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Analyzes the parts of a statement while it is being translated, before the whole can be bound. */
record FragmentAnalyzer(Snapshot snapshot) implements KylinTranslator.Analyzer {
    @Override
    public SqlType typeOf(Query query) {
        Query expanded = new StatementExpander(snapshot).expand(query);
        Map<String, List<Field>> tables = new HashMap<>();
        for (Relation relation : expanded.collect(Relation.class)) {
            List<String> path = relation.path();
            if (!path.isEmpty()) {
                snapshot.model()
                        .table(path.get(path.size() - 1))
                        .filter(table -> path.size() > 1 || relation instanceof Relation.Other)
                        .ifPresent(table -> tables.put(
                                table.name(),
                                snapshot.source().table(table.name()).schema().fields()));
            }
        }
        try {
            String sql = snapshot.dialect().print(AggregateLowering.lower(expanded, snapshot.dialect()));
            List<Field> columns = snapshot.workspace().engine().bind(sql, tables);
            if (columns.stream().map(Field::type).distinct().count() > 1) {
                throw new GalenaException(
                        ErrorCode.INVALID_QUERY,
                        "The meaning of an expression depends on its types, and COLUMNS gives several. Name the columns.");
            }
            return columns.get(0).type();
        } catch (GalenaException fault) {
            throw fault.withoutExcerpt();
        }
    }

    @Override
    public Node keepColumnNames(Node before, Node after) {
        return ResultColumnNames.preserve(before, after, snapshot.dialect());
    }
}
