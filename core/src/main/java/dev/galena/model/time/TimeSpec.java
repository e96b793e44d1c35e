package dev.galena.model.time;

import dev.galena.sql.Expression;
import java.util.List;
import java.util.Optional;

/**
 * Tells a source how to assign the fact table's rows to periods. Its expressions use the unqualified names of columns
 * that are not computed.
 *
 * @param period gives a row's period, as an INTEGER that is never NULL
 * @param keys the time values that cuboids store; rows with equal keys are in one period
 * @param instant the timestamp, if it varies among rows with equal keys
 */
public record TimeSpec(Expression period, List<Expression> keys, Optional<Expression> instant) {}
