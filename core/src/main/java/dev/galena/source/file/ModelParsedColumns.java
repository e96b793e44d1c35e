package dev.galena.source.file;

import dev.galena.model.CubeDefinition;
import dev.galena.model.LocatedText;
import dev.galena.model.Model;
import dev.galena.sql.Sql;
import dev.galena.sql.Token;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds the columns whose dates the model parses itself, so that they must not be inferred to be dates. */
final class ModelParsedColumns {
    private ModelParsedColumns() {}

    /**
     * The folded names of a table's columns with month names that the model parses, by a cube's time format or with
     * {@code strptime}. They stay text.
     */
    static List<String> find(Model model, String table, List<DataFile> files) {
        List<Map.Entry<String, LocatedText>> computed = model.tables().stream()
                .filter(own -> Sql.sameName(own.name(), table) || own.hasMembers())
                .flatMap(own -> own.computed().entrySet().stream())
                .toList();
        Deque<String> open = new ArrayDeque<>();
        computed.forEach(column -> open.addAll(namesInStrptime(column.getValue())));
        for (CubeDefinition cube : model.cubes()) {
            if (cube.time().format().isPresent()) {
                open.addAll(names(cube.time().column()));
            }
            Stream.of(
                            List.of(cube.from(), cube.time().column()),
                            cube.dimensions(),
                            cube.derived(),
                            cube.measures().stream()
                                    .map(CubeDefinition.MeasureEntry::sql)
                                    .toList())
                    .flatMap(List::stream)
                    .forEach(sql -> open.addAll(namesInStrptime(sql)));
        }
        Set<String> parsed = new HashSet<>();
        while (!open.isEmpty()) {
            String name = open.remove();
            if (parsed.add(name)) {
                computed.stream()
                        .filter(column -> Sql.sameName(column.getKey(), name))
                        .forEach(column -> open.addAll(names(column.getValue())));
            }
        }
        return parsed.stream()
                .filter(name -> files.stream()
                        .flatMap(file -> file.layout().columns().stream())
                        .anyMatch(column -> column.notation().hasMonthNames() && Sql.sameName(column.name(), name)))
                .toList();
    }

    private static List<String> names(LocatedText sql) {
        return Token.of(sql.value()).stream()
                .filter(Token::isName)
                .map(name -> Sql.fold(name.value()))
                .toList();
    }

    private static List<String> namesInStrptime(LocatedText sql) {
        List<String> names = new ArrayList<>();
        boolean called = false;
        int depth = 0;
        for (Token token : Token.of(sql.value())) {
            if (token.is("(") && (called || depth > 0)) {
                depth++;
            } else if (token.is(")") && depth > 0) {
                depth--;
            } else if (token.isName() && depth > 0) {
                names.add(Sql.fold(token.value()));
            }
            called = token.isName("strptime") || token.isName("try_strptime");
        }
        return names;
    }
}
