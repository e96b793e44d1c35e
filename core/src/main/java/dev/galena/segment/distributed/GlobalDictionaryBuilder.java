package dev.galena.segment.distributed;

import dev.galena.catalog.StoredFile;
import dev.galena.catalog.Warehouse;
import dev.galena.engine.Engine;
import dev.galena.engine.SqlWithFiles;
import dev.galena.measure.GlobalDictionary;
import dev.galena.measure.StoredParquet;
import dev.galena.segment.BuildContext;
import dev.galena.segment.BuildTask;
import dev.galena.segment.DictionaryShard;
import dev.galena.segment.DictionaryWriter;
import dev.galena.sql.Field;
import dev.galena.sql.SqlType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Numbers the values of many pieces at once, with no task holding more than a shard of the dictionary. The pieces have
 * split their values by shard; each shard looks its own up and ranks the new ones; the ranks then become numbers.
 */
final class GlobalDictionaryBuilder {
    private static final int MOST_SHARDS = 256;
    /** Few cubes have more distinct values, however many rows they have. */
    private static final long MOST_NEW_VALUES = 1_000_000_000;

    private static final String VALUES = "galena_values_";
    private static final String FOUND = "galena_found";

    private final BuildContext buildContext;
    private final DictionaryWriter dictionaryWriter;
    private final GlobalDictionary dictionary;
    private final List<DictionaryShard> shards;
    private final Map<BuildSplit, List<StoredFile>> values = new LinkedHashMap<>();
    private final Map<BuildSplit, List<SqlWithFiles>> lookUps = new HashMap<>();
    private final List<StoredFile> spent = new ArrayList<>();

    GlobalDictionaryBuilder(
            BuildContext buildContext,
            DictionaryWriter dictionaryWriter,
            GlobalDictionary dictionary,
            long rows,
            long rowsPerTask) {
        this.buildContext = buildContext;
        this.dictionaryWriter = dictionaryWriter;
        this.dictionary = dictionary;
        long wanted = (dictionaryWriter.size(dictionary) + Math.min(rows, MOST_NEW_VALUES)) / rowsPerTask;
        shards = DictionaryShard.all(Integer.highestOneBit((int) Math.max(1, Math.min(MOST_SHARDS, wanted))));
    }

    GlobalDictionary dictionary() {
        return dictionary;
    }

    /** Fills the table from which {@link #splitting} copies. */
    BuildTask.Step collecting(BuildSplit buildSplit) {
        return new BuildTask.Step(
                VALUES + dictionary.id(),
                buildSplit
                        .values(dictionary)
                        .map(select -> "SELECT value, " + DictionaryShard.numberOf("value", shards.size())
                                + " AS shard FROM (" + select + ")"));
    }

    List<BuildTask.Copy> splitting() {
        String folder = Warehouse.newId();
        return shards.stream()
                .map(shard -> new BuildTask.Copy(
                        folder,
                        "values-" + shard.number() + ".parquet",
                        SqlWithFiles.of(
                                "SELECT value FROM " + VALUES + dictionary.id() + " WHERE shard = " + shard.number())))
                .toList();
    }

    /** Takes the files that {@link #splitting} has made of a piece's values. */
    void add(BuildSplit buildSplit, Iterator<StoredFile> files) {
        List<StoredFile> own = shards.stream().map(shard -> files.next()).toList();
        values.put(buildSplit, own);
        spent.addAll(own);
    }

    /** Adds the new values to the dictionary, and writes for each piece the numbers of its own. */
    void number() {
        List<DictionaryShard> used =
                shards.stream().filter(shard -> !piecesIn(shard).isEmpty()).toList();
        List<BuildTask.Output> outputs =
                buildContext.runAll(used.stream().map(this::lookingUp).toList());
        long next = dictionaryWriter.reserve(
                dictionary,
                outputs.stream()
                        .mapToLong(output -> output.copies().get(0).rows())
                        .sum());
        List<BuildTask> entries = new ArrayList<>();
        for (int i = 0; i < used.size(); i++) {
            Iterator<StoredFile> files = outputs.get(i).copies().iterator();
            StoredFile fresh = files.next();
            String numbered = "SELECT value, CASE WHEN number < 0 THEN " + (next - 1)
                    + " - number ELSE number END AS number FROM ";
            if (fresh.rows() > 0) {
                entries.add(BuildTask.copying(
                        List.of(),
                        List.of(DictionaryWriter.entries(
                                used.get(i), read(List.of(fresh)).map(numbered::concat))),
                        false));
            }
            for (BuildSplit buildSplit : piecesIn(used.get(i))) {
                lookUps.computeIfAbsent(buildSplit, key -> new ArrayList<>())
                        .add(read(List.of(files.next())).map(numbered::concat));
            }
            next += fresh.rows();
            spent.add(fresh);
        }
        dictionaryWriter.append(
                dictionary,
                buildContext.runAll(entries).stream()
                        .map(output -> output.copies().get(0))
                        .toList());
    }

    private List<BuildSplit> piecesIn(DictionaryShard shard) {
        return values.keySet().stream()
                .filter(buildSplit -> valuesOf(buildSplit, shard).rows() > 0)
                .toList();
    }

    private StoredFile valuesOf(BuildSplit buildSplit, DictionaryShard shard) {
        return Objects.requireNonNull(values.get(buildSplit)).get(shard.number());
    }

    /** New values get the ranks -1, -2 and so on. Its copies are those, and then each piece's values. */
    private BuildTask lookingUp(DictionaryShard shard) {
        List<StoredFile> inputs = piecesIn(shard).stream()
                .map(buildSplit -> valuesOf(buildSplit, shard))
                .toList();
        String folder = Warehouse.newId();
        List<BuildTask.Copy> copies = new ArrayList<>();
        copies.add(new BuildTask.Copy(
                folder, "new.parquet", SqlWithFiles.of("SELECT * FROM " + FOUND + " WHERE number < 0")));
        for (StoredFile input : inputs) {
            copies.add(new BuildTask.Copy(
                    folder,
                    "numbers-" + copies.size() + ".parquet",
                    read(List.of(input))
                            .map(file -> "SELECT * FROM " + FOUND + " SEMI JOIN " + file + " USING (value)")));
        }
        SqlWithFiles found = SqlWithFiles.compose(parts -> parts.add(GlobalDictionary.lookUp(
                GlobalDictionary.values("value", parts.add(read(inputs))),
                dictionaryWriter.paths(dictionary, shard),
                "-row_number() OVER ()")));
        return BuildTask.copying(List.of(new BuildTask.Step(FOUND, found)), copies, false);
    }

    /** A query for the {@code value} and {@code number} of each of a piece's values. */
    SqlWithFiles numbersOf(BuildSplit buildSplit) {
        List<SqlWithFiles> reads = lookUps.getOrDefault(buildSplit, List.of());
        return reads.isEmpty()
                ? SqlWithFiles.of(Engine.noRows(
                        List.of(new Field("value", SqlType.VARCHAR), new Field("number", SqlType.BIGINT))))
                : SqlWithFiles.unionAll(reads);
    }

    /** A file of each folder that is of no use once the pieces are aggregated. */
    Stream<StoredFile> spent() {
        return spent.stream();
    }

    private SqlWithFiles read(List<StoredFile> files) {
        return StoredParquet.read(files.stream().map(buildContext::path).toList());
    }
}
