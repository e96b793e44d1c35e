package dev.galena.server.postgres.session;

import dev.galena.engine.Cancellation;
import dev.galena.server.postgres.types.BoundParameter;
import dev.galena.server.postgres.types.ParameterDecoder;
import dev.galena.server.postgres.types.Placeholders;
import dev.galena.server.postgres.types.ScalarType;
import dev.galena.server.postgres.types.WireType;
import dev.galena.server.postgres.wire.FrontendMessage;
import dev.galena.server.postgres.wire.PostgresException;
import dev.galena.server.postgres.wire.SqlState;
import dev.galena.sql.Field;
import dev.galena.sql.SqlType;
import dev.galena.sql.Token;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A prepared statement, as a Parse message creates it. It is only tokenized, not parsed by DuckDB, so a repeated query
 * costs no parsing here.
 */
final class ParsedStatement {
    private static final int UNSPECIFIED = 0;
    private static final int UNKNOWN = 705;
    private static final int PARAMETER_BYTES = 64;

    private final String sql;
    private final SessionCommand command;
    private final List<Integer> declared;
    /** The untyped parameters that are known to be arrays, and are taken for arrays of text until more is known. */
    private final Set<Integer> guessed = new HashSet<>();

    /** The types that untyped parameters are cast to, by their index. */
    private final Map<Integer, WireType> castTypes = new HashMap<>();

    private final int size;

    /** The column types that the client was last told. It uses them to decode rows that come without a description. */
    private Optional<List<WireType>> describedTypes = Optional.empty();

    record Column(String name, WireType type) {}

    /** {@code size} is the length of the Parse message in bytes. */
    static ParsedStatement of(String sql, List<Integer> types, int size) {
        List<Token> tokens = Token.of(sql);
        return new ParsedStatement(sql, new CommandParser(sql, tokens).parse(), tokens, types, size);
    }

    /** Treats the text as a query, even if it starts like a session command. */
    static ParsedStatement query(String sql) {
        List<Token> tokens = Token.of(sql);
        return new ParsedStatement(sql, new SelectCommand(sql, tokens), tokens, List.of(), sql.length());
    }

    private ParsedStatement(String sql, SessionCommand command, List<Token> tokens, List<Integer> types, int size) {
        this.sql = sql;
        this.command = command;
        this.size = size
                + PARAMETER_BYTES
                        * (int) tokens.stream()
                                .filter(token -> token.kind() == Token.Kind.PARAMETER)
                                .count();
        declared = new ArrayList<>(types);
        declared.replaceAll(oid -> oid == UNKNOWN ? UNSPECIFIED : oid);
        for (int position = 0; position < tokens.size(); position++) {
            if (tokens.get(position).kind() == Token.Kind.PARAMETER) {
                int index = Placeholders.index(tokens.get(position));
                while (declared.size() <= index) {
                    declared.add(UNSPECIFIED);
                }
                if (declared.get(index) == UNSPECIFIED) {
                    Optional<WireType> cast = Placeholders.castType(tokens, position);
                    cast.ifPresent(type -> castTypes.putIfAbsent(index, type));
                    if (cast.filter(WireType::array).isPresent()) {
                        declared.set(index, cast.get().oid());
                    } else if (Placeholders.isArrayPosition(tokens, position)) {
                        declared.set(index, ScalarType.TEXT.arrayOid());
                        guessed.add(index);
                    }
                }
            }
        }
    }

    String sql() {
        return sql;
    }

    SessionCommand command() {
        return command;
    }

    /** Roughly the bytes that it holds. */
    int size() {
        return size + declared.size() * Integer.BYTES;
    }

    /**
     * Infers the types of untyped parameters from where they are used, for a client that asks before it sends values.
     */
    void inferParameterTypes(PostgresSession session) {
        List<Optional<SqlType>> found =
                declared.contains(UNSPECIFIED) || !guessed.isEmpty() ? command.parameterTypes(session) : List.of();
        for (int index = 0; index < declared.size(); index++) {
            Optional<SqlType> bound = index < found.size() ? found.get(index) : Optional.empty();
            WireType type =
                    castTypes.getOrDefault(index, bound.map(WireType::of).orElse(WireType.TEXT));
            // Text and JSON are left unspecified. They also stand in for types that PostgreSQL lacks, and DuckDB reads
            // those best from untyped text.
            boolean open = declared.get(index) == UNSPECIFIED || (guessed.remove(index) && type.array());
            if (open && !type.equals(WireType.TEXT) && type.scalar() != ScalarType.JSON) {
                declared.set(index, type.oid());
            }
        }
    }

