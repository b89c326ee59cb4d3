name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  verify:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          # The API check builds an earlier release from the history.
          fetch-depth: 0
          persist-credentials: false

      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: '25'

      # .ci/run looks in JAVA_HOME, which the next step moves, and in /usr/lib/jvm. It skips a JDK 25 that it cannot find.
      - name: Put JDK 25 where .ci/run looks
        run: |
          sudo mkdir -p /usr/lib/jvm
          sudo ln -s "$JAVA_HOME" /usr/lib/jvm/ci-jdk-25

      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: '17'
          cache: maven

      - run: .ci/run
