package io.awp.internal.concurrent;

/**
 * Keeps a subclass's fields off the cache lines of the object before it. An object that is written for every frame
 * extends this, and its leaf class ends with as much padding again.
 */
@SuppressWarnings("unused")
public abstract class Padded {
    // Fills the gap after the object header, into which the JVM would otherwise move a subclass's field.
    private int gap;
    private long p0, p1, p2, p3, p4, p5, p6, p7;
}
