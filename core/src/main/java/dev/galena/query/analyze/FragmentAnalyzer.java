package dev.galena.query.analyze;

import dev.galena.query.kylin.KylinTranslator;
import dev.galena.query.postgres.PostgresTranslator;
import dev.galena.snapshot.Snapshot;
import dev.galena.source.Table;
import dev.galena.sql.CompatibilityRewriter;
import dev.galena.sql.Dialect;
import dev.galena.sql.ErrorCode;
import dev.galena.sql.Expression;
import dev.galena.sql.Field;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Node;
import dev.galena.sql.Query;
import dev.galena.sql.Relation;
import dev.galena.sql.SqlType;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Analyzes the parts of a statement while it is being translated, before the whole can be bound. */
record FragmentAnalyzer(Snapshot snapshot) implements PostgresTranslator.Target, KylinTranslator.Analyzer {

    @Override
    public Dialect dialect() {
        return snapshot.dialect();
    }

    @Override
    public ZoneId zone() {
        return snapshot.model().zone();
    }

    @Override
    public List<Field> bind(Query query) {
        StatementExpander expander = new StatementExpander(snapshot);
        // Only a measure needs the clock replaced, and a fragment without it is bound once for all times.
        Query prepared =
                query.contains(MeasureExpander::isMeasure) ? expander.prepare(query) : expander.translate(query);
        Query expanded =
                expander.expand(prepared, new MeasureExpander(snapshot, prepared, new MeasureExpander.Mode.Fragment()));
        Map<String, List<Field>> tables = new HashMap<>();
        for (Relation relation : expanded.collect(Relation.class)) {
            Optional<Table> table = AnalyzedStatement.tableOf(relation, snapshot);
            if (table.isPresent()
                    && expanded.equals(Query.Select.star(relation))
                    && relation instanceof Relation.Table) {
                return table.get().schema().fields();
            }
            table.ifPresent(found -> tables.put(found.name(), found.schema().fields()));
        }
        return snapshot.workspace().engine().bindRepeatedly(AggregateLowering.lower(expanded, dialect()), tables);
    }

    @Override
    public Expression lower(Expression expression) {
        return Node.Mapper.bottomUp(
                        node -> node instanceof Expression.Call call ? AggregateLowering.lower(call, dialect()) : node)
                .expression(CompatibilityRewriter.translate(expression, dialect()));
    }

    @Override
    public SqlType typeOf(Query query) {
        List<Field> columns = bind(query);
        if (columns.stream().map(Field::type).distinct().count() > 1) {
            throw new GalenaException(
                    ErrorCode.INVALID_QUERY,
                    "The meaning of an expression depends on its types, and COLUMNS gives several. Name the columns.");
        }
        return columns.get(0).type();
    }

    @Override
    public Node keepColumnNames(Node before, Node after) {
        return ResultColumnNames.preserve(before, after, dialect());
    }
}
