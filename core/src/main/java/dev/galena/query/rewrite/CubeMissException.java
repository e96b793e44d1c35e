package dev.galena.query.rewrite;

import dev.galena.query.QueryPlan;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A miss: a cube cannot serve a block. The message is the reason that {@code explain} shows. */
public final class CubeMissException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String advice;
    private final Set<String> tables;

    public CubeMissException(String reason) {
        this(reason, "", Set.of());
    }

    /**
     * A miss that a change to the model would remove.
     *
     * @param tables the ids of the tables whose columns the cube lacks
     */
    CubeMissException(String reason, String advice, Set<String> tables) {
        super(reason, null, false, false);
        this.advice = advice;
        this.tables = tables;
    }

    public Set<String> tables() {
        return tables;
    }

    public Optional<String> advice() {
        return Optional.of(advice).filter(text -> !text.isEmpty());
    }

    public QueryPlan.Block toPlanBlock() {
        return new QueryPlan.Block(
                Optional.empty(),
                new QueryPlan.Needs(List.of(), false, false),
                List.of(),
                false,
                List.of(),
                List.of(),
                0,
                Optional.of(String.valueOf(getMessage())),
                advice());
    }
}
