package dev.galena.query.postgres;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The parts that translate one statement's expressions, connected to each other. */
record Rules(
        ExpressionBuilder builder,
        Zone zone,
        LiteralTranslator literals,
        CastTranslator casts,
        CommonType common,
        ComparisonTranslator comparisons,
        ArrayTranslator arrays,
        FunctionTranslator functions) {

    /** @param postgres translates a template in PostgreSQL's SQL */
    static Rules of(
            ExpressionBuilder builder,
            Zone zone,
            Map<String, String> sessionValues,
            BiFunction<String, List<Typed>, Typed> postgres) {
        LiteralTranslator literals = new LiteralTranslator(builder, zone);
        NumericFunctions numerics = new NumericFunctions(builder);
        CastTranslator casts = new CastTranslator(builder, zone, literals, numerics);
        CommonType common = new CommonType(builder, casts, literals, numerics);
        ComparisonTranslator comparisons = new ComparisonTranslator(builder, common);
        return new Rules(
                builder,
                zone,
                literals,
                casts,
                common,
                comparisons,
                new ArrayTranslator(builder, literals, casts, common, comparisons),
                new FunctionTranslator(builder, zone, casts, common, numerics, sessionValues, postgres));
    }
}
