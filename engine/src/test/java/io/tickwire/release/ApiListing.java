package io.tickwire.release;

import static java.util.stream.Collectors.joining;

import io.tickwire.Setting;
import java.io.IOException;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Describes a module's public API as facts that a program may rely on, one to a line. They are worded so that a
 * compatible change only adds lines, and a break removes one.
 */
public final class ApiListing {
    /** One more abstract method in these breaks users' classes, and one fewer breaks their lambdas. */
    private static final Set<String> IMPLEMENTED_BY_USERS = Set.of(
            "io.tickwire.Handler",
            "io.tickwire.load.Dialer",
            "io.tickwire.load.LoadBot",
            "io.tickwire.load.Scenario",
            "io.tickwire.transfer.PacketSender",
            "io.tickwire.transfer.TransferListener",
            "io.tickwire.unconnected.UnconnectedHandler");

    private static final Set<String> OF_EVERY_OBJECT = Set.of("equals", "hashCode", "toString");

    private ApiListing() {}

    /** Prints the listing of the module that holds the named class. */
    public static void main(String[] args) throws ReflectiveOperationException, IOException, URISyntaxException {
        ofModuleWith(Class.forName(args[0])).forEach(System.out::println);
    }

    /** Lists the public types in the directory of classes that {@code member} came from. */
    public static SortedSet<String> ofModuleWith(Class<?> member)
            throws ReflectiveOperationException, IOException, URISyntaxException {
        Path classes = Path.of(
                member.getProtectionDomain().getCodeSource().getLocation().toURI());
        SortedSet<String> facts = new TreeSet<>();
        try (Stream<Path> files = Files.walk(classes)) {
            for (Path file : files.toList()) {
                String name = classes.relativize(file).toString().replaceAll("[/\\\\]", ".");
                if (name.endsWith(".class") && !name.contains(".internal.")) {
                    facts.addAll(of(Class.forName(name.replaceFirst("\\.class$", ""), false, member.getClassLoader())));
                }
            }
        }
        return facts;
    }

    private static Set<String> of(Class<?> type) throws IllegalAccessException {
        return of(type, IMPLEMENTED_BY_USERS.contains(type.getName()));
    }

    static Set<String> of(Class<?> type, boolean implementedByUsers) throws IllegalAccessException {
        if (!isPublished(type)) {
            return Set.of();
        }
        Set<String> facts = new TreeSet<>();
        facts.add("is " + (type.isInterface() ? "an interface " : "a class ") + variables(type.getTypeParameters()));
        addSupertypes(type, facts);
        for (Field field : type.getFields()) {
            facts.add("has " + scope(field.getModifiers())
                    + field.getGenericType().getTypeName() + " " + field.getName());
            if (Modifier.isStatic(field.getModifiers()) && field.getType() == Setting.class) {
                facts.add("calls " + field.getName() + " \"" + ((Setting<?>) field.get(null)).name() + "\"");
            }
        }
        if (!Modifier.isAbstract(type.getModifiers())) {
            Stream.of(type.getConstructors()).forEach(constructor -> facts.add("has new" + parameters(constructor)));
        }
        Stream.of(type.getMethods())
                .filter(method -> isOurs(method.getDeclaringClass()) && !isPromisedByALibrary(type, method))
                .filter(method -> !OF_EVERY_OBJECT.contains(method.getName()))
                .forEach(method -> facts.add("has " + signature(method)));
        if (implementedByUsers && !type.isSealed()) {
            facts.add(Stream.of(type.getMethods())
                    .filter(method -> Modifier.isAbstract(method.getModifiers()))
                    .map(ApiListing::signature)
                    .sorted()
                    .collect(joining("; ", "is implemented by writing ", "")));
        }
        Set<String> lines = new TreeSet<>();
        facts.forEach(fact -> lines.add(shorten(type.getName() + " " + fact.strip())));
        return lines;
    }

    private static boolean isPublished(Class<?> type) {
        return Modifier.isPublic(type.getModifiers())
                && !type.getName().contains(".internal.")
                && (type.getEnclosingClass() == null || isPublished(type.getEnclosingClass()));
    }

    private static boolean isOurs(Class<?> type) {
        return type.getName().startsWith("io.tickwire.");
    }

    /** A class keeps the methods of the library class that it extends, whether it overrides them or not. */
    private static boolean isPromisedByALibrary(Class<?> type, Method method) {
        return Stream.<Class<?>>iterate(type, Objects::nonNull, Class::getSuperclass)
                .filter(supertype -> !isOurs(supertype))
                .flatMap(supertype -> Stream.of(supertype.getMethods()))
                .anyMatch(inherited -> signature(inherited).equals(signature(method)));
    }

    private static void addSupertypes(Class<?> type, Set<String> facts) {
        if (type.getSuperclass() != null && type.getSuperclass() != Object.class) {
            addSupertype(type.getSuperclass(), type.getGenericSuperclass(), facts);
        }
        for (int i = 0; i < type.getInterfaces().length; i++) {
            addSupertype(type.getInterfaces()[i], type.getGenericInterfaces()[i], facts);
        }
    }

    /** The JDK's or a library's own hierarchy is left out, as it differs between its versions. */
    private static void addSupertype(Class<?> supertype, Type generic, Set<String> facts) {
        if (isPublished(supertype)) {
            facts.add("extends " + generic.getTypeName());
        }
        if (isOurs(supertype)) {
            addSupertypes(supertype, facts);
        }
    }

    private static String signature(Method method) {
        return scope(method.getModifiers()) + variables(method.getTypeParameters())
                + method.getGenericReturnType().getTypeName() + " " + method.getName() + parameters(method);
    }

    private static String scope(int modifiers) {
        return Modifier.isStatic(modifiers) ? "static " : "";
    }

    private static String variables(TypeVariable<?>[] variables) {
        return variables.length == 0
                ? ""
                : Stream.of(variables)
                        .map(variable -> variable.getName() + " extends " + names(Stream.of(variable.getBounds())))
                        .collect(joining(", ", "<", "> "))
                        .replace(" extends java.lang.Object", "");
    }

    private static String parameters(Executable executable) {
        String list = names(Stream.of(executable.getGenericParameterTypes()));
        String checked = names(Stream.of(executable.getExceptionTypes())
                .filter(thrown -> !RuntimeException.class.isAssignableFrom(thrown)));
        return "(" + (executable.isVarArgs() ? list.replaceFirst("\\[]$", "...") : list) + ")"
                + (checked.isEmpty() ? "" : " throws " + checked);
    }

    private static String names(Stream<? extends Type> types) {
        return types.map(Type::getTypeName).collect(joining(", "));
    }

    private static String shorten(String line) {
        return line.replaceAll("\\b(io\\.tickwire|java\\.lang)\\.", "");
    }
}
