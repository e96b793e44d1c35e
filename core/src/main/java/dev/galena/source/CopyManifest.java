package dev.galena.source;

import dev.galena.sql.Field;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Describes the copies of one connection's tables. It is stored as JSON, and is part of the storage format.
 *
 * @param tables by their names in the database, as the model writes them
 */
public record CopyManifest(Map<String, TableCopy> tables) {
    public static final CopyManifest EMPTY = new CopyManifest(Map.of());

    /**
     * One table's copy.
     *
     * @param takenAt when the read began that last compared it with the database, as an ISO instant
     * @param definition a digest of how the columns were fetched. Checksums are comparable only while it is equal.
     * @param partitioning how rows are assigned to partitions
     * @param watermark the greatest {@code updated_at} that the read saw, as the database prints it
     * @param fetchedRows the rows that the read fetched
     */
    public record TableCopy(
            String takenAt,
            List<Field> columns,
            String definition,
            String partitioning,
            Optional<String> watermark,
            long fetchedRows,
            Map<String, Partition> partitions) {}

    /**
     * The rows of one partition, in one Parquet file.
     *
     * @param generation see {@link CopyLocation}
     * @param checksum the wrapping sum of the rows' hashes
     * @param crc the CRC-32C of the file
     */
    public record Partition(String generation, long rows, long checksum, String file, long bytes, String crc) {}
}
