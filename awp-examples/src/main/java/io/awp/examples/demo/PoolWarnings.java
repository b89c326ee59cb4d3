package io.awp.examples.demo;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Until closed, keeps what the library logs, such as why a pin failed, for the report instead of the console. */
final class PoolWarnings extends Handler implements AutoCloseable {
    private final Logger logger = Logger.getLogger("io.awp");
    private final List<String> messages = new CopyOnWriteArrayList<>();

    PoolWarnings() {
        logger.setUseParentHandlers(false);
        logger.addHandler(this);
    }

    List<String> messages() {
        return List.copyOf(messages);
    }

    @Override
    public void publish(LogRecord record) {
        messages.add(record.getMessage());
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        logger.removeHandler(this);
        logger.setUseParentHandlers(true);
    }
}
