package dev.galena.source;

import java.util.Optional;

/** Attached as the cause of an error that one of a table's {@code csv} settings would resolve. */
public final class MissingCsvSetting extends Exception {
    private static final long serialVersionUID = 1L;

    private final String likelyValue;

    /** For a setting whose value only the file's owner can know. */
    public MissingCsvSetting(String key) {
        this(key, "");
    }

    public MissingCsvSetting(String key, String likelyValue) {
        super(key, null, false, false);
        this.likelyValue = likelyValue;
    }

    public String key() {
        return String.valueOf(getMessage());
    }

    /** The value that the file itself suggests. */
    public Optional<String> likelyValue() {
        return Optional.of(likelyValue).filter(value -> !value.isEmpty());
    }
}
