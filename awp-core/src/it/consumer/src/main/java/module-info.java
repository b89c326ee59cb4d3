module consumer {
    requires io.awp;

    opens consumer to io.awp;
}
