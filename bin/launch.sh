# shellcheck shell=bash
# Sourced by the scripts beside it, which set $home to the project's root.

java=${JAVA_HOME:+$JAVA_HOME/bin/}java
jvm=("@${home:?}/bin/heap.options")

# The JVM reads arguments, paths and the environment by the locale, and in ASCII it would turn
# every other character into '?' without a word.
case $(locale charmap 2>/dev/null) in
  ANSI_X3.4-1968 | US-ASCII) export LC_ALL=C.UTF-8 ;;
esac

# A release has its libraries beside it, and nothing to build.
is_release() {
  [[ -f ${home:?}/lib/classpath ]]
}

# build MODULE PRODUCT UNRELATED_PATHS [MAVEN_OPTION...], if the product is missing or older than a source.
build() (
  cd "$home" || exit 1
  # Two builds at once would overwrite each other's files.
  if command -v flock >/dev/null; then
    exec 9<pom.xml && flock 9
  fi
  if [[ -f $2 && -z $(find pom.xml common jobs tools \( -name target -o -name test \) -prune -o \
    -type f -newer "$2" -print | grep -vE "$3" | head -n 1) ]] &&
    { [[ $2 == *.jar ]] || grep -qF "$home/common/" "$2"; }; then
    return
  fi
  if ! command -v mvn >/dev/null; then
    echo "error: Tidemark builds itself on first use, which needs Maven. Install it, and a JDK 17." >&2
    exit 1
  fi
  echo "Building Tidemark. The first time takes a few minutes ..." >&2
  if ! log=$(mvn -B -q package -Dmaven.test.skip "${@:4}" -pl "$1" -am 2>&1 </dev/null); then
    printf '%s\nerror: the build failed; see above.\n' "$log" >&2
    exit 1
  fi
  touch "$2"
)

# Jars only, since the JVM archives no classes from folders.
class_path() {
  local jars
  if is_release; then
    IFS=$'\n' read -d '' -ra jars <"$home/lib/classpath" || true
    (IFS=: && echo "${jars[*]/#/"$home"/lib/}")
  else
    jars=("$home/tools/$1/target/tidemark-$1"-*.jar)
    echo "${jars[0]}:$(<"$home/tools/$1/target/classpath")"
  fi
}

# launch MODULE UNRELATED_PATHS MAIN_CLASS [ARGUMENT...]; JVM options come from $jvm and $JAVA_OPTS.
launch() {
  local module="tools/$1" extra
  if ! command -v "$java" >/dev/null; then
    echo "error: Tidemark needs Java 17. Install it, or set JAVA_HOME." >&2
    exit 1
  fi
  is_release || build "$module" "$module/target/classpath" "$2" -Djob-jars.skip || exit 1
  if [[ -f $home/$module/target/classes.jsa ]]; then
    jvm+=("-XX:SharedArchiveFile=$home/$module/target/classes.jsa" '-Xlog:cds*=off')
  fi
  read -ra extra <<<"${JAVA_OPTS:-}"
  exec "$java" "@$home/bin/jvm.options" "${jvm[@]}" ${extra[@]+"${extra[@]}"} "-Dtidemark.home=$home" \
    -cp "$(class_path "$1")" "${@:3}"
}
