package dev.galena.query.plan;

import dev.galena.engine.SqlWithFiles;
import dev.galena.query.QueryPlan;
import dev.galena.source.SourceFile;
import dev.galena.source.Table;
import dev.galena.sql.Field;
import dev.galena.sql.SqlType;
import java.util.List;
import java.util.Map;

/**
 * A planned statement, ready to run.
 *
 * @param views the view to define for each table name in the SQL
 * @param columns the result columns that the user's statement has on the source
 * @param files the source files that it reads
 */
public record PlannedStatement(
        SqlWithFiles sql,
        Map<String, SqlWithFiles> views,
        List<Field> columns,
        QueryPlan plan,
        Map<Table, List<SourceFile>> files) {
    public List<SqlType> types() {
        return columns.stream().map(Field::type).toList();
    }
}
