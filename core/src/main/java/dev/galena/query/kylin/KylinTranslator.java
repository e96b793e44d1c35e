package dev.galena.query.kylin;

import dev.galena.query.ClientDialect;
import dev.galena.sql.Dialect;
import dev.galena.sql.Expression;
import dev.galena.sql.Node;
import dev.galena.sql.Query;

/** Translates a statement from Kylin's meaning to DuckDB's. */
public final class KylinTranslator {
    private KylinTranslator() {}

    /** Leaves the statements of other clients as they are. */
    public static Query translate(Query query, ClientDialect client, Dialect dialect) {
        return client.kind() != ClientDialect.Kind.KYLIN
                ? query
                : Node.Mapper.bottomUp(node -> node instanceof Expression.Call call
                                        && call.name().equals("dayofweek")
                                ? dialect.template("$1 + 1", call)
                                : node)
                        .query(query);
    }
}
