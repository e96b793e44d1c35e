package dev.galena.server.postgres.session;

import dev.galena.server.postgres.wire.FrontendMessage;
import dev.galena.server.postgres.wire.PostgresException;
import java.util.ArrayList;
import java.util.List;

/**
 * Says which values are binary and which are text. An empty list means all text, a single code applies to all values,
 * and otherwise there is one code for each.
 */
record FormatCodes(List<Boolean> binary) {
    static final FormatCodes TEXT = new FormatCodes(List.of());

    static FormatCodes read(FrontendMessage message) {
        List<Boolean> binary = new ArrayList<>();
        for (int count = message.int16(); count > 0; count--) {
            int code = message.int16();
            if (code > 1) {
                throw PostgresException.violation("There is no format " + code + ".");
            }
            binary.add(code == 1);
        }
        return new FormatCodes(binary);
    }

    void requireCount(int values) {
        if (binary.size() > 1 && binary.size() != values) {
            throw PostgresException.violation(
                    "The client gave " + binary.size() + " formats for " + values + " values.");
        }
    }

    boolean isBinary(int index) {
        return !binary.isEmpty() && binary.get(binary.size() == 1 ? 0 : index);
    }
}
