package io.awp.internal.worker;

import io.awp.internal.shard.Shard;
import java.util.List;

/** A shard, the workers that drain it, and the barriers that they share. */
public record ShardWorkers(Shard shard, List<Worker> workers, Barriers barriers) {}
