package io.awp.internal.recording;

import io.awp.internal.concurrent.Counts;
import io.awp.internal.shard.ShardMemory;
import java.nio.file.Path;
import java.util.List;

/**
 * What earlier processes have left of one shard, as its recording needs it.
 *
 * @param place where this process begins
 * @param inCall whether the last call was running, which it is until it has been made again
 * @param received by origin, the emitted frames that the journal holds
 * @param segments the numbers of the files that hold records
 * @param snapshot the number of the one that is loaded, or 0 for the journal's start
 * @param bytesSinceSnapshot how much of the journal follows that
 * @param rings the numbers of the rings' files. The last ones are those of {@code start}, and the others are spent
 * @param stale the files that count for nothing once this process has written its first checkpoint
 */
public record Inheritance(
        Place place,
        boolean inCall,
        Counts received,
        List<Long> segments,
        List<Long> snapshots,
        long snapshot,
        long bytesSinceSnapshot,
        List<Long> rings,
        ShardMemory.Start start,
        List<Path> stale) {

    static Inheritance none() {
        return new Inheritance(
                new Place(0, 0, 0, 0, 0),
                false,
                new Counts(),
                List.of(),
                List.of(),
                0,
                0,
                List.of(),
                new ShardMemory.Start(0, 0, List.of()),
                List.of());
    }
}
