package io.awp.internal.recording;

/**
 * Where a shard stands after some record of its journal.
 *
 * @param takes the conflated frames that it has taken
 * @param retirements the keys whose retirement it has come to
 * @param generation counts the processes of the run, from 0
 */
public record Place(long nextSequence, long nextPosition, long takes, long retirements, int generation) {}
