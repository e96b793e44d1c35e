package dev.galena.catalog;

import java.io.Serializable;

/**
 * An immutable Parquet file.
 *
 * @param folder the folder, within its cube's, that holds it. Folders are written, committed and deleted whole.
 */
public record StoredFile(String folder, String name, long rows, long bytes, String checksum) implements Serializable {}
