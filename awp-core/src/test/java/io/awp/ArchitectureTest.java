package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the layers of docs/design.md, and keeps the machinery out of the API. */
class ArchitectureTest {
    private static final List<String> LAYERS = List.of(
            "concurrent",
            "ring",
            "routing",
            "config",
            "event",
            "metrics",
            "shard",
            "worker",
            "keyed",
            "recording",
            "supervision",
            "pool",
            "playback");
    private static final String INTERNAL = "io.awp.internal.";
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.awp");

    @Test
    void eachInternalPackageUsesOnlyThoseBeforeIt() {
        List<JavaClass> internal =
                CLASSES.stream().filter(ArchitectureTest::isInternal).toList();

        assertThat(internal).isNotEmpty().allMatch(type -> layer(type) >= 0, "is in a known layer");
        assertThat(internal.stream()
                        .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
                        .filter(use -> layer(use.getTargetClass()) > layer(use.getOriginClass())))
                .isEmpty();
    }

    @Test
    void theApiReachesTheMachineryOnlyToMakeThings() {
        assertThat(api().filter(type -> type.getDirectDependenciesFromSelf().stream()
                                .anyMatch(use -> isInternal(use.getTargetClass())))
                        .map(JavaClass::getSimpleName))
                .containsExactlyInAnyOrder(
                        "WorkerPool", "FrameRing", "Router", "WaitStrategy", "Journal", "JournalException");
    }

    @Test
    void noSignatureOfTheApiNamesAnInternalType() {
        assertThat(api().flatMap(type -> type.getMembers().stream())
                        .filter(member -> !member.getModifiers().contains(JavaModifier.PRIVATE))
                        .flatMap(member -> member.getAllInvolvedRawTypes().stream()))
                .isNotEmpty()
                .noneMatch(ArchitectureTest::isInternal);
    }

    @Test
    void usersCanImplementOnlyTheCallbacks() {
        assertThat(api().map(JavaClass::reflect)
                        .filter(type -> Modifier.isPublic(type.getModifiers())
                                && !type.isSealed()
                                && !Modifier.isFinal(type.getModifiers()))
                        .map(Class::getSimpleName))
                .containsExactlyInAnyOrder(
                        "FrameHandler",
                        "KeyHandler",
                        "HandlerFactory",
                        "AgentFactory",
                        "ErrorHandler",
                        "PoolListener",
                        "Router");
    }

    private static Stream<JavaClass> api() {
        return CLASSES.stream().filter(type -> !isInternal(type));
    }

    private static boolean isInternal(JavaClass type) {
        return type.getPackageName().startsWith(INTERNAL);
    }

    private static int layer(JavaClass type) {
        return isInternal(type) ? LAYERS.indexOf(type.getPackageName().substring(INTERNAL.length())) : -1;
    }
}
