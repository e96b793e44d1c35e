package dev.galena.model.time;

import java.util.List;
import java.util.Optional;

/**
 * The rows that have one combination of a {@link TimeSpec}'s keys. Values are cast to VARCHAR, and absent for NULL.
 *
 * @param least the least instant among them, if the probe has one
 */
public record TimePoint(List<Optional<String>> keys, Optional<String> least, Optional<String> greatest) {}
