package io.awp.internal.event;

/** The kinds of call in which a thread is out of the library's hands. */
public enum Activity {
    START("thread start", Kind.OTHER),
    FACTORY("handler factory", Kind.HOOK),
    AGENT_FACTORY("handler factory", Kind.OTHER),
    START_HOOK("onStart", Kind.HOOK),
    FRAME("handler", Kind.FRAME),
    CONFLATED_FRAME("handler", Kind.FRAME),
    TASK("task", Kind.FRAME),
    URGENT_TASK("task", Kind.FRAME),
    AGENT("agent", Kind.OTHER),
    TICK_HOOK("onTick", Kind.HOOK),
    TIMER_HOOK("onTimer", Kind.KEY_HOOK),
    CLOCK("clock", Kind.OTHER),
    ERROR_HANDLER("error handler", Kind.OTHER),
    BATCH_HOOK("onBatchEnd", Kind.HOOK),
    RETIRE_HOOK("onKeyRetired", Kind.HOOK),
    STOP_HOOK("onStop", Kind.HOOK),
    SNAPSHOT("snapshot", Kind.OTHER),
    HAND_OVER("emit", Kind.OTHER),
    IDLE("idle strategy", Kind.WAIT),
    PARK("wait to be scheduled", Kind.WAIT);

    /** How the engine treats a call. */
    public enum Kind {
        /** It has a frame or a task, which goes to the error handler if the call fails. */
        FRAME,
        /** It makes a handler or is one of its hooks, so it may change the handler's state. */
        HOOK,
        /** It is a hook that works on one key's state, and is held to the handler budget as that key's frames are. */
        KEY_HOOK,
        /** It may last for any time without being a stall. */
        WAIT,
        OTHER
    }

    private final String words;
    private final Kind kind;

    Activity(String words, Kind kind) {
        this.words = words;
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** Whether a pool that resumes makes such calls again, to rebuild its state. */
    public boolean isReplayed() {
        return kind == Kind.FRAME || (isHook() && this != FACTORY && this != START_HOOK && this != STOP_HOOK);
    }

    public boolean isHook() {
        return kind == Kind.HOOK || kind == Kind.KEY_HOOK;
    }

    @Override
    public String toString() {
        return words;
    }
}
