package dev.galena.segment;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.galena.catalog.StoredFile;
import dev.galena.engine.RowHash;
import dev.galena.engine.Session;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.GlobalDictionary;
import dev.galena.sql.Sql;
import dev.galena.sql.SqlType;
import dev.galena.storage.LocalFiles;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;

/**
 * A hash index of one dictionary file, which finds a few values without reading the others. It is a file in the cache,
 * and is written on first use. Only the cube's writer may use it.
 *
 * <p>The file begins with a slot for each bucket: the offset, length and checksum of its text. A text is a run of
 * {@code ,value:number}, with each value in Base64. Every bucket that is read is checked, so a damaged or half-written
 * index is noticed, and written again.
 */
final class DictionaryIndex {
    private static final int ENTRIES_PER_BUCKET = 16;
    private static final int SLOT_BYTES = Long.BYTES + 2 * Integer.BYTES;

    /** How many buckets are held in memory while the index is written. */
    private static final int PAGE_BUCKETS = 16_384;

    private static final String ENCODED = "to_base64(encode(value))";
    private static final String TABLE = "galena_index";

    private final BuildContext buildContext;
    private final StoredFile dictionaryFile;
    private final Path path;
    private final long buckets;

    /** A value to look up: its Base64, and its hash. */
    record Key(String encoded, long hash) {}

    DictionaryIndex(BuildContext buildContext, StoredFile dictionaryFile) {
        this.buildContext = buildContext;
        this.dictionaryFile = dictionaryFile;
        path = buildContext
                .workspace()
                .warehouse()
                .indexFolder(buildContext.status().cube().name())
                .resolve(dictionaryFile.folder());
        buckets = dictionaryFile.rows() / ENTRIES_PER_BUCKET + 1;
    }

    /** Runs a query for distinct values, and returns them as keys. */
    static List<Key> keysOf(BuildContext buildContext, SqlWithFiles values) {
        try (Session session = buildContext.session()) {
            return session.list(
                    "SELECT " + ENCODED + ", " + hash(buildContext) + " FROM (" + session.declare(values) + ")",
                    row -> new Key(row.getString(1), row.getLong(2)));
        }
    }

    /** A query for the {@code value} and {@code number} of some entries that {@link #find} returned. */
    static SqlWithFiles entriesQuery(Map<Key, Long> entries) {
        String list = entries.entrySet().stream()
                .map(entry -> entry.getKey().encoded() + ":" + entry.getValue())
                .collect(Collectors.joining(","));
        return SqlWithFiles.of("SELECT decode(from_base64(split_part(entry, ':', 1))) AS value,"
                + " CAST(split_part(entry, ':', 2) AS BIGINT) AS number FROM unnest(string_split("
                + Sql.text(list) + ", ',')) AS entries(entry) WHERE entry <> ''");
    }

    private static String hash(BuildContext buildContext) {
        String hash =
                buildContext.workspace().engine().rowHash().of(List.of(new RowHash.Value("value", SqlType.VARCHAR)));
        return Sql.cast(hash + " & " + Long.MAX_VALUE, SqlType.BIGINT);
    }

    /** The number of each of these values that the dictionary file holds. */
    Map<Key, Long> find(List<Key> keys) {
        try {
            Optional<Map<Key, Long>> found = Files.exists(path) ? read(keys) : Optional.empty();
            if (found.isPresent()) {
                return found.get();
            }
            write();
            return read(keys).orElseThrow(() -> new IOException("it does not hold what was written"));
        } catch (IOException fault) {
            throw LocalFiles.failure("write", path, fault);
        }
    }

    /** Absent if the index is damaged. */
    private Optional<Map<Key, Long>> read(List<Key> keys) throws IOException {
        Map<Key, Long> found = new HashMap<>();
        try (FileChannel file = FileChannel.open(path)) {
            long size = file.size();
            for (Key key : keys) {
                Optional<String> text = readBucket(file, size, key.hash() % buckets);
                if (text.isEmpty()) {
                    return Optional.empty();
                }
                String entries = text.get() + ",";
                String prefix = "," + key.encoded() + ":";
                int start = entries.indexOf(prefix);
                if (start >= 0) {
                    found.put(
                            key, Long.parseLong(entries, start + prefix.length(), entries.indexOf(',', start + 1), 10));
                }
            }
        }
        return Optional.of(found);
    }

    private Optional<String> readBucket(FileChannel file, long size, long bucket) throws IOException {
        ByteBuffer slot = ByteBuffer.allocate(SLOT_BYTES);
        file.read(slot, bucket * SLOT_BYTES);
        long offset = slot.getLong(0);
        int length = slot.getInt(Long.BYTES);
        if (offset <= 0 || length < 0 || offset > size - length) {
            return Optional.empty();
        }
        byte[] text = new byte[length];
        file.read(ByteBuffer.wrap(text), offset);
        return checksum(bucket, text) == slot.getInt(Long.BYTES + Integer.BYTES)
                ? Optional.of(new String(text, US_ASCII))
                : Optional.empty();
    }

    /** It covers the bucket's number and the dictionary file's checksum, so that no other bucket passes for it. */
    private int checksum(long bucket, byte[] text) {
        CRC32C checksum = new CRC32C();
        checksum.update((dictionaryFile.checksum() + bucket).getBytes(US_ASCII));
        checksum.update(text);
        return (int) checksum.getValue();
    }

    private void write() throws IOException {
        Files.createDirectories(Objects.requireNonNull(path.getParent()));
        try (Session session = buildContext.session();
                RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            String entries = session.declare(GlobalDictionary.entriesQuery(List.of(buildContext.path(dictionaryFile))));
            session.materialize(
                    TABLE,
                    "SELECT " + hash(buildContext) + " % " + buckets + " AS bucket, value, number FROM (" + entries
                            + ") ORDER BY bucket");
            file.setLength(buckets * SLOT_BYTES);
            for (long first = 0; first < buckets; first += PAGE_BUCKETS) {
                writePage(session, file, first, (int) Math.min(PAGE_BUCKETS, buckets - first));
            }
        }
    }

    private void writePage(Session session, RandomAccessFile file, long first, int count) throws IOException {
        String[] texts = new String[count];
        Arrays.fill(texts, "");
        session.forEach(
                "SELECT bucket - " + first + ", string_agg(',' || " + ENCODED + " || ':' || number, '') FROM " + TABLE
                        + " WHERE bucket BETWEEN " + first + " AND " + (first + count - 1) + " GROUP BY bucket",
                row -> texts[row.getInt(1)] = row.getString(2));
        long end = file.length();
        ByteBuffer slots = ByteBuffer.allocate(count * SLOT_BYTES);
        ByteArrayOutputStream page = new ByteArrayOutputStream();
        for (int i = 0; i < count; i++) {
            byte[] text = texts[i].getBytes(US_ASCII);
            slots.putLong(end + page.size()).putInt(text.length).putInt(checksum(first + i, text));
            page.writeBytes(text);
        }
        file.seek(end);
        file.write(page.toByteArray());
        file.seek(first * SLOT_BYTES);
        file.write(slots.array());
    }
}
