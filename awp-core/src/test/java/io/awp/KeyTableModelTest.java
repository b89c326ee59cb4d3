package io.awp;

import static io.awp.testing.Pools.tiny;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.awp.testing.Await;
import java.nio.CharBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Runs random key operations on a pool and on a plain map, and compares them after each step. */
class KeyTableModelTest {
    private static final int MAX_KEYS = 40;
    private static final int SHARDS = 3;

    /** Among them are pairs with one concatenation, with one {@code hashCode}, and with one FNV-1a hash. */
    private static final List<String> LABELS = List.of("", "a", "ab", "b", "Aa", "BB", "\u001f", "é", "币安", "🚀");

    enum Action {
        CREATE,
        FIND,
        RETIRE
    }

    record Labels(String feed, String symbol) {}

    record Step(Action action, Labels labels) {}

    @Provide
    Arbitrary<List<Step>> scripts() {
        Arbitrary<Labels> labels = Combinators.combine(Arbitraries.of(LABELS), Arbitraries.of(LABELS))
                .as(Labels::new);
        return Combinators.combine(Arbitraries.of(Action.class), labels)
                .as(Step::new)
                .list()
                .ofMinSize(200)
                .ofMaxSize(800);
    }

    @Property(seed = "20240602", tries = 60)
    void theKeyTableBehavesLikeABoundedMap(@ForAll("scripts") List<Step> script) {
        Map<Labels, Key> model = new HashMap<>();
        try (WorkerPool pool =
                tiny(frame -> {}).workers(SHARDS).maxKeys(MAX_KEYS).start()) {
            for (Step step : script) {
                Labels labels = step.labels();
                switch (step.action()) {
                    case CREATE -> create(pool, model, labels);
                    case FIND ->
                        assertThat(pool.findKey(labels.feed(), labels.symbol())).isSameAs(model.get(labels));
                    case RETIRE -> retire(pool, model, labels);
                }
            }
            model.forEach((labels, key) ->
                    assertThat(pool.findKey(labels.feed(), labels.symbol())).isSameAs(key));
            assertThat(pool.metrics().keyCount()).isEqualTo(model.size());
        }
    }

    private static void create(WorkerPool pool, Map<Labels, Key> model, Labels labels) {
        if (model.containsKey(labels)) {
            assertThat(pool.key(labels.feed(), labels.symbol())).isSameAs(model.get(labels));
        } else if (model.size() == MAX_KEYS) {
            assertThatIllegalStateException().isThrownBy(() -> pool.key(labels.feed(), labels.symbol()));
        } else {
            Key key = pool.key(labels.feed(), labels.symbol());
            assertThat(new Labels(key.feed(), key.symbol())).isEqualTo(labels);
            assertThat(key.isRetired()).isFalse();
            assertThat(key.id()).isBetween(0, MAX_KEYS + SHARDS - 1);
            assertThat(model.values()).noneMatch(other -> other.id() == key.id());
            model.put(labels, key);
        }
    }

    private static void retire(WorkerPool pool, Map<Labels, Key> model, Labels labels) {
        Key key = model.remove(labels);
        if (key != null) {
            assertThat(pool.retire(key)).isTrue();
            Await.until("the id is free", () -> pool.metrics().keyCount() == model.size());
        }
    }

    @Provide
    Arbitrary<String> anyText() {
        // Whole ranges of one to four UTF-8 bytes, and lone surrogates, which encode as a question mark.
        return Arbitraries.oneOf(
                        Arbitraries.integers().between(0, 0x7FF),
                        Arbitraries.integers().between(0x800, 0xFFFF),
                        Arbitraries.integers().between(0xD800, 0xDFFF),
                        Arbitraries.integers().between(0x10000, Character.MAX_CODE_POINT))
                .map(Character::toString)
                .list()
                .ofMaxSize(12)
                .map(characters -> String.join("", characters));
    }

    @Property(seed = "20240603", tries = 500)
    void theHashIsFnv1aOfTheUtf8Bytes(@ForAll("anyText") String feed, @ForAll("anyText") String symbol) {
        long expected = 0xcbf29ce484222325L;
        for (byte b : (feed + "\u001f" + symbol).getBytes(UTF_8)) {
            expected = (expected ^ (b & 0xFF)) * 0x100000001b3L;
        }
        assertThat(Router.hash(feed, CharBuffer.wrap(symbol))).isEqualTo(expected);
    }
}