    /** A parameter whose type is still unspecified is reported as text. */
    List<Integer> parameterOids() {
        return declared.stream()
                .map(oid -> oid == UNSPECIFIED ? ScalarType.TEXT.oid() : oid)
                .toList();
    }

    List<BoundParameter> sampleArguments() {
        return declared.stream()
                .map(oid -> ParameterDecoder.sample(WireType.withOid(oid).orElse(WireType.TEXT)))
                .toList();
    }

    List<BoundParameter> readArguments(FrontendMessage bind, PostgresSession session) {
        FormatCodes formats = FormatCodes.read(bind);
        int count = bind.int16();
        if (count != declared.size()) {
            throw PostgresException.violation(
                    "The statement has " + declared.size() + " parameters, and " + count + " values were given.");
        }
        formats.requireCount(count);
        List<BoundParameter> arguments = new ArrayList<>(count);
        for (int index = 0; index < count; index++) {
            int oid = declared.get(index);
            Optional<WireType> known = WireType.withOid(oid);
            WireType type = known.orElse(WireType.TEXT);
            int length = bind.int32();
            if (length == -1) {
                arguments.add(ParameterDecoder.nullOf(type));
            } else if (!formats.isBinary(index)) {
                String text = FrontendMessage.utf8(bind.bytes(length));
                arguments.add(
                        session.isJdbc() && oid == UNSPECIFIED
                                ? ParameterDecoder.fromJdbc(text)
                                : ParameterDecoder.fromText(
                                        type, text, session.settings().zone()));
            } else if (known.isPresent() || oid == UNSPECIFIED) {
                arguments.add(ParameterDecoder.fromBinary(type, bind.bytes(length)));
            } else {
                throw new PostgresException(
                        SqlState.NOT_SUPPORTED,
                        "Galena does not know type " + Integer.toUnsignedString(oid) + " of parameter " + (index + 1)
                                + ". Send it as text.");
            }
        }
        return arguments;
    }

    Optional<List<Column>> describe(PostgresSession session, List<BoundParameter> arguments) {
        if (!command.hasRows()) {
            return Optional.empty();
        }
        session.transaction().requireAllowed(command);
        Cancellation cancellation = new Cancellation();
        session.markRunning(sql, cancellation);
        return Optional.of(describeColumns(command.describe(session, arguments, cancellation)));
    }

    /**
     * Returns the columns to describe to the client, and records their types. JDBC assumes that all later portals of
     * the statement have the same ones.
     */
    List<Column> describeColumns(List<Field> fields) {
        List<Column> columns = columns(fields);
        describedTypes = Optional.of(columns.stream().map(Column::type).toList());
        return columns;
    }

    /**
     * Returns the columns for rows that are sent without a description. Throws if their types differ from those last
     * described, as they may after an edit of the model or with other parameter values.
     */
    List<Column> requireDescribedTypes(List<Field> fields) {
        List<Column> actual = columns(fields);
        if (describedTypes.isEmpty()) {
            return actual;
        }
        List<WireType> expected = describedTypes.get();
        boolean kept = actual.size() == expected.size();
        for (int index = 0; kept && index < actual.size(); index++) {
            kept = actual.get(index).type().equals(expected.get(index))
                    || fields.get(index).type().name().equals("\"NULL\"");
        }
        if (!kept) {
            throw new PostgresException(
                    SqlState.NOT_SUPPORTED,
                    "The statement's columns have other types than when it was described. Prepare it again, with a cast"
                            + " on any parameter that decides them.",
                    "RevalidateCachedQuery");
        }
        return actual;
    }

    /**
     * Omits the scale of numeric columns if a parameter is a number. Its value may change the scale, and JDBC would
     * round later results to the old one.
     */
    private List<Column> columns(List<Field> fields) {
        boolean scaleMayVary = declared.stream()
                .anyMatch(oid -> WireType.withOid(oid)
                        .filter(type -> type.scalar().category() == 'N')
                        .isPresent());
        List<Column> columns = new ArrayList<>(fields.size());
        for (Field field : fields) {
            WireType type = WireType.of(field.type());
            columns.add(new Column(field.name(), scaleMayVary ? type.withoutModifier() : type));
        }
        return columns;
    }
}
