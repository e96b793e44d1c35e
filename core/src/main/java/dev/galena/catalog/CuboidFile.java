package dev.galena.catalog;

import java.io.Serializable;
import java.util.Set;

/** The Parquet file of one cuboid, and the names of its columns. */
public record CuboidFile(Set<String> columns, StoredFile file) implements Serializable {}
