# Sourced by the other scripts. It never changes directory, so relative file arguments stay valid.
# shellcheck shell=bash

AWP_ROOT=$(CDPATH='' cd -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
AWP_JAVA=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "${0##*/}: $*" >&2
  exit 2
}

require_java() {
  command -v "$AWP_JAVA" >/dev/null || fail "cannot run $AWP_JAVA; install JDK 17 or later, or set JAVA_HOME to one"
}

# build_module MODULE: packages the module, without checks or tests, unless its jar is newer than all that goes into it.
build_module() {
  local module=$1 log
  local jar=$AWP_ROOT/$module/target/$module.jar
  local inputs=("$AWP_ROOT"/pom.xml "$AWP_ROOT"/{awp-core,awp-examples,"$module"}/{pom.xml,src/main})
  if [[ -f $jar && -d ${jar%/*}/lib && -z $(find "${inputs[@]}" -newer "$jar") ]]; then
    return
  fi
  command -v mvn >/dev/null || fail "mvn is not on the PATH; Maven is needed to build $module"
  echo "Building $module..." >&2
  # Maven never removes a dependency that the module has dropped.
  rm -rf "${jar%/*}/lib"
  if ! log=$(cd "$AWP_ROOT" && mvn -B -q -Dquick -Dmaven.test.skip=true -pl "$module" -am package 2>&1 </dev/null); then
    echo "$log" >&2
    fail "the build of $module failed"
  fi
  # Maven leaves an unchanged jar alone, which would look stale for ever.
  touch "$jar"
}

# run_module MODULE CLASS [ARGUMENT...]: builds the module if need be, then replaces this shell with its main class.
# JAVA_HOME picks the JDK, and JAVA_OPTS adds JVM options.
run_module() {
  local module=$1 class=$2 options
  shift 2
  local target=$AWP_ROOT/$module/target
  require_java
  build_module "$module"
  # Pinning loads native code, which JDK 24 and later warn about without this option. JDK 17 accepts it too.
  read -r -d '' -a options <<<"--enable-native-access=ALL-UNNAMED ${JAVA_OPTS:-}" || true
  exec "$AWP_JAVA" "${options[@]}" -cp "$target/$module.jar:$target/lib/*" "$class" "$@"
}
