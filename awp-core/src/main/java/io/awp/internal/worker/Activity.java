package io.awp.internal.worker;

/** The kinds of call in which a thread is out of the library's hands. */
public enum Activity {
    START("thread start"),
    FACTORY("handler factory"),
    START_HOOK("onStart"),
    HANDLER("handler"),
    TASK("task"),
    AGENT("agent"),
    TICK_HOOK("onTick"),
    TIMER_HOOK("onTimer"),
    CLOCK("clock"),
    ERROR_HANDLER("error handler"),
    BATCH_HOOK("onBatchEnd"),
    RETIRE_HOOK("onKeyRetired"),
    STOP_HOOK("onStop"),
    IDLE("idle strategy"),
    PARK("wait to be scheduled");

    private final String words;

    Activity(String words) {
        this.words = words;
    }

    /** Whether it may last for any time without being a stall. */
    public boolean isWait() {
        return this == IDLE || this == PARK;
    }

    /** Whether it is a method of a handler, other than the one for a frame. */
    boolean isHook() {
        return this == START_HOOK
                || this == TICK_HOOK
                || this == TIMER_HOOK
                || this == BATCH_HOOK
                || this == RETIRE_HOOK
                || this == STOP_HOOK;
    }

    @Override
    public String toString() {
        return words;
    }
}
