/** Gives the statements that arrive through Kylin's API the meaning that they have in Kylin. Start at {@code KylinTranslator}. */
@NullMarked
package dev.galena.query.kylin;

import org.jspecify.annotations.NullMarked;
