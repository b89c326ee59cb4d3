package io.awp.internal.replay;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/** Several sequences in turn. The iterator of a stream's {@code flatMap} would hold each in memory whole. */
record Concatenation<T>(List<Iterable<T>> parts) implements Iterable<T> {
    @Override
    public Iterator<T> iterator() {
        Iterator<Iterable<T>> rest = parts.iterator();
        return new Iterator<>() {
            private Iterator<T> current = Collections.emptyIterator();

            @Override
            public boolean hasNext() {
                while (!current.hasNext() && rest.hasNext()) {
                    current = rest.next().iterator();
                }
                return current.hasNext();
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                return current.next();
            }
        };
    }
}
