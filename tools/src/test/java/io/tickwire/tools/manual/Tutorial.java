package io.tickwire.tools.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Writes the listings of docs/tutorial.md to their files, as its reader does. It needs only the JDK, so that scripts
 * can run this source file, with the page and a directory as its arguments.
 */
final class Tutorial {
    private static final Pattern LISTING =
            Pattern.compile("```\\w+\n(?://|<!--) (in )?(\\S+)(?: -->)?\n(.*?)```", Pattern.DOTALL);

    private Tutorial() {}

    public static void main(String[] args) throws IOException {
        write(Files.readString(Path.of(args[0])), Path.of(args[1]));
    }

    static void write(String text, Path project) throws IOException {
        for (MatchResult listing : LISTING.matcher(text).results().toList()) {
            Path file = project.resolve(listing.group(2));
            Files.createDirectories(file.getParent());
            boolean isEdit = listing.group(1) != null;
            Files.writeString(file, isEdit ? edit(Files.readString(file), listing.group(3)) : listing.group(3));
        }
    }

    /**
     * Blank lines separate the members. Each replaces the method with the same signature, or goes at the class's end.
     */
    private static String edit(String source, String members) {
        String edited = source;
        for (String member : members.split("\n\n")) {
            String signature = member.lines().findFirst().orElseThrow();
            edited = edited.replaceFirst("(?s)    " + Pattern.quote(signature) + "(}|\n.*?\n    })\n", "");
            edited = edited.substring(0, edited.lastIndexOf('}')) + "\n" + member.indent(4) + "}\n";
        }
        return edited;
    }
}
