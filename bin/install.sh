# shellcheck shell=bash
# Sourced by the scripts beside it that need programs which Maven does not have.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/tidemark

# Installs a conda-forge package into the cache, once. Fails if that cannot be done.
install() {
  local folder=$cache/${1/=/-}
  [[ -f $folder/.installed ]] && return
  command -v micromamba >/dev/null &&
    micromamba create -q -y -p "$folder" -c conda-forge "${@:2}" "$1" >&2 &&
    touch "$folder/.installed"
}

# Outside CI, what cannot be installed is skipped.
missing() {
  if [[ -n ${CI:-} ]]; then
    echo "error: $1" >&2
    exit 1
  fi
  echo "skipped: $1" >&2
}

provide_flink() {
  if [[ -n ${FLINK_HOME:-} ]]; then
    return
  elif install apache-flink-libraries=2.2.0 --no-deps; then
    FLINK_HOME=$(dirname "$(dirname "$(find "$cache/apache-flink-libraries-2.2.0" -name 'flink-dist-*.jar' -print -quit)")")
    export FLINK_HOME
  else
    missing "the test on a Flink cluster. Set FLINK_HOME to a Flink 2.2 distribution, or install micromamba."
  fi
}

provide_mysql() {
  if [[ -n ${MYSQL_HOME:-} ]]; then
    return
  elif install mysql-server=8.4; then
    export MYSQL_HOME=$cache/mysql-server-8.4
  else
    missing "all that needs MySQL. Set MYSQL_HOME to the folder above a MySQL 8.4's bin/mysqld, or install micromamba."
  fi
}

provide_postgres() {
  if [[ -n ${POSTGRES_HOME:-} ]]; then
    return
  elif install postgresql=18; then
    export POSTGRES_HOME=$cache/postgresql-18
  else
    missing "the tests on PostgreSQL 18. Set POSTGRES_HOME to the folder above its bin/postgres, or install micromamba."
  fi
}

# Unpacks a Debian package into the cache, with the libraries that this machine lacks. It needs no
# root, and installs no service.
unpack() {
  local folder=$cache/$1 archive
  [[ -f $folder/.installed ]] && return
  command -v apt-get >/dev/null || return
  mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial"
  local apt=(apt-get -qq -o Debug::NoLocking=1 -o "APT::Sandbox::User=$(id -un)"
    -o "Dir::State::lists=$folder/apt/lists" -o "Dir::Cache=$folder/apt")
  "${apt[@]}" update >&2 &&
    "${apt[@]}" install --download-only --reinstall --no-install-recommends "$@" >&2 || return
  for archive in "$folder"/apt/archives/*.deb; do
    dpkg-deb --extract "$archive" "$folder" || return
  done
  rm -r "$folder/apt" && touch "$folder/.installed"
}

# Unpacked, Chromium would not find its libraries and fonts, so this installs it, which needs root.
provide_chromium() {
  if [[ -n ${CHROMIUM:-} ]] || { command -v chromium && command -v chromedriver; } >/dev/null; then
    return
  elif [[ $(id -u) != 0 ]] || ! command -v apt-get >/dev/null || ! { apt-get -qq update &&
    DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends \
      chromium chromium-driver fonts-wqy-microhei; } >&2; then
    missing "the live page's tests. Install chromium and chromium-driver, or set CHROMIUM and CHROMEDRIVER to those programs."
  fi
}

provide_clickhouse() {
  if [[ -n ${CLICKHOUSE_HOME:-} ]]; then
    return
  elif unpack clickhouse-server clickhouse-common; then
    export CLICKHOUSE_HOME=$cache/clickhouse-server/usr
  else
    missing "all that needs ClickHouse. Set CLICKHOUSE_HOME to the folder above its sbin/clickhouse-server, or use Debian 12."
  fi
}

# chDB is ClickHouse's own build of its current engine.
provide_current_clickhouse() {
  local folder=$cache/chdb-3.4.0
  if [[ -n ${CHDB_HOME:-} ]]; then
    return
  elif ! command -v npm >/dev/null && install nodejs=22; then
    PATH=$PATH:$cache/nodejs-22/bin
  fi
  if [[ -f $folder/.installed ]] ||
    { npm install --silent --no-audit --no-fund --prefix "$folder" chdb@3.4.0 >&2 && touch "$folder/.installed"; }; then
    export CHDB_HOME=$folder
  else
    missing "the tests on ClickHouse's current engine. Install Node.js, or micromamba."
  fi
}

provide_pgbouncer() {
  if [[ -n ${PGBOUNCER_HOME:-} ]]; then
    return
  elif unpack pgbouncer; then
    export PGBOUNCER_HOME=$cache/pgbouncer/usr
  else
    missing "the tests behind PgBouncer. Set PGBOUNCER_HOME to the folder above its sbin/pgbouncer, or use Debian 12."
  fi
}

provide_older_mysql() {
  if [[ -n ${MYSQL57_HOME:-} && -n ${MARIADB_HOME:-} ]]; then
    return
  elif install mysql=5.7 && unpack mariadb-server-core mariadb-common; then
    export MYSQL57_HOME=$cache/mysql-5.7 MARIADB_HOME=$cache/mariadb-server-core/usr
  else
    missing "the tests on MySQL 5.7 and MariaDB. Set MYSQL57_HOME and MARIADB_HOME, or install micromamba on Debian 12."
  fi
}

provide_debezium() {
  local pom=tools/e2e/debezium/pom.xml folder=$cache/debezium
  if [[ -n ${DEBEZIUM_HOME:-} ]]; then
    return
  elif cmp -s "$pom" "$folder/.installed" || { rm -rf "$folder" &&
    mvn -B -q -f "$pom" org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies "-DoutputDirectory=$folder" >&2 &&
    cp "$pom" "$folder/.installed"; }; then
    export DEBEZIUM_HOME=$folder
  else
    missing "the tests of Debezium's output. Set DEBEZIUM_HOME to a folder with the jars that $pom names."
  fi
}

# An API server with its client, an object store, and Prometheus' checker of rules.
provide_kubernetes() {
  if [[ -z ${FLINK_OPERATOR_CRDS:-} ]]; then
    missing "the tests of k8s/. Set FLINK_OPERATOR_CRDS to the folder 'crds' of the Flink Kubernetes operator's Helm chart."
    return
  fi
  if [[ -n ${KUBERNETES_TOOLS:-} ]]; then
    return
  elif install kubernetes-server=1.34 kubernetes-client=1.34 etcd minio-server &&
    unpack prometheus; then
    export KUBERNETES_TOOLS=$cache/kubernetes-server-1.34/bin
    ln -sf "$cache/prometheus/usr/bin/promtool" "$KUBERNETES_TOOLS"
  else
    missing "the tests of k8s/. Set KUBERNETES_TOOLS to a folder with kube-apiserver, kubectl, etcd, minio and promtool, or install micromamba."
  fi
}
