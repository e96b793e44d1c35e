package dev.galena.server.console;

import com.sun.source.tree.AnnotationTree;
import com.sun.source.tree.BinaryTree;
import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ConditionalExpressionTree;
import com.sun.source.tree.IdentifierTree;
import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MemberSelectTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.NewClassTree;
import com.sun.source.tree.ParenthesizedTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreeScanner;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

/** Finds the strings that Java sources can make, with {@link #VALUE} for each part that is not a literal. */
final class SourceStrings extends TreeScanner<Void, Void> {
    static final String VALUE = "{}";

    /** Exceptions that report a bug, or that Galena catches itself. */
    private static final Pattern INTERNAL_EXCEPTION = Pattern.compile("Illegal\\w+|AssertionError|DateTimeException");

    /** Calls whose arguments are logged or searched for, and so never shown. */
    private static final Pattern INTERNAL_CALL =
            Pattern.compile("(?s)LOG\\.log|Pattern\\.compile|.*\\.(matches|contains|startsWith|replaceAll)");

    private static final Pattern FORMAT_SPECIFIER = Pattern.compile("%[,\\d]*[dsX]");

    private final Map<String, Tree> constants = new HashMap<>();
    private final List<String> strings = new ArrayList<>();

    private SourceStrings() {}

    static Map<Path, List<String>> read(List<Path> files) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager manager = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8)) {
            JavacTask task = (JavacTask) compiler.getTask(
                    null, manager, null, List.of("-proc:none"), null, manager.getJavaFileObjectsFromPaths(files));
            Map<Path, List<String>> found = new LinkedHashMap<>();
            for (CompilationUnitTree unit : task.parse()) {
                SourceStrings scanner = new SourceStrings();
                scanner.scan(unit, null);
                found.put(Path.of(unit.getSourceFile().toUri()), scanner.strings);
            }
            return found;
        }
    }

    @Override
    public Void scan(Tree tree, Void unused) {
        if (isText(tree)) {
            for (String text : alternatives(tree)) {
                strings.add(FORMAT_SPECIFIER.matcher(text).replaceAll(VALUE));
            }
            return null;
        }
        return isInternal(tree) ? null : super.scan(tree, null);
    }

    /**
     * A private constant is read where it is used, since it may be only a part of a sentence. An enum's constants appear
     * in messages as words.
     */
    @Override
    public Void visitClass(ClassTree type, Void unused) {
        List<Tree> others = new ArrayList<>();
        for (Tree member : type.getMembers()) {
            if (member instanceof VariableTree field
                    && field.getModifiers().getFlags().containsAll(List.of(Modifier.PRIVATE, Modifier.STATIC))
                    && isText(field.getInitializer())) {
                constants.put(field.getName().toString(), field.getInitializer());
            } else {
                others.add(member);
            }
            if (type.getKind() == Tree.Kind.ENUM && member instanceof VariableTree constant) {
                strings.add(constant.getName().toString().toLowerCase(Locale.ROOT));
            }
        }
        return scan(others, null);
    }

    private static boolean isInternal(Tree tree) {
        if (tree instanceof MethodInvocationTree call && call.getMethodSelect() instanceof MemberSelectTree method) {
            return INTERNAL_CALL.matcher(method.toString()).matches();
        }
        return tree instanceof AnnotationTree
                || (tree instanceof NewClassTree creation
                        && INTERNAL_EXCEPTION
                                .matcher(creation.getIdentifier().toString())
                                .matches());
    }

    private boolean isText(Tree tree) {
        if (tree instanceof BinaryTree sum && sum.getKind() == Tree.Kind.PLUS) {
            return isText(sum.getLeftOperand()) || isText(sum.getRightOperand());
        }
        if (tree instanceof ConditionalExpressionTree choice) {
            return isText(choice.getTrueExpression()) || isText(choice.getFalseExpression());
        }
        if (tree instanceof ParenthesizedTree parentheses) {
            return isText(parentheses.getExpression());
        }
        return (tree instanceof IdentifierTree name && constants.containsKey(name.toString()))
                || (tree instanceof LiteralTree literal && literal.getValue() instanceof String);
    }

    /** One string for each way through the expression's conditionals. */
    private List<String> alternatives(Tree tree) {
        if (!isText(tree)) {
            scan(tree, null);
            return List.of(VALUE);
        }
        if (tree instanceof BinaryTree sum) {
            List<String> starts = alternatives(sum.getLeftOperand());
            List<String> ends = alternatives(sum.getRightOperand());
            return starts.stream()
                    .flatMap(start -> ends.stream().map(end -> start + end))
                    .toList();
        }
        if (tree instanceof ConditionalExpressionTree choice) {
            return Stream.of(choice.getTrueExpression(), choice.getFalseExpression())
                    .flatMap(branch -> alternatives(branch).stream())
                    .toList();
        }
        if (tree instanceof ParenthesizedTree parentheses) {
            return alternatives(parentheses.getExpression());
        }
        return tree instanceof LiteralTree literal
                ? List.of((String) literal.getValue())
                : alternatives(constants.get(tree.toString()));
    }
}
