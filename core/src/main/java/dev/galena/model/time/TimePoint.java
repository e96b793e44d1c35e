package dev.galena.model.time;

import java.util.List;
import java.util.Optional;

/**
 * One combination of the values of a {@link TimeSpec}'s keys that occurs in the rows. Values are cast to VARCHAR, and
 * absent for NULL.
 *
 * @param least the earliest {@link TimeSpec#instant} of those rows, if the spec has one
 */
public record TimePoint(List<Optional<String>> keys, Optional<String> least, Optional<String> greatest) {}
