package dev.galena.cluster;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.ObjectInputFilter;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.util.Set;

/** Serializes the messages between Galena's JVMs. Each is sent as its length, followed by that many bytes. */
final class MessageCodec {
    /** The JDK's packages of values and collections. Their subpackages are not included, so lambdas are refused. */
    private static final Set<String> JDK_PACKAGES = Set.of("java.lang", "java.util", "java.time");

    private MessageCodec() {}

    /** Serializing comes before any sending, so a message that cannot be serialized leaves the connection usable. */
    static byte[] encode(Object message) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream objects = new ObjectOutputStream(bytes)) {
            objects.writeObject(message);
        }
        return ByteBuffer.allocate(Integer.BYTES + bytes.size())
                .putInt(bytes.size())
                .put(bytes.toByteArray())
                .array();
    }

    /** Reads the next message. It may hold only Galena's classes, exceptions, and the JDK's values and collections. */
    static Object read(DataInputStream input) throws IOException {
        try (ObjectInputStream objects =
                new ObjectInputStream(new ByteArrayInputStream(input.readNBytes(input.readInt())))) {
            objects.setObjectInputFilter(
                    ObjectInputFilter.allowFilter(MessageCodec::isAllowed, ObjectInputFilter.Status.REJECTED));
            return objects.readObject();
        } catch (ClassNotFoundException fault) {
            throw new IOException("The two JVMs run different versions of Galena", fault);
        }
    }

    /** An array has the package of its elements, and a primitive type has {@code java.lang}. */
    private static boolean isAllowed(Class<?> type) {
        String name = type.getPackageName();
        return name.startsWith("dev.galena.") || JDK_PACKAGES.contains(name) || Throwable.class.isAssignableFrom(type);
    }
}
