package io.tickwire;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noMethods;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.SliceAssignment;
import com.tngtech.archunit.library.dependencies.SliceIdentifier;
import io.tickwire.internal.congestion.CongestionControl;
import io.tickwire.internal.connection.Session;
import io.tickwire.internal.connection.SessionContext;
import io.tickwire.internal.path.NetworkPath;
import io.tickwire.internal.reliability.RttEstimator;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.agrona.concurrent.AgentRunner;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("io.tickwire");

    /** Each layer may use only those after it, and the packages of one layer may not form a cycle. */
    private static final List<List<String>> LAYERS = List.of(
            List.of("endpoint"),
            List.of("agent"),
            List.of("nativewire", "udt"),
            List.of("connection"),
            List.of("channel", "path"),
            List.of("reliability", "congestion", "parity"),
            List.of("handle"),
            List.of("room"),
            List.of("events"),
            List.of("stats"),
            List.of("send"),
            List.of("memory"),
            List.of("host", "files", "thread"),
            List.of("support"));

    private static final String[] WIRES = packages("nativewire", "udt");
    private static final String[] MECHANISMS = packages("channel", "path", "reliability", "congestion", "memory");
    private static final String[] BETWEEN_THREADS = packages("handle", "room", "events", "stats", "send");
    /** In a wire, only these may know a session or its handle. The rest are mechanisms. */
    private static final String COORDINATORS =
            ".*(Session|Dialing|Wire|UdtJoins|UdtTerms|StreamChannel|JoinChecks|HandshakeServer)(\\$.*)?";
    /** The only parts that may touch the machine: the real host, the polling thread's wait, and the file workers. */
    private static final String OUTER = "io\\.tickwire\\.internal\\."
            + "(system|socket|thread|files|endpoint|transfer\\.file)\\..*"
            + "|.*\\.(KeyFile|TokenJournal|Ed25519|LinkTrace|CaptureFile|CaptureWriter|CarrierTransfers)(\\$.*)?";

    private static final String ONCE_PER_CONNECTION = "divertTo|onCloseRead";

    private static String[] packages(String... names) {
        return Stream.of(names)
                .map(name -> "io.tickwire.internal." + name + "..")
                .toArray(String[]::new);
    }

    @Test
    void internalPackagesAndTheirSubpackagesFormNoCycle() {
        slices().matching("io.tickwire.internal.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void theClassesBetweenThreadsFormNoCycle() {
        SliceAssignment byClass = new SliceAssignment() {
            @Override
            public SliceIdentifier getIdentifierOf(JavaClass type) {
                return resideInAnyPackage(BETWEEN_THREADS).test(type)
                        ? SliceIdentifier.of(type.getName().replaceFirst("\\$.*", ""))
                        : SliceIdentifier.ignore();
            }

            @Override
            public String getDescription() {
                return "top-level classes";
            }
        };
        slices().assignedFrom(byClass).should().beFreeOfCycles().check(CLASSES);
    }

    @Test
    void noInternalPackageOutgrowsOneJob() {
        Map<String, Long> sizes = CLASSES.stream()
                .filter(type -> type.isTopLevelClass() && !type.getSimpleName().equals("package-info"))
                .map(JavaClass::getPackageName)
                .filter(name -> name.contains(".internal."))
                .collect(groupingBy(name -> name, counting()));
        assertThat(sizes).allSatisfy((name, size) -> assertThat(size).as(name).isLessThanOrEqualTo(25));
    }

    @Test
    void onlyTheRealHostNamesASocketPath() {
        for (String path : List.of("socket.linux", "socket.portable")) {
            noClasses()
                    .that()
                    .resideOutsideOfPackages(packages("system", path))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(path))
                    .check(CLASSES);
        }
    }

    @Test
    void eachLayerUsesOnlyThoseBelowIt() {
        for (int layer = 1; layer < LAYERS.size(); layer++) {
            String[] above =
                    LAYERS.subList(0, layer).stream().flatMap(List::stream).toArray(String[]::new);
            noClasses()
                    .that()
                    .resideInAnyPackage(packages(LAYERS.get(layer).toArray(String[]::new)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(packages(above))
                    .check(CLASSES);
        }
    }

    @Test
    void theWiresAreSiblingsThatOnlyTheEndpointNames() {
        noClasses()
                .that()
                .resideInAPackage("..internal..")
                .and()
                .resideOutsideOfPackages(packages("endpoint", "nativewire"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages("nativewire"))
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage("..internal..")
                .and()
                .resideOutsideOfPackages(packages("endpoint", "udt"))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages("udt"))
                .check(CLASSES);
    }

    @Test
    void aMechanismKnowsNeitherItsSessionNorItsHandle() {
        noClasses()
                .that()
                .resideInAnyPackage(MECHANISMS)
                .or(resideInAnyPackage(WIRES).and(not(nameMatching(COORDINATORS))))
                .should()
                .dependOnClassesThat(assignableTo(Session.class)
                        .or(assignableTo(Connection.class))
                        .or(assignableTo(SessionContext.class)))
                .check(CLASSES);
    }

    @Test
    void noMechanismKeepsThePathThatAMoveReplaces() {
        noFields()
                .that()
                .areDeclaredInClassesThat()
                .resideInAnyPackage(packages("nativewire", "channel", "reliability"))
                .and()
                .areDeclaredInClassesThat()
                .haveSimpleNameNotEndingWith("DatagramBuilder")
                .should()
                .haveRawType(assignableTo(NetworkPath.class)
                        .or(assignableTo(RttEstimator.class))
                        .or(assignableTo(CongestionControl.class)))
                .check(CLASSES);
    }

    @Test
    void theWriterKnowsNoFrameFormat() {
        noClasses()
                .that()
                .haveSimpleName("DatagramWriter")
                .should()
                .dependOnClassesThat(resideInAPackage("..codec..").and(nameMatching(".*Frames?")))
                .check(CLASSES);
    }

    @Test
    void noTwoClassesShareAName() {
        assertThat(CLASSES.stream()
                        .filter(JavaClass::isTopLevelClass)
                        .map(JavaClass::getSimpleName)
                        .filter(name -> !name.equals("package-info")))
                .doesNotHaveDuplicates();
    }

    @Test
    void theEngineKnowsNoSimulatorAndTheCodecNoEngine() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.tickwire.sim")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.tickwire.sim")
                .check(CLASSES);
        noClasses()
                .that()
                .resideInAPackage("io.tickwire.codec..")
                .should()
                .dependOnClassesThat(
                        resideInAPackage("io.tickwire..").and(not(resideInAPackage("io.tickwire.codec.."))))
                .check(CLASSES);
    }

    @Test
    void onlyTheOuterPartsTouchClocksThreadsAndIo() {
        noClasses()
                .that()
                .haveNameNotMatching(OUTER)
                .and()
                .resideInAnyPackage("..internal..", "..codec..", "..sim..")
                .should()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .orShould()
                .callConstructor(SecureRandom.class)
                .orShould()
                .callMethod(Thread.class, "start")
                .orShould()
                .callMethod(Thread.class, "sleep", long.class)
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(
                        Executors.class, AgentRunner.class, Files.class, DatagramChannel.class, FileChannel.class)
                .check(CLASSES);
    }

    @Test
    void hotPathsNeitherLockNorLog() {
        String[] hot = Stream.concat(
                        Stream.of(MECHANISMS),
                        Stream.concat(
                                Stream.of(BETWEEN_THREADS),
                                Stream.of(
                                        "..internal.connection",
                                        "..internal.nativewire",
                                        "..nativewire.datagram",
                                        "..nativewire.repair")))
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAnyPackage(hot)
                .should()
                .dependOnClassesThat(resideInAnyPackage("java.util.concurrent.locks", "java.util.logging"))
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(System.Logger.class)
                .check(CLASSES);
        noMethods()
                .that()
                .areDeclaredInClassesThat()
                .resideInAnyPackage(hot)
                .and()
                .haveNameNotMatching(ONCE_PER_CONNECTION)
                .should()
                .haveModifier(JavaModifier.SYNCHRONIZED)
                .check(CLASSES);
    }

    @Test
    void thePublicApiShowsNoInternalType() {
        List<String> leaks = CLASSES.stream()
                .filter(type -> !type.getPackageName().matches(".*\\.(internal|codec)\\b.*")
                        && type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getCodeUnits().stream())
                .filter(unit -> unit.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(unit -> unit.getAllInvolvedRawTypes().stream().anyMatch(resideInAPackage("..internal..")))
                .map(unit -> unit.getFullName())
                .toList();
        assertThat(leaks).isEmpty();
    }
}
