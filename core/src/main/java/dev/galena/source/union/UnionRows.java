package dev.galena.source.union;

import dev.galena.engine.Engine;
import dev.galena.engine.SqlWithFiles;
import dev.galena.model.TableDefinition;
import dev.galena.model.TableSchema;
import dev.galena.model.time.PeriodSet;
import dev.galena.model.time.TimeSpec;
import dev.galena.source.BuildReadInfo;
import dev.galena.source.CompositeRows;
import dev.galena.source.FileBatches;
import dev.galena.source.FileContribution;
import dev.galena.source.ListedTable;
import dev.galena.source.LoggedChange;
import dev.galena.source.PeriodFingerprint;
import dev.galena.source.Table;
import dev.galena.source.TableSplit;
import dev.galena.sql.Dialect;
import dev.galena.sql.Digests;
import dev.galena.sql.Expression;
import dev.galena.sql.GalenaException;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** The rows of several tables, whose columns are matched by name. */
final class UnionRows extends CompositeRows {
    private final Dialect dialect;
    private final List<ListedTable> members;
    private final List<TableSchema.Column> columns;

    UnionRows(Engine engine, TableDefinition definition, List<ListedTable> members) {
        super(members.stream().map(ListedTable::rows).toList());
        this.members = members;
        dialect = engine.dialect();
        columns = FileBatches.group(
                        members.stream()
                                .flatMap(member -> member.schema().columns().stream())
                                .toList(),
                        column -> Sql.fold(column.name()))
                .values()
                .stream()
                .map(sameName -> column(engine, definition, members, sameName))
                .toList();
    }

    private static TableSchema.Column column(
            Engine engine, TableDefinition definition, List<ListedTable> members, List<TableSchema.Column> sameName) {
        String name = sameName.get(0).name();
        List<SqlType> types = sameName.stream().map(TableSchema.Column::type).toList();
        SqlType type;
        try {
            type = engine.widest(types);
        } catch (GalenaException fault) {
            throw definition
                    .position()
                    .error("The members of \"" + definition.name() + "\" have \"" + name + "\" as " + types
                            + ", and no type holds them all. Give it one under their `columns`.");
        }
        List<String> readings = members.stream()
                .map(member -> member.schema()
                        .find(name)
                        .map(TableSchema.Column::reading)
                        .orElse("NULL"))
                .toList();
        String reading = Set.copyOf(readings).size() == 1
                ? readings.get(0)
                : type + " union(" + Sql.list(readings, Sql::text) + ")";
        return new TableSchema.Column(name, type, reading, Optional.empty(), false);
    }

    @Override
    public List<TableSchema.Column> columns() {
        return columns;
    }

    @Override
    public String version() {
        return Digests.name(members.stream().map(Table::version).toList());
    }

    List<ListedTable> members() {
        return members;
    }

    /** Each member's digests are salted with its position, because the same bytes may mean other rows in another member. */
    static long salt(int position) {
        return Digests.of(List.of("member", String.valueOf(position)));
    }

    @Override
    public SqlWithFiles scan() {
        return SqlWithFiles.unionAll(
                members.stream().map(member -> align(member, member.scan())).toList());
    }

    @Override
    public Selection select(TimeSpec time, PeriodSet periods, TableSplit split) {
        return new Selection(
                members.stream()
                        .flatMap(member -> member.files(translate(time, member), periods, split).stream())
                        .distinct()
                        .toList(),
                () -> SqlWithFiles.unionAll(members.stream()
                        .map(member -> align(member, member.scan(translate(time, member), periods, split)))
                        .toList()));
    }

    @Override
    public List<FileContribution> contributions(TimeSpec time) {
        List<FileContribution> contributions = new ArrayList<>();
        for (int position = 0; position < members.size(); position++) {
            ListedTable member = members.get(position);
            long salt = salt(position);
            member.rows()
                    .contributions(translate(time, member))
                    .forEach(contribution -> contributions.add(contribution.salted(salt)));
        }
        return contributions;
    }

    @Override
    public long bytes(TimeSpec time) {
        return members.stream()
                .mapToLong(member -> member.bytes(translate(time, member)))
                .sum();
    }

    @Override
    public List<LoggedChange> loggedChanges(TimeSpec time, int period, List<PeriodFingerprint.Slice> built) {
        return members.stream()
                .filter(member -> !member.logPositions().isEmpty())
                .flatMap(member -> member.rows().loggedChanges(translate(time, member), period, built).stream())
                .toList();
    }

    @Override
    public Set<String> misread(BuildReadInfo build) {
        Set<String> locations = new HashSet<>();
        for (ListedTable member : members) {
            locations.addAll(member.misread(new BuildReadInfo(
                    translate(build.time(), member), build.period(), build.columns(), build.revision())));
        }
        return locations;
    }

    /** Gives a member's scan the union's columns and types. A column that the member lacks is NULL. */
    private SqlWithFiles align(Table member, SqlWithFiles scan) {
        return scan.map(sql -> "SELECT "
                + Sql.list(
                        columns,
                        column -> Sql.cast(
                                        member.schema()
                                                .find(column.name())
                                                .map(own -> Sql.name("member", own.name()))
                                                .orElse("NULL"),
                                        column.type())
                                + " AS " + Sql.name(column.name()))
                + " FROM (" + sql + ") AS member");
    }

    /** Rewrites the time expressions so that they use a member's stored columns. */
    private TimeSpec translate(TimeSpec time, Table member) {
        UnaryOperator<Expression> translation = expression -> expression.replaceColumns(column -> {
            SqlType type = new TableSchema(columns).require(column.name()).type();
            Optional<TableSchema.Column> own = member.schema().find(column.name());
            if (own.isEmpty()) {
                return dialect.cast(Expression.Literal.NULL, type);
            }
            Expression value =
                    own.get().computed().orElse(new Expression.Column(own.get().name()));
            return own.get().type().equals(type) ? value : dialect.cast(value, type);
        });
        return new TimeSpec(
                translation.apply(time.period()),
                time.keys().stream().map(translation).toList(),
                time.instant().map(translation));
    }
}
