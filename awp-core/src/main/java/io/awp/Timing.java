package io.awp;

/**
 * Which frames have their queue delay and handler time measured, for {@link PoolMetrics}. Later releases may add modes.
 */
public enum Timing {
    /** None. The latencies and the hot keys stay empty. */
    OFF,
    /** About one in 512, whatever their size. */
    SAMPLED,
    /** All, at the cost of three clock reads each, and heap memory of an eighth of each ring's size. */
    EVERY_FRAME
}
