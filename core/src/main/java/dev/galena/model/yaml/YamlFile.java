package dev.galena.model.yaml;

import dev.galena.model.Model;
import dev.galena.model.YamlPosition;
import dev.galena.sql.GalenaException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.CollectionEndEvent;
import org.snakeyaml.engine.v2.events.CollectionStartEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.ScalarEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/** Parses a YAML file within limits of size and depth, and reports each error with its line. */
final class YamlFile {
    private static final int MAX_BYTES = 1 << 20;
    private static final int MAX_DEPTH = 20;
    private static final long MAX_EXPANDED_SIZE = 4L * MAX_BYTES;

    /**
     * Matches common results of pasting: a code fence, or a Unicode look-alike of a space or colon next to a line's
     * key.
     */
    private static final Pattern PASTE_ARTIFACT = Pattern.compile("```| *+[\\p{L}\\w-]*+:?([\u00A0\u3000：])");

    private static final LoadSettings SETTINGS = LoadSettings.builder()
            .setSchema(new CoreSchema())
            .setBufferSize(MAX_BYTES)
            .setMaxAliasesForCollections(Integer.MAX_VALUE)
            .build();

    private YamlFile() {}

    static YamlValue parse(Path file, String text) {
        YamlPosition top = new YamlPosition(file, 1);
        try {
            checkBounds(file, text);
            return new Compose(SETTINGS)
                    .composeString(text)
                    .map(node -> new YamlValue(file, Model.FILE_NAME, node))
                    .orElseThrow(() -> top.error("The file is empty. It needs at least \"tables\"."));
        } catch (MarkedYamlEngineException fault) {
            throw syntaxError(file, text, fault);
        } catch (ReaderException fault) {
            long breaks = text.codePoints()
                    .limit(fault.getPosition())
                    .filter(character -> character == '\n')
                    .count();
            throw new YamlPosition(file, (int) breaks + 1)
                    .error(String.format(
                            Locale.ROOT,
                            "YAML does not allow the character U+%04X. Write it as an escape in double quotes, such"
                                    + " as \"\\x01\", and save the file as UTF-8.",
                            fault.getCodePoint()));
        } catch (YamlEngineException fault) {
            throw top.error("This is not valid YAML: " + fault.getMessage());
        }
    }

    static YamlPosition position(Path file, Optional<Mark> mark) {
        return new YamlPosition(file, mark.map(Mark::getLine).orElse(0) + 1);
    }

    static String readText(Path file) {
        YamlPosition top = new YamlPosition(file, 1);
        try {
            if (Files.size(top.file()) > MAX_BYTES) {
                throw top.error("The file is larger than 1 MiB, the limit for a model.");
            }
            return Files.readString(top.file());
        } catch (CharacterCodingException fault) {
            throw top.error("The file is not UTF-8 text. Save it as UTF-8.");
        } catch (IOException fault) {
            throw top.error("The file cannot be read: " + fault);
        }
    }

    /**
     * Checks the limits before the tree is built, because building it recurses, and aliases can expand it
     * exponentially.
     */
    private static void checkBounds(Path file, String text) {
        record Open(Optional<Anchor> anchor, long sizeBefore) {}
        Deque<Open> open = new ArrayDeque<>();
        Map<Anchor, Long> sizes = new HashMap<>();
        long size = 0;
        for (Event event : new Parse(SETTINGS).parseString(text)) {
            YamlPosition position = position(file, event.getStartMark());
            if (event instanceof CollectionStartEvent start) {
                start.getAnchor().ifPresent(sizes::remove);
                open.push(new Open(start.getAnchor(), size++));
            } else if (event instanceof CollectionEndEvent) {
                Open closed = open.pop();
                long expanded = size - closed.sizeBefore();
                closed.anchor().ifPresent(anchor -> sizes.put(anchor, expanded));
            } else if (event instanceof ScalarEvent scalar) {
                long expanded = scalar.getValue().length() + 1L;
                scalar.getAnchor().ifPresent(anchor -> sizes.put(anchor, expanded));
                size += expanded;
            } else if (event instanceof AliasEvent alias) {
                Long expanded = sizes.get(alias.getAlias());
                if (expanded == null) {
                    throw position.error("*" + alias.getAlias().getValue() + " is read as a YAML alias, but no"
                            + " value before it has that anchor. Put text that starts with * in quotes.");
                }
                size += expanded;
            }
            if (open.size() > MAX_DEPTH) {
                throw position.error("Values are nested more than " + MAX_DEPTH + " deep.");
            }
            if (size > MAX_EXPANDED_SIZE) {
                throw position.error("Aliases expand the model past its limit of 4 MiB.");
            }
        }
    }

    private static GalenaException syntaxError(Path file, String text, MarkedYamlEngineException fault) {
        YamlPosition position = position(file, fault.getProblemMark());
        YamlPosition start = position(file, fault.getContextMark().or(fault::getProblemMark));
        List<String> lines = text.lines().limit(position.line()).toList();
        for (int line = lines.size(); line > 0; line--) {
            Matcher pasted = PASTE_ARTIFACT.matcher(lines.get(line - 1));
            if (pasted.lookingAt()) {
                return new YamlPosition(file, line)
                        .error(
                                pasted.group(1) == null
                                        ? "This is a code fence, not YAML. Remove the lines that start with ```."
                                        : String.format(
                                                Locale.ROOT,
                                                "This line has U+%04X, which looks like a space or a colon but is none to YAML. Type it again.",
                                                pasted.group(1).codePointAt(0)));
            }
        }
        String context = start.equals(position) ? "" : " (" + fault.getContext() + " from line " + start.line() + ")";
        String advice = fault.getProblem().contains("TAB")
                ? "Indent with spaces."
                : !lines.isEmpty() && lines.get(lines.size() - 1).matches("[^\"']*\\$\\{.*")
                        ? "Put a value that holds ${NAME} in quotes."
                        : "Check the indentation, and put a whole value in quotes if it holds \": \" or starts with a quote"
                                + " or a sign such as * or %.";
        return position.error("This is not valid YAML: " + fault.getProblem() + context + ". " + advice);
    }
}
