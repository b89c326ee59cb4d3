package io.awp.bench.work;

import java.io.Serializable;

/** A key's feed and symbol. */
public record Labels(String feed, String symbol) implements Serializable {}
