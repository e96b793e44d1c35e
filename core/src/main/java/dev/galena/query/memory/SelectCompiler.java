package dev.galena.query.memory;

import dev.galena.model.UnsupportedSqlException;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.OpaqueSyntax;
import dev.galena.sql.Query;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Compiles the clauses of one SELECT for Java. It throws {@link UnsupportedSqlException} for what only DuckDB can run. */
final class SelectCompiler {
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,9}(\\.\\d{1,9})?");
    private static final Pattern COUNT = Pattern.compile("\\d{1,9}");
    private static final Pattern MODIFIERS = Pattern.compile("(ORDER_MODIFIER)?(LIMIT_MODIFIER)?");
    private static final Set<String> ARITHMETIC = Set.of("+", "-", "*", "/", "//");

    private final Function<Expression, Optional<VectorExpression>> inputs;
    private int size;

    /** @param inputs gives the expressions that are columns of the SELECT's input */
    SelectCompiler(Function<Expression, Optional<VectorExpression>> inputs) {
        this.inputs = inputs;
    }

    /** How many expressions it has compiled. Each takes an array as long as the input. */
    int size() {
        return size;
    }

    /**
     * @param items without their aliases
     * @param filter what applies before windows
     */
    CompiledSelect compile(Query.Select select, List<Expression> items, Optional<Expression> filter) {
        List<VectorExpression> compiled = items.stream().map(this::compile).toList();
        String kinds = select.modifiers().stream().map(OpaqueSyntax::kind).collect(Collectors.joining());
        if (!MODIFIERS.matcher(kinds).matches()) {
            throw new UnsupportedSqlException("Java sorts once, and then limits once.");
        }
        RowOrder order = RowOrder.NONE;
        int offset = 0;
        int limit = Integer.MAX_VALUE;
        for (OpaqueSyntax modifier : select.modifiers()) {
            if (modifier.kind().equals("ORDER_MODIFIER")) {
                order = RowOrder.of(
                        modifier,
                        term -> compile(term instanceof Expression.Literal ? items.get(count(term) - 1) : term));
            } else if (modifier.property("limit_type").equals("PERCENTAGE")) {
                throw new UnsupportedSqlException("Java limits only by a count.");
            } else {
                offset = modifier.child("offset").map(SelectCompiler::count).orElse(offset);
                limit = modifier.child("limit").map(SelectCompiler::count).orElse(limit);
            }
        }
        return new CompiledSelect(conditions(filter), compiled, conditions(select.qualify()), order, offset, limit);
    }

    private List<VectorExpression> conditions(Optional<Expression> clause) {
        List<VectorExpression> conditions = new ArrayList<>();
        for (Expression conjunct : clause.map(Expression::conjuncts).orElse(List.of())) {
            if (!(conjunct instanceof Expression.Operation test)
                    || !test.operator().isComparison()) {
                throw new UnsupportedSqlException("Java filters only by comparisons.");
            }
            conditions.add(
                    VectorArithmetic.compare(test.operator(), compile(test.operand(0)), compile(test.operand(1))));
        }
        return conditions;
    }

    private VectorExpression compile(Expression expression) {
        size++;
        Optional<VectorExpression> input = inputs.apply(expression);
        if (input.isPresent()) {
            return input.get();
        }
        if (expression instanceof Expression.Literal literal
                && !literal.kind().equals("STRING")
                && NUMBER.matcher(literal.text()).matches()) {
            BigDecimal number = new BigDecimal(literal.text());
            return VectorExpression.constant(
                    number.unscaledValue().longValueExact(), new VectorExpression.Exact(number.scale(), false));
        }
        if (expression instanceof Expression.Cast cast) {
            return cast(cast);
        }
        if (expression instanceof Expression.Other window
                && window.syntax().kind().equals("WINDOW")) {
            return WindowFunction.compile(window.syntax(), this::compile);
        }
        if (expression instanceof Expression.Call call) {
            List<Expression> arguments = call.arguments();
            if (call.name().equals("round")) {
                return VectorArithmetic.round(
                        compile(arguments.get(0)), arguments.size() == 1 ? 0 : count(arguments.get(1)));
            }
            if (call.name().equals("nullif")) {
                return VectorArithmetic.nullIf(compile(arguments.get(0)), compile(arguments.get(1)));
            }
            if (call.name().equals("//")
                    && arguments.size() == 2
                    && arguments.stream().allMatch(SelectCompiler::isInteger)) {
                return VectorArithmetic.divideIntegers(compile(arguments.get(0)), compile(arguments.get(1)));
            }
            if (ARITHMETIC.contains(call.name()) && arguments.size() == 2) {
                return VectorArithmetic.apply(call.name(), compile(arguments.get(0)), compile(arguments.get(1)));
            }
        }
        throw new UnsupportedSqlException("This expression is left to DuckDB.");
    }

    /** Whether the text shows that it is an integer, and not a decimal without a fraction. */
    private static boolean isInteger(Expression expression) {
        if (expression instanceof Expression.Call product) {
            return product.name().equals("*") && product.arguments().stream().allMatch(SelectCompiler::isInteger);
        }
        return (expression instanceof Expression.Cast cast && Sql.sameName(cast.type(), SqlType.HUGEINT.name()))
                || (expression instanceof Expression.Literal literal
                        && literal.kind().equals("INTEGER"));
    }

    /** Casts to DOUBLE, and those that the translation of PostgreSQL's numbers writes. */
    private VectorExpression cast(Expression.Cast cast) {
        String type = Sql.fold(cast.type());
        List<Integer> modifiers =
                cast.modifiers().stream().map(SelectCompiler::count).toList();
        boolean wideDecimal = type.equals("decimal") && modifiers.size() == 2 && modifiers.get(0) == 38;
        if (cast.operand() instanceof Expression.Call print
                && print.name().equals("printf")
                && print.arguments().size() == 2
                && print.arguments().get(0).equals(Expression.Literal.of("%.15g"))
                && (wideDecimal || type.equals("double"))) {
            return VectorArithmetic.fifteenDigits(
                    compile(print.arguments().get(1)),
                    wideDecimal ? new VectorExpression.Exact(modifiers.get(1), true) : VectorExpression.DOUBLE);
        }
        if (type.equals("double")) {
            return VectorArithmetic.toDouble(compile(cast.operand()));
        }
        if (wideDecimal || type.equals("bigint") || type.equals("hugeint")) {
            return VectorArithmetic.cast(compile(cast.operand()), wideDecimal ? modifiers.get(1) : 0);
        }
        throw new UnsupportedSqlException("This cast is left to DuckDB.");
    }

    /** The value of a literal that counts something, such as rows, digits or columns. */
    static int count(Node term) {
        if (term instanceof Expression.Literal literal
                && literal.kind().equals("INTEGER")
                && COUNT.matcher(literal.text()).matches()) {
            return Integer.parseInt(literal.text());
        }
        throw new UnsupportedSqlException("Java counts only by plain integers.");
    }
}
