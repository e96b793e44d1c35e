package dev.galena.bench.harness;

import java.util.Optional;

/**
 * An answer of Galena's, and the time from the statement's text to its last row.
 *
 * @param fromMemory empty if the protocol does not tell
 */
public record TimedAnswer(ComparableResult result, Optional<Boolean> fromMemory, long nanos) {
    public boolean isFromMemory() {
        return fromMemory.orElse(false);
    }
}
