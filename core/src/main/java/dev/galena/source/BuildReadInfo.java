package dev.galena.source;

import dev.galena.model.time.TimeSpec;
import java.util.Set;

/**
 * An earlier build of one period.
 *
 * @param columns the folded names of the stored columns whose values it used
 * @param revision the revision of the readers that it used; see {@link ReaderFingerprint#REVISION}
 */
public record BuildReadInfo(TimeSpec time, int period, Set<String> columns, int revision) {}
