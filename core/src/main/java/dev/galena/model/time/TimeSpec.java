package dev.galena.model.time;

import dev.galena.sql.Expression;
import java.util.List;
import java.util.Optional;

/**
 * What a cube asks about the time of its fact table's rows. Columns are unqualified names that are not computed.
 *
 * @param period gives a row's period, as an INTEGER that is never NULL
 * @param keys the time values that cuboids store; rows with equal keys are in one period
 * @param instant the timestamp, if it varies among rows with equal keys
 */
public record TimeSpec(Expression period, List<Expression> keys, Optional<Expression> instant) {}
