package io.awp;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaFieldAccess;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the layers of docs/design.md, and keeps the machinery out of the API. */
class ArchitectureTest {
    private static final List<String> LAYERS = List.of(
            "concurrent",
            "message",
            "ring",
            "routing",
            "config",
            "event",
            "metrics",
            "shard",
            "dispatch",
            "conflation",
            "keyed",
            "emit",
            "recording",
            "feed",
            "playback",
            "supervision",
            "pool",
            "replay");
    private static final String INTERNAL = "io.awp.internal.";
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .importUrl(WorkerPool.class.getProtectionDomain().getCodeSource().getLocation());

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
    void dispatchNamesNoFeatureThatPlugsIntoIt() {
        var feature = Pattern.compile("(?i)conflat|timer|journal|recording|playback|keyed");
        List<JavaClass> dispatch = CLASSES.stream()
                .filter(type -> type.getPackageName().equals(INTERNAL + "dispatch"))
                .toList();

        assertThat(dispatch.stream()
                        .flatMap(type -> Stream.of(
                                        Stream.of(type.getName()),
                                        type.getMembers().stream().map(JavaMember::getName),
                                        type.getDirectDependenciesFromSelf().stream()
                                                .map(use -> use.getTargetClass().getName()),
                                        type.getAccessesFromSelf().stream()
                                                .map(access ->
                                                        access.getTarget().getName()))
                                .flatMap(names -> names)))
                .isNotEmpty()
                .noneMatch(name -> feature.matcher(name).find());
    }

    @Test
    void aHandlerIsCalledInOnePlaceAndAPoolsRecordIsReservedInOne() {
        assertThat(callersOf(FrameHandler.class.getName(), "onFrame")).containsExactly("Invoker.run");
        assertThat(callersOf(INTERNAL + "shard.ShardRing", "reserve")).containsExactly("Publication.tryReserve");
        assertThat(callersOf(INTERNAL + "ring.Ring", "reserve")).containsExactly("StandaloneWriter.reserve");
    }

    private static List<String> callersOf(String owner, String method) {
        return CLASSES.stream()
                .flatMap(type -> type.getMethodCallsFromSelf().stream())
                .filter(call -> call.getTargetOwner().getName().equals(owner)
                        && call.getName().equals(method))
                .map(call -> call.getOriginOwner().getSimpleName() + "."
                        + call.getOrigin().getName())
                .toList();
    }

    @Test
    void onlyItsOwnClassWritesAFieldOfDispatch() {
        assertThat(CLASSES.stream()
                        .flatMap(type -> type.getFieldAccessesFromSelf().stream())
                        .filter(access -> access.getAccessType() == JavaFieldAccess.AccessType.SET)
                        .filter(access ->
                                access.getTargetOwner().getPackageName().equals(INTERNAL + "dispatch")))
                .isNotEmpty()
                .allMatch(access -> access.getOriginOwner().reflect().getNestHost()
                        == access.getTargetOwner().reflect().getNestHost());
    }

    @Test
    void onlyOneClassUsesRawAddresses() {
        assertThat(CLASSES.stream()
                        .filter(type -> type.getDirectDependenciesFromSelf().stream()
                                .anyMatch(use ->
                                        use.getTargetClass().getSimpleName().matches("Unsafe(Api)?")))
                        .map(JavaClass::getSimpleName))
                .containsExactly("Memory");
    }

    @Test
    void theApiReachesTheMachineryOnlyToMakeThings() {
        assertThat(api().filter(type -> type.getDirectDependenciesFromSelf().stream()
                                .anyMatch(use -> isInternal(use.getTargetClass())))
                        .map(JavaClass::getSimpleName))
                .containsExactlyInAnyOrder(
                        "WorkerPool",
                        "Batch",
                        "Frame",
                        "MessageType",
                        "FrameRing",
                        "Router",
                        "WaitStrategy",
                        "Journal",
                        "JournalException");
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
                        "Router",
                        "Stateful");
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
