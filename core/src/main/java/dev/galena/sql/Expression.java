package dev.galena.sql;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A scalar expression. Equal trees have the same meaning, but so may unequal ones: see {@link ExpressionNormalizer}.
 */
public sealed interface Expression extends Node {
    @Override
    default Expression mapChildren(Mapper mapper) {
        return this;
    }

    /** Replaces the outermost subexpressions for which the rule returns a value. Subqueries are left alone. */
    default Expression replace(Function<Expression, Optional<? extends Expression>> rule) {
        Optional<? extends Expression> replacement = rule.apply(this);
        return replacement.isPresent()
                ? replacement.get()
                : mapChildren(child -> child instanceof Expression inner ? inner.replace(rule) : child);
    }

    default Expression replaceColumns(Function<Column, Expression> rule) {
        return replace(part -> part instanceof Column column ? Optional.of(rule.apply(column)) : Optional.empty());
    }

    /** The expression of a select item, which may be {@link Named}. */
    default Expression withoutAlias() {
        return this instanceof Named named ? named.expression() : this;
    }

    /** The column references outside subqueries. */
    default Set<Column> columns() {
        Set<Column> columns = new LinkedHashSet<>();
        replaceColumns(column -> {
            columns.add(column);
            return column;
        });
        return columns;
    }

    /** The qualifiers of the column references outside subqueries. */
    default Set<String> qualifiers() {
        return columns().stream().map(Column::qualifier).collect(Collectors.toSet());
    }

    /** Splits nested ANDs into their operands. Any other expression is its own only conjunct. */
    default List<Expression> conjuncts() {
        return this instanceof Operation operation && operation.operator() == Operator.AND
                ? operation.operands().stream()
                        .flatMap(operand -> operand.conjuncts().stream())
                        .toList()
                : List.of(this);
    }

    static Expression and(Collection<Expression> conjuncts) {
        if (conjuncts.size() == 1) {
            return conjuncts.iterator().next();
        }
        return conjuncts.isEmpty() ? Literal.TRUE : new Operation(Operator.AND, List.copyOf(conjuncts));
    }

    /** A column reference, with any qualifiers before it and struct fields after it. */
    record Column(List<String> path) implements Expression {
        public Column(String... path) {
            this(List.of(path));
        }

        public String qualifier() {
            return path.size() < 2 ? "" : path.get(path.size() - 2);
        }

        public String name() {
            return path.get(path.size() - 1);
        }
    }

    /** A constant as it was written. The kind is DuckDB's, such as {@code STRING} or {@code INTEGER}. */
    record Literal(String kind, String text) implements Expression {
        public static final Literal NULL = new Literal("NULL_LITERAL", "");
        public static final Literal TRUE = new Literal("BOOLEAN", "true");
        public static final Literal FALSE = new Literal("BOOLEAN", "false");

        public static Literal of(String text) {
            return new Literal("STRING", text);
        }

        public static Literal of(long number) {
            return new Literal("INTEGER", Long.toString(number));
        }
    }

    /** A {@code ?}, {@code $1} or {@code $name}. */
    record Parameter(String identifier) implements Expression {}

    /**
     * A call of a scalar or aggregate function, by its lower-case name. DuckDB parses operators such as {@code +} as
     * calls too, which are then {@code infix}.
     */
    record Call(String name, List<Expression> arguments, boolean distinct, Optional<Expression> filter, boolean infix)
            implements Expression {
        public static Call of(String name, Expression... arguments) {
            return new Call(name, List.of(arguments), false, Optional.empty(), false);
        }

        /** Galena's own function may have {@link Named} arguments. A call of any other that has them is {@link Other}. */
        static boolean takesNamedArguments(String function) {
            return function.equals("measure");
        }

        public Call withFilter(Optional<Expression> newFilter) {
            return new Call(name, arguments, distinct, newFilter, infix);
        }

        /** This call, further restricted to rows that pass the conditions. */
        public Call filteredBy(List<Expression> conditions) {
            List<Expression> all = new ArrayList<>(conditions());
            all.addAll(conditions);
            return withFilter(all.isEmpty() ? Optional.empty() : Optional.of(and(all)));
        }

        /** The conjuncts of the FILTER clause. */
        public List<Expression> conditions() {
            return filter.map(Expression::conjuncts).orElse(List.of());
        }

        @Override
        public Call mapChildren(Mapper mapper) {
            return new Call(name, mapper.expressions(arguments), distinct, filter.map(mapper::expression), infix);
        }
    }

    /** Logic, comparisons and the other forms that have syntax of their own. */
    record Operation(Operator operator, List<Expression> operands) implements Expression {
        public Operation(Operator operator, Expression... operands) {
            this(operator, List.of(operands));
        }

        public Expression operand(int index) {
            return operands.get(index);
        }

        /** Whether it is a comparison, BETWEEN or IN, in which only the first operand may read columns. */
        public boolean comparesWithConstants() {
            return (operator.isComparison() || operator == Operator.BETWEEN || operator == Operator.IN)
                    && operands.stream()
                            .skip(1)
                            .allMatch(limit -> limit.columns().isEmpty());
        }

        @Override
        public Operation mapChildren(Mapper mapper) {
            return new Operation(operator, mapper.expressions(operands));
        }
    }

    /** A cast to a type as it was written, such as DECIMAL with the modifiers 10 and 2. */
    record Cast(Expression operand, String type, List<Literal> modifiers, boolean tryCast) implements Expression {
        @Override
        public Cast mapChildren(Mapper mapper) {
            return new Cast(mapper.expression(operand), type, modifiers, tryCast);
        }
    }

    /** A searched CASE. The lists are parallel: each condition selects the result at the same index. */
    record Case(List<Expression> conditions, List<Expression> results, Expression otherwise) implements Expression {
        @Override
        public Case mapChildren(Mapper mapper) {
            return new Case(mapper.expressions(conditions), mapper.expressions(results), mapper.expression(otherwise));
        }
    }

    /** A plain {@code *}, or {@code t.*} if the qualifier is not empty. */
    record Star(String qualifier) implements Expression {}

    /** {@code expression AS alias}. */
    record Named(Expression expression, String alias) implements Expression {
        @Override
        public Named mapChildren(Mapper mapper) {
            return new Named(mapper.expression(expression), alias);
        }
    }

    /** SQL text generated by Galena. It is printed unchanged, in parentheses. */
    record Verbatim(String sql) implements Expression {}

    /** Anything else: windows, subqueries, lambdas and so on. */
    record Other(OpaqueSyntax syntax) implements Expression {
        @Override
        public Other mapChildren(Mapper mapper) {
            return new Other(syntax.map(mapper));
        }
    }
}
