module consumer {
    requires io.awp;
}
